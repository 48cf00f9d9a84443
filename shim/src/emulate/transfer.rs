//! Moving pixels to and from the application's memory or pixel buffer.

use std::borrow::Cow;

use super::Renderer;
use crate::backend::{Memory, Packing, Readback, TexelData};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::{Layout, Pixels, allocate};
use crate::state::State;
use crate::state::buffer::{Buffer, BufferTarget};
use crate::state::legacy::pixel_transfer::PixelTransfer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the application.
    Pack,
    /// From the application.
    Unpack,
}

impl Direction {
    fn buffer(self, state: &State) -> Option<Buffer> {
        let target = if self == Self::Pack { BufferTarget::PixelPack } else { BufferTarget::PixelUnpack };
        state.buffer_at(target).get().cloned()
    }
}

/// Some bytes of the application's memory or pixel buffer.
#[derive(Clone)]
pub struct Span {
    buffer: Option<Buffer>,
    /// An address, or an offset in the buffer.
    start: *mut u8,
    length: usize,
}

impl Span {
    /// # Safety
    /// With no pixel buffer, `start` is null or holds `length` bytes for as long as the span is used.
    pub unsafe fn new(state: &State, direction: Direction, start: *const c_void, length: usize) -> Result<Self> {
        let buffer = direction.buffer(state);
        buffer.iter().filter(|_| length > 0).try_for_each(|buffer| buffer.check_usable(start.addr(), length))?;
        Ok(Self { buffer, start: start.cast_mut().cast(), length })
    }

    /// Whether the application gave no bytes.
    pub fn is_null(&self) -> bool {
        self.buffer.is_none() && self.start.is_null()
    }

    pub fn is_in_buffer(&self) -> bool {
        self.buffer.is_some()
    }

    /// Checks the `bufSize` of a robust query, which does not count in a buffer.
    pub fn check_capacity(&self, capacity: GLsizei, skipped: usize) -> Result {
        let is_unbounded = self.is_in_buffer() || self.length == 0 || capacity == GLsizei::MAX;
        if is_unbounded { Ok(()) } else { client::check_capacity(capacity, skipped + self.length) }
    }

    pub(super) fn memory(&self) -> Result<Memory<&[u8]>> {
        match &self.buffer {
            Some(buffer) => Ok(Memory::Buffer(buffer.id(), self.start.addr())),
            // SAFETY: the promise of whoever made the span.
            None => unsafe { client::input(self.start, self.length) }.map(Memory::Process),
        }
    }

    fn memory_mut(&mut self) -> Result<Memory<&mut [u8]>> {
        match &self.buffer {
            Some(buffer) => Ok(Memory::Buffer(buffer.id(), self.start.addr())),
            // SAFETY: the promise of whoever made the span.
            None => unsafe { client::output(self.start, self.length) }.map(Memory::Process),
        }
    }
}

/// Where the pixels of one command lie.
#[derive(Clone)]
pub struct Transfer {
    pub layout: Layout,
    /// From the first pixel to past the last.
    pub span: Span,
    skipped: usize,
    size: [usize; 3],
    row_stride: usize,
    image_stride: usize,
    swap_bytes: bool,
    /// The compatibility profile's scales and maps, if they change these pixels.
    pub(super) operations: Option<Box<PixelTransfer>>,
}

impl Transfer {
    /// Places `size` pixels at `pointer`. The state for images applies only to a command with three `dimensions`.
    ///
    /// # Safety
    /// With no pixel buffer, `pointer` is null or holds them for as long as the transfer is used.
    pub unsafe fn new(
        state: &State,
        direction: Direction,
        layout: Layout,
        (dimensions, size): (u8, [u32; 3]),
        pointer: *const c_void,
    ) -> Result<Self> {
        let mut store = if direction == Direction::Pack { state.pixels.pack } else { state.pixels.unpack };
        if dimensions < 3 {
            (store.image_height, store.skip[2]) = (0, 0);
        }
        let chosen = |set: u32, otherwise: u32| u128::from(if set > 0 { set } else { otherwise });
        let pixel = layout.bytes() as u128;
        let row = (chosen(store.row_length, size[0]) * pixel).next_multiple_of(store.alignment.into());
        let image = chosen(store.image_height, size[1]) * row;
        let offset = |[x, y, z]: [u32; 3]| u128::from(x) * pixel + u128::from(y) * row + u128::from(z) * image;
        ensure(offset(store.skip) + offset(size) <= isize::MAX as u128, Error::InvalidOperation)?;

        let is_in_buffer = direction.buffer(state).is_some();
        ensure(!is_in_buffer || pointer.addr().is_multiple_of(layout.word_bytes()), Error::InvalidOperation)?;
        let skipped = offset(store.skip) as usize;
        let length = if size.contains(&0) { 0 } else { offset([size[0], size[1] - 1, size[2] - 1]) as usize };
        let start = if pointer.is_null() && !is_in_buffer { pointer } else { pointer.wrapping_byte_add(skipped) };
        Ok(Self {
            layout,
            // SAFETY: the caller's promise.
            span: unsafe { Span::new(state, direction, start, length)? },
            skipped,
            size: size.map(|extent| extent as usize),
            row_stride: row as usize,
            image_stride: image as usize,
            swap_bytes: store.swap_bytes != 0 && layout.word_bytes() > 1,
            operations: Some(&state.legacy.pixel_transfer)
                .filter(|own| own.changes(layout.class))
                .map(|own| Box::new(own.clone())),
        })
    }

