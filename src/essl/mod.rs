//! The ESSL back end: SPIRV-Cross, within bounds that keep it from hanging or overflowing its stack.

pub(crate) mod names;

use spirv::Capability;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::targets::Glsl;
use spirv_cross2::{Compiler, Module, SpirvCrossError};

use crate::device::{EsExtensions, EsslVersion};
use crate::link::LinkedStage;
use crate::lower::Facts;
use crate::{Device, Stage, TranslateError, limits};

/// SPIRV-Cross takes about 5 KiB of stack for each level of nesting, and some for each block in a row and each
/// function in a chain of calls.
fn stack_needed(facts: &Facts) -> usize {
    (512 << 10) + facts.nesting as usize * (16 << 10) + (facts.branches + facts.functions) as usize * (4 << 10)
}

pub(crate) fn write(
    stage: &LinkedStage,
    words: &[u32],
    facts: &Facts,
    device: &Device,
) -> Result<String, TranslateError> {
    let _span = tracing::debug_span!("essl").entered();
    let unsupported = |reason| TranslateError::Unsupported { stage: stage.module.stage, reason };
    let least_version = match stage.module.stage {
        Stage::Vertex | Stage::Fragment => EsslVersion::V300,
        Stage::Compute => EsslVersion::V310,
        Stage::Geometry if device.extensions.contains(EsExtensions::GEOMETRY) => EsslVersion::V310,
        Stage::TessControl | Stage::TessEvaluation if device.extensions.contains(EsExtensions::TESSELLATION) => {
            EsslVersion::V310
        }
        _ => EsslVersion::V320,
    };
    if device.essl < least_version {
        return Err(unsupported("the device has no such stage".to_owned()));
    }
    if stage.call_paths > limits::CALL_PATHS {
        return Err(unsupported(format!("it would have more than {} calls once they are inlined", limits::CALL_PATHS)));
    }
    if facts.branches > limits::ESSL_BRANCHES {
        return Err(unsupported(format!("it has more than {} branches and loops", limits::ESSL_BRANCHES)));
    }
    let stack = stack_needed(facts);
    stacker::maybe_grow(stack, stack, || cross_compile(words, facts, device)).map_err(|error| match error {
        SpirvCrossError::UnsupportedSpirv(reason) => unsupported(reason),
        other => TranslateError::Internal { stage: stage.module.stage, reason: other.to_string() },
    })
}

fn cross_compile(words: &[u32], facts: &Facts, device: &Device) -> Result<String, SpirvCrossError> {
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
    // SPIRV-Cross does not know that ESSL needs these.
    for capability in crate::spirv::declared_capabilities(words) {
        match capability {
            Capability::GeometryPointSize => compiler.require_extension("GL_EXT_geometry_point_size")?,
            Capability::TessellationPointSize => compiler.require_extension("GL_EXT_tessellation_point_size")?,
            _ => {}
        }
    }
    if facts.reads_counters {
        compiler.add_header_line("#define round atomicCounter")?;
    }
    Ok(compiler.compile(&options)?.to_string())
}
