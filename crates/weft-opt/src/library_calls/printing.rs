//! The functions that print, where there is nothing to format or to measure.
//!
//! ```text
//! sprintf(d, "abc")            =>   memcpy(d, "abc", 4), 3
//! (void)sprintf(d, "%s", s)    =>   strcpy(d, s)
//! (void)fputs("abc", f)        =>   fwrite("abc", 1, 3, f)
//! ```

use super::planner::Planner;
use super::rewrite::{Call, Effect, Outcome, Rewrite};
use weft_ir::{Computation, Type, Value};

/// The functions count their output in an `int`, and some refuse a greater size.
const GREATEST_SIZE: u64 = i32::MAX as u64;

pub fn plan(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    use Computation::*;
    match (call.function, &call.arguments[..]) {
        (Sprintf | Vsprintf, &[destination, format, ref operands @ ..]) => {
            let source = printed_string(planner, call.function, format, operands)?;
            match planner.length(source) {
                Some(length) => Some(copy_and_count(planner, destination, source, length)),
                None if call.is_result_used => None,
                None => planner.call(Strcpy, &[destination, source]),
            }
        }
        (Snprintf | Vsnprintf, &[destination, size, format, ref operands @ ..]) => {
            let size = planner.number(size).filter(|&size| size <= GREATEST_SIZE)?;
            let source = printed_string(planner, call.function, format, operands)?;
            let length = planner.length(source).filter(|&length| length < size)?;
            Some(copy_and_count(planner, destination, source, length))
        }
        (Fputs, &[string, stream]) if !call.is_result_used => put_string(planner, string, stream),
        _ => None,
    }
}

/// The string that is all the output of a format. `function` is a plain one, and `operands` follow its format.
pub fn printed_string(
    planner: &Planner<'_>,
    function: Computation,
    format: Value,
    operands: &[Value],
) -> Option<Value> {
    let text = planner.text(format)?;
    if !text.contains(&b'%') {
        return Some(format);
    }

    let takes_list = matches!(function, Computation::Vsprintf | Computation::Vsnprintf);
    match operands {
        &[string] if text == b"%s" && !takes_list && planner.func.ty(string) == Type::PTR => Some(string),
        _ => None,
    }
}

fn copy_and_count(planner: &mut Planner<'_>, destination: Value, source: Value, length: u64) -> Rewrite {
    let effect = Effect::Copy { destination, source, bytes: length + 1, zeros: 0 };
    let count = planner.func.constant(Type::I32, length.into());
    Rewrite::Inline { effect, result: Outcome::Value(count) }
}

fn put_string(planner: &mut Planner<'_>, string: Value, stream: Value) -> Option<Rewrite> {
    let length = planner.length(string)?;
    if length == 0 {
        return Some(Rewrite::giving(Outcome::Unused));
    }
    if let Some(&[only]) = planner.text(string).as_deref() {
        let character = planner.func.int(Type::I32, only.into());
        return planner.call(Computation::Fputc, &[character, stream]);
    }

    // Two more arguments take more code.
    if planner.favours_size {
        return None;
    }
    let item_size = planner.size(1);
    let items = planner.size(length);
    planner.call(Computation::Fwrite, &[string, item_size, items, stream])
}
