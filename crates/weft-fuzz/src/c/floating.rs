//! Floating-point operations on extreme values, each behind a test that keeps it from raising an exception.
//!
//! The flags stay clear wherever the compiler moves an operation that is reached. They are set only if it runs one
//! that is not, or makes a valid one from invalid steps.

use super::body::{Body, EdgyReal};

impl Body<'_> {
    pub fn declare_real(&mut self) {
        let (ty, source) = self.dice.pick(&[
            ("float", "edgy_float"),
            ("double", "edgy_double"),
            ("double", "edgy_double"),
            ("long double", "edgy_long_double"),
            ("__float128", "edgy_float128"),
        ]);
        let real = EdgyReal { name: self.name("real"), ty, may_be_nan: self.dice.one_in(3) };
        let choice = format!("({} + {})", self.operand(), self.dice.below(16));
        self.line(format!("{ty} {} = {source}({choice} % {});", real.name, if real.may_be_nan { 16 } else { 15 }));
        self.reals.push(real);
        self.real_statement();
    }

    /// A `word` computed from a real in scope, if there is one.
    pub fn guarded_real_operation(&self) -> Option<String> {
        let real = self.dice.any(&self.reals)?;
        let name = &real.name;
        if self.dice.one_in(5) {
            let test = self.dice.pick(&["isnan", "isinf", "isfinite", "isnormal"]);
            return Some(format!("(word)(__builtin_{test}({name}) != 0)"));
        }
        let (guard, operation) = self.guard_and_operation(real);
        Some(format!("({guard} ? (word){operation} : {})", self.operand()))
    }

    pub fn real_statement(&mut self) {
        let Some(real) = self.dice.any(&self.reals) else { return self.declare_real() };
        let (guard, operation) = self.guard_and_operation(real);
        self.block(format!("if ({guard})"), |body| body.observe(format!("(word){operation}")));
        if self.has_side_effects() && self.dice.one_in(2) {
            self.line("SHOW(take_exceptions());");
        }
    }

    /// A condition, and an integer expression that is safe under it.
    fn guard_and_operation(&self, real: &EdgyReal) -> (String, String) {
        let EdgyReal { name, ty, .. } = real;
        let between = |low: &str, high: &str| match (real.may_be_nan, self.dice.one_in(2)) {
            (false, true) => format!("{name} > {low} && {name} < {high}"),
            (false, false) => format!("({name} > {low}) & ({name} < {high})"),
            (true, true) => format!("{name} == {name} && {name} > {low} && {name} < {high}"),
            (true, false) => format!("__builtin_isgreater({name}, {low}) && __builtin_isless({name}, {high})"),
        };
        let small = between("-1e6f", "1e6f");
        match self.dice.below(7) {
            0 => (between("-2e9f", "2e9f"), format!("(int){name}")),
            1 => (between("-1.0f", "4e9f"), format!("(unsigned){name}")),
            2 => (between("-9e18f", "9e18f"), format!("(long){name}")),
            3 => (between("-1.0f", "1.8e19f"), format!("(word){name}")),
            4 => (small, format!("(long)({name} {} {name})", self.dice.pick(&["*", "+", "-"]))),
            5 => (format!("{small} && {name} != 0"), format!("(long)(({ty})1000 / {name})")),
            _ => (small, format!("(long)(float){name}")),
        }
    }
}
