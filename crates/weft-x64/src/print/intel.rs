//! The words of Intel's syntax, for `-masm=intel`.
//!
//! ```text
//! movzbl 8(%rdi,%rsi,4), %eax        movzx eax, BYTE PTR 8[rdi+rsi*4]
//! ```
//!
//! The table has AT&T's mnemonics. Most differ only by the suffix for the size, which here goes with the address.

use weft_mach::Syntax;

use crate::table::{Op, registers};

pub static INTEL_SYNTAX: Syntax = Syntax { enter: "\t.intel_syntax noprefix\n", leave: "\t.att_syntax\n", is_reserved };

#[rustfmt::skip]
const RESERVED_WORDS: &[&str] = &[
    "and", "eq", "ge", "gt", "le", "lt", "mod", "ne", "not", "offset", "or", "shl", "shr", "xor",
    "byte", "word", "dword", "fword", "qword", "mmword", "tbyte", "oword", "xmmword", "ymmword", "zmmword",
    "far", "flat", "near", "ptr", "short",
    "cs", "ds", "es", "fs", "gs", "ss", "st", "eip", "rip", "eiz", "riz", "axl", "bxl", "cxl", "dxl",
];

/// Registers that are named by one of these and a number, which the compiler's own code does not use.
const REGISTER_FAMILIES: &[&str] = &["bnd", "cr", "db", "dr", "mm", "r", "tmm", "tr"];

/// Whether the assembler would take the name for a register or an operator. It ignores case.
fn is_reserved(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let unsized_name = name.trim_end_matches(['b', 'w', 'd', 'l']);
    let family = unsized_name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    RESERVED_WORDS.contains(&&*name)
        || registers::from_name(&name).is_some()
        || family != unsized_name && REGISTER_FAMILIES.contains(&family)
}

/// What precedes an address at which so many bytes lie.
pub(super) fn size_words(bytes: u8) -> &'static str {
    match bytes {
        1 => "BYTE PTR ",
        2 => "WORD PTR ",
        4 => "DWORD PTR ",
        8 => "QWORD PTR ",
        10 => "TBYTE PTR ",
        16 => "XMMWORD PTR ",
        32 => "YMMWORD PTR ",
        64 => "ZMMWORD PTR ",
        _ => "",
    }
}

/// The row's mnemonic, in the notation of the table.
pub(super) fn mnemonic_pattern(op: Op) -> &'static str {
    match op {
        Op::MovAddress => "mov",
        Op::Movzx8 | Op::Movzx16 => "movzx",
        Op::Movsx8 | Op::Movsx16 => "movsx",
        Op::Movsx32 => "movsxd",
        Op::Push => "push",
        Op::Pop => "pop",
        Op::Zero => "xor",
        Op::SignFill => "cwd|cdq|cqo",
        Op::Crc32q => "crc32",
        Op::RepMovs => "rep movs@",
        Op::RepStos => "rep stos@",
        Op::X87Load | Op::X87Load80 => "fld",
        Op::X87LoadInt => "fild",
        Op::X87StoreKeeping => "fst",
        Op::X87Store | Op::X87Store80 => "fstp",
        Op::X87StoreInt => "fistp",
        Op::X87StoreTruncated => "fisttp",
        Op::X87AddMemory | Op::X87AddBelow => "fadd",
        Op::X87MulMemory | Op::X87MulBelow => "fmul",
        // With a result below the top of the stack, the two syntaxes disagree on which form is the reversed one.
        Op::X87SubMemory | Op::X87SubFromBelow => "fsub",
        Op::X87SubFromMemory | Op::X87SubBelow => "fsubr",
        Op::X87DivMemory | Op::X87DivIntoBelow => "fdiv",
        Op::X87DivIntoMemory | Op::X87DivBelow => "fdivr",
        Op::X87AddPop => "faddp",
        Op::X87MulPop => "fmulp",
        Op::X87SubPop => "fsubrp",
        Op::X87SubFromPop => "fsubp",
        Op::X87DivPop => "fdivrp",
        Op::X87DivIntoPop => "fdivp",
        _ => op.row().mnemonic.trim_end_matches(['*', '^']),
    }
}

/// One line of a row that is a fixed sequence. These have only the simplest operands.
pub(super) fn sequence_line(line: &str) -> String {
    let Some((mnemonic, operands)) = line.split_once(' ') else { return line.to_owned() };
    let bare = match mnemonic {
        "rdsspq" | "incsspq" => mnemonic,
        _ => mnemonic.strip_suffix(['l', 'q']).unwrap_or(mnemonic),
    };
    let size = size_words(if mnemonic.ends_with('l') { 4 } else { 8 });

    let mut translated = Vec::new();
    for operand in operands.rsplit(", ") {
        let operand = operand.replace(['%', '$', '*'], "").replace('(', "[").replace(')', "]");
        let needs_size = operand.ends_with(']') && bare != "lea";
        translated.push(if needs_size { format!("{size}{operand}") } else { operand });
    }
    format!("{bare} {}", translated.join(", "))
}
