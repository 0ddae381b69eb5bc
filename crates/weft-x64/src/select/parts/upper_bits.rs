//! What the bits above a value in its register are known to hold.
//!
//! Most instructions that write 32 bits clear the rest, and narrow loads extend as they load, so most extensions are
//! only another name for their operand's register. [`Search::register_bits`] must agree with the code that is selected
//! for each operation.

use smallvec::SmallVec;
use weft_ir::{Function, Op, Type, Value};
use weft_target::x86_64::features::SSE4_1;

use super::intrinsic_use::IntrinsicUse;
use super::matcher::Matcher;
use super::opcodes::full_width;
use crate::table::Op as X;
use crate::table::Width;

/// How many values one question about upper bits may visit.
const STEPS: u32 = 32;
const UNKNOWN: u32 = 64;

/// Whether the value can share its operand's register.
#[inline]
pub fn is_free_cast(matcher: &Matcher<'_>, value: Value) -> bool {
    let func = matcher.func();
    match func.op(value) {
        Op::PtrToInt | Op::IntToPtr => true,
        Op::Trunc => func.ty(value) != Type::I1,
        Op::Bitcast => !func.ty(value).is_int() && !func.ty(func.operand(value, 0)).is_int(),
        Op::VectorBitcast | Op::Extract | Op::Shuffle => is_low_part_of_vector(func, value),
        Op::ZExt => is_zero_extended(matcher, func.operand(value, 0)),
        Op::SExt => {
            let operand = func.operand(value, 0);
            matcher.uses().sign_extension(operand).is_some() || bits_in_use(matcher, operand) < func.ty(operand).bits()
        }
        _ => false,
    }
}

/// Whether a cast, an `extract` or a `shuffle` gives the low bytes of its first operand, in a vector register. Any
/// other lanes are undefined.
pub fn is_low_part_of_vector(func: &Function, value: Value) -> bool {
    let ty = func.ty(value);
    let operand = func.ty(func.operand(value, 0));
    match func.op(value) {
        Op::VectorBitcast => !ty.is_int() && !operand.is_int(),
        Op::Extract => ty.is_float() && func.aux(value) == 0,
        _ => {
            let count = operand.lane_count() as u16;
            let is_rest_undefined = func.op(func.operand(value, 1)) == Op::Undef;
            let is_kept = |(lane, &index)| if index < count { index == lane } else { is_rest_undefined };
            (0..).zip(func.shuffle_indices(value)).all(is_kept)
        }
    }
}

pub fn is_zero_extended(matcher: &Matcher<'_>, value: Value) -> bool {
    bits_in_use(matcher, value) <= matcher.func().ty(value).bits()
}

/// A number of low bits above which the value's whole register is zero.
pub fn bits_in_use(matcher: &Matcher<'_>, value: Value) -> u32 {
    Search { matcher, steps: STEPS, assumed: SmallVec::new() }.register_bits(value)
}

/// How many low bits of its register an intrinsic may set.
fn intrinsic_bits(func: &Function, value: Value) -> u32 {
    let used = IntrinsicUse::new(func, value);
    match used.form.op {
        // At most one for each byte of the vector.
        X::Pmovmskb | X::Movmskp => used.form.length.bytes().into(),
        _ if used.gives_mask() => func.ty(value).bits(),
        _ => full_width(func.ty(value)).bits(),
    }
}

struct Search<'a> {
    matcher: &'a Matcher<'a>,
    steps: u32,
    /// Parameters being examined, which are assumed to be zero-extended when a loop leads back to them.
    assumed: SmallVec<[Value; 8]>,
}

impl Search<'_> {
    fn register_bits(&mut self, value: Value) -> u32 {
        use Op::*;
        if self.steps == 0 {
            return UNKNOWN;
        }
        self.steps -= 1;

        let matcher = self.matcher;
        let func = matcher.func();
        let ty = func.ty(value);
        let written = full_width(ty).bits();
        let mut operand = |index| self.register_bits(func.operand(value, index));
        match func.op(value) {
            Const => u128::BITS - func.as_bits(value).unwrap_or(0).leading_zeros(),
            Undef => 0,
            Load => matcher.uses().sign_extension(value).map_or(ty.bits(), Width::bits),
            AtomicLoad => ty.bits(),
            ZExt => func.ty(func.operand(value, 0)).bits(),
            SExt if matcher.uses().sign_extension(func.operand(value, 0)) == Some(Width::W64) => UNKNOWN,
            Trunc if ty == Type::I1 => 1,
            Trunc => operand(0),
            And => operand(1).min(operand(0)).min(written),
            Or | Xor if ty.bits() != 32 => operand(1).max(operand(0)).min(written),
            Select if ty.bits() != 32 => operand(1).max(operand(2)).min(written),
            LShr => ty.bits() - matcher.number(func.operand(value, 1)).map_or(0, |count| count as u32 % ty.bits()),
            Clz | Ctz | Popcount => 7,
            RotL | RotR | ByteSwap if ty.bits() < 32 => UNKNOWN,
            Add | Sub | Mul | SMulHigh | UMulHigh | Or | Xor | Shl | AShr | RotL | RotR | ByteSwap => written,
            Intrinsic => intrinsic_bits(func, value),
            SMin | SMax | UMin | UMax | Abs | SDiv | UDiv | SRem | URem => written,
            Select | SExt | FloatToSInt | Bitcast => written,
            // `pextrw` and `pextrb` clear the rest. Without the latter, an even byte comes with its neighbour.
            Extract if ty == Type::I16 && func.aux(value) > 0 => 16,
            Extract if ty == Type::I8 && func.aux(value) > 0 && func.features.contains(SSE4_1) => 8,
            Extract if ty.is_int() => written,
            Param if ty.bits() <= 32 => self.parameter_bits(value),
            _ => UNKNOWN,
        }
    }

    fn parameter_bits(&mut self, parameter: Value) -> u32 {
        let func = self.matcher.func();
        let bits = func.ty(parameter).bits();
        if self.assumed.contains(&parameter) {
            return bits;
        }

        let incoming = func.block_of(parameter).map_or(&[][..], |block| func.incoming(block));
        self.assumed.push(parameter);
        let holds = incoming.iter().all(|&edge| self.register_bits(func.argument_for(edge, parameter)) <= bits);
        self.assumed.pop();
        if holds && !incoming.is_empty() { bits } else { UNKNOWN }
    }
}
