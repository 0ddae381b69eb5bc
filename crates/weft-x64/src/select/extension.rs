//! Changes of width, and what the bits above a value are known to hold.
//!
//! Most instructions that write 32 bits clear the rest, and narrow loads extend as they load, so most extensions are
//! only another name for their operand's register. [`Selector::register_bits`] must agree with the code that is
//! selected for each operation.

use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Operand, Reg};

use super::context::{Selector, exact_width, full_width};
use super::facts::Marks;
use crate::table::Width::{W8, W16, W32};
use crate::table::{Op as X, Width};

/// How many values one question about upper bits may visit.
const STEPS: u32 = 32;
const UNKNOWN: u32 = 64;

struct Search {
    steps: u32,
    /// Parameters being examined, which are assumed to be zero-extended when a loop leads back to them.
    assumed: SmallVec<[Value; 8]>,
}

/// The instruction that extends `from` to `to`, from a register or from memory.
pub(super) fn extending(is_signed: bool, from: Width, to: Width) -> Opcode {
    match (is_signed, from) {
        (false, W8) => X::Movzx8.of(W32),
        (false, W16) => X::Movzx16.of(W32),
        (true, W8) => X::Movsx8.of(to),
        (true, W16) => X::Movsx16.of(to),
        (true, W32) if to != W32 => X::Movsx32.into(),
        _ => X::Mov.of(from),
    }
}

impl Selector<'_> {
    /// Whether the value can share its operand's register.
    #[inline]
    pub(super) fn is_free_cast(&self, value: Value) -> bool {
        let func = self.func;
        match func.op(value) {
            Op::PtrToInt | Op::IntToPtr => true,
            Op::Trunc => func.ty(value) != Type::I1,
            Op::Bitcast => !func.ty(value).is_int() && !func.ty(func.operand(value, 0)).is_int(),
            Op::VectorBitcast | Op::Extract | Op::Shuffle => self.is_low_part_of_vector(value),
            Op::ZExt => self.is_zero_extended(func.operand(value, 0)),
            Op::SExt => {
                let operand = func.operand(value, 0);
                self.facts[operand].marks.contains(Marks::SIGNED) || self.bits_in_use(operand) < func.ty(operand).bits()
            }
            _ => false,
        }
    }

    pub(super) fn is_zero_extended(&self, value: Value) -> bool {
        self.bits_in_use(value) <= self.func.ty(value).bits()
    }

    /// A number of low bits above which the value's whole register is zero.
    pub(super) fn bits_in_use(&self, value: Value) -> u32 {
        self.register_bits(value, &mut Search { steps: STEPS, assumed: SmallVec::new() })
    }

    fn register_bits(&self, value: Value, search: &mut Search) -> u32 {
        use Op::*;
        let (func, ty) = (self.func, self.func.ty(value));
        let written = full_width(ty).bits();
        if search.steps == 0 {
            return UNKNOWN;
        }
        search.steps -= 1;
        let mut operand = |index| self.register_bits(func.operand(value, index), search);
        match func.op(value) {
            Const => u128::BITS - func.as_bits(value).unwrap_or(0).leading_zeros(),
            Undef => 0,
            Load => match self.facts[value].marks {
                marks if marks.contains(Marks::SIGNED_TO_64) => UNKNOWN,
                marks if marks.contains(Marks::SIGNED) => 32,
                _ => ty.bits(),
            },
            AtomicLoad => ty.bits(),
            ZExt => func.ty(func.operand(value, 0)).bits(),
            SExt if self.facts[func.operand(value, 0)].marks.contains(Marks::SIGNED_TO_64) => UNKNOWN,
            Trunc if ty == Type::I1 => 1,
            Trunc => operand(0),
            And => operand(1).min(operand(0)).min(written),
            Or | Xor if ty.bits() != 32 => operand(1).max(operand(0)).min(written),
            Select if ty.bits() != 32 => operand(1).max(operand(2)).min(written),
            LShr => ty.bits() - self.number(func.operand(value, 1)).map_or(0, |count| count as u32 % ty.bits()),
            Clz | Ctz | Popcount => 7,
            RotL | RotR | ByteSwap if ty.bits() < 32 => UNKNOWN,
            Add | Sub | Mul | SMulHigh | UMulHigh | Or | Xor | Shl | AShr | RotL | RotR | ByteSwap => written,
            SMin | SMax | UMin | UMax | Abs | SDiv | UDiv | SRem | URem | Select | SExt | FloatToSInt | Bitcast => {
                written
            }
            Intrinsic => written,
            Param if ty.bits() <= 32 => self.parameter_bits(value, search),
            _ => UNKNOWN,
        }
    }

    fn parameter_bits(&self, parameter: Value, search: &mut Search) -> u32 {
        let (func, bits) = (self.func, self.func.ty(parameter).bits());
        if search.assumed.contains(&parameter) {
            return bits;
        }
        let incoming = func.block_of(parameter).map_or(&[][..], |block| func.incoming(block));
        search.assumed.push(parameter);
        let holds = incoming.iter().all(|&edge| self.register_bits(func.argument_for(edge, parameter), search) <= bits);
        search.assumed.pop();
        if holds && !incoming.is_empty() { bits } else { UNKNOWN }
    }

    /// The value in a register with zeros above it, to 64 bits.
    pub(super) fn zero_extended(&mut self, value: Value) -> Reg {
        let width = exact_width(self.func.ty(value));
        if self.is_zero_extended(value) {
            let reg = self.reg(value);
            self.out.virtuals[reg.index()].bytes = 8;
            return reg;
        }
        let (source, result) = (self.reg_or_memory(value, width), self.general(Width::W64));
        self.emit_to(extending(false, width, W32), result, &[source]);
        result
    }

    /// The value in a register with copies of its sign above it, to 32 bits.
    pub(super) fn sign_extended(&mut self, value: Value) -> Reg {
        let width = exact_width(self.func.ty(value));
        if self.facts[value].marks.contains(Marks::SIGNED) {
            return self.reg(value);
        }
        let (source, result) = (self.reg_or_memory(value, width), self.general(W32));
        self.emit_to(extending(true, width, W32), result, &[source]);
        result
    }

    pub(super) fn select_resize(&mut self, value: Value) {
        let (op, operand) = (self.func.op(value), self.func.operand(value, 0));
        let (from, to) = (self.func.ty(operand), full_width(self.func.ty(value)));
        if op == Op::Trunc {
            let source = self.reg(operand);
            self.define(value, X::And.of(W32), &[source.into(), Operand::Imm(1)]);
        } else if from != Type::I1 {
            let source = self.reg_or_memory(operand, exact_width(from));
            self.define(value, extending(op == Op::SExt, exact_width(from), to), &[source]);
        } else if op == Op::ZExt {
            let result = self.result(value);
            self.widen_truth(operand, result);
        } else {
            let truth = self.general(to);
            self.widen_truth(operand, truth);
            self.define(value, X::Neg.of(to), &[truth.into()]);
        }
    }
}
