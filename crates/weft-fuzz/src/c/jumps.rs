//! `setjmp`, `__builtin_setjmp` and unwinding.

use super::body::Body;
use super::place::Place;
use super::signature::Effects;

impl Body<'_> {
    pub fn may_call_setjmp(&self) -> bool {
        self.has_side_effects() && !self.must_be_inlined
    }

    /// Statements that leave through the callers' frames, or to a `setjmp` of this function.
    pub fn nonlocal_exits(&self) -> Vec<String> {
        let mut exits = Vec::new();
        if let Some(buffer) = &self.jump_buffer {
            exits.push(self.jump(buffer));
        }
        if self.effects == Effects::Unwinds {
            exits.push("unwind();".to_owned());
        }
        exits
    }

    fn jump(&self, buffer: &str) -> String {
        let seed = self.program.seed;
        match self.dice.below(4) {
            0 => format!("longjmp(*{buffer}, 1);"),
            1 => format!("s{seed}_jump({buffer}, 1);"),
            2 => self.conditional_jump(buffer),
            _ => format!("s{seed}_jumper()({buffer}, 1);"),
        }
    }

    pub fn conditional_jump(&self, buffer: &str) -> String {
        format!("s{}_jump_if({buffer}, {} && {});", self.program.seed, self.condition(), self.condition())
    }

    pub fn jump_region(&mut self) {
        match self.dice.below(4) {
            0 => self.builtin_setjmp(),
            1 => self.setjmp_in_loop(),
            _ => self.setjmp(|body| body.statements(4)),
        }
    }

    fn declare_buffer(&mut self) -> String {
        let name = self.name("buffer");
        self.line(format!("{}jmp_buf {name};", self.dice.rarely(2, "static ")));
        name
    }

    /// Writes statements that may jump to the buffer. They change no variable that this would make indeterminate.
    fn protected(&mut self, buffer: &str, fill: impl FnOnce(&mut Self)) {
        let objects = self.objects.clone();
        for object in &mut self.objects {
            object.is_writable &= object.is_static || object.is_volatile;
        }
        let outer_buffer = self.jump_buffer.replace(format!("&{buffer}"));
        let was_sum_frozen = std::mem::replace(&mut self.is_sum_frozen, true);
        fill(self);

        self.objects = objects;
        self.jump_buffer = outer_buffer;
        self.is_sum_frozen = was_sum_frozen;
    }

    pub fn setjmp(&mut self, fill: impl FnOnce(&mut Self)) {
        let buffer = self.declare_buffer();
        let test = self.dice.pick(&["!setjmp(B)", "setjmp(B) == 0", "_setjmp(B) != 1"]).replace('B', &buffer);
        self.protected(&buffer, |body| {
            body.block(format!("if ({test})"), |body| {
                if body.dice.one_in(3) {
                    body.line(body.conditional_jump(&format!("&{buffer}")));
                }
                fill(body);
                body.line(body.jump(&format!("&{buffer}")));
            });
        });
        self.block("else", |body| body.statements(2));
    }

    /// One trip saves a value and calls `setjmp`. The jump comes when later trips have computed other values.
    fn setjmp_in_loop(&mut self) {
        let [saved, fresh, counter, label] = ["saved", "v", "i", "out"].map(|stem| self.name(stem));
        let ty = self.program.value_type();
        let count = self.trip_count();
        self.block("", |body| {
            let buffer = body.declare_buffer();
            body.line(format!("{};", ty.declare(&saved)));
            body.protected(&buffer, |body| {
                body.block(format!("for (word {counter} = 0; {counter} < hidden({count}); {counter}++)"), |body| {
                    body.line(format!("{} = {};", ty.declare(&fresh), body.value(&ty)));
                    let part = Place::variable(&fresh, ty.clone()).scalar(body.dice);
                    let changing = format!("hidden({counter} + {})", body.operand());
                    body.line(format!("{} = {};", part.text, part.ty.fit(changing)));
                    body.block(format!("if (hidden({counter}) == 0)"), |body| {
                        let digest = Place::variable(&saved, ty.clone()).digest(body.dice);
                        body.line(format!("{saved} = {fresh};"));
                        body.line(format!("if (setjmp({buffer})) {{ SHOW({digest}); goto {label}; }}"));
                    });
                    body.repeated(count, |body| body.statements(2));
                });
                body.line(body.jump(&format!("&{buffer}")));
            });
        });
        self.line(format!("{label}:;"));
    }

    /// After this kind of jump, all variables have their latest values.
    fn builtin_setjmp(&mut self) {
        let buffer = self.name("buffer");
        let jump = format!("builtin_jump({buffer});");
        self.line(format!("{}void *{buffer}[5];", self.dice.rarely(2, "static ")));
        self.block(format!("if (!__builtin_setjmp({buffer}))"), |body| {
            body.exits.push(jump.clone());
            body.assign();
            body.statements(3);
            body.line(jump);
        });
        self.block("else", |body| body.statements(2));
    }

    /// Ends the function with a call in tail position that may jump back into it, if there is such a callee.
    pub fn leave_by_protected_call(&mut self) {
        let callee = self.affordable(1, |it| it.effects == Effects::Jumps && it.result == self.result);
        let Some(callee) = callee.filter(|_| self.may_call_setjmp() && self.result.is_some()) else {
            return self.leave();
        };
        let buffer = self.declare_buffer();
        self.line("SHOW(sum);");
        self.block(format!("if (setjmp({buffer}))"), Body::leave);
        self.protected(&buffer, |body| {
            let call = body.call_with(callee, None);
            body.line(format!("return {call};"));
        });
    }
}
