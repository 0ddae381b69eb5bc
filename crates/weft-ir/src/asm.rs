//! Inline assembly, as the optimizer carries it to the back end.

use weft_ops::Type;

/// An `asm` statement. Unless it is pure, it may read all memory that has escaped, and unless it is a marker, write it.
///
/// The front end has numbered every operand in the template (`%[name]` is `%2`) and has split each
/// `+` operand into an output and a matching input at the end of the list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineAsm {
    pub template: Vec<u8>,
    /// It only computes its results: it touches no memory, and may be deleted when they are unused.
    pub pure: bool,
    /// A basic `asm`, in whose template `%` is ordinary text.
    pub verbatim: bool,
    /// Outputs, then inputs, numbered as the template numbers them.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
}

/// An output in a register is the instruction's next result; anything else is its next operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOperand {
    /// As written, without `=` or `+`; `{NAME}` names the register of a register variable.
    pub constraint: String,
    pub ty: Type,
    pub is_output: bool,
    /// The operand is in memory, and the instruction is given its address.
    pub in_memory: bool,
}

impl AsmOperand {
    pub fn is_result(&self) -> bool {
        self.is_output && !self.in_memory
    }
}

impl InlineAsm {
    /// Whether it has no code and is no barrier: it only keeps its operands alive, or hides their values.
    pub fn is_marker(&self) -> bool {
        self.template.is_empty()
            && !self.operands.is_empty()
            && !self.operands.iter().any(|operand| operand.in_memory)
            && !self.clobbers.iter().any(|clobber| clobber == "memory")
    }

    pub fn results(&self) -> Vec<Type> {
        self.operands.iter().filter(|operand| operand.is_result()).map(|operand| operand.ty).collect()
    }
}
