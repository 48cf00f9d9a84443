//! Counts what the lowered code takes of OpenGL ES's limits. Where drivers differ, it is the least that one could take.

use rustc_hash::FxHashSet;
use spirv::{Decoration, StorageClass};

use super::Lowerer;
use super::patch::Decorations;
use crate::Stage;
use crate::arena::Id;
pub(crate) use crate::device::Spending;
use crate::device::{Limit, Spender};
use crate::glsl::builtins::TextureCall;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::tree::{Global, Storage, Usage};
use crate::glsl::types::{Contents, Type, Types};
use crate::link::memory::Memory;

fn operand(decorations: &Decorations, wanted: Decoration) -> Option<u32> {
    decorations.iter().find(|row| row.0 == wanted)?.1
}

/// A driver may drop a struct's other members.
fn smallest_leaf(types: &Types, ty: Type) -> u64 {
    let smallest_member = types.members(types.innermost(ty)).iter().map(|member| types.innermost(member.ty));
    let components = |ty: Type| if ty.kind().is_some() { types.components(ty) } else { 1 };
    smallest_member.map(components).min().unwrap_or_else(|| components(types.innermost(ty)))
}

impl Lowerer<'_> {
    /// Counts what a global takes of a limit.
    pub(super) fn spend(&mut self, limit: Limit, count: u32, id: Id<Global>) {
        self.spending.add(limit, count.into(), Spender::Variable(id));
    }

    /// Counts a global that needs a limit to be at least `end`, whatever the others take.
    pub(super) fn spend_up_to(&mut self, limit: Limit, end: u32, id: Id<Global>) {
        self.spending.raise_to(limit, end.into(), Spender::Variable(id));
    }

    /// Counts something of glslate's own, which a message calls `name`.
    pub(super) fn spend_own(&mut self, limit: Limit, count: u32, name: &'static str) {
        self.spending.add(limit, count.into(), Spender::Own(name));
    }

    /// Counts how far a lookup's constant offset reaches. GL leaves a gather that reaches too far undefined, and links it.
    pub(super) fn spend_on_offset(&mut self, call: &TextureCall, texture: Id<Global>) {
        let module = self.module;
        let offsets = call.arguments.iter().filter(|row| row.0 == Role::Offset);
        for &(_, offset) in offsets.filter(|_| call.operation != TextureOperation::Gather) {
            let Some(parts) = module.constant(offset) else { continue };
            for part in module.scalars[parts].iter().map(|&bits| bits as i32) {
                let limit = if part < 0 { Limit::NegativeTexelOffset } else { Limit::TexelOffset };
                self.spend_up_to(limit, part.unsigned_abs(), texture);
            }
        }
    }

    /// All that the lowered stage takes.
    pub(super) fn finish_spending(&mut self) -> Spending {
        if self.target.conventions.gles_limits {
            self.spend_on_variables();
            self.spend_on_bindings();
            self.spend_on_colors();
        }
        self.spend_on_shared_variables();
        std::mem::take(&mut self.spending)
    }

    fn spend_on_shared_variables(&mut self) {
        for (id, global) in self.stage.live_globals() {
            let variable = &self.stage.variables[id];
            if global.storage == Storage::Shared && variable.is_read && self.variables[id].is_some() {
                self.spending.add(Limit::SharedBytes, 4 * self.types.components(variable.ty), Spender::Variable(id));
            }
        }
    }

    fn spend_on_variables(&mut self) {
        let (stage, types, mut counter_buffers) = (self.stage, self.types, FxHashSet::default());
        for (id, global) in stage.live_globals() {
            if self.variables[id].is_none() {
                continue;
            }
            let (ty, spender) = (stage.variables[id].ty, Spender::Variable(id));
            match global.storage {
                Storage::Uniform | Storage::Buffer if types.has(ty, Contents::BLOCK) => {
                    let is_storage = global.storage == Storage::Buffer;
                    let limit = if is_storage { Limit::StorageBlockBytes } else { Limit::UniformBlockBytes };
                    let bytes = Memory::of_block(global.layout.packing).extent(types, types.innermost(ty)).size;
                    self.spending.raise_to(limit, bytes, spender);
                }
                Storage::Uniform if types.innermost(ty) == Type::Counter => {
                    let (counters, binding) = (types.components(ty), stage.variables[id].gl_binding.unwrap_or(0));
                    let end = u64::from(global.layout.offset.unwrap_or(0)) + 4 * counters;
                    self.spending.add(Limit::Counters, counters, spender);
                    self.spending.add(Limit::CounterBuffers, counter_buffers.insert(binding).into(), spender);
                    self.spending.raise_to(Limit::CounterBufferBytes, end, spender);
                    self.spending.raise_to(Limit::CounterBindings, u64::from(binding) + 1, spender);
                }
                Storage::Uniform => {
                    let components = self.elements_in_use(id) * smallest_leaf(types, ty);
                    self.spending.add(Limit::UniformComponents, components, spender);
                }
                _ => {}
            }
        }
    }

    /// GL lets an array of uniforms end at the last element that is used.
    fn elements_in_use(&self, id: Id<Global>) -> u64 {
        let global = &self.module.globals[id];
        let len = self.types.dimensions(self.stage.variables[id].ty).next().unwrap_or(1);
        let is_all_used = global.usage.contains(Usage::INDEXED_AT_RUN_TIME) || global.extent == 0;
        u64::from(if is_all_used { len } else { global.extent })
    }

    fn spend_on_bindings(&mut self) {
        let kinds = [
            (Limit::Samplers, Limit::SamplerBindings),
            (Limit::Images, Limit::ImageBindings),
            (Limit::UniformBlocks, Limit::UniformBlockBindings),
            (Limit::StorageBlocks, Limit::StorageBlockBindings),
        ];
        for (resources, bindings) in kinds {
            let may_be_rebound = matches!(resources, Limit::Images | Limit::StorageBlocks);
            for (id, count) in self.spending.variables(resources) {
                if let Some(first) = operand(&self.binding_decorations(id, 0, may_be_rebound), Decoration::Binding) {
                    self.spend_up_to(bindings, first.saturating_add(count), id);
                }
            }
        }
    }

    fn spend_on_colors(&mut self) {
        if self.module.stage == Stage::Fragment {
            let outputs = self.patch.globals.iter().filter(|global| global.class == StorageClass::Output);
            let locations: FxHashSet<_> =
                outputs.filter_map(|global| operand(&global.decorations, Decoration::Location)).collect();
            self.spend_own(Limit::Colors, locations.len() as u32, "gl_FragData");
        }
    }
}
