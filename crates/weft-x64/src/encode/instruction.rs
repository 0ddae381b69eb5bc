//! Encodes one instruction of fixed size from its row, if it has no VEX or EVEX prefix. Where two encodings are equally
//! short, the choice is the GNU assembler's.

use object::elf::*;
use weft_mach::{Anchor, Class, Fixup, Mem, Operand, Referent, Reg, Relocation, Symbol};

use super::buffer::{Buffer, Rm, Surroundings, modrm, number};
use crate::table::{Cc, Encoding, Field, Form, Length, Map, Mode, Place, Prefix, Scheme, Width};

const REX: u8 = 0x40;
/// In an opcode: the `reg` field is the destination, and not the source.
const DIRECTION: u8 = 2;

#[derive(Clone, Copy)]
struct Immediate {
    value: i64,
    bytes: u8,
}

/// An instruction with its operands sorted into the places of the encoding.
struct Parts<'a> {
    encoding: Encoding,
    reg: u8,
    rm: Rm<'a>,
    /// The register that is added to the opcode.
    in_opcode: u8,
    immediate: Option<Immediate>,
    /// Bytes of registers 4 to 7 exist only under a REX prefix.
    needs_rex: bool,
}

impl<'a> Parts<'a> {
    #[inline]
    fn new(form: Form, operands: &'a [Operand]) -> Parts<'a> {
        let encoding = form.encoding();
        let mut parts =
            Parts { encoding, reg: encoding.digit, rm: Rm::None, in_opcode: 0, immediate: None, needs_rex: false };
        debug_assert!(
            operands.iter().enumerate().all(|(at, it)| form.field(at).is_none() || form.accepts(at, it)),
            "{form:?} cannot take {operands:?}"
        );

        debug_assert!(form.needs(Prefix::Legacy).is_some(), "there is no instruction {form:?}");

        let mut fields = form.row().fields;
        let mut operands = operands;
        if form.mode != Mode::Plain {
            let [Operand::Mem(updated), rest @ ..] = operands else { panic!("{form:?} needs an address") };
            parts.rm = Rm::Mem(updated);
            fields = &fields[2..];
            operands = rest;
        }
        for (field, operand) in fields.iter().zip(operands) {
            if field.place != Place::Implicit {
                parts.add(form, field, operand);
            }
        }

        if let Some(immediate) = parts.immediate {
            parts.choose_for_immediate(form, immediate);
        }
        parts
    }

    #[inline]
    fn add(&mut self, form: Form, field: &Field, operand: &'a Operand) {
        match operand {
            &(Operand::Reg(reg) | Operand::Extra(reg, _)) => self.add_register(form, field, number(reg)),
            Operand::Mem(mem) => {
                if field.place == Place::Reg {
                    let Rm::Reg(destination) = self.rm else { panic!("{form:?} has two addresses") };
                    self.reg = destination;
                    self.encoding.opcode |= DIRECTION;
                }
                self.rm = Rm::Mem(mem);
            }
            // The few rows with two immediates have one byte for each.
            &Operand::Imm(value) if let Some(first) = self.immediate => {
                self.immediate = Some(Immediate { value: first.value & 0xff | (value & 0xff) << 8, bytes: 2 });
            }
            &Operand::Imm(value) => {
                let width = Width::from_bytes(form.bytes(field).into());
                self.immediate = Some(Immediate { value: width.sign_extend(value), bytes: width.bytes().min(4) });
            }
            &Operand::Condition(condition) => {
                self.encoding.opcode += Cc::from_condition(condition).expect("the condition is one test") as u8;
            }
            _ => panic!("{form:?} cannot take {operand:?}"),
        }
    }

    #[inline]
    fn add_register(&mut self, form: Form, field: &Field, reg: u8) {
        match field.place {
            Place::Count => return,
            Place::Reg => self.reg = reg,
            Place::Rm => self.rm = Rm::Reg(reg),
            Place::Both => {
                self.reg = reg;
                self.rm = Rm::Reg(reg);
            }
            _ => self.in_opcode = reg,
        }
        if (4..8).contains(&reg) && field.class == Class::General && form.bytes(field) == 1 {
            self.needs_rex = true;
        }
    }

    fn choose_for_immediate(&mut self, form: Form, Immediate { value, bytes: size }: Immediate) {
        let Encoding { opcode, digit, .. } = self.encoding;
        let is_small = i8::try_from(value).is_ok();
        let not_byte = u8::from(form.width != Width::W8);

        let (opcode, size) = match (&form.row().scheme, self.rm) {
            (Scheme::Arithmetic, _) if is_small && form.width != Width::W8 => (0x83, 1),
            (Scheme::Arithmetic, Rm::Reg(0)) => (self.without_modrm(digit * 8 + 4 + not_byte), size),
            (Scheme::Arithmetic, _) => (0x80 + not_byte, size),
            (Scheme::Test, Rm::Reg(0)) => (self.without_modrm(0xa8 + not_byte), size),
            (Scheme::Test, _) => (0xf6 + not_byte, size),
            (Scheme::Move, Rm::Reg(_)) if form.width == Width::W32 => (self.without_modrm(0xb8), 4),
            (Scheme::Move, Rm::Reg(_)) if i32::try_from(value).is_err() => (self.without_modrm(0xb8), 8),
            (Scheme::Move, _) => (0xc6 + not_byte, size),
            (Scheme::Shift, _) if value == 1 => (0xd0 + not_byte, 0),
            (Scheme::Shift, _) => (0xc0 + not_byte, 1),
            (Scheme::DoubleShift, _) => (opcode - 1, 1),
            (Scheme::ShortImmediate, _) if is_small => (opcode + 2, 1),
            (Scheme::BitTest, _) => (0xba, 1),
            _ => (opcode, size),
        };

        assert!(size == 8 || i32::try_from(value).is_ok(), "the immediate {value} does not fit {form:?}");
        self.encoding.opcode = opcode;
        self.immediate = Some(Immediate { value, bytes: size });
    }

    /// Moves the register from the ModRM byte into this opcode.
    fn without_modrm(&mut self, opcode: u8) -> u8 {
        if let Rm::Reg(reg) = std::mem::replace(&mut self.rm, Rm::None) {
            self.in_opcode = reg;
        }
        opcode
    }

    /// The R, X and B bits, which extend register numbers.
    #[inline]
    fn extensions(&self) -> u8 {
        let high = |reg: Reg| if reg.is_none() { 0 } else { number(reg) >> 3 };
        let rest = match self.rm {
            Rm::None => self.in_opcode >> 3,
            Rm::Reg(reg) => reg >> 3,
            Rm::Mem(mem) => high(mem.index) << 1 | high(mem.base),
        };
        self.reg >> 3 << 2 | rest
    }

    /// The relocation for an entry of the global offset table. Linkers rewrite some instructions to do without it.
    fn got_relocation(&self, has_rex: bool) -> u32 {
        let Encoding { opcode, digit, map, word, .. } = self.encoding;
        let is_known = matches!((opcode, digit), (0x8b | 0x85, _) | (0xff, 2 | 4)) || opcode & 0xc7 == 3;
        match (is_known && map == Map::Primary && !word, has_rex) {
            (true, true) => R_X86_64_REX_GOTPCRELX,
            (true, false) => R_X86_64_GOTPCRELX,
            (false, _) => R_X86_64_GOTPCREL,
        }
    }
}

impl Buffer {
    #[inline]
    pub fn instruction(&mut self, form: Form, operands: &[Operand]) {
        if form.length != Length::Legacy {
            return self.with_vector_prefix(form, operands);
        }
        match (&form.row().scheme, operands) {
            (Scheme::Vex | Scheme::VexLong, _) => self.with_vector_prefix(form, operands),
            (Scheme::Bytes(bytes), _) => {
                self.bytes.extend_from_slice(bytes);
                if form.field(0).is_some()
                    && let Some(&Operand::Imm(position)) = operands.first()
                {
                    *self.bytes.last_mut().expect("an instruction has bytes") += position as u8;
                }
            }
            (Scheme::Transfer, &[target, ..]) => self.transfer(form, target),
            (Scheme::TlsCall, &[_, Operand::Mem(variable), Operand::Symbol(finder, relocation), ..]) => {
                self.tls_call(variable, finder, relocation);
            }
            (Scheme::TlsDescriptorCall, &[_, Operand::Mem(variable), ..]) => self.tls_descriptor_call(variable),
            (Scheme::Sequence(bytes), _) => self.bytes.extend_from_slice(bytes),
            (Scheme::Address, &[Operand::Reg(to), Operand::Mem(address), ..]) => {
                let Anchor::Symbol(symbol, _) = address.anchor else { panic!("{address:?} is not a symbol") };
                self.parts(form, &Parts::new(form, &[to.into()]));
                self.fixup(R_X86_64_32, Referent::Symbol(symbol), address.displacement.into());
            }
            (Scheme::Exchange, _) => {
                let mut parts = Parts::new(form, operands);
                if let (0, Rm::Reg(other)) | (other, Rm::Reg(0)) = (parts.reg, parts.rm) {
                    parts.reg = 0;
                    parts.rm = Rm::None;
                    parts.in_opcode = other;
                    parts.encoding.opcode = 0x90;
                }
                self.parts(form, &parts);
            }
            _ => {
                let form = form.shortest(operands);
                self.parts(form, &Parts::new(form, operands));
            }
        }
    }

