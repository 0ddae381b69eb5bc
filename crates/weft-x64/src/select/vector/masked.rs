//! What a mask governs: blends, loads and stores.

use weft_ir::{Type, Value};
use weft_mach::{Opcode, Operand};
use weft_target::x86_64::features::AVX2;

use super::instructions::Domain;
use super::mask_registers::{MaskRegisters, has_mask_registers, is_born_in_mask_register};
use super::operand;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::{exact_width, sized};
use crate::table::Width::W8;
use crate::table::{Form, Masking, Op as X};

pub fn blend(cx: &mut Context<'_>, masks: &mut MaskRegisters, value: Value) {
    let [mask, if_set, if_clear] = [0, 1, 2].map(|index| cx.func.operand(value, index));
    let ty = cx.func.ty(value);
    let width = exact_width(ty.lane());
    let has_vector_form = ty.bytes() < 64 && ty.lane() != Type::I16;
    let takes_vector = !has_mask_registers(cx.func, ty) || has_vector_form && !is_born_in_mask_register(cx.func, mask);

    let (opcode, mask) = if takes_vector {
        (if width == W8 { X::Pblendvb.into() } else { X::Blendvp.of(width) }, cx.reg(mask))
    } else {
        (Domain::of(ty).choose(X::Vpblendm.of(width), X::Vblendmp.of(width)), masks.request(cx, mask))
    };
    let form = sized(opcode, ty.bytes());
    let operands = [cx.reg(if_clear).into(), operand::for_field(cx, if_set, form, 2), mask.into()];
    cx.define(value, form, &operands);
}

/// The form of an access whose mask is in a mask register.
fn under_mask_register(cx: &Context<'_>, op: X, ty: Type, masking: Masking) -> Form {
    sized(op.of(exact_width(ty.lane())), ty.bytes()).under(cx.func.features).masked(masking)
}

/// The form of an access whose mask is a vector.
fn under_vector(cx: &Context<'_>, for_integers: X, for_floats: X, ty: Type) -> Opcode {
    let op = if ty.lane().is_int() && cx.has(AVX2) { for_integers } else { for_floats };
    sized(op.of(exact_width(ty.lane())), ty.bytes()).into()
}

pub fn load(cx: &mut Context<'_>, masks: &mut MaskRegisters, load: Value) {
    let ty = cx.func.ty(load);
    let (pointer, mask) = cx.func.operand_pair(load);
    let place: Operand = cx.address(pointer, 0).into();
    if has_mask_registers(cx.func, ty) {
        let mask = masks.request(cx, mask);
        cx.define(load, under_mask_register(cx, X::Vmovdqu, ty, Masking::Zero), &[place, mask.into()]);
    } else {
        let mask = cx.reg(mask);
        cx.define(load, under_vector(cx, X::Vpmaskmov, X::Vmaskmovp, ty), &[mask.into(), place]);
    }
}

pub fn store(cx: &mut Context<'_>, masks: &mut MaskRegisters, store: Value) {
    let [pointer, vector, mask] = [0, 1, 2].map(|index| cx.func.operand(store, index));
    let ty = cx.func.ty(vector);
    let place: Operand = cx.address(pointer, 0).into();
    let vector = cx.reg(vector).into();
    if has_mask_registers(cx.func, ty) {
        let mask = masks.request(cx, mask);
        cx.code.emit(under_mask_register(cx, X::VmovdquStore, ty, Masking::Merge), &[place, vector, mask.into()]);
    } else {
        let mask = cx.reg(mask);
        cx.code.emit(under_vector(cx, X::VpmaskmovStore, X::VmaskmovpStore, ty), &[place, mask.into(), vector]);
    }
}
