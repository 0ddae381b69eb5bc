//! Replaces a small innermost loop of a few known rounds by that many copies of its body.
//!
//! The rounds are counted by running the loop's constant part in the evaluator. That part disappears from
//! the copies, which often leaves constant indices into a small array for scalar replacement to take.

use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy};
use crate::cost;
use crate::options::Level;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Loop, Op, Terminator, Value, evaluate};

const MOST_ROUNDS: usize = 16;
const MOST_BLOCKS: usize = 6;
const LARGEST_BODY: usize = 80;
/// The most that one loop may grow by at `-O2`, and at `-O3`.
const MOST_GROWTH: [u32; 2] = [48, 200];

struct Unrolling {
    blocks: SmallVec<[Block; MOST_BLOCKS]>,
    entry: Edge,
    back_edge: Edge,
    rounds: usize,
}

pub fn unroll_small_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let mut frequencies = None;
    let mut chosen = Vec::new();
    for each in nest.inner_first().filter(|&each| nest.loops.height(each) == 0) {
        let Some((unrolling, constant_size)) = count_rounds(func, cx, &nest, each) else { continue };
        let size: u32 = unrolling.blocks.iter().map(|&block| cost::block_size(func, block)).sum();
        let growth = ((size - constant_size) * unrolling.rounds as u32).saturating_sub(size);
        let frequencies = frequencies.get_or_insert_with(|| cx.analyses.frequencies(func));
        let saved = (constant_size * unrolling.rounds as u32) as f32;
        let worth = cx.rate(func).worth(saved, frequencies.of(func.source(unrolling.entry)));
        if growth as f32 <= worth
            && growth <= MOST_GROWTH[usize::from(cx.options.level == Level::O3)]
            && cx.allowance.take(func, growth)
            && cx.spend("loops unrolled")
        {
            let location = func.location(func.end_of(func.source(unrolling.back_edge)));
            cx.remark(location, || format!("unrolled all {} rounds: gain {worth:.1}, cost {growth}", unrolling.rounds));
            chosen.push(unrolling);
        }
    }
    if chosen.is_empty() {
        return Changed::Nothing;
    }
    let mut copier = Copier::new(func);
    chosen.iter().for_each(|unrolling| unroll(&mut copier, unrolling));
    copier.finish(cx);
    Changed::Graph
}

/// Also returns the size of what is constant in every round.
fn count_rounds(func: &Function, cx: &Context<'_>, nest: &Nest, of: Loop) -> Option<(Unrolling, u32)> {
    let (blocks, entry) = (nest.loops.blocks(of), nest.entry(of));
    let (&[_, _], Some(back_edge)) = (func.incoming(blocks[0]), nest.back_edges(func, of).next()) else { return None };
    let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(back_edge)) else { return None };
    let body = || blocks.iter().flat_map(|&block| func.instructions(block));
    if blocks.len() > MOST_BLOCKS
        || func.arguments(entry).all(|argument| func.op(argument) != Op::Const)
        || body().nth(LARGEST_BODY).is_some()
        || func.outgoing(func.source(back_edge)).iter().all(|&edge| nest.loops.contains(of, func.target(edge)))
        || !body().all(|value| may_copy(func, cx.symbols, value))
    {
        return None;
    }
    type Known = SmallVec<[(Value, u128); 8]>;
    let bits_of = |known: &Known, value| known.iter().find(|it| it.0 == value).map(|it| it.1).or(func.as_bits(value));
    let (mut known, mut edge) = (Known::new(), entry);
    for rounds in 1..=MOST_ROUNDS {
        let bound = func.parameters(blocks[0]).iter().zip(func.arguments(edge));
        known = bound.filter_map(|(&parameter, argument)| Some((parameter, bits_of(&known, argument)?))).collect();
        let mut constant_size = 1;
        for value in body().filter(|&value| func.op(value).is_arithmetic() && func.op(value) != Op::ThreadAddress) {
            let operands: Option<SmallVec<[u128; 3]>> = func.operands(value).map(|it| bits_of(&known, it)).collect();
            let outcome = operands.map(|it| evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &it));
            if let Some(bits) = outcome.and_then(|outcome| outcome.value()).filter(|_| !func.ty(value).is_float()) {
                known.push((value, bits));
                constant_size += cost::size(func, value);
            } else if func.op(value) == Op::PtrAdd && known.iter().any(|it| it.0 == func.operand(value, 1)) {
                constant_size += cost::size(func, value);
            }
        }
        if (bits_of(&known, condition)? != 0) != (if_true == back_edge) {
            return Some((Unrolling { blocks: blocks.into(), entry, back_edge, rounds }, constant_size));
        }
        edge = back_edge;
    }
    None
}

fn unroll(copier: &mut Copier<'_>, Unrolling { blocks, entry, back_edge, rounds }: &Unrolling) {
    let latch = copier.func().source(*back_edge);
    let back_side = usize::from(copier.func().outgoing(latch)[1] == *back_edge);
    let mut way_in = *entry;
    for round in 1..=*rounds {
        let copies: SmallVec<[Block; MOST_BLOCKS]> = blocks.iter().map(|&block| copier.copy(block)).collect();
        let copy_of = |block| blocks.iter().position(|&original| original == block).map(|index| copies[index]);
        copier.lead(way_in, copies[0]);
        for &copy in &copies {
            for index in 0..copier.func().outgoing(copy).len() {
                let edge = copier.func().outgoing(copy)[index];
                if let Some(target) = copy_of(copier.func().target(edge)).filter(|&target| target != copies[0]) {
                    copier.lead(edge, target);
                }
            }
        }
        let ends = copier.func().outgoing(copy_of(latch).expect("the latch is in the loop"));
        way_in = ends[if round == *rounds { 1 - back_side } else { back_side }];
        copier.decide(way_in);
    }
}
