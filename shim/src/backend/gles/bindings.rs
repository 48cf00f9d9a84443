//! Gives a program its textures, images and buffers. Each takes the host's units and binding points from zero up.

use rustc_hash::FxHashMap;

use super::names::{HostName, target_of};
use super::programs::HostProgram;
use super::samplers::new_sampler;
use super::textures::host_target;
use super::{Gles, host};
use crate::backend::{
    Bindings, BoundImage, BufferSlice, Dirty, Exposure, SampledTexture, Sampler, Target, TextureId, UniformSlot, Wrap,
    caps,
};
use crate::gl::{self, types::*};

/// A game that animates a level of detail could otherwise make samplers without end.
const MOST_SAMPLERS: usize = 1024;

/// What the host has at one place.
#[derive(Clone, Copy, PartialEq)]
enum Known<T> {
    Is(T),
    Unknown,
}

#[derive(Clone, Copy)]
struct Unit {
    /// The last texture that was bound, to whichever target.
    texture: Known<(Option<TextureId>, Target)>,
    seen: Known<Exposure>,
    sampler: Known<Sampler>,
}

const UNKNOWN_UNIT: Unit = Unit { texture: Known::Unknown, seen: Known::Unknown, sampler: Known::Unknown };

type Points = Vec<Known<Option<BufferSlice>>>;

pub struct HostBindings {
    units: Vec<Unit>,
    active_unit: usize,
    samplers: FxHashMap<Sampler, GLuint>,
    images: Vec<Known<Option<BoundImage>>>,
    uniform_buffers: Points,
    storage_buffers: Points,
    counter_buffers: Points,
}

impl HostBindings {
    pub fn new() -> Self {
        let limits = &caps().limits;
        let points = |count: u32| vec![Known::Is(None); count as usize];
        Self {
            units: vec![UNKNOWN_UNIT; limits.texture_units as usize],
            active_unit: 0,
            samplers: FxHashMap::default(),
            images: vec![Known::Is(None); limits.image_units as usize],
            uniform_buffers: points(limits.uniform_buffers),
            storage_buffers: points(limits.storage_buffers),
            counter_buffers: points(limits.counter_buffers),
        }
    }

    pub fn samplers(&self) -> impl Iterator<Item = GLuint> {
        self.samplers.values().copied()
    }

    /// Binding an object again is how a context comes to see what another has done to it.
    pub fn forget(&mut self) {
        self.units.iter_mut().for_each(|unit| *unit = Unit { sampler: unit.sampler, ..UNKNOWN_UNIT });
        self.images.fill(Known::Unknown);
        for points in [&mut self.uniform_buffers, &mut self.storage_buffers, &mut self.counter_buffers] {
            points.fill(Known::Unknown);
        }
    }

    fn activate(&mut self, unit: usize) {
        if std::mem::replace(&mut self.active_unit, unit) != unit {
            host::ActiveTexture(gl::TEXTURE0 + unit as GLenum);
        }
    }

    fn trim_samplers(&mut self) {
        if self.samplers.len() > MOST_SAMPLERS {
            self.samplers.drain().for_each(|(_, name)| host::delete(host::DeleteSamplers, name));
            self.units.iter_mut().for_each(|unit| unit.sampler = Known::Unknown);
        }
    }
}

pub fn bind_slice(target: GLenum, index: usize, slice: Option<BufferSlice>) {
    match slice {
        Some(BufferSlice { buffer, offset, size: Some(size) }) => {
            host::BindBufferRange(target, index as GLuint, buffer.name(), offset as GLintptr, size as GLsizeiptr);
        }
        _ => host::BindBufferBase(target, index as GLuint, slice.map(|slice| slice.buffer).name()),
    }
}

#[inline]
fn bind_slices(target: GLenum, points: &mut Points, wanted: impl Iterator<Item = Option<BufferSlice>>) {
    for (index, (known, slice)) in points.iter_mut().zip(wanted).enumerate() {
        if *known != Known::Is(slice) {
            *known = Known::Is(slice);
            bind_slice(target, index, slice);
        }
    }
}

/// Widens a range of counters to start where a storage block can, and tells the current program how far in they are.
fn counters_as_storage(slice: BufferSlice, first_word: Option<UniformSlot>) -> BufferSlice {
    let skipped = slice.offset % caps().limits.storage_alignment as usize;
    if let Some(UniformSlot(location)) = first_word {
        // SAFETY: there is one value.
        unsafe { host::Uniform1iv(location, 1, &((skipped / size_of::<u32>()) as GLint)) };
    }
    BufferSlice { offset: slice.offset - skipped, size: slice.size.map(|size| size + skipped), ..slice }
}

