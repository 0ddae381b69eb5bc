//! From the range of the result and of the other operands to the range of one operand.

use super::arithmetic::{self, Arithmetic};
use super::operation::{Operation, opaque};
use super::order::{self, Orders};
use super::{bitwise, convert, divide, float, shift};
use crate::domain::{Collector, Floats, Known, Range, Set, Side, Sign, Stored};
use weft_ir::{Op, Type};

/// The members of `operands[index]`, of type `ty`, that can give a member of `result`.
pub fn backward(operation: Operation, result: &Range, operands: &[Range], index: usize, ty: Type) -> Range {
    let is_select = operation.instruction.op == Op::Select;
    if result.is_empty() || (!is_select && operands.iter().any(Range::is_empty)) {
        return Range::empty(ty);
    }

    let mut kept = Collector::new(ty.bits());
    let are_few = operation.each_outcome(operands, |members, outcome| {
        if result.ints().contains(outcome) {
            kept.push(members[index], members[index]);
        }
    });
    if are_few { kept.finish(Known::NOTHING).into() } else { on_intervals(operation, result, operands, index, ty) }
}

pub(super) fn on_intervals(operation: Operation, result: &Range, operands: &[Range], index: usize, ty: Type) -> Range {
    let allowed = match operands[0].0 {
        Set::Wide(_) => with_word::<u128>(operation, result, operands, index, ty),
        _ => with_word::<u64>(operation, result, operands, index, ty),
    };
    allowed.intersection(&operands[index])
}

fn with_word<W: Stored>(operation: Operation, result: &Range, operands: &[Range], index: usize, ty: Type) -> Range {
    let op = operation.instruction.op;
    let promises = operation.instruction.promises();
    let side = if index == 0 { Side::Left } else { Side::Right };

    // The result, this operand and the other one: as integers, and as floats.
    let r = || W::unwrap(result);
    let own = || W::unwrap(&operands[index]);
    let other = || W::unwrap(&operands[1 - index]);
    let real = || result.floats();
    let other_real = || operands[1 - index].floats();

    // For a comparison: how this operand stands to the other one.
    let orders = || {
        let orders = Orders::giving(op, result);
        let orders = if operation.same_operands { orders & Orders::OF_ITSELF } else { orders };
        if side == Side::Left { orders } else { orders.swapped() }
    };

    match op {
        Op::Sub if side == Side::Left => arithmetic::apply(Arithmetic::Add, promises, r(), other()).into(),
        Op::Sub => arithmetic::apply(Arithmetic::Sub, promises, other(), r()).into(),
        Op::Add => arithmetic::apply(Arithmetic::Sub, promises, r(), other()).into(),
        Op::Mul => divide::factor(promises, r(), own(), other()).into(),
        Op::SMulHigh | Op::UMulHigh => bitwise::non_zero_if(r(), own()).into(),
        Op::SAddOverflow | Op::SSubOverflow | Op::SMulOverflow => {
            divide::overflow_operand::<W::Signed>(Arithmetic::tested_by(op), side, result, other()).into()
        }
        Op::UAddOverflow | Op::USubOverflow | Op::UMulOverflow => {
            divide::overflow_operand::<W>(Arithmetic::tested_by(op), side, result, other()).into()
        }
        Op::SDiv => divide::quotient_operand::<W::Signed>(side, r(), other()).into(),
        Op::UDiv => divide::quotient_operand::<W>(side, r(), other()).into(),
        Op::SRem => divide::remainder_operand::<W::Signed>(side, r(), own(), other()).into(),
        Op::URem => divide::remainder_operand::<W>(side, r(), own(), other()).into(),
        Op::Abs => divide::absolute_operand(r()).into(),
        Op::And => bitwise::and_operand(r(), own(), other()).into(),
        Op::Or => bitwise::or_operand(r(), own(), other()).into(),
        Op::Xor => bitwise::xor(r(), other()).into(),
        Op::Clz => bitwise::leading_zeros_operand(promises, r()).into(),
        Op::Ctz => bitwise::trailing_zeros_operand(promises, r()).into(),
        Op::Popcount => bitwise::population_operand(r()).into(),
        Op::ByteSwap => bitwise::swap_bytes(r()).into(),
        Op::LShr if side == Side::Right => shift::right_count(promises, r(), other(), own()).into(),
        Op::AShr if side == Side::Right && other().is_non_negative() => {
            shift::right_count(promises, r(), other(), own()).into()
        }
        Op::Shl | Op::AShr | Op::RotL | Op::RotR if side == Side::Right => shift::count_operand(promises, own()).into(),
        Op::Shl => shift::left_operand(promises, r(), own(), other()).into(),
        Op::LShr => shift::right_operand::<W>(promises, r(), other()).into(),
        Op::AShr => shift::right_operand::<W::Signed>(promises, r(), other()).into(),
        Op::RotL => shift::rotate(Side::Right, r(), other()).into(),
        Op::RotR => shift::rotate(Side::Left, r(), other()).into(),
        Op::SMin | Op::SMax => order::extreme_operand::<W::Signed>(Orders::of_winner(op), r(), other()).into(),
        Op::UMin | Op::UMax => order::extreme_operand::<W>(Orders::of_winner(op), r(), other()).into(),
        Op::Eq | Op::Ne | Op::SLt | Op::SLe => order::int_operand::<W::Signed>(orders(), other()).into(),
        Op::ULt | Op::ULe => order::int_operand::<W>(orders(), other()).into(),
        Op::ZExt => convert::extension_operand::<W>(result, own(), operation.instruction.ty, ty),
        Op::SExt => convert::extension_operand::<W::Signed>(result, own(), operation.instruction.ty, ty),
        Op::Trunc => convert::truncation_operand(result.ints(), own()).into(),
        Op::PtrToInt | Op::IntToPtr | Op::Expect if side == Side::Left => *result,
        Op::PtrAdd => arithmetic::offset_operand(promises, r(), other()).into(),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
            float::arithmetic_operand(op, side, real(), &float::as_term(other_real(), operation.may_contract)).into()
        }
        Op::FNeg => real().negated().into(),
        Op::FCopySign if side == Side::Right => float::signs_of(real()).into(),
        Op::FAbs | Op::FCopySign => real().magnitudes().union(&real().magnitudes().negated()).into(),
        Op::FSqrt => float::root_operand(real()).into(),
        Op::FSignBit => {
            result.as_bool().map_or(Floats::full(ty), |is_set| Floats::signed(ty, Sign::of_bit(is_set))).into()
        }
        Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FUnordered => {
            order::float_operand(orders(), operation.same_operands, other_real()).into()
        }
        Op::FConvert => float::conversion_operand(real(), ty).into(),
        Op::SIntToFloat => convert::to_float_operand::<W::Signed>(real(), ty).into(),
        Op::UIntToFloat => convert::to_float_operand::<W>(real(), ty).into(),
        Op::FloatToSInt | Op::FloatToUInt => convert::to_int_operand(operation, result, operands[0].floats()).into(),
        Op::Bitcast => convert::reinterpret(result, ty),
        Op::Select => select_operand(result, operands, index),
        Op::PtrToInt | Op::IntToPtr | Op::Expect | opaque!() => Range::full(ty),
    }
}

fn select_operand(result: &Range, operands: &[Range], index: usize) -> Range {
    let may_choose = |truth: bool| {
        operands[0].contains(truth.into()) && !operands[if truth { 1 } else { 2 }].intersection(result).is_empty()
    };
    match index {
        0 => Range::truths(may_choose(false), may_choose(true)),
        _ if may_choose(index == 2) => operands[index],
        _ => *result,
    }
}
