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
    fn absorb(&mut self, field: Field) {
        self.is_divided |= (self.offset, self.end) != (field.offset, field.end());
        let is_same = !self.is_divided;
        self.end = self.end.max(field.end());
        let has_bits = |ty: Type| ty.bits().is_power_of_two() && ty.bits() >= 8;
        self.ty = match self.ty {
            Some(ty) if is_same && ty == field.ty => Some(ty),
            Some(ty) if !has_bits(ty) || !has_bits(field.ty) => None,
            Some(ty) if is_part(ty, field.offset - self.offset, field.ty) => Some(ty),
            // The accesses so far began here too, so each was a part of this vector.
            Some(_) if field.ty.is_vector() && (field.offset, field.end()) == (self.offset, self.end) => Some(field.ty),
            // Integer accesses to a float or a pointer are mostly copies, which do not mind the type.
            Some(ty) if is_same && ty.bytes() == field.ty.bytes() => Some(if ty.is_int() { field.ty } else { ty }),
            Some(_) if self.end - self.offset <= 16 => {
                Type::try_int(((self.end - self.offset) as u32 * 8).next_power_of_two())
            }
            _ => None,
        };
    }
}

impl Pieces {
    pub fn new(slot_count: usize, fields: impl Iterator<Item = Field>) -> Pieces {
        // Most accesses repeat the one before them in their slot, and need not be sorted.
        let mut last: Vec<Option<Field>> = vec![None; slot_count];
        let is_new = |field: &Field| field.ty != Type::VOID && last[field.slot.index()].replace(*field) != Some(*field);
        let mut fields: Vec<Field> = fields.filter(is_new).collect();
        fields.sort_unstable();
        let mut pieces = Pieces { all: Vec::new(), starts: vec![0; slot_count + 1] };
        for field in fields {
            match pieces.all.last_mut() {
                Some(last) if last.slot == field.slot && field.offset < last.end => last.absorb(field),
                _ => {
                    pieces.all.push(Piece {
                        slot: field.slot,
                        offset: field.offset,
                        end: field.end(),
                        ty: Some(field.ty),
                        is_divided: false,
                    });
                    pieces.starts[field.slot.index() + 1] += 1;
                }
            }
        }
        for piece in &mut pieces.all {
            // A piece that stays in memory after all is accessed whole, and must not reach its neighbours.
            piece.ty = piece.ty.filter(|ty| u64::from(ty.bytes()) == piece.end - piece.offset);
        }
        for index in 0..slot_count {
            pieces.starts[index + 1] += pieces.starts[index];
        }
        pieces
    }

    /// The numbers of a slot's pieces.
    #[inline]
    pub fn of(&self, slot: Slot) -> Range<usize> {
        self.starts[slot.index()] as usize..self.starts[slot.index() + 1] as usize
    }

    /// The numbers of the slot's pieces that end after `offset`.
    #[inline]
    pub fn from(&self, slot: Slot, offset: u64) -> Range<usize> {
        let all = self.of(slot);
        all.start + self.all[all.clone()].partition_point(|piece| piece.end <= offset)..all.end
    }
}
