//! The registers that `-mno-sse`, `-mno-sse2` and `-mno-80387` put out of bounds.
//!
//! The passes and selection avoid them wherever there is a choice. These checks read the machine code, so they hold
//! whatever went before: a use that is left after selection is an error, and one that is added later is a bug.

use weft_base::Loc;
use weft_ir::{CodeFlags, CodeOptions, Function, Symbols};
use weft_mach::{Class, Code, Inst, Opcode, Operand, Reg};

use crate::options::Unsupported;
use crate::table::registers::{VECTOR, class_of};
use crate::table::{Form, Op};

/// A use of a banned register. Of several in one statement, the first of these is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Breach {
    AssemblyOperand,
    AssemblyClobber,
    VectorValue,
    FloatStack,
}

impl Breach {
    fn message(self, options: CodeOptions) -> String {
        let feature = if options.has(CodeFlags::NO_VECTOR_REGISTERS) { "SSE" } else { "SSE2" };
        match self {
            Breach::VectorValue => {
                format!(
                    "computing with or passing a floating-point or vector value is not supported with {feature} disabled"
                )
            }
            Breach::AssemblyOperand => format!("an operand of 'asm' needs an SSE register, with {feature} disabled"),
            Breach::AssemblyClobber => "an SSE register cannot be clobbered in 'asm' with SSE disabled".to_owned(),
            Breach::FloatStack => {
                "computing with or passing a 'long double' is not supported with the x87 disabled".to_owned()
            }
        }
    }
}

/// Refuses a function that cannot do without a banned register.
pub(crate) fn check_selected(
    func: &Function,
    symbols: &Symbols,
    selected: &weft_mach::Function,
) -> Result<(), Unsupported> {
    let options = func.code_options;
    if options.register_bans().is_empty() {
        return Ok(());
    }

    let class = |reg: Reg| reg.as_physical().map_or_else(|| selected.virtuals[reg.index()].class, class_of);
    let mut breaches = Vec::new();
    for &inst in &selected.code.insts {
        if let Some(breach) = breach_of(options, &selected.code, inst, class) {
            breaches.push((inst, breach));
        }
    }

    // A statement that uses a parameter says more than the heading that receives it.
    let telling =
        breaches.iter().min_by_key(|(inst, breach)| (inst.opcode.is_pseudo(), func.in_source(inst.loc), *breach));
    let Some(&(inst, breach)) = telling else { return Ok(()) };
    let location = if inst.loc == Loc::NONE { symbols[func.symbol].location } else { inst.loc };
    Err(Unsupported::new(breach.message(options), location))
}

/// Covers what follows selection: spills, the prologue, stubs and the clearing of registers.
pub(crate) fn assert_kept(mut options: CodeOptions, code: &Code) {
    // With SSE alone, a convention or an option may ask to save or clear the vector registers.
    options.flags -= CodeFlags::NO_VECTOR_CODE;
    if options.register_bans().is_empty() {
        return;
    }

    let class = |reg: Reg| reg.as_physical().map_or(Class::General, class_of);
    for &inst in code.insts.iter().filter(|inst| !inst.opcode.is_pseudo()) {
        if let Some(breach) = breach_of(options, code, inst, class) {
            panic!("{:?} uses a banned register: {breach:?}", Form::new(inst.opcode).op);
        }
    }
}

fn breach_of(options: CodeOptions, code: &Code, inst: Inst, class: impl Fn(Reg) -> Class) -> Option<Breach> {
    let op = if inst.opcode.is_pseudo() { None } else { Some(Form::new(inst.opcode).op) };
    if options.has(CodeFlags::NO_FLOAT_STACK) && op.is_some_and(uses_float_stack) {
        return Some(Breach::FloatStack);
    }

    let has_vector_registers = !options.has(CodeFlags::NO_VECTOR_REGISTERS);
    // So a variadic function saves its arguments, and SSE has the instruction for it.
    let only_saves = inst.opcode == Opcode::BIND || matches!(op, Some(Op::StoreUnaligned | Op::StoreAligned));
    if !options.avoids_vectors() || has_vector_registers && only_saves {
        return None;
    }
    if matches!(op, Some(Op::Vzeroupper | Op::Vzeroall)) {
        return Some(Breach::VectorValue);
    }

    let is_assembly = op == Some(Op::Asm);
    for operand in code.operands(inst) {
        match *operand {
            Operand::Reg(reg) | Operand::Extra(reg, _) if reg != Reg::NONE && class(reg) != Class::General => {
                return Some(if is_assembly { Breach::AssemblyOperand } else { Breach::VectorValue });
            }
            // A function with `ms_abi` would have to save them.
            Operand::Clobbers(registers)
                if is_assembly && !has_vector_registers && !(registers & VECTOR).is_empty() =>
            {
                return Some(Breach::AssemblyClobber);
            }
            _ => {}
        }
    }
    None
}

fn uses_float_stack(op: Op) -> bool {
    op.row().mnemonic.starts_with('f') && !matches!(op, Op::Fxsave | Op::Fxrstor)
}
