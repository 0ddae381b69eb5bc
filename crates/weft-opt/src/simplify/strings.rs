//! The lengths and the orders of constant strings, for calls whose symbol says that it computes one.

use crate::constant_strings::{Extent, constant_bytes};
use weft_ir::{Computation, Function, Symbols, Type, Value};

/// The result of a call, if its callee [computes](Computation) a length or an order of constant strings.
pub fn string_result(func: &Function, symbols: &Symbols, call: Value) -> Option<i64> {
    let computation = symbols[func.callee(call)?].computes?;
    let argument = |index: usize| func.operands(call).nth(index + 1);
    let count = || func.as_bits(argument(2)?).map(|count| count as u64);

    let extent = match computation {
        Computation::StringLength | Computation::StringOrder => Extent::STRING,
        Computation::BoundedStringOrder => Extent { most_bytes: count()?, stops_at_zero: true },
        Computation::BytesOrder => Extent { most_bytes: count()?, stops_at_zero: false },
        _ => return None,
    };
    let bytes = |index| constant_bytes(func, symbols, argument(index)?, extent);

    // A program may call the function through a declaration of another type.
    match (computation, func.ty(call)) {
        (Computation::StringLength, Type::I64) => Some(bytes(0)?.len() as i64 - 1),
        (Computation::StringLength, _) => None,
        (_, Type::I32) => Some(bytes(0)?.cmp(&bytes(1)?) as i64),
        _ => None,
    }
}
