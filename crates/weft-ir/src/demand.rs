//! The part of an [`Outline`](crate::outline::Outline) that says what the language and its library ask of values.

use crate::entities::{Block, Value};
use weft_base::Loc;

/// A name, or a short expression such as `list->count`: a part of the outline's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub start: u32,
    pub end: u32,
}

/// A place between two instructions.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub block: Block,
    /// None at the top of the block.
    pub after: Option<Value>,
}

/// Something that is asked of values at one place.
#[derive(Clone, Debug)]
pub struct Demand {
    pub spot: Spot,
    pub location: Loc,
    /// The function that is about to be called, if it is the one that asks.
    pub function: Spelling,
    pub kind: DemandKind,
}

#[derive(Clone, Debug)]
pub enum DemandKind {
    /// An `i64` selects an element of an array. If only its address is taken, it may be the one past the end.
    Subscript {
        index: Value,
        array: Spelling,
        declared: Loc,
        length: u64,
        is_accessed: bool,
    },
    /// A variable-length array or an `alloca` takes `i64` bytes.
    Stack {
        bytes: Value,
        is_array: bool,
    },
    Transfer(Transfer),
    NonNull {
        pointer: Value,
        need: Need,
    },
    /// Some of the variable that the pointer leads to is read.
    Read {
        pointer: Value,
        reader: Reader,
    },
    /// What is written through one pointer must not be reached through the other. The count is of bytes.
    Disjoint {
        written: Value,
        other: Value,
        count: Option<Value>,
    },
    /// The call's result is to be released by a function of one of these families.
    Allocation {
        families: Vec<Family>,
    },
    /// The call ends the life of an object. One that resizes does so only if its result is not null.
    Release {
        pointer: Value,
        families: Vec<Family>,
        resizes: bool,
    },
    StringCopy(Box<StringCopy>),
    StringComparison {
        left: Value,
        right: Value,
        bound: Option<Value>,
    },
    Print(Box<Print>),
}

/// Why a pointer must not be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Followed,
    /// It comes with a length, which may be zero.
    FollowedForLength,
    Printed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Bytes,
    /// It reads up to a terminator.
    String,
    /// A function of which only the `const` in its parameter is known.
    Presumed,
    /// A copy of a whole structure.
    Copy,
}

/// Functions that release the same kind of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `free` and `realloc`
    Heap,
    /// A single function, by a number that only it has.
    Function(u32),
}

/// A pointer to memory that a call reads or writes.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub pointer: Value,
    /// The member that it visibly points into, if the function must stay there.
    pub member: Option<Member>,
    /// The size of the array of characters whose name it is, unless that is constant or may run on.
    pub array_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Spelling,
    /// From the pointer to the member's end.
    pub bytes: u64,
}

/// A function reads or writes so much memory.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub buffer: Buffer,
    pub writes: bool,
    /// The bytes are `count` times `unit`, or just `unit` without a count.
    pub count: Option<Value>,
    pub unit: u64,
}

/// `strcpy`, `strncpy`, `strcat` or `strncat`.
#[derive(Clone, Copy, Debug)]
pub struct StringCopy {
    pub destination: Buffer,
    pub source: Buffer,
    pub bound: Option<Value>,
    pub appends: bool,
    /// False for a destination with the attribute `nonstring`.
    pub needs_terminator: bool,
}

/// `sprintf` or `snprintf` with a literal format.
#[derive(Clone, Debug)]
pub struct Print {
    pub destination: Buffer,
    pub bound: Option<Value>,
    pub is_result_used: bool,
    pub pieces: Vec<Piece>,
}

/// A directive of a format, or the text between two.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub text: Spelling,
    /// The literal that it is written in, and the offset there of the byte to point at.
    pub token: Loc,
    pub offset: u32,
    /// The output is padded to this.
    pub width: u64,
    pub content: Content,
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Measured(Length),
    Integer { value: Value, notation: Notation },
    String { buffer: Buffer, precision: Option<u64> },
}

/// The bytes in some text, without a terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub least: u64,
    /// The most that the program gives reason to expect.
    pub likely: u64,
    /// None if nothing bounds it.
    pub most: Option<u64>,
}

impl Length {
    pub const UNKNOWN: Length = Length { least: 0, likely: 0, most: None };

    pub fn exactly(bytes: u64) -> Length {
        Length::between(bytes, bytes)
    }

    pub fn between(least: u64, most: u64) -> Length {
        Length { least, likely: most, most: Some(most) }
    }

    pub fn exact(self) -> Option<u64> {
        self.most.filter(|&most| most == self.least)
    }

    pub fn plus(self, other: Length) -> Length {
        Length {
            least: self.least.saturating_add(other.least),
            likely: self.likely.saturating_add(other.likely),
            most: self.most.zip(other.most).map(|(own, other)| own.saturating_add(other)),
        }
    }

    pub fn padded_to(self, width: u64) -> Length {
        let most = self.most.map(|most| most.max(width));
        Length { least: self.least.max(width), likely: self.likely.max(width), most }
    }

    pub fn cut_to(self, limit: u64) -> Length {
        let most = Some(self.most.unwrap_or(limit).min(limit));
        Length { least: self.least.min(limit), likely: self.likely.min(limit), most }
    }
}

/// How an integer is printed.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    /// Of the type that it is converted to.
    pub bits: u8,
    pub signed: bool,
    pub radix: u8,
    pub least_digits: u64,
    /// A number that is not negative has a sign or a space before it.
    pub has_plus: bool,
    /// A number other than zero has `0` or `0x` before it.
    pub has_prefix: bool,
}
