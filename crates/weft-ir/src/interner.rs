//! A table of slices that holds each only once, so that two are equal exactly when their numbers are.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

#[derive(Clone)]
pub(crate) struct Interner<T> {
    slices: Vec<Box<[T]>>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Interner<T> {
        Interner::new()
    }
}

impl<T> Interner<T> {
    pub const fn new() -> Interner<T> {
        Interner { slices: Vec::new(), numbers: HashTable::new() }
    }

    pub fn get(&self, number: u32) -> &[T] {
        &self.slices[number as usize]
    }

    /// The length of all the slices together.
    pub fn item_count(&self) -> usize {
        self.slices.iter().map(|slice| slice.len()).sum()
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, slice: &[T]) -> u32 {
        let hash = FxBuildHasher.hash_one(slice);
        if let Some(&known) = self.numbers.find(hash, |&number| self.get(number) == slice) {
            return known;
        }

        let number = self.slices.len() as u32;
        self.slices.push(slice.into());
        self.numbers.insert_unique(hash, number, |&other| FxBuildHasher.hash_one(&*self.slices[other as usize]));
        number
    }
}
