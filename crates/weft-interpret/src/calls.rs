//! How calls begin and end, by `ret`, by `longjmp` or by unwinding.

use std::rc::Rc;

use weft_ir::{AliasTag, Attributes, ByValue, Definition, Function, Symbol, Type};

use crate::argument::Argument;
use crate::attributes::Obligations;
use crate::bits::{Bits, Values};
use crate::frame::{Constants, Frame, JumpTarget};
use crate::machine::{Interpreter, Next};
use crate::memory::{Kind, Pointer};
use crate::step::Watcher;
use crate::stop::Reason;
use crate::variadic::Variadic;

/// Bounds the interpreter's own memory in a deep recursion.
const MOST_LIVE_VALUES: usize = 8 << 20;
/// The library calls back on the interpreter's own stack.
const DEEPEST_CALLBACKS: u32 = 16;
/// Setting up this many values of a frame counts as a step.
const VALUES_PER_STEP: usize = 64;

fn arguments_of(frame: &Frame<'_>) -> Vec<Argument> {
    let signature = frame.func.call_signature(frame.at);
    let types = frame.func.operands(frame.at).map(|operand| frame.func.ty(operand));
    let mut arguments: Vec<_> = types.zip(frame.operands()).skip(1).map(|it| Argument::scalar(it.0, it.1)).collect();
    for &copied in &signature.by_value {
        arguments[copied.argument as usize].by_value = Some(copied);
    }
    if let Some(rest) = frame.variadic.as_ref().filter(|_| signature.forwards_pack) {
        arguments.extend(&rest.arguments);
    }
    arguments
}

impl<'a> Interpreter<'a> {
    pub(crate) fn call_from(&mut self, frame: &mut Frame<'a>, watch: Watcher<'_>) -> Result<Next<'a>, Reason> {
        if let Some(block) = frame.from_pool.take() {
            self.memory.end_restriction(block);
        }
        let target = self.function_at(frame.operand(0).pointer()?)?;
        // An alias makes promises of its own.
        let named = frame.func.callee(frame.at).unwrap_or(target);
        let arguments = arguments_of(frame);
        let signature = frame.func.call_signature(frame.at);
        let results = &signature.results;
        if let Some(callee) = self.bodies[target] {
            let gets_its_results = results.is_empty() || *results == callee.signature.results;
            if !gets_its_results || signature.convention != callee.signature.convention {
                return Err("call that does not match its callee".into());
            }
            return Ok(Next::Call(Box::new(self.begin(named, callee, arguments, watch)?)));
        }

