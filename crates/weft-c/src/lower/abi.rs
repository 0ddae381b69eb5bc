//! How the System V ABI for x86-64 passes a value: in which registers, or in memory.
//!
//! An object of up to 16 bytes is cut into two *eightbytes*, and each takes its class from the scalars that lie in it.
//! Where the ABI is silent, on GNU extensions, this follows GCC.

use smallvec::{SmallVec, smallvec};
use weft_ir as ir;

use super::value::Shape;
use crate::types::eightbytes::{Class, Eightbytes};
use crate::types::{ArrayLength, Field, RecordId, Type, TypeKind, Types};

pub const INTEGER_REGISTERS: u32 = 6;
pub const VECTOR_REGISTERS: u32 = 8;

/// The part of an object that travels in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub ty: ir::Type,
    pub offset: u8,
    /// Fewer than the type has, if the object ends sooner.
    pub bytes: u8,
}

/// An empty object has no pieces.
pub type Pieces = SmallVec<[Piece; 2]>;

impl Eightbytes {
    fn mark(&mut self, start: u64, end: u64, lower: Class, upper: Class) {
        for (index, class) in (start / 8..end.div_ceil(8).min(2)).zip([lower, upper]) {
            let at = index as usize;
            self.classes[at] = self.classes[at].merge(class);
            self.used[at] = self.used[at].max((end - index * 8).min(8));
        }
    }

    fn add(&mut self, types: &Types, ty: Type, offset: u64) {
        let size = types.size(ty).unwrap_or(0);
        let (lower, upper) = match types.kind(ty) {
            TypeKind::Array { length: ArrayLength::Unknown, .. } | TypeKind::Void => return,
            TypeKind::Array { .. } | TypeKind::Record(_) => return self.add_aggregate(types, ty, offset, size),
            TypeKind::Complex(part) => {
                return [0, size / 2].into_iter().for_each(|at| self.add(types, part, offset + at));
            }
            TypeKind::BitInt(_) if offset.is_multiple_of(8) => (Class::Integer, Class::Integer),
            _ if !offset.is_multiple_of(size) => (Class::Memory, Class::Memory),
            TypeKind::Pointer(_) | TypeKind::NullPointer => (Class::Pointer, Class::Pointer),
            TypeKind::Float(kind) if types.format(kind).bits() == 80 => (Class::X87, Class::X87Upper),
            TypeKind::Vector { .. } if is_lone_float(types, ty) => (Class::Memory, Class::Memory),
            TypeKind::Vector { .. } if size < 8 => (Class::Integer, Class::Integer),
            TypeKind::Float(_) | TypeKind::Vector { .. } => (Class::Sse, Class::SseUpper),
            _ => (Class::Integer, Class::Integer),
        };
        self.mark(offset, offset + size, lower, upper);
    }

    /// Classifies an array or a record by itself first. Even an empty one counts, if it begins inside an eightbyte.
    fn add_aggregate(&mut self, types: &Types, ty: Type, offset: u64, size: u64) {
        let start = offset % 8;
        let (count, mut own) = ((start + size).div_ceil(8) as usize, Eightbytes::default());
        match types.kind(ty) {
            _ if count == 0 => return,
            _ if count > 2 => own.classes = [Class::Memory; 2],
            TypeKind::Record(id) => own = Eightbytes::of_record(types, id, start),
            TypeKind::Array { element, .. } => {
                // The first element speaks for all, even if later ones are misaligned.
                let element_size = types.size(element).unwrap_or(0);
                own.add(types, element, start);
                if start + element_size <= 8 {
                    own.classes[1] = own.classes[0];
                }
                if size > element_size {
                    own.used = [0, 8].map(|begin| (start + size).saturating_sub(begin).min(8));
                }
            }
            _ => unreachable!("only arrays and records are aggregates"),
        }
        let lacks_lower_half = own.classes[1] == Class::X87Upper && own.classes[0] != Class::X87;
        if own.classes.contains(&Class::Memory) || lacks_lower_half {
            self.classes = [Class::Memory; 2];
        }
        for (at, index) in (offset as usize / 8..2).zip(0..count) {
            self.classes[at] = self.classes[at].merge(own.classes[index]);
            self.used[at] = self.used[at].max(own.used[index]);
        }
    }

