//! Copying a body into the place of a call.
//!
//! Constants are folded on the way, and only the blocks that can still be reached are copied, so a large
//! body that its arguments specialize costs no more than what is left of it.

use crate::simplify::fold_constants;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, ByValue, Edge, Function, Instruction, Op, Position, Slot, SlotData, Symbols};
use weft_ir::{Symbol, Terminator, Transplant, Type, Value};

type Values = SmallVec<[Value; 8]>;

struct Splicer<'a> {
    caller: &'a mut Function,
    callee: &'a Function,
    symbols: &'a Symbols,
    call: Value,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    slots: Vec<Option<Slot>>,
    pending: Vec<Block>,
    /// The new instructions, if a debugger will ask where they came from.
    copies: Option<Vec<Value>>,
    /// The copy has an `alloca`.
    grows_stack: bool,
    /// The calls that the copy brings.
    new_calls: &'a mut Vec<Value>,
}

/// If a `try` encloses the call, whatever unwinds in the copy goes to its handler.
///
/// Costs the callee's size and the part of the caller's block after the call: take a block's calls last first.
pub fn splice(caller: &mut Function, call: Value, callee: &Function, symbols: &Symbols, new_calls: &mut Vec<Value>) {
    let block = caller.block_of(call).expect("a call in a block");
    let handler = if caller.is_enclosed(call) { Some(caller.remove_try(block)) } else { None };
    let first_copy = caller.value_count();
    copy_body(caller, call, callee, symbols, new_calls);
    if let Some(handler) = handler {
        caller.unwind_to(first_copy..caller.value_count(), &handler);
    }
}

fn copy_body(caller: &mut Function, call: Value, callee: &Function, symbols: &Symbols, new_calls: &mut Vec<Value>) {
    caller.adopt_float_environment(callee);
    let first_slot = caller.slots.len();
    let head = caller.block_of(call).expect("a call in a block");
    let before_copy = caller.previous(call);
    let (values, blocks) = (vec![None; callee.value_count()], vec![None; callee.block_count()]);
    let slots = vec![None; callee.slots.len()];
    let copies = (caller.is_for_debugger() || callee.is_for_debugger()).then(Vec::new);
    let mut splicer = Splicer {
        caller,
        callee,
        symbols,
        call,
        values,
        blocks,
        slots,
        pending: Vec::new(),
        copies,
        grows_stack: false,
        new_calls,
    };
    splicer.bind_parameters();
    splicer.copy_instructions(callee.entry(), Position::Before(call));
    let results = match callee.terminator(callee.entry()) {
        Terminator::Return(end) => splicer.operands(end),
        _ => splicer.copy_blocks(),
    };
    let Splicer { values, slots, copies, grows_stack, .. } = splicer;
    caller.adopt_origins(&Transplant {
        from: callee,
        call: Some(caller.location(call)),
        copies: &copies.unwrap_or_default(),
        value: &|value| values[value.index()],
        slot: &|slot| slots[slot.index()],
    });
    if grows_stack {
        let first = before_copy.map_or(caller.first(head), |before| caller.next(before));
        restore_stack(caller, first.expect("a block has a terminator"), call);
    }
    let mut builder = Builder::before(caller, call);
    for slot in first_slot..builder.slots.len() {
        let address = builder.slot_address(Slot::new(slot), 0);
        builder.statement(Op::EndLifetime, &[address]);
    }
    if caller.ty(call) == Type::TUPLE {
        while let Some(projection) = caller.next(call).filter(|&next| caller.op(next) == Op::Project) {
            caller.replace(projection, results[caller.aux(projection) as usize]);
        }
    }
    if caller.ty(call).is_first_class() { caller.replace(call, results[0]) } else { caller.remove(call) }
}

/// Gives back at `call` what the code from `first` on has allocated, as the return would have.
fn restore_stack(caller: &mut Function, first: Value, call: Value) {
    let location = caller.location(call);
    let saved = caller.insert(Position::Before(first), Instruction::new(Op::StackSave, Type::PTR), &[], location);
    Builder::before(caller, call).statement(Op::StackRestore, &[saved]);
}

fn is_own_label(func: &Function, symbol: Symbol) -> bool {
    func.labels.iter().any(|label| label.symbol == symbol)
}

