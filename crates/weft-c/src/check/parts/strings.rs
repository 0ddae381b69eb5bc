//! Finds the string literal that has some contents, so that equal literals are one object.

use std::hash::BuildHasher;

use cranelift_entity::PrimaryMap;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::unit::{StringId, StringLiteral};

#[derive(Default)]
pub struct StringIndex {
    by_contents: HashTable<StringId>,
}

impl StringIndex {
    /// The literal with these bytes, in characters of `unit` bytes each. Adds it to `literals` if it is new.
    pub fn intern(&mut self, literals: &mut PrimaryMap<StringId, StringLiteral>, bytes: &[u8], unit: u8) -> StringId {
        let hash = FxBuildHasher.hash_one(bytes);
        let is_same = |&id: &StringId| *literals[id].bytes == *bytes && literals[id].unit == unit;
        if let Some(&known) = self.by_contents.find(hash, is_same) {
            return known;
        }

        let id = literals.push(StringLiteral { bytes: bytes.into(), unit });
        self.by_contents.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&*literals[id].bytes));
        id
    }
}
