//! The arrays that a function works on.

use crate::dice::Dice;

pub(super) const ELEMENTS: [&str; 7] = ["char", "short", "int", "long", "float", "double", "__int128"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Heap,
    Stack,
    VariableLength,
    Global,
    /// All its elements are equal, so a load from it has a known value.
    Constant,
}

#[derive(Clone)]
pub(super) struct Array {
    pub name: String,
    pub element: &'static str,
    pub length: u32,
    pub storage: Storage,
}

impl Array {
    pub fn new(dice: &Dice, name: String, storage: Storage) -> Array {
        let length = if dice.one_in(3) { dice.within(17..=130) } else { dice.within(1..=16) };
        Array { name, element: dice.pick(&ELEMENTS), length, storage }
    }

    pub fn declaration(&self) -> String {
        let Array { name, element, length, storage } = self;
        match storage {
            Storage::Heap => format!("{element} *{name} = malloc({length} * sizeof({element}));"),
            Storage::Stack => format!("{element} {name}[{length}];"),
            Storage::VariableLength => format!("{element} {name}[hide({length})];"),
            Storage::Global => format!("static {element} {name}[{length}];"),
            Storage::Constant => format!("static const {element} {name}[{length}] = {{[0 ... {length} - 1] = 7}};"),
        }
    }

    /// What the library calls an access just outside it.
    pub fn overflow(&self) -> &'static str {
        match self.storage {
            Storage::Heap => "heap-buffer-overflow",
            Storage::Stack => "stack-buffer-overflow",
            Storage::VariableLength => "dynamic-stack-buffer-overflow",
            Storage::Global | Storage::Constant => "global-buffer-overflow",
        }
    }

    pub fn is_writable(&self) -> bool {
        self.storage != Storage::Constant
    }
}
