//! Blending in order, by a shader that reads a copy of the framebuffer.
//!
//! Each primitive has a number that grows through the draw. The storage block has two planes with a word for each
//! pixel. One says whose turn it is in this round; the others' fragments are discarded. In the other, the fragments
//! that come later leave the least of their numbers for the next round, and they set word 0 to ask for that round.

use spirv::{BuiltIn, Op, StorageClass};

use super::varyings::Added;
use crate::Stage;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::builder::Leaf;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::resources::Variable;
use crate::reflect::{Primitive, ScalarKind};

const IVEC4: Type = Type::Vector(ScalarKind::Int, 4);

#[derive(Clone, Copy, Default)]
pub(super) struct TurnVariables {
    /// The number of the instance's first primitive, or after a geometry shader that of the primitive itself.
    input: Option<Variable>,
    output: Option<Variable>,
    /// In a geometry shader, the vertices emitted so far. In a fragment shader, 1 if it is not the fragment's turn.
    state: Option<Variable>,
}

fn vertices_of(primitive: Primitive) -> u32 {
    match primitive {
        Primitive::Points => 1,
        Primitive::Lines => 2,
        Primitive::LinesAdjacency => 4,
        Primitive::TrianglesAdjacency => 6,
        _ => 3,
    }
}

impl Lowerer<'_> {
    pub(super) fn system_integer(&mut self, builtin: BuiltIn) -> Term {
        Term(self.load_system(builtin, Type::INT), Type::INT)
    }

    fn turn_uniform(&mut self, uniform: DriverUniform) -> Term {
        let pointer = self.driver_uniform(uniform);
        self.loaded(pointer, IVEC4)
    }

    pub(super) fn begin_turn(&mut self) {
        let reflection = &self.program.reflection;
        // The instance's number is not passed through tessellation.
        let is_tessellated = reflection.tessellation.is_some();
        // A geometry stage that stores its captures needs that number too.
        let places_captures = self.target.conventions.captures_by_stores && reflection.geometry.is_some();
        let vertices = reflection.geometry.map_or(1, |geometry| vertices_of(geometry.input));
        match self.module.stage {
            Stage::Vertex if !is_tessellated && (self.plan.takes_turns || places_captures) => {
                self.emulated.turns.output = Some(self.added_varying(StorageClass::Output, Added::Instance, Type::INT));
            }
            Stage::Geometry if places_captures && !self.plan.takes_turns => {
                self.emulated.turns.input = Some(self.instance_of_each_vertex(vertices));
            }
            _ if !self.plan.takes_turns => {}
            Stage::Geometry => {
                let input = (!is_tessellated).then(|| self.instance_of_each_vertex(vertices));
                let output = Some(self.added_varying(StorageClass::Output, Added::Primitive, Type::INT));
                self.emulated.turns = TurnVariables { input, output, state: Some(self.private_scalar(Type::INT)) };
            }
            Stage::Fragment => self.take_turn(),
            _ => {}
        }
    }

    fn instance_of_each_vertex(&mut self, vertices: u32) -> Variable {
        let slot = self.added_slot(StorageClass::Input, Added::Instance);
        let element = self.naga_type(Type::INT);
        let (ty, decorations) =
            (self.nested_arrays(element, &[vertices]), self.slot_decorations(&slot, StorageClass::Input));
        self.add_global(ty, StorageClass::Input, Some(slot.name), decorations)
    }

    /// In a geometry stage, the `gl_InstanceID` of its primitive, if that is passed.
    pub(in crate::lower) fn passed_instance(&mut self) -> Option<Term> {
        let vertices = self.leaf(Leaf::Global(self.emulated.turns.input?));
        let first = self.part(vertices, 0);
        Some(self.loaded(first, Type::INT))
    }

    /// The number of a primitive that the application drew.
    fn drawn_primitive(&mut self, instance: Option<Term>) -> Formula {
        let (numbering, primitive) =
            (self.turn_uniform(DriverUniform::Numbering), self.system_integer(BuiltIn::PrimitiveId));
        let first = instance.map_or(numbering.lane(0), |instance| instance * numbering.lane(1) + numbering.lane(0));
        first + primitive
    }

    fn take_turn(&mut self) {
        let reflection = &self.program.reflection;
        let number = if reflection.geometry.is_some() {
            let input = self.added_varying(StorageClass::Input, Added::Primitive, Type::INT);
            self.load_global(input, Type::INT).into()
        } else {
            let is_passed = reflection.tessellation.is_none();
            let input = is_passed.then(|| self.added_varying(StorageClass::Input, Added::Instance, Type::INT));
            let instance = input.map(|input| self.load_global(input, Type::INT));
            self.drawn_primitive(instance)
        };
        // Zero is nobody's turn.
        let number = self.term((number + 1).to(ScalarKind::Uint));
        let (planes, pixel) = (self.turn_uniform(DriverUniform::Planes), self.pixel());
        let index = self.term(pixel.lane(1) * planes.lane(2) + pixel.lane(0));
        let words = self.own_words();
        let turn = self.word_in(words, planes.lane(0) + index);
        let turn = self.loaded(turn, Type::UINT);
        let turn = self.term(turn * planes.lane(3).to(ScalarKind::Uint));
        let comes_later = self.term(less(turn, number));
        let wait = |lowerer: &mut Self| {
            lowerer.change_word(Op::AtomicUMin, words, planes.lane(1) + index, &[number]);
            let (request, one) = (lowerer.word_in(words, 0), lowerer.small(Type::UINT, 1));
            lowerer.store_pointer(request, one);
        };
        self.branch(comes_later.0, wait, |_| {});
        // A fragment that waits goes on to the end if it can, because its neighbours' derivatives need it.
        if self.plan.stores {
            return self.discard_if(differs(turn, number));
        }
        let waits = self.private_scalar(Type::INT);
        self.emulated.turns.state = Some(waits);
        self.store_global(waits, differs(turn, number).to(ScalarKind::Int));
    }

    pub(super) fn finish_turn(&mut self) {
        let TurnVariables { output, state, .. } = self.emulated.turns;
        match (output, state) {
            (Some(output), None) => {
                let instance = Term(self.instance_id(), Type::INT);
                self.store_global(output, instance);
            }
            (Some(output), Some(emitted)) => self.number_emitted_vertex(output, emitted),
            (None, Some(waits)) => {
                let waits = self.load_global(waits, Type::INT);
                self.discard_if(differs(waits, 0));
            }
            (None, None) => {}
        }
    }

    /// A primitive takes the number of its last vertex.
    fn number_emitted_vertex(&mut self, output: Variable, emitted: Variable) {
        let layout = self.program.reflection.geometry.expect("the stage is a geometry shader");
        let instance = self.passed_instance();
        let (drawn, invocation) = (self.drawn_primitive(instance), self.system_integer(BuiltIn::InvocationId));
        let so_far = self.load_global(emitted, Type::INT);
        let run = drawn * layout.invocations.cast_signed() + invocation;
        self.store_global(output, run * layout.max_vertices.cast_signed() + so_far);
        self.store_global(emitted, so_far + 1);
    }
}
