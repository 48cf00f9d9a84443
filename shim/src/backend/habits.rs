//! What a program has been drawn with, kept in the cache so that its next link can build that ahead.

use std::cmp::Reverse;
use std::hash::Hash;
use std::marker::PhantomData;

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::reflect::{Reflection, UniformStorage};

use super::caps;
use crate::cache::CACHE;

const MOST_ROWS: usize = 64;
/// Counting stops here, so that a game which does as it always did writes nothing.
const MOST_LINKS: u8 = 16;

#[derive(BorshSerialize, BorshDeserialize)]
struct Row<T> {
    habit: T,
    /// How many links of the program went on to draw with it.
    links: u8,
}

/// The names of a program's record: its own, and then ever wider ones that it shares with programs of its interface.
pub struct Habits<T> {
    names: [blake3::Hash; 3],
    rows: PhantomData<T>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Own,
    /// Other code with the same interface, such as the program before a pack's option changed.
    Predecessor,
}

fn digest(value: impl BorshSerialize) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    value.serialize(&mut hasher).expect("a hasher takes any bytes");
    hasher.finalize()
}

/// All of a program that decides which states it can be drawn in.
fn interface(program: &Reflection) -> blake3::Hash {
    let textures = program.uniforms.iter().filter(|own| matches!(own.storage, UniformStorage::Texture { .. }));
    let textures: Vec<_> = textures.map(|own| (&own.name, own.ty, own.array_len, &own.storage)).collect();
    let stages = (program.stages, program.tessellation, program.geometry, program.uses);
    let captures = (&program.captures, &program.other_streams);
    digest((stages, &program.inputs, &program.outputs, textures, &program.storage_blocks, captures))
}

/// The cache's own keys cover only the translator's build.
fn cache_key(name: &blake3::Hash) -> impl Hash {
    let device = (caps().backend, &caps().device_name, &caps().device);
    ("habits", env!("GLSLATE_GL_SOURCE_HASH"), device, name.as_bytes())
}

/// Counts one more link, and keeps the most used first. False if that changes nothing.
fn count<T: PartialEq>(rows: &mut Vec<Row<T>>, habit: T) -> bool {
    match rows.iter_mut().find(|row| row.habit == habit) {
        Some(row) if row.links >= MOST_LINKS => return false,
        Some(row) => row.links += 1,
        None => {
            if rows.len() >= MOST_ROWS {
                rows.truncate(MOST_ROWS - 1);
                // Old habits fade, or new ones would only ever replace each other.
                rows.iter_mut().for_each(|row| row.links /= 2);
            }
            rows.push(Row { habit, links: 1 });
        }
    }
    rows.sort_by_key(|row| Reverse(row.links));
    true
}

impl<T> Habits<T> {
    /// The same program's record of something else.
    pub(super) fn beside<U>(&self) -> Habits<U> {
        let names = self.names.map(|name| digest((std::any::type_name::<U>(), name.as_bytes())));
        Habits { names, rows: PhantomData }
    }

    fn write(&self, rows: &[Row<impl BorshSerialize>]) {
        if let Ok(bytes) = borsh::to_vec(rows) {
            self.names.iter().for_each(|name| CACHE.put_blob(cache_key(name), bytes.as_slice()));
        }
    }
}

impl<T: BorshSerialize + BorshDeserialize + PartialEq> Habits<T> {
    /// `scope` is all else that a habit must have been recorded under to be valid. None if there is no cache.
    pub fn of(program: &Reflection, scope: impl BorshSerialize, code: impl BorshSerialize) -> Option<Self> {
        CACHE.is_on().then(|| {
            let widest = digest((std::any::type_name::<T>(), scope, interface(program).as_bytes()));
            let uniforms: Vec<_> = program.uniforms.iter().map(|uniform| &uniform.name).collect();
            let with_uniforms = digest((widest.as_bytes(), uniforms));
            let own = digest((with_uniforms.as_bytes(), code));
            Self { names: [own, with_uniforms, widest], rows: PhantomData }
        })
    }

    fn read(name: &blake3::Hash) -> Option<Vec<Row<T>>> {
        borsh::from_slice(&CACHE.blob(cache_key(name))?).ok()
    }

    /// The most used come first.
    pub fn recall(&self) -> (Vec<T>, Origin) {
        let origins = [Origin::Own, Origin::Predecessor, Origin::Predecessor];
        let found = self.names.iter().zip(origins).find_map(|(name, origin)| Some((Self::read(name)?, origin)));
        let (rows, origin) = found.unwrap_or_default();
        (rows.into_iter().take(MOST_ROWS).map(|row| row.habit).collect(), origin)
    }

    /// For the first draw with something since the link. It is saved at once, since a phone's apps are killed.
    pub fn note(&self, habit: T) {
        // Another program of the same code may have added to the record.
        let mut rows = Self::read(&self.names[0]).unwrap_or_default();
        if count(&mut rows, habit) {
            self.write(&rows);
        }
    }

    pub(super) fn replace(&self, habits: &[T]) {
        self.write(&Vec::from_iter(habits.iter().take(MOST_ROWS).map(|habit| Row { habit, links: 1 })));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_record_drops_the_least_used() {
        let mut rows = Vec::new();
        for habit in (0..MOST_ROWS).chain([7, 7, 7, 1000]) {
            assert!(count(&mut rows, habit));
        }
        let habits: Vec<_> = rows.iter().map(|row| row.habit).collect();
        assert_eq!((habits.len(), &habits[..3]), (MOST_ROWS, &[7, 1000, 0][..]));
        assert!(!habits.contains(&(MOST_ROWS - 1)));
    }
}
