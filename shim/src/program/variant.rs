//! A program on the host: one translation of an executable, for some GL state.

use std::ffi::CString;
use std::sync::LazyLock;

use glslate::reflect::{Block, DataType, Descriptor, Reflection, UniformStorage};
use glslate::{CaptureMode, Device, Essl, GlState, Program, Stage, Stages, TranslateOptions};

use super::executable::{Logged, Pipeline};
use super::generated::{INNER_LEVELS, OUTER_LEVELS};
use super::shader_type;
use super::shaders::logging_panics;
use super::values::Stamp;
use crate::compat::{self, StateUniform};
use crate::draw::ParameterLocations;
use crate::gl::{self, Version, types::*};
use crate::host::{self, gles};

/// The GL state that a variant is right for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key {
    pub state: GlState,
    /// `GL_PATCH_VERTICES`, if the tessellation control stage is generated.
    pub patch_vertices: Option<u32>,
}

pub struct Variant {
    pub name: GLuint,
    /// The application's uniforms that the host kept: an index into its reflection, and the host's location.
    pub uniforms: Vec<(usize, GLint)>,
    pub uploaded: Stamp,
    pub fixed_function: Vec<FixedFunctionUniform>,
    pub fixed_function_uploaded: Option<compat::Stamp>,
    pub driver_uniforms: Vec<(DriverUniform, GLint)>,
    pub parameters: ParameterLocations,
    pub uniform_blocks: Vec<UniformBlock>,
    /// For each of the host's binding points, the application's storage block.
    pub storage_blocks: Vec<Option<usize>>,
    pub has_flat_varyings: bool,
}

pub struct FixedFunctionUniform {
    pub state: StateUniform,
    pub ty: DataType,
    pub elements: usize,
    pub location: GLint,
}

pub struct UniformBlock {
    /// An index into the application's reflection.
    pub block: usize,
    pub host_index: GLuint,
    pub host_binding: Option<u32>,
}

/// A uniform whose value is the driver's to give, at every draw.
#[derive(Clone, Copy)]
pub enum DriverUniform {
    FramebufferHeight,
    Samples,
    DepthNear,
    DepthFar,
    DepthDifference,
    PointSize,
    ClipPlanes,
    OuterLevels,
    InnerLevels,
    /// For the sampler with this index in [`Pipeline::samplers`].
    LodBias(usize),
    TextureLevels(usize),
}

static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let Version(major, minor) = host::get().version;
    Device::gles(major.into(), minor.into(), |name| host::get().extensions.contains(name))
});

impl Variant {
    /// Translates `program`, which is the pipeline's, and links it on the host. `own` is the application's view of it.
    pub fn build(pipeline: &Pipeline, program: &Program, own: &Reflection, key: &Key, number: usize) -> Logged<Self> {
        let reflection = program.reflection();
        // A block that no stage uses takes none of the host's few binding points.
        let blocks = || reflection.storage_blocks.iter();
        let is_used = |block: &&Block| {
            let mut elements = blocks().filter(|other| other.descriptor.binding == block.descriptor.binding);
            elements.any(|element| element.stages != Stages::default())
        };
        let mut storage: Vec<_> = blocks().filter(is_used).collect();
        storage.sort_by_key(|block| (block.descriptor.binding, block.descriptor.element));

        // ES fixes these bindings in the shader. So they count up from zero, and a draw moves what is bound.
        let mut state = key.state.clone();
        let images = pipeline.images.iter().map(|image| (image.descriptor, image.element));
        state.bindings = consecutive_bindings(images);
        state.bindings.extend(consecutive_bindings(storage.iter().map(|b| (b.descriptor, b.descriptor.element))));

        let options = TranslateOptions::default().device(DEVICE.clone()).gl_state(state);
        let essl = logging_panics(|| program.to_essl(&options).map_err(|error| format!("error: {error}\n")))?;
        if let Some(dump) = &pipeline.dump {
            dump.variant(number, program, &options, &essl);
        }
        let separate = reflection.captures.iter().any(|capture| capture.buffer > 0);
        let name = link_on_host(&essl, if separate { CaptureMode::Separate } else { CaptureMode::Interleaved })?;

        let fragment_text = essl.stages.last().map_or("", |(_, text)| text);
        let mut variant = Self {
            name,
            uniforms: Vec::new(),
            uploaded: Stamp::default(),
            fixed_function: Vec::new(),
            fixed_function_uploaded: None,
            driver_uniforms: Vec::new(),
            parameters: ParameterLocations {
                base_vertex: uniform_location(name, "glslate_BaseVertex"),
                base_instance: uniform_location(name, "glslate_BaseInstance"),
                draw_id: uniform_location(name, "glslate_DrawID"),
            },
            uniform_blocks: uniform_blocks(name, reflection, own),
            storage_blocks: storage.iter().map(|b| own.storage_blocks.iter().position(|o| o.name == b.name)).collect(),
            has_flat_varyings: fragment_text.contains("flat "),
        };
        variant.find_reflected_uniforms(reflection, own);
        variant.find_added_uniforms(pipeline);
        Ok(variant)
    }

