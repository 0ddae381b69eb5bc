//! Drops the `in_range` promise of a shift or a bit scan where programs break it and get away with it.
//!
//! GCC and Clang draw no conclusion from a count that is too large, and real programs rely on that in two ways:
//!
//! ```c
//! for (j = 0; j < 64; j++) mask ^= 1 << j;    // `j < 32` would remove the loop's exit
//! mask = (1u << n) - 1;
//! if (n == 32) mask = ~0u;                    // `n < 32` would remove the correction
//! ```
//!
//! ```text
//! %bit = shl in_range 1, %j         =>    %bit = shl 1, %j
//! ```
//!
//! Without its promise the instruction does what the machine does, and teaches nothing. The others keep theirs.
//!
//! Cost: one walk, one more over what the loops' exits test, and a bounded search from each shift.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::scalar::{RELAX_SEARCH_STEPS, RELAX_SOURCES};
use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Dominators, Function, Loops, Op, Promises, Value};

type Sources = SmallVec<[Value; RELAX_SOURCES]>;

pub fn relax_promises(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(1).is_none() {
        return Changed::Nothing;
    }
    let may_promise = |op| matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::Clz | Op::Ctz);
    let mut promising: Vec<Value> =
        func.instructions_where(may_promise).filter(|&value| promised_operand(func, value).is_some()).collect();
    if promising.is_empty() {
        return Changed::Nothing;
    }

    let loops = cx.analyses.loops(func);
    let cycles = Cycles::new(func, &cx.analyses.dominators(func), &loops);
    promising.retain(|&instruction| {
        let sources = sources_of(func, promised_operand(func, instruction).expect("a listed instruction"));
        // A bit scan without its promise costs instructions, and a loop over the bits of a word needs none.
        let is_shift = !matches!(func.op(instruction), Op::Clz | Op::Ctz);
        is_shift && cycles.may_depend_on(instruction, &sources) || is_discarded_after_test(func, instruction, &sources)
    });

    promising.retain(|_| cx.spend("relaxed promises"));
    for &instruction in &promising {
        func.set_promises(instruction, func.promises(instruction) - Promises::IN_RANGE);
    }
    Changed::Instructions.only_if(!promising.is_empty())
}

/// The count of a shift or the operand of a bit scan, if it is promised to be in range.
#[inline(always)]
fn promised_operand(func: &Function, instruction: Value) -> Option<Value> {
    let index = match func.op(instruction) {
        Op::Shl | Op::LShr | Op::AShr => 1,
        Op::Clz | Op::Ctz => 0,
        _ => return None,
    };
    let operand = func.operand(instruction, index);
    (func.promises(instruction).contains(Promises::IN_RANGE) && !func.is_constant(operand)).then_some(operand)
}

fn is_computation(func: &Function, value: Value) -> bool {
    func.op(value).is_arithmetic() || func.op(value) == Op::Expect
}

/// The value and the variables that it is computed from, nearest first.
fn sources_of(func: &Function, root: Value) -> Sources {
    let mut sources: Sources = smallvec![root];
    let mut next = 0;
    while let Some(&value) = sources.get(next) {
        next += 1;
        if !is_computation(func, value) {
            continue;
        }
        for operand in func.operands(value) {
            if sources.len() < RELAX_SOURCES && !func.is_constant(operand) && !sources.contains(&operand) {
                sources.push(operand);
            }
        }
    }
    sources
}

/// What the block's branch or switch tests.
fn subject_of(func: &Function, block: Block) -> Option<Value> {
    let end = func.end_of(block);
    matches!(func.op(end), Op::Branch | Op::Switch).then(|| func.operand(end, 0))
}

/// What decides when the function's loops and its recursion end.
struct Cycles<'a> {
    func: &'a Function,
    loops: &'a Loops,
    /// By value: whether the test at some loop's exit depends on it.
    is_tested: Vec<bool>,
    is_recursive: bool,
}

