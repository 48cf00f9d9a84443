//! Giving the host the attributes that its vertex array cannot hold: fixed-function arrays, client memory, and formats
//! that need converting.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glslate::reflect::Reflection;

use super::arrays::{ATTRIBUTES, Binding, Slot, Source, Storage, locations};
use crate::client;
use crate::context::Context;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::names::{Graveyard, HostObject};

/// The locations that a vertex shader reads, a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Inputs {
    used: u16,
    fixed_function: u16,
}

impl Inputs {
    pub fn of(reflection: &Reflection) -> Self {
        let mut inputs = Self::default();
        for input in &reflection.inputs {
            let Some(first) = input.location else { continue };
            let end = first + input.ty.columns() * input.array_len.unwrap_or(1);
            let bits = (first..end.min(ATTRIBUTES as u32)).fold(0, |bits, location| bits | 1 << location);
            inputs.used |= bits;
            if input.name.starts_with("gl_") {
                inputs.fixed_function |= bits;
            }
        }
        inputs
    }

    pub fn free_location(self) -> Option<u32> {
        (!self.used).checked_ilog2()
    }
}

/// The host buffers that hold one draw's data, made when first needed.
#[derive(Default)]
pub struct Scratch {
    vertices: [Option<HostObject>; ATTRIBUTES],
    indices: Option<HostObject>,
}

fn bind_scratch(buffer: &mut Option<HostObject>, target: GLenum, graveyard: &Arc<Graveyard>) -> GLuint {
    let name = buffer.get_or_insert_with(|| HostObject::new(gles::GenBuffers, gles::DeleteBuffers, graveyard)).name();
    gles::BindBuffer(target, name);
    name
}

/// The arrays that are set again for each draw, with their locations.
pub type PerDraw = Vec<(usize, Source)>;

/// The elements that a draw reads.
pub struct Extent {
    /// Known whenever an array must be copied.
    pub vertices: RangeInclusive<usize>,
    pub instances: usize,
    pub base_instance: usize,
    /// Whether the host adds the base instance itself.
    pub host_adds_base: bool,
}

impl Context {
    /// Makes these the host's element buffer.
    pub(super) fn bind_scratch_indices(&mut self, indices: &[u32]) {
        bind_scratch(&mut self.draw.scratch.indices, gl::ELEMENT_ARRAY_BUFFER, &self.shared.graveyard);
        let bytes = size_of_val(indices) as GLsizeiptr;
        // SAFETY: the size is the slice's.
        unsafe { gles::BufferData(gl::ELEMENT_ARRAY_BUFFER, bytes, indices.as_ptr().cast(), gl::STREAM_DRAW) };
    }

    /// Readies the host's vertex array for a program, and notes what is left for each draw to do.
    #[inline]
    pub(super) fn prepare_inputs(&mut self, inputs: Inputs, rebases_instances: bool) {
        let array = self.draw.arrays.bound_mut();
        array.flush();
        self.draw.per_draw.clear();
        // An array at location 0 is `gl_Vertex` too.
        let rebased = if rebases_instances { array.instanced } else { 0 };
        let doubtful = inputs.used & (!array.direct | inputs.fixed_function & !1 | rebased);
        if doubtful != 0 {
            self.prepare_doubtful_inputs(doubtful, inputs, rebases_instances);
        }
    }

    fn prepare_doubtful_inputs(&mut self, doubtful: u16, inputs: Inputs, rebases_instances: bool) {
        let (array, per_draw) = (self.draw.arrays.bound_mut(), &mut self.draw.per_draw);
        for location in locations(doubtful) {
            let (generic, bit) = (Slot::at(location), 1 << location);
            let slot = match location {
                // Attribute 0 and `gl_Vertex` are one, and the generic array comes first.
                0 if array.source(generic).is_none() && array.source(Slot::VERTEX).is_some() => Slot::VERTEX,
                1.. if inputs.fixed_function & bit != 0 => Slot::fixed_function(location),
                _ => generic,
            };
            match array.source(slot) {
                Some(source) if !source.host_can_read() || slot != generic => per_draw.push((location, source)),
                Some(source) if rebases_instances && source.binding.divisor != 0 => per_draw.push((location, source)),
                Some(_) => {}
                None => {
                    if slot != generic && array.source(generic).is_some() {
                        array.on_host.disable(location);
                        array.stale |= bit;
                    }
                    self.draw.current.give_host(slot, location);
                }
            }
        }
    }

    /// # Safety
    /// The application's client arrays hold the extent.
    pub(super) unsafe fn point_host_at(&mut self, extent: &Extent) -> Result {
        for index in 0..self.draw.per_draw.len() {
            let (location, mut source) = self.draw.per_draw[index];
            let elements = match source.binding.divisor as usize {
                0 => extent.vertices.clone(),
                divisor => {
                    let first = if extent.host_adds_base { extent.base_instance } else { 0 };
                    source.binding.offset += (extent.base_instance - first) * source.binding.stride;
                    first..=first + (extent.instances - 1) / divisor
                }
            };
            if !source.host_can_read() {
                // SAFETY: the caller's promise.
                source = unsafe { self.copy_to_scratch(location, source, elements)? };
            }
            self.draw.arrays.bound_mut().point_host(location, source);
        }
        Ok(())
    }

    /// Copies some elements to the same indices of a buffer of ours.
    ///
    /// # Safety
    /// If the array is in client memory, it has those elements.
    unsafe fn copy_to_scratch(
        &mut self,
        location: usize,
        from: Source,
        elements: RangeInclusive<usize>,
    ) -> Result<Source> {
        let (first, count) = (*elements.start(), elements.end() - elements.start() + 1);
        let Binding { storage, offset, stride, divisor } = from.binding;
        let (start, length) = (offset + first * stride, (count - 1) * stride + from.format.bytes());
        let mut read;
        let bytes = match storage {
            Storage::Buffer(buffer) => {
                // What lies past the buffer's end is left out, as undefined.
                read = vec![0; length.min(self.buffer_size(buffer)?.saturating_sub(start))];
                if !read.is_empty() {
                    self.read_buffer(buffer, start, &mut read)?;
                }
                &read[..]
            }
            // SAFETY: the caller's promise.
            _ => unsafe { client::input(start as *const u8, length)? },
        };
        let mut converted = Vec::new();
        for element in (0..count).map_while(|index| bytes.get(index * stride..)?.get(..from.format.bytes())) {
            from.format.convert(element, &mut converted);
        }

        let format = from.format.for_host();
        let buffer = bind_scratch(&mut self.draw.scratch.vertices[location], gl::ARRAY_BUFFER, &self.shared.graveyard);
        let (skipped, size) = ((first * format.bytes()) as GLintptr, converted.len() as GLsizeiptr);
        // SAFETY: the size is the vector's.
        unsafe {
            gles::BufferData(gl::ARRAY_BUFFER, skipped + size, std::ptr::null(), gl::STREAM_DRAW);
            gles::BufferSubData(gl::ARRAY_BUFFER, skipped, size, converted.as_ptr().cast());
        }
        gles::BindBuffer(gl::ARRAY_BUFFER, self.bound_buffer(gl::ARRAY_BUFFER));
        let binding = Binding { storage: Storage::Buffer(buffer), offset: 0, stride: format.bytes(), divisor };
        Ok(Source { format, binding })
    }
}
