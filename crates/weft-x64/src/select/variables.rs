//! Reading and writing a reserved register, in which a global register variable lives.
//!
//! ```text
//! %old = read_register.ptr "r15"
//! %new = ptr_add %old, 32
//! write_register "r15" %new              lea 32(%r15), %r15
//! ```

use weft_ir::{Op, Type, Value};
use weft_mach::{Class, Opcode, PReg};

use super::parts::context::Context;
use super::parts::opcodes::{full_width, sized};
use crate::reserved;
use crate::table::Op as X;
use crate::table::registers::class_of;

/// The instruction that copies a value to or from the register.
pub fn copying(register: PReg, ty: Type) -> Opcode {
    if class_of(register) == Class::General { X::Mov.of(full_width(ty)) } else { sized(X::Movaps, ty.bytes()).into() }
}

pub fn read(cx: &mut Context<'_>, value: Value) {
    let register = reserved::physical(cx.func.instruction(value).register());
    cx.define(value, copying(register, cx.func.ty(value)), &[register.into()]);
}

pub fn write(cx: &mut Context<'_>, write: Value) {
    let func = cx.func;
    let register = reserved::physical(func.instruction(write).register());
    let value = func.operand(write, 0);
    let ty = func.ty(value);

    if func.op(value) == Op::PtrAdd
        && let Some(displacement) = cx.matcher.immediate(func.operand(value, 1))
        && let Some(sum) = cx.based_on_reserved(func.operand(value, 0), displacement)
    {
        return cx.code.emit(X::Lea, &[register.into(), sum.into()]);
    }

    let source = if ty.is_int_or_ptr() { cx.any_operand(value, full_width(ty)) } else { cx.reg(value).into() };
    cx.code.emit(copying(register, ty), &[register.into(), source]);
}
