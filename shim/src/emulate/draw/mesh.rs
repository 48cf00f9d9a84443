//! Vertices that the library has gathered itself: those of immediate mode, of small draws and of display lists.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::assembly::RESTART;
use crate::backend::{Component, Dirty, Draw, IndexType, Reading, Topology, Usage, Vector, VertexFormat};
use crate::client;
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::buffer::Buffer;
use crate::state::legacy::outlines::has_edge_flags;
use crate::state::vertex_array::{SLOTS, Slot, VertexArray};

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub slot: Slot,
    format: VertexFormat,
    offset: usize,
}

/// A vertex's fields, each at a multiple of four bytes.
#[derive(Clone, Default, PartialEq)]
pub struct Fields {
    list: SmallVec<[Field; 6]>,
    stride: usize,
}

fn format_of(value: Vector) -> VertexFormat {
    let (ty, reading) = match value {
        Vector::Float(_) => (Component::Float, Reading::Float),
        Vector::Int(_) => (Component::Int, Reading::Integer),
        Vector::Uint(_) => (Component::UnsignedInt, Reading::Integer),
    };
    VertexFormat { components: 4, bgra: false, ty, reading }
}

fn bytes_of(value: &Vector) -> &[u8] {
    match value {
        Vector::Float(values) => bytemuck::bytes_of(values),
        Vector::Int(values) => bytemuck::bytes_of(values),
        Vector::Uint(values) => bytemuck::bytes_of(values),
    }
}

impl Fields {
    fn push(&mut self, slot: Slot, format: VertexFormat) {
        self.list.push(Field { slot, format, offset: self.stride });
        self.stride += format.bytes().next_multiple_of(4);
    }

    /// Those of the arrays that are enabled, in formats that the device reads.
    pub fn of_arrays(array: &VertexArray) -> Self {
        let mut fields = Self::default();
        array.sources().for_each(|(slot, attribute, _)| fields.push(slot, attribute.format.native()));
        fields
    }

    pub(super) fn of_some_arrays(array: &VertexArray, slots: &[Slot]) -> Self {
        let mut fields = Self::default();
        for (slot, attribute, _) in array.sources().filter(|source| slots.contains(&source.0)) {
            fields.push(slot, attribute.format.native());
        }
        fields
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.list.iter().any(|field| field.slot == slot)
    }

    pub fn has_position(&self) -> bool {
        self.has(Slot::VERTEX) || self.has(Slot::at(0))
    }
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub fields: Fields,
    bytes: Vec<u8>,
    pub parts: Vec<(Topology, Range<u32>)>,
    is_flattened: bool,
}

impl Mesh {
    pub fn with_fields(fields: Fields) -> Self {
        Self { fields, ..Self::default() }
    }

