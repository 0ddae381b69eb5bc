//! Strength reduction: an address that takes work to compute from a counter stops taking it.
//!
//! ```text
//! head(%i):                              head(%i, %p):
//!     %bytes = mul %i, %pitch      =>        load.i32 %p
//!     %p = ptr_add %base, %bytes             %next_p = ptr_add %p, %pitch
//!     load.i32 %p
//! ```
//!
//! The fixed part of the address moves to the preheader. If an address mode can scale the counter, that is all;
//! otherwise the address becomes an induction variable of its own. Addresses that differ by a constant share the
//! result. Each new value takes a register, so once the loop has none left it must replace another value.
//!
//! An index such as `i * n + j` that is `unsigned` may wrap, so that the address is no add-recurrence. The index still is
//! one, in its own width, and becomes an induction variable.

use super::evolution::{Counter, Evolution, Motion, Recurrence};
use super::nest::Nest;
use super::pressure::Pressure;
use super::sum::Term;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::{
    ADDRESS_FAMILIES, SAVINGS_FOR_A_SCALED_INDEX, SAVINGS_FOR_A_STEPPED_POINTER, SAVINGS_FOR_A_TRADED_REGISTER,
    SAVINGS_WITHOUT_A_FREE_REGISTER,
};
use smallvec::{SmallVec, smallvec};
use weft_ir::{Builder, Edge, Frequencies, Function, Loop, Op, Promises, Type, Value};

/// Addresses that differ only by constants.
struct Family {
    /// That of the first member.
    address: Recurrence,
    /// The part of the address that changes, and the counter that it changes with.
    term: Term,
    counter: Counter,
    members: SmallVec<[Member; 4]>,
    /// Cycles in an average iteration, for the member that saves the most.
    savings: f32,
}

struct Member {
    access: Value,
    /// In its address.
    constant: i64,
}

pub fn reduce_strength(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let mut pressure = Pressure::new(&nest, &frequencies);
    let mut changed = Changed::Nothing;
    for of in nest.innermost() {
        for family in find_families(&Evolution { func, nest: &nest, of }, &frequencies) {
            if !family.pays(func) {
                continue;
            }

            // The values that the fixed part is made from may be needed no longer, which frees as many registers.
            let may_free_register = !func.is_constant(family.address.base);
            pressure.measure(func, of);
            let has_room = pressure.take_register(func, Type::PTR)
                || family.trades_registers(func)
                || may_free_register && family.savings >= SAVINGS_WITHOUT_A_FREE_REGISTER;
            if has_room && cx.spend("addresses reduced") {
                family.rewrite(func, &nest, of);
                changed = Changed::Instructions;
            }
        }

        for index in find_wrapping_indices(&Evolution { func, nest: &nest, of }) {
            pressure.measure(func, of);
            if func.block_of(index.value).is_some()
                && pressure.take_register(func, Type::I32)
                && cx.spend("indices reduced")
            {
                index.rewrite(func, &nest, of);
                changed = Changed::Instructions;
            }
        }
    }
    changed
}

fn find_families(evolution: &Evolution<'_>, frequencies: &Frequencies) -> Vec<Family> {
    let Evolution { func, nest, of } = *evolution;
    let mut families: Vec<Family> = Vec::new();
    for &block in nest.loops.blocks(of) {
        for access in func.instructions(block).filter(|&value| matches!(func.op(value), Op::Load | Op::Store)) {
            let Some(address) = evolution.address(func.operand(access, 0)) else { continue };
            let Motion::Index { term, counter } = address.motion else { continue };
            let savings = address.cycles as f32 * frequencies.of(block) / frequencies.of(nest.loops.header(of));
            let member = Member { access, constant: address.offset.constant };

            if let Some(family) = families.iter_mut().find(|family| family.address.distance_to(&address).is_some()) {
                family.members.push(member);
                family.savings = family.savings.max(savings);
            } else if families.len() < ADDRESS_FAMILIES {
                families.push(Family { address, term, counter, members: smallvec![member], savings });
            }
        }
    }
    families
}

impl Family {
    /// Whether an address mode can make the changing term from the counter.
    fn is_scalable(&self, func: &Function) -> bool {
        let Term { first, second, coefficient } = self.term;
        let costs = &func.target.costs;
        let ty = func.ty(first.value);
        let is_wide = ty == Type::I64 || (costs.extends_for_free)(first.extension.op(), ty);
        is_wide && second.is_none() && costs.index_scales.contains(&coefficient)
    }