    fn transfer(&mut self, form: Form, target: Operand) {
        let target = match target {
            Operand::Symbol(symbol, Relocation::Got) => Mem::at(Anchor::Symbol(symbol, Relocation::Got), 0).into(),
            Operand::Symbol(symbol, _) => {
                self.bytes.push(form.encoding().opcode);
                return self.fixup(R_X86_64_PLT32, Referent::Symbol(symbol), -4);
            }
            other => other,
        };
        let mut parts = Parts::new(form, std::slice::from_ref(&target));
        parts.encoding.opcode = 0xff;
        self.parts(form, &parts);
    }

    fn tls_descriptor_call(&mut self, variable: Mem) {
        let Anchor::Symbol(variable, _) = variable.anchor else { panic!("{variable:?} is not a symbol") };
        let target = Referent::Symbol(variable);
        self.bytes.extend_from_slice(&[0x48, 0x8d, 0x05]);
        self.fixup(R_X86_64_GOTPC32_TLSDESC, target, -4);
        // This one fills no bytes. It shows the call to a linker that relaxes the sequence.
        self.fixups.push(Fixup { offset: self.bytes.len() as u32, kind: R_X86_64_TLSDESC_CALL, target, addend: 0 });
        self.bytes.extend_from_slice(&[0xff, 0x10]);
    }

