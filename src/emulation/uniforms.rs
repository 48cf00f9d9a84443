//! The values that emulation reads from uniforms, so that a change to them needs no new variant.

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
