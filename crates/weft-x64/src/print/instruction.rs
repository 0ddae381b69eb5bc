//! One instruction as a line of text.

use smallvec::SmallVec;
use weft_mach::{Operand, Relocation};

use super::operand::Printer;
use crate::table::{Cc, Field, Form, Mode, Op, Place, Scheme, Width};

impl Printer<'_> {
    pub fn instruction(&mut self, form: Form, operands: &[Operand]) {
        let form = form.shortest(operands);
        let scheme = form.row().scheme;
        match (scheme, operands) {
            (Scheme::TlsCall, &[_, Operand::Mem(variable), Operand::Symbol(finder, relocation), ..]) => {
                self.text.put("\tdata16 leaq\t");
                self.address(variable);
                let padding = if relocation == Relocation::Got { ".byte\t0x66" } else { ".short\t0x6666" };
                self.text.put(", %rdi\n\t").put(padding).put("\n\trex64\n\tcall\t");
                self.callee(finder, relocation);
                self.text.put("\n");
                return;
            }
            (Scheme::Sequence(_), _) => {
                for line in form.row().mnemonic.split_terminator("; ") {
                    self.text.put("\t").put(line.replacen(' ', "\t", 1)).put("\n");
                }
                return;
            }
            (Scheme::Move, &[_, Operand::Imm(value), ..])
                if form.width == Width::W64 && i32::try_from(value).is_err() =>
            {
                self.text.put("\tmovabsq");
            }
            // The assembler would shorten a jump to a nearby function, which the encoder cannot see.
            (Scheme::Transfer, &[Operand::Symbol(callee, relocation), ..])
                if form.op == Op::TailCall && relocation != Relocation::Got && self.symbols[callee].is_emitted() =>
            {
                self.text.put("\t{disp32} jmp");
            }
            _ => self.mnemonic(form, operands),
        }

        let mut shown = SmallVec::<[(&Field, Operand); 4]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            let Some(field) = form.field(position) else { break };
            match field.place {
                Place::Implicit | Place::Condition => {}
                Place::Both => shown.extend([(field, operand); 2]),
                _ => shown.push((field, operand)),
            }
        }
        if scheme != Scheme::Swapped {
            shown.reverse();
        }

        for (position, (field, operand)) in shown.into_iter().enumerate() {
            self.text.put(if position == 0 { "\t" } else { ", " });
            if scheme == Scheme::Transfer && !matches!(operand, Operand::Symbol(..)) {
                self.text.put("*");
            }
            self.operand(field, operand, form.width);
        }
        self.text.put("\n");
    }

    fn mnemonic(&mut self, form: Form, operands: &[Operand]) {
        self.text.put(if form.mode == Mode::Locked { "\tlock " } else { "\t" });
        let row = form.row();
        let width = form.width as usize;
        let wider_forms = row.encodings[width + 1..].iter().flatten().count();
        let pattern = row.mnemonic.as_bytes().rsplit(|&byte| byte == b'|').nth(wider_forms);
        for &byte in pattern.unwrap_or(row.mnemonic.as_bytes()) {
            match byte {
                b'*' => self.text.put([b"bwlq"[width]]),
                b'@' => self.text.put([b"bwdq"[width]]),
                b'#' => self.text.put([b"..sd"[width]]),
                b'?' => {
                    let condition = operands.iter().find_map(|operand| match *operand {
                        Operand::Condition(condition) => Cc::from_condition(condition),
                        _ => None,
                    });
                    self.text.put(condition.expect("the condition is one test").name())
                }
                _ => self.text.put([byte]),
            };
        }
    }

    fn operand(&mut self, field: &Field, operand: Operand, width: Width) {
        let bytes = field.bytes(width);
        match (operand, field.place) {
            (Operand::Reg(reg) | Operand::Extra(reg, _), _) => self.register(reg, bytes),
            (Operand::Imm(position), Place::Stack) => _ = self.text.put("%st(").number(position).put(")"),
            (Operand::Imm(value), Place::Immediate | Place::Count) if bytes == 1 => {
                self.text.put("$").number(value as u8);
            }
            (Operand::Imm(value), _) => {
                self.text.put("$").number(Width::from_bytes(bytes.into()).sign_extend(value));
            }
            (Operand::Mem(mem), Place::Immediate) => {
                self.text.put("$");
                self.displacement(mem);
            }
            (Operand::Mem(mem), _) => self.address(mem),
            (Operand::Symbol(symbol, relocation), _) => self.callee(symbol, relocation),
            (Operand::Block(block), _) => self.block(block),
            _ => panic!("{operand:?} cannot be printed"),
        }
    }
}
