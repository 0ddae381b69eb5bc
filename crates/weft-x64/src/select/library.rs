//! Calls of the mathematical library that one instruction does, where the function's features have it.
//!
//! ```text
//! %whole = call @floor(%x) -> f64          roundsd $9, %x, %whole
//! ```

use weft_ir::{Type, Value};
use weft_mach::{Goal, Operand};
use weft_target::x86_64::features::SSE4_1;

use super::fused::{self, MultiplyAdd};
use super::parts::context::Context;
use super::parts::opcodes::exact_width;
use super::{extended, float};
use crate::math_calls;
use crate::table::Op as X;
use crate::table::Width::W64;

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
    RoundExtended,
    RoundToInteger,
    MultiplyAdd,
}

/// What stands for this call, if anything does.
#[inline]
pub fn replacement(cx: &Context<'_>, call: Value) -> Option<Replacement> {
    let name = math_calls::name(cx.func, cx.symbols, call)?;
    by_name(cx, call, name)
}

fn by_name(cx: &Context<'_>, call: Value, name: &str) -> Option<Replacement> {
    let ty = cx.func.ty(cx.func.operand(call, 1));
    let optimizes = cx.options.goal != Goal::CompileTime;
    let immediate = match (name, cx.func.operands(call).count() - 1) {
        ("lrint" | "llrint", 1) if optimizes => return Some(Replacement::RoundToInteger),
        ("rint", 1) if optimizes && ty == Type::F80 => return Some(Replacement::RoundExtended),
        _ if ty == Type::F80 || !cx.has(SSE4_1) => return None,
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
        Replacement::RoundExtended => extended::round(cx, call, argument),
        Replacement::RoundToInteger if func.ty(argument) == Type::F80 => extended::round_to_integer(cx, call, argument),
        Replacement::RoundToInteger => {
            let ty = func.ty(argument);
            let conversion = if ty == Type::F32 { X::Cvtss2si } else { X::Cvtsd2si };
            let source = cx.reg_or_memory(argument, exact_width(ty));
            cx.define(call, conversion.of(W64), &[source]);
        }
        Replacement::MultiplyAdd => {
            MultiplyAdd::new(argument, func.operand(call, 2), func.operand(call, 3)).define(cx, call);
        }
    }
}
