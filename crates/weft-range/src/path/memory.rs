//! What a load on a path reads: the value of the nearest earlier store or load of the same place.
//!
//! Addresses are compared after the path's parameters and pointer equalities have been applied. For
//! what that leaves open, the client's alias analysis decides.

use super::overlay::Overlay;
use crate::infer::{Comparisons, Term, View};
use crate::limits;
use crate::relations::Standpoint;
use crate::transfer::Orders;
use weft_ir::{Class, Definition, Op, Slot, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Symbol(Symbol),
    Slot(Slot),
    Pointer(Term),
}

#[derive(Clone, Copy)]
struct Place {
    base: Base,
    offset: i64,
    size: u32,
}

/// What an earlier instruction means for a load.
enum Effect {
    None,
    Gives(Term),
    Unknown,
}

impl Overlay<'_> {
    pub(super) fn resolve_load(&mut self, load: Term) -> Term {
        if self.steps[load.step as usize - 1].arrival.is_none() {
            return load;
        } else if let Some(&(_, source)) = self.loads.iter().find(|known| known.0 == load) {
            return source;
        } else if self.depth >= limits::PATH_DEPTH || self.func().access(load.value).volatile {
            return load;
        }
        // Until it is resolved it stands for itself, so that an equality that involves it ends.
        let place = self.loads.len();
        self.loads.push((load, load));
        self.depth += 1;
        let source = self.search(load).filter(|source| self.func().op(source.value) != Op::Undef).unwrap_or(load);
        self.depth -= 1;
        self.loads[place].1 = source;
        source
    }

    fn search(&mut self, load: Term) -> Option<Term> {
        let (func, mut step) = (self.func(), load.step);
        let (wanted, mut cursor, mut same_trip) = (self.place(load), func.previous(load.value), true);
        for _ in 0..limits::MEMORY_SEARCH {
            let Some(value) = cursor else {
                let edge = self.steps[step as usize - 1].arrival?;
                same_trip &= !self.ranges.engine.index.retreats(func, edge);
                (step, cursor) = (step - 1, func.previous(func.end_of(func.source(edge))));
                continue;
            };
            match self.effect(Term { value, step }, load.value, wanted, same_trip) {
                Effect::None => cursor = func.previous(value),
                Effect::Gives(source) => return Some(source),
                Effect::Unknown => return None,
            }
        }
        None
    }

    /// Alias analysis takes equal values for equal addresses, which they are only on the same trip of a loop.
    fn effect(&mut self, earlier: Term, load: Value, wanted: Place, same_trip: bool) -> Effect {
        let (func, op) = (self.func(), self.func().op(earlier.value));
        // An earlier load hinders nothing, so it is examined only if it looks alike. With a narrower tag, it may
        // break that tag where this load keeps its own.
        let is_twin = || {
            func.ty(earlier.value) == func.ty(load)
                && func.offset(earlier.value) == func.offset(load)
                && func.access(earlier.value).tag.includes(func.access(load).tag)
        };
        let is_candidate = op == Op::Store || op == Op::Load && is_twin();
        if is_candidate && !func.access(earlier.value).volatile {
            self.work += 1;
            let place = self.place(earlier);
            let gap = i128::from(place.offset) - i128::from(wanted.offset);
            match (place.base == wanted.base, op) {
                (true, Op::Load) if gap == 0 => return Effect::Gives(self.resolve_load(earlier)),
                (true, _) if gap == 0 && func.ty(func.operand(earlier.value, 1)) == func.ty(load) => {
                    return Effect::Gives(self.operand(earlier, 1));
                }
                (true, _) if gap >= wanted.size.into() || -gap >= place.size.into() => return Effect::None,
                (true, Op::Store) => return Effect::Unknown,
                (false, _) if self.is_inside_object(place) && self.is_inside_object(wanted) => return Effect::None,
                _ => {}
            }
        }
        let writes = op.class() == Class::Effect && (!same_trip || (self.may_write)(earlier.value, load));
        if writes { Effect::Unknown } else { Effect::None }
    }

    /// Only such places are apart if their bases are. A pointer that equals one object's address may be the end of its
    /// neighbour, and reach back into that.
    fn is_inside_object(&mut self, place: Place) -> bool {
        let size = match place.base {
            Base::Symbol(symbol) => match &self.transfers().symbols[symbol].definition {
                Definition::Data(data) => data.size,
                // An alias, or a symbol defined elsewhere, may be a second name for some object.
                _ => return false,
            },
            Base::Slot(slot) => self.func().slots[slot].size,
            Base::Pointer(_) => return false,
        };
        u64::try_from(place.offset).is_ok_and(|start| start + u64::from(place.size) <= size)
    }

    fn place(&mut self, access: Term) -> Place {
        let func = self.func();
        let moved = if func.op(access.value) == Op::Load { access.value } else { func.operand(access.value, 1) };
        let (mut pointer, mut offset) = (self.operand(access, 0), i64::from(func.offset(access.value)));
        for _ in 0..limits::RECOMPUTE_DEPTH {
            if func.op(pointer.value) == Op::PtrAdd
                && let Some(more) = func.as_i64(self.operand(pointer, 1).value)
            {
                (pointer, offset) = (self.operand(pointer, 0), offset.wrapping_add(more));
            } else if let Some(earlier) = self.earlier_equal(pointer) {
                pointer = earlier;
            } else {
                break;
            }
        }
        let (base, more) = match (func.as_address(pointer.value), func.as_slot_address(pointer.value)) {
            (Some((symbol, more)), _) => (Base::Symbol(symbol), more),
            (_, Some((slot, more))) => (Base::Slot(slot), more),
            _ => (Base::Pointer(pointer), 0),
        };
        Place { base, offset: offset.wrapping_add(more), size: func.ty(moved).bytes() }
    }

    /// A pointer that is known to equal this one and was defined before it.
    fn earlier_equal(&mut self, pointer: Term) -> Option<Term> {
        if !self.is_related(pointer) {
            return None;
        }
        let (func, mut found) = (self.func(), Comparisons::new());
        self.comparisons(pointer, &mut found);
        let time = |term: Term| (term.step, self.ranges.engine.index.position(term.value), term.value);
        let equalities = found.iter().filter(|known| Orders::when(known.op, known.truth) == Orders::EQUAL);
        let pairs = equalities.flat_map(|known| [(known.left, known.right), (known.right, known.left)]);
        let is_earlier = |other: &Term| time(*other) < time(pointer) && func.op(other.value) != Op::Undef;
        pairs.filter(|pair| pair.0 == pointer).map(|pair| pair.1).find(is_earlier)
    }
}
