//! The records from which a stage that runs as a compute shader takes its inputs. `gather.comp` writes them.

use glslate::emulation::{Pass, Record};

use crate::backend::{
    Barriers, BufferId, Draw, IndexType, Indices, Reading, Topology, Usage, Vector, VertexInput, locations,
};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::{self, Error, Result};
use crate::state::Owned;
use crate::state::vertex_array::VertexArray;

const SHADER: &str = include_str!("gather.comp");
pub const WORD_BYTES: usize = 4;
/// The stride of an attribute that is a constant.
const CONSTANT: u32 = u32::MAX;
/// About the most that one batch's records take.
pub const BATCH_BYTES: u32 = 8 << 20;
/// What a folded texture holds on any device that has the passes.
pub const MOST_REPLAYED_BYTES: u32 = 32 << 20;

pub fn too_much_to_replay() -> Error {
    error::warn_once("drawing values that depend on atomics, with more than 32 MiB of them in an instance");
    Error::OutOfMemory
}

/// Vertices in a row, with no restart among them if primitives are wanted, in each instance of a draw.
#[derive(Clone, Copy)]
pub struct Run {
    pub draw: Draw,
    pub draw_id: u32,
    /// The first vertex, or the offset in bytes of the first index.
    pub start: usize,
    pub vertices: u32,
    pub added_to_index: i32,
    /// What the first instance reads of an instanced array.
    pub first_element: u32,
    pub first_primitive: u32,
}

/// Which vertices get records: those of each primitive in turn.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Points, if the vertex pass is the only one.
    pub topology: Topology,
    pub patch_vertices: u32,
    pub record_words: u32,
    pub replays: bool,
}

impl Shape {
    pub fn corners(self) -> u32 {
        match self.topology {
            Topology::Points => 1,
            Topology::Patches => self.patch_vertices,
            Topology::LinesAdjacency | Topology::LineStripAdjacency => 4,
            Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency => 6,
            topology if topology.makes_lines() => 2,
            _ => 3,
        }
    }

    pub fn primitives(self, vertices: u32) -> u32 {
        match self.topology {
            _ if vertices < self.corners() => 0,
            Topology::LineLoop => vertices,
            Topology::LineStrip | Topology::LineStripAdjacency | Topology::TriangleStrip | Topology::TriangleFan => {
                vertices + 1 - self.corners()
            }
            Topology::TriangleStripAdjacency => (vertices - 4) / 2,
            _ => vertices / self.corners(),
        }
    }

    /// The records that one work group of the last pass takes.
    pub fn records_in_group(self) -> u32 {
        Pass::GROUP_SIZE * self.corners()
    }

    /// How a draw that replays these records reads them, where the application's has this mode.
    pub fn replayed_as(self, mode: Topology) -> Topology {
        match (self.topology, self.corners()) {
            (Topology::Points | Topology::Patches, _) => mode,
            (_, 2) => Topology::Lines,
            (_, 3) => Topology::Triangles,
            (_, 4) => Topology::LinesAdjacency,
            _ => Topology::TrianglesAdjacency,
        }
    }

    /// How many records a batch takes of so many that are left of a run, if it has so much room.
    fn portion(self, batch: &Batch, left: u64, each: u32, room: u32) -> Result<u32> {
        let free = room.saturating_sub(batch.records);
        if !self.replays {
            return Ok(left.min(free.into()) as u32);
        }
        // A strip cannot be cut, and primitives are numbered through an instance.
        if u64::from(each) * u64::from(self.record_words) * WORD_BYTES as u64 > MOST_REPLAYED_BYTES.into() {
            return Err(too_much_to_replay());
        }
        // What the tessellator makes of a patch can take any room.
        let fitting = if self.topology == Topology::Patches { 0 } else { free / each };
        let instances = fitting.max((batch.records == 0).into());
        Ok(left.min((instances * each).into()) as u32)
    }

