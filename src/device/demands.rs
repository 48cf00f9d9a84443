//! What a program takes of a device's limits by its layouts, and by what passes between its stages.
//!
//! A driver may pack components tightly and drop what nobody reads, so each count is the least that one could reach.

use rustc_hash::FxHashSet;
use spirv::BuiltIn;

use super::budget::{Spender, Spending};
use super::limits::Limit;
use crate::Stage;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::glsl::words::Qualifiers;
use crate::link::{Linked, LinkedStage, Slot};

/// Adds to what lowering counted in each stage.
pub(super) fn add(program: &Linked, spendings: &mut [Spending]) {
    for (index, stage) in program.stages.iter().enumerate() {
        let (spending, later) = spendings[index..].split_first_mut().expect("each stage has one");
        let mut next = program.stages.get(index + 1).zip(later.first_mut());
        let read = next.as_ref().map(|(next, spending)| read_inputs(next, spending));
        // Another program may read any output of a separable one's last stage.
        let is_read =
            |slot: &Slot| read.as_ref().map_or(program.is_separable, |read| read.contains(slot.name.as_str()));
        outputs(stage, is_read, spending);
        captures(program, stage, spending);
        if let Some((next, spending)) = &mut next
            && (stage.module.stage, next.module.stage) == (Stage::Vertex, Stage::Fragment)
        {
            for (id, count) in spending.variables(Limit::InputComponents) {
                spending.add(Limit::VaryingComponents, count.into(), Spender::Variable(id));
            }
        }
    }
}

/// The names of the slots that a stage's ESSL reads.
fn read_inputs<'a>(stage: &'a LinkedStage, spending: &Spending) -> FxHashSet<&'a str> {
    let per_vertex = spending.variables(Limit::InputComponents).into_iter().map(|(id, _)| id);
    let inputs = stage.live_globals().filter(|(_, global)| global.storage == Storage::In);
    let per_patch = inputs.filter(|(_, global)| global.qualifiers.contains(Qualifiers::PATCH)).map(|(id, _)| id);
    per_vertex.chain(per_patch).filter_map(|id| Some(stage.variables[id].slot.as_ref()?.name.as_str())).collect()
}

fn outputs(stage: &LinkedStage, is_read: impl Fn(&Slot) -> bool, spending: &mut Spending) {
    let layout = &stage.module.layout;
    let vertices = u64::from(layout.max_vertices.or(layout.patch_vertices).unwrap_or(1));
    let position = stage.builtin(BuiltinVariable::System(BuiltIn::Position), Storage::Out);
    if position.is_some() && stage.module.stage == Stage::Geometry {
        spending.add(Limit::TotalOutputComponents, 4 * vertices, Spender::Layout("max_vertices"));
    }
    for vector in &stage.packed_outputs.vectors {
        let (components, spender) = (vector.lanes.len() as u64, Spender::Variable(vector.lanes[0].global));
        spending.add(Limit::OutputComponents, components, spender);
        spending.add(Limit::TotalOutputComponents, components * vertices, spender);
    }
    for (id, global) in stage.live_globals().filter(|(_, global)| global.storage == Storage::Out) {
        let (components, spender) = (stage.types.components(stage.vertex_type(id)), Spender::Variable(id));
        if !stage.variables[id].slot.as_ref().is_some_and(&is_read) {
            continue;
        }
        if global.qualifiers.contains(Qualifiers::PATCH) {
            spending.add(Limit::PatchComponents, components, spender);
            spending.add(Limit::TotalOutputComponents, components, spender);
        } else {
            spending.add(Limit::OutputComponents, components, spender);
            spending.add(Limit::TotalOutputComponents, components * vertices, spender);
        }
    }
}

fn captures(program: &Linked, stage: &LinkedStage, spending: &mut Spending) {
    let listed = program.reflection.captures.iter().filter_map(|capture| Some((capture.ty?, capture.len)));
    // ES has no way to a second buffer but one buffer for each capture.
    let are_separate = stage.captures.iter().any(|plan| plan.buffer > 0);
    for (plan, (ty, len)) in stage.captures.iter().zip(listed) {
        let (components, spender) = (u64::from(ty.words() * len), Spender::Variable(plan.global));
        if are_separate {
            spending.raise_to(Limit::SeparateCaptureComponents, components, spender);
        } else {
            spending.add(Limit::InterleavedCaptureComponents, components, spender);
        }
    }
}
