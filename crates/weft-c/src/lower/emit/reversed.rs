//! Reading and writing numbers that are stored in the reverse byte order.
//!
//! ```text
//! header->ratio                  %stored = load.i32 %header
//!                                %bits = bswap %stored
//!                                %ratio = bitcast.f32 %bits
//! ```

use weft_ir::{self as ir, Op, Value};

use super::emitter::Emitter;
use crate::lower::code::Code;
use crate::lower::value::Place;
use crate::types::Type;

/// Reports a reversed object that cannot be accessed. False if it is one.
pub fn check(emit: &mut Emitter<'_>, ty: Type) -> bool {
    if ty.is_atomic() {
        emit.error("an atomic object with reverse storage order is not supported");
    } else if !emit.types.can_be_reversed(ty) {
        let name = emit.types.quoted(ty.unqualified(), emit.source.names);
        emit.error(format!("reverse storage order for {name} is not supported"));
    } else {
        return true;
    }
    false
}

/// Reads an integer or a float of this type, in the order that the place has.
pub fn load(emit: &mut Emitter<'_>, place: Place, ty: ir::Type) -> Value {
    let stored = emit.load_bytes(place, ir::Type::int(ty.bits()));
    let bits = swapped_for(&mut emit.code, place, stored);
    emit.code.reinterpret(ty, bits)
}

pub fn store(emit: &mut Emitter<'_>, place: Place, value: Value) {
    let integer = ir::Type::int(emit.code.ty(value).bits());
    let bits = emit.code.reinterpret(integer, value);
    let stored = swapped_for(&mut emit.code, place, bits);
    emit.store_bytes(place, stored);
}

fn swapped_for(code: &mut Code<'_>, place: Place, bits: Value) -> Value {
    if place.is_reversed && code.ty(bits).bits() > 8 { code.unary(Op::ByteSwap, bits) } else { bits }
}
