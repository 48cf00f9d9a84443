//! Reads depth and stencil, which ES can only sample. A compute shader does it, because it disturbs no draw state.

use std::ffi::CStr;

use super::internal::Rectangle;
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::{Class, Layout, Pixels, allocate};
use crate::texture::Target;

const GROUP_SIDE: u32 = 8;
const HEADER: &CStr = c"#version 310 es\n";
const DEPTH: &CStr = c"#define SAMPLER sampler2D\n#define WORD 0\n#define BITS floatBitsToUint\n";
const STENCIL: &CStr = c"#define SAMPLER usampler2D\n#define WORD 1\n#define BITS uint\n";
/// Writes one word of each `GL_FLOAT_32_UNSIGNED_INT_24_8_REV` pixel.
const BODY: &CStr = c"
layout(local_size_x = 8, local_size_y = 8) in;
uniform highp SAMPLER source;
uniform ivec4 area;
layout(std430, binding = 0) writeonly buffer Result { uint words[]; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (place.x < area.z && place.y < area.w) {
        words[2 * (place.y * area.z + place.x) + WORD] = BITS(texelFetch(source, area.xy + place, 0).r);
    }
}";

#[derive(Default)]
pub struct DepthReader {
    /// For depth, then stencil; zero until needed.
    programs: [GLuint; 2],
    filters_depth: Option<bool>,
}

impl Context {
    pub(super) fn read_depth_and_stencil(&mut self, format: Format, class: Class, area: Rectangle) -> Result<Pixels> {
        if !host::get().has(Features::ES_3_1) {
            return Err(error::unsupported("reading depth or stencil on OpenGL ES 3.0"));
        }
        let (copy, _) = self.copy_of_read_buffer(format, area)?;
        self.sample_depth_and_stencil(copy.name, format, class, area)
    }

    /// ES makes a depth texture incomplete under a linear filter with no comparison, but many drivers filter it.
    pub fn host_filters_depth(&mut self) -> bool {
        let known = self.framebuffers.depth_reader.filters_depth;
        let filters =
            known.unwrap_or_else(|| host::get().has(Features::ES_3_1) && self.try_filtering_depth() == Ok(true));
        *self.framebuffers.depth_reader.filters_depth.insert(filters)
    }

    fn try_filtering_depth(&mut self) -> Result<bool> {
        let (format, area) = (Format::known(gl::DEPTH_COMPONENT24), [0, 0, 1, 1]);
        let (texture, image) = self.temporary_image(format, [1, 1])?;
        self.clear_images(format, [image].into_iter(), area, [Some(1.0); 4])?;
        let filter = |target| gles::TexParameteri(target, gl::TEXTURE_MAG_FILTER, gl::LINEAR as GLint);
        self.with_host_texture(Target::D2, texture.name, filter);
        // An incomplete texture reads as zero.
        Ok(self
            .sample_depth_and_stencil(texture.name, format, Class::Depth, area)?
            .texels()
            .all(|[depth, ..]| depth == 1.0))
    }

    fn sample_depth_and_stencil(
        &mut self,
        texture: GLuint,
        format: Format,
        class: Class,
        area: Rectangle,
    ) -> Result<Pixels> {
        let layout = Layout::known(gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV);
        let mut bytes = allocate((area[2] as usize * area[3] as usize).saturating_mul(layout.bytes()))?;
        let result = self.scratch_buffer(bytes.len())?;
        let aspects =
            [(class.has_depth(), DEPTH, gl::DEPTH_COMPONENT), (class.has_stencil(), STENCIL, gl::STENCIL_INDEX)];
        for (index, (_, defines, mode)) in aspects.into_iter().enumerate().filter(|(_, (wanted, ..))| *wanted) {
            let program = self.framebuffers.depth_reader.program(index, defines);
            let unit = self.active_texture_unit();
            let sampler = gles::integer(gl::SAMPLER_BINDING) as GLuint;
            self.with_host_texture(Target::D2, texture, |target| {
                if format.class() == Class::DepthStencil {
                    gles::TexParameteri(target, gl::DEPTH_STENCIL_TEXTURE_MODE, mode as GLint);
                }
                gles::BindSampler(unit, 0);
                let outcome = self.with_storage_buffer(result.name, || dispatch(program, unit, area));
                gles::BindSampler(unit, sampler);
                outcome
            })?;
        }
        gles::MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
        self.read_buffer(result.name, 0, &mut bytes)?;
        Ok(Pixels::new(layout, bytes))
    }
}

impl DepthReader {
    fn program(&mut self, index: usize, defines: &CStr) -> GLuint {
        if self.programs[index] == 0 {
            let parts = [HEADER, defines, BODY].map(CStr::as_ptr);
            // SAFETY: the parts are three C strings.
            self.programs[index] = unsafe { gles::CreateShaderProgramv(gl::COMPUTE_SHADER, 3, parts.as_ptr()) };
        }
        self.programs[index]
    }
}

fn dispatch(program: GLuint, unit: u32, [x, y, width, height]: Rectangle) {
    // The program cannot change while transform feedback records.
    let recording =
        gles::integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0 && gles::integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0;
    if recording {
        gles::PauseTransformFeedback();
    }
    let previous = gles::integer(gl::CURRENT_PROGRAM) as GLuint;
    gles::UseProgram(program);
    // SAFETY: the name is a C string.
    let location = |name: &CStr| unsafe { gles::GetUniformLocation(program, name.as_ptr()) };
    gles::Uniform1i(location(c"source"), unit as GLint);
    gles::Uniform4i(location(c"area"), x, y, width, height);
    gles::DispatchCompute((width as u32).div_ceil(GROUP_SIDE), (height as u32).div_ceil(GROUP_SIDE), 1);
    gles::UseProgram(previous);
    if recording {
        gles::ResumeTransformFeedback();
    }
}
