//! C's operators and conversions on wide integers, with the checks of `-ftrapv` and of the sanitizers.
//!
//! The sanitizers' library knows no integer beyond 128 bits, so a report shows the nearest value that has 128.

use smallvec::SmallVec;
use weft_ir::{self as ir, Op, Sanitizers, Value};

use super::arithmetic::{self, Division};
use super::floats;
use super::limbs::{LIMB, Number};
use crate::builtin::Checked;
use crate::lower::emit::emitter::{Emitter, Overflow};
use crate::lower::reports::fault::Fault;
use crate::lower::value::Rvalue;
use crate::tree::{BinaryOp, CompareOp, UnaryOp};
use crate::types::{Class, Integer, Type};

fn range_of(emit: &Emitter<'_>, ty: Type) -> Integer {
    emit.types.wide_integer(ty).expect("the type is a wide integer")
}

pub fn unary(emit: &mut Emitter<'_>, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
    let range = range_of(emit, ty);
    let operand = Number::of(emit, operand, ty);
    if op == UnaryOp::Complement {
        return arithmetic::complement(emit, operand).wrapped(&mut emit.code, range).into();
    }

    let minus = emit.code.int(LIMB, -1);
    let result = arithmetic::times_sign(emit, operand, minus).wrapped(&mut emit.code, range);
    if watches_overflow(emit, range) {
        let overflows = all_are_negative(emit, &[operand, result]);
        on_overflow(emit, overflows, Fault::Negation(ty), &[operand]);
    }
    result.into()
}

/// The count of a shift must be a scalar: see [`shift_count`].
pub fn binary(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue, right_type: Type) -> Rvalue {
    let range = range_of(emit, ty);
    let left = Number::of(emit, left, ty);
    if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
        return shift(emit, op, ty, left, right.scalar(), right_type).wrapped(&mut emit.code, range).into();
    }

    let right = Number::of(emit, right, ty);
    let result = match op {
        BinaryOp::Add => may_overflow(emit, Checked::Add, ty, left, right),
        BinaryOp::Sub => may_overflow(emit, Checked::Sub, ty, left, right),
        BinaryOp::Mul => may_overflow(emit, Checked::Mul, ty, left, right),
        BinaryOp::Div => divide(emit, ty, left, right).quotient,
        BinaryOp::Rem => divide(emit, ty, left, right).remainder,
        BinaryOp::And => arithmetic::bitwise(emit, Op::And, left, right),
        BinaryOp::Or => arithmetic::bitwise(emit, Op::Or, left, right),
        BinaryOp::Xor => arithmetic::bitwise(emit, Op::Xor, left, right),
        BinaryOp::Shl | BinaryOp::Shr => unreachable!("shifts are done above"),
    };
    result.into()
}

fn may_overflow(emit: &mut Emitter<'_>, op: Checked, ty: Type, left: Number, right: Number) -> Number {
    let range = range_of(emit, ty);
    if !watches_overflow(emit, range) {
        return arithmetic::wrapping(emit, op, left, right).wrapped(&mut emit.code, range);
    }

    let fault = match op {
        Checked::Add => Fault::WideSum(ty),
        Checked::Sub => Fault::WideDifference(ty),
        Checked::Mul => Fault::Product(ty),
    };
    let exact = arithmetic::exact(emit, op, left, right);
    let overflows = exact.exceeds(&mut emit.code, range);
    on_overflow(emit, overflows, fault, &[left, right]);
    exact.converted(emit, range)
}

fn divide(emit: &mut Emitter<'_>, ty: Type, dividend: Number, divisor: Number) -> Division {
    if emit.sanitizes(Sanitizers::INTEGER_DIVIDE_BY_ZERO) {
        let is_non_zero = divisor.is_non_zero(&mut emit.code);
        let is_zero = emit.code.not(is_non_zero);
        report_if(emit, Sanitizers::INTEGER_DIVIDE_BY_ZERO, is_zero, Fault::Quotient(ty), &[dividend, divisor]);
    }

    let range = range_of(emit, ty);
    let Division { quotient, remainder } = arithmetic::divide(emit, dividend, divisor);
    let quotient = quotient.wrapped(&mut emit.code, range);
    if watches_overflow(emit, range) {
        let overflows = all_are_negative(emit, &[dividend, divisor, quotient]);
        on_overflow(emit, overflows, Fault::Quotient(ty), &[dividend, divisor]);
    }
    Division { quotient, remainder }
}

/// A wide count as a scalar that is in range exactly if the count is.
pub fn shift_count(emit: &mut Emitter<'_>, count: Rvalue, ty: Type) -> Rvalue {
    Number::of(emit, count, ty).saturated(&mut emit.code).into()
}

fn shift(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, value: Number, count: Value, count_type: Type) -> Number {
    if emit.sanitizes(Sanitizers::SHIFT_BASE | Sanitizers::SHIFT_EXPONENT) {
        check_shift(emit, op, ty, value, count, count_type);
    }
    let distance = emit.code.resize(count, LIMB, false);
    if op == BinaryOp::Shl {
        value.shifted_left(emit, distance, value.count)
    } else {
        value.window(emit, distance, value.count)
    }
}

