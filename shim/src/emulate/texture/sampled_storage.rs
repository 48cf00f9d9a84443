//! The textures through which the stages before the rasterizer read storage, on a device that gives them none.
//!
//! A storage block is a buffer texture of words, or a [folded copy](super::buffer_texture) if it is too long for that.
//! An image is its own texture, or a copy if a sampler would not see what the image does.

use glslate::reflect::Dimension;
use rustc_hash::FxHashMap;

use crate::backend::{
    Abilities, BoundImage, BufferId, BufferSlice, Region, SampledTexture, SizedFormat, Target, TextureId, TextureSlot,
    TextureSpec, ViewSpec, caps,
};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::gl;
use crate::state::Owned;
use crate::state::buffer::BufferRange;
use crate::state::format::Format;
use crate::state::texture::Storage;

const WORD_BYTES: usize = 4;
/// An application may bind ever new ranges of a ring.
const MOST_VIEWS: usize = 64;
/// The folded copies are kept beside those of the texture units.
const FIRST_COPY: usize = usize::MAX / 2;
const RECORDS_COPY: usize = usize::MAX;

/// What a copy of an image is made as, with its size.
type CopySpec = (Target, SizedFormat, [u32; 3]);

#[derive(Default)]
pub struct StorageTextures {
    /// Each with the range, which keeps its buffer alive.
    views: Vec<(BufferSlice, Owned<TextureId>, BufferRange)>,
    /// By place among a draw's storage textures.
    copies: FxHashMap<usize, (CopySpec, Owned<TextureId>)>,
}

impl StorageTextures {
    /// Before a draw lists its textures.
    pub fn trim(&mut self) {
        if self.views.len() > MOST_VIEWS {
            self.views.clear();
        }
    }
}

pub fn words_in(range: &BufferRange) -> u32 {
    (range.available() / WORD_BYTES) as u32
}

/// Whether a buffer texture cannot hold these words.
pub fn needs_folding(range: &BufferRange) -> bool {
    let limits = &caps().limits;
    !caps().has(Abilities::TEXTURE_BUFFER)
        || words_in(range) > limits.buffer_texels
        || !range.offset.is_multiple_of(limits.texel_alignment as usize)
}

impl Renderer {
    /// A folded copy of the first words of a buffer of ours.
    pub(in crate::emulate) fn sample_records(&mut self, records: BufferId, words: u32) -> Result<SampledTexture> {
        let copy = self.fold_buffer(RECORDS_COPY, Format::known(gl::R32UI), Some((records, 0)), words)?;
        Ok(SampledTexture { texture: Some(copy), ..SampledTexture::absent(Target::D2) })
    }

    /// `place` is its index among the draw's storage textures.
    pub(in crate::emulate) fn sample_words(
        &mut self,
        range: &BufferRange,
        is_folded: bool,
        place: usize,
    ) -> Result<SampledTexture> {
        let (format, words) = (Format::known(gl::R32UI), words_in(range));
        let absent = SampledTexture::absent(if is_folded { Target::D2 } else { Target::Buffer });
        let Some(slice) = range.slice().filter(|_| words > 0) else { return Ok(absent) };
        if is_folded {
            let copy = self.refresh_buffer_copy(FIRST_COPY + place, format, range, words)?;
            return Ok(SampledTexture { texture: Some(copy), ..absent });
        }
        let of = BufferSlice { size: Some(words as usize * WORD_BYTES), ..slice };
        if let Some((_, view, _)) = self.storage_textures.views.iter().find(|view| view.0 == of) {
            return Ok(SampledTexture { texture: Some(view.id()), ..absent });
        }
        let view = self.backend.create_view(&ViewSpec::Buffer { of, format: format.on_device() })?;
        self.storage_textures.views.push((of, self.shared.own(view), range.clone()));
        Ok(SampledTexture { texture: Some(view), ..absent })
    }

    /// `others` are the draw's textures so far.
    pub(in crate::emulate) fn sample_image(
        &mut self,
        slot: &TextureSlot,
        image: Option<(BoundImage, &Storage)>,
        others: &[SampledTexture],
        place: usize,
    ) -> Result<SampledTexture> {
        let declared = Target::of_shape(slot.shape);
        let target = if slot.shape.dimension == Dimension::Cube { Target::D2Array } else { declared };
        let mut sampled = SampledTexture::absent(target);
        let Some((bound, storage)) = image else { return Ok(sampled) };
        let format = SizedFormat(bound.format.gl_enum());
        let layer = bound.layer.filter(|_| storage.target.is_layered());

        let mut in_place = SampledTexture { texture: Some(bound.texture), ..sampled };
        in_place.seen.levels = [bound.level; 2];
        let is_seen_otherwise = others.iter().any(|own| own.texture == in_place.texture && own.seen != in_place.seen);
        let has_same_texels = storage.target == target && layer.is_none() && storage.top.format.on_device() == format;
        if has_same_texels && !is_seen_otherwise {
            return Ok(in_place);
        }

        let [width, height, depth] = storage.target.shrink(storage.top.size, bound.level);
        let layers = depth * storage.target.faces();
        let size = match layer {
            Some(layer) if layer < layers && !declared.is_layered() => [width, height, 1],
            None if storage.target == declared && declared != Target::Buffer => [width, height, layers],
            _ => return Ok(sampled),
        };
        let copy = self.image_copy(place, (target, format, size))?;
        let region = Region::whole(bound.level, layer.unwrap_or(0), size);
        self.copy_texels((bound.texture, region), (copy, Region::whole(0, 0, size)))?;
        sampled.texture = Some(copy);
        Ok(sampled)
    }

    fn image_copy(&mut self, place: usize, wanted: CopySpec) -> Result<TextureId> {
        if let Some((_, copy)) = self.storage_textures.copies.get(&place).filter(|known| known.0 == wanted) {
            return Ok(copy.id());
        }
        let (target, format, size) = wanted;
        let spec = TextureSpec { target, format, size, levels: 1, samples: 0, fixed_sample_locations: true };
        let copy = self.backend.create_texture(&spec)?;
        self.storage_textures.copies.insert(place, (wanted, self.shared.own(copy)));
        Ok(copy)
    }
}
