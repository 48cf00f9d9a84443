//! A stage before the rasterizer as the compute shader that does its stores.

use naga::Statement;
use spirv::{BuiltIn, ExecutionMode, ExecutionModel};

use crate::Stage;
use crate::arena::Id;
use crate::emulation::{Pass, Record, TessellationPasses};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::Type;
use crate::link::effects::records::{Kept, Region, attributes, source_of};
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::place::Index;
use crate::reflect::ScalarKind::{self, Int, Uint};

const TRIPLE: Type = Type::Vector(ScalarKind::Uint, 3);

impl<'a> Lowerer<'a> {
    pub(in crate::lower) fn is_pass(&self) -> bool {
        self.state.emulation.early_storage.pass.is_some()
    }

    /// Whether a work group is a patch, whose invocations have their outputs in shared memory.
    pub(in crate::lower) fn is_control_pass(&self) -> bool {
        self.is_pass() && self.module.stage == Stage::TessControl
    }

    fn compute_input(&mut self, builtin: BuiltIn, axis: u8) -> Term {
        let whole = Term(self.load_system(builtin, TRIPLE), TRIPLE);
        self.term(whole.lane(axis))
    }

    /// `gl_InvocationID`
    fn own_invocation(&mut self) -> Term {
        match self.module.stage {
            Stage::TessControl => self.compute_input(BuiltIn::LocalInvocationId, 0),
            _ => self.compute_input(BuiltIn::GlobalInvocationId, 1),
        }
    }

    fn follows_tessellator(&self) -> bool {
        self.module.stage >= Stage::TessEvaluation && self.program.reflection.tessellation.is_some()
    }

    fn words_of_record(&self) -> u32 {
        let layout = self.record_layout();
        if self.follows_tessellator() { layout.evaluation_words } else { layout.record_words }
    }

    /// How many vertices come into an invocation.
    fn input_vertices(&mut self) -> Term {
        let reflection = &self.program.reflection;
        match self.module.stage {
            Stage::TessControl => self.record_word(Record::Corners as u32),
            Stage::TessEvaluation => self.term(reflection.patch_vertices.unwrap_or(1)),
            Stage::Geometry => self.term(reflection.geometry.map_or(1, |geometry| geometry.input.vertex_count())),
            _ => self.term(1u32),
        }
    }

    /// The first word of the invocation's first record.
    fn first_record(&mut self) -> Term {
        let record: Formula = match self.module.stage {
            Stage::TessControl => {
                let [column, row] = [0, 1].map(|axis| self.compute_input(BuiltIn::WorkgroupId, axis));
                (row * Pass::GROUP_SIZE + column) * self.input_vertices()
            }
            Stage::Geometry => self.compute_input(BuiltIn::GlobalInvocationId, 0) * self.input_vertices(),
            _ => self.compute_input(BuiltIn::GlobalInvocationId, 0).into(),
        };
        self.term(record * self.words_of_record())
    }

    /// Ends an invocation that has no record, and gives the others their inputs, which are private variables here.
    pub(in crate::lower) fn begin_pass(&mut self) {
        let (record, layout) = (self.first_record(), self.record_layout());
        let exists = self.record_word(record + Record::Exists as u32);
        let is_absent = self.term(equal(exists, 0u32));
        self.branch(is_absent.0, |lowerer| lowerer.push(Statement::Return { value: None }), |_| {});
        self.fill_system_inputs(record);
        match self.module.stage {
            Stage::Vertex => self.fill_attributes(record),
            Stage::TessEvaluation => {
                let patch = self.record_word(record + TessellationPasses::PATCH);
                self.fill_vertices(&layout.control, patch, layout.control.stride);
                let element = self.term(patch + layout.patch.first);
                for (input, kept) in self.handed_inputs(&layout.patch) {
                    let place = self.variable_place(input, Self::private_variable);
                    self.fill_from_kept(place, kept, element);
                }
            }
            _ if self.follows_tessellator() => self.fill_vertices(&layout.evaluation, record, layout.evaluation_words),
            _ => self.fill_vertices(&layout.vertex, record, layout.record_words),
        }
        if let Some(emitted) = self.own_emitted() {
            self.set_record_word(emitted, 0u32);
        }
    }

    fn fill_system_inputs(&mut self, record: Term) {
        let recorded = [
            (BuiltIn::VertexIndex, Record::Vertex as u32),
            (BuiltIn::InstanceIndex, Record::Instance as u32),
            (BuiltIn::PrimitiveId, Record::Primitive as u32),
            (BuiltIn::BaseVertex, Record::BaseVertex as u32),
            (BuiltIn::BaseInstance, Record::BaseInstance as u32),
            (BuiltIn::DrawIndex, Record::Draw as u32),
            (BuiltIn::TessCoord, TessellationPasses::COORDINATES),
        ];
        let stage = self.stage;
        for (id, global) in stage.live_globals().filter(|(_, own)| own.storage == Storage::In && !own.per_vertex) {
            let Some(BuiltinVariable::System(builtin)) = global.builtin else { continue };
            let place = self.variable_place(id, Self::private_variable);
            if let Some(&(_, word)) = recorded.iter().find(|row| row.0 == builtin) {
                self.fill_vector(&place, record, word);
                continue;
            }
            let value = match builtin {
                // These come from the control stage, like any other input.
                BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => continue,
                BuiltIn::InvocationId => self.own_invocation().to(Int),
                BuiltIn::PatchVertices => self.input_vertices().to(Int),
                _ => match self.subgroup_input(builtin) {
                    Some(emulated) => emulated.into(),
                    None => {
                        let name = stage.name(id);
                        return self.refuse(format_args!("the device has no stores in a stage that reads `{name}`"));
                    }
                },
            };
            let value = self.term(value);
            self.store(&place, value.0);
        }
    }

