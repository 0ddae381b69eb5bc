//! The cheaper forms that an operation has on some ranges.
//!
//! | Operation | Where | Becomes |
//! |---|---|---|
//! | `abs %x` | `%x >= 0` | `%x` |
//! | `ashr`, `sdiv`, `srem`, `sext` | No operand is negative | `lshr`, `udiv`, `urem`, `zext` |
//! | `urem %x, %y` | `%x < %y` | `%x` |
//! | A division | Both operands fit a narrower type | A division of that type |
//! | `smin %x, %y` and its kin | `%x <= %y` | `%x` |
//! | `and %x, %m` | No bit that `%m` may clear can be set | `%x` |
//! | `zext (trunc %x)` | `%x` fits | `%x`, resized |
//! | `zext (add %i, -1)` | `%i >= 1` | `add (zext %i), -1`, which an address takes in |
//! | `add`, `clz`, `ctz` | It cannot overflow; the operand is not zero | The same with a promise |
//! | `check` of a pointer | The index is not negative | One that cannot wrap down |

use super::edit::Edit;
use weft_ir::{Function, Op, PointerTests, Promises, Test, Type, Value};
use weft_range::{Point, Range, Ranges};

#[inline]
pub fn operation(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let if_non_negative = match func.op(value) {
        Op::Abs | Op::FAbs => same_as(value, func.operand(value, 0)),
        Op::AShr => Edit::Operation { value, op: Op::LShr },
        Op::UIntToFloat => Edit::Operation { value, op: Op::SIntToFloat },
        Op::ZExt | Op::SExt => return needless_extension(func, ranges, value),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax => return decided_extreme(func, ranges, value),
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => return division(func, ranges, value),
        Op::Clz | Op::Ctz => return promise_of_bit_scan(func, ranges, value),
        _ => return None,
    };
    if operand_range(func, ranges, value, 0).is_non_negative() { Some(if_non_negative) } else { None }
}

fn operand_range(func: &Function, ranges: &mut Ranges<'_>, value: Value, index: usize) -> Range {
    ranges.at(func.operand(value, index), Point::Before(value))
}

fn same_as(value: Value, source: Value) -> Edit {
    Edit::Same { value, source, extension: Op::ZExt }
}

fn fits_unsigned(range: &Range, ty: Type) -> bool {
    range.unsigned_bounds().is_some_and(|(_, high)| u128::from(high) <= ty.mask())
}

fn fits_signed(range: &Range, ty: Type) -> bool {
    let fits = |number: i64| ty.signed(number as u128) == number.into();
    range.signed_bounds().is_some_and(|(low, high)| fits(low) && fits(high))
}

/// For a sign extension.
pub fn zero_extension(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let is_non_negative = operand_range(func, ranges, value, 0).is_non_negative();
    if is_non_negative { Some(Edit::Operation { value, op: Op::ZExt }) } else { None }
}

/// For a zero extension. The loop passes cannot see through a difference in 32 bits, since it might wrap.
pub fn wide_difference(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let sum = func.operand(value, 0);
    if func.op(sum) != Op::Add || func.ty(sum) != Type::I32 || func.ty(value) != Type::I64 {
        return None;
    }
    let (counter, step) = func.operand_pair(sum);
    let step = func.as_i64(step).filter(|&step| step < 0)?;

    // A difference that is the counter's next value is extended for free.
    let header = func.block_of(counter).filter(|&block| func.op(counter) == Op::Param && block != func.entry())?;
    let &[one, other] = func.incoming(header) else { return None };
    if func.argument_for(one, counter) == sum || func.argument_for(other, counter) == sum {
        return None;
    }

    let (least, _) = ranges.at(counter, Point::Before(value)).unsigned_bounds()?;
    if least >= step.unsigned_abs() { Some(Edit::WideSum { value, counter, step }) } else { None }
}

/// An extension that only undoes a truncation, or a test against zero of what is 0 or 1.
pub fn needless_extension(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let extension = func.op(value);
    let narrow = func.operand(value, 0);
    let tests_truth =
        extension == Op::ZExt && func.op(narrow) == Op::Ne && func.as_bits(func.operand(narrow, 1)) == Some(0);
    if !tests_truth && func.op(narrow) != Op::Trunc {
        return None;
    }
    let source = func.operand(narrow, 0);
    if !func.ty(source).is_int() || func.op(source) == Op::Undef {
        return None;
    }

    let range = ranges.at(source, Point::Before(value));
    let fits = if extension == Op::ZExt { fits_unsigned } else { fits_signed };
    if fits(&range, func.ty(narrow)) { Some(Edit::Same { value, source, extension }) } else { None }
}

