//! Lists the textures that stand for a program's storage before the rasterizer.

use glslate::emulation::EarlyStorage;

use crate::backend::{SampledStorage, SampledTexture, Target};
use crate::emulate::Renderer;
use crate::emulate::texture::{needs_folding, words_in};
use crate::error::Result;
use crate::state::State;
use crate::state::buffer::BufferRange;
use crate::state::program::{Pipeline, Values};

/// What says where a program's storage is bound.
#[derive(Clone, Copy)]
pub(super) struct Points<'a> {
    pub state: &'a State,
    pub pipeline: &'a Pipeline,
    pub values: &'a Values,
    pub storage_bindings: &'a [u32],
}

impl Renderer {
    /// The buffer that holds its words. None for an image that is a texture.
    fn words_of(&self, storage: SampledStorage, points: Points) -> Option<BufferRange> {
        let Points { state, pipeline, values, storage_bindings } = points;
        let range = match storage {
            SampledStorage::Records => return None,
            SampledStorage::Block(index) => {
                let point = pipeline.storage_blocks[index].map(|block| storage_bindings[block] as usize);
                point.and_then(|point| state.buffers.storage.get(point)).cloned()
            }
            SampledStorage::Image(index) => {
                self.plan.image_needs[index].storage?;
                let unit = state.textures.images.get(pipeline.images[index].unit(values));
                let texture = unit.and_then(|unit| unit.texture.as_ref());
                texture.map(|texture| BufferRange::whole(texture.contents.lock().buffer.buffer.clone()))
            }
        };
        Some(range.unwrap_or_default())
    }

    /// The slots of the storage that a variant must read from folded copies.
    pub(super) fn folded_storage(&self, points: Points) -> impl Iterator<Item = u32> {
        let is_folded = move |storage| self.words_of(storage, points).is_some_and(|range| needs_folding(&range));
        points.pipeline.sampled_storage.iter().filter(move |row| is_folded(row.0)).map(|row| row.1)
    }

    /// `read` is what the variant reads, and `variant` what it was translated for.
    pub(super) fn bind_sampled_storage(
        &mut self,
        points: Points,
        read: &[(SampledStorage, u32)],
        variant: &EarlyStorage,
    ) -> Result {
        self.storage_textures.trim();
        self.plan.block_words.resize(points.pipeline.storage_blocks.len(), 0);
        let mut textures = self.plan.bindings.textures.clone();
        let first = textures.len();
        for (place, &(storage, slot)) in read.iter().enumerate() {
            let range = self.words_of(storage, points);
            let texture = match (storage, range) {
                (SampledStorage::Records, _) => match self.plan.replayed {
                    Some(replayed) => self.sample_records(replayed.records, replayed.words)?,
                    None => SampledTexture::absent(Target::D2),
                },
                (SampledStorage::Image(index), None) => {
                    let (image, bound) = (&points.pipeline.images[index], self.plan.bindings.images[index]);
                    let unit = points.state.textures.images.get(image.unit(points.values));
                    let held = unit.and_then(|unit| {
                        let texture = unit.texture.as_ref()?;
                        texture.contents.lock().held(texture.target, unit.level, 0)?.storage.clone()
                    });
                    self.sample_image(&image.slot, bound.zip(held.as_deref()), &textures, place)?
                }
                (_, range) => {
                    let range = range.unwrap_or_default();
                    if let SampledStorage::Block(index) = storage {
                        self.plan.block_words[index] = words_in(&range);
                    }
                    self.sample_words(&range, variant.folded_blocks.contains(&slot), place)?
                }
            };
            textures.push(texture);
        }
        self.plan.bindings.storage_textures = textures.split_off(first);
        Ok(())
    }
}