    pub fn delete(self) {
        gles::DeleteProgram(self.name);
    }

    fn find_reflected_uniforms(&mut self, reflection: &Reflection, own: &Reflection) {
        for (index, uniform) in reflection.uniforms.iter().enumerate() {
            if !matches!(uniform.storage, UniformStorage::Loose { .. }) && !matches!(uniform.ty, DataType::Sampler(_)) {
                continue;
            }
            let host_name = uniform.essl_name.as_ref().unwrap_or(&uniform.name);
            let Some(location) = uniform_location(self.name, host_name) else { continue };
            let driver_uniform = match uniform.name.as_str() {
                "gl_FramebufferHeight" => DriverUniform::FramebufferHeight,
                "gl_NumSamples" => DriverUniform::Samples,
                "gl_DepthRange.near" => DriverUniform::DepthNear,
                "gl_DepthRange.far" => DriverUniform::DepthFar,
                "gl_DepthRange.diff" => DriverUniform::DepthDifference,
                "gl_Point.size" => DriverUniform::PointSize,
                OUTER_LEVELS => DriverUniform::OuterLevels,
                INNER_LEVELS => DriverUniform::InnerLevels,
                name => {
                    if let Some(state) = StateUniform::named(name) {
                        let elements = uniform.array_len.unwrap_or(1) as usize;
                        self.fixed_function.push(FixedFunctionUniform { state, ty: uniform.ty, elements, location });
                    } else if own.uniforms.get(index).is_some_and(|same| same.name == name) {
                        self.uniforms.push((index, location));
                    } else if let Some(index) = own.uniforms.iter().position(|other| other.name == name) {
                        self.uniforms.push((index, location));
                    }
                    continue;
                }
            };
            self.driver_uniforms.push((driver_uniform, location));
        }
    }

    /// Finds the uniforms that the translation adds when it needs them.
    fn find_added_uniforms(&mut self, pipeline: &Pipeline) {
        let mut find = |uniform, name: &str| {
            self.driver_uniforms.extend(uniform_location(self.name, name).map(|location| (uniform, location)));
        };
        find(DriverUniform::PointSize, "glslate_PointSize");
        find(DriverUniform::ClipPlanes, "glslate_UserClipPlanes");
        for (index, sampler) in pipeline.samplers.iter().enumerate() {
            let slot = sampler.descriptor.binding + sampler.element;
            find(DriverUniform::LodBias(index), &format!("glslate_LodBias[{slot}]"));
            find(DriverUniform::TextureLevels(index), &format!("glslate_TextureLevels[{slot}]"));
        }
    }
}

/// For sorted elements of descriptors, each binding with the position of its first element.
fn consecutive_bindings(elements: impl Iterator<Item = (Descriptor, u32)>) -> Vec<(u32, u32)> {
    let firsts = elements.zip(0..).filter(|((_, element), _)| *element == 0);
    firsts.map(|((descriptor, _), position)| (descriptor.binding, position)).collect()
}

