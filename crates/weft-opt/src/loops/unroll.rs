//! Complete unrolling: replaces a small innermost loop with a small, constant trip count by that many copies of its
//! body.
//!
//! ```text
//!     jump head(0)
//! head(%i):                                   store %p[0], %x
//!     %place = ptr_add %p, %i       =>        store %p[1], %x
//!     store %place, %x                        store %p[2], %x
//!     %next = add %i, 1
//!     %more = slt %next, 3
//!     br %more, head(%next), done
//! ```
//!
//! What is constant in each iteration folds away in the copies, which often leaves constant indices into a small array
//! for scalar replacement to take. That is the very purpose of a local array of vectors, which a programmer means as a
//! row of registers. A loop over one is unrolled however rarely it runs, since a single variable index keeps the whole
//! array in memory, and so is the loop around it.
//!
//! The first run takes little, so that the vectorizer still finds its loops. The last takes more, and is repeated, since
//! the loop around an unrolled one is then innermost.

use super::evolution::Evolution;
use super::nest::{Nest, may_have_loop};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::immediates::open_immediates;
use crate::limits::loops::{
    LAST_UNROLLING_GROWTH, LAST_UNROLLING_GROWTH_AT_O3, REQUESTED_UNROLLING_SIZE, UNROLLED_ARRAY_OFFSETS,
    UNROLLED_ARRAY_VECTORS, UNROLLED_BLOCKS, UNROLLED_BODY_INSTRUCTIONS, UNROLLED_ITERATIONS, UNROLLING_GROWTH,
    UNROLLING_GROWTH_AT_O3, UNROLLING_GROWTH_FOR_A_VECTOR_ARRAY,
};
use crate::options::Level;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Features, Function, Loop, Loops, Op, Value};
use weft_range::induction::simulate_trip_count;

type Blocks = SmallVec<[Block; UNROLLED_BLOCKS]>;

/// A small loop with a constant trip count.
struct Candidate {
    /// The header first.
    blocks: Blocks,
    entry: Edge,
    back_edge: Edge,
    trip_count: u32,
    /// Whether it lies within another loop.
    is_nested: bool,
    /// The copies that a pragma asks for.
    request: Option<u32>,
}

/// In instructions of growth.
struct Balance {
    gain: f32,
    cost: u32,
}

/// Which loops a run considers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    All,
    OverVectorArrays,
    /// All that are left, with more room to grow.
    AfterVectorizer,
}

pub fn unroll_small_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    unroll_loops(func, cx, Scope::All)
}

pub fn unroll_over_vector_arrays(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let smallest_vector = (func.target.vectors.register_bytes)(Features::BASELINE);
    let may_have_array = func.slots.values().any(|slot| slot.align >= smallest_vector);
    if !may_have_array || func.all_instructions().all(|value| vector_array_offsets(func, value).is_empty()) {
        return Changed::Nothing;
    }
    unroll_loops(func, cx, Scope::OverVectorArrays)
}

pub fn unroll_remaining_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) {
        return Changed::Nothing;
    }
    let loops = cx.analyses.loops(func);
    if !loops.inner_first().any(|of| is_short(func, &loops, of)) {
        return Changed::Nothing;
    }
    unroll_loops(func, cx, Scope::AfterVectorizer)
}

/// The copies of the body that a pragma asks for.
pub(super) fn requested_unrolling(func: &Function, nest: &Nest, of: Loop) -> Option<u32> {
    nest.exits(func, of).find_map(|exit| func.requested_unrolling(func.source(exit)))
}

/// Whether the loop is innermost and has few iterations. This needs no preheader.
fn is_short(func: &Function, loops: &Loops, of: Loop) -> bool {
    let &[one, other] = func.incoming(loops.header(of)) else { return false };
    let (entry, back_edge) = if loops.contains(of, func.source(other)) { (one, other) } else { (other, one) };
    loops.height(of) == 0 && simulate_trip_count(func, entry, back_edge, UNROLLED_ITERATIONS).is_some()
}

