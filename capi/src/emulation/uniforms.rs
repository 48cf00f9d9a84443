//! The values of emulation's uniforms, from GL's state.

use std::mem::MaybeUninit;

use glslate::emulation;

use super::AlphaTest;
use crate::arguments::required;
use crate::status::{Status, answer};

/// The value of one of glslate's own uniforms.
#[repr(C)]
pub struct Vectors {
    /// Four for each `vec4`.
    floats: [f32; 12],
    /// How many `vec4` there are.
    count: usize,
}

impl Vectors {
    fn new(vectors: &[[f32; 4]]) -> Self {
        let mut floats = [0.0; 12];
        floats[..4 * vectors.len()].copy_from_slice(vectors.as_flattened());
        Self { floats, count: vectors.len() }
    }
}

/// The levels that a sampler may read.
#[repr(C)]
pub struct LevelRange {
    /// GL_TEXTURE_MIN_LOD and GL_TEXTURE_MAX_LOD
    limits: [f32; 2],
    /// The last level, counted from the base level. It is 0 under a filter with no mipmaps.
    last: u32,
    /// GL_TEXTURE_LOD_BIAS
    bias: f32,
}

/// How a fragment gets its depth.
#[repr(C)]
pub struct DepthClamp {
    /// glDepthRange
    range: [f32; 2],
    /// The near plane in the driver's clip space: -1 or 0.
    near_plane: f32,
    /// The factor and the units of glPolygonOffset, or zeros if it does not apply.
    polygon_offset: [f32; 2],
    /// Of a fixed-point depth buffer; 0 for a float one.
    depth_bits: u8,
}

/// One of an array of viewports.
#[repr(C)]
pub struct Viewport {
    /// glViewportIndexedf
    area: [f32; 4],
    has_scissor: bool,
    /// glScissorIndexed
    scissor: [i32; 4],
    /// glDepthRangeIndexed
    depth_range: [f32; 2],
}

/// What glslate_AlphaReference holds for glAlphaFunc's value.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_alpha_reference(
    test: Option<&AlphaTest>,
    value: f32,
    out: Option<&mut MaybeUninit<f32>>,
) -> Status {
    answer(out, || Ok(required(test, "test")?.read().reference(value)))
}

/// One element of glslate_LevelRange.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_level_range_vectors(
    range: Option<&LevelRange>,
    out: Option<&mut MaybeUninit<Vectors>>,
) -> Status {
    answer(out, || {
        let LevelRange { limits, last, bias } = *required(range, "range")?;
        Ok(Vectors::new(&[emulation::LevelRange { limits, last, bias }.floats()]))
    })
}

/// The two elements of glslate_DepthClamp.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_depth_clamp_vectors(
    clamp: Option<&DepthClamp>,
    out: Option<&mut MaybeUninit<Vectors>>,
) -> Status {
    answer(out, || {
        let DepthClamp { range, near_plane, polygon_offset, depth_bits } = *required(clamp, "clamp")?;
        let depth_bits = (depth_bits != 0).then_some(depth_bits);
        Ok(Vectors::new(&emulation::DepthClamp { range, near_plane, polygon_offset, depth_bits }.floats()))
    })
}

/// A viewport's three elements of glslate_Viewports, in a framebuffer of this size.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_viewport_vectors(
    viewport: Option<&Viewport>,
    width: f32,
    height: f32,
    out: Option<&mut MaybeUninit<Vectors>>,
) -> Status {
    answer(out, || {
        let Viewport { area, has_scissor, scissor, depth_range } = *required(viewport, "viewport")?;
        let own = emulation::Viewport { area, scissor: has_scissor.then_some(scissor), depth_range };
        Ok(Vectors::new(&own.floats([width, height])))
    })
}
