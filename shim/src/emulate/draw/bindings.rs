//! Lists a program's textures, images and buffers in its own order.

use crate::backend::{BufferSlice, Dirty, SampledTexture, Target, caps, has_own_storage};
use crate::emulate::Renderer;
use crate::emulate::texture::{SamplerFacts, SamplerNeeds};
use crate::error::Result;
use crate::state::State;
use crate::state::buffer::BufferRange;
use crate::state::program::{Live, Pipeline, Values};
use crate::state::texture::Units;

/// Lists what is at the binding point of each block.
#[inline]
fn list_blocks(list: &mut Vec<Option<BufferSlice>>, blocks: &[Option<usize>], points: &[u32], ranges: &[BufferRange]) {
    list.clear();
    list.extend(blocks.iter().map(|&block| ranges.get(points[block?] as usize)?.slice()));
}

impl Renderer {
    /// With [`Dirty::IMAGES`] it looks at everything, and otherwise at the units that have changed. Gives what that has
    /// made dirty.
    pub(super) fn bind_textures(
        &mut self,
        state: &mut State,
        pipeline: &Pipeline,
        values: &Values,
        dirty: Dirty,
    ) -> Result<Dirty> {
        let (mut changed, mut made_dirty) = (std::mem::take(&mut state.textures.changed), Dirty::TEXTURES);
        if dirty.contains(Dirty::IMAGES) {
            (changed, made_dirty) = (!0, made_dirty | Dirty::VARIANT);
            // Images come first, because they can move a texture to another format.
            self.plan.bindings.images.clear();
            self.plan.image_needs.clear();
            for image in &pipeline.images {
                let (bound, needs) = self.bind_image(state, image.unit(values), &image.slot)?;
                self.plan.bindings.images.push(bound);
                self.plan.image_needs.push(needs);
            }
            let (plan, count) = (&mut self.plan, pipeline.samplers.len());
            plan.bindings.textures.resize(count, SampledTexture::absent(Target::D2));
            plan.sampler_facts.resize(count, SamplerFacts::default());
            plan.sampler_needs
                .splice(.., pipeline.samplers.iter().map(|sampler| SamplerNeeds::usual(sampler.slot.shape)));
        }
        for (index, sampler) in pipeline.samplers.iter().enumerate() {
            let unit = sampler.unit(values);
            if changed & Units::bit(unit) == 0 {
                continue;
            }
            let (texture, needs, facts) = match sampler.slot.is_image {
                true => self.sample_multisampled_image(state, unit, &sampler.slot)?,
                false => self.sample(state, unit, sampler.slot.shape)?,
            };
            let plan = &mut self.plan;
            (plan.bindings.textures[index], plan.sampler_facts[index]) = (texture, facts);
            if std::mem::replace(&mut plan.sampler_needs[index], needs) != needs {
                made_dirty |= Dirty::VARIANT;
            }
        }
        Ok(made_dirty)
    }

    /// The variant has been chosen.
    pub(super) fn bind_buffers(&mut self, state: &State, pipeline: &Pipeline, live: &Live) {
        let (bindings, buffers) = (&mut self.plan.bindings, &state.buffers);
        list_blocks(&mut bindings.uniform_buffers, &pipeline.uniform_blocks, &live.uniform_bindings, &buffers.uniform);
        list_blocks(&mut bindings.storage_buffers, &pipeline.storage_blocks, &live.storage_bindings, &buffers.storage);
        bindings.counter_buffers.clear();
        if !pipeline.program.reflection().counter_buffers.is_empty() {
            bindings.counter_buffers.extend(buffers.counter.iter().map(BufferRange::slice));
        }

        let emulation = &live.variants[self.plan.variant].0.state.emulation;
        self.plan.own_storage = bindings.storage_buffers.len();
        if has_own_storage(emulation) {
            bindings
                .storage_buffers
                .push(emulation.counting.and(self.queries.sample_counter()).map(BufferSlice::whole));
            for &slot in &emulation.buffer_images {
                let index = pipeline.images.iter().position(|image| image.slot.slot() == slot);
                let buffer = index.and_then(|index| self.plan.image_needs[index].storage?.buffer);
                bindings.storage_buffers.push(buffer.map(BufferSlice::whole));
            }
        }
        if let Some(replayed) = self.plan.replayed.filter(|_| caps().without_storage.is_empty()) {
            bindings.storage_buffers.resize(self.plan.own_storage + 1 + emulation.buffer_images.len(), None);
            bindings.storage_buffers.push(Some(BufferSlice::whole(replayed.records)));
        }
    }
}
