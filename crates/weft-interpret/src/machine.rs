//! The interpreter's state, and its loop over instructions. Calls use a stack of frames, not recursion.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{Edge, Function, Instruction, Module, Op, Symbol, Terminator, Type};

use crate::access::access;
use crate::argument::Argument;
use crate::bits::{Bits, Values, cell_mask, compute};
use crate::checks;
use crate::frame::{Constants, Frame};
use crate::image::Image;
use crate::intrinsics;
use crate::library::Process;
use crate::memory::{Kind, Memory, Reach};
use crate::step::{Event, Step, Watcher};
use crate::stop::{Reason, Stop};
use crate::vectors;

/// A module with its memory, which lasts from one call to the next.
pub struct Interpreter<'a> {
    pub(crate) module: &'a Module,
    pub(crate) bodies: SecondaryMap<Symbol, Option<&'a Function>>,
    pub(crate) constants: SecondaryMap<Symbol, Option<Rc<Constants>>>,
    pub(crate) memory: Memory,
    pub(crate) image: Image,
    /// Why the module could not be loaded, which the first call reports.
    pub(crate) load_failure: Option<Reason>,
    pub(crate) process: Process,
    /// The values in all frames together.
    pub(crate) live_values: usize,
    pub(crate) asked_optimizer: bool,
    /// How many instructions one call, or one program, may run.
    pub step_limit: u64,
}

/// What an instruction leads to.
pub(crate) enum Next<'a> {
    Value(Bits),
    /// The cells of a vector.
    Cells(Values),
    Results(Values),
    Edge(Edge),
    Call(Box<Frame<'a>>),
    Return(Values),
    /// To the `setjmp` that wrote this token, with its second result.
    LongJump(u64, Bits),
    /// Unwinding begins at the instruction, or goes on from it.
    Unwind,
}