    fn tls_call(&mut self, variable: Mem, finder: Symbol, relocation: Relocation) {
        let Anchor::Symbol(variable, _) = variable.anchor else { panic!("{variable:?} is not a symbol") };
        self.bytes.extend_from_slice(&[0x66, 0x48, 0x8d, 0x3d]);
        self.fixup(R_X86_64_TLSGD, Referent::Symbol(variable), -4);
        let (call, kind) = match relocation {
            Relocation::Got => ([0x66, 0x48, 0xff, 0x15], R_X86_64_GOTPCRELX),
            _ => ([0x66, 0x66, 0x48, 0xe8], R_X86_64_PLT32),
        };
        self.bytes.extend_from_slice(&call);
        self.fixup(kind, Referent::Symbol(finder), -4);
    }

    #[inline]
    fn parts(&mut self, form: Form, parts: &Parts<'_>) {
        let Encoding { word, prefix, wide, map, opcode, .. } = parts.encoding;
        self.segment(parts.rm);
        let bytes = &mut self.bytes;

        let rex = u8::from(wide) << 3 | parts.extensions();
        if word {
            bytes.push(0x66);
        }
        if prefix != 0 {
            bytes.push(prefix);
        }
        if form.mode == Mode::Locked {
            bytes.push(0xf0);
        }
        if rex != 0 || parts.needs_rex {
            bytes.push(REX | rex);
        }
        match map {
            Map::Primary => {}
            Map::Escape0F => bytes.push(0x0f),
            Map::Escape0F38 => bytes.extend_from_slice(&[0x0f, 0x38]),
            Map::Escape0F3A => bytes.extend_from_slice(&[0x0f, 0x3a]),
        }

        bytes.push(opcode + (parts.in_opcode & 7));
        match parts.rm {
            Rm::None => {}
            Rm::Reg(reg) => bytes.push(modrm(3, parts.reg, reg)),
            Rm::Mem(mem) => {
                let immediate_bytes = parts.immediate.map_or(0, |it| it.bytes);
                let around = Surroundings { reg: parts.reg, immediate_bytes, unit_log2: 0 };
                self.address(mem, around, || parts.got_relocation(rex != 0));
            }
        }
        if let Some(Immediate { value, bytes: size }) = parts.immediate {
            // Copying all eight and cutting back is quicker than a copy of unknown length.
            self.bytes.extend_from_slice(&value.to_le_bytes());
            self.bytes.truncate(self.bytes.len() - 8 + usize::from(size));
        }
    }
}
