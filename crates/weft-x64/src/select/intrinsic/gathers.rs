//! Gathers and scatters, which have an address for each lane.
//!
//! The table gives both the same five inputs: the data, the base, the indices, the mask and the scale. A gather's data
//! are what its result keeps in the lanes that the mask leaves out. The instruction clears its mask as it goes.

use weft_ir::Type;
use weft_mach::{Class, Mem, Operand};

use super::operands::{Input, inputs_of, number_of, register_for};
use crate::select::parts::context::Context;
use crate::select::parts::intrinsic_use::IntrinsicUse;
use crate::table::{Accepts, Form};

pub fn has_vector_index(form: Form) -> bool {
    form.row().fields.iter().any(|field| field.accepts.contains(Accepts::VECTOR_INDEX))
}

pub fn select(cx: &mut Context<'_>, used: IntrinsicUse) {
    let form = used.form;
    let &[data, Input::Value(base), Input::Value(indices), mask, scale] = inputs_of(cx, used).as_slice() else {
        panic!("'{}' does not have the inputs of a gather", used.intrinsic.name());
    };
    let scale = number_of(cx, scale) as u8;
    let addresses = Mem { index: cx.reg(indices), scale, ..Mem::based(cx.reg(base), 0) };
    let data = register_for(cx, data, form, 1);

    let mask_position = form.row().fields.len() - 1;
    let mask = register_for(cx, mask, form, mask_position);
    let mask_field = &form.row().fields[mask_position];
    let mask_bytes = if mask_field.class == Class::Mask { 4 } else { form.bytes(mask_field).max(16) };
    let spent_mask = cx.code.new_virtual(mask_field.class, mask_bytes);

    if cx.func.ty(used.value) == Type::VOID {
        cx.code.emit(form, &[addresses.into(), data.into(), spent_mask.into(), mask.into()]);
    } else {
        let result = Operand::Reg(cx.result(used.value));
        cx.code.emit(form, &[result, data.into(), addresses.into(), spent_mask.into(), mask.into()]);
    }
}
