//! Reading and writing bit-fields.
//!
//! A run of bit-fields is divided into aligned *windows*, each as wide as the run allows, and a field is reached
//! through the windows that it touches. Neighbours so share their accesses, which lets the optimizer merge them and the
//! processor forward them. Nothing outside the run is touched: another thread may own it.

use smallvec::SmallVec;
use weft_ir::{self as ir, Op, Value};

use super::context::Lowerer;
use super::value::{Place, integer_of_size};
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

/// A `strict` access is as wide as the declared type, where the run has room for that.
fn slices(field: &Field, declared_size: u64, strict: bool) -> SmallVec<[Slice; 2]> {
    let bits = bits_of(field);
    let run = field.offset..field.offset + u64::from(bits.run_bytes);
    let (start, width) = (field.offset * 8 + u64::from(bits.start), u64::from(bits.width));
    let is_whole_integer = width >= 8 && width.is_power_of_two() && start.is_multiple_of(width);
    let widest = if strict {
        declared_size.min(8)
    } else if is_whole_integer {
        (width / 8).min(8)
    } else {
        declared_size.clamp(4, 8)
    };
    let mut slices = SmallVec::new();
    let mut next = start;
    while next < start + width {
        let window_of = |size: u64| next / 8 / size * size..(next / 8 / size + 1) * size;
        let mut windows = [8, 4, 2].into_iter().filter(|&size| size <= widest).map(window_of);
        let window = windows.find(|it| run.start <= it.start && it.end <= run.end).unwrap_or(window_of(1));
        let end = (window.end * 8).min(start + width);
        slices.push(Slice {
            offset: window.start - run.start,
            window: integer_of_size(window.end - window.start),
            in_window: (next - window.start * 8) as u32,
            in_field: (next - start) as u32,
            width: (end - next) as u32,
        });
        next = end;
    }
    slices
}

impl Lowerer<'_> {
    pub(super) fn load_bit_field(&mut self, run: Place, id: FieldId, ty: Type) -> Value {
        let field = &self.types.fields[id];
        let (result, width) = (self.scalar_type(ty), u32::from(bits_of(field).width));
        let mut value = None;
        for slice in slices(field, self.size(field.ty), run.volatile && self.options.strict_volatile_bit_fields) {
            let signed = slice.in_field + slice.width == width && self.is_signed(field.ty);
            let window = self.load_bytes(run.advanced(slice.offset), slice.window);
            let part = self.extract(window, &slice, signed);
            let part = self.code.resize(part, result, signed);
            let part = self.code.shifted(Op::Shl, part, slice.in_field);
            value = Some(value.map_or(part, |lower| self.code.binary(Op::Or, lower, part)));
        }
        value.expect("a named bit-field has a width")
    }

    fn extract(&mut self, window: Value, slice: &Slice, signed: bool) -> Value {
        if slice.width == slice.window.bits() {
            return window;
        }
        let wide = self.code.resize(window, slice.working_type(), false);
        let (bits, top) = (slice.working_type().bits(), slice.in_window + slice.width);
        if signed {
            let raised = self.code.shifted(Op::Shl, wide, bits - top);
            return self.code.shifted(Op::AShr, raised, bits - slice.width);
        }
        let lowered = self.code.shifted(Op::LShr, wide, slice.in_window);
        if top == slice.window.bits() { lowered } else { self.code.wrap(lowered, slice.width, false) }
    }

    pub(super) fn store_bit_field(&mut self, run: Place, id: FieldId, value: Value) {
        let field = &self.types.fields[id];
        for slice in slices(field, self.size(field.ty), run.volatile && self.options.strict_volatile_bit_fields) {
            let place = run.advanced(slice.offset);
            let mut part = self.code.shifted(Op::LShr, value, slice.in_field);
            if slice.width < slice.window.bits() {
                let working = slice.working_type();
                part = self.code.resize(part, working, false);
                part = self.code.wrap(part, slice.width, false);
                part = self.code.shifted(Op::Shl, part, slice.in_window);
                let old = self.load_bytes(place, slice.window);
                let old = self.code.resize(old, working, false);
                let others = self.code.constant(working, !(((1 << slice.width) - 1) << slice.in_window));
                let kept = self.code.binary(Op::And, old, others);
                part = self.code.binary(Op::Or, kept, part);
            }
            let window = self.code.resize(part, slice.window, false);
            self.store_bytes(place, window);
        }
    }

    /// What reading the field gives after `value` was stored in it.
    pub(super) fn cut_to_bit_field(&mut self, id: FieldId, value: Value) -> Value {
        let field = &self.types.fields[id];
        let signed = self.is_signed(field.ty);
        self.code.wrap(value, bits_of(field).width.into(), signed)
    }
}
