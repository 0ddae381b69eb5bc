//! Copies blocks within their function: copy them, lead edges to the copies, and repair SSA once.
//!
//! ```text
//! left:  jump join(1)                left:  jump copy(1)
//! right: jump join(%n)               right: jump join(%n)
//! join(%x):                          join(%x):  %y = add %x, 1    jump rest(%y)
//!     %y = add %x, 1        =>       copy(%x2): %y2 = add %x2, 1  jump rest(%y2)
//!     jump rest                      rest(%y3): ret %y3
//! rest:  ret %y
//! ```
//!
//! A copy leads wherever its original does, and an edge may be moved between a block and its copies at will, so the
//! program runs the same instructions in the same order whatever a pass does here. Meanwhile each original value stands
//! for "the latest of it and its copies". [`Copier::finish`] treats those as variables, and puts them all into SSA.
//!
//! Cost: the size of each copy, and one walk of the function for each batch.

use super::cloner::{Cloner, Values};
use super::reach::Reach;
use super::rebind::Sighting;
use super::repair::repair_ssa;
use crate::context::Context;
use cranelift_entity::EntityRef;
use weft_ir::{Access, Block, Builder, Edge, Function, Instruction, Loc, Op, Position, Value};

/// Ends a block after an instruction, so that only that much of it need be copied. A `try` ends its block anyway.
pub fn cut_after(func: &mut Function, last: Value) {
    if func.is_enclosed(last) {
        return;
    }

    let block = func.block_of(last).expect("a place in a block");
    let location = func.location(last);
    let rest = func.split_block(func.next(last).expect("no terminator"));
    Builder::at_end(func, block, location).jump(rest, &[]);
}

/// Ends a block with a trap. An access is kept before it, so that the program still gets the usual signal.
pub fn stop_at_fault(func: &mut Function, fault: Value) {
    if !matches!(func.op(fault), Op::Load | Op::Store) {
        return func.cut_off(fault, Op::Trap);
    }

    let operands: Values = func.operands(fault).collect();
    func.rewrite(fault, func.instruction(fault).with_access(Access { volatile: true, ..Access::PLAIN }), &operands);
    func.cut_off(func.next(fault).expect("no terminator"), Op::Trap);
}

/// Holds the function until it is finished, so that nothing can analyse half-repaired SSA.
#[must_use = "the function is not in SSA until `finish`"]
pub struct Copier<'a> {
    cloner: Cloner<'a>,
    /// Each copied value and each of its copies, in the block that defines it.
    definitions: Vec<Sighting>,
}

impl<'a> Copier<'a> {
    pub fn new(func: &'a mut Function) -> Self {
        Copier { cloner: Cloner::within(func), definitions: Vec::new() }
    }

    /// For the shape of the graph. Operands are not to be trusted across blocks.
    pub fn func(&self) -> &Function {
        self.cloner.func
    }

    /// Copies a block that was there at the start, with its outgoing edges. Nothing leads to the copy yet.
    pub fn copy(&mut self, block: Block) -> Block {
        let copy = self.copy_instructions(block);
        for index in 0..self.func().outgoing(block).len() {
            self.copy_edge(self.func().outgoing(block)[index], copy);
        }
        copy
    }

    /// Copies the edge's source with a jump along it, which every way to the copy must justify. A wide switch thus
    /// costs no more than a branch.
    pub fn copy_decided(&mut self, edge: Edge) -> Block {
        let copy = self.copy_instructions(self.func().source(edge));
        let twin = self.copy_edge(edge, copy);
        self.decide(twin);
        copy
    }

    /// Copies a loop, whose header comes first, with its back edges, and leads `entry` to the copy.
    pub fn copy_whole_loop(&mut self, blocks: &[Block], entry: Edge) -> Vec<Block> {
        let copies = self.copy_loop_body(blocks);
        self.lead(entry, copies[0]);
        for &copy in &copies {
            for edge in self.func().outgoing(copy).to_vec() {
                if self.func().target(edge) == blocks[0] {
                    self.lead(edge, copies[0]);
                }
            }
        }
        copies
    }

    /// Copies a loop's blocks, the header first, and the edges among them. The back edges still lead to the original.
    pub fn copy_loop_body(&mut self, blocks: &[Block]) -> Vec<Block> {
        let copies: Vec<Block> = blocks.iter().map(|&block| self.copy(block)).collect();
        for &copy in &copies {
            for index in 0..self.func().outgoing(copy).len() {
                let edge = self.func().outgoing(copy)[index];
                let target = self.func().target(edge);
                if let Some(position @ 1..) = blocks.iter().position(|&block| block == target) {
                    self.lead(edge, copies[position]);
                }
            }
        }
        copies
    }

    fn copy_instructions(&mut self, block: Block) -> Block {
        debug_assert!(!self.func().is_landing(block), "a landing block is never copied");
        for index in 0..self.func().parameters(block).len() {
            self.note_original(self.func().parameters(block)[index], block);
        }
        let copy = self.cloner.clone_parameters(block);
        for index in 0..self.func().parameters(block).len() {
            self.note_version(self.func().parameters(block)[index], self.func().parameters(copy)[index], copy);
        }

        let mut next = self.func().first(block);
        while let Some(original) = next {
            next = self.func().next(original);
            self.note_original(original, block);
            let operands = self.cloner.operands(original, block);
            let instruction = self.cloner.describe(original);
            let twin = self.cloner.insert_twin(original, Position::End(copy), instruction, &operands);
            self.note_version(original, twin, copy);
        }
        copy
    }

