//! Tail recursion elimination, with accumulators: a function's last call of itself becomes a jump to its start.
//!
//! ```text
//! func @triangle(%n):                     func @triangle(%first):
//!     %done = eq %n, 0                        jump start(%first, 0)
//!     br %done, base, more                start(%n, %sum):
//! base:                                       %done = eq %n, 0
//!     ret 0                                   br %done, base, more
//! more:                             =>    base:
//!     %less = add %n, -1                      ret %sum
//!     %rest = call @triangle(%less)       more:
//!     %all = add nsw %rest, %n                %less = add %n, -1
//!     ret %all                                %new_sum = add %sum, %n
//!                                             jump start(%less, %new_sum)
//! ```

use super::accumulator::{Accumulation, Accumulators, Step};
use super::own_calls::{check_body_may_stand_in, own_calls};
use super::tail_call::{Examiner, Narrowing, TailCall};
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::recursion::{JOINED_RESULTS, RETURNED_VALUE_DEPTH};
use rustc_hash::FxHashMap;
use weft_ir::{Block, Builder, CodeFlags, Function, Op, Value};

/// The calls that become jumps, and what they have in common.
#[derive(Default)]
struct Plan {
    tails: Vec<TailCall>,
    accumulation: Option<Accumulation>,
    narrowing: Option<Narrowing>,
    /// Those that would change some result. Finding that out takes a walk over the function.
    lossy_narrowings: Vec<Narrowing>,
    /// The other calls, each with its reason.
    refused: Vec<(Value, &'static str)>,
}

/// Acts only if no recursion is left, so that the inliner meets an ordinary function. The others wait for their
/// summaries, and for the sharing of their calls.
pub fn eliminate_linear_recursion(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let plan = make_plan(func, cx);
    if plan.refused.is_empty() { apply(func, cx, &plan) } else { Changed::Nothing }
}

pub fn eliminate_tail_recursion(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let plan = make_plan(func, cx);
    for &(call, reason) in &plan.refused {
        cx.remark_missed(func.location(call), || format!("recursion not turned into a loop: {reason}"));
    }
    apply(func, cx, &plan)
}

fn make_plan(func: &Function, cx: &Context<'_>) -> Plan {
    let mut plan = Plan::default();
    let calls = own_calls(func);
    if calls.is_empty() {
        return plan;
    }

    let verdict = if func.code_options.has(CodeFlags::NO_TAIL_CALLS) {
        Err("-fno-optimize-sibling-calls keeps every frame")
    } else {
        check_body_may_stand_in(func, cx, &calls)
    };
    let examiner = Examiner::new(func, cx);
    for call in calls {
        if let Err(reason) = verdict.and_then(|()| plan.add(func, examiner.examine(call)?)) {
            plan.refused.push((call, reason));
        }
    }
    plan
}

impl Plan {
    fn add(&mut self, func: &Function, tail: TailCall) -> Result<(), &'static str> {
        let accumulation = self.accumulation.or(tail.accumulation);
        let narrowing = self.narrowing.or(tail.narrowing);
        // All steps must be of one kind and one width.
        let has_other_steps =
            tail.accumulation.is_some() && (tail.accumulation, tail.narrowing) != (accumulation, narrowing);
        let changes_width = narrowing != self.narrowing && self.accumulation.is_some();
        if has_other_steps || changes_width || tail.narrowing.is_some() && tail.narrowing != narrowing {
            return Err("another call accumulates in a different way");
        }
        if narrowing != self.narrowing && narrowing.is_some_and(|narrowing| self.is_lossy(func, narrowing)) {
            return Err("its result is converted");
        }

        self.accumulation = accumulation;
        self.narrowing = narrowing;
        self.tails.push(tail);
        Ok(())
    }

    fn is_lossy(&mut self, func: &Function, narrowing: Narrowing) -> bool {
        if self.lossy_narrowings.contains(&narrowing) {
            return true;
        }
        if returns_only_extensions(func, narrowing) {
            return false;
        }
        self.lossy_narrowings.push(narrowing);
        true
    }
}

fn returns(func: &Function) -> Vec<Value> {
    func.blocks().map(|block| func.end_of(block)).filter(|&end| func.op(end) == Op::Return).collect()
}

/// Whether truncating and extending leaves every result as it is.
fn returns_only_extensions(func: &Function, narrowing: Narrowing) -> bool {
    let mut results = returns(func).into_iter().flat_map(|end| func.operands(end));
    results.all(|result| is_extension(func, result, narrowing, RETURNED_VALUE_DEPTH))
}

