//! Branches, loops and `goto`.

use super::body::{Body, Passed};
use super::place::Place;
use super::types::Type;

/// No block runs more often than this in one call.
const MAX_TRIPS: u32 = 100;

impl Body<'_> {
    pub fn branch(&mut self) {
        self.block(format!("if ({})", self.condition()), |body| body.statements(3));
        if self.dice.one_in(2) {
            self.block("else", |body| body.statements(2));
        }
    }

    /// A number of trips that the budget allows.
    pub fn trip_count(&self) -> u32 {
        self.dice.pick(&[2, 3, 3, 4, 5, 48]).min(MAX_TRIPS / self.trips)
    }

    /// Writes statements that run `count` times as often as those around them.
    pub fn repeated(&mut self, count: u32, fill: impl FnOnce(&mut Self)) {
        self.trips *= count;
        fill(self);
        self.trips /= count;
    }

    pub fn counted_loop(&mut self) {
        let counter = self.name("i");
        let count = self.trip_count();
        let ty = self.dice.pick(&["int", "unsigned", "long", "unsigned char"]);
        let limit = if self.dice.one_in(2) { count.to_string() } else { format!("({ty})hidden({count})") };
        let head = match self.dice.below(3) {
            0 => format!("for ({ty} {counter} = {limit}; {counter}--;)"),
            _ => format!("for ({ty} {counter} = 0; {counter} < {limit}; {counter}++)"),
        };
        self.block(head, |body| {
            body.objects.push(Place::read_only(&counter, Type::integer(ty)));
            body.exits.extend(["break;".to_owned(), "continue;".to_owned()]);
            body.repeated(count, |body| {
                body.statements(4);
                if count > 5 {
                    body.call();
                }
            });
        });
    }

    pub fn switch(&mut self) {
        self.block(format!("switch ({} % 6)", self.expression()), |body| {
            let labels = body.dice.shuffled(["case 0:", "case 1:", "case 2 ... 3:", "default:"]);
            for label in &labels[..body.dice.within(2..=4) as usize] {
                body.block(label, |body| body.statements(2));
                if !body.dice.one_in(3) {
                    body.line("break;");
                }
            }
        });
    }

    pub fn block_with_exit(&mut self) {
        let label = self.name("out");
        self.block("", |body| {
            body.exits.push(format!("goto {label};"));
            body.statements(3);
            body.exit();
            body.statements(2);
        });
        self.line(format!("{label}:;"));
    }

    /// Leaves some blocks or the function, on a condition.
    pub fn exit(&mut self) {
        let head = format!("if ({})", self.condition());
        let mut exits = self.exits.clone();
        exits.extend(self.nonlocal_exits());
        match self.dice.any(exits) {
            Some(exit) if !self.dice.one_in(8) => self.line(format!("{head} {exit}")),
            _ if !self.is_in_region && self.dice.one_in(3) => self.block(head, Body::leave),
            _ => self.assign(),
        }
    }

    /// Jumps past a declaration, to where the variable is first assigned.
    pub fn jump_into_block(&mut self) {
        let label = self.name("in");
        let name = self.name("v");
        let ty = self.program.value_type();
        self.line(format!("if ({}) goto {label};", self.condition()));
        let head = if self.dice.one_in(2) { format!("if ({})", self.condition()) } else { String::new() };
        self.block(head, |body| {
            body.line(format!("{};", ty.declare(&name)));
            body.block("", |body| body.statements(2));
            body.line(format!("{label}: {name} = {};", body.value(&ty)));
            body.passed = Passed::Label;
            body.objects.push(Place::variable(&name, ty));
            body.statements(3);
        });
    }

    /// Reaches a declaration again without leaving its block. The object keeps its value until it is initialized
    /// again, so its initializer may read it through a pointer.
    pub fn loop_by_goto(&mut self) {
        let [label, counter, pointer, name] = ["again", "n", "p", "v"].map(|stem| self.name(stem));
        let count = self.trip_count();
        let maker = self.callee(count, |function| function.result.as_ref().is_some_and(|ty| !ty.is_scalar()));
        let ty = maker.and_then(|function| function.result.clone()).unwrap_or_else(|| self.program.value_type());
        self.block("", |body| {
            body.line(format!("int {counter} = 0;"));
            body.line(format!("{} = {};", ty.declare_pointer(&pointer), body.address(&ty)));
            body.line(format!("{label}:;"));
            body.passed = Passed::Label;
            body.repeated(count, |body| {
                let previous = Place { pointer: None, ..Place::behind(&pointer, ty.clone()) };
                let value = match maker {
                    Some(function) => body.call_with(function, Some(&previous)),
                    None => body.value(&ty),
                };
                body.line(format!("{} = {value};", ty.declare(&name)));
                body.line(format!("{pointer} = &{name};"));
                body.observe(previous.digest(body.dice));
                body.objects.push(Place::variable(&name, ty));
                body.statements(2);
                body.line(format!("if (++{counter} < {count}) goto {label};"));
            });
        });
    }
}
