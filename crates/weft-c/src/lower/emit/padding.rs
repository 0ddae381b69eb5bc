//! `__builtin_clear_padding`: zeros in the bits of an object that belong to no value.
//!
//! Arrays become loops. In a union a bit is padding only if it is in every member, so there all members are listed.

use std::ops::Range;

use weft_ir::{self as ir, Access, Op, Promises};

use super::emitter::Emitter;
use crate::lower::value::Place;
use crate::types::{Field, Record, Type, TypeKind, Types};

/// The largest union whose members are listed, in bytes.
const LARGEST_UNION: u64 = 1 << 20;

/// Bits, counted from the start of an object.
type Bits = Range<u128>;

pub fn clear(emit: &mut Emitter<'_>, object: Place, ty: Type) {
    let types = emit.types;
    if !has_padding(types, ty) {
        return;
    }

    match types.kind(ty) {
        TypeKind::Array { .. } => clear_elements(emit, object, ty),
        TypeKind::Record(_) if types.has_variable_size(ty) => {
            emit.error("'__builtin_clear_padding' for variable length aggregates is not supported");
        }
        TypeKind::Record(id) if !types.records[id].is_union => clear_structure(emit, object, &types.records[id]),
        _ if emit.source.size(ty) > LARGEST_UNION => {
            emit.error("'__builtin_clear_padding' for a union of more than 1 MB is not supported");
        }
        _ => {
            let mut values = Vec::new();
            list_values(types, ty, 0, &mut values);
            clear_between(emit, object, values, bit_size(types, ty));
        }
    }
}

fn clear_structure(emit: &mut Emitter<'_>, object: Place, record: &Record) {
    let types = emit.types;
    for field in members(types, record).filter(|field| field.bits.is_none()) {
        if !types.is_complete(field.ty) {
            emit.error("a flexible array member does not have well defined padding bits for '__builtin_clear_padding'");
        }
        clear(emit, object.advanced(field.offset), field.ty);
    }
    let mut extents = Vec::new();
    for field in members(types, record) {
        list_extent(types, record, field, 0, &mut extents);
    }
    clear_between(emit, object, extents, u128::from(record.size) * 8);
}

fn clear_elements(emit: &mut Emitter<'_>, array: Place, ty: Type) {
    let element = emit.types.innermost(ty);
    let start = emit.address(array);
    let size = emit.size_value(ty);
    let counter = Place::untyped(emit.code.slot(8, 8));
    let zero = emit.code.int(ir::Type::I64, 0);
    emit.store_bytes(counter, zero);

    let header = emit.code.add_block();
    let done = emit.code.add_block();
    emit.code.open(header);
    let offset = emit.load_bytes(counter, ir::Type::I64);
    let is_done = emit.code.binary(Op::Eq, offset, size);
    emit.code.exit_if(is_done, done.into(), None);

    let base = emit.code.promising(Op::PtrAdd, Promises::IN_RANGE, start, offset);
    clear(emit, Place { base, offset: 0, ..array }, element);
    let next = emit.code.with_immediate(Op::Add, offset, emit.source.size(element) as i64);
    emit.store_bytes(counter, next);
    emit.code.jump(header, &[]);
    emit.code.enter(done);
}

/// Clears the bits up to `end` that are in none of the ranges, which may overlap.
fn clear_between(emit: &mut Emitter<'_>, object: Place, mut kept: Vec<Bits>, end: u128) {
    kept.sort_unstable_by_key(|bits| bits.start);
    let mut next = 0;
    for bits in kept {
        clear_bits(emit, object, next..bits.start);
        next = next.max(bits.end);
    }
    clear_bits(emit, object, next..end);
}

fn clear_bits(emit: &mut Emitter<'_>, object: Place, mut bits: Bits) {
    while !bits.is_empty() {
        let place = object.advanced((bits.start / 8) as u64);
        let skipped = bits.start % 8;
        let length = bits.end - bits.start;
        if skipped == 0 && length >= 8 {
            let address = emit.address(place);
            let zero = emit.code.int(ir::Type::I8, 0);
            let size = emit.code.int(ir::Type::I64, (length / 8) as i64);
            emit.code.block_operation(Op::MemSet, address, zero, size, Access::PLAIN);
            bits.start += length / 8 * 8;
        } else {
            let width = length.min(8 - skipped);
            let padding = ((1 << width) - 1) << skipped;
            let old = emit.load_bytes(place, ir::Type::I8);
            let new = emit.code.with_immediate(Op::And, old, !padding);
            emit.store_bytes(place, new);
            bits.start += width;
        }
    }
}

/// False only if every bit belongs to a value.
fn has_padding(types: &Types, ty: Type) -> bool {
    let element = types.innermost(ty);
    let Some(record) = types.record(element) else {
        let part = types.real_part(element);
        return value_bits(types, part) < bit_size(types, part);
    };
    if record.varying_size.is_some() {
        return true;
    }

    let mut filled = 0;
    for field in members(types, record) {
        if !types.is_complete(field.ty) || has_padding(types, field.ty) {
            return true;
        }
        let bits = extent(types, field);
        filled = if record.is_union { filled.max(bits.end) } else { filled + bits.end - bits.start };
    }
    filled < bit_size(types, element)
}

/// Adds the bits that belong to values, for an object that begins at the bit `start`.
fn list_values(types: &Types, ty: Type, start: u128, values: &mut Vec<Bits>) {
    let size = bit_size(types, ty);
    if size == 0 || !has_padding(types, ty) {
        return values.push(start..start + size);
    }

    match types.kind(ty) {
        TypeKind::Array { element: part, .. } | TypeKind::Complex(part) => {
            let step = bit_size(types, part);
            for index in 0..size / step {
                list_values(types, part, start + index * step, values);
            }
        }
        TypeKind::Record(id) => {
            for field in members(types, &types.records[id]) {
                if field.bits.is_some() {
                    list_extent(types, &types.records[id], field, start, values);
                } else {
                    list_values(types, field.ty, start + extent(types, field).start, values);
                }
            }
        }
        _ => values.push(start..start + value_bits(types, ty)),
    }
}

/// How many of a scalar's low bits belong to its value.
fn value_bits(types: &Types, ty: Type) -> u128 {
    match types.kind(ty) {
        TypeKind::Float(kind) => types.format(kind).bits().into(),
        TypeKind::BitInt(integer) => integer.bits.into(),
        _ => bit_size(types, ty),
    }
}

fn members<'a>(types: &'a Types, record: &Record) -> impl Iterator<Item = &'a Field> + use<'a> {
    record.fields().map(|field| &types.fields[field]).filter(|field| !field.is_padding())
}

/// Adds the bits that a member covers, for a record that begins at the bit `start`.
fn list_extent(types: &Types, record: &Record, field: &Field, start: u128, extents: &mut Vec<Bits>) {
    if let Some(bits) = field.bits.filter(|_| record.is_reversed) {
        let run = start + u128::from(field.offset) * 8;
        extents.extend(bits.reversed_pieces().map(|piece| run + u128::from(piece.start)..run + u128::from(piece.end)));
    } else {
        let bits = extent(types, field);
        extents.push(start + bits.start..start + bits.end);
    }
}

fn extent(types: &Types, field: &Field) -> Bits {
    let start = u128::from(field.offset) * 8 + field.bits.map_or(0, |bits| bits.start.into());
    start..start + field.bits.map_or(bit_size(types, field.ty), |bits| bits.width.into())
}

fn bit_size(types: &Types, ty: Type) -> u128 {
    u128::from(types.size(ty).unwrap_or(0)) * 8
}
