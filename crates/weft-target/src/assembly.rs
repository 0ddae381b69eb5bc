//! What the front end must know of inline assembly: the names of registers, and what a constraint allows.
//!
//! Choosing among the places that a constraint allows is the back end's business.

use weft_ops::Type;

/// A register that a variable can be bound to, numbered as GCC numbers those of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u8);

/// A set of the registers that can be reserved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(u64);

impl Registers {
    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn insert_all(&mut self, other: Registers) {
        self.0 |= other.0;
    }

    pub fn contains(self, register: Register) -> bool {
        self.0.unbounded_shr(register.0.into()) & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Register> {
        (0..u64::BITS as u8).map(Register).filter(move |&register| self.contains(register))
    }
}

/// A register that code can be made to leave alone, so that a global variable may live in it.
#[derive(Clone, Copy)]
pub struct Reservable {
    /// The type that fills it.
    pub whole: Type,
    /// All the types as which it can be read and written.
    pub types: &'static [Type],
    /// Functions that do not reserve it give it back unchanged.
    pub is_callee_saved: bool,
}

/// The kinds of place that a constraint allows its operand.
#[derive(Clone, Copy, Debug)]
pub struct Allowed {
    pub general: bool,
    pub vector: bool,
    /// A register that holds every float as an `f80`.
    pub extended: bool,
    pub memory: bool,
    pub constant: bool,
    /// Any place at all.
    pub anything: bool,
}

impl Allowed {
    pub fn is_only_constant(self) -> bool {
        self.constant && !(self.general || self.vector || self.extended || self.memory || self.anything)
    }
}

/// The constraints of the two halves of a value that takes two general registers.
pub struct PairConstraints {
    pub low: String,
    pub high: String,
}

/// A statement that copies a register to its one output.
pub struct RegisterRead {
    pub template: String,
    pub constraint: &'static str,
}

pub struct Assembly {
    pub stack_pointer: Register,
    pub frame_pointer: Register,
    /// The register that has this name or number, or of which this is a part.
    pub register_named: fn(&str) -> Option<Register>,
    pub register_name: fn(Register) -> String,
    /// Whether an operand with this constraint may be in the register.
    pub satisfies: fn(Register, &str) -> bool,
    /// A constraint here may also be a register's name in braces, or a condition after `@`.
    pub allowed: fn(&str) -> Allowed,
    /// The letters that allow nothing but memory.
    pub memory_letters: &'static str,
    /// The letters that allow nothing but an integer constant.
    pub integer_letters: &'static str,
    /// Fails with the name of a register that cannot begin a pair.
    pub split_pair: fn(&str) -> Result<PairConstraints, &str>,
    /// None if the register cannot be read as this type.
    pub read_register: fn(Register, Type) -> Option<RegisterRead>,
    /// None for a register that the code cannot do without.
    pub reservable: fn(Register) -> Option<Reservable>,
    /// Text that puts a 32-bit number in an operand and jumps to a label. It keeps the flags, which may be outputs.
    pub set_and_jump: fn(operand: usize, number: usize, label: &str) -> String,
}
