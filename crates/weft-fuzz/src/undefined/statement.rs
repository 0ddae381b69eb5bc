//! Functions and their statements, one on a line.

use super::expression::{Expressions, INTS, LONGS, POINTERS, Width};
use crate::dice::Dice;

const PARAMETERS: &str = "int a, int b, long v, int *p, struct item *item, struct item *loose, char *far";

/// Addresses that are only computed with, and never followed.
const STRAY_ADDRESSES: [&str; 7] = ["0", "8", "20", "-8", "-24", "4096", "0x7ffffffffffffff8"];

pub(super) struct Writer<'a> {
    dice: &'a Dice,
    seed: u64,
    expressions: Expressions<'a>,
    /// How many functions there are so far, which later ones may call.
    functions: u32,
    text: String,
}

impl<'a> Writer<'a> {
    pub fn new(dice: &'a Dice, seed: u64) -> Writer<'a> {
        Writer {
            dice,
            seed,
            expressions: Expressions { dice, counters: Vec::new() },
            functions: 0,
            text: String::new(),
        }
    }

    pub fn program(mut self) -> String {
        for _ in 0..self.dice.within(1..=3) {
            self.function();
        }
        self.line(&format!("static void program{}(void) {{", self.seed));
        for _ in 0..self.dice.within(1..=3) {
            let arguments = self.first_arguments();
            self.line(&format!("MIX(part{}_{}({arguments}));", self.seed, self.functions - 1));
        }
        self.line("}");
        self.text
    }

    fn line(&mut self, text: &str) {
        self.text += text;
        self.text.push('\n');
    }

    /// The optimizer sees some of them, and must guess at the others.
    fn first_arguments(&self) -> String {
        let perhaps_hidden = |text: String| if self.dice.one_in(3) { text } else { format!("hidden({text})") };
        let number = |width| perhaps_hidden(self.expressions.constant(width));
        let in_pool = |start: u32| {
            let skew = if self.dice.one_in(4) { self.dice.below(8) } else { 0 };
            format!("(void *)(pool + {})", perhaps_hidden((start + skew).to_string()))
        };
        let stray = || format!("(void *){}", perhaps_hidden(format!("{}L", self.dice.pick(&STRAY_ADDRESSES))));
        let numbers = [number(Width::Int), number(Width::Int), number(Width::Long)];
        [&numbers[..], &[in_pool(128), in_pool(400), stray(), stray()]].concat().join(", ")
    }

    fn function(&mut self) {
        let manner = self.dice.pick(&["", "", "inline ", "__attribute__((noinline)) "]);
        self.line(&format!("static {manner}int part{}_{}({PARAMETERS}) {{", self.seed, self.functions));
        self.line(&format!("int c = {}, d = b & 15;", self.expressions.constant(Width::Int)));
        self.line(&format!("long w = {};", self.expressions.constant(Width::Long)));
        self.line(&format!("int *q = (int *)(pool + {});", self.dice.pick(&[256, 256, 260, 258])));
        self.block(3);
        self.line("MIX(v ^ w);");
        self.line("return a ^ b ^ c ^ d;");
        self.line("}");
        self.functions += 1;
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..self.dice.within(1..=2 + depth) {
            match self.dice.below(8) {
                0 | 1 if depth > 0 => self.branch(depth - 1),
                2 if depth > 0 => self.repetition(depth - 1),
                _ => {
                    let statement = self.simple_statement();
                    self.line(&statement);
                }
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        self.line(&format!("if ({}) {{", self.expressions.condition(self.dice.below(2))));
        self.block(depth);
        if self.dice.one_in(2) {
            self.line("} else {");
            self.block(depth);
        }
        self.line("}");
    }

    fn repetition(&mut self, depth: u32) {
        let counter = format!("i{}", self.expressions.counters.len());
        let limit = match self.dice.below(3) {
            0 => format!("({} & 15)", self.dice.pick(&INTS)),
            _ => self.dice.within(1..=14).to_string(),
        };
        let cursor = format!("int *cursor = {};", self.dice.pick(&POINTERS));
        self.line(&format!("{{ {cursor} for (int {counter} = 0; {counter} < {limit}; {counter}++) {{"));
        self.expressions.counters.push(counter);
        if self.dice.one_in(3) {
            self.line("MIX(NEXT(cursor));");
        }
        self.block(depth);
        if self.dice.one_in(4) {
            self.line(&format!("if ({}) break;", self.expressions.condition(1)));
        }
        self.expressions.counters.pop();
        self.line("} }");
    }

    fn simple_statement(&self) -> String {
        let int = |depth| self.expressions.number(Width::Int, depth);
        let long = |depth| self.expressions.number(Width::Long, depth);
        match self.dice.below(20) {
            0..=2 => format!("{} = {};", self.dice.pick(&LONGS), long(2)),
            3..=5 => format!("{} = {};", self.expressions.place(), int(1)),
            6 => format!("MEMBER(item, key) = {};", long(1)),
            7 => format!("DIVIDE_IN_VAIN({}, {});", int(0), int(0)),
            8 => format!("SCAN_IN_VAIN({});", int(0)),
            9 => "MIX(ADDRESS_OF_COUNT(loose));".to_owned(),
            10 if self.dice.one_in(2) => format!("far = MOVED(far, {});", long(1)),
            10 => format!("MIX(MOVED(far, {}));", self.expressions.constant(Width::Long)),
            11 if self.functions > 0 => {
                let callee = format!("part{}_{}", self.seed, self.dice.below(self.functions));
                let pointer = self.dice.pick(&POINTERS);
                let call = format!("{callee}({}, {}, {}, {pointer}, item, loose, far)", int(1), int(0), long(0));
                format!("{}{call};", self.dice.rarely(2, "c = "))
            }
            12 => format!("if ({}) return {};", self.expressions.condition(0), int(1)),
            _ => format!("{} = {};", self.dice.pick(&INTS), int(2)),
        }
    }
}
