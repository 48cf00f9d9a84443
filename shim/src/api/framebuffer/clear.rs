//! Clears.

use crate::api::Context;
use crate::api::forms::Which;
use crate::backend::{Clear, MAX_COLORS, Side, Vector};
use crate::client;
use crate::emulate::held_vector;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Switches;
use crate::state::format::Format;
use crate::state::framebuffer::{Plane, Resolved, color_count};
use crate::state::raster::Clears;

/// What a clear is to write, before the masks and the formats have their say.
#[derive(Default)]
struct Request {
    colors: [Option<Vector>; MAX_COLORS],
    depth: Option<f32>,
    stencil: Option<i32>,
}

impl Request {
    fn color(index: GLint, color: Vector) -> Result<Self> {
        let mut request = Self::default();
        *request.colors[..color_count()].get_mut(client::size(index)?).ok_or(Error::InvalidValue)? = Some(color);
        Ok(request)
    }

    fn depth_stencil(index: GLint, depth: Option<f32>, stencil: Option<i32>) -> Result<Self> {
        ensure(index == 0, Error::InvalidValue).map(|()| Self { depth, stencil, ..Self::default() })
    }
}

/// # Safety
/// There are that many values.
unsafe fn read<T: Copy, const N: usize>(values: *const T) -> Result<[T; N]> {
    // SAFETY: the caller's promise.
    let values = unsafe { client::input(values, N)? };
    Ok(std::array::from_fn(|index| values[index]))
}

/// Core GL leaves `glClear` of an integer buffer undefined, and games expect at least that zero works.
fn clear_color(clears: &Clears, format: Format) -> Vector {
    let integers = || clears.integers.unwrap_or(clears.color.map(|part| (part as GLint).cast_unsigned()));
    match format.component_type() {
        gl::INT => Vector::Int(integers().map(u32::cast_signed)),
        gl::UNSIGNED_INT => Vector::Uint(integers()),
        _ => Vector::Float(clears.color),
    }
}

/// Each row is a command, its form that names a framebuffer, and the request for each buffer that it takes.
macro_rules! clear_buffer {
    ($(fn $bound:ident, fn $named:ident($index:ident, $value:ident: $ty:ty) { $($buffer:ident => $request:expr,)* })*) => {
        $(
            pub unsafe fn $bound(&mut self, buffer: GLenum, index: GLint, value: *const $ty) -> Result {
                // SAFETY: the two have one contract.
                unsafe { self.$named(self.bound_framebuffer(Side::Draw), buffer, index, value) }
            }

            pub unsafe fn $named(&mut self, name: GLuint, buffer: GLenum, $index: GLint, $value: *const $ty) -> Result {
                self.select_framebuffer(Which::Named(name))?;
                let request = match buffer {
                    // SAFETY: the application gives as many values as the buffer has channels.
                    $(gl::$buffer => unsafe { $request? },)*
                    _ => return Err(Error::InvalidEnum),
                };
                self.clear(name, |_, _| request)
            }
        )*
    };
}

impl Context {
    clear_buffer! {
        fn glClearBufferfv, fn glClearNamedFramebufferfv(index, value: GLfloat) {
            COLOR => Request::color(index, Vector::Float(read(value)?)),
            DEPTH => Request::depth_stencil(index, Some(read::<_, 1>(value)?[0]), None),
        }
        fn glClearBufferiv, fn glClearNamedFramebufferiv(index, value: GLint) {
            COLOR => Request::color(index, Vector::Int(read(value)?)),
            STENCIL => Request::depth_stencil(index, None, Some(read::<_, 1>(value)?[0])),
        }
        fn glClearBufferuiv, fn glClearNamedFramebufferuiv(index, value: GLuint) {
            COLOR => Request::color(index, Vector::Uint(read(value)?)),
        }
    }

    pub fn glClearBufferfi(&mut self, buffer: GLenum, index: GLint, depth: GLfloat, stencil: GLint) -> Result {
        self.glClearNamedFramebufferfi(self.bound_framebuffer(Side::Draw), buffer, index, depth, stencil)
    }

