//! The names that emitted code uses. An application's name is kept unless ESSL or SPIRV-Cross would take it amiss.

use std::borrow::Cow;

use spirv::BuiltIn;

use crate::glsl;
use crate::glsl::builtins::variables::{BuiltinVariable, FixedVarying};

/// Starts every name that glslate makes up.
pub(crate) const PREFIX: &str = "glslate_";

/// The varying that stands for `gl_ViewportIndex` where viewports are emulated.
pub(crate) const VIEWPORT_INDEX: &str = "glslate_ViewportIndex";

/// ESSL takes 1,024 characters, and [`derived`] adds some.
const LONGEST: usize = 960;

/// Words that only Vulkan's GLSL, extensions or SPIRV-Cross reserve.
fn is_reserved_elsewhere(name: &str) -> bool {
    let prefixes = ["glslate", "spv", "SPIRV_Cross", "GL_", "subpassInput", "samplerExternal"];
    let words = ["main", "packed", "sampler", "samplerShadow", "nonuniformEXT", "demote", "defined", "row_major"];
    // glslang knows these even when their extensions are off.
    let scopes = ["device", "queuefamily", "workgroup", "subgroup", "shadercall"];
    let is_glslangs = ["nonprivate", "expectEXT", "assumeEXT", "debugPrintfEXT"].contains(&name)
        || name.strip_suffix("coherent").is_some_and(|scope| scopes.contains(&scope));
    is_glslangs || words.contains(&name) || prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// The same name in every stage, and never the same for two names.
pub(crate) fn identifier(name: &str) -> Cow<'_, str> {
    let spelled = spelled(name);
    if spelled.len() > LONGEST { format!("{PREFIX}2{}", blake3::hash(name.as_bytes())).into() } else { spelled }
}

fn spelled(name: &str) -> Cow<'_, str> {
    if name.starts_with('_') || name.contains("__") {
        // `_12` is SPIRV-Cross's kind of name, and it squeezes doubled underscores.
        format!("{PREFIX}0{}", name.replace('_', "_0")).into()
    } else if let Some(builtin) = name.strip_prefix("gl_").filter(|rest| !rest.starts_with(char::is_numeric)) {
        format!("{PREFIX}{builtin}").into()
    } else if name.starts_with("gl_") || glsl::is_language_word(name) || is_reserved_elsewhere(name) {
        format!("{PREFIX}1{name}").into()
    } else {
        name.into()
    }
}

/// A name of glslate's own for something that belongs to `name`. `role` starts with a lower-case letter.
pub(crate) fn derived(role: impl std::fmt::Display, name: &str) -> String {
    format!("{PREFIX}{role}_{}", identifier(name))
}

/// A built-in variable that passes between stages as a plain varying. Separable programs match by these names.
pub(crate) fn builtin_varying(builtin: BuiltinVariable) -> &'static str {
    match builtin {
        BuiltinVariable::Varying(FixedVarying::FrontColor) => "glslate_FrontColor",
        BuiltinVariable::Varying(FixedVarying::BackColor) => "glslate_BackColor",
        BuiltinVariable::Varying(FixedVarying::FrontSecondaryColor) => "glslate_FrontSecondaryColor",
        BuiltinVariable::Varying(FixedVarying::BackSecondaryColor) => "glslate_BackSecondaryColor",
        BuiltinVariable::Varying(FixedVarying::TexCoord) => "glslate_TexCoord",
        BuiltinVariable::Varying(FixedVarying::FogFragCoord) => "glslate_FogFragCoord",
        BuiltinVariable::Varying(FixedVarying::ClipVertex) => "glslate_ClipVertex",
        BuiltinVariable::System(BuiltIn::ClipDistance) => "glslate_ClipDistance",
        BuiltinVariable::System(BuiltIn::CullDistance) => "glslate_CullDistance",
        _ => unreachable!("{builtin:?} is never a varying"),
    }
}
