//! Reads depth and stencil, which ES can only sample. A compute shader does it, because it disturbs no draw state.

use glslate::{GlState, Stage};

use super::internal::Rectangle;
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::{Class, Layout, Pixels, allocate};
use crate::program::{OwnProgram, uniform_location};
use crate::texture::Target;

const GROUP_SIDE: u32 = 8;
const DEPTH: &str = "#define SAMPLER sampler2D\n#define WORD 0\n#define BITS floatBitsToUint";
const STENCIL: &str = "#define SAMPLER usampler2D\n#define WORD 1\n#define BITS uint";

/// Writes one word of each `GL_FLOAT_32_UNSIGNED_INT_24_8_REV` pixel.
const BODY: &str = "
layout(local_size_x = 8, local_size_y = 8) in;
uniform SAMPLER source;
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
    /// For depth, then stencil.
    programs: [Option<OwnProgram>; 2],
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
            let (program, unit) = (self.depth_program(index, defines)?, self.active_texture_unit());
            if format.class() == Class::DepthStencil {
                let choose = |target| gles::TexParameteri(target, gl::DEPTH_STENCIL_TEXTURE_MODE, mode as GLint);
                self.with_host_texture(Target::D2, texture, choose);
            }
            self.lend_unit(unit, Target::D2, texture);
            let outcome = self.with_storage_buffer(0, result.name, |context| {
                context.with_own_program(program, || error::checked(|| dispatch(program, unit, area)))
            });
            self.reclaim_unit(unit, Target::D2);
            outcome?;
        }
        gles::MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
        self.read_buffer(result.name, 0, &mut bytes)?;
        Ok(Pixels::new(layout, bytes))
    }

    fn depth_program(&mut self, index: usize, defines: &str) -> Result<GLuint> {
        if let Some(known) = &self.framebuffers.depth_reader.programs[index] {
            return Ok(known.name());
        }
        let source = format!("#version 430\n{defines}{BODY}");
        let program = self.link_own_program(&[(Stage::Compute, &source)], GlState::default())?;
        Ok(self.framebuffers.depth_reader.programs[index].insert(program).name())
    }
}

fn dispatch(program: GLuint, unit: u32, [x, y, width, height]: Rectangle) {
    let location = |name| uniform_location(program, name).unwrap_or(-1);
    gles::Uniform1i(location("source"), unit as GLint);
    gles::Uniform4i(location("area"), x, y, width, height);
    gles::DispatchCompute((width as u32).div_ceil(GROUP_SIDE), (height as u32).div_ceil(GROUP_SIDE), 1);
}
