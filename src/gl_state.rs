//! The GL state that has to be compiled into a program.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::emulation::Emulation;
use crate::reflect::ImageFormat;

/// Desktop GL state that the driver below lacks, and that translated code therefore carries out.
///
/// [`Reflection::uses`](crate::reflect::Reflection::uses) says which fields can matter to a program. Some make the
/// code read uniforms of glslate's own, which `docs/library.md` lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct GlState {
    /// How many draw buffers `gl_FragColor` is copied to.
    pub broadcast_color: u32,
    /// `GL_CLAMP_VERTEX_COLOR`, which is on by default.
    pub clamp_vertex_color: bool,
    /// `GL_CLAMP_FRAGMENT_COLOR`
    pub clamp_fragment_color: bool,
    /// `GL_VERTEX_PROGRAM_TWO_SIDE`
    pub two_sided_color: bool,
    /// `glShadeModel(GL_FLAT)`
    pub flat_color: bool,
    /// The enabled clip planes, one bit each. Unless the program writes `gl_ClipDistance`, distances are computed
    /// from `gl_ClipVertex`, or else `gl_Position`.
    pub clip_planes: u8,
    /// The elements of `gl_ClipDistance` that must not clip, one bit each, since Vulkan cannot turn them off.
    pub disabled_clip_distances: u8,
    /// `glClipControl(..., GL_ZERO_TO_ONE)`
    pub depth_zero_to_one: bool,
    /// `glClipControl(GL_UPPER_LEFT, ...)`
    pub upper_left_origin: bool,
    /// The point size comes from `glPointSize`, and not from the shader.
    pub point_size_uniform: bool,
    /// `GL_POINT_SPRITE_COORD_ORIGIN` is `GL_LOWER_LEFT`.
    pub point_origin_lower_left: bool,
    /// For a shadow sampler whose texture's mode is not luminance: its descriptor's binding, and the mode.
    pub depth_modes: Vec<(u32, DepthMode)>,
    /// In ESSL, lookups add their sampler's `GL_TEXTURE_LOD_BIAS`.
    pub lod_bias: bool,
    /// For an image declared without a format: its descriptor's binding, and the format that is bound.
    pub image_formats: Vec<(u32, ImageFormat)>,
    /// In ESSL, for an image or a storage block: its descriptor's binding, and the GL unit or binding point to give it.
    /// If the buffers of atomic counters are here, they are storage blocks, which start at `glslate_FirstWord[binding]`.
    pub bindings: Vec<(u32, u32)>,
    /// The formats and the fixed function that the driver lacks, and that this draw needs.
    pub emulation: Emulation,
}

/// `GL_DEPTH_TEXTURE_MODE`: where `shadow2D` and its kin put the result of the comparison, `r`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum DepthMode {
    /// `(r, r, r, 1)`
    #[default]
    Luminance,
    /// `(r, r, r, r)`
    Intensity,
    /// `(0, 0, 0, r)`
    Alpha,
    /// `(r, 0, 0, 1)`
    Red,
}

impl GlState {
    /// Whether this element of `gl_ClipDistance` clips. One that has no bit cannot be disabled.
    pub(crate) fn is_clip_distance_enabled(&self, index: u32) -> bool {
        self.disabled_clip_distances.checked_shr(index).is_none_or(|bits| bits & 1 == 0)
    }
}

impl Default for GlState {
    fn default() -> Self {
        Self {
            broadcast_color: 1,
            clamp_vertex_color: true,
            clamp_fragment_color: false,
            two_sided_color: false,
            flat_color: false,
            clip_planes: 0,
            disabled_clip_distances: 0,
            depth_zero_to_one: false,
            upper_left_origin: false,
            point_size_uniform: false,
            point_origin_lower_left: false,
            depth_modes: Vec::new(),
            lod_bias: false,
            image_formats: Vec::new(),
            bindings: Vec::new(),
            emulation: Emulation::default(),
        }
    }
}
