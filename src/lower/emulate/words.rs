//! Storage blocks of emulation's own, each of which is one array of words.

use smallvec::smallvec;
use spirv::{Decoration, Op, StorageClass};

use crate::device::Limit;
use crate::emulation::OwnResource;
use crate::glsl::types::Type;
use crate::limits;
use crate::lower::builder::Leaf;
use crate::lower::formula::{Formula, Term};
use crate::lower::patch::{ArrayPatch, Decorations, MemberPatch};
use crate::lower::resources::{Variable, descriptor_at};
use crate::lower::stub::{FirstOperand, Stub};
use crate::lower::{Lowerer, Value};
use crate::names;

/// What a block is for.
#[derive(Clone, Copy)]
pub(in crate::lower) enum Words {
    /// Turns and counting.
    Own,
    /// The inputs of a stage that runs as a compute shader. It takes the place of the block for turns.
    Records,
    /// On Vulkan, the same records as a stage of the draw reads them.
    Replayed,
    /// In ESSL, its binding point is `number` after that of the block for turns.
    BufferImage { slot: u32, number: u32 },
    /// On Vulkan, the buffer of transform feedback with this number.
    Captures(u32),
}

impl Lowerer<'_> {
    fn name_and_binding(&mut self, purpose: Words) -> (String, Decorations) {
        let (has_sets, first) = (self.target.conventions.descriptor_sets, self.state.emulation.storage_binding);
        let binding_point = |number: u32| smallvec![(Decoration::Binding, Some(first + number))];
        match purpose {
            Words::Own if has_sets => ("Turns".to_owned(), self.own_binding(OwnResource::Turns)),
            Words::Records if has_sets => ("Records".to_owned(), self.own_binding(OwnResource::Records)),
            Words::Replayed => ("Records".to_owned(), self.own_binding(OwnResource::ReplayedRecords)),
            Words::Own | Words::Records => ("Words0".to_owned(), binding_point(0)),
            Words::BufferImage { slot, .. } if has_sets => (format!("Image{slot}"), descriptor_at(slot)),
            Words::BufferImage { number, .. } => (format!("Words{number}"), binding_point(number)),
            Words::Captures(buffer) => {
                (format!("Captures{buffer}"), self.own_binding(OwnResource::CaptureBuffer(buffer)))
            }
        }
    }

    pub(in crate::lower) fn block_of_words(
        &mut self,
        purpose: Words,
        word: Type,
        mut decorations: Decorations,
    ) -> Variable {
        let (name, binding) = self.name_and_binding(purpose);
        let word = self.naga_type(word);
        let patch = ArrayPatch { stride: Some(4), is_runtime_sized: true };
        let words = self.array_type(word, limits::TYPE_COMPONENTS as u32, patch);
        let member = MemberPatch { name: None, decorations: smallvec![(Decoration::Offset, Some(0))] };
        let ty = self.struct_type(Some(format!("{}{name}", names::PREFIX)), true, vec![(words, member)]);
        self.spend_own(Limit::StorageBlocks, 1, "glslate's own block");
        decorations.extend(binding);
        self.add_global(ty, StorageClass::StorageBuffer, None, decorations)
    }

    /// The block that counts samples or keeps turns.
    pub(super) fn own_words(&mut self) -> Variable {
        let block =
            self.emulated.words.unwrap_or_else(|| self.block_of_words(Words::Own, Type::UINT, Decorations::new()));
        *self.emulated.words.insert(block)
    }

    /// A pointer.
    pub(in crate::lower) fn word_in(&mut self, block: Variable, index: impl Into<Formula>) -> Value {
        let (index, block) = (self.term(index), self.leaf(Leaf::Global(block)));
        let base = self.part(block, 0);
        self.add(naga::Expression::Access { base, index: index.0 })
    }

    /// Runs an atomic instruction, and gives the word as it was.
    pub(super) fn change_word(&mut self, op: Op, block: Variable, index: impl Into<Formula>, data: &[Term]) -> Term {
        let pointer = self.word_in(block, index);
        self.change_word_at(op, pointer, data)
    }

    pub(in crate::lower) fn change_word_at(&mut self, op: Op, pointer: Value, data: &[Term]) -> Term {
        let ty = data[0].1;
        let mut operands = self.atomic_operands(&Vec::from_iter(data.iter().map(|term| term.operand())));
        let target = self.load_pointer(pointer);
        operands.insert(0, self.typed(target, ty));
        Term(self.stub_value(Stub::new(op).taking(FirstOperand::Pointer), ty, &operands), ty)
    }
}
