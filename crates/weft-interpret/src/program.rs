//! A whole program: its constructors, `main`, the functions given to `atexit`, and its destructors.

use std::borrow::Cow;

use weft_ir::{AliasTag, Function, Initializer, Type};

use crate::argument::Argument;
use crate::bits::Bits;
use crate::machine::{Interpreter, stop_in};
use crate::memory::Kind;
use crate::stop::{Reason, Stop};

/// What these hold is run without being named.
const LOADERS_SECTIONS: [&str; 5] = [".preinit", ".init", ".fini", ".ctors", ".dtors"];

/// What a program did.
pub struct Run {
    /// [`Reason::Exit`] if it came to its end.
    pub stop: Stop,
    /// What it wrote to its standard output and standard error.
    pub output: Vec<u8>,
    pub steps: u64,
    /// It asked `is_constant` or `object_size`, so it may rightly do something else once it is optimized.
    pub asked_optimizer: bool,
}

/// Those without a priority come last.
fn by_priority(initializers: &[Initializer]) -> Vec<Initializer> {
    let mut sorted = initializers.to_vec();
    sorted.sort_by_key(|initializer| initializer.priority.map_or(u32::MAX, u32::from));
    sorted
}

impl<'a> Interpreter<'a> {
    /// None if the module has no `main`.
    pub fn run_program(mut self) -> Option<Run> {
        let module = self.module;
        let main = module.functions.iter().find(|func| &*module.symbols[func.symbol].name == "main")?;
        self.memory.steps = 0;
        let mut stop = self.start(main).unwrap_or_else(|stop| stop);
        // A function that runs at exit may itself exit, which leaves the rest to run.
        self.process.exit_handlers.splice(..0, by_priority(&module.destructors).iter().map(|it| it.function));
        while let Reason::Exit(_) = stop.reason
            && !self.process.skips_exit_handlers
            && let Some(handler) = self.process.exit_handlers.pop()
        {
            let Some(func) = self.bodies[handler] else { continue };
            stop = self.run_from_outside(func).err().unwrap_or(stop);
        }
        let steps = self.memory.steps;
        Some(Run { stop, output: self.process.output, steps, asked_optimizer: self.asked_optimizer })
    }

    fn start(&mut self, main: &'a Function) -> Result<Stop, Stop> {
        let sections = self.module.symbols.iter().filter_map(|(_, data)| data.section.as_deref());
        let mut texts =
            sections.map(Cow::from).chain(self.module.assembly.iter().map(|it| String::from_utf8_lossy(it)));
        if let Some(section) = texts.find_map(|text| LOADERS_SECTIONS.into_iter().find(|name| text.contains(name))) {
            return Err(stop_in(main, Reason::unsupported(format!("the section '{section}'"))));
        }
        for constructor in by_priority(&self.module.constructors) {
            if let Some(func) = self.bodies[constructor.function] {
                self.run_from_outside(func)?;
            }
        }
        let status = self.run_from_outside(main)?;
        let reason = status.number().map_or_else(|reason| self.explain(reason), |status| Reason::Exit(status as u8));
        Ok(stop_in(main, reason))
    }

    /// Passes as many of `argc`, `argv` and `envp` as the function takes, and gives its result or else zero.
    fn run_from_outside(&mut self, func: &'a Function) -> Result<Bits, Stop> {
        let mut arguments = self.command_line().map_err(|reason| stop_in(func, reason))?;
        arguments.truncate(func.parameters(func.entry()).len());
        Ok(self.run(func, arguments, &mut |_| {})?.first().copied().unwrap_or_default())
    }

    fn command_line(&mut self) -> Result<Vec<Argument>, Reason> {
        const NAME: &[u8] = b"program\0";
        let name = self.memory.allocate(Kind::Variable, NAME.len() as u64, 1)?;
        self.memory.write(name, NAME)?;
        let words = self.memory.allocate(Kind::Variable, 16, 8)?;
        self.memory.store(Type::PTR, words, name.into(), AliasTag::ANY)?;
        self.memory.store(Type::PTR, words.plus(8), Bits::fixed(0), AliasTag::ANY)?;
        Ok(vec![
            Argument::scalar(Type::I32, Bits::fixed(1)),
            Argument::scalar(Type::PTR, words.into()),
            Argument::scalar(Type::PTR, words.plus(8).into()),
        ])
    }
}
