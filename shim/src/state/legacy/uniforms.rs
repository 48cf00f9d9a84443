//! The built-in uniforms of the compatibility profile, by name.

use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::Legacy;
use super::lighting::{Light, Material};

/// There is room for a generated stage's light.
pub type Floats = SmallVec<[f32; 24]>;

/// Gives one element of a uniform.
type Reader = fn(&Legacy, usize) -> Floats;

/// A uniform such as `gl_LightSource[2].position`.
#[derive(Clone, Copy)]
pub struct StateUniform {
    read: Reader,
    /// What the reader is given for the first element: a light, a face, a texture unit or a plane.
    first: usize,
    inverse: bool,
    transpose: bool,
}

impl StateUniform {
    pub fn named(name: &str) -> Option<Self> {
        if let Some(own) = name.strip_prefix("glslate") {
            return Self::of_generated_stage(own.trim_end_matches("[0]"));
        }
        let name = name.strip_prefix("gl_")?;
        let (variable, member) = name.split_once('.').unwrap_or((name, ""));
        let (variable, subscript) = variable.split_once('[').unwrap_or((variable, "0]"));
        let index: usize = subscript.strip_suffix(']')?.parse().ok()?;

        let (variable, transpose) = without_suffix(variable, "Transpose");
        let (variable, inverse) = without_suffix(variable, "Inverse");
        let (read, first) = match (variable.strip_prefix("Front"), variable.strip_prefix("Back")) {
            (Some(variable), _) => (face_reader(variable, member)?, 2 * index),
            (_, Some(variable)) => (face_reader(variable, member)?, 2 * index + 1),
            _ if variable == "LightSource" => (light_reader(member)?, index),
            _ => (reader(variable, member)?, index),
        };
        Some(Self { read, first, inverse, transpose })
    }

    /// Those stages declare only the elements that they use: `glslateTextureMatrix2` is `gl_TextureMatrix[2]`.
    fn of_generated_stage(name: &str) -> Option<Self> {
        let (variable, digit) = name.split_at_checked(name.len().checked_sub(1)?)?;
        let (read, rows): (Reader, usize) = match variable {
            "Light" => (|state, row| vector(light_rows(state.light(row / 6))[row % 6]), 6),
            "Material" => (|state, row| vector(material_rows(&state.lighting.materials[row / 5])[row % 5]), 5),
            "ImageBit" => (|state, _| vector(Vec4::splat(state.image_bit.into())), 1),
            _ => (reader(variable, "")?, 1),
        };
        let index = digit
            .parse::<usize>()
            .ok()
            .filter(|&index| index < if variable == "Material" { 2 } else { super::TEXTURE_COORDS })?;
        Some(Self { read, first: index * rows, inverse: false, transpose: false })
    }
}

/// Its three colours; its place or direction; its aim, with the cutoff's cosine; its attenuation, with the exponent.
fn light_rows(light: &Light) -> [Vec4; 6] {
    let ([ambient, diffuse, specular], position) = (light.colors, light.position);
    let place = if position.w == 0.0 { position.normalize_or_zero() } else { position / position.w };
    let aim = light.spot_direction.normalize_or_zero().extend(light.spot_cutoff.to_radians().cos());
    [ambient, diffuse, specular, place, aim, Vec3::from(light.attenuation).extend(light.spot_exponent)]
}

fn material_rows(material: &Material) -> [Vec4; 5] {
    let [ambient, diffuse, specular] = material.colors;
    [ambient, diffuse, specular, material.emission, Vec4::splat(material.shininess)]
}

impl Legacy {
    pub fn uniform_value(&self, uniform: StateUniform, elements: usize) -> Floats {
        let element = |index| {
            let floats = (uniform.read)(self, uniform.first + index);
            if !uniform.inverse && !uniform.transpose {
                return floats;
            }
            let mut value = Mat4::from_cols_slice(&floats);
            value = if uniform.inverse { value.inverse() } else { value };
            matrix(if uniform.transpose { value.transpose() } else { value })
        };
        let mut floats = element(0);
        (1..elements).for_each(|index| floats.extend_from_slice(&element(index)));
        floats
    }

    fn light(&self, index: usize) -> &Light {
        &self.lighting.lights[index]
    }

    /// One colour of a light times that of a material. `index` is twice the light plus the face.
    fn product(&self, index: usize, color: usize) -> Floats {
        let material = self.lighting.materials[index % 2].colors[color];
        vector((self.light(index / 2).colors[color] * material).with_w(material.w))
    }
}

fn without_suffix<'a>(name: &'a str, suffix: &str) -> (&'a str, bool) {
    name.strip_suffix(suffix).map_or((name, false), |stem| (stem, true))
}

fn scalar(value: f32) -> Floats {
    Floats::from_slice(&[value])
}

fn vector(value: Vec4) -> Floats {
    Floats::from_slice(&value.to_array())
}

