//! Stippled lines and polygons: a fragment is discarded unless its bit of a pattern is set.

use spirv::BuiltIn;

use crate::Stage;
use crate::emulation::Stipple;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::reflect::ScalarKind;

const LINE_BITS: i32 = 16;
const POLYGON_SIDE: i32 = 32;

impl Lowerer<'_> {
    /// A shader that writes to memory must not run at all in a gap.
    pub(super) fn stipple_first(&mut self) {
        if self.plan.stores {
            self.discard_gaps();
        }
    }

    /// Any other runs to its end, so that the neighbours of a gap keep their derivatives.
    pub(super) fn stipple_last(&mut self) {
        if !self.plan.stores {
            self.discard_gaps();
        }
    }

    fn discard_gaps(&mut self) {
        let Some(stipple) = self.plan.stipple.filter(|_| self.module.stage == Stage::Fragment) else { return };
        let pixel = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        let bits = match stipple {
            Stipple::Lines => self.bits_along_line(pixel),
            Stipple::Polygons => self.bits_in_polygon(pixel),
        };
        self.discard_if(equal(bits & 1, 0));
    }

    /// The pattern, with this fragment's bit lowest.
    fn bits_along_line(&mut self, pixel: Term) -> Formula {
        let line = self.driver_uniform(DriverUniform::LineStipple);
        let line = self.loaded(line, Type::VEC4);
        let count = floor(dot(pixel.first(2), line.first(2)) + line.lane(2)).to(ScalarKind::Int);
        line.lane(3).to(ScalarKind::Int) >> (count & (LINE_BITS - 1))
    }

    /// The same, of the fragment's row.
    fn bits_in_polygon(&mut self, pixel: Term) -> Formula {
        let cell = self.term(pixel.first(2).to(ScalarKind::Int) & (POLYGON_SIDE - 1));
        let [vector, lane] = [cell.lane(1) >> 2, cell.lane(1) & 3].map(|index| self.term(index));
        let rows = self.driver_uniform(DriverUniform::PolygonStipple);
        let four_rows = self.add(naga::Expression::Access { base: rows, index: vector.0 });
        let four_rows = self.loaded(four_rows, Type::Vector(ScalarKind::Int, 4));
        let row = self.add(naga::Expression::Access { base: four_rows.0, index: lane.0 });
        Term(row, Type::INT) >> cell.lane(0)
    }
}
