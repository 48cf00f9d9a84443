//! Texture units and image units.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Image, SamplerObject, Texture};
use crate::backend::{Dirty, ImageUse, Target, caps};
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::{State, Value};

pub struct Units {
    pub units: Vec<Unit>,
    pub active: usize,
    /// The bit of each unit that has changed since the last draw. Units that are 64 apart share one.
    pub changed: u64,
    /// The textures named zero, made when first changed.
    defaults: [Option<Arc<Texture>>; Target::COUNT],
    /// By target and level.
    pub proxies: FxHashMap<(Target, u32), Image>,
    pub images: Vec<ImageUnit>,
}

#[derive(Clone, Default)]
pub struct Unit {
    /// By target; none for the default texture.
    pub textures: [Option<Arc<Texture>>; Target::COUNT],
    pub sampler: Option<Arc<SamplerObject>>,
    pub lod_bias: f32,
    /// By target: the compatibility profile's `glEnable`.
    pub enabled: [bool; Target::COUNT],
}

#[derive(Clone)]
pub struct ImageUnit {
    pub texture: Option<Arc<Texture>>,
    pub level: u32,
    pub is_layered: bool,
    pub layer: u32,
    pub usage: ImageUse,
    pub format: GLenum,
}

impl ImageUnit {
    pub const EMPTY: Self =
        Self { texture: None, level: 0, is_layered: false, layer: 0, usage: ImageUse::Read, format: gl::R8 };
}

impl Units {
    pub fn new() -> Self {
        Self {
            units: (0..caps().limits.texture_units).map(|_| Unit::default()).collect(),
            active: 0,
            changed: 0,
            defaults: Default::default(),
            proxies: FxHashMap::default(),
            images: vec![ImageUnit::EMPTY; caps().limits.image_units as usize],
        }
    }

    #[inline]
    pub fn bit(unit: usize) -> u64 {
        1 << (unit % 64)
    }

    #[inline]
    pub fn active(&self) -> &Unit {
        &self.units[self.active]
    }

    pub fn active_mut(&mut self) -> &mut Unit {
        &mut self.units[self.active]
    }

    #[inline]
    pub fn texture(&self, unit: usize, target: Target) -> Option<&Arc<Texture>> {
        self.units.get(unit)?.textures[target as usize].as_ref().or(self.defaults[target as usize].as_ref())
    }

    pub fn indexed_state(&self, pname: GLenum, index: usize) -> Option<Result<Value>> {
        let unit = self.units.get(index).ok_or(Error::InvalidValue);
        if let Some(target) = Target::of_binding(pname) {
            return Some(
                unit.map(|unit| unit.textures[target as usize].as_ref().map_or(0, |texture| texture.name).into()),
            );
        }
        let read: fn(&ImageUnit) -> u32 = match pname {
            gl::SAMPLER_BINDING => {
                return Some(unit.map(|unit| unit.sampler.as_ref().map_or(0, |sampler| sampler.name).into()));
            }
            gl::IMAGE_BINDING_NAME => |unit| unit.texture.as_ref().map_or(0, |texture| texture.name),
            gl::IMAGE_BINDING_LEVEL => |unit| unit.level,
            gl::IMAGE_BINDING_LAYERED => |unit| unit.is_layered.into(),
            gl::IMAGE_BINDING_LAYER => |unit| unit.layer,
            gl::IMAGE_BINDING_ACCESS => |unit| unit.usage.gl(),
            gl::IMAGE_BINDING_FORMAT => |unit| unit.format,
            _ => return None,
        };
        Some(self.images.get(index).map(|unit| read(unit).into()).ok_or(Error::InvalidValue))
    }
}

impl State {
    #[inline]
    pub fn note_unit(&mut self, unit: usize) {
        self.textures.changed |= Units::bit(unit);
        self.dirty |= Dirty::TEXTURES;
    }

    /// Follows a change to the parameters of a texture or a sampler, which any unit of any context may have.
    pub fn note_sampling(&mut self) {
        self.textures.changed = !0;
        self.dirty |= Dirty::TEXTURES;
        self.shared.publish();
    }

    #[inline]
    pub fn bound_texture(&mut self, target: Target) -> &Arc<Texture> {
        let (units, profile) = (&mut self.textures, self.profile);
        match &units.units[units.active].textures[target as usize] {
            Some(texture) => texture,
            None => units.defaults[target as usize].get_or_insert_with(|| Texture::new(0, target, profile)),
        }
    }

    /// Takes a deleted texture from this context's units.
    pub fn unbind_texture(&mut self, texture: &Arc<Texture>) {
        let is_it = |bound: &Arc<Texture>| Arc::ptr_eq(bound, texture);
        for unit in &mut self.textures.units {
            unit.textures[texture.target as usize].take_if(|bound| is_it(bound));
        }
        for unit in self.textures.images.iter_mut().filter(|unit| unit.texture.as_ref().is_some_and(is_it)) {
            *unit = ImageUnit::EMPTY;
        }
        self.dirty |= Dirty::IMAGES;
    }

    /// The target that a capability enables.
    pub fn enabled_target(&self, capability: GLenum) -> Option<Target> {
        let fixed_function = matches!(
            capability,
            gl::TEXTURE_1D | gl::TEXTURE_2D | gl::TEXTURE_3D | gl::TEXTURE_CUBE_MAP | gl::TEXTURE_RECTANGLE
        );
        (fixed_function && !self.is_core()).then(|| Target::of(capability).ok())?
    }
}
