//! GNU vectors of 2 to 512 bytes. Their lanes are unsigned except where a cast says otherwise, so nothing overflows.

use super::body::Body;

/// Each integer type of a lane, and its size.
const LANES: [(&str, u32); 4] = [("char", 1), ("short", 2), ("int", 4), ("long", 8)];
const SIZES: [u32; 12] = [2, 4, 8, 8, 16, 16, 16, 32, 32, 64, 256, 512];
/// GCC is slow on vectors of more lanes.
const MOST_LANES: u32 = 64;

/// Some variables of one vector type.
struct Vectors {
    /// The names of the type and of its signed twin.
    unsigned: String,
    signed: String,
    lane: &'static str,
    lane_bytes: u32,
    count: u32,
    variables: Vec<String>,
}

fn vector_type(lane: &str, bytes: u32) -> String {
    format!("{lane} __attribute__((vector_size({bytes})))")
}

impl Body<'_> {
    /// The vectors live across other statements, and are then observed lane by lane.
    pub fn work_on_vectors(&mut self) {
        self.block("", |body| {
            let vectors = body.declare_vectors();
            for _ in 0..body.dice.within(2..=5) {
                body.vector_statement(&vectors);
            }
            body.statements(1);
            body.vector_statement(&vectors);

            let total = body.name("total");
            let lanes: Vec<String> = vectors.variables.iter().map(|name| format!("{name}[i]")).collect();
            body.line(format!("word {total} = 0;"));
            body.line(format!(
                "for (int i = 0; i < {}; i++) {total} = {total} * 31 + ({});",
                vectors.count,
                lanes.join(" ^ ")
            ));
            body.observe(total);
        });
    }

    fn declare_vectors(&mut self) -> Vectors {
        let (lane, lane_bytes) = self.dice.pick(&LANES);
        let count = (self.dice.pick(&SIZES) / lane_bytes).clamp(1, MOST_LANES);
        let [unsigned, signed] = ["t", "t"].map(|stem| self.name(stem));
        self.line(format!("typedef unsigned {} {unsigned};", vector_type(lane, count * lane_bytes)));
        self.line(format!("typedef signed {} {signed};", vector_type(lane, count * lane_bytes)));

        let variables: Vec<String> = (0..3).map(|_| self.name("v")).collect();
        for name in &variables {
            let lane_value = |_| if self.dice.one_in(3) { self.operand() } else { self.constant() };
            let lanes: Vec<String> = (0..self.dice.within(count.div_ceil(2)..=count)).map(lane_value).collect();
            self.line(format!("{unsigned} {name} = {{{}}};", lanes.join(", ")));
        }
        Vectors { unsigned, signed, lane, lane_bytes, count, variables }
    }

    fn vector_statement(&mut self, vectors: &Vectors) {
        let Vectors { unsigned, count, lane_bytes, .. } = vectors;
        let target = self.dice.pick(&vectors.variables);
        let value = self.vector_expression(vectors, 2);
        let lane = self.dice.below(*count);
        match self.dice.below(8) {
            0 => self.line(format!("{target}[{lane}] = ({value})[{}];", self.dice.below(*count))),
            1 => self.line(format!("{target}[(word){} % {count}] = {};", self.operand(), self.operand())),
            2 => {
                let byte = self.dice.below(count * lane_bytes);
                let pun = self.name("pun");
                self.line(format!(
                    "union {{ {unsigned} whole; unsigned char bytes[sizeof({unsigned})]; }} {pun} = {{{value}}};"
                ));
                self.line(format!("{pun}.bytes[{byte}] += {pun}.bytes[{lane}];"));
                self.line(format!("{target} = {pun}.whole;"));
            }
            3 => self.line(format!("for (int i = hidden(3); i > 0; i--) {target} += {value};")),
            _ => self.line(format!("{target} {}= {value};", self.dice.pick(&["", "", "+", "^", "*"]))),
        }
    }

    fn vector_expression(&self, vectors: &Vectors, depth: u32) -> String {
        if depth == 0 {
            return self.dice.pick(&vectors.variables);
        }
        let Vectors { unsigned, signed, lane, count, .. } = vectors;
        let [left, right] = [(); 2].map(|()| self.vector_expression(vectors, depth - 1));
        let top = 8 * vectors.lane_bytes - 1;
        let viewed = format!("({}){left}", self.dice.pick(&[unsigned, signed]));
        let indices: Vec<String> = (0..*count).map(|_| self.dice.below(2 * count).to_string()).collect();

        let text = match self.dice.below(16) {
            0..=3 => format!("{left} {} {right}", self.dice.pick(&["+", "-", "*", "&", "|", "^", "& ~", "+ -"])),
            4 => format!("{left} {} (unsigned {lane}){}", self.dice.pick(&["+", "*", "&"]), self.operand()),
            5 => {
                let comparison = self.dice.pick(&["==", "!=", "<", "<=", ">", ">="]);
                format!("{viewed} {comparison} (__typeof__({viewed})){right}")
            }
            6 => format!("{left} << {}", self.shift_count(top, &right)),
            7 => format!("{viewed} >> {}", self.shift_count(top, &format!("(__typeof__({viewed})){right}"))),
            8 => format!("{viewed} {} {}", self.dice.pick(&["/", "%"]), self.dice.within(1..=100)),
            9 => format!("{left} {} ({right} | 1)", self.dice.pick(&["/", "%"])),
            10 => format!("{} ? {left} : {right}", self.condition()),
            11 => format!("__builtin_shuffle({left}, {right}, {})", self.dice.pick(&vectors.variables)),
            12 => format!("__builtin_shuffle({left}, {right}, ({unsigned}){{{}}})", indices.join(", ")),
            13 => format!("__builtin_shufflevector({left}, {right}, {})", indices.join(", ")),
            14 => {
                let (other, bytes) = self.dice.pick(&LANES);
                let converted =
                    format!("__builtin_convertvector({viewed}, unsigned {})", vector_type(other, count * bytes));
                format!("__builtin_convertvector({converted} >> 3, {unsigned})")
            }
            _ => {
                let (float, bytes) = self.dice.pick(&[("float", 4), ("double", 8)]);
                let converted = format!("__builtin_convertvector({left} & 127, {})", vector_type(float, count * bytes));
                format!("__builtin_convertvector({converted} / 2, {unsigned})")
            }
        };
        format!("(({unsigned})({text}))")
    }

    /// A constant, a scalar or a vector, with no count above `top`.
    fn shift_count(&self, top: u32, vector: &str) -> String {
        match self.dice.below(3) {
            0 => self.dice.within(0..=top).to_string(),
            1 => format!("(int)((word){} & {top})", self.operand()),
            _ => format!("({vector} & {top})"),
        }
    }
}