    /// Gives the terminator of `copy` an edge like this one, which passes the latest versions of its block's values.
    pub fn copy_edge(&mut self, edge: Edge, copy: Block) -> Edge {
        let target = self.func().target(edge);
        self.cloner.clone_edge(edge, copy, target)
    }

    /// Before a value gets its first twin, it becomes the first version of itself.
    fn note_original(&mut self, original: Value, home: Block) {
        if self.cloner.twin(original).is_none() {
            self.note_version(original, original, home);
        }
    }

    fn note_version(&mut self, original: Value, value: Value, block: Block) {
        if self.func().ty(original).is_first_class() {
            self.definitions.push(Sighting { original, value, block });
        }
    }

    /// Begins a block in which a pass writes its own version of some code. See [`Self::stand_in`].
    pub fn new_block(&mut self, location: Loc) -> Builder<'_> {
        let block = self.cloner.func.add_block();
        Builder::at_end(self.cloner.func, block, location)
    }

    /// Makes `value` the latest version of `original` from the end of `block` on, as if it were a copy.
    pub fn stand_in(&mut self, original: Value, value: Value, block: Block) {
        let home = self.func().block_of(original).expect("an original is in a block");
        self.note_original(original, home);
        self.cloner.set_twin(original, value);
        self.note_version(original, value, block);
    }

    /// Keeps a debugger from stopping in the blocks from this number on, which follow no statement of the source.
    pub fn hide_from_debugger(&mut self, first_block: usize) {
        let func = &mut *self.cloner.func;
        let blocks = (first_block..func.block_count()).map(Block::new);
        let instructions: Vec<Value> = blocks.flat_map(|block| func.instructions(block)).collect();
        for value in instructions {
            func.mark_displaced(value);
        }
    }

    /// Leads an edge to another version of its target.
    pub fn lead(&mut self, edge: Edge, to: Block) {
        let arguments: Values = self.func().arguments(edge).collect();
        self.cloner.func.redirect(edge, to, &arguments);
    }

    /// Makes the edge's source jump along it, which every way there must justify.
    pub fn decide(&mut self, edge: Edge) {
        self.cloner.func.replace_branch_with_jump(edge);
    }

    /// Lets the latest copy of `block` use a constant for a value, which every way there must justify.
    pub fn assume(&mut self, block: Block, copy: Block, value: Value, bits: u128) {
        let value = self.cloner.translate(value, block);
        let func = &mut *self.cloner.func;
        let constant = func.constant(func.ty(value), bits);

        let mut next = func.first(copy);
        while let Some(user) = next {
            next = func.next(user);
            let operand_count = func.operands(user).len();
            for index in 0..operand_count {
                if func.operand(user, index) == value {
                    func.set_operand(user, index, constant);
                }
            }
        }
    }

    /// Lets the latest copy of an instruction use another operation, which must give the same on every way there.
    pub fn change_operation(&mut self, original: Value, op: Op) {
        let twin = self.cloner.twin(original).expect("a copied instruction");
        let func = &mut *self.cloner.func;
        let operands: Values = func.operands(twin).collect();
        func.rewrite(twin, Instruction::new(op, func.ty(twin)), &operands);
    }

    /// Lets the latest copy of an instruction on integers give one of its operands, as it must on every way there.
    pub fn keep_operand(&mut self, original: Value, index: usize) {
        let twin = self.cloner.twin(original).expect("a copied instruction");
        let func = &mut *self.cloner.func;
        let operand = func.operand(twin, index);
        // The copy must stay a definition until SSA is repaired. `simplify` then folds it.
        func.rewrite(twin, Instruction::new(Op::Or, func.ty(twin)), &[operand, operand]);
    }

    /// Ends a copy at its last instruction, which must be a fault on every way there.
    pub fn stop_at_fault(&mut self, copy: Block) {
        let fault = self.func().previous(self.func().end_of(copy)).expect("a faulting instruction");
        stop_at_fault(self.cloner.func, fault);
    }

    pub fn set_probability(&mut self, edge: Edge, probability: f32) {
        self.cloner.func.set_probability(edge, Some(probability));
    }

    /// Drops the blocks that nothing leads to any more, repairs SSA, and joins straight runs of blocks.
    ///
    /// What the repair adds is charged to the function's allowance.
    pub fn finish(self, cx: &mut Context<'_>) {
        self.finish_within(cx, &Reach::default());
    }

    /// The same, for a pass that knew beforehand which blocks it would copy.
    pub fn finish_within(self, cx: &mut Context<'_>, reach: &Reach) {
        let func = self.cloner.func;
        let dominators = cx.analyses.dominators(func);
        func.keep_only_reached(|block| dominators.is_reachable(block));

        if !self.definitions.is_empty() {
            let growth = repair_ssa(func, cx.symbols, &dominators, &self.definitions, reach);
            cx.allowance.charge(func, growth);
        }

        for &block in dominators.order() {
            absorb(func, block);
        }
    }
}

/// Removes the parameters of a block that has one way in, and joins it to a block that only jumps there.
fn absorb(func: &mut Function, block: Block) {
    let &[edge] = func.incoming(block) else { return };
    if func.op(func.end_of(func.source(edge))) == Op::Jump {
        func.merge_along(edge);
    } else if !func.parameters(block).is_empty() {
        let parameters = Values::from_slice(func.parameters(block));
        let arguments: Values = func.arguments(edge).collect();
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            func.replace(parameter, argument);
        }
        func.retain_parameters(block, |_| true);
    }
}
