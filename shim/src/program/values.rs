//! The values of a program's uniforms, and when each last changed.

use std::ops::Range;

use glslate::reflect::{DataType, Reflection, ScalarKind, UniformStorage};

use crate::gl::{self, types::*};
use crate::host::gles;

/// `GL_MAX_UNIFORM_LOCATIONS`
pub const UNIFORM_LOCATIONS: u32 = 1 << 16;

/// A moment in the life of some [`Values`]. At the default, every uniform is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u64);

pub struct Values {
    /// The components of all uniforms, column by column. A `bool` is 0 or 1, and a `double` is a `float`.
    words: Vec<u32>,
    /// In the order of [`Reflection::uniforms`].
    uniforms: Vec<Stored>,
    /// For each location, its uniform and element.
    locations: Vec<Option<(u32, u32)>>,
    now: Stamp,
}

struct Stored {
    words: Range<usize>,
    changed: Stamp,
}

pub fn components(ty: DataType) -> usize {
    (ty.columns() * ty.rows()) as usize
}

/// The type of a uniform's components. The unit of a sampler or an image is an `int`.
pub fn scalar_kind(ty: DataType) -> ScalarKind {
    match ty {
        DataType::Scalar(scalar) | DataType::Vector(scalar, _) | DataType::Matrix { scalar, .. } => scalar,
        _ => ScalarKind::Int,
    }
}

impl Values {
    pub fn new(reflection: &Reflection) -> Self {
        let mut values = Self { words: Vec::new(), uniforms: Vec::new(), locations: Vec::new(), now: Stamp(1) };
        for (uniform, index) in reflection.uniforms.iter().zip(0..) {
            let (start, mut changed) = (values.words.len(), values.now);
            if let Some(location) = uniform.location {
                let elements = uniform.array_len.unwrap_or(1);
                match &uniform.storage {
                    UniformStorage::Loose { initial: Some(words), .. } => values.words.extend(words),
                    UniformStorage::Texture { unit: Some(unit), .. } => values.words.extend(*unit..unit + elements),
                    // The ESSL may have given it another unit.
                    UniformStorage::Texture { .. } => {}
                    _ => changed = Stamp::default(),
                }
                values.words.resize(start + components(uniform.ty) * elements as usize, 0);
                values.locations.resize(values.locations.len().max((location + elements) as usize), None);
                for element in 0..elements {
                    values.locations[(location + element) as usize] = Some((index, element));
                }
            }
            values.uniforms.push(Stored { words: start..values.words.len(), changed });
        }
        values
    }

    /// The uniform at a location, and which of its elements that is.
    pub fn locate(&self, location: GLint) -> Option<(usize, usize)> {
        let (uniform, element) = (*self.locations.get(usize::try_from(location).ok()?)?)?;
        Some((uniform as usize, element as usize))
    }

    pub fn range(&self, uniform: usize) -> Range<usize> {
        self.uniforms[uniform].words.clone()
    }

    pub fn word(&self, index: usize) -> u32 {
        self.words[index]
    }

    pub fn get(&self, uniform: usize) -> &[u32] {
        &self.words[self.range(uniform)]
    }

    /// Writes from the uniform's component `first` on. What passes its end is dropped.
    pub fn set(&mut self, uniform: usize, first: usize, words: impl Iterator<Item = u32>) {
        let stored = &mut self.uniforms[uniform];
        let mut differs = false;
        for (old, new) in self.words[stored.words.clone()][first..].iter_mut().zip(words) {
            differs |= std::mem::replace(old, new) != new;
        }
        if differs {
            self.now.0 += 1;
            stored.changed = self.now;
        }
    }

    pub fn now(&self) -> Stamp {
        self.now
    }

    pub fn changed_since(&self, uniform: usize, stamp: Stamp) -> bool {
        self.uniforms[uniform].changed > stamp
    }
}

/// Sets a uniform of the host's current program, from its first element on.
pub fn upload(location: GLint, ty: DataType, words: &[u32]) {
    let count = (words.len() / components(ty)) as GLsizei;
    let (row, data) = (ty.rows() as usize - 1, words.as_ptr());
    // SAFETY: there are `count` elements of this type, and every component is 32 bits.
    unsafe {
        match scalar_kind(ty) {
            _ if ty.columns() > 1 => {
                let by_shape: [[unsafe fn(_, _, _, _); 3]; 3] = [
                    [gles::UniformMatrix2fv, gles::UniformMatrix2x3fv, gles::UniformMatrix2x4fv],
                    [gles::UniformMatrix3x2fv, gles::UniformMatrix3fv, gles::UniformMatrix3x4fv],
                    [gles::UniformMatrix4x2fv, gles::UniformMatrix4x3fv, gles::UniformMatrix4fv],
                ];
                by_shape[ty.columns() as usize - 2][row - 1](location, count, gl::FALSE, data.cast());
            }
            ScalarKind::Int => {
                [gles::Uniform1iv, gles::Uniform2iv, gles::Uniform3iv, gles::Uniform4iv][row](
                    location,
                    count,
                    data.cast(),
                );
            }
            ScalarKind::Uint | ScalarKind::Bool => {
                [gles::Uniform1uiv, gles::Uniform2uiv, gles::Uniform3uiv, gles::Uniform4uiv][row](
                    location, count, data,
                );
            }
            _ => [gles::Uniform1fv, gles::Uniform2fv, gles::Uniform3fv, gles::Uniform4fv][row](
                location,
                count,
                data.cast(),
            ),
        }
    }
}
