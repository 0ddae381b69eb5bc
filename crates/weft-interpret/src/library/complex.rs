//! libgcc's products and quotients of complex numbers, with the infinities that Annex G of the C standard asks for.

use smallvec::smallvec;
use weft_ir::{Instruction, Op, Type, evaluate, float_from_f64, is_nan};

use super::given::Given;
use crate::bits::{Bits, Values};
use crate::stop::Reason;

/// The bits of the real part and of the imaginary part.
type Complex = [u128; 2];

/// Arithmetic on the floats of one type.
#[derive(Clone, Copy)]
struct Floats(Type);

pub fn call(name: &str, given: Given<'_>, results: &[Type]) -> Result<Option<Values>, Reason> {
    let floats = Floats(match name {
        "__mulsc3" | "__divsc3" => Type::F32,
        "__muldc3" | "__divdc3" => Type::F64,
        "__mulxc3" | "__divxc3" => Type::F80,
        _ => return Ok(None),
    });
    // A NaN's open bits make no difference here.
    let part = |index| {
        let bits = given.get(index)?.bits;
        if bits.is_definite(floats.0) { Ok(bits.value) } else { Err(Reason::Unspecified) }
    };
    let left = [part(0)?, part(1)?];
    let right = [part(2)?, part(3)?];
    let operation = if name.starts_with("__mul") { Floats::product } else { Floats::quotient };
    let [real, imaginary] = operation(floats, left, right);
    Ok(Some(match results {
        // Two `float`s share a register.
        [_] if floats.0 == Type::F32 => smallvec![Bits::fixed(imaginary << 32 | real)],
        _ => smallvec![Bits::fixed(real), Bits::fixed(imaginary)],
    }))
}

impl Floats {
    fn apply(self, op: Op, x: u128, y: u128) -> u128 {
        let instruction = Instruction::new(op, if op.is_test() { Type::I1 } else { self.0 });
        evaluate(instruction, self.0, &[x, y]).value().expect("float arithmetic has a value")
    }

    fn magnitude(self, x: u128) -> u128 {
        x & !self.0.sign_bit()
    }

    fn infinity(self) -> u128 {
        float_from_f64(self.0, f64::INFINITY)
    }

    fn is_infinite(self, z: Complex) -> bool {
        z.iter().any(|&part| self.magnitude(part) == self.infinity())
    }

    fn is_lost(self, z: Complex) -> bool {
        z.iter().all(|&part| is_nan(self.0, part))
    }

    /// An infinite number as ones and zeros that point its way. Any other is kept, with zeros for NaNs.
    fn direction(self, z: Complex) -> Complex {
        z.map(|part| match part & self.0.sign_bit() {
            sign if self.magnitude(part) == self.infinity() => sign | float_from_f64(self.0, 1.0),
            sign if self.is_infinite(z) || is_nan(self.0, part) => sign,
            _ => part,
        })
    }

    fn scaled(self, z: Complex, factor: u128) -> Complex {
        z.map(|part| self.apply(Op::FMul, part, factor))
    }

    fn plain_product(self, [a, b]: Complex, [c, d]: Complex) -> Complex {
        let times = |x, y| self.apply(Op::FMul, x, y);
        [self.apply(Op::FSub, times(a, c), times(b, d)), self.apply(Op::FAdd, times(a, d), times(b, c))]
    }

    fn product(self, left: Complex, right: Complex) -> Complex {
        let plain = self.plain_product(left, right);
        let overflows = right.iter().any(|&part| self.is_infinite(self.scaled(left, part)));
        if self.is_lost(plain) && (overflows || self.is_infinite(left) || self.is_infinite(right)) {
            return self.scaled(self.plain_product(self.direction(left), self.direction(right)), self.infinity());
        }
        plain
    }

    /// Smith's method, which avoids squaring the divisor.
    fn plain_quotient(self, [a, b]: Complex, [c, d]: Complex) -> Complex {
        let [add, sub, mul, div] = [Op::FAdd, Op::FSub, Op::FMul, Op::FDiv].map(|op| move |x, y| self.apply(op, x, y));
        if self.apply(Op::FLt, self.magnitude(c), self.magnitude(d)) != 0 {
            let ratio = div(c, d);
            [add(mul(a, ratio), b), sub(mul(b, ratio), a)].map(|part| div(part, add(mul(c, ratio), d)))
        } else {
            let ratio = div(d, c);
            [add(mul(b, ratio), a), sub(b, mul(a, ratio))].map(|part| div(part, add(mul(d, ratio), c)))
        }
    }

    fn quotient(self, left: Complex, right: Complex) -> Complex {
        let plain = self.plain_quotient(left, right);
        let is_finite = |z: Complex| !self.is_infinite(z) && !z.iter().any(|&part| is_nan(self.0, part));
        let [c, d] = self.direction(right);
        let way = self.plain_product(self.direction(left), [c, d ^ self.0.sign_bit()]);
        if !self.is_lost(plain) {
            plain
        } else if right.iter().all(|&part| self.magnitude(part) == 0) {
            self.scaled(left, right[0] | self.infinity())
        } else if self.is_infinite(left) && is_finite(right) {
            self.scaled(way, self.infinity())
        } else if self.is_infinite(right) && is_finite(left) {
            self.scaled(way, 0)
        } else {
            plain
        }
    }
}
