//! Viewports, their depth ranges and their scissor boxes.

use glslate::emulation::VIEWPORTS;

use crate::api::Context;
use crate::backend::{Dirty, Rectangle, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::state::Switches;
use crate::state::viewports::viewport_index;

fn rectangle(area @ [.., width, height]: Rectangle) -> Result<Rectangle> {
    ensure(width >= 0 && height >= 0, Error::InvalidValue).map(|()| area)
}

fn clamped_area([x, y, width, height]: [f32; 4]) -> Result<[f32; 4]> {
    ensure(width >= 0.0 && height >= 0.0, Error::InvalidValue)?;
    let ([widest, tallest], [least, greatest]) = (caps().limits.viewport_size, caps().limits.viewport_bounds());
    let [x, y] = [x, y].map(|start| start.clamp(least as f32, greatest as f32));
    Ok([x, y, width.min(widest as f32), height.min(tallest as f32)])
}

fn clamped_range(range: [f64; 2]) -> [f64; 2] {
    range.map(|depth| depth.clamp(0.0, 1.0))
}

/// The checked values of some viewports in a row, each with its index.
///
/// # Safety
/// There are `count` of them.
unsafe fn each_viewport<T: Copy, const N: usize>(
    first: GLuint,
    count: GLsizei,
    values: *const T,
    check: impl Fn([T; N]) -> Result<[T; N]>,
) -> Result<Vec<(usize, [T; N])>> {
    ensure(first as usize + client::size(count)? <= VIEWPORTS, Error::InvalidValue)?;
    // SAFETY: the caller's promise.
    let values = unsafe { client::input(values.cast::<[T; N]>(), count)? };
    values.iter().zip(first as usize..).map(|(&value, index)| Ok((index, check(value)?))).collect()
}

impl Context {
    pub fn glViewport(&mut self, x: GLint, y: GLint, width: GLsizei, height: GLsizei) -> Result {
        let limits = &caps().limits;
        let ([widest, tallest], [least, greatest]) =
            (limits.viewport_size.map(u32::cast_signed), limits.viewport_bounds());
        let area =
            rectangle([x.clamp(least, greatest), y.clamp(least, greatest), width.min(widest), height.min(tallest)])?;
        self.state.set(Dirty::VIEWPORT, |state| &mut state.raster.viewport, area);
        if self.state.raster.viewports.share() {
            self.state.dirty |= Dirty::VIEWPORT;
        }
        Ok(())
    }

    pub unsafe fn glViewportArrayv(&mut self, first: GLuint, count: GLsizei, areas: *const GLfloat) -> Result {
        // SAFETY: the application gives that many.
        for (index, area) in unsafe { each_viewport(first, count, areas, clamped_area)? } {
            let shared = self.state.viewport_area(0);
            self.state.raster.viewports.set(index, shared, area);
        }
        self.state.raster.viewport = self.state.viewport_area(0).map(|part| part.round() as i32);
        self.state.dirty |= Dirty::VIEWPORT;
        Ok(())
    }

    pub unsafe fn glViewportIndexedfv(&mut self, index: GLuint, area: *const GLfloat) -> Result {
        // SAFETY: the application gives one.
        unsafe { self.glViewportArrayv(index, 1, area) }
    }

    pub fn glViewportIndexedf(&mut self, index: GLuint, x: GLfloat, y: GLfloat, w: GLfloat, h: GLfloat) -> Result {
        // SAFETY: there is one.
        unsafe { self.glViewportArrayv(index, 1, [x, y, w, h].as_ptr()) }
    }

    pub fn glScissor(&mut self, x: GLint, y: GLint, width: GLsizei, height: GLsizei) -> Result {
        self.state.set(Dirty::VIEWPORT, |state| &mut state.fragments.scissor, rectangle([x, y, width, height])?);
        if self.state.fragments.scissors.share() {
            self.state.dirty |= Dirty::VIEWPORT;
        }
        Ok(())
    }

    pub unsafe fn glScissorArrayv(&mut self, first: GLuint, count: GLsizei, boxes: *const GLint) -> Result {
        let fragments = &mut self.state.fragments;
        // SAFETY: the application gives that many.
        for (index, own) in unsafe { each_viewport(first, count, boxes, rectangle)? } {
            fragments.scissors.set(index, fragments.scissor, own);
        }
        fragments.scissor = fragments.scissors.get(0, fragments.scissor);
        self.state.dirty |= Dirty::VIEWPORT;
        Ok(())
    }

    pub unsafe fn glScissorIndexedv(&mut self, index: GLuint, own: *const GLint) -> Result {
        // SAFETY: the application gives one.
        unsafe { self.glScissorArrayv(index, 1, own) }
    }

    pub fn glScissorIndexed(&mut self, index: GLuint, x: GLint, y: GLint, width: GLsizei, height: GLsizei) -> Result {
        // SAFETY: there is one.
        unsafe { self.glScissorArrayv(index, 1, [x, y, width, height].as_ptr()) }
    }

    pub(super) fn set_scissor_test(&mut self, index: GLuint, is_on: bool) -> Result {
        let (index, state) = (viewport_index(index)?, &mut self.state);
        let shared = state.tests_scissor(0);
        state.fragments.scissor_tests.set(index, shared, is_on);
        let first = state.tests_scissor(0);
        state.switches.set(Switches::SCISSOR_TEST, first);
        state.dirty |= Dirty::VIEWPORT;
        Ok(())
    }

    pub fn glDepthRange(&mut self, near: GLdouble, far: GLdouble) -> Result {
        self.state.set(Dirty::VIEWPORT, |state| &mut state.raster.depth_range, clamped_range([near, far]));
        if self.state.raster.depth_ranges.share() {
            self.state.dirty |= Dirty::VIEWPORT | Dirty::VARIANT;
        }
        Ok(())
    }

    pub fn glDepthRangef(&mut self, near: GLfloat, far: GLfloat) -> Result {
        self.glDepthRange(near.into(), far.into())
    }

    pub unsafe fn glDepthRangeArrayv(&mut self, first: GLuint, count: GLsizei, ranges: *const GLdouble) -> Result {
        let raster = &mut self.state.raster;
        // SAFETY: the application gives that many.
        for (index, range) in unsafe { each_viewport(first, count, ranges, |range| Ok(clamped_range(range)))? } {
            raster.depth_ranges.set(index, raster.depth_range, range);
        }
        raster.depth_range = raster.depth_ranges.get(0, raster.depth_range);
        self.state.dirty |= Dirty::VIEWPORT | Dirty::VARIANT;
        Ok(())
    }

    pub fn glDepthRangeIndexed(&mut self, index: GLuint, near: GLdouble, far: GLdouble) -> Result {
        // SAFETY: there is one.
        unsafe { self.glDepthRangeArrayv(index, 1, [near, far].as_ptr()) }
    }
}
