//! The instructions that read and write memory.

use weft_ir::{AliasTag, AtomicOperation, Instruction, Op, Type};

use crate::bits::{Bits, compute};
use crate::frame::Frame;
use crate::memory::Memory;
use crate::stop::Reason;

pub fn access(memory: &mut Memory, frame: &Frame<'_>, instruction: Instruction) -> Result<Bits, Reason> {
    let Instruction { op, ty, .. } = instruction;
    let pointer = |index| frame.operand(index).pointer();
    let displaced = || pointer(0).map(|base| base.plus(instruction.offset() as u64));
    let stored_type = || frame.func.ty(frame.func.operand(frame.at, 1));
    let length = || frame.operand(2).number();
    let tag = || instruction.access().tag;
    match op {
        Op::Load => return memory.load(ty, displaced()?, tag()),
        Op::Store => memory.store(stored_type(), displaced()?, frame.operand(1), tag())?,
        Op::MemCopy | Op::MemMove | Op::MemSet if length()? == 0 => {}
        Op::MemCopy => memory.copy_apart(pointer(0)?, pointer(1)?, length()?, tag())?,
        Op::MemMove => memory.copy(pointer(0)?, pointer(1)?, length()?, tag())?,
        Op::MemSet => memory.fill(pointer(0)?, frame.operand(1), length()?, tag())?,
        Op::AtomicLoad => return memory.load(ty, pointer(0)?, AliasTag::ANY),
        Op::AtomicStore => memory.store(stored_type(), pointer(0)?, frame.operand(1), AliasTag::ANY)?,
        Op::AtomicUpdate | Op::CompareExchange => {
            let old = memory.load(ty, pointer(0)?, AliasTag::ANY)?;
            let mut new = updated(instruction, old, &frame.operands()[1..])?;
            if op == Op::AtomicUpdate && instruction.atomic_operation() != AtomicOperation::Exchange {
                new.provenance = old.provenance;
            }
            memory.store(ty, pointer(0)?, new, AliasTag::ANY)?;
            return Ok(old);
        }
        _ => panic!("{} cannot stand in a block", op.name()),
    }
    Ok(Bits::default())
}

/// What an atomic update or exchange stores.
fn updated(instruction: Instruction, old: Bits, operands: &[Bits]) -> Result<Bits, &'static str> {
    let ty = instruction.ty;
    let apply = |op: Op, a, b| {
        compute(Instruction::new(op, if op.is_test() { Type::I1 } else { ty }), ty, [a, b, Bits::default()])
    };
    if let [expected, new] = *operands {
        return compute(Instruction::new(Op::Select, ty), Type::I1, [apply(Op::Eq, old, expected)?, new, old]);
    }
    match instruction.atomic_operation() {
        AtomicOperation::Exchange => Ok(operands[0]),
        AtomicOperation::Add => apply(Op::Add, old, operands[0]),
        AtomicOperation::Sub => apply(Op::Sub, old, operands[0]),
        AtomicOperation::And => apply(Op::And, old, operands[0]),
        AtomicOperation::Or => apply(Op::Or, old, operands[0]),
        AtomicOperation::Xor => apply(Op::Xor, old, operands[0]),
        AtomicOperation::Nand => apply(Op::Xor, apply(Op::And, old, operands[0])?, Bits::fixed(ty.mask())),
    }
}
