//! The added geometry stage for Vulkan, which is translated like a program of its own.

use crate::essl_templates::clipper::{Clipper, Language};
use crate::lower::{self, Target};
use crate::{CompileOptions, Device, GlState, LinkOptions, Shader, Stage, TranslateError, TranslateOptions, link};

pub(super) fn to_spirv(clipper: &Clipper, device: &Device) -> Result<Vec<u32>, TranslateError> {
    let shader = Shader::compile(Stage::Geometry, clipper.source(Language::Glsl), &CompileOptions::default());
    let linked = link::link(&[shader.map_err(internal)?], &LinkOptions::default().separable(true)).map_err(internal)?;
    // The stage before has moved its positions to Vulkan's clip space.
    let state = GlState { depth_zero_to_one: true, ..GlState::default() };
    let options = TranslateOptions::default().device(device.clone()).gl_state(state);
    let lowered = lower::lower(&linked, &linked.stages[0], Target::Vulkan, &options)?;
    device.check_vulkan_features(Stage::Geometry, &lowered.words)?;
    device.check_vulkan_locations(&linked.stages[0], &lowered.words, lowered.facts.added_locations)?;
    Ok(lowered.words)
}

fn internal(error: impl std::fmt::Display) -> TranslateError {
    TranslateError::Internal { stage: Stage::Geometry, reason: format!("the clipper: {error}") }
}
