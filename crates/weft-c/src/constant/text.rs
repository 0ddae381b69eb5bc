//! Calls of the string, memory and character functions on constants, which GCC lets stand in constant expressions.
//!
//! A call that would read past the end of its object is left for run time.

use std::borrow::Cow;

use super::evaluate::Constants;
use crate::tree::ExprId;

/// What a call comes to.
pub enum Answer {
    Number(i128),
    /// An offset from the first argument; None for a null pointer.
    Position(Option<usize>),
}

/// At most `limit` bytes of a string, with its terminator if that comes sooner.
fn bounded_string<'a>(constants: &Constants<'a>, pointer: ExprId, limit: usize) -> Option<Cow<'a, [u8]>> {
    let bytes = constants.bytes_at(pointer)?;
    let end = bytes.iter().take(limit).position(|&byte| byte == 0).map_or(limit, |zero| zero + 1);
    prefix(bytes, end)
}

/// The answer of the function `name`, if the arguments are constants.
pub fn call(constants: &Constants<'_>, name: &str, arguments: &[ExprId]) -> Option<Answer> {
    use Answer::{Number, Position};
    let number = |id| constants.body.bits_of(id).map(|bits| bits as usize);
    let memory = |pointer, size| prefix(constants.bytes_at(pointer)?, number(size)?);
    let terminated = |pointer| bounded_string(constants, pointer, usize::MAX);
    let string = |pointer| {
        let bytes = terminated(pointer)?;
        let length = bytes.len() - 1;
        prefix(bytes, length)
    };

    let order =
        |a, b, limit| Some(bounded_string(constants, a, limit)?.cmp(&bounded_string(constants, b, limit)?) as i128);
    // How other strings compare depends on the locale.
    let if_equal = |order: i128| if order == 0 { Some(0) } else { None };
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
            Position(if offset < string(text)?.len() { Some(offset) } else { None })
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

/// The first `length` bytes, if there are so many.
fn prefix(bytes: Cow<'_, [u8]>, length: usize) -> Option<Cow<'_, [u8]>> {
    match bytes {
        Cow::Borrowed(bytes) => bytes.get(..length).map(Cow::Borrowed),
        Cow::Owned(bytes) => bytes.get(..length).map(|bytes| Cow::Owned(bytes.to_vec())),
    }
}
