//! `.eh_frame`, or without it `.debug_frame`: how to find the caller's frame from any instruction.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    Result, Writer,
};
use gimli::{DwEhPe, Encoding, Format, LittleEndian, Register};

use super::parts::{Encoded, Machine};
use crate::mir::{PReg, Unwind};

const WORD_BYTES: u8 = 8;

/// Four bytes that hold the distance to something.
pub(super) const NEARBY: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
/// The same, to a word that holds its address.
pub(super) const INDIRECT: DwEhPe = DwEhPe(NEARBY.0 | gimli::DW_EH_PE_indirect.0);

/// What a pointer in `.eh_frame` leads to. A number is a function's position.
#[derive(Clone, Copy)]
pub(super) enum Pointee {
    Function(u32),
    ColdPart(u32),
    CallSites(u32),
    Personality,
}

/// The section's bytes, and the offset of each four that must hold the distance to something.
pub(super) fn unwind_table(functions: &[Encoded], machine: &Machine) -> (Vec<u8>, Vec<(u64, Pointee)>) {
    let mut pointees = Vec::new();
    let address_of = |pointee| {
        pointees.push(pointee);
        Address::Symbol { symbol: pointees.len() - 1, addend: 0 }
    };
    let table = build_table(functions, machine, Purpose::Unwinder, address_of);

    let mut section = EhFrame(Recorder { bytes: EndianVec::new(LittleEndian), pointers: Vec::new() });
    table.write_eh_frame(&mut section).expect("saved registers lie at whole words from the frame address");
    let EhFrame(Recorder { bytes, pointers }) = section;
    (bytes.into_vec(), pointers.into_iter().map(|(offset, number)| (offset, pointees[number])).collect())
}

/// The table of `.debug_frame`. `address_of` is given the positions of a function and of an instruction in it.
pub(super) fn debugger_table(
    functions: &[Encoded],
    machine: &Machine,
    mut address_of: impl FnMut(u32, u32) -> Address,
) -> FrameTable {
    build_table(functions, machine, Purpose::Debugger, |pointee| match pointee {
        Pointee::Function(position) => address_of(position, 0),
        Pointee::ColdPart(position) => {
            address_of(position, functions[position as usize].cold_part.expect("it has one").instruction)
        }
        Pointee::CallSites(_) | Pointee::Personality => unreachable!("a debugger runs no cleanups"),
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Unwinder,
    Debugger,
}

fn build_table(
    functions: &[Encoded],
    machine: &Machine,
    purpose: Purpose,
    mut address_of: impl FnMut(Pointee) -> Address,
) -> FrameTable {
    let number = |reg: PReg| Register(machine.dwarf_registers[reg.index()]);
    let return_address = Register(machine.dwarf_return_address);
    let encoding = Encoding { address_size: WORD_BYTES, format: Format::Dwarf32, version: 1 };
    let mut common = CommonInformationEntry::new(encoding, 1, -(WORD_BYTES as i8), return_address);
    common.fde_address_encoding = if purpose == Purpose::Unwinder { NEARBY } else { gimli::DW_EH_PE_absptr };
    common.add_instruction(CallFrameInstruction::Cfa(number(machine.entry_cfa.0), machine.entry_cfa.1));
    common.add_instruction(CallFrameInstruction::Offset(return_address, -i32::from(WORD_BYTES)));

    let mut table = FrameTable::default();
    // An entry that no function shares is not written.
    let plain = table.add_cie(common.clone());
    common.lsda_encoding = Some(NEARBY);
    common.personality = (purpose == Purpose::Unwinder).then(|| (INDIRECT, address_of(Pointee::Personality)));
    let with_cleanups = table.add_cie(common);

    for (position, function) in (0..).zip(functions) {
        let length = function.hot_length();
        let mut entry = describe_part(address_of(Pointee::Function(position)), length, &function.unwind, machine);
        if purpose == Purpose::Unwinder && function.personality.is_some() {
            entry.lsda = Some(address_of(Pointee::CallSites(position)));
            table.add_fde(with_cleanups, entry);
        } else {
            table.add_fde(plain, entry);
        }

        if function.cold_part.is_some() {
            let start = address_of(Pointee::ColdPart(position));
            let length = function.code.len() as u32 - length;
            table.add_fde(plain, describe_part(start, length, &function.cold_unwind, machine));
        }
    }
    table
}

fn describe_part(start: Address, length: u32, changes: &[(u32, Unwind)], machine: &Machine) -> FrameDescriptionEntry {
    let number = |reg: PReg| Register(machine.dwarf_registers[reg.index()]);
    let mut entry = FrameDescriptionEntry::new(start, length);
    let mut base = machine.entry_cfa.0;
    for &(offset, change) in changes.iter().take_while(|change| change.0 < length) {
        let instruction = match change {
            Unwind::Cfa(reg, distance) if reg == base => CallFrameInstruction::CfaOffset(distance),
            Unwind::Cfa(reg, distance) => {
                base = reg;
                CallFrameInstruction::Cfa(number(reg), distance)
            }
            Unwind::Saved(reg, distance) => CallFrameInstruction::Offset(number(reg), distance),
            Unwind::Restored(reg) => CallFrameInstruction::Restore(number(reg)),
        };
        entry.add_instruction(offset, instruction);
    }
    entry
}

/// Leaves each pointer zero, and notes where it is and the number of its symbol.
struct Recorder {
    bytes: EndianVec<LittleEndian>,
    pointers: Vec<(u64, usize)>,
}

impl Writer for Recorder {
    type Endian = LittleEndian;

    fn endian(&self) -> LittleEndian {
        LittleEndian
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.write(bytes)
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.bytes.write_at(offset, bytes)
    }

    fn write_eh_pointer(&mut self, address: Address, _: DwEhPe, _: u8) -> Result<()> {
        let Address::Symbol { symbol, .. } = address else { unreachable!("every pointer has a pointee") };
        self.pointers.push((self.len() as u64, symbol));
        self.write_u32(0)
    }
}
