//! Texels between images and memory.

use ash::vk::{self, ImageAspectFlags as Aspects, ImageLayout};

use super::Gpu;
use super::barriers::{Place, Scope};
use super::blocks::Heap;
use super::formats::aspects_of;
use super::images::ImageKey;
use crate::backend::{BufferId, Fault, Memory, Outcome, Packing, Readback, Region, TexelData, TextureId};
use crate::gl::{self, GLenum};
use crate::pixels::{Layout, Pixels};

/// The layout in which any depth or stencil buffer is read.
pub const DEPTH_AND_STENCIL: (GLenum, GLenum) = (gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV);

const GREATEST_24: f64 = 0xFF_FFFF as f64;

/// How a box of texels lies in memory, in bytes.
#[derive(Clone, Copy)]
struct Rows {
    texel: usize,
    size: [usize; 3],
    row_stride: usize,
    image_stride: usize,
}

impl Rows {
    fn new(layout: Layout, size: [u32; 3], row_stride: usize, image_stride: usize) -> Self {
        let (texel, size) = (layout.bytes(), size.map(|extent| extent as usize));
        // A stride that is never taken may be anything.
        let row_stride = if size[1] == 1 { size[0] * texel } else { row_stride };
        let image_stride = if size[2] == 1 { size[1] * row_stride } else { image_stride };
        Self { texel, size, row_stride, image_stride }
    }

    fn row_bytes(self) -> usize {
        self.size[0] * self.texel
    }

    fn tight_bytes(self) -> usize {
        self.row_bytes() * self.size[1] * self.size[2]
    }

    /// From the first byte to the last.
    fn reach(self) -> usize {
        (self.size[2] - 1) * self.image_stride + (self.size[1] - 1) * self.row_stride + self.row_bytes()
    }

    fn starts(self) -> impl Iterator<Item = usize> {
        let images = (0..self.size[2]).map(move |image| image * self.image_stride);
        images.flat_map(move |image| (0..self.size[1]).map(move |row| image + row * self.row_stride))
    }

    fn gather(self, from: &[u8], to: &mut [u8]) {
        for (row, start) in to.chunks_exact_mut(self.row_bytes()).zip(self.starts()) {
            row.copy_from_slice(&from[start..][..row.len()]);
        }
    }

    /// The GPU's copy from this offset in a buffer, if it can count such strides in texels.
    fn for_gpu(self, offset: usize) -> Option<vk::BufferImageCopy> {
        let is_aligned = offset.is_multiple_of(self.texel) && offset.is_multiple_of(4);
        let has_whole_strides =
            self.row_stride.is_multiple_of(self.texel) && self.image_stride.is_multiple_of(self.row_stride);
        (is_aligned && has_whole_strides).then(|| {
            at(offset)
                .buffer_row_length((self.row_stride / self.texel) as u32)
                .buffer_image_height((self.image_stride / self.row_stride) as u32)
        })
    }
}

/// A copy of tight rows.
fn at(offset: usize) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default().buffer_offset(offset as u64)
}

/// The size in a buffer of one aspect of a depth or stencil texel.
fn aspect_bytes(format: vk::Format, aspect: Aspects) -> usize {
    match format {
        _ if aspect == Aspects::STENCIL => 1,
        vk::Format::D16_UNORM => 2,
        _ => 4,
    }
}

fn depth_word(format: vk::Format, depth: f64) -> u32 {
    let depth = depth.clamp(0.0, 1.0);
    match format {
        vk::Format::D16_UNORM => (depth * f64::from(u16::MAX)).round() as u32,
        vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT => (depth as f32).to_bits(),
        _ => (depth * GREATEST_24).round() as u32,
    }
}

fn depth_of(format: vk::Format, word: u32) -> f32 {
    match format {
        vk::Format::D16_UNORM => word as f32 / f32::from(u16::MAX),
        vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT => f32::from_bits(word),
        _ => (f64::from(word & 0xFF_FFFF) / GREATEST_24) as f32,
    }
}

