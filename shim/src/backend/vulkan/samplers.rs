//! A Vulkan sampler for each way of sampling.

use std::collections::hash_map::Entry;

use ash::vk;
use glslate::emulation::Filter;
use rustc_hash::FxHashMap;

use super::device::{has, limits};
use super::features::Features;
use super::objects::{Object, create_sampler};
use super::pipelines::compare_op;
use super::stream::Stream;
use crate::backend::{Border, Outcome, Sampler, Wrap};

/// A device may allow only 4,000, and a game that fades a bias makes new ones without end.
const MOST_SAMPLERS: usize = 1024;

/// Under this level, the first is taken and the filters still tell minifying from magnifying.
const WITHOUT_MIPMAPS: f32 = 0.25;

#[derive(Default)]
pub struct Samplers(FxHashMap<Sampler, Object<vk::Sampler>>);

fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Wrap::MirrorClampToEdge => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    }
}

fn border_color(border: Border) -> vk::BorderColor {
    match border {
        Border::Integers([0, _, _, 0]) => vk::BorderColor::INT_TRANSPARENT_BLACK,
        Border::Integers([0, ..]) => vk::BorderColor::INT_OPAQUE_BLACK,
        Border::Integers(_) => vk::BorderColor::INT_OPAQUE_WHITE,
        Border::Floats([red, ..]) if red.get() != 0.0 => vk::BorderColor::FLOAT_OPAQUE_WHITE,
        Border::Floats([.., alpha]) if alpha.get() != 0.0 => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        Border::Floats(_) => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
    }
}

fn new_sampler(sampler: Sampler) -> Outcome<Object<vk::Sampler>> {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mixes_levels = sampler.filters.mipmap == Some(Filter::Linear);
    let greatest = if sampler.filters.mipmap.is_some() { vk::LOD_CLAMP_NONE } else { WITHOUT_MIPMAPS };
    let [min_lod, max_lod] = sampler.lod_limits.map(|limit| limit.get().min(greatest));
    let anisotropy = sampler.anisotropy.get().min(limits().max_sampler_anisotropy);
    let [u, v, w] = sampler.wraps.map(address_mode);
    create_sampler(
        &vk::SamplerCreateInfo::default()
            .mag_filter(filter(sampler.filters.magnify))
            .min_filter(filter(sampler.filters.minify))
            .mipmap_mode(if mixes_levels { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .mip_lod_bias(sampler.lod_bias.get())
            .anisotropy_enable(anisotropy > 1.0 && has(Features::ANISOTROPY))
            .max_anisotropy(anisotropy)
            .compare_enable(sampler.compare.is_some())
            .compare_op(sampler.compare.map(compare_op).unwrap_or_default())
            .min_lod(min_lod.min(max_lod))
            .max_lod(max_lod)
            .border_color(border_color(sampler.border)),
    )
}

impl Samplers {
    #[inline]
    pub fn get(&mut self, sampler: Sampler) -> Outcome<vk::Sampler> {
        Ok(match self.0.entry(sampler) {
            Entry::Occupied(known) => **known.get(),
            Entry::Vacant(room) => **room.insert(new_sampler(sampler)?),
        })
    }

    pub fn are_too_many(&self) -> bool {
        self.0.len() > MOST_SAMPLERS
    }

    /// No pass is open.
    pub fn trim(&mut self, stream: &mut Stream) {
        if self.are_too_many() {
            stream.retire(std::mem::take(&mut self.0));
            stream.wait_for_submitted();
        }
    }
}
