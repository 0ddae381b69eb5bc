//! What each conversion of the GNU C library allows, and the argument that it takes.

use super::style::FormatStyle;
use crate::types::{FloatKind, IntKind, Type};

/// Stand for a width and a precision in a list of flags.
pub const WIDTH: u8 = b'w';
pub const PRECISION: u8 = b'p';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Signed,
    Unsigned,
    Float,
    Character,
    WideCharacter,
    String,
    WideString,
    Pointer,
    /// Where `%n` stores.
    Count,
    None,
}

/// Where something was first allowed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Since {
    C89,
    C99,
    C23,
    Extension,
}

pub struct Rule {
    letters: &'static [u8],
    /// The flags and the modifiers that go with it.
    pub allows: &'static [u8],
    pub operand: Operand,
    pub since: Since,
}

const fn rule(letters: &'static str, allows: &'static str, operand: Operand, since: Since) -> Rule {
    Rule { letters: letters.as_bytes(), allows: allows.as_bytes(), operand, since }
}

const PRINTF: &[Rule] = &[
    rule("di", "wp-0+ 'I", Operand::Signed, Since::C89),
    rule("u", "wp-0'I", Operand::Unsigned, Since::C89),
    rule("oxX", "wp-0#", Operand::Unsigned, Since::C89),
    rule("b", "wp-0#", Operand::Unsigned, Since::C23),
    rule("B", "wp-0#", Operand::Unsigned, Since::Extension),
    rule("fgG", "wp-0+ #'I", Operand::Float, Since::C89),
    rule("F", "wp-0+ #'I", Operand::Float, Since::C99),
    rule("eE", "wp-0+ #I", Operand::Float, Since::C89),
    rule("aA", "wp-0+ #", Operand::Float, Since::C99),
    rule("c", "w-", Operand::Character, Since::C89),
    rule("C", "w-", Operand::WideCharacter, Since::Extension),
    rule("s", "wp-", Operand::String, Since::C89),
    rule("S", "wp-", Operand::WideString, Since::Extension),
    rule("p", "w-", Operand::Pointer, Since::C89),
    rule("n", "", Operand::Count, Since::C89),
    rule("m", "wp-", Operand::None, Since::Extension),
];

const SCANF: &[Rule] = &[
    rule("di", "w*'I", Operand::Signed, Since::C89),
    rule("u", "w*'I", Operand::Unsigned, Since::C89),
    rule("oxX", "w*", Operand::Unsigned, Since::C89),
    rule("b", "w*", Operand::Unsigned, Since::C23),
    rule("eEfgG", "w*'", Operand::Float, Since::C89),
    rule("aAF", "w*'", Operand::Float, Since::C99),
    rule("cs[", "w*m", Operand::String, Since::C89),
    rule("CS", "w*m", Operand::WideString, Since::Extension),
    rule("p", "w*", Operand::Pointer, Since::C89),
    rule("n", "", Operand::Count, Since::C89),
];

const STRFTIME: &[Rule] = &[
    rule("aAZ", "^#", Operand::None, Since::C89),
    rule("bB", "^#O", Operand::None, Since::C89),
    rule("h", "^#O", Operand::None, Since::C99),
    rule("cxX", "E", Operand::None, Since::C89),
    rule("dHIjmMSUwW", "w-_0O", Operand::None, Since::C89),
    rule("egGuV", "w-_0O", Operand::None, Since::C99),
    rule("kls", "w-_0O", Operand::None, Since::Extension),
    rule("yY", "w-_0EO", Operand::None, Since::C89),
    rule("C", "w-_0EO", Operand::None, Since::C99),
    rule("p", "#", Operand::None, Since::C89),
    rule("P", "", Operand::None, Since::Extension),
    rule("z", "O", Operand::None, Since::C99),
    rule("DFnrRtT", "", Operand::None, Since::C99),
];

const STRFMON: &[Rule] = &[rule("in", "wp", Operand::Float, Since::C89)];

pub fn find(style: FormatStyle, conversion: u8) -> Option<&'static Rule> {
    let rules = match style {
        FormatStyle::Printf => PRINTF,
        FormatStyle::Scanf => SCANF,
        FormatStyle::Strftime => STRFTIME,
        FormatStyle::Strfmon => STRFMON,
    };
    rules.iter().find(|rule| rule.letters.contains(&conversion))
}

pub fn length_since(length: &str, operand: Operand) -> Since {
    match length {
        "q" | "Z" => Since::Extension,
        "L" if operand != Operand::Float => Since::Extension,
        "H" | "D" | "DD" => Since::C23,
        "hh" | "ll" | "j" | "z" | "t" => Since::C99,
        _ => Since::C89,
    }
}

/// The signed integer that a length names.
pub fn integer_kind(length: &str) -> Option<IntKind> {
    Some(match length {
        "hh" => IntKind::SChar,
        "h" => IntKind::Short,
        "" => IntKind::Int,
        "l" | "j" | "z" | "Z" | "t" => IntKind::Long,
        "ll" | "q" | "L" => IntKind::LongLong,
        _ => return None,
    })
}

/// The argument that a directive takes: `ty` under so many levels of pointer.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Type,
    pub pointers: u8,
    pub is_written: bool,
}

impl Parameter {
    pub const INT: Parameter = Parameter { ty: Type::INT, pointers: 0, is_written: false };

    /// None if the length does not go with the operand.
    pub fn of(style: FormatStyle, operand: Operand, length: &str) -> Option<Parameter> {
        let is_written = style == FormatStyle::Scanf || operand == Operand::Count;
        let value = |ty| Some(Parameter { ty, pointers: is_written.into(), is_written });
        let string = |ty| Some(Parameter { ty, pointers: 1, is_written });

        match (operand, length) {
            (Operand::Signed | Operand::Count, _) => value(Type::int(integer_kind(length)?)),
            (Operand::Unsigned, _) => value(Type::int(integer_kind(length)?.unsigned())),
            (Operand::Float, "") if is_written => value(Type::float(FloatKind::Float)),
            (Operand::Float, "" | "l") => value(Type::float(FloatKind::Double)),
            (Operand::Float, "L") => value(Type::LONG_DOUBLE),
            (Operand::Character, "") => value(Type::INT),
            (Operand::Character, "l") | (Operand::WideCharacter, "") => value(Type::UINT),
            (Operand::String, "") => string(Type::CHAR),
            (Operand::String, "l") | (Operand::WideString, "") => string(Type::INT),
            (Operand::Pointer, "") => {
                Some(Parameter { ty: Type::VOID, pointers: 1 + u8::from(is_written), is_written })
            }
            _ => None,
        }
    }
}
