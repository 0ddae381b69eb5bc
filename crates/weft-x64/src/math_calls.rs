//! Recognizes calls of the mathematical library, for the legalizer and the selector to do without them.

use weft_ir::{Attributes, Function, Symbols, Type, Value};

/// The name that the callee has for `double`, such as `floor` for a call of `floorf`.
///
/// Gives none unless it is the library's function, all arguments are floats of its type, and the call may be removed.
#[inline]
pub fn name<'a>(func: &Function, symbols: &'a Symbols, call: Value) -> Option<&'a str> {
    let ty = func.ty(func.operands(call).nth(1)?);
    if ty.is_float() { name_for_type(func, symbols, call, ty) } else { None }
}

fn name_for_type<'a>(func: &Function, symbols: &'a Symbols, call: Value, ty: Type) -> Option<&'a str> {
    let callee = &symbols[func.callee(call)?];
    let name = match ty {
        Type::F32 => callee.name.strip_suffix('f')?,
        Type::F64 => &callee.name,
        Type::F80 => callee.name.strip_suffix('l')?,
        _ => return None,
    };

    // A call without a prototype may pass and expect anything, and a `try` needs its call.
    let gives_integer = matches!(name, "lrint" | "llrint" | "lround" | "llround");
    let result = if gives_integer { Type::I64 } else { ty };
    let has_its_types = func.ty(call) == result && func.operands(call).skip(1).all(|argument| func.ty(argument) == ty);
    if !callee.has(Attributes::LIBRARY) || !has_its_types || func.is_enclosed(call) {
        return None;
    }

    // These have no attribute while they have to set `errno`.
    if gives_integer && !callee.attributes.intersects(Attributes::CONST | Attributes::PURE) {
        return None;
    }
    Some(name)
}
