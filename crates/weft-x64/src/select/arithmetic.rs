//! Sums, bitwise operations, shifts and bit counts.

use weft_ir::{Op, Type, Value};
use weft_mach::{Mem, Opcode, Operand, Reg};
use weft_target::x86_64::features;

use super::address::Scaled;
use super::context::{Selector, exact_width, full_width};
use super::extension::extending;
use crate::table::Width::{W8, W16, W32, W64};
use crate::table::{Cc, Op as X, Width};

/// The instruction for an operation that can work on memory as well as on a register.
pub(super) fn updating(op: Op) -> Option<X> {
    Some(match op {
        Op::Add | Op::PtrAdd => X::Add,
        Op::Sub => X::Sub,
        Op::And => X::And,
        Op::Or => X::Or,
        Op::Xor => X::Xor,
        Op::Shl => X::Shl,
        Op::LShr => X::Shr,
        Op::AShr => X::Sar,
        Op::RotL => X::Rol,
        Op::RotR => X::Ror,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn define_binary(&mut self, value: Value, op: X, width: Width, left: Value, right: Value) {
        let operands = [self.reg(left).into(), self.any_operand(right, width)];
        self.define(value, op.of(width), &operands);
    }

    pub(super) fn define_sum(&mut self, value: Value, base: Value, scaled: Scaled) {
        let (index, scale) = self.index_register(scaled);
        let sum = Mem { index, scale, ..Mem::based(self.reg(base), scaled.addend as i32) };
        self.define(value, X::Lea.of(full_width(self.func.ty(value))), &[sum.into()]);
    }

    pub(super) fn select_add(&mut self, value: Value) {
        let width = full_width(self.func.ty(value));
        let (left, right) = self.ordered_operands(value, width);
        if let Some(addend) = self.immediate(right) {
            if !self.try_sum_with_constant(value, left, addend) {
                self.define_binary(value, X::Add, width, left, right);
            }
            return;
        }
        for (base, other) in [(left, right), (right, left)] {
            if self.try_carry(value, base, other) {
                return;
            }
            if let Some((_, subtrahend)) = self.absorb(other, Op::Sub).filter(|&(zero, _)| self.number(zero) == Some(0))
            {
                return self.define_binary(value, X::Sub, width, base, subtrahend);
            }
            let scaled = self.scaled(other, false);
            // A plain sum with a constant is no faster in one instruction, unless both terms stay in registers.
            let is_loaded = |term| self.absorbable_load(term, width).is_some();
            if scaled.factor > 1 || scaled.addend != 0 && !is_loaded(base) && !is_loaded(scaled.value) {
                return self.define_sum(value, base, scaled);
            }
        }
        self.define_binary(value, X::Add, width, left, right);
    }

    /// `a + b * scale + constant` or `b * scale + constant`, in one instruction.
    fn try_sum_with_constant(&mut self, value: Value, sum: Value, addend: i64) -> bool {
        let width = full_width(self.func.ty(value));
        let with_addend = |scaled: Scaled| {
            i32::try_from(scaled.addend + addend).ok().map(|addend| Scaled { addend: addend.into(), ..scaled })
        };
        if let Some((left, right)) = self.absorb(sum, Op::Add)
            && [left, right]
                .iter()
                .all(|&term| !self.func.is_constant(term) && self.absorbable_load(term, width).is_none())
        {
            let (base, other) = if self.scaled(left, false).factor > 1 { (right, left) } else { (left, right) };
            let Some(scaled) = with_addend(self.scaled(other, false)) else { return false };
            self.define_sum(value, base, scaled);
            return true;
        }
        let scaled = match self.absorb(sum, Op::Mul).map(|(value, factor)| (value, self.number(factor))) {
            Some((value, Some(factor @ (3 | 5 | 9)))) => Scaled { value, factor, addend: 0 },
            _ => self.scaled(sum, false),
        };
        let Some(scaled) = with_addend(scaled) else { return false };
        match scaled.factor {
            2 | 3 | 5 | 9 => self.define_sum(value, scaled.value, Scaled { factor: scaled.factor - 1, ..scaled }),
            4 | 8 => {
                let (index, scale) = self.index_register(scaled);
                let sum = Mem { index, scale, ..Mem::based(Reg::NONE, scaled.addend as i32) };
                self.define(value, X::Lea.of(width), &[sum.into()]);
            }
            _ => return false,
        }
        true
    }

    /// Adds or subtracts a truth that the carry flag holds, together with the last term of `base`.
    fn try_carry(&mut self, value: Value, base: Value, truth: Value) -> bool {
        let func = self.func;
        if func.op(truth) != Op::ZExt || !self.is_absorbable(truth) {
            return false;
        }
        let test = func.operand(truth, 0);
        let Some(expected) = self.carry_condition(test) else { return false };
        let (op, width) = (func.op(value), full_width(func.ty(value)));
        let (with_carry, opposite) = if op == Op::Add { (X::Adc, X::Sbb) } else { (X::Sbb, X::Adc) };
        let (instruction, operands) = match self.absorb(base, op) {
            _ if expected == Cc::Ae => (opposite, [self.reg(base).into(), Operand::Imm(-1)]),
            Some((left, right)) => (with_carry, [self.reg(left).into(), self.any_operand(right, width)]),
            None => (with_carry, [self.reg(base).into(), Operand::Imm(0)]),
        };
        self.set_carry(test);
        self.define(value, instruction.of(width), &operands);
        true
    }

    pub(super) fn select_subtract(&mut self, value: Value) {
        let (width, (left, right)) = (full_width(self.func.ty(value)), self.func.operand_pair(value));
        if self.number(left) == Some(0) {
            let operand = self.reg(right);
            self.define(value, X::Neg.of(width), &[operand.into()]);
        } else if !self.try_carry(value, left, right) {
            self.define_binary(value, X::Sub, width, left, right);
        }
    }

    pub(super) fn select_bitwise(&mut self, value: Value) {
        let (op, ty) = (self.func.op(value), self.func.ty(value));
        let (width, instruction) = (full_width(ty), updating(op).expect("a bitwise operation"));
        let (left, right) = self.ordered_operands(value, width);
        if let Some(bits) = self.func.as_bits(right) {
            self.bitwise_with_constant(value, instruction, left, bits as u64);
        } else if ty.bits() < 32 || !(self.try_bit_idiom(value, left, right) || self.try_bit_idiom(value, right, left))
        {
            self.define_binary(value, instruction, width, left, right);
        }
    }

    /// The constant is zero-extended, so that a narrow result has no more bits than its operands.
    fn bitwise_with_constant(&mut self, value: Value, instruction: X, operand: Value, bits: u64) {
        let ty = self.func.ty(value);
        let width = full_width(ty);
        if instruction == X::And
            && let Some(kept) = [W8, W16, W32].into_iter().find(|kept| bits == (1 << kept.bits()) - 1)
        {
            let source = self.reg_or_memory(operand, kept);
            return self.define(value, extending(false, kept, W32), &[source]);
        }
        let source = self.reg(operand).into();
        let fits = width == W32 || i32::try_from(bits as i64).is_ok();
        let single = |bits: u64| bits.is_power_of_two().then(|| Operand::Imm(bits.trailing_zeros().into()));
        let (opcode, constant): (Opcode, Operand) = match instruction {
            X::Xor if ty.bits() >= 32 && u128::from(bits) == ty.mask() => {
                return self.define(value, X::Not.of(width), &[source]);
            }
            X::And if bits >> 32 == 0 => (X::And.of(W32), Operand::Imm((bits as i32).into())),
            _ if fits => (instruction.of(width), Operand::Imm((bits as i32).into())),
            X::And if let Some(bit) = single(!bits) => (X::Btr.into(), bit),
            X::Or if let Some(bit) = single(bits) => (X::Bts.into(), bit),
            X::Xor if let Some(bit) = single(bits) => (X::Btc.into(), bit),
            _ => (instruction.of(W64), self.integer(bits as i64).into()),
        };
        self.define(value, opcode, &[source, constant]);
    }

    /// `n`, if the value is `1 << n` and may be absorbed.
    pub(super) fn single_bit(&self, value: Value) -> Option<Value> {
        self.absorb(value, Op::Shl).filter(|&(one, _)| self.number(one) == Some(1)).map(|(_, position)| position)
    }

    fn complemented(&self, value: Value) -> Option<Value> {
        self.absorb(value, Op::Xor).filter(|&(_, ones)| self.number(ones) == Some(-1)).map(|(operand, _)| operand)
    }

    fn try_bit_idiom(&mut self, value: Value, plain: Value, other: Value) -> bool {
        let (op, width) = (self.func.op(value), full_width(self.func.ty(value)));
        let complemented = self.complemented(other).filter(|_| op == Op::And);
        let changed_bit =
            if op == Op::And { complemented.and_then(|bit| self.single_bit(bit)) } else { self.single_bit(other) };
        let decremented =
            self.absorb(other, Op::Add).filter(|&(_, step)| self.number(step) == Some(-1)).map(|pair| pair.0);
        if let Some(position) = changed_bit {
            let instruction = if op == Op::And {
                X::Btr
            } else if op == Op::Or {
                X::Bts
            } else {
                X::Btc
            };
            let operands = [self.reg(plain).into(), self.count_register(position, width)];
            self.define(value, instruction.of(width), &operands);
        } else if let Some(inverse) = complemented.filter(|_| self.has(features::BMI)) {
            let operands = [self.reg(inverse).into(), self.reg_or_memory(plain, width)];
            self.define(value, X::Andn.of(width), &operands);
        } else if decremented == Some(plain) && op != Op::Or && self.has(features::BMI) {
            let operand = self.reg(plain);
            self.define(value, if op == Op::And { X::Blsr } else { X::Blsmsk }.of(width), &[operand.into()]);
        } else if op == Op::Or
            && let (Some((high, up)), Some((low, down))) = (self.absorb(plain, Op::Shl), self.absorb(other, Op::LShr))
            && let (Some(up @ 1..64), Some(down @ 1..64)) = (self.number(up), self.number(down))
            && up + down == width.bits().into()
        {
            let (high, low) = (self.reg(high), self.reg(low));
            if high == low {
                self.define(value, X::Rol.of(width), &[high.into(), Operand::Imm(up)]);
            } else {
                self.define(value, X::Shld.of(width), &[high.into(), low.into(), Operand::Imm(up)]);
            }
        } else {
            return false;
        }
        true
    }

    /// A count that the machine takes modulo `width`, without the masks and extensions that this makes needless.
    pub(super) fn count_register(&mut self, mut count: Value, width: Width) -> Operand {
        let (func, needed) = (self.func, i64::from(width.bits() - 1));
        for _ in 0..3 {
            count = match func.op(count) {
                _ if !self.is_cheap_here(count) => break,
                Op::ZExt | Op::SExt if func.ty(func.operand(count, 0)) != Type::I1 => func.operand(count, 0),
                Op::And if self.number(func.operand(count, 1)).is_some_and(|mask| mask & needed == needed) => {
                    func.operand(count, 0)
                }
                _ => break,
            };
        }
        self.reg(count).into()
    }

    pub(super) fn shift_count(&mut self, shift: Value) -> Operand {
        let (ty, count) = (self.func.ty(shift), self.func.operand(shift, 1));
        match self.number(count) {
            Some(count) => Operand::Imm(count & i64::from(ty.bits() - 1)),
            None => self.count_register(count, full_width(ty)),
        }
    }

    pub(super) fn select_shift(&mut self, value: Value) {
        let (op, ty, operand) = (self.func.op(value), self.func.ty(value), self.func.operand(value, 0));
        let (width, count) = (full_width(ty), self.shift_count(value));
        let instruction = updating(op).expect("a shift");
        let source = match op {
            Op::LShr if ty.bits() < 32 => self.zero_extended(operand),
            Op::AShr if ty.bits() < 32 => self.sign_extended(operand),
            _ => self.reg(operand),
        };
        let opcode = match (op, count) {
            (Op::RotL | Op::RotR, _) => instruction.of(exact_width(ty)),
            (Op::Shl, Operand::Imm(1)) => return self.define(value, X::Add.of(width), &[source.into(), source.into()]),
            (Op::Shl, Operand::Reg(_)) if self.has(features::BMI2) => X::Shlx.of(width),
            (Op::LShr, Operand::Reg(_)) if self.has(features::BMI2) => X::Shrx.of(width),
            (Op::AShr, Operand::Reg(_)) if self.has(features::BMI2) => X::Sarx.of(width),
            _ => instruction.of(width),
        };
        self.define(value, opcode, &[source.into(), count]);
    }

    pub(super) fn select_extreme(&mut self, value: Value) {
        let (op, width) = (self.func.op(value), full_width(self.func.ty(value)));
        let left = self.reg(self.func.operand(value, 0));
        if op == Op::Abs {
            let negated = self.compute(X::Neg, width, &[left.into()]);
            return self.define(value, X::Cmov.of(width), &[negated.into(), left.into(), Cc::S.into()]);
        }
        let second = self.func.operand(value, 1);
        let right = self.reg(second);
        // Unsigned tests that read only the carry cost half as much in a conditional move.
        let right_wins = match op {
            Op::SMin => Cc::G,
            Op::SMax => Cc::L,
            Op::UMin => Cc::Ae,
            _ => Cc::B,
        };
        let compared = [left.into(), self.reg_or_immediate(second)];
        self.emit(X::Cmp.of(width), &compared);
        self.define(value, X::Cmov.of(width), &[left.into(), right.into(), right_wins.into()]);
    }

    pub(super) fn select_bit_function(&mut self, value: Value) {
        let (op, width) = (self.func.op(value), exact_width(self.func.ty(value)));
        let operand = self.reg(self.func.operand(value, 0)).into();
        match op {
            Op::ByteSwap if width == W16 => self.define(value, X::Rol.of(W16), &[operand, Operand::Imm(8)]),
            Op::ByteSwap => self.define(value, X::Bswap.of(width), &[operand]),
            Op::Popcount => self.define(value, X::Popcnt.of(width), &[operand]),
            Op::Ctz => self.define(value, X::Tzcnt.of(width), &[operand]),
            _ if self.has(features::LZCNT) => self.define(value, X::Lzcnt.of(width), &[operand]),
            _ => {
                let highest = self.compute(X::Bsr, width, &[operand]);
                self.define(value, X::Xor.of(W32), &[highest.into(), Operand::Imm((width.bits() - 1).into())]);
            }
        }
    }
}
