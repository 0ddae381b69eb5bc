//! One instruction as a line of text.

use smallvec::SmallVec;
use weft_mach::{Anchor, Class, Operand, Relocation};

use super::intel;
use super::operand::Printer;
use crate::table::{Accepts, Cc, Field, Form, Length, Masking, Mode, Modifier, Op, Place, Prefix, Scheme, Width};

/// The operands that the text has, destination first, and apart from them the mask that follows the destination.
struct Shown {
    operands: SmallVec<[(Field, Operand); 4]>,
    mask: Option<Operand>,
}

impl Shown {
    fn new(form: Form, operands: &[Operand]) -> Shown {
        let has_three_operands = form.length != Length::Legacy || form.row().scheme == Scheme::VexLong;
        let mut shown = Shown { operands: SmallVec::new(), mask: None };
        for (position, &operand) in operands.iter().enumerate() {
            let Some(field) = form.field(position) else { break };
            match field.place {
                Place::Implicit | Place::Condition => {}
                Place::Mask => shown.mask = Some(operand),
                Place::Both if has_three_operands => shown.operands.extend([(field, operand); 3]),
                Place::Both => shown.operands.extend([(field, operand); 2]),
                _ => shown.operands.push((field, operand)),
            }
        }
        shown
    }
}

/// What stands beside the last vector source.
fn rounding_text(modifier: Modifier) -> &'static str {
    match modifier {
        Modifier::None | Modifier::Broadcast => "",
        Modifier::NoExceptions => "{sae}",
        Modifier::Nearest => "{rn-sae}",
        Modifier::Down => "{rd-sae}",
        Modifier::Up => "{ru-sae}",
        Modifier::TowardZero => "{rz-sae}",
    }
}

/// For an instruction whose destination is alike at several lengths, when its source does not tell the length either.
fn length_suffix(form: Form, operands: &[Operand]) -> &'static str {
    let has_address = operands.iter().any(|operand| matches!(operand, Operand::Mem(_)));
    match form.length {
        _ if !has_address || form.modifier == Modifier::Broadcast => "",
        Length::L128 => "x",
        Length::L256 => "y",
        Length::L512 if form.row().fields[0].class == Class::Mask => "z",
        Length::Legacy | Length::L512 => "",
    }
}

