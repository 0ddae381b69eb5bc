//! What the printer and the reader must agree on.

use weft_ops::Op;
use weft_ops::Type;

/// The number after `wir` on a file's first line.
pub const FORMAT_VERSION: u32 = 2;

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

/// The operation that the text calls `name`. Constants, parameters and the forms for vectors are written otherwise.
pub(super) fn op_named(name: &str) -> Option<Op> {
    use Op::*;
    let is_written = |op: &Op| {
        !op.is_constant()
            && !matches!(op, Param | Forward | Lanewise | LanewiseUnary | LanewiseDivision | VectorBitcast)
    };
    Op::from_name(name).filter(is_written)
}

/// The type that a bare literal has as this operand, where the operation alone tells it.
pub(super) fn fixed_operand_type(op: Op, index: usize) -> Option<Type> {
    use Op::*;
    Some(match (op, index) {
        (PtrAdd | Subobject, 1) | (MemCopy | MemMove | MemSet, 2) | (Alloca | IntToPtr, 0) => Type::I64,
        (MemSet, 1) => Type::I8,
        (Branch | Select, 0) => Type::I1,
        (PtrAdd | Subobject | Load | Store | MemCopy | MemMove | MemSet | Call | PtrToInt, 0) => Type::PTR,
        _ => return None,
    })
}

/// The first of the operands that share one type, so that any of them tells a bare literal's.
pub(super) fn first_alike_operand(op: Op) -> Option<usize> {
    match op {
        Op::Insert | Op::Permute => None,
        Op::Select | Op::Blend | Op::CompareExchange | Op::AtomicUpdate => Some(1),
        Op::Expect => Some(0),
        _ => (op.is_arithmetic() && op != Op::PtrAdd).then_some(0),
    }
}

/// Whether the result's type is written after the name, as in `load.i32`.
pub(super) fn names_its_type(op: Op) -> bool {
    op.is_conversion() && !matches!(op, Op::PtrToInt | Op::IntToPtr)
        || matches!(op, Op::Load | Op::AtomicLoad | Op::MaskedLoad | Op::Project | Op::Splat | Op::ReadRegister)
}

/// Whether `aux` is written as a last, bare number.
pub(super) fn has_number(op: Op) -> bool {
    matches!(op, Op::Project | Op::ObjectSize | Op::Alloca | Op::Prefetch | Op::Extract | Op::Insert)
        || matches!(op, Op::HoldFloatExceptions | Op::RestoreFloatEnvironment | Op::SegmentAddress)
}

pub(super) fn has_access(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store | Op::MaskedLoad | Op::MaskedStore | Op::MemCopy | Op::MemMove | Op::MemSet)
}

pub(super) fn has_order(op: Op) -> bool {
    matches!(op, Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange | Op::Fence)
}

/// The type of an operation that does not name it, given the type of its alike operands.
pub(super) fn implied_type(op: Op, alike: Type) -> Type {
    use Op::*;
    match op {
        _ if op.is_test() && alike.is_vector() => alike.with_integer_lanes(),
        _ if op.is_test() || matches!(op, IsConstant | Try) => Type::I1,
        PtrAdd | Subobject | IntToPtr | ThreadAddress | Alloca | StackSave | FrameAddress | ReturnAddress => Type::PTR,
        SegmentAddress => Type::PTR,
        PtrToInt | ObjectSize | SignBits => Type::I64,
        Extract | Reduce => alike.lane(),
        SumProducts => Type::try_vector(Type::I32, alike.bits() / 32).unwrap_or(Type::VOID),
        SumDistances => Type::try_vector(Type::I64, alike.bits() / 64).unwrap_or(Type::VOID),
        PackLength | SetJump => Type::I32,
        _ if first_alike_operand(op).is_some() => alike,
        _ => Type::VOID,
    }
}
