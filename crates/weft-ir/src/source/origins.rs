//! Where one function's code came from, and what its variables hold there.
//!
//! With `-g`, an instruction's location names a [`Place`]: a point in the source program, in one inlined copy of its
//! function. Copies of the instruction keep it. A [`Binding`] says which value a variable has at a range of places, so
//! it stays true wherever their instructions are moved to, and no pass meets an instruction that is only for debugging.

use super::declarations::{Scope, Variable};
use crate::entities::{Slot, Symbol, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use weft_base::Loc;

#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub locals: PrimaryMap<Local, LocalData>,
    /// Empty without `-g`. The first is the entry. Those of one inlined copy are together, somewhere after its call.
    pub places: PrimaryMap<Place, PlaceData>,
    /// Several may tell of the same bytes at the same place, each by another value.
    pub bindings: Vec<Binding>,
    /// The optimizer has looked for the bindings of the variables in slots.
    pub is_bound: bool,
    /// The static variables that may be out of date where memory lags.
    pub lagging: Vec<Symbol>,
    /// The closing brace.
    pub end: Loc,
}

/// A variable in one function, which has one for each inlined copy of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(u32);
entity_impl!(Local, "local");

#[derive(Clone, Copy, Debug)]
pub struct LocalData {
    pub variable: Variable,
    /// The call that was inlined to bring it here.
    pub call: PackedOption<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);
entity_impl!(Place, "place");

#[derive(Clone, Copy, Debug)]
pub struct PlaceData {
    pub source: Loc,
    pub scope: Scope,
    /// The call that was inlined to bring it here. No place has two calls.
    pub call: PackedOption<Place>,
    /// How many inlined calls it is inside.
    pub depth: u8,
    /// Some store that the source makes before this place has been dropped or put off, or a later one made early.
    pub memory_lags: bool,
}

/// Marks the location of an instruction that no longer runs in the order of the source.
const DISPLACED: u32 = 1 << 30;

impl Place {
    pub const ENTRY: Place = Place(0);

    #[inline]
    pub fn of(location: Loc) -> Option<Place> {
        Some(Place(location.0.checked_sub(Loc::SOURCE_END)? & !DISPLACED))
    }

    #[inline]
    pub fn is_displaced(location: Loc) -> bool {
        location.0 >= Loc::SOURCE_END | DISPLACED
    }

    #[inline]
    pub fn location(self, is_displaced: bool) -> Loc {
        Loc(Loc::SOURCE_END | self.0 | if is_displaced { DISPLACED } else { 0 })
    }
}

/// What a variable holds from `first` to `last`, and in all that was inlined there.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub variable: Variable,
    pub first: Place,
    pub last: Place,
    pub held: Held,
    pub part: Part,
}

/// Which bytes of a variable a binding is for, and which bytes of the value they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Within the variable.
    pub offset: u16,
    pub bytes: u8,
    /// How many low bytes of the value come before them.
    pub skipped: u8,
    pub extension: Extension,
}

/// How eight bytes are made of a value of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    None,
    Signed,
    Unsigned,
}

impl Part {
    /// The low bytes of a value, at the start of a variable.
    pub const fn leading(bytes: u8) -> Part {
        Part { offset: 0, bytes, skipped: 0, extension: Extension::None }
    }

    /// Within the variable.
    pub fn end(self) -> u64 {
        u64::from(self.offset) + u64::from(self.bytes)
    }

    /// How many bytes the value must have.
    pub fn value_bytes(self) -> u32 {
        if self.extension == Extension::None { u32::from(self.skipped) + u32::from(self.bytes) } else { 4 }
    }
}

/// Constants are spelled out, since a function that kept them would not be numbered as it is without `-g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// The latest result of a value, plus a constant.
    Value(Value, i32),
    Bits(u64),
    Address(Symbol, i32),
    SlotAddress(Slot, i32),
}

impl Origins {
    /// A location as the source map knows it.
    #[inline]
    pub fn in_source(&self, location: Loc) -> Loc {
        Place::of(location).map_or(location, |place| self.places[place].source)
    }

    pub(crate) fn rename_symbols(&mut self, rename: impl Fn(Symbol) -> Symbol) {
        for symbol in &mut self.lagging {
            *symbol = rename(*symbol);
        }
        for binding in &mut self.bindings {
            if let Held::Address(symbol, _) = &mut binding.held {
                *symbol = rename(*symbol);
            }
        }
    }

    pub fn is_for_debugger(&self) -> bool {
        !self.places.is_empty()
    }
}
