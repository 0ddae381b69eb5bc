//! Checks the arguments of functions like `printf` and `scanf` against their format.

use weft_base::Loc;
use weft_pp::Warning;

use crate::builtin::Builtin;
use crate::check::state::Checker;
use crate::check::syntax::{Format, FormatStyle};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, FloatKind, IntKind, Type, TypeKind};
use crate::unit::GlobalId;

/// The argument that a directive takes: `ty` under `pointers` levels of pointer.
struct Wanted {
    directive: String,
    ty: Type,
    pointers: u8,
}

fn library_format(name: &str) -> Option<Format> {
    let (style, string) = match name {
        "printf" => (FormatStyle::Printf, 1),
        "fprintf" | "sprintf" | "__printf_chk" => (FormatStyle::Printf, 2),
        "snprintf" | "__fprintf_chk" => (FormatStyle::Printf, 3),
        "scanf" => (FormatStyle::Scanf, 1),
        "fscanf" | "sscanf" => (FormatStyle::Scanf, 2),
        _ => return None,
    };
    Some(Format { style, string, first_checked: string + 1 })
}

/// The arguments that a format takes; None if it uses anything that is not understood.
fn wanted_arguments(mut text: &[u8], style: FormatStyle) -> Option<Vec<Wanted>> {
    let (mut wanted, scans) = (Vec::new(), style == FormatStyle::Scanf);
    while let Some(percent) = text.iter().position(|&byte| byte == b'%') {
        text = &text[percent..];
        let span = |from: usize, set: &[u8]| from + text[from..].iter().take_while(|byte| set.contains(byte)).count();
        let sizes = span(1, b"-+ #'0123456789.*");
        let letter = span(sizes, b"hlLjzt");
        let (length, conversion) = (&text[sizes..letter], *text.get(letter)?);
        let directive = || String::from_utf8_lossy(&text[..=letter]).into_owned();
        let stars = text[..sizes].iter().filter(|&&byte| byte == b'*').count();
        if !scans {
            wanted.extend((0..stars).map(|_| Wanted { directive: directive(), ty: Type::INT, pointers: 0 }));
        }
        if conversion != b'%' && !(scans && stars > 0) && (scans || conversion != b'm') {
            let (ty, pointers) = conversion_type(conversion, length, scans)?;
            wanted.push(Wanted { directive: directive(), ty, pointers });
        }
        text = &text[letter + 1..];
        if conversion == b'[' {
            let first = usize::from(text.first() == Some(&b'^')) + 1;
            text = &text[first + text.get(first..)?.iter().position(|&byte| byte == b']')?..];
        }
    }
    Some(wanted)
}

fn conversion_type(conversion: u8, length: &[u8], scans: bool) -> Option<(Type, u8)> {
    let stores = scans || conversion == b'n';
    let ty = match (conversion, length) {
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n', _) => {
            let kind = match length {
                b"hh" if stores => IntKind::SChar,
                b"h" if stores => IntKind::Short,
                b"" | b"h" | b"hh" => IntKind::Int,
                b"l" | b"j" | b"z" | b"t" => IntKind::Long,
                b"ll" => IntKind::LongLong,
                _ => return None,
            };
            Type::int(if matches!(conversion, b'd' | b'i' | b'n') { kind } else { kind.unsigned() })
        }
        (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', _) if !(scans && conversion == b'a') => {
            Type::float(match length {
                b"" if scans => FloatKind::Float,
                b"" | b"l" => FloatKind::Double,
                b"L" => FloatKind::LongDouble,
                _ => return None,
            })
        }
        (b'c', b"") if !scans => Type::INT,
        (b's' | b'c', b"") => return Some((Type::CHAR, 1)),
        (b'[', b"") if scans => Type::CHAR,
        (b'p', b"") => return Some((Type::VOID, 1 + u8::from(scans))),
        _ => return None,
    };
    Some((ty, stores.into()))
}

impl Checker<'_> {
    /// For a direct call of a variadic function, with its arguments converted.
    pub fn check_format(&mut self, callee: GlobalId, arguments: &[ExprId], loc: Loc) {
        let format = self.states[callee].format.or_else(|| library_format(self.unit.globals[callee].library?));
        let Some(Format { style, string: string @ 1.., first_checked: first @ 1.. }) = format else { return };
        let (Some(&text), Some(rest)) =
            (arguments.get(usize::from(string) - 1), arguments.get(usize::from(first) - 1..))
        else {
            return;
        };
        let is_pack =
            |&id: &ExprId| matches!(self.body[id].kind, ExprKind::Builtin { builtin: Builtin::VaArgPack, .. });
        if self.context.dead || rest.iter().any(|id| is_pack(id) || self.type_of(*id).is_error()) {
            return;
        }
        let Some(literal) = self.literal_text(text) else {
            if rest.is_empty() && self.is_variable_text(text) {
                self.warn(Warning::FormatSecurity, loc, "format not a string literal and no format arguments");
            }
            return;
        };
        let (Some(wanted), loc) = (wanted_arguments(literal, style), self.loc_of(text)) else { return };
        for (index, Wanted { directive, ty, pointers }) in wanted.iter().enumerate() {
            if rest.get(index).is_some_and(|&argument| self.suits(self.type_of(argument), *ty, *pointers)) {
                continue;
            }
            let expected = (0..*pointers).fold(*ty, |ty, _| self.unit.types.pointer(ty));
            let Some(&argument) = rest.get(index) else {
                return self.warn(
                    Warning::Format,
                    loc,
                    format!("format '{directive}' expects a matching {} argument", self.show(expected)),
                );
            };
            let (expected, given, position) =
                (self.show(expected), self.show(self.type_of(argument)), usize::from(first) + index);
            let message = format!(
                "format '{directive}' expects argument of type {expected}, but argument {position} has type {given}"
            );
            self.warn(Warning::Format, loc, message);
        }
        if rest.len() > wanted.len() {
            self.warn(Warning::FormatExtraArgs, loc, "too many arguments for format");
        }
    }

    /// Whether a format comes from a variable that GCC cannot see through either.
    fn is_variable_text(&self, mut id: ExprId) -> bool {
        while let ExprKind::Convert(inner) = self.body[id].kind {
            id = inner;
        }
        match self.body[id].kind {
            ExprKind::Load(place) | ExprKind::AddressOf(place) => {
                !matches!(self.body[place].kind, ExprKind::String(_))
                    && !self.unit.types.innermost(self.type_of(place)).is_const()
            }
            _ => false,
        }
    }

    /// Whether an argument has the wanted type, but for signs and qualifiers.
    fn suits(&self, given: Type, wanted: Type, pointers: u8) -> bool {
        let types = &self.unit.types;
        let Some(given) = (0..pointers).try_fold(given, |ty, _| types.pointee(ty)) else {
            return types.class(given) == Class::NullPointer;
        };
        match (types.kind(types.underlying(given)), types.kind(wanted)) {
            (_, TypeKind::Void) | (TypeKind::BitInt(_), TypeKind::Int(_)) => true,
            (TypeKind::Int(a), TypeKind::Int(b)) => a.unsigned() == b.unsigned(),
            (a, b) => a == b,
        }
    }
}
