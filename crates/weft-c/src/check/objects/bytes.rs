//! From one store of a constant to bytes and relocations.

use super::data::DataBuilder;
use crate::constant::evaluate::Constants;
use crate::constant::value::Value;
use crate::tree::{Expr, ExprId, ExprKind, InitItem};
use crate::types::BitField;
use crate::types::numbers::low_bytes;
use crate::unit::Relocation;

/// The value cannot be worked out before the program runs.
pub struct NotConstant;

pub fn write_constant(constants: &Constants<'_>, data: &mut DataBuilder, item: InitItem) -> Result<(), NotConstant> {
    let InitItem { offset, bit_field, is_reversed, value, .. } = item;
    let types = &constants.unit.types;
    let Expr { kind, ty, .. } = constants.body[value];
    let size = types.size(ty).ok_or(NotConstant)?;
    let constant = match kind {
        ExprKind::Constant(bits) => Value::Bits(bits.get()),
        ExprKind::Load(place) if !types.class(ty).is_scalar() => {
            return copy_constant(constants, data, offset, place, size);
        }
        _ => constants.initial_value(value).ok_or(NotConstant)?,
    };

    if is_reversed {
        return write_reversed(data, offset, size, bit_field.and_then(|field| types.fields[field].bits), constant);
    }
    match (constant, bit_field.and_then(|field| types.fields[field].bits)) {
        (Value::Bits(bits), field) if let Some(range) = types.wide_integer(ty) => {
            write_wide(data, offset, field, &low_bytes(&types.numbers.exact(bits, range), size as usize));
        }
        (Value::Bits(bits), Some(field)) => data.write_bits(offset, field.start, field.width, bits),
        (Value::Bits(bits), None) => data.write(offset, bits.to_le_bytes().get(..size as usize).ok_or(NotConstant)?),
        (Value::Complex(real, imaginary), None) => {
            data.write(offset, &real.to_le_bytes()[..size as usize / 2]);
            data.write(offset + size / 2, &imaginary.to_le_bytes()[..size as usize / 2]);
        }
        (Value::Address(target, addend), None) => {
            data.relocate(Relocation { offset, size: size as u8, target, addend });
        }
        _ => return Err(NotConstant),
    }
    Ok(())
}

fn write_wide(data: &mut DataBuilder, offset: u64, bit_field: Option<BitField>, bytes: &[u8]) {
    let Some(field) = bit_field else { return data.write(offset, bytes) };
    for (written, &byte) in (0..field.width).step_by(8).zip(bytes) {
        data.write_bits(offset, field.start + u32::from(written), (field.width - written).min(8), byte.into());
    }
}

/// No relocation can store an address in reverse.
fn write_reversed(
    data: &mut DataBuilder,
    offset: u64,
    size: u64,
    bit_field: Option<BitField>,
    constant: Value,
) -> Result<(), NotConstant> {
    let mut write = |offset: u64, size: u64, bits: u128| data.write(offset, &bits.to_be_bytes()[16 - size as usize..]);
    match (constant, bit_field) {
        (Value::Bits(bits), Some(field)) => {
            let mut below = u32::from(field.width);
            for piece in field.reversed_pieces() {
                below -= piece.len() as u32;
                data.write_bits(offset, piece.start, piece.len() as u16, bits >> below);
            }
        }
        (Value::Bits(bits), None) => write(offset, size, bits),
        (Value::Complex(real, imaginary), None) => {
            write(offset, size / 2, real);
            write(offset + size / 2, size / 2, imaginary);
        }
        _ => return Err(NotConstant),
    }
    Ok(())
}

fn copy_constant(
    constants: &Constants<'_>,
    data: &mut DataBuilder,
    offset: u64,
    place: ExprId,
    size: u64,
) -> Result<(), NotConstant> {
    if let ExprKind::String(string) = constants.body[place].kind {
        data.write(offset, &constants.unit.strings[string].bytes[..size as usize]);
        return Ok(());
    }

    let (source, start) = constants.data_around(place).ok_or(NotConstant)?;
    data.clear(offset, size);
    for (at, bytes) in source.bytes_in(start, size) {
        data.write(offset + at, bytes);
    }
    for entry in source.relocations_in(start, size) {
        let at = entry.offset.checked_sub(start).ok_or(NotConstant)?;
        data.relocate(Relocation { offset: offset + at, ..*entry });
    }
    Ok(())
}
