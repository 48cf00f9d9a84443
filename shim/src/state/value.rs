//! A piece of state, and GL's rules for returning it as another type.

use smallvec::SmallVec;

use crate::gl::types::*;

/// The answer to a `glGet*`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Integers, enums, names and booleans.
    Integers(SmallVec<[i64; 4]>),
    /// The values of a `uint64_t` uniform.
    Unsigned(SmallVec<[u64; 4]>),
    /// Rounded when asked for as integers.
    Floats(SmallVec<[f64; 4]>),
    /// Colours, normals and depths: as integers, 1.0 is the greatest.
    Normalized(SmallVec<[f64; 4]>),
}

impl Value {
    pub fn integers<T: Into<i64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self::Integers(values.into_iter().map(Into::into).collect())
    }

    pub fn floats<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self::Floats(values.into_iter().map(Into::into).collect())
    }

    pub fn normalized<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self::Normalized(values.into_iter().map(Into::into).collect())
    }

    pub fn components(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Unsigned(values) => values.len(),
            Self::Floats(values) | Self::Normalized(values) => values.len(),
        }
    }

    /// # Safety
    /// `out` is null or has room for all of the value.
    pub unsafe fn store<T: Component>(&self, out: *mut T) {
        let converted: SmallVec<[T; 16]> = match self {
            Self::Integers(values) => values.iter().map(|&value| T::from_integer(value)).collect(),
            Self::Unsigned(values) => values.iter().map(|&value| T::from_unsigned(value)).collect(),
            Self::Floats(values) => values.iter().map(|&value| T::from_float(value)).collect(),
            Self::Normalized(values) => values.iter().map(|&value| T::from_normalized(value)).collect(),
        };
        if !out.is_null() {
            // SAFETY: the caller's promise.
            unsafe { out.cast::<u8>().copy_from(converted.as_ptr().cast(), size_of_val(converted.as_slice())) };
        }
    }
}

macro_rules! single_values {
    ($constructor:ident: $($ty:ty),*) => {
        $(impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$constructor([value])
            }
        })*
    };
}

single_values!(integers: bool, i32, u32, i64);
single_values!(floats: f32, f64);

/// A type that state can be asked for as.
pub trait Component: Copy {
    fn from_integer(value: i64) -> Self;
    fn from_float(value: f64) -> Self;

    fn from_unsigned(value: u64) -> Self {
        value.try_into().map_or(Self::from_float(value as f64), Self::from_integer)
    }
    fn from_normalized(value: f64) -> Self {
        Self::from_float(value)
    }
}

impl Component for GLboolean {
    fn from_integer(value: i64) -> Self {
        (value != 0).into()
    }

    fn from_float(value: f64) -> Self {
        (value != 0.0).into()
    }
}

macro_rules! integer_components {
    ($($ty:ty),*) => {
        $(impl Component for $ty {
            fn from_integer(value: i64) -> Self {
                // Masks and unsigned values keep their bits; anything larger saturates.
                let fits = u32::try_from(value).is_ok() || i32::try_from(value).is_ok();
                if fits { value as Self } else { value.try_into().unwrap_or(Self::MAX) }
            }

            fn from_unsigned(value: u64) -> Self {
                value.try_into().unwrap_or(Self::MAX)
            }

            fn from_float(value: f64) -> Self {
                value.round() as Self
            }

            fn from_normalized(value: f64) -> Self {
                (value.clamp(-1.0, 1.0) * f64::from(i32::MAX)).round() as Self
            }
        })*
    };
}

integer_components!(GLint, GLuint, GLint64, GLuint64);

macro_rules! float_components {
    ($($ty:ty),*) => {
        $(impl Component for $ty {
            fn from_integer(value: i64) -> Self {
                value as Self
            }

            fn from_float(value: f64) -> Self {
                value as Self
            }
        })*
    };
}

float_components!(GLfloat, GLdouble);
