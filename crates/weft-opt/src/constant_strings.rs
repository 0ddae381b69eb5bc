//! The strings and the bytes that a pointer into constant data leads to.

use crate::limits::scalar::FOLDED_STRING_BYTES;
use crate::memory::split_address;
use weft_ir::{Data, Function, Op, Symbols, Value};

/// How far a function reads.
#[derive(Clone, Copy)]
pub struct Extent {
    pub most_bytes: u64,
    pub stops_at_zero: bool,
}

impl Extent {
    pub const STRING: Extent = Extent { most_bytes: u64::MAX, stops_at_zero: true };
}

/// The bytes of constant data at a pointer, with the zero that ends them.
pub fn constant_bytes(func: &Function, symbols: &Symbols, pointer: Value, extent: Extent) -> Option<Vec<u8>> {
    let (base, offset) = split_address(func, pointer);
    let (symbol, _) = func.as_address(base)?;
    read(symbols.constant_data(symbol)?, u64::try_from(offset).ok()?, extent)
}

/// The length of a string, as `bytes - skipped`.
pub struct Suffix {
    pub bytes: i64,
    pub skipped: Value,
}

/// For a pointer to an unknown place in a constant whose only zero is its last byte.
pub fn constant_suffix(func: &Function, symbols: &Symbols, pointer: Value) -> Option<Suffix> {
    let (sum, outer_offset) = split_address(func, pointer);
    if func.op(sum) != Op::PtrAdd {
        return None;
    }
    let (start, skipped) = func.operand_pair(sum);
    let (base, inner_offset) = split_address(func, start);
    let (symbol, _) = func.as_address(base)?;

    let data = symbols.constant_data(symbol)?;
    if read(data, 0, Extent::STRING)?.len() as u64 != data.size {
        return None;
    }
    let bytes = (data.size as i64 - 1).wrapping_sub(inner_offset).wrapping_sub(outer_offset);
    Some(Suffix { bytes, skipped })
}

fn read(data: &Data, offset: u64, extent: Extent) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for distance in 0..extent.most_bytes {
        if distance == FOLDED_STRING_BYTES {
            return None;
        }
        let byte = data.read(offset + distance, 1)? as u8;
        bytes.push(byte);
        if byte == 0 && extent.stops_at_zero {
            break;
        }
    }
    Some(bytes)
}
