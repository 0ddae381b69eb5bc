//! The choice of a statement, and those that declare and assign.

use super::body::{Body, Passed};
use super::expression::constant;
use super::place::Place;
use super::types::Type;

/// So many bytes that a few dozen arrays which are never freed exhaust the usual stack of 8 MB.
const LARGE_ARRAY: u32 = 250_000;

impl Body<'_> {
    pub fn statements(&mut self, most: u32) {
        for _ in 0..self.dice.within(most.div_ceil(2)..=most) {
            if self.may_nest() && self.dice.below(5) < 2 { self.compound_statement() } else { self.simple_statement() }
        }
    }

    fn simple_statement(&mut self) {
        match self.dice.below(26) {
            0..=3 => self.declare_variable(),
            4..=6 => self.declare_pointer(),
            7 => self.declare_variable_length_array(),
            8 | 9 => self.declare_with_cleanup(),
            10 => self.real_statement(),
            11 => self.repoint(),
            12 | 13 => self.library_call(),
            14 | 15 => self.exit(),
            16..=20 => self.call(),
            21 => self.observe_object(),
            _ => self.assign(),
        }
    }

    fn compound_statement(&mut self) {
        match self.dice.below(32) {
            0..=2 => self.branch(),
            3..=6 => self.counted_loop(),
            7 => self.switch(),
            8 => self.block_with_exit(),
            9 => self.jump_into_block(),
            10 => self.loop_by_goto(),
            11 | 12 if self.may_call_setjmp() => self.jump_region(),
            13 if self.has_side_effects() => self.retype_memory(),
            14 => self.compare_neighbours(),
            15 | 16 => self.assembly(),
            17 => self.declare_real(),
            18 => match self.place(|it| it.is_writable && !it.ty.is_scalar()) {
                Some(object) => self.block("", |body| body.work_on(object)),
                None => self.assign(),
            },
            19 => self.work_on_vectors(),
            20 => self.work_on_rows(),
            21 | 22 => self.recurrence(),
            23..=25 => self.outlined_statement(),
            26..=28 => self.work_on_strings(),
            29 | 30 => self.work_on_registers(),
            _ => self.block("", |body| body.statements(4)),
        }
    }

    pub fn assign(&mut self) {
        let Some(place) = self.place(|place| place.is_writable && !place.ty.is_array()) else {
            return self.declare_variable();
        };
        let place = if self.dice.one_in(2) { place.scalar(self.dice) } else { place };
        let operator = if matches!(place.ty, Type::Integer(_)) { self.dice.pick(&["=", "=", "+=", "^="]) } else { "=" };
        self.line(format!("{} {operator} {};", place.text, self.value(&place.ty)));
    }

    pub fn store(&mut self, value: String) {
        match self.place(|place| place.is_writable && place.ty.is_scalar()) {
            Some(place) if self.dice.one_in(2) => self.line(format!("{} = {};", place.text, place.ty.fit(value))),
            _ => self.observe(value),
        }
    }

    fn observe_object(&mut self) {
        if let Some(object) = self.dice.any(&self.objects) {
            self.observe(object.scalar(self.dice).read());
        }
    }

    pub fn declare_variable(&mut self) {
        let name = self.name("v");
        let ty = self.program.any_type();
        let mut place = Place::variable(&name, ty.clone());
        let declaration = ty.declare(&name);
        match self.dice.below(12) {
            0 if self.has_side_effects() => {
                place.is_static = true;
                self.line(format!("static {declaration} = {};", ty.initializer(self.dice, &|| constant(self.dice))));
            }
            1 | 2 if self.has_side_effects() && ty.is_scalar() => {
                place.is_volatile = true;
                self.line(format!("volatile {declaration} = {};", self.initializer(&ty)));
            }
            3 => {
                place.is_writable = false;
                self.line(format!("const {declaration} = {};", self.initializer(&ty)));
            }
            4 => {
                let alignment = self.dice.pick(&[32, 64, 256]);
                self.line(format!("{declaration} __attribute__((aligned({alignment}))) = {};", self.initializer(&ty)));
                self.observe(format!("hidden((word)&{name}) % {alignment}"));
            }
            _ => self.line(format!("{declaration} = {};", self.initializer(&ty))),
        }
        self.objects.push(place);
    }

    fn declare_pointer(&mut self) {
        let name = self.name("p");
        let record = self.place(|place| matches!(place.ty, Type::Record(_))).filter(|_| self.dice.one_in(2));
        let ty = record.as_ref().or(self.dice.any(&self.objects)).map_or_else(Type::word, |place| place.ty.clone());
        let declaration = ty.declare_pointer(&name);
        match self.visible(&self.program.allocators) {
            Some(allocate) if self.has_side_effects() && self.dice.one_in(5) => {
                self.line(format!("{declaration} __attribute__((cleanup(release))) = {allocate}(sizeof *{name});"));
                self.note_cleanup();
                self.line(format!("memcpy({name}, (&{}), sizeof *{name});", self.literal(&ty)));
                self.objects.push(Place { pointer: None, ..Place::behind(&name, ty) });
            }
            _ => {
                self.line(format!("{declaration} = {};", self.address(&ty)));
                self.objects.push(Place::behind(&name, ty));
                if self.dice.one_in(2) {
                    self.library_call();
                }
            }
        }
    }

    /// Points a pointer at an older object, which therefore outlives it.
    fn repoint(&mut self) {
        let pointers = self.objects.iter().enumerate().filter(|(_, it)| it.pointer.is_some() && it.is_writable);
        if let Some((age, Place { pointer: Some(pointer), ty, .. })) = self.dice.any(pointers)
            && let Some(address) = self.address_among(&self.objects[..age], ty)
        {
            self.line(format!("{pointer} = {address};"));
        }
    }

    /// Only its first elements are initialized and used.
    pub fn declare_variable_length_array(&mut self) {
        // A cleanup hides the label from GCC 12, which then saves the stack pointer at the start of the block. A jump
        // into the block makes it restore one that it never saved, and a jump back does not free the array.
        if self.passed == Passed::LabelAndCleanup {
            return self.declare_variable();
        }
        let name = self.name("vla");
        let element = self.program.value_type();
        let used = self.dice.within(1..=4);
        let spare = match self.dice.below(2) {
            0 => format!("{} % 9", self.operand()),
            _ => format!("hidden({LARGE_ARRAY}) / sizeof({})", element.name()),
        };
        self.line(format!("{};", element.declare(&format!("{name}[{used} + {spare}]"))));
        self.line(format!("for (int i = 0; i < {used}; i++) {name}[i] = {};", self.value(&element)));
        if self.dice.one_in(3) {
            self.observe(format!("sizeof {name}"));
        }
        self.objects.push(Place::variable(&name, element.array(used)));
    }

    /// Calls a function that `_FORTIFY_SOURCE` checks, within the bounds of a part of an object.
    fn library_call(&mut self) {
        let wants_text = !self.dice.one_in(3);
        let Some(place) = self.place(|it| it.can_be_pointed_to() && (it.ty.is_text() || !wants_text)) else { return };
        let target = &place.text;
        let size = format!("sizeof({})", place.ty.name());
        let source = self.place(|it| it.ty == place.ty && it.can_be_pointed_to());

        match (place.ty.is_text(), self.dice.below(6), source) {
            (true, 0, _) => self.line(format!("snprintf({target}, {size}, \"%lx\", {});", self.expression())),
            (true, 1, _) => self.line(format!("sprintf({target}, \"%d\", (short){});", self.expression())),
            (true, 2, _) => self.line(format!("strcpy({target}, \"literal\" + {} % 8);", self.operand())),
            (true, 3, _) => self.line(format!("strncpy({target}, \"text\", {} % {size} + 1);", self.operand())),
            (true, 4, _) => self.line(format!("memset({target}, {}, {} % {size});", self.operand(), self.operand())),
            (_, 1..=5, Some(source)) => self.line(format!("memmove(&{target}, &{}, {size});", source.text)),
            _ => self.line(format!("memset(&{target}, 0, {size});")),
        }
        if place.ty.is_text() {
            self.observe(format!("strnlen({target}, {size})"));
        }
    }
}
