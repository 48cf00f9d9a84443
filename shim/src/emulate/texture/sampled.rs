//! What a draw needs of a texture unit: the device's share of the sampling, and what is left to the shader.

use glslate::DepthMode;
use glslate::emulation::{Filter, Filters, LevelRange, Number, SamplerEmulation};
use glslate::reflect::{ImageFormat, TextureShape};

use super::border;
use crate::backend::{
    Abilities, Border, Exposure, FloatBits, SampledTexture, Sampler, Target, TextureSlot, Wrap, caps,
};
use crate::emulate::Renderer;
use crate::error::{self, Result};
use crate::gl;
use crate::pixels::Class;
use crate::state::format::Format;
use crate::state::texture::{Parameters, Sampled, Sampling, Texture};
use crate::state::{State, Switches};

/// What a sampler needs of its program's variant.
#[derive(Clone, Copy, PartialEq)]
pub struct SamplerNeeds {
    pub emulation: SamplerEmulation,
    pub is_biased: bool,
    /// `GL_DEPTH_TEXTURE_MODE`, which a shadow lookup has to apply itself.
    pub depth_mode: DepthMode,
}

impl SamplerNeeds {
    /// What a sampler is taken to need before its texture is known, which is right for most textures.
    #[inline]
    pub fn usual(shape: TextureShape) -> Self {
        let mut emulation = SamplerEmulation::default();
        // A device clamps for fixed-point formats itself, but it holds `GL_DEPTH_COMPONENT32` as floats.
        emulation.clamps_reference = shape.shadow;
        Self { emulation, is_biased: false, depth_mode: DepthMode::Luminance }
    }
}

/// What a shader may need to know of a texture, and cannot ask the device.
#[derive(Clone, Copy, Default)]
pub struct SamplerFacts {
    pub range: LevelRange,
    /// `textureQueryLevels`, `textureSamples`, or the texel count of a buffer texture's copy.
    pub levels: u32,
    pub takes_nearest_level: bool,
    /// If the shader gives the border its colour.
    pub border: [u32; 4],
}

fn mixes_texels(filters: Filters) -> bool {
    filters.minify == Filter::Linear || filters.magnify == Filter::Linear
}

fn interpolates(filters: Filters) -> bool {
    mixes_texels(filters) || filters.mipmap == Some(Filter::Linear)
}

/// For a shader that filters, and so chooses each texel and level itself.
pub(super) fn for_taps(sampler: Sampler) -> Sampler {
    let Sampler { filters, lod_limits, lod_bias, anisotropy, .. } = Sampler::NEAREST;
    let filters = Filters { mipmap: sampler.filters.mipmap.and(Some(Filter::Nearest)), ..filters };
    Sampler { filters, lod_limits, lod_bias, anisotropy, ..sampler }
}

/// A border's colour as the integers that stand for it in this format.
fn integer_border(color: [FloatBits; 4], format: Format) -> Border {
    let texel = format.texels().format;
    let (least, greatest) = (if texel.number == Number::Snorm { -1.0 } else { 0.0 }, texel.greatest());
    Border::Integers(std::array::from_fn(|i| (color[i].get().clamp(least, 1.0) * greatest[i] as f32).round() as i32))
}

fn depth_mode(mode: gl::GLenum) -> DepthMode {
    match mode {
        gl::INTENSITY => DepthMode::Intensity,
        gl::ALPHA => DepthMode::Alpha,
        gl::RED => DepthMode::Red,
        _ => DepthMode::Luminance,
    }
}