/// What is added to the address of a small slot, if the instruction loads or stores a vector there.
fn vector_array_offsets(func: &Function, access: Value) -> SmallVec<[Value; UNROLLED_ARRAY_OFFSETS]> {
    let mut offsets = SmallVec::new();
    let ty = match func.op(access) {
        Op::Load => func.ty(access),
        Op::Store => func.ty(func.operand(access, 1)),
        _ => return offsets,
    };

    let mut pointer = func.operand(access, 0);
    while ty.is_vector() && func.op(pointer) == Op::PtrAdd && offsets.len() < UNROLLED_ARRAY_OFFSETS {
        offsets.push(func.operand(pointer, 1));
        pointer = func.operand(pointer, 0);
    }
    let most_bytes = UNROLLED_ARRAY_VECTORS * u64::from(ty.bytes());
    if func.as_slot_address(pointer).is_none_or(|(slot, _)| func.slots[slot].size > most_bytes) {
        offsets.clear();
    }
    offsets
}

fn unroll_loops(func: &mut Function, cx: &mut Context<'_>, scope: Scope) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let mut chosen = Vec::new();
    for of in nest.innermost() {
        let Some(candidate) = Candidate::of(&Evolution { func, nest: &nest, of }) else { continue };
        if scope == Scope::OverVectorArrays && !candidate.indexes_vector_array(func, &candidate.constants(func)) {
            continue;
        }
        let location = func.location(func.end_of(func.source(candidate.back_edge)));
        match candidate.judge(func, cx, scope) {
            Ok(Balance { gain, cost }) if cx.spend("loops unrolled") => {
                let count = candidate.trip_count;
                cx.remark(location, || format!("unrolled all {count} iterations: gain {gain:.1}, cost {cost}"));
                chosen.push(candidate);
            }
            Ok(_) => {}
            Err(reason) => cx.remark_missed(location, || format!("not unrolled: {reason}")),
        }
    }
    if chosen.is_empty() {
        return Changed::Nothing;
    }

    let mut copier = Copier::new(func);
    for candidate in &chosen {
        candidate.unroll(&mut copier);
    }
    copier.finish(cx);
    Changed::Graph
}

impl Candidate {
    fn of(evolution: &Evolution<'_>) -> Option<Candidate> {
        let Evolution { func, nest, of } = *evolution;
        let blocks = nest.loops.blocks(of);
        let back_edge = nest.only_back_edge(func, of)?;
        let stays = |&edge: &Edge| nest.loops.contains(of, func.target(edge));
        if blocks.len() > UNROLLED_BLOCKS || func.outgoing(func.source(back_edge)).iter().all(stays) {
            return None;
        }

        let request = requested_unrolling(func, nest, of);
        let trip_count =
            evolution.constant_iterations(request.unwrap_or(UNROLLED_ITERATIONS).min(REQUESTED_UNROLLING_SIZE))?;
        let is_nested = nest.loops.parent(of).is_some();
        Some(Candidate { blocks: blocks.into(), entry: nest.entry(of), back_edge, trip_count, is_nested, request })
    }

    fn instructions<'a>(&'a self, func: &'a Function) -> impl Iterator<Item = Value> + 'a {
        self.blocks.iter().flat_map(|&block| func.instructions(block))
    }

