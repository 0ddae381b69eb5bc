//! Small loops in which each iteration needs the last: recurrences through arrays, CRCs, and searches in trees.

use super::body::Body;

/// The elements of each array.
const ELEMENTS: u32 = 16;

/// How far from the counter an index may be.
const REACH: u32 = 3;

impl Body<'_> {
    pub fn recurrence(&mut self) {
        self.block("", |body| match body.dice.below(4) {
            0 => body.crc(),
            1 => body.tree_search(),
            _ => body.array_recurrence(),
        });
    }

    /// Two pointers, which may lead into one array, are read and written near the counter.
    fn array_recurrence(&mut self) {
        let [one, other, pointer, mode, i] = ["a", "b", "p", "m", "i"].map(|stem| self.name(stem));
        let element = self.dice.pick(&["unsigned char", "unsigned", "word"]);
        self.line(format!("{element} {one}[{ELEMENTS}], {other}[{ELEMENTS}];"));
        self.line(format!(
            "{element} *{pointer} = {} ? {one} : {other};",
            self.dice.pick(&["0", "hidden(0)", "hidden(1)"])
        ));
        self.line(format!("word {mode} = {};", self.expression()));
        let all = format!("for (int {i} = 0; {i} < {ELEMENTS}; {i}++)");
        self.line(format!("{all} {other}[{i}] = 3u * ({one}[{i}] = hidden({mode} + {i} * {i}));"));

        let dice = self.dice;
        let place = || {
            let offset = dice.within(0..=2 * REACH) as i32 - REACH as i32;
            format!("{}[{i} + {offset}]", dice.pick(&[&one, &one, &pointer]))
        };
        let end = dice.within(REACH..=ELEMENTS - REACH);
        let bound = match dice.below(3) {
            0 => end.to_string(),
            1 => format!("(int)hidden({end})"),
            _ => format!("({mode} < {end} ? {mode} : {end})"),
        };
        if dice.one_in(3) {
            self.line(format!("_Pragma(\"GCC unroll {}\")", dice.below(5)));
        }

        let counter = dice.pick(&["int", "unsigned", "long"]);
        self.block(format!("for ({counter} {i} = {REACH}; {i} < {bound}; {i}++)"), |body| {
            for _ in 0..dice.within(1..=3) {
                let guard = match dice.below(8) {
                    0 => format!("if ({mode} & {}) ", dice.within(1..=3)),
                    1 => format!("if ({} & 1) ", place()),
                    2 => format!("if ({} % 7 == 0) break; else ", dice.pick(&[mode.clone(), place()])),
                    _ => String::new(),
                };
                body.line(format!("{guard}{} = {} * 5u + {};", place(), place(), place()));
            }
        });
        self.line(format!("{all} {mode} = {mode} * 31 + {one}[{i}] + 7u * {other}[{i}];"));
        self.observe(mode);
    }

    fn crc(&mut self) {
        let [crc, data, i] = ["c", "d", "i"].map(|stem| self.name(stem));
        let (ty, bits) =
            self.dice.pick(&[("unsigned char", 8), ("unsigned short", 16), ("unsigned", 32), ("word", 64)]);
        self.line(format!("{ty} {crc} = {};", self.expression()));
        self.line(format!("unsigned short {data} = {};", self.expression()));

        let polynomial = format!("({ty}){:#x}ul", self.dice.bits());
        let (shifted, out) = if self.dice.one_in(2) {
            (format!("{crc} >> 1"), crc.clone())
        } else {
            (format!("{crc} << 1"), format!("{crc} >> {}", bits - 1))
        };
        let feedback = if self.dice.one_in(2) { format!("(({out}) & 1)") } else { format!("((({out}) ^ {data}) & 1)") };
        let join = self.dice.pick(&["^", "^", "^", "|", "+"]);
        let step = match self.dice.below(3) {
            0 => format!("{feedback} ? ({shifted}) {join} {polynomial} : {shifted}"),
            1 => format!("({shifted}) {join} (-(word){feedback} & {polynomial})"),
            _ => format!("({shifted}) {join} (word){feedback} * {polynomial}"),
        };
        let count = self.dice.pick(&[7, 8, 8, 16, 32]);
        self.line(format!("for (int {i} = 0; {i} < {count}; {i}++) {{ {crc} = {step}; {data} >>= 1; }}"));
        self.observe(format!("{crc} + (word){data}"));
    }

    fn tree_search(&mut self) {
        let [tag, nodes, node, key, path] = ["t", "a", "p", "k", "w"].map(|stem| self.name(stem));
        let ty = self.dice.pick(&["int", "unsigned", "word"]);
        let members = self.dice.shuffled([format!("{ty} key;"), format!("struct {tag} *left, *right;")]).concat();
        self.line(format!("struct {tag} {{ {members} }} {nodes}[4] = {{"));
        self.line(format!(
            "{{.key = 4, .left = {nodes} + 1, .right = {nodes} + 3}}, {{.key = 1, .right = {nodes} + 2}},"
        ));
        self.line(format!("{{.key = 2}}, {{.key = 6}}}}, *{node} = {nodes} + hidden(0);"));
        self.line(format!("{ty} {key} = ({}) % 9 - 1;", self.expression()));
        self.line(format!("word {path} = 0;"));

        let left = format!("{node} = {node}->left;");
        let right = format!("{node} = {node}->right;");
        let step = match self.dice.below(3) {
            0 => format!("if ({key} < {node}->key) {left} else if ({key} > {node}->key) {right} else break;"),
            1 => format!("if ({key} > {node}->key) {right} else if ({key} == {node}->key) break; else {left}"),
            _ => format!("if ({key} <= {node}->key) {left} else {right}"),
        };
        self.line(format!("while ({node}) {{ {path} = {path} * 8 + {node}->key; {step} }}"));
        self.observe(path);
    }
}
