//! What both targets share: the options of a translation, and its errors.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use glslate::{PushConstants, TranslateError, Variant};

use crate::arguments::{choice, chosen, text};
use crate::device::Device;
use crate::gl_state::GlState;
use crate::passes::Split;
use crate::status::{Failure, Result, Status};

/// What should become Vulkan's push constants.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum Push {
    /// The uniforms outside blocks, if they fit and only constants index them.
    LooseUniforms,
    /// The uniform block that `pushed_block` names. Indices into its arrays must be dynamically uniform.
    Block,
    Nothing,
}
choice!(Push as Push: LooseUniforms, Block, Nothing);

#[repr(C)]
pub struct TranslateOptions {
    /// With NULL, OpenGL ES 3.2 with no extensions, or Vulkan 1.1 with every feature but subgroups.
    device: *const Device,
    /// Each value gives a variant of the program. NULL for GL's defaults.
    state: *const GlState,
    /// Turns each block that transform feedback records from into plain variables.
    flatten_captured_blocks: bool,
    /// Translates large stages side by side, on threads that end before the call does.
    parallel_stages: bool,
    /// gl_BaseVertex reads 0, for non-indexed draws. This and the rest are for SPIR-V.
    zero_base_vertex: bool,
    push_constants: MaybeUninit<Push>,
    pushed_block: *const c_char,
    split_descriptors: MaybeUninit<Split>,
}

pub unsafe fn read_options(given: Option<&TranslateOptions>) -> Result<glslate::TranslateOptions> {
    let mut options = glslate::TranslateOptions::default();
    let Some(given) = given else { return Ok(options) };
    options = options.flatten_captured_blocks(given.flatten_captured_blocks).parallel_stages(given.parallel_stages);
    if given.zero_base_vertex {
        options = options.variant(Variant::ZeroBaseVertex);
    }
    // SAFETY: the caller vouches for every field.
    unsafe {
        if let Some(device) = given.device.as_ref() {
            options = options.device(device.copy()?);
        }
        if let Some(state) = given.state.as_ref() {
            options = options.gl_state(state.read()?);
        }
        if let Some(split) = chosen(given.split_descriptors)? {
            options = options.split_descriptors(split);
        }
        Ok(options.push_constants(match chosen(given.push_constants)? {
            Push::LooseUniforms => PushConstants::LooseUniforms,
            Push::Block => PushConstants::Block(text(given.pushed_block, "pushed_block")?.to_owned()),
            Push::Nothing => PushConstants::Nothing,
        }))
    }
}

impl From<TranslateError> for Failure {
    fn from(error: TranslateError) -> Self {
        let status = match error {
            TranslateError::Unsupported { .. } => Status::Unsupported,
            TranslateError::OverLimit { .. } => Status::OverLimit,
            TranslateError::Pass { .. } => Status::PassFailed,
            _ => Status::InternalError,
        };
        status.because(error)
    }
}
