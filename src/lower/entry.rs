//! The entry point: what runs before `main`'s own statements, and the stage's execution model and modes.

use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel};

use super::Lowerer;
use super::statement::Flow;
use crate::Stage;
use crate::arena::{Id, List};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{DepthLayout, ExpressionKind, Global, Module, Statement, Storage};
use crate::reflect::{Primitive, Spacing};

fn may_return(module: &Module, statements: List<Statement>) -> bool {
    let inside = |statements| crate::limits::recurse(|| may_return(module, statements));
    module.statements[statements].iter().any(|statement| match *statement {
        Statement::Return(_) => true,
        Statement::If { accept, reject, .. } => inside(accept) || inside(reject),
        Statement::Switch(_, cases) => module.cases[cases].iter().any(|case| inside(case.body)),
        Statement::Loop { body, .. } | Statement::DoWhile(body, _) => inside(body),
        _ => false,
    })
}

/// The globals that statements always assign whole, before they can return.
fn always_assigned(module: &Module, statements: List<Statement>) -> Vec<Id<Global>> {
    let before_return =
        (0..statements.len()).map(|index| statements.slice(index, 1)).take_while(|&one| !may_return(module, one));
    let assigned = |one: List<Statement>| {
        let Statement::Evaluate(expression) = module.statements[one][0] else { return None };
        let ExpressionKind::Assign(None, target, _) = module.expressions[expression].kind else { return None };
        if let ExpressionKind::Global(id) = module.expressions[target].kind { Some(id) } else { None }
    };
    before_return.filter_map(assigned).collect()
}

impl Lowerer<'_> {
    pub(super) fn entry_point(&mut self) {
        let (module, stage) = (self.module, self.stage);
        let body = module.functions[stage.main].body.expect("`main` is defined");
        self.dispatches.are_needed =
            stage.live_globals().any(|(_, global)| self.needs_constant_indices(global.ty, global.storage));
        self.patch.is_precise =
            module.has_precise && (!self.is_essl() || self.device.essl == crate::device::EsslVersion::V320);
        if stage.has_overlapping_inputs {
            self.refuse("attributes of different types share a location");
        }
        self.declare_outputs();
        self.declare_distances();
        self.begin_emulation();
        if module.stage == Stage::Fragment {
            self.discard_clipped();
        }
        self.zero_outputs(body.statements);
        for initializer in &module.initializers {
            if stage.variables[initializer.global].is_read {
                let (value, place) = (self.value(initializer.value), self.global_place(initializer.global));
                self.store(&place, value);
            } else {
                self.discard(initializer.value);
            }
        }
        if self.statements(body.statements) == Flow::Continues {
            self.return_statement(None);
        }
        self.zero_large_globals();
        self.inlined_size(self.private_scalars);
        self.describe_stage();
        // naga allows derivatives and `discard` only here. The patch sets the real model.
        self.ir.entry_points.push(naga::EntryPoint {
            name: "main".to_owned(),
            stage: naga::ShaderStage::Fragment,
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function: std::mem::take(&mut self.builder).finish(),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }

    /// Like any variable, an output is zero until it is written.
    fn zero_outputs(&mut self, main: List<Statement>) {
        let (module, stage) = (self.module, self.stage);
        let assigned = always_assigned(module, main);
        for (id, global) in stage.live_globals().filter(|(_, global)| global.storage == Storage::Out) {
            let variable = &stage.variables[id];
            // Other invocations share a control shader's outputs, and an unwritten colour is better left unwritten.
            let is_exempt = module.stage == Stage::TessControl
                || module.stage == Stage::Fragment && variable.ty.is_array() && !variable.is_read;
            let is_whole_value = module.block_name(global).is_none();
            if variable.slot.is_some() && is_whole_value && !is_exempt && (variable.is_read || !assigned.contains(&id))
            {
                let place = self.global_place(id);
                self.store_zero(&place);
            }
        }
    }

    fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.patch.modes.push((mode, SmallVec::from_slice(operands)));
    }

    fn describe_stage(&mut self) {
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
            Stage::Compute => self.mode(ExecutionMode::LocalSize, &reflection.local_size.unwrap_or([1; 3])),
        }
        if !self.stage.captures.is_empty() && !self.is_essl() {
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
        self.mode(ExecutionMode::OutputVertices, &[layout.max_vertices.max(u32::from(!self.is_essl()))]);
    }

    fn fragment_modes(&mut self) {
        let layout = self.module.layout;
        let writes_depth = self.stage.builtin(BuiltinVariable::System(BuiltIn::FragDepth), Storage::Out).is_some();
        // A depth layout is only a promise, and ESSL has no way to make it.
        let promise = match layout.depth.filter(|_| writes_depth && !self.is_essl()) {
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
