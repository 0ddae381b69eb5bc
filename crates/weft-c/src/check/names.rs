//! Primary expressions: identifiers, constants and string literals.

use weft_base::Loc;
use weft_pp::{Name, Standard, Token, Warning};

use super::parts::scopes::{Entity, Space};
use super::state::Checker;
use crate::literal::number::{self, NumberType};
use crate::literal::text::{self, Encoding, Problem};
use crate::tree::{ExprId, ExprKind};
use crate::types::{ArrayLength, Qualifiers, Type, TypeKind};
use crate::unit::GlobalId;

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
                self.function.usage.mention(local);
                self.body.local_place(local, loc)
            }
            Entity::Global(global) => self.global_place(global, loc),
            Entity::Enumerator { value, ty } => self.body.leaf(ExprKind::Constant(value), ty, loc),
            _ => self.body.broken(loc),
        })
    }

    #[cold]
    pub fn warn_deprecated(&mut self, name: Name, declared: Loc, loc: Loc) {
        let reason = self.scopes.reason_for_deprecation(name).map_or(String::new(), |reason| format!(": {reason}"));
        self.warn(Warning::DeprecatedDeclarations, loc, format!("{} is deprecated{reason}", self.quote(name)));
        self.note(declared, "declared here");
    }

    pub fn global_place(&mut self, global: GlobalId, loc: Loc) -> ExprId {
        self.history.mention(global);
        self.body.references.push(global);
        self.body.leaf(ExprKind::Global(global), self.unit.globals[global].ty, loc)
    }

    #[cold]
    pub fn undeclared(&mut self, name: Name, loc: Loc) -> ExprId {
        let implicit = self.scopes.linked(name).filter(|&global| self.history.is_implicit(global));
        if let Some(global) = implicit.or_else(|| self.builtin_library_function(name, loc)) {
            return self.global_place(global, loc);
        }
        if !self.function.usage.use_undeclared(name) {
            return self.body.broken(loc);
        }

        let place = if self.function.is_open() { "(first use in this function)" } else { "here (not in a function)" };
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
        let value = self.body.constant(number.bits, ty, token.loc);
        if !number.imaginary {
            return value;
        }
        self.pedantic(token.loc, "imaginary constants are a GCC extension");
        let real = self.body.constant(0, ty, token.loc);
        let complex = self.unit.types.complex(ty);
        self.body.leaf(ExprKind::Complex { real, imaginary: value }, complex, token.loc)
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
        let spelling = self.pp.plain_spelling(token);
        let (_, written) = text::split(&spelling);
        text::decode(written, self.character_size(character), out, &mut problems);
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
        let unit = self.character_size(ty);
        let int = self.unit.types.integer(ty).expect("characters are integers");
        bytes.clear();
        self.decode(token, ty, bytes);
        let big_endian = |all: u128, &byte: &u8| all << 8 | u128::from(byte);
        let most_bytes = if encoding == Encoding::Plain { 4 } else { unit };
        if bytes.len() > most_bytes {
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
        self.body.constant(value, if encoding == Encoding::Plain { Type::INT } else { ty }, token.loc)
    }

    /// The array that holds `bytes`, whose terminator this appends.
    pub fn string(&mut self, bytes: &mut Vec<u8>, character: Type, loc: Loc) -> ExprId {
        let unit = self.character_size(character);
        bytes.resize(bytes.len() + unit, 0);
        let id = self.strings.intern(&mut self.unit.strings, bytes, unit as u8);
        let ty = self.unit.types.array(character, ArrayLength::Fixed((bytes.len() / unit) as u64));
        self.body.leaf(ExprKind::String(id), ty, loc)
    }

    /// `__func__`.
    pub fn function_name(&mut self, loc: Loc) -> ExprId {
        let name = self.function.id().and_then(|function| self.unit.globals[function].name);
        if name.is_none() {
            self.tolerate(loc, "'__func__' is not defined outside of function scope");
        }
        let mut bytes = name.map_or("", |name| self.text(name)).as_bytes().to_vec();
        self.string(&mut bytes, Type::CHAR.with(Qualifiers::CONST), loc)
    }
}
