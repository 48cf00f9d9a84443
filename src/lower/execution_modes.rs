//! The stage's execution model and modes.

use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel};

use super::Lowerer;
use crate::Stage;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{DepthLayout, Storage};
use crate::reflect::{Primitive, Spacing};

impl Lowerer<'_> {
    fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.patch.modes.push((mode, SmallVec::from_slice(operands)));
    }

    pub(super) fn describe_stage(&mut self) {
        if self.is_pass() {
            return self.describe_pass();
        }
        let reflection = &self.program.reflection;
        let (model, capability) = match self.module.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        };
        self.patch.model = Some(model);
        self.patch.require(capability);
        match self.module.stage {
            Stage::Vertex => {}
            Stage::TessControl => self.mode(ExecutionMode::OutputVertices, reflection.patch_vertices.as_slice()),
            Stage::TessEvaluation => self.tessellation_modes(),
            Stage::Geometry => self.geometry_modes(),
            Stage::Fragment => self.fragment_modes(),
            Stage::Compute => self.mode(ExecutionMode::LocalSize, &self.group.size()),
        }
        if !self.stage.captures.is_empty() && self.target.conventions.captures_by_decoration {
            self.patch.require(Capability::TransformFeedback);
            self.mode(ExecutionMode::Xfb, &[]);
        }
    }

    fn tessellation_modes(&mut self) {
        let layout = self.program.reflection.tessellation.expect("the linker checked the layout");
        let spacing = match layout.spacing {
            Spacing::Equal => ExecutionMode::SpacingEqual,
            Spacing::FractionalEven => ExecutionMode::SpacingFractionalEven,
            Spacing::FractionalOdd => ExecutionMode::SpacingFractionalOdd,
        };
        let order = if layout.clockwise { ExecutionMode::VertexOrderCw } else { ExecutionMode::VertexOrderCcw };
        let points = layout.point_mode.then_some(ExecutionMode::PointMode);
        [input_mode(layout.primitive), spacing, order].into_iter().chain(points).for_each(|mode| self.mode(mode, &[]));
    }

    fn geometry_modes(&mut self) {
        let layout = self.program.reflection.geometry.expect("the linker checked the layout");
        let output = match layout.output {
            Primitive::Points => ExecutionMode::OutputPoints,
            Primitive::LineStrip => ExecutionMode::OutputLineStrip,
            _ => ExecutionMode::OutputTriangleStrip,
        };
        self.mode(input_mode(layout.input), &[]);
        self.mode(ExecutionMode::Invocations, &[layout.invocations]);
        self.mode(output, &[]);
        let least = if self.target.features.empty_geometry_output { 0 } else { 1 };
        self.mode(ExecutionMode::OutputVertices, &[layout.max_vertices.max(least)]);
    }

    fn fragment_modes(&mut self) {
        let layout = self.module.layout;
        let writes_depth = self.stage.builtin(BuiltinVariable::System(BuiltIn::FragDepth), Storage::Out).is_some();
        // A depth layout is only a promise, and ESSL has no way to make it.
        let promise = match layout.depth.filter(|_| writes_depth && self.target.features.depth_layouts) {
            Some(DepthLayout::Greater) => Some(ExecutionMode::DepthGreater),
            Some(DepthLayout::Less) => Some(ExecutionMode::DepthLess),
            Some(DepthLayout::Unchanged) => Some(ExecutionMode::DepthUnchanged),
            Some(DepthLayout::Any) | None => None,
        };
        let modes = [
            Some(ExecutionMode::OriginUpperLeft),
            self.plan.early_tests.then_some(ExecutionMode::EarlyFragmentTests),
            writes_depth.then_some(ExecutionMode::DepthReplacing),
            promise,
        ];
        modes.into_iter().flatten().for_each(|mode| self.mode(mode, &[]));
    }
}

fn input_mode(primitive: Primitive) -> ExecutionMode {
    match primitive {
        Primitive::Points => ExecutionMode::InputPoints,
        Primitive::Lines | Primitive::LineStrip => ExecutionMode::InputLines,
        Primitive::LinesAdjacency => ExecutionMode::InputLinesAdjacency,
        Primitive::Triangles | Primitive::TriangleStrip => ExecutionMode::Triangles,
        Primitive::TrianglesAdjacency => ExecutionMode::InputTrianglesAdjacency,
        Primitive::Quads => ExecutionMode::Quads,
        Primitive::Isolines => ExecutionMode::Isolines,
    }
}
