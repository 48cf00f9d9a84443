//! Flat storage addressed by typed 32-bit handles.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// One item of an [`Arena`]. `Option<Id<T>>` is four bytes too.
pub(crate) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// Neighbouring items of an [`Arena`].
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn slice(self, skip: usize, len: usize) -> Self {
        debug_assert!(skip + len <= self.len());
        Self { start: self.start + skip as u32, len: len as u32, item: PhantomData }
    }

    pub fn ids(self) -> impl ExactSizeIterator<Item = Id<T>> + use<T> {
        (self.start..self.start + self.len).map(|index| Id::new(index as usize))
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}+{}", self.start, self.len)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, item: T) -> Id<T> {
        self.0.push(item);
        Id::new(self.0.len() - 1)
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.len();
        self.0.extend(items);
        self.since(start)
    }

    /// The items pushed since the arena had `start` of them.
    pub fn since(&self, start: usize) -> List<T> {
        List { start: start as u32, len: (self.len() - start) as u32, item: PhantomData }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<T>> + use<T> {
        self.since(0).ids()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.ids().zip(&self.0)
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<T> Index<List<T>> for Arena<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start as usize..][..list.len()]
    }
}

/// A value for every item of an arena that no longer grows.
#[derive(Clone, Debug)]
pub(crate) struct Table<T, V>(Vec<V>, PhantomData<fn() -> T>);

impl<T, V> Table<T, V> {
    pub fn new(arena: &Arena<T>, value: impl FnMut(&T) -> V) -> Self {
        Self(arena.0.iter().map(value).collect(), PhantomData)
    }
}

impl<T, V> Index<Id<T>> for Table<T, V> {
    type Output = V;

    fn index(&self, id: Id<T>) -> &V {
        &self.0[id.index()]
    }
}

impl<T, V> IndexMut<Id<T>> for Table<T, V> {
    fn index_mut(&mut self, id: Id<T>) -> &mut V {
        &mut self.0[id.index()]
    }
}