fn matrix(value: Mat4) -> Floats {
    Floats::from_slice(&value.to_cols_array())
}

fn reader(variable: &str, member: &str) -> Option<Reader> {
    Some(match (variable, member) {
        ("ModelViewMatrix", _) => |state, _| matrix(state.matrices.model_view()),
        ("ProjectionMatrix", _) => |state, _| matrix(state.matrices.projection()),
        ("ModelViewProjectionMatrix", _) => {
            |state, _| matrix(state.matrices.projection() * state.matrices.model_view())
        }
        ("TextureMatrix", _) => |state, unit| matrix(state.matrices.texture(unit)),
        ("NormalMatrix", _) => |state, _| {
            Floats::from_slice(&Mat3::from_mat4(state.matrices.model_view()).inverse().transpose().to_cols_array())
        },
        ("NormalScale", _) => |state, _| scalar(state.matrices.model_view().inverse().row(2).xyz().length_recip()),
        ("ClipPlane", _) => |state, plane| vector(state.clip_planes[plane]),
        ("LightModel", _) => |state, _| vector(state.lighting.ambient),

        ("Fog", "color") => |state, _| vector(state.fog.color),
        ("Fog", "density") => |state, _| scalar(state.fog.density),
        ("Fog", "start") => |state, _| scalar(state.fog.start),
        ("Fog", "end") => |state, _| scalar(state.fog.end),
        ("Fog", "scale") => |state, _| scalar(1.0 / (state.fog.end - state.fog.start)),

        ("TextureEnvColor", _) => |state, unit| vector(state.environments[unit].color.clamp(Vec4::ZERO, Vec4::ONE)),
        ("EyePlaneS", _) => |state, unit| vector(state.generators[unit][0].eye_plane),
        ("EyePlaneT", _) => |state, unit| vector(state.generators[unit][1].eye_plane),
        ("EyePlaneR", _) => |state, unit| vector(state.generators[unit][2].eye_plane),
        ("EyePlaneQ", _) => |state, unit| vector(state.generators[unit][3].eye_plane),
        ("ObjectPlaneS", _) => |state, unit| vector(state.generators[unit][0].object_plane),
        ("ObjectPlaneT", _) => |state, unit| vector(state.generators[unit][1].object_plane),
        ("ObjectPlaneR", _) => |state, unit| vector(state.generators[unit][2].object_plane),
        ("ObjectPlaneQ", _) => |state, unit| vector(state.generators[unit][3].object_plane),
        _ => return None,
    })
}

fn light_reader(member: &str) -> Option<Reader> {
    Some(match member {
        "ambient" => |state, light| vector(state.light(light).colors[0]),
        "diffuse" => |state, light| vector(state.light(light).colors[1]),
        "specular" => |state, light| vector(state.light(light).colors[2]),
        "position" => |state, light| vector(state.light(light).position),
        "halfVector" => |state, light| {
            vector((state.light(light).position.xyz().normalize_or_zero() + Vec3::Z).normalize_or_zero().extend(1.0))
        },
        "spotDirection" => |state, light| Floats::from_slice(&state.light(light).spot_direction.to_array()),
        "spotExponent" => |state, light| scalar(state.light(light).spot_exponent),
        "spotCutoff" => |state, light| scalar(state.light(light).spot_cutoff),
        "spotCosCutoff" => |state, light| scalar(state.light(light).spot_cutoff.to_radians().cos()),
        "constantAttenuation" => |state, light| scalar(state.light(light).attenuation[0]),
        "linearAttenuation" => |state, light| scalar(state.light(light).attenuation[1]),
        "quadraticAttenuation" => |state, light| scalar(state.light(light).attenuation[2]),
        _ => return None,
    })
}

/// For the variables that come as `gl_Front…` and `gl_Back…`.
fn face_reader(variable: &str, member: &str) -> Option<Reader> {
    Some(match (variable, member) {
        ("Material", "ambient") => |state, face| vector(state.lighting.materials[face].colors[0]),
        ("Material", "diffuse") => |state, face| vector(state.lighting.materials[face].colors[1]),
        ("Material", "specular") => |state, face| vector(state.lighting.materials[face].colors[2]),
        ("Material", "emission") => |state, face| vector(state.lighting.materials[face].emission),
        ("Material", "shininess") => |state, face| scalar(state.lighting.materials[face].shininess),
        ("LightProduct", "ambient") => |state, index| state.product(index, 0),
        ("LightProduct", "diffuse") => |state, index| state.product(index, 1),
        ("LightProduct", "specular") => |state, index| state.product(index, 2),
        ("LightModelProduct", _) => |state, face| {
            let material = &state.lighting.materials[face];
            vector((material.emission + material.colors[0] * state.lighting.ambient).with_w(material.colors[1].w))
        },
        _ => return None,
    })
}
