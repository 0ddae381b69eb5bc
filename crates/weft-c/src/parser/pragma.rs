//! The pragmas that concern the compiler and not the preprocessor. Each takes effect as the parser meets it.

use weft_base::Loc;
use weft_pp::{Token, TokenKind, Warning};

use super::attribute_names;
use super::state::Parser;
use crate::literal::number;

impl Parser<'_> {
    #[cold]
    pub fn pragma(&mut self, pragma: Token) {
        let pp = &*self.check.pp;
        let tokens = pp
            .pragma(pragma)
            .iter()
            .filter(|token| !matches!(token.kind, TokenKind::LParen | TokenKind::RParen | TokenKind::Comma));
        let words: Vec<String> = tokens
            .map(|&token| {
                token
                    .kind
                    .punctuator()
                    .map_or_else(|| String::from_utf8_lossy(pp.spelling(token)).into_owned(), str::to_owned)
            })
            .collect();
        let words: Vec<&str> = words.iter().map(|word| word.trim_matches('"')).collect();
        let (check, loc) = (&mut self.check, pragma.loc);
        match words[..] {
            ["pack", ref arguments @ ..] => self.pragma_pack(arguments, loc),
            ["weak", name] => check.pragmas.weak.push((check.pp.names.intern(name), None, loc)),
            ["weak", name, "=", target] => {
                check.pragmas.weak.push((check.pp.names.intern(name), Some(check.pp.names.intern(target)), loc))
            }
            ["redefine_extname", old, new] => {
                let old = check.pp.names.intern(old);
                check.pragmas.renamed.entry(old).or_insert_with(|| new.to_owned());
                check.apply_renaming(old);
            }
            ["GCC", "visibility", "push", name] if let Some(visibility) = attribute_names::visibility(name) => {
                check.pragmas.visibility.push(visibility);
            }
            ["GCC", "visibility", "pop"] if check.pragmas.visibility.pop().is_some() => {}
            ["GCC", "target", ref features @ ..] => {
                let earlier = check.pragmas.options.target.as_deref().into_iter();
                check.pragmas.options.target =
                    Some(earlier.chain(features.iter().copied()).collect::<Vec<_>>().join(","));
            }
            ["GCC", "optimize", ref options @ ..] => {
                check.pragmas.options.flags |= attribute_names::optimize_flags(&options.join(","))
            }
            ["GCC", "push_options"] => check.pragmas.saved_options.push(check.pragmas.options.clone()),
            ["GCC", "pop_options"] if let Some(saved) = check.pragmas.saved_options.pop() => {
                check.pragmas.options = saved
            }
            ["GCC", "reset_options"] => check.pragmas.options = Default::default(),
            ["GCC", "unroll" | "ivdep", ..]
            | ["STDC", "FLOAT_CONST_DECIMAL64", "OFF" | "DEFAULT"]
            | ["scalar_storage_order", "default" | "little", ..] => {}
            ["scalar_storage_order", ..] => check.error(loc, "'#pragma scalar_storage_order' is not supported"),
            ["weak" | "redefine_extname", ..] | ["GCC", "visibility" | "pop_options", ..] => {
                check.warn(
                    Warning::Pragmas,
                    loc,
                    format!("malformed or unmatched '#pragma {}', ignored", words.join(" ")),
                );
            }
            _ => check.warn(
                Warning::UnknownPragmas,
                loc,
                format!("ignoring '#pragma {}'", words[..words.len().min(2)].join(" ")),
            ),
        }
    }

    fn pragma_pack(&mut self, arguments: &[&str], loc: Loc) {
        let (action, rest) = match arguments {
            [action @ ("push" | "pop"), rest @ ..] => (*action, rest),
            _ => ("", arguments),
        };
        let is_number = |word: &&&str| word.starts_with(|first: char| first.is_ascii_digit());
        let label = rest.iter().find(|word| !is_number(word)).map(|word| self.check.pp.names.intern(word));
        let align = rest
            .iter()
            .find(is_number)
            .map(|word| number::read(word.as_bytes(), false).map_or(3, |number| number.bits));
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
