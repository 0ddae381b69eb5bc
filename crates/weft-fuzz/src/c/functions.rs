//! Defining functions: choosing a signature, and writing a body that fits it.

use std::cell::Cell;

use super::batch::has_exceptions;
use super::body::{Body, Written};
use super::file::File;
use super::place::Place;
use super::program::Program;
use super::signature::{Effects, Function, Parameter};
use super::types::Type;

impl Program {
    pub(super) fn define_function(&mut self) {
        if self.dice.one_in(8) {
            return self.define_twice();
        }
        let mut function = self.signature();
        let defined_in = self.dice.pick(&[File::Header, File::Subject, File::Subject, File::Other]);
        let is_static = defined_in == File::Header || self.dice.one_in(2);
        let must_be_inlined = is_static && self.dice.one_in(3);
        function.declared_in = if is_static { defined_in } else { File::Header };

        let written = self.function_body(&function, defined_in, must_be_inlined);
        function.cost = written.cost;
        let specifiers = match (is_static, must_be_inlined) {
            (true, true) => "static inline __attribute__((always_inline)) ",
            (true, false) => self.dice.pick(&["static ", "static inline ", "static __attribute__((noinline)) "]),
            (false, _) => self.dice.pick(&["", "", "__attribute__((noinline)) ", "__attribute__((weak)) "]),
        };
        self.declare_function(&function, if is_static { "static " } else { "" });
        self.write(defined_in, format!("{specifiers}{} {}", function.declare(&function.names[0]), written.text));
        if !must_be_inlined {
            self.add_other_names(&mut function, defined_in);
        }
        self.functions.push(function);
    }

    fn signature(&mut self) -> Function {
        let unwinds = if has_exceptions(self.seed) { Effects::Unwinds } else { Effects::Any };
        let mut effects =
            self.dice.pick(&[Effects::Const, Effects::Pure, Effects::Any, Effects::Jumps, unwinds, unwinds]);
        let mut result = Some(if self.dice.one_in(2) { Type::word() } else { self.value_type() });
        let mut parameters = Vec::new();
        if self.functions.is_empty() {
            // The first function can serve as a cleanup.
            effects = Effects::Any;
            result = None;
            parameters.push(Parameter::Pointer(self.any_type()));
        } else if effects == Effects::Unwinds {
            result = Some(Type::word());
            parameters.push(Parameter::Value(Type::word()));
        } else {
            for _ in 0..self.dice.pick(&[1, 1, 2, 2, 3, 7]) {
                parameters.push(self.parameter(effects));
            }
            // A caller may then pass the object that takes the result.
            parameters.extend(
                result.clone().filter(|ty| !ty.is_scalar() && effects != Effects::Const).map(Parameter::Pointer),
            );
        }
        if effects == Effects::Jumps {
            parameters.push(Parameter::JumpBuffer);
        }

        Function {
            names: vec![self.global_name("f")],
            getter: None,
            declared_in: File::Header,
            effects,
            result,
            parameters,
            cost: 0,
            is_called: Cell::new(false),
        }
    }

    fn parameter(&mut self, effects: Effects) -> Parameter {
        match self.dice.below(6) {
            0 | 1 if effects >= Effects::Pure => Parameter::Pointer(self.any_type()),
            2 if effects >= Effects::Any => {
                let element = self.value_type();
                let array = self.global_name("only");
                let declaration = element.clone().array(Parameter::RESTRICT_LENGTH).declare(&array);
                self.write(File::Header, format!("extern {declaration};"));
                self.write(self.dice.pick(&File::UNITS), format!("{declaration};"));
                Parameter::Restrict { element, array }
            }
            _ => Parameter::Value(self.value_type()),
        }
    }

    pub(super) fn function_body(&self, function: &Function, file: File, must_be_inlined: bool) -> Written {
        let mut body = Body::new(self, file, function.effects);
        body.result = function.result.clone();
        body.must_be_inlined = must_be_inlined;
        let globals = body.objects.len();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let name = Function::parameter_name(index);
            match parameter {
                Parameter::Value(ty) => body.objects.push(Place::variable(&name, ty.clone())),
                Parameter::Pointer(ty) => {
                    body.objects
                        .push(Place { is_writable: body.has_side_effects(), ..Place::behind(&name, ty.clone()) });
                }
                Parameter::Restrict { element, array } => {
                    body.restrict_test = Some(format!("({name} == {array})"));
                    let ty = element.clone().array(Parameter::RESTRICT_LENGTH);
                    let object = Place::variable(&format!("(*({}){name})", ty.declare_pointer("")), ty);
                    body.objects.push(object.clone());
                    if self.dice.one_in(2) {
                        body.block(format!("if ({name} == {array})"), |body| body.work_on(object));
                    }
                }
                Parameter::JumpBuffer => body.jump_buffer = Some(name),
            }
        }

        if must_be_inlined && self.dice.one_in(2) {
            body.declare_variable_length_array();
        }
        if function.effects == Effects::Unwinds {
            body.declare_with_cleanup();
        }
        body.statements(self.dice.pick(&[1, 3, 5, 7]));
        let locals = body.objects[globals..].to_vec();
        for object in locals {
            if self.dice.one_in(2) {
                body.observe(object.digest(&self.dice));
            }
        }
        if let Some(exit) = self.dice.any(body.nonlocal_exits()) {
            body.line(format!("if ({}) {exit}", body.condition()));
        }
        body.leave_by_protected_call();
        body.finish()
    }
}
