//! Tells the host how pixels lie in memory.

use super::host;
use super::names::HostName;
use crate::backend::Memory;
use crate::gl::{self, types::*};
use crate::pixels::Layout;

pub struct HostPixelStore {
    /// The alignment, the row length and the image height.
    unpack: [GLint; 3],
    pack: [GLint; 2],
}

impl Default for HostPixelStore {
    fn default() -> Self {
        Self { unpack: [4, 0, 0], pack: [4, 0] }
    }
}

/// The alignment and the row length that put rows so far apart.
fn row_spacing(layout: Layout, width: u32, row_stride: usize) -> [GLint; 2] {
    let alignment = 1 << row_stride.trailing_zeros().min(3);
    let is_usual = (width as usize * layout.bytes()).next_multiple_of(alignment) == row_stride;
    [alignment as GLint, if is_usual { 0 } else { (row_stride / layout.bytes()) as GLint }]
}

fn store<const N: usize>(names: [GLenum; N], wanted: [GLint; N], on_host: &mut [GLint; N]) {
    for index in (0..N).filter(|&index| wanted[index] != on_host[index]) {
        host::PixelStorei(names[index], wanted[index]);
    }
    *on_host = wanted;
}

impl HostPixelStore {
    pub fn set_for_reading(&mut self, layout: Layout, width: u32, row_stride: usize) {
        store([gl::PACK_ALIGNMENT, gl::PACK_ROW_LENGTH], row_spacing(layout, width, row_stride), &mut self.pack);
    }

    pub fn set_for_writing(
        &mut self,
        layout: Layout,
        [width, height, _]: [u32; 3],
        [row_stride, image_stride]: [usize; 2],
    ) {
        let ([alignment, row_length], rows) = (row_spacing(layout, width, row_stride), image_stride / row_stride);
        let wanted = [alignment, row_length, if rows == height as usize { 0 } else { rows as GLint }];
        store([gl::UNPACK_ALIGNMENT, gl::UNPACK_ROW_LENGTH, gl::UNPACK_IMAGE_HEIGHT], wanted, &mut self.unpack);
    }
}

/// Runs calls with the pointer that stands for some memory. No pixel buffer is bound before or after.
pub fn with_pixel_pointer<T>(target: GLenum, memory: Memory<*mut u8>, calls: impl FnOnce(*mut c_void) -> T) -> T {
    match memory {
        Memory::Process(address) => calls(address.cast()),
        Memory::Buffer(buffer, offset) => {
            host::BindBuffer(target, buffer.name());
            let value = calls(std::ptr::without_provenance_mut(offset));
            host::BindBuffer(target, 0);
            value
        }
    }
}
