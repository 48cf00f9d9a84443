//! The interface's operations on targets.

use super::Vulkan;
use super::window;
use crate::backend::{
    Aspect, Blit, Clear, Framebuffers, Outcome, Readback, Rectangle, Side, TargetSet, Targets, WindowBuffers,
};

/// Vulkan's standard places of samples, in sixteenths of a pixel, for 1, 2, 4, 8 and 16 of them in a row.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[u8; 2]; 31] = [
    [8, 8],
    [12, 12], [4, 4],
    [6, 2], [14, 6], [2, 10], [10, 14],
    [9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1],
    [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
    [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
];

impl Framebuffers for Vulkan {
    fn window_buffers(&mut self, side: Side) -> WindowBuffers {
        // This follows each `eglMakeCurrent`, and is how a context learns of its surfaces.
        let surface = window::current_surface(side);
        self.change(|gpu| {
            gpu.context.surfaces[side as usize] = surface;
            gpu.stale = Default::default();
            surface.map(|surface| gpu.surfaces[surface].buffers).unwrap_or_default()
        })
    }

    fn supports(&mut self, targets: &Targets) -> bool {
        self.with(|gpu| gpu.supports(targets))
    }

    fn sample_position(&mut self, targets: &Targets, sample: u32) -> [f32; 2] {
        let count = self.with(|gpu| gpu.planes_of(targets, false).samples.as_raw());
        SAMPLE_POSITIONS[(count - 1 + sample.min(count - 1)) as usize].map(|sixteenths| f32::from(sixteenths) / 16.0)
    }

    fn clear(&mut self, targets: &Targets, clear: &Clear) {
        self.attempt(|gpu| gpu.clear(targets, clear));
    }

    fn blit(&mut self, blit: &Blit) -> Outcome {
        self.with(|gpu| gpu.blit(blit))
    }

    fn read_texels(&mut self, from: Aspect, area: Rectangle, to: Readback) -> Outcome {
        self.with(|gpu| gpu.read_texels(from, area, to))
    }

    fn invalidate(&mut self, targets: &Targets, which: TargetSet) {
        self.attempt(|gpu| gpu.invalidate(targets, which));
    }
}
