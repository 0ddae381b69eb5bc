//! The global variables that a function loads and stores, as one bit set.
//!
//! Each symbol has an even bit for loads and an odd one for stores. Only the words that are not zero are kept, and
//! at most [`MOST_WORDS`] of them, so the cost of a set does not depend on the number of globals.

use weft_ir::Symbol;

const MOST_WORDS: usize = 24;
const SYMBOLS_PER_WORD: u32 = u32::BITS / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Load,
    Store,
}

impl Touch {
    fn mask(self) -> u32 {
        0x5555_5555 << self as u32
    }
}

/// The set has no room for another word.
pub struct Full;

#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// Each word's number and bits, in order.
    words: Vec<(u32, u32)>,
}

fn bit_of(symbol: Symbol, touch: Touch) -> (u32, u32) {
    (symbol.as_u32() / SYMBOLS_PER_WORD, 1 << (symbol.as_u32() % SYMBOLS_PER_WORD * 2 + touch as u32))
}

impl Globals {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn contains(&self, symbol: Symbol, touch: Touch) -> bool {
        let (number, bit) = bit_of(symbol, touch);
        self.words.binary_search_by_key(&number, |word| word.0).is_ok_and(|index| self.words[index].1 & bit != 0)
    }

    pub fn insert(&mut self, symbol: Symbol, touch: Touch) -> Result<(), Full> {
        self.add_word(bit_of(symbol, touch))
    }

    /// Adds the loads, or the stores, of another set.
    pub fn include(&mut self, other: &Globals, touch: Touch) -> Result<(), Full> {
        let words = other.words.iter().map(|&(number, bits)| (number, bits & touch.mask()));
        words.filter(|word| word.1 != 0).try_for_each(|word| self.add_word(word))
    }

    pub fn remove_all(&mut self, touch: Touch) {
        self.words.retain_mut(|(_, bits)| {
            *bits &= !touch.mask();
            *bits != 0
        });
    }

    fn add_word(&mut self, (number, bits): (u32, u32)) -> Result<(), Full> {
        match self.words.binary_search_by_key(&number, |word| word.0) {
            Ok(index) => self.words[index].1 |= bits,
            Err(index) if self.words.len() < MOST_WORDS => self.words.insert(index, (number, bits)),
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
        let (mut set, mut caller) = (Globals::default(), Globals::default());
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
        assert_eq!(kept, MOST_WORDS * SYMBOLS_PER_WORD as usize);
    }
}
