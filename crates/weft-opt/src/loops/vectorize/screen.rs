//! The tests that need no preheader and no analysis but that of the loops. Most loops fail them, so that most functions
//! cost the vectorizer little.

use super::body::check_instructions;
use super::refusal::Refusal;
use crate::context::Context;
use crate::limits::vectorize::SCREENED_ADDRESS_DEPTH;
use crate::memory::split_address;
use crate::options::Level;
use weft_ir::{Block, Edge, Function, FunctionFlags, Loop, Loops, Op, Value};
use weft_range::induction::step_between;

struct Screen<'a> {
    func: &'a Function,
    loops: &'a Loops,
    of: Loop,
    back_edge: Edge,
}

pub fn back_edges<'a>(func: &'a Function, loops: &'a Loops, of: Loop) -> impl Iterator<Item = Edge> + 'a {
    func.incoming(loops.header(of)).iter().copied().filter(move |&edge| loops.contains(of, func.source(edge)))
}

pub fn screen(func: &Function, cx: &Context<'_>, loops: &Loops, of: Loop) -> Result<(), Refusal> {
    if cx.favours_size(func) {
        return Err(Refusal::FavoursSize);
    }
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Err(Refusal::FaultsAreObserved);
    }
    check_instructions(func, loops, of)?;

    let mut back_edges = back_edges(func, loops, of);
    let (Some(back_edge), None) = (back_edges.next(), back_edges.next()) else { return Err(Refusal::Tangled) };
    let screen = Screen { func, loops, of, back_edge };
    if !func.parameters(loops.header(of)).iter().any(|&parameter| screen.steps(parameter)) {
        return Err(Refusal::UnknownTripCount);
    }
    let is_irregular = |access| screen.is_irregular(func.operand(access, 0), SCREENED_ADDRESS_DEPTH);
    if screen.accesses().any(|access| is_irregular(access) && !screen.may_be_gathered(access)) {
        return Err(Refusal::Stride);
    }
    if cx.options.level != Level::O3 && !screen.may_run_long() {
        return Err(Refusal::ShortSearch);
    }
    Ok(())
}

impl Screen<'_> {
    fn is_inside(&self, value: Value) -> bool {
        self.func.block_of(value).is_some_and(|block| self.loops.contains(self.of, block))
    }

    /// Whether the value is a parameter of the header to which each iteration adds something.
    fn steps(&self, value: Value) -> bool {
        let func = self.func;
        func.op(value) == Op::Param
            && func.block_of(value) == Some(self.loops.header(self.of))
            && step_between(func, value, func.argument_for(self.back_edge, value)).is_some()
    }

    /// The loads and stores.
    fn accesses(&self) -> impl Iterator<Item = Value> {
        let func = self.func;
        let instructions = self.loops.blocks(self.of).iter().flat_map(|&block| func.instructions(block));
        instructions.filter(|&value| matches!(func.op(value), Op::Load | Op::Store))
    }

    /// Whether it loads from one array, in the block that every iteration begins or ends with.
    fn may_be_gathered(&self, access: Value) -> bool {
        let func = self.func;
        let (pointer, _) = split_address(func, func.operand(access, 0));
        let ends = [self.loops.header(self.of), func.source(self.back_edge)];
        func.op(access) == Op::Load
            && func.op(pointer) == Op::PtrAdd
            && !self.varies(func.operand(pointer, 0), SCREENED_ADDRESS_DEPTH)
            && func.block_of(access).is_some_and(|block| ends.contains(&block))
    }

    /// Whether a part of an address is the link of a list, or is loaded from an array. A selected index may be mended.
    fn is_irregular(&self, value: Value, depth: u32) -> bool {
        let func = self.func;
        match func.op(value) {
            _ if depth == 0 || !self.is_inside(value) => false,
            Op::Param if func.block_of(value) == Some(self.loops.header(self.of)) => {
                func.op(func.argument_for(self.back_edge, value)) == Op::Load
            }
            Op::Load => self.varies(func.operand(value, 0), depth),
            _ => func.operands(value).any(|operand| self.is_irregular(operand, depth - 1)),
        }
    }

    /// Whether it is seen to depend on a parameter of the loop.
    fn varies(&self, value: Value, depth: u32) -> bool {
        let has_varying_operand = || self.func.operands(value).any(|operand| self.varies(operand, depth - 1));
        self.is_inside(value) && (self.func.op(value) == Op::Param || depth > 0 && has_varying_operand())
    }

    /// False for a search, unless it has a constant bound or may go through a variable.
    fn may_run_long(&self) -> bool {
        let func = self.func;
        let leaves =
            |block: &&Block| func.outgoing(**block).iter().any(|&it| !self.loops.contains(self.of, func.target(it)));
        let exiting = self.loops.blocks(self.of).iter().filter(leaves);
        let conditions = exiting.map(|&block| func.operand(func.end_of(block), 0));
        let mut bounds = conditions.clone().filter_map(|condition| self.bound_in(condition));

        let is_in_variable = |pointer| func.op(pointer) == Op::PtrAdd && func.is_constant(func.operand(pointer, 0));
        if conditions.count() == 1 || self.accesses().any(|access| is_in_variable(func.operand(access, 0))) {
            bounds.next().is_some()
        } else {
            bounds.any(|bound| func.is_constant(bound))
        }
    }

    /// What the condition compares a counter with, if it does.
    fn bound_in(&self, condition: Value) -> Option<Value> {
        let func = self.func;
        if !func.op(condition).is_int_comparison() {
            return None;
        }

        let counts = |value: Value| {
            let whole = if func.op(value) == Op::Trunc { func.operand(value, 0) } else { value };
            let is_sum = matches!(func.op(whole), Op::Add | Op::PtrAdd);
            self.steps(whole) || is_sum && func.operands(whole).any(|operand| self.steps(operand))
        };
        let (left, right) = func.operand_pair(condition);
        if counts(left) { Some(right) } else { Some(left).filter(|_| counts(right)) }
    }
}