    #[inline]
    pub fn vertices(&self) -> u32 {
        self.bytes.len().checked_div(self.fields.stride).unwrap_or(0) as u32
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Keeps its room.
    pub fn clear(&mut self) {
        self.fields = Fields::default();
        self.bytes.clear();
        self.parts.clear();
    }

    /// For one that is stored.
    pub fn drop_vertices(&mut self) {
        self.bytes = Vec::new();
    }

    /// Gives every vertex so far one more field, with this value.
    pub fn add_field(&mut self, slot: Slot, value: Vector) {
        let stride = self.fields.stride;
        self.fields.push(slot, format_of(value));
        if !self.bytes.is_empty() {
            let widened = self.bytes.chunks_exact(stride).flat_map(|vertex| [vertex, bytes_of(&value)]);
            self.bytes = widened.collect::<Vec<_>>().concat();
        }
    }

    /// Its fields have all come from [`Self::add_field`].
    #[inline]
    pub fn add_vertex(&mut self, values: &[Vector; SLOTS]) {
        for field in &mut self.fields.list {
            let value = &values[field.slot.index()];
            field.format = format_of(*value);
            self.bytes.extend_from_slice(bytes_of(value));
        }
    }

    /// Makes primitives of the vertices from `first` on. Separate ones join the part before, if that is of their kind.
    pub fn end_part(&mut self, mode: Topology, first: u32) {
        let each = mode.separate_vertices();
        let end = self.vertices() - (self.vertices() - first) % each.unwrap_or(1);
        self.bytes.truncate(end as usize * self.fields.stride);
        match self.parts.last_mut() {
            Some((last, range)) if *last == mode && each.is_some() && range.end == first => range.end = end,
            _ if end > first => self.parts.push((mode, first..end)),
            _ => {}
        }
    }

    /// Rewrites a filled strip or fan from `first` on as separate triangles, each with its last vertex last.
    pub fn separate(&mut self, mode: Topology, first: u32) {
        let (run, stride) = (SmallVec::<[u32; 16]>::from_iter(first..self.vertices()), self.fields.stride);
        let old = first as usize * stride..self.bytes.len();
        mode.for_each_primitive(&run, |corners, _| {
            for start in corners.iter().map(|&corner| corner as usize * stride) {
                self.bytes.extend_from_within(start..start + stride);
            }
        });
        self.bytes.drain(old);
    }

    /// Each polygon by itself, with its provoking vertex's colours at every corner, so that its edges have them too.
    fn flattened(&self, first_provokes: bool) -> Self {
        let (mut out, stride) =
            (Self { is_flattened: true, ..Self::with_fields(self.fields.clone()) }, self.fields.stride);
        let vertex = |index: u32| &self.bytes[index as usize * stride..][..stride];
        let shared = self
            .fields
            .list
            .iter()
            .filter(|field| [Slot::COLOR, Slot::SECONDARY_COLOR, Slot::NORMAL].contains(&field.slot));
        for &(mode, ref range) in &self.parts {
            if !mode.makes_polygons() {
                let first = out.vertices();
                range.clone().for_each(|index| out.bytes.extend(vertex(index)));
                out.end_part(mode, first);
                continue;
            }
            mode.for_each_primitive(&Vec::from_iter(range.clone()), |corners, number| {
                let provoking = corners[mode.provoking_corner(number, first_provokes)];
                let first = out.vertices();
                for &corner in corners {
                    let start = out.bytes.len();
                    out.bytes.extend(vertex(corner));
                    for bytes in shared.clone().map(|field| field.offset..field.offset + field.format.bytes()) {
                        out.bytes[start..][bytes.clone()].copy_from_slice(&vertex(provoking)[bytes]);
                    }
                }
                out.end_part(Topology::Polygon, first);
            });
        }
        out
    }

    /// Puts a vertex's values over these.
    pub fn read_vertex(&self, index: u32, values: &mut [Vector; SLOTS]) {
        let vertex = &self.bytes[index as usize * self.fields.stride..];
        for field in &self.fields.list {
            values[field.slot.index()] = Vector::of_element(field.format, &vertex[field.offset..]);
        }
    }

    /// With the current values for what it lacks. The position is always in its own slot.
    pub fn values_of(&self, vertex: u32, state: &State) -> [Vector; SLOTS] {
        let mut values = state.legacy.current;
        self.read_vertex(vertex, &mut values);
        if self.fields.has(Slot::at(0)) {
            values[Slot::VERTEX.index()] = values[0];
        }
        values
    }

    pub fn starts_edge(&self, mode: Topology, vertex: u32, state: &State) -> bool {
        !has_edge_flags(mode) || self.values_of(vertex, state)[Slot::EDGE_FLAG.index()].floats()[0] != 0.0
    }
}

/// A mesh's vertices in a buffer.
pub struct Stored {
    buffer: Buffer,
    array: Box<VertexArray>,
    fields: Fields,
}

impl Stored {
    /// Runs something with this in the place of the bound vertex array.
    pub(super) fn while_bound<T>(&mut self, state: &mut State, action: impl FnOnce(&mut State) -> T) -> T {
        let mut swap = |state: &mut State| {
            state.arrays.swap_bound(&mut self.array);
            state.dirty |= Dirty::VERTICES;
        };
        swap(state);
        let value = action(state);
        swap(state);
        value
    }
}

impl Renderer {
    /// Appends the bound arrays' elements at these indices. The mesh has the [fields](Fields::of_arrays) of those.
    ///
    /// # Safety
    /// The application's client arrays have those elements.
    pub unsafe fn gather_elements(&mut self, state: &State, indices: &[u32], mesh: &mut Mesh) -> Result {
        let (Some(&least), Some(&greatest)) = (indices.iter().min(), indices.iter().max()) else { return Ok(()) };
        let (start, stride) = (mesh.bytes.len(), mesh.fields.stride);
        mesh.bytes.try_reserve(indices.len() * stride).map_err(|_| Error::OutOfMemory)?;
        mesh.bytes.resize(start + indices.len() * stride, 0);
        let mut converted = Vec::new();
        for field in &mesh.fields.list {
            let Some((attribute, binding)) = state.arrays.bound().source(field.slot) else { continue };
            let (size, step) =
                (attribute.format.bytes(), if binding.divisor == 0 { binding.stride as usize } else { 0 });
            let (first, length) = (
                binding.offset + attribute.relative_offset + least as usize * step,
                (greatest - least) as usize * step + size,
            );
            let read;
            let source = match binding.buffer.get() {
                Some(buffer) => {
                    read = self.read_back(buffer, first, length)?;
                    &read[..]
                }
                // SAFETY: the caller's promise.
                None => unsafe { client::input(std::ptr::with_exposed_provenance(first), length)? },
            };
            for (vertex, index) in mesh.bytes[start..].chunks_exact_mut(stride).zip(indices) {
                // What lies past a buffer's end is left out, as undefined.
                let Some(mut element) = source.get((index - least) as usize * step..).and_then(|rest| rest.get(..size))
                else {
                    continue;
                };
                if attribute.format != field.format {
                    converted.clear();
                    super::fetch::convert_to(attribute.format, field.format, element, &mut converted);
                    element = &converted;
                }
                vertex[field.offset..][..element.len()].copy_from_slice(element);
            }
        }
        Ok(())
    }

