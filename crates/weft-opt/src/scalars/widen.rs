//! An access to part of a piece, as one to the whole of it.
//!
//! ```text
//! %byte = load.i8 $s+1      =>      %whole = load.i32 $s
//!                                   %shifted = lshr %whole, 8
//!                                   %byte = trunc.i8 %shifted
//! ```

use super::pieces::Piece;
use super::survey::Field;
use crate::vector_parts::{read_part, write_part};
use weft_ir::{Access, Builder, Function, Op, Type, Value};

/// A load of a whole piece, a store of it, or the one and then the other.
pub struct WholeAccess {
    pub load: Option<Value>,
    pub store: Option<Value>,
}

/// Replaces an access with a load of the whole piece, a store of it, or both.
pub fn widen(func: &mut Function, access: Value, field: Field, piece: Piece, ty: Type) -> WholeAccess {
    let offset = field.offset - piece.offset;
    let builder = &mut Builder::before(func, access);
    let address = builder.slot_address(piece.slot, piece.offset as i64);
    if builder.op(access) == Op::Load {
        let whole = builder.load(ty, address, 0, Access::PLAIN);
        let read = if ty.is_vector() { read_part } else { read_bits };
        let part = read(builder, whole, offset, field.ty);
        func.replace(access, part);
        return WholeAccess { load: Some(whole), store: None };
    }

    let stored = builder.operand(access, 1);
    let is_partial = field.ty.bits() != ty.bits();
    let old = if is_partial { Some(builder.load(ty, address, 0, Access::PLAIN)) } else { None };
    let new = match old {
        None => builder.reinterpret(ty, stored),
        Some(old) if ty.is_vector() => write_part(builder, old, offset, stored),
        Some(old) => write_bits(builder, old, offset, stored),
    };
    let store = builder.store(address, 0, new, Access::PLAIN);
    func.remove(access);
    WholeAccess { load: old, store: Some(store) }
}

/// What a load of `part` would read at this offset in a scalar.
fn read_bits(builder: &mut Builder<'_>, mut whole: Value, offset: u64, part: Type) -> Value {
    if part.bits() != builder.ty(whole).bits() {
        let shifted = builder.with_immediate(Op::LShr, whole, offset as i64 * 8);
        whole = builder.convert(Op::Trunc, Type::int(part.bits()), shifted);
    }
    builder.reinterpret(part, whole)
}

/// What an integer would be after a store of the smaller `value` at this offset.
fn write_bits(builder: &mut Builder<'_>, whole: Value, offset: u64, value: Value) -> Value {
    let ty = builder.ty(whole);
    let narrow = Type::int(builder.ty(value).bits());
    let shift = offset as i64 * 8;
    let number = builder.reinterpret(narrow, value);

    let others = builder.constant(ty, !(narrow.mask() << shift));
    let kept = builder.binary(Op::And, whole, others);
    let extended = builder.convert(Op::ZExt, ty, number);
    let shifted = builder.with_immediate(Op::Shl, extended, shift);
    builder.binary(Op::Or, kept, shifted)
}
