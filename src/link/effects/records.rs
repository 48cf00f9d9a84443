//! Where the passes keep each stage's outputs, for the next pass or for the draw.

use spirv::BuiltIn;

use super::Effects;
use crate::Stage;
use crate::arena::Id;
use crate::emulation::{MovedStores, Record, TessellationPasses};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::link::{Linked, LinkedStage, location_count};

/// One output, for one vertex or one patch.
#[derive(Clone, Copy)]
pub(crate) struct Kept {
    pub output: Id<Global>,
    /// Its first word within its region's element, and how many it has.
    pub word: u32,
    pub words: u32,
}

/// Elements in a row, each with the same outputs.
#[derive(Default)]
pub(crate) struct Region {
    /// The word of a record at which it starts.
    pub first: u32,
    pub stride: u32,
    pub kept: Vec<Kept>,
}

impl Region {
    /// Each element has `reserved` words before its outputs.
    fn new(stage: &LinkedStage, first: u32, reserved: u32, outputs: impl Iterator<Item = Id<Global>>) -> Self {
        let mut region = Self { first, stride: reserved, kept: Vec::new() };
        for output in outputs {
            let words = stage.types.components(stage.vertex_type(output)) as u32;
            region.kept.push(Kept { output, word: region.stride, words });
            region.stride += words;
        }
        region
    }

    fn end(&self, elements: u32) -> u32 {
        self.first + self.stride * elements
    }
}

/// What belongs to a patch or to a primitive lies in the record of its first vertex.
#[derive(Default)]
pub(crate) struct Records {
    /// A bit for each location of an attribute.
    locations: u64,
    pub vertex: Region,
    /// An element for each vertex of the output patch.
    pub control: Region,
    /// One element, which starts with the outer and the inner levels.
    pub patch: Region,
    /// In the record of a vertex that the tessellator has made.
    pub evaluation: Region,
    /// For each invocation, a count of its vertices and then `max_vertices` elements. Each starts with a word that
    /// tells whether a strip ends there.
    pub emitted: Region,
    pub record_words: u32,
    pub evaluation_words: u32,
}

pub(crate) fn attributes(vertex: &LinkedStage) -> impl Iterator<Item = (Id<Global>, Vec<u32>)> {
    vertex.live_globals().filter(|(_, global)| global.storage == Storage::In).filter_map(|(id, _)| {
        let (slot, count) =
            (vertex.variables[id].slot.as_ref()?, location_count(&vertex.types, vertex.variables[id].ty));
        Some((id, (0..count).map(|vector| slot.location_of(vector)).collect()))
    })
}

fn live(stage: &LinkedStage, storage: Storage) -> impl Iterator<Item = Id<Global>> {
    stage.live_globals().filter(move |(_, global)| global.storage == storage).map(|(id, _)| id)
}

/// The output of `writer` that feeds an input of `reader`.
pub(crate) fn source_of(writer: &LinkedStage, reader: &LinkedStage, input: Id<Global>) -> Option<Id<Global>> {
    if let Some(builtin) = reader.module.globals[input].builtin {
        return writer.builtin(builtin, Storage::Out);
    }
    let name = &reader.variables[input].slot.as_ref()?.name;
    live(writer, Storage::Out).find(|&id| writer.variables[id].slot.as_ref().is_some_and(|slot| slot.name == *name))
}

/// The outputs that the draw replays, or else those that the next pass reads.
fn kept_outputs(program: &Linked, effects: &Effects, index: usize) -> Vec<Id<Global>> {
    let stage = &program.stages[index];
    let next = program.stages.get(index + 1).filter(|next| effects.has_pass(next.module.stage));
    let read: Vec<_> = match next {
        Some(next) => live(next, Storage::In).filter_map(|input| source_of(stage, next, input)).collect(),
        None => Vec::new(),
    };
    // `gl_out` itself is an empty block.
    let outputs = live(stage, Storage::Out).filter(|&id| stage.types.components(stage.vertex_type(id)) > 0);
    outputs.filter(|id| effects.is_replayed(stage.module.stage) || read.contains(id)).collect()
}

