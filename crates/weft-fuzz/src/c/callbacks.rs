//! Loops that call through a pointer with one or two likely targets, and sometimes reach a function that is neither.

use super::file::File;
use super::program::Program;

impl Program {
    pub(super) fn define_callback_loop(&mut self) {
        let unit = self.dice.pick(&File::UNITS);
        let calls = self.global_name("calls");
        self.write(unit, format!("static word {calls};"));
        let first = self.define_callback(unit, &calls);
        let second = self.define_callback(unit, &calls);

        // No guess can follow an address through the support library.
        let stranger = format!("(word (*)(word, word))hidden_address({})", self.define_callback(unit, &calls));
        let holder = self.global_name("method");
        let (definition, pointer) = match self.dice.below(3) {
            0 => (format!("word (*{holder})(word, word) = {first};"), holder),
            1 => (format!("word (*{holder}[])(word, word) = {{{first}, {second}}};"), format!("{holder}[i & 1]")),
            _ => (
                format!("struct {{ int tag; word (*run)(word, word); }} {holder} = {{1, {first}}};"),
                format!("{holder}.run"),
            ),
        };
        self.write(unit, format!("static {definition}"));

        let change = match self.dice.below(3) {
            0 => String::new(),
            1 => format!("if (total % 5 == 0) {pointer} = {second};"),
            _ => format!("if (total % 3 == 0) {pointer} = {stranger};"),
        };
        let repeat = format!("for (word i = 0; i < a0 % 8; i++) {{ total = {pointer}(total, i); {change} }}");
        self.define_word_function(unit, "", &format!("word total = a0; {repeat} return total + {calls};"), 30);
    }

    /// Returns its name.
    fn define_callback(&mut self, unit: File, calls: &str) -> String {
        let name = self.global_name("callback");
        let constant = self.dice.below(100);
        let body = match self.dice.below(4) {
            0 => format!("return a * 3 + b + {constant};"),
            1 => format!("{calls} += b; return a ^ {constant};"),
            2 => format!("if (a & 1) return b; return a / 2 + {constant};"),
            _ => format!("word parts[] = {{a, {constant}}}; return parts[b & 1] + {calls};"),
        };
        self.write(unit, format!("static word {name}(word a, word b) {{ {body} }}"));
        name
    }
}