/// An `and` or an `or` in which one operand changes no bit of the other.
pub fn needless_mask(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    for index in 0..2 {
        let operand = func.operand(value, index);
        if func.is_constant(operand) {
            continue;
        }

        let (zeros, ones) = operand_range(func, ranges, value, index).known_bits();
        let (other_zeros, other_ones) = operand_range(func, ranges, value, 1 - index).known_bits();
        let unchanged_bits = if func.op(value) == Op::And { zeros | other_ones } else { ones | other_zeros };
        if unchanged_bits == func.ty(value).mask() {
            return Some(same_as(value, operand));
        }
    }
    None
}

fn decided_extreme(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let op = func.op(value);
    let (left, right) = func.operand_pair(value);
    let at_most = if matches!(op, Op::SMin | Op::SMax) { Op::SLe } else { Op::ULe };
    for (lesser, greater) in [(left, right), (right, left)] {
        if ranges.compare(at_most, lesser, greater, Point::Before(value)) == Some(true) {
            return Some(same_as(value, if matches!(op, Op::SMin | Op::UMin) { lesser } else { greater }));
        }
    }
    None
}

fn division(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let op = func.op(value);
    let (dividend, divisor) = func.operand_pair(value);
    let operands = [operand_range(func, ranges, value, 0), operand_range(func, ranges, value, 1)];
    let is_signed = matches!(op, Op::SDiv | Op::SRem);
    if is_signed && !operands.iter().all(Range::is_non_negative) {
        return None;
    }

    let unsigned_op = if matches!(op, Op::SDiv | Op::UDiv) { Op::UDiv } else { Op::URem };
    let below = if is_signed { Op::SLt } else { Op::ULt };
    if unsigned_op == Op::URem && ranges.compare(below, dividend, divisor, Point::Before(value)) == Some(true) {
        return Some(same_as(value, dividend));
    }

    // A division by a power of two will be a shift, which is as fast in any width.
    let is_shift = func.as_bits(divisor).is_some_and(u128::is_power_of_two);
    for ty in [Type::I32, Type::I64] {
        if !is_shift && ty.bits() < func.ty(value).bits() && operands.iter().all(|range| fits_unsigned(range, ty)) {
            return Some(Edit::Narrow { value, op: unsigned_op, ty });
        }
    }
    if is_signed { Some(Edit::Operation { value, op: unsigned_op }) } else { None }
}

fn promise_of_bit_scan(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    let may_promise = func.promises(value).is_empty() && operand_range(func, ranges, value, 0).is_non_zero();
    if may_promise { Some(Edit::Promise { value, promises: Promises::IN_RANGE }) } else { None }
}

/// The loop passes can widen a counter that promises not to wrap.
pub fn promise_of_sum(func: &Function, ranges: &mut Ranges<'_>, value: Value) -> Option<Edit> {
    if !func.promises(value).is_empty() {
        return None;
    }

    let (left, right) = func.operand_pair(value);
    let mut promises = Promises::empty();
    promises.set(Promises::NSW, ranges.never_overflows(Op::SAddOverflow, left, right, Point::Before(value)));
    promises.set(Promises::NUW, ranges.never_overflows(Op::UAddOverflow, left, right, Point::Before(value)));
    if promises.is_empty() { None } else { Some(Edit::Promise { value, promises }) }
}

/// A check that cannot fail here, or whose index cannot lead backward.
pub fn check(func: &Function, ranges: &mut Ranges<'_>, check: Value) -> Option<Edit> {
    let point = Point::Before(check);
    let Test::Pointer(tests) = func.check(check).test else {
        // A condition in this very block has just been tried.
        let condition = func.operand(check, 1);
        let is_elsewhere = func.block_of(condition).is_some_and(|home| Some(home) != func.block_of(check));
        let never_fails = is_elsewhere && ranges.truth(condition, point) == Some(false);
        return never_fails.then_some(Edit::Operand { user: check, index: 1, bits: 0 });
    };

    let step = func.pointer_operands(check).step.filter(|_| tests.wraps_down)?;
    let (least, greatest) = ranges.at(step.index, point).signed_bounds()?;
    let is_forward = least >= 0 && greatest < PointerTests::LONGEST_STEP / step.scale;
    is_forward.then_some(Edit::Tests { check, tests: PointerTests { wraps_down: false, ..tests } })
}
