//! Calls of string functions on arguments that the optimizer may know: literals, places in them, and choices among them.
//!
//! A block has two such strings, `left` and `right`, and a `buffer` that always holds a string. The buffer has room for
//! all that the block may append, and its other bytes are not zero, so that a zero too many or too few shows.

use super::body::Body;

/// Each has at least three bytes before its last zero, and at most [`LONGEST`] before its first.
const LITERALS: [&str; 9] = [
    r#""abc""#,
    r#""cab""#,
    r#""abcabc""#,
    r#""bbbcd""#,
    r#""a\0c""#,
    r#""c\0\0""#,
    r#""\0ab""#,
    r#""ab\0cd""#,
    r#""\377a\200""#,
];
const LONGEST: u32 = 6;
const MOST_CALLS: u32 = 6;
const BUFFER_BYTES: u32 = (MOST_CALLS + 1) * LONGEST + 2;

impl Body<'_> {
    pub fn work_on_strings(&mut self) {
        self.block("", |body| {
            body.line(format!("const char *left = {}, *right = {};", body.string(), body.string()));
            body.line(format!("char buffer[{BUFFER_BYTES}], *found;"));
            body.line("memset(buffer, 'c', sizeof buffer), buffer[1] = 0;");
            for _ in 0..body.dice.within(2..=MOST_CALLS) {
                if body.dice.one_in(2) { body.examine_string() } else { body.write_string() }
            }

            body.line("word digest = 0;");
            body.line("for (word i = 0; i < sizeof buffer; i++) digest = digest * 31 + buffer[i];");
            body.cost.set(body.cost.get() + BUFFER_BYTES * body.trips);
            body.observe("digest".to_owned());
        });
    }

    fn string(&self) -> String {
        let literal = self.dice.pick(&LITERALS);
        match self.dice.below(6) {
            0 => format!("{literal} + {}", self.dice.below(4)),
            1 => format!("{literal} + {} % 4", self.operand()),
            2 => format!("({}) ? {literal} : {}", self.condition(), self.dice.pick(&LITERALS)),
            _ => literal.to_owned(),
        }
    }

    /// At most [`LONGEST`].
    fn string_limit(&self) -> String {
        let number = || self.dice.within(0..=LONGEST);
        match self.dice.below(5) {
            0 => format!("{} % {LONGEST}", self.operand()),
            1 => format!("(({}) ? {} : {})", self.condition(), number(), number()),
            _ => number().to_string(),
        }
    }

    fn fill_string_call(&self, template: &str) -> String {
        template
            .replace("TEXT", self.dice.pick(&["left", "left", "buffer"]))
            .replace("BYTE", self.dice.pick(&["'a'", "'c'", "0", "256 + 'b'", "-1"]))
            .replace("LIMIT", &self.string_limit())
    }

    fn examine_string(&mut self) {
        let template = self.dice.pick(&[
            "strlen(TEXT)",
            "(strlen(TEXT) == 0)",
            "strnlen(TEXT, LIMIT)",
            "strspn(TEXT, right)",
            "strcspn(TEXT, right)",
            "(strcmp(TEXT, right) < 0)",
            "(strcmp(right, TEXT) > 0)",
            "(strncmp(TEXT, right, LIMIT) <= 0)",
            "(memcmp(TEXT, right, 1) < 0)",
            "(found = strchr(TEXT, BYTE), found ? found - TEXT : 99)",
            "(found = strrchr(TEXT, BYTE), found ? found - TEXT : 99)",
            "(found = strstr(TEXT, right), found ? found - TEXT : 99)",
            "(found = strpbrk(TEXT, right), found ? found - TEXT : 99)",
        ]);
        self.observe(self.fill_string_call(template));
    }

    fn write_string(&mut self) {
        let template = self.dice.pick(&[
            "(strcpy(buffer, left) - buffer)",
            "(stpcpy(buffer, right) - buffer)",
            "(strcat(buffer, left) - buffer)",
            "(strncat(buffer, right, LIMIT) - buffer)",
            "(strncpy(buffer, left, LIMIT) - buffer)",
            "(stpncpy(buffer, right, LIMIT) - buffer)",
            r#"sprintf(buffer, "%s", left)"#,
            "sprintf(buffer, right)",
            r#"snprintf(buffer, LIMIT, "%s", right)"#,
        ]);
        let call = self.fill_string_call(template);
        if self.dice.one_in(2) {
            self.observe(call)
        } else {
            self.line(format!("{call};"))
        }

        // These two may have overwritten the zero.
        if template.contains("ncpy") {
            self.line(format!("buffer[{LONGEST}] = 0;"));
        }
    }
}
