//! The functions that measure, compare and search.
//!
//! ```text
//! strlen(c ? "on" : "no")   =>   2                  strchr(s, 0)      =>   s + strlen(s)
//! strlen("text" + i)        =>   4 - i              strstr(s, "x")    =>   strchr(s, 'x')
//! strcmp(s, "")             =>   *s - 0             strcspn(s, "")    =>   strlen(s)
//! ```

use super::planner::Planner;
use super::rewrite::{Call, Outcome, Rewrite};
use crate::constant_strings::{Extent, Suffix, constant_bytes, constant_suffix};
use weft_ir::{Computation, Type, Value};

pub fn plan(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    use Computation::*;
    match (call.function, &call.arguments[..]) {
        (StringLength, &[string]) => {
            let no_limit = planner.size(u64::MAX);
            length(planner, string, no_limit)
        }
        (Strnlen, &[string, limit]) => length(planner, string, limit),
        (StringOrder, &[left, right]) => string_order(planner, left, right),
        (BoundedStringOrder | BytesOrder, &[left, right, limit]) => match planner.number(limit)? {
            0 => Some(planner.constant(Type::I32, 0)),
            1 => Some(Rewrite::giving(Outcome::Difference { left, right })),
            _ if call.function == BoundedStringOrder => string_order(planner, left, right),
            _ => None,
        },
        (Memchr, &[bytes, wanted, limit]) => find_byte(planner, bytes, wanted, limit),
        (Strchr | Strrchr, &[string, wanted]) => find_character(planner, call.function, string, wanted),
        (Strstr, &[string, part]) => find_part(planner, string, part),
        (Strpbrk, &[string, set]) => find_any(planner, string, set),
        (Strspn | Strcspn, &[string, set]) => span(planner, call.function, string, set),
        _ => None,
    }
}

fn length(planner: &mut Planner<'_>, string: Value, limit: Value) -> Option<Rewrite> {
    if let Some(length) = planner.length(string) {
        let bytes = planner.size(length);
        let skipped = planner.size(0);
        return Some(Rewrite::giving(Outcome::Length { bytes, skipped, limit }));
    }

    let Suffix { bytes, skipped } = constant_suffix(planner.func, planner.symbols, string)?;
    let bytes = planner.size(bytes as u64);
    Some(Rewrite::giving(Outcome::Length { bytes, skipped, limit }))
}

/// The first bytes decide if one of them is a zero.
fn string_order(planner: &mut Planner<'_>, left: Value, right: Value) -> Option<Rewrite> {
    if left == right {
        Some(planner.constant(Type::I32, 0))
    } else if planner.is_empty(left) || planner.is_empty(right) {
        Some(Rewrite::giving(Outcome::Difference { left, right }))
    } else {
        None
    }
}

/// A pointer into `start`, or null.
fn found_at(planner: &mut Planner<'_>, start: Value, position: Option<usize>) -> Rewrite {
    match position {
        Some(position) => Rewrite::giving(planner.advanced(start, position as u64)),
        None => planner.constant(Type::PTR, 0),
    }
}

fn find_byte(planner: &mut Planner<'_>, start: Value, wanted: Value, limit: Value) -> Option<Rewrite> {
    let extent = Extent { most_bytes: planner.number(limit)?, stops_at_zero: false };
    let wanted = planner.number(wanted)? as u8;
    let bytes = constant_bytes(planner.func, planner.symbols, start, extent)?;
    Some(found_at(planner, start, bytes.iter().position(|&byte| byte == wanted)))
}

fn find_character(planner: &mut Planner<'_>, function: Computation, string: Value, wanted: Value) -> Option<Rewrite> {
    let wanted = planner.number(wanted)? as u8;
    if let Some(bytes) = constant_bytes(planner.func, planner.symbols, string, Extent::STRING) {
        let mut positions = (0..bytes.len()).filter(|&position| bytes[position] == wanted);
        let position = if function == Computation::Strchr { positions.next() } else { positions.next_back() };
        return Some(found_at(planner, string, position));
    }

    if wanted != 0 {
        return None;
    }
    let measure = planner.library.symbol_for(Computation::StringLength)?;
    Some(Rewrite::giving(Outcome::End { string, measure }))
}

fn find_part(planner: &mut Planner<'_>, string: Value, part: Value) -> Option<Rewrite> {
    let part = planner.text(part)?;
    if part.is_empty() {
        return Some(Rewrite::value(string));
    }
    let Some(text) = planner.text(string) else { return find_only(planner, string, &part) };
    Some(found_at(planner, string, text.windows(part.len()).position(|window| window == part)))
}

fn find_any(planner: &mut Planner<'_>, string: Value, set: Value) -> Option<Rewrite> {
    let set = planner.text(set)?;
    if set.is_empty() {
        return Some(found_at(planner, string, None));
    }
    let Some(text) = planner.text(string) else { return find_only(planner, string, &set) };
    Some(found_at(planner, string, text.iter().position(|byte| set.contains(byte))))
}

fn find_only(planner: &mut Planner<'_>, string: Value, wanted: &[u8]) -> Option<Rewrite> {
    let &[only] = wanted else { return None };
    let character = planner.func.int(Type::I32, only.into());
    planner.call(Computation::Strchr, &[string, character])
}

fn span(planner: &mut Planner<'_>, function: Computation, string: Value, set: Value) -> Option<Rewrite> {
    let counts_members = function == Computation::Strspn;
    if planner.is_empty(string) || counts_members && planner.is_empty(set) {
        return Some(planner.constant(Type::I64, 0));
    }
    if planner.is_empty(set) {
        return planner.call(Computation::StringLength, &[string]);
    }

    let set = planner.text(set)?;
    let length = planner.text(string)?.iter().take_while(|byte| set.contains(byte) == counts_members).count();
    Some(planner.constant(Type::I64, length as u64))
}