    /// Hands over the runs in batches of whole primitives, so that a draw of any size needs little memory.
    pub fn for_each_batch(self, runs: &[Run], mut take: impl FnMut(&Batch) -> Result) -> Result {
        let group = self.records_in_group();
        let room = (BATCH_BYTES / (self.record_words * WORD_BYTES as u32)).next_multiple_of(group).max(group);
        let mut batch = Batch::default();
        for run in runs {
            let each = self.primitives(run.vertices).saturating_mul(self.corners());
            let (mut done, total) = (0, u64::from(each) * u64::from(run.draw.instances));
            while done < total {
                let count = self.portion(&batch, total - done, each, room)?;
                if count == 0 {
                    take(&std::mem::take(&mut batch))?;
                    continue;
                }
                let [instance, skipped] = [done / u64::from(each), done % u64::from(each)].map(|part| part as u32);
                batch.runs.push([
                    [batch.records, instance, skipped, each],
                    [run.start as u32, run.vertices, run.added_to_index.cast_unsigned(), run.first_element],
                    [run.draw.base_vertex.cast_unsigned(), run.draw.base_instance, run.draw_id, run.first_primitive],
                ]);
                if self.replays {
                    let starts = (batch.records..batch.records + count).step_by(each as usize);
                    batch.replays.extend(starts.map(|start| Draw::once(start as usize, each)));
                }
                (done, batch.records) = (done + u64::from(count), batch.records + count);
            }
        }
        if batch.records == 0 { Ok(()) } else { take(&batch) }
    }
}

#[derive(Default)]
pub struct Batch {
    pub records: u32,
    /// As the shader's `Run`.
    runs: Vec<[[u32; 4]; 3]>,
    /// The draws that replay it, if any do: one for each instance of each run.
    pub replays: Vec<Draw>,
}

/// Where a draw's vertices come from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub array: &'a VertexArray,
    pub input: &'a VertexInput,
    pub indices: Option<Indices>,
}

#[derive(Default)]
pub struct RecordBuffers {
    /// With its size. It only grows.
    records: Option<(Owned<BufferId>, usize)>,
    runs: Option<Owned<BufferId>>,
    indices: Option<Owned<BufferId>>,
    /// Copies of the indices and of the vertices.
    padded: [Option<Owned<BufferId>>; 2],
}

/// An element each of the shader's `places` and `formats`.
type Attribute = [[u32; 4]; 2];

fn bits(constant: Vector) -> [u32; 4] {
    match constant {
        Vector::Float(parts) => parts.map(f32::to_bits),
        Vector::Int(parts) => parts.map(i32::cast_unsigned),
        Vector::Uint(parts) => parts,
    }
}

impl Renderer {
    /// Indices that outlast the draws which replay a batch.
    pub(super) fn upload_indices(&mut self, listed: &[u32]) -> Result<Indices> {
        let buffer = self.streams.record_buffers.indices.take().unwrap_or_else(|| self.new_buffer());
        let buffer = self.streams.record_buffers.indices.insert(buffer).id();
        self.reallocate(buffer, size_of_val(listed), Usage::StreamDraw, Some(bytemuck::cast_slice(listed)))?;
        Ok(Indices { buffer, ty: IndexType::Int, restarts: false })
    }

