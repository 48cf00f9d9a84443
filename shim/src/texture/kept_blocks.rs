//! The blocks that the application gave for a texture that the host holds decoded.
//!
//! Nothing tells this when texels change in another way. A reader checks each block against the texels instead.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Region;
use crate::format::{BLOCK_SIDE, Compression};

/// By level, and then layer or face. A copy shares the blocks until one of the two changes.
#[derive(Clone, Default)]
pub struct KeptBlocks(FxHashMap<(u32, u32), Arc<Layer>>);

#[derive(Clone)]
struct Layer {
    compression: Compression,
    /// Each row of blocks, as far as it has been given.
    rows: Vec<Vec<u8>>,
}

impl KeptBlocks {
    /// Keeps the blocks that fill a region.
    pub fn store(&mut self, compression: Compression, region: Region, blocks: &[u8]) {
        if region.is_empty() {
            return;
        }
        let [left, top] = [0, 1].map(|axis| (region.offset[axis] / BLOCK_SIDE) as usize);
        let [across, down] = [0, 1].map(|axis| region.size[axis].div_ceil(BLOCK_SIDE) as usize);
        let (start, row_bytes) = (left * compression.block_bytes(), across * compression.block_bytes());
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

    /// The block that was last given for the texel at a position.
    pub fn get(&self, compression: Compression, level: u32, [x, y, layer]: [u32; 3]) -> Option<&[u8]> {
        let layer = self.0.get(&(level, layer)).filter(|layer| layer.compression == compression)?;
        let row = layer.rows.get((y / BLOCK_SIDE) as usize)?;
        row.chunks_exact(compression.block_bytes()).nth((x / BLOCK_SIDE) as usize)
    }
}
