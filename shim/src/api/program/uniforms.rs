//! `glUniform*`, `glGetUniform*` and the bindings of blocks. None of them calls the back end: a draw uploads what changed.

use std::sync::Arc;

use glslate::reflect::{DataType, ScalarKind};

use crate::api::Context;
use crate::backend::{caps, scalar_kind};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::program::{Executable, PlainType};
use crate::state::{Component, Value};

/// A type that `glUniform*` takes.
trait Argument: Copy + Default + PartialEq {
    const KIND: ScalarKind;
    fn bits(self) -> u64;
}

macro_rules! arguments {
    ($($ty:ty: $kind:ident, $bits:expr;)*) => {
        $(impl Argument for $ty {
            const KIND: ScalarKind = ScalarKind::$kind;
            fn bits(self) -> u64 {
                $bits(self).into()
            }
        })*
    };
}

arguments! {
    GLfloat: Float, f32::to_bits;
    GLint: Int, i32::cast_unsigned;
    GLuint: Uint, std::convert::identity::<u32>;
    GLdouble: Double, f64::to_bits;
    GLint64: Int64, i64::cast_unsigned;
    GLuint64: Uint64, std::convert::identity::<u64>;
}

/// The shape of one element of a command's argument.
#[derive(Clone, Copy)]
struct Shape {
    columns: usize,
    rows: usize,
    transposed: bool,
}

impl Shape {
    fn vector(rows: usize) -> Self {
        Self { columns: 1, rows, transposed: false }
    }

    /// Where the argument has the component that is `index`th in column order.
    fn source(self, index: usize) -> usize {
        if !self.transposed {
            return index;
        }
        let within = index % (self.columns * self.rows);
        index - within + within % self.rows * self.columns + within / self.rows
    }
}

impl Executable {
    /// # Safety
    /// `data` points to `count` elements of this shape.
    #[inline(always)]
    unsafe fn set<T: Argument>(&self, location: GLint, count: GLsizei, shape: Shape, data: *const T) -> Result {
        if count == 1 && !shape.transposed && !T::KIND.is_wide() && !data.is_null() {
            let ty = PlainType { kind: T::KIND, columns: shape.columns as u8, rows: shape.rows as u8 };
            // SAFETY: the caller's promise, and the components are words.
            let words = unsafe { client::input(data.cast(), shape.columns * shape.rows)? };
            if self.live.lock().values.set_plain(location, ty, words) {
                return Ok(());
            }
        }
        // SAFETY: the same contract.
        unsafe { self.check_and_set(location, count, shape, data) }
    }

    /// # Safety
    /// `data` points to `count` elements of this shape.
    #[inline(never)]
    unsafe fn check_and_set<T: Argument>(
        &self,
        location: GLint,
        count: GLsizei,
        shape: Shape,
        data: *const T,
    ) -> Result {
        let count = client::size(count)?;
        if location == -1 {
            return Ok(());
        }
        let mut live = self.live.lock();
        let Some((index, element)) = live.values.locate(location) else {
            let mut inactive = self.reflection.inactive_locations.iter();
            return ensure(inactive.any(|range| range.contains(&location.cast_unsigned())), Error::InvalidOperation);
        };
        let uniform = &self.reflection.uniforms[index];
        let kind = scalar_kind(uniform.ty);
        let kind_fits = kind == T::KIND || (kind == ScalarKind::Bool && T::KIND != ScalarKind::Double);
        let shape_fits = (uniform.ty.columns() as usize, uniform.ty.rows() as usize) == (shape.columns, shape.rows);
        ensure(kind_fits && shape_fits && (count <= 1 || uniform.array_len.is_some()), Error::InvalidOperation)?;

        let count = count.min(uniform.array_len.unwrap_or(1) as usize - element);
        // SAFETY: the caller's promise.
        let data = unsafe { client::input(data, count * shape.columns * shape.rows)? };
        let units = match uniform.ty {
            DataType::Sampler(_) => Some(caps().limits.texture_units),
            DataType::Image(_) => Some(caps().limits.image_units),
            _ => None,
        };
        ensure(units.is_none_or(|units| data.iter().all(|unit| unit.bits() < units.into())), Error::InvalidValue)?;

        let values = (0..data.len()).map(|index| data[shape.source(index)]).map(|value| match kind {
            ScalarKind::Bool => (value != T::default()).into(),
            _ => value.bits(),
        });
        let words = values.flat_map(|bits| [bits as u32, (bits >> 32) as u32].into_iter().take(kind.words() as usize));
        live.values.set(index, element * uniform.ty.words() as usize, words);
        if units.is_some() {
            live.values.note_units(index);
        }
        Ok(())
    }

