//! Calling conventions, which answer two questions in turn.
//!
//! The front end asks how a C value is taken apart, and gets a [`Passing`]. After that a call has only scalars and
//! copies on the stack. The back end asks where each of those goes, and gets a [`Place`] from [`ArgumentPlaces`].
//!
//! ```text
//! double f(struct { long a; double b; } s, int n)                      C
//! func @f(%a: i64, %b: f64, %n: i32) -> f64                            IR
//! general register 0, vector register 0, general register 1           places
//! ```

use smallvec::SmallVec;
use weft_ops::Type;

use crate::c_type::CType;
use crate::va_list::VaList;

/// A position in a target's list of conventions. The first is the usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConventionId(pub(crate) u8);

impl ConventionId {
    pub const USUAL: ConventionId = ConventionId(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct Convention {
    /// As the IR's text spells it, and the attribute that asks for it.
    pub name: &'static str,
    /// What stands for it in the names of built-in functions, as in `__builtin_NAME_va_start`.
    pub short_name: &'static str,

    /// Takes apart an argument that is no [`Passing::Word`].
    pub classify_argument: fn(&CType, &Situation<'_>) -> Passing,
    /// The same for a result, given the size of the widest vector register.
    pub classify_result: fn(&CType, u64) -> Passing,
    /// The name of the feature with which this vector would travel in a register, if it takes one that not every
    /// processor has.
    pub feature_for_vector: fn(&CType) -> Option<&'static str>,
    /// Whether any argument is ever [`Passing::ByReference`]. If so, none is [`Passing::OnStack`].
    pub passes_by_reference: bool,

    /// Whether the IR may have an argument of this type. A vector must also fit the registers of the function that
    /// passes or receives it, or the back end refuses it.
    pub admits_argument: fn(Type) -> bool,
    pub admits_result: fn(Type) -> bool,
    pub most_results: usize,
    pub result_pointer: ResultPointer,

    /// The bank in which a scalar argument travels, unless it always goes on the stack.
    pub bank_of: fn(Type) -> Option<Bank>,
    pub general_registers: u8,
    pub vector_registers: u8,
    /// Each argument uses up a register of both banks.
    pub is_positional: bool,
    /// The room below the stack arguments that the caller provides, and that belongs to the callee.
    pub shadow_bytes: u32,
    /// Each argument on the stack takes a multiple of this.
    pub word_bytes: u32,
    pub stack_align: u32,

    pub va_list: VaList,
}

/// How the address of a result in memory gets to the callee.
#[derive(Clone, Copy)]
pub struct ResultPointer {
    /// Its number in the general bank: that of the first argument, or one beyond those of all arguments.
    pub register: u8,
    /// The callee gives it back, where a first result would go.
    pub is_returned: bool,
}

/// What the passing of an argument depends on, beside its type.
pub struct Situation<'a> {
    /// What the arguments before it have taken.
    pub places: &'a ArgumentPlaces,
    /// The size of the widest vector register that the processor's features allow.
    pub vector_bytes: u64,
    /// It is among those that `...` stands for.
    pub is_unnamed: bool,
}

/// How one argument or result travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As one scalar of this type. All conventions agree on this for an integer of up to 64 bits, which is widened
    /// to at least `i32`, a pointer, a `float` and a `double`.
    Word(Type),
    /// As scalars that hold its bytes. An empty object has none.
    Pieces(Pieces),
    /// As a copy among the stack arguments. Never a result.
    OnStack,
    /// As the address of memory that the caller provides: a copy of the argument, or room for the result.
    ByReference,
}

pub type Pieces = SmallVec<[Piece; 4]>;

/// The part of an object that travels as one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub ty: Type,
    pub offset: u8,
    /// Fewer than the type has, if the object ends sooner.
    pub bytes: u8,
}

impl Piece {
    /// A piece that fills its type.
    pub fn whole(ty: Type, offset: u8) -> Piece {
        Piece { ty, offset, bytes: ty.bytes() as u8 }
    }

    pub fn is_whole(self) -> bool {
        u32::from(self.bytes) == self.ty.bytes()
    }
}

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    General,
    Vector,
}

