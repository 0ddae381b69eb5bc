//! Calls, tail calls and returns.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Attributes, CodeFlags, Definition, Op, Symbol, Terminator, Type, Value};
use weft_mach::{Anchor, Goal, Mem, Opcode, Operand, Reg, Relocation, Role};
use weft_target::{ArgumentPlaces, Bank};

use super::context::{Selector, exact_width};
use super::facts::Marks;
use super::x87::Step;
use crate::abi::{ALLOCATABLE, Arguments, Place, RegisterRoles, STACK_ALIGN, SYSTEM_V, VariadicDuty, result_register};
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::{R11, RAX, RSP};

/// Longer arguments are copied to the stack by `memcpy`.
const LONGEST_INLINE_COPY: u32 = 256;

type Operands = SmallVec<[Operand; 12]>;

/// Where a call or an `asm` leaves one of its results.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Register(Reg),
    X87(Value),
}

impl Selector<'_> {
    pub(super) fn direct_callee(&self, symbol: Symbol) -> Operand {
        let is_indirect = matches!(self.symbols[symbol].definition, Definition::Indirect(_));
        if self.symbols.binds_locally(symbol) && !is_indirect {
            Operand::Symbol(symbol, Relocation::Relative)
        } else if !self.func.code_options.has(CodeFlags::NO_PLT) && !self.symbols[symbol].has(Attributes::NO_PLT) {
            Operand::Symbol(symbol, Relocation::Plt)
        } else {
            Mem::at(Anchor::Symbol(symbol, Relocation::Got), 0).into()
        }
    }

    /// The places of all of a call's arguments, handed out.
    fn measure_arguments(&self, call: Value) -> ArgumentPlaces {
        let mut arguments = Arguments::new(self.func.call_signature(call));
        self.func.operands(call).skip(1).for_each(|argument| _ = arguments.place(self.func.ty(argument)));
        arguments.taken
    }

    /// Stores the arguments that go on the stack, and lists the others. Gives the bytes of stack that they take.
    fn pass_arguments(&mut self, call: Value, operands: &mut Operands) -> u64 {
        let (func, signature) = (self.func, self.func.call_signature(call));
        let mut arguments = Arguments::new(signature);
        let duty = Some(arguments.roles.variadic_duty).filter(|_| signature.variadic);
        for argument in func.operands(call).skip(1) {
            match arguments.place(func.ty(argument)) {
                Place::Register(_) if func.op(argument) == Op::Undef => {}
                Place::Register(reg) => {
                    operands.push(self.extra(argument, Role::UseIn(reg)));
                    if duty == Some(VariadicDuty::RepeatFloats) && func.ty(argument).is_float() {
                        let twin = arguments.roles.argument(Bank::General, arguments.taken.taken(Bank::General) - 1);
                        let float = self.reg(argument);
                        let bits = self.compute(X::MovFromXmm, exact_width(func.ty(argument)), &[float.into()]);
                        operands.push(Operand::Extra(bits, Role::UseIn(twin)));
                    }
                }
                Place::Stack(offset) => self.store(Mem::based(RSP.into(), offset), argument),
                Place::Copy { offset, size } => self.copy_argument(Mem::based(RSP.into(), offset), argument, size),
            }
        }
        if duty == Some(VariadicDuty::CountVectors) {
            operands.push(Operand::Extra(self.integer(arguments.taken.taken(Bank::Vector).into()), Role::UseIn(RAX)));
        }
        arguments.taken.stack_bytes
    }

    fn copy_argument(&mut self, to: Mem, pointer: Value, size: u32) {
        if size <= LONGEST_INLINE_COPY {
            let from = self.address(pointer, 0);
            return self.copy_bytes(to, from, size, false);
        }
        let arguments = [self.address_register(to), self.reg(pointer), self.integer(size.into())];
        let mut operands: Operands = smallvec![self.direct_callee(self.runtime.get("memcpy"))];
        operands.extend(
            arguments
                .into_iter()
                .zip(SYSTEM_V.general_arguments)
                .map(|(reg, &at)| Operand::Extra(reg, Role::UseIn(at))),
        );
        operands.push(Operand::Clobbers(SYSTEM_V.caller_saved()));
        self.x87_step(Step::Empty);
        self.emit(X::Call, &operands);
    }

    pub(super) fn select_call(&mut self, call: Value) {
        let (func, signature) = (self.func, self.func.call_signature(call));
        let old_stack = if signature.by_value.is_empty() { None } else { self.realign_for_arguments(call) };
        let mut operands: Operands = smallvec![Operand::Imm(0)];
        let stack_bytes = self.pass_arguments(call, &mut operands);
        self.out.outgoing_bytes = self.out.outgoing_bytes.max(stack_bytes.try_into().unwrap_or(u32::MAX));
        operands[0] = match func.callee(call) {
            Some(symbol) => self.direct_callee(symbol),
            None if signature.by_value.is_empty() => self.reg_or_memory(func.operand(call, 0), W64),
            None => self.reg(func.operand(call, 0)).into(),
        };
        let mut outcomes: SmallVec<[Outcome; 2]> = SmallVec::new();
        for (index, &ty) in signature.results.iter().enumerate() {
            let outcome = self.outcome(call, ty);
            if let (Outcome::Register(result), Some(reg)) = (outcome, result_register(&signature.results, index)) {
                operands.push(Operand::Extra(result, Role::DefIn(reg)));
            }
            outcomes.push(outcome);
        }
        let returns_twice = self.out.returns_twice && self.symbols.returns_twice(func, call);
        operands.push(Operand::Clobbers(if returns_twice {
            ALLOCATABLE
        } else {
            RegisterRoles::of(signature.convention).caller_saved()
        }));
        if let Some(mark) = self.unwinding_mark(call) {
            // Whatever the callee would have kept, the unwinder restores only what System V keeps.
            operands.extend([Operand::Clobbers(SYSTEM_V.caller_saved()), mark]);
        }
        self.x87_step(Step::Empty);
        self.emit(X::Call, &operands);
        if let Some(old_stack) = old_stack {
            self.emit(X::Mov, &[RSP.into(), old_stack.into()]);
        }
        if signature.results.contains(&Type::F80) {
            let on_stack = outcomes.iter().rev().filter_map(|outcome| match outcome {
                Outcome::X87(value) => Some(*value),
                Outcome::Register(_) => None,
            });
            self.x87_step(Step::Receive(on_stack.collect()));
        }
        self.define_projections(call, &outcomes);
    }

    /// Moves the stack pointer for a call whose arguments are more aligned than the stack, and gives its old value.
    fn realign_for_arguments(&mut self, call: Value) -> Option<Reg> {
        let ArgumentPlaces { stack_align, stack_bytes, .. } = self.measure_arguments(call);
        (stack_align > STACK_ALIGN).then(|| {
            self.out.frame_pointer = true;
            let old_stack = self.compute(X::Mov, W64, &[RSP.into()]);
            self.emit(X::Sub, &[RSP.into(), RSP.into(), Operand::Imm(stack_bytes as i64)]);
            self.emit(X::And, &[RSP.into(), RSP.into(), Operand::Imm(-i64::from(stack_align))]);
            old_stack
        })
    }

    /// A place for a result of type `ty`: the instruction's own, unless it has several.
    pub(super) fn outcome(&mut self, instruction: Value, ty: Type) -> Outcome {
        match (self.func.ty(instruction) == Type::TUPLE, ty == Type::F80) {
            (false, false) => Outcome::Register(self.result(instruction)),
            (false, true) => Outcome::X87(instruction),
            (true, false) => Outcome::Register(self.temporary(ty)),
            (true, true) => Outcome::X87(self.x87.fresh()),
        }
    }

    pub(super) fn define_projections(&mut self, tuple: Value, outcomes: &[Outcome]) {
        let func = self.func;
        let following = std::iter::successors(func.next(tuple), |&value| func.next(value));
        for projection in following.take_while(|&value| func.op(value) == Op::Project) {
            match outcomes[func.aux(projection) as usize] {
                _ if !self.facts[projection].marks.contains(Marks::NEEDED) => {}
                Outcome::Register(reg) => self.define(projection, Opcode::COPY, &[reg.into()]),
                Outcome::X87(value) => self.x87_step(Step::Unary { result: projection, op: None, operand: value }),
            }
        }
    }

    pub(super) fn select_return(&mut self, end: Value) {
        let func = self.func;
        let types: SmallVec<[Type; 2]> = func.operands(end).map(|result| func.ty(result)).collect();
        let (mut operands, mut on_stack) = (Operands::new(), SmallVec::new());
        for (index, result) in func.operands(end).enumerate() {
            match result_register(&types, index) {
                Some(_) if func.op(result) == Op::Undef => {}
                Some(reg) => operands.push(self.extra(result, Role::UseIn(reg))),
                None => on_stack.insert(0, self.x87_operand(result)),
            }
        }
        if !on_stack.is_empty() {
            self.x87_step(Step::Give(on_stack));
        }
        if let Some(pointer) = self.returned_pointer() {
            operands.push(self.extra(pointer, Role::UseIn(RAX)));
        }
        self.emit(X::Ret, &operands);
    }

    /// The function's result pointer, if its convention has it handed back.
    fn returned_pointer(&self) -> Option<Value> {
        let signature = &self.func.signature;
        if signature.has_result_pointer && self.func.target.convention(signature.convention).result_pointer.is_returned
        {
            return Some(self.func.parameters(self.func.entry())[0]);
        }
        None
    }

    /// Whether the callee can take over this function's duties to its caller, and needs no stack for its arguments.
    fn conventions_allow_jump(&self, call: Value) -> bool {
        let own = &self.func.signature;
        let callee = self.func.call_signature(call);
        let unsaved =
            RegisterRoles::of(own.convention).callee_saved - RegisterRoles::of(callee.convention).callee_saved;
        let hands_back = |pointer| callee.has_result_pointer && self.func.operand(call, 1) == pointer;
        let shadow_bytes = self.func.target.convention(own.convention).shadow_bytes;

        unsaved.is_empty()
            && self.returned_pointer().is_none_or(hands_back)
            && self.measure_arguments(call).stack_bytes <= shadow_bytes.into()
    }

    /// The call just before this terminator, if the function does nothing after it but return what it returned.
    pub(super) fn tail_call(&self, end: Value) -> Option<Value> {
        let func = self.func;
        // `longjmp` comes back into the frame that called `setjmp`.
        let needs_frame = self.out.returns_twice || self.facts.frame_escapes || self.guard().is_some();
        if func.code_options.flags.intersects(CodeFlags::NO_TAIL_CALLS | CodeFlags::REALIGN_STACK)
            || self.options.goal == Goal::CompileTime
            || needs_frame
        {
            return None;
        }
        let is_idle = |value: &Value| matches!(func.op(*value), Op::EndLifetime | Op::Project);
        let call =
            std::iter::successors(func.previous(end), |&value| func.previous(value)).find(|value| !is_idle(value))?;
        if func.op(call) != Op::Call {
            return None;
        }
        let (ret, edge) = match func.terminator(self.block) {
            Terminator::Jump(edge) => {
                (func.instructions(func.target(edge)).find(|&value| func.op(value) != Op::EndLifetime)?, Some(edge))
            }
            _ => (end, None),
        };
        let results = &func.call_signature(call).results;
        let passes_on = |(index, result): (usize, Value)| {
            let result = match edge {
                Some(edge) if func.op(result) == Op::Param && func.block_of(result) == Some(func.target(edge)) => {
                    func.argument_for(edge, result)
                }
                _ => result,
            };
            let is_projection = func.op(result) == Op::Project && func.operand(result, 0) == call;
            result == call && index == 0
                || is_projection && func.aux(result) as usize == index && *results == func.signature.results
        };
        let is_tail = func.op(ret) == Op::Return && func.operands(ret).enumerate().all(passes_on);
        let leaves_x87_results = results.contains(&Type::F80) && *results != func.signature.results;
        (is_tail && !leaves_x87_results && self.conventions_allow_jump(call)).then_some(call)
    }

    pub(super) fn select_tail_call(&mut self, call: Value) {
        self.move_to(call);
        let mut operands: Operands = smallvec![Operand::Imm(0)];
        self.pass_arguments(call, &mut operands);
        operands[0] = match self.func.callee(call) {
            Some(symbol) => self.direct_callee(symbol),
            None => self.extra(self.func.operand(call, 0), Role::UseIn(R11)),
        };
        self.emit(X::TailCall, &operands);
    }
}
