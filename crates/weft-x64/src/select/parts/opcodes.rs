//! The widths of types, and the instructions that move or extend a value of each.

use weft_ir::{Features, Instruction, Op, Promises, Type};
use weft_mach::{Class, Mem, Opcode};
use weft_target::x86_64::features::AVX;

use crate::table::Width::{W8, W16, W32, W64};
use crate::table::{Form, Length, Op as X, Width};

/// The width at which a type is compared and stored.
pub fn exact_width(ty: Type) -> Width {
    Width::from_bytes(ty.bytes())
}

/// The width at which a type is computed.
pub fn full_width(ty: Type) -> Width {
    if ty.bits() > 32 { W64 } else { W32 }
}

pub fn class_of(ty: Type) -> Class {
    if ty.is_int_or_ptr() { Class::General } else { Class::Vector }
}

pub fn fits_immediate(number: i64) -> bool {
    i32::try_from(number).is_ok()
}

pub fn offset_by(place: Mem, bytes: u32) -> Mem {
    Mem { displacement: place.displacement + bytes as i32, ..place }
}

/// The form of a vector instruction that works on so many bytes.
pub fn sized(opcode: impl Into<Opcode>, bytes: u32) -> Form {
    Form { length: Length::for_bytes(bytes), ..Form::new(opcode.into()) }
}

/// The immediate of `cmpps`. Only AVX has orderings that do not signal for a quiet NaN.
pub fn float_predicate(comparison: Instruction, features: Features) -> i64 {
    let is_quiet = !comparison.promises().contains(Promises::SIGNALS) && features.contains(AVX);
    match comparison.written_op() {
        Op::FEq => 0,
        Op::FLt if is_quiet => 0x11,
        Op::FLe if is_quiet => 0x12,
        Op::FLt => 1,
        Op::FLe => 2,
        Op::FUnordered => 3,
        _ => 4,
    }
}

/// Loads from an address of any alignment; a narrow integer is zero-extended.
pub fn loading(ty: Type) -> Opcode {
    match ty.bytes() {
        _ if ty.is_int_or_ptr() => zero_extending(exact_width(ty)),
        16.. => sized(X::LoadUnaligned, ty.bytes()).into(),
        _ => X::FLoad.of(exact_width(ty)),
    }
}

pub fn storing(ty: Type) -> Opcode {
    match ty.bytes() {
        _ if ty.is_int_or_ptr() => X::Store.of(exact_width(ty)),
        16.. => sized(X::StoreUnaligned, ty.bytes()).into(),
        _ => X::FStore.of(exact_width(ty)),
    }
}

/// Extends to the whole register, from a register or from memory.
pub fn zero_extending(from: Width) -> Opcode {
    match from {
        W8 => X::Movzx8.of(W32),
        W16 => X::Movzx16.of(W32),
        _ => X::Mov.of(from),
    }
}

pub fn sign_extending(from: Width, to: Width) -> Opcode {
    match from {
        W8 => X::Movsx8.of(to),
        W16 => X::Movsx16.of(to),
        W32 if to != W32 => X::Movsx32.into(),
        _ => X::Mov.of(from),
    }
}

/// The instruction for an operation that can work on memory as well as on a register.
pub fn updating(op: Op) -> Option<X> {
    Some(match op {
        Op::Add | Op::PtrAdd => X::Add,
        Op::Sub => X::Sub,
        Op::And => X::And,
        Op::Or => X::Or,
        Op::Xor => X::Xor,
        Op::Shl => X::Shl,
        Op::LShr => X::Shr,
        Op::AShr => X::Sar,
        Op::RotL => X::Rol,
        Op::RotR => X::Ror,
        _ => return None,
    })
}
