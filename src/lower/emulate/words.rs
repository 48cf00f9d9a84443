//! Storage blocks of emulation's own, each of which is one array of words.

use smallvec::smallvec;
use spirv::{Decoration, Op, StorageClass};

use crate::device::Limit;
use crate::glsl::types::Type;
use crate::limits;
use crate::lower::builder::Leaf;
use crate::lower::formula::{Formula, Term};
use crate::lower::patch::{ArrayPatch, Decorations, MemberPatch};
use crate::lower::resources::Variable;
use crate::lower::stub::{FirstOperand, Stub};
use crate::lower::{Lowerer, Value};
use crate::names;

impl Lowerer<'_> {
    /// `number` counts from [`Emulation::storage_binding`](crate::emulation::Emulation::storage_binding).
    pub(in crate::lower) fn block_of_words(
        &mut self,
        number: u32,
        word: Type,
        mut decorations: Decorations,
    ) -> Variable {
        let word = self.naga_type(word);
        let patch = ArrayPatch { stride: Some(4), is_runtime_sized: true };
        let words = self.array_type(word, limits::TYPE_COMPONENTS as u32, patch);
        let member = MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(0))] };
        let ty = self.struct_type(Some(format!("{}Words{number}", names::PREFIX)), true, vec![(words, member)]);
        self.spend_own(Limit::StorageBlocks, 1, "glslate's own block");
        decorations.push((Decoration::Binding, Some(self.state.emulation.storage_binding + number)));
        self.add_global(ty, StorageClass::StorageBuffer, None, decorations)
    }

    /// The block that counts samples or keeps turns.
    pub(super) fn own_words(&mut self) -> Variable {
        let block = self.emulated.words.unwrap_or_else(|| self.block_of_words(0, Type::UINT, Decorations::new()));
        *self.emulated.words.insert(block)
    }

    /// A pointer.
    pub(super) fn word_in(&mut self, block: Variable, index: impl Into<Formula>) -> Value {
        let (index, block) = (self.term(index), self.leaf(Leaf::Global(block)));
        let base = self.part(block, 0);
        self.add(naga::Expression::Access { base, index: index.0 })
    }

    /// Runs an atomic instruction, and gives the word as it was.
    pub(super) fn change_word(&mut self, op: Op, block: Variable, index: impl Into<Formula>, data: &[Term]) -> Term {
        let (pointer, ty) = (self.word_in(block, index), data[0].1);
        let mut operands = self.atomic_operands(&Vec::from_iter(data.iter().map(|term| term.operand())));
        let target = self.load_pointer(pointer);
        operands.insert(0, self.typed(target, ty));
        Term(self.stub_value(Stub::new(op).taking(FirstOperand::Pointer), ty, &operands), ty)
    }
}