    /// Appends the primitives of some draws.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub unsafe fn gather_draws(
        &mut self,
        state: &State,
        mode: Topology,
        ty: Option<IndexType>,
        draws: &[Draw],
        mesh: &mut Mesh,
    ) -> Result {
        for &draw in draws.iter().filter(|_| mesh.fields.has_position()).collect::<Vec<_>>() {
            // SAFETY: the caller's promise.
            for run in unsafe { self.read_indices(state, ty, draw)? }.split(|&index| index == RESTART) {
                let first = mesh.vertices();
                // SAFETY: the caller's promise.
                let gathered = unsafe { self.gather_elements(state, run, mesh) };
                gathered.inspect_err(|_| mesh.bytes.truncate(first as usize * mesh.fields.stride))?;
                mesh.end_part(mode, first);
            }
        }
        Ok(())
    }

    /// Reads a stored mesh's vertices back, if it has dropped them.
    pub fn with_vertices<'a>(&mut self, mesh: &'a Mesh, stored: Option<&Stored>) -> Result<Cow<'a, Mesh>> {
        let Some(Stored { buffer, .. }) = stored.filter(|_| mesh.bytes.is_empty()) else {
            return Ok(Cow::Borrowed(mesh));
        };
        Ok(Cow::Owned(Mesh { bytes: self.read_back(buffer, 0, buffer.size())?, ..mesh.clone() }))
    }

    /// Puts a mesh in a buffer: in that of `old`, if there is one.
    pub fn store_mesh(&mut self, mesh: &Mesh, old: Option<Stored>, usage: Usage) -> Result<Stored> {
        let new =
            || Stored { buffer: Buffer::new(0, self.new_buffer()), array: Box::default(), fields: Fields::default() };
        let mut stored = old.unwrap_or_else(new);
        self.reallocate(stored.buffer.id(), mesh.bytes.len(), usage, Some(&mesh.bytes))?;
        stored.buffer.set_size(mesh.bytes.len());
        if stored.fields != mesh.fields {
            stored.fields.list.iter().for_each(|field| stored.array.set_enabled(field.slot, false));
            for field in &mesh.fields.list {
                let attribute = stored.array.attribute_mut(field.slot);
                (attribute.format, attribute.relative_offset, attribute.binding) = (field.format, field.offset, 0);
                stored.array.set_enabled(field.slot, true);
            }
            let binding = stored.array.binding_mut(Slot::at(0));
            (binding.buffer, binding.stride) = (stored.buffer.clone().into(), mesh.fields.stride as u32);
            stored.fields.clone_from(&mesh.fields);
        }
        Ok(stored)
    }

    pub fn draw_mesh(&mut self, state: &mut State, mesh: &Mesh, stored: &mut Stored) -> Result {
        if state.outlines_polygons() && state.legacy.flat_color && !mesh.is_flattened {
            let flattened = self.with_vertices(mesh, Some(stored))?.flattened(state.raster.first_vertex_provokes);
            let mut stored = self.store_mesh(&flattened, None, Usage::StreamDraw)?;
            return self.draw_mesh(state, &flattened, &mut stored);
        }
        // A shader could tell one command from several, by `gl_DrawID`.
        let joins = state.program.executable.as_ref().is_none_or(|own| !own.reflection.uses.draw_parameters);
        stored.while_bound(state, |state| {
            mesh.parts.chunk_by(|part, next| joins && part.0 == next.0).try_for_each(|parts| {
                let draws = parts.iter().map(|(_, range)| Draw::once(range.start as usize, range.len() as u32));
                // SAFETY: all that it reads is in the buffer.
                unsafe { self.draw_all(state, parts[0].0, None, draws) }
            })
        })
    }
}

