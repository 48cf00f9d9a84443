//! Fixed function's work on one vertex, on the host: for the raster position, selection and feedback.

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};

use super::TEXTURE_COORDS;
use super::shading::{FogDistance, Lit};
use super::texturing::Generation;
use crate::backend::Vector;
use crate::state::vertex_array::{SLOTS, Slot};
use crate::state::{State, Switches};

#[derive(Clone, Copy)]
pub struct Transformed {
    pub eye: Vec4,
    pub clip: Vec4,
    /// Primary and secondary.
    pub colors: [Vec4; 2],
    pub coords: [Vec4; TEXTURE_COORDS],
    pub fog_distance: f32,
}

impl Transformed {
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            eye: self.eye.lerp(other.eye, share),
            clip: self.clip.lerp(other.clip, share),
            colors: std::array::from_fn(|index| self.colors[index].lerp(other.colors[index], share)),
            coords: std::array::from_fn(|index| self.coords[index].lerp(other.coords[index], share)),
            fog_distance: self.fog_distance,
        }
    }
}

/// `glRasterPos`
#[derive(Clone, Copy)]
pub struct RasterPosition {
    pub is_valid: bool,
    /// In the window, with the clip w.
    pub place: Vec4,
    pub colors: [Vec4; 2],
    pub coords: [Vec4; TEXTURE_COORDS],
    pub fog_distance: f32,
}

impl Default for RasterPosition {
    fn default() -> Self {
        Self { is_valid: true, place: Vec4::W, colors: [Vec4::ONE, Vec4::W], coords: [Vec4::W; _], fog_distance: 0.0 }
    }
}

/// The six sides of the view volume, in clip space.
const VOLUME: [Vec4; 6] = [
    Vec4::new(1.0, 0.0, 0.0, 1.0),
    Vec4::new(-1.0, 0.0, 0.0, 1.0),
    Vec4::new(0.0, 1.0, 0.0, 1.0),
    Vec4::new(0.0, -1.0, 0.0, 1.0),
    Vec4::new(0.0, 0.0, 1.0, 1.0),
    Vec4::new(0.0, 0.0, -1.0, 1.0),
];

#[derive(Clone, Copy)]
pub enum Boundary {
    OfVolume(Vec4),
    /// In eye space.
    OfUser(Vec4),
}

impl Boundary {
    /// Negative outside.
    pub fn distance(self, vertex: &Transformed) -> f32 {
        match self {
            Self::OfVolume(plane) => plane.dot(vertex.clip),
            Self::OfUser(plane) => plane.dot(vertex.eye),
        }
    }
}

impl State {
    pub fn boundaries(&self) -> impl Iterator<Item = Boundary> {
        let sides = if self.is_on(Switches::DEPTH_CLAMP) { &VOLUME[..4] } else { &VOLUME };
        let planes = self.legacy.clip_planes.iter().enumerate();
        let enabled = planes.filter(|(index, _)| self.switches.clip_distances() >> index & 1 == 1);
        sides.iter().copied().map(Boundary::OfVolume).chain(enabled.map(|(_, &plane)| Boundary::OfUser(plane)))
    }

    /// Keeps the w.
    pub fn in_window(&self, clip: Vec4) -> Vec4 {
        let [x, y, width, height] = self.raster.viewport.map(|part| part as f32);
        let [near, far] = self.raster.depth_range.map(|depth| depth as f32);
        let share = clip.xyz() / clip.w * 0.5 + 0.5;
        Vec4::new(x + share.x * width, y + share.y * height, near + share.z.clamp(0.0, 1.0) * (far - near), clip.w)
    }

    pub fn transform(&self, attributes: &[Vector; SLOTS]) -> Transformed {
        let (legacy, attribute) = (&self.legacy, |slot: Slot| Vec4::from(attributes[slot.index()].floats()));
        let (model_view, object) = (legacy.matrices.model_view(), attribute(Slot::VERTEX));
        let eye = model_view * object;
        let mut normal = Mat3::from_mat4(model_view).inverse().transpose() * attribute(Slot::NORMAL).xyz();
        if self.is_on(Switches::NORMALIZE) {
            normal = normal.normalize_or_zero();
        } else if self.is_on(Switches::RESCALE_NORMAL) {
            normal *= model_view.inverse().row(2).xyz().length_recip();
        }
        let given = [Slot::COLOR, Slot::SECONDARY_COLOR].map(attribute);
        let colors = self.lit().map_or(given, |lit| self.light(&lit, eye, normal, given[0]));
        let reflected = eye.xyz().normalize_or_zero().reflect(normal);
        let coords = std::array::from_fn(|unit| {
            let mut coords = attribute(Slot::texture_coord(unit));
            for (axis, generator) in legacy.generators[unit].iter().enumerate().filter(|(_, own)| own.is_enabled) {
                coords[axis] = match generator.mode {
                    Generation::ObjectLinear => generator.object_plane.dot(object),
                    Generation::EyeLinear => generator.eye_plane.dot(eye),
                    Generation::SphereMap => 0.5 + 0.5 * reflected[axis] / (reflected + Vec3::Z).length(),
                    Generation::ReflectionMap => reflected[axis],
                    Generation::NormalMap => normal[axis],
                };
            }
            legacy.matrices.texture(unit) * coords
        });
        Transformed {
            eye,
            clip: legacy.matrices.projection() * eye,
            colors: colors.map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)),
            coords,
            fog_distance: match legacy.fog.distance() {
                FogDistance::Given => attribute(Slot::FOG_COORD).x,
                _ => eye.xyz().length(),
            },
        }
    }

    /// Of the front face.
    fn light(&self, lit: &Lit, eye: Vec4, normal: Vec3, color: Vec4) -> [Vec4; 2] {
        let (lighting, place) = (&self.legacy.lighting, eye.xyz() / eye.w);
        let material = &lighting.materials[0];
        let own = [material.colors[0], material.colors[1], material.colors[2], material.emission];
        let [ambient, diffuse, specular, emission] =
            std::array::from_fn(|index| if lit.tracked[0][index] { color } else { own[index] });
        let to_viewer = if lit.has_local_viewer { -place.normalize_or_zero() } else { Vec3::Z };
        let (mut primary, mut secondary) = (emission + ambient * lighting.ambient, Vec4::ZERO);
        for (light, kind) in lighting.lights.iter().zip(lit.lights).filter_map(|(light, kind)| Some((light, kind?))) {
            let way =
                if kind.has_place { light.position.xyz() / light.position.w - place } else { light.position.xyz() };
            let ([constant, linear, quadratic], away, to_light) =
                (light.attenuation, way.length(), way.normalize_or_zero());
            let mut share = if kind.has_place { 1.0 / (constant + away * (linear + away * quadratic)) } else { 1.0 };
            if kind.is_spot {
                let aim = -to_light.dot(light.spot_direction.normalize_or_zero());
                share *= if aim < light.spot_cutoff.to_radians().cos() { 0.0 } else { aim.powf(light.spot_exponent) };
            }
            let facing = normal.dot(to_light).max(0.0);
            primary += share * (ambient * light.colors[0] + facing * diffuse * light.colors[1]);
            if facing > 0.0 {
                let shine = normal.dot((to_light + to_viewer).normalize_or_zero()).max(0.0).powf(material.shininess);
                secondary += share * shine * specular * light.colors[2];
            }
        }
        match lit.separates_specular {
            true => [primary.with_w(diffuse.w), secondary.with_w(1.0)],
            false => [(primary + secondary).with_w(diffuse.w), Vec4::W],
        }
    }
}
