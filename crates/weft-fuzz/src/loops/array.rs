//! An array of a kernel: its elements, where its pointer comes from, and how the loop goes through it.

use std::cell::Cell;

use crate::dice::Dice;

#[derive(Clone, Copy)]
pub(super) struct Element {
    pub name: &'static str,
    pub size: u32,
    pub is_real: bool,
}

const fn integer(name: &'static str, size: u32) -> Element {
    Element { name, size, is_real: false }
}

const FLOAT: Element = Element { name: "float", size: 4, is_real: true };
const DOUBLE: Element = Element { name: "double", size: 8, is_real: true };
pub(super) const ELEMENTS: [Element; 12] = [
    integer("unsigned char", 1),
    integer("unsigned char", 1),
    integer("signed char", 1),
    integer("short", 2),
    integer("unsigned short", 2),
    integer("int", 4),
    integer("int", 4),
    integer("unsigned", 4),
    integer("long", 8),
    FLOAT,
    FLOAT,
    DOUBLE,
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Parameter,
    RestrictParameter,
    /// Its pointer is loaded from the box at each use.
    Boxed,
    Variable,
}

/// See `kernel.h`.
pub(super) struct Array {
    pub element: Element,
    pub home: Home,
    pub stride: u32,
    pub is_reversed: bool,
    pub is_guarded: bool,
    /// Of the accesses that have been written so far.
    reach: Cell<u32>,
    seed: u64,
    index: usize,
}

impl Array {
    pub fn new(dice: &Dice, seed: u64, index: usize, element: Element) -> Array {
        use Home::*;
        Array {
            element,
            home: dice.pick(&[Parameter, Parameter, Parameter, RestrictParameter, Boxed, Variable]),
            stride: if dice.one_in(5) { dice.pick(&[0, 2, 2, 3, 3, 4, 5]) } else { 1 },
            is_reversed: dice.one_in(12),
            is_guarded: false,
            reach: Cell::new(0),
            seed,
            index,
        }
    }

    pub fn reach(&self) -> u32 {
        self.reach.get()
    }

    fn variable(&self) -> String {
        format!("array{}_{}", self.seed, self.index)
    }

    /// The element so far beyond the first one of the iteration that `counter` names.
    pub fn at(&self, counter: &str, offset: u32) -> String {
        self.reach.set(self.reach.get().max(offset));
        let pointer = match self.home {
            Home::Parameter | Home::RestrictParameter => format!("(({} *)p{})", self.element.name, self.index),
            Home::Boxed => format!("(({} *)box->arrays[{}])", self.element.name, self.index),
            Home::Variable => self.variable(),
        };
        let iteration = if self.is_reversed { format!("(n - 1 - {counter})") } else { counter.to_owned() };
        let stride = if self.stride == 0 { "step".to_owned() } else { self.stride.to_string() };
        format!("{pointer}[{stride} * {iteration} + {offset}]")
    }

    pub fn parameter(&self) -> String {
        let qualifier = if self.home == Home::RestrictParameter { "restrict " } else { "" };
        format!("void *{qualifier}p{}", self.index)
    }

    /// Of its variable, if it has one, for a loop of so many iterations at most.
    pub fn definition(&self, iterations: &str) -> String {
        if self.home != Home::Variable {
            return String::new();
        }
        let stride = if self.stride == 0 { 2 } else { self.stride };
        let length = format!("{stride} * ({iterations} - 1) + {}", self.reach.get() + 1);
        format!("static {} {}[{length}];\n", self.element.name, self.variable())
    }

    /// The initializer of its `struct Array`.
    pub fn description(&self) -> String {
        let Array { element: Element { size, is_real, .. }, stride, is_reversed, is_guarded, .. } = *self;
        let [is_real, is_reversed, is_guarded, is_restrict] =
            [is_real, is_reversed, is_guarded, self.home == Home::RestrictParameter].map(u8::from);
        let variable = if self.home == Home::Variable { self.variable() } else { "0".to_owned() };
        let reach = self.reach.get();
        format!("{{{size}, {is_real}, {stride}, {reach}, {is_reversed}, {is_guarded}, {is_restrict}, {variable}}}")
    }
}
