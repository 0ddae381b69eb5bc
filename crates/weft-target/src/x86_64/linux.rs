//! The data layout of the System V ABI for x86-64, and Linux's folders and libraries for it.

use weft_ops::Type;

use super::cpu_model::CPU_QUERIES;
use crate::layout::Layout;
use crate::platform::{Platform, TargetAttribute, Trampoline};

pub(super) static LAYOUT: Layout = Layout {
    int_bits: 32,
    long_bits: 64,
    pointer_bytes: 8,
    char_is_signed: true,
    wchar_is_signed: true,
    long_double: Type::F80,
    biggest_alignment: 16,
    wide_bit_int_alignment: 8,
};

/// The padding keeps the two addresses aligned.
const TRAMPOLINE: &[u8] = &[
    0xf3, 0x0f, 0x1e, 0xfa, // endbr64
    0x66, 0x90, // nop
    0x49, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0, // movabs $function, %r11
    0x66, 0x0f, 0x1f, 0x44, 0, 0, // nop
    0x49, 0xba, 0, 0, 0, 0, 0, 0, 0, 0, // movabs $chain, %r10
    0x41, 0xff, 0xe3, // jmp *%r11
    0xcc, 0xcc, 0xcc, 0xcc, 0xcc, // int3
];

pub(super) static PLATFORM: Platform = Platform {
    triple: "x86_64-linux-gnu",
    macros: include_str!("predefined.h"),
    include_folders: &["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"],
    library_folders: &[
        "/usr/lib/x86_64-linux-gnu",
        "/lib/x86_64-linux-gnu",
        "/usr/lib64",
        "/lib64",
        "/usr/lib",
        "/lib",
    ],
    glibc_loader: "/lib64/ld-linux-x86-64.so.2",
    musl_loader: "/lib/ld-musl-x86_64.so.1",
    linker_emulation: "elf_x86_64",
    float_names: &[("__float80", Type::F80), ("__float128", Type::F128)],
    attributes: &[
        ("force_align_arg_pointer", TargetAttribute::RealignsStack),
        ("naked", TargetAttribute::Naked),
        ("cdecl", TargetAttribute::Inert),
        ("fastcall", TargetAttribute::Inert),
        ("regparm", TargetAttribute::Inert),
        ("stdcall", TargetAttribute::Inert),
        ("function_return", TargetAttribute::Refused),
        ("indirect_branch", TargetAttribute::Refused),
        ("interrupt", TargetAttribute::Refused),
        ("ms_hook_prologue", TargetAttribute::Refused),
        ("no_caller_saved_registers", TargetAttribute::Refused),
        ("nocf_check", TargetAttribute::Refused),
    ],
    cpu_queries: CPU_QUERIES,
    large_section_flag: 0x1000_0000,
    shadow_offset: 0x7fff_8000,
    trampoline: Trampoline { code: TRAMPOLINE, function_offset: 8, chain_offset: 24 },
};
