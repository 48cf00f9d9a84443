//! Fixed function's work on one vertex, on the host: for the raster position, selection and feedback.

use glam::{FloatExt, Mat3, Vec3, Vec4, Vec4Swizzles};

use super::lighting::Material;
use super::shading::{FogDistance, Lit};
use super::texturing::Generation;
use super::{CLIP_PLANES, TEXTURE_COORDS};
use crate::backend::Vector;
use crate::gl;
use crate::state::vertex_array::{SLOTS, Slot};
use crate::state::{State, Switches};

#[derive(Clone, Copy)]
pub struct Transformed {
    pub clip: Vec4,
    /// From the user's clip planes.
    pub distances: [f32; CLIP_PLANES],
    /// Primary and secondary.
    pub colors: [Vec4; 2],
    pub coords: [Vec4; TEXTURE_COORDS],
    pub fog_distance: f32,
}

impl Transformed {
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            clip: self.clip.lerp(other.clip, share),
            distances: std::array::from_fn(|plane| self.distances[plane].lerp(other.distances[plane], share)),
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
    OfUser(usize),
}

impl Boundary {
    /// Negative outside.
    pub fn distance(self, vertex: &Transformed) -> f32 {
        match self {
            Self::OfVolume(plane) => plane.dot(vertex.clip),
            Self::OfUser(plane) => vertex.distances[plane],
        }
    }
}

impl State {
    pub fn boundaries(&self) -> impl Iterator<Item = Boundary> {
        let sides = if self.is_on(Switches::DEPTH_CLAMP) { &VOLUME[..4] } else { &VOLUME };
        let enabled = (0..CLIP_PLANES).filter(|plane| self.switches.clip_distances() >> plane & 1 == 1);
        sides.iter().copied().map(Boundary::OfVolume).chain(enabled.map(Boundary::OfUser))
    }

    /// Keeps the w.
    pub fn in_window(&self, clip: Vec4) -> Vec4 {
        let (place, [near, far]) = (self.unclamped_place(clip), self.raster.depth_range);
        place.with_z(place.z.max(near.min(far)).min(near.max(far))).as_vec3().extend(clip.w)
    }

    /// A vertex's place and its normal.
    fn in_eye_space(&self, attributes: &[Vector; SLOTS]) -> (Vec4, Vec3) {
        let [object, normal] = [Slot::VERTEX, Slot::NORMAL].map(|slot| Vec4::from(attributes[slot.index()].floats()));
        let model_view = self.legacy.matrices.model_view();
        let mut normal = Mat3::from_mat4(model_view).inverse().transpose() * normal.xyz();
        if self.is_on(Switches::NORMALIZE) {
            normal = normal.normalize_or_zero();
        } else if self.is_on(Switches::RESCALE_NORMAL) {
            normal *= model_view.inverse().row(2).xyz().length_recip();
        }
        (model_view * object, normal)
    }

    pub fn transform(&self, attributes: &[Vector; SLOTS]) -> Transformed {
        let (legacy, attribute) = (&self.legacy, |slot: Slot| Vec4::from(attributes[slot.index()].floats()));
        let (object, (eye, normal)) = (attribute(Slot::VERTEX), self.in_eye_space(attributes));
        let colors = match self.lit().filter(|lit| !lit.is_on_host) {
            Some(lit) => self.light(&lit, (0, &legacy.lighting.materials[0]), attributes),
            None => [Slot::COLOR, Slot::SECONDARY_COLOR].map(attribute),
        };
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
            clip: legacy.matrices.projection() * eye,
            distances: legacy.clip_planes.map(|plane| plane.dot(eye)),
            colors: colors.map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)),
            coords,
            fog_distance: match legacy.fog.distance() {
                FogDistance::Given => attribute(Slot::FOG_COORD).x,
                _ => eye.xyz().length(),
            },
        }
    }

    /// The primary and the secondary colour of one face, which has this material.
    pub fn light(&self, lit: &Lit, (face, material): (usize, &Material), attributes: &[Vector; SLOTS]) -> [Vec4; 2] {
        let (lighting, (eye, normal)) = (&self.legacy.lighting, self.in_eye_space(attributes));
        let (place, normal) = (eye.xyz() / eye.w, if face == 0 { normal } else { -normal });
        let color = Vec4::from(attributes[Slot::COLOR.index()].floats());
        let own = [material.colors[0], material.colors[1], material.colors[2], material.emission];
        let [ambient, diffuse, specular, emission] =
            std::array::from_fn(|index| if lit.tracked[face][index] { color } else { own[index] });
        let to_viewer = if lighting.local_viewer { -place.normalize_or_zero() } else { Vec3::Z };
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
        match lighting.color_control == gl::SEPARATE_SPECULAR_COLOR {
            true => [primary.with_w(diffuse.w), secondary.with_w(1.0)],
            false => [(primary + secondary).with_w(diffuse.w), Vec4::W],
        }
    }
}
