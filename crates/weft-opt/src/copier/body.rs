//! Inline expansion: copies a function's body into the place of a call.
//!
//! ```text
//! %y = call @clip(%x)                      %negative = slt %x, 0
//! store %p, %y                             br %negative, zero, same
//!                                 =>   zero: jump rest(0)
//! func @clip(%v):                      same: jump rest(%x)
//!     %negative = slt %v, 0            rest(%y):
//!     br %negative, zero, same             store %p, %y
//! zero: ret 0
//! same: ret %v
//! ```
//!
//! Constants are folded on the way, and only the blocks that can still be reached are copied, so a large body that its
//! arguments specialize costs no more than what is left of it. Each block is copied once and after its dominators, so
//! the result is in SSA without repair.

use super::cloner::{Cloner, Values};
use crate::limits::profile::UNMEASURED_BODY_FREQUENCY;
use crate::simplify::fold_constants;
use cranelift_entity::EntityRef;
use weft_ir::{
    Access, Block, Builder, ByValue, Edge, Function, Instruction, Op, Position, Sanitizers, Slot, SlotData, Symbols,
};
use weft_ir::{Terminator, Type, Value};

struct Expansion<'a> {
    cloner: Cloner<'a>,
    callee: &'a Function,
    symbols: &'a Symbols,
    call: Value,
    /// By block of the callee.
    block_copies: Vec<Option<Block>>,
    /// The callee's blocks whose copies are still empty.
    pending: Vec<Block>,
    /// The new instructions, if a debugger will ask where they came from.
    copies: Option<Vec<Value>>,
    /// The copy has an `alloca`.
    grows_stack: bool,
    new_calls: &'a mut Vec<Value>,
}

/// Adds the calls that the copy brings to `new_calls`. If a `try` encloses the call, whatever unwinds in the copy goes
/// to its handler.
///
/// Costs the callee's size and the part of the caller's block after the call: take a block's calls last first.
pub fn replace_call_with_body(
    caller: &mut Function,
    call: Value,
    callee: &Function,
    symbols: &Symbols,
    new_calls: &mut Vec<Value>,
) {
    let block = caller.block_of(call).expect("a call in a block");
    let handler = if caller.is_enclosed(call) { Some(caller.remove_try(block)) } else { None };
    let first_copy = caller.value_count();
    expand(caller, call, callee, symbols, new_calls);
    if let Some(handler) = handler {
        caller.unwind_to(first_copy..caller.value_count(), &handler);
    }
}

fn expand(caller: &mut Function, call: Value, callee: &Function, symbols: &Symbols, new_calls: &mut Vec<Value>) {
    caller.adopt_float_environment(callee);
    caller.sanitization.enabled |= callee.sanitization.enabled & Sanitizers::ANY_UNDEFINED;
    raise_greatest_count(caller, callee);
    let first_new_slot = caller.slots.len();
    let head = caller.block_of(call).expect("a call in a block");
    let before_copy = caller.previous(call);
    let location = caller.location(call);
    let is_for_debugger = caller.is_for_debugger() || callee.is_for_debugger();

    let mut expansion = Expansion {
        cloner: Cloner::from_callee(caller, callee),
        callee,
        symbols,
        call,
        block_copies: vec![None; callee.block_count()],
        pending: Vec::new(),
        copies: if is_for_debugger { Some(Vec::new()) } else { None },
        grows_stack: false,
        new_calls,
    };
    expansion.bind_parameters();
    expansion.copy_instructions(callee.entry(), Position::Before(call));
    let results = match callee.terminator(callee.entry()) {
        Terminator::Return(end) => expansion.cloner.operands(end, callee.entry()),
        _ => expansion.copy_other_blocks(),
    };
    expansion.cloner.adopt_origins(location, expansion.copies.as_deref().unwrap_or_default());

    if expansion.grows_stack {
        let first = before_copy.map_or(caller.first(head), |before| caller.next(before));
        restore_stack(caller, first.expect("a block has a terminator"), call);
    }
    end_lifetimes(caller, first_new_slot, call);
    replace_results(caller, call, &results);
}

