//! Identifiers, interned once and numbered densely so that tables by name are vectors.
//!
//! The table is a hash table with linear probing. Names are stored padded with zeros to whole chunks, so that the usual
//! name is hashed with one multiplication and compared with one instruction.

use std::ops::Range;

use crate::chunk::{self, Chunk, WIDTH};

/// Enough for the names of a dozen standard headers. A power of two.
const FIRST_SLOTS: usize = 1 << 13;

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
struct Slot {
    start: u32,
    /// `u32::MAX` in an empty slot, which therefore matches no name.
    length: u32,
    name: Name,
}

impl Slot {
    const EMPTY: Slot = Slot { start: u32::MAX, length: u32::MAX, name: Name(u32::MAX) };

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.length == Slot::EMPTY.length
    }
}

/// The table of names.
pub struct Interner {
    text: String,
    /// By name: where it is in the text.
    places: Vec<Range<u32>>,
    /// At most two thirds are in use, so every search ends.
    slots: Vec<Slot>,
    is_ascii: bool,
}

impl Default for Interner {
    fn default() -> Self {
        Interner {
            text: String::with_capacity(FIRST_SLOTS * WIDTH),
            places: Vec::with_capacity(FIRST_SLOTS / 2),
            slots: vec![Slot::EMPTY; FIRST_SLOTS],
            is_ascii: true,
        }
    }
}

impl Interner {
    /// The name for this text, new if need be.
    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_part(text.as_bytes(), 0..text.len())
    }

    /// The same for a part of a text. The part must be UTF-8.
    #[inline]
    pub(crate) fn intern_part(&mut self, text: &[u8], part: Range<usize>) -> Name {
        let spelling = Spelling { text: &text[part.start..], length: part.len() };
        match self.search(spelling) {
            Ok(name) => name,
            Err(vacancy) => self.insert(spelling, vacancy),
        }
    }

    /// The name for this text, if it has one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.search(Spelling { text: text.as_bytes(), length: text.len() }).ok()
    }

    /// The same for the first `length` bytes of a chunk.
    #[inline(always)]
    pub(crate) fn find_short(&self, chunk: Chunk, length: usize) -> Option<Name> {
        let chunk = chunk.prefix(length);
        self.probe(mix(0, chunk), length, |start| self.stored_chunk(start) == chunk).ok()
    }

    #[inline(always)]
    fn search(&self, spelling: Spelling) -> Result<Name, usize> {
        let length = spelling.length;
        let first = spelling.chunk(0);
        match spelling.chunks() {
            1 => self.probe(mix(0, first), length, |start| self.stored_chunk(start) == first),
            2 => {
                let second = spelling.chunk(1);
                self.probe(mix(mix(0, first), second), length, |start| {
                    self.stored_chunk(start) == first && self.stored_chunk(start + WIDTH) == second
                })
            }
            _ => self.search_long(spelling),
        }
    }

    #[inline(never)]
    fn search_long(&self, spelling: Spelling) -> Result<Name, usize> {
        let bytes = &spelling.text[..spelling.length];
        self.probe(spelling.hash(), bytes.len(), |start| self.text.as_bytes()[start..].starts_with(bytes))
    }

    /// Finds the name of this length whose place in the text `is_wanted` accepts, or else the empty slot for it.
    #[inline(always)]
    fn probe(&self, hash: u64, length: usize, is_wanted: impl Fn(usize) -> bool) -> Result<Name, usize> {
        let mut index = hash as usize;
        loop {
            index &= self.slots.len() - 1;
            let slot = self.slots[index];
            if slot.length as usize == length && is_wanted(slot.start as usize) {
                return Ok(slot.name);
            }
            if slot.is_empty() {
                return Err(index);
            }
            index += 1;
        }
    }

    #[inline(always)]
    fn stored_chunk(&self, offset: usize) -> Chunk {
        Chunk::new(chunk::window(self.text.as_bytes(), offset).expect("names are padded"))
    }

    #[inline(never)]
    fn insert(&mut self, spelling: Spelling, vacancy: usize) -> Name {
        let name = Name(self.count() as u32);
        let start = self.text.len() as u32;
        let length = spelling.length as u32;
        self.store(spelling);
        self.places.push(start..start + length);
        self.slots[vacancy] = Slot { start, length, name };

        if self.count() * 3 > self.slots.len() * 2 {
            self.grow();
        }
        name
    }

    /// Appends the spelling and its padding to the text.
    #[inline(always)]
    fn store(&mut self, spelling: Spelling) {
        let start = self.text.len();
        for index in 0..spelling.chunks() {
            let chunk = spelling.chunk(index);
            if chunk.non_ascii().first().is_some() {
                self.text.truncate(start);
                return self.store_unicode(spelling);
            }
            // A whole chunk is checked and copied sooner than a few bytes are.
            self.text.push_str(&str::from_utf8(chunk.bytes()).expect("ASCII is UTF-8")[..WIDTH]);
        }
    }

    /// A character may lie across two chunks.
    #[cold]
    fn store_unicode(&mut self, spelling: Spelling) {
        let name = str::from_utf8(&spelling.text[..spelling.length]);
        self.text.push_str(name.expect("the lexer admits only UTF-8 to identifiers"));
        self.text.extend(std::iter::repeat_n('\0', spelling.chunks() * WIDTH - spelling.length));
        self.is_ascii = false;
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![Slot::EMPTY; self.slots.len() * 2];
        for (index, place) in self.places.iter().enumerate() {
            let spelling = Spelling { text: &self.text.as_bytes()[place.start as usize..], length: place.len() };
            let vacancy = self.probe(spelling.hash(), spelling.length, |_| false).expect_err("no name is wanted");
            self.slots[vacancy] = Slot { start: place.start, length: place.len() as u32, name: Name(index as u32) };
        }
    }

    /// The text of a name. Universal character names have become UTF-8.
    #[inline]
    pub fn get(&self, name: Name) -> &str {
        let place = &self.places[name.index()];
        &self.text[place.start as usize..place.end as usize]
    }

    /// Whether every name so far is ASCII.
    pub(crate) fn is_ascii(&self) -> bool {
        self.is_ascii
    }

    /// How many names there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.places.len()
    }
}

