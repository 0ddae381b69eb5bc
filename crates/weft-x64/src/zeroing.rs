//! `-fzero-call-used-regs`: clears the registers that a caller cannot rely on, as control leaves the function.
//!
//! ```text
//! lea eax, [rdi + rsi]               lea eax, [rdi + rsi]
//! ret                        =>      xor esi, esi
//!                                    xor edi, edi
//!                                    ret
//! ```
//!
//! What a return or a tail call reads is spared.

use weft_ir::{CodeFlags, Function, Type};
use weft_mach::{Code, Inst, InstFlags, Operand, Reg, RegSet};
use weft_target::x86_64::MICROSOFT_ABI;
use weft_target::x86_64::features::{AVX, AVX512F};

use crate::abi::RegisterRoles;
use crate::moves::Moves;
use crate::reserved;
use crate::table::registers::{GENERAL, LOW_VECTOR, RAX, xmm};
use crate::table::{Form, Op};

const X87_REGISTERS: usize = 8;

/// What must be known of a function's IR once that is gone.
pub struct Zeroing {
    flags: CodeFlags,
    /// Before the question of which are used.
    candidates: RegSet,
    x87_results: usize,
    has_avx: bool,
    moves: Moves,
}

impl Zeroing {
    /// None unless the function asks for it.
    pub fn new(func: &Function) -> Option<Zeroing> {
        let flags = func.code_options.flags;
        if !flags.contains(CodeFlags::ZERO_REGISTERS) {
            return None;
        }

        let mut candidates = RegisterRoles::of(func.signature.convention).caller_saved() - reserved::of(func);
        if !flags.contains(CodeFlags::ZERO_NON_GENERAL) || flags.contains(CodeFlags::NO_VECTOR_REGISTERS) {
            candidates &= GENERAL;
        } else if !func.features.contains(AVX512F) {
            candidates &= GENERAL | LOW_VECTOR;
        }
        if !flags.contains(CodeFlags::ZERO_NON_ARGUMENT) {
            candidates &= argument_registers(func);
        }
        Some(Zeroing {
            flags,
            candidates,
            x87_results: func.signature.results.iter().filter(|&&ty| ty == Type::F80).count(),
            has_avx: func.features.contains(AVX),
            moves: Moves::new(func.features, func.code_options),
        })
    }

    pub fn apply(&self, code: &mut Code) {
        let insts = std::mem::take(&mut code.insts);
        let mut used = RegSet::EMPTY;
        let mut uses_x87 = false;
        for &inst in insts.iter().filter(|inst| !inst.opcode.is_pseudo()) {
            used |= registers_of(code, inst);
            uses_x87 |= Form::new(inst.opcode).row().mnemonic.starts_with('f');
        }
        let takes_unused = self.flags.contains(CodeFlags::ZERO_UNUSED);
        let chosen = if takes_unused { self.candidates } else { self.candidates & used };
        let may_clear_x87 = self.flags.contains(CodeFlags::ZERO_NON_GENERAL | CodeFlags::ZERO_NON_ARGUMENT)
            && !self.flags.contains(CodeFlags::NO_FLOAT_STACK);

        for inst in insts {
            let op = if inst.opcode.is_pseudo() { None } else { Some(Form::new(inst.opcode).op) };
            if let Some(exit @ (Op::Ret | Op::TailCall)) = op {
                code.loc = inst.loc;
                if may_clear_x87 && (takes_unused || uses_x87) {
                    clear_x87(code, if exit == Op::Ret { self.x87_results } else { 0 });
                }
                self.clear(code, chosen - registers_of(code, inst));
            }
            code.insts.push(inst);
        }
    }

    fn clear(&self, code: &mut Code, mut registers: RegSet) {
        if self.has_avx && (LOW_VECTOR - registers).is_empty() {
            code.push(Op::Vzeroall.into(), &[]);
            registers -= LOW_VECTOR;
        }
        for register in registers.iter() {
            self.moves.zero(code, register);
        }
    }
}

/// With the register that counts a variadic call's vectors, as in GCC.
fn argument_registers(func: &Function) -> RegSet {
    let convention = func.signature.convention;
    let general = RegSet::of(RegisterRoles::of(convention).general_arguments);
    if convention == MICROSOFT_ABI {
        (0..4).map(xmm).fold(general, RegSet::with)
    } else {
        (0..8).map(xmm).fold(general.with(RAX), RegSet::with)
    }
}

/// Those that the instruction reads or writes. What a callee does is its own business.
fn registers_of(code: &Code, inst: Inst) -> RegSet {
    let info = Form::new(inst.opcode).info();
    let physical = |reg: Reg| reg.as_physical().map_or(RegSet::EMPTY, |reg| RegSet::EMPTY.with(reg));
    let mut registers = info.clobbers;
    for operand in code.operands(inst) {
        registers |= match *operand {
            Operand::Reg(reg) | Operand::Extra(reg, _) => physical(reg),
            Operand::Mem(mem) => physical(mem.base) | physical(mem.index),
            Operand::Clobbers(clobbered) if !info.flags.contains(InstFlags::CALL) => clobbered,
            _ => RegSet::EMPTY,
        };
    }
    registers
}

/// A popped register keeps its bits, so the free ones are filled with zeros and popped again.
fn clear_x87(code: &mut Code, occupied: usize) {
    for _ in occupied..X87_REGISTERS {
        code.push(Op::X87Zero.into(), &[]);
    }
    for _ in occupied..X87_REGISTERS {
        code.push(Op::X87Pop.into(), &[Operand::Imm(0)]);
    }
}