    /// # Safety
    /// `out` has room for `bytes` or for one element of the uniform.
    unsafe fn get<T: Component>(&self, location: GLint, bytes: GLsizei, out: *mut T) -> Result {
        let live = self.live.lock();
        let (index, element) = live.values.locate(location).ok_or(Error::InvalidOperation)?;
        let ty = self.reflection.uniforms[index].ty;
        ensure((ty.columns() * ty.rows()) as usize * size_of::<T>() <= client::size(bytes)?, Error::InvalidOperation)?;
        let (kind, count) = (scalar_kind(ty), ty.words() as usize);
        let words = &live.values.get(index)[element * count..][..count];
        let bits = words
            .chunks(kind.words() as usize)
            .map(|words| words.iter().rfold(0, |high, &word| high << 32 | u64::from(word)));
        let value = match kind {
            ScalarKind::Float => Value::floats(bits.map(|bits| f32::from_bits(bits as u32))),
            ScalarKind::Double => Value::floats(bits.map(f64::from_bits)),
            ScalarKind::Int => Value::integers(bits.map(|bits| bits as i32)),
            ScalarKind::Uint64 => Value::Unsigned(bits.collect()),
            _ => Value::integers(bits.map(u64::cast_signed)),
        };
        // SAFETY: the caller's promise.
        unsafe { value.store(out) };
        Ok(())
    }
}

macro_rules! scalar_commands {
    ($(fn $current:ident, fn $named:ident: $ty:ty, [$($component:ident),+];)*) => {
        $(
            #[inline(always)]
            pub fn $current(&mut self, location: GLint, $($component: $ty),+) -> Result {
                let data = [$($component),+];
                // SAFETY: there is one element.
                unsafe { self.current_executable()?.set(location, 1, Shape::vector(data.len()), data.as_ptr()) }
            }

            pub fn $named(&mut self, program: GLuint, location: GLint, $($component: $ty),+) -> Result {
                let data = [$($component),+];
                // SAFETY: there is one element.
                unsafe { self.linked(program)?.set(location, 1, Shape::vector(data.len()), data.as_ptr()) }
            }
        )*
    };
}

macro_rules! vector_commands {
    ($(fn $current:ident, fn $named:ident: $ty:ty, $rows:literal;)*) => {
        $(
            pub unsafe fn $current(&mut self, location: GLint, count: GLsizei, data: *const $ty) -> Result {
                // SAFETY: the application gives `count` elements.
                unsafe { self.current_executable()?.set(location, count, Shape::vector($rows), data) }
            }

            pub unsafe fn $named(&mut self, name: GLuint, location: GLint, count: GLsizei, data: *const $ty) -> Result {
                // SAFETY: the application gives `count` elements.
                unsafe { self.linked(name)?.set(location, count, Shape::vector($rows), data) }
            }
        )*
    };
}

macro_rules! matrix_commands {
    ($(fn $current:ident, fn $named:ident: $ty:ty, $columns:literal, $rows:literal;)*) => {
        $(
            pub unsafe fn $current(
                &mut self,
                location: GLint,
                count: GLsizei,
                transpose: GLboolean,
                data: *const $ty,
            ) -> Result {
                let shape = Shape { columns: $columns, rows: $rows, transposed: transpose != gl::FALSE };
                // SAFETY: the application gives `count` elements.
                unsafe { self.current_executable()?.set(location, count, shape, data) }
            }

            pub unsafe fn $named(
                &mut self,
                program: GLuint,
                location: GLint,
                count: GLsizei,
                transpose: GLboolean,
                data: *const $ty,
            ) -> Result {
                let shape = Shape { columns: $columns, rows: $rows, transposed: transpose != gl::FALSE };
                // SAFETY: the application gives `count` elements.
                unsafe { self.linked(program)?.set(location, count, shape, data) }
            }
        )*
    };
}

macro_rules! getters {
    ($(fn $plain:ident, fn $bounded:ident: $ty:ty;)*) => {
        $(
            pub unsafe fn $plain(&mut self, program: GLuint, location: GLint, out: *mut $ty) -> Result {
                // SAFETY: the application has room for the uniform.
                unsafe { self.$bounded(program, location, GLsizei::MAX, out) }
            }

            pub unsafe fn $bounded(&mut self, name: GLuint, location: GLint, bytes: GLsizei, out: *mut $ty) -> Result {
                // SAFETY: the application has room for that many bytes.
                unsafe { self.linked(name)?.get(location, bytes, out) }
            }
        )*
    };
}

