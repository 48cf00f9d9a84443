//! The code behind [`Emulation`](crate::emulation::Emulation).

pub(super) mod blending;
mod counting;
pub(super) mod depth_clamp;
pub(super) mod filtering;
mod footprint;
pub(super) mod images;
pub(super) mod plan;
mod texels;
mod turns;

use smallvec::smallvec;
use spirv::{Decoration, Op, StorageClass};

use super::builder::Leaf;
use super::formula::{Formula, Term};
use super::patch::{ArrayPatch, MemberPatch};
use super::resources::{DriverUniform, Variable};
use super::stub::{FirstOperand, Stub};
use super::{Lowerer, Value};
use crate::device::Limit;
use crate::essl::names;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::Slot;
use crate::{Stage, limits};

/// The variables and functions that emulation has declared in a stage.
#[derive(Default)]
pub(super) struct Declared {
    filters: rustc_hash::FxHashMap<u32, filtering::FilterFunction>,
    depth: depth_clamp::DepthVariables,
    turns: turns::TurnVariables,
    words: Option<Variable>,
}

impl Lowerer<'_> {
    /// Runs before any of the shader's own code.
    pub(super) fn begin_emulation(&mut self) {
        self.declare_clamped_depth();
        self.begin_turn();
    }

    /// Runs once the outputs have their values.
    pub(super) fn finish_emulation(&mut self) {
        self.finish_turn();
        if self.module.stage == Stage::Fragment {
            self.write_clamped_depth();
            self.count_samples();
        }
    }

    /// The uniforms of emulation's that Vulkan's block needs in this stage.
    pub(super) fn emulation_uniforms(&self) -> impl Iterator<Item = DriverUniform> + use<> {
        let emulation = &self.state.emulation;
        let wanted = [
            (emulation.blends(), DriverUniform::BlendColor),
            (emulation.depth_clamp, DriverUniform::DepthClamp),
            (emulation.filters(), DriverUniform::LevelRange),
        ];
        wanted.into_iter().filter_map(|(is_wanted, uniform)| is_wanted.then_some(uniform))
    }

    /// A varying of emulation's own, in the first location that the program leaves free.
    fn added_varying(&mut self, class: StorageClass, name: &str, ty: Type) -> Variable {
        let last = self.program.stages.iter().find(|stage| stage.feeds_rasterizer);
        let location = last.map_or(0, |last| last.locations_used()[1]);
        let qualifiers = if ty == Type::FLOAT { Qualifiers::empty() } else { Qualifiers::FLAT };
        let slot = Slot { name: format!("{}{name}", names::PREFIX), location, qualifiers, ..Slot::default() };
        self.located_variable(class, &slot, ty)
    }

    fn load_global(&mut self, variable: Variable, ty: Type) -> Term {
        let pointer = self.leaf(Leaf::Global(variable));
        self.loaded(pointer, ty)
    }

    fn store_global(&mut self, variable: Variable, value: impl Into<Formula>) {
        let (value, pointer) = (self.term(value), self.leaf(Leaf::Global(variable)));
        self.store_pointer(pointer, value.0);
    }

    /// Points to a word of the storage block that counts samples or keeps turns.
    fn own_word(&mut self, index: impl Into<Formula>) -> Value {
        let block = self.emulated.words.unwrap_or_else(|| {
            let word = self.naga_type(Type::UINT);
            let patch = ArrayPatch { stride: Some(4), is_runtime_sized: true };
            let words = self.array_type(word, limits::TYPE_COMPONENTS as u32, patch);
            let member = MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(0))] };
            let ty = self.struct_type(Some(format!("{}Words", names::PREFIX)), true, vec![(words, member)]);
            self.spend_own(Limit::StorageBlocks, 1, "glslate's own block");
            let binding = smallvec![(Decoration::Binding, Some(self.state.emulation.storage_binding))];
            self.add_global(ty, StorageClass::StorageBuffer, None, binding)
        });
        self.emulated.words = Some(block);
        let (index, block) = (self.term(index), self.leaf(Leaf::Global(block)));
        let base = self.part(block, 0);
        self.add(naga::Expression::Access { base, index: index.0 })
    }

    fn change_own_word(&mut self, op: Op, index: impl Into<Formula>, value: impl Into<Formula>) {
        let (pointer, value) = (self.own_word(index), self.term(value));
        let mut operands = self.atomic_operands(&[value.operand()]);
        let target = self.load_pointer(pointer);
        operands.insert(0, self.typed(target, Type::UINT));
        self.stub_value(Stub::new(op).taking(FirstOperand::Pointer), Type::UINT, &operands);
    }
}
