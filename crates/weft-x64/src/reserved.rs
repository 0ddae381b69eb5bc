//! The registers that a function leaves alone: those of global register variables, and those of `-ffixed-REG`.

use weft_ir::{CodeFlags, Function};
use weft_mach::{Inst, Operand, PReg, RegSet, Role};
use weft_target::Register;

use crate::table::Form;
use crate::table::registers::{self, RBP, RSP};

pub(crate) fn physical(register: Register) -> PReg {
    registers::from_gcc_number(register.0).expect("a register that can be reserved")
}

/// The stack pointer is not among them, since it is never allocated anyway.
#[inline]
pub(crate) fn of(func: &Function) -> RegSet {
    let reserved = func.code_options.reserved;
    if reserved.is_empty() {
        return RegSet::EMPTY;
    }
    reserved.iter().map(physical).fold(RegSet::EMPTY, RegSet::with).without(RSP)
}

/// Before selection: gives up the frame pointer that unoptimized code has by default, if its register is taken.
pub(crate) fn settle(func: &mut Function) {
    if of(func).contains(RBP) {
        func.code_options.flags |= CodeFlags::NO_FRAME_POINTER;
    }
}

/// Says which reserved register the selected code cannot do without, if there is one.
pub(crate) fn check(func: &Function, selected: &weft_mach::Function) -> Result<(), String> {
    let reserved = of(func);
    if reserved.is_empty() {
        return Ok(());
    }
    if reserved.contains(RBP) && selected.frame_pointer {
        return Err("frame pointer required, but reserved".to_owned());
    }

    for &inst in &selected.code.insts {
        if let Some(register) = (demanded_by(selected, inst) & reserved).first() {
            return Err(format!(
                "the register '{}' is reserved, but this function needs it",
                registers::name(register, 8)
            ));
        }
    }
    Ok(())
}

/// The registers in which an instruction must have its operands, and those that it uses as scratch.
fn demanded_by(selected: &weft_mach::Function, inst: Inst) -> RegSet {
    let mut demanded = RegSet::EMPTY;
    let mut roles = Vec::new();
    if !inst.opcode.is_pseudo() {
        let info = Form::new(inst.opcode).info();
        demanded = info.clobbers;
        roles.extend(info.roles);
    }
    for operand in selected.code.operands(inst) {
        if let Operand::Extra(_, role) = *operand {
            roles.push(role);
        }
    }

    for role in roles {
        if let Role::UseIn(register) | Role::DefIn(register) = role {
            demanded.insert(register);
        }
    }
    demanded
}
