//! Texture units, and what a draw needs of them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::buffer_copy::BufferCopy;
use super::image_unit::ImageUnits;
use super::sampler::{NearestSampler, Sampler};
use super::sampling::Sampling;
use super::{Image, Target, Texture};
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::state::Value;

pub struct State {
    pub(super) units: Vec<Unit>,
    active: usize,
    /// The textures named zero, made when first changed. Until then the host's own stand for them.
    defaults: [Option<Arc<Texture>>; Target::COUNT],
    /// By target and level.
    pub(super) proxies: FxHashMap<(Target, u32), Image>,
    pub(super) images: ImageUnits,
    seen_replacements: u32,
}

#[derive(Default)]
pub(super) struct Unit {
    /// By target; none for the default texture.
    textures: [Option<Arc<Texture>>; Target::COUNT],
    /// By host target: the target whose texture the host has there, where that is another.
    stand_ins: [Option<Target>; Target::COUNT],
    pub sampler: Option<Arc<Sampler>>,
    pub nearest: NearestSampler,
    pub lod_bias: f32,
    pub buffer_copy: BufferCopy,
    /// By target: the compatibility profile's `glEnable`.
    enabled: [bool; Target::COUNT],
}

impl State {
    pub fn new() -> Self {
        Self {
            units: (0..host::get().limits.texture_units).map(|_| Unit::default()).collect(),
            active: 0,
            defaults: Default::default(),
            proxies: FxHashMap::default(),
            images: ImageUnits::new(),
            seen_replacements: 0,
        }
    }

    pub(super) fn texture(&self, unit: usize, target: Target) -> Option<&Arc<Texture>> {
        self.units.get(unit)?.textures[target as usize].as_ref().or(self.defaults[target as usize].as_ref())
    }

    /// The target whose texture is at a host target of a unit.
    fn occupant(&self, unit: usize, host_target: Target) -> Target {
        self.units[unit].stand_ins[host_target as usize].unwrap_or(host_target)
    }

    fn host_name(&self, unit: usize, target: Target) -> GLuint {
        self.texture(unit, target).map_or(0, |texture| texture.host_name())
    }

    /// What the host has at one of a unit's targets.
    fn occupant_name(&self, unit: usize, host_target: Target) -> GLuint {
        match self.occupant(unit, host_target) {
            Target::Buffer if host_target == Target::D2 => self.units[unit].buffer_copy.host_name(),
            occupant => self.host_name(unit, occupant),
        }
    }

    /// Runs host calls while a unit is the active one.
    pub(super) fn on_unit(&self, unit: usize, calls: impl FnOnce()) {
        if unit == self.active {
            return calls();
        }
        gles::ActiveTexture(gl::TEXTURE0 + unit as GLenum);
        calls();
        gles::ActiveTexture(gl::TEXTURE0 + self.active as GLenum);
    }

    fn bind_occupant(&self, unit: usize, host_target: Target) {
        self.on_unit(unit, || gles::BindTexture(host_target.gl_enum(), self.occupant_name(unit, host_target)));
    }

    fn bind_on_host(&mut self, unit: usize, target: Target) {
        self.units[unit].stand_ins[target.on_host() as usize] = Some(target);
        self.bind_occupant(unit, target.on_host());
    }

    /// Makes sure that the host has the unit's texture of this target, where several targets share one of the host's.
    #[inline]
    pub(super) fn put_on_host(&mut self, unit: usize, target: Target) {
        if self.occupant(unit, target.on_host()) != target {
            self.bind_on_host(unit, target);
        }
    }

    pub(super) fn bind_buffer_copy(&mut self, unit: usize) {
        self.units[unit].stand_ins[Target::D2 as usize] = Some(Target::Buffer);
        self.bind_occupant(unit, Target::D2);
    }

    fn bind(&mut self, unit: usize, target: Target, texture: Option<Arc<Texture>>) {
        self.units[unit].textures[target as usize] = texture;
        self.bind_on_host(unit, target);
    }

    /// Binds again, on every unit, the textures that the host has and `stale` picks.
    fn rebind(&mut self, stale: impl Fn(&Texture) -> bool) {
        for unit in 0..self.units.len() {
            for target in Target::all() {
                let is_on_host = self.occupant(unit, target.on_host()) == target;
                if is_on_host && self.texture(unit, target).is_some_and(|texture| stale(texture)) {
                    self.bind_on_host(unit, target);
                }
            }
        }
    }