    /// Whether the device can move these pixels itself, if it takes or gives `layout`.
    pub fn is_plain(&self, layout: Layout) -> bool {
        let overlaps = self.row_stride < self.row_bytes() || self.image_stride < self.size[1] * self.row_stride;
        !self.swap_bytes && self.operations.is_none() && !overlaps && self.layout.simplified() == layout
    }

    pub fn check_capacity(&self, capacity: GLsizei) -> Result {
        self.span.check_capacity(capacity, self.skipped)
    }

    /// The pixels as texels that the device holds in `layout`. In a 1D array, each row is a layer.
    pub(super) fn texel_data(&self, layout: Layout, rows_are_layers: bool) -> Result<TexelData<'_>> {
        let image_stride = if rows_are_layers { self.row_stride } else { self.image_stride };
        let packing = Packing::Texels { layout, row_stride: self.row_stride, image_stride };
        Ok(TexelData { memory: self.span.memory()?, packing })
    }

    pub(super) fn readback(&mut self, layout: Layout) -> Result<Readback<'_>> {
        Ok(Readback { row_stride: self.row_stride, memory: self.span.memory_mut()?, layout })
    }

    /// Pixels after the scales and maps.
    pub(super) fn changed(&self, pixels: Pixels) -> Result<Pixels> {
        match &self.operations {
            Some(operations) => operations.changed(self.layout.class, pixels),
            None => Ok(pixels),
        }
    }

    fn row_bytes(&self) -> usize {
        self.size[0] * self.layout.bytes()
    }

    fn row_offsets(&self) -> impl Iterator<Item = usize> {
        let images = (0..self.size[2]).map(move |image| image * self.image_stride);
        images.flat_map(move |image| (0..self.size[1]).map(move |row| image + row * self.row_stride))
    }

    fn swap(&self, bytes: &mut [u8]) {
        if self.swap_bytes {
            bytes.chunks_exact_mut(self.layout.word_bytes()).for_each(<[u8]>::reverse);
        }
    }
}

impl Renderer {
    pub fn unpack(&mut self, transfer: &Transfer) -> Result<Pixels> {
        transfer.changed(self.unpack_unchanged(transfer)?)
    }

    pub fn unpack_unchanged(&mut self, transfer: &Transfer) -> Result<Pixels> {
        let mut bytes = allocate(transfer.size.iter().product::<usize>() * transfer.layout.bytes())?;
        let source = self.read_span(&transfer.span)?;
        for (row, offset) in bytes.chunks_exact_mut(transfer.row_bytes().max(1)).zip(transfer.row_offsets()) {
            row.copy_from_slice(&source[offset..][..row.len()]);
        }
        transfer.swap(&mut bytes);
        Ok(Pixels::new(transfer.layout, bytes))
    }

    pub fn read_span<'a>(&mut self, span: &'a Span) -> Result<Cow<'a, [u8]>> {
        match (span.memory()?, &span.buffer) {
            (Memory::Process(bytes), _) => Ok(bytes.into()),
            (_, buffer) => buffer
                .as_ref()
                .map_or(Ok(Vec::new()), |buffer| self.read_back(buffer, span.start.addr(), span.length))
                .map(Cow::from),
        }
    }

    /// Gives the application pixels that are in the transfer's layout.
    pub fn pack(&mut self, transfer: &Transfer, mut bytes: Vec<u8>) -> Result {
        if transfer.span.is_null() || bytes.is_empty() {
            return Ok(());
        }
        transfer.swap(&mut bytes);
        let has_gaps = transfer.row_offsets().zip(0..).any(|(offset, row)| offset != row * transfer.row_bytes());
        let (mut span, run) = (transfer.span.clone(), if has_gaps { transfer.row_bytes() } else { bytes.len() });
        let mut runs = bytes.chunks_exact(run).zip(transfer.row_offsets());
        runs.try_for_each(|(row, offset)| self.write_span(&mut span, offset, row))
    }

    pub fn write_span(&mut self, span: &mut Span, offset: usize, bytes: &[u8]) -> Result {
        match span.memory_mut()? {
            Memory::Process(memory) => memory[offset..][..bytes.len()].copy_from_slice(bytes),
            Memory::Buffer(buffer, start) => self.backend.write_buffer(buffer, start + offset, bytes),
        }
        Ok(())
    }
}
