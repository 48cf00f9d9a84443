//! What a draw needs of a texture unit: the right texture and sampler on the host, and what is left to the shader.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use glslate::DepthMode;
use glslate::emulation::{Filter, LevelRange, SamplerEmulation};
use glslate::reflect::TextureShape;

use super::sampling::Sampling;
use super::{Contents, Target, Texture};
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl;
use crate::host::{self, Features};

/// What a shader needs to know of a texture, and ES cannot tell it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampledTexture {
    pub range: LevelRange,
    /// `textureQueryLevels`, or the texel count of a buffer texture's copy.
    pub levels: u32,
    pub takes_nearest_level: bool,
}

/// What a sampler is taken to need before its texture is known, which is right for most textures.
pub fn usual_emulation(shape: TextureShape) -> SamplerEmulation {
    let mut emulation = SamplerEmulation::default();
    // The host clamps for fixed-point formats itself, but it holds `GL_DEPTH_COMPONENT32` as floats.
    emulation.clamps_reference = shape.shadow;
    emulation
}

impl Contents {
    /// The levels that sampling can reach, or zero if the texture is incomplete.
    fn complete_levels(&self, target: Target, sampling: &Sampling) -> u32 {
        let levels = self.mipmap_levels(target);
        let defined = levels.clone().take_while(|&level| self.image(target, level, 0).is_some()).count();
        if defined == levels.len() || !sampling.uses_mipmaps() { defined as u32 } else { 0 }
    }
}

impl Context {
    /// Makes the host's `unit` ready for a sampler of this shape, and says what the shader has to do itself.
    #[inline]
    pub fn prepare_sampler(&mut self, unit: u32, shape: TextureShape) -> Result<SamplerEmulation> {
        let (index, target) = (unit as usize, Target::of_shape(shape));
        if index >= self.textures.units.len() {
            return Ok(usual_emulation(shape));
        }
        if target == Target::Buffer {
            return self.prepare_buffer_texture(unit);
        }
        self.textures.put_on_host(index, target);
        let is_doubtful = |texture: &&Arc<Texture>| self.may_need_emulating(texture);
        let Some(texture) = self.textures.texture(index, target).filter(is_doubtful).cloned() else {
            self.override_sampler(unit, None);
            return Ok(usual_emulation(shape));
        };
        let (emulation, on_host) = self.share_sampling(index, &texture, shape);
        self.override_sampler(unit, on_host);
        Ok(emulation)
    }

    pub(super) fn may_need_emulating(&self, texture: &Texture) -> bool {
        texture.needs_care.load(Ordering::Relaxed) || self.shared.textures.uses_legacy_clamp.load(Ordering::Relaxed)
    }

    /// What the shader does of a texture's sampling, and what the host does if that is not what it was told.
    fn share_sampling(
        &mut self,
        unit: usize,
        texture: &Texture,
        shape: TextureShape,
    ) -> (SamplerEmulation, Option<Sampling>) {
        let (target, sampling, mut emulation) =
            (texture.target, self.textures.sampling(unit, texture), usual_emulation(shape));
        let contents = texture.contents.lock();
        let levels = contents.complete_levels(target, &sampling);
        let is_complete = target.is_multisampled() || levels > 0;
        let Some(format) = contents.base_image(target).filter(|_| is_complete).map(|image| image.format) else {
            return (emulation, None);
        };
        emulation.integers = format.sampled_integers(contents.host_swizzle(target));
        drop(contents);
        emulation.clamps_reference &= format.component_type() != gl::FLOAT;
        if target.is_multisampled() {
            return (emulation, None);
        }

        let filters = sampling.filters();
        let mixes_texels = filters.minify == Filter::Linear || filters.magnify == Filter::Linear;
        let is_cube = matches!(target, Target::Cube | Target::CubeArray);
        let wraps = sampling.wraps();
        let mut on_host = sampling;
        if is_cube && mixes_texels && !self.raster.seamless_cube_maps {
            emulation.has_seams = true;
        } else if !is_cube && mixes_texels && host::get().has(Features::BORDER_CLAMP) {
            emulation.clamped_axes = std::array::from_fn(|axis| wraps[axis] == gl::CLAMP && axis < target.axes());
            on_host = on_host.with_borders(emulation.clamped_axes);
        }
        if target == Target::CubeArray && shape.shadow && std::mem::take(&mut emulation.has_seams) {
            error::warn_once("comparing with a cube map array that is not seamless");
        }
        if emulation.has_seams || sampling.interpolates() && !self.host_filters(format, &sampling) {
            emulation.filters = Some(filters);
            on_host = on_host.for_taps();
        }
        if format.is_held_as_integers() {
            on_host = on_host.with_integer_border(format);
            // Mesa reads the further levels of integers even under a filter that has no mipmaps.
            if levels > 1 && !sampling.uses_mipmaps() {
                on_host = on_host.at_base_level();
            }
        }
        if matches!(target, Target::D1 | Target::D1Array) && on_host != sampling {
            on_host = on_host.with(gl::TEXTURE_WRAP_T, gl::REPEAT);
        }
        (emulation, (on_host != sampling).then_some(on_host))
    }

