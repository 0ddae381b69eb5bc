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

/// The table of names.
#[derive(Default)]
pub struct Interner {
    text: String,
    ends: Vec<u32>,
    table: HashTable<Name>,
}

impl Interner {
    /// The name for this text, new if need be.
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.ends.len() as u32);
            self.text.push_str(text);
            self.ends.push(self.text.len() as u32);
            let mut table = std::mem::take(&mut self.table);
            table.insert_unique(hash(text), name, |&name| hash(self.get(name)));
            self.table = table;
            name
        })
    }

    /// The name for this text, if it has one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.table.find(hash(text), |&name| self.get(name) == text).copied()
    }

    /// The text of a name. Universal character names have become UTF-8.
    pub fn get(&self, name: Name) -> &str {
        let start = name.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[name.index()] as usize]
    }

    /// How many names there are.
    pub fn count(&self) -> usize {
        self.ends.len()
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}
