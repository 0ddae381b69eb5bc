//! Products and quotients.
//!
//! One instruction gives both a quotient and its remainder, or both halves of a product. Two operations of the IR that
//! can share one are *twins*.
//!
//! ```text
//! %quotient = udiv %a, %b
//! %remainder = urem %a, %b          divl %b
//! ```

use rustc_hash::FxHashMap;
use weft_ir::{Op, Value};
use weft_mach::{Mem, Operand, Reg, Role};

use super::parts::context::Context;
use super::parts::opcodes::full_width;
use crate::table::registers::RAX;
use crate::table::{Op as X, Width};

/// How far back an instruction looks for its twin.
const TWIN_DISTANCE: usize = 12;

#[derive(Default)]
pub struct Twins {
    /// For an instruction, the later one whose result it must define too.
    later: FxHashMap<Value, Value>,
}

/// The results of an instruction that writes `rax` and `rdx`.
struct BothResults {
    low: Operand,
    high: Operand,
    /// Says whether the operands are signed.
    op: Op,
}

fn are_twins(one: Op, other: Op) -> bool {
    let is_pair = |low, high| {
        matches!((low, high), (Op::SDiv, Op::SRem) | (Op::UDiv, Op::URem) | (Op::Mul, Op::SMulHigh | Op::UMulHigh))
    };
    is_pair(one, other) || is_pair(other, one)
}

impl Twins {
    /// Leaves the value to be defined by an earlier twin, if there is one.
    fn defer(&mut self, cx: &mut Context<'_>, value: Value) -> bool {
        let func = cx.func;
        let earlier = std::iter::successors(func.previous(value), |&earlier| func.previous(earlier));
        let is_twin = |&earlier: &Value| {
            are_twins(func.op(earlier), func.op(value)) && func.operand_pair(earlier) == func.operand_pair(value)
        };
        let Some(twin) = earlier.take(TWIN_DISTANCE).find(is_twin) else { return false };
        if func.ty(value).bits() < 32 || self.later.contains_key(&twin) || self.later.contains_key(&value) {
            return false;
        }

        cx.reg(twin);
        self.later.insert(twin, value);
        true
    }

    fn both_results(&self, cx: &mut Context<'_>, value: Value, width: Width) -> BothResults {
        let twin = self.later.get(&value).copied();
        let own = cx.result(value).into();
        let other = match twin {
            Some(twin) => cx.result(twin).into(),
            None => cx.code.general(width).into(),
        };
        match cx.func.op(value) {
            Op::Mul | Op::SDiv | Op::UDiv => {
                BothResults { low: own, high: other, op: cx.func.op(twin.unwrap_or(value)) }
            }
            op => BothResults { low: other, high: own, op },
        }
    }
}

pub fn divide(cx: &mut Context<'_>, twins: &mut Twins, value: Value) {
    if twins.defer(cx, value) {
        return;
    }
    let width = full_width(cx.func.ty(value));
    let (dividend, divisor) = cx.func.operand_pair(value);
    let BothResults { low: quotient, high: remainder, op } = twins.both_results(cx, value, width);
    let dividend = cx.reg(dividend).into();
    let divisor = cx.reg_or_memory(divisor, width);

    if matches!(op, Op::SDiv | Op::SRem) {
        // Naming what stays in `rax` keeps the dividend from being copied there twice.
        let kept = cx.code.general(width);
        let signs = cx.code.compute(X::SignFill, width, &[dividend, Operand::Extra(kept, Role::DefIn(RAX))]);
        cx.code.emit(X::Idiv.of(width), &[quotient, remainder, kept.into(), signs.into(), divisor]);
    } else {
        let zero = cx.code.integer(0);
        cx.code.emit(X::Div.of(width), &[quotient, remainder, dividend, zero.into(), divisor]);
    }
}

