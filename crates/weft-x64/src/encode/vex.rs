//! Encodes an instruction that has a VEX or an EVEX prefix.
//!
//! ```text
//! VEX, short   c5  R vvvv L pp
//! VEX          c4  R X B mmmmm      W vvvv L pp
//! EVEX         62  R X B R' 0 mmm   W vvvv 1 pp   z LL b V' aaa
//! ```
//!
//! `R`, `X` and `B` extend the register numbers of the ModRM byte, and `R'` and `V'` are fifth bits. `vvvv` is one more
//! register. All of those are stored inverted. `pp` and `mmm` stand for the prefix and the escape of SSE, `L` is the
//! length, `aaa` the mask register, `z` asks for zeroing, and `b` for the modifier.

use object::elf::R_X86_64_GOTPCREL;
use weft_mach::{Class, Operand, Reg};

use super::buffer::{Buffer, Rm, Surroundings, modrm};
use crate::table::registers::number;
use crate::table::{Encoding, Field, Form, Length, Map, Masking, Modifier, Op, Place, Prefix, Scheme};

/// An instruction with its operands sorted into the places of the encoding. Register numbers have five bits.
struct Parts<'a> {
    encoding: Encoding,
    reg: u8,
    rm: Rm<'a>,
    vvvv: u8,
    mask: u8,
    immediate: Option<u8>,
    /// What a displacement of one byte counts.
    unit: u8,
}

/// 0 for an absent base or index.
fn full_number(reg: Reg) -> u8 {
    if reg.is_none() { 0 } else { number(reg.as_physical().expect("registers are physical when they are encoded")) }
}

fn bit(number: u8, position: u8) -> u8 {
    number >> position & 1
}

