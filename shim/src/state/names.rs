//! The application's names for objects.

use rustc_hash::FxHashMap;

use crate::gl::types::*;

/// One name space. A name that `glGen*` returned has no object until it is first bound.
pub struct Names<T> {
    objects: FxHashMap<GLuint, Option<T>>,
    labels: FxHashMap<GLuint, Vec<u8>>,
    last: GLuint,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { objects: FxHashMap::default(), labels: FxHashMap::default(), last: 0 }
    }
}

impl<T> Names<T> {
    /// A new name, for the object that `make` gives, if any.
    pub fn add(&mut self, make: impl FnOnce(GLuint) -> Option<T>) -> GLuint {
        loop {
            self.last = self.last.wrapping_add(1);
            if self.last != 0 && !self.is_taken(self.last) {
                break;
            }
        }
        self.objects.insert(self.last, make(self.last));
        self.last
    }

    pub fn is_taken(&self, name: GLuint) -> bool {
        self.objects.contains_key(&name)
    }

    pub fn get(&self, name: GLuint) -> Option<&T> {
        self.objects.get(&name)?.as_ref()
    }

    pub fn get_mut(&mut self, name: GLuint) -> Option<&mut T> {
        self.objects.get_mut(&name)?.as_mut()
    }

    /// The object to bind, made now if need be. Only the compatibility profile takes a name it did not generate.
    pub fn for_binding(&mut self, name: GLuint, any_name: bool, make: impl FnOnce() -> T) -> Option<&mut T> {
        let slot = if any_name { self.objects.entry(name).or_default() } else { self.objects.get_mut(&name)? };
        Some(slot.get_or_insert_with(make))
    }

    pub fn remove(&mut self, name: GLuint) -> Option<T> {
        self.labels.remove(&name);
        self.objects.remove(&name)?
    }

    pub fn objects(&self) -> impl Iterator<Item = &T> {
        self.objects.values().flatten()
    }

    /// An object's debug label, which is empty until it is given one.
    pub fn label(&mut self, name: GLuint) -> Option<&mut Vec<u8>> {
        self.get(name)?;
        Some(self.labels.entry(name).or_default())
    }
}

/// Objects of which one is bound, with a default one that is named zero.
#[derive(Default)]
pub struct Containers<T> {
    bound_name: GLuint,
    /// Kept apart, since every draw wants it. Its place among the others is empty meanwhile.
    bound: Box<T>,
    others: Names<Option<Box<T>>>,
}

impl<T: Default> Containers<T> {
    #[inline]
    pub fn bound_name(&self) -> GLuint {
        self.bound_name
    }

    #[inline]
    pub fn bound(&self) -> &T {
        &self.bound
    }

    #[inline]
    pub fn bound_mut(&mut self) -> &mut T {
        &mut self.bound
    }

    /// Puts another object under the bound name. Only the boxes move.
    #[inline]
    pub fn swap_bound(&mut self, other: &mut Box<T>) {
        std::mem::swap(&mut self.bound, other);
    }

    /// `glGen*`, or `glCreate*` if the object is to exist at once.
    pub fn add(&mut self, exists: bool) -> GLuint {
        self.others.add(|_| exists.then(|| Some(Box::default())))
    }

    pub fn get(&self, name: GLuint) -> Option<&T> {
        if name == self.bound_name { Some(&self.bound) } else { self.others.get(name)?.as_deref() }
    }

    pub fn get_mut(&mut self, name: GLuint) -> Option<&mut T> {
        if name == self.bound_name { Some(&mut self.bound) } else { self.others.get_mut(name)?.as_deref_mut() }
    }

    /// The same, made now if its name has only been generated.
    pub fn made(&mut self, name: GLuint) -> Option<&mut T> {
        self.others.for_binding(name, false, || Some(Box::default()));
        self.get_mut(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.others.objects().flatten().chain([&self.bound]).map(Box::as_ref)
    }

    /// False if there is no such name.
    pub fn bind(&mut self, name: GLuint) -> bool {
        if name == self.bound_name {
            return true;
        }
        let Some(place) = self.others.for_binding(name, name == 0, || None) else { return false };
        let old = std::mem::replace(&mut self.bound, place.take().unwrap_or_default());
        self.others.objects.insert(std::mem::replace(&mut self.bound_name, name), Some(Some(old)));
        true
    }

    pub fn delete(&mut self, name: GLuint) {
        if name == self.bound_name {
            self.bind(0);
        }
        if name != 0 {
            self.others.remove(name);
        }
    }

    pub fn label(&mut self, name: GLuint) -> Option<&mut Vec<u8>> {
        self.others.label(name).filter(|_| name != 0)
    }
}
