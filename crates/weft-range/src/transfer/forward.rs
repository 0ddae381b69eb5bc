//! From the ranges of the operands to the range of the result.

use super::arithmetic::{self, Arithmetic};
use super::operation::{Operation, opaque};
use super::order::{self, Orders};
use super::{bitwise, convert, divide, float, shift};
use crate::domain::{Range, Set, Stored};
use weft_ir::{Function, Instruction, Op, Promises, Value};

pub fn forward(operation: Operation, operands: &[Range]) -> Range {
    let Instruction { op, ty, .. } = operation.instruction;
    if op != Op::Select && operands.iter().any(Range::is_empty) {
        Range::empty(ty)
    } else if let Some(exact) = operation.on_members(operands) {
        exact
    } else {
        on_intervals(operation, operands)
    }
}

/// The range of an arithmetic instruction's result as the machine computes it, whether or not its promises are kept.
pub fn without_promises(func: &Function, value: Value, operands: &[Range], same_operands: bool) -> Range {
    let mut operation = Operation::of(func, value, same_operands);
    operation.instruction = operation.instruction.with_promises(operation.instruction.promises() & Promises::SIGNALS);
    forward(operation, operands)
}

pub(super) fn on_intervals(operation: Operation, operands: &[Range]) -> Range {
    match operands.first() {
        Some(Range(Set::Wide(_))) => with_word::<u128>(operation, operands),
        _ => with_word::<u64>(operation, operands),
    }
}

fn with_word<W: Stored>(operation: Operation, operands: &[Range]) -> Range {
    let Operation { instruction, same_operands: same, any_rounding } = operation;
    let (op, ty, promises) = (instruction.op, instruction.ty, instruction.promises());
    let (a, b) = (|| W::unwrap(&operands[0]), || W::unwrap(&operands[1]));
    let (x, y) = (|| operands[0].floats(), || operands[1].floats());
    let test = |possible: Orders| (if same { possible & Orders::OF_ITSELF } else { possible }).test(op);
    match op {
        Op::Add => arithmetic::apply(Arithmetic::Add, promises, a(), b()).into(),
        Op::Sub => arithmetic::apply(Arithmetic::Sub, promises, a(), b()).into(),
        Op::Mul if same => arithmetic::square(promises, a()).into(),
        Op::Mul => arithmetic::apply(Arithmetic::Mul, promises, a(), b()).into(),
        Op::SMulHigh => arithmetic::high_product::<W::Signed>(a(), b()).into(),
        Op::UMulHigh => arithmetic::high_product::<W>(a(), b()).into(),
        Op::SAddOverflow | Op::SSubOverflow | Op::SMulOverflow => {
            arithmetic::overflow::<W::Signed>(Arithmetic::tested_by(op), a(), b())
        }
        Op::UAddOverflow | Op::USubOverflow | Op::UMulOverflow => {
            arithmetic::overflow::<W>(Arithmetic::tested_by(op), a(), b())
        }
        Op::SDiv => divide::quotient::<W::Signed>(a(), b()).into(),
        Op::UDiv => divide::quotient::<W>(a(), b()).into(),
        Op::SRem => divide::remainder::<W::Signed>(a(), b()).into(),
        Op::URem => divide::remainder::<W>(a(), b()).into(),
        Op::Abs => divide::absolute(promises, a()).into(),
        Op::And => bitwise::and(a(), b()).into(),
        Op::Or => bitwise::or(a(), b()).into(),
        Op::Xor => bitwise::xor(a(), b()).into(),
        Op::Clz => bitwise::leading_zeros(promises, a()).into(),
        Op::Ctz => bitwise::trailing_zeros(promises, a()).into(),
        Op::Popcount => bitwise::population(a()).into(),
        Op::ByteSwap => bitwise::swap_bytes(a()).into(),
        Op::Shl => shift::left(promises, a(), b()).into(),
        Op::LShr => shift::right::<W>(promises, a(), b()).into(),
        Op::AShr => shift::right::<W::Signed>(promises, a(), b()).into(),
        Op::RotL | Op::RotR => shift::rotate(op == Op::RotL, a(), b()).into(),
        Op::SMin | Op::SMax => order::extreme::<W::Signed>(op == Op::SMin, a(), b()).into(),
        Op::UMin | Op::UMax => order::extreme::<W>(op == Op::UMin, a(), b()).into(),
        Op::Eq | Op::Ne => test(order::equality(a(), b())),
        Op::SLt | Op::SLe => test(order::of_ints::<W::Signed>(a(), b())),
        Op::ULt | Op::ULe => test(order::of_ints::<W>(a(), b())),
        Op::ZExt => convert::resize::<W>(a(), ty),
        Op::SExt | Op::Trunc => convert::resize::<W::Signed>(a(), ty),
        Op::PtrToInt | Op::IntToPtr | Op::Expect => operands[0],
        Op::PtrAdd => arithmetic::offset_pointer(promises.contains(Promises::IN_RANGE), a(), b()).into(),
        Op::FAdd => float::sum(any_rounding, x(), y()).into(),
        Op::FSub => float::sum(any_rounding, x(), &y().negated()).into(),
        Op::FMul if same => float::square(any_rounding, x()).into(),
        Op::FMul => float::product(any_rounding, x(), y()).into(),
        Op::FDiv => float::quotient(any_rounding, x(), y()).into(),
        Op::FNeg => x().negated().into(),
        Op::FAbs => x().magnitudes().into(),
        Op::FSqrt => float::root(any_rounding, x()).into(),
        Op::FCopySign => float::copy_sign(x(), y()).into(),
        Op::FSignBit => Range::truths(!x().half(false).is_empty(), !x().half(true).is_empty()),
        // A comparison that may have to raise an exception must run, so its answer is not given away.
        Op::FLt | Op::FLe if promises.contains(Promises::SIGNALS) && (x().may_be_nan() || y().may_be_nan()) => {
            Range::full(ty)
        }
        Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FUnordered => test(order::of_floats(x(), y())),
        Op::FConvert => float::convert(any_rounding, x(), ty).into(),
        Op::SIntToFloat => convert::to_float::<W::Signed>(any_rounding, a(), ty).into(),
        Op::UIntToFloat => convert::to_float::<W>(any_rounding, a(), ty).into(),
        Op::FloatToSInt if ty.bits() > 64 => convert::to_int::<i128>(x(), ty).into(),
        Op::FloatToSInt => convert::to_int::<i64>(x(), ty).into(),
        Op::FloatToUInt if ty.bits() > 64 => convert::to_int::<u128>(x(), ty).into(),
        Op::FloatToUInt => convert::to_int::<u64>(x(), ty).into(),
        Op::Bitcast => convert::reinterpret(&operands[0], ty),
        Op::Select => match operands[0].as_bool() {
            Some(truth) => operands[if truth { 1 } else { 2 }],
            None => operands[1].union(&operands[2]),
        },
        opaque!() => Range::full(ty),
    }
}
