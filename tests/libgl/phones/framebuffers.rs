//! Square framebuffers of textures.

use glow as gl;

use crate::formats::{DEPTH24_STENCIL8, Format, Kind, Texel};
use crate::pixels::Transfer;
use crate::textures::Texture;

#[derive(Clone, Copy)]
pub struct Framebuffer {
    pub name: u32,
    pub side: i32,
}

impl Framebuffer {
    /// Draws to all of its colour textures in order. It is left bound.
    pub fn new(textures: &[Texture]) -> Self {
        let framebuffer = Self { name: generate!(glGenFramebuffers), side: textures[0].side };
        framebuffer.bind();
        let mut colours = Vec::new();
        for texture in textures {
            let point = match texture.format {
                DEPTH24_STENCIL8 => gl::DEPTH_STENCIL_ATTACHMENT,
                format if format.is_depth() => gl::DEPTH_ATTACHMENT,
                _ => gl::COLOR_ATTACHMENT0 + colours.len() as u32,
            };
            call!(glFramebufferTexture2D(gl::FRAMEBUFFER, point, texture.target(), texture.name, 0));
            if !texture.format.is_depth() {
                colours.push(point);
            }
        }
        call!(glDrawBuffers(colours.len() as i32, colours.as_ptr()));
        call!(glReadBuffer(colours.first().copied().unwrap_or(gl::NONE)));
        let status = call!(glCheckFramebufferStatus(gl::FRAMEBUFFER) -> u32);
        assert!(status == gl::FRAMEBUFFER_COMPLETE, "a framebuffer of {} is {status:#x}", textures[0].format.name);
        framebuffer
    }

    /// With a new colour renderbuffer, whose name is given too. It is left bound.
    pub fn of_renderbuffer(format: Format, side: i32, samples: i32) -> (Self, u32) {
        let renderbuffer = generate!(glGenRenderbuffers);
        call!(glBindRenderbuffer(gl::RENDERBUFFER, renderbuffer));
        call!(glRenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format.internal, side, side));
        let framebuffer = Self { name: generate!(glGenFramebuffers), side };
        framebuffer.bind();
        call!(glFramebufferRenderbuffer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, renderbuffer));
        (framebuffer, renderbuffer)
    }

    pub fn bind(self) {
        call!(glBindFramebuffer(gl::FRAMEBUFFER, self.name));
        call!(glViewport(0, 0, self.side, self.side));
    }

    /// The read buffer, which has this format; or the depth buffer.
    pub fn pixels(self, format: Format) -> Vec<Texel> {
        self.bind();
        // By default a read clamps signed normalised values at zero.
        if format.kind == Kind::Snorm {
            call!(glClampColor(gl::CLAMP_READ_COLOR, u32::from(gl::FALSE)));
        }
        Transfer::wide(format).read_pixels([self.side; 2])
    }

    /// The first channel of [`Self::pixels`].
    pub fn reds(self, format: Format) -> Vec<f64> {
        self.pixels(format).iter().map(|texel| texel[0]).collect()
    }

    pub fn stencil(self) -> Vec<f64> {
        self.bind();
        let mut values = vec![0u8; self.side.pow(2) as usize];
        call!(glReadPixels(0, 0, self.side, self.side, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, values.as_mut_ptr()));
        values.into_iter().map(f64::from).collect()
    }

    /// Blits all of it onto all of another.
    pub fn blit_to(self, other: Self, buffers: u32, filter: u32) {
        call!(glBindFramebuffer(gl::READ_FRAMEBUFFER, self.name));
        call!(glBindFramebuffer(gl::DRAW_FRAMEBUFFER, other.name));
        call!(glBlitFramebuffer(0, 0, self.side, self.side, 0, 0, other.side, other.side, buffers, filter));
    }
}

/// `glClearBuffer*` on a draw buffer that has this format.
pub fn clear_buffer(index: i32, format: Format, colour: Texel) {
    match format.kind {
        Kind::Int => call!(glClearBufferiv(gl::COLOR, index, colour.map(|value| value as i32).as_ptr())),
        Kind::Uint => call!(glClearBufferuiv(gl::COLOR, index, colour.map(|value| value as u32).as_ptr())),
        _ => call!(glClearBufferfv(gl::COLOR, index, colour.map(|value| value as f32).as_ptr())),
    }
}

/// `glClear` of the colour buffers.
pub fn clear(colour: Texel) {
    let [red, green, blue, alpha] = colour.map(|value| value as f32);
    call!(glClearColor(red, green, blue, alpha));
    call!(glClear(gl::COLOR_BUFFER_BIT));
}

/// Runs `work` with only some channels writable.
pub fn masked(mask: [bool; 4], work: impl FnOnce()) {
    let [red, green, blue, alpha] = mask.map(u32::from);
    call!(glColorMask(red, green, blue, alpha));
    work();
    call!(glColorMask(1, 1, 1, 1));
}

/// What a masked write of `new` leaves of `old`.
pub fn merged(mask: [bool; 4], new: &[Texel], old: &[Texel]) -> Vec<Texel> {
    let merge = |(new, old): (&Texel, &Texel)| std::array::from_fn(|at| if mask[at] { new[at] } else { old[at] });
    new.iter().zip(old).map(merge).collect()
}
