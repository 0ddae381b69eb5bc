//! The functions that copy and append strings.
//!
//! ```text
//! stpcpy(d, "abc")       =>   memcpy(d, "abc", 4), d + 3
//! strncpy(d, "abc", 8)   =>   memcpy(d, "abc", 4), memset(d + 4, 0, 4), d
//! strcat(d, "abc")       =>   memcpy(d + strlen(d), "abc", 4), d
//! (void)stpcpy(d, s)     =>   strcpy(d, s)
//! ```

use super::planner::Planner;
use super::rewrite::{Call, Effect, Outcome, Rewrite};
use weft_ir::{Computation, Value};

pub fn plan(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    use Computation::*;
    match (call.function, &call.arguments[..]) {
        (Strcpy | Stpcpy, &[destination, source]) => {
            let length = planner.length(source)?;
            let result = planner.advanced(destination, if call.function == Stpcpy { length } else { 0 });
            Some(Rewrite::Inline { effect: Effect::Copy { destination, source, bytes: length + 1, zeros: 0 }, result })
        }
        (Strncpy | Stpncpy, &[destination, source, size]) => {
            let size = planner.number(size)?;
            let length = if size == 0 { 0 } else { planner.length(source)? };
            let bytes = size.min(length + 1);
            let result = planner.advanced(destination, if call.function == Stpncpy { length.min(size) } else { 0 });
            Some(Rewrite::Inline { effect: Effect::Copy { destination, source, bytes, zeros: size - bytes }, result })
        }
        // These write nothing new, so there is nothing to check either.
        (Strcat | Strncat | StrcatChk | StrncatChk, &[destination, source, ..]) if planner.is_empty(source) => {
            Some(Rewrite::value(destination))
        }
        (Strncat | StrncatChk, &[destination, _, limit, ..]) if planner.number(limit) == Some(0) => {
            Some(Rewrite::value(destination))
        }
        (Strcat, &[destination, source]) if !planner.favours_size => {
            let bytes = planner.length(source)? + 1;
            let measure = planner.library.symbol_for(StringLength)?;
            let effect = Effect::Append { destination, source, bytes, measure };
            Some(Rewrite::Inline { effect, result: Outcome::Value(destination) })
        }
        (Strncat, &[destination, source, limit]) if is_within(planner, source, limit) => {
            planner.call(Strcat, &[destination, source])
        }
        (StrncatChk, &[destination, source, limit, room]) if is_within(planner, source, limit) => {
            planner.call(StrcatChk, &[destination, source, room])
        }
        _ => None,
    }
}

/// A function that returns the end of its copy becomes the commoner one that returns the start, if nobody looks.
pub fn plan_without_end(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    let function = returning_start(call.function)?;
    if call.is_result_used { None } else { planner.call(function, &call.arguments) }
}

pub fn returning_start(function: Computation) -> Option<Computation> {
    use Computation::*;
    match function {
        Stpcpy => Some(Strcpy),
        Stpncpy => Some(Strncpy),
        StpcpyChk => Some(StrcpyChk),
        StpncpyChk => Some(StrncpyChk),
        MempcpyChk => Some(MemcpyChk),
        _ => None,
    }
}

fn is_within(planner: &Planner<'_>, string: Value, limit: Value) -> bool {
    let Some(limit) = planner.number(limit) else { return false };
    planner.greatest_length(string).is_some_and(|length| length <= limit)
}
