//! The fortified functions, which are told the *room* at their destination and stop the program rather than overrun it.
//! One becomes the plain function where its check cannot fail.
//!
//! ```text
//! __memcpy_chk(d, s, c ? 4 : 8, 16)        =>   memcpy(d, s, c ? 4 : 8)
//! __strcpy_chk(d, c ? "a" : "bcd", 4)      =>   strcpy(d, c ? "a" : "bcd")
//! __snprintf_chk(d, 8, 0, 8, "%d", n)      =>   snprintf(d, 8, "%d", n)
//! ```
//!
//! Only constants count as proof. A range may rest on a promise that the faulty program breaks.

use super::planner::Planner;
use super::printing::printed_string;
use super::rewrite::{Call, Effect, Outcome, Rewrite};
use weft_ir::{Computation, Op, Value};

/// The room in an object of unknown size.
const UNKNOWN: u64 = u64::MAX;

pub fn plan(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    use Computation::*;
    match (call.function, &call.arguments[..]) {
        (MemcpyChk | MempcpyChk | MemmoveChk | MemsetChk, &[destination, source, length, room])
            if fits(planner, length, room) =>
        {
            let op = match call.function {
                MemsetChk => Op::MemSet,
                MemmoveChk => Op::MemMove,
                _ => Op::MemCopy,
            };
            let result = match call.function {
                MempcpyChk => Outcome::Advanced { pointer: destination, bytes: length },
                _ => Outcome::Value(destination),
            };
            Some(Rewrite::Inline { effect: Effect::Block { op, destination, source, length }, result })
        }
        (StrcpyChk | StpcpyChk, &[destination, source, room]) if string_fits(planner, Some(source), room) => {
            let plain = if call.function == StrcpyChk { Strcpy } else { Stpcpy };
            planner.call(plain, &[destination, source])
        }
        (StrncpyChk | StpncpyChk, &[destination, source, size, room]) if fits(planner, size, room) => {
            let plain = if call.function == StrncpyChk { Strncpy } else { Stpncpy };
            planner.call(plain, &[destination, source, size])
        }
        (SprintfChk | VsprintfChk, &[destination, flag, room, format, ref operands @ ..]) => {
            let plain = if call.function == SprintfChk { Sprintf } else { Vsprintf };
            let output = printed_string(planner, plain, format, operands);
            if checks_format(planner, flag, format) || !string_fits(planner, output, room) {
                return None;
            }
            planner.call(plain, &[&[destination, format], operands].concat())
        }
        (SnprintfChk | VsnprintfChk, &[destination, size, flag, room, format, ref operands @ ..]) => {
            if checks_format(planner, flag, format) || !fits(planner, size, room) {
                return None;
            }
            let plain = if call.function == SnprintfChk { Snprintf } else { Vsnprintf };
            planner.call(plain, &[&[destination, size, format], operands].concat())
        }
        _ => None,
    }
}

fn fits(planner: &Planner<'_>, bytes: Value, room: Value) -> bool {
    match planner.number(room) {
        Some(UNKNOWN) => true,
        Some(room) => planner.greatest(bytes).is_some_and(|bytes| bytes <= room),
        None => bytes == room,
    }
}

/// With its zero. `string` is none for output that is not known.
fn string_fits(planner: &Planner<'_>, string: Option<Value>, room: Value) -> bool {
    let Some(room) = planner.number(room) else { return false };
    let length = string.and_then(|string| planner.greatest_length(string));
    room == UNKNOWN || length.is_some_and(|length| length < room)
}

/// A flag other than zero also has the library refuse `%n` in a writable format, and gaps among numbered arguments.
fn checks_format(planner: &Planner<'_>, flag: Value, format: Value) -> bool {
    let is_harmless = planner.text(format).is_some_and(|text| text == b"%s" || !text.contains(&b'%'));
    planner.number(flag) != Some(0) && !is_harmless
}
