//! A target with few registers and one instruction for each kind of constraint.

use crate::mir::Role::{Def, DefIn, EarlyDef, Tied, Use, UseIn};
use crate::mir::*;

pub const R: [PReg; 7] = [PReg(0), PReg(1), PReg(2), PReg(3), PReg(4), PReg(5), PReg(6)];
pub const V: [PReg; 4] = [PReg(8), PReg(9), PReg(10), PReg(11)];
/// Vector registers that [`Op::Short`] cannot name.
pub const UPPER: [PReg; 2] = [PReg(12), PReg(13)];
pub const K: [PReg; 3] = [PReg(14), PReg(15), PReg(16)];
pub const SP: PReg = PReg(7);
pub const FP: PReg = R[6];
pub const CALLEE_SAVED: RegSet = RegSet::of(&[R[4], R[5], R[6], V[3]]);
pub const VOLATILE: RegSet =
    RegSet::of(&[R[0], R[1], R[2], R[3], V[0], V[1], V[2], UPPER[0], UPPER[1], K[0], K[1], K[2]]);

macro_rules! rows {
    ($($name:ident $roles:tt $($flag:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($name),* }
        const OPS: &[Op] = &[$(Op::$name),*];
        static ROWS: &[InstInfo] = &[$(InstInfo {
            name: stringify!($name),
            roles: &$roles,
            clobbers: RegSet::EMPTY,
            flags: InstFlags::empty()$(.union(InstFlags::$flag))*,
        }),*];
    };
}

rows! {
    Move [Def, Use] PLAIN_LOAD;
    Store [Use, Use];
    Swap [Use, Use];
    Zero [Def] WRITES_FLAGS;
    Address [Def, Use];
    Add [Def, Tied(0), Use] WRITES_FLAGS;
    Add3 [Def, Use, Use];
    AddTo [Use, Use] WRITES_FLAGS;
    Sub [Def, Tied(0), Use] WRITES_FLAGS;
    Short [Def, Tied(0), Use];
    Shift [Def, Tied(0), UseIn(R[1])] WRITES_FLAGS;
    Divide [DefIn(R[0]), DefIn(R[2]), UseIn(R[0]), UseIn(R[2]), Use] WRITES_FLAGS;
    Mix [EarlyDef, Use, Use];
    Compare [Use, Use] WRITES_FLAGS;
    Note [Use];
    CheckAligned [Use, Use];
    Call [] CALL WRITES_FLAGS;
    Assembly [] EARLY_CLOBBERS UNIQUE WRITES_FLAGS;
    Jump [];
    Branch [] READS_FLAGS;
    JumpThrough [Use, Use];
    Return [];
    Push [Use];
    Pop [Def];
    Grow [] WRITES_FLAGS;
    Align [] WRITES_FLAGS;
}

impl Op {
    pub fn of(opcode: Opcode) -> Op {
        OPS[opcode.0 as usize]
    }

    pub fn code(self) -> Opcode {
        Opcode(self as u32)
    }
}

pub struct Toy;

static CONVENTIONS: Conventions = Conventions {
    order: [&R, &[V[0], UPPER[0], V[1], V[2], UPPER[1], V[3]], &K],
    universal: RegSet(!RegSet::of(&UPPER).0),
    vector_bytes: 64,
    least_unconfined_bytes: 0,
    callee_saved: CALLEE_SAVED,
    reserved: RegSet::EMPTY,
    restored_by_unwinder: CALLEE_SAVED,
    saved_vector_bytes: 16,
    stack_pointer: SP,
    frame_pointer: FP,
    word_bytes: 8,
    stack_align: 16,
    red_zone: 32,
};

fn pushed(frame: &Frame) -> Vec<PReg> {
    frame.frame_pointer.then_some(FP).into_iter().chain(frame.saved.iter()).collect()
}

/// Where a vector register is saved, once the frame is built.
fn vector_place(frame: &Frame, offset: i32) -> Mem {
    if frame.frame_pointer {
        return Mem::based(FP.into(), 16 + offset);
    }
    let depth = 8 + 8 * pushed(frame).len() as i32 + frame.bytes as i32;
    Mem::based(SP.into(), depth + offset)
}

impl Target for Toy {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn info(&self, opcode: Opcode) -> &InstInfo {
        &ROWS[opcode.0 as usize]
    }

    fn copy(&self, code: &mut Code, to: PReg, from: PReg, _: u8) {
        code.push(Op::Move.code(), &[to.into(), from.into()]);
    }

    fn swap(&self, code: &mut Code, first: PReg, second: PReg, _: u8) {
        // A swap of vectors is dear, so that the tests meet each way to resolve a cycle of moves.
        let count = if self.conventions().all(Class::Vector).contains(first) { 3 } else { 1 };
        for _ in 0..count {
            code.push(Op::Swap.code(), &[first.into(), second.into()]);
        }
    }

    fn load(&self, code: &mut Code, to: PReg, from: Mem, _: u8) {
        code.push(Op::Move.code(), &[to.into(), from.into()]);
    }

    fn store(&self, code: &mut Code, to: Mem, from: PReg, _: u8) {
        code.push(Op::Store.code(), &[to.into(), from.into()]);
    }

    fn store_floating(&self, code: &mut Code, to: Mem, _: Opcode, operands: &[Operand], _: u8) -> bool {
        let small = matches!(operands[1], Operand::Imm(..100));
        small.then(|| code.push(Op::Store.code(), &[to.into(), operands[1]])).is_some()
    }

    fn fold_load(&self, opcode: Opcode, operands: &[Operand], position: usize, _: u8) -> Option<Opcode> {
        let last =
            position + 1 == operands.len() && matches!(Op::of(opcode), Op::Add | Op::Sub | Op::Compare | Op::Divide);
        last.then_some(opcode)
    }

    fn fold_update(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], place: Mem, _: u8) -> bool {
        (Op::of(opcode) == Op::Add).then(|| code.push(Op::AddTo.code(), &[place.into(), operands[2]])).is_some()
    }

    fn commute(&self, opcode: Opcode, operands: &mut [Operand]) -> Option<Opcode> {
        (Op::of(opcode) == Op::Add).then(|| operands.swap(1, 2)).map(|()| opcode)
    }

    fn untie(&self, code: &mut Code, opcode: Opcode, operands: &[Operand]) -> bool {
        (Op::of(opcode) == Op::Add).then(|| code.push(Op::Add3.code(), operands)).is_some()
    }

    fn polish(&self, code: &mut Code, opcode: Opcode, operands: &[Operand], flags_live: bool) -> bool {
        let zeroes = Op::of(opcode) == Op::Move && operands[1] == Operand::Imm(0) && !flags_live;
        zeroes.then(|| code.push(Op::Zero.code(), &operands[..1])).is_some()
    }

    fn receive_exception(&self, code: &mut Code, to: Mem, _: u8) {
        self.store(code, to, R[0], 8);
    }

    fn likely_size(&self, _: Opcode, _: &[Operand]) -> Option<u32> {
        Some(4)
    }

    fn jump(&self, code: &mut Code, to: Block) {
        code.push(Op::Jump.code(), &[Operand::Block(to)]);
    }

    fn branch(&self, code: &mut Code, condition: Condition, to: Block, _: Block) {
        code.push(Op::Branch.code(), &[Operand::Condition(condition), Operand::Block(to)]);
    }

    fn invert(&self, condition: Condition) -> Condition {
        Condition(condition.0 ^ 1)
    }

    fn prologue(&self, code: &mut Code, frame: &Frame) {
        let mut depth = 8;
        for reg in pushed(frame) {
            depth += 8;
            code.push(Op::Push.code(), &[reg.into()]);
            if !frame.frame_pointer || reg == FP {
                code.push_unwind(Unwind::Cfa(SP, depth));
            }
            code.push_unwind(Unwind::Saved(reg, -depth));
            if frame.frame_pointer && reg == FP {
                self.copy(code, FP, SP, 8);
                code.push_unwind(Unwind::Cfa(FP, depth));
            }
        }
        if frame.bytes > 0 {
            code.push(Op::Grow.code(), &[Operand::Imm(frame.bytes.into())]);
            if !frame.frame_pointer {
                code.push_unwind(Unwind::Cfa(SP, depth + frame.bytes as i32));
            }
        }
        for (reg, offset) in frame.vector_saves(&CONVENTIONS) {
            self.store(code, vector_place(frame, offset), reg, 16);
            code.push_unwind(Unwind::Saved(reg, offset));
        }
        if let Some(align) = frame.realignment {
            code.push(Op::Align.code(), &[Operand::Imm(align.into())]);
        }
    }

    fn epilogue(&self, code: &mut Code, frame: &Frame) {
        for (reg, offset) in frame.vector_saves(&CONVENTIONS) {
            self.load(code, reg, vector_place(frame, offset), 16);
        }
        if frame.realignment.is_some() {
            let below_pushes = Mem::based(FP.into(), -8 * frame.saved.len() as i32);
            code.push(Op::Address.code(), &[SP.into(), below_pushes.into()]);
        } else if frame.bytes > 0 {
            code.push(Op::Grow.code(), &[Operand::Imm(-i64::from(frame.bytes))]);
        }
        for &reg in pushed(frame).iter().rev() {
            code.push(Op::Pop.code(), &[reg.into()]);
        }
        code.push_unwind(Unwind::Cfa(SP, 8));
    }
}
