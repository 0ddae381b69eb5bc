//! The terminators of blocks.

use weft_ir::{CodeFlags, Instruction, Op, Terminator, Value};
use weft_mach::Exit;

use super::canary::Canary;
use super::parts::context::Context;
use super::{call, condition, edges, switch, tail_call, unwinding};
use crate::table::Op as X;
use crate::table::Width::W64;

/// A block whose terminator has been selected.
pub struct Ending {
    /// Where its code begins. What lies before belongs to blocks that the terminator has added.
    pub start: usize,
    /// The last instruction that is left to select.
    pub rest: Option<Value>,
}

pub fn terminator(cx: &mut Context<'_>, canary: Option<&mut Canary>, end: Value) -> Ending {
    let func = cx.func;
    let block = cx.matcher.block();
    let mut start = cx.code.position();
    if matches!(func.op(end), Op::Return | Op::Jump) {
        if let Some(call) = tail_call::find(cx, end) {
            tail_call::jump(cx, call);
            cx.code.block_mut(block).exit = Exit::Return;
            return Ending { start, rest: func.previous(call) };
        }
        if func.aux(end) == Instruction::STOP {
            cx.code.emit(X::Nop, &[]);
        }
    }

    let exit = match func.terminator(block) {
        Terminator::Jump(edge) => {
            edges::add_from(cx, block, edge, 1.0);
            Exit::Jump
        }
        Terminator::Branch { condition, if_true, if_false } => {
            edges::add(cx, if_true);
            edges::add(cx, if_false);
            Exit::Branch(condition::of_truth(cx, condition))
        }
        Terminator::Switch { value, cases, edges } => {
            start = switch::select(cx, value, cases, edges);
            cx.code.block_mut(block).exit
        }
        Terminator::IndirectJump { address, edges } => {
            for &edge in edges {
                edges::add(cx, edge);
            }
            let target = cx.reg_or_memory(address, W64);
            cx.code.emit(X::JmpIndirect, &[target]);
            Exit::Computed
        }
        Terminator::Return(_) if func.code_options.has(CodeFlags::NAKED) => {
            cx.code.emit(X::Ud2, &[]);
            Exit::Unreachable
        }
        Terminator::Return(_) if let Some(canary) = canary => {
            let successors = canary.prepare_return(cx, end);
            start = cx.code.position();
            canary.check(cx, successors)
        }
        Terminator::Return(_) => {
            call::ret(cx, end);
            Exit::Return
        }
        Terminator::EndTry { returning, unwinding } => unwinding::end_try(cx, returning, unwinding),
        Terminator::Resume => unwinding::resume(cx),
        Terminator::Unreachable => Exit::Unreachable,
        Terminator::Trap => {
            cx.code.emit(X::Ud2, &[]);
            Exit::Unreachable
        }
    };
    cx.code.block_mut(block).exit = exit;
    Ending { start, rest: func.previous(end) }
}
