//! Microsoft's calling convention for x86-64, with GCC's rules for the types that Microsoft's compiler lacks.
//!
//! Every argument is one word: the value itself if it has 1, 2, 4 or 8 bytes, and otherwise the address of a copy.
//! The first four travel in registers, and each of them has a word of shadow space on the stack as well.

use smallvec::smallvec;
use weft_ops::Type;

use super::eightbytes::is_lone_float;
use crate::c_type::{CType, Kind};
use crate::convention::{Bank, Convention, Passing, Piece, Pieces, ResultPointer, Situation};
use crate::va_list::VaList;

const REGISTERS: u8 = 4;

pub const CONVENTION: Convention = Convention {
    name: "ms_abi",
    short_name: "ms",
    classify_argument,
    classify_result,
    feature_for_vector: |_| None,
    passes_by_reference: true,
    admits_argument: |ty| ty.is_int_or_ptr() && ty != Type::I128 || matches!(ty, Type::F32 | Type::F64),
    admits_result: |ty| !matches!(ty, Type::I128 | Type::F80) && ty.bytes() <= 16,
    most_results: 1,
    result_pointer: ResultPointer { register: 0, is_returned: true },
    bank_of: |ty| Some(if ty.is_int_or_ptr() { Bank::General } else { Bank::Vector }),
    general_registers: REGISTERS,
    vector_registers: REGISTERS,
    is_positional: true,
    shadow_bytes: 8 * REGISTERS as u32,
    word_bytes: 8,
    stack_align: 16,
    va_list: VaList::Pointer,
};

fn classify_argument(ty: &CType, situation: &Situation<'_>) -> Passing {
    let Some(word) = as_integer(ty).filter(|_| !is_lone_float(ty)) else {
        return Passing::ByReference;
    };

    // A record that is all padding takes a register like any other, but no room on the stack.
    if ty.is_all_padding && situation.places.left(Bank::General) == 0 {
        return Passing::Pieces(Pieces::new());
    }
    Passing::Pieces(smallvec![word])
}

fn classify_result(ty: &CType, _vector_bytes: u64) -> Passing {
    if ty.is_all_padding {
        Passing::Pieces(Pieces::new())
    } else if let Some(word) = as_integer(ty) {
        Passing::Pieces(smallvec![word])
    } else if ty.size == 16 && matches!(ty.kind, Kind::Integer | Kind::Vector(_)) && !is_lone_float(ty) {
        Passing::Pieces(smallvec![Piece::whole(Type::I64X2, 0)])
    } else {
        Passing::ByReference
    }
}

/// The whole object as one integer, if it has the size of one.
fn as_integer(ty: &CType) -> Option<Piece> {
    match ty.size {
        1 | 2 | 4 => Some(Piece { ty: Type::I32, offset: 0, bytes: ty.size as u8 }),
        8 => Some(Piece::whole(Type::I64, 0)),
        _ => None,
    }
}
