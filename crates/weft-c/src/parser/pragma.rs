//! The pragmas that concern the compiler and not the preprocessor. Each takes effect as the parser meets it.

use weft_base::{Loc, Support};
use weft_pp::{Token, TokenKind, Warning};

use super::attribute_names;
use super::state::Parser;
use crate::check::{FunctionOptions, Request};
use crate::literal::number;

#[derive(Clone, Copy)]
enum Pragma {
    Pack,
    Weak,
    Rename,
    Visibility,
    Target,
    Optimize,
    PushOptions,
    PopOptions,
    ResetOptions,
    FloatEnvironment,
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
    ("GCC unroll", Pragma::Inert),
    ("GCC ivdep", Pragma::Inert),
    ("STDC FENV_ACCESS", Pragma::FloatEnvironment),
    ("STDC FP_CONTRACT", Pragma::Inert),
    ("STDC CX_LIMITED_RANGE", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64 OFF", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64 DEFAULT", Pragma::Inert),
    ("STDC FLOAT_CONST_DECIMAL64", Pragma::Refused),
    ("scalar_storage_order default", Pragma::Inert),
    ("scalar_storage_order little", Pragma::Inert),
    ("scalar_storage_order", Pragma::Refused),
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
            return self.check.warn(Warning::UnknownPragmas, loc, message);
        };
        let is_in_block = self.is_within_braces();
        let check = &mut self.check;
        let earlier_flags = check.pragmas.options.optimize.clone();
        match (kind, arguments) {
            (Pragma::Pack, _) => self.pragma_pack(arguments, loc),
            (Pragma::Weak, &[name]) => check.pragmas.weak.push((check.pp.names.intern(name), None, loc)),
            (Pragma::Weak, &[name, "=", target]) => {
                check.pragmas.weak.push((check.pp.names.intern(name), Some(check.pp.names.intern(target)), loc))
            }
            (Pragma::Rename, &[old, new]) => {
                let old = check.pp.names.intern(old);
                check.pragmas.renamed.entry(old).or_insert_with(|| new.to_owned());
                check.apply_renaming(old);
            }
            (Pragma::Visibility, &["push", name]) if let Some(visibility) = attribute_names::visibility(name) => {
                check.pragmas.visibility.push(visibility);
            }
            (Pragma::Visibility, ["pop"]) if check.pragmas.visibility.pop().is_some() => {}
            (Pragma::Target, [_, ..]) => {
                FunctionOptions::append(&mut check.pragmas.options.target, arguments.iter().map(|&it| it.to_owned()));
            }
            (Pragma::Optimize, [_, ..]) => {
                let flags = check.optimize_flags(&arguments.join(","), Request::Pragma, loc);
                FunctionOptions::append(&mut check.pragmas.options.optimize, flags);
            }
            (Pragma::PushOptions, _) => check.pragmas.saved_options.push(check.pragmas.options.clone()),
            (Pragma::PopOptions, _) if let Some(saved) = check.pragmas.saved_options.pop() => {
                check.pragmas.options = saved
            }
            (Pragma::ResetOptions, _) => check.pragmas.options = FunctionOptions::default(),
            (Pragma::FloatEnvironment, &[state @ ("ON" | "OFF" | "DEFAULT")]) => {
                check.set_float_environment_access(state == "ON", is_in_block);
            }
            (Pragma::Inert, _) => {}
            (Pragma::Refused, _) => check.error(loc, format!("'#pragma {name}' is not supported")),
            _ => {
                let message = format!("malformed or unmatched '#pragma {}', ignored", words.join(" "));
                check.warn(Warning::Pragmas, loc, message);
            }
        }
        self.check.update_optimize_macros(earlier_flags, loc);
    }

    /// Without parentheses, commas and quotes. Adjacent strings are one word.
    fn pragma_words(&self, pragma: Token) -> Vec<String> {
        let pp = &*self.check.pp;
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

    fn pragma_pack(&mut self, arguments: &[&str], loc: Loc) {
        let (action, rest) = match arguments {
            [action @ ("push" | "pop"), rest @ ..] => (*action, rest),
            _ => ("", arguments),
        };
        let is_number = |word: &&&str| word.starts_with(|first: char| first.is_ascii_digit());
        let label = rest.iter().find(|word| !is_number(word)).map(|word| self.check.pp.names.intern(word));
        let align = rest.iter().find(is_number).map(|word| {
            number::read(word.as_bytes(), self.check.unit.types.layout, false).map_or(3, |number| number.bits)
        });
        if align.is_some_and(|align| !matches!(align, 0 | 1 | 2 | 4 | 8 | 16)) || action.is_empty() && label.is_some() {
            return self.check.warn(Warning::Pragmas, loc, "malformed '#pragma pack', ignored");
        }
        let (pragmas, default) = (&mut self.check.pragmas, self.check.options.pack_struct);
        let requested = align.map(|align| (align > 0).then_some(align as u32));
        match action {
            "push" => {
                pragmas.pack_stack.push((label, pragmas.pack));
                pragmas.pack = requested.unwrap_or(pragmas.pack);
            }
            "pop" => {
                let labelled = label.and_then(|_| pragmas.pack_stack.iter().rposition(|entry| entry.0 == label));
                let Some(position) = labelled.or(pragmas.pack_stack.len().checked_sub(1)) else {
                    return self.check.warn(
                        Warning::Pragmas,
                        loc,
                        "'#pragma pack (pop)' encountered without matching push",
                    );
                };
                pragmas.pack = pragmas.pack_stack[position].1;
                pragmas.pack_stack.truncate(position);
            }
            _ => pragmas.pack = requested.unwrap_or(default),
        }
    }
}
