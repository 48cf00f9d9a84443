//! GL's commands. Each checks its arguments, and then changes the state or hands the work to the [`Renderer`].
//!
//! A command is a method of [`Context`] with GL's name and parameters. It is `unsafe` if it takes a pointer, and its
//! contract is then GL's. An `Err` becomes the GL error, so a command checks everything before it changes anything.

mod blend;
mod buffer;
mod compute;
mod debug;
mod depth_stencil;
mod draw;
mod feedback;
mod forms;
mod framebuffer;
mod get;
mod labels;
mod legacy;
mod pixel_store;
mod points;
mod program;
mod query;
mod raster;
mod strings;
mod sync;
mod texture;
mod vertex;
mod viewports;

use std::sync::Arc;

#[cfg(not(target_os = "android"))]
pub use legacy::Glyph;
pub use legacy::{Kept, forget_accumulation};
use parking_lot::Mutex;

use crate::backend::window_system::Drawables;
use crate::backend::{Abilities, Adapter, Dirty, Side, caps};
use crate::emulate::Renderer;
use crate::error::{self, Error, Result};
use crate::gl::{self, types::*};
use crate::state::{ContextKind, Shared, State};

pub struct Context {
    state: State,
    renderer: Renderer,
    group: Arc<ShareGroup>,
    commands: legacy::Commands,
    /// The first error since `glGetError`.
    error: Option<Error>,
}

/// What the contexts that share objects have in common.
pub struct ShareGroup {
    shared: Arc<Shared>,
    adapter: Arc<dyn Adapter>,
    programs: Mutex<program::Objects>,
    lists: Mutex<legacy::Lists>,
}

impl ShareGroup {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            shared: Arc::default(),
            adapter: crate::backend::new_adapter(),
            programs: Mutex::default(),
            lists: Mutex::default(),
        })
    }

    /// The same group, for one more context.
    pub fn join(self: &Arc<Self>) -> Arc<Self> {
        self.shared.note_another_context();
        self.clone()
    }
}

impl Context {
    /// Its EGL context has just become current for the first time.
    pub fn new(kind: ContextKind, group: Arc<ShareGroup>) -> Self {
        let renderer = Renderer::new(group.adapter.clone(), group.shared.clone());
        Self {
            state: State::new(kind, group.shared.clone()),
            renderer,
            group,
            commands: Default::default(),
            error: None,
        }
    }

    /// Follows `eglMakeCurrent`.
    pub fn use_surfaces(&mut self, drawables: Drawables) {
        let (state, backend) = (&mut self.state, &mut self.renderer.backend);
        state.framebuffers.window_buffers = [Side::Draw, Side::Read].map(|side| backend.window_buffers(side));
        state.framebuffers.drawables = Some(drawables);
        state.framebuffers.get_mut(0).resolved = Default::default();
        if drawables.draw.is_some() && !std::mem::replace(&mut state.framebuffers.has_had_window, true) {
            let [width, height] = drawables.draw_size();
            (state.raster.viewport, state.fragments.scissor) = ([0, 0, width, height], [0, 0, width, height]);
        }
        state.dirty = Dirty::OWN;
        state.shared.publish();
    }

    /// Follows `eglSwapBuffers`, after which the window may have another size.
    pub fn end_frame(&mut self) {
        self.draw_batch();
        self.state.dirty |= Dirty::UNIFORMS;
        self.state.shared.publish();
        self.collect_garbage();
    }

    /// Frees the shared objects that nothing uses any more, as those of a destroyed context.
    pub fn collect_garbage(&mut self) {
        self.renderer.collect_garbage();
    }

    /// Sets the error flag, unless an earlier error has, and tells the application's debug output.
    #[cold]
    pub fn raise(&mut self, command: &'static str, error: Error) {
        self.error.get_or_insert(error);
        error::log_safely(|| tracing::debug!("{command} raised {error:?}"));
        self.report_error(command, error);
    }

    pub fn glGetError(&mut self) -> Result<GLenum> {
        let first = self.error.take().or_else(|| self.renderer.backend.take_fault().map(Error::from));
        Ok(first.map_or(gl::NO_ERROR, |error| error as GLenum))
    }

    pub fn glGetGraphicsResetStatus(&mut self) -> Result<GLenum> {
        let is_lost = self.state.tells_of_resets && self.renderer.backend.is_lost();
        Ok(if is_lost { gl::UNKNOWN_CONTEXT_RESET } else { gl::NO_ERROR })
    }

    #[inline]
    fn is_core(&self) -> bool {
        self.state.is_core()
    }
}

/// For a command that a device without this ability cannot have.
fn require(ability: Abilities, what: &'static str) -> Result {
    if caps().has(ability) { Ok(()) } else { Err(error::unsupported(what)) }
}

impl Drop for Context {
    fn drop(&mut self) {
        let (current, mut objects) = (&self.state.program, self.objects());
        let in_pipelines = current.pipelines.all().flat_map(|pipeline| pipeline.programs()).map(|program| program.name);
        in_pipelines.chain([current.name]).for_each(|name| objects.release_program(name));
    }
}
