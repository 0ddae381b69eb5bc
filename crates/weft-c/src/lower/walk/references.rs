//! How an expression such as `p->rows[i].count` leads to its object, which decides the checks that it gets.
//!
//! As in GCC, members and subscripts of arrays belong to one *reference*. It starts at a declared object or at a
//! pointer, and only that pointer is tested for null and for alignment. A subscript is tested against its array.

use weft_ir::Sanitizers;

use crate::lower::source::Source;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::{ArrayLength, Type, TypeKind};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Load,
    Store,
    Address,
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub place: ExprId,
    pub purpose: Purpose,
    /// The place that it starts at.
    pub root: ExprId,
    /// The constant part of the distance from there.
    pub offset: i64,
    pub has_variable_subscript: bool,
    /// Some subscript is of an array whose length is not checked.
    pub has_open_subscript: bool,
    /// The pointer at the root has had its check, together with the last step to it.
    pub is_checked: bool,
}

impl Reference {
    pub fn new(source: &Source<'_>, place: ExprId, purpose: Purpose) -> Reference {
        let mut reference = Reference {
            place,
            purpose,
            root: place,
            offset: 0,
            has_variable_subscript: false,
            has_open_subscript: false,
            is_checked: false,
        };
        while let Some(whole) = enclosing(source, reference.root) {
            reference.add_part(source, whole);
            reference.root = whole;
        }
        reference
    }

    /// For the way from `whole` to the root so far.
    fn add_part(&mut self, source: &Source<'_>, whole: ExprId) {
        let part = &source.body[self.root];
        let bytes = match part.kind {
            ExprKind::Member { field, .. } => {
                self.has_variable_subscript |= source.types.fields[field].base.is_some();
                source.types.fields[field].offset
            }
            ExprKind::Part { imaginary: true, .. } => source.size(part.ty),
            ExprKind::Deref(sum) if let ExprKind::PointerAdd { index, .. } = source.body[sum].kind => {
                self.has_open_subscript |= checked_length(source, whole).is_none();
                let index = source.constant_bits(index).filter(|_| !source.has_varying_size(part.ty));
                self.has_variable_subscript |= index.is_none();
                (index.unwrap_or(0) as u64).wrapping_mul(source.size(part.ty))
            }
            _ => 0,
        };
        self.offset = self.offset.wrapping_add(bytes as i64);
    }

    /// The pointer that it starts at, unless it starts at a declared object.
    pub fn pointer(&self, source: &Source<'_>) -> Option<ExprId> {
        if let ExprKind::Deref(pointer) = source.body[self.root].kind { Some(pointer) } else { None }
    }

    /// Whether the reference passes this place on its way.
    pub fn passes(&self, source: &Source<'_>, place: ExprId) -> bool {
        std::iter::successors(Some(self.place), |&part| enclosing(source, part)).any(|part| part == place)
    }
}

/// The place that this one is a member or an element of, or that it is `*&` of.
fn enclosing(source: &Source<'_>, place: ExprId) -> Option<ExprId> {
    match source.body[place].kind {
        ExprKind::Member { base, .. } | ExprKind::Part { base, .. } => Some(base),
        ExprKind::Deref(pointer) => match source.body[pointer].kind {
            ExprKind::AddressOf(object) => {
                let is_whole = source.types.kind(source.body[object].ty) == source.types.kind(source.body[place].ty);
                (is_whole || is_decay(source, pointer, object)).then_some(object)
            }
            _ => subscripted_array(source, pointer),
        },
        _ => None,
    }
}

/// Whether `address`, which is `&object`, points to the first element of that array or vector.
fn is_decay(source: &Source<'_>, address: ExprId, object: ExprId) -> bool {
    let types = source.types;
    let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = types.kind(source.body[object].ty)
    else {
        return false;
    };
    types.pointee(source.body[address].ty).is_some_and(|pointee| types.kind(pointee) == types.kind(element))
}

/// The array, if the sum is written `array[index]`.
pub fn subscripted_array(source: &Source<'_>, sum: ExprId) -> Option<ExprId> {
    let body = source.body;
    let ExprKind::PointerAdd { pointer, .. } = body[sum].kind else { return None };
    let ExprKind::AddressOf(array) = body[pointer].kind else { return None };
    let is_plain = body.flagged(sum, ExprFlags::SUBSCRIPT) && !body.flagged(pointer, ExprFlags::CAST);
    (is_plain && is_decay(source, pointer, array)).then_some(array)
}

/// The length that subscripts of the array are checked against.
pub fn checked_length(source: &Source<'_>, array: ExprId) -> Option<ArrayLength> {
    let sanitization = source.options.sanitization;
    let length = match source.types.kind(source.body[array].ty) {
        _ if !sanitization.has(Sanitizers::BOUNDS) => return None,
        TypeKind::Array { length: length @ (ArrayLength::Fixed(1..) | ArrayLength::Variable(_)), .. } => length,
        TypeKind::Vector { lanes, .. } => return Some(ArrayLength::Fixed(lanes.into())),
        _ => return None,
    };
    if sanitization.has(Sanitizers::BOUNDS_STRICT) || !may_run_on(source, array) { Some(length) } else { None }
}

/// Whether an array ends a structure that a pointer leads to, which programs allocate with room to spare.
fn may_run_on(source: &Source<'_>, array: ExprId) -> bool {
    let mut place = array;
    while let ExprKind::Member { base, field } = source.body[place].kind {
        let record = &source.types.records[source.types.fields[field].record];
        if !record.is_union && record.fields().next_back() != Some(field) {
            return false;
        }
        place = base;
    }
    let root = std::iter::successors(Some(place), |&part| enclosing(source, part)).last().unwrap_or(place);
    place != array && matches!(source.body[root].kind, ExprKind::Deref(_))
}

/// The type in which the program wrote an index, as far as a report should tell.
pub fn index_type(source: &Source<'_>, index: ExprId) -> Type {
    match source.body[index].kind {
        ExprKind::Convert(written) if !source.is_signed(source.body[written].ty) => Type::ULONG,
        _ => Type::LONG,
    }
}
