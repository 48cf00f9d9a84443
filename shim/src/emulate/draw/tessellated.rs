//! The records of the vertices that the tessellator makes, for the passes that follow it.
//!
//! GL leaves part of tessellation to the device. So a draw of ours has the device tessellate each patch at the levels that
//! the control pass has left, and its fragment shader lists what comes out.

use std::ops::Range;

use glslate::Stage;
use glslate::emulation::{Pass, Record, TessellationPasses};
use glslate::reflect::{Primitive, Spacing, Tessellation};

use super::records::{BATCH_BYTES, MOST_REPLAYED_BYTES, WORD_BYTES, too_much_to_replay};
use crate::backend::{
    Barriers, Bindings, BufferId, BufferSlice, Draw, Topology, Usage, VertexBuffer, VertexFormat, VertexInput, caps,
};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::Result;
use crate::gl;
use crate::pixels::allocate;

const SHADERS: &str = include_str!("tessellate.glsl");
const STAGES: [(Stage, &str); 5] = [
    (Stage::Vertex, "VERTEX"),
    (Stage::TessControl, "CONTROL"),
    (Stage::TessEvaluation, "EVALUATION"),
    (Stage::Geometry, "GEOMETRY"),
    (Stage::Fragment, "FRAGMENT"),
];
const WORDS: [(&str, u32); 5] = [
    ("PATCH", TessellationPasses::PATCH),
    ("PRIMITIVE", Record::Primitive as u32),
    ("COORDINATES", TessellationPasses::COORDINATES),
    ("TABLE", TessellationPasses::TABLE),
    ("SLOTS", TessellationPasses::SLOTS),
];

/// The sources of the program that lists what a tessellator with this layout makes.
pub fn tessellator_sources(layout: Tessellation) -> Vec<(Stage, String)> {
    let (domain, primitives) = match layout.primitive {
        Primitive::Isolines => ("isolines", "lines"),
        Primitive::Quads => ("quads", "triangles"),
        _ => ("triangles", "triangles"),
    };
    let spacing = match layout.spacing {
        Spacing::FractionalEven => "fractional_even_spacing",
        Spacing::FractionalOdd => "fractional_odd_spacing",
        _ => "equal_spacing",
    };
    let order = if layout.clockwise { "cw" } else { "ccw" };
    let (points, primitives) = if layout.point_mode { (", point_mode", "points") } else { ("", primitives) };
    let [across, along] = TessellationPasses::SPREAD;
    let mut head = format!(
        "#version 450\n#define TESSELLATOR {domain}, {spacing}, {order}{points}\n#define PRIMITIVES {primitives}\n\
         #define CORNERS {}\n#define SPREAD vec2({across:?}, {along:?})\n",
        corners(layout),
    );
    head.extend(WORDS.map(|(name, word)| format!("#define {name} {word}u\n")));
    STAGES.into_iter().map(|(stage, name)| (stage, format!("{head}#define {name}\n{SHADERS}"))).collect()
}

fn corners(layout: Tessellation) -> u32 {
    match layout.primitive {
        _ if layout.point_mode => 1,
        Primitive::Isolines => 2,
        _ => 3,
    }
}

/// One patch after the control pass.
struct Patch {
    /// The words of its first record.
    record: Range<usize>,
    most_primitives: u32,
}

/// No fewer than the points, lines or triangles that these levels give.
fn most_primitives(levels: &[u32], domain: Primitive) -> u32 {
    let used: &[usize] = match domain {
        Primitive::Isolines => &[0, 1],
        Primitive::Quads => &[0, 1, 2, 3, 4, 5],
        _ => &[0, 1, 2, 4],
    };
    let greatest = caps().reported_limit(gl::MAX_TESS_GEN_LEVEL).map_or(64.0, |values| values[0] as f32);
    // `min` takes a NaN for the greatest level, and fractional spacing may round up by one more.
    let level = used.iter().map(|&index| f32::from_bits(levels[index]).min(greatest)).fold(2.0, f32::max);
    2 * (level.ceil() as u32 + 1).pow(2)
}

/// How the patches of a batch are to be tessellated.
#[derive(Clone, Copy)]
pub(super) struct Tessellator {
    /// In point mode, if only the distinct vertices are wanted.
    pub layout: Tessellation,
    pub record_words: u32,
    pub patch_vertices: u32,
    pub levels_word: u32,
    pub evaluation_words: u32,
    pub is_replayed: bool,
}

impl Tessellator {
    pub fn corners(self) -> u32 {
        corners(self.layout)
    }

    fn slot_words(self) -> u32 {
        self.evaluation_words * self.corners()
    }

    /// The outer ones, and then the inner ones.
    fn levels(self, record: &[u32]) -> &[u32] {
        &record[self.levels_word as usize..][..TessellationPasses::LEVELS as usize]
    }

    fn patches(self, words: &[u32]) -> Vec<Patch> {
        let starts = (0..words.len()).step_by((self.record_words * self.patch_vertices) as usize);
        let patch = |start: usize| Patch {
            record: start..start + self.record_words as usize,
            most_primitives: most_primitives(self.levels(&words[start..]), self.layout.primitive),
        };
        starts.filter(|start| words[start + Record::Exists as usize] != 0).map(patch).collect()
    }

