//! What Iris knows and supplies: the names of programs, the standard macros, and inputs that packs leave undeclared.

use std::collections::{BTreeSet, HashSet};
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
    ("IRIS_HAS_TRANSLUCENCY_SORTING", ""),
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
    (
        "CAT_",
        "NONE TAIGA EXTREME_HILLS JUNGLE MESA PLAINS SAVANNA ICY THE_END BEACH FOREST OCEAN DESERT RIVER SWAMP \
         MUSHROOM NETHER MOUNTAIN UNDERGROUND",
    ),
    ("PPT_", "NONE RAIN SNOW"),
];
/// Numbered likewise, for a pack with `supportsColorCorrection`.
const COLOR_SPACES: &str = "SRGB DCI_P3 DISPLAY_P3 REC2020 ADOBE_RGB";
/// Iris numbers the game's biomes too. Which those are depends on the game, so any such name is given a number.
const BIOME: &str = "BIOME_";
/// How the macros start that a loader may define, on some machine or with some mod.
const PREFIXES: &str = "MC_ IRIS_ IS_IRIS MAX_COLOR_BUFFERS DH_ DISTANT_HORIZONS VOXY CAT_ PPT_ BIOME_ COLOR_SPACE_";
pub const DISTANT_HORIZONS: &str = "DISTANT_HORIZONS";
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
    ("chunkOffset", "gl_TextureMatrix[6][3].xyz"),
    ("dhMaterialId", "int(gl_MultiTexCoord7.x)"),
    // Any stage may read these, so a uniform stands in.
    ("entityId", "int(gl_TextureMatrix[7][0].x)"),
    ("blockEntityId", "int(gl_TextureMatrix[7][0].y)"),
    ("currentRenderedItemId", "int(gl_TextureMatrix[7][0].z)"),
];

/// Bounds how often a shader is compiled again for more biomes.
const MAX_MACROS: usize = 400;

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

pub fn may_define(name: &str) -> bool {
    PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
}

fn numbered(prefix: &str, names: &str) -> impl Iterator<Item = Define> {
    let names = names.split_whitespace().enumerate();
    names.map(move |(number, name)| Define::new(format!("{prefix}{name}"), number.to_string()))
}

pub fn feature_macros(is_wanted: impl Fn(&str) -> bool) -> Vec<Define> {
    let features = FEATURES.split_whitespace().filter(|feature| is_wanted(feature));
    features.map(|feature| Define::new(format!("IRIS_FEATURE_{feature}"), "")).collect()
}

/// The macros that a pack's shaders get because of its properties.
pub fn macros_of_pack(properties: &Properties) -> Vec<Define> {
    let asked: HashSet<&str> = properties.features().collect();
    let mut macros = feature_macros(|feature| asked.contains(feature));
    if properties.value("supportsColorCorrection") == Some("true") {
        macros.extend(numbered("COLOR_SPACE_", COLOR_SPACES));
    }
    macros
}

pub fn standard_macros(program: &str, of_pack: &[Define]) -> Vec<Define> {
    let mut macros: Vec<_> = MACROS.iter().map(|&(name, value)| Define::new(name, value)).collect();
    for (prefix, names) in ENUMERATIONS {
        macros.extend(numbered(prefix, names));
    }
    macros.extend_from_slice(of_pack);
    // These programs are loaded only when that mod is present.
    if program.starts_with("dh_") {
        macros.push(Define::new(DISTANT_HORIZONS, ""));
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
        let options = settings.compile_options(&*macros).drop_unnamed_functions(true);
        let error = match cache.compile(stage, source.text(), &options) {
            Ok(shader) => return Ok(shader),
            Err(error) => error,
        };
        let undeclared: BTreeSet<&str> = error.log.diagnostics().iter().filter_map(undeclared_name).collect();
        let known = macros.len();
        let wanted = unsupplied.extract_if(.., |(name, _)| undeclared.contains(name));
        macros.extend(wanted.map(|(name, value)| Define::new(name, value)));
        for &biome in undeclared.iter().filter(|name| name.starts_with(BIOME)) {
            if macros.len() < MAX_MACROS && macros.iter().all(|define| define.name != biome) {
                macros.push(Define::new(biome, macros.len().to_string()));
            }
        }
        if macros.len() == known {
            return Err(error);
        }
    }
}

/// The message is all that tells: where a macro uses the name, the location is the macro's.
fn undeclared_name(diagnostic: &Diagnostic) -> Option<&str> {
    Some(diagnostic.message.strip_prefix('`')?.split_once("` is not declared")?.0)
}
