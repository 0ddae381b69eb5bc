//! From the ranges of the operands to the range of the result.

use super::arithmetic::{self, Arithmetic};
use super::operation::{Operation, opaque};
use super::order::{self, Orders};
use super::{bitwise, convert, divide, float, shift};
use crate::domain::{Range, Set, Side, Sign, Stored};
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

/// `W` is the word that holds the first operand, if that is an integer.
fn with_word<W: Stored>(operation: Operation, operands: &[Range]) -> Range {
    let Operation { instruction, same_operands, rounding, may_contract } = operation;
    let op = instruction.op;
    let ty = instruction.ty;
    let promises = instruction.promises();

    // The operands as integers, and as floats.
    let a = || W::unwrap(&operands[0]);
    let b = || W::unwrap(&operands[1]);
    let x = || operands[0].floats();
    let y = || operands[1].floats();
    let term = |floats| float::as_term(floats, may_contract);

    let test = |possible: Orders| (if same_operands { possible & Orders::OF_ITSELF } else { possible }).test(op);
    match op {
        Op::Add => arithmetic::apply(Arithmetic::Add, promises, a(), b()).into(),
        Op::Sub => arithmetic::apply(Arithmetic::Sub, promises, a(), b()).into(),
        Op::Mul if same_operands => arithmetic::square(promises, a()).into(),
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
        Op::RotL => shift::rotate(Side::Left, a(), b()).into(),
        Op::RotR => shift::rotate(Side::Right, a(), b()).into(),
        Op::SMin | Op::SMax => order::extreme::<W::Signed>(Orders::of_winner(op), a(), b()).into(),
        Op::UMin | Op::UMax => order::extreme::<W>(Orders::of_winner(op), a(), b()).into(),
        Op::Eq | Op::Ne => test(order::equality(a(), b())),
        Op::SLt | Op::SLe => test(order::of_ints::<W::Signed>(a(), b())),
        Op::ULt | Op::ULe => test(order::of_ints::<W>(a(), b())),
        Op::ZExt => convert::resize::<W>(a(), ty),
        Op::SExt | Op::Trunc => convert::resize::<W::Signed>(a(), ty),
        Op::PtrToInt | Op::IntToPtr | Op::Expect => operands[0],
        Op::PtrAdd => arithmetic::offset_pointer(promises, a(), b()).into(),
        Op::FAdd => float::sum(rounding, &term(x()), &term(y())).into(),
        Op::FSub => float::sum(rounding, &term(x()), &term(y()).negated()).into(),
        Op::FMul if same_operands => float::square(rounding, x()).into(),
        Op::FMul => float::product(rounding, x(), y()).into(),
        Op::FDiv => float::quotient(rounding, x(), y()).into(),
        Op::FNeg => x().negated().into(),
        Op::FAbs => x().magnitudes().into(),
        Op::FSqrt => float::root(rounding, x()).into(),
        Op::FCopySign => float::copy_sign(x(), y()).into(),
        Op::FSignBit => Range::truths(!x().half(Sign::Positive).is_empty(), !x().half(Sign::Negative).is_empty()),
        // A comparison that may have to raise an exception must run, so its answer is not given away.
        Op::FLt | Op::FLe if promises.contains(Promises::SIGNALS) && (x().may_be_nan() || y().may_be_nan()) => {
            Range::full(ty)
        }
        Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FUnordered => test(order::of_floats(x(), y())),
        Op::FConvert => float::convert(rounding, x(), ty).into(),
        Op::SIntToFloat => convert::to_float::<W::Signed>(rounding, a(), ty).into(),
        Op::UIntToFloat => convert::to_float::<W>(rounding, a(), ty).into(),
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
