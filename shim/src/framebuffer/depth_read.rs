//! Reads depth and stencil, which ES can only sample. A compute shader does it, because it disturbs no draw state.

use super::area_shader::AreaShader;
use super::internal::Rectangle;
use super::scratch::Readable;
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::{Class, Layout, Pixels, allocate};
use crate::texture::Target;

const DEPTH: &str = "#define SAMPLER sampler2D\n#define WORD 0\n#define BITS floatBitsToUint";
const STENCIL: &str = "#define SAMPLER usampler2D\n#define WORD 1\n#define BITS uint";

/// Writes one word of each `GL_FLOAT_32_UNSIGNED_INT_24_8_REV` pixel.
const BODY: &str = "
layout(std430, binding = 0) writeonly buffer Result { uint words[]; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (place.x < area.z && place.y < area.w) {
        words[2 * (place.y * area.z + place.x) + WORD] = BITS(texelFetch(source, area.xy + place, 0).r);
    }
}";

#[derive(Default)]
pub struct DepthReader {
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
        let source = Readable { name: texture, format, samples: 0 };
        for (_, defines, mode) in aspects.into_iter().filter(|(wanted, ..)| *wanted) {
            if format.class() == Class::DepthStencil {
                let choose = |target| gles::TexParameteri(target, gl::DEPTH_STENCIL_TEXTURE_MODE, mode as GLint);
                self.with_host_texture(Target::D2, texture, choose);
            }
            self.run_over_area(AreaShader { defines, body: BODY }, source, area, result.name)?;
        }
        gles::MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
        self.read_buffer(result.name, 0, &mut bytes)?;
        Ok(Pixels::new(layout, bytes))
    }
}
