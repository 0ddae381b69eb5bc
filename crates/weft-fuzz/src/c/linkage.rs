//! What the units of a program share or keep apart: variables, helpers, inline definitions and constructors.

use super::batch::has_openmp;
use super::body::Body;
use super::expression::constant;
use super::file::File;
use super::place::Place;
use super::program::Program;
use super::signature::Effects;
use super::types::Type;

impl Program {
    pub(super) fn define_globals(&mut self) {
        for _ in 0..self.dice.within(2..=4) {
            let name = self.global_name("g");
            let ty = self.any_type();
            // A region would see the variable of whichever thread runs it.
            let per_thread = if has_openmp(self.seed) { "" } else { "_Thread_local " };
            let qualifier = self.dice.pick(&["", "", "", "", "const ", per_thread, "volatile "]);
            let qualifier = if qualifier == "volatile " && !ty.is_scalar() { "" } else { qualifier };
            let declaration = format!("{qualifier}{}", ty.declare(&name));
            let label = if self.dice.one_in(6) { format!(" __asm__(\"{name}.label\")") } else { String::new() };
            let attribute = self.dice.pick(&["", "", "weak", "aligned(64)", "visibility(\"hidden\")", "used"]);
            self.write(File::Header, format!("extern {declaration}{label};"));
            let definition = format!("{declaration} __attribute__(({attribute})) = {};", self.static_initializer(&ty));
            self.write(self.dice.pick(&File::UNITS), definition);

            let place = Place {
                is_static: true,
                is_writable: qualifier != "const ",
                is_volatile: qualifier == "volatile ",
                ..Place::variable(&name, ty)
            };
            self.globals.push((File::Header, place));
        }

        // One name for two variables, which link-time optimization must keep apart.
        let name = self.global_name("own");
        for unit in File::UNITS {
            let ty = self.any_type();
            self.write(unit, format!("static {} = {};", ty.declare(&name), self.static_initializer(&ty)));
            self.globals.push((unit, Place { is_static: true, ..Place::variable(&name, ty) }));
        }
    }

    fn static_initializer(&self, ty: &Type) -> String {
        ty.initializer(&self.dice, &|| constant(&self.dice))
    }

    /// Defines a helper in some file, and returns the file that declares it.
    fn define_helper(&mut self, attributes: &str, head: &str, body: &str) -> File {
        let file = self.dice.pick(&[File::Header, File::Header, File::Subject, File::Other]);
        let noinline = self.dice.rarely(2, "__attribute__((noinline)) ");
        let storage = if file == File::Header || self.dice.one_in(3) { "static " } else { "" };
        let declared_in = if storage.is_empty() { File::Header } else { file };
        self.write(declared_in, format!("{storage}{head} __attribute__(({attributes}));"));
        self.write(file, format!("{storage}{noinline}{head} {{ {body} }}"));
        declared_in
    }

    pub(super) fn define_address_helpers(&mut self) {
        let name = self.global_name("select");
        let attributes = self.dice.pick(&["", "", "const", "pure", "returns_nonnull", "nonnull(1, 2)"]);
        let body = self.dice.pick(&[
            "return key & 1 ? first : second;",
            "return (char *)first + (-(word)first & hidden(0));",
            "return (void *)((word)second ^ hidden(0));",
            "void *both[] = {first, second}; return both[key % 2];",
        ]);
        let file = self.define_helper(attributes, &format!("void *{name}(void *first, void *second, word key)"), body);
        self.selectors.push((file, name));

        let name = self.global_name("allocate");
        let attributes =
            self.dice.pick(&["", "malloc", "malloc, alloc_size(1)", "assume_aligned(64), returns_nonnull"]);
        let body = "return aligned_alloc(64, (size + 63) & -64);";
        let file = self.define_helper(attributes, &format!("void *{name}(word size)"), body);
        self.allocators.push((file, name));

        self.define_jump_helpers();
    }

    /// One function jumps if it is told to. Its second name, for callers that always tell it to, does not return.
    fn define_jump_helpers(&mut self) {
        let name = format!("s{}_jump", self.seed);
        let parameters = "(jmp_buf *buffer, int is_wanted)";
        let noreturn = "__attribute__((noreturn))";
        let head = format!("void {name}_if{parameters}");
        self.write(File::Header, format!("{head};"));
        self.write(self.dice.pick(&File::UNITS), format!("{head} {{ if (is_wanted) longjmp(*buffer, 1); }}"));

        let second = match self.dice.below(3) {
            0 => format!("void {name}{parameters} __asm__(\"{name}_if\") {noreturn};"),
            1 => format!("static void {noreturn} {name}{parameters} {{ longjmp(*buffer, is_wanted); }}"),
            _ => format!("static inline {noreturn} void {name}{parameters} {{ {name}_if(buffer, 1); abort(); }}"),
        };
        self.write(File::Header, second);
        let promise = self.dice.rarely(3, noreturn);
        self.write(File::Header, format!("static void ({promise} *{name}er(void)){parameters} {{ return {name}; }}"));
    }

    /// An inline definition in one unit, and an external one in the other that counts its calls and adds one to its
    /// result. A call may use either, so it goes through a function that cancels the difference.
    pub(super) fn define_twice(&mut self) {
        let [name, calls] = ["f", "calls"].map(|stem| self.global_name(stem));
        let units = self.dice.shuffled(File::UNITS);
        let mut body = Body::new(self, File::Header, Effects::Const);
        body.objects.push(Place::read_only("a0", Type::word()));
        // An inline definition may not name what is static, so it calls nothing.
        let value = format!("{} {} {}", body.operand(), self.dice.pick(&["+", "*", "^"]), body.operand());

        let inline = self.dice.pick(&["inline", "extern inline __attribute__((gnu_inline))"]);
        let noinline = self.dice.rarely(2, "__attribute__((noinline)) ");
        self.write(File::Header, format!("extern word {calls};"));
        self.write(units[0], format!("word {calls};\nword {name}(word a0) {{ {calls}++; return ({value}) + 1; }}"));
        self.write(units[1], format!("{noinline}{inline} word {name}(word a0) {{ return {value}; }}"));
        let steps = format!("word before = {calls}; word result = {name}(a0); return result - ({calls} - before);");
        self.define_word_function(units[1], "", &steps, 4);
    }

    /// They record their order in a variable of the unit, since the order among units is unspecified.
    pub(super) fn define_constructors(&mut self, unit: File) {
        if !self.dice.one_in(4) {
            return;
        }
        let order = self.global_name("order");
        let names: Vec<String> = (0..self.dice.within(1..=4)).map(|_| self.global_name("start")).collect();
        self.write(unit, format!("static word {order};"));
        // GCC orders constructors of one explicit priority by their declarations, but does not promise to.
        let priorities = self.dice.shuffled(["", "", "", "(200)", "(300)"]);
        for (name, priority) in self.dice.shuffled(names.clone()).iter().zip(priorities) {
            self.write(unit, format!("static void {name}(void) __attribute__((constructor{priority}));"));
        }
        for (number, name) in (1..).zip(names) {
            self.write(unit, format!("static void {name}(void) {{ {order} = {order} * 16 + {number}; }}"));
        }
        self.globals.push((unit, Place { is_static: true, ..Place::variable(&order, Type::word()) }));
    }
}
