//! Moves a function with AVX to the three-operand encodings, so that no rule has to think of them.
//!
//! ```text
//! addsd  v2, v0 (tied), v1     =>     vaddsd  v2, v0, v1
//! ```
//!
//! With AVX-512 it also keeps the operands of each form that lacks an EVEX encoding in the sixteen registers that the
//! other encodings can name.

use smallvec::SmallVec;
use weft_mach::{Class, Function, Inst, Operand, Reg};
use weft_target::Features;
use weft_target::x86_64::features::{AVX, AVX512F};

use crate::table::Form;

pub fn extend(func: &mut Function, features: Features) {
    if !features.contains(AVX) {
        return;
    }
    for position in 0..func.code.insts.len() {
        func.code.insts[position] = extend_instruction(func, func.code.insts[position], features);
    }
    for index in 0..func.virtuals.len() {
        if let Some(definition) = func.virtuals[index].floating {
            func.virtuals[index].floating = Some(extend_instruction(func, definition, features));
        }
    }
}

fn extend_instruction(func: &mut Function, mut inst: Inst, features: Features) -> Inst {
    if inst.opcode.is_pseudo() {
        return inst;
    }
    let form = Form::new(inst.opcode).under(features);
    inst.opcode = form.opcode();
    if features.contains(AVX512F) && !form.reaches_upper_registers(features) {
        for reg in named_vector_registers(func, inst) {
            func.confine(reg);
        }
    }
    inst
}

/// Not the `Extra` ones, whose places are decided by conventions and constraints.
fn named_vector_registers(func: &Function, inst: Inst) -> SmallVec<[Reg; 4]> {
    let mut registers = SmallVec::new();
    for operand in func.code.operands(inst) {
        let reg = match *operand {
            Operand::Reg(reg) => reg,
            Operand::Mem(mem) => mem.index,
            _ => continue,
        };
        if reg.is_virtual() && func.virtuals[reg.index()].class == Class::Vector {
            registers.push(reg);
        }
    }
    registers
}
