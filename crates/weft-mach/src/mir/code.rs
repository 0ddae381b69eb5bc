//! A sequence of instructions, with all their operands in one pool.

use weft_base::Loc;

use super::operand::{Operand, Unwind};

/// A row of the target's instruction table, or one of the few pseudo-instructions that every target shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub u32);

impl Opcode {
    /// Before allocation. `[Reg(to), Reg(from)]`, of one class: two names for one value. It costs nothing.
    pub const COPY: Opcode = Opcode(0xffff_fff0);
    /// Before allocation. Emits nothing. With `DefIn` roles, as the first instruction of the entry block, it receives
    /// the arguments; with a `Def` role, it makes an undefined value; with `Clobbers`, it empties registers.
    pub const BIND: Opcode = Opcode(0xffff_fff1);
    /// In finished code. `[Block]`: the block begins here.
    pub const LABEL: Opcode = Opcode(0xffff_fff2);
    /// In finished code. `[Imm(log2), Imm(most)]`: pad with no-ops to the boundary, if that takes at most `most` bytes.
    pub const ALIGN: Opcode = Opcode(0xffff_fff3);
    /// In finished code. `[Unwind]`: holds from this address on.
    pub const UNWIND: Opcode = Opcode(0xffff_fff4);
    /// In finished code. `[Block]`: unwinding from here to the next `END_SITE` lands at that block.
    pub const BEGIN_SITE: Opcode = Opcode(0xffff_fff5);
    pub const END_SITE: Opcode = Opcode(0xffff_fff6);
    /// In finished code, at most once: what follows goes into another section, and has an unwind entry of its own.
    /// Control does not fall through it. No site, landing pad or label whose address is taken comes after it.
    pub const COLD_PART: Opcode = Opcode(0xffff_fff7);

    pub const fn is_pseudo(self) -> bool {
        self.0 >= Opcode::COPY.0
    }
}

/// An instruction. It can be moved freely within the [`Code`] that holds its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    count: u16,
    first: u32,
    pub loc: Loc,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    operands: Vec<Operand>,
    /// The place given to the instructions pushed from now on.
    pub loc: Loc,
}

impl Code {
    /// Empty, with room for about this many instructions.
    pub fn with_capacity(insts: usize) -> Code {
        Code { insts: Vec::with_capacity(insts), operands: Vec::with_capacity(insts * 5 / 2), loc: Loc::NONE }
    }

    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
    }

    pub fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.make(opcode, operands);
        self.insts.push(inst);
    }

    /// Makes an instruction without giving it a position.
    pub fn make(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let first = self.operands.len() as u32;
        let count = u16::try_from(operands.len()).expect("an instruction has fewer than 65,536 operands");
        self.operands.extend_from_slice(operands);
        Inst { opcode, count, first, loc: self.loc }
    }

    pub fn push_unwind(&mut self, change: Unwind) {
        self.push(Opcode::UNWIND, &[Operand::Unwind(change)]);
    }

    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[inst.first as usize..][..inst.count as usize]
    }

    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[inst.first as usize..][..inst.count as usize]
    }

    /// The position of the next instruction pushed.
    pub fn position(&self) -> u32 {
        self.insts.len() as u32
    }
}
