//! All that EGL asks of the GL side.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use crate::api::forget_accumulation;
use crate::api::{Context, ShareGroup};
use crate::backend::window_system::Drawables;
use crate::entry::{self, Home};
pub use crate::entry::{address as command_address, is_lent as is_in_command, release};
use crate::gl::Version;
use crate::settings;
use crate::state::embedded;
use crate::state::extensions::{NEWEST_VERSION, VERSION_ON_ES_3_1};
pub use crate::state::{ContextKind, Profile};

/// The GL state behind an `EGLContext`.
pub struct GlContext(Arc<Home>);

impl GlContext {
    pub fn new(kind: ContextKind, share: Option<&Self>) -> Self {
        let group = share.map_or_else(ShareGroup::new, |other| other.0.group.join());
        Self(Arc::new(Home::new(kind, group)))
    }

    /// The back end has made the context current on this thread, and no other thread has it.
    pub fn make_current(&self, drawables: Drawables) {
        entry::make_current(&self.0, drawables);
    }
}

fn with_context(action: impl FnOnce(&mut Context)) {
    // A panic must not unwind through the loan of the context.
    entry::with_current(|context| catch_unwind(AssertUnwindSafe(|| action(context))));
}

/// Frees what the current context's share group no longer uses. An application need never delete anything more.
pub fn collect_garbage() {
    with_context(Context::collect_garbage);
}

/// Comes before whatever must follow the draws so far.
pub fn draw_batch() {
    with_context(Context::draw_batch);
}

pub fn end_frame() {
    with_context(Context::end_frame);
}

/// `glFinish`, for a thread that has a context.
pub fn finish() {
    with_context(|context| _ = context.interrupt().and_then(|()| context.glFinish()));
}

/// The newest OpenGL ES that a context may ask for. None if those that ask for ES get desktop GL.
pub fn newest_es_version() -> Option<Version> {
    settings::get().gives_es_contexts.then(|| embedded::version_within(newest_version()))
}

/// The newest version that a context may ask for.
pub fn newest_version() -> Version {
    settings::get().gl_version.unwrap_or(NEWEST_VERSION)
}

/// Whether a context of this version needs a device that has GL 4.
pub fn needs_gl_4(version: Version) -> bool {
    version > VERSION_ON_ES_3_1 && settings::get().gl_version.is_none()
}
