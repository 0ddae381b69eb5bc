//! The builtins that stand for fixed machine instructions, and are lowered as inline assembly.

use crate::types::{IntKind, Type};

pub struct Instruction {
    /// What follows `__builtin_`.
    pub name: &'static str,
    pub template: &'static str,
    pub result: Type,
    pub parameters: &'static [Type],
    /// Of the result, if there is one, and then of each parameter.
    pub constraints: &'static str,
    pub clobbers: &'static str,
    /// Whether it only computes its result from its parameters.
    pub pure: bool,
}

const ULLONG: Type = Type::int(IntKind::ULongLong);
const LLONG: Type = Type::int(IntKind::LongLong);

const fn fence(name: &'static str, template: &'static str) -> Instruction {
    Instruction {
        name,
        template,
        result: Type::VOID,
        parameters: &[],
        constraints: "",
        clobbers: "memory",
        pure: false,
    }
}

/// The result has the type of the first parameter.
const fn function(
    name: &'static str,
    template: &'static str,
    parameters: &'static [Type],
    constraints: &'static str,
) -> Instruction {
    Instruction { name, template, result: parameters[0], parameters, constraints, clobbers: "", pure: true }
}

pub const INSTRUCTIONS: &[Instruction] = &[
    fence("ia32_pause", "pause"),
    fence("ia32_lfence", "lfence"),
    fence("ia32_mfence", "mfence"),
    fence("ia32_sfence", "sfence"),
    fence("ia32_emms", "emms"),
    Instruction {
        result: Type::VOID_POINTER,
        constraints: "r",
        clobbers: "",
        ..fence("thread_pointer", "movq %%fs:0, %0")
    },
    Instruction {
        result: ULLONG,
        constraints: "a",
        clobbers: "rdx",
        ..fence("ia32_rdtsc", "rdtsc; shlq $32, %%rdx; orq %%rdx, %0")
    },
    function("ia32_bsrsi", "bsr %1, %0", &[Type::INT], "r r"),
    function("ia32_bsrdi", "bsr %1, %0", &[LLONG], "r r"),
    function("ia32_crc32qi", "crc32b %2, %0", &[Type::UINT, Type::UCHAR], "r 0 r"),
    function("ia32_crc32hi", "crc32w %2, %0", &[Type::UINT, Type::USHORT], "r 0 r"),
    function("ia32_crc32si", "crc32l %2, %0", &[Type::UINT; 2], "r 0 r"),
    function("ia32_crc32di", "crc32q %2, %0", &[ULLONG; 2], "r 0 r"),
];