impl Renderer {
    /// What a sampler of this shape finds on a unit.
    pub(in crate::emulate) fn sample(
        &mut self,
        state: &State,
        unit: usize,
        shape: TextureShape,
    ) -> Result<(SampledTexture, SamplerNeeds, SamplerFacts)> {
        let (target, mut needs) = (Target::of_shape(shape), SamplerNeeds::usual(shape));
        let nothing = |needs| Ok((SampledTexture::absent(target), needs, SamplerFacts::default()));
        let Some(texture) = state.textures.texture(unit, target) else { return nothing(needs) };
        if target == Target::Buffer {
            return self.sample_buffer(texture, unit, needs);
        }
        let (unit, mut contents) = (&state.textures.units[unit], texture.contents.lock());
        if contents.sampled.is_none() {
            drop(contents);
            self.ready_for_sampling(texture)?;
            contents = texture.contents.lock();
        }
        // The core profile has no such modes, and its shaders that still call `shadow2D` expect a luminance.
        if shape.shadow && !state.is_core() {
            needs.depth_mode = depth_mode(contents.parameters.depth_mode);
        }
        let sampling = unit.sampler.as_ref().map_or(contents.parameters.sampling, |sampler| *sampler.sampling.lock());
        let filters = sampling.sampler.filters;
        let is_complete = |sampled: &&Sampled| sampled.has_whole_mipmap || filters.mipmap.is_none();
        let Some(sampled) = contents.sampled.as_ref().filter(is_complete) else { return nothing(needs) };

        let (limit, last) = (caps().limits.lod_bias, sampled.seen.levels[1] - sampled.seen.levels[0]);
        let bias = (sampling.lod_bias + unit.lod_bias).clamp(-limit, limit);
        let range = LevelRange {
            limits: sampling.sampler.lod_limits.map(FloatBits::get),
            last: filters.mipmap.map_or(0, |_| last),
            bias,
        };
        let takes_nearest_level = filters.mipmap == Some(Filter::Nearest);
        let levels =
            if shape.multisampled { contents.image(target, 0, 0).map_or(0, |image| image.samples) } else { last + 1 };
        let mut facts = SamplerFacts { range, levels, takes_nearest_level, border: [0; 4] };
        let mut bound =
            SampledTexture { texture: Some(sampled.texture), target, seen: sampled.seen, sampler: sampling.sampler };
        if bias != 0.0 && caps().has(Abilities::SAMPLER_BIAS) {
            bound.sampler.lod_bias = FloatBits::new(bias);
        } else {
            needs.is_biased = bias != 0.0;
        }
        let has_border = sampling.sampler.wraps.contains(&Wrap::ClampToBorder);
        if sampled.needs_care || has_border || sampling.legacy_clamps != [false; 3] {
            let sampled = *sampled;
            drop(contents);
            self.share_sampling(state, &sampled, &sampling, shape, (&mut bound, &mut needs.emulation));
            if !caps().has(Abilities::ANY_BORDER) {
                facts.border =
                    border::share(sampled.format, &sampling.sampler, shape, &mut bound, &mut needs.emulation);
            }
        }
        Ok((bound, needs, facts))
    }

    /// What a multisampled image finds on an image unit, as a sampler sees it.
    #[cold]
    pub(in crate::emulate) fn sample_multisampled_image(
        &mut self,
        state: &State,
        unit: usize,
        slot: &TextureSlot,
    ) -> Result<(SampledTexture, SamplerNeeds, SamplerFacts)> {
        let (target, mut needs) = (Target::of_shape(slot.shape), SamplerNeeds::usual(slot.shape));
        let nothing = (SampledTexture::absent(target), needs, SamplerFacts::default());
        let Some(unit) = state.textures.images.get(unit) else { return Ok(nothing) };
        let Some(texture) = unit.texture.as_deref().filter(|_| unit.level == 0) else { return Ok(nothing) };
        let Some(image) = texture.image(0, 0) else { return Ok(nothing) };
        let is_whole = texture.target == target && unit.is_layered >= target.is_layered();
        if !is_whole || image.format.image_format() != slot.format.or(ImageFormat::from_gl_enum(unit.format)) {
            // GL gives zeros for more samples than `GL_MAX_IMAGE_SAMPLES`, which is 0.
            error::warn_once("a multisampled image of one layer, or in another format than its texture's");
            return Ok(nothing);
        }
        self.ready_for_sampling(texture)?;
        let Some(Sampled { texture: held, mut seen, format, .. }) = texture.contents.lock().sampled else {
            return Ok(nothing);
        };
        // An image takes no notice of the texture's own swizzle.
        seen.swizzle = Parameters::new(target, state.profile).swizzle_for(format);
        needs.emulation.integers = format.sampled_integers(seen.swizzle);
        let bound = SampledTexture { texture: Some(held), target, seen, sampler: Sampler::NEAREST };
        Ok((bound, needs, SamplerFacts { levels: image.samples, ..SamplerFacts::default() }))
    }