fn check_shift(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, value: Number, count: Value, count_type: Type) {
    let range = range_of(emit, ty);
    let whole_count = emit.code.resize(count, ir::Type::I128, emit.source.is_signed(count_type));
    let is_in_range = emit.code.with_immediate(Op::ULt, whole_count, range.bits.into());

    let mut reasons: SmallVec<[(Sanitizers, Value); 2]> = SmallVec::new();
    if emit.sanitizes(Sanitizers::SHIFT_EXPONENT) {
        reasons.push((Sanitizers::SHIFT_EXPONENT, emit.code.not(is_in_range)));
    }
    if op == BinaryOp::Shl && range.signed && emit.sanitizes(Sanitizers::SHIFT_BASE) && !emit.source.options.wrapv {
        let is_negative = all_are_negative(emit, &[value]);
        let code = &mut emit.code;
        let length = value.bit_length(code);
        let distance = code.resize(count, LIMB, false);
        let new_length = code.binary(Op::Add, length, distance);
        let width = code.int(LIMB, range.bits.into());
        let reaches_sign = code.binary(Op::ULe, width, new_length);
        let loses_bits = code.binary(Op::Or, is_negative, reaches_sign);
        reasons.push((Sanitizers::SHIFT_BASE, code.binary(Op::And, loses_bits, is_in_range)));
    }

    let shown = value.saturated(&mut emit.code);
    emit.check_each(&reasons, Fault::Shift { left: ty, count: count_type }, &[shown, count]);
}

fn watches_overflow(emit: &Emitter<'_>, range: Integer) -> bool {
    let is_sanitized = emit.sanitizes(Sanitizers::SIGNED_INTEGER_OVERFLOW) && !emit.source.options.wrapv;
    range.signed && (is_sanitized || emit.overflow() == Overflow::Traps)
}

fn all_are_negative(emit: &mut Emitter<'_>, numbers: &[Number]) -> Value {
    let mut signs = emit.code.int(LIMB, -1);
    for number in numbers {
        let sign = number.sign(&mut emit.code);
        signs = emit.code.binary(Op::And, signs, sign);
    }
    emit.code.is_non_zero(signs)
}

fn on_overflow(emit: &mut Emitter<'_>, overflows: Value, fault: Fault, operands: &[Number]) {
    if emit.overflow() == Overflow::Traps {
        emit.abort_if(overflows);
    } else {
        report_if(emit, Sanitizers::SIGNED_INTEGER_OVERFLOW, overflows, fault, operands);
    }
}

fn report_if(emit: &mut Emitter<'_>, sanitizer: Sanitizers, fails: Value, fault: Fault, operands: &[Number]) {
    let shown: Vec<Value> = operands.iter().map(|operand| operand.saturated(&mut emit.code)).collect();
    emit.check(sanitizer, fails, fault, &shown);
}

/// Gives an `i1`.
pub fn compare(emit: &mut Emitter<'_>, op: CompareOp, ty: Type, left: Rvalue, right: Rvalue) -> Value {
    let left = Number::of(emit, left, ty);
    let right = Number::of(emit, right, ty);
    let code = &mut emit.code;
    let answer = match op {
        CompareOp::Ne | CompareOp::Eq => arithmetic::differ(code, left, right),
        CompareOp::Lt | CompareOp::Ge => arithmetic::is_less(code, left, right),
        CompareOp::Gt | CompareOp::Le => arithmetic::is_less(code, right, left),
    };
    if matches!(op, CompareOp::Eq | CompareOp::Ge | CompareOp::Le) { code.not(answer) } else { answer }
}

/// Gives an `i1`.
pub fn is_true(emit: &mut Emitter<'_>, value: Rvalue, ty: Type) -> Value {
    Number::of(emit, value, ty).is_non_zero(&mut emit.code)
}

/// From a real number or a pointer, to a wide integer.
pub fn convert_to_wide(emit: &mut Emitter<'_>, value: Rvalue, from: Type, to: Type) -> Rvalue {
    match emit.types.class(from) {
        Class::Integer => Number::of(emit, value, from).into_type(emit, to),
        Class::Float => floats::from_float(emit, value.scalar(), from, to, range_of(emit, to)).into(),
        _ => {
            let address = emit.convert_scalar(value.scalar(), from, Type::LONG);
            Number::from_scalar(emit, address, true).into_type(emit, to)
        }
    }
}

/// From a wide integer, to a real number or a pointer that is held as a scalar.
pub fn convert_to_scalar(emit: &mut Emitter<'_>, value: Rvalue, from: Type, to: Type) -> Value {
    let number = Number::of(emit, value, from);
    match emit.types.class(to) {
        Class::Integer if emit.types.is_bool(to) => {
            let holds = number.is_non_zero(&mut emit.code);
            emit.truth_as(holds, to)
        }
        Class::Integer => number.into_type(emit, to).scalar(),
        Class::Float => floats::to_float(emit, number, to),
        _ => {
            let address = number.fixed_limb(&mut emit.code, 0);
            emit.convert_scalar(address, Type::LONG, to)
        }
    }
}
