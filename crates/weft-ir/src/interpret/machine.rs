//! The interpreter's state, and what each instruction does to it. Calls use a stack of frames, not recursion.

use super::bits::{Bits, compute};
use super::memory::{Memory, OPEN};
use super::step::{Event, Reason, Step, Stop};
use crate::entities::{Edge, Symbol, Value};
use crate::flags::AtomicOperation;
use crate::function::{Function, Instruction, Terminator};
use crate::module::Module;
use crate::opcode::Op;
use crate::symbols::{Attributes, Data, Definition};
use crate::types::Type;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

const LARGEST_OBJECT: u64 = 1 << 26;

type Values = SmallVec<[Bits; 8]>;
type Watcher<'w> = &'w mut dyn FnMut(Step<'_>);

/// A module with its memory, which lasts from one call to the next.
pub struct Interpreter<'a> {
    module: &'a Module,
    bodies: Vec<Option<&'a Function>>,
    /// Its first objects are the symbols, in order.
    memory: Memory,
    /// How many instructions one call may run.
    pub step_limit: u64,
}

struct Frame<'a> {
    func: &'a Function,
    /// The instruction that runs next, or the call that is under way.
    at: Value,
    values: Vec<Bits>,
    /// The addresses of the objects that end with the call, oldest first.
    objects: Vec<u64>,
    /// The results of the last call.
    tuple: Values,
}

enum Next<'a> {
    Value(Bits),
    Edge(Edge),
    Call(Frame<'a>),
    Return(Values),
}

impl Frame<'_> {
    fn operand(&self, index: usize) -> Bits {
        self.values[self.func.operand(self.at, index).index()]
    }

    fn operands(&self) -> Values {
        self.func.operands(self.at).map(|operand| self.values[operand.index()]).collect()
    }

    /// An operand on which control or an access depends.
    fn number(&self, index: usize) -> Result<u64, Reason> {
        self.operand(index).known().map(|bits| bits as u64).ok_or(Reason::Unspecified)
    }

    fn show(&self, event: Event, watch: Watcher<'_>) {
        watch(Step { func: self.func, event, values: &self.values });
    }

    fn advance(&mut self, result: Bits, watch: Watcher<'_>) {
        self.values[self.at.index()] = result;
        self.show(Event::Computed(self.at), watch);
        self.at = self.func.next(self.at).expect("a terminator follows");
    }

    fn enter(&mut self, block: crate::Block, arguments: &[Bits], watch: Watcher<'_>) {
        let parameters = self.func.parameters(block);
        parameters.iter().zip(arguments).for_each(|(parameter, &bits)| self.values[parameter.index()] = bits);
        parameters.iter().for_each(|&parameter| self.show(Event::Computed(parameter), watch));
        self.at = self.func.first(block).expect("a finished block");
    }
}

