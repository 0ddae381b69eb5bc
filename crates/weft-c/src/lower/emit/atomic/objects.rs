//! Reading, assigning and updating an `_Atomic` object of any type.

use weft_ir::{self as ir, AtomicOperation, Value};

use super::exceptions::HeldExceptions;
use super::operations::{self, compare_exchange, new_value, sequential, until_stored};
use crate::lower::emit::emitter::Emitter;
use crate::lower::emit::{operators, pieces};
use crate::lower::source::Source;
use crate::lower::value::{Place, Rvalue, Shape, Update, integer_of_size};
use crate::tree::BinaryOp;
use crate::types::{Type, TypeKind, Types};

/// The integer or pointer as which an atomic object is accessed, if there is one of its size.
fn access_type(source: &Source<'_>, ty: Type) -> Option<ir::Type> {
    match (source.shape(ty), source.size(ty)) {
        (Shape::Scalar(ir::Type::PTR), _) => Some(ir::Type::PTR),
        (_, size @ (1 | 2 | 4 | 8 | 16)) => Some(integer_of_size(size)),
        _ => None,
    }
}

fn bits_of(emit: &mut Emitter<'_>, value: Rvalue, ty: Type, accessed_as: ir::Type) -> Value {
    if let Rvalue::Scalar(scalar) = value
        && emit.code.ty(scalar).bits() == accessed_as.bits()
    {
        return emit.code.reinterpret(accessed_as, scalar);
    }
    let place = emit.in_memory(value, ty);
    emit.load_bytes(place, accessed_as)
}

/// Calls one of libatomic's functions for any size, which take the size, addresses and orders.
fn call_for_any_size(emit: &mut Emitter<'_>, name: &str, ty: Type, places: &[Place], order_count: usize) -> Value {
    let mut arguments = vec![emit.size_value(ty)];
    arguments.extend(places.iter().map(|&place| emit.pointer_for_access(place)));
    arguments.extend(std::iter::repeat_n(sequential(&mut emit.code), order_count));
    emit.call_helper(name, ir::Type::I32, &arguments)
}

/// Reads the object into a temporary.
pub fn copy(emit: &mut Emitter<'_>, place: Place, ty: Type) -> Place {
    let copy = emit.temporary(ty);
    if let Some(accessed_as) = access_type(&emit.source, ty) {
        let pointer = emit.pointer_for_access(place);
        let order = sequential(&mut emit.code);
        let value = operations::load(emit, accessed_as, pointer, order);
        emit.store_bytes(copy, value);
    } else {
        call_for_any_size(emit, "__atomic_load", ty, &[place, copy], 1);
    }
    copy
}

pub fn load(emit: &mut Emitter<'_>, place: Place, ty: Type) -> Rvalue {
    let copy = copy(emit, place, ty);
    emit.load(copy, ty)
}

pub fn store(emit: &mut Emitter<'_>, place: Place, ty: Type, value: Rvalue) {
    if let Some(accessed_as) = access_type(&emit.source, ty) {
        let pointer = emit.pointer_for_access(place);
        let bits = bits_of(emit, value, ty, accessed_as);
        let order = sequential(&mut emit.code);
        operations::store(emit, pointer, bits, order);
    } else {
        let source = emit.in_memory(value, ty);
        call_for_any_size(emit, "__atomic_store", ty, &[place, source], 1);
    }
}

/// A compound assignment.
pub fn update(emit: &mut Emitter<'_>, place: Place, update: Update, yields_old: bool) -> Rvalue {
    let ty = update.ty;
    if let Some(operation) = single_operation(emit.types, update) {
        let pointer = emit.pointer_for_access(place);
        let order = sequential(&mut emit.code);
        let operand = operators::convert(emit, update.operand, update.operand_type, ty).scalar();
        let old = operations::update(emit, operation, pointer, operand, order);
        let result = if yields_old { old } else { new_value(&mut emit.code, operation, old, operand) };
        return result.into();
    }

    let held = HeldExceptions::begin(emit, update);
    let expected = copy(emit, place, ty);
    let result = replace_from(emit, place, expected, ty, yields_old, |emit, old| operators::apply(emit, update, old));
    if let Some(held) = held {
        held.raise(emit, update, expected);
    }
    result
}

/// Replaces the object's value with what `compute` makes of it.
pub fn replace<'a>(
    emit: &mut Emitter<'a>,
    place: Place,
    ty: Type,
    yields_old: bool,
    compute: impl FnOnce(&mut Emitter<'a>, Rvalue) -> Rvalue,
) -> Rvalue {
    let expected = copy(emit, place, ty);
    replace_from(emit, place, expected, ty, yields_old, compute)
}

/// The same, with a first guess at the value in `expected`.
fn replace_from<'a>(
    emit: &mut Emitter<'a>,
    place: Place,
    expected: Place,
    ty: Type,
    yields_old: bool,
    compute: impl FnOnce(&mut Emitter<'a>, Rvalue) -> Rvalue,
) -> Rvalue {
    let pointer = emit.pointer_for_access(place);
    let order = sequential(&mut emit.code);
    until_stored(emit, |emit| {
        let old = emit.load(expected, ty);
        let new = compute(emit, old);
        let stored = if let Some(accessed_as) = access_type(&emit.source, ty) {
            let desired = bits_of(emit, new, ty, accessed_as);
            compare_exchange(emit, pointer, expected, desired, [order; 2])
        } else {
            let desired = emit.in_memory(new, ty);
            let answer = call_for_any_size(emit, "__atomic_compare_exchange", ty, &[place, expected, desired], 2);
            let answer = pieces::narrow_from_word(emit, answer, Type::BOOL);
            emit.code.is_non_zero(answer)
        };
        (stored, if yields_old { old } else { new })
    })
}

/// The operation that does a compound assignment in one step, if there is one.
fn single_operation(types: &Types, update: Update) -> Option<AtomicOperation> {
    let is_plain = matches!(types.kind(update.ty), TypeKind::Int(_) | TypeKind::Enum(_)) && !types.is_bool(update.ty);
    if !is_plain || types.integer(update.computation).is_none() {
        return None;
    }
    match update.op {
        BinaryOp::Add => Some(AtomicOperation::Add),
        BinaryOp::Sub => Some(AtomicOperation::Sub),
        BinaryOp::And => Some(AtomicOperation::And),
        BinaryOp::Or => Some(AtomicOperation::Or),
        BinaryOp::Xor => Some(AtomicOperation::Xor),
        _ => None,
    }
}
