//! What a processor's vector unit does well.
//!
//! Every operation of the IR is correct on every vector type, since the back end splits what is too wide and expands
//! what the processor lacks. These answers say what that costs.

use crate::features::Features;
use weft_ops::{Op, Type};

/// How an operation on one register's worth of lanes is carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorSupport {
    /// By one instruction.
    Native,
    /// By about this many instructions, not counting copies.
    Sequence(u32),
    /// By taking each lane out and computing on scalars, which is dearer than never using a vector.
    ByLanes,
}

impl VectorSupport {
    /// None for what goes lane by lane.
    pub fn instructions(self) -> Option<u32> {
        match self {
            VectorSupport::Native => Some(1),
            VectorSupport::Sequence(count) => Some(count),
            VectorSupport::ByLanes => None,
        }
    }
}

/// An operation on vectors, whatever their size. A lanewise operation is named by the scalar one.
#[derive(Clone, Copy, Debug)]
pub struct LaneOperation {
    pub op: Op,
    /// The type of the lanes of its first operand that is a vector.
    pub from: Type,
    /// The type of its result's lanes.
    pub to: Type,
}

pub struct VectorUnit {
    /// The size of the widest vector that one register holds.
    pub register_bytes: fn(Features) -> u32,
    /// The size of the widest vector that an operation works on at once, which may be only a part of a register.
    pub operation_bytes: fn(Features, LaneOperation) -> u32,
    /// How an operation is done on so many bytes, which are at most its [`Self::operation_bytes`].
    ///
    /// A shift or a rotation has one count for all lanes. The size of a conversion is that of its wider side. The answer
    /// for `Reduce` is for a sum.
    pub piece_support: fn(Features, LaneOperation, u32) -> VectorSupport,
    /// Whether one instruction does a shift on so many bytes with a count for each lane.
    pub shifts_each_lane: fn(Features, LaneOperation, u32) -> bool,
}

impl LaneOperation {
    fn new(op: Op, operand: Type, result: Type) -> LaneOperation {
        LaneOperation { op, from: operand.lane(), to: result.lane() }
    }
}

impl VectorUnit {
    /// The size of the widest vector on which integers can be computed at once.
    pub fn arithmetic_bytes(&self, features: Features) -> u32 {
        (self.operation_bytes)(features, LaneOperation::new(Op::Add, Type::I32, Type::I32))
    }

    /// The size of the pieces in which an operation is done.
    pub fn piece_bytes(&self, features: Features, op: Op, operand: Type, result: Type) -> u32 {
        let most = (self.operation_bytes)(features, LaneOperation::new(op, operand, result));
        operand.bytes().max(result.bytes()).min(most)
    }

    /// How each piece of an operation is done.
    pub fn support(&self, features: Features, op: Op, operand: Type, result: Type) -> VectorSupport {
        let bytes = self.piece_bytes(features, op, operand, result);
        (self.piece_support)(features, LaneOperation::new(op, operand, result), bytes)
    }

    /// Whether a shift of such vectors costs the same with a count for each lane as with one for all.
    pub fn has_shift_by_lane(&self, features: Features, op: Op, ty: Type) -> bool {
        (self.shifts_each_lane)(features, LaneOperation::new(op, ty, ty), self.piece_bytes(features, op, ty, ty))
    }

    /// The instructions that an operation takes at its whole width; none if it goes lane by lane.
    pub fn instructions(&self, features: Features, op: Op, operand: Type, result: Type) -> Option<u32> {
        let each = self.support(features, op, operand, result).instructions()?;
        let pieces = operand.bytes().max(result.bytes()) / self.piece_bytes(features, op, operand, result);
        Some(match op {
            Op::Splat | Op::Extract | Op::Insert => each,
            Op::Reduce => each + pieces - 1,
            _ => each * pieces,
        })
    }
}
