//! Translates desktop GLSL, at run time, to SPIR-V for Vulkan and to ESSL for OpenGL ES.

mod arena;
mod device;
mod diagnostic;
mod essl;
mod gl_state;
mod glsl;
mod limits;
mod link;
mod lower;
mod options;
pub mod passes;
mod program;
pub mod reflect;
mod shader;
mod spirv;
mod stage;
mod translate;
#[cfg(feature = "vulkan")]
pub mod vulkan;

pub use device::Device;
pub use diagnostic::{CompileError, Diagnostic, LinkError, Location, Log, Severity, TranslateError};
pub use gl_state::{DepthMode, GlState};
pub use options::{CaptureMode, CompileOptions, Dialect, LinkOptions, PushConstants, TranslateOptions, Variant};
pub use program::Program;
pub use shader::Shader;
pub use stage::{Stage, Stages};
pub use translate::{Essl, PushConstantBlock, Spirv};
