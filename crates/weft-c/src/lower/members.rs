//! Which member of a structure a pointer visibly points into, and where that member ends.

use super::source::Source;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::TypeKind;

/// The part of a member that lies at and after a pointer.
pub struct Room {
    pub member: ExprId,
    pub bytes: u64,
}

/// Looks through casts and constant steps.
pub fn room_in_member(source: &Source<'_>, mut pointer: ExprId) -> Option<Room> {
    let Source { body, types, .. } = *source;
    let mut offset = 0_u64;
    let member = loop {
        let expr = &body[pointer];
        pointer = match expr.kind {
            ExprKind::AddressOf(place) => match body[place].kind {
                ExprKind::Deref(inner) if !source.is_array(body[place].ty) => inner,
                _ => break place,
            },
            ExprKind::Convert(operand) if types.pointee(body[operand].ty).is_some() => operand,
            ExprKind::PointerAdd { pointer, index, subtract: false } => {
                let index = u64::try_from(source.constant_bits(index)?).ok()?;
                let element_size = types.size(types.pointee(expr.ty)?)?;
                offset = offset.checked_add(index.checked_mul(element_size)?)?;
                pointer
            }
            _ => return None,
        };
    };

    if !matches!(body[member].kind, ExprKind::Member { .. }) {
        return None;
    }
    Some(Room { member, bytes: size_of_member(source, member)?.saturating_sub(offset) })
}

/// None if programs may let the member run on.
pub fn size_of_member(source: &Source<'_>, member: ExprId) -> Option<u64> {
    let size = source.types.size(source.body[member].ty)?;
    if size == 0 || may_be_flexible(source, member) { None } else { Some(size) }
}

/// Whether a member ends an object behind a pointer, where programs let arrays of any length run on.
pub fn may_be_flexible(source: &Source<'_>, mut place: ExprId) -> bool {
    while let ExprKind::Member { base, field } = source.body[place].kind {
        let record = &source.types.records[source.types.fields[field].record];
        if !record.is_union && record.fields().next_back() != Some(field) {
            return false;
        }
        place = base;
    }
    matches!(source.body[place].kind, ExprKind::Deref(_) | ExprKind::Global(_))
}

/// Whether a place is a member of a structure that has another after it.
pub fn is_interior(source: &Source<'_>, place: ExprId) -> bool {
    let ExprKind::Member { field, .. } = source.body[place].kind else { return false };
    let record = &source.types.records[source.types.fields[field].record];
    !record.is_union && record.fields().next_back() != Some(field)
}

/// The size of the array of characters that a pointer is the start of, unless it is constant or may run on.
pub fn character_array(source: &Source<'_>, mut pointer: ExprId) -> Option<u64> {
    let Source { body, types, .. } = *source;
    while let ExprKind::Convert(inner) = body[pointer].kind {
        pointer = inner;
    }
    let ExprKind::AddressOf(array) = body[pointer].kind else { return None };
    let TypeKind::Array { element, .. } = types.kind(body[array].ty) else { return None };

    match body[array].kind {
        _ if types.size(element) != Some(1) => None,
        ExprKind::Member { .. } => size_of_member(source, array),
        ExprKind::Local(_) | ExprKind::Global(_) if !element.is_const() => types.size(body[array].ty),
        _ => None,
    }
}

pub fn is_member_array(source: &Source<'_>, place: ExprId) -> bool {
    let expr = &source.body[place];
    matches!(expr.kind, ExprKind::Member { .. }) && source.is_array(expr.ty)
}

/// The address of a place such as `s->a[i]` or `s->a[i][j]`.
pub fn element_of_member(source: &Source<'_>, place: ExprId) -> Option<ExprId> {
    let ExprKind::Deref(element) = source.body[place].kind else { return None };
    let ExprKind::PointerAdd { pointer, subtract: false, .. } = source.body[element].kind else { return None };
    let ExprKind::AddressOf(array) = source.body[pointer].kind else { return None };

    let is_in_member = is_member_array(source, array) || element_of_member(source, array).is_some();
    if is_in_member { Some(element) } else { None }
}

/// For the `element` at `s->a[i][j]`, the size of `s->a[i]`, to which `pointer` leads.
pub fn size_of_row(source: &Source<'_>, element: ExprId, pointer: ExprId) -> Option<u64> {
    let body = source.body;
    let ExprKind::AddressOf(row) = body[pointer].kind else { return None };
    let is_row = matches!(body[row].kind, ExprKind::Deref(_)) && source.is_array(body[row].ty);
    if !is_row || !body[element].flags.contains(ExprFlags::SUBSCRIPT) {
        return None;
    }
    source.types.size(body[row].ty).filter(|&size| size > 0)
}

pub fn points_to_bytes(source: &Source<'_>, pointer: ExprId) -> bool {
    let types = source.types;
    let Some(pointee) = types.pointee(source.body[pointer].ty) else { return false };
    types.is_void(pointee) || types.size(pointee) == Some(1)
}
