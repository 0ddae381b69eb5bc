//! Dividing slots into pieces that no access straddles.

use super::survey::Field;
use crate::vector_parts::is_part;
use cranelift_entity::EntityRef;
use std::ops::Range;
use weft_ir::{Slot, Type};

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub slot: Slot,
    pub offset: u64,
    pub end: u64,
    /// What holds it as a value: an integer, unless all accesses are of the whole or of lanes of a vector.
    /// None if nothing can.
    pub ty: Option<Type>,
    /// Whether some access is of a part only.
    is_divided: bool,
}

pub struct Pieces {
    /// Sorted by slot and offset.
    pub all: Vec<Piece>,
    /// By slot: where its pieces start.
    starts: Vec<u32>,
}

impl Piece {
    fn of(field: Field) -> Piece {
        Piece { slot: field.slot, offset: field.offset, end: field.end(), ty: Some(field.ty), is_divided: false }
    }

    fn size(&self) -> u64 {
        self.end - self.offset
    }

    fn coincides_with(&self, field: Field) -> bool {
        self.offset == field.offset && self.end == field.end()
    }

    /// Takes in a field that begins within it.
    fn absorb(&mut self, field: Field) {
        self.is_divided |= !self.coincides_with(field);
        self.end = self.end.max(field.end());
        self.ty = self.ty.and_then(|ty| self.common_type(ty, field));
    }

    /// What holds the piece, given that `ty` did before it took in the field.
    fn common_type(&self, ty: Type, field: Field) -> Option<Type> {
        if !self.is_divided && ty == field.ty || is_part(ty, field.offset - self.offset, field.ty) {
            return Some(ty);
        }
        // The accesses so far began here too, so each is a part of this vector if the widest is.
        if self.coincides_with(field) && is_part(field.ty, 0, ty) {
            return Some(field.ty);
        }

        let fills_its_bytes = |ty: Type| ty.bits().is_power_of_two() && ty.bits() >= 8;
        if !fills_its_bytes(ty) || !fills_its_bytes(field.ty) {
            return None;
        }
        // Integer accesses to a float or a pointer are mostly copies, which do not mind the type.
        if !self.is_divided && ty.bytes() == field.ty.bytes() {
            return Some(if ty.is_int() { field.ty } else { ty });
        }
        if self.size() > Type::I128.bytes().into() {
            return None;
        }
        Type::try_int((self.size() as u32 * 8).next_power_of_two())
    }
}

impl Pieces {
    pub fn new(slot_count: usize, fields: impl Iterator<Item = Field>) -> Pieces {
        let mut all: Vec<Piece> = Vec::new();
        for field in sorted(slot_count, fields) {
            match all.last_mut() {
                Some(last) if last.slot == field.slot && field.offset < last.end => last.absorb(field),
                _ => all.push(Piece::of(field)),
            }
        }

        let mut starts = vec![0; slot_count + 1];
        for piece in &mut all {
            // A piece that stays in memory after all is accessed whole, and must not reach its neighbours.
            piece.ty = piece.ty.filter(|ty| u64::from(ty.bytes()) == piece.size());
            starts[piece.slot.index() + 1] += 1;
        }
        for index in 0..slot_count {
            starts[index + 1] += starts[index];
        }
        Pieces { all, starts }
    }

    /// The numbers of a slot's pieces.
    #[inline]
    pub fn of(&self, slot: Slot) -> Range<usize> {
        self.starts[slot.index()] as usize..self.starts[slot.index() + 1] as usize
    }

    /// The numbers of the slot's pieces that end after `offset`.
    #[inline]
    pub fn after(&self, slot: Slot, offset: u64) -> Range<usize> {
        let all = self.of(slot);
        all.start + self.all[all.clone()].partition_point(|piece| piece.end <= offset)..all.end
    }
}

/// The fields that have bytes. Most accesses repeat the one before them in their slot, and need not be sorted.
fn sorted(slot_count: usize, fields: impl Iterator<Item = Field>) -> Vec<Field> {
    let mut last: Vec<Option<Field>> = vec![None; slot_count];
    let mut sorted = Vec::new();
    for field in fields {
        if field.ty != Type::VOID && last[field.slot.index()] != Some(field) {
            last[field.slot.index()] = Some(field);
            sorted.push(field);
        }
    }
    sorted.sort_unstable();
    sorted
}
