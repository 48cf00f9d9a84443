//! The phones that Mesa can be cut down to.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub const ALL: [Self; 6] = [Adreno610, Adreno740, MaliG52, MaliG610, MaliG715, PowerVrGe8320];

    /// The name of its profile.
    pub fn name(self) -> &'static str {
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
    pub(crate) fn extension_override(self) -> String {
        let lacking = OPTIONAL_EXTENSIONS.iter().filter(|(_, phones)| !phones.contains(&self));
        Vec::from_iter(lacking.map(|(name, _)| format!("-{name}"))).join(" ")
    }
}

impl FromStr for Phone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|phone| phone.name() == name);
        found.ok_or_else(|| format!("the phones are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