/// Keeps a measured caller's bound on the counts of its blocks true of those that it gains.
fn raise_greatest_count(caller: &mut Function, callee: &Function) {
    let Some(mut profile) = caller.profile().filter(|profile| profile.has_run()) else { return };
    let brought = match callee.profile() {
        Some(own) => own.greatest_count,
        None => profile.calls * UNMEASURED_BODY_FREQUENCY,
    };
    profile.greatest_count = profile.greatest_count.max(brought);
    caller.set_profile(profile);
}

/// Gives back at `call` what the code from `first` on has allocated, as the return would have.
fn restore_stack(caller: &mut Function, first: Value, call: Value) {
    let location = caller.location(call);
    let saved = caller.insert(Position::Before(first), Instruction::new(Op::StackSave, Type::PTR), &[], location);
    Builder::before(caller, call).statement(Op::StackRestore, &[saved]);
}

/// Ends the lives of the slots that came with the body, as the return would have.
fn end_lifetimes(caller: &mut Function, first_new_slot: usize, call: Value) {
    let mut builder = Builder::before(caller, call);
    for slot in first_new_slot..builder.slots.len() {
        let address = builder.slot_address(Slot::new(slot), 0);
        builder.statement(Op::EndLifetime, &[address]);
    }
}

fn replace_results(caller: &mut Function, call: Value, results: &[Value]) {
    if caller.ty(call) == Type::TUPLE {
        while let Some(projection) = caller.next(call).filter(|&next| caller.op(next) == Op::Project) {
            caller.replace(projection, results[caller.aux(projection) as usize]);
        }
    }

    if caller.ty(call).is_first_class() { caller.replace(call, results[0]) } else { caller.remove(call) }
}

