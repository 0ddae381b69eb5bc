//! Rows of like statements on neighbouring elements, and nests of two loops: the code that `slp` and `jam` look for.
//!
//! The arrays may overlap. Floats are only added, and scaled down by powers of two, so they stay small and it does not
//! matter which products are fused.

use super::body::Body;

/// The elements of each array. No index goes beyond half of that, so an array may start within another's first half.
const LENGTH: u32 = 1024;

/// Three pointers to elements of one type.
struct Arrays {
    element: &'static str,
    pointers: Vec<String>,
}

impl Arrays {
    fn holds_floats(&self) -> bool {
        matches!(self.element, "float" | "double")
    }
}

impl Body<'_> {
    pub fn work_on_rows(&mut self) {
        self.block("", |body| {
            let element = body.dice.pick(&["float", "double", "unsigned", "unsigned long", "unsigned char"]);
            let pools: Vec<String> = (0..body.dice.within(1..=3)).map(|_| body.name("pool")).collect();
            for pool in &pools {
                body.line(format!("{element} {pool}[{LENGTH}];"));
                body.line(format!(
                    "for (int i = 0; i < {LENGTH}; i++) {pool}[i] = (i * {}) % 23;",
                    body.dice.below(99)
                ));
            }

            let arrays = Arrays { element, pointers: (0..3).map(|_| body.name("row")).collect() };
            for (pointer, pool) in arrays.pointers.iter().zip(pools.iter().cycle()) {
                let start = body.dice.pick(&[0, 1, 2, 5, 40, LENGTH / 2]);
                body.line(format!("{element} *{pointer} = {pool} + {}({start});", body.dice.pick(&["hidden", ""])));
            }
            for _ in 0..body.dice.within(1..=3) {
                if body.dice.one_in(2) { body.row_of_statements(&arrays) } else { body.nest(&arrays) }
            }

            let total = body.name("total");
            body.line(format!("word {total} = 0;"));
            let scale = if arrays.holds_floats() { "(long)(4096 * " } else { "(" };
            for pool in &pools {
                body.line(format!("for (int i = 0; i < {LENGTH}; i++) {total} = {total} * 31 + {scale}{pool}[i]);"));
            }
            body.observe(total);
        });
    }

    /// Two values in one, in either order.
    fn combine(&self, arrays: &Arrays, operator: &str, left: &str, right: &str) -> String {
        let scale = if arrays.holds_floats() { " * 0.5f" } else { "" };
        if self.dice.one_in(4) {
            format!("({right} {operator} {left}){scale}")
        } else {
            format!("({left} {operator} {right}){scale}")
        }
    }

    fn row_of_statements(&mut self, arrays: &Arrays) {
        let target = self.dice.pick(&arrays.pointers);
        let left = self.dice.pick(&arrays.pointers);
        let right = self.dice.pick(&arrays.pointers);
        let operators = self.dice.pick(&[["+", "+"], ["-", "-"], ["-", "+"]]);
        let flipped = self.dice.pick(&[0, 0, 1, 3]);
        let loads_first = self.dice.one_in(2);

        let mut stores = Vec::new();
        for lane in 0..self.dice.pick(&[2, 3, 4, 4, 6, 8, 16]) {
            let operator = operators[lane % 2];
            let value =
                self.combine(arrays, operator, &format!("{left}[{lane}]"), &format!("{right}[{}]", lane ^ flipped));
            let name = self.name("lane");
            self.line(format!("{} {name} = {value};", arrays.element));
            let store = format!("{target}[{lane}] = {name};");
            if loads_first { stores.push(store) } else { self.line(store) }
        }
        for store in self.dice.shuffled(stores) {
            self.line(store);
        }
    }

    fn nest(&mut self, arrays: &Arrays) {
        let element_at =
            |indices: &[&str]| format!("{}[{}]", self.dice.pick(&arrays.pointers), self.dice.pick(indices));
        let target = element_at(&["j", "j", "j + 1", "2 * j", "24 * j"]);
        let matrix = element_at(&["24 * k + j", "24 * k + j", "20 * j + k", "j + k", "3 * k + j"]);
        let term = self.combine(arrays, "-", &matrix, &element_at(&["k", "24 * k", "j"]));
        let count = |most: u32| format!("{}({})", self.dice.pick(&["hidden", ""]), self.dice.within(0..=most));
        let bounds = format!("int columns = {}, rows = {};", count(20), count(20));

        let style = self.dice.below(3);
        let sum = ["sum", &target, &matrix][style as usize];
        let update = format!("for (int k = 0; k < rows; k++) {sum} = {};", self.combine(arrays, "+", sum, &term));
        let body = match style {
            0 => format!("{} sum = 0; {update} {target} = sum;", arrays.element),
            _ => update,
        };
        self.line(format!("{{ {bounds} for (int j = 0; j < columns; j++) {{ {body} }} }}"));
    }
}
