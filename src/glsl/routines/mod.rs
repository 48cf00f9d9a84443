//! The routines that compute with 64-bit numbers, from 32-bit ones. They are GLSL, checked into each module that has
//! such numbers, and lowering calls them in place of operators and built-in functions.
//!
//! They use the 64-bit types themselves. Lowering provides only what needs no arithmetic: packing, bitwise operators,
//! choosing, the equality of integers, and conversions between integers.

use std::fmt::Write;

use super::builtins::{BuiltinFunction, functions};
use super::source::Source;
use super::tree::{Function, Module};
use super::types::{Contents, Type};
use crate::arena::Id;

const INTEGERS: &str = include_str!("integers.glsl");
const DOUBLES: &str = include_str!("doubles.glsl");
/// These three are written for a type `T`.
const ORDER: &str = include_str!("order.glsl");
const GEOMETRY: &str = include_str!("geometry.glsl");
const MATRICES: &str = include_str!("matrices.glsl");

#[derive(Clone, Copy)]
pub(crate) enum Routine {
    Named(&'static str),
    /// The one that has the name of a built-in function.
    For(BuiltinFunction),
}

fn instantiate(template: &str, types: &[&str], text: &mut String) {
    for ty in types {
        let _ = write!(text, "#define T {ty}\n{template}#undef T\n");
    }
}

/// What a module with these contents needs; none if it has no 64-bit numbers.
pub(super) fn source(contents: Contents) -> Option<Source> {
    if !contents.contains(Contents::WIDE) {
        return None;
    }
    let mut text = INTEGERS.to_owned();
    instantiate(ORDER, &["int64_t", "uint64_t"], &mut text);
    if contents.contains(Contents::DOUBLE) {
        text += DOUBLES;
        instantiate(ORDER, &["double"], &mut text);
        instantiate(GEOMETRY, &["double", "dvec2", "dvec3", "dvec4"], &mut text);
        for size in [3, 4] {
            let _ = write!(text, "#define N {size}\n#define MINOR dmat{}\n", size - 1);
            instantiate(MATRICES, &[&format!("dmat{size}")], &mut text);
            text += "#undef N\n#undef MINOR\n";
        }
    }
    Some(Source::new(text.into_bytes()))
}

impl Module {
    /// The overload that takes exactly these types.
    pub fn routine(&self, routine: Routine, types: &[Type]) -> Option<Id<Function>> {
        self.routines.ids().find(|&id| {
            let Function { name, parameters, .. } = self.functions[id];
            let is_named = || match routine {
                Routine::Named(wanted) => &self.names[name] == wanted,
                Routine::For(wanted) => {
                    functions::overloads(&self.names[name]).iter().any(|own| own.function == wanted)
                }
            };
            self.parameters[parameters].iter().map(|parameter| &parameter.ty).eq(types) && is_named()
        })
    }
}
