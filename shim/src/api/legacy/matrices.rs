//! The matrix stacks.

use glam::{Mat4, Vec3, Vec4};

use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::legacy::{STACK_DEPTH, Stack};

/// # Safety
/// `values` points to 16 values.
unsafe fn read<T: Copy + Into<f64>>(values: *const T) -> Result<Mat4> {
    // SAFETY: the caller's promise.
    let values = unsafe { client::input(values, 16)? };
    Ok(Mat4::from_cols_array(&std::array::from_fn(|index| values[index].into() as f32)))
}

fn vector<T: Into<f64>>(x: T, y: T, z: T) -> Vec3 {
    Vec3::new(x.into() as f32, y.into() as f32, z.into() as f32)
}

/// The commands that take a matrix, and those that make one, for one type of component.
macro_rules! commands {
    (
        $ty:ty: fn $load:ident, fn $load_transpose:ident, fn $multiply:ident, fn $multiply_transpose:ident,
        fn $translate:ident, fn $scale:ident, fn $rotate:ident
    ) => {
        pub unsafe fn $load(&mut self, values: *const $ty) -> Result {
            // SAFETY: the application gives a matrix.
            self.load_matrix(unsafe { read(values)? })
        }

        pub unsafe fn $load_transpose(&mut self, values: *const $ty) -> Result {
            // SAFETY: the application gives a matrix.
            self.load_matrix(unsafe { read(values)? }.transpose())
        }

        pub unsafe fn $multiply(&mut self, values: *const $ty) -> Result {
            // SAFETY: the application gives a matrix.
            self.multiply_matrix(unsafe { read(values)? })
        }

        pub unsafe fn $multiply_transpose(&mut self, values: *const $ty) -> Result {
            // SAFETY: the application gives a matrix.
            self.multiply_matrix(unsafe { read(values)? }.transpose())
        }

        pub fn $translate(&mut self, x: $ty, y: $ty, z: $ty) -> Result {
            self.multiply_matrix(Mat4::from_translation(vector(x, y, z)))
        }

        pub fn $scale(&mut self, x: $ty, y: $ty, z: $ty) -> Result {
            self.multiply_matrix(Mat4::from_scale(vector(x, y, z)))
        }

        pub fn $rotate(&mut self, degrees: $ty, x: $ty, y: $ty, z: $ty) -> Result {
            let radians = f64::from(degrees).to_radians() as f32;
            let rotation = vector(x, y, z).try_normalize().map(|axis| Mat4::from_axis_angle(axis, radians));
            self.multiply_matrix(rotation.unwrap_or_default())
        }
    };
}

impl Context {
    fn current_stack(&mut self) -> Result<&mut Stack> {
        let unit = self.state.textures.active;
        self.change_legacy()?.matrices.current(unit).ok_or(Error::InvalidOperation)
    }

    fn load_matrix(&mut self, matrix: Mat4) -> Result {
        self.current_stack()?.top = matrix;
        Ok(())
    }

    fn multiply_matrix(&mut self, matrix: Mat4) -> Result {
        self.current_stack()?.top *= matrix;
        Ok(())
    }

    pub fn glMatrixMode(&mut self, mode: GLenum) -> Result {
        self.require_compatibility()?;
        ensure(matches!(mode, gl::MODELVIEW | gl::PROJECTION | gl::TEXTURE), Error::InvalidEnum)?;
        self.state.legacy.matrices.mode = mode;
        Ok(())
    }

    pub fn glPushMatrix(&mut self) -> Result {
        let stack = self.current_stack()?;
        ensure(stack.below.len() + 1 < STACK_DEPTH, Error::StackOverflow)?;
        stack.below.push(stack.top);
        Ok(())
    }

    pub fn glPopMatrix(&mut self) -> Result {
        let stack = self.current_stack()?;
        stack.top = stack.below.pop().ok_or(Error::StackUnderflow)?;
        Ok(())
    }

    pub fn glLoadIdentity(&mut self) -> Result {
        self.load_matrix(Mat4::IDENTITY)
    }

    commands!(
        GLfloat: fn glLoadMatrixf, fn glLoadTransposeMatrixf, fn glMultMatrixf, fn glMultTransposeMatrixf,
        fn glTranslatef, fn glScalef, fn glRotatef
    );
    commands!(
        GLdouble: fn glLoadMatrixd, fn glLoadTransposeMatrixd, fn glMultMatrixd, fn glMultTransposeMatrixd,
        fn glTranslated, fn glScaled, fn glRotated
    );

    pub fn glOrtho(&mut self, left: f64, right: f64, bottom: f64, top: f64, near: f64, far: f64) -> Result {
        let (size, centre) = view_volume([left, bottom, near], [right, top, far])?;
        let scale = Vec3::new(2.0, 2.0, -2.0) / size;
        self.multiply_matrix(Mat4::from_translation(-centre) * Mat4::from_scale(scale))
    }

    pub fn glFrustum(&mut self, left: f64, right: f64, bottom: f64, top: f64, near: f64, far: f64) -> Result {
        ensure(near > 0.0 && far > 0.0, Error::InvalidValue)?;
        let (size, centre) = view_volume([left, bottom, near], [right, top, far])?;
        let scale = 2.0 * near as f32 * vector(1.0, 1.0, -far) / size;
        let z_axis = Vec4::new(centre.x, centre.y, -centre.z, -1.0);
        self.multiply_matrix(Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, Vec4::Z * scale.z))
    }
}

/// A box's size, and its centre in halves of that size.
fn view_volume(from: [f64; 3], to: [f64; 3]) -> Result<(Vec3, Vec3)> {
    let per_axis = |value: fn(f64, f64) -> f64| Vec3::from([0, 1, 2].map(|axis| value(from[axis], to[axis]) as f32));
    let size = per_axis(|from, to| to - from);
    ensure(size.cmpne(Vec3::ZERO).all(), Error::InvalidValue)?;
    Ok((size, per_axis(|from, to| (to + from) / (to - from))))
}
