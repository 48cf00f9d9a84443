//! Linking.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use crate::arguments::{choice, chosen, each, list, text, texts};
use crate::cache::{Cache, cache_or_none};
use crate::handles::{Handle, handle};
use crate::lent::Lent;
use crate::reflection::Reflection;
use crate::shader::Shader;
use crate::status::{Result, Status, answer, c_string};

/// A program that linked.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Program {
    id: u64,
}
handle!(Program => Linked);

pub struct Linked {
    pub program: glslate::Program,
    pub reflection: OnceLock<Lent<Reflection>>,
    log: CString,
    /// These two are for linking it again, in a pipeline or for a stream.
    shaders: Vec<glslate::Shader>,
    options: glslate::LinkOptions,
}

/// glBindAttribLocation
#[repr(C)]
pub struct InputBinding {
    name: *const c_char,
    location: u32,
}

/// glBindFragDataLocationIndexed
#[repr(C)]
pub struct OutputBinding {
    name: *const c_char,
    location: u32,
    index: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum CaptureMode {
    /// GL_INTERLEAVED_ATTRIBS
    Interleaved,
    /// GL_SEPARATE_ATTRIBS
    Separate,
}
choice!(CaptureMode as glslate::CaptureMode: Interleaved, Separate);

/// What GL lets an application set before a link. The last binding of a name holds.
#[repr(C)]
pub struct LinkOptions {
    inputs: *const InputBinding,
    input_count: usize,
    outputs: *const OutputBinding,
    output_count: usize,
    /// glTransformFeedbackVaryings
    captures: *const *const c_char,
    capture_count: usize,
    capture_mode: MaybeUninit<CaptureMode>,
    /// GL_PROGRAM_SEPARABLE
    separable: bool,
}

impl LinkOptions {
    unsafe fn read(&self) -> Result<glslate::LinkOptions> {
        let mut options = glslate::LinkOptions::default().separable(self.separable);
        // SAFETY: the caller vouches for every field.
        unsafe {
            for input in list(self.inputs, self.input_count, "inputs")? {
                options = options.bind_input(text(input.name, "name")?, input.location);
            }
            for output in list(self.outputs, self.output_count, "outputs")? {
                options = options.bind_output(text(output.name, "name")?, output.location, output.index);
            }
            Ok(options.capture(texts(self.captures, self.capture_count, "captures")?, chosen(self.capture_mode)?))
        }
    }
}

fn link(cache: Option<&Cache>, shaders: Vec<glslate::Shader>, options: glslate::LinkOptions) -> Result<Program> {
    let program = cache_or_none(cache)?.link(&shaders, &options).map_err(|error| Status::LinkFailed.because(error))?;
    let log = c_string(&program.log().to_string());
    Ok(Program::new(Linked { program, reflection: OnceLock::new(), log, shaders, options }))
}

/// glLinkProgram. The program's translations go through `cache` too, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_link(
    cache: Option<&Cache>,
    shaders: *const Shader,
    shader_count: usize,
    options: Option<&LinkOptions>,
    out: Option<&mut MaybeUninit<Program>>,
) -> Status {
    // SAFETY: the caller vouches for the list and the options.
    answer(out, || unsafe {
        let shaders = each(shaders, shader_count, "shaders", |shader| Ok(shader.object()?.shader.clone()))?;
        link(cache, shaders, options.map(|options| options.read()).transpose()?.unwrap_or_default())
    })
}

/// Links the separable programs of a pipeline as one, given in the order of their stages. A uniform or a block NAME
/// of `programs[N]` is `gl_programN_NAME` in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_link_pipeline(
    cache: Option<&Cache>,
    programs: *const Program,
    program_count: usize,
    out: Option<&mut MaybeUninit<Program>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for the list.
        let programs = unsafe { each(programs, program_count, "programs", |program| program.object()) }?;
        let shaders = programs.iter().flat_map(|linked| linked.shaders.clone()).collect();
        let parts: Vec<_> =
            programs.iter().map(|linked| (linked.program.reflection().stages, &linked.options)).collect();
        link(cache, shaders, glslate::LinkOptions::pipeline(&parts))
    })
}

/// Links a program again with only one of its geometry shader's vertex streams, which becomes stream 0.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_link_stream(
    cache: Option<&Cache>,
    program: Program,
    stream: u32,
    out: Option<&mut MaybeUninit<Program>>,
) -> Status {
    answer(out, || {
        let linked = program.object()?;
        link(cache, linked.shaders.clone(), linked.options.clone().stream(stream))
    })
}

/// The link's warnings, as an info log.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_program_log(program: Program, out: Option<&mut MaybeUninit<*const c_char>>) -> Status {
    answer(out, || Ok(program.object()?.log.as_ptr()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_program_free(program: Program) -> Status {
    program.free()
}
