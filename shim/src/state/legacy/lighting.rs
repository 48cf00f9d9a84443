//! Lights, the light model and materials.

use std::ops::Range;

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{Legacy, ordinal};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;

pub const LIGHTS: usize = 8;

/// The colours that a light and a material both have, in the order of their enums: ambient, diffuse and specular.
pub type Colors = [Vec4; 3];

#[derive(Clone, Copy)]
pub struct Light {
    pub colors: Colors,
    /// In eye space, as the direction is.
    pub position: Vec4,
    pub spot_direction: Vec3,
    pub spot_exponent: f32,
    pub spot_cutoff: f32,
    /// Constant, linear and quadratic.
    pub attenuation: [f32; 3],
}

#[derive(Clone, Copy)]
pub struct Material {
    pub colors: Colors,
    pub emission: Vec4,
    pub shininess: f32,
    /// Only for queries.
    indexes: Vec3,
}

#[derive(Clone)]
pub struct Lighting {
    pub lights: [Light; LIGHTS],
    /// Front and back.
    pub materials: [Material; 2],
    pub ambient: Vec4,
    pub local_viewer: bool,
    pub two_sided: bool,
    pub color_control: GLenum,
    /// The face and the parameter that `glColorMaterial` named.
    pub tracked: (GLenum, GLenum),
}

fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

impl Default for Lighting {
    fn default() -> Self {
        let mut lights = [Light {
            colors: [grey(0.0); 3],
            position: Vec4::Z,
            spot_direction: Vec3::NEG_Z,
            spot_exponent: 0.0,
            spot_cutoff: 180.0,
            attenuation: [1.0, 0.0, 0.0],
        }; LIGHTS];
        lights[0].colors = [0.0, 1.0, 1.0].map(grey);
        Self {
            lights,
            materials: [Material {
                colors: [0.2, 0.8, 0.0].map(grey),
                emission: grey(0.0),
                shininess: 0.0,
                indexes: Vec3::new(0.0, 1.0, 1.0),
            }; 2],
            ambient: grey(0.2),
            local_viewer: false,
            two_sided: false,
            color_control: gl::SINGLE_COLOR,
            tracked: (gl::FRONT_AND_BACK, gl::AMBIENT_AND_DIFFUSE),
        }
    }
}

impl Lighting {
    pub fn state(&self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::MAX_LIGHTS => (LIGHTS as u32).into(),
            gl::LIGHT_MODEL_AMBIENT => Value::normalized(self.ambient.to_array()),
            gl::LIGHT_MODEL_LOCAL_VIEWER => self.local_viewer.into(),
            gl::LIGHT_MODEL_TWO_SIDE => self.two_sided.into(),
            gl::LIGHT_MODEL_COLOR_CONTROL => self.color_control.into(),
            gl::COLOR_MATERIAL_FACE => self.tracked.0.into(),
            gl::COLOR_MATERIAL_PARAMETER => self.tracked.1.into(),
            _ => return None,
        })
    }

    pub fn light_state(&self, light: GLenum, pname: GLenum) -> Option<Value> {
        let light = &self.lights[ordinal(light, gl::LIGHT0, LIGHTS)?];
        Some(match pname {
            gl::POSITION => Value::floats(light.position.to_array()),
            gl::SPOT_DIRECTION => Value::floats(light.spot_direction.to_array()),
            gl::SPOT_EXPONENT => light.spot_exponent.into(),
            gl::SPOT_CUTOFF => light.spot_cutoff.into(),
            gl::CONSTANT_ATTENUATION..=gl::QUADRATIC_ATTENUATION => {
                light.attenuation[(pname - gl::CONSTANT_ATTENUATION) as usize].into()
            }
            _ => Value::normalized(light.colors[color_index(pname)?].to_array()),
        })
    }

    pub fn material_state(&self, face: GLenum, pname: GLenum) -> Option<Value> {
        let material = &self.materials[ordinal(face, gl::FRONT, 2)?];
        Some(match pname {
            gl::SHININESS => material.shininess.into(),
            gl::COLOR_INDEXES => Value::floats(material.indexes.to_array()),
            gl::EMISSION => Value::normalized(material.emission.to_array()),
            _ => Value::normalized(material.colors[color_index(pname)?].to_array()),
        })
    }
}

