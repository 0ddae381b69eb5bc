//! Primary expressions: identifiers, constants and string literals.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use weft_base::Loc;
use weft_pp::{Name, Standard, Token, Warning};

use super::scope::{Entity, Space};
use super::state::Checker;
use crate::literal::number::{self, NumberType};
use crate::literal::text::{self, Encoding, Problem};
use crate::tree::{ExprId, ExprKind};
use crate::types::{ArrayLength, Type, TypeKind};
use crate::unit::{GlobalId, StringLiteral};

/// An undeclared name is reported once in a function, until the function has this many.
const MOST_REMEMBERED: usize = 64;

impl Checker<'_> {
    /// The meaning of an identifier in an expression, if it has been declared.
    #[inline]
    pub fn identifier(&mut self, name: Name, loc: Loc) -> Option<ExprId> {
        let binding = self.scopes.find(name, Space::Ordinary)?;
        let entity = binding.entity;
        if binding.deprecated {
            self.warn_deprecated(name, binding.loc, loc);
        }
        Some(match entity {
            Entity::Local(local) => {
                self.function.usage[local].mentions += 1;
                self.local_place(local, loc)
            }
            Entity::Global(global) => self.global_place(global, loc),
            Entity::Enumerator { value, ty } => self.leaf(ExprKind::Constant(value), ty, loc),
            _ => self.broken(loc),
        })
    }

    #[cold]
    pub fn warn_deprecated(&mut self, name: Name, declared: Loc, loc: Loc) {
        let reason = self.deprecations.get(&name).map_or(String::new(), |reason| format!(": {reason}"));
        self.warn(Warning::DeprecatedDeclarations, loc, format!("{} is deprecated{reason}", self.quote(name)));
        self.note(declared, "declared here");
    }

    pub fn global_place(&mut self, global: GlobalId, loc: Loc) -> ExprId {
        self.states[global].mentioned = true;
        self.body.references.push(global);
        self.leaf(ExprKind::Global(global), self.unit.globals[global].ty, loc)
    }

    #[cold]
    pub fn undeclared(&mut self, name: Name, loc: Loc) -> ExprId {
        let implicit = self.scopes.linked(name).filter(|&global| self.states[global].implicit);
        if let Some(global) = implicit.or_else(|| self.builtin_library_function(name, loc)) {
            return self.global_place(global, loc);
        }
        if self.function.undeclared.contains(&name) {
            return self.broken(loc);
        }
        if self.function.undeclared.len() < MOST_REMEMBERED {
            self.function.undeclared.push(name);
        }
        let place =
            if self.function.id.is_some() { "(first use in this function)" } else { "here (not in a function)" };
        let hint = self.suggest_name(name, |entity| {
            matches!(entity, Entity::Local(_) | Entity::Global(_) | Entity::Enumerator { .. })
        });
        self.invalid(loc, format!("{} undeclared {place}{hint}", self.quote(name)))
    }

    pub fn number(&mut self, token: Token) -> ExprId {
        let number = match number::read(self.pp.spelling(token), self.unit.types.layout, !self.since(Standard::C99)) {
            Ok(number) => number,
            Err(message) => return self.invalid(token.loc, message),
        };
        let (ty, warning) = match number.ty {
            NumberType::Int(kind) => (Type::int(kind), Warning::Required),
            NumberType::BitInt(int) => (self.unit.types.intern(TypeKind::BitInt(int)), Warning::Required),
            NumberType::Float(kind) => (Type::float(kind), Warning::Overflow),
        };
        if let Some(message) = number.warning {
            self.warn(warning, token.loc, message);
        }
        let value = self.constant(number.bits, ty, token.loc);
        if !number.imaginary {
            return value;
        }
        self.pedantic(token.loc, "imaginary constants are a GCC extension");
        let (real, complex) = (self.constant(0, ty, token.loc), self.unit.types.complex(ty));
        self.leaf(ExprKind::Complex { real, imaginary: value }, complex, token.loc)
    }

    pub fn character_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.since(Standard::C23) => Type::UCHAR,
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::USHORT,
            Encoding::Wide if self.options.short_wchar => Type::USHORT,
            Encoding::Wide if self.unit.types.layout.wchar_is_signed => Type::INT,
            Encoding::Utf32 | Encoding::Wide => Type::UINT,
        }
    }

    fn character_size(&self, ty: Type) -> usize {
        self.unit.types.size(ty).expect("characters are complete") as usize
    }

    /// Appends the characters of a literal to `out`, in the encoding of the type `character`.
    pub fn decode(&mut self, token: Token, character: Type, out: &mut Vec<u8>) {
        let mut problems = Vec::new();
        text::decode(text::split(&self.pp.plain_spelling(token)).1, self.character_size(character), out, &mut problems);
        for problem in problems {
            match problem {
                Problem::Error(message) => self.error(token.loc, message),
                Problem::Warning(message) => self.tolerate(token.loc, message),
            }
        }
    }

    /// A character constant. `bytes` is scratch space.
    pub fn character(&mut self, token: Token, bytes: &mut Vec<u8>) -> ExprId {
        let (encoding, written) = text::split(self.pp.spelling(token));
        if written.is_empty() {
            return self.invalid(token.loc, "empty character constant");
        }
        let ty = self.character_type(encoding);
        let (unit, int) = (self.character_size(ty), self.unit.types.integer(ty).expect("characters are integers"));
        bytes.clear();
        self.decode(token, ty, bytes);
        let big_endian = |all: u128, &byte: &u8| all << 8 | u128::from(byte);
        if bytes.len() > if encoding == Encoding::Plain { 4 } else { unit } {
            let message = "character constant too long for its type";
            if encoding == Encoding::Utf8 {
                return self.invalid(token.loc, message);
            }
            self.warn(Warning::Unnamed, token.loc, message);
        } else if bytes.len() > unit {
            self.warn(Warning::Multichar, token.loc, "multi-character character constant");
        }
        let value = match encoding {
            Encoding::Plain if bytes.len() > 1 => bytes.iter().fold(0, big_endian) as i32 as u128,
            _ => int.wrap(bytes.iter().rev().take(unit).fold(0, big_endian)),
        };
        self.constant(value, if encoding == Encoding::Plain { Type::INT } else { ty }, token.loc)
    }

    /// The array that holds `bytes`, whose terminator this appends.
    pub fn string(&mut self, bytes: &mut Vec<u8>, character: Type, loc: Loc) -> ExprId {
        let unit = self.character_size(character);
        bytes.resize(bytes.len() + unit, 0);
        let strings = &mut self.unit.strings;
        let hash = FxBuildHasher.hash_one(bytes.as_slice());
        let same = |&id: &_| *strings[id].bytes == **bytes && usize::from(strings[id].unit) == unit;
        let id = self.strings.find(hash, same).copied().unwrap_or_else(|| {
            let id = strings.push(StringLiteral { bytes: bytes.as_slice().into(), unit: unit as u8 });
            self.strings.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&*strings[id].bytes));
            id
        });
        let ty = self.unit.types.array(character, ArrayLength::Fixed((bytes.len() / unit) as u64));
        self.leaf(ExprKind::String(id), ty, loc)
    }

    /// `__func__`.
    pub fn function_name(&mut self, loc: Loc) -> ExprId {
        let name = self.function.id.and_then(|function| self.unit.globals[function].name);
        if name.is_none() {
            self.tolerate(loc, "'__func__' is not defined outside of function scope");
        }
        let mut bytes = name.map_or("", |name| self.text(name)).as_bytes().to_vec();
        self.string(&mut bytes, Type::CHAR.with(crate::types::Qualifiers::CONST), loc)
    }

    /// The bytes before the first zero, if a value is a pointer to the start of a narrow string literal.
    pub fn literal_text(&self, mut value: ExprId) -> Option<&[u8]> {
        loop {
            match self.body[value].kind {
                ExprKind::Convert(inner) | ExprKind::AddressOf(inner) => value = inner,
                ExprKind::String(id) if self.unit.strings[id].unit == 1 => {
                    return self.unit.strings[id].bytes.split(|&byte| byte == 0).next();
                }
                _ => return None,
            }
        }
    }
}
