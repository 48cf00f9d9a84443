//! A context and its surfaces, as a thread holds them while they are current.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::ensure;
use super::objects::{Context, Display, Surface};
use crate::backend::egl_types::*;
use crate::backend::window_system::{Binding, Config, DisplayHandle, Drawables, Error, Result};
use crate::egl_enums as egl;

const BUFFER_SIZES: [EGLint; 7] = [
    egl::RED_SIZE,
    egl::GREEN_SIZE,
    egl::BLUE_SIZE,
    egl::LUMINANCE_SIZE,
    egl::ALPHA_SIZE,
    egl::DEPTH_SIZE,
    egl::STENCIL_SIZE,
];

#[derive(Clone)]
pub struct BoundObjects {
    pub display: DisplayHandle,
    pub context: Arc<Context>,
    pub draw: Option<Arc<Surface>>,
    pub read: Option<Arc<Surface>>,
}

impl BoundObjects {
    /// Finds the objects, and checks that they go together.
    pub fn find(display: &Display, draw: EGLSurface, read: EGLSurface, context: EGLContext) -> Result<Self> {
        let context = display.context(context)?;
        let [draw, read] = [draw, read].map(|handle| handle.map(|_| display.surface(handle)).transpose());
        let objects = Self { display: display.handle, context, draw: draw?, read: read? };
        ensure(objects.draw.is_some() == objects.read.is_some(), Error::BAD_MATCH)?;
        if let Some(config) = &objects.context.config {
            ensure(objects.surfaces().all(|surface| are_compatible(config, &surface.config)), Error::BAD_MATCH)?;
        }
        Ok(objects)
    }

    pub fn handles(&self) -> Binding {
        let [draw, read] = [&self.draw, &self.read].map(|surface| surface.as_ref().map(|surface| surface.handle));
        Binding { context: self.context.handle, drawables: Drawables { display: self.display, draw, read } }
    }

    pub fn has_surface(&self, surface: &Arc<Surface>) -> bool {
        self.surfaces().any(|own| Arc::ptr_eq(own, surface))
    }

    /// Whether another thread has any of these current, given what this thread has.
    pub fn are_current_elsewhere(&self, here: Option<&Self>) -> bool {
        let context_is_here = here.is_some_and(|here| Arc::ptr_eq(&here.context, &self.context));
        let context_is_elsewhere = !context_is_here && self.context.current_with.lock().is_some();
        let is_elsewhere = |surface: &Arc<Surface>| {
            surface.is_current.load(Ordering::Acquire) && !here.is_some_and(|here| here.has_surface(surface))
        };
        context_is_elsewhere || self.surfaces().any(is_elsewhere)
    }

    /// Keeps other threads from making these current, or lets them again.
    pub fn mark_current(&self, is_current: bool) {
        for surface in self.surfaces() {
            surface.is_current.store(is_current, Ordering::Release);
        }
        *self.context.current_with.lock() = is_current.then(|| self.handles().drawables);
    }

    fn surfaces(&self) -> impl Iterator<Item = &Arc<Surface>> {
        self.draw.iter().chain(&self.read)
    }
}

/// Buffers that both configs have must be equally deep. Whether one may lack a buffer is left to the back end.
fn are_compatible(context: &Config, surface: &Config) -> bool {
    let agree = |name| {
        let [ours, theirs] = [context, surface].map(|config| config.get(name).unwrap_or(0));
        ours == theirs || ours == 0 || theirs == 0
    };
    agree(egl::COLOR_BUFFER_TYPE) && BUFFER_SIZES.into_iter().all(agree)
}
