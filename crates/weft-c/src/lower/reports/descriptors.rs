//! Types as libubsan reads them: two 16-bit numbers for the kind and the width, and then the name in quotes.

use weft_pp::Interner;

use crate::types::{ArrayLength, Type, TypeKind, Types};

const INTEGER: u16 = 0;
const FLOAT: u16 = 1;
const OTHER: u16 = 0xffff;

pub fn describe(types: &Types, names: &Interner, ty: Type) -> Vec<u8> {
    let bits = types.size(ty).unwrap_or(0).saturating_mul(8);
    let (kind, detail) = if let Some(integer) = types.integer(ty) {
        (INTEGER, (bits.max(1).ilog2() as u16) << 1 | u16::from(integer.signed))
    } else if let Some(format) = types.float_format(ty) {
        (FLOAT, if format == weft_ir::Type::F80 { 80 } else { bits as u16 })
    } else {
        (OTHER, 0)
    };
    let name = format!("'{}'\0", name(types, names, ty));
    [&kind.to_le_bytes(), &detail.to_le_bytes(), name.as_bytes()].concat()
}

/// As GCC spells it here: without qualifiers, with the stars before the lengths, and an enumeration by its bare tag.
fn name(types: &Types, names: &Interner, mut ty: Type) -> String {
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

    let written_name = || types.variant(ty).typedef.map(|(name, _)| name);
    let text_of = |name: Option<_>| name.map_or("<unknown>", |name| names.get(name));
    let base = match types.kind(ty) {
        TypeKind::Record(id) => {
            let record = &types.records[id];
            format!("{} {}", if record.is_union { "union" } else { "struct" }, text_of(record.tag.or(written_name())))
        }
        TypeKind::Enum(id) => text_of(types.enums[id].tag.or(written_name())).to_owned(),
        TypeKind::Int(kind) => kind.spelling().to_owned(),
        TypeKind::Float(kind) => kind.spelling().to_owned(),
        TypeKind::Function(_) | TypeKind::Array { .. } => "<unknown>".to_owned(),
        _ => types.spelling(ty.unqualified(), names),
    };
    if stars.is_empty() && lengths.is_empty() { base } else { format!("{base} {stars}{lengths}") }
}
