//! Brings each `try` into the form that selection expects.
//!
//! One that encloses a call needs nothing. Where faults unwind, the whole of a machine block is covered, so the `try`
//! must begin its block; and nothing may have to be done along its edges, which therefore lead to blocks of their own.

use weft_ir::{Block, Builder, Function, Handler, Symbols};

/// Removes those that enclose nothing that may unwind. Returns whether any is left.
pub(super) fn remove_idle_tries(func: &mut Function, symbols: &Symbols) -> bool {
    let blocks = blocks_ending_in_try(func);
    if blocks.is_empty() {
        return false;
    }

    for block in blocks {
        if !func.enclosed(block).any(|value| symbols.may_unwind(func, value)) {
            func.remove_try(block);
        }
    }
    func.remove_unreachable_blocks();
    func.blocks().any(|block| func.ends_in_try(block))
}

/// For a function in which faults unwind, once all else is legal.
pub(super) fn isolate_faults(func: &mut Function) {
    for last in blocks_ending_in_try(func) {
        isolate(func, last);
    }
    for block in blocks_ending_in_try(func) {
        for index in 0..2 {
            func.split_edge(func.outgoing(block)[index]);
        }
    }
}

fn blocks_ending_in_try(func: &Function) -> Vec<Block> {
    func.blocks().filter(|&block| func.ends_in_try(block)).collect()
}

fn isolate(func: &mut Function, last: Block) {
    let start = func.operand(func.end_of(last), 0);
    let before = func.block_of(start).expect("a try is in a block");
    let location = func.location(start);
    let first = func.split_block(start);
    Builder::at_end(func, before, location).jump(first, &[]);
    if before == last {
        return;
    }

    // The instruction has become a loop, so each block of that gets the edge too.
    let unwinding = func.outgoing(last)[1];
    let handler = Handler { block: func.target(unwinding), arguments: func.arguments(unwinding).collect() };
    let mut pending = vec![first];
    while let Some(block) = pending.pop() {
        if !func.ends_in_try(block) {
            pending.extend(func.outgoing(block).iter().map(|&edge| func.target(edge)));
            let rest = func.split_block(func.end_of(block));
            func.end_try(block, start, rest, &handler);
        }
    }
}
