//! `.eh_frame`, or without it `.debug_frame`: how to find the caller's frame from any instruction.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    Result, Writer,
};
use gimli::{DwEhPe, Encoding, Format, LittleEndian, Register};

use super::parts::{Encoded, Machine};
use crate::mir::{PReg, Unwind};

const WORD_BYTES: u8 = 8;

/// The section's bytes, and for each function the offset of the four that must hold the distance to it.
pub(super) fn unwind_table(functions: &[Encoded], machine: &Machine) -> (Vec<u8>, Vec<u64>) {
    let encoding = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);
    let table = frame_table(functions, machine, encoding, |_| Address::Constant(0));
    let mut section = EhFrame(Recorder { bytes: EndianVec::new(LittleEndian), pointers: Vec::new() });
    table.write_eh_frame(&mut section).expect("saved registers lie at whole words from the frame address");
    (section.0.bytes.into_vec(), section.0.pointers)
}

/// `address_of` is given a function's position.
pub(super) fn frame_table(
    functions: &[Encoded],
    machine: &Machine,
    pointers: DwEhPe,
    mut address_of: impl FnMut(u32) -> Address,
) -> FrameTable {
    let number = |reg: PReg| Register(machine.dwarf_registers[reg.index()]);
    let return_address = Register(machine.dwarf_return_address);
    let encoding = Encoding { address_size: WORD_BYTES, format: Format::Dwarf32, version: 1 };
    let mut common = CommonInformationEntry::new(encoding, 1, -(WORD_BYTES as i8), return_address);
    common.fde_address_encoding = pointers;
    common.add_instruction(CallFrameInstruction::Cfa(number(machine.entry_cfa.0), machine.entry_cfa.1));
    common.add_instruction(CallFrameInstruction::Offset(return_address, -i32::from(WORD_BYTES)));

    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (position, function) in (0..).zip(functions) {
        let length = function.code.len() as u32;
        let mut entry = FrameDescriptionEntry::new(address_of(position), length);
        let mut base = machine.entry_cfa.0;
        for &(offset, change) in function.unwind.iter().take_while(|change| change.0 < length) {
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
        table.add_fde(common, entry);
    }
    table
}

/// Leaves each pointer zero, and notes where it is.
struct Recorder {
    bytes: EndianVec<LittleEndian>,
    pointers: Vec<u64>,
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

    fn write_eh_pointer(&mut self, _: Address, _: DwEhPe, _: u8) -> Result<()> {
        self.pointers.push(self.len() as u64);
        self.write_u32(0)
    }
}