/// The first `length` bytes of a text. What follows them is there only so that whole chunks can be loaded.
#[derive(Clone, Copy)]
struct Spelling<'a> {
    text: &'a [u8],
    length: usize,
}

impl Spelling<'_> {
    /// At least one zero follows the name, so even an empty one has a chunk.
    #[inline(always)]
    fn chunks(self) -> usize {
        self.length / WIDTH + 1
    }

    #[inline(always)]
    fn chunk(self, index: usize) -> Chunk {
        Chunk::at(self.text, index * WIDTH).prefix(self.length - index * WIDTH)
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        let mut hash = 0;
        for index in 0..self.chunks() {
            hash = mix(hash, self.chunk(index));
        }
        hash
    }
}

/// A folded multiplication: the two halves of the chunk are multiplied, and the two halves of the product combined.
#[inline(always)]
fn mix(hash: u64, chunk: Chunk) -> u64 {
    // Each has a byte that UTF-8 lacks, so no first chunk makes a factor zero.
    const LOW_SEED: u64 = 0xf9e3_779b_97f4_a7c1;
    const HIGH_SEED: u64 = 0xfd6e_8feb_8666_59b3;

    let bits = u128::from_le_bytes(*chunk.bytes());
    let low = bits as u64 ^ LOW_SEED ^ hash;
    let high = (bits >> 64) as u64 ^ HIGH_SEED;
    let product = u128::from(low) * u128::from(high);
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_apart_and_keep_their_numbers_as_the_table_grows() {
        let mut texts = Vec::new();
        for length in 0..3 * WIDTH {
            for ending in ["", "\0", "b", "é"] {
                texts.push("a".repeat(length) + ending);
            }
        }
        texts.extend((0..2 * FIRST_SLOTS).map(|number| format!("name_{number}")));

        let mut names = Interner::default();
        for (number, text) in texts.iter().enumerate() {
            assert_eq!(names.find(text), None);
            assert_eq!(names.intern(text).index(), number);
        }
        for (number, text) in texts.iter().enumerate() {
            let name = Name(number as u32);
            assert_eq!(names.get(name), text);
            assert_eq!(names.intern_part(format!("({text}){:20}", "x").as_bytes(), 1..1 + text.len()), name);
        }
    }
}