    /// Whether the fixed part takes the place of a term that the loop adds to its counter. Spilled, it is reloaded in
    /// no more time than that addition takes.
    fn trades_registers(&self, func: &Function) -> bool {
        self.is_scalable(func) && !self.address.offset.terms.is_empty() && self.savings >= SAVINGS_FOR_A_TRADED_REGISTER
    }

    fn pays(&self, func: &Function) -> bool {
        self.savings > if self.is_scalable(func) { SAVINGS_FOR_A_SCALED_INDEX } else { SAVINGS_FOR_A_STEPPED_POINTER }
    }

    fn rewrite(&self, func: &mut Function, nest: &Nest, of: Loop) {
        let is_scalable = self.is_scalable(func);
        let pointer = if is_scalable {
            let end = func.end_of(nest.preheader(func, of));
            self.address.emit_fixed_part(&mut Builder::before(func, end))
        } else {
            self.add_stepped_pointer(func, nest, of)
        };

        for &Member { access, constant } in &self.members {
            let mut builder = Builder::before(func, access);
            let mut address = pointer;
            if is_scalable {
                let index = self.term.emit(&mut builder);
                address = builder.binary(Op::PtrAdd, pointer, index);
            }
            let address = builder.with_immediate(Op::PtrAdd, address, constant);
            func.set_operand(access, 0, address);
        }
    }

    /// Gives the loop an induction variable that is the family's address without the constant.
    fn add_stepped_pointer(&self, func: &mut Function, nest: &Nest, of: Loop) -> Value {
        let mut preheader = Builder::before(func, func.end_of(nest.preheader(func, of)));
        let start = self.address.emit_shared_start(&mut preheader);
        let step = self.term.at(self.counter.variable.step).emit(&mut preheader);

        add_induction_variable(func, nest, of, start, step)
    }
}

fn add_induction_variable(func: &mut Function, nest: &Nest, of: Loop, start: Value, step: Value) -> Value {
    let ty = func.ty(start);
    let variable = func.add_parameter(nest.loops.header(of), ty);
    func.push_argument(nest.entry(of), start);

    // Stepping last lets the old and the new value share a register.
    let back_edges: Vec<Edge> = nest.back_edges(func, of).collect();
    let last = nest.last_block_before(func, back_edges.iter().copied());
    let op = if ty == Type::PTR { Op::PtrAdd } else { Op::Add };
    let next = Builder::before(func, func.end_of(last)).binary(op, variable, step);
    for edge in back_edges {
        func.push_argument(edge, next);
    }
    variable
}

/// `value = counter * factor + addend` in 32 bits, where the factor and the addend do not change in the loop.
struct WrappingIndex {
    value: Value,
    counter: Counter,
    factor: Value,
    addend: Value,
}

/// Those that every iteration computes and extends.
fn find_wrapping_indices(evolution: &Evolution<'_>) -> Vec<WrappingIndex> {
    let Evolution { func, nest, of } = *evolution;
    let extensions = func.instructions(nest.loops.header(of)).filter(|&value| func.op(value) == Op::ZExt);
    let indices = extensions.filter_map(|extension| WrappingIndex::of(evolution, func.operand(extension, 0)));
    indices.take(ADDRESS_FAMILIES).collect()
}

impl WrappingIndex {
    fn of(evolution: &Evolution<'_>, value: Value) -> Option<WrappingIndex> {
        let func = evolution.func;
        // The operand that changes, and the one that does not.
        let split = |value: Value, op: Op| {
            if func.op(value) != op || func.ty(value) != Type::I32 || evolution.is_invariant(value) {
                return None;
            }
            let (left, right) = func.operand_pair(value);
            let (changing, fixed) = if evolution.is_invariant(right) { (left, right) } else { (right, left) };
            if evolution.is_invariant(fixed) { Some((changing, fixed)) } else { None }
        };

        let (product, addend) = split(value, Op::Add)?;
        let (counter, factor) = split(product, Op::Mul)?;
        // A product by a constant is cheap, and one that cannot wrap is part of a family's address.
        if func.is_constant(factor) || func.promises(product).contains(Promises::NUW) {
            return None;
        }
        Some(WrappingIndex { value, counter: evolution.counter(counter)?, factor, addend })
    }

    fn rewrite(&self, func: &mut Function, nest: &Nest, of: Loop) {
        let mut preheader = Builder::before(func, func.end_of(nest.preheader(func, of)));
        let product = preheader.binary(Op::Mul, self.counter.start, self.factor);
        let start = preheader.binary(Op::Add, product, self.addend);
        let step = preheader.binary(Op::Mul, self.counter.variable.step, self.factor);

        let variable = add_induction_variable(func, nest, of, start, step);
        func.replace(self.value, variable);
    }
}