        let symbols = &self.module.symbols;
        let obligations = Obligations::take(&symbols[named], &arguments, &self.memory)?;
        match (&*symbols[target].name, &arguments[..]) {
            ("pthread_exit", [_]) => {
                obligations.unwind()?;
                self.memory.check_side_effect()?;
                Ok(Next::Unwind)
            }
            ("setjmp" | "_setjmp" | "__sigsetjmp", [buffer, ..]) => {
                if !symbols[named].has(Attributes::RETURNS_TWICE) {
                    return Err("'setjmp' is not marked 'returns_twice'".into());
                }
                self.set_jump(frame, buffer.bits.pointer()?)?;
                Ok(Next::Value(Bits::fixed(0)))
            }
            ("longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk", [buffer, result]) => {
                Ok(Next::LongJump(self.jump_token(buffer.bits)?, Bits::fixed(result.bits.number()?.max(1).into())))
            }
            (name, _) => {
                obligations.confine(&mut self.memory);
                let values = self.call_library(name, &arguments, results)?;
                obligations.meet(&values, &mut self.memory)?;
                Ok(Next::Results(values))
            }
        }
    }

    fn function_at(&mut self, pointer: Pointer) -> Result<Symbol, Reason> {
        let symbol = self.image.function_at(pointer.address).ok_or("call to no function")?;
        let Definition::Indirect(resolver) = self.module.symbols[symbol].definition else { return Ok(symbol) };
        // The loader runs the resolver, so what the caller has promised does not bind it.
        let reach = std::mem::take(&mut self.memory.reach);
        let chosen = self.call_back(self.image.address(&self.module.symbols, resolver)?, Vec::new())?;
        self.memory.reach = reach;
        Ok(self.image.function_at(chosen.number()?).ok_or("call to no function")?)
    }

    /// Runs a call that the library or the loader makes, and gives its first result.
    pub(crate) fn call_back(&mut self, function: Pointer, arguments: Vec<Argument>) -> Result<Bits, Reason> {
        if self.process.callbacks == DEEPEST_CALLBACKS {
            return Err(Reason::unsupported("so many nested calls from the library"));
        }
        self.process.callbacks += 1;
        let results = self.function_at(function).and_then(|target| match self.bodies[target] {
            Some(callee) => self.run(callee, arguments, &mut |_| {}).map_err(|stop| stop.reason),
            None => self.call_library(&self.module.symbols[target].name, &arguments, &[Type::I32]),
        });
        self.process.callbacks -= 1;
        Ok(results?.first().copied().unwrap_or(Bits::any(Type::I64)))
    }

    /// Makes the frame for a call of `func` by the name `named`.
    pub(crate) fn begin(
        &mut self,
        named: Symbol,
        func: &'a Function,
        mut arguments: Vec<Argument>,
        watch: Watcher<'_>,
    ) -> Result<Frame<'a>, Reason> {
        let parameters = func.parameters(func.entry());
        let listed = if func.signature.variadic { parameters.len() } else { usize::MAX };
        let given = arguments.iter().take(listed).map(|argument| argument.ty);
        if !given.eq(parameters.iter().map(|&parameter| func.ty(parameter))) {
            return Err("call that does not match its callee".into());
        }
        self.live_values += func.value_count();
        if self.live_values > MOST_LIVE_VALUES {
            return Err(Reason::unsupported("so deep a recursion"));
        }
        let constants = self.constants_of(func)?;
        let memory = &mut self.memory;
        memory.steps += (func.value_count() / VALUES_PER_STEP) as u64;
        let obligations = Obligations::take(&self.module.symbols[named], &arguments, memory)?;
        let caller_stack = memory.stack_pointer();

        for &copied in &func.signature.by_value {
            arguments[copied.argument as usize].by_value = Some(copied);
        }
        for argument in &mut arguments {
            if let Some(ByValue { size, align, .. }) = argument.by_value {
                let copy = memory.allocate(Kind::Stack, size.into(), align.into())?;
                memory.copy(copy, argument.bits.pointer()?, size.into(), AliasTag::ANY)?;
                argument.bits = copy.into();
            }
        }
        let mut variadic = None;
        if func.signature.variadic {
            variadic =
                Some(Box::new(Variadic::lay_out(func.target, &func.signature, &arguments, parameters.len(), memory)?));
        }
        obligations.confine(memory);

        let mut restricted = Vec::new();
        for (index, argument) in (0..).zip(&mut arguments) {
            if func.restrict_parameters.unbounded_shr(index) & 1 != 0
                && let Ok(pointer) = argument.bits.pointer()
            {
                let parameter = memory.begin_restriction(pointer);
                restricted.push(parameter);
                argument.bits = parameter.into();
            }
        }
        let slots = func.slots.values().map(|slot| memory.allocate(Kind::Stack, slot.size, slot.align.into()));
        let mut frame = Frame {
            func,
            at: func.end_of(func.entry()),
            values: constants.values.clone(),
            constants,
            tuple: Values::new(),
            slots: slots.collect::<Result<_, _>>()?,
            caller_stack,
            own_stack: memory.stack_pointer(),
            restricted,
            from_pool: None,
            variadic,
            obligations,
            jump_targets: Vec::new(),
            has_exception: false,
        };
        for slot in func.slots.keys() {
            frame.bind_slot(slot);
        }
        frame.enter(func.entry(), &arguments.iter().map(|argument| argument.bits).collect::<Values>(), watch);
        Ok(frame)
    }

    fn constants_of(&mut self, func: &Function) -> Result<Rc<Constants>, Reason> {
        let known = &mut self.constants[func.symbol];
        Ok(Rc::clone(match known {
            Some(constants) => constants,
            None => known.insert(Rc::new(Constants::of(func, &self.module.symbols, &self.image)?)),
        }))
    }

    /// Gives back all that a frame holds.
    pub(crate) fn end(&mut self, frame: &Frame<'_>) {
        frame.restricted.iter().chain(&frame.from_pool).for_each(|&pointer| self.memory.end_restriction(pointer));
        self.memory.restore_stack(frame.caller_stack);
        self.live_values -= frame.func.value_count() * (1 + frame.jump_targets.len());
    }

    /// Ends calls until one is met that a `try` encloses. The only thread has ended if there is none.
    pub(crate) fn unwind(&mut self, frames: &mut Vec<Frame<'a>>) -> Result<(), Reason> {
        let catching = frames.iter().rposition(|frame| frame.func.is_enclosed(frame.at));
        for frame in &frames[catching.map_or(0, |depth| depth + 1)..] {
            frame.obligations.unwind()?;
        }
        let Some(depth) = catching else {
            return Err(match self.process.callbacks {
                0 => Reason::Exit(0),
                _ => Reason::unsupported("unwinding across the library"),
            });
        };

        for frame in frames.split_off(depth + 1).iter().rev() {
            self.end(frame);
        }
        frames[depth].land();
        Ok(())
    }

    pub(crate) fn set_jump(&mut self, frame: &mut Frame<'_>, buffer: Pointer) -> Result<(), Reason> {
        self.live_values += frame.func.value_count();
        if self.live_values > MOST_LIVE_VALUES {
            return Err(Reason::unsupported("so many calls of 'setjmp'"));
        }
        self.process.jump_tokens += 1;
        let token = self.process.jump_tokens;
        let stack_pointer = self.memory.stack_pointer();
        frame.jump_targets.push(JumpTarget { token, call: frame.at, values: frame.values.clone(), stack_pointer });
        self.memory.store(Type::I64, buffer, Bits::fixed(token.into()), AliasTag::ANY)
    }

    pub(crate) fn jump_token(&mut self, buffer: Bits) -> Result<u64, Reason> {
        self.memory.load(Type::I64, buffer.pointer()?, AliasTag::ANY)?.number()
    }

    /// Gives the frame that goes on, at its call of `setjmp`. Its values are as they were then; its memory is not.
    pub(crate) fn long_jump<'f>(
        &mut self,
        frames: &'f mut Vec<Frame<'a>>,
        token: u64,
    ) -> Result<&'f mut Frame<'a>, Reason> {
        let found = frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            let index = frame.jump_targets.binary_search_by_key(&token, |target| target.token).ok()?;
            Some((depth, frame.jump_targets[index].clone()))
        });
        let Some((depth, target)) = found else {
            return Err(match self.process.callbacks {
                0 => "'longjmp' to a call that has ended".into(),
                _ => Reason::unsupported("'longjmp' across the library"),
            });
        };
        for frame in frames.split_off(depth + 1).iter().rev() {
            frame.obligations.abandon()?;
            self.end(frame);
        }
        if target.stack_pointer < self.memory.stack_pointer() {
            return Err("'longjmp' to where the stack has been given back".into());
        }
        self.memory.restore_stack(target.stack_pointer);
        let frame = &mut frames[depth];
        frame.at = target.call;
        frame.has_exception = false;
        frame.values = target.values;
        for slot in frame.func.slots.keys() {
            frame.bind_slot(slot);
        }
        Ok(frame)
    }
}