    /// Whether a format stays complete on this host under a filter that interpolates.
    fn host_filters(&mut self, format: Format, sampling: &Sampling) -> bool {
        !format.may_be_unfilterable()
            || format.class().has_depth() && (sampling.compares() || self.host_filters_depth())
    }

    pub fn sampled_texture(&self, unit: u32, shape: TextureShape) -> SampledTexture {
        let unit = unit as usize;
        let Some(texture) = self.textures.texture(unit, Target::of_shape(shape)) else {
            return SampledTexture::default();
        };
        if texture.target == Target::Buffer {
            return SampledTexture { levels: self.textures.units[unit].buffer_copy.texels(), ..Default::default() };
        }
        let sampling = self.textures.sampling(unit, texture);
        let limit = host::get().limits.lod_bias;
        let bias = (sampling.lod_bias() + self.textures.units[unit].lod_bias).clamp(-limit, limit);
        let (levels, mipmap) =
            (texture.contents.lock().complete_levels(texture.target, &sampling), sampling.filters().mipmap);
        let last = mipmap.map_or(0, |_| levels.saturating_sub(1));
        let range = LevelRange { limits: sampling.lod_limits(), last, bias };
        SampledTexture { range, levels, takes_nearest_level: mipmap == Some(Filter::Nearest) }
    }

    /// `GL_DEPTH_TEXTURE_MODE`, which a shadow lookup has to apply itself.
    pub fn depth_mode(&self, unit: u32, shape: TextureShape) -> DepthMode {
        let texture = self.textures.texture(unit as usize, Target::of_shape(shape));
        match texture.map(|texture| texture.contents.lock().parameters.depth_mode) {
            Some(gl::INTENSITY) => DepthMode::Intensity,
            Some(gl::ALPHA) => DepthMode::Alpha,
            Some(gl::RED) => DepthMode::Red,
            _ => DepthMode::Luminance,
        }
    }

    /// Whether any LOD bias in the share group was ever other than zero. If not, a draw need not ask for one.
    pub fn uses_lod_bias(&self) -> bool {
        self.shared.textures.uses_lod_bias.load(Ordering::Relaxed)
    }

    pub(super) fn note_lod_bias(&self, bias: f32) {
        if bias != 0.0 {
            self.shared.textures.uses_lod_bias.store(true, Ordering::Relaxed);
        }
    }

    /// Follows a change to a texture's or a sampler's parameters.
    pub(super) fn note_sampling(&self, sampling: &Sampling) {
        self.note_lod_bias(sampling.lod_bias());
        if sampling.wraps().contains(&gl::CLAMP) {
            self.shared.textures.uses_legacy_clamp.store(true, Ordering::Relaxed);
        }
    }
}