impl<'a> Cycles<'a> {
    fn new(func: &'a Function, dominators: &Dominators, loops: &'a Loops) -> Self {
        let is_exiting = |&block: &Block| {
            let mut targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
            loops.of(block).is_some_and(|home| targets.any(|target| !loops.contains(home, target)))
        };
        let mut pending: Vec<Value> =
            func.blocks().filter(is_exiting).filter_map(|block| subject_of(func, block)).collect();
        let mut is_tested = vec![false; func.value_count()];
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_tested[value.index()], true) {
                continue;
            }
            if is_computation(func, value) {
                pending.extend(func.operands(value));
            } else if let (Op::Param, Some(join)) = (func.op(value), func.block_of(value)) {
                pending.extend(func.incoming(join).iter().map(|&edge| func.argument_for(edge, value)));
                // A flag depends on the branch that sets it.
                if !loops.is_header(join) {
                    pending.extend(dominators.parent(join).and_then(|fork| subject_of(func, fork)));
                }
            }
        }

        let is_recursive = func.instructions_with(Op::Call).any(|call| func.callee(call) == Some(func.symbol));
        Cycles { func, loops, is_tested, is_recursive }
    }

    /// Whether the end of a cycle may depend on what a shift's count is computed from.
    fn may_depend_on(&self, shift: Value, sources: &[Value]) -> bool {
        let func = self.func;
        let loop_of = |value| func.block_of(value).and_then(|block| self.loops.of(block));
        let is_counter = |&source: &Value| match func.op(source) {
            Op::Param => self.is_recursive || loop_of(source).is_some(),
            // A counter in memory is read from the same place in each iteration.
            Op::Load => {
                self.is_recursive || loop_of(source).is_some() && loop_of(func.operand(source, 0)) != loop_of(source)
            }
            _ => false,
        };
        let has_unseen_sources = sources.len() == RELAX_SOURCES && loop_of(shift).is_some();
        self.loops.is_irreducible()
            || has_unseen_sources
            || sources.iter().any(|source| self.is_tested[source.index()] || is_counter(source))
    }
}

/// How far one way on from a shift has been followed.
#[derive(Clone, Copy, PartialEq)]
struct Way {
    next: Value,
    /// It has passed a test of one of the shift's sources.
    is_tested: bool,
}

/// Whether some way from the instruction tests one of `sources`, and does not use the result.
fn is_discarded_after_test(func: &Function, instruction: Value, sources: &[Value]) -> bool {
    // The instruction's result, and what is computed from that.
    let mut results: SmallVec<[Value; 8]> = smallvec![instruction];
    let mut entered: SmallVec<[Way; 8]> = SmallVec::new();
    let next = func.next(instruction).expect("a terminator follows");
    let mut pending: SmallVec<[Way; 8]> = smallvec![Way { next, is_tested: false }];

    for _ in 0..RELAX_SEARCH_STEPS {
        let Some(Way { next: value, mut is_tested }) = pending.pop() else { return false };
        // Coming round to the instruction overwrites its result.
        if value == instruction {
            if is_tested {
                return true;
            }
            continue;
        }
        if func.operands(value).any(|operand| results.contains(&operand)) {
            if !is_computation(func, value) {
                continue;
            }
            results.push(value);
        }
        if let Some(next) = func.next(value) {
            pending.push(Way { next, is_tested });
            continue;
        }

        let block = func.block_of(value).expect("a terminator in a block");
        let tests_source = |subject| sources_of(func, subject).iter().any(|tested| sources.contains(tested));
        is_tested = is_tested || subject_of(func, block).is_some_and(tests_source);
        if is_tested && func.outgoing(block).is_empty() {
            return true;
        }
        for &edge in func.outgoing(block).iter().take(RELAX_SEARCH_STEPS) {
            let way = Way { next: func.first(func.target(edge)).expect("a finished block"), is_tested };
            let is_passed_on =
                func.arguments(edge).take(RELAX_SEARCH_STEPS).any(|argument| results.contains(&argument));
            if !is_passed_on && entered.len() < RELAX_SEARCH_STEPS && !entered.contains(&way) {
                entered.push(way);
                pending.push(way);
            }
        }
    }
    pending.iter().any(|way| way.is_tested)
}
