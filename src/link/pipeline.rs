//! The programs of a pipeline, linked as one. Each keeps its own uniforms, under names that no other has.

use crate::glsl::names::Symbol;
use crate::glsl::tree::{Module, Storage};
use crate::glsl::types::Type;
use crate::options::name_in_pipeline;

/// Renames the uniforms and blocks of a stage of the pipeline's program with this number.
pub(super) fn set_apart(module: &mut Module, program: usize) {
    for id in module.globals.ids() {
        let global = &module.globals[id];
        if global.builtin.is_some() || !matches!(global.storage, Storage::Uniform | Storage::Buffer) {
            continue;
        }
        let innermost = module.types.innermost(global.ty);
        let name = match (innermost, global.layout.binding, global.layout.offset) {
            // Counters at one place are one counter, whatever each program calls it.
            (Type::Counter, binding, offset) => format!("gl_counter{}at{}", binding.unwrap_or(0), offset.unwrap_or(0)),
            _ => name_in_pipeline(program, module.link_name(global)),
        };
        let (name, is_block) = (module.names.intern(name.as_bytes()), module.block_name(global).is_some());
        if let (Type::Struct(block), true) = (innermost, is_block) {
            module.types.rename(block, name);
        }
        let global = &mut module.globals[id];
        if !is_block && global.name != Symbol::EMPTY {
            global.name = name;
        }
        // Two programs may both have a uniform at one location.
        global.layout.location = None;
    }
}
