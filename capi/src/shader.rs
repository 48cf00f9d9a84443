//! Compiling.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use glslate::SpecializeError;

use crate::arguments::{Choice, choice, chosen, each, invalid, list, optional_c_text, required, text};
use crate::cache::{Cache, cache_or_none};
use crate::handles::{Handle, handle};
use crate::passes::Words;
use crate::status::{Result, Status, answer, c_string};

/// A shader that compiled.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shader {
    id: u64,
}
handle!(Shader => Compiled);

pub struct Compiled {
    pub shader: glslate::Shader,
    log: CString,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}
choice!(Stage as glslate::Stage: Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute);

/// The bit `1 << stage` for each GlslateStage. These are the bits of VkShaderStageFlags.
pub type StageMask = u32;

pub fn stage_mask(stages: glslate::Stages) -> StageMask {
    stages.iter().map(|stage| 1 << Stage::of(stage).number()).sum()
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Dialect {
    /// Takes what desktop drivers take, with a warning for each liberty.
    Lenient,
    /// Refuses what the specification refuses.
    Strict,
}
choice!(Dialect as glslate::Dialect: Lenient, Strict);

/// A macro that is defined before the first line.
#[repr(C)]
pub struct Define {
    name: *const c_char,
    value: *const c_char,
}

#[repr(C)]
pub struct CompileOptions {
    dialect: MaybeUninit<Dialect>,
    defines: *const Define,
    define_count: usize,
    /// GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, which a counter's binding must be below. 0 for no such check.
    counter_bindings: u32,
    /// Leaves out, unchecked, each function whose name stands nowhere else in the shader, as Iris does.
    drop_unnamed_functions: bool,
}

/// The value of a specialization constant.
#[repr(C)]
pub struct Specialization {
    id: u32,
    bits: u32,
}

impl CompileOptions {
    unsafe fn read(&self) -> Result<glslate::CompileOptions> {
        // SAFETY: the caller vouches for every field.
        unsafe {
            let mut options = glslate::CompileOptions::default().dialect(chosen(self.dialect)?);
            options = options.drop_unnamed_functions(self.drop_unnamed_functions);
            for define in list(self.defines, self.define_count, "defines")? {
                options = options.define(text(define.name, "name")?, text(define.value, "value")?);
            }
            Ok(if self.counter_bindings == 0 { options } else { options.counter_bindings(self.counter_bindings) })
        }
    }
}

unsafe fn joined_source(strings: *const *const c_char, lengths: *const i32, count: usize) -> Result<Vec<u8>> {
    let length_count = if lengths.is_null() { 0 } else { count };
    // SAFETY: the caller vouches for both lists.
    let (strings, lengths) = unsafe { (list(strings, count, "strings")?, list(lengths, length_count, "lengths")?) };
    let mut source = Vec::new();
    for (index, &string) in strings.iter().enumerate() {
        let bytes = match lengths.get(index).and_then(|&length| usize::try_from(length).ok()) {
            // SAFETY: the caller vouches for that many bytes.
            Some(length) => unsafe { list(string.cast::<u8>(), length, "strings[i]") }?,
            // SAFETY: with no length, the caller vouches for a C string.
            None => required(unsafe { optional_c_text(string) }, "strings[i]")?.to_bytes(),
        };
        source.extend_from_slice(bytes);
    }
    Ok(source)
}

fn compile(
    cache: Option<&Cache>,
    stage: glslate::Stage,
    source: Vec<u8>,
    options: &glslate::CompileOptions,
) -> Result<Shader> {
    let compiled = cache_or_none(cache)?.compile(stage, source, options);
    let shader = compiled.map_err(|error| Status::CompileFailed.because(error))?;
    Ok(Shader::new(Compiled { log: c_string(&shader.log().to_string()), shader }))
}

/// glShaderSource and glCompileShader. A string ends at its zero if `lengths` is NULL or its length is negative, and
/// need not be UTF-8. `cache` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_compile(
    cache: Option<&Cache>,
    stage: MaybeUninit<Stage>,
    strings: *const *const c_char,
    lengths: *const i32,
    count: usize,
    options: Option<&CompileOptions>,
    out: Option<&mut MaybeUninit<Shader>>,
) -> Status {
    // SAFETY: the caller vouches for every argument.
    answer(out, || unsafe {
        let options = options.map(|options| options.read()).transpose()?.unwrap_or_default();
        compile(cache, chosen(stage)?, joined_source(strings, lengths, count)?, &options)
    })
}

/// glShaderBinary and glSpecializeShader. An unknown entry point or constant is an invalid argument.
/// `cache` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_compile_spirv(
    cache: Option<&Cache>,
    stage: MaybeUninit<Stage>,
    module: Words,
    entry_point: *const c_char,
    constants: *const Specialization,
    constant_count: usize,
    out: Option<&mut MaybeUninit<Shader>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for every argument.
        let (stage, module, entry_point, constants) = unsafe {
            let constants = each(constants, constant_count, "constants", |constant| Ok((constant.id, constant.bits)))?;
            (chosen(stage)?, module.parse()?, text(entry_point, "entry_point")?, constants)
        };
        let source = glslate::spirv_to_glsl(&module, stage, entry_point, &constants).map_err(|error| match error {
            SpecializeError::NoSuchEntryPoint(..) | SpecializeError::NoSuchConstant(_) => invalid(error),
            _ => Status::CompileFailed.because(format_args!("error: {error}\n")),
        })?;
        compile(cache, stage, source.into_bytes(), &glslate::CompileOptions::default())
    })
}

/// The compile's warnings, as an info log.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_shader_log(shader: Shader, out: Option<&mut MaybeUninit<*const c_char>>) -> Status {
    answer(out, || Ok(shader.object()?.log.as_ptr()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_shader_free(shader: Shader) -> Status {
    shader.free()
}