fn is_extension(func: &Function, value: Value, narrowing: Narrowing, depth: u32) -> bool {
    let Narrowing { ty, extension } = narrowing;
    if let Some(bits) = func.as_bits(value) {
        return match extension {
            Op::ZExt => bits <= ty.mask(),
            _ => ty.signed(bits & ty.mask()) == func.ty(value).signed(bits),
        };
    }

    match func.op(value) {
        op @ (Op::ZExt | Op::SExt) => {
            let source = func.ty(func.operand(value, 0));
            op == extension && source.bits() <= ty.bits() || op == Op::ZExt && source.bits() < ty.bits()
        }
        Op::Param if depth > 0 && func.block_of(value) != Some(func.entry()) => {
            let edges = func.incoming(func.block_of(value).expect("a parameter of a block"));
            edges.len() <= JOINED_RESULTS
                && edges.iter().all(|&edge| is_extension(func, func.argument_for(edge, value), narrowing, depth - 1))
        }
        _ => false,
    }
}

fn apply(func: &mut Function, cx: &mut Context<'_>, plan: &Plan) -> Changed {
    if plan.tails.is_empty() || !cx.spend("recursions turned into loops") {
        return Changed::Nothing;
    }

    let start = add_loop_header(func);
    let accumulators = add_accumulators(func, start, plan);
    for tail in &plan.tails {
        cx.remark(func.location(tail.call), || "recursion turned into a loop".to_owned());
        replace_with_jump(func, tail, start, plan, accumulators.clone());
    }
    func.remove_unreachable_blocks();

    for end in returns(func) {
        finish_result(func, end, plan, &accumulators);
    }
    Changed::Graph
}

/// Moves the entry's code to a block that edges may lead to, and returns that.
fn add_loop_header(func: &mut Function) -> Block {
    let entry = func.entry();
    let first = func.first(entry).expect("a finished block");
    let location = func.location(first);
    let start = func.split_block(first);

    // Replacing the old parameters takes their users, and a debugger's bindings, to those of the loop.
    for old in func.parameters(entry).to_vec() {
        let carried = func.add_parameter(start, func.ty(old));
        func.add_parameter(entry, func.ty(old));
        func.replace(old, carried);
    }
    func.retain_parameters(entry, |_| true);

    let arguments = func.parameters(entry).to_vec();
    Builder::at_end(func, entry, location).jump(start, &arguments);
    start
}

fn add_accumulators(func: &mut Function, start: Block, plan: &Plan) -> Accumulators {
    let mut accumulators = Accumulators::new();
    let Some(accumulation) = plan.accumulation else { return accumulators };

    let ty = plan.narrowing.map_or(func.signature.result_type(), |narrowing| narrowing.ty);
    for identity in accumulation.identity(func, ty) {
        accumulators.push(func.add_parameter(start, ty));
        func.push_argument(func.incoming(start)[0], identity);
    }
    accumulators
}

fn replace_with_jump(func: &mut Function, tail: &TailCall, start: Block, plan: &Plan, mut accumulators: Accumulators) {
    let mut builder = Builder::before(func, tail.call);
    let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
    let copy_of = |copies: &FxHashMap<Value, Value>, value| copies.get(&value).copied().unwrap_or(value);
    for independent in &tail.independents {
        let operands: Vec<Value> =
            independent.operands.iter().map(|&it| builder.resolve(copy_of(&copies, it))).collect();
        let copy = builder.emit(builder.instruction(independent.original), &operands);
        builder.drop_promises(copy);
        copies.insert(independent.original, copy);
    }

    if let Some(accumulation) = plan.accumulation {
        for step in tail.steps.iter().rev() {
            let operand = builder.resolve(copy_of(&copies, step.operand));
            let ty = builder.ty(accumulators[0]);
            let operand = builder.resize(Op::ZExt, ty, operand);
            accumulation.defer(&mut builder, &mut accumulators, Step { operand, ..*step });
        }
    }

    let block = builder.block();
    let location = builder.location;
    let arguments: Vec<Value> = func.operands(tail.call).skip(1).chain(accumulators).collect();
    func.cut_off(tail.call, Op::Unreachable);
    func.remove_terminator(block);
    Builder::at_end(func, block, location).jump(start, &arguments);
}

/// Does the pending work before a return.
fn finish_result(func: &mut Function, end: Value, plan: &Plan, accumulators: &[Value]) {
    let Some(accumulation) = plan.accumulation else { return };
    let last = func.operand(end, 0);
    let wide = func.ty(last);

    let mut builder = Builder::before(func, end);
    let result = match plan.narrowing {
        None => accumulation.finish(&mut builder, accumulators, last),
        Some(Narrowing { ty, extension }) => {
            let last = builder.convert(Op::Trunc, ty, last);
            let narrow = accumulation.finish(&mut builder, accumulators, last);
            builder.convert(extension, wide, narrow)
        }
    };
    func.set_operand(end, 0, result);
}
