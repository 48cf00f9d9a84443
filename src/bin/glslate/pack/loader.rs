//! What Iris knows and supplies: the names of programs, the standard macros, and inputs that packs leave undeclared.

use std::collections::HashSet;
use std::path::Path;

use glslate::{Cache, CompileError, Diagnostic, Shader, Stage};

use super::SourceMap;
use super::properties::Properties;
use crate::settings::{Define, SourceSettings};

const GBUFFERS_PROGRAMS: &str = "armor_glint basic beaconbeam block block_translucent clouds damagedblock entities \
    entities_glowing entities_translucent hand hand_water item lightning line particles particles_translucent skybasic \
    skytextured spidereyes terrain terrain_cutout terrain_cutout_mip terrain_solid textured textured_lit water weather";
const SHADOW_PROGRAMS: &str = "block cutout entities lightning solid water";
const DISTANT_HORIZONS_PROGRAMS: &str = "generic shadow terrain water";
/// Passes, which may have a number and, for compute shaders, a letter: `deferred4_a`.
const PASSES: &str = "begin composite deferred final prepare setup shadow shadowcomp";

/// Iris 1.8.8 on Minecraft 1.21.1, with default settings and a driver that it does not know.
const MACROS: &[(&str, &str)] = &[
    ("MC_VERSION", "12101"),
    ("MC_GL_VERSION", "460"),
    ("MC_GLSL_VERSION", "460"),
    ("MC_OS_LINUX", ""),
    ("MC_GL_VENDOR_OTHER", ""),
    ("MC_GL_RENDERER_OTHER", ""),
    ("MC_MIPMAP_LEVEL", "4"),
    ("MC_NORMAL_MAP", ""),
    ("MC_SPECULAR_MAP", ""),
    ("MC_RENDER_QUALITY", "1.0"),
    ("MC_SHADOW_QUALITY", "1.0"),
    ("MC_HAND_DEPTH", "0.125"),
    ("IS_IRIS", ""),
    ("IRIS_VERSION", "10808"),
    ("IRIS_TAG_SUPPORT", "2"),
    ("MAX_COLOR_BUFFERS", "16"),
];
/// Macros that are numbered from 0, by their prefix.
const ENUMERATIONS: &[(&str, &str)] = &[
    (
        "MC_RENDER_STAGE_",
        "NONE SKY SUNSET CUSTOM_SKY SUN MOON STARS VOID TERRAIN_SOLID TERRAIN_CUTOUT_MIPPED TERRAIN_CUTOUT ENTITIES \
         BLOCK_ENTITIES DESTROY OUTLINE DEBUG HAND_SOLID TERRAIN_TRANSLUCENT TRIPWIRE PARTICLES CLOUDS RAIN_SNOW \
         WORLD_BORDER HAND_TRANSLUCENT",
    ),
    (
        "DH_BLOCK_",
        "UNKNOWN LEAVES STONE WOOD METAL DIRT LAVA DEEPSLATE SNOW SAND TERRACOTTA NETHER_STONE WATER GRASS AIR \
         ILLUMINATED",
    ),
];
/// A pack gets `IRIS_FEATURE_X` for each of these that it asks for.
const FEATURES: &str = "SEPARATE_HARDWARE_SAMPLERS HIGHER_SHADOWCOLOR CUSTOM_IMAGES PER_BUFFER_BLENDING \
    COMPUTE_SHADERS TESSELLATION_SHADERS ENTITY_TRANSLUCENT REVERSED_CULLING BLOCK_EMISSION_ATTRIBUTE SSBO";

