//! What an intrinsic means, as a tree of the IR's own operations. `weft-ir` turns it into instructions.

use weft_ops::{Op, Type};

/// The number of a row in its target's table. It changes from release to release, so files hold the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntrinsicId(pub u16);

/// The number of a function that says where each lane of a shuffle comes from.
#[derive(Clone, Copy, Debug)]
pub struct ShuffleId(pub(crate) u8);

/// A run of entries in one of the table's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) length: u8,
}

impl Span {
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Parameter(u8),
    /// In every lane of whatever type is wanted.
    Number(i32),
    /// `from` and `to` are the types of the operands' and the result's lanes, or `VOID` if the table gives none.
    Apply {
        operation: Operation,
        from: Type,
        to: Type,
        arguments: Span,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// An operation of the IR. A `splat`, a conversion of lanes and a `load` without a type make a value as large as
    /// the row's result. `flt` and `fle` signal.
    Neutral(Op),
    /// Another row.
    Row(IntrinsicId),
    /// `shuffle[pattern](a, b)`, and an immediate if the pattern needs one.
    Shuffle(ShuffleId),
    /// The vector of its arguments.
    Lanes,
    /// A `load` from an address that is a multiple of the size.
    AlignedLoad,
    /// The second argument, after the effects of the first.
    Then,
}

/// What a shuffle's pattern is asked. It answers with an index into the lanes of both operands.
#[derive(Clone, Copy, Debug)]
pub struct ShuffleLane {
    /// Of the result's lane.
    pub index: u32,
    /// The number of lanes in each operand.
    pub count: u32,
    pub immediate: u32,
}