/// Where a scalar argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// With its number among the bank's argument registers. The back end knows their names.
    Register(Bank, u8),
    /// So many bytes above the stack pointer at the call.
    Stack(u64),
}

/// Hands out the places of one call's arguments, in order.
#[derive(Clone, Copy)]
pub struct ArgumentPlaces {
    pub convention: &'static Convention,
    general_taken: u8,
    vector_taken: u8,
    /// What the arguments so far need of the stack, shadow space included.
    pub stack_bytes: u64,
    pub stack_align: u32,
}

impl ArgumentPlaces {
    #[inline]
    pub fn new(convention: &'static Convention) -> ArgumentPlaces {
        ArgumentPlaces {
            convention,
            general_taken: 0,
            vector_taken: 0,
            stack_bytes: convention.shadow_bytes.into(),
            stack_align: convention.stack_align,
        }
    }

    /// How many argument registers of the bank are used up.
    #[inline]
    pub fn taken(&self, bank: Bank) -> u8 {
        match bank {
            Bank::General => self.general_taken,
            Bank::Vector => self.vector_taken,
        }
    }

    #[inline]
    pub fn left(&self, bank: Bank) -> u8 {
        self.convention.registers(bank) - self.taken(bank)
    }

    /// Where `va_start` points the cursor into the stack arguments, if those so far are the named ones.
    pub fn first_unnamed_offset(&self) -> u64 {
        match self.convention.va_list {
            VaList::Pointer if self.left(Bank::General) > 0 => {
                u64::from(self.general_taken) * u64::from(self.convention.word_bytes)
            }
            _ => self.stack_bytes,
        }
    }

    /// Whether all of these would get a register.
    pub fn has_registers_for(&self, pieces: &[Piece]) -> bool {
        let mut trial = *self;
        pieces.iter().all(|piece| matches!(trial.scalar(piece.ty), Place::Register(..)))
    }

    /// Places the address of a result in memory, which comes before all arguments.
    pub fn result_pointer(&mut self) -> Place {
        let register = self.convention.result_pointer.register;
        if register < self.convention.general_registers {
            self.take(Bank::General);
        }
        Place::Register(Bank::General, register)
    }

    #[inline]
    pub fn scalar(&mut self, ty: Type) -> Place {
        let bank = if ty.is_int_or_ptr() { Some(Bank::General) } else { (self.convention.bank_of)(ty) };
        match bank {
            Some(bank) if self.left(bank) > 0 => Place::Register(bank, self.take(bank)),
            _ => {
                let size = ty.bytes().next_power_of_two();
                Place::Stack(self.reserve(size, size))
            }
        }
    }

    /// Makes room on the stack, and gives its offset.
    pub fn reserve(&mut self, size: u32, align: u32) -> u64 {
        let word = self.convention.word_bytes;
        let offset = self.stack_bytes.next_multiple_of(align.max(word).into());
        self.stack_bytes = offset + u64::from(size).next_multiple_of(word.into());
        self.stack_align = self.stack_align.max(align);
        offset
    }

    #[inline]
    fn take(&mut self, bank: Bank) -> u8 {
        let number = self.taken(bank);
        if bank == Bank::General || self.convention.is_positional {
            self.general_taken += 1;
        }
        if bank == Bank::Vector || self.convention.is_positional {
            self.vector_taken += 1;
        }
        number
    }
}

impl Convention {
    /// Where a variadic callee keeps an argument register, if it does: the offset in its save area, or else in the
    /// shadow space.
    pub fn saved_offset(&self, bank: Bank, register: u8) -> Option<u32> {
        match (self.va_list, bank) {
            (VaList::Pointer, Bank::General) => Some(u32::from(register) * self.word_bytes),
            (VaList::Pointer, Bank::Vector) => None,
            (VaList::Record(record), Bank::General) => Some(record.general.offset_of(register)),
            (VaList::Record(record), Bank::Vector) => Some(record.vector.offset_of(register)),
        }
    }

    /// How many argument registers the bank has.
    #[inline]
    pub fn registers(&self, bank: Bank) -> u8 {
        match bank {
            Bank::General => self.general_registers,
            Bank::Vector => self.vector_registers,
        }
    }
}
