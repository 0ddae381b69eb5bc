//! Marks with `endbr64` the places that an indirect jump or call may reach: the entry, the labels whose address is
//! taken, the landing pads, and the return from a function such as `setjmp`.

use rustc_hash::FxHashSet;
use weft_ir::{Attributes, Symbols};
use weft_mach::{Anchor, Finished, Mem, Opcode, Operand};

use crate::table::Op;

pub(crate) fn mark(func: &mut Finished, symbols: &Symbols) {
    let mut labelled: FxHashSet<_> = func.labels.iter().map(|&(_, block)| block).collect();
    let code = &mut func.code;
    for &inst in &code.insts {
        if let (Opcode::BEGIN_SITE, &[Operand::Block(pad)]) = (inst.opcode, code.operands(inst)) {
            labelled.insert(pad);
        }
    }

    let insts = std::mem::take(&mut code.insts);
    code.loc = insts.first().map_or(code.loc, |first| first.loc);
    code.push(Op::Endbr.into(), &[]);
    for inst in insts {
        code.insts.push(inst);
        let is_target = match code.operands(inst).first() {
            Some(Operand::Block(block)) => inst.opcode == Opcode::LABEL && labelled.contains(block),
            Some(&(Operand::Symbol(callee, _) | Operand::Mem(Mem { anchor: Anchor::Symbol(callee, _), .. }))) => {
                inst.opcode == Op::Call.into() && symbols[callee].has(Attributes::RETURNS_TWICE)
            }
            _ => false,
        };
        if is_target {
            code.loc = inst.loc;
            code.push(Op::Endbr.into(), &[]);
        }
    }
}
