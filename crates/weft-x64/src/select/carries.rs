//! Sums and differences of several words, whose carries pass from word to word in the flag.
//!
//! The IR spells each word as a *full adder*: two sums, of which at most one overflows.
//!
//! ```text
//! %first = uadd_overflow %a, %b
//! %partial = add %a, %b
//! %one = zext %carry_in                      btl $0, %carry_in
//! %sum = add %partial, %one                  adcq %b, %sum
//! %second = uadd_overflow %partial, %one     setb %carry_out
//! %carry_out = or %first, %second
//! ```
//!
//! Each word saves its carry and the next restores it, which is right whatever comes between them. Once a block has its
//! code, both instructions are deleted wherever nothing between them writes the flags.

use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Code, Inst, Operand, Reg};

use super::parts::context::Context;
use super::parts::opcodes::full_width;
use super::{condition, flags};
use crate::table::Width::W32;
use crate::table::{Cc, Op as X};

/// How far back a carry looks for its sum.
const SUM_DISTANCE: usize = 12;
/// A parameter of a block with more predecessors than this is not examined.
const MOST_PREDECESSORS: usize = 4;

/// `left + right` or `left - right`.
#[derive(Clone, Copy)]
struct Arithmetic {
    op: Op,
    left: Value,
    right: Value,
}

/// What one `adc` or `sbb` computes.
#[derive(Clone, Copy)]
struct Adder {
    op: Op,
    left: Value,
    /// None for zero.
    right: Option<Value>,
    /// 0 or 1, before its extension to a word.
    carry_in: Value,
    sum: Option<Value>,
    carry_out: Option<Value>,
}

#[derive(Default)]
pub struct Carries {
    /// The adders that are emitted where their sums are, since those come before their carries.
    by_sum: FxHashMap<Value, Adder>,
    /// For a carry, the register in which the next word expects it. Nothing else reads that register.
    saved: FxHashMap<Value, Reg>,
    /// The registers into which the current block has saved a carry.
    saved_in_block: FxHashSet<Reg>,
}

impl Carries {
    /// Selects an `add` or a `sub` if it is the sum of an adder, and says whether it is.
    #[inline]
    pub fn try_select_sum(&mut self, cx: &mut Context<'_>, sum: Value) -> bool {
        let Some(adder) = self.by_sum.get(&sum).copied().or_else(|| last_adder(cx, sum)) else { return false };
        self.emit(cx, adder);
        true
    }

    /// Selects a truth if it is the carry of an adder, and says whether it is.
    #[inline]
    pub fn try_select_carry(&mut self, cx: &mut Context<'_>, carry_out: Value) -> bool {
        let Some(adder) = adder_with_carry(cx, carry_out) else { return false };
        match adder.sum {
            Some(sum) if !self.by_sum.contains_key(&sum) => {
                cx.reg(sum);
                self.by_sum.insert(sum, adder);
            }
            _ => self.emit(cx, Adder { sum: None, ..adder }),
        }
        true
    }

    fn emit(&mut self, cx: &mut Context<'_>, adder: Adder) {
        let width = full_width(cx.func.ty(adder.left));
        let operands = sources(cx, adder);
        let result = match adder.sum {
            Some(sum) => cx.result(sum),
            None => cx.code.general(width),
        };

        self.restore(cx, adder.carry_in);
        let instruction = if adder.op == Op::Add { X::Adc } else { X::Sbb };
        cx.code.emit_to(instruction.of(width), result, &operands);

        let Some(carry_out) = adder.carry_out else { return };
        if let Some(&saved) = self.saved.get(&carry_out) {
            cx.code.emit_to(X::Set, saved, &[Cc::B.into()]);
            self.saved_in_block.insert(saved);
        }
        if let Some(truth) = cx.assigned(carry_out) {
            cx.code.emit_to(X::Set, truth, &[Cc::B.into()]);
        }
    }

    /// Puts a value that is 0 or 1 in the carry flag.
    fn restore(&mut self, cx: &mut Context<'_>, carry: Value) {
        let source = if adder_with_carry(cx, carry).is_some() && !self.saved.contains_key(&carry) {
            let saved = cx.code.general(W32);
            self.saved.insert(carry, saved);
            cx.request(carry);
            saved
        } else if condition::carry_condition(&cx.matcher, carry) == Some(Cc::B) {
            return condition::set_carry(cx, carry);
        } else {
            cx.reg(carry)
        };
        cx.code.emit(X::Bt.of(W32), &[source.into(), Operand::Imm(0)]);
    }

    /// Deletes the needless saves and restores of the block that runs from `start` to the end of the code.
    #[inline]
    pub fn keep_in_flag(&mut self, code: &mut Code, start: usize) {
        if self.saved_in_block.is_empty() {
            return;
        }

        let saved_in_block = std::mem::take(&mut self.saved_in_block);
        let saved_register = |code: &Code, inst: Inst| {
            code.operands(inst).first().and_then(|operand| operand.reg()).filter(|reg| saved_in_block.contains(reg))
        };
        // The carry that the flag still holds, and where it was saved.
        let mut pending: Option<(Reg, usize)> = None;
        for inst in code.insts.split_off(start) {
            let reg = saved_register(code, inst);
            if flags::are_written_by(inst) {
                if let Some((saved, position)) = pending.take()
                    && reg == Some(saved)
                {
                    code.insts.remove(position);
                    continue;
                }
            } else if let Some(saved) = reg {
                pending = Some((saved, code.insts.len()));
            }
            code.insts.push(inst);
        }
    }
}

