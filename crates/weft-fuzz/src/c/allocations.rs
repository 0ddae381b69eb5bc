//! Blocks of the heap that are only written and freed, and near misses that something reads or sees.

use super::file::File;
use super::program::Program;

impl Program {
    pub(super) fn define_short_lived_block(&mut self) {
        let allocation = self.dice.pick(&["malloc(32)", "malloc(32 + a0 % 64)", "calloc(4, sizeof(word))"]);
        let mut body = format!("word result = a0; word *block = {allocation}; memset(block, a0, 32);");
        for _ in 0..self.dice.within(1..=3) {
            body += self.dice.pick(&[
                " block[a0 % 4] = result;",
                " block[1] = hidden(result++);",
                " for (word i = 0; i < a0 % 4; i++) block[i] = result += i;",
                " if (result % 3 == 0) { free(block); return result; }",
            ]);
        }
        if self.dice.one_in(2) {
            body += self.dice.pick(&[
                " result += block[a0 / 4 % 4];",
                " result += *(word *)hidden_address(block);",
                " result += block != 0;",
                " memcpy(&result, block + a0 % 3, sizeof result);",
                " result += (a0 & 8 ? block : &a0)[0];",
            ]);
        }
        self.define_word_function(self.dice.pick(&File::UNITS), "", &format!("{body} free(block); return result;"), 8);
    }
}
