//! Antialiased points and lines: alpha is scaled by the share of the pixel that the primitive covers.

use spirv::{BuiltIn, StorageClass};

use super::varyings::Added;
use crate::Stage;
use crate::device::Limit;
use crate::emulation::Smoothing;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::resources::Variable;
use crate::reflect::ScalarKind;

const VEC2: Type = Type::Vector(ScalarKind::Float, 2);
const VEC3: Type = Type::Vector(ScalarKind::Float, 3);

#[derive(Clone, Copy, Default)]
pub(super) struct SmoothingVariables {
    /// The x, y and w of a vertex. A fragment gets those of the nearest place on the line's middle.
    line_position: Option<Variable>,
    coverage: Option<Variable>,
}

impl Lowerer<'_> {
    /// This comes first, where derivatives are sure to be defined.
    pub(super) fn begin_smoothing(&mut self) {
        let Some(smoothing) = self.plan.smoothing else { return };
        if smoothing == Smoothing::Lines && self.stage.feeds_rasterizer {
            self.emulated.smoothing.line_position = Some(self.added_varying(StorageClass::Output, Added::Line, VEC3));
        }
        if self.module.stage != Stage::Fragment {
            return;
        }
        let (width, distance) = match smoothing {
            Smoothing::Points => self.place_in_point(),
            Smoothing::Lines => self.place_in_line(),
        };
        let coverage = self.private_scalar(Type::FLOAT);
        self.store_global(coverage, clamp((width + 1.0) * 0.5 - distance, 0.0, min(width, 1.0)));
        self.emulated.smoothing.coverage = Some(coverage);
    }

    /// The point's size, and the fragment's distance from its centre.
    fn place_in_point(&mut self) -> (Term, Formula) {
        let coordinate = Term(self.load_system(BuiltIn::PointCoord, VEC2), VEC2);
        let size = self.term(Formula::from(1.0) / abs(dfdx(coordinate.lane(0))));
        (size, length(coordinate - 0.5) * size)
    }

    /// The line's width, and the fragment's distance from its middle.
    fn place_in_line(&mut self) -> (Term, Formula) {
        self.spend_own(Limit::InputComponents, 3, "the middle of a smooth line");
        let input = self.added_varying(StorageClass::Input, Added::Line, VEC3);
        let (clip, viewport) = (self.load_global(input, VEC3), self.driver_uniform(DriverUniform::Viewport));
        let viewport = self.loaded(viewport, Type::VEC4);
        let share = clip.first(2) / clip.lane(2) * 0.5 + 0.5;
        let middle = self.term(share * viewport.lanes(&[2, 3]) + viewport.first(2));
        let [across, up] = [dfdx(middle), dfdy(middle)].map(|step| self.term(step));
        let along = self.term(choose(less(dot(across, across), dot(up, up)), up, across));
        let pixel = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        let away = self.term(pixel.first(2) - middle);
        let area = abs(away.lane(0) * along.lane(1) - away.lane(1) * along.lane(0));
        let width = self.driver_uniform(DriverUniform::LineWidth);
        (self.loaded(width, Type::FLOAT), area / max(length(along), f32::MIN_POSITIVE))
    }

    pub(in crate::lower) fn publish_line_position(&mut self, position: Option<Variable>) {
        if let Some((output, position)) = self.emulated.smoothing.line_position.zip(position) {
            let position = self.load_global(position, Type::VEC4);
            self.store_global(output, position.lanes(&[0, 1, 3]));
        }
    }

    pub(in crate::lower) fn smoothed(&mut self, color: Term) -> Term {
        let Some(coverage) = self.emulated.smoothing.coverage.filter(|_| color.kind().is_real()) else { return color };
        let coverage = self.load_global(coverage, Type::FLOAT);
        self.term(join([color.first(3), color.lane(3) * coverage]))
    }

    pub(super) fn discard_uncovered(&mut self) {
        if let Some(coverage) = self.emulated.smoothing.coverage {
            let coverage = self.load_global(coverage, Type::FLOAT);
            self.discard_if(at_most(coverage, 0.0));
        }
    }
}
