//! Random choices. They take `&self`, so that one `format!` can hold several.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use fastrand::Rng;

pub(crate) struct Dice(RefCell<Rng>);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(RefCell::new(Rng::with_seed(seed)))
    }

    pub fn bits(&self) -> u64 {
        self.0.borrow_mut().u64(..)
    }

    pub fn below(&self, limit: u32) -> u32 {
        self.0.borrow_mut().u32(..limit)
    }

    pub fn within(&self, range: RangeInclusive<u32>) -> u32 {
        self.0.borrow_mut().u32(range)
    }

    pub fn one_in(&self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        self.any(choices).expect("there is a choice").clone()
    }

    pub fn any<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let choices: Vec<T> = choices.into_iter().collect();
        self.0.borrow_mut().choice(choices)
    }

    /// The text once in `count` times, and otherwise nothing.
    pub fn rarely<'a>(&self, count: u32, text: &'a str) -> &'a str {
        if self.one_in(count) { text } else { "" }
    }

    pub fn shuffled<T>(&self, items: impl Into<Vec<T>>) -> Vec<T> {
        let mut items = items.into();
        self.0.borrow_mut().shuffle(&mut items);
        items
    }
}
