//! Draws that sample what they draw to, which `glTextureBarrier` allows and neither GLES nor Vulkan 1.1 does.
//!
//! They sample a copy. Only a context that has called that command pays for the search.

use std::sync::Arc;

use crate::backend::{Attachment, Dirty, Region, SampledTexture, Target, Targets};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::state::State;
use crate::state::program::{Pipeline, Values};
use crate::state::texture::Storage;

#[derive(Default)]
pub struct FeedbackLoops {
    pub are_allowed: bool,
    /// By sampler, the last copy that it has had.
    copies: Vec<Option<Arc<Storage>>>,
}

/// Whether a level is both drawn to and sampled.
fn is_drawn_to(targets: &Targets, sampled: &SampledTexture) -> bool {
    let [first, last] = sampled.seen.levels;
    let last = if sampled.sampler.filters.mipmap.is_some() { last } else { first };
    let mut attachments = targets.colors.iter().chain([&targets.depth, &targets.stencil]).flatten();
    attachments.any(|attachment| {
        matches!(*attachment, Attachment::Texture { texture, level, .. }
            if Some(texture) == sampled.texture && (first..=last).contains(&level))
    })
}

impl Renderer {
    pub fn texture_barrier(&mut self, state: &mut State) {
        self.plan.loops.are_allowed = true;
        state.dirty |= Dirty::IMAGES;
    }

    /// Follows the binding of textures. True if a sampler has been given a copy, which serves one draw.
    pub(super) fn break_feedback_loops(&mut self, state: &State, pipeline: &Pipeline, values: &Values) -> Result<bool> {
        let mut has_copied = false;
        for (index, sampler) in pipeline.samplers.iter().enumerate() {
            let bound = self.plan.bindings.textures[index];
            let texture = state.textures.texture(sampler.unit(values), bound.target);
            let Some(texture) = texture.filter(|_| is_drawn_to(&self.plan.targets, &bound)) else { continue };
            let is_bound = |storage: &Arc<Storage>| Some(storage.texture.id()) == bound.texture;
            let contents = texture.contents.lock();
            let storage =
                contents.each_image(texture.target).filter_map(|(.., held)| held.storage.clone()).find(is_bound);
            drop(contents);
            if let Some(storage) = storage {
                let copy = self.copy_for_sampler(index, &storage, bound.seen.levels)?;
                (self.plan.bindings.textures[index].texture, has_copied) = (Some(copy.texture.id()), true);
            }
        }
        Ok(has_copied)
    }

    fn copy_for_sampler(&mut self, index: usize, of: &Storage, [first, last]: [u32; 2]) -> Result<Arc<Storage>> {
        let copies = &mut self.plan.loops.copies;
        copies.resize(copies.len().max(index + 1), None);
        let is_alike = |copy: &Arc<Storage>| (copy.target, &copy.levels, copy.top) == (of.target, &of.levels, of.top);
        let copy = match copies[index].take().filter(is_alike) {
            Some(copy) => copy,
            None => self.new_storage(of.target, of.levels.clone(), of.top)?,
        };
        self.plan.loops.copies[index] = Some(copy.clone());
        for level in first..=last {
            let mut region = Region::whole(level, 0, of.target.shrink(of.top.size, level));
            if of.target == Target::Cube {
                region.size[2] = of.target.faces();
            }
            self.copy_texels((of.texture.id(), region), (copy.texture.id(), region))?;
        }
        Ok(copy)
    }
}
