//! A function's text, and the statements in it that are right.
//!
//! Many of them tempt an optimizer to make an access that the source does not.

use super::objects::{Array, Storage};
use crate::dice::Dice;

/// Ends the line of the bad access.
pub(super) const FAULT_MARK: &str = "/* fault */";

pub(super) struct Body<'a> {
    pub dice: &'a Dice,
    pub seed: u64,
    pub arrays: Vec<Array>,
    /// What the function needs before it, at file scope.
    pub preamble: String,
    text: String,
}

impl<'a> Body<'a> {
    /// The first array is on the heap. No element is ever above 31.
    pub fn new(dice: &'a Dice, seed: u64) -> Body<'a> {
        use Storage::*;
        let mut body = Body { dice, seed, arrays: Vec::new(), preamble: String::new(), text: String::new() };
        for number in 0..dice.within(2..=5) {
            let storage = dice.pick(&[Heap, Stack, Stack, VariableLength, Global, Constant]);
            let array = Array::new(dice, format!("a{number}"), if number == 0 { Heap } else { storage });
            body.line(&array.declaration());
            if array.is_writable() {
                body.line(&format!("for (int i = 0; i < {}; i++) {}[i] = i & 31;", array.length, array.name));
            }
            body.arrays.push(array);
        }
        body
    }

    pub fn line(&mut self, statement: &str) {
        self.text += &format!("    {statement}\n");
    }

    pub fn faulty_line(&mut self, statement: &str) {
        self.line(&format!("{statement} {FAULT_MARK}"));
    }

    /// A number that the compiler may or may not know.
    pub fn number(&self, number: u32) -> String {
        if self.dice.one_in(3) { format!("hide({number})") } else { number.to_string() }
    }

    /// A statement that reads an element, or writes it if that is allowed.
    pub fn access(&self, array: &Array, element: &str) -> String {
        match self.dice.below(if array.is_writable() { 4 } else { 1 }) {
            0 | 1 => format!("sum += (long){element};"),
            2 => format!("{element} = sum & 31;"),
            _ => format!("{element} = (long)({element} + 1) & 31;"),
        }
    }

    pub fn add_harmless_statements(&mut self) {
        for _ in 0..self.dice.within(0..=5) {
            let statement = self.harmless_statement();
            self.line(&statement);
        }
    }

    fn harmless_statement(&self) -> String {
        let dice = self.dice;
        let array = dice.pick(&self.arrays);
        let Array { name, length, .. } = &array;
        let count = self.number(*length);
        let index = self.number(dice.below(*length));
        let each = self.access(&array, &format!("{name}[i]"));
        let beyond = self.access(&array, &format!("{name}[{length}]"));
        let more = length + dice.within(1..=9);

        match dice.below(12) {
            0 => format!("touch({name});"),
            1 | 2 => self.access(&array, &format!("{name}[{index}]")),
            3 => format!("for (int i = 0, n = {count}; i < n; i++) {each}"),
            4 => format!("for (int i = 0, n = {count}; i < {more}; i++) if (i < n) {each}"),
            5 => format!("for (int i = 0, n = {count}; i < n; i++) if (never) {beyond} else sum += i;"),
            6 => format!("for (int i = 0, n = hide(0); i < n; i++) {beyond}"),
            7 => format!("for (int i = 0, n = {count}; i < n; i += {}) {each}", dice.within(2..=4)),
            8 => format!("for (int i = 1, n = {count}; i < n; i++) sum += (long)({name}[i - 1] + {name}[i]);"),
            9 => format!("{{ int i = 0, last = {name}[{length} - 1]; while ({name}[i] != last) i++; sum += i; }}"),
            // Its variable comes into scope again after it has been poisoned.
            10 => format!(
                "for (int i = 0, n = {count}; i < n; i++) {{ long own[2] = {{i, i}}; touch(own); sum += own[hide(1)]; }}"
            ),
            _ => format!(
                "{{ long *gone; {{ long inner = sum; gone = &inner; }} \
                 for (int i = 0; i < {count}; i++) sum += never ? *gone : i; }}"
            ),
        }
    }

    pub fn finish(mut self) -> String {
        for array in std::mem::take(&mut self.arrays).iter().filter(|array| array.storage == Storage::Heap) {
            self.line(&format!("free({});", array.name));
        }
        let Body { seed, preamble, text, .. } = self;
        format!(
            "\n{preamble}INLINE long body{seed}(int fault) {{\n    long sum = 1;\n{text}    return sum;\n}}\n\
             static long right{seed}(void) {{ return body{seed}(0); }}\n\
             static long wrong{seed}(void) {{ return body{seed}(1); }}\n\
             static long either{seed}(void) {{ return body{seed}(chosen); }}\n"
        )
    }
}