    pub fn glClearNamedFramebufferfi(
        &mut self,
        name: GLuint,
        buffer: GLenum,
        index: GLint,
        depth: GLfloat,
        stencil: GLint,
    ) -> Result {
        ensure(buffer == gl::DEPTH_STENCIL, Error::InvalidEnum)?;
        let request = Request::depth_stencil(index, Some(depth), Some(stencil))?;
        self.clear(name, |_, _| request)
    }

    pub fn glClear(&mut self, mask: GLbitfield) -> Result {
        let accumulation = if self.is_core() { 0 } else { gl::ACCUM_BUFFER_BIT };
        let buffers = gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT | accumulation;
        ensure(mask & !buffers == 0, Error::InvalidValue)?;
        let has = |bit| mask & bit != 0;
        if has(accumulation) {
            self.clear_accumulation()?;
        }
        self.clear(self.bound_framebuffer(Side::Draw), |clears, resolved| Request {
            colors: resolved.colors.map(|plane| {
                plane.filter(|_| has(gl::COLOR_BUFFER_BIT)).map(|plane| clear_color(clears, plane.format))
            }),
            depth: has(gl::DEPTH_BUFFER_BIT).then_some(clears.depth as f32),
            stencil: has(gl::STENCIL_BUFFER_BIT).then_some(clears.stencil),
        })
    }

    fn clear(&mut self, name: GLuint, request: impl FnOnce(&Clears, &Resolved) -> Request) -> Result {
        let resolved = self.complete_framebuffer(name, Side::Draw)?;
        if !self.state.queries.condition_holds() || self.state.is_on(Switches::RASTERIZER_DISCARD) {
            return Ok(());
        }
        let (request, fragments) = (request(&self.state.clears, &resolved), &self.state.fragments);
        // A device would not clamp for a fixed-point format that it holds as floats.
        let in_range = |(depth, plane): (f32, Plane)| {
            if plane.format.component_type() == gl::FLOAT { depth } else { depth.clamp(0.0, 1.0) }
        };
        let mut clear = Clear {
            depth: request.depth.zip(resolved.depth).filter(|_| fragments.writes_depth).map(in_range),
            stencil: resolved.stencil.and(request.stencil).map(|value| (value, fragments.stencil[0].write_mask)),
            writes: self.writes(),
            ..Clear::default()
        };
        for (index, (color, plane)) in request.colors.into_iter().zip(&resolved.colors).enumerate() {
            if let Some((color, plane)) = color.zip(plane.as_ref()) {
                clear.colors[index] = Some((held_vector(plane.format, color)?, fragments.masks[index]));
            }
        }
        self.renderer.backend.clear(&resolved.targets, &clear);
        Ok(())
    }

    pub fn glClearColor(&mut self, red: GLfloat, green: GLfloat, blue: GLfloat, alpha: GLfloat) -> Result {
        (self.state.clears.color, self.state.clears.integers) = ([red, green, blue, alpha], None);
        Ok(())
    }

    pub fn glClearColorIuiEXT(&mut self, red: GLuint, green: GLuint, blue: GLuint, alpha: GLuint) -> Result {
        self.state.clears.integers = Some([red, green, blue, alpha]);
        Ok(())
    }

    pub fn glClearColorIiEXT(&mut self, red: GLint, green: GLint, blue: GLint, alpha: GLint) -> Result {
        self.state.clears.integers = Some([red, green, blue, alpha].map(GLint::cast_unsigned));
        Ok(())
    }

    pub fn glClearDepth(&mut self, depth: GLdouble) -> Result {
        self.state.clears.depth = depth.clamp(0.0, 1.0);
        Ok(())
    }

    pub fn glClearDepthf(&mut self, depth: GLfloat) -> Result {
        self.glClearDepth(depth.into())
    }

    pub fn glClearStencil(&mut self, stencil: GLint) -> Result {
        self.state.clears.stencil = stencil;
        Ok(())
    }
}
