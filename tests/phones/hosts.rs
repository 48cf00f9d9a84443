//! The drivers that scenarios run on, and the environment that makes a process one of them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy)]
pub enum Host {
    /// Mesa's desktop GL, which is the reference.
    Desktop,
    /// The libGL with no profile: on Mesa's whole GLES, or on whatever the environment gives it.
    Plain,
    /// The libGL on Mesa's GLES, both cut down to a phone.
    Phone(Phone),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phone {
    Adreno610,
    Adreno740,
    MaliG52,
    MaliG610,
    MaliG715,
    PowerVrGe8320,
}

use Phone::*;

/// The extensions that Mesa can refuse without lowering its version, and the phones that have each, by their reports
/// on gpuinfo.org (CC BY 4.0).
const OPTIONAL_EXTENSIONS: &[(&str, &[Phone])] = &[
    ("GL_EXT_base_instance", &[]),
    ("GL_EXT_blend_func_extended", &[Adreno610, Adreno740]),
    ("GL_EXT_clear_texture", &[MaliG715, PowerVrGe8320]),
    ("GL_EXT_clip_cull_distance", &[Adreno610, Adreno740]),
    ("GL_EXT_depth_clamp", &[Adreno740]),
    ("GL_EXT_float_blend", &[Adreno740, MaliG610, MaliG715, PowerVrGe8320]),
    ("GL_EXT_polygon_offset_clamp", &[Adreno740, MaliG715, PowerVrGe8320]),
    ("GL_EXT_render_snorm", &[]),
    ("GL_EXT_texture_compression_bptc", &[Adreno740]),
    ("GL_EXT_texture_compression_rgtc", &[Adreno740]),
    ("GL_EXT_texture_compression_s3tc", &[Adreno740]),
    ("GL_EXT_texture_compression_s3tc_srgb", &[Adreno740]),
    ("GL_EXT_texture_mirror_clamp_to_edge", &[Adreno740]),
    ("GL_EXT_texture_norm16", &[Adreno610, Adreno740]),
    ("GL_EXT_texture_query_lod", &[]),
    ("GL_EXT_texture_shadow_lod", &[PowerVrGe8320]),
    ("GL_EXT_texture_view", &[]),
    ("GL_OES_texture_float_linear", &[Adreno610, Adreno740, MaliG610, MaliG715]),
    ("GL_OES_texture_view", &[Adreno610, Adreno740]),
];

impl Phone {
    fn profile(self) -> &'static str {
        match self {
            Adreno610 => "adreno-610",
            Adreno740 => "adreno-740",
            MaliG52 => "mali-g52",
            MaliG610 => "mali-g610",
            MaliG715 => "mali-g715",
            PowerVrGe8320 => "powervr-ge8320",
        }
    }

    /// The value of `MESA_EXTENSION_OVERRIDE` that turns off what this phone lacks.
    fn extension_override(self) -> String {
        let lacking = OPTIONAL_EXTENSIONS.iter().filter(|(_, phones)| !phones.contains(&self));
        Vec::from_iter(lacking.map(|(name, _)| format!("-{name}"))).join(" ")
    }
}

impl Host {
    /// The EGL library to load.
    pub fn library(self) -> PathBuf {
        match (self, env::var_os("PHONES_LIBGL")) {
            (Self::Desktop, _) => "libEGL.so.1".into(),
            (_, Some(path)) => path.into(),
            (_, None) => Path::new(env!("CARGO_BIN_EXE_glslate")).with_file_name("libglslate_gl.so"),
        }
    }

    pub fn set_environment(self, child: &mut Command) {
        // The targets are tiny, so compiling is all the cost, and threads would only add to it.
        child.env("GALLIVM_PERF", "nopt").env("LP_NUM_THREADS", "0");
        match self {
            Self::Desktop => child.env_remove("MESA_EXTENSION_OVERRIDE"),
            Self::Plain => child.env_remove("GLSLATE_DEVICE"),
            Self::Phone(phone) => {
                // The libGL would only warn of an unknown name, and the test would then prove less.
                assert!(glslate::Device::named(phone.profile()).is_some(), "no profile is named {}", phone.profile());
                child.env("GLSLATE_DEVICE", phone.profile()).env("MESA_EXTENSION_OVERRIDE", phone.extension_override())
            }
        };
    }
}