impl Expansion<'_> {
    fn parameter_count(&self) -> usize {
        self.callee.parameters(self.callee.entry()).len()
    }

    fn bind_parameters(&mut self) {
        let parameters = self.callee.parameters(self.callee.entry());
        for (index, &parameter) in parameters.iter().enumerate() {
            let argument = self.cloner.func.operand(self.call, index + 1);
            self.cloner.set_twin(parameter, argument);
        }

        for &ByValue { argument, size, align } in &self.callee.signature.by_value {
            let mut builder = Builder::before(self.cloner.func, self.call);
            let slot = builder.slots.push(SlotData::new(size.into(), align));
            let copy = builder.slot_address(slot, 0);
            let length = builder.int(Type::I64, size.into());
            let original = builder.operand(self.call, argument as usize + 1);
            builder.block_operation(Op::MemCopy, copy, original, length, Access::PLAIN);
            self.cloner.set_twin(parameters[argument as usize], copy);
        }
    }

    /// All but the terminator.
    fn copy_instructions(&mut self, block: Block, position: Position) {
        let callee = self.callee;
        for original in callee.instructions(block).take_while(|&value| !callee.op(value).is_terminator()) {
            let mut operands = self.cloner.operands(original, block);
            let instruction = match callee.op(original) {
                Op::Call if callee.call_signature(original).forwards_pack => self.forward_pack(original, &mut operands),
                Op::PackLength => {
                    let length = self.count_pack(position);
                    self.cloner.set_twin(original, length);
                    continue;
                }
                // The bound is on what the callee accesses. The caller may get the pointer back, and go further.
                Op::Subobject if callee.aux(original) == Op::WHOLE_OBJECT => {
                    self.cloner.set_twin(original, operands[0]);
                    continue;
                }
                _ => self.cloner.describe(original),
            };

            if let Some(constant) = self.fold(instruction, &operands) {
                self.cloner.set_twin(original, constant);
                continue;
            }

            let copy = self.cloner.insert_twin(original, position, instruction, &operands);
            self.note_copy(copy);
            match instruction.op {
                Op::Call => self.new_calls.push(copy),
                Op::Alloca => self.grows_stack = true,
                _ => {}
            }
        }
    }

    #[inline]
    fn note_copy(&mut self, copy: Value) {
        if let Some(copies) = &mut self.copies {
            copies.push(copy);
        }
    }

    #[inline]
    fn fold(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        let caller = &mut *self.cloner.func;
        if !instruction.op.is_arithmetic() || !operands.iter().all(|&operand| caller.is_constant(operand)) {
            return None;
        }
        fold_constants(caller, self.symbols, instruction, operands)
    }

    /// The variadic arguments that the call being inlined lists, and those that it passes on.
    fn count_pack(&mut self, position: Position) -> Value {
        let named = self.parameter_count() as i64;
        let caller = &mut *self.cloner.func;
        let listed = caller.operands(self.call).len() as i64 - 1 - named;
        if !caller.call_signature(self.call).forwards_pack {
            return caller.int(Type::I32, listed);
        }

        let mut builder = Builder { position, ..Builder::before(caller, self.call) };
        let passed_on = builder.emit(Instruction::new(Op::PackLength, Type::I32), &[]);
        builder.with_immediate(Op::Add, passed_on, listed)
    }

    /// Appends the variadic arguments of the call being inlined to those of one inside it.
    fn forward_pack(&mut self, original: Value, operands: &mut Values) -> Instruction {
        let named = self.parameter_count() as u32;
        let caller = &mut *self.cloner.func;
        let outer = caller.call_signature(self.call);

        let mut signature = self.callee.call_signature(original).clone();
        signature.forwards_pack = outer.forwards_pack;
        let own_arguments = operands.len() as u32 - 1;
        for by_value in outer.by_value.iter().filter(|it| it.argument >= named) {
            signature.by_value.push(ByValue { argument: by_value.argument - named + own_arguments, ..*by_value });
        }

        operands.extend(caller.operands(self.call).skip(1 + named as usize));
        caller.describe_call(&signature)
    }

    /// Goes on from the end of the callee's entry block, and returns the values of the results.
    fn copy_other_blocks(&mut self) -> Values {
        let head = self.cloner.func.block_of(self.call).expect("a call in a block");
        let tail = self.cloner.func.split_block(self.call);
        self.copy_terminator(self.callee.entry(), head, tail);

        while let Some(block) = self.pending.pop() {
            let copy = self.block_copies[block.index()].expect("a block that an edge has reached");
            self.copy_instructions(block, Position::End(copy));
            self.copy_terminator(block, copy, tail);
        }
        self.callee.signature.results.iter().map(|&ty| self.cloner.func.add_parameter(tail, ty)).collect()
    }

    /// A return becomes a jump to `tail`.
    fn copy_terminator(&mut self, block: Block, copy: Block, tail: Block) {
        let callee = self.callee;
        let end = callee.end_of(block);
        let operands = self.cloner.operands(end, block);

        if callee.op(end) == Op::Return {
            Builder::at_end(self.cloner.func, copy, callee.location(end)).jump(tail, &operands);
        } else if let Some(edge) = self.decided_edge(block, &operands) {
            Builder::at_end(self.cloner.func, copy, callee.location(end)).statement(Op::Jump, &[]);
            let twin = self.copy_edge(edge, copy);
            self.cloner.func.set_probability(twin, None);
        } else {
            let instruction = self.cloner.describe(end);
            self.cloner.insert_twin(end, Position::End(copy), instruction, &operands);
            for &edge in callee.outgoing(block) {
                self.copy_edge(edge, copy);
            }
        }
        self.note_copy(self.cloner.func.end_of(copy));
    }

    /// The edge that a block of the callee takes, if its terminator's operand has become a constant.
    fn decided_edge(&self, block: Block, operands: &[Value]) -> Option<Edge> {
        let bits = self.cloner.func.as_bits(*operands.first()?)?;
        match self.callee.terminator(block) {
            Terminator::Branch { if_true, if_false, .. } => Some(if bits != 0 { if_true } else { if_false }),
            Terminator::Switch { .. } => Some(self.callee.switch_edge(block, bits as u64)),
            _ => None,
        }
    }

    fn copy_edge(&mut self, edge: Edge, from: Block) -> Edge {
        let target = self.callee.target(edge);
        let to = *self.block_copies[target.index()].get_or_insert_with(|| {
            self.pending.push(target);
            self.cloner.clone_parameters(target)
        });
        self.cloner.clone_edge(edge, from, to)
    }
}
