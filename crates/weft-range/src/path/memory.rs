//! What a load on a path reads: the value of the nearest earlier store or load of the same place.
//!
//! ```text
//!     store %p, 1
//!     jump join
//! join:
//!     %v = load.i32 %p      ; on this path, %v stands for 1
//! ```
//!
//! Addresses are compared after the path's parameters and pointer equalities have been applied. For what that leaves
//! open, the client's alias analysis decides. Cost: at most [`limits::MEMORY_SEARCH`] instructions for each load.

use super::assumption::Test;
use super::steps::{Arrival, Path, ResolvedLoad};
use crate::infer::Term;
use crate::limits;
use smallvec::SmallVec;
use weft_ir::{Class, Definition, Edge, Op, Slot, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Symbol(Symbol),
    Slot(Slot),
    Pointer(Term),
}

/// The bytes that a load or a store touches.
#[derive(Clone, Copy)]
struct Place {
    base: Base,
    offset: i64,
    size: u32,
}

/// How the place of an earlier access stands to that of the load.
enum Overlap {
    /// The same bytes, as the same type.
    Exact,
    Partial,
    Disjoint,
    Unknown,
}

impl Path<'_> {
    /// The load itself if nothing is found.
    pub fn resolve_load(&mut self, load: Term) -> Term {
        if let Some(resolved) = self.loads.iter().find(|resolved| resolved.load == load) {
            return resolved.source;
        }
        if self.load_depth == limits::PATH_DEPTH || self.func.access(load.value).volatile {
            return load;
        }

        // Until it is resolved it stands for itself, so that an equality that involves it ends.
        let index = self.loads.len();
        self.loads.push(ResolvedLoad { load, source: load });
        self.load_depth += 1;
        if let Some(source) = self.find_source(load).filter(|source| self.func.op(source.value) != Op::Undef) {
            self.loads[index].source = source;
        }
        self.load_depth -= 1;
        self.loads[index].source
    }

    /// Walks backward from the load, along the path and a little above it.
    fn find_source(&mut self, load: Term) -> Option<Term> {
        let func = self.func;
        let mut earlier = load;
        // Alias analysis takes equal values for equal addresses, which they are only within one iteration of a loop.
        let mut is_same_iteration = true;
        // Most searches find nothing, so alias analysis is asked about these only at the end.
        let mut possible_writers: SmallVec<[Value; 8]> = SmallVec::new();
        let mut wanted = None;

        for _ in 0..limits::MEMORY_SEARCH {
            let Some(previous) = func.previous(earlier.value) else {
                let edge = self.way_into(earlier)?;
                let source = func.source(edge);
                earlier = Term { value: func.end_of(source), step: earlier.step.saturating_sub(1) };
                if !matches!(func.op(earlier.value), Op::Jump | Op::Branch | Op::Switch | Op::IndirectJump) {
                    return None;
                }
                is_same_iteration &=
                    self.dominators.preorder_index(source) < self.dominators.preorder_index(func.target(edge));
                continue;
            };
            earlier.value = previous;

            let op = func.op(previous);
            if !self.may_supply(previous, load.value) {
                match op.class() {
                    Class::Effect if is_same_iteration => possible_writers.push(previous),
                    Class::Effect => return None,
                    _ => {}
                }
                continue;
            }

            let wanted = *wanted.get_or_insert_with(|| self.place(load, load.step));
            match self.overlap(earlier, load, wanted) {
                Overlap::Exact if self.any_may_write(&mut possible_writers, load.value) => return None,
                Overlap::Exact if op == Op::Load => return Some(self.resolve(previous, earlier.step)),
                Overlap::Exact => return Some(self.operand(earlier, 1)),
                Overlap::Unknown if op == Op::Store && is_same_iteration => possible_writers.push(previous),
                Overlap::Unknown | Overlap::Partial if op == Op::Store => return None,
                _ => {}
            }
        }
        None
    }

    /// The edge by which the path came to the instruction's block. Above the path, that is known where there is only one.
    fn way_into(&self, instruction: Term) -> Option<Edge> {
        if instruction.step > 1 {
            let Arrival::Along(edge) = self.step(instruction.step).arrival else { return None };
            return Some(edge);
        }

        let block = self.func.block_of(instruction.value)?;
        let height = self.dominators.depth(self.step(1).block).checked_sub(self.dominators.depth(block))?;
        match *self.func.incoming(block) {
            [edge] if height < limits::BLOCKS_ABOVE_PATH && block != self.func.entry() => Some(edge),
            _ => None,
        }
    }

    fn any_may_write(&self, writers: &mut [Value], load: Value) -> bool {
        // Calls are the likeliest to, and the quickest to answer for.
        writers.sort_by_key(|&writer| self.func.op(writer) != Op::Call);
        writers.iter().any(|&writer| (self.may_write)(writer, load))
    }

    /// Whether the instruction is an access whose place is worth working out.
    #[inline]
    fn may_supply(&self, earlier: Value, load: Value) -> bool {
        let func = self.func;
        match func.op(earlier) {
            Op::Store => !func.access(earlier).volatile,
            // A load with a narrower tag may break that tag where this load keeps its own.
            Op::Load => {
                func.offset(earlier) == func.offset(load)
                    && func.ty(earlier) == func.ty(load)
                    && !func.access(earlier).volatile
                    && func.access(earlier).tag.includes(func.access(load).tag)
            }
            _ => false,
        }
    }

    fn overlap(&mut self, earlier: Term, load: Term, wanted: Place) -> Overlap {
        let place = self.place(earlier, load.step);
        if place.base != wanted.base {
            let are_apart = self.is_inside_object(place) && self.is_inside_object(wanted);
            return if are_apart { Overlap::Disjoint } else { Overlap::Unknown };
        }

        let distance = i128::from(place.offset) - i128::from(wanted.offset);
        if distance == 0 && self.func.ty(self.moved_value(earlier.value)) == self.func.ty(load.value) {
            Overlap::Exact
        } else if distance >= wanted.size.into() || -distance >= place.size.into() {
            Overlap::Disjoint
        } else {
            Overlap::Partial
        }
    }

    /// Only such places are apart if their bases are. A pointer that equals one object's address may be the end of its
    /// neighbour, and reach back into that.
    fn is_inside_object(&self, place: Place) -> bool {
        let size = match place.base {
            Base::Symbol(symbol) => match &self.symbols[symbol].definition {
                Definition::Data(data) => data.size,
                // An alias, or a symbol defined elsewhere, may be a second name for some object.
                _ => return false,
            },
            Base::Slot(slot) => self.func.slots[slot].size,
            Base::Pointer(_) => return false,
        };
        u64::try_from(place.offset).is_ok_and(|start| start + u64::from(place.size) <= size)
    }

    fn moved_value(&self, access: Value) -> Value {
        if self.func.op(access) == Op::Load { access } else { self.func.operand(access, 1) }
    }

    /// Uses the equalities that are assumed by the step `now`.
    fn place(&mut self, access: Term, now: u32) -> Place {
        let func = self.func;
        let mut pointer = self.operand(access, 0);
        let mut offset = i64::from(func.offset(access.value));
        for _ in 0..limits::ADDRESS_DEPTH {
            if func.op(pointer.value) == Op::PtrAdd
                && let Some(added) = func.as_i64(self.operand(pointer, 1).value)
            {
                pointer = self.operand(pointer, 0);
                offset = offset.wrapping_add(added);
            } else if let Some(equal) = self.preferred_equal(pointer, now) {
                pointer = equal;
            } else {
                break;
            }
        }

        let size = func.ty(self.moved_value(access.value)).bytes();
        if let Some((symbol, start)) = func.as_address(pointer.value) {
            Place { base: Base::Symbol(symbol), offset: offset.wrapping_add(start), size }
        } else if let Some((slot, start)) = func.as_slot_address(pointer.value) {
            Place { base: Base::Slot(slot), offset: offset.wrapping_add(start), size }
        } else {
            Place { base: Base::Pointer(pointer), offset, size }
        }
    }

    /// A pointer that is assumed to equal this one and ranks before it, so that equal pointers get one name.
    fn preferred_equal(&mut self, pointer: Term, now: u32) -> Option<Term> {
        let func = self.func;
        let home = func.block_of(pointer.value)?;
        self.read_steps(now);
        if pointer.step == 0 {
            self.read_dominators(home);
        }

        let rank = |term: Term| (term.step, !func.is_constant(term.value), term.value);
        for assumption in &self.assumptions {
            if let Test::Relation(comparison) = assumption.test
                && assumption.step <= now
                && let Some(other) = comparison.equal_to(pointer)
                && rank(other) < rank(pointer)
                && func.op(other.value) != Op::Undef
            {
                return Some(other);
            }
        }
        None
    }
}