    /// Takes the growth from the allowance, or gives the reason against it.
    fn judge(&self, func: &Function, cx: &mut Context<'_>, scope: Scope) -> Result<Balance, &'static str> {
        if self.instructions(func).count() > UNROLLED_BODY_INSTRUCTIONS {
            return Err("the body is too large");
        }
        if !self.blocks.iter().all(|&block| may_copy_block(func, cx.symbols, block)) {
            return Err("the body must not be copied");
        }

        let size: u32 = self.instructions(func).map(|value| cost::size(func, value)).sum();
        let constants = self.constants(func);
        let folded = self.folded_size(func, &constants);
        let growth = ((size - folded) * self.trip_count).saturating_sub(size);
        let frequency = cx.analyses.frequencies(func).of(func.source(self.entry));
        let gain = cx.rate(func).worth((folded * self.trip_count) as f32, frequency);

        let mut immediates = self.instructions(func).flat_map(|value| open_immediates(func, value));
        if immediates.any(|immediate| constants.contains(&immediate)) {
            // The loop cannot be compiled as it stands.
            return Ok(Balance { gain, cost: growth });
        }
        if self.request.is_some() && size * self.trip_count <= REQUESTED_UNROLLING_SIZE {
            return Ok(Balance { gain, cost: growth });
        }

        let most = match (scope, cx.options.level) {
            (Scope::AfterVectorizer, Level::O3) => LAST_UNROLLING_GROWTH_AT_O3,
            (Scope::AfterVectorizer, _) if self.is_nested => LAST_UNROLLING_GROWTH,
            (_, Level::O3) => UNROLLING_GROWTH_AT_O3,
            _ => UNROLLING_GROWTH,
        };
        let frees_array = growth <= UNROLLING_GROWTH_FOR_A_VECTOR_ARRAY
            && !cx.favours_size(func)
            && self.indexes_vector_array(func, &constants);
        if !frees_array && (growth > most || growth as f32 > gain) {
            return Err("it would not pay");
        }
        if !cx.allowance.take(func, growth) {
            return Err("the function has used up its allowance");
        }
        Ok(Balance { gain, cost: growth })
    }

    /// Whether one of these values, which are constant in each iteration, is an index into a local array of vectors.
    fn indexes_vector_array(&self, func: &Function, constants: &[Value]) -> bool {
        let mut offsets = self.instructions(func).flat_map(|value| vector_array_offsets(func, value));
        offsets.any(|offset| constants.contains(&offset))
    }

    /// The size of what vanishes from each copy: the branch back, and what is constant in every iteration.
    fn folded_size(&self, func: &Function, constants: &[Value]) -> u32 {
        let joins_displacement = |value| func.op(value) == Op::PtrAdd && constants.contains(&func.operand(value, 1));
        let folded = self.instructions(func).filter(|&value| constants.contains(&value) || joins_displacement(value));
        let branch = func.end_of(func.source(self.back_edge));
        folded.chain([branch]).map(|value| cost::size(func, value)).sum()
    }

    /// The loop's values that are constant in every iteration.
    ///
    /// Supposes so of each parameter that starts as a constant, and drops those that do not come back as one.
    fn constants(&self, func: &Function) -> Vec<Value> {
        let is_number = |value| func.as_bits(value).is_some();
        let mut parameters = func.parameters(self.blocks[0]).to_vec();
        parameters.retain(|&parameter| is_number(func.argument_for(self.entry, parameter)));

        loop {
            let mut constants = parameters.clone();
            for value in self.instructions(func) {
                let op = func.op(value);
                let can_fold = op.is_arithmetic() && op != Op::ThreadAddress && func.ty(value).is_int_or_ptr();
                if can_fold && func.operands(value).all(|operand| is_number(operand) || constants.contains(&operand)) {
                    constants.push(value);
                }
            }

            let supposed = parameters.len();
            parameters.retain(|&parameter| {
                let next = func.argument_for(self.back_edge, parameter);
                is_number(next) || constants.contains(&next)
            });
            if parameters.len() == supposed {
                return constants;
            }
        }
    }

    fn unroll(&self, copier: &mut Copier<'_>) {
        let header = self.blocks[0];
        let latch = copier.func().source(self.back_edge);
        let latch_index = self.blocks.iter().position(|&block| block == latch).expect("the latch is in the loop");

        let mut way_in = self.entry;
        for iteration in 1..=self.trip_count {
            let copies = copier.copy_loop_body(&self.blocks);
            copier.lead(way_in, copies[0]);

            // Each copy goes on to the next, and the last one leaves.
            let repeats = iteration < self.trip_count;
            let func = copier.func();
            let mut ways_out = func.outgoing(copies[latch_index]).iter().copied();
            way_in = ways_out.find(|&edge| (func.target(edge) == header) == repeats).expect("a latch that may leave");
            copier.decide(way_in);
        }
    }
}
