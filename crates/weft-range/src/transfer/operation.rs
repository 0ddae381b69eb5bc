//! An instruction as a transfer function sees it, and the exact treatment of tiny sets.

use crate::domain::{Collector, Known, Range, Set};
use crate::limits;
use weft_ir::{Function, FunctionFlags, Instruction, Op, Outcome, Promises, Type, Value, evaluate};

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub instruction: Instruction,
    /// The first two operands are one value.
    pub same_operands: bool,
    pub rounding: Rounding,
    /// It is a sum, and an operand may be a product that is not rounded: a little outside its range.
    pub may_contract: bool,
}

/// How floats are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    /// The program may have changed the mode.
    Any,
}

/// The operations whose result does not follow from their operands' ranges.
macro_rules! opaque {
    () => {
        Op::Const
            | Op::Undef
            | Op::VectorConst
            | weft_ir::vector_operations!()
            | Op::SAddSat
            | Op::UAddSat
            | Op::SSubSat
            | Op::USubSat
            | Op::UAverage
            | Op::MaskedLoad
            | Op::MaskedStore
            | Op::Address
            | Op::SlotAddress
            | Op::ThreadAddress
            | Op::Param
            | Op::Project
            | Op::IsConstant
            | Op::ObjectSize
            | Op::Subobject
            | Op::PackLength
            | Op::Alloca
            | Op::StackSave
            | Op::FrameAddress
            | Op::ReturnAddress
            | Op::ReadRegister
            | Op::WriteRegister
            | Op::SegmentAddress
            | Op::Forward
            | Op::Load
            | Op::Store
            | Op::MemCopy
            | Op::MemMove
            | Op::MemSet
            | Op::BeginLifetime
            | Op::CheckAccess
            | Op::EndLifetime
            | Op::Call
            | Op::StackRestore
            | Op::VaStart
            | Op::AtomicLoad
            | Op::AtomicStore
            | Op::AtomicUpdate
            | Op::CompareExchange
            | Op::CompareExchangePair
            | Op::Fence
            | Op::Prefetch
            | Op::Check
            | Op::Asm
            | Op::Intrinsic
            | Op::EffectIntrinsic
            | Op::SetJump
            | Op::LongJump
            | Op::SaveRegisters
            | Op::HoldFloatExceptions
            | Op::RestoreFloatEnvironment
            | Op::Try
            | Op::EndTry
            | Op::Resume
            | Op::Jump
            | Op::Branch
            | Op::Switch
            | Op::IndirectJump
            | Op::Return
            | Op::Unreachable
            | Op::Trap
    };
}
pub(super) use opaque;

impl Operation {
    pub fn new(instruction: Instruction) -> Operation {
        Operation { instruction, same_operands: false, rounding: Rounding::Nearest, may_contract: false }
    }

    pub fn plain(op: Op, ty: Type) -> Operation {
        Operation::new(Instruction::new(op, ty))
    }

    #[inline]
    pub fn of(func: &Function, value: Value, same_operands: bool) -> Operation {
        let rounding =
            if func.flags.contains(FunctionFlags::ROUNDING_MATH) { Rounding::Any } else { Rounding::Nearest };
        let mut instruction = func.instruction(value);
        if !func.observes_float_exceptions() && instruction.op.is_float_comparison() {
            instruction = instruction.with_promises(Promises::empty());
        }
        Operation { instruction, same_operands, rounding, may_contract: func.may_contract(value) }
    }

    /// Whether the operands' ranges say anything about the result's.
    #[inline]
    pub fn is_transparent(op: Op) -> bool {
        !matches!(op, opaque!())
    }

    /// Calls `visit` with every combination of members and its result, if the operands are a few
    /// integers each, and returns whether they are. Intervals blur such sets, which are common: flags, states, small
    /// products.
    pub(super) fn each_outcome(&self, operands: &[Range], mut visit: impl FnMut([u64; 2], u64)) -> bool {
        let Instruction { op, ty, .. } = self.instruction;
        if !op.is_arithmetic() || !ty.is_int() || ty == Type::I128 || operands.len() > 2 {
            return false;
        }
        let (Some(Range(Set::Narrow(left))), Some(Range(Set::Narrow(right)))) = (operands.first(), operands.last())
        else {
            return false;
        };

        let Some(lefts) = left.members(limits::HANDFUL) else { return false };
        let independent = operands.len() == 2 && !self.same_operands;
        let rights = if independent { right.members(limits::HANDFUL) } else { None };
        if independent && rights.as_ref().is_none_or(|rights| lefts.len() * rights.len() > 2 * limits::HANDFUL) {
            return false;
        }

        for a in &lefts {
            for &b in rights.as_deref().unwrap_or(std::slice::from_ref(a)) {
                match evaluate(self.instruction, Type::int(left.width()), &[(*a).into(), b.into()]) {
                    Outcome::Value(result) => visit([*a, b], result as u64),
                    Outcome::Undefined(_) => {}
                    Outcome::Unspecified => return false,
                }
            }
        }
        true
    }

    /// The exact result, if the operands are a few integers each.
    pub(super) fn on_members(&self, operands: &[Range]) -> Option<Range> {
        let mut results = Collector::new(self.instruction.ty.bits());
        let are_few = self.each_outcome(operands, |_, result| results.push(result, result));
        if are_few { Some(results.finish(Known::NOTHING).into()) } else { None }
    }
}
