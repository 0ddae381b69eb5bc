//! What an intrinsic means, as a tree of the IR's own operations. `weft-ir` turns it into instructions.

use weft_ops::{Op, Type};

/// The number of a row in its target's table. It changes from release to release, so files hold the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntrinsicId(pub u16);

/// Says where each lane of a shuffle comes from.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub(crate) function: u8,
    /// A longer vector is shuffled in groups of this size, and no lane leaves its group.
    pub(crate) group_bytes: u8,
}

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
    /// `from` and `to` are the types of the operands and the result, or of their lanes, or `VOID` if the table gives none.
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
    /// `shuffle[pattern](a, b)`, and an immediate if the pattern needs one. It works within each 128 bits, as
    /// `shuffle256` and `shuffle512` do within theirs. Given a vector type, it moves such vectors as it would lanes.
    Shuffle(Pattern),
    /// `reduce[add](a)`
    Reduce(Op),
    /// `part.f32x4(a, n)`: the vector of that type which is number `n` in `a`, counted round and round.
    Part,
    /// `with_part.f32x4(a, b, n)`: `a`, with `b` in that place.
    WithPart,
    /// `concatenate.f32(low, high)`
    Concatenate,
    /// `repeat.f32x4(a)`: that vector again and again, to the size of the row's result.
    Repeat,
    /// `widen.f32(a)`: a vector as large as the row's result, whose lanes beyond those of `a` are unspecified.
    Widen,
    /// The vector of its arguments.
    Lanes,
    /// A `load` from an address that is a multiple of the size.
    AlignedLoad,
    /// The second argument, after the effects of the first.
    Then,
}

/// What a shuffle's pattern is asked. It answers with an index into one group of lanes of both operands.
#[derive(Clone, Copy, Debug)]
pub struct ShuffleLane {
    /// Of the result's lane in its group.
    pub index: u32,
    /// The number of lanes in a group.
    pub count: u32,
    /// Which group of the vector this is.
    pub group: u32,
    pub immediate: u32,
}
