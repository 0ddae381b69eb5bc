//! The bytes so far, and the encoding of an address, which is the same under every prefix.

use object::elf::*;
use weft_mach::{Anchor, Fixup, Mem, PReg, Referent, Reg, Relocation};

const FS_SEGMENT: u8 = 0x64;
const GS_SEGMENT: u8 = 0x65;
const NO_BASE: u8 = 5;
const NO_INDEX: u8 = 4;
/// In the `r/m` field: a byte with scale, index and base follows.
const HAS_INDEX_BYTE: u8 = 4;

/// Bytes of fixed size, and the places in them that the linker fills.
#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

/// What the `r/m` field of the ModRM byte holds.
#[derive(Clone, Copy)]
pub(super) enum Rm<'a> {
    None,
    Reg(u8),
    Mem(&'a Mem),
}

/// What the encoding of an address must know of its instruction.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    /// The `reg` field of the ModRM byte.
    pub reg: u8,
    pub immediate_bytes: u8,
    /// Under an EVEX prefix, a displacement of one byte counts operands and not bytes.
    pub unit_log2: u8,
}

/// The low four bits of the number that the processor knows the register by.
#[inline]
pub(super) fn number(reg: Reg) -> u8 {
    reg.as_physical().expect("registers are physical when they are encoded").0 & 15
}

impl Buffer {
    pub fn fixup(&mut self, kind: u32, target: Referent, addend: i64) {
        self.fixups.push(Fixup { offset: self.bytes.len() as u32, kind, target, addend });
        self.bytes.extend_from_slice(&[0; 4]);
    }

    /// The prefix of an address that counts from the base of a segment.
    #[inline]
    pub fn segment(&mut self, rm: Rm<'_>) {
        match rm {
            Rm::Mem(Mem { anchor: Anchor::Thread | Anchor::ThreadSymbol(_), .. }) => self.bytes.push(FS_SEGMENT),
            Rm::Mem(Mem { anchor: Anchor::Segment, .. }) => self.bytes.push(GS_SEGMENT),
            _ => {}
        }
    }

    /// The ModRM byte and all that it calls for. `got` gives the relocation for an entry of the global offset table.
    pub fn address(&mut self, mem: &Mem, around: Surroundings, got: impl FnOnce() -> u32) {
        let has_registers = !mem.base.is_none() || !mem.index.is_none();
        let own_data = if has_registers { R_X86_64_32S } else { R_X86_64_PC32 };
        let fixup = match mem.anchor {
            Anchor::None | Anchor::Thread | Anchor::Segment => None,
            Anchor::Constant(constant) => Some((own_data, Referent::Constant(constant))),
            Anchor::Table(table) => Some((own_data, Referent::Table(table))),
            Anchor::ThreadSymbol(symbol) => Some((R_X86_64_TPOFF32, Referent::Symbol(symbol))),
            Anchor::Symbol(symbol, relocation) => {
                let kind = match relocation {
                    Relocation::Relative => R_X86_64_PC32,
                    Relocation::Absolute => R_X86_64_32S,
                    Relocation::Got => got(),
                    Relocation::Plt => R_X86_64_PLT32,
                    Relocation::TlsLocalExec => R_X86_64_TPOFF32,
                    Relocation::TlsInitialExec => R_X86_64_GOTTPOFF,
                    Relocation::TlsGeneralDynamic => R_X86_64_TLSGD,
                    Relocation::TlsDescriptor => R_X86_64_GOTPC32_TLSDESC,
                };
                Some((kind, Referent::Symbol(symbol)))
            }
            Anchor::Slot(_) | Anchor::Incoming | Anchor::AboveOutgoing => panic!("{mem:?} was never laid out"),
        };

        let displacement = i64::from(mem.displacement);
        if let Some((kind, target)) = fixup
            && !matches!(kind, R_X86_64_32S | R_X86_64_TPOFF32)
        {
            assert!(!has_registers, "{mem:?} is relative to the program counter, and cannot have registers");
            self.bytes.push(modrm(0, around.reg, NO_BASE));
            // The distance counts from the end of the instruction.
            return self.fixup(kind, target, displacement - 4 - i64::from(around.immediate_bytes));
        }

        let base = if mem.base.is_none() { NO_BASE } else { number(mem.base) & 7 };
        let units = displacement >> around.unit_log2;
        let is_short = i8::try_from(units).is_ok() && units << around.unit_log2 == displacement;
        let (mode, size) = match displacement {
            _ if mem.base.is_none() => (0, 4),
            0 if fixup.is_none() && base != NO_BASE => (0, 0),
            _ if is_short && fixup.is_none() => (1, 1),
            _ => (2, 4),
        };
        if !mem.index.is_none() {
            assert!(mem.index != PReg(NO_INDEX).into() && matches!(mem.scale, 1 | 2 | 4 | 8), "bad index in {mem:?}");
            let scaled = modrm(mem.scale.ilog2() as u8, number(mem.index), base);
            self.bytes.extend_from_slice(&[modrm(mode, around.reg, HAS_INDEX_BYTE), scaled]);
        } else if mem.base.is_none() || base == HAS_INDEX_BYTE {
            self.bytes.extend_from_slice(&[modrm(mode, around.reg, HAS_INDEX_BYTE), modrm(0, NO_INDEX, base)]);
        } else {
            self.bytes.push(modrm(mode, around.reg, base));
        }

        match (fixup, size) {
            (Some((kind, target)), _) => self.fixup(kind, target, displacement),
            (None, 0) => {}
            (None, 1) => self.bytes.push(units as u8),
            (None, _) => self.bytes.extend_from_slice(&mem.displacement.to_le_bytes()),
        }
    }
}

/// Also the layout of the byte with scale, index and base.
pub(super) fn modrm(mode: u8, reg: u8, rm: u8) -> u8 {
    mode << 6 | (reg & 7) << 3 | rm & 7
}
