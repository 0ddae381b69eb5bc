//! Operands that must be constants by the time that code is generated.
//!
//! ```text
//! asm "wait %0", in "i" i32 = %cycles
//! ```
//!
//! A program with a variable there counts on inlining or unrolling to make it constant, and is refused otherwise. Those
//! passes therefore do not ask whether such a copy pays.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use weft_ir::{Function, Op, Value};

/// The instruction's operands that must become constants, and are not yet.
#[inline]
pub fn open_immediates(func: &Function, value: Value) -> SmallVec<[Value; 2]> {
    match func.op(value) {
        Op::Asm => of_asm(func, value),
        Op::Intrinsic | Op::EffectIntrinsic => of_intrinsic(func, value),
        _ => SmallVec::new(),
    }
}

/// Whether an open immediate is computed from the parameters alone. The function must be compact.
pub fn needs_constant_arguments(func: &Function) -> bool {
    let mut from_parameters: FxHashSet<Value> = func.parameters(func.entry()).iter().copied().collect();
    let mut is_needed = false;
    for value in func.all_instructions() {
        let op = func.op(value);
        // A body that asks what is constant has another way for what is not.
        if op == Op::IsConstant {
            return false;
        }

        let is_known = |operand| func.is_constant(operand) || from_parameters.contains(&operand);
        is_needed |= open_immediates(func, value).into_iter().any(is_known);
        if op.is_arithmetic() && func.operands(value).all(is_known) {
            from_parameters.insert(value);
        }
    }
    is_needed
}

fn of_asm(func: &Function, asm: Value) -> SmallVec<[Value; 2]> {
    let described = func.inline_asm(asm).operands.iter().filter(|operand| !operand.is_result());
    let mut open = SmallVec::new();
    for (description, operand) in described.zip(func.operands(asm)) {
        let allowed = (func.target.assembly.allowed)(&description.constraint);
        if allowed.is_only_constant() && !func.is_constant(operand) {
            open.push(operand);
        }
    }
    open
}

fn of_intrinsic(func: &Function, value: Value) -> SmallVec<[Value; 2]> {
    let parameters = func.intrinsic(func.instruction(value)).parameters();
    let mut open = SmallVec::new();
    for (parameter, operand) in parameters.iter().zip(func.operands(value)) {
        if parameter.is_immediate() && !func.is_constant(operand) {
            open.push(operand);
        }
    }
    open
}
