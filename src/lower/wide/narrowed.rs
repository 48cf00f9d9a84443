//! The shader's view of a variable that the linker has [narrowed](crate::link::narrow) to 32-bit words.

use smallvec::SmallVec;
use spirv::Op;

use crate::glsl::builtins::AtomicOperation;
use crate::glsl::types::{Contents, Type};
use crate::lower::builtin::atomic_op;
use crate::lower::formula::{Formula, Operations, Term, differs, join, max, min};
use crate::lower::place::{Base, Index, Place};
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind::{Bool, Int, Uint};

const WORD_BYTES: u32 = 4;

/// Where a place of the declared type lies.
#[derive(Clone)]
pub(in crate::lower) struct Narrowed {
    /// The same part of the narrowed variable or, with an offset, the part that holds this one.
    holder: Place,
    offset: Option<Offset>,
}

/// A position among the words of a vector, an array of vectors or a block of words. It is the sum of three.
#[derive(Clone, Copy, Default)]
struct Offset {
    known_words: u32,
    computed_vectors: Option<Term>,
    computed_words: Option<Term>,
    /// For the column of a row-major matrix, the words from one component to the next.
    step: Option<u32>,
}

fn plus(earlier: Option<Term>, more: impl Into<Formula>) -> Formula {
    match earlier {
        Some(earlier) => earlier + more,
        None => more.into(),
    }
}

fn scalar_words(ty: Type) -> u32 {
    ty.kind().map_or(1, |kind| kind.words())
}

impl Place {
    /// The part of the narrowed variable that is this one, or holds it.
    pub(in crate::lower) fn holder(&self) -> &Self {
        self.narrowed.as_ref().map_or(self, |narrowed| &narrowed.holder)
    }

    /// Whether it is a scalar or a vector whose words lie side by side in a narrowed variable.
    pub(in crate::lower) fn is_run_of_words(&self) -> bool {
        let Some(offset) = self.narrowed.as_ref().and_then(|narrowed| narrowed.offset) else { return false };
        matches!(self.ty, Type::Scalar(_) | Type::Vector(..)) && offset.step.is_none()
    }

    fn offset(&self) -> Offset {
        self.narrowed.as_ref().and_then(|narrowed| narrowed.offset).unwrap_or_default()
    }
}

