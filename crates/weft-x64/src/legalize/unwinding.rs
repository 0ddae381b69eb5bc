//! Brings each `try` into the form that selection expects.
//!
//! A call must stay the last call of the block that ends its `try`. Where faults unwind, the whole of a machine block is
//! covered, so the `try` must begin its block; and nothing may have to be done along its edges, which therefore lead to
//! blocks of their own.

use weft_ir::{Block, Builder, Function, Handler, Instruction, Op, Symbols, Type, Value};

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

/// For a function in which only calls unwind, before anything is expanded.
pub(super) fn detach_sequels(func: &mut Function) {
    for block in blocks_ending_in_try(func) {
        let call = func.enclosed(block).find(|&value| func.op(value) == Op::Call).expect("idle tries are gone");
        let stays_simple = |value| matches!(func.op(value), Op::Project | Op::Load | Op::Store | Op::PtrAdd);
        if !func.enclosed(block).take_while(|&value| value != call).all(stays_simple) {
            detach_sequel(func, block, call);
        }
    }
}

/// What follows the call may become branches or calls, so it gets a block of its own, which both edges lead to.
///
/// ```text
///     %t = try                           %t = try
///     call @f()                          call @f()
///     %x = select %c, %a, %b     =>      end_try %t, sequel(1), sequel(0)
///     end_try %t, next, cleanup      sequel(%returned):
///                                        %x = select %c, %a, %b
///                                        br %returned, next, cleanup
/// ```
fn detach_sequel(func: &mut Function, block: Block, call: Value) {
    let end = func.end_of(block);
    let start = func.operand(end, 0);
    let sequel = func.split_block(func.after_results(call));
    let returned = func.add_parameter(sequel, Type::I1);
    func.rewrite(end, Instruction::new(Op::Branch, Type::VOID), &[returned]);

    let no = func.constant(Type::I1, 0);
    let yes = func.constant(Type::I1, 1);
    func.end_try(block, start, sequel, &Handler { block: sequel, arguments: vec![no] });
    func.push_argument(func.outgoing(block)[0], yes);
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