    /// Writes a batch's records, and gives their buffer.
    pub(super) fn write_records(&mut self, shape: Shape, sources: Sources, batch: &Batch) -> Result<BufferId> {
        let program = self.own_program(Own::Compute(SHADER))?;
        let whole_groups = batch.records.next_multiple_of(shape.records_in_group());
        let records = self.room_for_vertices((whole_groups * shape.record_words) as usize * WORD_BYTES)?;
        let runs = self.streams.record_buffers.runs.take().unwrap_or_else(|| self.new_buffer());
        let runs = self.streams.record_buffers.runs.insert(runs).id();
        let listed = bytemuck::cast_slice(&batch.runs);
        self.reallocate(runs, listed.len(), Usage::StreamDraw, Some(listed))?;

        // The application's own barrier names vertices or indices, and the last batch may still be read.
        self.backend.barrier(Barriers::STORAGE, false);
        let (indices, index_bytes, restarts) = match sources.indices {
            Some(own) => (self.in_whole_words(sources.array, own.buffer, 0)?, own.ty.bytes(), own.restarts),
            None => (runs, 0, false),
        };
        let reading = [shape.topology.gl(), shape.corners(), index_bytes as u32, restarts.into()];
        program.set(&mut *self.backend, "reading", &reading);
        for (buffer, attributes) in self.attributes_by_buffer(sources.input) {
            let vertices = buffer.map_or(Ok(runs), |buffer| self.in_whole_words(sources.array, buffer, 1))?;
            let counts = [batch.records, batch.runs.len() as u32, shape.record_words / 4, attributes.len() as u32];
            program.set(&mut *self.backend, "batch", &counts);
            for (name, part) in [("places[0]", 0), ("formats[0]", 1)] {
                let words: Vec<u32> = attributes.iter().flat_map(|attribute| attribute[part]).collect();
                program.set(&mut *self.backend, name, &words);
            }
            let groups = [whole_groups / Pass::GROUP_SIZE, 1, 1];
            self.dispatch_own(&program, None, &[records, runs, indices, vertices], groups);
            self.backend.barrier(Barriers::STORAGE, false);
        }
        Ok(records)
    }

    /// One dispatch reads one buffer. There is always a first, which also writes the constants.
    fn attributes_by_buffer(&self, input: &VertexInput) -> Vec<(Option<BufferId>, Vec<Attribute>)> {
        let mut all = vec![(input.buffers.first().map(|source| source.buffer), Vec::new())];
        for (location, vector) in locations(self.plan.inputs.used).zip(Record::ATTRIBUTES / 4..) {
            if input.enabled >> location & 1 == 0 {
                all[0].1.push([[vector, 0, CONSTANT, 0], bits(self.plan.constants[location])]);
                continue;
            }
            let attribute = input.attributes[location];
            let (source, format) = (input.buffers[usize::from(attribute.buffer)], attribute.format);
            let reading = match format.reading {
                Reading::Float => 0,
                Reading::Normalized => 1,
                Reading::Integer | Reading::Long => 2,
            };
            let described = [
                [vector, (source.offset + usize::from(attribute.offset)) as u32, source.stride, source.divisor],
                [format.ty.gl(), format.components.into(), reading, 0],
            ];
            match all.iter_mut().find(|(buffer, _)| *buffer == Some(source.buffer)) {
                Some((_, attributes)) => attributes.push(described),
                None => all.push((Some(source.buffer), vec![described])),
            }
        }
        all
    }

    /// A shader cannot read the last bytes of a buffer that ends within a word, so such a buffer is copied.
    fn in_whole_words(&mut self, array: &VertexArray, buffer: BufferId, copy: usize) -> Result<BufferId> {
        let own = array.enabled_buffers().chain(array.element_buffer.get()).find(|own| own.id() == buffer);
        let Some(size) = own.map(|own| own.size()).filter(|size| !size.is_multiple_of(WORD_BYTES)) else {
            return Ok(buffer);
        };
        let padded = self.streams.record_buffers.padded[copy].take().unwrap_or_else(|| self.new_buffer());
        let padded = self.streams.record_buffers.padded[copy].insert(padded).id();
        self.reallocate(padded, size.next_multiple_of(WORD_BYTES), Usage::StreamCopy, None)?;
        self.backend.copy_buffer((buffer, 0), (padded, 0), size);
        Ok(padded)
    }

    /// The buffer of the records. It loses them if it has to grow.
    pub(super) fn room_for_vertices(&mut self, bytes: usize) -> Result<BufferId> {
        let (buffer, size) = self.streams.record_buffers.records.take().unwrap_or_else(|| (self.new_buffer(), 0));
        if size < bytes {
            self.reallocate(buffer.id(), bytes, Usage::DynamicCopy, None)?;
        }
        Ok(self.streams.record_buffers.records.insert((buffer, size.max(bytes))).0.id())
    }
}
