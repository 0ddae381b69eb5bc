//! Values of which some bits may be anything, and how arithmetic spreads those bits.

use crate::eval::{Outcome, evaluate, is_nan};
use crate::function::Instruction;
use crate::opcode::{Class, Op};
use crate::types::Type;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bits {
    /// One of the values that it may have.
    pub value: u128,
    /// The bits that may differ from those.
    pub open: u128,
}

impl Bits {
    pub fn fixed(value: u128) -> Bits {
        Bits { value, open: 0 }
    }

    pub fn any(ty: Type) -> Bits {
        Bits { value: 0, open: ty.mask() }
    }

    pub fn known(self) -> Option<u128> {
        (self.open == 0).then_some(self.value)
    }

    /// Whether it is one number, or else a NaN whatever its open bits are.
    fn is_definite(self, ty: Type) -> bool {
        self.open == 0 || ty.is_float() && self.open & !nan_freedom(ty) == 0 && is_nan(ty, self.value & !self.open)
    }
}

/// The bits that machines choose differently when they make a NaN: the sign, and the payload below the quiet bit.
fn nan_freedom(ty: Type) -> u128 {
    let payload_bits = match ty {
        Type::F32 => 22,
        Type::F64 => 51,
        Type::F80 => 62,
        _ => 111,
    };
    ty.sign_bit() | ((1 << payload_bits) - 1)
}

/// `ty` is the first operand's type. Fails if the operation is undefined.
pub(super) fn compute(instruction: Instruction, ty: Type, operands: [Bits; 3]) -> Result<Bits, &'static str> {
    let Instruction { op, ty: result, .. } = instruction;
    let [a, b, c] = operands;
    if op == Op::Select {
        let either = Bits { value: b.value, open: b.open | c.open | (b.value ^ c.value) };
        return Ok(a.known().map_or(either, |condition| if condition != 0 { b } else { c }));
    }
    let value = match evaluate(instruction, ty, &[a.value, b.value]) {
        Outcome::Value(value) => value,
        Outcome::Unspecified => return Ok(Bits::any(result)),
        Outcome::Undefined(reason) => return Err(reason),
    };
    if op.class() == Class::Division && b.open != 0 && b.value & !b.open == 0 {
        return Err("division by what may be zero");
    }
    // These move bits about, so they move the mask in the same way.
    let moved = |count| evaluate(Instruction::new(op, result), ty, &[a.open, count]).value().unwrap_or(u128::MAX);
    let open =
        match op {
            Op::FNeg => a.open,
            Op::FAbs | Op::FCopySign | Op::FSignBit => moved(b.open),
            Op::Bitcast => a.open,
            _ if ty.is_float() && a.is_definite(ty) && b.is_definite(ty) => {
                if result.is_float() && is_nan(result, value) { nan_freedom(result) } else { 0 }
            }
            _ if a.open | b.open == 0 => 0,
            Op::And => a.open & (b.open | b.value) | b.open & a.value,
            Op::Or => a.open & (b.open | !b.value) | b.open & !a.value,
            Op::Xor => a.open | b.open,
            Op::ZExt | Op::SExt | Op::Trunc | Op::ByteSwap => moved(0),
            Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR if b.open == 0 => moved(b.value),
            _ => u128::MAX,
        };
    Ok(Bits { value, open: open & result.mask() })
}
