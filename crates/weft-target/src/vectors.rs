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

pub struct VectorUnit {
    /// The size of the widest vector that one register holds.
    pub register_bytes: fn(Features) -> u32,
    /// Takes an operation, the type of its first operand's lanes and that of its result's.
    ///
    /// A lanewise operation is named by the scalar one. A shift or a rotation has one count for all lanes. The answer
    /// for a conversion is for one register of the wider lanes, and that for `Reduce` is for a sum.
    pub support: fn(Features, Op, Type, Type) -> VectorSupport,
}

impl VectorUnit {
    /// The instructions that an operation takes at its whole width; none if it goes lane by lane.
    pub fn instructions(&self, features: Features, op: Op, operand: Type, result: Type) -> Option<u32> {
        let each = (self.support)(features, op, operand.lane(), result.lane()).instructions()?;
        let registers = operand.bytes().max(result.bytes()).div_ceil((self.register_bytes)(features));
        Some(match op {
            Op::Splat | Op::Extract | Op::Insert => each,
            Op::Reduce => each + registers - 1,
            _ => each * registers,
        })
    }
}
