//! Values of which some bits may be anything, and how arithmetic spreads those bits.

use smallvec::SmallVec;
use weft_ir::{Class, Instruction, Op, Outcome, Type, evaluate, is_nan};

use crate::memory::{Pointer, Provenance};
use crate::stop::Reason;

pub type Values = SmallVec<[Bits; 2]>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bits {
    /// One of the values that it may have.
    pub value: u128,
    /// The bits that may differ from those.
    pub open: u128,
    /// Only a pointer has one.
    pub provenance: Provenance,
}

impl From<Pointer> for Bits {
    fn from(pointer: Pointer) -> Bits {
        Bits { value: pointer.address.into(), open: 0, provenance: pointer.provenance }
    }
}

impl Bits {
    pub fn fixed(value: u128) -> Bits {
        Bits { value, ..Bits::default() }
    }

    pub fn any(ty: Type) -> Bits {
        Bits { open: cell_mask(ty), ..Bits::default() }
    }

    pub fn known(self) -> Option<u128> {
        (self.open == 0).then_some(self.value)
    }

    /// For a value on which control or an access depends.
    pub fn number(self) -> Result<u64, Reason> {
        if self.open == 0 { Ok(self.value as u64) } else { Err(Reason::Unspecified) }
    }

    pub fn pointer(self) -> Result<Pointer, Reason> {
        Ok(Pointer { address: self.number()?, provenance: self.provenance })
    }

    /// Whether it is one number, or else a NaN whatever its open bits are.
    pub fn is_definite(self, ty: Type) -> bool {
        self.open == 0 || ty.is_float() && self.open & !nan_freedom(ty) == 0 && is_nan(ty, self.value & !self.open)
    }
}

/// The bits that a value of this type has. A vector of more than 16 bytes takes several `Bits`, and fills them all.
pub fn cell_mask(ty: Type) -> u128 {
    u128::MAX.unbounded_shr(128_u32.saturating_sub(ty.bits()))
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
pub fn compute(instruction: Instruction, ty: Type, operands: [Bits; 3]) -> Result<Bits, &'static str> {
    let Instruction { op, ty: result, .. } = instruction;
    let [a, b, c] = operands;
    if op == Op::Select {
        let either = Bits { open: b.open | c.open | (b.value ^ c.value), ..b };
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
            // Carries only move upward.
            Op::Add | Op::Sub | Op::Mul => u128::MAX << (a.open | b.open).trailing_zeros(),
            Op::Eq | Op::Ne if (a.value ^ b.value) & !(a.open | b.open) != 0 => 0,
            Op::Ctz if (a.value & !a.open).trailing_zeros() < a.open.trailing_zeros() => 0,
            _ => u128::MAX,
        };
    let provenance = if op == Op::PtrAdd { a.provenance } else { Provenance::EXPOSED };
    Ok(Bits { value, open: open & result.mask(), provenance })
}
