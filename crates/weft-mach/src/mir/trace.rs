//! What the stages of the back end note for debuggers, and the description that comes of it.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use weft_base::Loc;
use weft_ir::source::{Local, Origins, Part, Routine, Scope, Variable};

use super::operand::{Slot, Symbol};
use super::register::{PReg, Reg};

/// The registers and the stack slots whose contents are followed. The registers come first.
pub(crate) const STORAGES: usize = REGISTERS + 32;
pub(crate) const REGISTERS: usize = 56;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub origins: Origins,
    /// By binding: what selection made of its value.
    pub sources: Vec<Option<Source>>,
    /// The variables that have stayed in their slots.
    pub residents: Vec<(Local, FrameAddress)>,
    /// The variables that lie so many bytes past the address which a slot holds.
    pub moved: Vec<(Local, FrameAddress, i32)>,
    /// Given to each epilogue, unless it is none.
    pub closing: Loc,
    /// If there are any, the location of each allocated instruction is a position in this list, counted from one.
    pub(crate) moments: Vec<Moment>,
    pub(crate) changes: Vec<(u8, Name)>,
    /// The storages after the registers.
    pub(crate) followed: Vec<Slot>,
    /// From the canonical frame address down to each slot; zero for one that got no room.
    pub(crate) depths: PrimaryMap<Slot, i32>,
    /// If the frame is realigned, the depths count from that address rounded down to a multiple of this.
    pub(crate) realignment: Option<u32>,
}

/// A value that some variable holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Name(pub(crate) u32);

impl Trace {
    pub fn new(sources: Vec<Option<Source>>, residents: Vec<(Local, FrameAddress)>, closing: Loc) -> Trace {
        Trace { sources, residents, closing, ..Trace::default() }
    }
}

impl Name {
    pub(crate) const NONE: Name = Name(0);
}

/// The numbers are to be added to the value.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Virtual(Reg, i32),
    /// An argument that the code never reads.
    Argument(PReg, i32),
    /// What allocation makes of the two above.
    Named(Name, i32),
    Contents(FrameAddress, i32),
    FrameAddress(FrameAddress, i32),
    Bits(u64),
    Address(Symbol, i32),
}

/// A slot, or without one the caller's arguments, plus a displacement, rounded down to a multiple of `align`.
#[derive(Clone, Copy, Debug)]
pub struct FrameAddress {
    pub slot: Option<Slot>,
    pub displacement: i32,
    pub align: u32,
}

/// A point in the allocated code. Making the changes from `start` to `before` in empty storages gives their contents.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub location: Loc,
    pub start: u32,
    pub before: u32,
    /// These have been made once the first of its instructions has run; for a call, once that has begun.
    pub during: u32,
    pub is_call: bool,
}

/// A line of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// A position in [`crate::DebugOptions::files`].
    pub file: u32,
    pub number: u32,
}

/// Twice the position of a finished instruction for its first byte, and one more for its last. A debugger looks up
/// the last byte of a call to show the caller's frame.
pub(crate) type Point = u32;

/// All that a debugger is told of one function.
#[derive(Debug)]
pub struct Description {
    pub(crate) routine: Routine,
    pub(crate) rows: Vec<Row>,
    /// That of [`super::Opcode::COLD_PART`], which is the end of the hot part.
    pub(crate) cold_part: Option<Point>,
    /// Each comes after its parent. The first is the function's own.
    pub(crate) scopes: Vec<ScopeCopy>,
    /// Sorted by scope, then by variable.
    pub(crate) variables: Vec<Located>,
    pub(crate) spans: Vec<(Range<Point>, Spot)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub point: Point,
    pub line: Line,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

/// A scope of the function itself, or of one inlined copy of another.
#[derive(Debug)]
pub(crate) struct ScopeCopy {
    pub scope: Scope,
    pub parent: usize,
    /// The outermost scope of the same copy.
    pub frame: usize,
    /// For the outermost scope of an inlined copy.
    pub call: Option<Line>,
    /// Not empty. The first is where it is entered.
    pub ranges: Vec<Range<Point>>,
    /// The static variables that are out of date in some of it, and the ranges where they are not.
    pub lagging: Vec<Symbol>,
    pub current: Vec<Range<Point>>,
}

#[derive(Debug)]
pub(crate) struct Located {
    pub scope: usize,
    pub variable: Variable,
    pub whereabouts: Whereabouts,
}

#[derive(Debug)]
pub(crate) enum Whereabouts {
    Always(Spot),
    /// Positions in [`Description::spans`].
    Sometimes(Range<usize>),
    /// In order and disjoint.
    InPieces(Vec<Composition>),
}

/// The parts of a variable that can be found over some range, by rising offset.
#[derive(Debug)]
pub(crate) struct Composition {
    pub range: Range<Point>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub part: Part,
    pub spot: Spot,
}

/// A quantity that a debugger can work out. The last numbers are to be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    Register(PReg, i32),
    Contents(Stacked, i32),
    FrameAddress(Stacked, i32),
    /// What lies so many bytes past the address that is kept there.
    Behind(Stacked, i32),
    Bits(u64),
    Address(Symbol, i32),
}

/// The canonical frame address rounded down to a multiple of `frame_align`, plus an offset, rounded down to a multiple
/// of `align`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stacked {
    pub frame_align: u32,
    pub offset: i32,
    pub align: u32,
}
