//! Transform feedback on a device without it: each vertex stores its values at the place that its index gives.

use spirv::BuiltIn;

use super::{Adjustment, Variable};
use crate::Stage;
use crate::emulation::OwnUniform;
use crate::glsl::types::Type;
use crate::link::CapturePlan;
use crate::lower::Lowerer;
use crate::lower::emulate::words::Words;
use crate::lower::formula::*;
use crate::lower::patch::Decorations;
use crate::lower::place::Index;
use crate::reflect::ScalarKind;

const WORD_BYTES: u32 = 4;

/// How many vertices a geometry stage has emitted.
#[derive(Clone, Copy)]
pub(super) struct Emitted {
    in_all: Variable,
    in_strip: Variable,
}

impl Lowerer<'_> {
    pub(super) fn declare_capture_buffers(&mut self) {
        if !self.target.conventions.captures_by_stores {
            return;
        }
        let mut numbers: Vec<u32> = self.stage.captures.iter().map(|capture| capture.buffer).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for number in numbers {
            let block = self.block_of_words(Words::Captures(number), Type::UINT, Decorations::new());
            self.publication.capture_buffers.push((number, block));
        }
        if self.module.stage == Stage::Geometry {
            let [in_all, in_strip] = [(); 2].map(|()| self.private_scalar(Type::INT));
            self.publication.emitted = Some(Emitted { in_all, in_strip });
        }
    }

    pub(super) fn store_captures(&mut self, buffers: &[(u32, Variable)]) {
        match self.publication.emitted {
            _ if buffers.is_empty() => {}
            Some(emitted) => self.store_emitted_vertex(buffers, emitted),
            None => self.store_drawn_vertex(buffers),
        }
    }

    pub(in crate::lower) fn end_captured_strip(&mut self) {
        if let Some(Emitted { in_strip, .. }) = self.publication.emitted {
            self.store_global(in_strip, 0);
        }
    }

    /// Each invocation has places for all the vertices that it may emit. A place's mark is its vertex's position in the
    /// strip, from 1, so that the driver can close the gaps and list the primitives.
    fn store_emitted_vertex(&mut self, buffers: &[(u32, Variable)], emitted: Emitted) {
        let geometry = self.program.reflection.geometry.expect("only a geometry stage emits");
        let [invocations, room] = [geometry.invocations, geometry.max_vertices].map(u32::cast_signed);
        let range = self.load_own_uniform(OwnUniform::CaptureRange);
        let [marks, primitives, limit, first_place] = [0, 1, 2, 3].map(|lane| self.term(range.lane(lane)));
        let [primitive, invocation] = [BuiltIn::PrimitiveId, BuiltIn::InvocationId]
            .map(|builtin| Term(self.load_system(builtin, Type::INT), Type::INT));
        let instance = self.passed_instance().expect("the vertex stage passes it");
        let [in_all, in_strip] = [emitted.in_all, emitted.in_strip].map(|count| self.load_global(count, Type::INT));
        self.store_global(emitted.in_all, in_all + 1);
        self.store_global(emitted.in_strip, in_strip + 1);

        let turn = self.term((instance * primitives + primitive) * invocations + invocation);
        let place = self.term(turn * room + in_all - first_place);
        let is_stored = self.term(both(less(in_all, room), both(at_most(0, place), less(place, limit))));
        let store = |lowerer: &mut Self| {
            buffers.iter().for_each(|&(number, block)| lowerer.store_vertex(number, block, place));
            let pointer = lowerer.word_in(buffers[0].1, marks + place);
            let mark = lowerer.term((in_strip + 1).to(ScalarKind::Uint));
            lowerer.store_pointer(pointer, mark.0);
        };
        self.branch(is_stored.0, store, |_| {});
    }

    fn store_drawn_vertex(&mut self, buffers: &[(u32, Variable)]) {
        let range = self.load_own_uniform(OwnUniform::CaptureRange);
        let [first_vertex, vertices, limit, first_instance] = [0, 1, 2, 3].map(|lane| self.term(range.lane(lane)));
        let [vertex, instance] = [BuiltIn::VertexIndex, BuiltIn::InstanceIndex]
            .map(|builtin| Term(self.load_system(builtin, Type::INT), Type::INT));
        let vertex = self.term(vertex - first_vertex);
        let ordinal = self.term(vertex + (instance - first_instance) * vertices);
        let is_in_instance = both(at_most(0, vertex), less(vertex, vertices));
        let is_captured = self.term(both(is_in_instance, less(ordinal, limit)));
        let store = |lowerer: &mut Self| {
            for &(number, block) in buffers {
                lowerer.store_vertex(number, block, ordinal);
            }
        };
        self.branch(is_captured.0, store, |_| {});
    }

    fn store_vertex(&mut self, buffer: u32, block: Variable, ordinal: Term) {
        let stride = self.program.reflection.capture_strides[buffer as usize] / WORD_BYTES;
        let starts = self.load_own_uniform(OwnUniform::CaptureStarts);
        let start = self.term(starts.lane(buffer as u8) + ordinal * stride.cast_signed());
        for capture in self.stage.captures.iter().filter(|capture| capture.buffer == buffer) {
            for (word, position) in self.captured_words(capture).into_iter().zip(capture.offset / WORD_BYTES..) {
                let pointer = self.word_in(block, start + position.cast_signed());
                self.store_pointer(pointer, word.0);
            }
        }
    }

    /// An output that is adjusted for the target is read before that. Only the clamp of a colour is GL's own.
    fn captured_words(&mut self, capture: &CapturePlan) -> Vec<Term> {
        let whole = self.global_place(capture.global);
        let part = capture.path.iter().fold(whole, |place, &part| self.part_place(place, Index::Constant(part)));
        let is_clamped = self.adjustment(capture.global) == Some(Adjustment::Clamp);
        let (mut vectors, mut words) = (Vec::new(), Vec::new());
        self.list_vectors(part, &mut vectors);
        for place in vectors {
            let value = Term(self.load(&place), place.ty);
            let value = if is_clamped { self.term(clamp(value, 0.0, 1.0)) } else { value };
            let bits = self.with_bits_as(value, ScalarKind::Uint);
            words.extend((0..place.ty.rows()).map(|lane| self.term(bits.lane(lane))));
        }
        words
    }
}