/// A term that only the adder uses, in its sum and in its test, is read from memory.
fn sources(cx: &mut Context<'_>, adder: Adder) -> [Operand; 2] {
    let left = cx.reg(adder.left).into();
    let Some(right) = adder.right else { return [left, Operand::Imm(0)] };

    let width = full_width(cx.func.ty(right));
    let is_own_load = cx.func.op(right) == Op::Load && cx.matcher.uses().count(right) <= 2;
    if is_own_load && cx.matcher.is_fresh_load(right, width) {
        [left, cx.place_of(right).into()]
    } else {
        [left, cx.reg_or_immediate(right)]
    }
}

/// The adder that has this sum, takes the carry of another and gives none.
fn last_adder(cx: &Context<'_>, sum: Value) -> Option<Adder> {
    let func = cx.func;
    let (left, right) = func.operand_pair(sum);
    let op = func.op(sum);
    let (partial, one) = Arithmetic { op, left, right }.with_extension_last(func)?;
    let carry_in = func.operand(one, 0);
    if func.ty(sum).bits() < 32 || !cx.matcher.is_absorbable(one) || adder_with_carry(cx, carry_in).is_none() {
        return None;
    }

    let (left, right) = match cx.matcher.absorb(partial, op) {
        Some((left, right)) => (left, Some(right)),
        None => (partial, None),
    };
    Some(Adder { op, left, right, carry_in, sum: Some(sum), carry_out: None })
}

/// The adder that gives this carry. The answer is the same wherever it is asked.
fn adder_with_carry(cx: &Context<'_>, carry_out: Value) -> Option<Adder> {
    let func = cx.func;
    if func.ty(carry_out) != Type::I1 {
        return None;
    }
    if func.op(carry_out) == Op::Or {
        let (one, other) = func.operand_pair(carry_out);
        return full_adder(func, carry_out, one, other).or_else(|| full_adder(func, carry_out, other, one));
    }

    // A mere comparison with a truth gains nothing.
    let (adder, one) = half_adder(func, carry_out, carry_out)?;
    if adder.sum.is_some() && cx.matcher.uses().count(one) <= 2 { Some(adder) } else { None }
}

/// The adder whose terms overflow if `first` holds, and whose carry in makes it overflow if `second` does.
fn full_adder(func: &Function, carry_out: Value, first: Value, second: Value) -> Option<Adder> {
    let terms = Arithmetic::tested_by(func, first)?;
    let (half, _) = half_adder(func, carry_out, second)?;
    if half.op == terms.op && terms.is_computed_by(func, half.left) {
        Some(Adder { left: terms.left, right: Some(terms.right), ..half })
    } else {
        None
    }
}

/// The adder of a word and a carry whose overflow this tests, and the carry as a word.
fn half_adder(func: &Function, carry_out: Value, test: Value) -> Option<(Adder, Value)> {
    let arithmetic = Arithmetic::tested_by(func, test)?;
    let (left, one) = arithmetic.with_extension_last(func)?;
    let carry_in = func.operand(one, 0);
    if !matches!(func.ty(left), Type::I32 | Type::I64) || !is_zero_or_one(func, carry_in) {
        return None;
    }

    let earlier = std::iter::successors(func.previous(carry_out), |&value| func.previous(value));
    let sum = earlier.take(SUM_DISTANCE).find(|&value| arithmetic.is_computed_by(func, value));
    Some((Adder { op: arithmetic.op, left, right: None, carry_in, sum, carry_out: Some(carry_out) }, one))
}

/// A loop keeps its carry in a parameter, which may be wider than a truth.
fn is_zero_or_one(func: &Function, value: Value) -> bool {
    if func.ty(value) == Type::I1 {
        return true;
    }

    let is_truth = |argument| {
        matches!(func.as_bits(argument), Some(0 | 1))
            || func.op(argument) == Op::ZExt && func.ty(func.operand(argument, 0)) == Type::I1
    };
    let incoming = func.block_of(value).map_or(&[][..], |block| func.incoming(block));
    func.op(value) == Op::Param
        && (1..=MOST_PREDECESSORS).contains(&incoming.len())
        && incoming.iter().all(|&edge| is_truth(func.argument_for(edge, value)))
}

impl Arithmetic {
    /// The arithmetic that carries or borrows exactly if the test holds.
    fn tested_by(func: &Function, test: Value) -> Option<Arithmetic> {
        let op = match func.op(test) {
            Op::UAddOverflow => Op::Add,
            Op::USubOverflow | Op::ULt => Op::Sub,
            _ => return None,
        };
        let (left, right) = func.operand_pair(test);
        Some(Arithmetic { op, left, right })
    }

    /// Its operands, if the last can be a `zext`.
    #[inline]
    fn with_extension_last(self, func: &Function) -> Option<(Value, Value)> {
        if func.op(self.right) == Op::ZExt {
            Some((self.left, self.right))
        } else if self.op == Op::Add && func.op(self.left) == Op::ZExt {
            Some((self.right, self.left))
        } else {
            None
        }
    }

    fn is_computed_by(self, func: &Function, value: Value) -> bool {
        if !matches!(func.op(value), Op::Add | Op::Sub) {
            return false;
        }

        let (left, right) = func.operand_pair(value);
        if func.op(value) == self.op {
            let is_swapped = self.op == Op::Add && left == self.right && right == self.left;
            return left == self.left && right == self.right || is_swapped;
        }

        // The optimizer subtracts a constant by adding its negation.
        let (Some(addend), Some(subtrahend)) = (func.as_bits(right), func.as_bits(self.right)) else { return false };
        left == self.left && addend.wrapping_add(subtrahend) & func.ty(value).mask() == 0
    }
}