fn each_aspect(aspects: Aspects) -> impl Iterator<Item = Aspects> {
    [Aspects::DEPTH, Aspects::STENCIL].into_iter().filter(move |&aspect| aspects.contains(aspect))
}

impl Gpu {
    pub(super) fn write_texels(&mut self, texture: TextureId, region: Region, data: TexelData) -> Outcome {
        let part = self.part(texture);
        let (key, region) = (part.image, part.in_image(region));
        let spec = self.images[key].spec;
        if spec.levels == 1 && region.size == spec.size {
            self.images[key].pending = None;
        }
        self.settle(key)?;
        let (layout, rows) = match data.packing {
            Packing::Texels { layout, row_stride, image_stride } => {
                (Some(layout), Rows::new(layout, region.size, row_stride, image_stride))
            }
            Packing::Blocks { bytes, .. } => {
                let texel = spec.format.bytes;
                (None, Rows { texel, size: [bytes / texel, 1, 1], row_stride: bytes, image_stride: bytes })
            }
        };
        let read;
        let bytes = match data.memory {
            Memory::Process(bytes) => bytes,
            Memory::Buffer(buffer, offset) => {
                if let Some(copy) = rows.for_gpu(offset).filter(|_| spec.format.class.is_color()) {
                    let source = self.use_buffer(buffer, 0..0, Scope::COPY_SOURCE, Place::Outside);
                    let copy = if layout.is_some() { copy } else { at(offset) };
                    source.into_iter().for_each(|source| self.copy_to_image(source, copy, key, region, Aspects::COLOR));
                    return Ok(());
                }
                read = self.read_buffer(buffer, offset..offset + rows.reach()).to_vec();
                &read
            }
        };
        if let Some(layout) = layout.filter(|layout| !layout.class.is_color()) {
            let mut tight = vec![0; rows.tight_bytes()];
            rows.gather(bytes, &mut tight);
            return self.write_depth_and_stencil(key, region, &Pixels::new(layout, tight));
        }
        let staged = self.blocks.stage(rows.tight_bytes(), 4 * rows.texel, &mut self.stream)?;
        rows.gather(bytes, staged.bytes);
        let (source, copy) = (staged.buffer, at(staged.offset));
        self.copy_to_image(source, copy, key, region, Aspects::COLOR);
        Ok(())
    }

    /// Vulkan keeps the two apart, and its depths have other bits than GL's.
    fn write_depth_and_stencil(&mut self, key: ImageKey, region: Region, pixels: &Pixels) -> Outcome {
        let (format, count) = (self.images[key].spec.format.raw, pixels.bytes.len() / pixels.layout.bytes());
        for aspect in each_aspect(aspects_of(pixels.layout.class)) {
            let bytes = aspect_bytes(format, aspect);
            let staged = self.blocks.stage(count * bytes, 4, &mut self.stream)?;
            for ([depth, stencil, ..], out) in pixels.texels().zip(staged.bytes.chunks_exact_mut(bytes)) {
                let word = if aspect == Aspects::DEPTH { depth_word(format, depth) } else { stencil as u32 };
                out.copy_from_slice(&word.to_le_bytes()[..bytes]);
            }
            let (source, copy) = (staged.buffer, at(staged.offset));
            self.copy_to_image(source, copy, key, region, aspect);
        }
        Ok(())
    }

    fn placed(&self, copy: vk::BufferImageCopy, key: ImageKey, region: Region, aspect: Aspects) -> vk::BufferImageCopy {
        let (layers, offset, extent) = self.images[key].spec.locate(region, aspect);
        copy.image_subresource(layers).image_offset(offset).image_extent(extent)
    }