    /// The sampling state that a unit applies to a texture.
    pub(super) fn sampling(&self, unit: usize, texture: &Texture) -> Sampling {
        match &self.units[unit].sampler {
            Some(sampler) => *sampler.sampling.lock(),
            None => texture.contents.lock().parameters.sampling,
        }
    }
}

impl Context {
    pub fn glActiveTexture(&mut self, unit: GLenum) -> Result {
        let index = unit.wrapping_sub(gl::TEXTURE0) as usize;
        ensure(index < self.textures.units.len(), Error::InvalidEnum)?;
        self.textures.active = index;
        gles::ActiveTexture(unit);
        Ok(())
    }

    #[inline]
    pub fn glBindTexture(&mut self, target: GLenum, name: GLuint) -> Result {
        let (unit, target) = (self.textures.active, Target::of(target)?);
        let bound = self.textures.units[unit].textures[target as usize].as_ref().map_or(0, |texture| texture.name);
        // Binding the same texture again is how a context comes to see what another has done to it.
        if bound == name && !self.shared.has_several_contexts.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.bind_texture_named(unit, target, name)
    }

    #[inline(never)]
    fn bind_texture_named(&mut self, unit: usize, target: Target, name: GLuint) -> Result {
        let texture = if name == 0 { None } else { Some(self.texture_to_bind(name, target)?) };
        self.change_texture(unit, target, texture);
        Ok(())
    }

    /// One texture that the host samples by itself can take another's place, and leave the next draw settled.
    fn change_texture(&mut self, unit: usize, target: Target, texture: Option<Arc<Texture>>) {
        let needs_care = |context: &Self| {
            context.textures.texture(unit, target).is_some_and(|texture| context.may_need_emulating(texture))
        };
        let mattered = needs_care(self) || self.textures.occupant(unit, target.on_host()) != target;
        self.textures.bind(unit, target, texture);
        if mattered || needs_care(self) || self.uses_lod_bias() {
            self.unsettle();
        }
    }

    pub fn glBindTextureUnit(&mut self, unit: GLuint, name: GLuint) -> Result {
        let unit = unit as usize;
        ensure(unit < self.textures.units.len(), Error::InvalidValue)?;
        if name != 0 {
            let texture = self.find_texture(name).ok_or(Error::InvalidOperation)?;
            self.change_texture(unit, texture.target, Some(texture));
            return Ok(());
        }
        for target in Target::all() {
            if self.textures.units[unit].textures[target as usize].is_some() {
                self.change_texture(unit, target, None);
            }
        }
        Ok(())
    }

    pub unsafe fn glBindTextures(&mut self, first: GLuint, count: GLsizei, names: *const GLuint) -> Result {
        let limit = host::get().limits.texture_units;
        // SAFETY: the application gives that many names, or none.
        unsafe { client::bind_each(first, count, limit, names, |unit, name| self.glBindTextureUnit(unit, name)) }
    }

    pub fn glTexEnvf(&mut self, target: GLenum, pname: GLenum, value: GLfloat) -> Result {
        if (target, pname) != (gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS) {
            return Err(error::unsupported("texture environments"));
        }
        self.textures.units[self.textures.active].lod_bias = value;
        self.note_lod_bias(value);
        Ok(())
    }

    pub fn glTexEnvi(&mut self, target: GLenum, pname: GLenum, value: GLint) -> Result {
        self.glTexEnvf(target, pname, value as GLfloat)
    }

    /// The index of `GL_ACTIVE_TEXTURE`.
    pub fn active_texture_unit(&self) -> u32 {
        self.textures.active as u32
    }

    /// Puts a texture of ours on a unit, with its own sampling, until [`Self::reclaim_unit`].
    pub fn lend_unit(&self, unit: u32, target: Target, name: GLuint) {
        self.textures.on_unit(unit as usize, || gles::BindTexture(target.gl_enum(), name));
        gles::BindSampler(unit, 0);
    }

    pub fn reclaim_unit(&mut self, unit: u32, target: Target) {
        self.textures.bind_occupant(unit as usize, target);
        self.restore_sampler(unit);
    }

    pub(super) fn bound_texture(&mut self, target: Target) -> Arc<Texture> {
        if let Some(texture) = self.textures.texture(self.textures.active, target) {
            return texture.clone();
        }
        let default = self.make_texture(0, target);
        self.textures.defaults[target as usize] = Some(default.clone());
        self.textures.rebind(|texture| std::ptr::eq(texture, &*default));
        default
    }

