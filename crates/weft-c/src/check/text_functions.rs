//! Calls of the string, memory and character functions on constants, which GCC lets stand in constant expressions.
//!
//! A call that would read past the end of its object is left for run time.

use std::borrow::Cow;

use weft_base::Loc;

use super::state::Checker;
use crate::tree::{ExprFlags, ExprId};
use crate::types::Type;

/// What a call comes to.
enum Answer {
    Number(i128),
    /// An offset from the first argument; None for a null pointer.
    Position(Option<usize>),
}

impl Checker<'_> {
    pub fn fold_text_function(&mut self, name: &str, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        Some(match self.text_answer(name, arguments)? {
            Answer::Number(number) => self.constant(number as u128, result, loc),
            Answer::Position(None) => {
                let null = self.constant(0, result, loc);
                self.expr_mut(null).flags |= ExprFlags::LOOSELY_CONSTANT;
                null
            }
            Answer::Position(Some(offset)) => {
                let bytes = self.unit.types.pointer(Type::CHAR);
                let start = self.convert(arguments[0], bytes);
                let offset = self.constant(offset as u128, Type::LONG, loc);
                let found = self.pointer_add(start, offset, false, loc);
                self.convert(found, result)
            }
        })
    }

    /// At most `limit` bytes of a string, with its terminator if that comes sooner.
    fn bounded_string(&self, pointer: ExprId, limit: usize) -> Option<Cow<'_, [u8]>> {
        let bytes = self.constant_bytes(pointer)?;
        let end = bytes.iter().take(limit).position(|&byte| byte == 0).map_or(limit, |zero| zero + 1);
        prefix(bytes, end)
    }

    fn text_answer(&self, name: &str, arguments: &[ExprId]) -> Option<Answer> {
        use Answer::{Number, Position};
        let number = |id| self.bits_of(id).map(|bits| bits as usize);
        let memory = |pointer, size| prefix(self.constant_bytes(pointer)?, number(size)?);
        let terminated = |pointer| self.bounded_string(pointer, usize::MAX);
        let string = |pointer| {
            let bytes = terminated(pointer)?;
            let length = bytes.len() - 1;
            prefix(bytes, length)
        };
        let order = |a, b, limit| Some(self.bounded_string(a, limit)?.cmp(&self.bounded_string(b, limit)?) as i128);
        // How other strings compare depends on the locale.
        let if_equal = |order: i128| (order == 0).then_some(0);
        let span = |text, set, is_in: bool| {
            let set = string(set)?;
            Some(string(text)?.iter().take_while(|byte| set.contains(byte) == is_in).count())
        };
        Some(match (name, arguments) {
            ("strlen", &[text]) => Number(string(text)?.len() as i128),
            ("strcmp", &[a, b]) => Number(order(a, b, usize::MAX)?),
            ("strncmp", &[a, b, limit]) => Number(order(a, b, number(limit)?)?),
            ("strcasecmp", &[a, b]) => Number(if_equal(order(a, b, usize::MAX)?)?),
            ("strncasecmp", &[a, b, limit]) => Number(if_equal(order(a, b, number(limit)?)?)?),
            ("memcmp" | "bcmp", &[a, b, size]) => Number(memory(a, size)?.cmp(&memory(b, size)?) as i128),
            ("strspn", &[text, set]) => Number(span(text, set, true)? as i128),
            ("strcspn", &[text, set]) => Number(span(text, set, false)? as i128),
            ("strpbrk", &[text, set]) => {
                let offset = span(text, set, false)?;
                Position((offset < string(text)?.len()).then_some(offset))
            }
            ("strchr" | "index", &[text, wanted]) => {
                let wanted = number(wanted)? as u8;
                Position(terminated(text)?.iter().position(|&byte| byte == wanted))
            }
            ("strrchr" | "rindex", &[text, wanted]) => {
                let wanted = number(wanted)? as u8;
                Position(terminated(text)?.iter().rposition(|&byte| byte == wanted))
            }
            ("memchr", &[bytes, wanted, size]) => {
                let wanted = number(wanted)? as u8;
                Position(memory(bytes, size)?.iter().position(|&byte| byte == wanted))
            }
            ("strstr", &[text, part]) => {
                let text = string(text)?;
                let part = string(part)?;
                Position((0..=text.len()).find(|&start| text[start..].starts_with(&part)))
            }
            ("isdigit", &[code]) => Number(u8::try_from(number(code)?).is_ok_and(|it| it.is_ascii_digit()).into()),
            ("isascii", &[code]) => Number((number(code)? < 128).into()),
            ("toascii", &[code]) => Number((number(code)? & 127) as i128),
            _ => return None,
        })
    }
}

/// The first `length` bytes, if there are so many.
fn prefix(bytes: Cow<'_, [u8]>, length: usize) -> Option<Cow<'_, [u8]>> {
    match bytes {
        Cow::Borrowed(bytes) => bytes.get(..length).map(Cow::Borrowed),
        Cow::Owned(bytes) => bytes.get(..length).map(|bytes| Cow::Owned(bytes.to_vec())),
    }
}
