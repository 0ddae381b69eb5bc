//! What the source does with pointers, as the copy shows it.

use weft_ir::{Block, Op, Type, Value};

use crate::source::base_of;
use crate::study::Study;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    /// It is followed, or passed to a function that may follow it.
    Access,
    Returned,
    /// Its value is stored, ordered or converted.
    Value,
    Equality,
}

#[derive(Clone, Copy)]
pub struct Use {
    /// It has this number in the original too.
    pub instruction: Value,
    pub block: Block,
    pub pointer: Value,
    /// The operand that the original has there.
    pub original: Value,
    pub kind: UseKind,
}

fn kind_of(op: Op, operand: usize) -> Option<UseKind> {
    match op {
        Op::Store if operand == 1 => Some(UseKind::Value),
        Op::Load | Op::Store | Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet => Some(UseKind::Access),
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange => Some(UseKind::Access),
        Op::Return => Some(UseKind::Returned),
        Op::ULt | Op::ULe | Op::PtrToInt => Some(UseKind::Value),
        Op::Eq | Op::Ne => Some(UseKind::Equality),
        _ => None,
    }
}

/// The uses of the pointers whose bases are watched, in reverse postorder. Cost: one walk.
pub fn find_uses(study: &Study<'_>, is_watched: impl Fn(Value) -> bool) -> Vec<Use> {
    let func = study.func;
    let source = study.source.func;
    let mut uses = Vec::new();
    for &block in study.dominators.order() {
        for instruction in func.instructions(block) {
            let op = func.op(instruction);
            for (index, pointer) in func.operands(instruction).enumerate() {
                // What clean-up has made up or rewritten is not the program's doing.
                if func.ty(pointer) == Type::PTR
                    && let Some(kind) = kind_of(op, index)
                    && is_watched(base_of(func, pointer))
                    && (instruction.as_u32() as usize) < source.value_count()
                    && source.op(instruction) == op
                    && let Some(original) = source.operands(instruction).nth(index)
                    && source.ty(original) == Type::PTR
                {
                    uses.push(Use { instruction, block, pointer, original, kind });
                }
            }
        }
    }
    uses
}
