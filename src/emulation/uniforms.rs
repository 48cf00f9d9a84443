//! The values that emulation reads from uniforms, so that a change to them needs no new variant.

use borsh::{BorshDeserialize, BorshSerialize};

/// A uniform of glslate's own in Vulkan's block of loose uniforms. A number in it is the slot of a sampler or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum OwnUniform {
    /// `int`: what is added to the driver's `gl_DrawID`; in a draw that replays, the number of its first record.
    DrawId,
    /// `float`: `glPointSize`.
    PointSize,
    /// `vec4[8]`: the user clip planes.
    ClipPlanes,
    /// `float`: `glLineWidth`.
    LineWidth,
    /// `float`: [`AlphaTest::reference`](super::AlphaTest::reference).
    AlphaReference,
    /// `vec4`: `glViewport`.
    Viewport,
    /// `vec4[48]`: each [`Viewport::floats`](super::Viewport::floats).
    Viewports,
    /// `vec4`: `glBlendColor`.
    BlendColor,
    /// `vec4[2]`: [`DepthClamp::floats`].
    DepthClamp,
    /// `ivec4`: how primitives that take turns are numbered.
    Numbering,
    /// `ivec4`: where a round finds and notes whose turn it is.
    Planes,
    /// `ivec4`: the draw's first vertex, its vertices in each instance, how many vertices may be captured, and its
    /// first instance. For a geometry stage: the first word of the marks, the primitives in each instance, how many
    /// places are stored, and the first of them.
    CaptureRange,
    /// `ivec4`: the first word to write in each of the four capture buffers.
    CaptureStarts,
    /// `vec4`: [`LevelRange::floats`].
    LevelRange(u32),
    /// `int`: the texels of a folded buffer texture, or of a buffer image that is a storage block.
    TextureLevels(u32),
    /// `int`: whether the sampler takes the nearest level. Vulkan can be asked that, so no SPIR-V reads it.
    NearestLevel(u32),
    /// `int`: where a buffer image starts in its storage block.
    FirstWord(u32),
    /// Four words in the sampler's own kind of number: its border colour, after the texture's swizzle.
    ///
    /// For a shadow sampler, four floats: the border's depth, and then what the comparison gives for a reference that
    /// is less than that, equal to it, and greater.
    BorderColor(u32),
    /// `vec4`: three factors, for a fragment's x, its y and 1, whose sum counts the bits of the pattern; and the pattern.
    LineStipple,
    /// `ivec4[8]`: the rows of `glPolygonStipple`, each with its leftmost pixel in the lowest bit.
    PolygonStipple,
    /// `float`: a polygon offset, in normalised coordinates.
    DepthOffset,
}

/// `glslate_LevelRange[slot]`: the levels that a sampler may read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LevelRange {
    /// `GL_TEXTURE_MIN_LOD` and `GL_TEXTURE_MAX_LOD`
    pub limits: [f32; 2],
    /// The last level, counted from the base level. It is 0 under a filter with no mipmaps.
    pub last: u32,
    /// `GL_TEXTURE_LOD_BIAS`
    pub bias: f32,
}

/// `glslate_DepthClamp`: how a fragment gets its depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthClamp {
    /// `glDepthRange`
    pub range: [f32; 2],
    /// The near plane in the driver's clip space: -1 or 0.
    pub near_plane: f32,
    /// The factor and the units of `glPolygonOffset`, or zeros if it does not apply.
    pub polygon_offset: [f32; 2],
    /// The bits of a fixed-point depth buffer; none for a float one.
    pub depth_bits: Option<u8>,
}

impl LevelRange {
    /// The uniform's components.
    pub fn floats(self) -> [f32; 4] {
        [self.limits[0], self.limits[1], self.last as f32, self.bias]
    }
}

impl DepthClamp {
    /// The uniform's two elements.
    pub fn floats(self) -> [[f32; 4]; 2] {
        let ([near, far], [factor, units]) = (self.range, self.polygon_offset);
        let scale = (far - near) / (1.0 - self.near_plane);
        let step = self.depth_bits.map_or(0.0, |bits| (-f32::from(bits)).exp2());
        [[scale, near - self.near_plane * scale, near.min(far), near.max(far)], [factor, units, step, self.near_plane]]
    }
}
