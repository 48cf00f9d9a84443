//! Interned spellings: identifiers and numbers are compared and looked up as small integers.

use std::hash::Hasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::window::{self, WINDOW_BYTES};

/// An interned spelling. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    pub const EMPTY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u32,
    end: u32,
}

impl Extent {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
pub(crate) struct Names {
    text: String,
    extents: Vec<Extent>,
    /// Each spelling's [`window::head`], which for most is all of it.
    heads: Vec<u128>,
    table: HashTable<Symbol>,
    longest: usize,
}

#[inline(always)]
fn hash(head: u128, spelling: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    // As a number, its high bytes would not reach the hash's low bits.
    hasher.write(&head.to_le_bytes());
    if spelling.len() > WINDOW_BYTES {
        hasher.write(&spelling[WINDOW_BYTES..]);
    }
    hasher.finish()
}

impl Names {
    /// Sized for a source of so many bytes, to save rehashing.
    pub fn for_source(bytes: usize) -> Self {
        let expected = (200 + bytes / 100).min(1 << 14);
        let mut names = Self {
            text: String::with_capacity(expected * 16),
            extents: Vec::with_capacity(expected),
            heads: Vec::with_capacity(expected),
            table: HashTable::with_capacity(2 * expected),
            longest: 0,
        };
        names.intern(b"");
        names
    }

    pub fn len(&self) -> usize {
        self.extents.len()
    }

    /// The length of the longest spelling.
    pub fn longest(&self) -> usize {
        self.longest
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        self.intern_start(spelling, spelling.len())
    }

    /// Interns `text[..len]`, which is quicker for having the rest. It must hold no zero.
    #[inline(always)]
    pub fn intern_start(&mut self, text: &[u8], len: usize) -> Symbol {
        let (head, spelling) = (window::head(text, len), &text[..len]);
        let hashed = hash(head, spelling);
        for &symbol in self.table.iter_hash(hashed) {
            if self.heads[symbol.index()] == head && (len < WINDOW_BYTES || self[symbol].as_bytes() == spelling) {
                return symbol;
            }
        }
        self.insert(hashed, head, spelling)
    }

    #[inline(never)]
    fn insert(&mut self, hashed: u64, head: u128, spelling: &[u8]) -> Symbol {
        let start = self.text.len() as u32;
        self.text.push_str(str::from_utf8(spelling).expect("the lexer spells tokens in ASCII"));
        let symbol = Symbol(self.extents.len() as u32);
        self.extents.push(Extent { start, end: self.text.len() as u32 });
        self.heads.push(head);
        self.longest = self.longest.max(spelling.len());
        let rehash = |symbol: &Symbol| {
            hash(self.heads[symbol.index()], &self.text.as_bytes()[self.extents[symbol.index()].range()])
        };
        self.table.insert_unique(hashed, symbol, rehash);
        symbol
    }
}

impl std::ops::Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.extents[symbol.index()].range()]
    }
}

/// A value for each symbol, which reads as the default until it is set.
#[derive(Debug, Default)]
pub(crate) struct SymbolMap<V>(Vec<V>);

impl<V: Copy + Default> SymbolMap<V> {
    pub fn for_names(names: &Names) -> Self {
        Self(vec![V::default(); names.len()])
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> V {
        self.0.get(symbol.index()).copied().unwrap_or_default()
    }

    pub fn set(&mut self, symbol: Symbol, value: V) {
        if self.0.len() <= symbol.index() {
            self.0.resize(symbol.index() + 64, V::default());
        }
        self.0[symbol.index()] = value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_differ_in_one_byte_or_in_length_stay_apart() {
        let changed = |len: usize, at: usize| "a".repeat(at) + "b" + &"a".repeat(len - at - 1);
        let all = (1..40).flat_map(|len| (0..len).map(move |at| changed(len, at)).chain(["a".repeat(len)]));
        let mut names = Names::for_source(0);
        let interned: Vec<_> = all.map(|spelling| (names.intern(spelling.as_bytes()), spelling)).collect();
        for (symbol, spelling) in interned {
            let in_source = format!("{spelling} + the_rest_of_the_line");
            assert_eq!(names.intern_start(in_source.as_bytes(), spelling.len()), symbol);
            assert_eq!(names[symbol], spelling);
        }
    }
}
