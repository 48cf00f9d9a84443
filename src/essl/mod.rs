//! The ESSL back end: SPIRV-Cross, within bounds that keep it from hanging or overflowing its stack.

mod inlined;
mod temporaries;
mod versions;
mod workload;

use spirv::Capability;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::targets::Glsl;
use spirv_cross2::{Compiler, Module, SpirvCrossError};

pub(crate) use self::inlined::InlinedSize;

use crate::device::{EsExtensions, EsslVersion};
use crate::lower::{Lowered, StageFacts};
use crate::{Device, Stage, TranslateError};

/// One stage in ESSL.
#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(crate) struct Written {
    pub stage: Stage,
    pub source: String,
    pub size: InlinedSize,
}

/// SPIRV-Cross takes about 5 KiB of stack for each level of nesting, and some for each block in a row and each
/// function in a chain of calls.
fn stack_needed(facts: &StageFacts) -> usize {
    (512 << 10) + facts.nesting as usize * (16 << 10) + (facts.branches + facts.functions) as usize * (4 << 10)
}

/// The extensions that give `gl_PerVertex` more members. SPIRV-Cross does not know those for the point size, and Mesa
/// links the tessellation stages only if both have the same.
pub(crate) fn per_vertex_extensions(stage: Stage, program: &[(Stage, Lowered)]) -> Vec<&'static str> {
    let is_tessellation = |stage| matches!(stage, Stage::TessControl | Stage::TessEvaluation);
    let peers = program.iter().filter(|(peer, _)| *peer == stage || is_tessellation(*peer) && is_tessellation(stage));
    let capabilities = peers.flat_map(|(_, lowered)| crate::spirv::declared_capabilities(&lowered.words));
    let extensions = capabilities.filter_map(|capability| match capability {
        Capability::GeometryPointSize => Some("GL_EXT_geometry_point_size"),
        Capability::TessellationPointSize => Some("GL_EXT_tessellation_point_size"),
        Capability::ClipDistance | Capability::CullDistance => Some("GL_EXT_clip_cull_distance"),
        _ => None,
    });
    extensions.collect()
}

pub(crate) fn write(
    stage: Stage,
    lowered: &Lowered,
    program: &[(Stage, Lowered)],
    device: &Device,
) -> Result<Written, TranslateError> {
    let _span = tracing::debug_span!("essl").entered();
    let facts = &lowered.facts;
    let unsupported = |reason| TranslateError::Unsupported { stage, reason };
    let least_version = match stage {
        Stage::Vertex | Stage::Fragment => EsslVersion::V300,
        Stage::Compute => EsslVersion::V310,
        Stage::Geometry if device.has(EsExtensions::GEOMETRY) => EsslVersion::V310,
        Stage::TessControl | Stage::TessEvaluation if device.has(EsExtensions::TESSELLATION) => EsslVersion::V310,
        _ => EsslVersion::V320,
    };
    if device.essl < least_version {
        return Err(unsupported("the device has no such stage".to_owned()));
    }
    let mut declared = temporaries::declare(&lowered.words);
    let size = workload::check(&declared, !lowered.polyfills.is_empty())
        .map_err(|excess| unsupported(format!("it is too large to write as ESSL: {excess}")))?;
    if let Some(feature) = versions::missing_feature(&declared, device.essl) {
        return Err(unsupported(format!("the device lacks {feature}")));
    }
    let mut extensions = per_vertex_extensions(stage, program);
    // Where `gl_PerVertex` or a member of it is declared again, the qualifier must follow that.
    let may_come_first = stage == Stage::Vertex && extensions.is_empty();
    let position = (may_come_first && declared.take_invariant_position()).then_some("invariant gl_Position;");
    if device.essl < EsslVersion::V320 {
        extensions.extend(versions::extensions_before_320(stage, &declared));
    }
    if facts.has_second_source {
        extensions.push("GL_EXT_blend_func_extended");
    }
    if facts.fetches_framebuffer {
        extensions.push("GL_EXT_shader_framebuffer_fetch");
    }
    let stack = stack_needed(facts);
    let source = stacker::maybe_grow(stack, stack, || {
        cross_compile(&declared.words, lowered, &extensions, position.as_slice(), device)
    })
    .map_err(|error| match error {
        SpirvCrossError::UnsupportedSpirv(reason) => unsupported(reason),
        other => TranslateError::Internal { stage, reason: other.to_string() },
    })?;
    let header = source.lines().take_while(|line| line.starts_with('#'));
    let mut required = header.filter_map(|line| line.strip_prefix("#extension ")?.strip_suffix(" : require"));
    match required.find(|name| EsExtensions::named(name).is_some_and(|extension| !device.has(extension))) {
        Some(name) => Err(unsupported(format!("the device lacks {name}"))),
        None => Ok(Written { stage, source, size }),
    }
}

fn cross_compile(
    words: &[u32],
    lowered: &Lowered,
    extensions: &[&str],
    declarations: &[&str],
    device: &Device,
) -> Result<String, SpirvCrossError> {
    let mut options = Glsl::options();
    options.version = match device.essl {
        EsslVersion::V300 => GlslVersion::Glsl300Es,
        EsslVersion::V310 => GlslVersion::Glsl310Es,
        EsslVersion::V320 => GlslVersion::Glsl320Es,
    };
    options.es_default_float_precision_highp = true;
    options.es_default_int_precision_highp = true;
    options.support_nonzero_base_instance = false;
    options.enable_row_major_load_workaround = false;
    options.common.enable_storage_image_qualifier_deduction = false;
    let mut compiler = Compiler::<Glsl>::new(Module::from_words(words))?;
    extensions.iter().try_for_each(|&extension| compiler.require_extension(extension))?;
    if !lowered.polyfills.is_empty() {
        compiler.add_header_line(
            ["precision highp float;\nprecision highp int;", &lowered.polyfills.join("\n")].join("\n"),
        )?;
    }
    if lowered.facts.reads_counters {
        compiler.add_header_line("#define round atomicCounter")?;
    }
    if lowered.facts.fetches_framebuffer {
        // SPIRV-Cross's C interface cannot ask for this. Nothing else that it writes for us has the word `out`.
        compiler.add_header_line("#define out inout")?;
    }
    declarations.iter().try_for_each(|&line| compiler.add_header_line(line))?;
    Ok(compiler.compile(&options)?.to_string())
}
