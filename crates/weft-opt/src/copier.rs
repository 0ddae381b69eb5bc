//! The one way to duplicate code: copy blocks, lead edges to the copies, repair SSA once.
//!
//! A copy leads wherever its original does, and an edge may be moved between a block and its copies at
//! will, so the program runs the same instructions in the same order whatever a pass does here. Meanwhile
//! each original value stands for "the latest of it and its copies". [`Copier::finish`] treats those as
//! variables and puts them all into SSA in one sweep.
//!
//! Cost: the size of each copy, and one walk of the function per batch.

use crate::context::Context;
use crate::cost::{ARGUMENTS_PER_INSTRUCTION, tapered};
use crate::rebind::{Sighting, rebind};
use crate::ssa::{Placement, Variable, Variables};
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, Dominators, Edge, Function, Op, Position, SlotData, Symbols, Type, Value};

/// Past this many steps of repair for each instruction of the function, values go through the stack instead.
const REPAIR_STEPS_PER_INSTRUCTION: usize = 8;
/// Up to this size, a function earns those steps at the full rate.
const FULL_INSTRUCTIONS: u64 = 8_000;

/// Whether the instruction may exist twice. An `asm` may define labels.
pub fn may_copy(func: &Function, symbols: &Symbols, value: Value) -> bool {
    match func.op(value) {
        Op::Asm => !func.inline_asm(value).template.contains(&b':'),
        Op::IndirectJump | Op::SetJump => false,
        Op::Call => !symbols.returns_twice(func, value),
        _ => true,
    }
}

/// Ends a block after an instruction, so that only that much of it need be copied. A `try` ends its block anyway.
pub fn cut_after(func: &mut Function, last: Value) {
    if func.is_enclosed(last) {
        return;
    }
    let (block, location) = (func.block_of(last).expect("a place in a block"), func.location(last));
    let rest = func.split_block(func.next(last).expect("no terminator"));
    Builder::at_end(func, block, location).jump(rest, &[]);
}

/// Ends a block with a trap. An access is kept before it, so that the program still gets the usual signal.
pub fn stop_at_fault(func: &mut Function, fault: Value) {
    if !matches!(func.op(fault), Op::Load | Op::Store) {
        return func.cut_off(fault, Op::Trap);
    }
    let operands: SmallVec<[Value; 2]> = func.operands(fault).collect();
    func.rewrite(fault, func.instruction(fault).with_access(Access { volatile: true, ..Access::PLAIN }), &operands);
    func.cut_off(func.next(fault).expect("no terminator"), Op::Trap);
}

#[derive(Clone, Copy)]
enum Use {
    Operand(Value, u32),
    Argument(Edge, u32),
}

/// A value or a copy of it, in the block that defines it.
type Definition = Sighting;

/// Holds the function until it is finished, so that nothing can analyse half-repaired SSA.
#[must_use = "the function is not in SSA until `finish`"]
pub struct Copier<'a> {
    func: &'a mut Function,
    /// By original value: its twin in the latest copy of its block.
    twins: Vec<PackedOption<Value>>,
    definitions: Vec<Definition>,
    operands: Vec<Value>,
}

impl<'a> Copier<'a> {
    pub fn new(func: &'a mut Function) -> Self {
        let twins = vec![None.into(); func.value_count()];
        Copier { func, twins, definitions: Vec::new(), operands: Vec::new() }
    }

    /// For the shape of the graph. Operands are not to be trusted across blocks.
    pub fn func(&self) -> &Function {
        self.func
    }

    /// Copies a block that was there at the start, with its outgoing edges. Nothing leads to the copy yet.
    pub fn copy(&mut self, block: Block) -> Block {
        let copy = self.copy_instructions(block);
        for index in 0..self.func.outgoing(block).len() {
            self.copy_edge(self.func.outgoing(block)[index], copy);
        }
        copy
    }

