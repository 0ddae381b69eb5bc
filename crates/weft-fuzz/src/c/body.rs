//! The body of a function while it is written: its text, what is in scope, and what it may do.

use std::cell::Cell;

use super::file::File;
use super::place::Place;
use super::program::Program;
use super::signature::Effects;
use super::types::Type;
use crate::dice::Dice;

/// Blocks this deep hold only simple statements.
const MAX_DEPTH: usize = 5;
/// So does the rest of a function that has this many lines.
const MAX_LINES: u32 = 40;

/// What the current block holds so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passed {
    Nothing,
    /// A label that is reached from outside the block, or from further down.
    Label,
    /// Such a label, and then a variable with a cleanup.
    LabelAndCleanup,
}

pub(super) struct Body<'a> {
    pub program: &'a Program,
    pub dice: &'a Dice,
    pub file: File,
    pub effects: Effects,
    /// None for `void`.
    pub result: Option<Type>,
    /// GCC cannot inline a function that calls `setjmp`.
    pub must_be_inlined: bool,
    /// A comparison of a `restrict` parameter with the object that it may point to.
    pub restrict_test: Option<String>,
    /// From the oldest to the newest.
    pub objects: Vec<Place>,
    pub reals: Vec<EdgyReal>,
    /// Statements that leave the current block, such as `break;`.
    pub exits: Vec<String>,
    pub passed: Passed,
    /// A `jmp_buf *` that may be jumped to.
    pub jump_buffer: Option<String>,
    /// Whether a `longjmp` may come back to this function, and leave `sum` indeterminate if it has changed.
    pub is_sum_frozen: bool,
    /// Inside an OpenMP construct, where no `return` and no nested function may stand.
    pub is_in_region: bool,
    /// How often the current block runs in one call, at most.
    pub trips: u32,
    /// How many statements one call runs, roughly.
    pub cost: Cell<u32>,
    depth: usize,
    lines: u32,
    text: String,
}

/// A variable that may be huge or infinite.
#[derive(Clone)]
pub(super) struct EdgyReal {
    pub name: String,
    pub ty: &'static str,
    pub may_be_nan: bool,
}

pub(super) struct Written {
    /// With its braces.
    pub text: String,
    pub cost: u32,
}

impl<'a> Body<'a> {
    pub fn new(program: &'a Program, file: File, effects: Effects) -> Body<'a> {
        let globals = program.globals.iter().filter(|global| file.sees(global.0)).map(|global| global.1.clone());
        let objects = match effects {
            Effects::Const => Vec::new(),
            Effects::Pure => {
                globals.filter(|it| !it.is_volatile).map(|it| Place { is_writable: false, ..it }).collect()
            }
            Effects::Any | Effects::Jumps | Effects::Unwinds => globals.collect(),
        };
        Body {
            program,
            dice: &program.dice,
            file,
            effects,
            result: None,
            must_be_inlined: false,
            restrict_test: None,
            objects,
            reals: Vec::new(),
            exits: Vec::new(),
            passed: Passed::Nothing,
            jump_buffer: None,
            is_sum_frozen: false,
            is_in_region: false,
            trips: 1,
            cost: Cell::new(0),
            depth: 1,
            lines: 0,
            text: "{\n    word sum = 0;\n".to_owned(),
        }
    }

    pub fn finish(self) -> Written {
        Written { text: self.text + "}", cost: self.cost.get() }
    }

    pub fn name(&self, stem: &str) -> String {
        self.program.local_name(stem)
    }

    /// One of the helpers that this file can call.
    pub fn visible(&self, helpers: &'a [(File, String)]) -> Option<&'a str> {
        self.dice.any(helpers.iter().filter(|helper| self.file.sees(helper.0))).map(|helper| helper.1.as_str())
    }

    pub fn has_side_effects(&self) -> bool {
        self.effects >= Effects::Any
    }

    pub fn may_nest(&self) -> bool {
        self.depth < MAX_DEPTH && self.lines < MAX_LINES
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.depth), text.as_ref());
        self.lines += 1;
        self.cost.set(self.cost.get() + self.trips);
    }

    /// Writes `head { ... }`. What `fill` declares, and the exits that it adds, end with the block.
    pub fn block(&mut self, head: impl AsRef<str>, fill: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        let objects = self.objects.len();
        let reals = self.reals.len();
        let exits = self.exits.len();
        let passed = std::mem::replace(&mut self.passed, Passed::Nothing);
        self.depth += 1;
        fill(self);

        for object in self.objects.split_off(objects) {
            if !self.dice.one_in(3) {
                self.observe(object.digest(self.dice));
            }
        }
        self.reals.truncate(reals);
        self.exits.truncate(exits);
        self.passed = passed;
        self.depth -= 1;
        self.line("}");
    }

    pub fn note_cleanup(&mut self) {
        if self.passed == Passed::Label {
            self.passed = Passed::LabelAndCleanup;
        }
    }

    /// Makes a value count. Printing it places a fault best, but the call hides much from the optimizer.
    pub fn observe(&mut self, value: String) {
        if self.is_sum_frozen || self.has_side_effects() && self.dice.one_in(2) {
            self.line(format!("SHOW({value});"));
        } else {
            self.line(format!("sum = sum * 31 + ({value});"));
        }
    }

    pub fn show_everything(&mut self) {
        for object in self.objects.clone() {
            self.line(format!("SHOW({});", object.digest(self.dice)));
        }
        if self.file == File::Subject {
            for name in self.program.types[2..].iter().map(Type::name) {
                self.line(format!("SHOW(sizeof({name}) << 8 | _Alignof({name}));"));
            }
        }
        self.line("SHOW(take_exceptions());");
    }

    /// Writes a `return` whose value, or what is printed before it, depends on `sum`.
    pub fn leave(&mut self) {
        let Some(ty) = self.result.clone() else {
            self.line("SHOW(sum);");
            return self.line("return;");
        };
        if ty.is_scalar() {
            return self.line(format!("return {};", ty.fit(format!("(sum + {})", self.expression()))));
        }

        let name = self.name("result");
        self.line(format!("{} = {};", ty.declare(&name), self.initializer(&ty)));
        // Reads between the writes would see a result that is built in the caller's object.
        for _ in 0..self.dice.within(1..=3) {
            let part = Place::variable(&name, ty.clone()).scalar(self.dice);
            self.line(format!("{} = {};", part.text, part.ty.fit(format!("(sum + {})", self.operand()))));
        }
        self.line(format!("return {name};"));
    }
}