fn color_index(pname: GLenum) -> Option<usize> {
    ordinal(pname, gl::AMBIENT, 3)
}

pub fn is_material_color(pname: GLenum) -> bool {
    color_index(pname).is_some() || matches!(pname, gl::EMISSION | gl::AMBIENT_AND_DIFFUSE)
}

pub fn faces(face: GLenum) -> Result<Range<usize>> {
    match face {
        gl::FRONT => Ok(0..1),
        gl::BACK => Ok(1..2),
        gl::FRONT_AND_BACK => Ok(0..2),
        _ => Err(Error::InvalidEnum),
    }
}

pub fn shape(pname: GLenum) -> (usize, bool) {
    match pname {
        gl::POSITION => (4, false),
        gl::SPOT_DIRECTION | gl::COLOR_INDEXES => (3, false),
        _ if is_material_color(pname) || pname == gl::LIGHT_MODEL_AMBIENT => (4, true),
        _ => (1, false),
    }
}

fn within(value: f32, greatest: f32) -> Result<f32> {
    ensure((0.0..=greatest).contains(&value), Error::InvalidValue).map(|()| value)
}

impl Legacy {
    pub fn set_light(&mut self, light: GLenum, pname: GLenum, value: Vec4) -> Result {
        let model_view = self.matrices.model_view();
        let light = &mut self.lighting.lights[ordinal(light, gl::LIGHT0, LIGHTS).ok_or(Error::InvalidEnum)?];
        match pname {
            gl::POSITION => light.position = model_view * value,
            gl::SPOT_DIRECTION => light.spot_direction = (model_view * value).xyz(),
            gl::SPOT_EXPONENT => light.spot_exponent = within(value.x, 128.0)?,
            gl::SPOT_CUTOFF if value.x == 180.0 => light.spot_cutoff = value.x,
            gl::SPOT_CUTOFF => light.spot_cutoff = within(value.x, 90.0)?,
            gl::CONSTANT_ATTENUATION..=gl::QUADRATIC_ATTENUATION => {
                light.attenuation[(pname - gl::CONSTANT_ATTENUATION) as usize] = within(value.x, f32::INFINITY)?;
            }
            _ => light.colors[color_index(pname).ok_or(Error::InvalidEnum)?] = value,
        }
        Ok(())
    }

    pub fn set_light_model(&mut self, pname: GLenum, value: Vec4) -> Result {
        let lighting = &mut self.lighting;
        match (pname, value.x as GLenum) {
            (gl::LIGHT_MODEL_AMBIENT, _) => lighting.ambient = value,
            (gl::LIGHT_MODEL_LOCAL_VIEWER, _) => lighting.local_viewer = value.x != 0.0,
            (gl::LIGHT_MODEL_TWO_SIDE, _) => lighting.two_sided = value.x != 0.0,
            (gl::LIGHT_MODEL_COLOR_CONTROL, control @ (gl::SINGLE_COLOR | gl::SEPARATE_SPECULAR_COLOR)) => {
                lighting.color_control = control;
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn set_material(&mut self, face: GLenum, pname: GLenum, value: Vec4) -> Result {
        for material in &mut self.lighting.materials[faces(face)?] {
            match pname {
                gl::SHININESS => material.shininess = within(value.x, 128.0)?,
                gl::EMISSION => material.emission = value,
                gl::COLOR_INDEXES => material.indexes = value.xyz(),
                gl::AMBIENT_AND_DIFFUSE => material.colors[..2].fill(value),
                _ => material.colors[color_index(pname).ok_or(Error::InvalidEnum)?] = value,
            }
        }
        Ok(())
    }
}
