//! Calls and returns.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Mem, Operand, Reg, Role};
use weft_target::x86_64::features::AVX;
use weft_target::{ArgumentPlaces, Bank};

use super::parts::context::Context;
use super::parts::opcodes::exact_width;
use super::results::{Outcome, define_projections};
use super::x87::program::{Step, Values};
use super::{copy, memory, unwinding};
use crate::abi::{ALLOCATABLE, Arguments, Place, RegisterRoles, STACK_ALIGN, SYSTEM_V, VariadicDuty, result_register};
use crate::table::Op as X;
use crate::table::Width::{W8, W64};
use crate::table::registers::{RAX, RSP};
use crate::upper_halves::{self, is_wide};

/// Longer arguments are copied to the stack by `memcpy`, or by a string instruction.
const LONGEST_INLINE_COPY: u32 = 256;

pub type Operands = SmallVec<[Operand; 12]>;

/// Stands first among a call's operands until the callee is known.
pub const NO_CALLEE: Operand = Operand::Imm(0);

/// What all of a call's arguments take.
pub fn measure_arguments(func: &Function, call: Value) -> ArgumentPlaces {
    let mut arguments = Arguments::new(func.call_signature(call));
    for argument in func.operands(call).skip(1) {
        arguments.place(func.ty(argument));
    }
    arguments.taken
}

/// Stores the arguments that go on the stack, and lists the others. Gives the bytes of stack that they take.
pub fn pass_arguments(cx: &mut Context<'_>, call: Value, operands: &mut Operands) -> u64 {
    let func = cx.func;
    let signature = func.call_signature(call);
    let mut arguments = Arguments::new(signature);
    let duty = if signature.variadic { Some(arguments.roles.variadic_duty) } else { None };
    let mut passes_wide = false;

    for argument in func.operands(call).skip(1) {
        let ty = func.ty(argument);
        match arguments.place(ty) {
            Place::Register(_) if func.op(argument) == Op::Undef => {}
            Place::Register(register) => {
                let reg = cx.reg(argument);
                operands.push(Operand::Extra(reg, Role::UseIn(register)));
                passes_wide |= is_wide(ty);
                if duty == Some(VariadicDuty::RepeatFloats) && ty.is_float() {
                    let position = arguments.taken.taken(Bank::General) - 1;
                    let bits = cx.code.compute(X::MovFromXmm, exact_width(ty), &[reg.into()]);
                    operands.push(Operand::Extra(bits, Role::UseIn(arguments.roles.argument(Bank::General, position))));
                }
            }
            Place::Stack(offset) => memory::store_at(cx, Mem::based(RSP.into(), offset), argument),
            Place::Copy { offset, size } => copy_argument(cx, call, Mem::based(RSP.into(), offset), argument, size),
        }
    }

    if duty == Some(VariadicDuty::CountVectors) {
        let count = cx.code.integer(arguments.taken.taken(Bank::Vector).into());
        operands.push(Operand::Extra(count, Role::UseIn(RAX)));
    }
    if let Some(note) = upper_halves::note(passes_wide, signature.results.first().is_some_and(|&ty| is_wide(ty))) {
        operands.push(note);
    }
    arguments.taken.stack_bytes
}

fn copy_argument(cx: &mut Context<'_>, call: Value, to: Mem, pointer: Value, size: u32) {
    if size <= LONGEST_INLINE_COPY {
        return copy::argument(cx, call, to, pointer, size);
    }

    let arguments = [cx.code.address_register(to), cx.reg(pointer), cx.code.integer(size.into())];
    if cx.func.code_options.avoids_vectors() {
        return cx.code.emit(X::RepMovs.of(W8), &arguments.map(Operand::from));
    }

    let mut operands: Operands = smallvec![cx.callee(cx.runtime.get("memcpy"))];
    for (reg, &register) in arguments.into_iter().zip(SYSTEM_V.general_arguments) {
        operands.push(Operand::Extra(reg, Role::UseIn(register)));
    }
    operands.push(Operand::Clobbers(SYSTEM_V.caller_saved()));
    cx.x87_step(Step::Empty);
    cx.code.emit(X::Call, &operands);
}

