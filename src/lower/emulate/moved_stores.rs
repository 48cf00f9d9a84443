//! A vertex or geometry stage as the compute shader that does its stores, and the draw that does without them.

use naga::Statement;
use spirv::{BuiltIn, ExecutionMode, ExecutionModel};

use super::words::Words;
use crate::Stage;
use crate::arena::Id;
use crate::emulation::{MovedStores, Pass, Record};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::effects::{Dependent, Piece};
use crate::link::{Linked, LinkedStage, location_count};
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::patch::Decorations;
use crate::lower::place::{Index, Place};
use crate::lower::resources::Variable;
use crate::reflect::ScalarKind;

const TRIPLE: Type = Type::Vector(ScalarKind::Uint, 3);

/// A value that the vertex pass leaves to the geometry pass.
struct Handed {
    output: Id<Global>,
    input: Id<Global>,
    /// Its first word in a record, and how many it has.
    word: u32,
    words: u32,
}

struct RecordLayout {
    /// A bit for each location of an attribute.
    locations: u64,
    handed: Vec<Handed>,
    words: u32,
}

fn attributes(vertex: &LinkedStage) -> impl Iterator<Item = (Id<Global>, Vec<u32>)> {
    vertex.live_globals().filter(|(_, global)| global.storage == Storage::In).filter_map(|(id, _)| {
        let (slot, count) =
            (vertex.variables[id].slot.as_ref()?, location_count(&vertex.types, vertex.variables[id].ty));
        Some((id, (0..count).map(|vector| slot.location_of(vector)).collect()))
    })
}

fn source_of(vertex: &LinkedStage, geometry: &LinkedStage, input: Id<Global>) -> Option<Id<Global>> {
    if let Some(builtin) = geometry.module.globals[input].builtin {
        return vertex.builtin(builtin, Storage::Out);
    }
    let name = &geometry.variables[input].slot.as_ref()?.name;
    let mut outputs = vertex.live_globals().filter(|(_, global)| global.storage == Storage::Out).map(|(id, _)| id);
    outputs.find(|&id| vertex.variables[id].slot.as_ref().is_some_and(|slot| slot.name == *name))
}

impl RecordLayout {
    fn of(program: &Linked) -> Self {
        let vertex = &program.stages[0];
        let locations = attributes(vertex).flat_map(|(_, locations)| locations).fold(0u64, |bits, own| bits | 1 << own);
        let (mut handed, mut word) = (Vec::new(), Record::ATTRIBUTES + 4 * locations.count_ones());
        if let Some(geometry) = program.stage(Stage::Geometry).filter(|_| program.effects().stores(Stage::Geometry)) {
            for (input, _) in geometry.live_globals().filter(|(_, global)| global.per_vertex) {
                let Some(output) = source_of(vertex, geometry, input) else { continue };
                let words = geometry.types.components(geometry.vertex_type(input)) as u32;
                handed.push(Handed { output, input, word, words });
                word += words;
            }
        }
        Self { locations, handed, words: word.next_multiple_of(4) }
    }

    fn attribute(&self, location: u32) -> u32 {
        Record::ATTRIBUTES + 4 * (self.locations & ((1 << location) - 1)).count_ones()
    }
}

/// None if no stage before the rasterizer stores.
pub(crate) fn moved_stores(program: &Linked) -> Option<MovedStores> {
    let has_geometry_pass = program.effects().stores(Stage::Geometry);
    (has_geometry_pass || program.effects().stores(Stage::Vertex))
        .then(|| MovedStores { has_geometry_pass, record_words: RecordLayout::of(program).words })
}