    /// Copies the edge's source with a jump along it, which every way to the copy must justify. A wide switch thus
    /// costs no more than a branch.
    pub fn copy_decided(&mut self, edge: Edge) -> Block {
        let copy = self.copy_instructions(self.func.source(edge));
        let twin = self.copy_edge(edge, copy);
        self.decide(twin);
        copy
    }

    fn copy_instructions(&mut self, block: Block) -> Block {
        debug_assert!(!self.func.is_landing(block), "a landing block is never copied");
        let copy = self.func.add_block();
        for index in 0..self.func.parameters(block).len() {
            let parameter = self.func.parameters(block)[index];
            let twin = self.func.add_parameter(copy, self.func.ty(parameter));
            self.define(parameter, block, twin, copy);
        }
        let mut next = self.func.first(block);
        while let Some(value) = next {
            next = self.func.next(value);
            let (func, twins) = (&*self.func, &self.twins);
            self.operands.clear();
            self.operands.extend(func.operands(value).map(|operand| local_twin(func, twins, block, operand)));
            let twin =
                self.func.insert(Position::End(copy), func.instruction(value), &self.operands, func.location(value));
            self.define(value, block, twin, copy);
        }
        copy
    }

    fn copy_edge(&mut self, edge: Edge, copy: Block) -> Edge {
        let (func, twins) = (&*self.func, &self.twins);
        self.operands.clear();
        self.operands.extend(func.arguments(edge).map(|argument| local_twin(func, twins, func.source(edge), argument)));
        let twin = self.func.add_edge(copy, func.target(edge), &self.operands);
        self.func.set_probability(twin, self.func.known_probability(edge));
        twin
    }

    fn define(&mut self, original: Value, home: Block, twin: Value, copy: Block) {
        let first_copy = std::mem::replace(&mut self.twins[original.index()], twin.into()).is_none();
        if self.func.ty(original).is_first_class() {
            self.definitions.extend(first_copy.then_some(Definition { original, value: original, block: home }));
            self.definitions.push(Definition { original, value: twin, block: copy });
        }
    }

    /// Leads an edge to another version of its target.
    pub fn lead(&mut self, edge: Edge, to: Block) {
        self.operands.clear();
        self.operands.extend(self.func.arguments(edge));
        self.func.redirect(edge, to, &self.operands);
    }

    /// Makes the edge's source jump along it, which every way there must justify.
    pub fn decide(&mut self, edge: Edge) {
        self.func.replace_branch_with_jump(edge);
    }

    /// Lets the latest copy of `block` use a constant for a value, which every way there must justify.
    pub fn assume(&mut self, block: Block, copy: Block, value: Value, bits: u128) {
        let constant = self.func.constant(self.func.ty(value), bits);
        let value = local_twin(self.func, &self.twins, block, value);
        let mut next = self.func.first(copy);
        while let Some(user) = next {
            next = self.func.next(user);
            let count = self.func.operands(user).len();
            for index in 0..count {
                if self.func.operand(user, index) == value {
                    self.func.set_operand(user, index, constant);
                }
            }
        }
    }

    /// Ends a copy at its last instruction, which must be a fault on every way there.
    pub fn stop_at_fault(&mut self, copy: Block) {
        let fault = self.func.previous(self.func.end_of(copy)).expect("a faulting instruction");
        stop_at_fault(self.func, fault);
    }

    pub fn set_probability(&mut self, edge: Edge, probability: f32) {
        self.func.set_probability(edge, Some(probability));
    }

    /// Repairs SSA, drops the blocks that nothing leads to any more, and joins straight runs of blocks.
    /// Returns the growth, counted in arguments: the new ones, and the worth of any new loads and stores.
    pub fn finish(self, cx: &Context<'_>) -> usize {
        let Copier { func, twins, definitions, .. } = self;
        func.remove_unreachable_blocks();
        let dominators = cx.analyses.dominators(func);
        let arguments =
            if definitions.is_empty() { 0 } else { repair(func, cx.symbols, &dominators, &twins, &definitions) };
        for &block in dominators.order() {
            absorb(func, block);
        }
        arguments
    }
}

