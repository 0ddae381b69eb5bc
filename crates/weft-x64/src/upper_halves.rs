//! Clears the upper halves of the vector registers before control leaves for code that may use SSE.
//!
//! While any of `ymm0` to `ymm15` holds something above its low 16 bytes, many processors run the encodings of SSE
//! slowly. So a call or a return that such a state may reach gets a `vzeroupper`, unless it passes a wide vector:
//!
//! ```text
//! vaddps ymm0, ymm1, ymm2            vaddps ymm0, ymm1, ymm2
//! vmovups [rdi], ymm0        =>      vmovups [rdi], ymm0
//! ret                                vzeroupper
//!                                    ret
//! ```
//!
//! Nothing is lost, since the allocator keeps no wide value in a register across a call.
//!
//! Cost: each block is read at most three times, and only in a function that has wide values.

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{CodeFlags, Type};
use weft_mach::{Block, Code, Function, Goal, Inst, InstFlags, Opcode, Operand};
use weft_target::x86_64::features::AVX;

use crate::table::registers::LOW_VECTOR;
use crate::table::{Form, Length, Op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UpperHalves {
    Clean,
    Dirty,
}

/// The bits of an [`Operand::Note`]: a call, a return or an `asm` reads a wide vector from a register, or leaves one.
const READS_WIDE: u8 = 1;
const WRITES_WIDE: u8 = 2;

pub fn is_wide(ty: Type) -> bool {
    ty.is_vector() && ty.bytes() > 16
}

/// The operand that says what the registers of a call, a return or an `asm` do not: that some hold wide vectors.
pub fn note(reads_wide: bool, writes_wide: bool) -> Option<Operand> {
    let bits = if reads_wide { READS_WIDE } else { 0 } | if writes_wide { WRITES_WIDE } else { 0 };
    if bits == 0 { None } else { Some(Operand::Note(bits)) }
}

/// None if the function is to be left as it is. Like GCC, Weft clears only where it optimizes for speed.
pub fn on_entry(goal: Goal, func: &weft_ir::Function, selected: &Function) -> Option<UpperHalves> {
    let is_wanted = goal == Goal::Speed && !func.code_options.has(CodeFlags::NO_VECTOR_CLEARING);
    if !is_wanted || !func.features.contains(AVX) || selected.widest_value() <= 16 {
        return None;
    }
    let receives_wide = func.parameters(func.entry()).iter().any(|&parameter| is_wide(func.ty(parameter)));
    Some(if receives_wide { UpperHalves::Dirty } else { UpperHalves::Clean })
}

pub fn clear(func: &mut Function, on_entry: UpperHalves) {
    for (block, &state) in states_on_entry(func, on_entry).iter() {
        if let Some(state) = state {
            clear_in_block(func, block, state);
        }
    }
}

/// A block begins dirty if any way to it leaves it so. None for one that is never reached.
fn states_on_entry(func: &Function, on_entry: UpperHalves) -> SecondaryMap<Block, Option<UpperHalves>> {
    let mut states = SecondaryMap::new();
    let mut pending = vec![(Block::new(0), on_entry)];
    while let Some((block, arriving)) = pending.pop() {
        if states[block] >= Some(arriving) {
            continue;
        }
        states[block] = Some(arriving);
        let leaving = func.insts(block).iter().fold(arriving, |state, &inst| state_after(&func.code, inst, state));
        pending.extend(func.blocks[block].edges.iter().map(|edge| (edge.to, leaving)));
    }
    states
}

/// Writes the block out again, at the end of the code.
fn clear_in_block(func: &mut Function, block: Block, mut state: UpperHalves) {
    let start = func.code.position();
    for position in func.blocks[block].insts.clone() {
        let inst = func.code.insts[position as usize];
        if state == UpperHalves::Dirty && wants_clean(&func.code, inst) {
            func.code.loc = inst.loc;
            func.code.push(Opcode::from(Op::Vzeroupper), &[]);
        }
        state = state_after(&func.code, inst, state);
        func.code.insts.push(inst);
    }
    func.blocks[block].insts = start..func.code.position();
}

fn noted(code: &Code, inst: Inst, bit: u8) -> bool {
    code.operands(inst).iter().any(|operand| matches!(operand, Operand::Note(bits) if bits & bit != 0))
}

fn is_call(form: Form) -> bool {
    form.info().flags.contains(InstFlags::CALL)
}

fn wants_clean(code: &Code, inst: Inst) -> bool {
    let form = Form::new(inst.opcode);
    let leaves = is_call(form) || matches!(form.op, Op::Ret | Op::TailCall);
    leaves && !noted(code, inst, READS_WIDE)
}

fn state_after(code: &Code, inst: Inst, before: UpperHalves) -> UpperHalves {
    let form = Form::new(inst.opcode);
    // The other sixteen are out of the reach of SSE, and do not slow it.
    let is_low =
        |operand: &Operand| operand.reg().and_then(|reg| reg.as_physical()).is_some_and(|it| LOW_VECTOR.contains(it));
    if form.length >= Length::L256 && code.operands(inst).iter().any(is_low) || noted(code, inst, WRITES_WIDE) {
        UpperHalves::Dirty
    } else if is_call(form) || matches!(form.op, Op::Vzeroupper | Op::Vzeroall) {
        UpperHalves::Clean
    } else {
        before
    }
}
