//! What the printer and the reader must agree on.

use weft_ops::Op;
use weft_ops::Type;

/// The number after `wir` on a file's first line.
pub const FORMAT_VERSION: u32 = 2;

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

/// The type that a bare literal has as this operand, where the operation alone tells it.
pub(super) fn fixed_operand_type(op: Op, index: usize) -> Option<Type> {
    use Op::*;
    Some(match (op, index) {
        (PtrAdd | Subobject, 1) | (MemCopy | MemMove | MemSet, 2) | (Alloca | IntToPtr, 0) => Type::I64,
        (Pair, _) => Type::I64,
        (Lanes, _) => Type::V128,
        (MemSet, 1) => Type::I8,
        (Branch | Select, 0) => Type::I1,
        (PtrAdd | Subobject | Load | Store | MemCopy | MemMove | MemSet | Call | PtrToInt, 0) => Type::PTR,
        _ => return None,
    })
}

/// The first of the operands that share one type, so that any of them tells a bare literal's.
pub(super) fn first_alike_operand(op: Op) -> Option<usize> {
    match op {
        Op::Select | Op::CompareExchange | Op::AtomicUpdate => Some(1),
        Op::Expect => Some(0),
        _ => (op.is_arithmetic() && op != Op::PtrAdd).then_some(0),
    }
}

/// Whether the result's type is written after the name, as in `load.i32`.
pub(super) fn names_its_type(op: Op) -> bool {
    op.is_conversion() && !matches!(op, Op::PtrToInt | Op::IntToPtr)
        || matches!(op, Op::Load | Op::AtomicLoad | Op::Project)
}

/// Whether `aux` is written as a last, bare number.
pub(super) fn has_number(op: Op) -> bool {
    matches!(op, Op::Project | Op::ObjectSize | Op::Alloca | Op::Prefetch)
        || matches!(op, Op::HoldFloatExceptions | Op::RestoreFloatEnvironment)
}

pub(super) fn has_access(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet)
}

pub(super) fn has_order(op: Op) -> bool {
    matches!(op, Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange | Op::Fence)
}

/// The type of an operation that does not name it, given the type of its alike operands.
pub(super) fn implied_type(op: Op, alike: Type) -> Type {
    use Op::*;
    match op {
        _ if op.is_test() || matches!(op, IsConstant | Try) => Type::I1,
        PtrAdd | Subobject | IntToPtr | ThreadAddress | Alloca | StackSave | FrameAddress | ReturnAddress => Type::PTR,
        PtrToInt | ObjectSize => Type::I64,
        Lanes | Pair => Type::V128,
        PackLength | SetJump => Type::I32,
        _ if first_alike_operand(op).is_some() => alike,
        _ => Type::VOID,
    }
}
