//! A stage of the draw whose outputs only its pass can know. It runs none of its own code, and takes them from records.

use spirv::BuiltIn;

use crate::Stage;
use crate::emulation::{Record, TessellationPasses};
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::reflect::ScalarKind::{Float, Uint};

const COORDINATES: Type = Type::Vector(Float, 3);

impl Lowerer<'_> {
    pub(in crate::lower) fn is_replayed(&self) -> bool {
        self.only_reads() && self.refusal.is_none() && self.program.effects().is_replayed(self.module.stage)
    }

    pub(in crate::lower) fn replay(&mut self) {
        let layout = self.record_layout();
        if self.module.stage == Stage::Vertex {
            let record = self.system_integer(BuiltIn::VertexIndex).to(Uint) * layout.record_words;
            return self.restore_outputs(&layout.vertex, record + layout.vertex.first, None);
        }
        if self.module.stage == Stage::TessEvaluation {
            let record = self.record_of_tessellated_vertex();
            return self.restore_outputs(&layout.evaluation, record + layout.evaluation.first, None);
        }
        let (record, invocation) = (self.record_of_primitive(), self.system_integer(BuiltIn::InvocationId));
        if self.module.stage == Stage::Geometry {
            let emitted = self.emitted_by(record, invocation.to(Uint));
            return self.replay_emitted(emitted);
        }
        let own = record + layout.control.first + invocation.to(Uint) * layout.control.stride;
        self.restore_outputs(&layout.control, own, Some(invocation));
        self.restore_outputs(&layout.patch, record + layout.patch.first, None);
    }

    /// The first word of the record of the primitive's first vertex.
    fn record_of_primitive(&mut self) -> Term {
        let pointer = self.driver_uniform(DriverUniform::DrawID);
        let first_of_draw = self.loaded(pointer, Type::INT);
        let (primitive, corners) =
            (self.system_integer(BuiltIn::PrimitiveId), self.record_word(Record::Corners as u32));
        self.term((first_of_draw.to(Uint) + primitive.to(Uint) * corners) * self.record_layout().record_words)
    }

    /// Searches the patch's table for the record with this invocation's coordinates.
    fn record_of_tessellated_vertex(&mut self) -> Term {
        let patch = self.record_of_primitive();
        let [table, slots] =
            [TessellationPasses::TABLE, TessellationPasses::SLOTS].map(|word| self.record_word(patch + word));
        let coordinates = Term(self.load_system(BuiltIn::TessCoord, COORDINATES), COORDINATES);
        let [across, along] =
            [0, 1].map(|axis| (coordinates.lane(axis) * TessellationPasses::SPREAD[usize::from(axis)]).to(Uint));
        let (start, bits) = (self.term(across + along), self.with_bits_as(coordinates, Uint));
        let found = self.variable_with(table.operand());
        self.count_to(i32::MAX as u32, |lowerer, tries| {
            let tries = lowerer.term(Term(tries, Type::INT).to(Uint));
            let has_untried = lowerer.term(less(tries, slots));
            lowerer.break_unless(has_untried.0);
            let slot = lowerer.term(start + tries);
            let record = lowerer.term(table + (slot - slot / slots * slots) * lowerer.record_layout().evaluation_words);
            lowerer.store_pointer(found, record.0);
            let words = [Record::Exists as u32, TessellationPasses::COORDINATES, TessellationPasses::COORDINATES + 1];
            let [exists, u, v] = words.map(|word| lowerer.record_word(record + word));
            let is_other =
                lowerer.term(either(equal(exists, 0u32), either(differs(u, bits.lane(0)), differs(v, bits.lane(1)))));
            lowerer.break_unless(is_other.0);
        });
        self.loaded(found, Type::UINT)
    }

    fn replay_emitted(&mut self, emitted: Term) {
        let (region, count) = (&self.record_layout().emitted, self.record_word(emitted));
        self.count_to(self.module.layout.max_vertices.unwrap_or(0), |lowerer, vertex| {
            let vertex = lowerer.term(Term(vertex, Type::INT).to(Uint));
            let was_emitted = lowerer.term(less(vertex, count));
            lowerer.break_unless(was_emitted.0);
            let element = lowerer.term(emitted + 1u32 + vertex * region.stride);
            lowerer.restore_outputs(region, element.into(), None);
            lowerer.builtin(BuiltinFunction::EmitVertex, Type::Void, &[]);
            let mark = lowerer.record_word(element);
            let ends_strip = lowerer.term(differs(mark, 0u32));
            let end = |lowerer: &mut Self| _ = lowerer.builtin(BuiltinFunction::EndPrimitive, Type::Void, &[]);
            lowerer.branch(ends_strip.0, end, |_| {});
        });
    }
}
