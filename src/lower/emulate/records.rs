//! Moves values between variables and the [records](crate::emulation::Record) of a draw whose stores are moved.

use smallvec::smallvec;
use spirv::Decoration;

use super::sampled_storage::RECORDS_SLOT;
use super::words::Words;
use crate::device::Spender;
use crate::glsl::types::Type;
use crate::link::effects::records::{Kept, Records, Region};
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::patch::Decorations;
use crate::lower::place::{Index, Place};
use crate::lower::resources::Variable;
use crate::reflect::ScalarKind;

impl<'a> Lowerer<'a> {
    pub(super) fn record_layout(&self) -> &'a Records {
        &self.program.effects().records
    }

    fn records_block(&mut self) -> Variable {
        let known = self.emulated.records;
        let block = known.unwrap_or_else(|| match self.is_pass() {
            true => self.block_of_words(Words::Records, Type::UINT, Decorations::new()),
            false => self.block_of_words(Words::Replayed, Type::UINT, smallvec![(Decoration::NonWritable, None)]),
        });
        *self.emulated.records.insert(block)
    }

    pub(super) fn record_word(&mut self, index: impl Into<Formula>) -> Term {
        if !self.is_pass() && !self.target.conventions.descriptor_sets {
            return self.fetch_word(Spender::Own("glslate's records"), RECORDS_SLOT, index.into());
        }
        let block = self.records_block();
        let pointer = self.word_in(block, index);
        self.loaded(pointer, Type::UINT)
    }

    pub(super) fn set_record_word(&mut self, index: impl Into<Formula>, word: impl Into<Formula>) {
        let (block, word) = (self.records_block(), self.term(word));
        let pointer = self.word_in(block, index);
        self.store_pointer(pointer, word.0);
    }

    /// Gives a scalar or a vector the words from `start + first` on.
    pub(super) fn fill_vector(&mut self, vector: &Place, start: Term, first: u32) {
        let words = (first..first + u32::from(vector.ty.rows())).map(|word| self.record_word(start + word).into());
        let mut words: Vec<Formula> = words.collect();
        let bits = if words.len() == 1 { words.remove(0) } else { join(words) };
        let kind = vector.ty.kind().expect("an input is made of numbers");
        let value = self.with_bits_as(bits, kind);
        self.store(vector, value.0);
    }

    /// The vectors of a place that fit in a kept output, each with its first word. An input may be a longer array.
    fn kept_vectors(&mut self, place: Place, kept: Kept) -> Vec<(Place, u32)> {
        let (mut vectors, mut end) = (Vec::new(), kept.word);
        self.list_vectors(place, &mut vectors);
        let placed = vectors.into_iter().map(|vector| {
            let first = end;
            end += u32::from(vector.ty.rows());
            (vector, first)
        });
        placed.take_while(|&(_, first)| first < kept.word + kept.words).collect()
    }

    /// `element` is the first word of an element of the output's region.
    pub(super) fn fill_from_kept(&mut self, place: Place, kept: Kept, element: Term) {
        for (vector, word) in self.kept_vectors(place, kept) {
            self.fill_vector(&vector, element, word);
        }
    }

    fn output_place(&mut self, kept: Kept, vertex: Option<Term>) -> Place {
        let whole = self.global_place(kept.output);
        vertex.into_iter().fold(whole, |whole, vertex| self.part_place(whole, Index::Computed(vertex.0, vertex.1)))
    }

    /// Writes the stage's outputs to an element of their region. A control shader's are those of one `vertex`.
    pub(super) fn keep_outputs(&mut self, region: &Region, element: Formula, vertex: Option<Term>) {
        let element = self.term(element);
        for &kept in &region.kept {
            let place = self.output_place(kept, vertex);
            for (vector, first) in self.kept_vectors(place, kept) {
                let value = Term(self.load(&vector), vector.ty);
                let bits = self.with_bits_as(value, ScalarKind::Uint);
                for lane in 0..vector.ty.rows() {
                    let word = if vector.ty.is_scalar() { bits.into() } else { bits.lane(lane) };
                    self.set_record_word(element + (first + u32::from(lane)), word);
                }
            }
        }
    }

    /// The reverse of [`Self::keep_outputs`].
    pub(super) fn restore_outputs(&mut self, region: &Region, element: Formula, vertex: Option<Term>) {
        let element = self.term(element);
        for &kept in &region.kept {
            let place = self.output_place(kept, vertex);
            self.fill_from_kept(place, kept, element);
        }
    }

    /// The first word of what one invocation of a geometry stage emits.
    pub(super) fn emitted_by(&mut self, record: Term, invocation: Formula) -> Term {
        let layout = self.record_layout();
        self.term(record + layout.emitted.first + invocation * layout.invocation_words(self.stage))
    }
}
