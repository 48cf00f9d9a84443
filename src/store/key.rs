//! The names of entries.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

use borsh::{BorshDeserialize, BorshSerialize};

/// What an entry holds. Entries of two kinds never share a key.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Kind {
    Compile,
    Link,
    EsslVariant,
    Essl,
    SpirvVariant,
    Spirv,
    Blob,
    EsslStage,
}

/// A BLAKE3 hash of all that an entry depends on, this build of glslate included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub(crate) struct Key(pub(super) [u8; blake3::OUT_LEN]);

impl Key {
    /// Going through [`Hash`] means that a new field of some options cannot be forgotten.
    pub fn of(kind: Kind, inputs: impl Hash) -> Self {
        // The source hash covers our own lock file. An application has another, and there the type's ID tells builds
        // apart: cargo derives it from the compiler and from the version of every crate below this one.
        Self::for_build((env!("GLSLATE_SOURCE_HASH"), TypeId::of::<Self>()), kind, inputs)
    }

    fn for_build(build: (&str, TypeId), kind: Kind, inputs: impl Hash) -> Self {
        let mut hasher = Blake3(blake3::Hasher::new());
        (build, kind, inputs).hash(&mut hasher);
        Self(hasher.0.finalize().into())
    }
}

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut first = [0; 8];
        self.0.finalize_xof().fill(&mut first);
        u64::from_le_bytes(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_build_or_kind_has_another_key() {
        let (sources, dependencies) = (env!("GLSLATE_SOURCE_HASH"), TypeId::of::<Key>());
        let key = Key::of(Kind::Compile, "source");
        assert_eq!(key, Key::for_build((sources, dependencies), Kind::Compile, "source"));
        assert_ne!(key, Key::for_build(("edited", dependencies), Kind::Compile, "source"));
        assert_ne!(key, Key::for_build((sources, TypeId::of::<Kind>()), Kind::Compile, "source"));
        assert_ne!(key, Key::of(Kind::Blob, "source"));
    }
}
