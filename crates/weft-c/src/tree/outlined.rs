//! Functions that stand inside another, and use its variables.
//!
//! Their statements stay in the tables of the enclosing [`Body`](super::Body), so a variable has one number in all of
//! them, and so has the length in the type of a variable-length array. The enclosing function fills a *frame* with what
//! an outlined function *captures*. That one begins by taking the frame apart, into variables of its own.

use weft_base::Loc;

use super::expr::{ExprId, StmtId};
use super::list::List;
use super::stmt::{GuardId, OutlinedId};
use crate::types::LocalId;
use crate::unit::{GlobalId, LabelId};

/// What a frame holds of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    /// A copy, which the outlined function has to itself.
    Value,
    /// The address.
    Reference,
    /// For a variable-length array that is allocated after the frame is filled: where its address will be kept.
    LateReference,
    /// The variable itself is meant, but the enclosing function waits for the outlined one, so a copy will do if nothing
    /// can change it meanwhile. At the end of the enclosing function this becomes `Value` or `Reference`.
    Shared,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture {
    pub local: LocalId,
    pub mode: CaptureMode,
    /// The outlined function assigns to it or to a part of it.
    pub is_written: bool,
}

/// How far the tables of a body are filled at some point.
#[derive(Clone, Copy, Debug)]
pub struct NextKeys {
    pub local: LocalId,
    pub label: LabelId,
    pub guard: GuardId,
    pub outlined: OutlinedId,
}

#[derive(Clone, Debug)]
pub struct Outlined {
    pub function: GlobalId,
    /// The one that it stands in, unless that is the body's own function.
    pub parent: Option<OutlinedId>,
    pub parameters: Vec<LocalId>,
    pub statements: List<StmtId>,
    /// How many of them come from the parameters.
    pub preamble: usize,
    pub end: Loc,
    /// What its statements have added to the tables lies between these.
    pub keys_at_start: NextKeys,
    pub keys_at_end: NextKeys,

    /// The frame's address, as the outlined function finds it from its parameters.
    pub frame: ExprId,
    /// The bytes at the start of the frame that hold no capture.
    pub reserved_bytes: u64,
    pub frame_align: u32,
    /// In the order of the variables.
    pub captures: Vec<Capture>,
}

impl Outlined {
    pub fn capture_of(&self, local: LocalId) -> Option<&Capture> {
        let position = self.captures.binary_search_by_key(&local, |capture| capture.local).ok()?;
        Some(&self.captures[position])
    }
}

/// What a nested function has beyond being outlined. The flags are settled when the outermost function ends.
#[derive(Clone, Copy, Debug)]
pub struct NestedFunction {
    /// The variable with the address of its frame. In the function itself, that is the static chain.
    pub frame: LocalId,
    /// The variable with the address of its trampoline.
    pub trampoline: LocalId,
    pub has_frame: bool,
    pub has_trampoline: bool,
}

/// One of the functions in a body: its own, or an outlined one.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub function: GlobalId,
    pub outlined: Option<OutlinedId>,
    pub parameters: &'a [LocalId],
    pub statements: &'a [StmtId],
    pub preamble: usize,
    pub end: Loc,
    pub captures: &'a [Capture],
    pub keys_at_start: NextKeys,
    pub keys_at_end: NextKeys,
}

/// Each of these includes what belongs to the functions inside it.
impl Routine<'_> {
    pub fn labels(&self) -> impl Iterator<Item = LabelId> + use<> {
        (self.keys_at_start.label.as_u32()..self.keys_at_end.label.as_u32()).map(LabelId::from_u32)
    }

    pub fn guards(&self) -> impl DoubleEndedIterator<Item = GuardId> + use<> {
        (self.keys_at_start.guard.as_u32()..self.keys_at_end.guard.as_u32()).map(GuardId::from_u32)
    }

    pub fn inner_functions(&self) -> impl Iterator<Item = OutlinedId> + use<> {
        (self.keys_at_start.outlined.as_u32()..self.keys_at_end.outlined.as_u32()).map(OutlinedId::from_u32)
    }
}
