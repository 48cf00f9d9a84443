//! The values of a program's uniforms, and when each last changed.

use std::ops::Range;

use glslate::reflect::{DataType, Reflection, ScalarKind, UniformStorage};

use crate::backend::scalar_kind;
use crate::gl::types::*;

/// `GL_MAX_UNIFORM_LOCATIONS`
pub const UNIFORM_LOCATIONS: u32 = 1 << 16;

/// A moment in the life of some [`Values`]. At the default, every uniform is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u64);

#[derive(Default)]
pub struct Values {
    /// The components of all uniforms, column by column. A `bool` is 0 or 1, and a 64-bit number is two words.
    words: Vec<u32>,
    /// In the order of [`Reflection::uniforms`].
    uniforms: Vec<Stored>,
    locations: Vec<Option<Location>>,
    now: Stamp,
    /// The uniforms that have changed since `listed_from`, each once.
    recent: Vec<u32>,
    listed_from: Stamp,
    units_changed: Stamp,
}

/// One element of a uniform.
#[derive(Clone, Copy)]
struct Location {
    uniform: u32,
    element: u32,
    first_word: u32,
    /// None if a value has to be checked or converted.
    plain: Option<PlainType>,
}

/// A type whose words are stored as the application gives them.
#[derive(Clone, Copy, PartialEq)]
pub struct PlainType {
    pub kind: ScalarKind,
    pub columns: u8,
    pub rows: u8,
}

impl PlainType {
    fn of(ty: DataType) -> Option<Self> {
        let is_number = matches!(ty, DataType::Scalar(_) | DataType::Vector(..) | DataType::Matrix { .. });
        let kind = Some(scalar_kind(ty)).filter(|kind| is_number && *kind != ScalarKind::Bool && !kind.is_wide())?;
        Some(Self { kind, columns: ty.columns() as u8, rows: ty.rows() as u8 })
    }
}

struct Stored {
    words: Range<usize>,
    changed: Stamp,
}

impl Values {
    pub fn new(reflection: &Reflection) -> Self {
        let mut values = Self { now: Stamp(1), listed_from: Stamp(1), ..Self::default() };
        for (uniform, index) in reflection.uniforms.iter().zip(0..) {
            let (start, mut changed) = (values.words.len(), values.now);
            if let Some(location) = uniform.location {
                let elements = uniform.array_len.unwrap_or(1);
                match &uniform.storage {
                    UniformStorage::Loose { initial: Some(words), .. } => values.words.extend(words),
                    UniformStorage::Texture { unit: Some(unit), .. } => values.words.extend(*unit..unit + elements),

                    _ => changed = Stamp::default(),
                }
                values.words.resize(start + (uniform.ty.words() * elements) as usize, 0);
                values.locations.resize(values.locations.len().max((location + elements) as usize), None);
                for element in 0..elements {
                    let first_word = start as u32 + element * uniform.ty.words();
                    let found = Location { uniform: index, element, first_word, plain: PlainType::of(uniform.ty) };
                    values.locations[(location + element) as usize] = Some(found);
                }
            }
            values.uniforms.push(Stored { words: start..values.words.len(), changed });
        }
        values
    }

    /// The uniform at a location, and which of its elements that is.
    pub fn locate(&self, location: GLint) -> Option<(usize, usize)> {
        let Location { uniform, element, .. } = (*self.locations.get(usize::try_from(location).ok()?)?)?;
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
        let (range, mut differs) = (self.range(uniform), false);
        for (old, new) in self.words[range][first..].iter_mut().zip(words) {
            differs |= std::mem::replace(old, new) != new;
        }
        if differs {
            self.note_change(uniform as u32);
        }
    }

    /// Sets the element at a location, if it has this type. False if it has another.
    #[inline(always)]
    pub fn set_plain(&mut self, location: GLint, ty: PlainType, words: &[u32]) -> bool {
        let Some(&Some(found)) = self.locations.get(location.cast_unsigned() as usize) else { return false };
        if found.plain != Some(ty) {
            return false;
        }
        let stored = &mut self.words[found.first_word as usize..][..words.len()];
        if stored != words {
            stored.copy_from_slice(words);
            self.note_change(found.uniform);
        }
        true
    }

    #[inline]
    fn note_change(&mut self, uniform: u32) {
        self.now.0 += 1;
        if std::mem::replace(&mut self.uniforms[uniform as usize].changed, self.now) <= self.listed_from {
            self.recent.push(uniform);
        }
    }

    /// Follows a change to the binding point of a block.
    pub fn note_binding(&mut self) {
        self.now.0 += 1;
        self.units_changed = self.now;
    }

    /// Follows the setting of a sampler's or an image's unit.
    pub fn note_units(&mut self, uniform: usize) {
        self.units_changed = self.units_changed.max(self.uniforms[uniform].changed);
    }

    /// When a sampler, an image or a block last got another unit or binding point.
    pub fn units_changed(&self) -> Stamp {
        self.units_changed
    }

    pub fn now(&self) -> Stamp {
        self.now
    }

    /// Visits each uniform that has changed since `stamp`. Only a caller that is behind the last one searches them all.
    #[inline]
    pub fn take_changes(&mut self, stamp: Stamp, mut visit: impl FnMut(usize, &[u32])) {
        if stamp >= self.listed_from {
            self.recent.iter().for_each(|&uniform| visit(uniform as usize, self.get(uniform as usize)));
        } else {
            let changed = (0..self.uniforms.len()).filter(|&uniform| self.uniforms[uniform].changed > stamp);
            changed.for_each(|uniform| visit(uniform, self.get(uniform)));
        }
        self.recent.clear();
        self.listed_from = self.now;
    }
}
