//! Where wide values come from and go to: constants, objects and bit-fields.

use weft_ir::{self as ir, Access, Op, Value};

use super::limbs::{LIMB, LIMB_BITS, LIMB_BYTES, Number, limb_count};
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::{Place, Rvalue};
use crate::types::numbers::{bit_length, low_bytes};
use crate::types::{FieldId, Integer};

/// A constant of more limbs is read-only data.
const MOST_IMMEDIATE_LIMBS: u32 = 4;

/// Only the limbs that differ from the sign are written down.
pub fn constant(emit: &mut Emitter<'_>, bits: u128, range: Integer) -> Rvalue {
    let value = emit.types.numbers.exact(bits, range);
    let count = bit_length(&value) as u32 / LIMB_BITS + 1;
    let count = count.min(limb_count(range));
    let bytes = low_bytes(&value, (count * LIMB_BYTES) as usize);

    let short = if count <= MOST_IMMEDIATE_LIMBS {
        let number = Number::new(emit, count, range.signed);
        for (index, &limb) in (0..).zip(bytes.as_chunks().0) {
            let limb = emit.code.int(LIMB, i64::from_le_bytes(limb));
            number.set_fixed_limb(&mut emit.code, index, limb);
        }
        number
    } else {
        let symbol = emit.module.constant_text(bytes, LIMB_BYTES);
        Number { address: emit.code.address(symbol, 0), count, signed: range.signed }
    };
    if count < limb_count(range) { short.resized(emit, limb_count(range)).into() } else { short.into() }
}

fn copy_bytes(emit: &mut Emitter<'_>, to: Value, from: Value, count: u32, volatile: bool) {
    let size = emit.code.int(ir::Type::I64, count.into());
    emit.code.block_operation(Op::MemCopy, to, from, size, Access { volatile, ..Access::PLAIN });
}

pub fn load(emit: &mut Emitter<'_>, place: Place, range: Integer) -> Rvalue {
    if let Some(field) = place.bit_field {
        return load_bit_field(emit, place, field).resized(emit, limb_count(range)).into();
    }
    let copy = Number::new(emit, limb_count(range), range.signed);
    let object = emit.address(place);
    copy_bytes(emit, copy.address, object, copy.count * LIMB_BYTES, place.volatile);
    copy.wrapped(&mut emit.code, range).into()
}

/// The bytes that a bit-field touches.
struct Extent {
    first: Place,
    bytes: u32,
    /// The bits of the first byte that lie below the field.
    skipped: u32,
}

impl Extent {
    fn of(emit: &Emitter<'_>, run: Place, field: FieldId) -> Extent {
        let bits = emit.types.fields[field].bits.expect("a bit-field");
        let skipped = bits.start % 8;
        let bytes = (skipped + u32::from(bits.width)).div_ceil(8);
        Extent { first: run.advanced((bits.start / 8).into()), bytes, skipped }
    }
}

fn range_of_field(emit: &Emitter<'_>, id: FieldId) -> Integer {
    let field = &emit.types.fields[id];
    Integer { bits: field.bits.expect("a bit-field").width, signed: emit.source.is_signed(field.ty) }
}

fn load_bit_field(emit: &mut Emitter<'_>, run: Place, field: FieldId) -> Number {
    let extent = Extent::of(emit, run, field);
    let raw = Number::zero(emit, extent.bytes.div_ceil(LIMB_BYTES), false);
    let first = emit.address(extent.first);
    copy_bytes(emit, raw.address, first, extent.bytes, run.volatile);

    let range = range_of_field(emit, field);
    let skipped = emit.code.int(LIMB, extent.skipped.into());
    raw.window(emit, skipped, limb_count(range)).wrapped(&mut emit.code, range)
}

pub fn store_bit_field(emit: &mut Emitter<'_>, run: Place, field: FieldId, value: Rvalue) {
    let extent = Extent::of(emit, run, field);
    let skipped = emit.code.int(LIMB, extent.skipped.into());
    let number = Number::of(emit, value, emit.types.fields[field].ty);
    let raw = number.shifted_left(emit, skipped, extent.bytes.div_ceil(LIMB_BYTES));

    // The first and the last byte may hold bits of the neighbours.
    let bits_in_last = (extent.skipped + u32::from(range_of_field(emit, field).bits) - 1) % 8 + 1;
    let below = !(u8::MAX << extent.skipped);
    let above = u8::MAX.unbounded_shl(bits_in_last);
    for (offset, mask) in [(0, below), (u64::from(extent.bytes) - 1, above)] {
        if mask != 0 {
            keep_bits(emit, extent.first.advanced(offset), Place::untyped(raw.address).advanced(offset), mask);
        }
    }

    let first = emit.address(extent.first);
    copy_bytes(emit, first, raw.address, extent.bytes, run.volatile);
}

/// Copies the masked bits of the byte `old` into the byte `new`.
fn keep_bits(emit: &mut Emitter<'_>, old: Place, new: Place, mask: u8) {
    let old_byte = emit.load_bytes(old, ir::Type::I8);
    let kept = emit.code.with_immediate(Op::And, old_byte, mask.cast_signed().into());
    let new_byte = emit.load_bytes(new, ir::Type::I8);
    let own = emit.code.with_immediate(Op::And, new_byte, (!mask).cast_signed().into());
    let merged = emit.code.binary(Op::Or, kept, own);
    emit.store_bytes(new, merged);
}

/// What reading the field gives after `value` was stored in it.
pub fn cut(emit: &mut Emitter<'_>, field: FieldId, value: Rvalue) -> Rvalue {
    let ty = emit.types.fields[field].ty;
    let range = range_of_field(emit, field);
    Number::of(emit, value, ty).converted(emit, range).into_type(emit, ty)
}
