//! Viewport arrays, on a driver that has one viewport.

use borsh::{BorshDeserialize, BorshSerialize};

/// `GL_MAX_VIEWPORTS`
pub const VIEWPORTS: usize = 16;

/// The shader places each primitive in the viewport that `gl_ViewportIndex` names. The driver's own viewport covers the
/// framebuffer, and its scissor test is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Viewports {
    /// All have the driver's depth range.
    OneDepthRange,
    /// The driver's depth range is from 0 to 1, and the fragment shader writes the depth.
    OwnDepthRanges,
}

/// One viewport of `glslate_Viewports`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// `glViewportIndexedf`
    pub area: [f32; 4],
    /// `glScissorIndexed`, if the test is on.
    pub scissor: Option<[i32; 4]>,
    /// `glDepthRangeIndexed`
    pub depth_range: [f32; 2],
}

impl Viewport {
    /// Its three elements of the uniform, in a framebuffer of this size.
    pub fn floats(self, size: [f32; 2]) -> [[f32; 4]; 3] {
        let ([x, y, width, height], [near, far]) = (self.area, self.depth_range);
        let middle = [(2.0 * x + width) / size[0] - 1.0, (2.0 * y + height) / size[1] - 1.0];
        let [left, bottom, across, up] = self.scissor.map_or(self.area, |own| own.map(|part| part as f32));
        [
            [width / size[0], height / size[1], middle[0], middle[1]],
            [x.max(left), y.max(bottom), (x + width).min(left + across), (y + height).min(bottom + up)],
            [near, far, near.min(far), near.max(far)],
        ]
    }
}
