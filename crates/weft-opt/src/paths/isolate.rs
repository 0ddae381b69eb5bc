//! Isolates erroneous paths: an edge that brings a null pointer to an access, or a zero to a divisor,
//! gets its own copy of the join, which ends in a trap. All that comes before the fault is kept.
//!
//! Cost: one walk.

use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, cut_after, may_copy, stop_at_fault};
use crate::cost;
use crate::memory::split_address;
use smallvec::SmallVec;
use weft_ir::{Block, Class, Edge, Function, FunctionFlags, Op, Value};

/// Past this offset, an access through null may be meant: nothing need guard those addresses.
const GUARDED_BYTES: i64 = 4096;
/// The most that is copied before a fault, in instructions.
const LARGEST_PREFIX: u32 = 12;

/// The operand that makes the instruction fault if it is zero.
fn critical_operand(func: &Function, value: Value) -> Option<Value> {
    match func.op(value) {
        Op::Load | Op::Store if !func.flags.contains(FunctionFlags::NULL_IS_VALID) => {
            let (base, offset) = split_address(func, func.operand(value, 0));
            let is_guarded = (0..GUARDED_BYTES).contains(&offset.wrapping_add(func.offset(value).into()));
            (is_guarded && !func.access(value).volatile).then_some(base)
        }
        op => (op.class() == Class::Division).then(|| func.operand(value, 1)),
    }
}

/// The first instruction of a join that some of its edges make fault, those edges, and the size up to it.
fn erroneous_edges(func: &Function, cx: &Context<'_>, join: Block) -> Option<(Value, SmallVec<[Edge; 2]>, u32)> {
    let mut size = 0;
    for value in func.instructions(join) {
        size += cost::size(func, value);
        if size > LARGEST_PREFIX || !may_copy(func, cx.symbols, value) {
            break;
        }
        let is_parameter = |&it: &Value| func.op(it) == Op::Param && func.block_of(it) == Some(join);
        if let Some(parameter) = critical_operand(func, value).filter(is_parameter) {
            let brings_zero = |&edge: &Edge| func.as_bits(func.argument_for(edge, parameter)) == Some(0);
            let edges: SmallVec<[Edge; 2]> = func.incoming(join).iter().copied().filter(brings_zero).collect();
            if !edges.is_empty() {
                return Some((value, edges, size));
            }
        }
    }
    None
}

fn describe(func: &Function, fault: Value) -> &'static str {
    if func.op(fault).class() == Class::Division { "divides by zero" } else { "dereferences null" }
}

pub fn isolate_erroneous_paths(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }
    let (mut certain, mut isolated) = (Vec::new(), Vec::new());
    for block in func.blocks() {
        let is_fault = |&value: &Value| critical_operand(func, value).is_some_and(|it| func.as_bits(it) == Some(0));
        if let Some(fault) = func.instructions(block).find(is_fault) {
            if cx.spend("faults cut off") {
                cx.remark(func.location(fault), || format!("ended a path that {}: cost 0", describe(func, fault)));
                certain.push(fault);
            }
        } else if !func.parameters(block).is_empty()
            && let Some((fault, edges, size)) = erroneous_edges(func, cx, block)
            && !cx.favours_size(func)
            && cx.allowance.take(func, size)
            && cx.spend("paths isolated")
        {
            cx.remark(func.location(fault), || format!("isolated a path that {}: cost {size}", describe(func, fault)));
            isolated.push((block, fault, edges));
        }
    }
    if certain.is_empty() && isolated.is_empty() {
        return Changed::Nothing;
    }
    isolated.iter().for_each(|&(_, fault, _)| cut_after(func, fault));
    let mut copier = Copier::new(func);
    for (join, _, edges) in isolated {
        let copy = copier.copy(join);
        copier.stop_at_fault(copy);
        edges.into_iter().for_each(|edge| copier.lead(edge, copy));
    }
    copier.finish(cx);
    for fault in certain {
        if func.block_of(fault).is_some() {
            stop_at_fault(func, fault);
        }
    }
    func.remove_unreachable_blocks();
    Changed::Graph
}
