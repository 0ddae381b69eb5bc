//! The edges along which an exception, or the end of a thread, passes through a function.
//!
//! ```text
//!     %t = try
//!     %n = call @read(%file) -> i32
//!     end_try %t, next, cleanup
//! cleanup:
//!     call @close(%file)
//!     resume
//! ```
//!
//! The call is an ordinary call, and `end_try` an ordinary fork whose condition no pass can know: whether the call
//! unwound. So what a pass believes of memory and of values at the fork holds on both edges, a *handler* is a block
//! like any other, and deleting the call leaves a `try` that merely takes its first edge. Two rules remain, which the
//! verifier checks: a `try` stays in the block of its `end_try`, and the call's results are used only along the first
//! edge.
//!
//! The exception itself is no value. The back end keeps it from the landing until `resume`.

use std::ops::Range;

use cranelift_entity::EntityRef;
use weft_ops::{Class, Op, Type};

use super::body::{Function, Position};
use super::instruction::Instruction;
use crate::entities::{Block, Value};
use crate::flags::FunctionFlags;

/// The chance that a call unwinds. It is low enough to make every handler cold.
const UNWINDING_PROBABILITY: f32 = 0.0001;

/// Where unwinding goes on within a function.
#[derive(Clone, Debug)]
pub struct Handler {
    pub block: Block,
    pub arguments: Vec<Value>,
}

impl Function {
    /// Whether accesses and arithmetic can unwind too, when a signal handler throws.
    #[inline]
    pub fn faults_unwind(&self) -> bool {
        self.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS)
    }

    /// Whether unwinding could begin at the instruction, whatever any callee promises.
    pub fn can_unwind(&self, value: Value) -> bool {
        let op = self.op(value);
        match op {
            Op::Call => true,
            _ if !self.faults_unwind() => false,
            Op::Load | Op::Store => self.op(self.operand(value, 0)) != Op::SlotAddress,
            Op::BeginLifetime | Op::CheckAccess => false,
            Op::EndLifetime | Op::StackRestore | Op::VaStart | Op::Fence | Op::Prefetch | Op::SetJump => false,
            Op::Check => false,
            _ => matches!(op.class(), Class::Division | Class::Effect) || self.may_raise(value),
        }
    }

    #[inline]
    pub fn ends_in_try(&self, block: Block) -> bool {
        self.last(block).is_some_and(|end| self.op(end) == Op::EndTry)
    }

    /// The instructions between a block's `try` and its `end_try`, the last first. Most blocks have none.
    pub fn enclosed(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        let last = if self.ends_in_try(block) { self.previous(self.end_of(block)) } else { None };
        std::iter::successors(last, |&value| self.previous(value)).take_while(|&value| self.op(value) != Op::Try)
    }

    #[inline]
    pub fn is_enclosed(&self, value: Value) -> bool {
        self.block_of(value).is_some_and(|block| self.ends_in_try(block) && self.enclosed(block).any(|it| it == value))
    }

    /// Whether the value is missing along the second edge of its block, since what gives it may have unwound.
    pub fn is_lost_by_unwinding(&self, value: Value) -> bool {
        self.is_enclosed(value) && (self.op(value) == Op::Project || self.can_unwind(value))
    }

    /// Whether a `try` encloses the call and something after it, which would have to run on both edges.
    pub fn has_enclosed_sequel(&self, call: Value) -> bool {
        self.is_enclosed(call) && self.op(self.after_results(call)) != Op::EndTry
    }

    /// The first instruction after this one and its projections.
    pub fn after_results(&self, value: Value) -> Value {
        let mut next = self.next(value).expect("a terminator follows");
        while self.op(next) == Op::Project {
            next = self.next(next).expect("a terminator follows");
        }
        next
    }

    /// Makes whatever unwinds among the values with these numbers go to the handler, unless it has one already.
    ///
    /// Costs the part of each block that follows, so take the ranges of a function last first.
    pub fn unwind_to(&mut self, numbers: Range<usize>, handler: &Handler) {
        for value in numbers.rev().map(Value::new) {
            let Some(block) = self.block_of(value) else { continue };
            if self.op(value) == Op::Resume {
                self.rewrite(value, Instruction::new(Op::Jump, Type::VOID), &[]);
                self.add_edge(block, handler.block, &handler.arguments);
            } else if self.can_unwind(value) && !self.is_enclosed(value) {
                self.enclose(block, value, handler);
            }
        }
    }

    fn enclose(&mut self, block: Block, value: Value, handler: &Handler) {
        let rest = self.split_block(self.after_results(value));
        let location = self.location(value);
        let start = self.insert(Position::Before(value), Instruction::new(Op::Try, Type::I1), &[], location);
        self.end_try(block, start, rest, handler);
    }

    /// Ends an open block. `start` is its `try`.
    pub fn end_try(&mut self, block: Block, start: Value, next: Block, handler: &Handler) {
        self.insert(Position::End(block), Instruction::new(Op::EndTry, Type::VOID), &[start], self.location(start));

        let returning = self.add_edge(block, next, &[]);
        let unwinding = self.add_edge(block, handler.block, &handler.arguments);
        self.set_probability(returning, Some(1.0 - UNWINDING_PROBABILITY));
        self.set_probability(unwinding, Some(UNWINDING_PROBABILITY));
    }

    /// Makes a block that ends in `end_try` jump along its first edge, and gives the handler that it had.
    pub fn remove_try(&mut self, block: Block) -> Handler {
        let &[returning, unwinding] = self.outgoing(block) else { panic!("{block} does not end in end_try") };
        let handler = Handler { block: self.target(unwinding), arguments: self.arguments(unwinding).collect() };
        let start = self.operand(self.end_of(block), 0);

        self.replace_branch_with_jump(returning);
        self.remove(start);
        handler
    }
}
