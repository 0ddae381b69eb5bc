//! Loop versioning for checks: the pointers of a loop are tested once before it, and it runs without their checks if
//! they pass. Otherwise a copy runs, which keeps every check, so no report is lost, added or reordered.
//!
//! ```text
//!     jump head(0)                                       br %p is a real address and aligned, head(0), copy(0)
//! head(%i):                                          head(%i):
//!     check pointer null align 4 (@h, %p, 0, %i, 4)      %x = load.i32 (ptr_add %p, (shl %i, 2))
//!     %x = load.i32 (ptr_add %p, (shl %i, 2))    =>      ...
//!     ...                                            copy(%j): as on the left
//! ```
//!
//! A pointer is screened if it does not change in the loop, or only moves forward in short steps. A loop that has no
//! check left is hoisted from and vectorized like any other.

use smallvec::SmallVec;
use weft_ir::{Block, Builder, Edge, Function, Loop, Op, PointerTests, Test, Type, Value};
use weft_range::induction::increments;

use super::nest::{Nest, fork_jump};
use crate::changed::Changed;
use crate::checks::{Known, without_proved};
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::limits::checks::{
    FAILED_SCREENING_CHANCE, FIRST_MAPPED_ADDRESS, LONGEST_SCREENED_STRIDE, SCREENED_FREQUENCY, SCREENED_POINTERS,
    SCREENED_SIZE, SIZE_PER_SAVED_TEST,
};

/// A pointer that is tested before the loop.
#[derive(Clone, Copy)]
struct Screened {
    /// As the loop knows it.
    pointer: Value,
    /// Its value on entry.
    start: Value,
    /// The most that its strides let it keep.
    greatest_align: u32,
    /// What some check needs.
    align: u32,
}

struct Candidate {
    /// The header first.
    blocks: Vec<Block>,
    entry: Edge,
    pointers: SmallVec<[Screened; 4]>,
    /// Each check with what it must still test.
    savings: Vec<(Value, PointerTests)>,
    /// For each iteration.
    saved_tests: f32,
}

pub fn screen_pointers(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.checks_undefined_behaviour() || cx.favours_size(func) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let chosen: Vec<Candidate> = nest.innermost().filter_map(|of| choose(func, cx, &nest, of)).collect();
    if chosen.is_empty() {
        return Changed::Nothing;
    }

    let guards: Vec<Edge> = chosen.iter().map(|candidate| candidate.add_guard(func)).collect();
    let mut copier = Copier::new(func);
    for (candidate, if_doubtful) in chosen.iter().zip(guards) {
        copier.copy_whole_loop(&candidate.blocks, if_doubtful);
    }
    copier.finish(cx);

    for (check, tests) in chosen.into_iter().flat_map(|candidate| candidate.savings) {
        if tests == PointerTests::NONE {
            cx.count("checks made once for a loop", 1);
            func.remove(check);
        } else {
            func.set_pointer_tests(check, tests);
        }
    }
    Changed::Graph
}

fn choose(func: &Function, cx: &mut Context<'_>, nest: &Nest, of: Loop) -> Option<Candidate> {
    let blocks = nest.loops.blocks(of);
    let size: u32 = blocks.iter().map(|&block| cost::block_size(func, block)).sum();
    let frequencies = cx.analyses.frequencies(func);
    let header_frequency = frequencies.of(blocks[0]);
    if size > SCREENED_SIZE || header_frequency < SCREENED_FREQUENCY || cx.is_lukewarm(func, blocks[0]) {
        return None;
    }

    let mut candidate = Candidate {
        blocks: blocks.to_vec(),
        entry: nest.entry(of),
        pointers: SmallVec::new(),
        savings: Vec::new(),
        saved_tests: 0.0,
    };
    for &block in blocks {
        for check in func.instructions(block).filter(|&value| func.op(value) == Op::Check) {
            let saved = candidate.take_in(func, nest, of, check);
            candidate.saved_tests += saved as f32 * frequencies.of(block) / header_frequency;
        }
    }

    let pays = !candidate.savings.is_empty() && candidate.saved_tests * SIZE_PER_SAVED_TEST >= size as f32;
    let may_copy = || blocks.iter().all(|&block| may_copy_block(func, cx.symbols, block));
    if !pays || !may_copy() || !cx.allowance.take(func, size) || !cx.spend("loops with screened pointers") {
        return None;
    }
    cx.remark(func.location(candidate.savings[0].0), || "pointers are checked once, before the loop".into());
    Some(candidate)
}

