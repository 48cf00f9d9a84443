//! Fog state.

use glam::Vec4;

use super::Legacy;
use super::shading::{FogDistance, FogMode};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::Value;

#[derive(Clone)]
pub struct Fog {
    pub color: Vec4,
    pub density: f32,
    pub start: f32,
    pub end: f32,
    pub mode: FogMode,
    measure: FogDistance,
    index: f32,
    source: GLenum,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            color: Vec4::ZERO,
            density: 1.0,
            start: 0.0,
            end: 1.0,
            mode: FogMode::Exp,
            measure: FogDistance::Absolute,
            index: 0.0,
            source: gl::FRAGMENT_DEPTH,
        }
    }
}

impl Fog {
    pub fn distance(&self) -> FogDistance {
        if self.source == gl::FOG_COORD { FogDistance::Given } else { self.measure }
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::FOG_COLOR => Value::normalized(self.color.to_array()),
            gl::FOG_DENSITY => self.density.into(),
            gl::FOG_START => self.start.into(),
            gl::FOG_END => self.end.into(),
            gl::FOG_MODE => self.mode.gl().into(),
            gl::FOG_DISTANCE_MODE_NV => self.measure.gl().into(),
            gl::FOG_INDEX => self.index.into(),
            gl::FOG_COORD_SRC => self.source.into(),
            _ => return None,
        })
    }
}

impl Legacy {
    pub fn set_fog(&mut self, pname: GLenum, value: Vec4) -> Result {
        let fog = &mut self.fog;
        match (pname, value.x as GLenum) {
            (gl::FOG_COLOR, _) => fog.color = value,
            (gl::FOG_DENSITY, _) if value.x < 0.0 => return Err(Error::InvalidValue),
            (gl::FOG_DENSITY, _) => fog.density = value.x,
            (gl::FOG_START, _) => fog.start = value.x,
            (gl::FOG_END, _) => fog.end = value.x,
            (gl::FOG_INDEX, _) => fog.index = value.x,
            (gl::FOG_MODE, mode) => fog.mode = FogMode::from_gl(mode)?,
            (gl::FOG_DISTANCE_MODE_NV, measure) if measure != gl::FOG_COORD => {
                fog.measure = FogDistance::from_gl(measure)?
            }
            (gl::FOG_COORD_SRC, source @ (gl::FOG_COORD | gl::FRAGMENT_DEPTH)) => fog.source = source,
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }
}
