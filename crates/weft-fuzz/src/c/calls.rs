//! Calls of the program's own functions, cleanups among them.

use super::body::Body;
use super::place::Place;
use super::signature::{Effects, Function, Parameter};

/// How many statements the calls from one place may run, in one call of the function that holds them.
const CALL_BUDGET: u32 = 3000;

impl<'a> Body<'a> {
    /// A function that may be called here, `count` times for each run of the current block.
    pub fn callee(&self, count: u32, is_wanted: impl Fn(&Function) -> bool) -> Option<&'a Function> {
        let is_allowed = |function: &Function| match function.effects {
            Effects::Const | Effects::Pure | Effects::Any => function.effects <= self.effects,
            Effects::Jumps => self.jump_buffer.is_some(),
            Effects::Unwinds => self.effects == Effects::Unwinds,
        };
        self.affordable(count, |function| is_allowed(function) && is_wanted(function))
    }

    /// A function that is visible and cheap enough, whatever its effects.
    pub fn affordable(&self, count: u32, is_wanted: impl Fn(&Function) -> bool) -> Option<&'a Function> {
        let visible = self.program.functions.iter().filter(|function| self.file.sees(function.declared_in));
        self.dice.any(visible.filter(|it| it.cost * self.trips * count <= CALL_BUDGET && is_wanted(it)))
    }

    fn charge(&self, function: &Function) {
        function.is_called.set(true);
        self.cost.set(self.cost.get() + function.cost * self.trips);
    }

    /// A parameter that points to the type of `favourite` points to it.
    fn arguments(&self, function: &Function, favourite: Option<&Place>) -> String {
        self.charge(function);
        let argument = |parameter: &Parameter| match (parameter, favourite) {
            (Parameter::Value(ty), _) if ty.is_scalar() => ty.fit(self.operand()),
            (Parameter::Value(ty), _) => self.place(|it| it.ty == *ty).map_or_else(|| self.literal(ty), |it| it.text),
            (Parameter::Pointer(ty), Some(place)) if place.ty == *ty => format!("&{}", place.text),
            (Parameter::Pointer(ty), _) => self.address(ty),
            (Parameter::Restrict { element, .. }, _) if self.dice.one_in(3) => {
                self.literal(&element.clone().array(Parameter::RESTRICT_LENGTH))
            }
            (Parameter::Restrict { array, .. }, _) => array.clone(),
            (Parameter::JumpBuffer, _) => self.jump_buffer.clone().expect("the caller has a buffer"),
        };
        function.parameters.iter().map(argument).collect::<Vec<_>>().join(", ")
    }

    /// A call that can stand within an expression.
    pub fn call_without_effects(&self) -> Option<String> {
        let function = self.callee(1, |it| it.effects <= Effects::Pure && it.result.is_some())?;
        let call = format!("{}({})", self.dice.pick(&function.names), self.arguments(function, None));
        Some(Place::read_only(&call, function.result.clone()?).scalar(self.dice).read())
    }

    /// Returns the call, after writing any statement that it needs.
    pub fn call_with(&mut self, function: &Function, favourite: Option<&Place>) -> String {
        let mut callee = self.dice.pick(&function.names);
        if let Some(getter) = &function.getter
            && self.has_side_effects()
            && self.dice.one_in(2)
        {
            callee = self.name("callee");
            self.line(format!("__auto_type {callee} = {getter}({});", self.operand()));
        }
        format!("{callee}({})", self.arguments(function, favourite))
    }

    pub fn call(&mut self) {
        let callee = self.callee(1, |it| !it.is_called.get()).or_else(|| self.callee(1, |_| true));
        match callee {
            Some(function) => self.call_and_use(function),
            None => self.assign(),
        }
    }

    /// Calls a function whatever it costs, and catches its jumps and its unwinding.
    pub fn call_from_anywhere(&mut self, function: &Function) {
        match function.effects {
            Effects::Jumps => self.setjmp(|body| body.call_and_use(function)),
            Effects::Unwinds => {
                self.charge(function);
                self.line(format!("SHOW(catch_unwinding({}, {}));", function.names[0], self.operand()));
            }
            _ if function.cost < CALL_BUDGET / 48 && self.dice.one_in(2) => {
                self.block("for (int trip = 0; trip < 48; trip++)", |body| {
                    body.repeated(48, |body| body.call_and_use(function));
                });
            }
            _ => self.call_and_use(function),
        }
    }

    fn call_and_use(&mut self, function: &Function) {
        let Some(ty) = function.result.clone() else {
            let call = self.call_with(function, None);
            return self.line(format!("{call};"));
        };
        let place = match self.fixed_place(|place| place.ty == ty && place.is_writable) {
            Some(place) if self.dice.one_in(2) => {
                let call = self.call_with(function, Some(&place).filter(|place| place.can_be_pointed_to()));
                self.line(format!("{} = {call};", place.text));
                place
            }
            _ => {
                let name = self.name("v");
                let call = self.call_with(function, None);
                self.line(format!("{} = {call};", ty.declare(&name)));
                self.objects.push(Place::variable(&name, ty.clone()));
                Place::variable(&name, ty)
            }
        };
        self.observe(place.digest(self.dice));
    }

    pub fn declare_with_cleanup(&mut self) {
        let is_cleanup =
            |it: &Function| it.effects == Effects::Any && matches!(it.parameters[..], [Parameter::Pointer(_)]);
        let Some(function) = self.callee(1, is_cleanup) else { return self.declare_variable() };
        let Parameter::Pointer(ty) = &function.parameters[0] else { unreachable!("a cleanup takes a pointer") };
        self.charge(function);

        let name = self.name("v");
        let attribute = format!("__attribute__((cleanup({})))", function.names[0]);
        let declaration = match self.dice.below(2) {
            0 => format!("{attribute} {}", ty.declare(&name)),
            _ => format!("{} {attribute}", ty.declare(&name)),
        };
        self.line(format!("{declaration} = {};", self.initializer(ty)));
        self.note_cleanup();
        self.objects.push(Place::variable(&name, ty.clone()));
    }
}
