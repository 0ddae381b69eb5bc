//! Truths in the flags.
//!
//! A comparison is done again just before each branch, choice or `setcc` that uses it, so the flags are never live
//! for long; [`super::flags`] then deletes the repeats that nothing came between.

use weft_ir::{Op, Type, Value};
use weft_mach::{Condition, Mem, Operand, Reg};

use super::context::{Selector, exact_width, full_width};
use crate::table::Width::{W8, W16, W32, W64};
use crate::table::{Cc, Op as X, Width};
use crate::target::{FLOAT_EQUAL, FLOAT_UNEQUAL, inverted};

/// An epoch that no load has.
const NO_EPOCH: u32 = u32::MAX;
/// How many negations in a row a test looks through.
const NEGATIONS_SKIPPED: usize = 4;
/// How many instructions after a comparison are searched for a call.
const CALL_WINDOW: usize = 32;

fn code_of(op: Op) -> Cc {
    match op {
        Op::Eq => Cc::E,
        Op::Ne => Cc::Ne,
        Op::SLt => Cc::L,
        Op::SLe => Cc::Le,
        Op::ULt => Cc::B,
        _ => Cc::Be,
    }
}

fn unsigned(cc: Cc) -> Cc {
    match cc {
        Cc::L => Cc::B,
        Cc::Le => Cc::Be,
        Cc::G => Cc::A,
        Cc::Ge => Cc::Ae,
        other => other,
    }
}

/// The same test against zero, if there is one: `test` is shorter, and often needless.
fn against_zero(cc: Cc, number: i64) -> Option<Cc> {
    Some(match (cc, number) {
        (Cc::E | Cc::Be, 0) | (Cc::B, 1) => Cc::E,
        (Cc::Ne | Cc::A, 0) | (Cc::Ae, 1) => Cc::Ne,
        (Cc::L, 0) | (Cc::Le, -1) => Cc::S,
        (Cc::Ge, 0) | (Cc::G, -1) => Cc::Ns,
        (Cc::Le, 0) | (Cc::L, 1) => Cc::Le,
        (Cc::G, 0) | (Cc::Ge, 1) => Cc::G,
        _ => return None,
    })
}

