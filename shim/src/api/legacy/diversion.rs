//! The times when a command does not simply run: between `glBegin` and `glEnd`, while vertices wait to be drawn, and
//! while a display list is compiled. Each entry point asks [`Context::is_diverted`] first.

use std::sync::Arc;

use super::attribute_stacks::Stacks;
use super::compiling::{Action, Compiling, Step};
use super::immediate::Batch;
use super::render_mode::RenderMode;
use crate::api::Context;
use crate::error::{Error, Result, ensure};
use crate::state::texture::Texture;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Diversions: u8 {
        const IN_PRIMITIVE = 1;
        const HAS_BATCH = 1 << 1;
        const COMPILES = 1 << 2;
        /// By `glRenderMode`.
        const DOES_NOT_RENDER = 1 << 3;
    }
}

/// What the compatibility profile's commands keep beside the state that draws read.
#[derive(Default)]
pub struct Commands {
    pub diversions: Diversions,
    pub(super) batch: Batch,
    pub(super) compiling: Option<Compiling>,
    /// How many lists are running, one within another.
    pub(super) call_depth: u32,
    pub(super) stacks: Stacks,
    pub(super) render_mode: RenderMode,
    /// Holds the pixel rectangle that is being drawn.
    pub(super) image: Option<Arc<Texture>>,
}

impl Context {
    #[inline(always)]
    pub fn is_diverted(&self) -> bool {
        !self.commands.diversions.is_empty()
    }

    #[inline]
    pub fn is_compiling(&self) -> bool {
        self.commands.diversions.contains(Diversions::COMPILES)
    }

    pub(super) fn is_in_primitive(&self) -> bool {
        self.commands.diversions.contains(Diversions::IN_PRIMITIVE)
    }

    /// Comes before any command that is not about vertices.
    #[cold]
    pub fn interrupt(&mut self) -> Result {
        ensure(!self.is_in_primitive(), Error::InvalidOperation)?;
        self.draw_batch();
        Ok(())
    }

    /// Adds a command to the list that is being compiled.
    pub fn record_command(&mut self, name: &'static str, interrupts: bool, action: Action) -> Result {
        self.record(Step::Command { name, interrupts, action })
    }
}
