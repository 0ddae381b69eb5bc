//! The lengths and the orders of constant strings, for calls whose symbol says that it computes one.

use crate::limits::scalar::FOLDED_STRING_BYTES;
use crate::memory::split_address;
use weft_ir::{Computation, Function, Symbols, Type, Value};

/// How far a function reads.
#[derive(Clone, Copy)]
struct Extent {
    most_bytes: u64,
    stops_at_zero: bool,
}

/// The result of a call, if its callee [computes](Computation) something of strings and those are constant.
pub fn string_result(func: &Function, symbols: &Symbols, call: Value) -> Option<i64> {
    let computation = symbols[func.callee(call)?].computes?;
    let argument = |index: usize| func.operands(call).nth(index + 1);
    let count = || func.as_bits(argument(2)?).map(|count| count as u64);

    let extent = match computation {
        Computation::StringLength | Computation::StringOrder => Extent { most_bytes: u64::MAX, stops_at_zero: true },
        Computation::BoundedStringOrder => Extent { most_bytes: count()?, stops_at_zero: true },
        Computation::BytesOrder => Extent { most_bytes: count()?, stops_at_zero: false },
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

/// The bytes of constant data at a pointer, with the zero that ends them.
fn constant_bytes(func: &Function, symbols: &Symbols, pointer: Value, extent: Extent) -> Option<Vec<u8>> {
    let (base, offset) = split_address(func, pointer);
    let (symbol, _) = func.as_address(base)?;
    let data = symbols.constant_data(symbol)?;

    let mut bytes = Vec::new();
    for distance in 0..extent.most_bytes {
        if distance == FOLDED_STRING_BYTES {
            return None;
        }
        let byte = data.read(u64::try_from(offset).ok()? + distance, 1)? as u8;
        bytes.push(byte);
        if byte == 0 && extent.stops_at_zero {
            break;
        }
    }
    Some(bytes)
}