fn local_twin(func: &Function, twins: &[PackedOption<Value>], block: Block, value: Value) -> Value {
    if func.block_of(value) == Some(block) { twins[value.index()].expect("defined before its use") } else { value }
}

/// Visits each use of a copied value outside the block that defines it.
fn for_each_distant_use(func: &Function, twins: &[PackedOption<Value>], mut visit: impl FnMut(Value, Block, Use)) {
    let is_copied = |value: Value| twins.get(value.index()).is_some_and(PackedOption::is_some);
    for block in func.blocks() {
        let is_distant = |&(value, _): &(Value, u32)| is_copied(value) && func.block_of(value) != Some(block);
        for user in func.instructions(block) {
            for (value, index) in func.operands(user).zip(0..).filter(is_distant) {
                visit(value, block, Use::Operand(user, index));
            }
        }
        for &edge in func.outgoing(block) {
            for (value, index) in func.arguments(edge).zip(0..).filter(is_distant) {
                visit(value, block, Use::Argument(edge, index));
            }
        }
    }
}

fn set_use(func: &mut Function, place: Use, value: Value) {
    match place {
        Use::Operand(user, index) => func.set_operand(user, index as usize, value),
        Use::Argument(edge, index) => func.set_argument(edge, index as usize, value),
    }
}

fn repair(
    func: &mut Function,
    symbols: &Symbols,
    dominators: &Dominators,
    twins: &[PackedOption<Value>],
    definitions: &[Definition],
) -> usize {
    let mut variables = Variables::default();
    let mut variable_of: Vec<PackedOption<Variable>> = vec![None.into(); twins.len()];
    let mut uses = Vec::new();
    for_each_distant_use(func, twins, |value, block, place| {
        let variable = variable_of[value.index()].expand().unwrap_or_else(|| variables.add(func.ty(value)));
        variable_of[value.index()] = variable.into();
        variables.read(variable, block, place);
        uses.push((value, place));
    });
    let witnesses = func.is_for_debugger().then(|| (definitions, uses.clone()));
    let mut definitions = definitions.to_vec();
    definitions.retain(|it| variable_of[it.original.index()].is_some() && !func.is_removed(it.block));
    for definition in &definitions {
        variables.write(variable_of[definition.original.index()].unwrap(), definition.block, definition.value);
    }
    // Parameters earn nothing, or each repair would raise the budget of the next.
    let size = tapered(func.all_instructions().count() as u64, FULL_INSTRUCTIONS) as usize;
    let placement = Placement::new(func, dominators, variables, REPAIR_STEPS_PER_INSTRUCTION * size);
    let is_refused = |value: Value| placement.is_refused(variable_of[value.index()].unwrap());
    uses.retain(|&(value, _)| is_refused(value));
    definitions.retain(|definition| is_refused(definition.original));
    let accesses = uses.len() + definitions.len();
    let arguments = placement.new_arguments() + accesses * ARGUMENTS_PER_INSTRUCTION;
    placement.apply(func, set_use);
    pass_through_memory(func, symbols, &definitions, &uses);
    if let Some((definitions, uses)) = witnesses {
        let is_copied = |value: Value| twins.get(value.index()).is_some_and(PackedOption::is_some);
        rebind(func, dominators, is_copied, &mut sightings(func, definitions, &uses));
    }
    arguments
}

fn sightings(func: &Function, definitions: &[Definition], uses: &[(Value, Use)]) -> Vec<Sighting> {
    let used = uses.iter().filter_map(|&(original, place)| {
        let (block, value) = match place {
            Use::Operand(user, index) => (func.block_of(user)?, func.operand(user, index as usize)),
            Use::Argument(edge, index) => (func.source(edge), func.argument(edge, index as usize)),
        };
        Some(Sighting { original, block, value })
    });
    used.chain(definitions.iter().filter(|it| !func.is_removed(it.block)).copied()).collect()
}

