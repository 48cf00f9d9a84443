//! EGL's enums, without the `EGL_` prefix.

#![allow(dead_code, non_upper_case_globals, reason = "the registry's whole list")]

/// Attribute lists hold enums as this type, so every enum has it.
pub type EGLint = i32;

include!(concat!(env!("OUT_DIR"), "/egl_enums.rs"));

/// Of `EGL_EXT_config_select_group`, which is newer than the registry in `khronos_api`.
pub const CONFIG_SELECT_GROUP_EXT: EGLint = 0x34C0;
