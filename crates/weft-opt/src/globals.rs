//! The global variables that a function loads and stores, as one sparse bit set.
//!
//! Each symbol has an even bit for loads and an odd one for stores. Only the words that are not zero are kept, and
//! at most [`SUMMARY_GLOBAL_WORDS`] of them, so the cost of a set does not depend on the number of globals.

use crate::limits::memory::SUMMARY_GLOBAL_WORDS;
use weft_ir::Symbol;

const SYMBOLS_PER_WORD: u32 = u32::BITS / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Load,
    Store,
}

impl Touch {
    /// Its bit of every symbol in a word.
    fn mask(self) -> u32 {
        0x5555_5555 << self as u32
    }
}

/// The set has no room for another word.
pub struct Full;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Word {
    number: u32,
    bits: u32,
}

impl Word {
    /// The word with just this bit.
    fn of(symbol: Symbol, touch: Touch) -> Word {
        let position = symbol.as_u32() % SYMBOLS_PER_WORD * 2 + touch as u32;
        Word { number: symbol.as_u32() / SYMBOLS_PER_WORD, bits: 1 << position }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Globals {
    /// In the order of their numbers.
    words: Vec<Word>,
}

impl Globals {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn contains(&self, symbol: Symbol, touch: Touch) -> bool {
        let wanted = Word::of(symbol, touch);
        self.find(wanted.number).is_ok_and(|index| self.words[index].bits & wanted.bits != 0)
    }

    pub fn insert(&mut self, symbol: Symbol, touch: Touch) -> Result<(), Full> {
        self.add_word(Word::of(symbol, touch))
    }

    /// Adds the loads, or the stores, of another set.
    pub fn include(&mut self, other: &Globals, touch: Touch) -> Result<(), Full> {
        for word in &other.words {
            let bits = word.bits & touch.mask();
            if bits != 0 {
                self.add_word(Word { number: word.number, bits })?;
            }
        }
        Ok(())
    }

    pub fn remove_all(&mut self, touch: Touch) {
        self.words.retain_mut(|word| {
            word.bits &= !touch.mask();
            word.bits != 0
        });
    }

    /// The index of the word with this number, or else where it belongs.
    fn find(&self, number: u32) -> Result<usize, usize> {
        self.words.binary_search_by_key(&number, |word| word.number)
    }

    fn add_word(&mut self, word: Word) -> Result<(), Full> {
        match self.find(word.number) {
            Ok(index) => self.words[index].bits |= word.bits,
            Err(index) if self.words.len() < SUMMARY_GLOBAL_WORDS => self.words.insert(index, word),
            Err(_) => return Err(Full),
        }
        Ok(())
    }

    pub fn measure(&self, usage: &mut weft_ir::Usage) {
        usage.count_vec(&self.words);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_and_stores_share_a_word_and_stay_apart() {
        let mut set = Globals::default();
        let mut caller = Globals::default();
        let [read, written] = [30, 31].map(Symbol::from_u32);
        assert!(set.insert(read, Touch::Load).is_ok() && set.insert(written, Touch::Store).is_ok());
        assert_eq!(set.words.len(), 1);
        assert!(set.contains(read, Touch::Load) && !set.contains(read, Touch::Store));
        assert!(caller.include(&set, Touch::Store).is_ok());
        assert!(caller.contains(written, Touch::Store) && !caller.contains(read, Touch::Load));
        caller.remove_all(Touch::Store);
        assert!(caller.is_empty());
    }

    #[test]
    fn a_set_refuses_to_grow_with_the_number_of_globals() {
        let mut set = Globals::default();
        let kept = (0..10_000).take_while(|&number| set.insert(Symbol::from_u32(number), Touch::Load).is_ok()).count();
        assert_eq!(kept, SUMMARY_GLOBAL_WORDS * SYMBOLS_PER_WORD as usize);
    }
}
