//! Translates desktop GLSL, at run time, to SPIR-V for Vulkan and to ESSL for OpenGL ES.
//!
//! The steps are GL's: compile each [`Shader`], link them into a [`Program`], ask its [reflection](reflect) where things
//! are, and then write it for the driver below.
//!
//! ```
//! use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage, TranslateOptions};
//!
//! let vertex = "#version 120
//!     attribute vec2 corner;
//!     varying vec2 uv;
//!     void main() { uv = corner; gl_Position = gl_ModelViewProjectionMatrix * vec4(corner, 0, 1); }";
//! let fragment = "#version 120
//!     uniform sampler2D texture;
//!     varying vec2 uv;
//!     void main() { gl_FragColor = texture2D(texture, uv) * 2; }";
//!
//! let options = CompileOptions::default();
//! let shaders = [Shader::compile(Stage::Vertex, vertex, &options)?, Shader::compile(Stage::Fragment, fragment, &options)?];
//! let program = Program::link(&shaders, &LinkOptions::default().bind_input("corner", 3))?;
//! assert_eq!(program.reflection().input_location("corner"), Some(3));
//! assert_eq!(program.reflection().uniform_location("texture"), Some(0));
//!
//! let essl = program.to_essl(&TranslateOptions::default())?;
//! assert!(essl.stages.iter().all(|(_, source)| source.starts_with("#version 320 es")));
//!
//! let spirv = program.to_spirv(&TranslateOptions::default())?;
//! assert!(spirv.stages.iter().all(|(_, words)| words[0] == 0x0723_0203));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod cache;
mod decompile;
mod device;
mod diagnostic;
pub mod emulation;
mod essl;
mod essl_templates;
mod gl_state;
mod glsl;
mod limits;
mod link;
mod log_filter;
mod lower;
mod names;
mod options;
pub mod passes;
mod program;
pub mod reflect;
mod shader;
mod spirv;
mod stage;
mod store;
mod threads;
mod translate;
mod translate_options;
#[cfg(feature = "vulkan")]
pub mod vulkan;

pub use cache::{Cache, CacheOptions};
pub use decompile::{SpecializeError, spirv_to_glsl};
pub use device::{Device, Quirk, VulkanProfile};
pub use diagnostic::{CompileError, Diagnostic, LinkError, Location, Log, Severity, TranslateError};
pub use gl_state::{DepthMode, GlState};
pub use log_filter::log_filter;
pub use options::{CaptureMode, CompileOptions, Dialect, LinkOptions, name_in_pipeline};
pub use program::Program;
pub use shader::Shader;
pub use stage::{Stage, Stages};
pub use store::DiskUsage;
pub use translate::{Essl, Facts, PushConstantBlock, Spirv};
pub use translate_options::{PushConstants, TranslateOptions, Variant};
