//! Arithmetic on floats whose results do not depend on how it is done: sines with cosines, and fast math.

use super::file::File;
use super::program::Program;

/// A type of floats, and what the names of its library functions end in.
const REALS: [(&str, &str); 3] = [("float", "f"), ("double", ""), ("long double", "l")];

const PERMISSIONS: [&str; 4] = [
    r#""fast-math""#,
    r#""unsafe-math-optimizations""#,
    r#""associative-math", "no-signed-zeros", "no-trapping-math""#,
    r#""reciprocal-math", "finite-math-only""#,
];

impl Program {
    /// Only the leading bits of the results count, since `sincos` may round the last one differently.
    pub(super) fn define_trigonometry(&mut self) {
        let (ty, suffix) = self.dice.pick(&REALS);
        let angle = || self.dice.pick(&["x", "x", "x", "x", "-x", "y"]);
        let steps = self.dice.shuffled(["sin", "cos"]).into_iter().map(|function| {
            let guard = self.dice.rarely(4, "if (a0 & 64) ");
            format!("{guard}total = total * 131 + (long)(64 * __builtin_{function}{suffix}({}));", angle())
        });
        let between = self.dice.pick(&[" ", " ", " total += hidden(total); ", " x += 1; ", " SHOW(total); "]);
        let steps = steps.collect::<Vec<_>>().join(between);

        let repeat = self.dice.rarely(3, "for (int i = 0; i < 3; i++, x += y) ");
        let angles = format!("{ty} x = (int)(a0 % 64) / 8.0f, y = (int)(a0 % 5) / 8.0f;");
        let body = format!("word total = 0; {angles} {repeat}{{ {steps} }} return total;");
        self.define_word_function(self.dice.pick(&File::UNITS), "", &body, 10);
    }

    /// All values are small multiples of 1/64 and all divisors are powers of two, so no order of operations rounds.
    pub(super) fn define_fast_math(&mut self) {
        let (ty, _) = self.dice.pick(&REALS);
        let mut body = format!("{ty} a[64], b[64], d = 1 << a0 % 3, total = 1, extreme = 0, product = 1;\n");
        body += "for (int i = 0; i < 64; i++) a[i] = (int)((a0 >> i % 32) % 9) - 4, b[i] = (int)(a0 * i % 5) - 2;\n";

        let count = self.dice.pick(&["64", "19", "(int)(a0 % 65)", "(int)hidden(64)"]);
        body += &format!("for (int i = 0, n = {count}; i < n; i++) {{\n");
        for _ in 0..self.dice.within(1..=3) {
            body += &self.exact_statement();
        }
        body += "}\nreturn (long)(total * 64) + 31 * (long)(extreme * 64) + 961 * (long)product;";

        let attribute = format!("__attribute__((optimize({}))) ", self.dice.pick(&PERMISSIONS));
        self.define_word_function(self.dice.pick(&File::UNITS), &attribute, &body, 100);
    }

    fn exact_statement(&self) -> String {
        let term = self.exact_term();
        match self.dice.below(7) {
            0 => format!("total = total + {term} - {};\n", self.exact_term()),
            1 => format!("if (b[i] > 0) total -= {term};\n"),
            2 => format!("extreme = extreme {} {term} ? extreme : {term};\n", self.dice.pick(&["<", ">", ">="])),
            3 => "product *= a[i] < 0 ? -1 : 1;\n".to_owned(),
            _ => format!("total += {term};\n"),
        }
    }

    fn exact_term(&self) -> String {
        let operand = || self.dice.pick(&["a[i]", "a[i]", "b[i]", "b[(int)a[i] + 4]", "d", "3", "0", "0.5f"]);
        let left = operand();
        let right = operand();
        match self.dice.below(6) {
            0 => format!("({left} * {right})"),
            1 => format!("({left} / d + {right} / d)"),
            2 => format!("({left} / 4.0f / d)"),
            3 => format!("({left} + {right} - {left})"),
            4 => format!("({left} * 3 + {left} * {right})"),
            _ => left.to_owned(),
        }
    }
}
