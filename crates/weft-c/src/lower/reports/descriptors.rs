//! Types as libubsan reads them: two 16-bit numbers for the kind and the width, and then the name in quotes.

use weft_pp::{Interner, Name};

use crate::types::{ArrayLength, Type, TypeKind, Types};

const INTEGER: u16 = 0;
const FLOAT: u16 = 1;
const OTHER: u16 = 0xffff;

/// GCC names the type of an access as the program does, and any other without its typedef and its qualifiers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    AsWritten,
    Plain,
    /// The type of a narrow bit-field.
    Nameless,
}

pub fn describe(types: &Types, names: &Interner, ty: Type, spelling: Spelling) -> Vec<u8> {
    let bits = types.size(ty).unwrap_or(0).saturating_mul(8);
    let (kind, detail) = if let Some(integer) = types.integer(ty) {
        // The library reads no wider integer, so a wide one is shown as the nearest value of 128 bits.
        (INTEGER, (bits.clamp(1, 128).ilog2() as u16) << 1 | u16::from(integer.signed))
    } else if let Some(format) = types.float_format(ty) {
        (FLOAT, if format == weft_ir::Type::F80 { 80 } else { bits as u16 })
    } else {
        (OTHER, 0)
    };
    let name = format!("'{}'\0", name(types, names, ty, spelling));
    [&kind.to_le_bytes(), &detail.to_le_bytes(), name.as_bytes()].concat()
}

/// With the stars before the lengths, and an enumeration by its bare name.
fn name(types: &Types, names: &Interner, whole: Type, spelling: Spelling) -> String {
    if spelling == Spelling::Nameless {
        return "<unknown>".to_owned();
    }

    let mut ty = whole;
    let mut lengths = String::new();
    while let TypeKind::Array { element, length } = types.kind(ty) {
        lengths += &if let ArrayLength::Fixed(length) = length { format!("[{length}]") } else { "[*]".to_owned() };
        ty = element;
    }
    let mut stars = String::new();
    while let Some(pointee) = types.pointee(ty) {
        stars.push('*');
        ty = pointee;
    }

    let typedef = types.variant(ty).typedef.filter(|_| spelling == Spelling::AsWritten || !lengths.is_empty());
    let named = |tag: Option<Name>| typedef.map(|(name, _)| name).or(tag).map_or("<unknown>", |name| names.get(name));
    let mut text = match types.kind(ty) {
        TypeKind::Record(id) if types.records[id].is_union => format!("union {}", named(types.records[id].tag)),
        TypeKind::Record(id) => format!("struct {}", named(types.records[id].tag)),
        TypeKind::Enum(id) => named(types.enums[id].tag).to_owned(),
        TypeKind::Int(kind) if typedef.is_none() => kind.spelling().to_owned(),
        TypeKind::Float(kind) if typedef.is_none() => kind.spelling().to_owned(),
        TypeKind::Function(_) | TypeKind::Array { .. } => named(None).to_owned(),
        _ => types.spelling(ty.unqualified(), names),
    };
    if spelling == Spelling::AsWritten && !ty.qualifiers().is_empty() {
        text = format!("{} {text}", ty.qualifiers().spelling());
    }
    if ty == whole { text } else { format!("{text} {stars}{lengths}") }
}
