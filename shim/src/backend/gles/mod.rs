//! The back end on OpenGL ES 3. It keeps one record of what the host has been told, and tells it only what differs.

mod bindings;
mod buffers;
mod caps;
mod captures;
mod check;
mod draws;
mod egl;
mod features;
mod formats;
mod framebuffers;
mod host;
mod limits;
mod link;
mod names;
mod pixel_store;
mod programs;
mod render;
mod samplers;
mod shaders;
mod stack;
mod targets;
mod textures;
mod timeline;
mod vertices;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use glslate::{GlState, Program};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Adapter, Backend, Code, Dirty, Exposure, Implementation, ProgramId, TextureId};
use crate::error::Logged;

pub(super) static IMPLEMENTATION: Implementation =
    Implementation { window_system: &egl::HostEgl, new_adapter: || Arc::new(Group::default()), read_caps: caps::read };

/// What is known of the host's shared objects.
#[derive(Default)]
struct Group {
    /// Every texture and renderbuffer, with the levels and the swizzle that the host has for it.
    textures: Mutex<FxHashMap<TextureId, Exposure>>,
    /// Counts the textures that have been destroyed. A framebuffer would keep one's memory.
    destroyed_textures: AtomicU32,
    shaders: shaders::HostShaders,
    links: Mutex<FxHashMap<ProgramId, (link::HostLink, Code)>>,
    programs: Mutex<FxHashMap<ProgramId, Arc<programs::HostProgram>>>,
    /// Of contexts that have gone, for another to delete.
    orphaned_samplers: Mutex<Vec<crate::gl::GLuint>>,
}

struct Gles {
    group: Arc<Group>,
    /// What another operation has changed on the host since the last draw.
    disturbed: Dirty,
    program: Option<Arc<programs::HostProgram>>,
    render: render::HostRender,
    vertices: vertices::HostVertices,
    bindings: bindings::HostBindings,
    framebuffers: framebuffers::HostFramebuffers,
    pixel_store: pixel_store::HostPixelStore,
    captures: captures::HostCaptures,
    queries: timeline::SpareQueries,
}

impl Backend for Gles {}

impl Adapter for Group {
    fn open_context(self: Arc<Self>) -> Box<dyn Backend> {
        super::caps();
        Box::new(Gles {
            group: self,
            disturbed: Dirty::OWN,
            program: None,
            render: render::HostRender::new(),
            vertices: vertices::HostVertices::new(),
            bindings: bindings::HostBindings::new(),
            framebuffers: framebuffers::HostFramebuffers::default(),
            pixel_store: pixel_store::HostPixelStore::default(),
            captures: captures::HostCaptures::default(),
            queries: timeline::SpareQueries::default(),
        })
    }

    fn translate(&self, program: &Program, state: GlState) -> Logged<Code> {
        programs::translate(program, state)
    }
}

/// No host context need be current, so this calls nothing. The host frees what the context did not share.
impl Drop for Gles {
    fn drop(&mut self) {
        self.group.orphaned_samplers.lock().extend(self.bindings.samplers());
    }
}
