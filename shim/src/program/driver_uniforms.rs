//! The uniforms whose values are the driver's to give, at every draw.

use glslate::emulation::{DepthClamp, Primitives};

use super::executable::Pipeline;
use super::generated::{INNER_LEVELS, OUTER_LEVELS};
use super::key::rasterized;
use super::values::Values;
use super::variant::uniform_location;
use crate::context::Context;
use crate::draw::set_parameter;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::host::gles;

#[derive(Clone, Copy)]
pub enum DriverUniform {
    /// One float.
    Scalar(fn(&Context) -> f32),
    Samples,
    ClipPlanes,
    OuterLevels,
    InnerLevels,
    BlendColor,
    Viewport,
    DepthClamp,
    /// For the sampler with this index in [`Pipeline::samplers`].
    OfSampler(usize, SamplerFact),
}

#[derive(Clone, Copy)]
pub enum SamplerFact {
    LodBias,
    Levels,
    LevelRange,
    NearestLevel,
    /// The unit of an element whose array is declared element by element.
    Unit,
}

fn depth_range() -> [f32; 2] {
    gles::floats(gl::DEPTH_RANGE)
}

impl DriverUniform {
    /// Of those that reflection lists.
    pub fn reflected_as(name: &str) -> Option<Self> {
        Some(Self::Scalar(match name {
            "gl_NumSamples" => return Some(Self::Samples),
            OUTER_LEVELS => return Some(Self::OuterLevels),
            INNER_LEVELS => return Some(Self::InnerLevels),
            "gl_FramebufferHeight" => |context| context.framebuffer_size(context.draw_framebuffer_name())[1] as f32,
            "gl_DepthRange.near" => |_| depth_range()[0],
            "gl_DepthRange.far" => |_| depth_range()[1],
            "gl_DepthRange.diff" => |_| depth_range()[1] - depth_range()[0],
            "gl_Point.size" => |context| context.raster.point_size,
            "gl_Point.sizeMin" => |context| context.raster.least_point_size,
            "gl_Point.sizeMax" => Context::greatest_point_size,
            "gl_Point.fadeThresholdSize" => |context| context.raster.point_fade_threshold,
            "gl_Point.distanceConstantAttenuation" => |context| context.raster.point_attenuation[0],
            "gl_Point.distanceLinearAttenuation" => |context| context.raster.point_attenuation[1],
            "gl_Point.distanceQuadraticAttenuation" => |context| context.raster.point_attenuation[2],
            _ => return None,
        }))
    }

    /// Those that the translation has added to a program of the host's, with their locations.
    pub fn added_to(program: GLuint, pipeline: &Pipeline) -> Vec<(Self, GLint)> {
        let mut found = Vec::new();
        let mut find = |uniform, name: &str| found.extend(uniform_location(program, name).map(|at| (uniform, at)));
        find(Self::Scalar(Context::point_size), "glslate_PointSize");
        find(Self::ClipPlanes, "glslate_UserClipPlanes");
        find(Self::Scalar(|context| context.raster.line_width), "glslate_LineWidth");
        find(Self::Viewport, "glslate_Viewport");
        find(Self::BlendColor, "glslate_BlendColor");
        find(Self::DepthClamp, "glslate_DepthClamp");
        let arrays = [
            (SamplerFact::LodBias, "glslate_LodBias"),
            (SamplerFact::Levels, "glslate_TextureLevels"),
            (SamplerFact::LevelRange, "glslate_LevelRange"),
            (SamplerFact::NearestLevel, "glslate_NearestLevel"),
        ];
        let arrays: Vec<_> = arrays.into_iter().filter(|row| uniform_location(program, row.1).is_some()).collect();
        for (index, sampler) in pipeline.samplers.iter().enumerate() {
            let slot = sampler.slot();
            arrays.iter().for_each(|&(fact, name)| find(Self::OfSampler(index, fact), &format!("{name}[{slot}]")));
            find(Self::OfSampler(index, SamplerFact::Unit), &format!("glslate_Element{slot}"));
        }
        found
    }
}

fn upload_vectors(location: GLint, vectors: &[[f32; 4]]) {
    // SAFETY: there are that many vectors.
    unsafe { gles::Uniform4fv(location, vectors.len() as GLsizei, vectors.as_ptr().cast()) };
}

impl Context {
    pub(super) fn upload_driver_uniform(
        &self,
        (uniform, location): (DriverUniform, GLint),
        pipeline: &Pipeline,
        values: &Values,
        mode: GLenum,
    ) {
        let (outer, [inner0, inner1]) = self.draw.default_levels();
        match uniform {
            DriverUniform::Scalar(read) => gles::Uniform1f(location, read(self)),
            DriverUniform::Samples => gles::Uniform1i(location, gles::integer(gl::SAMPLES).max(1)),
            DriverUniform::OuterLevels => upload_vectors(location, &[outer]),
            DriverUniform::InnerLevels => gles::Uniform2f(location, inner0, inner1),
            DriverUniform::ClipPlanes => {
                upload_vectors(location, &self.compat.clip_planes.map(|plane| plane.to_array()))
            }
            DriverUniform::BlendColor => upload_vectors(location, &[self.blending.color()]),
            DriverUniform::Viewport => upload_vectors(location, &[gles::floats(gl::VIEWPORT)]),
            DriverUniform::DepthClamp => {
                upload_vectors(location, &self.depth_clamp(rasterized(pipeline.program.reflection(), mode)).floats());
            }
            DriverUniform::OfSampler(index, fact) => {
                let sampler = &pipeline.samplers[index];
                let unit = values.word(sampler.word);
                let texture = || self.sampled_texture(unit, sampler.shape);
                match fact {
                    SamplerFact::Unit => gles::Uniform1i(location, unit as GLint),
                    SamplerFact::LodBias => gles::Uniform1f(location, texture().range.bias),
                    SamplerFact::Levels => gles::Uniform1i(location, texture().levels as GLint),
                    SamplerFact::LevelRange => upload_vectors(location, &[texture().range.floats()]),
                    SamplerFact::NearestLevel => gles::Uniform1i(location, texture().takes_nearest_level.into()),
                }
            }
        }
    }

    /// Binds the buffer image in a slot as a storage block, and tells the current `program` where its texels are.
    pub(super) fn prepare_buffer_image(
        &mut self,
        pipeline: &Pipeline,
        values: &Values,
        program: GLuint,
        slot: u32,
        host_index: u32,
    ) -> Result {
        let Some(image) = pipeline.images.iter().find(|image| image.slot() == slot) else { return Ok(()) };
        let unit = values.word(image.word);
        let Some(seen) = image.format.or_else(|| self.image_format(unit)) else { return Ok(()) };
        let found = self.bind_buffer_image(unit, seen, host_index)?;
        for (name, value) in [("FirstWord", found.first_word), ("TextureLevels", found.texels)] {
            set_parameter(uniform_location(program, &format!("glslate_{name}[{slot}]")), value as GLint);
        }
        Ok(())
    }

    fn depth_clamp(&self, primitives: Primitives) -> DepthClamp {
        let is_offset = primitives == Primitives::Triangles && gles::IsEnabled(gl::POLYGON_OFFSET_FILL) != gl::FALSE;
        let offset = |pname| if is_offset { gles::floats::<1>(pname)[0] } else { 0.0 };
        DepthClamp {
            range: depth_range(),
            near_plane: self.draw.clip_control.host_near_plane(),
            polygon_offset: [gl::POLYGON_OFFSET_FACTOR, gl::POLYGON_OFFSET_UNITS].map(offset),
            depth_bits: self.fixed_depth_bits(),
        }
    }
}
