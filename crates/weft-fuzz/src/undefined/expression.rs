//! Expressions without effects, over the variables that every function has.

use crate::dice::Dice;

pub(super) const INTS: [&str; 4] = ["a", "b", "c", "d"];
pub(super) const LONGS: [&str; 2] = ["v", "w"];
pub(super) const POINTERS: [&str; 2] = ["p", "q"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Int,
    Long,
}

pub(super) struct Expressions<'a> {
    pub dice: &'a Dice,
    /// The counters of the loops around, which stay between 0 and 15.
    pub counters: Vec<String>,
}

impl Expressions<'_> {
    /// Mostly small, and otherwise near a place where some check begins to fail.
    pub fn constant(&self, width: Width) -> String {
        let edges = ["INT_MAX", "INT_MIN", "(INT_MAX - 9)", "(INT_MIN + 9)", "0x40000000", "46341", "31", "32", "-1"];
        let long_edges = ["LONG_MAX", "LONG_MIN", "(LONG_MAX - 9)", "0x100000000", "3037000500", "63L", "-64L"];
        match width {
            _ if !self.dice.one_in(5) => (self.dice.below(16) as i32 - 2).to_string(),
            Width::Int => self.dice.pick(&edges).to_owned(),
            Width::Long => self.dice.pick(&long_edges).to_owned(),
        }
    }

    pub fn variable(&self, width: Width) -> String {
        match width {
            Width::Int if self.dice.one_in(3) && !self.counters.is_empty() => self.dice.pick(&self.counters),
            Width::Int => self.dice.pick(&INTS).to_owned(),
            Width::Long => self.dice.pick(&LONGS).to_owned(),
        }
    }

    /// Never a constant, which the front end would fold.
    pub fn number(&self, width: Width, depth: u32) -> String {
        if depth == 0 {
            return self.variable(width);
        }
        let left = self.number(width, self.dice.below(depth));
        let right = if self.dice.one_in(2) { self.constant(width) } else { self.number(width, depth - 1) };
        match self.dice.below(16) {
            0..=2 => format!("ADD({left}, {right})"),
            3 => format!("SUB({left}, {right})"),
            4 => format!("SUB({right}, {left})"),
            5 => format!("MUL({left}, {right})"),
            6 => format!("NEG({left})"),
            7 => format!("{}({left}, {})", self.dice.pick(&["SHL", "SHR"]), self.count()),
            8 => format!("({left} & {})", self.dice.pick(&["7", "255", "0xffff", "INT_MAX"])),
            9 => format!("({left} {} {})", self.dice.pick(&["/", "%"]), self.dice.within(2..=100)),
            10 => format!("({} ? {left} : {right})", self.condition(depth - 1)),
            _ if width == Width::Long => format!("(long){}", self.number(Width::Int, depth)),
            11 => {
                format!("(int)({}){}", self.dice.pick(&["short", "unsigned char", "int"]), self.number(Width::Long, 1))
            }
            12 => format!("TRUTH({} & {})", self.variable(Width::Int), self.dice.pick(&[1, 2, 3])),
            _ => self.place(),
        }
    }

    fn count(&self) -> String {
        match self.dice.below(4) {
            0 => self.dice.below(34).to_string(),
            1 => format!("({} & {})", self.variable(Width::Int), self.dice.pick(&[7, 31, 63])),
            _ => self.variable(Width::Int),
        }
    }

    /// Between -15 and 18.
    fn index(&self) -> String {
        match self.dice.below(6) {
            0 => self.dice.below(13).to_string(),
            1 => format!("{} % {}", self.variable(Width::Int), self.dice.pick(&[3, 12, 13])),
            2 | 3 if let Some(counter) = self.dice.any(&self.counters) => {
                format!("{counter} + {}", self.dice.below(5) as i32 - 1)
            }
            _ => format!("{} & {}", self.variable(Width::Int), self.dice.pick(&[3, 7, 11, 15])),
        }
    }

    /// An `int` in memory.
    pub fn place(&self) -> String {
        match self.dice.below(3) {
            0 => format!("TABLE({})", self.index()),
            1 => format!("AT({}, {})", self.dice.pick(&POINTERS), self.index()),
            _ => "MEMBER(item, count)".to_owned(),
        }
    }

    /// Often one that guards a later operation, or nearly does.
    pub fn condition(&self, depth: u32) -> String {
        let width = if self.dice.one_in(4) { Width::Long } else { Width::Int };
        let operator = self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let left = self.number(width, depth);
        match self.dice.below(8) {
            0 => format!("{left} >= 0 && {left} < {}", self.dice.pick(&[12, 13, 31, 32, 33, 46341, 46342])),
            1 => self.dice.pick(&["loose", "!loose", "(uintptr_t)p % 4 == 0"]).to_owned(),
            2 | 3 => format!("{left} {operator} {}", self.variable(width)),
            _ => format!("{left} {operator} {}", self.constant(width)),
        }
    }
}
