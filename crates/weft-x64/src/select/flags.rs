//! Deletes instructions that would only set the flags to what they already hold.
//!
//! Registers are still virtual and never change, so equal operands mean equal values, unless they are in memory.
//!
//! ```text
//! sub  n1, n0, 1          sub  n1, n0, 1
//! cmp  n1, 0        =>    jne  head
//! jne  head
//! ```

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_mach::{Anchor, Code, Condition, Exit, Function, Inst, InstFlags, Mem, Opcode, Operand, Relocation};

use crate::table::{Cc, Form, Mode, Op};

fn flags_of(inst: Inst) -> InstFlags {
    if inst.opcode.is_pseudo() { InstFlags::empty() } else { Form::new(inst.opcode).info().flags }
}

/// It stands for x87 code, which may compare.
fn is_x87(inst: Inst) -> bool {
    inst.opcode == Op::Nop.into()
}

pub(super) fn are_written_by(inst: Inst) -> bool {
    flags_of(inst).contains(InstFlags::WRITES_FLAGS) || is_x87(inst)
}

/// The linker may turn the addition of a thread-local variable's offset into a `lea`, which sets no flags.
fn may_be_relinked(operands: &[Operand]) -> bool {
    matches!(operands.last(), Some(Operand::Mem(Mem { anchor: Anchor::Symbol(_, Relocation::TlsInitialExec), .. })))
}

fn is_in_registers(operands: &[Operand]) -> bool {
    operands
        .iter()
        .all(|operand| matches!(operand, Operand::Imm(_)) || operand.reg().is_some_and(|reg| reg.is_virtual()))
}

fn is_repeated_comparison(code: &Code, earlier: Inst, later: Inst) -> bool {
    earlier.opcode == later.opcode
        && matches!(Form::new(later.opcode).op, Op::Cmp | Op::Test | Op::Bt | Op::Ucomis | Op::Comis)
        && code.operands(earlier) == code.operands(later)
        && is_in_registers(code.operands(later))
}

/// The instructions that see the flags as they are at some point.
struct Reach<'a> {
    /// Up to the next that writes them, inclusive.
    insts: &'a [Inst],
    includes_exit: bool,
}

impl<'a> Reach<'a> {
    fn new(rest: &'a [Inst]) -> Reach<'a> {
        match rest.iter().position(|&inst| are_written_by(inst)) {
            Some(writer) => Reach { insts: &rest[..=writer], includes_exit: false },
            None => Reach { insts: rest, includes_exit: true },
        }
    }

    fn readers(&self) -> impl Iterator<Item = Inst> + use<'a> {
        self.insts.iter().copied().filter(|&inst| flags_of(inst).contains(InstFlags::READS_FLAGS))
    }
}

/// Whether every test of the flags, as they are before `rest`, is one that `is_fit` accepts.
fn all_tests(code: &Code, rest: &[Inst], exit: Exit, is_fit: impl Fn(Cc) -> bool) -> bool {
    let is_fit = |condition| Cc::from_condition(condition).is_some_and(&is_fit);
    let reach = Reach::new(rest);
    if reach.includes_exit && matches!(exit, Exit::Branch(condition) if !is_fit(condition)) {
        return false;
    }
    reach.readers().all(|inst| matches!(code.operands(inst).last(), Some(&Operand::Condition(it)) if is_fit(it)))
}

fn is_ordering(cc: Cc) -> bool {
    matches!(cc, Cc::E | Cc::Ne) || cc.swapped() != cc
}

fn swap(condition: &mut Condition) {
    *condition = Cc::from_condition(*condition).expect("an ordering").swapped().into();
}

/// Whether `later` compares, the other way round, what `earlier` compared or subtracted.
fn is_mirrored(code: &Code, earlier: Inst, later: Inst) -> bool {
    let one = Form::new(earlier.opcode);
    let other = Form::new(later.opcode);
    let compared = code.operands(later);
    matches!((one.op, one.mode, other.op), (Op::Cmp | Op::Sub, Mode::Plain, Op::Cmp))
        && one.width == other.width
        && code.operands(earlier).ends_with(&[compared[1], compared[0]])
        && is_in_registers(compared)
}