impl Context {
    fn current_executable(&self) -> Result<&Executable> {
        self.state.program.active.as_deref().ok_or(Error::InvalidOperation)
    }

    /// A program's executable, for the commands that need its last link to have succeeded.
    pub fn linked(&mut self, program: GLuint) -> Result<Arc<Executable>> {
        self.objects_after_link(program).program(program)?.executable.clone().ok_or(Error::InvalidOperation)
    }

    pub fn glUniformBlockBinding(&mut self, program: GLuint, block: GLuint, binding: GLuint) -> Result {
        let executable =
            self.objects_after_link(program).program(program)?.executable.clone().ok_or(Error::InvalidValue)?;
        ensure(binding < caps().limits.uniform_buffers, Error::InvalidValue)?;
        let mut live = executable.live.lock();
        *live.uniform_bindings.get_mut(block as usize).ok_or(Error::InvalidValue)? = binding;
        live.values.note_binding();
        Ok(())
    }

    pub fn glShaderStorageBlockBinding(&mut self, program: GLuint, block: GLuint, binding: GLuint) -> Result {
        let executable =
            self.objects_after_link(program).program(program)?.executable.clone().ok_or(Error::InvalidValue)?;
        ensure(binding < caps().limits.storage_buffers, Error::InvalidValue)?;
        let mut live = executable.live.lock();
        *live.storage_bindings.get_mut(block as usize).ok_or(Error::InvalidValue)? = binding;
        live.values.note_binding();
        Ok(())
    }

    scalar_commands! {
        fn glUniform1f, fn glProgramUniform1f: GLfloat, [x];
        fn glUniform2f, fn glProgramUniform2f: GLfloat, [x, y];
        fn glUniform3f, fn glProgramUniform3f: GLfloat, [x, y, z];
        fn glUniform4f, fn glProgramUniform4f: GLfloat, [x, y, z, w];
        fn glUniform1i, fn glProgramUniform1i: GLint, [x];
        fn glUniform2i, fn glProgramUniform2i: GLint, [x, y];
        fn glUniform3i, fn glProgramUniform3i: GLint, [x, y, z];
        fn glUniform4i, fn glProgramUniform4i: GLint, [x, y, z, w];
        fn glUniform1ui, fn glProgramUniform1ui: GLuint, [x];
        fn glUniform2ui, fn glProgramUniform2ui: GLuint, [x, y];
        fn glUniform3ui, fn glProgramUniform3ui: GLuint, [x, y, z];
        fn glUniform4ui, fn glProgramUniform4ui: GLuint, [x, y, z, w];
        fn glUniform1d, fn glProgramUniform1d: GLdouble, [x];
        fn glUniform2d, fn glProgramUniform2d: GLdouble, [x, y];
        fn glUniform3d, fn glProgramUniform3d: GLdouble, [x, y, z];
        fn glUniform4d, fn glProgramUniform4d: GLdouble, [x, y, z, w];
        fn glUniform1i64ARB, fn glProgramUniform1i64ARB: GLint64, [x];
        fn glUniform2i64ARB, fn glProgramUniform2i64ARB: GLint64, [x, y];
        fn glUniform3i64ARB, fn glProgramUniform3i64ARB: GLint64, [x, y, z];
        fn glUniform4i64ARB, fn glProgramUniform4i64ARB: GLint64, [x, y, z, w];
        fn glUniform1ui64ARB, fn glProgramUniform1ui64ARB: GLuint64, [x];
        fn glUniform2ui64ARB, fn glProgramUniform2ui64ARB: GLuint64, [x, y];
        fn glUniform3ui64ARB, fn glProgramUniform3ui64ARB: GLuint64, [x, y, z];
        fn glUniform4ui64ARB, fn glProgramUniform4ui64ARB: GLuint64, [x, y, z, w];
    }

