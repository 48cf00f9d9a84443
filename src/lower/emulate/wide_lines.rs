//! Wide lines, on a device whose own are one pixel wide. The added geometry stage makes each a parallelogram.

use spirv::StorageClass;

use super::varyings::Added;
use crate::emulation::Smoothing;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::reflect::ScalarKind;

impl Lowerer<'_> {
    /// That stage has no uniforms, so it is told how far a line reaches from its middle, in normalised coordinates.
    pub(super) fn pass_line_reach(&mut self) {
        if !self.plan.widens_lines || !self.stage.feeds_rasterizer {
            return;
        }
        let output = self.added_varying(StorageClass::Output, Added::Reach, Type::Vector(ScalarKind::Float, 2));
        let [width, viewport] = [DriverUniform::LineWidth, DriverUniform::Viewport].map(|own| self.driver_uniform(own));
        let (width, viewport) = (self.loaded(width, Type::FLOAT), self.loaded(viewport, Type::VEC4));
        // A smooth line fades out over half a pixel on each side, and its width is not measured along an axis.
        let pixels = match self.plan.smoothing {
            Some(Smoothing::Lines) => (width + 1.0) * std::f32::consts::SQRT_2 + 1.0,
            _ => max(floor(width + 0.5), 1.0),
        };
        self.store_global(output, pixels / viewport.lanes(&[2, 3]));
    }
}