/// How many branches the tests take.
fn branches(tests: PointerTests) -> u32 {
    u32::from(tests.null && !tests.wraps_down || tests.wraps_up)
        + u32::from(tests.wraps_down)
        + u32::from(tests.align > 1)
}

impl Candidate {
    /// Screens the pointer of a check, if that saves anything. Gives the number of branches saved.
    fn take_in(&mut self, func: &Function, nest: &Nest, of: Loop, check: Value) -> u32 {
        let Test::Pointer(tests) = func.check(check).test else { return 0 };
        let operands = func.pointer_operands(check);
        let (base, displacement) = match func.op(operands.pointer) {
            Op::PtrAdd if let Some(bytes) = func.as_i64(func.operand(operands.pointer, 1)) => {
                (func.operand(operands.pointer, 0), bytes)
            }
            _ => (operands.pointer, 0),
        };

        let position = self.pointers.iter().position(|screened| screened.pointer == base);
        let screened = match position {
            Some(position) => Some(self.pointers[position]),
            None if self.pointers.len() < SCREENED_POINTERS => Screened::of(func, nest, of, base),
            None => None,
        };
        let Some(mut screened) = screened else { return 0 };

        let known = Known::mapped(screened.greatest_align).moved_by(displacement);
        let left = without_proved(func, tests, operands, known);
        if branches(left) >= branches(tests) {
            return 0;
        }
        if left.align < tests.align {
            screened.align = screened.align.max(tests.align);
        }
        match position {
            Some(position) => self.pointers[position] = screened,
            None => self.pointers.push(screened),
        }
        self.savings.push((check, left));
        branches(tests) - branches(left)
    }

    /// Ends the preheader with the test, both ways to the header. Returns the way for pointers that fail it.
    fn add_guard(&self, func: &mut Function) -> Edge {
        let preheader = func.source(self.entry);
        let end = func.end_of(preheader);
        let mut builder = Builder::before(func, end);

        // An address is real if it lies above the first page, and the two highest bits of its distance from there are clear.
        let mut distances = builder.int(Type::I64, 0);
        let mut flaws = distances;
        for screened in &self.pointers {
            let address = builder.convert(Op::PtrToInt, Type::I64, screened.start);
            let distance = builder.with_immediate(Op::Add, address, -FIRST_MAPPED_ADDRESS);
            distances = builder.binary(Op::Or, distances, distance);
            let low_bits = builder.with_immediate(Op::And, address, i64::from(screened.align) - 1);
            flaws = builder.binary(Op::Or, flaws, low_bits);
        }
        let high_bits = builder.with_immediate(Op::LShr, distances, 62);
        let flaws = builder.binary(Op::Or, flaws, high_bits);
        let all_pass = builder.with_immediate(Op::Eq, flaws, 0);

        let [_, if_doubtful] = fork_jump(func, preheader, all_pass, Some(1.0 - FAILED_SCREENING_CHANCE));
        if_doubtful
    }
}

impl Screened {
    fn of(func: &Function, nest: &Nest, of: Loop, pointer: Value) -> Option<Screened> {
        let mut screened = Screened { pointer, start: pointer, greatest_align: 1 << 31, align: 1 };
        let header = nest.loops.header(of);
        if func.is_constant(pointer) {
            return None;
        } else if nest.is_outside(func, of, pointer) {
            return Some(screened);
        } else if func.op(pointer) != Op::Param || func.block_of(pointer) != Some(header) {
            return None;
        }

        screened.start = func.argument_for(nest.entry(of), pointer);
        let back_edges: SmallVec<[Edge; 2]> = nest.back_edges(func, of).collect();
        let is_in_iteration = |value| {
            let is_carried = func.op(value) == Op::Param && func.block_of(value) == Some(header);
            !nest.is_outside(func, of, value) && !is_carried
        };
        for increment in increments(func, pointer, &back_edges, is_in_iteration)?.iter().flatten() {
            let stride =
                func.as_i64(increment.amount).filter(|stride| (0..=LONGEST_SCREENED_STRIDE).contains(stride))?;
            screened.greatest_align = screened.greatest_align.min(1 << stride.trailing_zeros().min(31));
        }
        Some(screened)
    }
}
