//! Scalar floats in vector registers, and the conversions between the banks.

use weft_ir::{Op, Promises, Type, Value};
use weft_mach::{Condition, Opcode, Operand, Reg};

use super::context::{Selector, exact_width};
use super::memory::loading;
use crate::table::Width::{W8, W32, W64};
use crate::table::{Cc, Op as X};
use crate::target::{FLOAT_EQUAL, FLOAT_UNEQUAL};

impl Selector<'_> {
    fn compute_float(&mut self, ty: Type, opcode: impl Into<Opcode>, inputs: &[Operand]) -> Reg {
        let result = self.temporary(ty);
        self.emit_to(opcode, result, inputs);
        result
    }

    /// For an instruction that keeps the upper lanes of its destination, and so would wait for their last writer.
    fn define_lowest_lane(&mut self, value: Value, opcode: Opcode, source: Operand, is_vector: bool) {
        let upper = match source {
            Operand::Reg(source) if is_vector => source,
            _ => self.compute_float(self.func.ty(value), X::XmmZero, &[]),
        };
        self.define(value, opcode, &[upper.into(), source]);
    }

    pub(super) fn select_float_arithmetic(&mut self, value: Value) {
        let width = exact_width(self.func.ty(value));
        let instruction = match self.func.op(value) {
            Op::FAdd => X::FAdd,
            Op::FSub => X::FSub,
            Op::FMul => X::FMul,
            Op::FDiv => X::FDiv,
            _ => {
                let source = self.reg_or_memory(self.func.operand(value, 0), width);
                return self.define_lowest_lane(value, X::FSqrt.of(width), source, true);
            }
        };
        let (left, right) = self.ordered_operands(value, width);
        let operands = [self.reg(left).into(), self.reg_or_memory(right, width)];
        self.define(value, instruction.of(width), &operands);
    }

    pub(super) fn select_sign(&mut self, value: Value) {
        let (op, ty) = (self.func.op(value), self.func.ty(value));
        let operand = self.reg(self.func.operand(value, 0)).into();
        let mask = self.vector_constant(if op == Op::FNeg { ty.sign_bit() } else { ty.sign_bit() - 1 }, 16).into();
        if op != Op::FCopySign {
            return self.define(value, if op == Op::FNeg { X::Xorps } else { X::Andps }, &[operand, mask]);
        }
        let signed = self.reg(self.func.operand(value, 1)).into();
        let magnitude = self.compute_float(ty, X::Andps, &[operand, mask]);
        let sign = self.compute_float(ty, X::Andnps, &[mask, signed]);
        self.define(value, X::Orps, &[magnitude.into(), sign.into()]);
    }

    pub(super) fn test_sign(&mut self, float: Value) -> Cc {
        let (ty, reg, signs) = (self.func.ty(float), self.reg(float), self.general(W32));
        self.emit_to(X::Movmskp.of(exact_width(ty)), signs, &[reg.into()]);
        self.emit(X::Test.of(W8), &[signs.into(), Operand::Imm(if ty == Type::F128 { 2 } else { 1 })]);
        Cc::Ne
    }

    /// Orderings are tested as "above", which a NaN makes false.
    pub(super) fn compare_floats(&mut self, test: Value) -> Condition {
        let (op, ty) = (self.func.op(test), self.func.ty(self.func.operand(test, 0)));
        let width = exact_width(ty);
        let (left, right) = self.ordered_operands(test, width);
        let (first, second) = if matches!(op, Op::FLt | Op::FLe) { (right, left) } else { (left, right) };
        let signals = self.func.promises(test).contains(Promises::SIGNALS);
        if ty == Type::F80 {
            self.x87_compare(first, second, signals);
        } else {
            let operands = [self.reg(first).into(), self.reg_or_memory(second, width)];
            self.emit(if signals { X::Comis } else { X::Ucomis }.of(width), &operands);
        }
        match op {
            Op::FLt => Cc::A.into(),
            Op::FLe => Cc::Ae.into(),
            Op::FEq if left == right => Cc::Np.into(),
            Op::FEq => FLOAT_EQUAL,
            Op::FNe if left != right => FLOAT_UNEQUAL,
            _ => Cc::P.into(),
        }
    }

    pub(super) fn select_float_choice(&mut self, value: Value) {
        let (func, ty) = (self.func, self.func.ty(value));
        let [truth, if_true, if_false] = [0, 1, 2].map(|index| func.operand(value, index));
        let width = exact_width(ty);
        let is_alike = func.op(truth).is_float_comparison() && func.ty(func.operand(truth, 0)) == ty;
        let [yes, no] = [if_true, if_false].map(|choice| Operand::from(self.reg(choice)));
        // The orderings that yield a mask all signal on a NaN.
        let is_quiet = matches!(func.op(truth), Op::FLt | Op::FLe) && !func.promises(truth).contains(Promises::SIGNALS);
        if !is_alike || is_quiet {
            let [yes, no] = [yes, no].map(|choice| self.compute(X::MovFromXmm, width, &[choice]).into());
            let (condition, chosen) = (self.condition(truth), self.general(width));
            self.move_if(condition, width, chosen, yes, no);
            return self.define(value, X::MovToXmm.of(width), &[chosen.into()]);
        }
        let (left, right) = func.operand_pair(truth);
        let predicate = match func.op(truth) {
            Op::FLt if (left, right) == (if_true, if_false) => {
                return self.define(value, X::FMin.of(width), &[yes, no]);
            }
            Op::FLt if (right, left) == (if_true, if_false) => {
                return self.define(value, X::FMax.of(width), &[yes, no]);
            }
            Op::FEq => 0,
            Op::FLt => 1,
            Op::FLe => 2,
            Op::FUnordered => 3,
            _ => 4,
        };
        let compared = [self.reg(left).into(), self.reg(right).into(), Operand::Imm(predicate)];
        let mask = self.compute_float(ty, X::FCmpMask.of(width), &compared).into();
        if func.as_bits(if_false) == Some(0) {
            self.define(value, X::Andps, &[mask, yes]);
        } else if func.as_bits(if_true) == Some(0) {
            self.define(value, X::Andnps, &[mask, no]);
        } else {
            let yes = self.compute_float(ty, X::Andps, &[yes, mask]);
            let no = self.compute_float(ty, X::Andnps, &[mask, no]);
            self.define(value, X::Orps, &[yes.into(), no.into()]);
        }
    }

    pub(super) fn select_conversion(&mut self, value: Value) {
        let operand = self.func.operand(value, 0);
        let (from, to) = (self.func.ty(operand), self.func.ty(value));
        if from == Type::F80 || to == Type::F80 {
            return self.select_x87_conversion(value);
        }
        let source = self.reg_or_memory(operand, exact_width(from));
        match (from, to) {
            (Type::F32, Type::F64) => self.define_lowest_lane(value, X::Cvtss2sd.into(), source, true),
            (Type::F64, Type::F32) => self.define_lowest_lane(value, X::Cvtsd2ss.into(), source, true),
            (Type::F32, _) => self.define(value, X::Cvttss2si.of(exact_width(to)), &[source]),
            (Type::F64, _) => self.define(value, X::Cvttsd2si.of(exact_width(to)), &[source]),
            (_, Type::F32) => self.define_lowest_lane(value, X::Cvtsi2ss.of(exact_width(from)), source, false),
            _ => self.define_lowest_lane(value, X::Cvtsi2sd.of(exact_width(from)), source, false),
        }
    }

    pub(super) fn select_bitcast(&mut self, value: Value) {
        let (ty, operand) = (self.func.ty(value), self.func.operand(value, 0));
        let width = if ty.bits() == 32 { W32 } else { W64 };
        match self.reg_or_memory(operand, width) {
            memory @ Operand::Mem(_) => self.define(value, loading(ty), &[memory]),
            register => {
                self.define(value, if ty.is_int() { X::MovFromXmm } else { X::MovToXmm }.of(width), &[register])
            }
        }
    }
}
