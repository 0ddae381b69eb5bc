//! Strength reduction: an address that takes work to compute from a counter stops taking it.
//!
//! The address is written as a sum. Its fixed part moves to the preheader. If an address mode can scale
//! the counter, that is all; otherwise the address becomes a counter of its own. Addresses that differ by a
//! constant share the result. Each new value takes a register, so this stops when the loop has none left.

use super::body::{Body, RARE};
use super::linear::{Counter, Linear, Sum, Term, emit_term};
use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use smallvec::SmallVec;
use weft_ir::{Builder, Frequencies, Function, Loop, Op, Type, Value};

const MOST_FAMILIES: usize = 12;

/// Addresses that differ only by constants.
struct Family {
    /// Without the constant and the changing term.
    fixed: Sum,
    changing: Term,
    counter: Counter,
    /// Each access, and its pointer's constant.
    members: SmallVec<[(Value, i64); 4]>,
    saved: f32,
}

pub fn reduce_strength(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let (mut body, mut changed) = (None, false);
    for each in nest.inner_first().filter(|&each| nest.loops.height(each) == 0) {
        let mut families = find_families(func, &nest, &frequencies, each);
        families.retain(|family| family.saved > if is_scalable(func, family) { RARE } else { 1.0 });
        if families.is_empty() {
            continue;
        }
        let body = body.get_or_insert_with(|| Body::new(func));
        body.count_registers(func, &nest, &frequencies, each);
        for family in families {
            // The values that the fixed part is made from may be needed no longer, which frees as many.
            let frees_register = !func.is_constant(family.fixed.base.expect("an address has a base"));
            if (body.take_register(Type::PTR) || frees_register && family.saved >= 2.0) && cx.spend("addresses reduced")
            {
                rewrite(func, &nest, each, &family);
                changed = true;
            }
        }
    }
    Changed::Instructions.only_if(changed)
}

fn is_scalable(func: &Function, family: &Family) -> bool {
    let Term { first, second, coefficient } = family.changing;
    let is_wide = func.ty(first.value) == Type::I64 || func.ty(first.value) == Type::I32 && !first.is_signed;
    is_wide && second.is_none() && matches!(coefficient, 1 | 2 | 4 | 8)
}

fn find_families(func: &Function, nest: &Nest, frequencies: &Frequencies, of: Loop) -> Vec<Family> {
    let linear = Linear { func, nest, of };
    let (mut families, header): (Vec<Family>, _) = (Vec::new(), nest.loops.header(of));
    for &block in nest.loops.blocks(of) {
        for access in func.instructions(block).filter(|&value| matches!(func.op(value), Op::Load | Op::Store)) {
            let Some((fixed, changing, counter)) = linear.progression(func.operand(access, 0)) else { continue };
            let saved = fixed.cycles as f32 * frequencies.of(block) / frequencies.of(header);
            let is_kin =
                |it: &Family| (it.changing, it.fixed.base, &it.fixed.terms) == (changing, fixed.base, &fixed.terms);
            let member = (access, fixed.constant);
            if let Some(family) = families.iter_mut().find(|family| is_kin(family)) {
                family.members.push(member);
                family.saved = family.saved.max(saved);
            } else if families.len() < MOST_FAMILIES {
                families.push(Family { fixed, changing, counter, members: SmallVec::from_slice(&[member]), saved });
            }
        }
    }
    families
}

fn rewrite(func: &mut Function, nest: &Nest, of: Loop, family: &Family) {
    let Family { fixed, changing, counter, members, .. } = family;
    let (entry, is_scalable) = (nest.entry(of), is_scalable(func, family));
    let mut builder = Builder::before(func, func.end_of(func.source(entry)));
    let mut pointer = fixed.emit_address(&mut builder);
    if !is_scalable {
        let offset = emit_term(&mut builder, *changing, counter.start);
        pointer = builder.binary(Op::PtrAdd, pointer, offset);
        let stride = emit_term(&mut builder, *changing, counter.step);
        let moving = func.add_parameter(nest.loops.header(of), Type::PTR);
        func.push_argument(entry, std::mem::replace(&mut pointer, moving));
        let back_edges: Vec<_> = nest.back_edges(func, of).collect();
        // Stepping last lets the old and the new pointer share a register.
        let latches = back_edges.iter().map(|&edge| func.source(edge));
        let last = latches.reduce(|one, other| nest.dominators.common(one, other)).expect("a loop has a back edge");
        let next = Builder::before(func, func.end_of(last)).binary(Op::PtrAdd, moving, stride);
        back_edges.into_iter().for_each(|edge| func.push_argument(edge, next));
    }
    for &(access, constant) in members {
        let mut builder = Builder::before(func, access);
        let mut address = pointer;
        if is_scalable {
            let index = emit_term(&mut builder, *changing, changing.first.value);
            address = builder.binary(Op::PtrAdd, pointer, index);
        }
        let address = builder.with_immediate(Op::PtrAdd, address, constant);
        func.set_operand(access, 0, address);
    }
}
