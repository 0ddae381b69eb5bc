//! What coverage and profiles must know of a function's source, and its instructions do not tell.
//!
//! Lowering makes up branches and calls that the source does not have, and leaves no instruction for a `break` or a
//! label. The landmarks say which are the source's own. They describe a function as lowered: any pass outdates them.

use weft_base::Loc;

use crate::entities::{Symbol, Value};

#[derive(Clone, Debug)]
pub struct Landmarks {
    pub function: Symbol,
    /// The function's name in its definition.
    pub start: Loc,
    /// The closing brace.
    pub end: Loc,
    /// Sorted by instruction. Those of one instruction are in the order in which control passes them.
    pub marks: Vec<Landmark>,
}

/// Something that control passes just before an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    pub before: Value,
    pub kind: LandmarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LandmarkKind {
    /// Code of the source line that holds this place.
    Line(Loc),
    /// A call follows that may return never, or more than once.
    Call,
    /// That call has returned.
    Return,
    /// The instruction is a branch that the source has.
    Decision,
    /// The instruction is a jump that closes a loop within one operation of the source.
    InnerLatch,
}

impl Landmarks {
    pub fn before(&self, instruction: Value) -> impl Iterator<Item = LandmarkKind> + '_ {
        let first = self.marks.partition_point(|mark| mark.before < instruction);
        self.marks[first..].iter().take_while(move |mark| mark.before == instruction).map(|mark| mark.kind)
    }
}
