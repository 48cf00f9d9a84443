//! Clears, blits and reads.

use smallvec::SmallVec;

use super::check::attempt;
use super::framebuffers::{attachments, binding};
use super::pixel_store::with_pixel_pointer;
use super::{Gles, host};
use crate::backend::{
    Aspect, Attachment, Blit, Clear, Dirty, Framebuffers, MAX_COLORS, Memory, Outcome, Readback, Rectangle, Side,
    SizedFormat, TargetSet, Targets, Vector, WindowBuffers, Writes,
};
use crate::gl::{self, types::*};

fn window_color(parameter: impl Fn(GLenum) -> GLenum) -> Option<GLenum> {
    Some(match (parameter(gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE), parameter(gl::FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE)) {
        (0, _) => return None,
        (4, _) => gl::RGBA4,
        (5, 0) => gl::RGB565,
        (5, _) => gl::RGB5_A1,
        (10, _) => gl::RGB10_A2,
        (16, _) => gl::RGBA16F,
        _ if parameter(gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == gl::SRGB => gl::SRGB8_ALPHA8,
        (_, 0) => gl::RGB8,
        (_, _) => gl::RGBA8,
    })
}

fn window_depth_stencil(depth_bits: u32, stencil_bits: u32) -> Option<GLenum> {
    Some(match (depth_bits, stencil_bits) {
        (0, 0) => return None,
        (0, _) => gl::STENCIL_INDEX8,
        (16, 0) => gl::DEPTH_COMPONENT16,
        (24, 0) => gl::DEPTH_COMPONENT24,
        (24, _) => gl::DEPTH24_STENCIL8,
        (_, 0) => gl::DEPTH_COMPONENT32F,
        (_, _) => gl::DEPTH32F_STENCIL8,
    })
}

impl Gles {
    fn send_writes(&mut self, writes: Writes) {
        self.render.send_scissor(writes.scissor);
        self.render.send_srgb(writes.converts_srgb);
        self.render.send_discard(false);
        self.disturbed |= Dirty::VIEWPORT | Dirty::RASTER | Dirty::BLENDING;
    }
}

impl Framebuffers for Gles {
    fn window_buffers(&mut self, side: Side) -> WindowBuffers {
        self.framebuffers.forget();
        self.framebuffers.bind(Side::Draw, 0);
        self.framebuffers.bind(Side::Read, 0);
        self.render.forget_viewport();
        self.disturbed |= Dirty::TARGETS | Dirty::VIEWPORT;
        if host::CheckFramebufferStatus(binding(side)) != gl::FRAMEBUFFER_COMPLETE {
            return WindowBuffers::default();
        }
        if side == Side::Read {
            // A context that first had no surface starts with no buffer chosen.
            host::ReadBuffer(gl::BACK);
        }
        let parameter = |buffer, pname| {
            let mut value = 0;
            // SAFETY: every such parameter is one value. Asking about a buffer that is absent is an error.
            let _ = attempt(|| unsafe {
                host::GetFramebufferAttachmentParameteriv(binding(side), buffer, pname, &mut value)
            });
            value as GLenum
        };
        let depth_bits = parameter(gl::DEPTH, gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
        let stencil_bits = parameter(gl::STENCIL, gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
        WindowBuffers {
            color: window_color(|pname| parameter(gl::BACK, pname)).map(SizedFormat),
            depth_stencil: window_depth_stencil(depth_bits, stencil_bits).map(SizedFormat),
            samples: host::integer(gl::SAMPLES) as u32,
        }
    }

    fn supports(&mut self, targets: &Targets) -> bool {
        self.bind_targets(Side::Read, targets);
        host::CheckFramebufferStatus(gl::READ_FRAMEBUFFER) == gl::FRAMEBUFFER_COMPLETE
    }

    fn sample_position(&mut self, targets: &Targets, sample: u32) -> [f32; 2] {
        self.bind_targets(Side::Draw, targets);
        let mut position = [0.5; 2];
        // SAFETY: a position is two values.
        unsafe { host::GetMultisamplefv(gl::SAMPLE_POSITION, sample, position.as_mut_ptr()) };
        position
    }

    fn clear(&mut self, targets: &Targets, clear: &Clear) {
        self.bind_targets(Side::Draw, targets);
        self.send_writes(clear.writes);
        for (index, color) in clear.colors.into_iter().enumerate() {
            let Some((color, mask)) = color else { continue };
            self.render.send_color_mask(index, mask);
            // SAFETY: each call has the four values of a colour.
            unsafe {
                match color {
                    Vector::Float(color) => host::ClearBufferfv(gl::COLOR, index as GLint, color.as_ptr()),
                    Vector::Int(color) => host::ClearBufferiv(gl::COLOR, index as GLint, color.as_ptr()),
                    Vector::Uint(color) => host::ClearBufferuiv(gl::COLOR, index as GLint, color.as_ptr()),
                }
            }
        }
        clear.depth.inspect(|_| self.render.send_depth_mask(true));
        clear.stencil.inspect(|&(_, mask)| self.render.send_stencil_mask(mask));
        self.disturbed |= Dirty::DEPTH_STENCIL;
        // SAFETY: a depth is one value, and so is a stencil value.
        unsafe {
            match (clear.depth, clear.stencil) {
                (Some(depth), Some((stencil, _))) => host::ClearBufferfi(gl::DEPTH_STENCIL, 0, depth, stencil),
                (Some(depth), None) => host::ClearBufferfv(gl::DEPTH, 0, &depth),
                (None, Some((stencil, _))) => host::ClearBufferiv(gl::STENCIL, 0, &stencil),
                (None, None) => {}
            }
        }
    }

    fn blit(&mut self, blit: &Blit) -> Outcome {
        let &Blit { from: (source, from), to: (destination, to), class, is_linear, writes } = blit;
        self.bind_targets(Side::Read, &source.into());
        self.bind_targets(Side::Draw, &destination.into());
        self.send_writes(writes);
        let bits = [
            (class.is_color(), gl::COLOR_BUFFER_BIT),
            (class.has_depth(), gl::DEPTH_BUFFER_BIT),
            (class.has_stencil(), gl::STENCIL_BUFFER_BIT),
        ];
        let mask = bits.into_iter().filter(|row| row.0).map(|row| row.1).sum();
        let filter = if is_linear { gl::LINEAR } else { gl::NEAREST };
        attempt(|| host::BlitFramebuffer(from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3], mask, filter))
    }

    fn read_texels(&mut self, from: Aspect, [x, y, width, height]: Rectangle, to: Readback) -> Outcome {
        let Readback { memory, layout, row_stride } = to;
        self.bind_targets(Side::Read, &from.into());
        self.pixel_store.set_for_reading(layout, width as u32, row_stride);
        let span = (height - 1) as usize * row_stride + width as usize * layout.bytes();
        let memory = match memory {
            Memory::Process(bytes) => Memory::Process(bytes[..span].as_mut_ptr()),
            Memory::Buffer(buffer, offset) => Memory::Buffer(buffer, offset),
        };
        with_pixel_pointer(gl::PIXEL_PACK_BUFFER, memory, |start| {
            // SAFETY: the memory spans the rectangle, and the host has its spacing.
            attempt(|| unsafe { host::ReadPixels(x, y, width, height, layout.format, layout.ty, start) })
        })
    }

    fn invalidate(&mut self, targets: &Targets, which: TargetSet) {
        let is_window = targets.colors[0] == Some(Attachment::Window);
        let chosen = attachments(targets).filter_map(|(point, _)| {
            let (is_chosen, of_window) = match point {
                gl::DEPTH_ATTACHMENT => (which.depth, gl::DEPTH),
                gl::STENCIL_ATTACHMENT => (which.stencil, gl::STENCIL),
                _ => (which.colors[(point - gl::COLOR_ATTACHMENT0) as usize], gl::COLOR),
            };
            is_chosen.then_some(if is_window { of_window } else { point })
        });
        let list: SmallVec<[GLenum; MAX_COLORS + 2]> = chosen.collect();
        self.bind_targets(Side::Draw, targets);
        // SAFETY: the count is the list's.
        unsafe { host::InvalidateFramebuffer(gl::DRAW_FRAMEBUFFER, list.len() as GLsizei, list.as_ptr()) };
    }
}
