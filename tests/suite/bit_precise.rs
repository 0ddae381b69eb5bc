//! Random operations on `_BitInt`, against exact arithmetic. Each is computed at run time and folded as a constant.

use std::fmt::Write;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use fastrand::Rng;
use libtest_mimic::{Failed, Trial};

use crate::bench::Bench;

const SEEDS: u64 = 4;
const CASES: usize = 100;

const WIDTHS: [usize; 16] = [7, 64, 100, 128, 129, 135, 191, 192, 193, 255, 256, 320, 575, 1024, 1100, 16500];

/// Each with its suffix, the bits of its significand, and the first power of two that it cannot hold.
const FLOATS: [(&str, &str, usize, usize); 4] = [
    ("float", "f", 24, 128),
    ("double", "", 53, 1024),
    ("long double", "L", 64, 16384),
    ("_Float128", "f128", 113, 16384),
];

/// Only the bits of the value are compared, and not by the operators under test.
const PRELUDE: &str = r#"#include <stdio.h>
static int failed;
[[gnu::noinline]] static void check(int line, const void *found, const char *wanted, int bits) {
    for (int bit = 0; bit < bits; bit++)
        if ((((const char *)found)[bit / 8] ^ wanted[bit / 8]) >> bit % 8 & 1) {
            failed = fprintf(stderr, "line %d, bit %d\n", line, bit);
            return;
        }
}
"#;

pub fn trials() -> Vec<Trial> {
    (0..SEEDS).map(|seed| Trial::test(format!("random/bit-precise/{seed}"), move || check(seed))).collect()
}