impl Vector {
    /// What a shader reads of an element in a format that the device takes.
    fn of_element(format: VertexFormat, bytes: &[u8]) -> Self {
        let (width, is_signed) = (
            format.component_bytes(),
            matches!(format.ty, Component::Byte | Component::Short | Component::Int | Component::Packed),
        );
        let word = |at: usize, width: usize| {
            bytes[at..at + width].iter().rfold(0u32, |word, &byte| word << 8 | u32::from(byte))
        };
        let component = |lane: usize| -> f64 {
            let (raw, bits) = match format.is_packed() {
                true => (word(0, 4) >> (10 * lane), if lane == 3 { 2 } else { 10 }),
                false => (word(lane * width, width), 8 * width as u32),
            };
            let top = raw << (32 - bits);
            let whole =
                if is_signed { f64::from(top.cast_signed() >> (32 - bits)) } else { f64::from(top >> (32 - bits)) };
            match (format.ty, format.reading) {
                (Component::Float, _) => f32::from_bits(raw).into(),
                (Component::Half, _) => half::f16::from_bits(raw as u16).into(),
                (Component::Fixed, _) => f64::from(raw.cast_signed()) / 65536.0,
                (_, Reading::Normalized) => {
                    (whole / f64::from(u32::MAX >> (32 - bits + u32::from(is_signed)))).max(-1.0)
                }
                _ => whole,
            }
        };
        let values: [f64; 4] =
            std::array::from_fn(
                |lane| if lane < format.components.into() { component(lane) } else { f64::from(lane == 3) },
            );
        match format.reading {
            Reading::Integer if is_signed => Self::Int(values.map(|value| value as i32)),
            Reading::Integer => Self::Uint(values.map(|value| value as u32)),
            _ => Self::Float(values.map(|value| value as f32)),
        }
    }
}
