//! A place as the source wrote it, for the messages of warnings.

use std::fmt::Write;

use weft_ir::demand::Spelling;
use weft_ir::outline::Outline;
use weft_pp::Name;

use crate::lower::source::Source;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::FieldId;

/// The nodes of a place that are spelled out. What lies deeper becomes `...`.
const SPELLED_DEPTH: u32 = 10;

/// Adds to the text of an outline whatever `write` spells.
pub fn spell(source: &Source<'_>, outline: &mut Outline, write: impl FnOnce(&mut Speller<'_, '_>)) -> Spelling {
    let start = outline.text.len() as u32;
    write(&mut Speller { source, text: &mut outline.text });
    Spelling { start, end: outline.text.len() as u32 }
}

/// Appends to a text.
pub struct Speller<'s, 'a> {
    pub source: &'s Source<'a>,
    pub text: &'s mut String,
}

impl Speller<'_, '_> {
    pub fn name(&mut self, name: Option<Name>) {
        self.text.push_str(name.map_or("...", |name| self.source.names.get(name)));
    }

    pub fn place(&mut self, place: ExprId) {
        self.expression(place, SPELLED_DEPTH);
    }

    fn expression(&mut self, id: ExprId, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return self.text.push_str("...") };
        let body = self.source.body;
        match body[id].kind {
            ExprKind::Local(local) => self.name(body[local].name),
            ExprKind::Global(global) => self.name(self.source.unit.globals[global].name),
            ExprKind::String(_) => self.text.push_str("\"...\""),
            ExprKind::Load(inner) | ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => {
                self.expression(inner, depth)
            }
            ExprKind::Constant(bits) if let Some(range) = self.source.types.wide_integer(body[id].ty) => {
                self.text.push_str(&self.source.types.numbers.exact(bits.get(), range).to_string());
            }
            ExprKind::Constant(bits) => write!(self.text, "{}", bits.get() as i128).expect("a string takes any text"),
            ExprKind::Binary { op, left, right } => {
                self.operand(left, depth);
                self.text.extend([" ", op.spelling(), " "]);
                self.operand(right, depth);
            }
            ExprKind::Member { base, field } => self.member(base, field, depth),
            ExprKind::Deref(pointer) => self.pointee(pointer, depth),
            _ => self.text.push_str("..."),
        }
    }

    fn operand(&mut self, id: ExprId, depth: u32) {
        let expr = &self.source.body[id];
        if expr.flags.contains(ExprFlags::PARENTHESIZED) && matches!(expr.kind, ExprKind::Binary { .. }) {
            self.text.push_str("(...)");
        } else {
            self.expression(id, depth);
        }
    }

    fn member(&mut self, mut base: ExprId, field: FieldId, depth: u32) {
        let Source { body, types, .. } = *self.source;
        // The source does not name anonymous members.
        while let ExprKind::Member { base: outer, field } = body[base].kind
            && types.fields[field].name.is_none()
        {
            base = outer;
        }

        match body[base].kind {
            ExprKind::Deref(pointer) if self.as_subscript(pointer).is_none() => {
                self.expression(pointer, depth);
                self.text.push_str("->");
            }
            _ => {
                self.expression(base, depth);
                self.text.push('.');
            }
        }
        self.name(types.fields[field].name);
    }

    fn pointee(&mut self, pointer: ExprId, depth: u32) {
        if let Some((array, index)) = self.as_subscript(pointer) {
            self.expression(array, depth);
            self.text.push('[');
            self.expression(index, depth);
            self.text.push(']');
        } else {
            self.text.push('*');
            self.expression(pointer, depth);
        }
    }

    /// The array and the index.
    fn as_subscript(&self, address: ExprId) -> Option<(ExprId, ExprId)> {
        match self.source.body[address].kind {
            ExprKind::PointerAdd { pointer, index, subtract: false } => Some((pointer, index)),
            _ => None,
        }
    }
}
