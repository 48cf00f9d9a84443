//! The objects behind the interface's handles.

use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::backend::{BufferId, CaptureId, ProgramId, QueryId, TextureId};

/// A share group or a context, whose end is also that of its objects. The default is the back end itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Owner(u64);

impl Owner {
    pub const BACK_END: Self = Self(0);

    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub trait Handle: Copy {
    fn of(key: DefaultKey) -> Self;
    fn key(self) -> DefaultKey;
}

macro_rules! handles {
    ($($name:ident),*) => {$(
        impl Handle for $name {
            fn of(key: DefaultKey) -> Self {
                Self(NonZeroU64::new(key.data().as_ffi()).expect("a key's version is odd"))
            }

            #[inline]
            fn key(self) -> DefaultKey {
                KeyData::from_ffi(self.0.get()).into()
            }
        }
    )*};
}
handles!(BufferId, TextureId, ProgramId, QueryId, CaptureId);

pub struct Table<Id, T>(SlotMap<DefaultKey, (Owner, T)>, PhantomData<Id>);

impl<Id, T> Default for Table<Id, T> {
    fn default() -> Self {
        Self(SlotMap::new(), PhantomData)
    }
}

impl<Id: Handle, T> Table<Id, T> {
    pub fn add(&mut self, owner: Owner, object: T) -> Id {
        Id::of(self.0.insert((owner, object)))
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        Some(self.0.remove(id.key())?.1)
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        Some(&self.0.get(id.key())?.1)
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        Some(&mut self.0.get_mut(id.key())?.1)
    }

    pub fn owned_by(&self, owner: Owner) -> impl Iterator<Item = Id> {
        self.0.iter().filter(move |(_, entry)| entry.0 == owner).map(|(key, _)| Id::of(key))
    }
}

impl<Id: Handle, T> Index<Id> for Table<Id, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.0[id.key()].1
    }
}

impl<Id: Handle, T> IndexMut<Id> for Table<Id, T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.key()].1
    }
}