    /// Remembered, since unions of unions can hold exponentially many scalars.
    fn of_record(types: &Types, id: RecordId, start: u64) -> Eightbytes {
        if let Some(&known) = types.classified.borrow().get(&(id, start)) {
            return known;
        }
        let (record, mut own) = (&types.records[id], Eightbytes::default());
        record.fields().for_each(|field| own.add_field(types, &types.fields[field], start, record.is_union));
        types.classified.borrow_mut().insert((id, start), own);
        own
    }

    fn add_field(&mut self, types: &Types, field: &Field, record_offset: u64, in_union: bool) {
        let at = record_offset + field.offset;
        let Some(bits) = field.bits else { return self.add(types, field.ty, at) };
        let (first, width) = (at * 8 + u64::from(bits.start), u64::from(bits.width));
        // A bit-field that is in a union, or that fills an integer of some size, is classified as that integer.
        let integer = width.max(8).next_power_of_two();
        let is_unpacked = field.align > 1 || field.name.is_none();
        let is_integer =
            in_union || is_unpacked && width == integer && (first - record_offset * 8).is_multiple_of(integer);
        let class = if is_integer && first % integer != 0 { Class::Memory } else { Class::Integer };
        let end = first + if in_union { integer } else { width };
        if end > first {
            self.mark(first / 8, end.div_ceil(8), class, class);
        }
    }

    /// Reads no more than the scalars need, so that a piece often is exactly one member.
    fn piece(&self, index: usize, size: u64) -> Option<Piece> {
        let offset = index as u64 * 8;
        let bytes = self.used[index].next_power_of_two().min(size.saturating_sub(offset));
        let ty = match (self.classes[index], bytes > 4) {
            (Class::Padding, _) => return None,
            (Class::Pointer, _) => ir::Type::PTR,
            (Class::Integer, true) => ir::Type::I64,
            (Class::Integer, false) => ir::Type::I32,
            (_, true) => ir::Type::F64,
            (_, false) => ir::Type::F32,
        };
        Some(Piece { ty, offset: offset as u8, bytes: bytes as u8 })
    }
}

/// Whether this is a vector of one floating number, which GCC passes in memory.
fn is_lone_float(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Vector { element, lanes: 1 } if types.float(element).is_some())
}

fn whole(ty: ir::Type, offset: u8) -> Piece {
    Piece { ty, offset, bytes: ty.bytes() as u8 }
}

/// The registers that return a value, unless it is returned in memory.
pub fn result_pieces(types: &Types, ty: Type) -> Option<Pieces> {
    if matches!(Shape::of(types, ty), Shape::Complex(part) if Shape::of(types, part) == Shape::Scalar(ir::Type::F80)) {
        return Some(smallvec![whole(ir::Type::F80, 0), whole(ir::Type::F80, 16)]);
    }
    let size = types.size(ty).filter(|&size| size <= 16)?;
    let mut eightbytes = Eightbytes::default();
    eightbytes.add(types, ty, 0);
    match eightbytes.classes {
        [Class::X87, Class::X87Upper] => Some(smallvec![whole(ir::Type::F80, 0)]),
        [Class::Sse, Class::SseUpper] => Some(smallvec![whole(ir::Type::V128, 0)]),
        [Class::Memory | Class::X87, _] | [_, Class::Memory | Class::X87Upper] => None,
        _ => Some((0..2).filter_map(|index| eightbytes.piece(index, size)).collect()),
    }
}

