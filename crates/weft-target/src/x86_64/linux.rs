//! The data layout of the System V ABI for x86-64, and Linux's folders and libraries for it.

use weft_ops::Type;

use super::features::FEATURES;
use crate::layout::Layout;
use crate::platform::{CpuCondition, CpuQueries, CpuTest, Platform, TargetAttribute};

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
        ("cdecl", TargetAttribute::Inert),
        ("fastcall", TargetAttribute::Inert),
        ("gcc_struct", TargetAttribute::Inert),
        ("regparm", TargetAttribute::Inert),
        ("stdcall", TargetAttribute::Inert),
        ("function_return", TargetAttribute::Refused),
        ("indirect_branch", TargetAttribute::Refused),
        ("interrupt", TargetAttribute::Refused),
        ("ms_hook_prologue", TargetAttribute::Refused),
        ("ms_struct", TargetAttribute::Refused),
        ("naked", TargetAttribute::Refused),
        ("no_caller_saved_registers", TargetAttribute::Refused),
        ("nocf_check", TargetAttribute::Refused),
    ],
    cpu_queries: CpuQueries { initializer: "__cpu_indicator_init", supports: cpu_supports, is: cpu_is },
};

/// The bits of libgcc that are not optional features, or that have another name here than their flags.
#[rustfmt::skip]
const OTHER_RUNTIME_BITS: &[(&str, u8)] = &[
    ("cmov", 0), ("mmx", 1), ("sse", 3), ("sse2", 4), ("3dnowp", 39), ("cmpxchg16b", 46), ("cmpxchg8b", 47),
    ("fxsave", 51), ("ibt", 53), ("lahf_lm", 54), ("lm", 55), ("osxsave", 62), ("aeskle", 91),
    ("x86-64", 95), ("x86-64-v2", 96), ("x86-64-v3", 97), ("x86-64-v4", 98),
];

/// The first 32 bits are the fourth word of `__cpu_model`, and the rest are in `__cpu_features2`.
fn cpu_supports(name: &str) -> Option<CpuTest> {
    let place = match OTHER_RUNTIME_BITS.iter().find(|(known, _)| *known == name) {
        Some(&(_, place)) => place,
        None => FEATURES.iter().find(|feature| feature.name == name)?.runtime_bit?,
    };
    let condition = CpuCondition::HasBit(u32::from(place % 32));
    Some(match u64::from(place / 32) {
        0 => CpuTest { variable: "__cpu_model", offset: 12, condition },
        word => CpuTest { variable: "__cpu_features2", offset: (word - 1) * 4, condition },
    })
}

/// The first word of `__cpu_model` is the vendor.
fn cpu_is(name: &str) -> Option<CpuTest> {
    let vendor = match name {
        "intel" => 1,
        "amd" => 2,
        _ => return None,
    };
    Some(CpuTest { variable: "__cpu_model", offset: 0, condition: CpuCondition::Equals(vendor) })
}
