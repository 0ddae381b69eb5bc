//! Constants and string literals.

use dashu_int::IBig;
use weft_base::Loc;
use weft_pp::{Standard, Token, Warning};

use super::core::Core;
use super::parts::strings::StringIndex;
use crate::literal::number::{self, NumberType};
use crate::literal::text::{self, Encoding, Problem};
use crate::tree::{ExprId, ExprKind, Origin};
use crate::types::numbers::bit_length;
use crate::types::{ArrayLength, Integer, Qualifiers, Type, TypeKind};

/// Turns the tokens of constants and strings into nodes.
pub struct Literals<'c, 'a> {
    pub(super) core: &'c mut Core<'a>,
    pub(super) strings: &'c mut StringIndex,
}

impl Literals<'_, '_> {
    pub fn number(&mut self, token: Token) -> ExprId {
        let number = match number::read(
            self.core.pp.spelling(token),
            self.core.unit.types.layout,
            !self.core.since(Standard::C99),
        ) {
            Ok(number) => number,
            Err(message) => return self.core.invalid(token.loc, message),
        };
        let (ty, warning) = match number.ty {
            NumberType::Int(kind) => (Type::int(kind), Warning::Required),
            NumberType::BitInt(int) => (self.core.unit.types.intern(TypeKind::BitInt(int)), Warning::Required),
            NumberType::Wide { .. } if number.imaginary => {
                return self.core.invalid(token.loc, "a complex '_BitInt' of more than 128 bits is not supported");
            }
            NumberType::Wide { signed } => return self.wide_number(token, signed),
            NumberType::Float(kind) => (Type::float(kind), Warning::Overflow),
            NumberType::Half { .. } => (Type::HALF, Warning::Overflow),
        };

        if let Some(message) = number.warning {
            self.core.warn(warning, token.loc, message);
        }
        if let NumberType::Half { as_float } = number.ty
            && self.core.has_excess_precision(ty)
        {
            let precise = self.real_or_imaginary(as_float.into(), Type::FLOAT, number.imaginary, token);
            let ty = if number.imaginary { self.core.unit.types.complex(ty) } else { ty };
            return self.core.with_excess_precision(precise, ty);
        }
        self.real_or_imaginary(number.bits, ty, number.imaginary, token)
    }

    #[inline]
    fn real_or_imaginary(&mut self, bits: u128, ty: Type, is_imaginary: bool, token: Token) -> ExprId {
        let value = self.core.body.constant(bits, ty, token.loc);
        if !is_imaginary {
            return value;
        }
        self.core.pedantic(token.loc, "imaginary constants are a GCC extension");
        let real = self.core.body.constant(0, ty, token.loc);
        let complex = self.core.unit.types.complex(ty);
        self.core.body.leaf(ExprKind::Complex { real, imaginary: value }, complex, token.loc)
    }

    fn wide_number(&mut self, token: Token, signed: bool) -> ExprId {
        let value = IBig::from(number::wide_value(self.core.pp.spelling(token)));
        let Ok(bits) = u16::try_from(bit_length(&value) + usize::from(signed)) else {
            return self.core.invalid(token.loc, "integer constant is too large for '_BitInt(65535)' type");
        };

        let range = Integer { bits, signed };
        let ty = self.core.unit.types.intern(TypeKind::BitInt(range));
        let bits = self.core.unit.types.numbers.bits(&value, range);
        self.core.body.constant(bits, ty, token.loc)
    }

    pub fn character_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.core.since(Standard::C23) => Type::UCHAR,
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::USHORT,
            Encoding::Wide if self.core.options.short_wchar => Type::USHORT,
            Encoding::Wide if self.core.unit.types.layout.wchar_is_signed => Type::INT,
            Encoding::Utf32 | Encoding::Wide => Type::UINT,
        }
    }

    fn character_size(&self, ty: Type) -> usize {
        self.core.unit.types.size(ty).expect("characters are complete") as usize
    }

    /// Appends the characters of a literal to `out`, in the encoding of the type `character`.
    pub fn decode(&mut self, token: Token, character: Type, out: &mut Vec<u8>) {
        let mut problems = Vec::new();
        let spelling = self.core.pp.plain_spelling(token);
        let (_, written) = text::split(&spelling);
        text::decode(written, self.character_size(character), out, &mut problems);
        for problem in problems {
            match problem {
                Problem::Error(message) => self.core.error(token.loc, message),
                Problem::Warning(message) => self.core.tolerate(token.loc, message),
            }
        }
    }

    /// A character constant. `bytes` is scratch space.
    pub fn character(&mut self, token: Token, bytes: &mut Vec<u8>) -> ExprId {
        let (encoding, written) = text::split(self.core.pp.spelling(token));
        if written.is_empty() {
            return self.core.invalid(token.loc, "empty character constant");
        }
        let ty = self.character_type(encoding);
        let unit = self.character_size(ty);
        let int = self.core.unit.types.integer(ty).expect("characters are integers");
        bytes.clear();
        self.decode(token, ty, bytes);
        let big_endian = |all: u128, &byte: &u8| all << 8 | u128::from(byte);
        let most_bytes = if encoding == Encoding::Plain { 4 } else { unit };
        if bytes.len() > most_bytes {
            let message = "character constant too long for its type";
            if encoding == Encoding::Utf8 {
                return self.core.invalid(token.loc, message);
            }
            self.core.warn(Warning::Unnamed, token.loc, message);
        } else if bytes.len() > unit {
            self.core.warn(Warning::Multichar, token.loc, "multi-character character constant");
        }

        let value = match encoding {
            Encoding::Plain if bytes.len() > 1 => bytes.iter().fold(0, big_endian) as i32 as u128,
            _ => int.wrap(bytes.iter().rev().take(unit).fold(0, big_endian)),
        };
        let constant =
            self.core.body.constant(value, if encoding == Encoding::Plain { Type::INT } else { ty }, token.loc);
        self.core.body.with_origin(constant, Origin::Character)
    }

    /// The array that holds `bytes`, whose terminator this appends.
    pub fn string(&mut self, bytes: &mut Vec<u8>, character: Type, loc: Loc) -> ExprId {
        let unit = self.character_size(character);
        bytes.resize(bytes.len() + unit, 0);
        let id = self.strings.intern(&mut self.core.unit.strings, bytes, unit as u8);
        // As in GCC, this warning works by changing the type.
        let is_const = self.core.pp.diagnostics.requested(Warning::WriteStrings);
        let character = if is_const { character.with(Qualifiers::CONST) } else { character };
        let ty = self.core.unit.types.array(character, ArrayLength::Fixed((bytes.len() / unit) as u64));
        self.core.body.leaf(ExprKind::String(id), ty, loc)
    }

    /// `__func__`.
    pub fn function_name(&mut self, loc: Loc) -> ExprId {
        let name = self.core.function.id().and_then(|function| self.core.unit.globals[function].name);
        if name.is_none() {
            self.core.tolerate(loc, "'__func__' is not defined outside of function scope");
        }
        let mut bytes = name.map_or("", |name| self.core.text(name)).as_bytes().to_vec();
        let string = self.string(&mut bytes, Type::CHAR.with(Qualifiers::CONST), loc);
        self.core.body.with_origin(string, Origin::FunctionName)
    }
}
