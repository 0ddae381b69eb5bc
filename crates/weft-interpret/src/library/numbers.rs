//! Arithmetic: the functions of `<math.h>` whose results are exact, and a few of `<stdlib.h>`.

use std::num::{IntErrorKind, ParseIntError};

use weft_ir::{float_from_f64, float_to_f64};

use super::given::{Answer, Given, integer};
use crate::bits::Bits;
use crate::machine::Interpreter;
use crate::stop::Reason;

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    match name {
        "abs" | "labs" | "llabs" => Ok(Some(integer(given.get(0)?.ty.signed(given.number(0)?.into()).abs() as i64))),
        "atoi" | "atol" | "atoll" => decimal(interpreter, given),
        // What glibc's headers make of those.
        "strtol" | "strtoll" if given.pointer(1)?.is_null() && given.number(2)? == 10 => decimal(interpreter, given),
        _ => exact_function(name.strip_suffix('f').unwrap_or(name), given),
    }
}

fn decimal(interpreter: &mut Interpreter<'_>, given: Given<'_>) -> Answer {
    let text = interpreter.memory.read_string(given.pointer(0)?, u64::MAX)?;
    let text = String::from_utf8_lossy(text.trim_ascii_start());
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
    let number = text[..text.len() - rest.len()].parse().unwrap_or_else(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => i64::MAX,
        IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    });
    Ok(Some(integer(number)))
}

/// Of `float` or `double`.
fn exact_function(name: &str, given: Given<'_>) -> Answer {
    let operand = |index| Ok::<f64, Reason>(float_to_f64(given.get(index)?.ty, given.number(index)?.into()));
    let result = match name {
        "fabs" => operand(0)?.abs(),
        "floor" => operand(0)?.floor(),
        "ceil" => operand(0)?.ceil(),
        "trunc" => operand(0)?.trunc(),
        "round" => operand(0)?.round(),
        "rint" | "nearbyint" | "roundeven" => operand(0)?.round_ties_even(),
        // Rounding the root of a `float` twice does no harm.
        "sqrt" => operand(0)?.sqrt(),
        // A sum of `float`s would be rounded twice.
        "fma" if given.get(0)?.ty == weft_ir::Type::F64 => operand(0)?.mul_add(operand(1)?, operand(2)?),
        "fmin" => operand(0)?.min(operand(1)?),
        "fmax" => operand(0)?.max(operand(1)?),
        "copysign" => operand(0)?.copysign(operand(1)?),
        _ => return Ok(None),
    };
    Ok(Some(Bits::fixed(float_from_f64(given.get(0)?.ty, result))))
}