/// Names that a loader declares for a pack, and the fixed-function values that stand in for them here.
const SUPPLIED: &[(&str, &str)] = &[
    ("vaPosition", "gl_Vertex.xyz"),
    ("vaNormal", "gl_Normal"),
    ("vaColor", "gl_Color"),
    ("vaUV0", "gl_MultiTexCoord0.xy"),
    ("vaUV2", "ivec2(gl_MultiTexCoord1.xy)"),
    ("modelViewMatrix", "gl_ModelViewMatrix"),
    ("modelViewMatrixInverse", "gl_ModelViewMatrixInverse"),
    ("projectionMatrix", "gl_ProjectionMatrix"),
    ("projectionMatrixInverse", "gl_ProjectionMatrixInverse"),
    ("normalMatrix", "gl_NormalMatrix"),
    ("textureMatrix", "gl_TextureMatrix[0]"),
    ("dhMaterialId", "int(gl_MultiTexCoord7.x)"),
    // Any stage may read these, so a uniform stands in.
    ("entityId", "int(gl_TextureMatrix[7][0].x)"),
    ("blockEntityId", "int(gl_TextureMatrix[7][0].y)"),
    ("currentRenderedItemId", "int(gl_TextureMatrix[7][0].z)"),
];

pub const FIXED_FUNCTION_VERTEX_SHADER: &str = "#version 120
void main() {
    gl_Position = ftransform();
    gl_FrontColor = gl_Color;
    for (int unit = 0; unit < 2; unit++) {
        gl_TexCoord[unit] = gl_TextureMatrix[unit] * (unit == 0 ? gl_MultiTexCoord0 : gl_MultiTexCoord1);
    }
}
";

fn lists(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// The stage of a file with one of a pack's extensions.
pub fn stage_of(path: &Path) -> Option<Stage> {
    let extension = path.extension()?.to_str()?;
    Stage::from_extension(extension).filter(|stage| stage.extension() != extension)
}

/// Whether the loaders have a program of this name.
pub fn loads(program: &str) -> bool {
    let (family, member) = program.split_once('_').unwrap_or((program, ""));
    let is_pass = lists(PASSES, family.trim_end_matches(|digit: char| digit.is_ascii_digit()));
    match family {
        "gbuffers" => lists(GBUFFERS_PROGRAMS, member),
        "dh" => lists(DISTANT_HORIZONS_PROGRAMS, member),
        "shadow" if member.len() > 1 => lists(SHADOW_PROGRAMS, member),
        _ => is_pass && member.len() <= 1,
    }
}

pub fn feature_macros(properties: &Properties) -> Vec<Define> {
    let asked: HashSet<&str> = properties.features().collect();
    let features = FEATURES.split_whitespace().filter(|feature| asked.contains(feature));
    features.map(|feature| Define::new(format!("IRIS_FEATURE_{feature}"), "")).collect()
}

pub fn standard_macros(program: &str, feature_macros: &[Define]) -> Vec<Define> {
    let mut macros: Vec<_> = MACROS.iter().map(|&(name, value)| Define::new(name, value)).collect();
    for (prefix, names) in ENUMERATIONS {
        let numbered = names.split_whitespace().enumerate();
        macros.extend(numbered.map(|(number, name)| Define::new(format!("{prefix}{name}"), number.to_string())));
    }
    macros.extend_from_slice(feature_macros);
    // These programs are loaded only when that mod is present.
    if program.starts_with("dh_") {
        macros.push(Define::new("DISTANT_HORIZONS", ""));
    }
    macros
}

/// Compiles a pack's shader. `macros` gains those of a loader's names that it turns out to use without declaring.
pub fn compile(
    cache: &Cache,
    stage: Stage,
    source: &SourceMap,
    macros: &mut Vec<Define>,
    settings: &SourceSettings,
) -> Result<Shader, CompileError> {
    let mut unsupplied = SUPPLIED.to_vec();
    loop {
        let error = match cache.compile(stage, source.text(), &settings.compile_options(macros)) {
            Ok(shader) => return Ok(shader),
            Err(error) => error,
        };
        let is_wanted = |name: &str| error.log.diagnostics().iter().any(|fault| is_undeclared(name, fault));
        let known = macros.len();
        let wanted = unsupplied.extract_if(.., |(name, _)| is_wanted(name));
        macros.extend(wanted.map(|(name, value)| Define::new(name, value)));
        if macros.len() == known {
            return Err(error);
        }
    }
}

/// The message is all that tells: where a macro uses the name, the location is the macro's.
fn is_undeclared(name: &str, diagnostic: &Diagnostic) -> bool {
    diagnostic.message.starts_with(&format!("`{name}` is not declared"))
}
