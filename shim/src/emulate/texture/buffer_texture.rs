//! Buffer textures.
//!
//! The device may not be able to read one in place: it has none, they are longer than its own, or they need a swizzle.
//! Each unit has a 2D texture for those, filled on the GPU at every draw that samples it, because a map, a shader or
//! another context can change a buffer unseen. As an image, such a texture is a storage buffer.

use std::sync::Arc;

use glslate::reflect::ImageFormat;
use rustc_hash::FxHashMap;

use super::{SamplerFacts, SamplerNeeds};
use crate::backend::{
    Abilities, BufferId, FormatUses, Limits, Memory, Packing, Region, SampledTexture, SizedFormat, Target, TexelData,
    TextureId, ViewSpec, caps,
};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::pixels::{Pick, Swizzle};
use crate::state::Owned;
use crate::state::buffer::BufferRange;
use crate::state::format::{Base, Format};
use crate::state::texture::{Held, Image, Storage, Texture};

const WIDTH: u32 = Limits::FOLDED_WIDTH;

/// By unit: a copy, its format, and the rows that it has room for.
#[derive(Default)]
pub struct BufferCopies(FxHashMap<usize, (Owned<TextureId>, Format, u32)>);

/// Where a shader finds a buffer image's texels. The whole buffer is bound, since a block's offsets are coarser.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BufferImage {
    pub buffer: Option<BufferId>,
    pub first_word: u32,
    pub texels: u32,
}

/// Whether a buffer image in this format is a storage block whatever is bound.
pub fn is_always_storage(seen: ImageFormat) -> bool {
    !caps().format(SizedFormat(seen.gl_enum())).uses.contains(FormatUses::STORE_BUFFER)
}

/// A buffer texture's format and range, and how many texels that has now.
fn texels_of(texture: &Texture) -> Option<(Format, BufferRange, u32)> {
    let contents = texture.contents.lock();
    let format = contents.image(Target::Buffer, 0, 0)?.format;
    let texels =
        (contents.buffer.available() / format.natural.bytes()).min(caps().limits.buffer_texture_size() as usize);
    Some((format, contents.buffer.clone(), texels as u32))
}

impl BufferImage {
    /// None if the device's own image serves.
    pub(super) fn of(texture: Option<&Texture>, seen: ImageFormat) -> Option<Self> {
        let Some((format, range, texels)) =
            texture.filter(|texture| texture.target == Target::Buffer).and_then(texels_of)
        else {
            return is_always_storage(seen).then(Self::default);
        };
        let is_direct =
            !is_always_storage(seen) && format.held_as == seen.gl_enum() && texels <= caps().limits.buffer_texels;
        let buffer = range.slice().map(|slice| slice.buffer);
        (!is_direct).then_some(Self { buffer, first_word: (range.offset / 4) as u32, texels })
    }
}

/// From the channels of [`Format::for_buffers`] to what a shader reads.
fn swizzle(format: Format) -> Swizzle {
    match format.base {
        Base::Alpha => Swizzle([Pick::Zero, Pick::Zero, Pick::Zero, Pick::Red]),
        Base::LuminanceAlpha => Swizzle([Pick::Red, Pick::Red, Pick::Red, Pick::Green]),
        Base::Luminance | Base::Intensity => format.base.sampled(),
        _ => Swizzle::IDENTITY,
    }
}

impl Renderer {
    pub fn attach_buffer(&mut self, texture: &Texture, format: Format, range: BufferRange) -> Result {
        let image = Image::new([1; 3], format);
        let mut storage = None;
        if let Some(of) = range.slice().filter(|_| format.caps().uses.contains(FormatUses::SAMPLE_BUFFER)) {
            let view = self.shared.own(self.backend.create_view(&ViewSpec::Buffer { of, format: format.on_device() })?);
            storage = Some(Arc::new(Storage {
                texture: view,
                target: Target::Buffer,
                levels: 0..1,
                top: image,
                _viewed: None,
            }));
        }
        let mut contents = texture.contents.lock();
        contents.set_image(Target::Buffer, 0, 0, Held { image, storage });
        contents.buffer = range;
        drop(contents);
        // Every draw looks at its buffer textures again, so none needs telling.
        self.collect_garbage();
        Ok(())
    }

    pub(super) fn sample_buffer(
        &mut self,
        texture: &Texture,
        unit: usize,
        mut needs: SamplerNeeds,
    ) -> Result<(SampledTexture, SamplerNeeds, SamplerFacts)> {
        let mut bound = SampledTexture::absent(Target::Buffer);
        let Some((format, range, texels)) = texels_of(texture) else {
            return Ok((bound, needs, SamplerFacts::default()));
        };
        needs.emulation.integers = format.sampled_integers(swizzle(format));
        let lacks_format =
            caps().has(Abilities::TEXTURE_BUFFER) && !format.caps().uses.contains(FormatUses::SAMPLE_BUFFER);
        needs.emulation.is_folded = texels > caps().limits.buffer_texels || format.base.is_legacy() || lacks_format;
        if needs.emulation.is_folded || !caps().has(Abilities::TEXTURE_BUFFER) {
            (bound.target, bound.seen.swizzle) = (Target::D2, swizzle(format));
            bound.texture = Some(self.refresh_buffer_copy(unit, format, &range, texels)?);
        } else {
            let contents = texture.contents.lock();
            bound.texture =
                contents.held(Target::Buffer, 0, 0).and_then(|held| Some(held.storage.as_ref()?.texture.id()));
        }
        Ok((bound, needs, SamplerFacts { levels: texels, ..SamplerFacts::default() }))
    }

    pub(super) fn refresh_buffer_copy(
        &mut self,
        unit: usize,
        format: Format,
        range: &BufferRange,
        texels: u32,
    ) -> Result<TextureId> {
        self.fold_buffer(unit, format, range.buffer.get().map(|buffer| (buffer.id(), range.offset)), texels)
    }

    /// Fills a unit's copy from a buffer, starting at an offset.
    pub(super) fn fold_buffer(
        &mut self,
        unit: usize,
        format: Format,
        source: Option<(BufferId, usize)>,
        texels: u32,
    ) -> Result<TextureId> {
        let texels = texels.min(WIDTH * caps().limits.texture_size);
        let rows = texels.div_ceil(WIDTH).max(1);
        let copy = match self.buffer_copies.0.get(&unit) {
            Some((copy, held, room)) if *held == format && rows <= *room => copy.id(),
            _ => {
                let (owner, copy) = self.temporary(format, 0, [WIDTH as i32, rows as i32])?;
                self.buffer_copies.0.insert(unit, (owner, format, rows));
                copy.texture
            }
        };
        let (whole_rows, rest) = (texels / WIDTH, texels % WIDTH);
        for (row, size) in [(0, [WIDTH, whole_rows, 1]), (whole_rows, [rest, 1, 1])] {
            let Some((buffer, offset)) = source.filter(|_| !size.contains(&0)) else { continue };
            let memory = Memory::Buffer(buffer, offset + (row * WIDTH) as usize * format.layout.bytes());
            let data = TexelData { memory, packing: Packing::tight(format.layout, size) };
            self.backend.write_texels(copy, Region { level: 0, offset: [0, row, 0], size }, data);
        }
        Ok(copy)
    }
}
