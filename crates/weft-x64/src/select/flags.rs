//! Deletes instructions that would only set the flags to what they already hold.
//!
//! Registers are still virtual and never change, so equal operands mean equal values, unless they are in memory.

use weft_mach::{Code, Exit, Function, Inst, InstFlags, Opcode, Operand};

use crate::table::{Cc, Form, Mode, Op};

fn flags_of(inst: Inst) -> InstFlags {
    if inst.opcode.is_pseudo() { InstFlags::empty() } else { Form::new(inst.opcode).info().flags }
}

fn is_in_registers(operands: &[Operand]) -> bool {
    operands
        .iter()
        .all(|operand| matches!(operand, Operand::Imm(_)) || operand.reg().is_some_and(|reg| reg.is_virtual()))
}

fn is_repeated_comparison(code: &Code, earlier: Inst, later: Inst) -> bool {
    earlier.opcode == later.opcode
        && matches!(Form::new(later.opcode).op, Op::Cmp | Op::Test | Op::Bt | Op::Ucomis)
        && code.operands(earlier) == code.operands(later)
        && is_in_registers(code.operands(later))
}

/// Whether all that read the flags before they are next written look only at zero and sign.
fn only_zero_and_sign_matter(code: &Code, rest: &[Inst], exit: Exit) -> bool {
    let is_simple = |condition| matches!(Cc::from_condition(condition), Some(Cc::E | Cc::Ne | Cc::S | Cc::Ns));
    for &inst in rest {
        let flags = flags_of(inst);
        if flags.contains(InstFlags::READS_FLAGS)
            && !matches!(code.operands(inst).last(), Some(&Operand::Condition(condition)) if is_simple(condition))
        {
            return false;
        } else if flags.contains(InstFlags::WRITES_FLAGS) {
            // Later comparisons that repeat this one are judged on their own.
            return true;
        }
    }
    !matches!(exit, Exit::Branch(condition) if !is_simple(condition))
}

/// Whether the comparison at `position` adds nothing to what `setter` left in the flags.
fn is_needless(code: &Code, setter: Inst, position: usize, exit: Exit) -> bool {
    let comparison = code.insts[position];
    let (earlier, later) = (Form::new(setter.opcode), Form::new(comparison.opcode));
    let (made, compared) = (code.operands(setter), code.operands(comparison));
    if earlier.mode != Mode::Plain || earlier.width != later.width {
        return false;
    }
    let tests_result = || compared[0] == made[0] && compared[1] == made[0];
    match (earlier.op, later.op) {
        (Op::Sub, Op::Cmp) => made[1..] == *compared && is_in_registers(compared),
        (Op::LockCmpxchg, Op::Cmp) => made[..2] == *compared && only_equality(exit, position + 1 == code.insts.len()),
        (Op::And | Op::Or | Op::Xor, Op::Test) => tests_result(),
        (Op::Add | Op::Sub | Op::Neg, Op::Test) => {
            tests_result() && only_zero_and_sign_matter(code, &code.insts[position + 1..], exit)
        }
        _ => is_repeated_comparison(code, setter, comparison),
    }
}

fn only_equality(exit: Exit, is_last: bool) -> bool {
    is_last && (exit == Exit::Branch(Cc::E.into()) || exit == Exit::Branch(Cc::Ne.into()))
}

/// Whether `later` computes again, for the sake of its flags, what `earlier` has just computed.
fn is_repeated_arithmetic(code: &Code, earlier: Inst, later: Inst) -> bool {
    let form = Form::new(later.opcode);
    earlier.opcode == later.opcode
        && form.mode == Mode::Plain
        && matches!(form.op, Op::Add | Op::Imul | Op::ImulImm)
        && code.operands(earlier)[1..] == code.operands(later)[1..]
        && is_in_registers(code.operands(later))
}

/// For the block that runs from `start` to the end of the code.
pub(super) fn reuse_in_block(code: &mut Code, start: usize, exit: Exit) {
    let (mut setter, mut kept): (Option<Inst>, usize) = (None, start);
    for position in start..code.insts.len() {
        let mut inst = code.insts[position];
        if flags_of(inst).contains(InstFlags::WRITES_FLAGS) {
            match setter {
                Some(setter) if is_needless(code, setter, position, exit) => continue,
                Some(setter) if is_repeated_arithmetic(code, setter, inst) => {
                    inst = code.make(Opcode::COPY, &[code.operands(inst)[0], code.operands(setter)[0]]);
                }
                _ => setter = Some(inst),
            }
        } else if inst.opcode == Op::Nop.into() {
            // It stands for x87 code, which may compare.
            setter = None;
        }
        code.insts[kept] = inst;
        kept += 1;
    }
    code.insts.truncate(kept);
}

/// For blocks that begin by repeating the comparison of the one branch that leads to them.
pub(super) fn reuse_along_edges(func: &mut Function) {
    let mut predecessors = vec![0u8; func.blocks.len()];
    for edge in func.blocks.values().flat_map(|block| &block.edges) {
        let count = &mut predecessors[edge.to.as_u32() as usize];
        *count = count.saturating_add(1);
    }
    for block in func.blocks.keys() {
        let (Exit::Branch(_), Some(&comparison)) = (func.blocks[block].exit, func.insts(block).last()) else {
            continue;
        };
        for index in 0..2 {
            let next = func.blocks[block].edges[index].to;
            if predecessors[next.as_u32() as usize] == 1
                && !comparison.opcode.is_pseudo()
                && func.insts(next).first().is_some_and(|&first| is_repeated_comparison(&func.code, comparison, first))
            {
                func.blocks[next].insts.start += 1;
            }
        }
    }
}
