//! Checks the arguments of functions like `printf` and `scanf` against their format.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::builtin::Builtin;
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
    let takes_list = name.trim_start_matches('_').starts_with('v');
    let (style, string) = match name.strip_prefix('v').unwrap_or(name) {
        "printf" => (FormatStyle::Printf, 1),
        "fprintf" | "sprintf" | "__printf_chk" => (FormatStyle::Printf, 2),
        "snprintf" | "__fprintf_chk" => (FormatStyle::Printf, 3),
        "scanf" => (FormatStyle::Scanf, 1),
        "fscanf" | "sscanf" => (FormatStyle::Scanf, 2),
        _ => return None,
    };
    Some(Format { style, string, first_checked: if takes_list { 0 } else { string + 1 } })
}

/// Why a format's arguments are not checked.
enum Unchecked {
    /// It is valid, or may be, but is not understood.
    Unfamiliar,
    Invalid(String),
}

/// The conversions and the rarer flags and lengths of the C library.
const KNOWN_LETTERS: &[u8] = b"%[aAbBcCdDeEfFgGHiImnopqsSuwxXZ";

/// The parts of a directive such as `%2$-*lx`.
struct Directive<'t> {
    text: &'t [u8],
    /// The number before `$`.
    position: Option<usize>,
    stars: usize,
    length: &'t [u8],
    conversion: u8,
}

/// Reads the directive that `text` begins with.
fn read_directive(text: &[u8]) -> Result<Directive<'_>, Unchecked> {
    let skip = |from: usize, set: &[u8]| from + text[from..].iter().take_while(|byte| set.contains(byte)).count();
    let digits_end = skip(1, b"0123456789");
    let mut position = None;
    let mut flags_start = 1;
    if text.get(digits_end) == Some(&b'$') {
        position = Some(String::from_utf8_lossy(&text[1..digits_end]).parse().or(Err(Unchecked::Unfamiliar))?);
        flags_start = digits_end + 1;
    }
    let length_start = skip(flags_start, b"-+ #'0123456789.*");
    let letter = skip(length_start, b"hlLjzt");

    let Some(&conversion) = text.get(letter) else {
        return Err(Unchecked::Invalid("conversion lacks type at end of format".into()));
    };
    if conversion != b'$' && !KNOWN_LETTERS.contains(&conversion) {
        let shown = conversion.escape_ascii();
        return Err(Unchecked::Invalid(format!("unknown conversion type character '{shown}' in format")));
    }
    let stars = text[..length_start].iter().filter(|&&byte| byte == b'*').count();
    Ok(Directive { text: &text[..=letter], position, stars, length: &text[length_start..letter], conversion })
}

/// The arguments that a format takes, in their order.
fn wanted_arguments(mut text: &[u8], style: FormatStyle) -> Result<Vec<Wanted>, Unchecked> {
    let scans = style == FormatStyle::Scanf;
    let mut wanted = Vec::new();
    let mut positions = Vec::new();
    while let Some(percent) = text.iter().position(|&byte| byte == b'%') {
        let directive = read_directive(&text[percent..])?;
        text = &text[percent + directive.text.len()..];
        positions.extend(directive.position);

        // For `printf` a star takes an `int`; for `scanf` it says that nothing is stored.
        let spelling = || String::from_utf8_lossy(directive.text).into_owned();
        if !scans {
            for _ in 0..directive.stars {
                wanted.push(Wanted { directive: spelling(), ty: Type::INT, pointers: 0 });
            }
        }
        if directive.conversion != b'%' && (scans || directive.conversion != b'm') {
            let (ty, pointers) =
                conversion_type(directive.conversion, directive.length, scans).ok_or(Unchecked::Unfamiliar)?;
            if !scans || directive.stars == 0 {
                wanted.push(Wanted { directive: spelling(), ty, pointers });
            }
        }

        if directive.conversion == b'[' {
            // The first member of a set may be `]`.
            let second = if text.starts_with(b"^") { 2 } else { 1 };
            let length = text.iter().skip(second).position(|&byte| byte == b']').ok_or(Unchecked::Unfamiliar)?;
            text = &text[second + length..];
        }
    }
    if positions.is_empty() { Ok(wanted) } else { in_numbered_order(positions, wanted) }
}