    /// Brings the levels that sampling can reach together. Nothing is noted of a texture that has none.
    #[cold]
    fn ready_for_sampling(&mut self, texture: &Texture) -> Result {
        let (target, contents) = (texture.target, texture.contents.lock());
        let levels = contents.consistent_levels(target);
        if levels.is_empty() || contents.base_image(target).is_none_or(|image| image.size.contains(&0)) {
            return Ok(());
        }
        drop(contents);
        let storage = self.gather(texture, levels.clone())?;
        let (mut contents, format) = (texture.contents.lock(), storage.top.format);
        let parameters = &contents.parameters;
        let shows_stencil = format.class() == Class::DepthStencil && parameters.depth_stencil_mode == gl::STENCIL_INDEX;
        let seen = Exposure {
            levels: [levels.start, levels.end - 1].map(|level| level - storage.levels.start),
            swizzle: parameters.swizzle_for(format),
            shows_stencil,
        };
        let is_cube = matches!(target, Target::Cube | Target::CubeArray);
        contents.sampled = Some(Sampled {
            texture: storage.texture.id(),
            seen,
            format,
            has_whole_mipmap: levels == contents.mipmap_levels(target) || !target.has_mipmaps(),
            needs_care: is_cube
                || format.class() != Class::Color
                || format.may_be_unfilterable()
                || target.is_multisampled(),
        });
        Ok(())
    }

    /// Shares a texture's sampling between the device and the shader.
    fn share_sampling(
        &mut self,
        state: &State,
        &Sampled { format, seen, .. }: &Sampled,
        sampling: &Sampling,
        shape: TextureShape,
        (bound, emulation): (&mut SampledTexture, &mut SamplerEmulation),
    ) {
        let (target, filters, sampler) = (bound.target, sampling.sampler.filters, &mut bound.sampler);
        emulation.integers = format.sampled_integers(seen.swizzle);
        emulation.clamps_reference &= format.component_type() != gl::FLOAT;
        if target.is_multisampled() {
            *sampler = Sampler::NEAREST;
            return;
        }
        if (matches!(format.class(), Class::Integer | Class::Stencil) || seen.shows_stencil) && interpolates(filters) {
            // GL counts such a texture incomplete.
            bound.texture = None;
            return;
        }

        let is_cube = matches!(target, Target::Cube | Target::CubeArray);
        if is_cube && mixes_texels(filters) && !state.is_on(Switches::TEXTURE_CUBE_MAP_SEAMLESS) {
            emulation.has_seams = true;
        } else if !is_cube && mixes_texels(filters) && caps().has(Abilities::BORDER_CLAMP) {
            emulation.clamped_axes = std::array::from_fn(|axis| sampling.legacy_clamps[axis] && axis < target.axes());
            (0..3)
                .filter(|&axis| emulation.clamped_axes[axis])
                .for_each(|axis| sampler.wraps[axis] = Wrap::ClampToBorder);
        }
        if target == Target::CubeArray && shape.shadow && std::mem::take(&mut emulation.has_seams) {
            error::warn_once("comparing with a cube map array that is not seamless");
        }
        if emulation.has_seams || interpolates(filters) && !self.device_filters(format, sampler) {
            (emulation.filters, *sampler) = (Some(filters), for_taps(*sampler));
        }
        if format.is_held_as_integers() {
            if let Border::Floats(color) = sampler.border {
                sampler.border = integer_border(color, format);
            }
            // Mesa reads the further levels of integers even under a filter that has no mipmaps.
            if seen.levels[0] != seen.levels[1] && filters.mipmap.is_none() {
                sampler.lod_limits = [FloatBits::new(0.0); 2];
            }
        }
    }

    /// Whether a format stays complete on this device under a filter that interpolates.
    fn device_filters(&mut self, format: Format, sampler: &Sampler) -> bool {
        !format.may_be_unfilterable()
            || format.class().has_depth() && (sampler.compare.is_some() || self.device_filters_depth())
    }
}
