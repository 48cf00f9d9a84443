//! The entry point: the steps that lower a stage, and their order.

use super::Lowerer;
use super::statement::Flow;
use crate::Stage;
use crate::glsl::tree::{Storage, Traits};
use crate::link::effects::Piece;

impl Lowerer<'_> {
    /// A step that the target and the GL state have no use for does nothing.
    pub(super) fn entry_point(&mut self) {
        // First, since it decides how any expression is lowered.
        self.survey_stage();
        self.choose_subgroups(!self.is_pass() && !self.group.is_folded());
        self.move_shared_variables();

        if self.is_pass() {
            self.begin_pass();
        } else {
            self.begin_stage();
        }

        if self.own_code() == Flow::Continues {
            self.return_statement(None);
        }

        // Only now is it known which globals are used. The zeroing goes to the start of `main`.
        self.zero_large_globals();
        // After all code has been made, since it counts that code.
        self.inlined_size(self.private_scalars);

        // Last, since it makes all of the above a function that a new `main` calls.
        self.play_work_groups();

        self.describe_stage();
        self.add_entry_point();
    }

    fn own_code(&mut self) -> Flow {
        if self.is_replayed() {
            self.replay();
            return Flow::Continues;
        }
        // An initializer may write an output, so the zeros come first.
        self.unpack_inputs();
        self.zero_outputs();
        self.initialize_globals();
        if self.is_control_pass() {
            // A barrier follows, so `main` must not return from the entry point.
            self.user_call(self.stage.main, &[]);
            return Flow::Continues;
        }
        self.function_body(self.stage.main)
    }

    fn begin_stage(&mut self) {
        // Before any code, since a return or an `EmitVertex` publishes all outputs, wherever it stands.
        self.declare_outputs();
        self.declare_packed_varyings();
        self.declare_distances();

        // Before the shader's own code, so that a fragment which these discard has no effects.
        self.begin_emulation();
        self.unpack_distances();
        self.discard_clipped();
        self.hold_outputs_back();
    }

    fn survey_stage(&mut self) {
        self.check_moved_stores();
        let stage = self.stage;
        self.facts.folds_work_group = self.group.is_folded();
        self.facts.packs_varyings = !stage.packed_inputs.globals.is_empty();
        self.dispatches.are_needed =
            stage.live_globals().any(|(_, global)| self.needs_constant_indices(global.ty, global.storage));
        self.patch.is_precise = self.module.has_precise && self.target.features.precise;
        let captures = &self.program.reflection.captures;
        if stage.feeds_rasterizer && captures.iter().any(|capture| capture.stream != self.program.stream) {
            self.refuse("it records several vertex streams, so it has to be linked for one at a time");
        }
    }

    fn initialize_globals(&mut self) {
        for initializer in &self.module.initializers {
            if self.is_left_out(Piece::Initializer(initializer.global)) {
                continue;
            }
            let is_read = self.stage.variables[initializer.global].is_read;
            if is_read || self.module.expressions[initializer.value].traits.contains(Traits::EFFECTS) {
                self.hoist(initializer.value);
            }
            if is_read {
                let (value, place) = (self.value(initializer.value), self.global_place(initializer.global));
                self.store(&place, value);
            } else {
                self.discard(initializer.value);
            }
        }
    }

    fn add_entry_point(&mut self) {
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
    fn zero_outputs(&mut self) {
        let (module, stage) = (self.module, self.stage);
        let assigned = stage.always_assigned();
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
}
