//! A border colour, on a device whose samplers have only a few. The driver's sampler clamps to the edge, and the
//! shader puts the colour in place of each texel that it took from outside.

use crate::emulation::OwnUniform;
use crate::glsl::builtins::textures::Role;
use crate::lower::Lowerer;
use crate::lower::formula::*;
use crate::lower::lookup::Lookup;
use crate::reflect::ScalarKind;

impl Lowerer<'_> {
    /// `texel` was taken at `position`, which is a texel's centre in normalised coordinates.
    pub(in crate::lower) fn bordered(&mut self, lookup: &Lookup, position: Term, texel: Term) -> Term {
        let axes = (0..lookup.shape.axes()).filter(|&axis| lookup.sampling.border_axes[usize::from(axis)]);
        let distances = axes.map(|axis| abs(position.lane(axis) - 0.5));
        let Some(from_middle) = distances.reduce(max) else { return texel };
        let border = self.border(lookup);
        self.term(choose(less(0.5, from_middle), border, texel))
    }

    fn border(&mut self, lookup: &Lookup) -> Term {
        let words = self.load_own_uniform(OwnUniform::BorderColor(lookup.slot));
        let Some(reference) = lookup.get(Role::Reference).map(Term::from) else {
            return self.with_bits_as(words, lookup.shape.texel);
        };
        // Only the driver knows the comparison, so it gives the three results after the depth.
        let border = self.with_bits_as(words, ScalarKind::Float);
        let [depth, if_less, if_equal, if_greater] = [0, 1, 2, 3].map(|lane| border.lane(lane));
        let otherwise = choose(equal(reference, depth.clone()), if_equal, if_greater);
        self.term(choose(less(reference, depth), if_less, otherwise))
    }
}