impl Lowerer<'_> {
    pub(in crate::lower) fn is_pass(&self) -> bool {
        self.state.emulation.early_storage.pass.is_some()
    }

    /// Whether this is a stage of the draw that may only read storage.
    pub(in crate::lower) fn only_reads(&self) -> bool {
        self.state.emulation.early_storage.moves_stores && self.module.stage < Stage::Fragment && !self.is_pass()
    }

    /// The qualifiers to declare a block's member or an image with.
    pub(in crate::lower) fn storage_qualifiers(&self, declared: Qualifiers) -> Qualifiers {
        if self.only_reads() { declared | Qualifiers::READONLY } else { declared }
    }

    pub(in crate::lower) fn is_left_out(&self, piece: Piece) -> bool {
        let effects = || self.program.effects().in_stage(self.module.stage);
        self.only_reads() && effects().is_some_and(|own| own.left_out.contains(&piece))
    }

    /// Refuses a stage whose stores cannot be moved.
    pub(in crate::lower) fn check_moved_stores(&mut self) {
        let (program, stage) = (self.program, self.module.stage);
        let Some(effects) = self.only_reads().then(|| program.effects().in_stage(stage)).flatten() else { return };
        let follows_tessellator = program.reflection.tessellation.is_some();
        let has_pass = program.reflection.stages.contains(Stage::Vertex) && !follows_tessellator;
        let problem = match effects.dependent {
            _ if effects.first_store.is_some() && stage != Stage::Vertex && !has_pass => {
                "only the stores of a vertex shader, or of a geometry shader right after one, can run apart".to_owned()
            }
            Some(dependent) => {
                let what = match dependent {
                    Dependent::Output(id) => format!("`{}`", self.stage.name(id)),
                    Dependent::Emission => "what it emits".to_owned(),
                };
                format!("{what} depends on an atomic function, or on a value that is read and then overwritten")
            }
            None => return,
        };
        let stored = effects.first_store.flatten().map(|id| {
            let location = program.locate(stage, self.module.globals[id].at);
            let line = location.map(|at| format!(" of line {}", at.line)).unwrap_or_default();
            format!(" such as those to `{}`{line}", self.stage.name(id))
        });
        self.refuse(format_args!(
            "the device has no stores in this stage{}, and {problem}",
            stored.unwrap_or_default()
        ));
    }

    fn records(&mut self) -> Variable {
        let known = self.emulated.records;
        let block = known.unwrap_or_else(|| self.block_of_words(Words::Records, Type::UINT, Decorations::new()));
        *self.emulated.records.insert(block)
    }

    fn input_vertices(&self) -> u32 {
        let geometry = self.program.reflection.geometry.filter(|_| self.module.stage == Stage::Geometry);
        geometry.map_or(1, |geometry| geometry.input.vertex_count())
    }

    /// The first word of the invocation's first record.
    fn first_record(&mut self, layout: &RecordLayout) -> Term {
        let invocation = Term(self.load_system(BuiltIn::GlobalInvocationId, TRIPLE), TRIPLE);
        self.term(invocation.lane(0) * (layout.words * self.input_vertices()))
    }

    fn record_word(&mut self, record: Term, word: u32) -> Term {
        let block = self.records();
        let pointer = self.word_in(block, record + word);
        self.loaded(pointer, Type::UINT)
    }

    fn fill_vector(&mut self, vector: &Place, record: Term, first: u32) {
        let words = (first..first + u32::from(vector.ty.rows())).map(|word| self.record_word(record, word).into());
        let mut words: Vec<Formula> = words.collect();
        let bits = if words.len() == 1 { words.remove(0) } else { join(words) };
        let kind = vector.ty.kind().expect("an input is made of numbers");
        let value = self.with_bits_as(bits, kind);
        self.store(vector, value.0);
    }

    /// The vectors of a place that fit in a handed value, each with its first word.
    fn handed_vectors(&mut self, place: Place, handed: &Handed) -> Vec<(Place, u32)> {
        let (mut vectors, mut end) = (Vec::new(), handed.word);
        self.list_vectors(place, &mut vectors);
        let placed = vectors.into_iter().map(|vector| {
            let first = end;
            end += u32::from(vector.ty.rows());
            (vector, first)
        });
        placed.take_while(|&(_, first)| first < handed.word + handed.words).collect()
    }

    /// Ends an invocation that has no record, and gives the others their inputs, which are private variables here.
    pub(in crate::lower) fn begin_pass(&mut self) {
        let layout = RecordLayout::of(self.program);
        let record = self.first_record(&layout);
        let exists = self.record_word(record, Record::Exists as u32);
        let is_absent = self.term(equal(exists, 0u32));
        self.branch(is_absent.0, |lowerer| lowerer.push(Statement::Return { value: None }), |_| {});
        self.fill_system_inputs(record);
        if self.module.stage == Stage::Vertex {
            self.fill_attributes(&layout, record);
        } else {
            self.fill_vertices(&layout, record);
        }
    }

    fn fill_system_inputs(&mut self, record: Term) {
        let recorded = [
            (BuiltIn::VertexIndex, Record::Vertex),
            (BuiltIn::InstanceIndex, Record::Instance),
            (BuiltIn::PrimitiveId, Record::Primitive),
            (BuiltIn::BaseVertex, Record::BaseVertex),
            (BuiltIn::BaseInstance, Record::BaseInstance),
            (BuiltIn::DrawIndex, Record::Draw),
        ];
        let stage = self.stage;
        for (id, global) in stage.live_globals().filter(|(_, own)| own.storage == Storage::In && !own.per_vertex) {
            let Some(BuiltinVariable::System(builtin)) = global.builtin else { continue };
            let place = self.variable_place(id, Self::private_variable);
            if let Some(&(_, word)) = recorded.iter().find(|row| row.0 == builtin) {
                self.fill_vector(&place, record, word as u32);
            } else if builtin == BuiltIn::InvocationId {
                let invocation = Term(self.load_system(BuiltIn::GlobalInvocationId, TRIPLE), TRIPLE);
                let number = self.term(invocation.lane(1).to(ScalarKind::Int));
                self.store(&place, number.0);
            } else {
                self.refuse(format_args!("the device has no stores in a stage that reads `{}`", stage.name(id)));
            }
        }
    }

    fn fill_attributes(&mut self, layout: &RecordLayout, record: Term) {
        for (id, locations) in attributes(self.stage) {
            let component = self.stage.variables[id].slot.as_ref().map_or(0, |slot| slot.component);
            let (whole, mut vectors) = (self.variable_place(id, Self::private_variable), Vec::new());
            self.list_vectors(whole, &mut vectors);
            for (vector, location) in vectors.iter().zip(locations) {
                self.fill_vector(vector, record, layout.attribute(location) + component);
            }
        }
    }

    fn fill_vertices(&mut self, layout: &RecordLayout, record: Term) {
        for handed in &layout.handed {
            for vertex in 0..self.input_vertices() {
                let whole = self.variable_place(handed.input, Self::private_variable);
                let element = self.part_place(whole, Index::Constant(vertex));
                for (vector, word) in self.handed_vectors(element, handed) {
                    self.fill_vector(&vector, record, vertex * layout.words + word);
                }
            }
        }
    }

    /// At each return from `main`.
    pub(in crate::lower) fn end_pass(&mut self) {
        let layout = RecordLayout::of(self.program);
        if self.module.stage != Stage::Vertex || layout.handed.is_empty() {
            return;
        }
        let (block, record) = (self.records(), self.first_record(&layout));
        for handed in &layout.handed {
            let output = self.global_place(handed.output);
            for (vector, first) in self.handed_vectors(output, handed) {
                let value = Term(self.load(&vector), vector.ty);
                let bits = self.with_bits_as(value, ScalarKind::Uint);
                for lane in 0..vector.ty.rows() {
                    let word = if vector.ty.is_scalar() { bits } else { self.term(bits.lane(lane)) };
                    let pointer = self.word_in(block, record + (first + u32::from(lane)));
                    self.store_pointer(pointer, word.0);
                }
            }
        }
    }

    pub(in crate::lower) fn describe_pass(&mut self) {
        self.patch.model = Some(ExecutionModel::GLCompute);
        self.patch.require(spirv::Capability::Shader);
        self.patch.modes.push((ExecutionMode::LocalSize, [Pass::GROUP_SIZE, 1, 1].into_iter().collect()));
    }
}
