//! Memory barriers.
//!
//! A barrier orders a shader's stores only against the routes that its bits name. Where this library carries out a
//! command by another route than GL's, the device's barrier must name that one too.

use super::Renderer;
use crate::backend::{Barriers, caps};

/// Texels are read, cleared, converted and moved by copies, as targets, and by shaders that sample them.
const TEXEL_ROUTES: Barriers = Barriers::TEXTURE_COPIES.union(Barriers::TARGETS).union(Barriers::SAMPLING);

/// Each of the application's routes, and the others that emulation may take for it.
const EMULATED_ROUTES: [(Barriers, Barriers); 10] = [
    (Barriers::VERTICES, Barriers::BUFFER_COPIES),
    (Barriers::INDICES, Barriers::BUFFER_COPIES),
    // A compute shader may rewrite the commands.
    (Barriers::COMMANDS, Barriers::BUFFER_COPIES.union(Barriers::STORAGE)),
    (Barriers::PIXEL_BUFFERS, Barriers::BUFFER_COPIES),
    (Barriers::QUERY_BUFFERS, Barriers::BUFFER_COPIES),
    (Barriers::TEXTURE_COPIES, TEXEL_ROUTES),
    (Barriers::TARGETS, TEXEL_ROUTES),
    // A buffer texture may be a copy, filled from its buffer.
    (Barriers::SAMPLING, TEXEL_ROUTES.union(Barriers::PIXEL_BUFFERS)),
    // Counters may lie in a storage block.
    (Barriers::COUNTERS, Barriers::STORAGE),
    // A buffer image may be a storage block.
    (Barriers::IMAGES, TEXEL_ROUTES.union(Barriers::STORAGE)),
];

impl Renderer {
    pub fn barrier(&mut self, routes: Barriers, by_region: bool) {
        let asked_for = EMULATED_ROUTES.iter().filter(|(route, _)| routes.contains(*route));
        let mut widened = asked_for.fold(routes, |all, &(_, others)| all | others);
        // A stage that has no storage samples it, or a copy of it.
        if widened.contains(Barriers::STORAGE) && !caps().without_storage.is_empty() {
            widened |= Barriers::SAMPLING | Barriers::PIXEL_BUFFERS;
        }
        // Our copies and draws are not confined to a fragment's region.
        self.backend.barrier(widened, by_region && widened == routes);
    }
}