/// Numbered arguments are understood where each is used once.
fn in_numbered_order(positions: Vec<usize>, wanted: Vec<Wanted>) -> Result<Vec<Wanted>, Unchecked> {
    if positions.len() != wanted.len() {
        return Err(Unchecked::Unfamiliar);
    }
    let mut numbered: Vec<(usize, Wanted)> = positions.into_iter().zip(wanted).collect();
    numbered.sort_by_key(|&(position, _)| position);

    let (positions, wanted): (Vec<usize>, Vec<Wanted>) = numbered.into_iter().unzip();
    if positions.into_iter().eq(1..=wanted.len()) { Ok(wanted) } else { Err(Unchecked::Unfamiliar) }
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
        (b's', b"l") => return Some((Type::INT, 1)),
        (b'[', b"") if scans => Type::CHAR,
        (b'p', b"") => return Some((Type::VOID, if scans { 2 } else { 1 })),
        _ => return None,
    };
    Some((ty, stores.into()))
}

impl Lint<'_> {
    /// For a direct call, with its arguments converted. `declared` is what the attribute `format` says.
    pub fn check_format(&mut self, callee: GlobalId, declared: Option<Format>, arguments: &[ExprId], loc: Loc) {
        let format = declared.or_else(|| library_format(self.unit.globals[callee].library?));
        let Some(Format { style, string: string @ 1.., first_checked }) = format else { return };
        let Some(&text) = arguments.get(usize::from(string) - 1) else { return };
        // A function that takes a `va_list` has no arguments to check.
        let first = usize::from(first_checked);
        let rest = first.checked_sub(1).and_then(|index| arguments.get(index..));
        let is_pack =
            |&id: &ExprId| matches!(self.body[id].kind, ExprKind::Builtin { builtin: Builtin::VaArgPack, .. });
        if self.is_dead || rest.into_iter().flatten().any(|id| is_pack(id) || self.body.type_of(*id).is_error()) {
            return;
        }

        if rest.is_some_and(<[_]>::is_empty) && self.is_variable_text(text) {
            return self.warn(Warning::FormatSecurity, loc, "format not a string literal and no format arguments");
        }
        let mut chosen = text;
        while let ExprKind::Convert(inner) = self.body[chosen].kind {
            chosen = inner;
        }

        if let ExprKind::Conditional { then, otherwise, .. } = self.body[chosen].kind {
            // One of the two may well leave arguments unused.
            for arm in [then, otherwise] {
                self.check_literal_format(arm, style, rest, first);
            }
        } else if self.body.literal_text(text, self.unit).is_some_and(<[u8]>::is_empty) {
            self.warn(Warning::FormatZeroLength, self.body.loc_of(text), "zero-length format string");
        } else if self.check_literal_format(text, style, rest, first) {
            self.warn(Warning::FormatExtraArgs, self.body.loc_of(text), "too many arguments for format");
        }
    }

    /// Tells whether arguments are left over. `first` is the number of the first of them all.
    fn check_literal_format(
        &mut self,
        text: ExprId,
        style: FormatStyle,
        rest: Option<&[ExprId]>,
        first: usize,
    ) -> bool {
        let loc = self.body.loc_of(text);
        let (wanted, rest) =
            match (self.body.literal_text(text, self.unit).map(|literal| wanted_arguments(literal, style)), rest) {
                (Some(Ok(wanted)), Some(rest)) => (wanted, rest),
                (Some(Err(Unchecked::Invalid(message))), _) => {
                    self.warn(Warning::Format, loc, message);
                    return false;
                }
                _ => return false,
            };
        for (index, Wanted { directive, ty, pointers }) in wanted.iter().enumerate() {
            if rest.get(index).is_some_and(|&argument| self.suits(self.body.type_of(argument), *ty, *pointers)) {
                continue;
            }
            let expected = (0..*pointers).fold(*ty, |ty, _| self.unit.types.pointer(ty));
            let Some(&argument) = rest.get(index) else {
                let message = format!("format '{directive}' expects a matching {} argument", self.show(expected));
                self.warn(Warning::Format, loc, message);
                return false;
            };
            let expected = self.show(expected);
            let given = self.show(self.body.type_of(argument));
            let position = first + index;
            let message = format!(
                "format '{directive}' expects argument of type {expected}, but argument {position} has type {given}"
            );
            self.warn(Warning::Format, loc, message);
        }
        rest.len() > wanted.len()
    }

    /// Whether a format comes from a variable that GCC cannot see through either.
    fn is_variable_text(&self, mut id: ExprId) -> bool {
        while let ExprKind::Convert(inner) | ExprKind::PointerAdd { pointer: inner, .. } = self.body[id].kind {
            id = inner;
        }
        match self.body[id].kind {
            ExprKind::Load(place) | ExprKind::AddressOf(place) => {
                !matches!(self.body[place].kind, ExprKind::String(_))
                    && !self.unit.types.innermost(self.body.type_of(place)).is_const()
            }
            ExprKind::Call { callee, .. } => {
                // Any other function may translate a format, as `gettext` does.
                let library = self.body.direct_callee(callee).and_then(|global| self.unit.globals[global].library);
                library.is_some_and(|name| name.starts_with("str"))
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