    pub(super) fn unbind_texture(&mut self, texture: &Arc<Texture>) {
        for unit in 0..self.textures.units.len() {
            let bound = &self.textures.units[unit].textures[texture.target as usize];
            if bound.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, texture)) {
                self.textures.bind(unit, texture.target, None);
            }
        }
    }

    /// Catches up with host objects that this context or another has replaced.
    pub fn follow_replacements(&mut self) {
        let replacements = self.shared.textures.replacements();
        if std::mem::replace(&mut self.textures.seen_replacements, replacements) != replacements {
            self.textures.rebind(|_| true);
            self.textures.images.forget_host();
            self.sync_bound_framebuffers();
        }
    }

    /// Runs host calls with a texture bound, and gives them the host's target.
    pub(super) fn edit_texture<T>(&self, texture: &Texture, calls: impl FnOnce(GLenum) -> T) -> T {
        self.with_host_texture(texture.target.on_host(), texture.host_name(), calls)
    }

    /// Runs host calls with any host texture on the active unit. Calls do not nest.
    pub fn with_host_texture<T>(&self, target: Target, name: GLuint, calls: impl FnOnce(GLenum) -> T) -> T {
        let textures = &self.textures;
        let usual = textures.occupant_name(textures.active, target);
        let up_to_date = textures.seen_replacements == self.shared.textures.replacements();
        if name == usual && up_to_date {
            return calls(target.gl_enum());
        }
        gles::BindTexture(target.gl_enum(), name);
        let value = calls(target.gl_enum());
        gles::BindTexture(target.gl_enum(), usual);
        value
    }

    pub fn texture_state(&self, pname: GLenum) -> Option<Value> {
        self.buffer_texture_state(pname).or_else(|| self.unit_state(pname, self.active_texture_unit())?.ok())
    }

    /// ES has these as level parameters only, and the host may not know the texture as a buffer texture at all.
    fn buffer_texture_state(&self, pname: GLenum) -> Option<Value> {
        let texture = self.textures.texture(self.textures.active, Target::Buffer);
        match pname {
            gl::TEXTURE_BUFFER_DATA_STORE_BINDING => {
                Some(texture.map_or(0, |texture| texture.contents.lock().buffer.buffer.name()).into())
            }
            gl::TEXTURE_BUFFER_FORMAT_ARB => {
                let image = texture.and_then(|texture| texture.image(0, 0));
                Some(image.map_or(gl::R8, |image| image.format.reported()).into())
            }
            _ => None,
        }
    }

    pub fn texture_indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        self.unit_state(pname, index).or_else(|| self.textures.images.state(pname, index))
    }

    fn unit_state(&self, pname: GLenum, index: u32) -> Option<Result<Value>> {
        let unit = self.textures.units.get(index as usize).ok_or(Error::InvalidValue);
        if pname == gl::SAMPLER_BINDING {
            return Some(unit.map(|unit| unit.sampler.as_ref().map_or(0, |sampler| sampler.name).into()));
        }
        let target = Target::of_binding(pname)?;
        Some(unit.map(|unit| unit.textures[target as usize].as_ref().map_or(0, |texture| texture.name).into()))
    }

    /// The target that a capability enables. Shaders ignore these switches, but old code still sets them.
    fn enabled_target(&self, capability: GLenum) -> Option<Target> {
        let fixed_function = matches!(
            capability,
            gl::TEXTURE_1D | gl::TEXTURE_2D | gl::TEXTURE_3D | gl::TEXTURE_CUBE_MAP | gl::TEXTURE_RECTANGLE
        );
        (fixed_function && !self.is_core()).then(|| Target::of(capability).ok())?
    }

    /// Whether fixed function would apply a texture.
    pub fn any_texture_enabled(&self) -> bool {
        self.textures.units.iter().any(|unit| unit.enabled.contains(&true))
    }

    pub fn texture_capability(&self, capability: GLenum) -> Option<bool> {
        Some(self.textures.units[self.textures.active].enabled[self.enabled_target(capability)? as usize])
    }

    pub fn set_texture_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        let target = self.enabled_target(capability)?;
        self.textures.units[self.textures.active].enabled[target as usize] = enabled;
        Some(Ok(()))
    }
}
