//! The callee's side of a call: how a function receives its parameters.

use weft_ir::{self as ir, Value};
use weft_target::{Convention, Passing};

use super::call::by_value;
use super::emitter::Emitter;
use super::pieces::{self, PieceValues};
use crate::lower::passing;
use crate::lower::protector::belongs_under_canary;
use crate::lower::value::{Place, Shape};
use crate::tree::LocalFlags;
use crate::types::{LocalId, Qualifiers, TypeKind};

fn parameter_count(emit: &Emitter<'_>) -> u32 {
    emit.code.parameters(emit.code.entry()).len() as u32
}

fn next_parameter(emit: &mut Emitter<'_>, ty: ir::Type) -> Value {
    let entry = emit.code.entry();
    emit.code.add_parameter(entry, ty)
}

pub fn next_restrict_parameter(emit: &mut Emitter<'_>) -> Value {
    let bit = 1_u32.unbounded_shl(parameter_count(emit));
    emit.code.restrict_parameters |= bit;
    next_parameter(emit, ir::Type::PTR)
}

pub fn receive(emit: &mut Emitter<'_>, local: LocalId, passing: Passing, convention: &Convention) {
    let ty = emit.source.body[local].ty;
    match passing {
        Passing::Word(word) => {
            let is_restrict =
                ty.qualifiers().contains(Qualifiers::RESTRICT) && matches!(emit.types.kind(ty), TypeKind::Pointer(_));
            let parameter = if is_restrict { next_restrict_parameter(emit) } else { next_parameter(emit, word) };
            let value = pieces::narrow_from_word(emit, parameter, ty);
            let place = emit.local_place(local);
            emit.store_scalar(place, ty, value);
        }
        Passing::Pieces(pieces) => {
            let values: PieceValues = pieces.iter().map(|piece| next_parameter(emit, piece.ty)).collect();
            let place = emit.local_place(local);
            pieces::join_into(emit, place, ty, &pieces, &values);
        }
        Passing::OnStack => receive_on_stack(emit, local, convention),
        Passing::ByReference if emit.source.has_varying_size(ty) => {
            // The variable stays in the caller's copy.
            let pointer = next_parameter(emit, ir::Type::PTR);
            emit.refer(local, pointer);
        }
        Passing::ByReference => {
            let pointer = next_parameter(emit, ir::Type::PTR);
            copy_parameter(emit, local, pointer);
        }
    }
}

/// The variable stays in the caller's copy, if that is as good a home as a slot.
fn receive_on_stack(emit: &mut Emitter<'_>, local: LocalId, convention: &Convention) {
    let ty = emit.source.body[local].ty;
    let index = parameter_count(emit);
    let by_value = by_value(emit, index, ty, convention);
    emit.code.signature.by_value.push(by_value);
    let pointer = next_restrict_parameter(emit);

    let needs_redzones =
        emit.code.checks_addresses() && emit.source.body[local].flags.contains(LocalFlags::ADDRESS_TAKEN);
    let may_stay = emit.source.local_align(local) <= by_value.align
        && !needs_redzones
        && !belongs_under_canary(&emit.source, &emit.code, ty)
        && emit.source.size(passing::passed_type(emit.types, ty)) == emit.source.size(ty)
        && !matches!(emit.source.shape(ty), Shape::Scalar(_));
    if may_stay {
        emit.locals.leave_at(local, pointer);
        emit.module.describer.leave_in_memory(local, pointer);
    } else {
        copy_parameter(emit, local, pointer);
    }
}

fn copy_parameter(emit: &mut Emitter<'_>, local: LocalId, pointer: Value) {
    let ty = emit.source.body[local].ty;
    let passed = passing::passed_type(emit.types, ty);
    let copied = if emit.source.size(passed) < emit.source.size(ty) { passed } else { ty };

    let value = emit.load(Place::untyped(pointer), copied);
    let place = emit.local_place(local);
    emit.store(place, copied, value);
}
