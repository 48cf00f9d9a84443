//! `GL_SAMPLES_PASSED`: a fragment that has passed the early tests, and reaches the end, adds one to word 0.

use spirv::{BuiltIn, Op};

use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::reflect::ScalarKind;

impl Lowerer<'_> {
    pub(super) fn count_samples(&mut self) {
        if !self.plan.counts_samples {
            return;
        }
        let one = if self.state.emulation.multisampled {
            // Reading the sample's number makes the shader run for each sample that passed.
            let sample = Term(self.load_system(BuiltIn::SampleId, Type::INT), Type::INT);
            min(sample + 1, 1).to(ScalarKind::Uint)
        } else {
            1u32.into()
        };
        let (words, one) = (self.own_words(), self.term(one));
        self.change_word(Op::AtomicIAdd, words, 0, &[one]);
    }
}