    /// How many of the first patches have tables that fit in so many bytes.
    fn fitting(self, patches: &[Patch], bytes: u32) -> usize {
        let mut room = bytes / (self.slot_words() * WORD_BYTES as u32);
        let fits = |patch: &&Patch| room.checked_sub(patch.most_primitives).map(|rest| room = rest).is_some();
        patches.iter().take_while(fits).count()
    }

    /// Tells each patch's record where its table is, if the tables lie in a row from this word on.
    fn place_tables(self, words: &mut [u32], patches: &[Patch], mut table: u32) {
        for Patch { record, most_primitives } in patches {
            words[record.start + TessellationPasses::TABLE as usize] = table;
            words[record.start + TessellationPasses::SLOTS as usize] = *most_primitives;
            table += most_primitives * self.slot_words();
        }
    }
}

impl Renderer {
    /// Gives `take` each buffer of tessellated vertices, with the most records that it has. This waits for the GPU.
    ///
    /// If the draw is to replay them, they are then added to `records`. Gives the words that this has.
    pub(super) fn tessellate(
        &mut self,
        tessellator: Tessellator,
        (records, count): (BufferId, u32),
        mut take: impl FnMut(&mut Self, BufferId, u32) -> Result,
    ) -> Result<u32> {
        let mut bytes = allocate((count * tessellator.record_words) as usize * WORD_BYTES)?;
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.backend.read_buffer(records, 0, &mut bytes)?;
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
        let (patches, end) = (tessellator.patches(&words), words.len() as u32);
        let (vertices, levels) = (self.new_buffer(), self.new_buffer());
        let mut run = |renderer: &mut Self, words: &mut [u32], patches: &[Patch]| {
            tessellator.place_tables(words, patches, 0);
            let room = renderer.list_vertices(tessellator, words, patches, [vertices.id(), levels.id()])?;
            take(renderer, vertices.id(), room).map(|()| room * tessellator.evaluation_words)
        };
        if !tessellator.is_replayed || patches.is_empty() {
            let mut rest = &patches[..];
            while !rest.is_empty() {
                let (some, later) = rest.split_at(tessellator.fitting(rest, BATCH_BYTES).max(1));
                run(self, &mut words, some)?;
                rest = later;
            }
            return Ok(end);
        }
        if tessellator.fitting(&patches, MOST_REPLAYED_BYTES.saturating_sub(bytes.len() as u32)) < patches.len() {
            return Err(too_much_to_replay());
        }
        let tables = run(self, &mut words, &patches)?;
        tessellator.place_tables(&mut words, &patches, end);
        self.room_for_vertices((end + tables) as usize * WORD_BYTES)?;
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.backend.write_buffer(records, 0, bytemuck::cast_slice(&words));
        self.backend.copy_buffer((vertices.id(), 0), (records, bytes.len()), tables as usize * WORD_BYTES);
        Ok(end + tables)
    }

    /// The buffer gets the patches' tables, and then each one's first record. Gives how many records the tables have.
    fn list_vertices(
        &mut self,
        tessellator: Tessellator,
        records: &[u32],
        patches: &[Patch],
        [buffer, levels]: [BufferId; 2],
    ) -> Result<u32> {
        let Tessellator { record_words, evaluation_words, .. } = tessellator;
        let primitives: u32 = patches.iter().map(|patch| patch.most_primitives).sum();
        let room = primitives.next_multiple_of(Pass::GROUP_SIZE) * tessellator.corners();
        let (first_patch, firsts) =
            (room * evaluation_words, patches.iter().map(|patch| &records[patch.record.clone()]));
        let mut words = vec![0; first_patch as usize];
        words.extend(firsts.clone().flatten());
        self.reallocate(buffer, size_of_val(&words[..]), Usage::DynamicCopy, Some(bytemuck::cast_slice(&words)))?;
        let listed: Vec<u32> = firsts.flat_map(|record| tessellator.levels(record)).copied().collect();
        self.reallocate(levels, size_of_val(&listed[..]), Usage::StreamDraw, Some(bytemuck::cast_slice(&listed)))?;

        let program = self.own_program(Own::Tessellator(tessellator.layout))?;
        program.set(&mut *self.backend, "places", &[first_patch, record_words, evaluation_words]);
        let stride = TessellationPasses::LEVELS * WORD_BYTES as u32;
        let source = VertexBuffer { buffer: levels, offset: 0, stride, divisor: 0 };
        let mut input = VertexInput::default();
        input.add(0, VertexFormat::default(), source, 0);
        input.add(1, VertexFormat { components: 2, ..VertexFormat::default() }, source, 4 * WORD_BYTES);
        let bindings = Bindings { storage_buffers: vec![Some(BufferSlice::whole(buffer))], ..Bindings::default() };
        let draw = Draw::once(0, patches.len() as u32);
        self.apart_from_queries(|renderer| {
            renderer.draw_unseen(&program, &bindings, &input, (Topology::Patches, draw), 1)
        })?;
        self.backend.barrier(Barriers::STORAGE, false);
        Ok(room)
    }
}
