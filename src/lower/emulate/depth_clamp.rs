//! `GL_DEPTH_CLAMP`. The rasterizer gets a depth that it never clips. The real one travels as a varying, and the
//! fragment shader offsets, clamps and writes it.

use spirv::{BuiltIn, ExecutionMode, StorageClass};

use super::plan::Cut;
use super::varyings::Added;
use crate::Stage;
use crate::device::Limit;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::lower::Lowerer;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::resources::Variable;

/// The bits of a 32-bit float's mantissa.
const MANTISSA_BITS: f32 = 23.0;

#[derive(Clone, Copy, Default)]
pub(super) struct DepthVariables {
    /// The clip-space z.
    varying: Option<Variable>,
    /// The unclamped depth of a fragment, with the polygon offset.
    window: Option<Variable>,
    /// `gl_FragDepth`, unless the shader has its own.
    output: Option<Variable>,
}

impl Lowerer<'_> {
    fn depth_parameters(&mut self, element: u32) -> Term {
        let parameters = self.driver_uniform(DriverUniform::DepthClamp);
        let pointer = self.part(parameters, element);
        self.loaded(pointer, Type::VEC4)
    }

    fn own_fragment_depth(&self) -> Option<Variable> {
        self.variables[self.stage.builtin(BuiltinVariable::System(BuiltIn::FragDepth), Storage::Out)?]
    }

    pub(super) fn declare_clamped_depth(&mut self) {
        if self.plan.depth_clamp != Cut::InFragments {
            return;
        }
        if self.stage.feeds_rasterizer {
            self.emulated.depth.varying = Some(self.added_varying(StorageClass::Output, Added::ClipDepth, Type::FLOAT));
        } else if self.module.stage == Stage::Fragment {
            self.spend_own(Limit::InputComponents, 1, "the depth to clamp");
            self.compute_window_depth();
        }
    }

    /// This comes first, where derivatives are sure to be defined.
    fn compute_window_depth(&mut self) {
        let input = self.added_varying(StorageClass::Input, Added::ClipDepth, Type::FLOAT);
        let (range, offset) = (self.depth_parameters(0), self.depth_parameters(1));
        let position = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        let clip_depth = self.load_global(input, Type::FLOAT);
        let depth = self.term(clip_depth * position.lane(3) * range.lane(0) + range.lane(1));
        let slope = max(abs(dfdx(depth)), abs(dfdy(depth)));
        let float_step = exp2(floor(log2(max(abs(depth), f32::MIN_POSITIVE))) - MANTISSA_BITS);
        let step = choose(less(0.0, offset.lane(2)), offset.lane(2), float_step);
        self.set_window_depth(depth + slope * offset.lane(0) + step * offset.lane(1));
    }

    /// Gives the fragment another depth than the rasterizer's.
    pub(super) fn set_window_depth(&mut self, depth: Formula) {
        if let Some(window) = self.emulated.depth.window {
            return self.store_global(window, depth);
        }
        let ty = self.naga_type(Type::FLOAT);
        let window = self.add_global(ty, StorageClass::Private, None, Default::default());
        self.store_global(window, depth);
        self.emulated.depth.window = Some(window);
        if self.own_fragment_depth().is_none() {
            let output = self.system_variable(BuiltIn::FragDepth, StorageClass::Output, ty, Qualifiers::empty());
            self.emulated.depth.output = Some(output);
            self.patch.modes.push((ExecutionMode::DepthReplacing, Default::default()));
        }
    }

    /// `gl_FragCoord.z`, where the rasterizer's is not the real one.
    pub(in crate::lower) fn emulated_window_depth(&mut self) -> Option<Term> {
        Some(self.load_global(self.emulated.depth.window?, Type::FLOAT))
    }

    pub(super) fn write_clamped_depth(&mut self) {
        let Some(window) = self.emulated_window_depth() else { return };
        let (output, depth) = match (self.emulated.depth.output, self.own_fragment_depth()) {
            (Some(output), _) => (output, window),
            (None, Some(own)) => (own, self.load_global(own, Type::FLOAT)),
            (None, None) => return,
        };
        let range = self.own_depth_range().unwrap_or_else(|| self.depth_parameters(0));
        self.store_global(output, clamp(depth, range.lane(2), range.lane(3)));
    }

    /// The z to give the rasterizer, for a position in the driver's clip space.
    pub(in crate::lower) fn unclipped_depth(&mut self, z: Term, w: Term) -> Term {
        match (self.plan.depth_clamp, self.emulated.depth.varying) {
            (Cut::InFragments, Some(varying)) => {
                self.store_global(varying, z);
                self.term(w * 0.5)
            }
            (Cut::AtVertices, _) => {
                let near = self.depth_parameters(1).lane(3);
                self.term(min(max(z, near * w), w))
            }
            _ => z,
        }
    }
}