fn uniform_blocks(program: GLuint, reflection: &Reflection, own: &Reflection) -> Vec<UniformBlock> {
    let blocks = reflection.uniform_blocks.iter().filter_map(|block| {
        let name = CString::new(block.essl_name.as_deref().unwrap_or(&block.name)).ok()?;
        // SAFETY: the name is a C string.
        let host_index = unsafe { gles::GetUniformBlockIndex(program, name.as_ptr()) };
        let block = own.uniform_blocks.iter().position(|other| other.name == block.name)?;
        (host_index != gl::INVALID_INDEX).then_some(UniformBlock { block, host_index, host_binding: None })
    });
    blocks.collect()
}

fn uniform_location(program: GLuint, name: &str) -> Option<GLint> {
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string.
    Some(unsafe { gles::GetUniformLocation(program, name.as_ptr()) }).filter(|&location| location >= 0)
}

fn link_on_host(essl: &Essl, capture_mode: CaptureMode) -> Logged<GLuint> {
    let program = gles::CreateProgram();
    let shaders: Vec<(Stage, GLuint)> =
        essl.stages.iter().map(|(stage, text)| (*stage, compile(*stage, text))).collect();
    shaders.iter().for_each(|&(_, shader)| gles::AttachShader(program, shader));
    if !essl.captures.is_empty() {
        let names: Vec<_> = essl.captures.iter().filter_map(|name| CString::new(name.as_str()).ok()).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let mode = if capture_mode == CaptureMode::Separate { gl::SEPARATE_ATTRIBS } else { gl::INTERLEAVED_ATTRIBS };
        // SAFETY: there are that many C strings.
        unsafe { gles::TransformFeedbackVaryings(program, pointers.len() as GLsizei, pointers.as_ptr(), mode) };
    }
    // Asking for no status before the link lets the host compile the stages in parallel.
    gles::LinkProgram(program);

    let mut outcome = Ok(program);
    if parameter(gles::GetProgramiv, program, gl::LINK_STATUS) == 0 {
        let refused =
            shaders.iter().find(|&&(_, shader)| parameter(gles::GetShaderiv, shader, gl::COMPILE_STATUS) == 0);
        let (what, log) = match refused {
            Some(&(stage, shader)) => {
                (format!("{stage} shader"), log(gles::GetShaderiv, gles::GetShaderInfoLog, shader))
            }
            None => ("program".to_owned(), log(gles::GetProgramiv, gles::GetProgramInfoLog, program)),
        };
        outcome = Err(format!("error: the OpenGL ES driver refused the translated {what}: {}\n", log.trim_end()));
    }
    for (_, shader) in shaders {
        gles::DetachShader(program, shader);
        gles::DeleteShader(shader);
    }
    if outcome.is_err() {
        gles::DeleteProgram(program);
    }
    outcome
}

fn compile(stage: Stage, text: &str) -> GLuint {
    let shader = gles::CreateShader(shader_type(stage));
    // SAFETY: there is one string, of that length.
    unsafe { gles::ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as GLint)) };
    gles::CompileShader(shader);
    shader
}

type GetParameter = unsafe fn(GLuint, GLenum, *mut GLint);
type GetLog = unsafe fn(GLuint, GLsizei, *mut GLsizei, *mut GLchar);

fn parameter(get: GetParameter, object: GLuint, pname: GLenum) -> GLint {
    let mut value = 0;
    // SAFETY: each parameter that this file asks for is one value.
    unsafe { get(object, pname, &mut value) };
    value
}

fn log(get_parameter: GetParameter, get_log: GetLog, object: GLuint) -> String {
    let capacity = parameter(get_parameter, object, gl::INFO_LOG_LENGTH);
    let (mut text, mut length) = (vec![0u8; capacity as usize], 0);
    // SAFETY: the buffer has that capacity.
    unsafe { get_log(object, capacity, &mut length, text.as_mut_ptr().cast()) };
    String::from_utf8_lossy(&text[..length as usize]).into_owned()
}