impl Gles {
    /// Puts a texture on the active unit.
    pub(super) fn bind_for_editing(&mut self, texture: TextureId) {
        let (unit, target) = (&mut self.bindings.units[self.bindings.active_unit], target_of(texture));
        host::BindTexture(host_target(target), texture.name());
        let wanted = Known::Is((Some(texture), target));
        if std::mem::replace(&mut unit.texture, wanted) != wanted {
            unit.seen = Known::Unknown;
            self.disturbed |= Dirty::TEXTURES;
        }
    }

    /// Follows a change to what shaders see of a texture.
    pub(super) fn forget_uses_of(&mut self, texture: TextureId) {
        let bound = Known::Is((Some(texture), target_of(texture)));
        self.bindings.units.iter_mut().filter(|unit| unit.texture == bound).for_each(|unit| unit.seen = Known::Unknown);
        for image in &mut self.bindings.images {
            if matches!(image, Known::Is(Some(image)) if image.texture == texture) {
                *image = Known::Unknown;
            }
        }
        self.disturbed |= Dirty::TEXTURES | Dirty::IMAGES;
    }

    pub(super) fn send_bindings(&mut self, program: &HostProgram, bindings: &Bindings, dirty: Dirty) {
        if dirty.intersects(Dirty::TEXTURES | Dirty::IMAGES) {
            // Images come first, since one may borrow a unit to widen its texture's levels.
            for (unit, &image) in bindings.images.iter().enumerate().take(self.bindings.images.len()) {
                self.send_image(unit, image);
            }
            self.bindings.trim_samplers();
            for (unit, &index) in program.units.iter().enumerate() {
                self.send_texture(unit, &bindings.textures[index]);
            }
            for (unit, texture) in (program.units.len()..).zip(&bindings.storage_textures).take(program.storage_units) {
                self.send_texture(unit, texture);
            }
        }
        if dirty.contains(Dirty::BUFFERS) {
            let known = &mut self.bindings;
            let blocks = program.uniform_blocks.iter().map(|&index| bindings.uniform_buffers[index]);
            bind_slices(gl::UNIFORM_BUFFER, &mut known.uniform_buffers, blocks);
            let counters = program.stored_counters.iter().map(|&(point, start)| {
                Some(counters_as_storage(bindings.counter_buffers.get(point).copied()??, start))
            });
            bind_slices(
                gl::SHADER_STORAGE_BUFFER,
                &mut known.storage_buffers,
                counters.chain(bindings.storage_buffers.iter().copied()),
            );
            bind_slices(
                gl::ATOMIC_COUNTER_BUFFER,
                &mut known.counter_buffers,
                bindings.counter_buffers.iter().copied(),
            );
        }
    }

    #[inline]
    fn send_texture(&mut self, unit: usize, wanted: &SampledTexture) {
        let (bindings, texture) = (&mut self.bindings, Known::Is((wanted.texture, wanted.target)));
        if bindings.units[unit].texture != texture {
            bindings.activate(unit);
            host::BindTexture(host_target(wanted.target), wanted.texture.name());
            (bindings.units[unit].texture, bindings.units[unit].seen) = (texture, Known::Unknown);
        }
        let Some(texture) = wanted.texture.filter(|_| wanted.target != Target::Buffer) else { return };
        let mut sampler = wanted.sampler;
        if matches!(wanted.target, Target::D1 | Target::D1Array) {
            // The one row has no border above or below it.
            sampler.wraps[1] = Wrap::Repeat;
        }
        if bindings.units[unit].sampler != Known::Is(sampler) {
            host::BindSampler(
                unit as GLuint,
                *bindings.samplers.entry(sampler).or_insert_with(|| new_sampler(sampler)),
            );
            bindings.units[unit].sampler = Known::Is(sampler);
        }
        if bindings.units[unit].seen != Known::Is(wanted.seen) {
            self.expose(texture, |seen| *seen = wanted.seen, |gles| gles.bindings.activate(unit));
            self.bindings.units[unit].seen = Known::Is(wanted.seen);
        }
    }

    fn send_image(&mut self, unit: usize, wanted: Option<BoundImage>) {
        if self.bindings.images[unit] == Known::Is(wanted) {
            return;
        }
        match wanted {
            Some(BoundImage { texture, level, layer, usage, format }) => {
                // The host counts an image invalid whose level is not among those that it would sample.
                let widen = |seen: &mut Exposure| seen.levels = [seen.levels[0].min(level), seen.levels[1].max(level)];
                self.expose(texture, widen, |gles| gles.bind_for_editing(texture));
                let (is_layered, layer) = (layer.is_none().into(), layer.unwrap_or(0) as GLint);
                let (unit, level) = (unit as GLuint, level as GLint);
                host::BindImageTexture(unit, texture.name(), level, is_layered, layer, usage.gl(), format.gl_enum());
            }
            None => host::BindImageTexture(unit as GLuint, 0, 0, gl::FALSE, 0, gl::READ_ONLY, gl::R32UI),
        }
        self.bindings.images[unit] = Known::Is(wanted);
    }
}
