//! What the unwinder believes at a place in finished code. A detour must restate that of the place that it came from.

use smallvec::SmallVec;
use weft_mach::{Code, Inst, Opcode, Operand, PReg, Unwind};

use crate::table::registers::RSP;

#[derive(Clone, PartialEq, Eq)]
pub struct UnwindState {
    /// The canonical frame address is this register plus this offset.
    pub register: PReg,
    pub offset: i32,
    saved: SmallVec<[(PReg, i32); 6]>,
}

impl UnwindState {
    pub fn on_entry() -> UnwindState {
        UnwindState { register: RSP, offset: 8, saved: SmallVec::new() }
    }

    /// Moves past one instruction.
    pub fn follow(&mut self, code: &Code, inst: Inst) {
        match (inst.opcode, code.operands(inst)) {
            (Opcode::UNWIND, &[Operand::Unwind(change)]) => self.apply(change),
            (Opcode::COLD_PART, _) => *self = UnwindState::on_entry(),
            _ => {}
        }
    }

    fn apply(&mut self, change: Unwind) {
        match change {
            Unwind::Cfa(register, offset) => {
                self.register = register;
                self.offset = offset;
            }
            Unwind::Saved(register, offset) => {
                self.saved.retain(|&mut (other, _)| other != register);
                self.saved.push((register, offset));
            }
            Unwind::Restored(register) => self.saved.retain(|&mut (other, _)| other != register),
        }
    }

    /// Tells the unwinder what differs.
    pub fn change_to(&mut self, wanted: &UnwindState, code: &mut Code) {
        if self.register != wanted.register || self.offset != wanted.offset {
            code.push_unwind(Unwind::Cfa(wanted.register, wanted.offset));
        }
        for &(register, _) in self.saved.iter().filter(|save| !wanted.saved.contains(save)) {
            code.push_unwind(Unwind::Restored(register));
        }
        for &(register, offset) in wanted.saved.iter().filter(|save| !self.saved.contains(save)) {
            code.push_unwind(Unwind::Saved(register, offset));
        }
        self.clone_from(wanted);
    }
}