impl<'a> Interpreter<'a> {
    /// The module must pass the verifier.
    pub fn new(module: &'a Module) -> Interpreter<'a> {
        let mut bodies = SecondaryMap::new();
        for func in module.functions.iter() {
            bodies[func.symbol] = Some(func);
        }
        let mut memory = Memory::new();
        let image = Image::load(&module.symbols, &mut memory);
        Interpreter {
            module,
            bodies,
            constants: SecondaryMap::new(),
            memory,
            load_failure: image.as_ref().err().cloned(),
            image: image.unwrap_or_default(),
            process: Process::default(),
            live_values: 0,
            asked_optimizer: false,
            step_limit: 1_000_000,
        }
    }

    /// Applies C's own stricter rules, which hold until a pass moves code: a load that breaks its tag or a `restrict`
    /// parameter is undefined even if its value is not used, and `end_lifetime` leaves pointers to the slot dangling.
    pub fn be_strict(&mut self) {
        self.memory.is_strict = true;
    }

    /// Runs a function of the module on the bits of its arguments, and gives those of its results.
    pub fn call(&mut self, function: Symbol, arguments: &[u128]) -> Result<Vec<u128>, Stop> {
        self.watch(function, arguments, &mut |_| {})
    }

    /// As [`Self::call`], showing every step to `watch`, except those of functions that the C library calls back.
    pub fn watch(
        &mut self,
        function: Symbol,
        arguments: &[u128],
        watch: &mut dyn FnMut(Step<'_>),
    ) -> Result<Vec<u128>, Stop> {
        let func = self.bodies[function].expect("the function has a body");
        let types = func.parameters(func.entry()).iter().map(|&parameter| func.ty(parameter));
        assert_eq!(types.len(), arguments.len(), "there is an argument for each parameter");
        let arguments = types.zip(arguments).map(|(ty, bits)| Argument::scalar(ty, Bits::fixed(bits & cell_mask(ty))));
        self.memory.steps = 0;
        self.memory.reach = Reach::default();
        let results = self.run(func, arguments.collect(), watch)?;
        let known: Option<Vec<u128>> = results.iter().map(|bits| bits.known()).collect();
        known.ok_or_else(|| stop_in(func, self.explain(Reason::Unspecified)))
    }

    /// Runs one call to its end.
    pub(crate) fn run(
        &mut self,
        func: &'a Function,
        arguments: Vec<Argument>,
        watch: Watcher<'_>,
    ) -> Result<Values, Stop> {
        let begun = match self.load_failure.clone() {
            Some(reason) => Err(reason),
            None => self.begin(func.symbol, func, arguments, watch),
        };
        let mut frames = vec![begun.map_err(|reason| stop_in(func, reason))?];
        loop {
            match self.step(&mut frames, watch) {
                Ok(None) => {}
                Ok(Some(results)) => return Ok(results),
                Err(reason) => return Err(frames.last().expect("a call is unfinished").stop(self.explain(reason))),
            }
        }
    }

    pub(crate) fn explain(&self, reason: Reason) -> Reason {
        match reason {
            Reason::Unspecified if self.memory.broken_loads > 0 => Reason::UnspecifiedAfterBrokenLoad,
            _ => reason,
        }
    }

    /// Runs one instruction. Gives the results if the first frame has returned.
    fn step(&mut self, frames: &mut Vec<Frame<'a>>, watch: Watcher<'_>) -> Result<Option<Values>, Reason> {
        self.memory.steps += 1;
        if self.memory.steps > self.step_limit {
            return Err(Reason::OutOfSteps);
        }
        let frame = frames.last_mut().expect("a call is unfinished");
        match self.execute(frame, watch)? {
            Next::Value(bits) => frame.advance(bits, watch),
            Next::Cells(cells) => frame.advance_with_cells(&cells, watch),
            Next::Results(results) => frame.resume(results, watch),
            Next::Edge(edge) => {
                frame.show(Event::Leaving(edge), watch);
                let arguments: Values = frame.func.arguments(edge).flat_map(|it| frame.cells(it)).copied().collect();
                frame.enter(frame.func.target(edge), &arguments, watch);
            }
            Next::Call(callee) => frames.push(*callee),
            Next::Return(mut results) => {
                self.end(frame);
                frame.obligations.meet(&results, &mut self.memory)?;
                let from_pool = frame.obligations.result_from_pool(&results, &self.memory);
                frames.pop();
                let Some(caller) = frames.last_mut() else { return Ok(Some(results)) };
                if let Some(block) = from_pool.map(|block| self.memory.begin_restriction(block)) {
                    caller.from_pool = Some(block);
                    results[0] = block.into();
                }
                caller.resume(results, watch);
            }
            Next::LongJump(token, result) => self.long_jump(frames, token)?.advance(result, watch),
            Next::Unwind => self.unwind(frames)?,
        }
        Ok(None)
    }

    fn execute(&mut self, frame: &mut Frame<'a>, watch: Watcher<'_>) -> Result<Next<'a>, Reason> {
        let Frame { func, at, .. } = *frame;
        let instruction @ Instruction { op, ty, aux, .. } = func.instruction(at);
        if instruction.is_aligned_load() {
            let address = frame.operand(0).pointer()?.plus(i64::from(instruction.offset()) as u64).address;
            if !address.is_multiple_of(ty.bytes().into()) {
                return Err("an aligned load from an address that is not a multiple of its size".into());
            }
        }
        if vectors::is_on_vectors(frame, instruction) {
            return vectors::execute(&mut self.memory, frame, instruction).map(Next::Cells);
        }
        Ok(Next::Value(match op {
            Op::ThreadAddress => self.image.address(&self.module.symbols, Symbol::from_u32(aux))?.into(),
            Op::Intrinsic | Op::EffectIntrinsic => return intrinsics::execute(frame, instruction).map(Next::Cells),
            _ if op.is_arithmetic() => {
                let mut operands = [Bits::default(); 3];
                for (it, bits) in func.operands(at).zip(&mut operands) {
                    *bits = frame.values[it.index()];
                }
                if op == Op::PtrToInt {
                    self.memory.expose(operands[0].provenance);
                }
                compute(instruction, func.ty(func.operand(at, 0)), operands)?
            }
            _ if op.is_terminator() => return self.leave(frame),
            Op::Check => checks::execute(frame)?,
            Op::Call => return self.call_from(frame, watch),
            Op::Asm => return self.empty_asm(frame).map(Next::Results),
            Op::Project => frame.tuple[aux as usize],
            Op::Expect | Op::Subobject => frame.operand(0),
            // The optimizer may always answer that it does not know.
            Op::IsConstant | Op::ObjectSize => {
                self.asked_optimizer = true;
                let is_upper_bound = op == Op::ObjectSize && aux & 2 == 0;
                Bits::fixed(if is_upper_bound { ty.mask() } else { 0 })
            }
            Op::PackLength => Bits::fixed(frame.variadic.as_ref().map_or(0, |rest| rest.arguments.len() as u128)),
            Op::FrameAddress | Op::ReturnAddress | Op::ReadRegister | Op::WriteRegister | Op::SegmentAddress => {
                return Err(Reason::unsupported(format!("'{}'", op.name())));
            }
            Op::Alloca => self.memory.allocate(Kind::Stack, frame.operand(0).number()?, aux.into())?.into(),
            Op::StackSave => Bits::fixed(self.memory.stack_pointer().into()),
            Op::StackRestore => {
                let saved = frame.operand(0).number()?;
                if !(self.memory.stack_pointer()..=frame.own_stack).contains(&saved) {
                    return Err("'stack_restore' of what is not a current 'stack_save' of this call".into());
                }
                self.memory.restore_stack(saved);
                Bits::default()
            }
            // Every access is held to its object anyway.
            Op::BeginLifetime | Op::CheckAccess => Bits::default(),
            Op::EndLifetime => {
                let (slot, _) = func.as_slot_address(func.operand(at, 0)).expect("a slot's address");
                self.memory.forget(frame.slots[slot.index()]);
                if self.memory.is_strict {
                    frame.slots[slot.index()] = self.memory.renew(frame.slots[slot.index()]);
                    frame.bind_slot(slot);
                }
                Bits::default()
            }
            Op::VaStart => {
                let rest = frame.variadic.as_ref().ok_or("'va_start' in a function that is not variadic")?;
                rest.start(frame.operand(0).pointer()?, &mut self.memory)?;
                Bits::default()
            }
            Op::SetJump => {
                self.set_jump(frame, frame.operand(0).pointer()?)?;
                Bits::fixed(0)
            }
            Op::LongJump => return Ok(Next::LongJump(self.jump_token(frame.operand(0))?, Bits::fixed(1))),
            // An `end_try` goes by this value, which unwinding sets.
            Op::Try => Bits::fixed(0),
            // The model has neither registers nor a floating-point environment.
            Op::SaveRegisters | Op::HoldFloatExceptions | Op::RestoreFloatEnvironment => Bits::default(),
            Op::Fence | Op::Prefetch => Bits::default(),
            _ => access(&mut self.memory, frame, instruction)?,
        }))
    }

    fn leave(&self, frame: &mut Frame<'_>) -> Result<Next<'a>, Reason> {
        let func = frame.func;
        let block = func.block_of(frame.at).expect("a running instruction is in a block");
        Ok(Next::Edge(match func.terminator(block) {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { if_true, .. } if frame.operand(0).number()? != 0 => if_true,
            Terminator::Branch { if_false, .. } => if_false,
            Terminator::Switch { .. } => func.switch_edge(block, frame.operand(0).number()?),
            Terminator::IndirectJump { edges, .. } => {
                let address = frame.operand(0).number()?;
                let is_there =
                    |label| self.image.address(&self.module.symbols, label).is_ok_and(|it| it.address == address);
                let landing = func.labels.iter().find(|label| is_there(label.symbol)).and_then(|label| label.block);
                *edges.iter().find(|&&edge| Some(func.target(edge)) == landing).ok_or("jump to what is not a label")?
            }
            Terminator::EndTry { unwinding, .. } if frame.operand(0).number()? != 0 => {
                frame.has_exception = true;
                unwinding
            }
            Terminator::EndTry { returning, .. } => returning,
            Terminator::Resume if frame.has_exception => return Ok(Next::Unwind),
            Terminator::Resume => return Err("'resume' where nothing has unwound".into()),
            Terminator::Return(_) => return Ok(Next::Return(frame.operands())),
            Terminator::Unreachable => return Err("unreachable code".into()),
            Terminator::Trap => return Err(Reason::Trap),
        }))
    }

    /// Without text, each output has the value of the input that shares its register, if one does.
    fn empty_asm(&mut self, frame: &Frame<'_>) -> Result<Values, Reason> {
        let asm = frame.func.inline_asm(frame.at);
        if !asm.template.trim_ascii().is_empty() {
            return Err(Reason::unsupported("'asm' with text"));
        }
        let inputs = frame.operands();
        for input in inputs.iter() {
            self.memory.expose(input.provenance);
        }
        let mut results = Values::new();
        for (number, output) in asm.operands.iter().enumerate().filter(|it| it.1.is_result()) {
            let mut given = asm.operands.iter().filter(|operand| !operand.is_result()).zip(&inputs);
            let Some((input, bits)) = given.find(|(input, _)| input.constraint.parse() == Ok(number)) else {
                return Err(Reason::unsupported("'asm' that reads a register"));
            };
            results.push(reinterpret(*bits, input.ty, output.ty));
        }
        Ok(results)
    }
}

/// What a register that was written as one type holds when it is read as another.
fn reinterpret(bits: Bits, from: Type, to: Type) -> Bits {
    Bits { open: (bits.open | !cell_mask(from)) & cell_mask(to), ..Bits::fixed(bits.value & cell_mask(to)) }
}

/// For a reason that belongs to no one instruction.
pub(crate) fn stop_in(func: &Function, reason: Reason) -> Stop {
    Stop { reason, function: func.symbol, value: func.end_of(func.entry()) }
}
