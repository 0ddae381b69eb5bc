//! The numbers by which ELF and DWARF know x86-64.

use object::elf::*;
use weft_mach::Machine;

use crate::table::registers::RSP;

pub static MACHINE: Machine = Machine {
    elf_machine: EM_X86_64,
    absolute: [R_X86_64_8, R_X86_64_16, R_X86_64_32, R_X86_64_64],
    relative: [R_X86_64_PC8, R_X86_64_PC16, R_X86_64_PC32, R_X86_64_PC64],
    call: R_X86_64_PLT32,
    thread_offset: R_X86_64_DTPOFF64,
    by_address: &[R_X86_64_32S],
    trap_byte: 0xcc,
    idle_byte: 0x90,
    dwarf_registers: &[
        0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30,
        31, 32, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 118, 119, 120, 121, 122, 123, 124, 125,
    ],
    dwarf_return_address: 16,
    entry_cfa: (RSP, 8),
    cf_protection_property: (
        GNU_PROPERTY_X86_FEATURE_1_AND,
        GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK,
    ),
};
