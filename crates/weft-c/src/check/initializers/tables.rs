//! The short way for the numbers in the initializer of a static object, which become bytes without ever being nodes.
//!
//! It takes a number, perhaps negated, whose conversion to the type of its part can draw no warning. After one such
//! element of an array, the others form a [`Table`], which moves the cursor only once, at its end.

use weft_base::limits;
use weft_pp::{Standard, Token, Warning};

use super::layer::Initializers;
use crate::check::objects::{Frame, Initialization, Shape, Span, UNBOUNDED};
use crate::literal::number::{self, Number, NumberType};
use crate::types::{FloatKind, Type, TypeKind};

/// An element of an initializer that is nothing but a number.
#[derive(Clone, Copy)]
pub struct LoneNumber {
    pub token: Token,
    pub is_negated: bool,
}

/// How a part holds a number.
#[derive(Clone, Copy)]
pub struct Encoding {
    kind: EncodingKind,
    size: u8,
}

#[derive(Clone, Copy)]
enum EncodingKind {
    Integer { max: u64, is_signed: bool },
    Float,
    Double,
}

/// Consecutive elements of an array.
pub struct Table {
    encoding: Encoding,
    /// The offset of the first one.
    start: u64,
    /// How many have been stored, and how many may be.
    length: u64,
    room: u64,
    ends_in_zero: bool,
}

impl Initializers<'_, '_> {
    /// Initializes the next part, and tells how that holds the number. None, with nothing done, if the number needs
    /// the rules for expressions.
    pub fn initialize_with_number(&mut self, init: &mut Initialization, number: LoneNumber) -> Option<Encoding> {
        init.stores.plain_bytes()?;
        let slot = init.cursor.next_in_frame(&self.core.unit.types)?;
        if slot.bit_field.is_some() || slot.is_reversed {
            return None;
        }
        let encoding = self.encoding_of(slot.ty)?;
        let bits = self.encode(number, encoding)?;

        let slot = self.claim_slot(init, slot, number.token.loc);
        init.given.ends_in_zero = bits == 0;
        self.note_value(init, slot, None, number.token.loc);
        if !slot.ty.is_error()
            && let Some(data) = init.stores.plain_bytes()
        {
            data.write_number(slot.offset, bits, encoding.size.into());
        }
        init.cursor.advance();
        Some(encoding)
    }

    /// The elements after the one that [`Self::initialize_with_number`] has just stored, if that is in an array.
    #[inline]
    pub fn begin_table(&self, init: &Initialization, encoding: Encoding) -> Option<Table> {
        let Frame { slot, shape: Shape::Array { stride, .. }, index, count, .. } = *init.cursor.top() else {
            return None;
        };
        let start = slot.offset + index * stride;
        let room = match count {
            // Each element of a deeply nested flexible array, or of one that is too large, may be an error.
            UNBOUNDED if init.cursor.depth() > 2 || init.cursor.extent() > limits::OBJECT_BYTES => return None,
            UNBOUNDED => limits::OBJECT_BYTES.checked_sub(start)? / stride,
            _ => count - index,
        };
        if !init.given.ends_before(u128::from(start) * 8) {
            return None;
        }
        Some(Table { encoding, start, length: 0, room, ends_in_zero: init.given.ends_in_zero })
    }

    /// False, with nothing done, if the table is full or the number needs the rules for expressions.
    #[inline]
    pub fn add_to_table(&self, init: &mut Initialization, table: &mut Table, number: LoneNumber) -> bool {
        if table.length < table.room
            && let Some(bits) = self.encode(number, table.encoding)
            && let Some(data) = init.stores.plain_bytes()
        {
            data.write_number(table.end(), bits, table.encoding.size.into());
            table.length += 1;
            table.ends_in_zero = bits == 0;
            return true;
        }
        false
    }

    pub fn end_table(&self, init: &mut Initialization, table: &Table) {
        if table.length == 0 {
            return;
        }
        let Frame { index, count, .. } = *init.cursor.top();
        init.cursor.move_to(index + table.length);
        if count == UNBOUNDED {
            init.cursor.grow_to(index + table.length, table.end());
        }

        init.given.ends_in_zero = table.ends_in_zero;
        if self.core.wants(Warning::OverrideInit) {
            let start = u128::from(table.start) * 8;
            let end = u128::from(table.end()) * 8;
            init.given.add(Span { start, end, has_effects: false });
        }
    }

    fn encoding_of(&self, ty: Type) -> Option<Encoding> {
        let types = &self.core.unit.types;
        match types.kind(ty) {
            TypeKind::Int(_) => {
                let integer = types.integer(ty).filter(|integer| integer.bits <= 64)?;
                let kind = EncodingKind::Integer { max: integer.max() as u64, is_signed: integer.signed };
                Some(Encoding { kind, size: (integer.bits / 8) as u8 })
            }
            TypeKind::Float(FloatKind::Float) => Some(Encoding { kind: EncodingKind::Float, size: 4 }),
            TypeKind::Float(FloatKind::Double) => Some(Encoding { kind: EncodingKind::Double, size: 8 }),
            _ => None,
        }
    }

    /// The bits of a number, unless reading or converting it could draw a warning.
    #[inline(always)]
    fn encode(&self, number: LoneNumber, encoding: Encoding) -> Option<u64> {
        let text = self.core.pp.spelling(number.token);
        let read = number::read(text, self.core.unit.types.layout, !self.core.since(Standard::C99));
        let Ok(Number { bits, ty, imaginary: false, warning: None }) = read else { return None };
        let bits = bits as u64;
        match ty {
            // The negation of an unsigned constant is not negative.
            NumberType::Int(kind) if number.is_negated && kind == kind.unsigned() => None,
            NumberType::Int(_) => encode_integer(bits, number.is_negated, encoding.kind),
            NumberType::Float(kind) => self.encode_float(bits, kind, number.is_negated, encoding),
            _ => None,
        }
    }

    fn encode_float(&self, bits: u64, kind: FloatKind, is_negated: bool, encoding: Encoding) -> Option<u64> {
        let magnitude = match (kind, encoding.kind) {
            (FloatKind::Float, EncodingKind::Float) | (FloatKind::Double, EncodingKind::Double) => bits,
            (FloatKind::Double, EncodingKind::Float)
                if !self.core.wants(Warning::FloatConversion) && !self.core.options.rounding_math =>
            {
                let narrowed = f64::from_bits(bits) as f32;
                if !narrowed.is_normal() && bits != 0 {
                    return None;
                }
                narrowed.to_bits().into()
            }
            _ => return None,
        };
        let sign_bit = 1 << (8 * encoding.size - 1);
        Some(if is_negated { magnitude | sign_bit } else { magnitude })
    }
}

impl Table {
    fn end(&self) -> u64 {
        self.start + self.length * u64::from(self.encoding.size)
    }
}

/// None unless the encoding holds the value exactly.
#[inline]
fn encode_integer(magnitude: u64, is_negated: bool, kind: EncodingKind) -> Option<u64> {
    let value = if is_negated { (magnitude as i64).wrapping_neg() } else { magnitude as i64 };
    match kind {
        EncodingKind::Integer { max, is_signed } if magnitude <= max && (is_signed || !is_negated) => {
            Some(value as u64)
        }
        EncodingKind::Float if magnitude <= 1 << f32::MANTISSA_DIGITS => Some((value as f32).to_bits().into()),
        EncodingKind::Double if magnitude <= 1 << f64::MANTISSA_DIGITS => Some((value as f64).to_bits()),
        _ => None,
    }
}