/// The linear way out, for values that would each need an argument on a great many edges.
fn pass_through_memory(func: &mut Function, symbols: &Symbols, definitions: &[Definition], uses: &[(Value, Use)]) {
    let mut homes = rustc_hash::FxHashMap::default();
    let mut made = Vec::new();
    let mut home_of = |func: &mut Function, original: Value| {
        *homes.entry(original).or_insert_with(|| {
            let size = func.ty(original).bytes().next_power_of_two();
            let slot = func.slots.push(SlotData::new(size.into(), size));
            let home = func.slot_address(slot, 0);
            made.push((home, func.ty(original)));
            home
        })
    };
    for &(original, place) in uses {
        let (home, ty) = (home_of(func, original), func.ty(original));
        let user = match place {
            Use::Operand(user, _) => user,
            Use::Argument(edge, _) => func.end_of(func.source(edge)),
        };
        let loaded = Builder::before(func, user).load(ty, home, 0, Access::PLAIN);
        set_use(func, place, loaded);
    }
    for &Definition { original, value, block } in definitions {
        let home = home_of(func, original);
        // After a fault the rest of a `try` does not run, so what can be stored before one is.
        let mut next = func.end_of(block);
        if func.ends_in_try(block) && !func.is_enclosed(value) {
            next = func.operand(next, 0);
        }
        Builder::before(func, next).store(home, 0, value, Access::PLAIN);
    }
    if !made.is_empty() {
        restore_on_second_return(func, symbols, &made);
    }
}

/// After a second return a value is what it was at the call, but a loop may have written its home since. So each home
/// is read before such a call and written after it.
fn restore_on_second_return(func: &mut Function, symbols: &Symbols, homes: &[(Value, Type)]) {
    let calls: Vec<Value> = func.all_instructions().filter(|&value| symbols.returns_twice(func, value)).collect();
    let access = Access { volatile: true, ..Access::PLAIN };
    for call in calls {
        let next = func.after_results(call);
        for &(home, ty) in homes {
            let saved = Builder::before(func, call).load(ty, home, 0, access);
            Builder::before(func, next).store(home, 0, saved, access);
        }
    }
}

/// Removes the parameters of a block that has one way in, and joins it to a block that only jumps there.
fn absorb(func: &mut Function, block: Block) {
    let &[edge] = func.incoming(block) else { return };
    if func.op(func.end_of(func.source(edge))) == Op::Jump {
        func.merge_along(edge);
    } else if !func.parameters(block).is_empty() {
        let bound: SmallVec<[(Value, Value); 8]> =
            func.parameters(block).iter().copied().zip(func.arguments(edge)).collect();
        bound.into_iter().for_each(|(parameter, argument)| func.replace(parameter, argument));
        func.retain_parameters(block, |_| true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The operations of the entry block, once its parameter has gone through memory.
    fn through_memory(attributes: &str) -> Vec<Op> {
        let body = "func @f(%x: i32) -> i32 {\nentry:\n    call @g()\n    jump done\ndone:\n    ret %x\n}\n";
        let text = format!("wir 2\ndeclare @g {attributes}\n{body}");
        let mut module = weft_ir::read_module(text.as_bytes()).expect("the text is good");
        let func = &mut module.functions[0];
        let block = func.entry();
        let value = func.parameters(block)[0];
        let user = func.end_of(func.target(func.outgoing(block)[0]));
        let definition = Definition { original: value, value, block };
        pass_through_memory(func, &module.symbols, &[definition], &[(value, Use::Operand(user, 0))]);
        func.instructions(block).map(|value| func.op(value)).collect()
    }

    #[test]
    fn homes_are_restored_only_after_a_call_that_returns_twice() {
        assert_eq!(through_memory(""), [Op::Call, Op::Store, Op::Jump]);
        assert_eq!(through_memory("returns_twice"), [Op::Load, Op::Call, Op::Store, Op::Store, Op::Jump]);
    }
}
