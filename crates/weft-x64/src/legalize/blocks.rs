//! Operations that become branches: choices between wide floats, and atomic updates that need a loop.
//!
//! ```text
//! %x = select %c, %a, %b   (f80)     =>         br %c, tail(%a), tail(%b)
//!                                           tail(%x: f80):
//! ```
//!
//! Each block is split from its end backward, so that no instruction moves twice.

use cranelift_entity::EntityRef;
use weft_ir::{AtomicOperation, Block, Builder, Function, Instruction, MemoryOrder, Op, Type, Users, Value};

/// Whether the instruction may need blocks of its own.
pub(super) fn is_needed(func: &Function, value: Value) -> bool {
    use AtomicOperation::{Add, Exchange, Sub};
    match func.op(value) {
        Op::Select => matches!(func.ty(value), Type::F80 | Type::F128) || func.ty(value).is_vector(),
        Op::AtomicUpdate => !matches!(func.instruction(value).atomic_operation(), Exchange | Add | Sub),
        _ => false,
    }
}

pub(super) fn expand(func: &mut Function) {
    let uses = Users::counts(func);
    for block in func.blocks().collect::<Vec<_>>() {
        let mut cursor = func.last(block);
        while let Some(value) = cursor {
            cursor = func.previous(value);
            if !is_needed(func, value) {
                continue;
            }
            if func.op(value) == Op::Select {
                branch_for_select(func, block, value);
            } else if uses[value.index()] > 0 || func.instruction(value).atomic_operation() == AtomicOperation::Nand {
                retry_until_exchanged(func, block, value);
            }
        }
    }
}

fn branch_for_select(func: &mut Function, block: Block, select: Value) {
    let [condition, if_true, if_false] = [0, 1, 2].map(|index| func.operand(select, index));
    let tail = func.split_block(select);
    let location = func.location(select);
    let chosen = func.add_parameter(tail, func.ty(select));
    let edges = Builder::at_end(func, block, location).branch(condition, tail, tail);
    func.push_argument(edges[0], if_true);
    func.push_argument(edges[1], if_false);
    func.replace(select, chosen);
}

fn retry_until_exchanged(func: &mut Function, block: Block, update: Value) {
    let (pointer, operand) = func.operand_pair(update);
    let ty = func.ty(update);
    let operation = func.instruction(update).atomic_operation();
    let tail = func.split_block(update);
    let body = func.add_block();
    let location = func.location(update);
    let expected = func.add_parameter(body, ty);

    let mut builder = Builder::at_end(func, block, location);
    let initial = builder.emit(Instruction::new(Op::AtomicLoad, ty).with_order(MemoryOrder::Relaxed), &[pointer]);
    builder.jump(body, &[initial]);

    let mut builder = Builder::at_end(func, body, location);
    let op = match operation {
        AtomicOperation::Or => Op::Or,
        AtomicOperation::Xor => Op::Xor,
        _ => Op::And,
    };
    let combined = builder.binary(op, expected, operand);
    let desired = if operation == AtomicOperation::Nand { builder.not(combined) } else { combined };
    let exchange = Instruction::new(Op::CompareExchange, ty).with_order(MemoryOrder::Sequential);
    let found = builder.emit(exchange, &[pointer, expected, desired]);
    let succeeded = builder.binary(Op::Eq, found, expected);
    let [done, again] = builder.branch(succeeded, tail, body);
    func.push_argument(again, found);
    func.set_probability(done, Some(0.9));
    func.set_probability(again, Some(0.1));
    func.replace(update, found);
}