impl<'a> Parts<'a> {
    fn new(form: Form, prefix: Prefix, operands: &'a [Operand]) -> Parts<'a> {
        let encoding = form.encoding_with(prefix);
        let mut parts =
            Parts { encoding, reg: encoding.digit, rm: Rm::None, vvvv: 0, mask: 0, immediate: None, unit: 1 };
        for (position, operand) in operands.iter().enumerate() {
            let Some(field) = form.field(position) else { break };
            debug_assert!(form.accepts(position, operand), "{form:?} cannot take {operands:?}");
            match operand {
                &(Operand::Reg(reg) | Operand::Extra(reg, _)) => parts.add_register(&field, full_number(reg)),
                Operand::Mem(mem) => {
                    parts.rm = Rm::Mem(mem);
                    if prefix == Prefix::Evex {
                        parts.unit = form.displacement_unit(&field);
                    }
                }
                &Operand::Imm(value) => parts.immediate = Some(value as u8),
                _ => panic!("{form:?} cannot take {operand:?}"),
            }
        }
        parts
    }

    fn add_register(&mut self, field: &Field, reg: u8) {
        match field.place {
            Place::Reg => self.reg = reg,
            Place::Rm => self.rm = Rm::Reg(reg),
            Place::Vex => self.vvvv = reg,
            Place::Both => {
                self.reg = reg;
                self.rm = Rm::Reg(reg);
                self.vvvv = reg;
            }
            Place::Mask => {
                assert!(reg != 0, "k0 stands for no mask");
                self.mask = reg;
            }
            Place::Last => self.immediate = Some(reg << 4),
            _ => {}
        }
    }

    /// The short prefix has an `R` bit and no `B` bit, so a move from a high register is shorter the other way round.
    fn reverse_if_shorter(&mut self, bytes: u32) {
        if let Rm::Reg(source @ 8..) = self.rm
            && self.reg < 8
        {
            self.rm = Rm::Reg(self.reg);
            self.reg = source;
            self.encoding = self.encoding.reversed(bytes);
        }
    }

    /// `R X B`, inverted, as the highest bits of a byte.
    fn extensions(&self) -> u8 {
        let (x, b) = match self.rm {
            Rm::None => (0, 0),
            Rm::Reg(reg) => (bit(reg, 4), bit(reg, 3)),
            Rm::Mem(mem) => (bit(full_number(mem.index), 3), bit(full_number(mem.base), 3)),
        };
        !(bit(self.reg, 3) << 2 | x << 1 | b) << 5
    }

    /// `W vvvv 0 pp`.
    fn source_byte(&self) -> u8 {
        let implied = [0, 0x66, 0xf3, 0xf2].iter().position(|&it| it == self.encoding.prefix);
        u8::from(self.encoding.wide) << 7 | (!self.vvvv & 15) << 3 | implied.expect("VEX implies the prefix") as u8
    }

    /// `z LL b V' aaa`.
    fn masking_byte(&self, form: Form) -> u8 {
        // A result that is a mask is always zeroed, and may not ask for it.
        let zeroes = form.masking == Masking::Zero && form.row().fields[0].class == Class::Vector;
        let length_or_rounding = match form.modifier {
            Modifier::None | Modifier::Broadcast => form.length as u8 - Length::L128 as u8,
            other => other.rounding().unwrap_or(0),
        };
        let is_modified = form.modifier != Modifier::None;
        // A gather has nothing in `vvvv`, and its index takes that fifth bit.
        let index = if let Rm::Mem(mem) = self.rm { full_number(mem.index) } else { 0 };
        let fifth_bit = bit(!(self.vvvv | index), 4);
        u8::from(zeroes) << 7 | length_or_rounding << 5 | u8::from(is_modified) << 4 | fifth_bit << 3 | self.mask
    }
}

impl Buffer {
    pub fn with_vector_prefix(&mut self, form: Form, operands: &[Operand]) {
        let prefix = form.prefix_for(operands);
        assert!(form.needs(prefix).is_some(), "there is no instruction {form:?} for {operands:?}");
        let mut parts = Parts::new(form, prefix, operands);
        self.segment(parts.rm);
        if prefix == Prefix::Evex {
            self.evex_prefix(form, &mut parts);
        } else {
            self.vex_prefix(form, &mut parts);
        }

        self.bytes.push(parts.encoding.opcode);
        match parts.rm {
            Rm::None => {}
            Rm::Reg(reg) => self.bytes.push(modrm(3, parts.reg, reg)),
            Rm::Mem(mem) => {
                let immediate_bytes = u8::from(parts.immediate.is_some());
                let around = Surroundings { reg: parts.reg, immediate_bytes, unit_log2: parts.unit.ilog2() as u8 };
                self.address(mem, around, || R_X86_64_GOTPCREL);
            }
        }
        self.bytes.extend(parts.immediate);
    }

    fn vex_prefix(&mut self, form: Form, parts: &mut Parts<'_>) {
        let scheme = form.row().scheme;
        if let Scheme::Reversible(bytes) = scheme {
            parts.reverse_if_shorter(bytes);
        }

        let is_long = form.length == Length::L256 || scheme == Scheme::VexLong;
        let last = parts.source_byte() | u8::from(is_long) << 2;
        let extensions = parts.extensions();
        let Encoding { map, wide, .. } = parts.encoding;
        if map == Map::Escape0F && !wide && extensions & 0x60 == 0x60 {
            self.bytes.extend_from_slice(&[0xc5, extensions & 0x80 | last]);
        } else {
            self.bytes.extend_from_slice(&[0xc4, extensions | map as u8, last]);
        }
    }

    fn evex_prefix(&mut self, form: Form, parts: &mut Parts<'_>) {
        // The assembler takes `vmovq` from memory for the move from a general register.
        if form.op == Op::MovLow && matches!(parts.rm, Rm::Mem(_)) {
            parts.encoding = Op::MovToXmm.at(form.width, form.length).encoding();
        }

        let first = parts.extensions() | bit(!parts.reg, 4) << 4 | parts.encoding.map as u8;
        self.bytes.extend_from_slice(&[0x62, first, parts.source_byte() | 1 << 2, parts.masking_byte(form)]);
    }
}
