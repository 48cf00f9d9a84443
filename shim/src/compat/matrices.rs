//! The matrix stacks.

use glam::{Mat4, Vec3, Vec4};

use super::TEXTURE_COORDS;
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;

const STACK_DEPTH: usize = 32;

#[derive(Clone, Default)]
struct Stack {
    top: Mat4,
    below: Vec<Mat4>,
}

pub struct Matrices {
    mode: GLenum,
    /// Model-view, projection, then one for each texture unit.
    stacks: [Stack; 2 + TEXTURE_COORDS],
}

impl Default for Matrices {
    fn default() -> Self {
        Self { mode: gl::MODELVIEW, stacks: Default::default() }
    }
}

impl Matrices {
    pub fn model_view(&self) -> Mat4 {
        self.stacks[0].top
    }

    pub fn projection(&self) -> Mat4 {
        self.stacks[1].top
    }

    pub fn texture(&self, unit: usize) -> Mat4 {
        self.stacks[2 + unit].top
    }
}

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
    fn stack_index(&self, mode: GLenum) -> Option<usize> {
        match mode {
            gl::MODELVIEW => Some(0),
            gl::PROJECTION => Some(1),
            _ => Some(self.active_texture_unit() as usize).filter(|&unit| unit < TEXTURE_COORDS).map(|unit| 2 + unit),
        }
    }

    fn current_stack(&mut self) -> Result<&mut Stack> {
        let index = self.stack_index(self.compat.matrices.mode).ok_or(Error::InvalidOperation)?;
        Ok(&mut self.change_compat()?.matrices.stacks[index])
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
        self.compat.matrices.mode = mode;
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

    pub(super) fn matrix_state(&self, pname: GLenum) -> Option<Value> {
        let stack =
            |first: GLenum| Some(&self.compat.matrices.stacks[self.stack_index(gl::MODELVIEW + pname - first)?]);
        Some(match pname {
            gl::MATRIX_MODE => self.compat.matrices.mode.into(),
            gl::MAX_MODELVIEW_STACK_DEPTH | gl::MAX_PROJECTION_STACK_DEPTH | gl::MAX_TEXTURE_STACK_DEPTH => {
                (STACK_DEPTH as u32).into()
            }
            gl::MODELVIEW_STACK_DEPTH..=gl::TEXTURE_STACK_DEPTH => {
                (stack(gl::MODELVIEW_STACK_DEPTH)?.below.len() as u32 + 1).into()
            }
            gl::MODELVIEW_MATRIX..=gl::TEXTURE_MATRIX => {
                Value::floats(stack(gl::MODELVIEW_MATRIX)?.top.to_cols_array())
            }
            gl::TRANSPOSE_MODELVIEW_MATRIX..=gl::TRANSPOSE_TEXTURE_MATRIX => {
                Value::floats(stack(gl::TRANSPOSE_MODELVIEW_MATRIX)?.top.transpose().to_cols_array())
            }
            _ => return None,
        })
    }
}

/// A box's size, and its centre in halves of that size.
fn view_volume(from: [f64; 3], to: [f64; 3]) -> Result<(Vec3, Vec3)> {
    let per_axis = |value: fn(f64, f64) -> f64| Vec3::from([0, 1, 2].map(|axis| value(from[axis], to[axis]) as f32));
    let size = per_axis(|from, to| to - from);
    ensure(size.cmpne(Vec3::ZERO).all(), Error::InvalidValue)?;
    Ok((size, per_axis(|from, to| (to + from) / (to - from))))
}
