//! Operators and conversions on real numbers and pointers.

use weft_ir::{self as ir, Op, Promises, Sanitizers, Value};

use super::emitter::{Emitter, Overflow};
use super::half;
use crate::lower::code::RARELY;
use crate::lower::scalar::compare::is_least;
use crate::lower::value::Space;
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::{Type, TypeKind};

pub fn operation(op: BinaryOp, scalar: ir::Type, signed: bool) -> Op {
    let by_sign = |signed_op, unsigned_op| if signed { signed_op } else { unsigned_op };
    match op {
        BinaryOp::Add if scalar.is_float() => Op::FAdd,
        BinaryOp::Sub if scalar.is_float() => Op::FSub,
        BinaryOp::Mul if scalar.is_float() => Op::FMul,
        BinaryOp::Div if scalar.is_float() => Op::FDiv,
        BinaryOp::Add => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::Mul => Op::Mul,
        BinaryOp::Div => by_sign(Op::SDiv, Op::UDiv),
        BinaryOp::Rem => by_sign(Op::SRem, Op::URem),
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
        BinaryOp::Shl => Op::Shl,
        BinaryOp::Shr => by_sign(Op::AShr, Op::LShr),
    }
}

impl Emitter<'_> {
    pub fn unary_scalar(&mut self, op: UnaryOp, ty: Type, operand: Value) -> Value {
        if op == UnaryOp::Negate {
            if !self.sanitizers.is_empty() {
                self.check_negation(ty, operand);
            }
            return self.negate(ty, operand);
        }
        let complement = self.code.with_immediate(Op::Xor, operand, -1);
        self.fit(complement, ty)
    }

    pub fn negate(&mut self, ty: Type, operand: Value) -> Value {
        let scalar = self.code.ty(operand);
        if scalar.is_float() {
            return self.code.unary(Op::FNeg, operand);
        }
        if self.types.is_half(ty) {
            return self.code.with_immediate(Op::Xor, operand, half::SIGN_BIT);
        }
        let zero = self.code.int(scalar, 0);
        self.binary_scalar(BinaryOp::Sub, ty, zero, operand)
    }

    pub fn binary_scalar(&mut self, op: BinaryOp, ty: Type, left: Value, mut right: Value) -> Value {
        let scalar = self.code.ty(left);
        if scalar == ir::Type::I16 && self.types.is_half(ty) {
            let left = self.widen_half(left);
            let right = self.widen_half(right);
            let result = self.binary_scalar(op, Type::FLOAT, left, right);
            return self.round_to_half(result);
        }

        let signed = self.source.is_signed(ty);
        let op = operation(op, scalar, signed);

        let mut promises = Promises::empty();
        if matches!(op, Op::Shl | Op::AShr | Op::LShr) {
            right = self.code.resize(right, scalar, false);
            promises.set(self.unless_checked(Promises::IN_RANGE), !self.code.is_constant(right));
        }
        match self.overflow() {
            // Only the parts of complex numbers and the lanes of vectors are narrower than `int`, and those wrap.
            Overflow::Undefined if signed && scalar.bits() >= 32 && matches!(op, Op::Add | Op::Sub | Op::Mul) => {
                promises = Promises::NSW;
            }
            Overflow::Traps if signed => self.trap_on_overflow(op, ty, left, right),
            _ => {}
        }

        let result = self.code.promising(op, promises, left, right);
        self.fit(result, ty)
    }

    fn trap_on_overflow(&mut self, op: Op, ty: Type, left: Value, right: Value) {
        let Some(integer) = self.types.integer(ty) else { return };
        let bits = u32::from(integer.bits);
        let test = match op {
            Op::Add => Op::SAddOverflow,
            Op::Sub => Op::SSubOverflow,
            Op::Mul => Op::SMulOverflow,
            Op::SDiv | Op::SRem => {
                let is_least = is_least(&mut self.code, left, bits);
                let negates = self.code.with_immediate(Op::Eq, right, -1);
                let overflows = self.code.binary(Op::And, is_least, negates);
                return self.abort_if(overflows);
            }
            _ => return,
        };

        let mut overflows = self.code.binary(test, left, right);
        if bits < self.code.ty(left).bits() {
            let unwrapped = self.code.binary(op, left, right);
            overflows = self.or_spills_into_padding(overflows, unwrapped, ty);
        }
        self.abort_if(overflows);
    }

    /// Whether a result `overflows` the storage of its type, or needs more bits than the type has.
    pub(super) fn or_spills_into_padding(&mut self, overflows: Value, unwrapped: Value, ty: Type) -> Value {
        let wrapped = self.fit(unwrapped, ty);
        let differs = self.code.binary(Op::Ne, unwrapped, wrapped);
        self.code.binary(Op::Or, overflows, differs)
    }

    pub fn abort_if(&mut self, condition: Value) {
        let stop = self.code.add_block();
        let onward = self.code.add_block();
        self.code.branch(condition, stop.into(), onward.into(), RARELY);

        self.code.enter(stop);
        self.call_helper("abort", ir::Type::VOID, &[]);
        self.code.end_with(Op::Unreachable, &[]);

        self.code.enter(onward);
    }

    /// Wraps a result to a type that has fewer bits than its storage.
    #[inline]
    pub fn fit(&mut self, value: Value, ty: Type) -> Value {
        match self.types.kind(ty) {
            TypeKind::BitInt(integer) => self.code.wrap(value, integer.bits.into(), integer.signed),
            _ => value,
        }
    }

    /// An `i1` as a number of an integer type.
    pub fn truth_as(&mut self, holds: Value, ty: Type) -> Value {
        self.code.convert(Op::ZExt, self.source.scalar_type(ty), holds)
    }

    /// To any real type but `_Bool`.
    pub fn convert_scalar(&mut self, value: Value, from: Type, to: Type) -> Value {
        let source = self.code.ty(value);
        let target = self.source.scalar_type(to);
        if (source == ir::Type::I16 || target == ir::Type::I16) && self.types.is_half(from) != self.types.is_half(to) {
            return self.convert_half(value, from, to);
        }

        let result = if source == target {
            value
        } else if source.is_int() && target.is_int() {
            self.code.resize(value, target, self.source.is_signed(from))
        } else if source == ir::Type::PTR {
            // GCC extends a pointer by its sign.
            let number = self.code.convert(Op::PtrToInt, ir::Type::I64, value);
            self.code.resize(number, target, true)
        } else if target == ir::Type::PTR {
            let number = self.convert_scalar(value, from, Type::LONG);
            self.code.convert(Op::IntToPtr, target, number)
        } else if source.is_int() {
            let signed = self.source.is_signed(from);
            let op = if signed || source < ir::Type::I32 { Op::SIntToFloat } else { Op::UIntToFloat };
            let wide = self.code.resize(value, source.max(ir::Type::I32), signed);
            self.code.convert(op, target, wide)
        } else if target.is_int() {
            if self.sanitizes(Sanitizers::FLOAT_CAST_OVERFLOW) {
                self.check_float_cast(value, from, to);
            }
            let op =
                if self.source.is_signed(to) || target < ir::Type::I32 { Op::FloatToSInt } else { Op::FloatToUInt };
            let wide = self.code.convert(op, target.max(ir::Type::I32), value);
            self.code.resize(wide, target, false)
        } else {
            self.code.convert(Op::FConvert, target, value)
        };
        self.fit(result, to)
    }

    /// Between `_Float16` and another real type.
    #[cold]
    fn convert_half(&mut self, value: Value, from: Type, to: Type) -> Value {
        if self.types.is_half(from) {
            let wide = self.widen_half(value);
            self.convert_scalar(wide, Type::FLOAT, to)
        } else if self.types.float(from).is_some() {
            self.round_to_half(value)
        } else {
            // An integer that a `float` cannot hold exactly overflows either way, so this rounds only once.
            let wide = self.convert_scalar(value, from, Type::FLOAT);
            self.round_to_half(wide)
        }
    }

    fn element_size(&mut self, pointer: Type) -> Value {
        self.size_value(self.types.pointee(pointer).expect("arithmetic on a pointer"))
    }

    /// The bytes that a pointer of this type moves by for an `i64` index.
    pub fn scaled(&mut self, index: Value, pointer: Type, subtract: bool) -> Value {
        let mut size = self.element_size(pointer);
        if subtract {
            size = self.code.negated(size);
        }
        match self.code.as_i64(size) {
            Some(1) => index,
            Some(-1) => self.code.negated(index),
            _ => {
                let promises = self.unless_wrapping(Promises::NSW);
                self.code.promising(Op::Mul, promises, index, size)
            }
        }
    }

    pub fn pointer_add(&mut self, pointer: Value, index: Value, ty: Type, subtract: bool) -> Value {
        let bytes = self.scaled(index, ty, subtract);
        let space = Space::of(self.types.pointee_address_space(ty));
        if self.sanitizes(Sanitizers::POINTER_OVERFLOW) && space == Space::Generic {
            let step = self.step_of(index, bytes, ty, subtract);
            self.check_step(pointer, step);
        }
        let promises = self.promises_of_step(space);
        match self.code.as_i64(bytes) {
            Some(bytes) => self.code.displaced(pointer, bytes, promises),
            None => self.code.promising(Op::PtrAdd, promises, pointer, bytes),
        }
    }

    pub fn pointer_difference(&mut self, left: Value, right: Value, ty: Type) -> Value {
        if self.code.sanitization.has(ir::Sanitizers::POINTER_SUBTRACT) {
            self.call_helper("__sanitizer_ptr_sub", ir::Type::VOID, &[left, right]);
        }
        let left = self.code.convert(Op::PtrToInt, ir::Type::I64, left);
        let right = self.code.convert(Op::PtrToInt, ir::Type::I64, right);
        let bytes = self.code.binary(Op::Sub, left, right);

        // Misaligned pointers need not be a whole number of elements apart.
        let exact = self.unless_checked(Promises::EXACT);
        let size = self.element_size(ty);
        match self.code.as_i64(size) {
            Some(0 | 1) => bytes,
            Some(size) if size.count_ones() == 1 => {
                let count = self.code.int(ir::Type::I64, size.trailing_zeros().into());
                self.code.promising(Op::AShr, exact, bytes, count)
            }
            _ => self.code.promising(Op::SDiv, exact, bytes, size),
        }
    }
}