fn patch_region(control: &LinkedStage, first: u32, outputs: &[Id<Global>]) -> Region {
    let level = |builtin, word, words| {
        Some(Kept { output: control.builtin(BuiltinVariable::System(builtin), Storage::Out)?, word, words })
    };
    let levels: Vec<_> =
        level(BuiltIn::TessLevelOuter, 0, 4).into_iter().chain(level(BuiltIn::TessLevelInner, 4, 2)).collect();
    let is_other = |id: &Id<Global>| levels.iter().all(|level| level.output != *id);
    let mut region = Region::new(control, first, TessellationPasses::LEVELS, outputs.iter().copied().filter(is_other));
    region.kept.extend(levels);
    region
}

impl Records {
    pub(super) fn of(program: &Linked, effects: &Effects) -> Self {
        let mut records = Self::default();
        let mut end = Record::ATTRIBUTES;
        for (index, stage) in program.stages.iter().enumerate().filter(|(_, own)| effects.has_pass(own.module.stage)) {
            let (outputs, layout) = (kept_outputs(program, effects, index), &stage.module.layout);
            match stage.module.stage {
                Stage::Vertex => {
                    let locations = attributes(stage).flat_map(|(_, locations)| locations);
                    records.locations = locations.fold(0, |bits, own| bits | 1 << own);
                    end += 4 * records.locations.count_ones();
                    records.vertex = Region::new(stage, end, 0, outputs.into_iter());
                    end = records.vertex.end(1);
                }
                Stage::TessControl => {
                    let (per_vertex, per_patch): (Vec<_>, Vec<_>) =
                        outputs.into_iter().partition(|&id| stage.module.globals[id].per_vertex);
                    records.patch = patch_region(stage, end, &per_patch);
                    records.control = Region::new(stage, records.patch.end(1), 0, per_vertex.into_iter());
                    end = records.control.end(layout.patch_vertices.unwrap_or(1));
                }
                Stage::TessEvaluation => {
                    records.evaluation = Region::new(stage, Record::ATTRIBUTES, 0, outputs.into_iter());
                    records.evaluation_words = records.evaluation.end(1).next_multiple_of(4);
                }
                _ if effects.is_replayed(Stage::Geometry) => {
                    records.emitted = Region::new(stage, end, 1, outputs.into_iter());
                    end += records.invocation_words(stage) * layout.invocations.unwrap_or(1);
                }
                _ => {}
            }
        }
        records.record_words = end.next_multiple_of(4);
        records
    }

    pub fn attribute(&self, location: u32) -> u32 {
        Record::ATTRIBUTES + 4 * (self.locations & ((1 << location) - 1)).count_ones()
    }

    /// What one invocation of a geometry stage takes of [`Self::emitted`].
    pub fn invocation_words(&self, geometry: &LinkedStage) -> u32 {
        1 + self.emitted.stride * geometry.module.layout.max_vertices.unwrap_or(0)
    }
}

impl Linked {
    /// None if no stage before the rasterizer needs a pass.
    pub fn moved_stores(&self) -> Option<MovedStores> {
        let effects = self.effects();
        let (records, has_pass) = (&effects.records, |stage| self.stage(stage).is_some() && effects.has_pass(stage));
        let tessellation = has_pass(Stage::TessControl).then(|| TessellationPasses {
            levels_word: records.patch.first,
            evaluation_words: has_pass(Stage::TessEvaluation).then_some(records.evaluation_words),
            replays_evaluation: effects.is_replayed(Stage::TessEvaluation),
        });
        has_pass(Stage::Vertex).then(|| MovedStores {
            has_geometry_pass: has_pass(Stage::Geometry),
            record_words: records.record_words,
            tessellation,
            replays: effects.is_replayed(Stage::Vertex),
        })
    }
}
