//! Integer arithmetic on values that are extended to 128 bits by their type's sign.

use std::cmp::Ordering;

use crate::tree::BinaryOp;
use crate::types::Integer;

/// The wrapped result, and whether a signed operation overflowed. None for a division by zero or a negative shift.
pub fn binary(op: BinaryOp, ty: Integer, left: u128, right: u128) -> Option<(u128, bool)> {
    let a = left as i128;
    let b = right as i128;
    let signed = |(value, overflowed): (i128, bool)| (value as u128, overflowed);
    let (exact, overflowed) = match op {
        BinaryOp::Add => signed(a.overflowing_add(b)),
        BinaryOp::Sub => signed(a.overflowing_sub(b)),
        BinaryOp::Mul => signed(a.overflowing_mul(b)),
        BinaryOp::Div | BinaryOp::Rem if right == 0 => return None,
        BinaryOp::Div if ty.signed => signed(a.overflowing_div(b)),
        BinaryOp::Rem if ty.signed => signed(a.overflowing_rem(b)),
        BinaryOp::Div => (left / right, false),
        BinaryOp::Rem => (left % right, false),
        BinaryOp::And => (left & right, false),
        BinaryOp::Or => (left | right, false),
        BinaryOp::Xor => (left ^ right, false),
        BinaryOp::Shl | BinaryOp::Shr if b < 0 => return None,
        BinaryOp::Shl => (ty.wrap(if right < 128 { left << right } else { 0 }), false),
        BinaryOp::Shr if ty.signed => ((a >> right.min(127)) as u128, false),
        BinaryOp::Shr => (if right < 128 { left >> right } else { 0 }, false),
    };
    let wrapped = ty.wrap(exact);
    Some((wrapped, ty.signed && (overflowed || wrapped != exact)))
}

pub fn compare(ty: Integer, left: u128, right: u128) -> Ordering {
    if ty.signed { (left as i128).cmp(&(right as i128)) } else { left.cmp(&right) }
}

/// Whether `value`, of type `from`, is also a value of type `to`.
pub fn fits(value: u128, from: Integer, to: Integer) -> bool {
    to.wrap(value) == value && (from.signed == to.signed || value as i128 >= 0)
}