    fn fill_attributes(&mut self, record: Term) {
        for (id, locations) in attributes(self.stage) {
            let component = self.stage.variables[id].slot.as_ref().map_or(0, |slot| slot.component);
            let (whole, mut vectors) = (self.variable_place(id, Self::private_variable), Vec::new());
            self.list_vectors(whole, &mut vectors);
            for (vector, location) in vectors.iter().zip(locations) {
                self.fill_vector(vector, record, self.record_layout().attribute(location) + component);
            }
        }
    }

    /// The inputs that the stage before has left in a region.
    fn handed_inputs(&self, region: &Region) -> Vec<(Id<Global>, Kept)> {
        let Some(writer) = self.program.stages.iter().rfind(|other| other.module.stage < self.module.stage) else {
            return Vec::new();
        };
        let with_source = |input| {
            let output = source_of(writer, self.stage, input)?;
            Some((input, *region.kept.iter().find(|kept| kept.output == output)?))
        };
        let inputs = self.stage.live_globals().filter(|(_, global)| global.storage == Storage::In);
        inputs.filter_map(|(id, _)| with_source(id)).collect()
    }

    /// The first vertex's element lies in `record`, and each next one `stride` words further.
    fn fill_vertices(&mut self, region: &Region, record: Term, stride: u32) {
        let handed = self.handed_inputs(region);
        let Some(&(first, _)) = handed.first() else { return };
        let count = self.input_vertices();
        self.count_to(self.types.part_count(self.stage.variables[first].ty).unwrap_or(1), |lowerer, vertex| {
            let number = lowerer.term(Term(vertex, Type::INT).to(Uint));
            let exists = lowerer.term(less(number, count));
            lowerer.break_unless(exists.0);
            let element = lowerer.term(record + region.first + number * stride);
            for &(input, kept) in &handed {
                let whole = lowerer.variable_place(input, Self::private_variable);
                let place = lowerer.part_place(whole, Index::Computed(vertex, Type::INT));
                lowerer.fill_from_kept(place, kept, element);
            }
        });
    }

    /// Where the invocation lists its vertices, if it is of a geometry stage that the draw replays.
    fn own_emitted(&mut self) -> Option<Term> {
        (self.module.stage == Stage::Geometry && self.program.effects().is_replayed(Stage::Geometry)).then(|| {
            let (record, invocation) = (self.first_record(), self.own_invocation());
            self.emitted_by(record, invocation.into())
        })
    }

    /// `EmitVertex`
    pub(in crate::lower) fn keep_emitted_vertex(&mut self) {
        let Some(emitted) = self.own_emitted() else { return };
        let (region, count) = (&self.record_layout().emitted, self.record_word(emitted));
        let has_room = self.term(less(count, self.module.layout.max_vertices.unwrap_or(0)));
        let keep = |lowerer: &mut Self| {
            let element = lowerer.term(emitted + 1u32 + count * region.stride);
            lowerer.set_record_word(element, 0u32);
            lowerer.keep_outputs(region, element.into(), None);
            lowerer.set_record_word(emitted, count + 1u32);
        };
        self.branch(has_room.0, keep, |_| {});
    }

    /// `EndPrimitive`
    pub(in crate::lower) fn keep_end_of_strip(&mut self) {
        let Some(emitted) = self.own_emitted() else { return };
        let (stride, count) = (self.record_layout().emitted.stride, self.record_word(emitted));
        let has_vertices = self.term(differs(count, 0u32));
        let mark = |lowerer: &mut Self| lowerer.set_record_word(emitted + 1u32 + (count - 1u32) * stride, 1u32);
        self.branch(has_vertices.0, mark, |_| {});
    }

    /// At each return from the entry point.
    pub(in crate::lower) fn end_pass(&mut self) {
        let layout = self.record_layout();
        let region = match self.module.stage {
            Stage::Vertex => &layout.vertex,
            Stage::TessEvaluation => &layout.evaluation,
            Stage::TessControl => return self.keep_patch(),
            _ => return,
        };
        if !region.kept.is_empty() {
            let record = self.first_record();
            self.keep_outputs(region, record + region.first, None);
        }
    }

    /// Any invocation may have written the patch's outputs, so they are kept once all have ended.
    fn keep_patch(&mut self) {
        self.barrier();
        let (layout, record, invocation) = (self.record_layout(), self.first_record(), self.own_invocation());
        let own = record + layout.control.first + invocation * layout.control.stride;
        self.keep_outputs(&layout.control, own, Some(invocation));
        let is_first = self.term(equal(invocation, 0u32));
        self.branch(
            is_first.0,
            |lowerer| lowerer.keep_outputs(&layout.patch, record + layout.patch.first, None),
            |_| {},
        );
    }

    pub(in crate::lower) fn describe_pass(&mut self) {
        let size = self.module.layout.patch_vertices.filter(|_| self.is_control_pass()).unwrap_or(Pass::GROUP_SIZE);
        self.patch.model = Some(ExecutionModel::GLCompute);
        self.patch.require(spirv::Capability::Shader);
        self.patch.modes.push((ExecutionMode::LocalSize, [size, 1, 1].into_iter().collect()));
    }
}
