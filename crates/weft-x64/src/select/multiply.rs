//! Products and quotients.

use weft_ir::{Op, Value};
use weft_mach::{Mem, Operand, Reg, Role};

use super::context::{Selector, full_width};
use crate::table::registers::RAX;
use crate::table::{Op as X, Width};

/// How far back an instruction looks for its twin.
const TWIN_DISTANCE: usize = 12;

/// Whether one machine instruction gives both results.
fn are_twins(one: Op, other: Op) -> bool {
    let is_pair = |low, high| {
        matches!((low, high), (Op::SDiv, Op::SRem) | (Op::UDiv, Op::URem) | (Op::Mul, Op::SMulHigh | Op::UMulHigh))
    };
    is_pair(one, other) || is_pair(other, one)
}

fn times(reg: Reg, factor: i64) -> Operand {
    Mem { index: reg, scale: factor as u8 - 1, ..Mem::based(reg, 0) }.into()
}

impl Selector<'_> {
    /// Leaves the value to be defined by an earlier twin, if there is one.
    fn defer_to_twin(&mut self, value: Value) -> bool {
        let func = self.func;
        let earlier = std::iter::successors(func.previous(value), |&earlier| func.previous(earlier));
        let is_twin = |&earlier: &Value| {
            are_twins(func.op(earlier), func.op(value)) && func.operand_pair(earlier) == func.operand_pair(value)
        };
        match earlier.take(TWIN_DISTANCE).find(is_twin) {
            Some(twin)
                if func.ty(value).bits() >= 32
                    && !self.twins.contains_key(&twin)
                    && !self.twins.contains_key(&value) =>
            {
                self.reg(twin);
                self.twins.insert(twin, value);
                true
            }
            _ => false,
        }
    }

    /// The registers for `rax` and `rdx`, and the operation of the latter if anything wants it.
    fn both_results(&mut self, value: Value, width: Width) -> ([Operand; 2], Op) {
        let twin = self.twins.get(&value).copied();
        let (own, other) =
            (self.result(value), if let Some(twin) = twin { self.result(twin) } else { self.general(width) });
        match self.func.op(value) {
            op @ (Op::Mul | Op::SDiv | Op::UDiv) => {
                ([own.into(), other.into()], twin.map_or(op, |twin| self.func.op(twin)))
            }
            op => ([other.into(), own.into()], op),
        }
    }

    pub(super) fn select_divide(&mut self, value: Value) {
        if self.defer_to_twin(value) {
            return;
        }
        let (width, (dividend, divisor)) = (full_width(self.func.ty(value)), self.func.operand_pair(value));
        let ([quotient, remainder], op) = self.both_results(value, width);
        let (low, divisor) = (self.reg(dividend).into(), self.reg_or_memory(divisor, width));
        let (instruction, low, high) = if matches!(op, Op::SDiv | Op::SRem) {
            // Naming what stays in `rax` keeps the dividend from being copied there twice.
            let kept = self.general(width);
            (X::Idiv, kept.into(), self.compute(X::SignFill, width, &[low, Operand::Extra(kept, Role::DefIn(RAX))]))
        } else {
            (X::Div, low, self.integer(0))
        };
        self.emit(instruction.of(width), &[quotient, remainder, low, high.into(), divisor]);
    }

    pub(super) fn select_multiply(&mut self, value: Value) {
        if self.defer_to_twin(value) {
            return;
        }
        let width = full_width(self.func.ty(value));
        let (left, right) = self.ordered_operands(value, width);
        if self.func.op(value) != Op::Mul || self.twins.contains_key(&value) {
            let ([low, high], op) = self.both_results(value, width);
            // A constant is the cheaper one to put in `rax`, which is overwritten.
            let (left, right) = if self.func.is_constant(right) { (right, left) } else { (left, right) };
            let operands = [low, high, self.reg(left).into(), self.reg_or_memory(right, width)];
            self.emit(if op == Op::SMulHigh { X::ImulWide } else { X::MulWide }.of(width), &operands);
        } else if self.number(right).is_some_and(|factor| self.try_cheap_product(value, left, factor)) {
        } else if let Some(factor) = self.immediate(right) {
            let source = self.reg_or_memory(left, width);
            self.define(value, X::ImulImm.of(width), &[source, Operand::Imm(factor)]);
        } else {
            let operands = [self.reg(left).into(), self.reg_or_memory(right, width)];
            self.define(value, X::Imul.of(width), &operands);
        }
    }

    /// At most two instructions of one cycle each, where `imul` takes three.
    fn try_cheap_product(&mut self, value: Value, operand: Value, factor: i64) -> bool {
        let width = full_width(self.func.ty(value));
        let is_lea = |factor| matches!(factor, 3 | 5 | 9);
        let log = |power: i64| Operand::Imm(power.trailing_zeros().into());
        let is_power = |number: i64| number > 1 && number.count_ones() == 1;
        let lea_divisor =
            [9, 5, 3].into_iter().find(|part| factor % part == 0 && (is_lea(factor / part) || is_power(factor / part)));
        let in_one = factor == -1 || is_power(factor) || is_lea(factor);
        let in_two = || {
            lea_divisor.is_some() || (3..1 << 31).contains(&factor) && (is_power(factor - 1) || is_power(factor + 1))
        };
        if !in_one && (self.prefers_size() || !in_two()) {
            return false;
        }
        let reg = self.reg(operand);
        if factor == -1 {
            self.define(value, X::Neg.of(width), &[reg.into()]);
        } else if is_power(factor) {
            self.define(value, X::Shl.of(width), &[reg.into(), log(factor)]);
        } else if is_lea(factor) {
            self.define(value, X::Lea.of(width), &[times(reg, factor)]);
        } else if let Some(first) = lea_divisor {
            let (part, rest) = (self.compute(X::Lea, width, &[times(reg, first)]), factor / first);
            if is_lea(rest) {
                self.define(value, X::Lea.of(width), &[times(part, rest)]);
            } else {
                self.define(value, X::Shl.of(width), &[part.into(), log(rest)]);
            }
        } else {
            let (power, correction) = if is_power(factor - 1) { (factor - 1, X::Add) } else { (factor + 1, X::Sub) };
            let shifted = self.compute(X::Shl, width, &[reg.into(), log(power)]);
            self.define(value, correction.of(width), &[shifted.into(), reg.into()]);
        }
        true
    }
}