impl Selector<'_> {
    /// Whether a test is better done again here than kept in a register.
    fn is_repeatable(&self, test: Value) -> bool {
        let func = self.func;
        match func.op(test) {
            op if op.is_int_comparison() => {
                self.is_cheap_here(test) || func.operands(test).any(|operand| func.is_constant(operand))
            }
            Op::Trunc => true,
            // A call in between may look for the exception, or clear it.
            Op::FLt | Op::FLe if func.must_signal(func.instruction(test)) && self.is_behind_call(test) => false,
            op => op.is_test() && self.is_cheap_here(test),
        }
    }

    /// Whether a call may lie between an instruction and the one being selected.
    pub(super) fn is_behind_call(&self, value: Value) -> bool {
        let func = self.func;
        let mut rest = std::iter::successors(func.next(value), |&it| func.next(it)).take(CALL_WINDOW);
        let stop = rest.find(|&it| func.may_touch_float_environment(it) || func.op(it).is_terminator());
        let is_clear = func.block_of(value) == Some(self.block) && stop.is_some_and(|it| func.op(it).is_terminator());
        self.facts[value].epoch != self.epoch && !is_clear
    }

    /// Runs `emit` for a value that may be computed at several places, and so must not absorb loads.
    fn for_shared<T>(&mut self, value: Value, emit: impl FnOnce(&mut Self) -> T) -> T {
        let epoch = self.epoch;
        if self.facts[value].uses > 1 {
            self.epoch = NO_EPOCH;
        }
        let result = emit(self);
        self.epoch = epoch;
        result
    }

    /// Sets the flags so that the condition holds exactly if the `i1` is true.
    pub(super) fn condition(&mut self, mut truth: Value) -> Condition {
        let (func, epoch) = (self.func, self.epoch);
        let mut is_negated = false;
        for _ in 0..NEGATIONS_SKIPPED {
            if func.op(truth) != Op::Xor || self.number(func.operand(truth, 1)) != Some(1) {
                break;
            } else if self.facts[truth].uses > 1 {
                self.epoch = NO_EPOCH;
            }
            (truth, is_negated) = (func.operand(truth, 0), !is_negated);
        }
        let condition = if self.is_repeatable(truth) {
            self.for_shared(truth, |this| this.test(truth))
        } else {
            self.compare_with_zero(Cc::Ne, truth, W8).into()
        };
        self.epoch = epoch;
        if is_negated { inverted(condition) } else { condition }
    }

    fn test(&mut self, test: Value) -> Condition {
        let (op, first) = (self.func.op(test), self.func.operand(test, 0));
        match op {
            Op::Trunc => self.test_bits(Cc::Ne, first, 1).into(),
            Op::FSignBit => self.test_sign(first).into(),
            _ if op.is_float_comparison() => self.compare_floats(test),
            _ if op.is_overflow_test() => self.test_overflow(test).into(),
            _ => self.compare(code_of(op), first, self.func.operand(test, 1)).into(),
        }
    }

    fn compare(&mut self, cc: Cc, left: Value, right: Value) -> Cc {
        let func = self.func;
        let (cc, left, right) =
            if func.op(left) == Op::Const { (cc.swapped(), right, left) } else { (cc, left, right) };
        if let Some(number) = self.number(right) {
            return self.compare_with_number(cc, left, number);
        }
        let (cc, left, right) = match (self.narrower(left), self.narrower(right)) {
            (Some((op, left)), Some((other, right))) if op == other && func.ty(left) == func.ty(right) => {
                (if op == Op::ZExt { unsigned(cc) } else { cc }, left, right)
            }
            _ => (cc, left, right),
        };
        let width = exact_width(func.ty(left));
        let operands = match self.reg_or_memory(right, width) {
            memory @ Operand::Mem(_) => [self.reg(left).into(), memory],
            register => [self.reg_or_memory(left, width), register],
        };
        self.emit(X::Cmp.of(width), &operands);
        cc
    }

    /// An extension that a comparison can do without, and its operand.
    fn narrower(&self, value: Value) -> Option<(Op, Value)> {
        let op = self.func.op(value);
        (matches!(op, Op::ZExt | Op::SExt) && self.is_absorbable(value))
            .then(|| (op, self.func.operand(value, 0)))
            .filter(|&(_, operand)| self.func.ty(operand) != Type::I1)
    }

    fn compare_with_number(&mut self, mut cc: Cc, mut value: Value, mut number: i64) -> Cc {
        if let Some((op, narrow)) = self.narrower(value) {
            let width = exact_width(self.func.ty(narrow));
            if op == Op::ZExt && (0..1 << width.bits()).contains(&number) {
                (cc, value, number) = (unsigned(cc), narrow, width.sign_extend(number));
            } else if op == Op::SExt && width.sign_extend(number) == number {
                value = narrow;
            }
        }
        let width = exact_width(self.func.ty(value));
        if let Some(cc) = against_zero(cc, number) {
            return self.compare_with_zero(cc, value, width);
        }
        // A 16-bit immediate stalls the decoder.
        if width == W16
            && i8::try_from(number).is_err()
            && cc == unsigned(cc)
            && self.absorbable_load(value, width).is_none()
        {
            let extended = self.zero_extended(value);
            self.emit(X::Cmp.of(W32), &[extended.into(), Operand::Imm(number & 0xffff)]);
            return cc;
        }
        let constant = if i32::try_from(number).is_ok() { Operand::Imm(number) } else { self.integer(number).into() };
        let compared = self.reg_or_memory(value, width);
        self.emit(X::Cmp.of(width), &[compared, constant]);
        cc
    }

    fn compare_with_zero(&mut self, cc: Cc, value: Value, width: Width) -> Cc {
        if matches!(cc, Cc::E | Cc::Ne)
            && let Some(is_one) = self.absorb_flag_intrinsic(value)
        {
            return if cc == Cc::Ne { is_one } else { is_one.inverted() };
        }
        if matches!(cc, Cc::E | Cc::Ne) && self.absorb(value, Op::And).is_some() {
            return self.test_common_bits(cc, value, width);
        }
        // It becomes a `test` after allocation, if the value is in a register by then.
        let compared = self.reg_or_memory(value, width);
        self.emit(X::Cmp.of(width), &[compared, Operand::Imm(0)]);
        cc
    }

    fn test_common_bits(&mut self, cc: Cc, and: Value, width: Width) -> Cc {
        let (left, right) = self.ordered_operands(and, width);
        let shifted_down = || self.absorb(left, Op::LShr).or_else(|| self.absorb(left, Op::AShr));
        let one_bit = match self.func.as_bits(right) {
            _ if width < W32 => None,
            Some(1) if shifted_down().is_some() => shifted_down(),
            Some(_) => self.single_bit(left).map(|bit| (right, bit)),
            None => self.single_bit(right).map(|bit| (left, bit)).or_else(|| Some((right, self.single_bit(left)?))),
        };
        if let Some((bits, position)) = one_bit {
            if let Some(position) = self.number(position) {
                return self.test_bits(cc, bits, 1 << (position as u32 % width.bits()));
            }
            let operands = [self.reg(bits).into(), self.count_register(position, width)];
            self.emit(X::Bt.of(width), &operands);
            return if cc == Cc::Ne { Cc::B } else { Cc::Ae };
        }
        if let Some(mask) = self.func.as_bits(right) {
            return self.test_bits(cc, left, mask as u64);
        }
        let operands = [self.reg_or_memory(right, width), self.reg(left).into()];
        self.emit(X::Test.of(width), &operands);
        cc
    }

    /// Tests as few bytes as the mask allows. `cc` is `Ne` for "any bit set", or `E`.
    fn test_bits(&mut self, cc: Cc, mut value: Value, mask: u64) -> Cc {
        let func = self.func;
        if let Some((_, narrow)) = self.narrower(value)
            && mask >> func.ty(narrow).bits() == 0
        {
            value = narrow;
        }
        let lowest_byte = mask.trailing_zeros() / 8 % 8;
        if mask >> (8 * lowest_byte) < 256
            && let Some(load) = self.absorbable_load(value, exact_width(func.ty(value)))
        {
            let place = self.place_of(load);
            let byte = Mem { displacement: place.displacement + lowest_byte as i32, ..place };
            self.emit(X::Test.of(W8), &[byte.into(), Operand::Imm((mask >> (8 * lowest_byte)) as i8 as i64)]);
            return cc;
        }
        let width = if mask < 256 {
            W8
        } else if mask >> 32 == 0 {
            W32
        } else {
            W64
        };
        let constant = if width < W64 || i32::try_from(mask as i64).is_ok() {
            Operand::Imm(width.sign_extend(mask as i64))
        } else if mask.is_power_of_two() {
            let bits = self.reg(value);
            self.emit(X::Bt.of(W64), &[bits.into(), Operand::Imm(mask.trailing_zeros().into())]);
            return if cc == Cc::Ne { Cc::B } else { Cc::Ae };
        } else {
            self.integer(mask as i64).into()
        };
        let tested = self.reg_or_memory(value, width);
        self.emit(X::Test.of(width), &[tested, constant]);
        cc
    }

    fn test_overflow(&mut self, test: Value) -> Cc {
        let (op, width) = (self.func.op(test), full_width(self.func.ty(self.func.operand(test, 0))));
        let (left, right) = self.ordered_operands(test, width);
        let left = self.reg(left).into();
        let right = match op {
            Op::UMulOverflow => self.reg_or_memory(right, width),
            _ => self.any_operand(right, width),
        };
        match op {
            Op::SAddOverflow | Op::UAddOverflow => _ = self.compute(X::Add, width, &[left, right]),
            Op::SSubOverflow | Op::USubOverflow => self.emit(X::Cmp.of(width), &[left, right]),
            Op::SMulOverflow if matches!(right, Operand::Imm(_)) => _ = self.compute(X::ImulImm, width, &[left, right]),
            Op::SMulOverflow => _ = self.compute(X::Imul, width, &[left, right]),
            _ => {
                let high = self.general(width).into();
                self.compute(X::MulWide, width, &[high, left, right]);
            }
        }
        if matches!(op, Op::UAddOverflow | Op::USubOverflow) { Cc::B } else { Cc::O }
    }

    /// The state of the carry, `B` or `Ae`, in which [`Self::set_carry`] leaves a true test.
    pub(super) fn carry_condition(&self, test: Value) -> Option<Cc> {
        let (func, op) = (self.func, self.func.op(test));
        let against_zero = || self.number(func.operand(test, 1)) == Some(0);
        match op {
            _ if !self.is_cheap_here(test) => None,
            Op::ULt | Op::UAddOverflow | Op::USubOverflow => Some(Cc::B),
            Op::ULe => Some(Cc::Ae),
            Op::Eq if against_zero() && func.op(func.operand(test, 0)) != Op::And => Some(Cc::B),
            Op::Ne if against_zero() && func.op(func.operand(test, 0)) != Op::And => Some(Cc::Ae),
            _ => None,
        }
    }

    pub(super) fn set_carry(&mut self, test: Value) {
        self.for_shared(test, |this| {
            let (op, (left, right)) = (this.func.op(test), this.func.operand_pair(test));
            let width = exact_width(this.func.ty(left));
            let operands = match op {
                Op::ULt => [this.reg(left).into(), this.any_operand(right, width)],
                Op::ULe => [this.reg(right).into(), this.any_operand(left, width)],
                Op::Eq | Op::Ne => [this.reg_or_memory(left, width), Operand::Imm(1)],
                _ => {
                    this.test_overflow(test);
                    return;
                }
            };
            this.emit(X::Cmp.of(width), &operands);
        });
    }

    /// Puts a test's result in the low byte of its register.
    pub(super) fn select_truth(&mut self, test: Value) {
        let (condition, result) = (self.for_shared(test, |this| this.test(test)), self.result(test));
        self.set_byte(condition, result);
    }

    fn set_byte(&mut self, condition: Condition, result: Reg) {
        let (first, second, combine) = match condition {
            FLOAT_EQUAL => (Cc::E, Cc::Np, X::And),
            FLOAT_UNEQUAL => (Cc::Ne, Cc::P, X::Or),
            _ => return self.emit_to(X::Set, result, &[Operand::Condition(condition)]),
        };
        let parts = [first, second].map(|cc| self.compute(X::Set, W64, &[cc.into()]).into());
        self.emit_to(combine.of(W32), result, &parts);
    }

    /// Makes the whole of `result` 0 or 1.
    pub(super) fn widen_truth(&mut self, truth: Value, result: Reg) {
        let op = self.func.op(truth);
        let is_negation = op == Op::Xor
            && self.is_repeatable(self.func.operand(truth, 0))
            && self.func.is_constant(self.func.operand(truth, 1));
        if !(self.is_repeatable(truth) || is_negation) {
            let byte = self.reg(truth);
            return self.emit_to(X::Movzx8.of(W32), result, &[byte.into()]);
        }
        if op.is_int_comparison() {
            // Clearing first takes the extension off the path from the comparison.
            let cleared = self.general(W64);
            self.emit_to(X::Zero, cleared, &[]);
            let condition = self.condition(truth);
            return self.emit_to(X::SetInto, result, &[cleared.into(), Operand::Condition(condition)]);
        }
        let (condition, byte) = (self.condition(truth), self.general(W32));
        self.set_byte(condition, byte);
        self.emit_to(X::Movzx8.of(W32), result, &[byte.into()]);
    }

    pub(super) fn select_integer_choice(&mut self, value: Value) {
        let [truth, mut if_true, mut if_false] = [0, 1, 2].map(|index| self.func.operand(value, index));
        let width = full_width(self.func.ty(value));
        let mut condition = self.condition(truth);
        if condition != FLOAT_UNEQUAL && self.absorbable_load(if_false, width).is_some() {
            (if_true, if_false, condition) = (if_false, if_true, inverted(condition));
        }
        let source = match Cc::from_condition(condition) {
            Some(_) => self.reg_or_memory(if_true, width),
            None => self.reg(if_true).into(),
        };
        let (otherwise, result) = (self.reg(if_false).into(), self.result(value));
        self.move_if(condition, width, result, source, otherwise);
    }

    pub(super) fn move_if(
        &mut self,
        condition: Condition,
        width: Width,
        result: Reg,
        source: Operand,
        otherwise: Operand,
    ) {
        let (source, otherwise) = match condition {
            FLOAT_EQUAL => (otherwise, source),
            FLOAT_UNEQUAL => (source, otherwise),
            _ => return self.emit_to(X::Cmov.of(width), result, &[otherwise, source, Operand::Condition(condition)]),
        };
        let if_ordered = self.compute(X::Cmov, width, &[otherwise, source, Cc::Ne.into()]);
        self.emit_to(X::Cmov.of(width), result, &[if_ordered.into(), source, Cc::P.into()]);
    }
}