/// The type that decides how an argument travels: a transparent union goes as its first member.
pub fn passed_type(types: &Types, ty: Type) -> Type {
    let first = types.record(ty).filter(|_| types.is_transparent_union(ty)).and_then(|union| union.fields().next());
    // A pointer takes the register that the union would, and another member may be no pointer.
    first.map(|field| types.fields[field].ty).filter(|&member| types.pointee(member).is_none()).unwrap_or(ty)
}

/// The registers that an argument takes if enough are left, unless it always goes on the stack.
pub fn argument_pieces(types: &Types, ty: Type) -> Option<Pieces> {
    result_pieces(types, passed_type(types, ty)).filter(|pieces| pieces.iter().all(|piece| piece.ty != ir::Type::F80))
}

/// The type under which a value passes as one IR scalar, if it does: the back end then finds its place.
#[inline]
pub fn direct_type(types: &Types, ty: Type) -> Option<ir::Type> {
    match Shape::of(types, ty) {
        Shape::Scalar(ir::Type::I8 | ir::Type::I16) => Some(ir::Type::I32),
        Shape::Scalar(ir::Type::V128) if is_lone_float(types, ty) => None,
        Shape::Scalar(scalar) if scalar != ir::Type::I128 => Some(scalar),
        _ => None,
    }
}

/// The alignment of an argument on the stack.
pub fn stack_align(types: &Types, ty: Type) -> u32 {
    types.natural_align(passed_type(types, ty)).max(8)
}

/// How one argument or result travels.
pub enum Passing {
    Direct(ir::Type),
    Split(Pieces),
    Memory,
}

impl Passing {
    pub fn of_result(types: &Types, ty: Type) -> Passing {
        match direct_type(types, ty) {
            Some(scalar) => Passing::Direct(scalar),
            None if types.kind(ty) == TypeKind::Void => Passing::Split(Pieces::new()),
            None => result_pieces(types, ty).map_or_else(|| Passing::in_memory(types, ty), Passing::Split),
        }
    }

    /// A record that is all padding takes registers like any other, but no memory.
    fn in_memory(types: &Types, ty: Type) -> Passing {
        if types.is_all_padding(ty) { Passing::Split(Pieces::new()) } else { Passing::Memory }
    }

    /// The results in the IR's signature.
    pub fn result_types(&self) -> SmallVec<[ir::Type; 2]> {
        match self {
            Passing::Direct(scalar) => smallvec![*scalar],
            Passing::Split(pieces) => pieces.iter().map(|piece| piece.ty).collect(),
            Passing::Memory => smallvec![ir::Type::PTR],
        }
    }
}

/// The registers that the arguments so far have taken.
pub struct Registers {
    integer: u32,
    vector: u32,
}

impl Registers {
    pub fn after(result: &Passing) -> Registers {
        Registers { integer: matches!(result, Passing::Memory).into(), vector: 0 }
    }

    /// Places the next argument.
    pub fn pass(&mut self, types: &Types, ty: Type) -> Passing {
        if let Some(scalar) = direct_type(types, ty) {
            if scalar.is_int_or_ptr() {
                self.integer = INTEGER_REGISTERS.min(self.integer + 1);
            } else if scalar != ir::Type::F80 {
                self.vector = VECTOR_REGISTERS.min(self.vector + 1);
            }
            return Passing::Direct(scalar);
        }
        let Some(pieces) = argument_pieces(types, ty) else { return Passing::in_memory(types, ty) };
        let (integers, vectors) = registers_needed(&pieces);
        if self.integer + integers > INTEGER_REGISTERS || self.vector + vectors > VECTOR_REGISTERS {
            return Passing::in_memory(types, ty);
        }
        self.integer += integers;
        self.vector += vectors;
        Passing::Split(pieces)
    }
}

/// How many integer registers, and how many vector registers.
pub fn registers_needed(pieces: &[Piece]) -> (u32, u32) {
    let integers = pieces.iter().filter(|piece| piece.ty.is_int_or_ptr()).count() as u32;
    (integers, pieces.len() as u32 - integers)
}
