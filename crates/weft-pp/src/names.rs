//! Identifiers, interned once and numbered densely so that tables by name are vectors.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// An interned identifier. Names are numbered from zero in order of first appearance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

impl Name {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Repeats the name's place in the text, which saves a look-up one cache miss.
#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    name: Name,
}

impl Entry {
    #[inline]
    fn bytes(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start as usize..self.end as usize]
    }
}

/// The table of names.
pub struct Interner {
    text: String,
    /// Name `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<u32>,
    table: HashTable<Entry>,
    is_ascii: bool,
}

impl Default for Interner {
    fn default() -> Self {
        // A few standard headers bring this many names.
        let text = String::with_capacity(1 << 16);
        let table = HashTable::with_capacity(3500);
        Interner { text, bounds: vec![0], table, is_ascii: true }
    }
}

impl Interner {
    /// The name for this text, new if need be.
    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_utf8(text.as_bytes())
    }

    #[inline(always)]
    pub(crate) fn intern_utf8(&mut self, bytes: &[u8]) -> Name {
        let hash = hash(bytes);
        // A plain loop, unlike `find`, is inlined into the lexer.
        for entry in self.table.iter_hash(hash) {
            if is_same(entry.bytes(&self.text), bytes) {
                return entry.name;
            }
        }
        self.insert(hash, bytes)
    }

    #[inline(never)]
    fn insert(&mut self, hashed: u64, bytes: &[u8]) -> Name {
        let name = Name(self.count() as u32);
        let start = self.text.len() as u32;
        self.text.push_str(str::from_utf8(bytes).expect("the lexer admits only UTF-8 to identifiers"));
        let end = self.text.len() as u32;
        self.bounds.push(end);
        self.is_ascii &= bytes.is_ascii();
        self.table.insert_unique(hashed, Entry { start, end, name }, |entry| hash(entry.bytes(&self.text)));
        name
    }

    /// The name for this text, if it has one.
    pub fn find(&self, text: &str) -> Option<Name> {
        let bytes = text.as_bytes();
        self.table.find(hash(bytes), |entry| entry.bytes(&self.text) == bytes).map(|entry| entry.name)
    }

    /// The text of a name. Universal character names have become UTF-8.
    #[inline]
    pub fn get(&self, name: Name) -> &str {
        &self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }

    /// Whether every name so far is ASCII.
    pub(crate) fn is_ascii(&self) -> bool {
        self.is_ascii
    }

    /// How many names there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// Most names are short enough to compare as two overlapping words, without a call.
#[inline(always)]
fn is_same(one: &[u8], other: &[u8]) -> bool {
    fn ends_agree<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.first_chunk::<N>() == other.first_chunk() && one.last_chunk::<N>() == other.last_chunk()
    }
    match one.len() {
        length if length != other.len() => false,
        2..4 => ends_agree::<2>(one, other),
        4..8 => ends_agree::<4>(one, other),
        8..16 => ends_agree::<8>(one, other),
        16..32 => ends_agree::<16>(one, other),
        _ => one == other,
    }
}

#[inline]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}
