//! Arithmetic: the functions of `<math.h>` whose results are exact, a few of `<stdlib.h>`, and libgcc's complex numbers.

use smallvec::smallvec;
use weft_ir::{Instruction, Op, Type, evaluate, float_from_f64, float_to_f64, is_nan};

use super::call::{Answer, Given, integer};
use crate::bits::{Bits, Values};
use crate::machine::Interpreter;
use crate::stop::Reason;

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    match name {
        "abs" | "labs" | "llabs" => Ok(Some(integer(given.get(0)?.ty.signed(given.number(0)?.into()).abs() as i64))),
        "atoi" | "atol" | "atoll" => {
            let text = interpreter.memory.read_string(given.pointer(0)?, u64::MAX)?;
            let text = String::from_utf8_lossy(text.trim_ascii_start());
            let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
            let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
            Ok(Some(integer(text[..text.len() - rest.len()].parse().unwrap_or(0))))
        }
        _ => exact_function(name.strip_suffix('f').unwrap_or(name), given),
    }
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
        "rint" | "nearbyint" => operand(0)?.round_ties_even(),
        // Rounding the root of a `float` twice does no harm.
        "sqrt" => operand(0)?.sqrt(),
        "fmin" => operand(0)?.min(operand(1)?),
        "fmax" => operand(0)?.max(operand(1)?),
        "copysign" => operand(0)?.copysign(operand(1)?),
        _ => return Ok(None),
    };
    Ok(Some(Bits::fixed(float_from_f64(given.get(0)?.ty, result))))
}

/// The product or the quotient of `a + bi` and `c + di`.
pub fn complex(name: &str, given: Given<'_>, results: &[Type]) -> Result<Option<Values>, Reason> {
    let ty = match name {
        "__mulsc3" | "__divsc3" => Type::F32,
        "__muldc3" | "__divdc3" => Type::F64,
        "__mulxc3" | "__divxc3" => Type::F80,
        _ => return Ok(None),
    };
    let part = |index| given.get(index)?.bits.known().ok_or(Reason::Unspecified);
    let [a, b, c, d] = [part(0)?, part(1)?, part(2)?, part(3)?];
    let apply = |op: Op, x, y| {
        let instruction = Instruction::new(op, if op.is_test() { Type::I1 } else { ty });
        evaluate(instruction, ty, &[x, y]).value().expect("float arithmetic has a value")
    };
    let [add, sub, mul, div] = [Op::FAdd, Op::FSub, Op::FMul, Op::FDiv].map(|op| move |x, y| apply(op, x, y));
    let [real, imaginary] = if name.starts_with("__mul") {
        [sub(mul(a, c), mul(b, d)), add(mul(a, d), mul(b, c))]
    } else if apply(Op::FLt, c & !ty.sign_bit(), d & !ty.sign_bit()) != 0 {
        // Smith's method, which avoids squaring the divisor.
        let ratio = div(c, d);
        [add(mul(a, ratio), b), sub(mul(b, ratio), a)].map(|it| div(it, add(mul(c, ratio), d)))
    } else {
        let ratio = div(d, c);
        [add(mul(b, ratio), a), sub(b, mul(a, ratio))].map(|it| div(it, add(mul(d, ratio), c)))
    };
    if is_nan(ty, real) && is_nan(ty, imaginary) {
        return Err(Reason::unsupported(format!("'{name}' with an infinite result")));
    }
    Ok(Some(match results {
        // Two `float`s share a register.
        [_] if ty == Type::F32 => smallvec![Bits::fixed(imaginary << 32 | real)],
        _ => smallvec![Bits::fixed(real), Bits::fixed(imaginary)],
    }))
}