impl<'a> Interpreter<'a> {
    /// The module must pass the verifier. Variables of over 64 MiB cannot be accessed.
    pub fn new(module: &'a Module) -> Interpreter<'a> {
        let mut bodies = vec![None; module.symbols.count()];
        module.functions.iter().for_each(|func| bodies[func.symbol.index()] = Some(func));
        let mut interpreter = Interpreter { module, bodies, memory: Memory::default(), step_limit: 1_000_000 };
        for (_, symbol) in module.symbols.iter() {
            let bytes = match &symbol.definition {
                Definition::Data(data) if data.size <= LARGEST_OBJECT => interpreter.first_contents(data),
                _ => Vec::new(),
            };
            interpreter
                .memory
                .add(bytes.into_iter().map(|byte| (byte, 0)).collect(), symbol.has(Attributes::READ_ONLY));
        }
        interpreter
    }

    fn first_contents(&self, data: &Data) -> Vec<u8> {
        let mut bytes = vec![0; data.size as usize];
        let mut put = |offset: u64, new: &[u8]| bytes[offset as usize..][..new.len()].copy_from_slice(new);
        data.runs.iter().for_each(|run| put(run.offset, &run.bytes));
        for it in &data.relocations {
            let distance = self.address(it.target).wrapping_sub(it.minus.map_or(0, |minus| self.address(minus)));
            put(it.offset, &distance.wrapping_add_signed(it.addend).to_le_bytes()[..it.size.into()]);
        }
        bytes
    }

    /// Where a symbol is, to pass as an argument.
    pub fn address(&self, symbol: Symbol) -> u64 {
        match self.module.symbols[symbol].definition {
            Definition::Alias(target) => self.address(target),
            _ => Memory::address_of(symbol.index()),
        }
    }

    /// Runs a function of the module on the bits of its arguments, and gives those of its results.
    pub fn call(&mut self, function: Symbol, arguments: &[u128]) -> Result<Vec<u128>, Stop> {
        self.watch(function, arguments, &mut |_| {})
    }

    /// As [`Self::call`], showing every step to `watch`.
    pub fn watch(&mut self, function: Symbol, arguments: &[u128], watch: Watcher<'_>) -> Result<Vec<u128>, Stop> {
        let func = self.bodies[function.index()].expect("the function has a body");
        let parameters = func.parameters(func.entry());
        assert_eq!(parameters.len(), arguments.len(), "there is an argument for each parameter");
        let arguments = parameters.iter().zip(arguments).map(|(&it, bits)| Bits::fixed(bits & func.ty(it).mask()));
        let stop = |reason, frame: &Frame<'_>| Stop { reason, function: frame.func.symbol, value: frame.at };
        let at_entry = |reason| Stop { reason, function, value: func.end_of(func.entry()) };
        let mut frame = self.begin(func, arguments.collect(), watch).map_err(at_entry)?;
        let mut callers = Vec::new();
        for _ in 0..self.step_limit {
            match self.execute(&mut frame, watch).map_err(|reason| stop(reason, &frame))? {
                Next::Value(bits) => frame.advance(bits, watch),
                Next::Edge(edge) => {
                    frame.show(Event::Leaving(edge), watch);
                    let arguments: Values = frame.func.arguments(edge).map(|it| frame.values[it.index()]).collect();
                    frame.enter(frame.func.target(edge), &arguments, watch);
                }
                Next::Call(callee) => callers.push(std::mem::replace(&mut frame, callee)),
                Next::Return(results) => {
                    frame.objects.iter().for_each(|&object| self.memory.free(object));
                    let Some(caller) = callers.pop() else {
                        let results = results.iter().map(|it| it.known()).collect::<Option<_>>();
                        return results.ok_or_else(|| stop(Reason::Unspecified, &frame));
                    };
                    let first = results.first().copied().unwrap_or_default();
                    frame = Frame { tuple: results, ..caller };
                    frame.advance(first, watch);
                }
            }
        }
        Err(stop(Reason::OutOfSteps, &frame))
    }

    fn allocate(&mut self, size: u64) -> Result<u64, Reason> {
        if size > LARGEST_OBJECT {
            return Err(Reason::Unsupported("so large an object"));
        }
        Ok(self.memory.add(vec![OPEN; size as usize], false))
    }

    fn begin(&mut self, func: &'a Function, mut arguments: Values, watch: Watcher<'_>) -> Result<Frame<'a>, Reason> {
        let mut objects = func.slots.values().map(|slot| self.allocate(slot.size)).collect::<Result<Vec<_>, _>>()?;
        for copied in &func.signature.by_value {
            let (argument, copy) = (&mut arguments[copied.argument as usize], self.allocate(copied.size.into())?);
            self.memory.copy(copy, argument.known().ok_or(Reason::Unspecified)? as u64, copied.size.into())?;
            *argument = Bits::fixed(copy.into());
            objects.push(copy);
        }
        let mut values = vec![Bits::default(); func.value_count()];
        for constant in func.constants() {
            let in_symbol = || func.as_address(constant).map(|(symbol, offset)| (self.address(symbol), offset));
            let in_slot = || {
                func.as_slot_address(constant).and_then(|(slot, offset)| Some((*objects.get(slot.index())?, offset)))
            };
            let address = in_symbol().or_else(in_slot).map(|(base, offset)| base.wrapping_add_signed(offset).into());
            values[constant.index()] =
                func.as_bits(constant).or(address).map_or(Bits::any(func.ty(constant)), Bits::fixed);
        }
        let mut frame = Frame { func, at: func.end_of(func.entry()), values, objects, tuple: Values::new() };
        frame.enter(func.entry(), &arguments, watch);
        Ok(frame)
    }

