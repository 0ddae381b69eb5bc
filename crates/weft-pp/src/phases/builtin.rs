//! The macros whose expansion is computed.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::escapes::quote;
use crate::macros::Builtin;
use crate::preprocessor::Preprocessor;
use crate::search::as_path;
use crate::source_map::FileId;
use crate::token::{Token, TokenKind};
use crate::warnings::Warning;

/// The attributes of C23, and what `__has_c_attribute` says of each.
const STANDARD_ATTRIBUTES: &[(&str, u32)] = &[
    ("deprecated", 201_904),
    ("fallthrough", 201_904),
    ("maybe_unused", 201_904),
    ("nodiscard", 202_003),
    ("noreturn", 202_202),
    ("_Noreturn", 202_202),
    ("reproducible", 202_207),
    ("unsequenced", 202_207),
];

/// The date of the wording that defines an attribute, if the standard has it.
pub fn standard_attribute_version(name: &str) -> Option<u32> {
    STANDARD_ATTRIBUTES.iter().find(|row| row.0 == name).map(|row| row.1)
}

impl Preprocessor {
    /// Pushes the expansion. False if the name is to stay as it is.
    pub(crate) fn call_builtin(&mut self, builtin: Builtin, name: Token) -> bool {
        let number = match builtin {
            Builtin::Pragma => return self.pragma_operator(name),
            Builtin::Line => self.sources.position(name.loc).map_or(0, |position| position.line),
            Builtin::Counter => {
                self.counter += 1;
                self.counter - 1
            }
            Builtin::IncludeLevel => self.includers.len() as u32,
            Builtin::HasInclude | Builtin::HasIncludeNext | Builtin::HasEmbed if !self.lexer.in_directive => {
                self.diagnostics
                    .error(name.loc, format!("\"{}\" used outside of preprocessing directive", self.show(name)));
                return false;
            }
            Builtin::HasInclude
            | Builtin::HasIncludeNext
            | Builtin::HasEmbed
            | Builtin::HasFunction
            | Builtin::HasAttribute
            | Builtin::HasStandardAttribute => self.answer_query(builtin, name),
            Builtin::File
            | Builtin::FileName
            | Builtin::BaseFile
            | Builtin::Date
            | Builtin::Time
            | Builtin::Timestamp => {
                let text = quote(&self.builtin_text(builtin, name));
                let token = self.make_token(TokenKind::String, &text, name.loc);
                self.pending.push(token);
                return true;
            }
        };
        let token = self.make_token(TokenKind::Number, number.to_string().as_bytes(), name.loc);
        self.pending.push(token);
        true
    }

    fn builtin_text(&mut self, builtin: Builtin, name: Token) -> Vec<u8> {
        let file = self.sources.file_name(self.segment().file);
        match builtin {
            Builtin::File => return self.options.prefix_map.apply(file),
            Builtin::BaseFile => return self.options.prefix_map.apply(self.sources.file_name(FileId(0))),
            Builtin::FileName => return file.rsplit(|&byte| byte == b'/').next().unwrap_or(file).to_vec(),
            _ => {}
        }
        let message = format!("macro \"{}\" might prevent reproducible builds", self.show(name));
        self.diagnostics.warn(Warning::DateTime, name.loc, message);
        let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        let now = *self.options.source_date.get_or_insert_with(|| seconds(SystemTime::now()));
        let moment = match builtin {
            Builtin::Timestamp => {
                let modified =
                    as_path(self.sources.file_name(self.file.found.name)).metadata().and_then(|file| file.modified());
                modified.map_or(now, |time| seconds(time).min(now))
            }
            _ => now,
        };
        let (year, month, day) = calendar_date(moment / 86_400);
        let time = format!("{:02}:{:02}:{:02}", moment / 3600 % 24, moment / 60 % 60, moment % 60);
        let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(moment / 86_400 % 7) as usize];
        match builtin {
            Builtin::Date => format!("{month} {day:2} {year}"),
            Builtin::Time => time,
            _ => format!("{weekday} {month} {day:2} {time} {year}"),
        }
        .into_bytes()
    }

    /// Reads the operand of a `__has_` macro, parentheses and all.
    fn answer_query(&mut self, builtin: Builtin, name: Token) -> u32 {
        if !self.takes_parenthesis() {
            self.diagnostics.error(name.loc, format!("missing '(' after \"{}\"", self.show(name)));
            return 0;
        }
        self.calls.depth += 1;
        let answer = match builtin {
            _ if !self.within_limits() => None,
            Builtin::HasEmbed => self.has_embed(),
            Builtin::HasInclude | Builtin::HasIncludeNext => self.header_name().and_then(|(header, angled, _)| {
                let found = self.find_header(&header, angled, builtin == Builtin::HasIncludeNext);
                self.operand_tokens()?.is_empty().then_some(u32::from(!matches!(found, Ok(None))))
            }),
            _ => self.operand_tokens().and_then(|tokens| self.has_feature(builtin, &tokens)),
        };
        self.calls.depth -= 1;
        answer.unwrap_or_else(|| {
            self.diagnostics.error(name.loc, format!("invalid operand of \"{}\"", self.show(name)));
            0
        })
    }

    /// The expanded tokens up to the `)` that closes an operand.
    pub(crate) fn operand_tokens(&mut self) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0_usize;
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::RParen if depth == 0 => return Some(tokens),
                TokenKind::RParen => depth -= 1,
                TokenKind::LParen => depth += 1,
                TokenKind::End | TokenKind::Eof => {
                    self.put_back_end(token);
                    return None;
                }
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// One that stands for an optional instruction counts only while its feature is enabled.
    fn has_builtin(&self, name: &str) -> bool {
        let target = self.options.target;
        let needed = target.intrinsics.find(name).map(|intrinsic| intrinsic.features()).unwrap_or_default();
        let mut macros = target.processors.members(needed).filter_map(|feature| feature.macro_name);
        let is_defined = |text| self.names.find(text).is_some_and(|name| self.macros.is_defined(name));
        (self.host.has_builtin)(target, name) && macros.all(is_defined)
    }

    fn has_feature(&self, builtin: Builtin, operand: &[Token]) -> Option<u32> {
        let (&last, scope) = operand.split_last()?;
        let name = self.names.get(last.ident()?);
        if builtin == Builtin::HasFunction {
            return scope.is_empty().then(|| self.has_builtin(name).into());
        }
        let name = without_underscores(name);
        let is_gnu = u32::from((self.host.has_attribute)(self.options.target, name));
        let standard = standard_attribute_version(name);
        match scope {
            [] if builtin == Builtin::HasStandardAttribute => Some(standard.unwrap_or(0)),
            [] => Some(standard.filter(|_| !name.ends_with("oreturn")).unwrap_or(is_gnu)),
            [scope, colons @ ..] if colons.iter().flat_map(|&colon| self.spelling(colon)).eq(b"::") => {
                Some(if without_underscores(self.word(*scope)) == "gnu" { is_gnu } else { 0 })
            }
            _ => None,
        }
    }
}

pub(super) fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// The year, the month and the day of the month, so many days after 1 January 1970.
fn calendar_date(mut days: u64) -> (u64, &'static str, u64) {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let mut year = 1970 + days / DAYS_IN_400_YEARS * 400;
    days %= DAYS_IN_400_YEARS;
    loop {
        let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        for (month, length) in
            MONTHS.into_iter().zip([31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
        {
            if days < length {
                return (year, month, days + 1);
            }
            days -= length;
        }
        year += 1;
    }
}
