//! Expressions. None has a side effect, and each binds as tightly as a cast. An integer one has the type `word`.

use super::body::Body;
use super::types::{INTEGERS, Type};
use crate::dice::Dice;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

pub(super) fn constant(dice: &Dice) -> String {
    let value = match dice.below(6) {
        0 => dice.bits(),
        1 => (1u64 << dice.pick(&[7, 8, 15, 16, 31, 32, 63])) - u64::from(dice.below(2)),
        2 => u64::from(dice.below(4)).wrapping_neg(),
        _ => dice.below(20).into(),
    };
    if value < 20 { format!("{value}ul") } else { format!("{value:#x}ul") }
}

impl Body<'_> {
    pub fn constant(&self) -> String {
        constant(self.dice)
    }

    pub fn operand(&self) -> String {
        // Two reads of volatile objects in one expression would be unsequenced side effects.
        match self.place(|place| place.ty.is_scalar() && !place.is_volatile) {
            Some(place) if !self.dice.one_in(5) => place.read(),
            _ if self.dice.one_in(3) => format!("hidden({})", self.constant()),
            _ => self.constant(),
        }
    }

    pub fn expression(&self) -> String {
        self.expression_within(self.dice.below(3))
    }

    fn expression_within(&self, depth: u32) -> String {
        if depth == 0 {
            return self.operand();
        }
        let inner = || self.expression_within(self.dice.below(depth));
        let narrow = || self.dice.pick(&INTEGERS[..3]);
        let unsigned = self.dice.pick(&["word", "unsigned"]);
        match self.dice.below(18) {
            0..=3 => format!("({} {} {})", inner(), self.dice.pick(&["+", "-", "*", "&", "|", "^"]), inner()),
            4 => format!("(word)({}){}", self.dice.pick(&INTEGERS), inner()),
            5 => {
                let operator = self.dice.pick(&["+", "-", "*"]);
                format!("(word)(({}){} {operator} ({}){})", narrow(), inner(), narrow(), inner())
            }
            6 => {
                let operator = self.dice.pick(&["/", "%", ">>"]);
                format!("(word)(({}){} {operator} (int)({} % 31 + 1))", self.dice.pick(&INTEGERS), inner(), inner())
            }
            7 => format!("(word)(({unsigned}){} << {} % 32)", inner(), inner()),
            8 => format!("({} ? {} : {})", self.condition_within(depth - 1), inner(), inner()),
            9 => format!("(word){}", self.condition_within(depth - 1)),
            10 => {
                let builtin = self.dice.pick(&["popcountl", "bswap64", "bswap32", "ffsl", "parityl"]);
                format!("(word)__builtin_{builtin}({})", inner())
            }
            11 => self.unevaluated(inner()),
            12 | 13 => self.guarded_real_operation().unwrap_or_else(inner),
            _ => self.call_without_effects().unwrap_or_else(inner),
        }
    }

    pub fn condition(&self) -> String {
        self.condition_within(self.dice.below(2))
    }

    fn condition_within(&self, depth: u32) -> String {
        let value = || self.expression_within(depth);
        match (self.dice.below(8), &self.restrict_test) {
            (0 | 1, Some(test)) => test.clone(),
            (2, _) if depth > 0 => {
                format!("({} {} {})", self.condition_within(0), self.dice.pick(&["&&", "||"]), self.condition_within(0))
            }
            (3, _) => format!("(__builtin_expect({} & 1, {}) != 0)", value(), self.dice.below(2)),
            (4 | 5, _) => format!("({} % {} != 0)", value(), self.dice.within(2..=4)),
            _ => {
                let ty = self.dice.pick(&INTEGERS);
                format!("(({ty}){} {} ({ty}){})", value(), self.dice.pick(&COMPARISONS), value())
            }
        }
    }

    /// A value of a type that is not an array.
    pub fn value(&self, ty: &Type) -> String {
        if ty.is_scalar() {
            return ty.fit(self.expression());
        }
        let one = || match self.place(|place| place.ty == *ty && !place.is_volatile) {
            Some(place) if !self.dice.one_in(4) => place.text,
            _ => self.literal(ty),
        };
        if self.dice.one_in(5) { format!("({} ? {} : {})", self.condition(), one(), one()) } else { one() }
    }

    /// An operand that would be undefined if it were evaluated, and then a test that this must not decide.
    fn unevaluated(&self, otherwise: String) -> String {
        let name = self.name("x");
        let edge = self.dice.pick(&["0x7fffffff", "0x80000000", "0", "40"]);
        let (hazard, test) = self.dice.pick(&[
            ("X + 1", "(int)((unsigned)X + 1) < X"),
            ("X - 1", "(int)((unsigned)X - 1) > X"),
            ("X * 2", "(int)((unsigned)X * 2) / 2 != X"),
            ("-X", "X < 0 && (int)-(unsigned)X < 0"),
            ("100 / X", "X == 0"),
            ("1 << X", "(unsigned)X > 31"),
            ("*(int *)(word)X", "X == 0"),
            ("__builtin_clz(X)", "X == 0"),
        ]);
        let context = self.dice.pick(&[
            "__builtin_constant_p(E)",
            "__builtin_constant_p(E) ? hidden(1) : 0",
            "sizeof(E)",
            "(__typeof__(E))0",
            "_Generic(E, default: 0)",
            "__builtin_choose_expr(1, 0, E)",
            "__builtin_object_size(\"text\" + (E), 0)",
            "__builtin_classify_type(E)",
            "hidden(0) && E",
        ]);
        let ignored = context.replace('E', hazard).replace('X', &name);
        let test = test.replace('X', &name);
        format!("({{ int {name} = hidden({edge}); (void)({ignored}); ({test}) + {otherwise}; }})")
    }
}
