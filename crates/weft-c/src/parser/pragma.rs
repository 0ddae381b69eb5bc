//! The pragmas that concern the compiler and not the preprocessor. Each takes effect as the parser meets it.

use std::num::NonZeroU16;

use weft_base::{Loc, Support};
use weft_pp::{Token, TokenKind, Warning};

use super::attribute_names;
use super::state::{Parsed, Parser};
use crate::check::Request;
use crate::check::parts::pragmas::WeakPragma;
use crate::literal::number;

#[derive(Clone, Copy)]
enum Pragma {
    Pack,
    StorageOrder,
    Weak,
    Rename,
    Visibility,
    Target,
    Optimize,
    PushOptions,
    PopOptions,
    ResetOptions,
    FloatEnvironment,
    Contraction,
    Intrinsics,
    Unroll,
    Unsupported,
    Inert,
    Refused,
}

/// Each by the words that it begins with. The first that fits is meant.
const PRAGMAS: &[(&str, Pragma)] = &[
    ("pack", Pragma::Pack),
    ("weak", Pragma::Weak),
    ("redefine_extname", Pragma::Rename),
    ("GCC visibility", Pragma::Visibility),
    ("GCC target", Pragma::Target),
    ("GCC optimize", Pragma::Optimize),
    ("GCC push_options", Pragma::PushOptions),
    ("GCC pop_options", Pragma::PopOptions),
    ("GCC reset_options", Pragma::ResetOptions),
    ("weft intrinsics", Pragma::Intrinsics),
    ("weft unsupported", Pragma::Unsupported),
    ("GCC unroll", Pragma::Unroll),
    ("GCC ivdep", Pragma::Inert),
    ("STDC FENV_ACCESS", Pragma::FloatEnvironment),
    ("STDC FP_CONTRACT", Pragma::Contraction),
    ("STDC CX_LIMITED_RANGE", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64 OFF", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64 DEFAULT", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64", Pragma::Refused),
    ("scalar_storage_order", Pragma::StorageOrder),
];

/// The name of every pragma that Weft knows, with what becomes of it.
pub fn pragma_names() -> impl Iterator<Item = (&'static str, Support)> {
    let own = PRAGMAS.iter().map(|&(name, pragma)| match pragma {
        Pragma::Inert => (name, Support::Inert),
        Pragma::Refused => (name, Support::Refused),
        _ => (name, Support::Implemented),
    });
    own.chain(weft_pp::pragma_names().map(|name| (name, Support::Implemented)))
}

impl Parser<'_> {
    #[cold]
    #[inline(never)]
    pub fn pragma(&mut self, pragma: Token) {
        let words = self.pragma_words(pragma);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let loc = pragma.loc;
        let fits = |&(name, kind): &(&'static str, Pragma)| {
            let leading: Vec<&str> = name.split(' ').collect();
            Some((name, kind, words.strip_prefix(&leading[..])?))
        };
        let Some((name, kind, arguments)) = PRAGMAS.iter().find_map(fits) else {
            let message = format!("ignoring '#pragma {}'", words[..words.len().min(2)].join(" "));
            return self.check.core.warn(Warning::UnknownPragmas, loc, message);
        };

        let before = self.check.pragmas.options().clone();
        if matches!(kind, Pragma::Refused) {
            self.check.core.error(loc, format!("'#pragma {name}' is not supported"));
        } else if !self.obey_pragma(kind, arguments, pragma) {
            let message = format!("malformed or unmatched '#pragma {}', ignored", words.join(" "));
            self.check.core.warn(Warning::Pragmas, loc, message);
        }
        let check = &mut self.check;
        let after = check.pragmas.options();
        check.core.options.update_macros(&before.optimize, &after.optimize, loc, check.core.pp);
        if before.target != after.target {
            check.core.options.set_pragma_target(&after.target);
        }
    }

    /// False if the arguments do not suit the pragma, or it pops what was never pushed.
    fn obey_pragma(&mut self, kind: Pragma, arguments: &[&str], pragma: Token) -> bool {
        let loc = pragma.loc;
        let is_in_block = self.is_within_braces();
        let check = &mut self.check;
        let names = &mut check.core.pp.names;
        match (kind, arguments) {
            (Pragma::Pack, _) => self.pragma_pack(arguments, loc),
            (Pragma::StorageOrder, ["big", ..]) => check.pragmas.set_big_endian(true),
            (Pragma::StorageOrder, ["little", ..]) => check.pragmas.set_big_endian(false),
            (Pragma::StorageOrder, ["default", ..]) => {
                check.pragmas.set_big_endian(check.core.options.big_endian_records)
            }
            (Pragma::Weak, &[name]) => {
                check.pragmas.add_weak(WeakPragma { name: names.intern(name), target: None, loc })
            }
            (Pragma::Weak, &[name, "=", target]) => {
                check.pragmas.add_weak(WeakPragma {
                    name: names.intern(name),
                    target: Some(names.intern(target)),
                    loc,
                });
            }
            (Pragma::Rename, &[old, new]) => {
                let old = names.intern(old);
                check.pragmas.rename(old, new);
                check.globals().apply_renaming(old);
            }
            (Pragma::Visibility, &["push", name]) if let Some(visibility) = attribute_names::visibility(name) => {
                check.pragmas.push_visibility(visibility);
            }
            (Pragma::Visibility, ["pop"]) => return check.pragmas.pop_visibility().is_ok(),
            (Pragma::Target, [_, ..]) => self.pragma_target(arguments, loc),
            (Pragma::Optimize, [_, ..]) => {
                let flags = check.core.options.read_flags(
                    &arguments.join(","),
                    Request::Pragma,
                    loc,
                    &mut check.core.pp.diagnostics,
                );
                check.pragmas.add_optimize(flags);
            }
            (Pragma::PushOptions, _) => check.pragmas.push_options(),
            (Pragma::PopOptions, _) => return check.pragmas.pop_options().is_ok(),
            (Pragma::ResetOptions, _) => check.pragmas.reset_options(),
            (Pragma::FloatEnvironment, &[state @ ("ON" | "OFF" | "DEFAULT")]) => {
                check.set_float_environment_access(state == "ON", is_in_block);
            }
            (Pragma::Contraction, &[state @ ("ON" | "OFF" | "DEFAULT")]) => {
                check.set_contraction(state != "OFF", is_in_block);
            }
            (Pragma::Intrinsics, &[header]) => check.show_intrinsics(header, loc),
            (Pragma::Unsupported, [_, ..]) => check.pragmas.add_unsupported_prefixes(arguments),
            (Pragma::Unroll, _) => self.unroll_pragma = Some(pragma),
            (Pragma::Inert, _) => {}
            _ => return false,
        }
        true
    }

    /// Without parentheses, commas and quotes. Adjacent strings are one word.
    fn pragma_words(&self, pragma: Token) -> Vec<String> {
        let pp = &*self.check.core.pp;
        let mut words: Vec<String> = Vec::new();
        let mut previous = TokenKind::Eof;
        for &token in pp.pragma(pragma) {
            let spelling = String::from_utf8_lossy(pp.spelling(token));
            match (token.kind, words.last_mut()) {
                (TokenKind::LParen | TokenKind::RParen | TokenKind::Comma, _) => {}
                (TokenKind::String, Some(last)) if previous == TokenKind::String => *last += spelling.trim_matches('"'),
                (kind, _) => words.push(kind.punctuator().unwrap_or(spelling.trim_matches('"')).to_owned()),
            }
            previous = token.kind;
        }
        words
    }

    fn pragma_target(&mut self, arguments: &[&str], loc: Loc) {
        let core = &mut self.check.core;
        if core.options.check_target(&arguments.join(","), loc, &mut core.pp.diagnostics) {
            self.check.pragmas.add_target(arguments);
        }
    }

    /// The copies of its body that a pragma asks for the loop at hand. The count is read here and not where the
    /// parser meets the pragma, which may be before the scope of the previous statement has ended.
    pub fn requested_unrolling(&mut self) -> Parsed<Option<NonZeroU16>> {
        const COMPLAINT: &str = "'#pragma GCC unroll' takes an integer constant from 0 to 65534";
        let Some(pragma) = self.unroll_pragma.take() else { return Ok(None) };
        let operand = self.check.core.pp.pragma(pragma)[2..].to_vec();
        if operand.is_empty() {
            return self.refuse(pragma.loc, COMPLAINT);
        }

        let expression = self.parse_aside(&operand, |parser| {
            let expression = parser.assignment()?;
            if parser.at(TokenKind::Eof) { Ok(expression) } else { parser.expected("end of line") }
        })?;
        let Some(count) = self.check.expressions().small_constant(expression, |_| COMPLAINT.to_owned()) else {
            return Ok(None);
        };
        match u16::try_from(count) {
            Ok(count) if count < u16::MAX => Ok(NonZeroU16::new(count.max(1))),
            _ => self.refuse(pragma.loc, COMPLAINT),
        }
    }

    fn pragma_pack(&mut self, arguments: &[&str], loc: Loc) {
        let (action, rest) = match arguments {
            [action @ ("push" | "pop"), rest @ ..] => (*action, rest),
            _ => ("", arguments),
        };
        let is_number = |word: &&&str| word.starts_with(|first: char| first.is_ascii_digit());
        let label = rest.iter().find(|word| !is_number(word)).map(|word| self.check.core.pp.names.intern(word));
        let align = rest.iter().find(is_number).map(|word| {
            number::read(word.as_bytes(), self.check.core.unit.types.layout, false).map_or(3, |number| number.bits)
        });
        if align.is_some_and(|align| !matches!(align, 0 | 1 | 2 | 4 | 8 | 16)) || action.is_empty() && label.is_some() {
            return self.check.core.warn(Warning::Pragmas, loc, "malformed '#pragma pack', ignored");
        }

        let pragmas = &mut self.check.pragmas;
        match action {
            "pop" => {
                if pragmas.pop_pack(label).is_err() {
                    self.check.core.warn(
                        Warning::Pragmas,
                        loc,
                        "'#pragma pack (pop)' encountered without matching push",
                    );
                }
                return;
            }
            "push" => pragmas.push_pack(label),
            _ => pragmas.set_pack(self.check.core.options.pack_struct),
        }

        match align {
            Some(0) => pragmas.set_pack(None),
            Some(align) => pragmas.set_pack(Some(align as u32)),
            None => {}
        }
    }
}
