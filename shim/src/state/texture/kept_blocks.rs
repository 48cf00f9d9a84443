//! The blocks that the application gave for a texture that the device holds decoded.
//!
//! Nothing tells this when texels change in another way. A reader checks each block against the texels instead.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::backend::Region;
use crate::error::Result;
use crate::pixels::allocate;
use crate::state::format::{BLOCK_SIDE, Compression};

/// By level, and then layer or face. A copy shares the blocks until one of the two changes.
#[derive(Clone, Default)]
pub struct KeptBlocks(FxHashMap<(u32, u32), Arc<Layer>>);

#[derive(Clone)]
struct Layer {
    compression: Compression,
    /// Each row of blocks, as far as it has been given.
    rows: Vec<Vec<u8>>,
}

/// Where a region's blocks lie in a layer.
struct Place {
    top: usize,
    down: usize,
    /// In bytes along a row.
    start: usize,
    row_bytes: usize,
}

impl Place {
    fn of(compression: Compression, region: Region) -> Self {
        let [left, top] = [0, 1].map(|axis| (region.offset[axis] / BLOCK_SIDE) as usize);
        let [across, down] = [0, 1].map(|axis| region.size[axis].div_ceil(BLOCK_SIDE) as usize);
        Self { top, down, start: left * compression.block_bytes(), row_bytes: across * compression.block_bytes() }
    }
}

impl KeptBlocks {
    /// Keeps the blocks that fill a region.
    pub fn store(&mut self, compression: Compression, region: Region, blocks: &[u8]) {
        if region.is_empty() {
            return;
        }
        let Place { top, down, start, row_bytes } = Place::of(compression, region);
        for (index, given) in region.layers().zip(blocks.chunks_exact(row_bytes * down)) {
            let empty = || Arc::new(Layer { compression, rows: Vec::new() });
            let layer = self.0.entry((region.level, index)).or_insert_with(empty);
            if layer.compression != compression {
                *layer = empty();
            }
            let rows = &mut Arc::make_mut(layer).rows;
            rows.resize(rows.len().max(top + down), Vec::new());
            for (row, given) in rows[top..].iter_mut().zip(given.chunks_exact(row_bytes)) {
                row.resize(row.len().max(start + row_bytes), 0);
                row[start..][..row_bytes].copy_from_slice(given);
            }
        }
    }

    /// The blocks that were last given for a region that is not empty, and zeros where none were.
    pub fn load(&self, compression: Compression, region: Region) -> Result<Vec<u8>> {
        let Place { top, down, start, row_bytes } = Place::of(compression, region);
        let mut blocks = allocate(compression.image_bytes(region.size))?;
        for (index, wanted) in region.layers().zip(blocks.chunks_exact_mut(row_bytes * down)) {
            let layer = self.0.get(&(region.level, index)).filter(|layer| layer.compression == compression);
            let rows = layer.iter().flat_map(|layer| &layer.rows).skip(top);
            for (row, wanted) in rows.zip(wanted.chunks_exact_mut(row_bytes)) {
                let kept = row.get(start..).unwrap_or_default();
                let length = kept.len().min(row_bytes);
                wanted[..length].copy_from_slice(&kept[..length]);
            }
        }
        Ok(blocks)
    }
}
