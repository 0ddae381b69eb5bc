//! Isolation of erroneous paths, as in GCC's `-fisolate-erroneous-paths-dereference`.
//!
//! An edge that brings a null pointer to an access, or a zero to a divisor, gets its own copy of the join, which ends
//! in a trap. All that comes before the fault is kept. The original then has one edge fewer, and often no parameter.
//!
//! ```text
//!     br %found, join(%item), join(null)             br %found, join(%item), faulty
//! join(%p):                                      join(%p):
//!     %v = load.i32 %p                    =>         %v = load.i32 %p
//!     ret %v                                         ret %v
//!                                                faulty:
//!                                                    load.i32 volatile null
//!                                                    trap
//! ```
//!
//! Cost: one walk, and a direct question to the path solver for each edge of a join that opens with such an operation.

use super::survey::is_parameter_of;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, cut_after, may_copy, stop_at_fault};
use crate::cost;
use crate::limits::paths::{ISOLATED_SIZE, NULL_GUARD_BYTES};
use crate::memory::split_address;
use smallvec::SmallVec;
use std::cell::OnceCell;
use weft_ir::{Block, Class, Edge, Function, FunctionFlags, Op, Symbols, Value};
use weft_range::{Effort, PathSolver};

/// The edges into a join that make one of its instructions fault.
struct ErroneousPaths {
    join: Block,
    fault: Value,
    edges: SmallVec<[Edge; 2]>,
    /// Of the join, up to and including the fault.
    size: u32,
}

#[derive(Default)]
struct Plan {
    /// Instructions that fault on every path.
    certain_faults: Vec<Value>,
    isolated: Vec<ErroneousPaths>,
}

pub fn isolate_erroneous_paths(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) || func.checks_undefined_behaviour() {
        return Changed::Nothing;
    }
    let Plan { certain_faults, isolated } = plan(func, cx);
    if certain_faults.is_empty() && isolated.is_empty() {
        return Changed::Nothing;
    }

    for paths in &isolated {
        cut_after(func, paths.fault);
    }
    let mut copier = Copier::new(func);
    for paths in isolated {
        let copy = copier.copy(paths.join);
        copier.stop_at_fault(copy);
        for edge in paths.edges {
            copier.lead(edge, copy);
        }
    }
    copier.finish(cx);

    for fault in certain_faults {
        // Cutting off an earlier fault may have removed this one.
        if func.block_of(fault).is_some() {
            stop_at_fault(func, fault);
        }
    }
    func.remove_unreachable_blocks();
    Changed::Graph
}

fn plan(func: &Function, cx: &mut Context<'_>) -> Plan {
    let dominators = OnceCell::new();
    let mut solver = None;
    let mut plan = Plan::default();
    for block in func.blocks() {
        if let Some(fault) = func.instructions(block).find(|&value| always_faults(func, value)) {
            if cx.spend("faults cut off") {
                cx.remark(func.location(fault), || format!("ended a path that {}: cost 0", describe(func, fault)));
                plan.certain_faults.push(fault);
            }
            continue;
        }

        let brings_zero = |edge: Edge, parameter: Value| {
            let solver = solver.get_or_insert_with(|| {
                let dominators = dominators.get_or_init(|| cx.analyses.dominators(func));
                PathSolver::new(cx.range_inputs(func, dominators), &|_, _| true)
            });
            solver.enter(edge);
            solver.constant(parameter, Effort::Direct) == Some(0)
        };
        if let Some(paths) = find_erroneous_paths(func, cx.symbols, block, brings_zero)
            && !cx.favours_size(func)
            && cx.allowance.take(func, paths.size)
            && cx.spend("paths isolated")
        {
            let ErroneousPaths { fault, size, .. } = paths;
            cx.remark(func.location(fault), || format!("isolated a path that {}: cost {size}", describe(func, fault)));
            plan.isolated.push(paths);
        }
    }
    plan
}

/// For the first instruction of the join that has any.
fn find_erroneous_paths(
    func: &Function,
    symbols: &Symbols,
    join: Block,
    mut brings_zero: impl FnMut(Edge, Value) -> bool,
) -> Option<ErroneousPaths> {
    if func.parameters(join).is_empty() || func.incoming(join).is_empty() {
        return None;
    }

    let mut size = 0;
    let mut cleared = None;
    for value in func.instructions(join) {
        size += cost::size(func, value);
        if size > ISOLATED_SIZE || !may_copy(func, symbols, value) {
            break;
        }
        let Some(parameter) = critical_operand(func, value) else { continue };
        if !is_parameter_of(func, parameter, join) || cleared == Some(parameter) {
            continue;
        }

        let edges: SmallVec<[Edge; 2]> =
            func.incoming(join).iter().copied().filter(|&edge| brings_zero(edge, parameter)).collect();
        if !edges.is_empty() {
            return Some(ErroneousPaths { join, fault: value, edges, size });
        }
        cleared = Some(parameter);
    }
    None
}

#[inline]
fn always_faults(func: &Function, value: Value) -> bool {
    // This is asked of every instruction, and most accesses can be let go at a glance.
    let is_access = matches!(func.op(value), Op::Load | Op::Store);
    if is_access && !matches!(func.op(func.operand(value, 0)), Op::Const | Op::PtrAdd) {
        return false;
    }
    critical_operand(func, value).is_some_and(|operand| func.as_bits(operand) == Some(0))
}

/// The operand that makes the instruction fault if it is zero.
#[inline]
fn critical_operand(func: &Function, value: Value) -> Option<Value> {
    match func.op(value) {
        Op::Load | Op::Store if !func.flags.contains(FunctionFlags::NULL_IS_VALID) => {
            let (base, offset) = split_address(func, func.operand(value, 0));
            let is_guarded = (0..NULL_GUARD_BYTES).contains(&offset.wrapping_add(func.offset(value).into()));
            if is_guarded && !func.access(value).volatile { Some(base) } else { None }
        }
        op if op.class() == Class::Division => Some(func.operand(value, 1)),
        _ => None,
    }
}

fn describe(func: &Function, fault: Value) -> &'static str {
    if func.op(fault).class() == Class::Division { "divides by zero" } else { "dereferences null" }
}
