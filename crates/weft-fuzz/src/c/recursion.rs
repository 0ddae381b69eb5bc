//! Small recursive functions: tail calls, accumulations and overlapping calls, with the near misses of each.
//!
//! The parameter `depth` falls with each call. The rest of the program sees only a wrapper that starts it low.

use super::file::File;
use super::program::Program;

/// The function that is being written.
struct Recursion {
    name: String,
    /// The array that it reads, and may write.
    table: String,
    writes: bool,
    /// It may pass the address of its own variable down.
    lends_variable: bool,
}

impl Program {
    pub(super) fn define_recursion(&mut self) {
        let recursion = Recursion {
            name: self.global_name("recur"),
            table: self.global_name("table"),
            writes: self.dice.one_in(3),
            lends_variable: self.dice.one_in(5),
        };
        let Recursion { name, table, .. } = &recursion;
        let result = self.dice.pick(&["word", "word", "word", "unsigned", "short", "unsigned char", "_Bool"]);

        let mut body = format!("    word own = a;\n    if (depth <= 0) return {};\n", self.plain_term(&recursion));
        if recursion.writes {
            body += &format!("    {table}[a & 3] += {};\n", self.plain_term(&recursion));
        }
        if self.dice.one_in(2) {
            body += &format!("    if ((a + depth) % 3 == 0) return {};\n", self.recursive_result(&recursion));
        }
        body += &format!("    word first = {};\n", self.first_term(&recursion));
        body += &format!("    return first {} {};\n", self.accumulating_operator(), self.recursive_result(&recursion));

        let unit = self.dice.pick(&File::UNITS);
        let storage = self.dice.rarely(2, "static ");
        self.write(unit, format!("static word {table}[4] = {{ 3, 1, 4, {} }};", self.dice.below(100)));
        self.write(unit, format!("{storage}{result} {name}(int depth, word a, word *p) {{\n{body}}}"));
        self.define_word_function(unit, "", &format!("return {name}(a0 % 7, a0 >> 3, {table});"), 100);
    }

    fn accumulating_operator(&self) -> &'static str {
        self.dice.pick(&["+", "+", "+", "-", "*", "^", "|", "&"])
    }

    fn first_term(&self, recursion: &Recursion) -> String {
        if self.dice.one_in(3) { self.plain_term(recursion) } else { self.recursive_call(recursion) }
    }

    /// A `word` that needs no call.
    fn plain_term(&self, recursion: &Recursion) -> String {
        match self.dice.below(5) {
            0 => format!("(word){}", self.dice.below(300)),
            1 => "(a + depth)".to_owned(),
            2 => format!("{}[a & 3]", recursion.table),
            3 => "*p".to_owned(),
            _ => "(a * a | 1)".to_owned(),
        }
    }

    fn recursive_call(&self, recursion: &Recursion) -> String {
        let argument = self.dice.pick(&["a", "a", "a + 1", "a - 2", "a * 3"]);
        let pointer = if recursion.lends_variable { self.dice.pick(&["p", "&own"]) } else { "p" };
        format!("(word){}(depth - {}, {argument}, {pointer})", recursion.name, self.dice.within(1..=2))
    }

    /// A call, and what is done to its result. The statement expression fixes the order of a load and the call.
    fn recursive_result(&self, recursion: &Recursion) -> String {
        let call = self.recursive_call(recursion);
        let term = self.plain_term(recursion);
        let operator = self.accumulating_operator();
        match self.dice.below(6) {
            0 => format!("({{ word below = {call}; below {operator} {term}; }})"),
            1 => format!("({{ word below = {call}; {term} {operator} below; }})"),
            2 => format!("({call} != 0)"),
            _ => call,
        }
    }
}
