//! Running a block's arithmetic whether or not the block is reached.

use weft_ir::{Block, Function, Position, Promises, Value};

/// Moves all but the block's terminator before `next`, without the promises that held only in the block.
pub fn speculate(func: &mut Function, block: Block, next: Value) {
    while let Some(value) = func.first(block).filter(|&value| !func.op(value).is_terminator()) {
        func.set_promises(value, Promises::empty());
        func.displace(value, Position::Before(next));
    }
}
