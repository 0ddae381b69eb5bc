//! Shrinks a random program while it still fails, by simplifying ever shorter runs of its instructions.
//!
//! The interpreter vouches for each candidate and says what its results now are.

use std::io;

use cranelift_entity::EntitySet;
use weft_ir::{Function, Op, Type, Value, verify};

use crate::program::Program;

/// How many candidates are compiled, at most.
const TRIES: u32 = 200;

/// Offers smaller and smaller programs to `fails`, and goes on from each that it accepts.
pub(super) fn reduce(mut program: Program, mut fails: impl FnMut(Program) -> io::Result<bool>) -> io::Result<()> {
    let mut tries = 0;
    for (run, is_second_way) in [64, 16, 16, 4, 4, 1, 1, 1, 1].into_iter().zip([false, true].into_iter().cycle()) {
        let functions = program.module.functions.iter().enumerate();
        let places: Vec<(usize, Value)> =
            functions.flat_map(|(index, func)| func.all_instructions().map(move |value| (index, value))).collect();
        for places in places.rchunks(run) {
            if tries == TRIES {
                return Ok(());
            }
            let mut candidate = program.clone();
            let functions = &mut candidate.module.functions;
            let changes = places.iter().filter(|it| simplify(&mut functions[it.0], it.1, is_second_way)).count();
            functions.iter_mut().for_each(sweep);
            if changes == 0 || functions.iter().any(|it| verify(it, &program.module.symbols).is_err()) {
                continue;
            }
            let Ok(results) = candidate.rehearse(&mut |_| {}) else {
                continue;
            };
            candidate.results = results;
            tries += 1;
            if fails(candidate.clone())? {
                program = candidate;
            }
        }
    }
    Ok(())
}

/// The first way takes a branch's first edge and makes a value zero; the second takes the last edge, or an operand.
fn simplify(func: &mut Function, value: Value, is_second_way: bool) -> bool {
    let Some(block) = func.block_of(value) else { return false };
    let ty = func.ty(value);
    match func.op(value) {
        Op::Branch | Op::Switch => {
            let edges = func.outgoing(block);
            func.replace_branch_with_jump(edges[if is_second_way { edges.len() - 1 } else { 0 }]);
        }
        op if op.is_terminator() || ty == Type::TUPLE => return false,
        // Its operand points to a pointer, so later loads would read an address as a number.
        Op::Load if ty == Type::PTR => return false,
        _ if ty == Type::VOID => func.remove(value),
        _ if is_second_way || ty == Type::PTR => {
            let Some(operand) = func.operands(value).find(|&operand| func.ty(operand) == ty) else { return false };
            func.replace(value, operand);
        }
        _ => {
            let zero = func.zero(ty);
            func.replace(value, zero);
        }
    }
    true
}

/// Removes what has become dead, and joins blocks that follow one another.
fn sweep(func: &mut Function) {
    func.remove_unreachable_blocks();
    for block in func.blocks().collect::<Vec<_>>() {
        while !func.is_removed(block)
            && func.op(func.end_of(block)) == Op::Jump
            && let &[edge] = func.outgoing(block)
            && func.incoming(func.target(edge)).len() == 1
        {
            func.merge_along(edge);
        }
    }
    let mut live = EntitySet::new();
    let mut pending: Vec<Value> = func.all_instructions().filter(|&value| func.has_effect(value)).collect();
    while let Some(value) = pending.pop() {
        match func.block_of(value) {
            Some(_) if !live.insert(value) => {}
            Some(block) if func.op(value) == Op::Param => {
                pending.extend(func.incoming(block).iter().map(|&edge| func.argument_for(edge, value)));
            }
            _ => pending.extend(func.operands(value)),
        }
    }
    for value in func.all_instructions().filter(|&value| !live.contains(value)).collect::<Vec<_>>() {
        func.remove(value);
    }
    for block in func.blocks().skip(1).collect::<Vec<_>>() {
        func.retain_parameters(block, |parameter| live.contains(parameter));
    }
}
