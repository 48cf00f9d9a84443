//! Where the blocks of a compressed image lie in the application's memory.

use crate::error::{Error, Result, ensure};
use crate::state::format::{BLOCK_SIDE, Compression};
use crate::state::pixel_store::PixelStore;

/// In bytes. The pixel store's state applies only along the axes for which it has been told the size of a block.
pub struct BlockLayout {
    skipped: usize,
    row_bytes: usize,
    row_stride: usize,
    image_stride: usize,
    rows: usize,
    images: usize,
}

impl BlockLayout {
    pub fn new(store: &PixelStore, compression: Compression, [width, height, depth]: [u32; 3]) -> Result<Self> {
        let applies = |axis: usize| store.block_bytes > 0 && store.block_size[..=axis].iter().all(|&side| side > 0);
        let skip: [u32; 3] = std::array::from_fn(|axis| if applies(axis) { store.skip[axis] } else { 0 });
        ensure(skip[..2].iter().all(|texels| texels.is_multiple_of(BLOCK_SIDE)), Error::InvalidOperation)?;
        let blocks = |texels: u32| texels.div_ceil(BLOCK_SIDE) as usize;
        let length = |axis, set: u32, own| blocks(if applies(axis) && set > 0 { set } else { own });
        let row_stride = length(0, store.row_length, width) * compression.block_bytes();
        let image_stride = row_stride.saturating_mul(length(1, store.image_height, height));
        let steps = [(blocks(skip[0]), compression.block_bytes()), (blocks(skip[1]), row_stride)];
        let steps = steps.into_iter().chain([(skip[2] as usize, image_stride)]);
        Ok(Self {
            skipped: steps.fold(0, |bytes, (count, step)| count.saturating_mul(step).saturating_add(bytes)),
            row_bytes: blocks(width) * compression.block_bytes(),
            row_stride,
            image_stride,
            rows: blocks(height),
            images: depth as usize,
        })
    }

    pub fn is_tight(&self) -> bool {
        self.skipped == 0 && self.row_stride == self.row_bytes && self.image_stride == self.rows * self.row_bytes
    }

    /// From the application's pointer to the end of the last block.
    pub fn length(&self) -> usize {
        let (Some(rows), Some(images)) = (self.rows.checked_sub(1), self.images.checked_sub(1)) else { return 0 };
        let parts = [images.saturating_mul(self.image_stride), rows.saturating_mul(self.row_stride), self.row_bytes];
        parts.into_iter().fold(self.skipped, usize::saturating_add)
    }

    /// The bytes of each row of blocks.
    pub fn rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let images = (0..self.images).map(|image| self.skipped + image * self.image_stride);
        let starts = images.flat_map(move |image| (0..self.rows).map(move |row| image + row * self.row_stride));
        starts.map(|start| start..start + self.row_bytes)
    }
}
