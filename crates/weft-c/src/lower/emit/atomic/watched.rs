//! Under ThreadSanitizer its library does each atomic operation, and so learns how threads synchronize.

use weft_ir::{self as ir, Sanitizers, Value};

use crate::lower::emit::call::call_named;
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::Rvalue;
use crate::types::{IntKind, Type};

#[inline]
pub fn is_watched(emit: &Emitter<'_>) -> bool {
    emit.code.sanitization.has(Sanitizers::THREAD)
}

/// The library cannot reach an object in a segment.
pub fn is_watched_at(emit: &Emitter<'_>, pointer: Value) -> bool {
    is_watched(emit) && !emit.is_in_segment(pointer)
}

/// The type of C as which the library takes and gives a value.
fn passed_as(ty: ir::Type) -> Type {
    match ty {
        ir::Type::PTR => Type::VOID_POINTER,
        ir::Type::I8 => Type::int(IntKind::UChar),
        ir::Type::I16 => Type::int(IntKind::UShort),
        ir::Type::I32 => Type::int(IntKind::UInt),
        ir::Type::I128 => Type::int(IntKind::UInt128),
        _ => Type::ULONG,
    }
}

/// Calls `__tsan_atomicBITS_NAME`, for an object of the type `object`.
pub fn call(
    emit: &mut Emitter<'_>,
    name: &str,
    object: ir::Type,
    result: Option<ir::Type>,
    operands: &[Value],
) -> Rvalue {
    let mut arguments = Vec::new();
    for &operand in operands {
        arguments.push((Rvalue::Scalar(operand), passed_as(emit.code.ty(operand))));
    }
    let name = format!("__tsan_atomic{}_{name}", object.bits());
    call_named(emit, &name, result.map_or(Type::VOID, passed_as), &arguments)
}
