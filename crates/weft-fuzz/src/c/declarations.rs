//! The many ways to declare one function: true attributes in each position, redeclarations, and other names.

use super::body::Body;
use super::file::File;
use super::program::Program;
use super::signature::{Effects, Function, Parameter};

impl Program {
    /// An attribute that is true of the function.
    fn attribute(&self, function: &Function) -> &'static str {
        let mut attributes = vec!["unused", "cold", "aligned(32)"];
        match function.effects {
            Effects::Const => attributes.extend(["const"; 6]),
            Effects::Pure => attributes.extend(["pure"; 6]),
            Effects::Any | Effects::Jumps | Effects::Unwinds => {}
        }
        if function.effects <= Effects::Any {
            attributes.push("nothrow");
        }
        if function.parameters.iter().any(|parameter| !matches!(parameter, Parameter::Value(_))) {
            attributes.push("nonnull");
        }
        self.dice.pick(&attributes)
    }

    pub(super) fn declare_function(&mut self, function: &Function, storage: &str) {
        let name = &function.names[0];
        let result = function.result_name();
        let parameters = function.parameter_list();
        for earlier in 0..self.dice.within(1..=3) {
            let bare = self.attribute(function);
            let attribute = format!("__attribute__(({bare}))");
            let declaration = match self.dice.below(7) {
                0 => format!("{attribute} {storage}{result} {name}{parameters};"),
                1 => format!("{storage}{result} {attribute} {name}{parameters};"),
                2 => format!("{storage}{result} ({attribute} {name}){parameters};"),
                3 => format!("[[gnu::{bare}]] {storage}{result} ({name}){parameters};"),
                4 if earlier > 0 => format!("{storage}__typeof__({name}) {name} {attribute};"),
                5 => {
                    let alias = self.global_name("t");
                    format!("typedef {};\n{storage}{alias} {name} {attribute};", function.declare(&alias))
                }
                _ => format!("{storage}{result} {name}{parameters} {attribute};"),
            };
            self.write(function.declared_in, declaration);
        }
    }

    /// Adds some of: a declaration with the same link name, an alias, a pointer, and a function that returns one.
    pub(super) fn add_other_names(&mut self, function: &mut Function, defined_in: File) {
        let name = function.names[0].clone();
        let is_external = function.declared_in != defined_in;
        let other = self.global_name("f");
        // Of a function's attributes, these alone can be stated of what a pointer points to.
        let promise = if function.effects == Effects::Const { "__attribute__((const)) " } else { "" };

        match self.dice.below(6) {
            0 if is_external => {
                let attribute = self.attribute(function);
                let declaration = function.declare(&other);
                self.write(File::Header, format!("{declaration} __asm__(\"{name}\") __attribute__(({attribute}));"));
            }
            1 if is_external => {
                self.write(File::Header, format!("{};", function.declare(&other)));
                self.write(defined_in, format!("{} __attribute__((alias(\"{name}\")));", function.declare(&other)));
            }
            2 => {
                let declarator = format!("({promise}*{}{other})", self.dice.rarely(2, "const "));
                self.write(function.declared_in, format!("static {} = {name};", function.declare(&declarator)));
            }
            3 | 4 => return self.add_getter(function, promise),
            _ => return,
        }
        function.names.push(other);
    }

    /// The promise stands inside the getter's declarator, but is about the function that it returns.
    fn add_getter(&mut self, function: &mut Function, promise: &str) {
        let getter = self.global_name("get");
        let mut body = Body::new(self, function.declared_in, Effects::Any);
        body.assign();
        body.line("SHOW(sum + key);");
        body.line(format!("return {};", function.names[0]));
        let written = body.finish();

        let head = function.declare(&format!("({promise}*{getter}(word key))"));
        let noinline = self.dice.rarely(2, "__attribute__((noinline)) ");
        self.write(function.declared_in, format!("static {noinline}{head} {}", written.text));
        function.cost += written.cost;
        function.getter = Some(getter);
    }
}
