//! The System V calling convention for x86-64.

use smallvec::smallvec;
use weft_ops::Type;

use super::eightbytes::{Class, Eightbytes};
use crate::c_type::{CType, Kind};
use crate::convention::{Bank, Convention, Passing, Piece, Pieces, ResultPointer, Situation};
use crate::va_list::{SavedBank, VaList, VaRecord};

const GENERAL_REGISTERS: u8 = 6;
const VECTOR_REGISTERS: u8 = 8;
/// The largest object that travels in registers, unless it is one wide vector.
const REGISTER_PAIR_BYTES: u64 = 16;
const WIDEST_VECTOR_BYTES: u32 = 64;

pub const CONVENTION: Convention = Convention {
    name: "sysv_abi",
    short_name: "sysv",
    classify_argument,
    classify_result,
    feature_for_vector,
    passes_by_reference: false,
    admits_argument: fits_one_place,
    admits_result: fits_one_place,
    most_results: 2,
    result_pointer: ResultPointer { register: 0, is_returned: true },
    bank_of,
    general_registers: GENERAL_REGISTERS,
    vector_registers: VECTOR_REGISTERS,
    is_positional: false,
    shadow_bytes: 0,
    word_bytes: 8,
    stack_align: 16,
    va_list: VaList::Record(&VA_RECORD),
};

const SAVED_GENERAL_BYTES: u32 = 8 * GENERAL_REGISTERS as u32;
const SAVED_VECTOR_BYTES: u32 = 16 * VECTOR_REGISTERS as u32;

const VA_RECORD: VaRecord = VaRecord {
    tag: "__va_list_tag",
    members: &[
        ("gp_offset", Type::I32),
        ("fp_offset", Type::I32),
        ("overflow_arg_area", Type::PTR),
        ("reg_save_area", Type::PTR),
    ],
    bytes: 24,
    stack_cursor: 8,
    save_area: 16,
    general: SavedBank { cursor: 0, start: 0, end: SAVED_GENERAL_BYTES, step: 8 },
    vector: SavedBank {
        cursor: 4,
        start: SAVED_GENERAL_BYTES,
        end: SAVED_GENERAL_BYTES + SAVED_VECTOR_BYTES,
        step: 16,
    },
};

fn fits_one_place(ty: Type) -> bool {
    ty != Type::I128 && ty.bytes() <= WIDEST_VECTOR_BYTES
}

fn bank_of(ty: Type) -> Option<Bank> {
    match ty {
        Type::F80 => None,
        _ if ty.is_int_or_ptr() => Some(Bank::General),
        _ => Some(Bank::Vector),
    }
}

fn classify_argument(ty: &CType, situation: &Situation<'_>) -> Passing {
    // The save area of a variadic callee has no room for a wide vector.
    let vector_bytes = if situation.is_unnamed { REGISTER_PAIR_BYTES } else { situation.vector_bytes };
    let Some(pieces) = pieces(ty, vector_bytes) else {
        return in_memory(ty, Passing::OnStack);
    };

    // An object goes in registers or on the stack as a whole. A lone scalar does so by itself.
    let is_lone_scalar = matches!(ty.kind, Kind::Float(_) | Kind::Vector(_)) && pieces[0].is_whole();
    if is_lone_scalar || situation.places.has_registers_for(&pieces) {
        Passing::Pieces(pieces)
    } else {
        in_memory(ty, Passing::OnStack)
    }
}

fn classify_result(ty: &CType, vector_bytes: u64) -> Passing {
    if let Kind::Complex(part) = &ty.kind
        && let Kind::Float(Type::F80) = part.kind
    {
        return Passing::Pieces(smallvec![Piece::whole(Type::F80, 0), Piece::whole(Type::F80, 16)]);
    }
    match pieces(ty, vector_bytes) {
        Some(pieces) => Passing::Pieces(pieces),
        None => in_memory(ty, Passing::ByReference),
    }
}

/// A record that is all padding takes registers like any other, but no memory.
fn in_memory(ty: &CType, passing: Passing) -> Passing {
    if ty.is_all_padding { Passing::Pieces(Pieces::new()) } else { passing }
}

/// The scalars that an object is cut into, unless it stays in memory.
fn pieces(ty: &CType, vector_bytes: u64) -> Option<Pieces> {
    if ty.size > REGISTER_PAIR_BYTES {
        if ty.size > vector_bytes || !is_wide_vector(ty) {
            return None;
        }
        return Some(smallvec![Piece::whole(Type::vector(Type::I64, ty.size as u32 / 8), 0)]);
    }
    if let Kind::Float(float) = ty.kind
        && float.is_float()
    {
        return Some(smallvec![Piece::whole(float, 0)]);
    }

    let eightbytes = Eightbytes::of(ty);
    match eightbytes.classes {
        [Class::X87, Class::X87Upper, ..] => Some(smallvec![Piece::whole(Type::F80, 0)]),
        [Class::Sse, Class::SseUpper, ..] => Some(smallvec![Piece::whole(Type::I64X2, 0)]),
        [Class::Memory | Class::X87, ..] | [_, Class::Memory | Class::X87Upper, ..] => None,
        _ => Some((0..2).filter_map(|index| piece(&eightbytes, index, ty.size)).collect()),
    }
}

/// Reads no more than the scalars need, so that a piece often is exactly one member.
fn piece(eightbytes: &Eightbytes, index: usize, size: u64) -> Option<Piece> {
    let offset = 8 * index as u8;
    let bytes = eightbytes.used[index].next_power_of_two().min((size as u8).saturating_sub(offset));
    let ty = match eightbytes.classes[index] {
        Class::Padding => return None,
        Class::Pointer => Type::PTR,
        Class::Integer if bytes > 4 => Type::I64,
        Class::Integer => Type::I32,
        _ if bytes > 4 => Type::F64,
        _ => Type::F32,
    };
    Some(Piece { ty, offset, bytes })
}

/// Whether the object is one vector of 32 or 64 bytes, perhaps inside records and arrays.
fn is_wide_vector(ty: &CType) -> bool {
    matches!(ty.size, 32 | 64) && Eightbytes::of(ty).is_one_vector(ty.size as usize / 8)
}

fn feature_for_vector(ty: &CType) -> Option<&'static str> {
    match ty.size {
        _ if !is_wide_vector(ty) => None,
        32 => Some("AVX"),
        _ => Some("AVX512F"),
    }
}