    vector_commands! {
        fn glUniform1fv, fn glProgramUniform1fv: GLfloat, 1;
        fn glUniform2fv, fn glProgramUniform2fv: GLfloat, 2;
        fn glUniform3fv, fn glProgramUniform3fv: GLfloat, 3;
        fn glUniform4fv, fn glProgramUniform4fv: GLfloat, 4;
        fn glUniform1iv, fn glProgramUniform1iv: GLint, 1;
        fn glUniform2iv, fn glProgramUniform2iv: GLint, 2;
        fn glUniform3iv, fn glProgramUniform3iv: GLint, 3;
        fn glUniform4iv, fn glProgramUniform4iv: GLint, 4;
        fn glUniform1uiv, fn glProgramUniform1uiv: GLuint, 1;
        fn glUniform2uiv, fn glProgramUniform2uiv: GLuint, 2;
        fn glUniform3uiv, fn glProgramUniform3uiv: GLuint, 3;
        fn glUniform4uiv, fn glProgramUniform4uiv: GLuint, 4;
        fn glUniform1dv, fn glProgramUniform1dv: GLdouble, 1;
        fn glUniform2dv, fn glProgramUniform2dv: GLdouble, 2;
        fn glUniform3dv, fn glProgramUniform3dv: GLdouble, 3;
        fn glUniform4dv, fn glProgramUniform4dv: GLdouble, 4;
        fn glUniform1i64vARB, fn glProgramUniform1i64vARB: GLint64, 1;
        fn glUniform2i64vARB, fn glProgramUniform2i64vARB: GLint64, 2;
        fn glUniform3i64vARB, fn glProgramUniform3i64vARB: GLint64, 3;
        fn glUniform4i64vARB, fn glProgramUniform4i64vARB: GLint64, 4;
        fn glUniform1ui64vARB, fn glProgramUniform1ui64vARB: GLuint64, 1;
        fn glUniform2ui64vARB, fn glProgramUniform2ui64vARB: GLuint64, 2;
        fn glUniform3ui64vARB, fn glProgramUniform3ui64vARB: GLuint64, 3;
        fn glUniform4ui64vARB, fn glProgramUniform4ui64vARB: GLuint64, 4;
    }

    matrix_commands! {
        fn glUniformMatrix2fv, fn glProgramUniformMatrix2fv: GLfloat, 2, 2;
        fn glUniformMatrix2x3fv, fn glProgramUniformMatrix2x3fv: GLfloat, 2, 3;
        fn glUniformMatrix2x4fv, fn glProgramUniformMatrix2x4fv: GLfloat, 2, 4;
        fn glUniformMatrix3x2fv, fn glProgramUniformMatrix3x2fv: GLfloat, 3, 2;
        fn glUniformMatrix3fv, fn glProgramUniformMatrix3fv: GLfloat, 3, 3;
        fn glUniformMatrix3x4fv, fn glProgramUniformMatrix3x4fv: GLfloat, 3, 4;
        fn glUniformMatrix4x2fv, fn glProgramUniformMatrix4x2fv: GLfloat, 4, 2;
        fn glUniformMatrix4x3fv, fn glProgramUniformMatrix4x3fv: GLfloat, 4, 3;
        fn glUniformMatrix4fv, fn glProgramUniformMatrix4fv: GLfloat, 4, 4;
        fn glUniformMatrix2dv, fn glProgramUniformMatrix2dv: GLdouble, 2, 2;
        fn glUniformMatrix2x3dv, fn glProgramUniformMatrix2x3dv: GLdouble, 2, 3;
        fn glUniformMatrix2x4dv, fn glProgramUniformMatrix2x4dv: GLdouble, 2, 4;
        fn glUniformMatrix3x2dv, fn glProgramUniformMatrix3x2dv: GLdouble, 3, 2;
        fn glUniformMatrix3dv, fn glProgramUniformMatrix3dv: GLdouble, 3, 3;
        fn glUniformMatrix3x4dv, fn glProgramUniformMatrix3x4dv: GLdouble, 3, 4;
        fn glUniformMatrix4x2dv, fn glProgramUniformMatrix4x2dv: GLdouble, 4, 2;
        fn glUniformMatrix4x3dv, fn glProgramUniformMatrix4x3dv: GLdouble, 4, 3;
        fn glUniformMatrix4dv, fn glProgramUniformMatrix4dv: GLdouble, 4, 4;
    }

    getters! {
        fn glGetUniformfv, fn glGetnUniformfv: GLfloat;
        fn glGetUniformiv, fn glGetnUniformiv: GLint;
        fn glGetUniformuiv, fn glGetnUniformuiv: GLuint;
        fn glGetUniformdv, fn glGetnUniformdv: GLdouble;
        fn glGetUniformi64vARB, fn glGetnUniformi64vARB: GLint64;
        fn glGetUniformui64vARB, fn glGetnUniformui64vARB: GLuint64;
    }
}