fn check(seed: u64) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = program(&mut Rng::with_seed(seed));
    bench.write("program.c", &source);
    for level in ["-O0", "-O2"] {
        let flags = [level, "-std=c23", "-fwrapv", "-w", "--verify-each", "-o", "program"];
        bench.compile(&bench.path("program.c"), &flags).succeeded(&format!("compiling at {level}"))?;
        bench.run(["./program"]).succeeded(&format!("running at {level}:\n{source}"))?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Integer {
    bits: usize,
    signed: bool,
}

const INT: Integer = Integer { bits: 32, signed: true };

impl Integer {
    fn random(random: &mut Rng) -> Integer {
        Integer { bits: WIDTHS[random.usize(..WIDTHS.len())], signed: random.bool() }
    }

    fn name(self) -> String {
        format!("{} _BitInt({})", if self.signed { "signed" } else { "unsigned" }, self.bits)
    }

    /// The usual arithmetic conversions.
    fn common(self, other: Integer) -> Integer {
        if (self.bits, !self.signed) >= (other.bits, !other.signed) { self } else { other }
    }

    fn unsigned_bits(self, value: &IBig) -> UBig {
        (value & IBig::from(UBig::ones(self.bits))).unsigned_abs()
    }

    fn wrap(self, value: &IBig) -> IBig {
        let low = self.unsigned_bits(value);
        let is_negative = self.signed && low.bit(self.bits - 1);
        if is_negative { IBig::from(low) - (IBig::ONE << self.bits) } else { low.into() }
    }

    fn literal(self, value: &IBig) -> String {
        format!("({}){:#x}uwb", self.name(), self.unsigned_bits(value))
    }

    /// Limbs at the edges make long carries, and wrong estimates in a division.
    fn random_value(self, random: &mut Rng) -> IBig {
        let mut value = IBig::ZERO;
        for _ in 0..random.usize(1..=self.bits.div_ceil(64) + 1) {
            let limbs = [0, 1, u64::MAX, u64::MAX - 1, 1 << 63, (1 << 63) - 1, random.u64(..), random.u64(..)];
            value = (value << 64) + limbs[random.usize(..limbs.len())];
        }
        self.wrap(&if random.bool() { -value } else { value })
    }
}

/// An expression in `a` and `b`, and its value.
struct Case {
    expression: String,
    ty: Integer,
    value: IBig,
}

fn program(random: &mut Rng) -> String {
    let mut text = PRELUDE.to_owned();
    let mut calls = String::new();
    for number in 0..CASES {
        let left = Integer::random(random);
        let right = if random.bool() { left } else { Integer::random(random) };
        let a = left.random_value(random);
        let b = right.random_value(random);
        let case = match random.u8(..8) {
            0..4 => arithmetic(random, left, &a, right, &b),
            4 => shift(random, left, &a),
            5 => through_float(random, left, &a),
            6 => builtin(random, left, &a, &b),
            _ => comparison(random, left, &a, right, &b),
        };

        let operands =
            format!("{} a = {}; QUALIFIER {} b = {};", left.name(), left.literal(&a), right.name(), right.literal(&b));
        let mut wanted = case.ty.unsigned_bits(&case.value).to_le_bytes().into_vec();
        wanted.resize(case.ty.bits.div_ceil(8), 0);
        let wanted: String = wanted.iter().map(|byte| format!("\\{byte:o}")).collect();

        writeln!(text, "static void case_{number}(void) {{").unwrap();
        for (qualifier, storage) in [("volatile", ""), ("const", ""), ("constexpr", "static")] {
            let operands = format!("QUALIFIER {operands}").replace("QUALIFIER", qualifier);
            let result = format!("{storage} {} result = {};", case.ty.name(), case.expression);
            writeln!(text, "{{ {operands} {result} check(__LINE__, &result, \"{wanted}\", {}); }}", case.ty.bits)
                .unwrap();
        }
        text += "}\n";
        write!(calls, "case_{number}, ").unwrap();
    }
    text + &format!(
        "void (*cases[])(void) = {{{calls}}};\nint main(void) {{ for (int i = 0; i < {CASES}; i++) cases[i](); return failed != 0; }}\n"
    )
}

fn arithmetic(random: &mut Rng, left: Integer, a: &IBig, right: Integer, b: &IBig) -> Case {
    let common = left.common(right);
    let x = common.wrap(a);
    let y = common.wrap(b);
    let may_divide = y != IBig::ZERO && (common.bits > 128 || y != IBig::NEG_ONE);
    let (expression, value) = match random.u8(..13) {
        0..3 if may_divide => ("a / b", x / y),
        3..5 if may_divide => ("a % b", x % y),
        5 | 6 => ("a * b", x * y),
        7 => ("a - b", x - y),
        8 => ("a & ~b", x & common.wrap(&right.wrap(&!b))),
        9 => ("a | b", x | y),
        10 => ("a ^ -b", x ^ common.wrap(&right.wrap(&-b))),
        _ => ("a + b", x + y),
    };
    let ty = if random.bool() { common } else { Integer::random(random) };
    Case { expression: expression.into(), ty, value: common.wrap(&value) }
}

fn shift(random: &mut Rng, ty: Integer, a: &IBig) -> Case {
    let count = if random.bool() { random.usize(..ty.bits) } else { random.usize(..ty.bits) / 64 * 64 };
    let written = format!("({count} + (_BitInt(200))0 * b)");
    if random.bool() {
        Case { expression: format!("a << {written}"), ty, value: a << count }
    } else {
        Case { expression: format!("a >> {written}"), ty, value: a >> count }
    }
}

fn comparison(random: &mut Rng, left: Integer, a: &IBig, right: Integer, b: &IBig) -> Case {
    let common = left.common(right);
    let order = common.wrap(a).cmp(&common.wrap(b));
    let (expression, holds) = match random.u8(..6) {
        0 => ("a < b", order.is_lt()),
        1 => ("a <= b", order.is_le()),
        2 => ("a > b", order.is_gt()),
        3 => ("a >= b && a >= a", order.is_ge()),
        4 => ("a != b || !(b == b)", order.is_ne()),
        _ => ("a && (bool)b", *a != IBig::ZERO && *b != IBig::ZERO),
    };
    Case { expression: expression.into(), ty: INT, value: u8::from(holds).into() }
}

/// To a float and back, in a type that holds the rounded value.
fn through_float(random: &mut Rng, ty: Integer, a: &IBig) -> Case {
    let (name, suffix, precision, limit) = FLOATS[random.usize(..FLOATS.len())];
    let magnitude = rounded_to_even(a.unsigned_abs(), precision);
    let sign = if *a < IBig::ZERO { -1 } else { 1 };
    if magnitude.bit_len() > limit {
        return Case {
            expression: format!("({name})a == {sign} * __builtin_inf{suffix}()").replace("infL", "infl"),
            ty: INT,
            value: IBig::ONE,
        };
    }

    let roomy = Integer { bits: ty.bits.max(128) + 2, signed: true };
    let expression = format!("({name})a == {sign} * {magnitude:#x}p0{suffix} ? ({})({name})a : 42", roomy.name());
    Case { expression, ty: roomy, value: IBig::from(magnitude) * sign }
}

fn rounded_to_even(value: UBig, precision: usize) -> UBig {
    let dropped = value.bit_len().saturating_sub(precision);
    let kept = &value >> dropped;
    let twice_rest = (value - (&kept << dropped)) << 1;
    let unit = UBig::ONE << dropped;
    let rounds_up = twice_rest > unit || twice_rest == unit && kept.bit(0);
    (kept + u8::from(rounds_up)) << dropped
}

fn builtin(random: &mut Rng, left: Integer, a: &IBig, b: &IBig) -> Case {
    let model = Integer::random(random);
    let overflow = |name: &str, exact: IBig| {
        (format!("__builtin_{name}_overflow_p(a, b, ({})0)", model.name()), usize::from(model.wrap(&exact) != exact))
    };
    let bits = left.unsigned_bits(a);
    let unlike_sign = if *a < IBig::ZERO { !a } else { a.clone() };
    let (expression, answer) = match (random.u8(..6), left.signed) {
        (0, _) => overflow("add", a + b),
        (1, _) => overflow("sub", a - b),
        (2, _) => overflow("mul", a * b),
        (3, false) => {
            ("__builtin_clzg(a, 99999)".into(), if bits == UBig::ZERO { 99999 } else { left.bits - bits.bit_len() })
        }
        (4, false) => ("__builtin_ctzg(a, 99999)".into(), bits.trailing_zeros().unwrap_or(99999)),
        (_, false) => {
            ("2 * __builtin_popcountg(a) + __builtin_parityg(a)".into(), 2 * bits.count_ones() + bits.count_ones() % 2)
        }
        (3, true) => ("__builtin_clrsbg(a)".into(), left.bits - 1 - unlike_sign.bit_len()),
        (_, true) => ("__builtin_ffsg(a)".into(), bits.trailing_zeros().map_or(0, |zeros| zeros + 1)),
    };
    Case { expression, ty: INT, value: answer.into() }
}
