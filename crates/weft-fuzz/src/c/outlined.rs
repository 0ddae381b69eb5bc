//! Statements that become functions of their own: nested functions, and OpenMP's regions.
//!
//! No result depends on the threads. Either one thread at a time runs a region's statements, or these only read what is
//! outside them, and their sums are combined by an operator for which the order does not matter.

use super::batch::has_openmp;
use super::body::Body;
use super::place::Place;
use super::signature::Effects;
use super::types::Type;

/// What starting a team of threads costs, in statements.
const TEAM_COST: u32 = 300;

const SCHEDULES: [&str; 5] =
    ["", " schedule(static, 2)", " schedule(dynamic)", " schedule(guided, 3)", " schedule(auto)"];

impl Body<'_> {
    pub fn outlined_statement(&mut self) {
        if self.is_in_region || self.must_be_inlined {
            return self.assign();
        }
        let may_start_team = has_openmp(self.program.seed) && self.has_side_effects() && self.trips <= 5;
        match self.dice.below(5) {
            0 | 1 if may_start_team => self.shared_loop(),
            2 if may_start_team => self.region_of_one_thread(),
            _ => self.nested_function(),
        }
    }

    /// Writes statements that have a `sum` of their own, and that no jump leaves.
    fn apart(&mut self, effects: Effects, fill: impl FnOnce(&mut Self)) {
        let objects = self.objects.clone();
        let outer_effects = self.effects;
        let exits = std::mem::take(&mut self.exits);
        let jump_buffer = self.jump_buffer.take();
        let result = self.result.replace(Type::word());
        let was_sum_frozen = std::mem::replace(&mut self.is_sum_frozen, false);
        self.effects = effects.min(outer_effects);
        fill(self);

        self.objects = objects;
        self.effects = outer_effects;
        self.exits = exits;
        self.jump_buffer = jump_buffer;
        self.result = result;
        self.is_sum_frozen = was_sum_frozen;
    }

    /// It is called at once, directly or through a trampoline, so its statements may do what those around them may.
    fn nested_function(&mut self) {
        let [name, parameter, label] = ["nested", "a", "escape"].map(|stem| self.name(stem));
        let count = self.trip_count().min(2);
        let escapes = self.has_side_effects() && self.dice.one_in(4);
        self.block("", |body| {
            if escapes {
                body.line(format!("__label__ {label};"));
            }
            body.apart(Effects::Any, |body| {
                body.block(format!("word {name}(word {parameter})"), |body| {
                    body.line("word sum = 0;");
                    body.objects.push(Place::variable(&parameter, Type::word()));
                    // Such a jump runs no cleanups, so it comes before any are declared.
                    if escapes {
                        body.assign_if_possible();
                        body.line(format!("if ({}) goto {label};", body.condition()));
                    }
                    body.repeated(count, |body| body.statements(4));
                    body.leave();
                });
            });

            for _ in 0..count {
                body.call_nested(&name);
            }
            if escapes {
                body.line(format!("{label}:;"));
            }
        });
    }

    fn assign_if_possible(&mut self) {
        if let Some(place) = self.place(|place| place.is_writable && place.ty.is_scalar()) {
            self.line(format!("{} = {};", place.text, self.value(&place.ty)));
        }
    }

    fn call_nested(&mut self, name: &str) {
        let mut callee = name.to_owned();
        if self.has_side_effects() && self.dice.one_in(3) {
            callee = format!("((word (*)(word))hidden_address({name}))");
        }
        let result = self.name("v");
        self.line(format!("word {result} = {callee}({});", self.operand()));
        self.observe(result);
    }

    fn region(&mut self, effects: Effects, fill: impl FnOnce(&mut Self)) {
        self.cost.set(self.cost.get() + TEAM_COST * self.trips);
        self.is_in_region = true;
        self.apart(effects, fill);
        self.is_in_region = false;
    }

    fn region_of_one_thread(&mut self) {
        let inner = self.dice.pick(&["master", "single", "single nowait", "sections"]);
        let is_task = self.dice.one_in(2);
        self.line(format!("#pragma omp parallel num_threads({})", self.dice.within(1..=3)));
        self.line(format!("#pragma omp {inner}"));
        self.region(Effects::Any, |body| {
            body.block("", |body| {
                if is_task {
                    body.line(format!("#pragma omp task{}", body.dice.pick(&["", " if(0)", " untied", " final(1)"])));
                }
                body.block("", |body| {
                    body.line("word sum = 0;");
                    body.block("", |body| body.statements(4));
                    body.line("SHOW(sum);");
                });
            });
        });
    }

    /// The directives, up to where the data clauses go.
    fn loop_directive(&self) -> String {
        let team = format!("#pragma omp parallel num_threads({})", self.dice.within(1..=3));
        match self.dice.below(4) {
            0 => format!("{team}\n#pragma omp single\n#pragma omp taskloop grainsize({})", self.dice.within(1..=3)),
            1 => format!("{team}\n#pragma omp for{}", self.dice.pick(&SCHEDULES)),
            _ => team.replace("parallel", "parallel for") + self.dice.pick(&SCHEDULES),
        }
    }

    fn loop_header(&self, counter: &str, count: u32) -> String {
        let ty = self.dice.pick(&["int", "unsigned", "long", "short"]);
        let step = self.dice.within(1..=3);
        let end = format!("({ty})hidden({})", count * step);
        match self.dice.below(3) {
            0 => format!("for ({ty} {counter} = {end}; {counter} > 0; {counter} -= {step})"),
            1 => format!("for ({ty} {counter} = 1; {counter} <= {end}; {counter} += {step})"),
            _ => format!("for ({ty} {counter} = 0; {counter} < {}; {counter} += {step})", count * step),
        }
    }

    fn shared_loop(&mut self) {
        let [total, added, last, first, row, column] = ["r", "r", "l", "v", "i", "i"].map(|stem| self.name(stem));
        let count = self.trip_count().min(5);
        let operator = self.dice.pick(&["+", "^", "*", "|"]);
        let is_collapsed = self.dice.one_in(3);
        self.block("", |body| {
            body.line(format!("word {total} = 1, {added} = 0, {last} = 0, {first} = {};", body.expression()));
            let clauses = format!("reduction({operator} : {total}) lastprivate({last}) firstprivate({first})");
            body.line(format!("{} {clauses} collapse({})", body.loop_directive(), 1 + u32::from(is_collapsed)));

            let mut head = body.loop_header(&row, count);
            if is_collapsed {
                head += &format!(" {}", body.loop_header(&column, 2));
            }
            body.region(Effects::Pure, |body| {
                body.objects.retain(|object| !object.is_volatile);
                for object in &mut body.objects {
                    object.is_writable = false;
                }
                body.objects.extend([&first, &row].map(|name| Place::read_only(name, Type::word())));
                body.block(head, |body| {
                    body.line(format!("word sum = {row} * 7 + {};", if is_collapsed { &column } else { &first }));
                    body.block("", |body| body.repeated(2 * count, |body| body.statements(3)));
                    body.line(format!("{total} {operator}= sum;"));
                    body.line(format!("{last} = sum;"));
                    body.line(format!("#pragma omp {}", body.dice.pick(&["atomic", "critical"])));
                    body.line(format!("{added} += sum >> 3;"));
                });
            });
            for name in [total, added, last] {
                body.observe(name);
            }
        });
    }
}
