//! Feeds Vulkan, through [`ash`], on a device that the caller owns.
//!
//! [`read_device`] tells the translation what the device can do. [`ProgramObjects`] holds a program's shader modules
//! and layouts, and lists the [`Slot`]s to fill. [`Uniforms`] takes `glUniform*` calls. [`PipelineCache`] keeps
//! the driver's compiled pipelines between launches.
//!
//! Nothing flips y: row 0 of an image is GL's bottom row, so `gl_FragCoord` and derivatives are GL's. A pipeline
//! keeps GL's other conventions with [`front_face`] and [`TESSELLATION_DOMAIN_ORIGIN`].

#![expect(unsafe_code, reason = "Vulkan is a C interface")]

mod device;
mod link_limits;
mod modules;
mod objects;
mod pipeline_cache;
mod slots;
mod uniforms;

pub use ash;
use ash::vk;
pub use device::read_device;
pub use link_limits::LinkLimits;
pub use modules::ShaderModules;
pub use objects::{Draw, ProgramObjects};
pub use pipeline_cache::PipelineCache;
pub use slots::{Slot, Source, slots};
pub use uniforms::{Component, UniformError, Uniforms};

/// For `VkPipelineTessellationDomainOriginStateCreateInfo`, so that `cw` and `ccw` mean what they do in GL.
pub const TESSELLATION_DOMAIN_ORIGIN: vk::TessellationDomainOrigin = vk::TessellationDomainOrigin::LOWER_LEFT;

/// The argument of `glFrontFace`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Winding {
    /// `GL_CCW`
    #[default]
    CounterClockwise,
    /// `GL_CW`
    Clockwise,
}

/// The pipeline's front face for GL's. They are opposite, as Vulkan counts rows downwards.
pub fn front_face(winding: Winding) -> vk::FrontFace {
    match winding {
        Winding::CounterClockwise => vk::FrontFace::CLOCKWISE,
        Winding::Clockwise => vk::FrontFace::COUNTER_CLOCKWISE,
    }
}

fn stage_flag(stage: crate::Stage) -> vk::ShaderStageFlags {
    match stage {
        crate::Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        crate::Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        crate::Stage::TessEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        crate::Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        crate::Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        crate::Stage::Compute => vk::ShaderStageFlags::COMPUTE,
    }
}

fn stage_flags(stages: crate::Stages) -> vk::ShaderStageFlags {
    stages.iter().fold(vk::ShaderStageFlags::empty(), |flags, stage| flags | stage_flag(stage))
}