impl Printer<'_> {
    /// A branch that the assembler may not shorten.
    pub fn long_branch(&mut self, form: Form, operands: &[Operand]) {
        self.text.put("\t{disp32}");
        self.instruction(form, operands);
    }

    pub fn instruction(&mut self, form: Form, operands: &[Operand]) {
        let form = form.shortest(operands);
        let scheme = form.row().scheme;
        match (scheme, operands) {
            (Scheme::TlsCall, &[_, Operand::Mem(variable), Operand::Symbol(finder, relocation), ..]) => {
                self.text.put(if self.is_intel { "\tdata16 lea\trdi, " } else { "\tdata16 leaq\t" });
                self.address(variable);
                let padding = if relocation == Relocation::Got { ".byte\t0x66" } else { ".short\t0x6666" };
                self.sigil(", %rdi").put("\n\t").put(padding).put("\n\trex64\n\tcall\t");
                self.callee(finder, relocation);
                self.text.put("\n");
                return;
            }
            (Scheme::TlsDescriptorCall, &[_, Operand::Mem(variable), ..]) => return self.tls_descriptor_call(variable),
            (Scheme::Sequence(_), _) => {
                for line in form.row().mnemonic.split_terminator("; ") {
                    let line = if self.is_intel { &intel::sequence_line(line) } else { line };
                    self.text.put("\t").put(line.replacen(' ', "\t", 1)).put("\n");
                }
                return;
            }
            (Scheme::Move, &[_, Operand::Imm(value), ..])
                if form.width == Width::W64 && i32::try_from(value).is_err() =>
            {
                self.text.put(if self.is_intel { "\tmovabs" } else { "\tmovabsq" });
            }
            // The assembler would shorten a jump to a nearby function, which the encoder cannot see.
            (Scheme::Transfer, &[Operand::Symbol(callee, relocation), ..])
                if form.op == Op::TailCall && relocation != Relocation::Got && self.symbols[callee].is_emitted() =>
            {
                self.text.put("\t{disp32} jmp");
            }
            _ => self.mnemonic(form, operands),
        }

        if self.is_intel {
            self.intel_operands(form, operands);
        } else {
            self.operands(form, operands);
        }
        self.text.put("\n");
    }

    fn operands(&mut self, form: Form, operands: &[Operand]) {
        let scheme = form.row().scheme;
        let mut shown = Shown::new(form, operands);
        if scheme != Scheme::Swapped {
            shown.operands.reverse();
        }

        let mut rounding = rounding_text(form.modifier);
        for (position, (field, operand)) in shown.operands.into_iter().enumerate() {
            self.text.put(if position == 0 { "\t" } else { ", " });
            if scheme == Scheme::Transfer && !matches!(operand, Operand::Symbol(..)) {
                self.text.put("*");
            }
            if field.class == Class::Vector && !rounding.is_empty() {
                self.text.put(std::mem::take(&mut rounding)).put(", ");
            }
            self.operand(form, &field, operand);
        }
        self.mask(form, shown.mask);
    }

    fn intel_operands(&mut self, form: Form, operands: &[Operand]) {
        let mut shown = Shown::new(form, operands);
        if form.row().scheme == Scheme::Swapped {
            shown.operands.reverse();
        }
        let last_vector = shown.operands.iter().rposition(|(field, _)| field.class == Class::Vector);
        let rounding = rounding_text(form.modifier);

        for (position, &(field, operand)) in shown.operands.iter().enumerate() {
            self.text.put(if position == 0 { "\t" } else { ", " });
            self.intel_operand(form, &field, operand);
            if position == 0 {
                self.mask(form, shown.mask);
            }
            if Some(position) == last_vector && !rounding.is_empty() {
                self.text.put(", ").put(rounding);
            }
        }
    }

    fn intel_operand(&mut self, form: Form, field: &Field, operand: Operand) {
        match (operand, field.place) {
            (Operand::Imm(position), Place::Stack) => {
                let (before, after) = match form.op {
                    Op::X87Duplicate | Op::X87Pop | Op::X87Exchange => ("", ""),
                    _ if form.row().mnemonic.ends_with(',') => ("", ", st"),
                    _ => ("st, ", ""),
                };
                self.text.put(before).put("st(").number(position).put(")").put(after);
            }
            (Operand::Mem(mem), place) if place != Place::Immediate => {
                // Their other operand's size is not that of the memory.
                if !matches!(form.op, Op::Lea | Op::Movdir64b | Op::Enqcmd | Op::Enqcmds) {
                    self.text.put(intel::size_words(form.memory_bytes(field)));
                }
                // The assembler finds no address before `{1to4}` or `{k1}` unless a register or a segment marks it.
                let is_bare = mem.anchor == Anchor::None && mem.base.is_none() && mem.index.is_none();
                if is_bare && form.op != Op::Lea {
                    self.text.put("ds:");
                }
                self.operand(form, field, operand);
            }
            _ => self.operand(form, field, operand),
        }
    }

    fn mask(&mut self, form: Form, mask: Option<Operand>) {
        if let Some(mask) = mask.and_then(|mask| mask.reg()) {
            self.text.put("{");
            self.register(mask, 8);
            let zeroes = form.masking == Masking::Zero && form.row().fields[0].class == Class::Vector;
            self.text.put(if zeroes { "}{z}" } else { "}" });
        }
    }

    fn mnemonic(&mut self, form: Form, operands: &[Operand]) {
        self.text.put(if form.mode == Mode::Locked { "\tlock " } else { "\t" });
        let row = form.row();
        let mnemonic = if self.is_intel { intel::mnemonic_pattern(form.op) } else { row.mnemonic };
        let (usual, for_evex) = mnemonic.split_once('/').unwrap_or((mnemonic, mnemonic));
        let patterns = if form.prefix_for(operands) == Prefix::Evex { for_evex } else { usual };
        if form.length != Length::Legacy && !patterns.starts_with(['v', '{']) {
            self.text.put("v");
        }

        let width = form.width as usize;
        let wider_forms = row.encodings[width + 1..].iter().flatten().count();
        let pattern = patterns.as_bytes().rsplit(|&byte| byte == b'|').nth(wider_forms);
        for &byte in pattern.unwrap_or(patterns.as_bytes()) {
            match byte {
                b'*' => self.text.put([b"bwlq"[width]]),
                b'@' => self.text.put([b"bwdq"[width]]),
                b'#' => self.text.put([b"..sd"[width]]),
                b'^' => self.text.put(length_suffix(form, operands)),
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

    fn operand(&mut self, form: Form, field: &Field, operand: Operand) {
        let bytes = form.bytes(field);
        match (operand, field.place) {
            (Operand::Reg(reg) | Operand::Extra(reg, _), _) => self.register(reg, bytes),
            (Operand::Imm(position), Place::Stack) => _ = self.text.put("%st(").number(position).put(")"),
            (Operand::Imm(value), Place::Immediate | Place::Count) if bytes == 1 => {
                self.sigil("$").number(value as u8);
            }
            (Operand::Imm(value), _) => {
                self.sigil("$").number(Width::from_bytes(bytes.into()).sign_extend(value));
            }
            (Operand::Mem(mem), Place::Immediate) => self.address_constant(mem),
            (Operand::Mem(mem), _) if field.accepts.contains(Accepts::VECTOR_INDEX) => self.indexed_address(mem, bytes),
            (Operand::Mem(mem), _) => {
                self.address(mem);
                if form.modifier == Modifier::Broadcast {
                    self.text.put("{1to").number(bytes / form.memory_bytes(field)).put("}");
                }
            }
            (Operand::Symbol(symbol, relocation), _) => self.callee(symbol, relocation),
            (Operand::Block(block), _) => self.block(block),
            _ => panic!("{operand:?} cannot be printed"),
        }
    }
}
