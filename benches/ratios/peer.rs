//! The usual chain: glslang to SPIR-V, then SPIRV-Cross to ESSL.

use std::collections::BTreeSet;
use std::error::Error;
use std::hint::black_box;

use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderOptions, ShaderSource, ShaderStage, SpirvVersion,
    VulkanVersion,
};
use glslate::Stage;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::targets::Glsl;

use crate::workload::{Sources, Target};

const LEGACY_FUNCTIONS: &str = "#define shadow2D(map, at) vec4(texture(map, at))
#define shadow2DLod(map, at, level) vec4(textureLod(map, at, level))
struct FogState { vec4 color; float density, start, end, scale; };
";

/// Rewrites a program, untimed, until glslang takes it for Vulkan. The work stays; the meaning need not.
pub fn modernize(program: &Sources) -> Sources {
    let modern =
        |(stage, source): &(Stage, Vec<u8>)| (*stage, rewrite(*stage, &String::from_utf8_lossy(source)).into_bytes());
    program.iter().map(modern).collect()
}

fn rewrite(stage: Stage, source: &str) -> String {
    let is_kept = |line: &&str| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        !["version", "extension", "line"].iter().any(|name| directive.starts_with(name))
    };
    let source: String = source.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect();
    let source = source.replace('\0', "");
    // Iris defines some of the old functions itself.
    let defines = |name| source.contains(&format!("vec4 {name}(")) || source.contains(&format!("define {name}("));
    let has_own_lookups = defines("texture2D");
    let transform =
        if defines("ftransform") { "old_ftransform()" } else { "(gl_ModelViewProjectionMatrix * gl_Vertex)" };
    let source = source.replace("ftransform()", transform);

    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (mut body, mut declarations) = (String::new(), BTreeSet::new());
    let mut rest = source.as_str();
    while let Some(start) = rest.find(is_name) {
        body += &rest[..start];
        let word;
        (word, rest) = rest[start..].split_at(rest[start..].find(|c| !is_name(c)).unwrap_or(rest.len() - start));
        if let Some(ty) = legacy_variable(word) {
            declarations.insert(format!("{ty} old_{word};\n"));
            body += "old_";
        }
        let is_own_lookup =
            has_own_lookups && ["texture2D", "texture3D", "shadow2D"].iter().any(|start| word.starts_with(start));
        if is_own_lookup {
            body += "old_";
        }
        body += match word {
            _ if is_own_lookup => word,
            "attribute" => "in",
            "varying" if stage == Stage::Vertex => "out",
            "varying" => "in",
            "sampler" => "old_sampler",
            "texture" if !rest.trim_start().starts_with('(') => "old_texture",
            "texture2D" | "texture3D" => "texture",
            "texture2DLod" | "texture3DLod" => "textureLod",
            "texture2DGradARB" | "texture2DGrad" => "textureGrad",
            _ => word,
        };
    }
    format!("#version 460 core\n{LEGACY_FUNCTIONS}{}{body}{rest}", String::from_iter(declarations))
}

/// How to declare a fixed-function variable.
fn legacy_variable(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("gl_")? {
        "Normal" => "in vec3",
        "Vertex" | "Color" => "in vec4",
        "FrontColor" => "vec4",
        "FogFragCoord" => "float",
        "FragColor" => "out vec4",
        "FragData" => "out vec4[8]",
        "Fog" => "uniform FogState",
        "NormalMatrix" => "uniform mat3",
        "TextureMatrix" => "uniform mat4[8]",
        name if name.starts_with("MultiTexCoord") => "in vec4",
        name if name.contains("Matrix") => "uniform mat4",
        _ => return None,
    })
}

pub fn translate(program: Sources, target: Target) -> Result<(), Box<dyn Error>> {
    for (stage, source) in program {
        let words = black_box(to_spirv(stage, &String::from_utf8(source)?.into())?);
        if target == Target::Essl {
            let mut options = Glsl::options();
            options.version = GlslVersion::Glsl320Es;
            options.es_default_float_precision_highp = true;
            let compiler = spirv_cross2::Compiler::<Glsl>::new(spirv_cross2::Module::from_words(&words))?;
            black_box(compiler.compile(&options)?.to_string());
        }
    }
    Ok(())
}

fn to_spirv(stage: Stage, source: &ShaderSource) -> Result<Vec<u32>, Box<dyn Error>> {
    let stage = match stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::TessControl => ShaderStage::TesselationControl,
        Stage::TessEvaluation => ShaderStage::TesselationEvaluation,
        Stage::Geometry => ShaderStage::Geometry,
        Stage::Fragment => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let target = glslang::Target::Vulkan { version: VulkanVersion::Vulkan1_1, spirv_version: SpirvVersion::SPIRV1_3 };
    let options = CompilerOptions { target, ..Default::default() };
    let input = ShaderInput::new(source, stage, &options, None::<&[(&str, Option<&str>)]>, None)?;
    let mut shader = Shader::new(Compiler::acquire().ok_or("glslang does not start")?, input);
    shader.options(
        ShaderOptions::AUTO_MAP_BINDINGS | ShaderOptions::AUTO_MAP_LOCATIONS | ShaderOptions::VULKAN_RULES_RELAXED,
    );
    Ok(shader.parse()?.compile()?)
}