impl Splicer<'_> {
    fn parameter_count(&self) -> usize {
        self.callee.parameters(self.callee.entry()).len()
    }

    fn bind_parameters(&mut self) {
        let parameters = self.callee.parameters(self.callee.entry());
        for (parameter, argument) in parameters.iter().zip(self.caller.operands(self.call).skip(1)) {
            self.values[parameter.index()] = Some(argument);
        }
        for &ByValue { argument, size, align } in &self.callee.signature.by_value {
            let mut builder = Builder::before(self.caller, self.call);
            let slot = builder.slots.push(SlotData::new(size.into(), align));
            let (copy, length) = (builder.slot_address(slot, 0), builder.int(Type::I64, size.into()));
            let original = builder.operand(self.call, argument as usize + 1);
            builder.block_operation(Op::MemCopy, copy, original, length, Access::PLAIN);
            self.values[parameters[argument as usize].index()] = Some(copy);
        }
    }

    #[inline]
    fn value(&mut self, original: Value) -> Value {
        if let Some(known) = self.values[original.index()] {
            return known;
        }
        let constant = match self.callee.as_slot_address(original) {
            Some((slot, offset)) => {
                let slot =
                    *self.slots[slot.index()].get_or_insert_with(|| self.caller.slots.push(self.callee.slots[slot]));
                self.caller.slot_address(slot, offset)
            }
            // No jump can reach such a label, so it is any address within the function that it ends up in.
            None if self.callee.as_address(original).is_some_and(|(symbol, _)| is_own_label(self.callee, symbol)) => {
                self.caller.address(self.caller.symbol, 0)
            }
            None => self.caller.import_constant(self.callee, original),
        };
        *self.values[original.index()].insert(constant)
    }

    #[inline]
    fn operands(&mut self, original: Value) -> Values {
        self.callee.operands(original).map(|operand| self.value(operand)).collect()
    }

    /// All but the terminator.
    fn copy_instructions(&mut self, block: Block, position: Position) {
        let callee = self.callee;
        for original in callee.instructions(block).take_while(|&value| !callee.op(value).is_terminator()) {
            let mut operands = self.operands(original);
            let instruction = match callee.op(original) {
                Op::Call if callee.call_signature(original).forwards_pack => self.forward_pack(original, &mut operands),
                Op::PackLength => {
                    self.values[original.index()] = Some(self.count_pack(position));
                    continue;
                }
                // The bound is on what the callee accesses. The caller may get the pointer back, and go further.
                Op::Subobject if callee.aux(original) == Op::WHOLE_OBJECT => {
                    self.values[original.index()] = Some(operands[0]);
                    continue;
                }
                _ => self.caller.import_instruction(callee, original),
            };
            let copy = self.fold(instruction, &operands).unwrap_or_else(|| {
                let copy = self.caller.insert(position, instruction, &operands, callee.location(original));
                self.copies.iter_mut().for_each(|copies| copies.push(copy));
                copy
            });
            match instruction.op {
                Op::Call => self.new_calls.push(copy),
                Op::Alloca => self.grows_stack = true,
                _ => {}
            }
            self.values[original.index()] = Some(copy);
        }
    }

    #[inline]
    fn fold(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        let folds = instruction.op.is_arithmetic() && operands.iter().all(|&operand| self.caller.is_constant(operand));
        folds.then(|| fold_constants(self.caller, self.symbols, instruction, operands))?
    }

    /// The variadic arguments that the call being inlined lists, and those that it passes on.
    fn count_pack(&mut self, position: Position) -> Value {
        let listed = self.caller.operands(self.call).len() as i64 - 1 - self.parameter_count() as i64;
        if !self.caller.call_signature(self.call).forwards_pack {
            return self.caller.int(Type::I32, listed);
        }
        let mut builder = Builder { position, ..Builder::before(self.caller, self.call) };
        let passed_on = builder.emit(Instruction::new(Op::PackLength, Type::I32), &[]);
        builder.with_immediate(Op::Add, passed_on, listed)
    }

    /// Appends the variadic arguments of the call being inlined to those of one inside it.
    fn forward_pack(&mut self, original: Value, operands: &mut Values) -> Instruction {
        let (outer, named) = (self.caller.call_signature(self.call), self.parameter_count() as u32);
        let mut signature = self.callee.call_signature(original).clone();
        signature.forwards_pack = outer.forwards_pack;
        let moved = |it: &ByValue| {
            Some(ByValue { argument: it.argument.checked_sub(named)? + operands.len() as u32 - 1, ..*it })
        };
        signature.by_value.extend(outer.by_value.iter().filter_map(moved));
        operands.extend(self.caller.operands(self.call).skip(1 + named as usize));
        self.caller.describe_call(&signature)
    }

    /// Goes on from the end of the callee's entry block, and returns the values of the results.
    fn copy_blocks(&mut self) -> Values {
        let head = self.caller.block_of(self.call).expect("a call in a block");
        let tail = self.caller.split_block(self.call);
        self.copy_terminator(self.callee.entry(), head, tail);
        while let Some(block) = self.pending.pop() {
            let copy = self.blocks[block.index()].expect("a block that an edge has reached");
            self.copy_instructions(block, Position::End(copy));
            self.copy_terminator(block, copy, tail);
        }
        self.callee.signature.results.iter().map(|&ty| self.caller.add_parameter(tail, ty)).collect()
    }

    fn copy_terminator(&mut self, block: Block, copy: Block, tail: Block) {
        let (callee, end) = (self.callee, self.callee.end_of(block));
        let operands = self.operands(end);
        let decided = match (callee.op(end), operands.first().and_then(|&operand| self.caller.as_bits(operand))) {
            (Op::Branch, Some(truth)) => Some(callee.outgoing(block)[usize::from(truth == 0)]),
            (Op::Switch, Some(bits)) => Some(callee.switch_edge(block, bits as u64)),
            _ => None,
        };
        let mut builder = Builder::at_end(self.caller, copy, callee.location(end));
        if callee.op(end) == Op::Return {
            builder.jump(tail, &operands);
        } else if let Some(edge) = decided {
            builder.statement(Op::Jump, &[]);
            self.copy_edge(edge, copy);
        } else {
            let instruction = builder.import_instruction(callee, end);
            builder.emit(instruction, &operands);
            for &edge in callee.outgoing(block) {
                let twin = self.copy_edge(edge, copy);
                self.caller.set_probability(twin, callee.known_probability(edge));
            }
        }
        self.copies.iter_mut().for_each(|copies| copies.push(self.caller.end_of(copy)));
    }

    fn copy_edge(&mut self, edge: Edge, source: Block) -> Edge {
        let (callee, target) = (self.callee, self.callee.target(edge));
        let copy = *self.blocks[target.index()].get_or_insert_with(|| {
            let copy = self.caller.add_block();
            for &parameter in callee.parameters(target) {
                self.values[parameter.index()] = Some(self.caller.add_parameter(copy, callee.ty(parameter)));
            }
            self.pending.push(target);
            copy
        });
        let arguments: Values = callee.arguments(edge).map(|argument| self.value(argument)).collect();
        self.caller.add_edge(source, copy, &arguments)
    }
}