    fn execute(&mut self, frame: &mut Frame<'a>, watch: Watcher<'_>) -> Result<Next<'a>, Reason> {
        let (func, value) = (frame.func, frame.at);
        let instruction @ Instruction { op, ty, aux, .. } = func.instruction(value);
        Ok(Next::Value(match op {
            Op::ThreadAddress => Bits::fixed(self.address(Symbol::from_u32(aux)).into()),
            _ if op.is_arithmetic() => {
                let mut operands = [Bits::default(); 3];
                func.operands(value).zip(&mut operands).for_each(|(it, bits)| *bits = frame.values[it.index()]);
                compute(instruction, func.ty(func.operand(value, 0)), operands)?
            }
            _ if op.is_terminator() => return self.leave(frame),
            Op::Call => return self.callee(frame, watch).map(Next::Call),
            Op::Project => frame.tuple[aux as usize],
            Op::Expect | Op::Subobject => frame.operand(0),
            Op::IsConstant | Op::ObjectSize | Op::PackLength | Op::FrameAddress | Op::ReturnAddress => Bits::any(ty),
            Op::Alloca => {
                let object = self.allocate(frame.number(0)?)?;
                frame.objects.push(object);
                Bits::fixed(object.into())
            }
            Op::StackSave => Bits::fixed(frame.objects.len() as u128),
            Op::StackRestore => {
                let kept = frame.objects.len().min(frame.number(0)? as usize);
                frame.objects.drain(kept..).for_each(|object| self.memory.free(object));
                Bits::default()
            }
            Op::Fence | Op::Prefetch => Bits::default(),
            Op::Asm | Op::VaStart => return Err(Reason::Unsupported(op.name())),
            _ => self.access(frame, instruction)?,
        }))
    }

    fn access(&mut self, frame: &Frame<'_>, instruction: Instruction) -> Result<Bits, Reason> {
        let (memory, Instruction { op, ty, .. }) = (&mut self.memory, instruction);
        let offset = if matches!(op, Op::Load | Op::Store) { instruction.offset() } else { 0 };
        let address = frame.number(0)?.wrapping_add_signed(offset.into());
        match op {
            Op::Load | Op::AtomicLoad => return Ok(memory.load(ty, address)?),
            Op::Store | Op::AtomicStore => {
                memory.store(frame.func.ty(frame.func.operand(frame.at, 1)), address, frame.operand(1))?;
            }
            Op::MemCopy | Op::MemMove | Op::MemSet if frame.number(2)? == 0 => {}
            Op::MemCopy if (1..frame.number(2)?).contains(&address.abs_diff(frame.number(1)?)) => {
                return Err("copy between overlapping places".into());
            }
            Op::MemCopy | Op::MemMove => memory.copy(address, frame.number(1)?, frame.number(2)?)?,
            Op::MemSet => {
                let Bits { value, open } = frame.operand(1);
                memory.writable(address, frame.number(2)?)?.fill((value as u8, open as u8));
            }
            Op::EndLifetime => memory.forget(address)?,
            Op::AtomicUpdate | Op::CompareExchange => {
                let old = memory.load(ty, address)?;
                memory.store(ty, address, updated(instruction, old, &frame.operands()[1..])?)?;
                return Ok(old);
            }
            _ => panic!("{} cannot stand in a block", op.name()),
        }
        Ok(Bits::default())
    }

    fn leave(&self, frame: &Frame<'_>) -> Result<Next<'a>, Reason> {
        let func = frame.func;
        let block = func.block_of(frame.at).expect("a running instruction is in a block");
        Ok(Next::Edge(match func.terminator(block) {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { if_true, .. } if frame.number(0)? != 0 => if_true,
            Terminator::Branch { if_false, .. } => if_false,
            Terminator::Switch { .. } => func.switch_edge(block, frame.number(0)?),
            Terminator::IndirectJump { edges, .. } => {
                let address = frame.number(0)?;
                let landing = func.labels.iter().find(|it| self.address(it.symbol) == address).and_then(|it| it.block);
                *edges.iter().find(|&&edge| Some(func.target(edge)) == landing).ok_or("jump to what is not a label")?
            }
            Terminator::Return(_) => return Ok(Next::Return(frame.operands())),
            Terminator::Unreachable => return Err("unreachable code".into()),
            Terminator::Trap => return Err(Reason::Trap),
        }))
    }

    fn callee(&mut self, frame: &Frame<'_>, watch: Watcher<'_>) -> Result<Frame<'a>, Reason> {
        let (func, call) = (frame.func, frame.at);
        let symbol = Memory::number_of(frame.number(0)?).and_then(|number| self.bodies.get(number));
        let callee = symbol.ok_or("call to no function")?.ok_or(Reason::Unsupported("a function without a body"))?;
        let parameters = callee.parameters(callee.entry());
        let listed = if callee.signature.variadic { parameters.len() } else { usize::MAX };
        let given = func.operands(call).skip(1).take(listed).map(|argument| func.ty(argument));
        let signature = func.call_signature(call);
        let takes_results = signature.results.is_empty() || signature.results == callee.signature.results;
        if !(given.eq(parameters.iter().map(|&it| callee.ty(it))) && takes_results) {
            return Err("call that does not match its callee".into());
        }
        self.begin(callee, frame.operands()[1..].into(), watch)
    }
}

/// What an atomic update or exchange stores.
fn updated(instruction: Instruction, old: Bits, operands: &[Bits]) -> Result<Bits, &'static str> {
    let ty = instruction.ty;
    let apply = |op: Op, a, b| {
        compute(Instruction::new(op, if op.is_test() { Type::I1 } else { ty }), ty, [a, b, Bits::default()])
    };
    if let [expected, new] = *operands {
        return compute(Instruction::new(Op::Select, ty), Type::I1, [apply(Op::Eq, old, expected)?, new, old]);
    }
    match instruction.atomic_operation() {
        AtomicOperation::Exchange => Ok(operands[0]),
        AtomicOperation::Add => apply(Op::Add, old, operands[0]),
        AtomicOperation::Sub => apply(Op::Sub, old, operands[0]),
        AtomicOperation::And => apply(Op::And, old, operands[0]),
        AtomicOperation::Or => apply(Op::Or, old, operands[0]),
        AtomicOperation::Xor => apply(Op::Xor, old, operands[0]),
        AtomicOperation::Nand => apply(Op::Xor, apply(Op::And, old, operands[0])?, Bits::fixed(ty.mask())),
    }
}
