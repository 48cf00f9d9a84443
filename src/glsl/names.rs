//! Interned spellings: identifiers and numbers are compared and looked up as small integers.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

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

#[derive(Debug)]
pub(crate) struct Names {
    text: String,
    extents: Vec<Extent>,
    table: HashTable<(Symbol, Extent)>,
    longest: usize,
}

fn hash(spelling: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(spelling);
    hasher.finish()
}

impl Names {
    /// Sized for a source of so many bytes, to save rehashing.
    pub fn for_source(bytes: usize) -> Self {
        let expected = (200 + bytes / 100).min(1 << 14);
        let mut names = Self {
            text: String::with_capacity(expected * 16),
            extents: Vec::with_capacity(expected),
            table: HashTable::with_capacity(expected),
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

    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        let hashed = hash(spelling);
        let text = self.text.as_bytes();
        match self.table.find(hashed, |(_, at)| &text[at.start as usize..at.end as usize] == spelling) {
            Some(&(symbol, _)) => symbol,
            None => self.insert(hashed, spelling),
        }
    }

    fn insert(&mut self, hashed: u64, spelling: &[u8]) -> Symbol {
        let start = self.text.len() as u32;
        self.text.push_str(str::from_utf8(spelling).expect("the lexer spells tokens in ASCII"));
        let extent = Extent { start, end: self.text.len() as u32 };
        let symbol = Symbol(self.extents.len() as u32);
        self.extents.push(extent);
        self.longest = self.longest.max(spelling.len());
        let text = self.text.as_bytes();
        self.table.insert_unique(hashed, (symbol, extent), |(_, at)| hash(&text[at.start as usize..at.end as usize]));
        symbol
    }
}

impl std::ops::Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        let at = self.extents[symbol.index()];
        &self.text[at.start as usize..at.end as usize]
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
