//! What a constant expression comes to: a number, or an address with an offset.

use crate::types::LocalId;
use crate::unit::{GlobalId, Target};

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A number, a pointer that is only a number, or the bytes of a short vector.
    Bits(u128),
    Address(Target, i64),
    /// The negative of such an address. No relocation gives it, but further arithmetic may undo the sign.
    Negated(Target, i64),
    /// An address that is known only at run time. Its distance from another in the same object is constant.
    Relative(Base, i64),
    Complex(u128, u128),
}

/// An object that the linker gives no address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Local(LocalId),
    ThreadLocal(GlobalId),
}

impl Value {
    pub fn bits(self) -> Option<u128> {
        if let Value::Bits(bits) = self { Some(bits) } else { None }
    }

    pub fn parts(self) -> Option<(u128, u128)> {
        match self {
            Value::Bits(real) => Some((real, 0)),
            Value::Complex(real, imaginary) => Some((real, imaginary)),
            Value::Address(..) | Value::Negated(..) | Value::Relative(..) => None,
        }
    }

    pub fn moved(self, bytes: i64) -> Option<Value> {
        match self {
            Value::Bits(bits) => Some(Value::Bits((bits as u64).wrapping_add(bytes as u64).into())),
            Value::Address(target, addend) => Some(Value::Address(target, addend.wrapping_add(bytes))),
            Value::Negated(target, addend) => Some(Value::Negated(target, addend.wrapping_sub(bytes))),
            Value::Relative(base, offset) => Some(Value::Relative(base, offset.wrapping_add(bytes))),
            Value::Complex(..) => None,
        }
    }

    pub fn negated_address(self) -> Option<Value> {
        match self {
            Value::Address(target, addend) => Some(Value::Negated(target, addend)),
            Value::Negated(target, addend) => Some(Value::Address(target, addend)),
            _ => None,
        }
    }
}

/// The distance in bytes between two addresses.
pub fn difference(left: Value, right: Value) -> Option<Value> {
    match (left, right) {
        (Value::Bits(a), Value::Bits(b)) => Some(Value::Bits(a.wrapping_sub(b) as i64 as u128)),
        (Value::Address(x, a), Value::Address(y, b)) if x == y => Some(Value::Bits(a.wrapping_sub(b) as u128)),
        (Value::Relative(x, a), Value::Relative(y, b)) if x == y => Some(Value::Bits(a.wrapping_sub(b) as u128)),
        (
            Value::Address(Target::Label { function, label: plus }, a),
            Value::Address(Target::Label { label: minus, .. }, b),
        ) => Some(Value::Address(Target::LabelDifference { function, plus, minus }, a.wrapping_sub(b))),
        _ => None,
    }
}
