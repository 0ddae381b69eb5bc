//! Arithmetic on all the lanes of a vector at once.

use crate::opcode::Op;
use crate::types::Type;

/// What a `Lanes` instruction does: a scalar operation on each lane of this type.
///
/// A comparison gives lanes of all ones or all zeros. A shift moves every lane by the low 64 bits of its second
/// operand, and a count of the lane's width or more shifts all the bits out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneOperation {
    op: Op,
    lane: Type,
}

const LANES: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];

impl LaneOperation {
    /// Only what any vector unit can do in a few instructions exists. Bitwise operations have `i64` lanes.
    pub fn new(op: Op, lane: Type) -> Option<LaneOperation> {
        use Op::*;
        let lanes = match op {
            Add | Sub => &LANES[..4],
            Eq | SLt => &LANES[..3],
            Mul | AShr => &LANES[1..3],
            Shl | LShr => &LANES[1..4],
            And | Or | Xor => &LANES[3..4],
            FAdd | FSub | FMul | FDiv | FEq | FNe | FLt | FLe => &LANES[4..],
            _ => &[],
        };
        lanes.contains(&lane).then_some(LaneOperation { op, lane })
    }

    pub fn op(self) -> Op {
        self.op
    }

    pub fn lane(self) -> Type {
        self.lane
    }

    pub(crate) fn pack(self) -> u32 {
        let lane = LANES.iter().position(|&lane| lane == self.lane).expect("a lane's type");
        (lane as u32) << 8 | self.op as u32
    }

    pub(crate) fn unpack(bits: u32) -> LaneOperation {
        LaneOperation { op: Op::ALL[bits as usize & 0xff], lane: LANES[bits as usize >> 8] }
    }
}
