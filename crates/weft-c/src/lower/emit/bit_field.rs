//! Reading and writing bit-fields.
//!
//! A run of bit-fields is divided into aligned *windows*, each as wide as the run allows, and a field is reached
//! through the windows that it touches. Neighbours so share their accesses, which lets the optimizer merge them and the
//! processor forward them. Nothing outside the run is touched: another thread may own it.
//!
//! Under the reverse storage order a window is a big-endian number, and fields fill it from the top.

use std::ops::Range;

use smallvec::SmallVec;
use weft_ir::{self as ir, Op, Value};

use super::emitter::Emitter;
use super::reversed;
use crate::lower::code::Code;
use crate::lower::source::Source;
use crate::lower::value::{Place, integer_of_size};
use crate::types::{BitField, Field, FieldId, Type};

/// The bits of a field that lie in one window.
struct Slice {
    /// In bytes from the start of the run.
    offset: u64,
    window: ir::Type,
    /// The lowest bit's number in the window, and in the field.
    in_window: u32,
    in_field: u32,
    width: u32,
}

impl Slice {
    /// Narrow windows are worked on as 32 bits.
    fn working_type(&self) -> ir::Type {
        self.window.max(ir::Type::I32)
    }
}

fn bits_of(field: &Field) -> BitField {
    field.bits.expect("a bit-field")
}

/// Divides a field among its windows, in the order of their addresses.
fn slices(source: &Source<'_>, field: &Field, place: Place) -> SmallVec<[Slice; 2]> {
    let bits = bits_of(field);
    let run = field.offset..field.offset + u64::from(bits.run_bytes);
    let start = field.offset * 8 + u64::from(bits.start);
    let width = u64::from(bits.width);

    let declared_size = source.size(field.ty);
    let is_whole_integer = width >= 8 && width.is_power_of_two() && start.is_multiple_of(width);
    let widest = if place.volatile && source.options.strict_volatile_bit_fields {
        declared_size.min(8)
    } else if is_whole_integer {
        (width / 8).min(8)
    } else {
        declared_size.clamp(4, 8)
    };

    let mut slices = SmallVec::new();
    let mut next = start;
    while next < start + width {
        let window = window_around(next / 8, &run, widest);
        let end = (window.end * 8).min(start + width);
        let in_window = if place.is_reversed { window.end * 8 - end } else { next - window.start * 8 };
        let in_field = if place.is_reversed { start + width - end } else { next - start };
        slices.push(Slice {
            offset: window.start - run.start,
            window: integer_of_size(window.end - window.start),
            in_window: in_window as u32,
            in_field: in_field as u32,
            width: (end - next) as u32,
        });
        next = end;
    }
    slices
}

/// The largest aligned bytes of the run, up to `widest`, that include this one.
fn window_around(byte: u64, run: &Range<u64>, widest: u64) -> Range<u64> {
    for size in [8, 4, 2] {
        let start = byte / size * size;
        if size <= widest && run.start <= start && start + size <= run.end {
            return start..start + size;
        }
    }
    byte..byte + 1
}

pub fn load(emit: &mut Emitter<'_>, run: Place, id: FieldId, ty: Type) -> Value {
    let field = &emit.types.fields[id];
    let result = emit.source.scalar_type(ty);
    let width = u32::from(bits_of(field).width);

    let mut value = None;
    for slice in slices(&emit.source, field, run) {
        let holds_sign = slice.in_field + slice.width == width && emit.source.is_signed(field.ty);
        let window = reversed::load(emit, run.advanced(slice.offset), slice.window);
        let part = extract(&mut emit.code, window, &slice, holds_sign);
        let part = emit.code.resize(part, result, holds_sign);
        let part = emit.code.shifted(Op::Shl, part, slice.in_field);
        value = Some(value.map_or(part, |others| emit.code.binary(Op::Or, others, part)));
    }
    value.expect("a named bit-field has a width")
}

fn extract(code: &mut Code<'_>, window: Value, slice: &Slice, signed: bool) -> Value {
    if slice.width == slice.window.bits() {
        return window;
    }

    let wide = code.resize(window, slice.working_type(), false);
    let bits = slice.working_type().bits();
    let top = slice.in_window + slice.width;
    if signed {
        let raised = code.shifted(Op::Shl, wide, bits - top);
        return code.shifted(Op::AShr, raised, bits - slice.width);
    }

    let lowered = code.shifted(Op::LShr, wide, slice.in_window);
    if top == slice.window.bits() { lowered } else { code.wrap(lowered, slice.width, false) }
}

pub fn store(emit: &mut Emitter<'_>, run: Place, id: FieldId, value: Value) {
    for slice in slices(&emit.source, &emit.types.fields[id], run) {
        let place = run.advanced(slice.offset);
        let mut part = emit.code.shifted(Op::LShr, value, slice.in_field);
        if slice.width < slice.window.bits() {
            part = merge_with_neighbours(emit, place, &slice, part);
        }
        let window = emit.code.resize(part, slice.window, false);
        reversed::store(emit, place, window);
    }
}

/// The window at `place`, with the low bits of `part` in place of the slice.
fn merge_with_neighbours(emit: &mut Emitter<'_>, place: Place, slice: &Slice, part: Value) -> Value {
    let working = slice.working_type();
    let part = emit.code.resize(part, working, false);
    let part = emit.code.wrap(part, slice.width, false);
    let part = emit.code.shifted(Op::Shl, part, slice.in_window);

    let old = reversed::load(emit, place, slice.window);
    let old = emit.code.resize(old, working, false);
    let others = emit.code.constant(working, !(((1 << slice.width) - 1) << slice.in_window));
    let kept = emit.code.binary(Op::And, old, others);
    emit.code.binary(Op::Or, kept, part)
}

/// What reading the field gives after `value` was stored in it.
pub fn cut(emit: &mut Emitter<'_>, id: FieldId, value: Value) -> Value {
    let field = &emit.types.fields[id];
    emit.code.wrap(value, bits_of(field).width.into(), emit.source.is_signed(field.ty))
}
