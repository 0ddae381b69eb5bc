//! Work on the global register variables of `registers.h`.
//!
//! A block sets both, and puts back what they held. No jump leaves it, and it calls no other function of the program.
//! So neither threads nor `longjmp` matter, and the C library finds its registers unchanged.

use super::batch::has_global_registers;
use super::body::Body;

const MOST_STEPS: u32 = 7;
/// A step moves the cursor by at most two cells, and looks one cell further.
const CELLS: u32 = 2 * MOST_STEPS + 2;

impl Body<'_> {
    pub fn work_on_registers(&mut self) {
        if !has_global_registers(self.program.seed) || !self.has_side_effects() {
            return self.assign();
        }

        self.block("", |body| {
            body.line(format!("word cells[{CELLS}] = {{1, 2, 3, 4, 5, 6}}, *earlier = cells, seen = 0;"));
            body.line("word saved_counter = counter, *saved_cursor = cursor;");
            body.line(format!("cursor = cells, counter = {};", body.expression()));
            for _ in 0..body.dice.within(3..=MOST_STEPS) {
                body.register_step();
            }
            body.observe("(seen + counter * 3 + (cursor - cells) + cells[1] * 5 + cells[2] * 7)".to_owned());
            body.line("counter = saved_counter, cursor = saved_cursor;");
        });
    }

    fn register_step(&mut self) {
        let template = self.dice.pick(&[
            "counter = counter * 5 + VALUE;",
            "if (CONDITION) counter = VALUE; else seen += counter;",
            "for (int i = 0; i < 9; i++) seen += counter++;",
            "seen = counter, counter = VALUE, seen ^= counter << 1;",
            "*cursor++ = counter;",
            "seen += *++cursor;",
            "earlier = cursor, cursor += 2, seen += earlier[1];",
            "earlier = cursor++, *earlier = VALUE;",
            "if (CONDITION) cursor = earlier;",
            "seen += peek(), poke(VALUE), seen *= peek();",
            "seen += far_peek(), counter++, seen ^= far_peek();",
            "seen += counter, far_poke(VALUE), seen ^= counter;",
            r#"__asm__("addq %1, %0" : "+r"(counter) : "r"((word)VALUE) : "cc");"#,
        ]);
        self.line(template.replace("VALUE", &self.expression()).replace("CONDITION", &self.condition()));
    }
}
