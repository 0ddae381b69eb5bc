//! From the IR's `f80` operations to steps.

use weft_ir::{Op, Type, Value};
use weft_mach::{Mem, Opcode, Operand};

use super::program::Step;
use crate::select::context::{Selector, exact_width};
use crate::select::facts::Marks;
use crate::select::memory::{loading, offset_by};
use crate::table::Op as X;
use crate::table::Width::{W16, W32, W64};

/// The bits of the control word that make conversions round toward zero.
const ROUND_TOWARD_ZERO: i64 = 0xc00;

impl Selector<'_> {
    #[inline]
    pub fn x87_step(&mut self, step: Step) {
        if self.x87.is_used {
            self.emit(X::Nop, &[Operand::Imm(self.x87.steps.len() as i64)]);
            self.x87.steps.push(step);
        }
    }

    /// Asks for a value on the stack.
    pub fn x87_operand(&mut self, value: Value) -> Value {
        self.facts[value].marks |= Marks::NEEDED;
        value
    }

    pub fn x87_push(&mut self, result: Value, opcode: Opcode, from: Mem) {
        self.x87_step(Step::Load { result, opcode, from });
    }

    pub fn x87_store(&mut self, value: Value, opcode: Opcode, to: Mem) {
        let value = self.x87_operand(value);
        self.x87_step(Step::Store { value, opcode, to });
    }

    pub fn x87_compare(&mut self, first: Value, second: Value, signals: bool) {
        let operands = [self.x87_operand(first), self.x87_operand(second)];
        self.x87_step(Step::Compare { operands, signals });
    }

    /// A value that is still in memory, or a constant, is copied without the stack.
    pub fn store_extended(&mut self, to: Mem, value: Value) {
        let func = self.func;
        if !self.options.fp_moves.allows_integer_moves() {
            self.x87_store(value, X::X87Store80.into(), to);
        } else if let Some(bits) = func.as_bits(value) {
            let significand = self.integer(bits as i64);
            self.emit(X::Store.of(W64), &[to.into(), significand.into()]);
            self.emit(X::Store.of(W16), &[offset_by(to, 8).into(), Operand::Imm(((bits >> 64) as i16).into())]);
        } else if let Some(&from) = self.x87.homes.get(&value) {
            self.copy_bytes(to, from, 10, true);
        } else if func.op(value) == Op::Load && self.is_fresh_load(value, W64) {
            let from = self.place_of(value);
            self.copy_bytes(to, from, 10, true);
        } else {
            self.x87_store(value, X::X87Store80.into(), to);
        }
    }

    pub fn select_x87_arithmetic(&mut self, value: Value) {
        let (op, operand) = (self.func.op(value), self.x87_operand(self.func.operand(value, 0)));
        let unary = |op| Step::Unary { result: value, op: Some(op), operand };
        let step = match op {
            Op::FNeg => unary(X::X87Negate),
            Op::FAbs => unary(X::X87Abs),
            Op::FSqrt => unary(X::X87Sqrt),
            _ => Step::Binary { result: value, op, operands: [operand, self.x87_operand(self.func.operand(value, 1))] },
        };
        self.x87_step(step);
    }

    /// The stack exchanges values with the other registers only through memory.
    pub fn select_x87_conversion(&mut self, value: Value) {
        let (operand, to) = (self.func.operand(value, 0), self.func.ty(value));
        if to == Type::F80 {
            let from = self.func.ty(operand);
            let place = match self.absorbable_load(operand, exact_width(from)) {
                Some(load) => self.place_of(load),
                None => {
                    let place = self.transfer_place();
                    self.store(place, operand);
                    place
                }
            };
            return self.x87_push(
                value,
                if from.is_int() { X::X87LoadInt } else { X::X87Load }.of(exact_width(from)),
                place,
            );
        }
        let place = self.transfer_place();
        if to.is_float() {
            self.x87_store(operand, X::X87Store.of(exact_width(to)), place);
        } else {
            let (usual, truncating) = (offset_by(place, 8), offset_by(place, 12));
            self.emit(X::X87StoreControl, &[usual.into()]);
            let control = self.compute(X::Movzx16, W32, &[usual.into()]);
            let control = self.compute(X::Or, W32, &[control.into(), Operand::Imm(ROUND_TOWARD_ZERO)]);
            self.emit(X::Store.of(W16), &[truncating.into(), control.into()]);
            self.emit(X::X87LoadControl, &[truncating.into()]);
            self.x87_store(operand, X::X87StoreInt.of(exact_width(to)), place);
            self.emit(X::X87LoadControl, &[usual.into()]);
        }
        self.define(value, loading(to), &[place.into()]);
    }
}