impl Lowerer<'_> {
    /// A part of a narrowed variable, as the type that it was declared with.
    pub(in crate::lower) fn as_declared(&mut self, holder: Place, ty: Type) -> Place {
        let contents = self.types.contents(ty);
        if !contents.intersects(Contents::NARROWED) {
            return holder;
        }
        let is_block_of_words = contents.is_block_of_words() && holder.memory.is_some();
        let has_same_parts = match ty {
            Type::Array(_) => self.types.part_count(ty) == self.types.part_count(holder.ty),
            Type::Struct(_) => !is_block_of_words,
            _ => false,
        };
        Place {
            memory: holder.memory.filter(|_| is_block_of_words),
            resource: holder.resource.clone(),
            is_read_only: holder.is_read_only,
            narrowed: Some(Box::new(Narrowed { holder, offset: (!has_same_parts).then(Offset::default) })),
            ..Place::new(Base::Nothing, ty)
        }
    }

    /// The type of the vectors that hold the words. Those of a `std430` block are single words.
    fn holding_vector(&self, holder: &Place) -> Type {
        self.types.innermost(self.types.members(holder.ty).first().map_or(holder.ty, |member| member.ty))
    }

    pub(in crate::lower) fn narrowed_part(&mut self, whole: Place, index: Index) -> Place {
        let position = if let Index::Constant(position) = index { position } else { 0 };
        let (types, ty) = (self.types, self.types.part(whole.ty, position));
        let Narrowed { holder, offset } = *whole.narrowed.expect("the caller has looked");
        let Some(mut offset) = offset else {
            let part = self.part_place(holder, index);
            return self.as_declared(part, ty);
        };
        let (width, mut memory) = (u32::from(self.holding_vector(&holder).rows()), whole.memory);
        let stride = match (whole.ty, whole.memory) {
            (Type::Vector(..), _) => offset.step.take().unwrap_or(scalar_words(ty)),
            (_, None) => u32::from(ty.columns()) * (2 * u32::from(ty.rows())).next_multiple_of(width),
            (Type::Array(_), Some(layout)) => layout.array_stride(types, ty) / WORD_BYTES,
            (Type::Matrix { .. }, Some(layout)) => {
                let apart = layout.matrix_stride(types, whole.ty).expect("it is a matrix") / WORD_BYTES;
                offset.step = layout.row_major.then_some(apart);
                if layout.row_major { scalar_words(ty) } else { apart }
            }
            (_, Some(layout)) => {
                let members = types.members(whole.ty);
                offset.known_words += layout.member_offsets(types, members)[position as usize] / WORD_BYTES;
                memory = Some(layout.of_member(&members[position as usize]));
                0
            }
        };
        match index {
            Index::Constant(_) => offset.known_words = offset.known_words.wrapping_add(position.wrapping_mul(stride)),
            Index::Computed(value, ty) => {
                let (sum, step) = match stride.is_multiple_of(width) {
                    true => (&mut offset.computed_vectors, stride / width),
                    false => (&mut offset.computed_words, stride),
                };
                *sum = Some(self.term(plus(*sum, Term(value, ty).to(Uint) * step)));
            }
        }
        let narrowed = Some(Box::new(Narrowed { holder, offset: Some(offset) }));
        Place { ty, memory, narrowed, ..whole }
    }

    /// The vector that has a place's word, and which of its components that is.
    fn locate_word(&mut self, place: &Place, word: u32) -> (Place, Index) {
        let (mut vectors, offset) = (place.holder().clone(), place.offset());
        let (width, known) = (u32::from(self.holding_vector(&vectors).rows()), offset.known_words.wrapping_add(word));
        let mut computed = |formula| Index::Computed(self.term(formula).0, Type::UINT);
        let (vector, lane) = match (offset.computed_vectors, offset.computed_words) {
            (None, None) => (Index::Constant(known / width), Index::Constant(known % width)),
            (Some(vectors), None) => (computed(vectors + known / width), Index::Constant(known % width)),
            (vectors, Some(words)) => {
                let whole = (words + known) / width;
                (computed(plus(vectors, whole.clone())), computed(words + known - whole * width))
            }
        };
        if matches!(vectors.ty, Type::Struct(_)) {
            vectors = self.part_place(vectors, Index::Constant(0));
        }
        (if vectors.ty.is_array() { self.part_place(vectors, vector) } else { vectors }, lane)
    }

    fn word_place(&mut self, place: &Place, word: u32) -> Place {
        let (vector, lane) = self.locate_word(place, word);
        if vector.ty.is_scalar() { vector } else { self.part_place(vector, lane) }
    }

    /// Whole vectors if a run of words is just those, and otherwise each word.
    fn pieces(&mut self, place: &Place) -> SmallVec<[Place; 2]> {
        let (width, offset) = (u32::from(self.holding_vector(place.holder()).rows()), place.offset());
        let count = self.types.components(place.ty) as u32;
        if offset.computed_words.is_none() && offset.known_words.is_multiple_of(width) && count.is_multiple_of(width) {
            (0..count).step_by(width as usize).map(|word| self.locate_word(place, word).0).collect()
        } else {
            (0..count).map(|word| self.word_place(place, word)).collect()
        }
    }

    pub(in crate::lower) fn load_words(&mut self, place: &Place) -> Value {
        let mut words = Vec::new();
        for piece in self.pieces(place) {
            let value = Term(self.load(&piece), piece.ty);
            words.extend((0..piece.ty.rows()).map(|lane| value.lane(lane)));
        }
        match place.ty.kind().expect("a run of words is made of numbers") {
            kind if kind.is_wide() => {
                let scalars: Vec<Value> = words.chunks(2).map(|pair| self.term(join(pair.to_vec())).0).collect();
                self.vector_of(place.ty, &scalars)
            }
            Bool => self.term(differs(join(words), 0u32)).0,
            kind => self.with_bits_as(join(words), kind).0,
        }
    }

    fn words_of(&mut self, value: Term) -> Vec<Formula> {
        if !value.1.is_wide() {
            let bits = if value.kind() == Bool { self.term(value.to(Uint)) } else { self.with_bits_as(value, Uint) };
            return (0..value.1.rows()).map(|lane| bits.lane(lane)).collect();
        }
        let scalars = (0..value.1.rows()).map(|lane| self.swizzle(value.0, value.1, &[lane]));
        scalars.flat_map(|scalar| [0, 1].map(|half| Term(scalar, Type::WORD_PAIR).lane(half))).collect()
    }

    pub(in crate::lower) fn store_words(&mut self, place: &Place, value: Value) {
        let mut words = self.words_of(Term(value, place.ty)).into_iter();
        for piece in self.pieces(place) {
            let value = self.term(join(words.by_ref().take(piece.ty.rows().into())));
            self.store(&piece, value.0);
        }
    }

    /// The length of the array that ends a block of words, from that of the block.
    pub(in crate::lower) fn length_in_words(&mut self, array: &Place, vectors: Term) -> Value {
        let words = vectors * i32::from(self.holding_vector(array.holder()).rows());
        let memory = array.memory.expect("a block has a layout");
        let stride = memory.array_stride(self.types, self.types.part(array.ty, 0)) / WORD_BYTES;
        self.term(max(words - array.offset().known_words.cast_signed(), 0) / stride.cast_signed()).0
    }

    /// An atomic function on an integer in a block of words.
    pub(in crate::lower) fn atomic_in_words(
        &mut self,
        operation: AtomicOperation,
        place: &Place,
        data: &[Term],
    ) -> Value {
        let Base::Pointer(pointer) = self.word_place(place, 0).base else {
            unreachable!("a stage that stores has the block")
        };
        let old = match (operation, place.ty) {
            (AtomicOperation::Min, Type::INT) => self.update_signed_word(pointer, |old| min(old, data[0])),
            (AtomicOperation::Max, Type::INT) => self.update_signed_word(pointer, |old| max(old, data[0])),
            _ => {
                let words: Vec<Term> = data.iter().map(|&operand| self.term(operand.to(Uint))).collect();
                self.change_word_at(atomic_op(operation, false), pointer, &words)
            }
        };
        self.with_bits_as(old, data[0].kind()).0
    }

    /// ESSL takes a word's sign from its declaration, so this exchanges until no other invocation has come between.
    fn update_signed_word(&mut self, pointer: Value, change: impl FnOnce(Formula) -> Formula) -> Term {
        let guess = self.term(0u32);
        let seen = self.variable_with(guess.operand());
        self.forever(|lowerer| {
            let expected = lowerer.loaded(seen, Type::UINT);
            let wanted = lowerer.term(change(expected.to(Int)).to(Uint));
            let found = lowerer.change_word_at(Op::AtomicCompareExchange, pointer, &[expected, wanted]);
            let has_failed = lowerer.term(differs(found, expected));
            lowerer.break_unless(has_failed.0);
            lowerer.store_pointer(seen, found.0);
        });
        self.loaded(seen, Type::UINT)
    }
}
