//! `glBlitFramebuffer`.

use smallvec::SmallVec;

use crate::api::Context;
use crate::api::forms::Which;
use crate::backend::Side;
use crate::emulate::{BlitRequest, extent};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::Class;
use crate::state::format::Channel;
use crate::state::framebuffer::{Plane, Resolved};

const BUFFER_BITS: GLbitfield = gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT;

/// A source, a destination, and what goes from one to the other.
type Pair = (Plane, Plane, Class);

/// The images that a mask names. A buffer that either side lacks is left out.
fn pairs(read: &Resolved, draw: &Resolved, mask: GLbitfield) -> SmallVec<[Pair; 3]> {
    let pair = |bit, from: Option<Plane>, to: Option<Plane>, class| {
        from.zip(to).filter(|_| mask & bit != 0).map(|(from, to)| (from.first_layer(), to.first_layer(), class))
    };
    let color = |&to| pair(gl::COLOR_BUFFER_BIT, read.read, to, read.read?.format.class());
    let mut all: SmallVec<_> = draw.colors.iter().filter_map(color).collect();
    let depth = pair(gl::DEPTH_BUFFER_BIT, read.depth, draw.depth, Class::Depth);
    match (depth, pair(gl::STENCIL_BUFFER_BIT, read.stencil, draw.stencil, Class::Stencil)) {
        (Some((from, to, _)), Some(stencil)) if (from, to) == (stencil.0, stencil.1) => {
            all.push((from, to, Class::DepthStencil))
        }
        (depth, stencil) => all.extend(depth.into_iter().chain(stencil)),
    }
    all
}

fn formats_agree(&(from, to, class): &Pair, is_linear: bool) -> bool {
    let (from, to) = (from.format, to.format);
    match class {
        Class::Color => to.class() == Class::Color,
        Class::Integer => !is_linear && from.component_type() == to.component_type(),
        Class::Depth | Class::DepthStencil => from.bits(Channel::Depth) == to.bits(Channel::Depth),
        Class::Stencil => true,
    }
}

impl Context {
    pub fn glBlitFramebuffer(
        &mut self,
        from_x0: GLint,
        from_y0: GLint,
        from_x1: GLint,
        from_y1: GLint,
        to_x0: GLint,
        to_y0: GLint,
        to_x1: GLint,
        to_y1: GLint,
        mask: GLbitfield,
        filter: GLenum,
    ) -> Result {
        let [draw, read] = self.state.framebuffers.bound;
        self.glBlitNamedFramebuffer(
            read, draw, from_x0, from_y0, from_x1, from_y1, to_x0, to_y0, to_x1, to_y1, mask, filter,
        )
    }

    pub fn glBlitNamedFramebuffer(
        &mut self,
        read: GLuint,
        draw: GLuint,
        from_x0: GLint,
        from_y0: GLint,
        from_x1: GLint,
        from_y1: GLint,
        to_x0: GLint,
        to_y0: GLint,
        to_x1: GLint,
        to_y1: GLint,
        mask: GLbitfield,
        filter: GLenum,
    ) -> Result {
        self.select_framebuffer(Which::Named(read)).and(self.select_framebuffer(Which::Named(draw)))?;
        ensure(matches!(filter, gl::NEAREST | gl::LINEAR), Error::InvalidEnum)?;
        ensure(mask & !BUFFER_BITS == 0, Error::InvalidValue)?;
        let is_linear = filter == gl::LINEAR;
        ensure(!is_linear || mask & !gl::COLOR_BUFFER_BIT == 0, Error::InvalidOperation)?;
        let (read, draw) = (self.complete_framebuffer(read, Side::Read)?, self.complete_framebuffer(draw, Side::Draw)?);
        let (from, to) = ([from_x0, from_y0, from_x1, from_y1], [to_x0, to_y0, to_x1, to_y1]);
        let samples_agree = read.samples == 0 || draw.samples == 0 || read.samples == draw.samples;
        ensure(samples_agree && (read.samples == 0 || extent(from) == extent(to)), Error::InvalidOperation)?;
        let pairs = pairs(&read, &draw, mask);
        ensure(pairs.iter().all(|pair| formats_agree(pair, is_linear)), Error::InvalidOperation)?;
        if !self.state.queries.condition_holds() {
            return Ok(());
        }
        for (source, destination, class) in pairs {
            self.renderer.reset_hidden_channels(source, destination.format);
            let (from, to) = ((source, from), (destination, to));
            self.renderer.blit(BlitRequest {
                from,
                to,
                extent: read.size(),
                class,
                is_linear,
                writes: self.writes(),
            })?;
        }
        Ok(())
    }
}