    fn copy_to_image(
        &mut self,
        from: vk::Buffer,
        copy: vk::BufferImageCopy,
        key: ImageKey,
        region: Region,
        aspect: Aspects,
    ) {
        let copy = self.placed(copy, key, region, aspect);
        let (image, layout) =
            self.use_image(key, Scope::COPY_TARGET, ImageLayout::TRANSFER_DST_OPTIMAL, Place::Outside);
        self.stream.outside().copy_to_image(from, image, layout, &[copy]);
    }

    fn copy_from_image(
        &mut self,
        to: vk::Buffer,
        copy: vk::BufferImageCopy,
        key: ImageKey,
        region: Region,
        aspect: Aspects,
    ) {
        let copy = self.placed(copy, key, region, aspect);
        let (image, layout) =
            self.use_image(key, Scope::COPY_SOURCE, ImageLayout::TRANSFER_SRC_OPTIMAL, Place::Outside);
        self.stream.outside().copy_from_image(image, layout, to, &[copy]);
    }

    /// Reads part of one layer with one sample. Its first texel goes `skipped` bytes into the memory.
    pub(super) fn read_region(
        &mut self,
        (key, region): (ImageKey, Region),
        aspects: Aspects,
        to: Readback,
        skipped: usize,
    ) -> Outcome {
        let rows = Rows::new(to.layout, region.size, to.row_stride, 0);
        self.settle(key)?;
        if let Memory::Buffer(buffer, offset) = to.memory
            && let Some(copy) = rows.for_gpu(offset + skipped).filter(|_| aspects == Aspects::COLOR)
        {
            let range = offset + skipped..offset + skipped + rows.reach();
            let target = self.use_buffer(buffer, range, Scope::COPY_TARGET, Place::Outside);
            target.into_iter().for_each(|target| self.copy_from_image(target, copy, key, region, aspects));
            return Ok(());
        }
        let tight = match aspects {
            Aspects::COLOR => self.download(key, region, aspects, rows.texel)?,
            _ => self.download_depth_and_stencil(key, region, aspects)?,
        };
        let mut each_row = tight.chunks_exact(rows.row_bytes()).zip(rows.starts());
        match to.memory {
            Memory::Process(bytes) => {
                each_row.for_each(|(row, start)| bytes[skipped + start..][..row.len()].copy_from_slice(row));
                Ok(())
            }
            Memory::Buffer(buffer, offset) => {
                each_row.try_for_each(|(row, start)| self.write_buffer(buffer, offset + skipped + start, row))
            }
        }
    }

    pub(super) fn download(
        &mut self,
        key: ImageKey,
        region: Region,
        aspect: Aspects,
        texel: usize,
    ) -> Outcome<Vec<u8>> {
        let length = region.size[0] as usize * region.size[1] as usize * texel;
        let buffer: BufferId = self.own_buffer(length, Heap::Download)?;
        let outcome = self.stream.begin().and_then(|()| {
            let target = self.use_buffer(buffer, 0..length, Scope::COPY_TARGET, Place::Outside);
            self.copy_from_image(target.ok_or(Fault::OutOfMemory)?, at(0), key, region, aspect);
            self.wait_for(self.stream.serial());
            Ok(self.read_buffer(buffer, 0..length).to_vec())
        });
        self.destroy_buffer(buffer);
        outcome
    }

    fn download_depth_and_stencil(&mut self, key: ImageKey, region: Region, aspects: Aspects) -> Outcome<Vec<u8>> {
        let format = self.images[key].spec.format.raw;
        let mut pairs = vec![[0u32; 2]; region.size[0] as usize * region.size[1] as usize];
        for aspect in each_aspect(aspects) {
            let bytes = aspect_bytes(format, aspect);
            for (pair, texel) in pairs.iter_mut().zip(self.download(key, region, aspect, bytes)?.chunks_exact(bytes)) {
                let word = texel.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                match aspect {
                    Aspects::DEPTH => pair[0] = depth_of(format, word).to_bits(),
                    _ => pair[1] = word,
                }
            }
        }
        Ok(bytemuck::cast_slice(&pairs).to_vec())
    }
}
