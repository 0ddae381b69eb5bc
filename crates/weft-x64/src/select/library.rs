//! Calls of the mathematical library that one instruction does, where the function's features have it.
//!
//! ```text
//! %whole = call @floor(%x) -> f64          roundsd $9, %x, %whole
//! ```

use weft_ir::{Attributes, Type, Value};
use weft_mach::Operand;
use weft_target::x86_64::features::SSE4_1;

use super::float;
use super::fused::{self, MultiplyAdd};
use super::parts::context::Context;
use super::parts::opcodes::exact_width;
use crate::table::Op as X;

// The parts of the immediate of `roundsd`.
const TO_NEAREST: i64 = 0;
const DOWN: i64 = 1;
const UP: i64 = 2;
const TOWARD_ZERO: i64 = 3;
const BY_CURRENT_MODE: i64 = 4;
const NEVER_INEXACT: i64 = 8;

#[derive(Clone, Copy)]
pub enum Replacement {
    Round { immediate: i64 },
    MultiplyAdd,
}

/// What stands for this call, if anything does.
#[inline]
pub fn replacement(cx: &Context<'_>, call: Value) -> Option<Replacement> {
    if cx.has(SSE4_1) { by_name(cx, call) } else { None }
}

fn by_name(cx: &Context<'_>, call: Value) -> Option<Replacement> {
    let func = cx.func;
    let ty = func.ty(call);
    let callee = &cx.symbols[func.callee(call)?];
    let name = match ty {
        Type::F32 => callee.name.strip_suffix('f')?,
        Type::F64 => &callee.name,
        _ => return None,
    };

    // A call without a prototype may pass anything, and a `try` needs its call.
    let is_uniform = func.operands(call).skip(1).all(|argument| func.ty(argument) == ty);
    if !callee.has(Attributes::LIBRARY) || !is_uniform || func.is_enclosed(call) {
        return None;
    }

    let immediate = match (name, func.operands(call).count() - 1) {
        ("fma", 3) if fused::is_available(cx, ty) => return Some(Replacement::MultiplyAdd),
        ("floor", 1) => DOWN | NEVER_INEXACT,
        ("ceil", 1) => UP | NEVER_INEXACT,
        ("trunc", 1) => TOWARD_ZERO | NEVER_INEXACT,
        ("roundeven", 1) => TO_NEAREST | NEVER_INEXACT,
        ("nearbyint", 1) => BY_CURRENT_MODE | NEVER_INEXACT,
        ("rint", 1) => BY_CURRENT_MODE,
        _ => return None,
    };
    Some(Replacement::Round { immediate })
}

pub fn replace(cx: &mut Context<'_>, call: Value, replacement: Replacement) {
    let func = cx.func;
    let argument = func.operand(call, 1);
    match replacement {
        Replacement::Round { immediate } => {
            let width = exact_width(func.ty(call));
            let source = cx.reg_or_memory(argument, width);
            let upper = float::upper_lanes(cx, argument, source);
            cx.define(call, X::FRound.of(width), &[upper.into(), source, Operand::Imm(immediate)]);
        }
        Replacement::MultiplyAdd => {
            MultiplyAdd::new(argument, func.operand(call, 2), func.operand(call, 3)).define(cx, call);
        }
    }
}