/// Turns round the tests that follow `position`, if all are orderings.
fn try_mirror_tests(code: &mut Code, position: usize, exit: &mut Exit) -> bool {
    let rest = &code.insts[position + 1..];
    if !all_tests(code, rest, *exit, is_ordering) {
        return false;
    }

    let reach = Reach::new(rest);
    if let Exit::Branch(condition) = exit
        && reach.includes_exit
    {
        swap(condition);
    }
    let readers: SmallVec<[Inst; 4]> = reach.readers().collect();
    for reader in readers {
        if let Some(Operand::Condition(condition)) = code.operands_mut(reader).last_mut() {
            swap(condition);
        }
    }
    true
}

/// Whether the comparison at `position` adds nothing to what `setter` left in the flags.
fn is_needless(code: &Code, setter: Inst, position: usize, exit: Exit) -> bool {
    let comparison = code.insts[position];
    let earlier = Form::new(setter.opcode);
    let later = Form::new(comparison.opcode);
    let made = code.operands(setter);
    let compared = code.operands(comparison);
    if earlier.mode != Mode::Plain || earlier.width != later.width || may_be_relinked(made) {
        return false;
    }

    let tests_result = || *compared == [made[0], Operand::Imm(0)];
    let only = |codes: &[Cc]| all_tests(code, &code.insts[position + 1..], exit, |cc| codes.contains(&cc));
    match (earlier.op, later.op) {
        (Op::Sub, Op::Cmp) if made[1..] == *compared => is_in_registers(compared),
        (Op::LockCmpxchg, Op::Cmp) => made[..2] == *compared && only(&[Cc::E, Cc::Ne]),
        (Op::And | Op::Or | Op::Xor, Op::Cmp) => tests_result(),
        (Op::Add | Op::Sub | Op::Neg, Op::Cmp) => tests_result() && only(&[Cc::E, Cc::Ne, Cc::S, Cc::Ns]),
        _ => is_repeated_comparison(code, setter, comparison),
    }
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
pub(super) fn reuse_in_block(code: &mut Code, start: usize, exit: &mut Exit) {
    // The last instruction that set the flags, and how far the code is final.
    let mut setter: Option<Inst> = None;
    let mut kept = start;
    for position in start..code.insts.len() {
        let mut inst = code.insts[position];
        if flags_of(inst).contains(InstFlags::WRITES_FLAGS) {
            match setter {
                Some(setter) if is_needless(code, setter, position, *exit) => continue,
                Some(setter) if is_mirrored(code, setter, inst) && try_mirror_tests(code, position, exit) => continue,
                Some(setter) if is_repeated_arithmetic(code, setter, inst) => {
                    inst = code.make(Opcode::COPY, &[code.operands(inst)[0], code.operands(setter)[0]]);
                }
                _ => setter = Some(inst),
            }
        } else if is_x87(inst) {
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
        let count = &mut predecessors[edge.to.index()];
        *count = count.saturating_add(1);
    }

    let mut hands_flags_on = vec![false; func.blocks.len()];
    for block in func.blocks.keys() {
        let Exit::Branch(_) = func.blocks[block].exit else { continue };
        let Some(&comparison) = func.insts(block).last() else { continue };
        for index in 0..2 {
            let next = func.blocks[block].edges[index].to;
            let Some(&first) = func.insts(next).first().filter(|_| predecessors[next.index()] == 1) else { continue };
            if first.opcode.is_pseudo() || comparison.opcode.is_pseudo() {
                continue;
            }
            let data = &mut func.blocks[next];
            match &mut data.exit {
                _ if is_repeated_comparison(&func.code, comparison, first) => {}
                Exit::Branch(condition)
                    if data.insts.len() == 1
                        && !hands_flags_on[next.index()]
                        && is_mirrored(&func.code, comparison, first)
                        && Cc::from_condition(*condition).is_some_and(is_ordering) =>
                {
                    swap(condition)
                }
                _ => continue,
            }
            data.insts.start += 1;
            hands_flags_on[block.index()] = true;
        }
    }
}