pub fn call(cx: &mut Context<'_>, call: Value) {
    let func = cx.func;
    let signature = func.call_signature(call);
    let has_copies = !signature.by_value.is_empty();
    let old_stack = if has_copies || cx.has(AVX) { realign_for_arguments(cx, call) } else { None };

    let mut operands: Operands = smallvec![NO_CALLEE];
    let stack_bytes = pass_arguments(cx, call, &mut operands);
    cx.code.reserve_outgoing(stack_bytes);
    operands[0] = match func.callee(call) {
        Some(symbol) => cx.callee(symbol),
        None if has_copies || old_stack.is_some() => cx.reg(func.operand(call, 0)).into(),
        None => cx.reg_or_memory(func.operand(call, 0), W64),
    };

    let mut outcomes: SmallVec<[Outcome; 2]> = SmallVec::new();
    for (index, &ty) in signature.results.iter().enumerate() {
        let outcome = Outcome::new(cx, call, ty);
        if let Outcome::Register(result) = outcome
            && let Some(register) = result_register(&signature.results, index)
        {
            operands.push(Operand::Extra(result, Role::DefIn(register)));
        }
        outcomes.push(outcome);
    }

    let returns_twice = cx.matcher.uses().calls_returns_twice() && cx.symbols.returns_twice(func, call);
    let clobbers = if returns_twice { ALLOCATABLE } else { RegisterRoles::of(signature.convention).caller_saved() };
    operands.push(Operand::Clobbers(clobbers));
    if let Some(mark) = unwinding::mark(cx, call) {
        // Whatever the callee would have kept, the unwinder restores only what System V keeps.
        operands.extend([Operand::Clobbers(SYSTEM_V.caller_saved()), mark]);
    }
    cx.x87_step(Step::Empty);
    cx.code.emit(X::Call, &operands);

    if let Some(old_stack) = old_stack {
        cx.code.emit(X::Mov, &[RSP.into(), old_stack.into()]);
    }
    if signature.results.contains(&Type::F80) {
        cx.x87_step(Step::Receive(outcomes.iter().rev().filter_map(|outcome| outcome.on_x87_stack()).collect()));
    }
    define_projections(cx, call, &outcomes);
}

/// Moves the stack pointer for a call whose arguments are more aligned than the frame can be, and gives its old value.
fn realign_for_arguments(cx: &mut Context<'_>, call: Value) -> Option<Reg> {
    let ArgumentPlaces { stack_align, stack_bytes, .. } = measure_arguments(cx.func, call);
    if stack_align <= STACK_ALIGN || cx.frame.align_outgoing(stack_align) {
        return None;
    }

    cx.frame.disturb();
    cx.code.require_frame_pointer();
    let old_stack = cx.code.compute(X::Mov, W64, &[RSP.into()]);
    cx.code.emit(X::Sub, &[RSP.into(), RSP.into(), Operand::Imm(stack_bytes as i64)]);
    cx.code.emit(X::And, &[RSP.into(), RSP.into(), Operand::Imm(-i64::from(stack_align))]);
    Some(old_stack)
}

pub fn ret(cx: &mut Context<'_>, end: Value) {
    let func = cx.func;
    let mut operands = Operands::new();
    let mut on_x87_stack = Values::new();
    for (index, result) in func.operands(end).enumerate() {
        match result_register(&func.signature.results, index) {
            Some(_) if func.op(result) == Op::Undef => {}
            Some(register) => operands.push(cx.reg_with_role(result, Role::UseIn(register))),
            None => on_x87_stack.insert(0, cx.x87_operand(result)),
        }
    }

    if !on_x87_stack.is_empty() {
        cx.x87_step(Step::Give(on_x87_stack));
    }
    if let Some(pointer) = returned_pointer(func) {
        operands.push(cx.reg_with_role(pointer, Role::UseIn(RAX)));
    }
    if let Some(note) = upper_halves::note(func.signature.results.iter().any(|&ty| is_wide(ty)), false) {
        operands.push(note);
    }
    cx.code.emit(X::Ret, &operands);
}

/// The function's result pointer, if its convention has it handed back.
pub fn returned_pointer(func: &Function) -> Option<Value> {
    let signature = &func.signature;
    if signature.has_result_pointer && func.target.convention(signature.convention).result_pointer.is_returned {
        Some(func.parameters(func.entry())[0])
    } else {
        None
    }
}