pub fn multiply(cx: &mut Context<'_>, twins: &mut Twins, value: Value) {
    if twins.defer(cx, value) {
        return;
    }
    let width = full_width(cx.func.ty(value));
    let (left, right) = cx.matcher.ordered_operands(value, width);

    if cx.func.op(value) != Op::Mul || twins.later.contains_key(&value) {
        let BothResults { low, high, op } = twins.both_results(cx, value, width);
        // A constant is the cheaper one to put in `rax`, which is overwritten.
        let (left, right) = if cx.func.is_constant(right) { (right, left) } else { (left, right) };
        let operands = [low, high, cx.reg(left).into(), cx.reg_or_memory(right, width)];
        let instruction = if op == Op::SMulHigh { X::ImulWide } else { X::MulWide };
        cx.code.emit(instruction.of(width), &operands);
    } else if let Some(recipe) = cx.matcher.number(right).and_then(|factor| Recipe::new(factor, cx.prefers_size())) {
        recipe.emit(cx, value, left);
    } else if let Some(factor) = cx.matcher.immediate(right) {
        let source = cx.reg_or_memory(left, width);
        cx.define(value, X::ImulImm.of(width), &[source, Operand::Imm(factor)]);
    } else {
        let operands = [cx.reg(left).into(), cx.reg_or_memory(right, width)];
        cx.define(value, X::Imul.of(width), &operands);
    }
}

/// A multiplication by a constant in at most two instructions of one cycle each, where `imul` takes three.
#[derive(Clone, Copy)]
enum Recipe {
    Negate,
    /// By a factor that [`is_one_step`].
    One(i64),
    /// By one such factor, and then by another.
    Two(i64, i64),
    /// By a power of two, and then the operand is added or subtracted.
    Corrected {
        power: i64,
        correction: X,
    },
}

fn is_power_of_two(factor: i64) -> bool {
    factor > 1 && factor.count_ones() == 1
}

/// Whether a shift or a `lea` multiplies by it.
fn is_one_step(factor: i64) -> bool {
    is_power_of_two(factor) || matches!(factor, 3 | 5 | 9)
}

impl Recipe {
    fn new(factor: i64, prefers_size: bool) -> Option<Recipe> {
        if factor == -1 {
            return Some(Recipe::Negate);
        } else if is_one_step(factor) {
            return Some(Recipe::One(factor));
        } else if prefers_size {
            return None;
        }

        if let Some(first) = [9, 5, 3].into_iter().find(|first| factor % first == 0 && is_one_step(factor / first)) {
            Some(Recipe::Two(first, factor / first))
        } else if !(3..1 << 31).contains(&factor) {
            None
        } else if is_power_of_two(factor - 1) {
            Some(Recipe::Corrected { power: factor - 1, correction: X::Add })
        } else if is_power_of_two(factor + 1) {
            Some(Recipe::Corrected { power: factor + 1, correction: X::Sub })
        } else {
            None
        }
    }

    fn emit(self, cx: &mut Context<'_>, value: Value, operand: Value) {
        let width = full_width(cx.func.ty(value));
        let operand = cx.reg(operand);
        let result = cx.result(value);
        match self {
            Recipe::Negate => cx.code.emit_to(X::Neg.of(width), result, &[operand.into()]),
            Recipe::One(factor) => emit_step(cx, result, operand, factor, width),
            Recipe::Two(first, second) => {
                let part = cx.code.general(width);
                emit_step(cx, part, operand, first, width);
                emit_step(cx, result, part, second, width);
            }
            Recipe::Corrected { power, correction } => {
                let shifted = cx.code.general(width);
                emit_step(cx, shifted, operand, power, width);
                cx.code.emit_to(correction.of(width), result, &[shifted.into(), operand.into()]);
            }
        }
    }
}

fn emit_step(cx: &mut Context<'_>, result: Reg, operand: Reg, factor: i64, width: Width) {
    if is_power_of_two(factor) {
        cx.code.emit_to(X::Shl.of(width), result, &[operand.into(), Operand::Imm(factor.trailing_zeros().into())]);
    } else {
        let sum = Mem { index: operand, scale: factor as u8 - 1, ..Mem::based(operand, 0) };
        cx.code.emit_to(X::Lea.of(width), result, &[sum.into()]);
    }
}
