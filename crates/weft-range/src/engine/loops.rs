//! The range of a value that is carried around a cycle.
//!
//! Start from what enters the cycle, and guess wider ranges until one is *inductive*: if the value lies
//! in it, so does what comes back. What then enters and comes back is the answer. If that is still
//! unbounded, the constants that the value is compared with are tried as bounds. Last, a value that moves
//! by bounded steps for a bounded number of trips stays near its start.
//!
//! Cost: at most `limits::STEPS_PER_LOOP` evaluations per value. Irreducible cycles need nothing special.

use super::state::{Engine, Task};
use crate::domain::{Floats, Ints, Number, Range, RangeId, Set, Word};
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};

/// Opens each side on which `next` outgrew `guess`, and keeps only the low bits that agree.
fn widen_ints<W: Word>(guess: &Ints<W>, next: &Ints<W>) -> Ints<W> {
    let (width, (low, high)) = (guess.width(), guess.bounds::<W::Signed>());
    let (next_low, next_high) = next.bounds::<W::Signed>();
    let low = match next_low {
        _ if next_low >= low => low,
        _ if next_low >= Number::ZERO => Number::ZERO,
        _ => Number::least(width),
    };
    let high = if next_high > high { Number::greatest(width) } else { high };
    let known = guess.known.either(next.known);
    Ints::between(width, low, high).knowing(known.keep(W::mask(known.fixed_low_bits())))
}

fn widen_floats(guess: &Floats, next: &Floats) -> Floats {
    let Some(((low, high), (next_low, next_high))) = guess.bounds().zip(next.bounds()) else {
        return guess.union(next);
    };
    let low = match next_low {
        _ if next_low.total_cmp(&low).is_ge() => low,
        _ if next_low.is_sign_positive() => 0.0,
        _ => f64::NEG_INFINITY,
    };
    Floats::new(
        guess.ty,
        low,
        if next_high.total_cmp(&high).is_gt() { f64::INFINITY } else { high },
        guess.nans | next.nans,
    )
}

fn widen(guess: &Range, next: &Range, ty: Type) -> Range {
    match (&guess.0, &next.0) {
        _ if ty == Type::PTR && next.is_non_zero() => Range::non_zero(ty),
        _ if ty == Type::PTR => Range::full(ty),
        (Set::Narrow(guess), Set::Narrow(next)) => widen_ints(guess, next).into(),
        (Set::Wide(guess), Set::Wide(next)) => widen_ints(guess, next).into(),
        _ => widen_floats(guess.floats(), next.floats()).into(),
    }
}

/// Whether the range goes far down, and far up, as if nothing bounded it.
fn open_sides(range: &Range, ty: Type) -> (bool, bool) {
    let far = 1i64 << (ty.bits().clamp(2, 64) - 2);
    range
        .signed_bounds()
        .filter(|_| ty.is_int() && ty != Type::I128)
        .map_or((false, false), |it| (it.0 < -far, it.1 >= far))
}

impl Engine<'_> {
    pub(super) fn loop_carried(&mut self, parameter: Value) -> RangeId {
        let (header, ty) = (self.home(parameter), self.func.ty(parameter));
        let invariant = RangeId(self.demand(Task::Invariant(parameter)));
        if let Some(level) = self.guesses.iter().rposition(|guess| guess.header == header) {
            self.reliance |= 1 << level;
            return invariant;
        } else if open_sides(&self.transfers.store.get(invariant, ty), ty) == (false, false) {
            return invariant;
        }
        let start = self.arguments(parameter, false);
        if start == RangeId::FULL {
            return invariant;
        }
        let reached = self.guessing(header, |this| {
            let Some(stride) = this.stride(parameter) else { return RangeId::FULL };
            let trips = this.trips(header);
            let travel = trips.and_then(|trips| stride.travel(ty, trips)).unwrap_or(Range::full(ty));
            let travel = this.transfers.store.intern(&travel);
            this.transfers.forward(Operation::plain(Op::Add, ty), ty, [start, travel])
        });
        self.transfers.store.intersection(invariant, reached)
    }

    pub(super) fn find_invariant(&mut self, parameter: Value) -> RangeId {
        let (start, ty) = (self.arguments(parameter, false), self.func.ty(parameter));
        if start == RangeId::FULL {
            return start;
        }
        self.guessing(self.home(parameter), |this| {
            // Flags and states settle after one plain union; a counter never does.
            let mut may_settle = ty != Type::PTR && !this.always_adds(parameter);
            let mut guess = start;
            for _ in 0..limits::WIDENINGS {
                let next = this.after_one_trip(parameter, start, guess);
                if this.transfers.store.is_subset(next, guess) {
                    return this.try_thresholds(parameter, start, next);
                }
                let store = &mut this.transfers.store;
                guess = match std::mem::take(&mut may_settle) || guess == RangeId::EMPTY {
                    true => store.union(guess, next),
                    false => store.intern(&widen(&store.get(guess, ty), &store.get(next, ty), ty)),
                };
            }
            this.after_one_trip(parameter, start, RangeId::FULL)
        })
    }

    fn always_adds(&self, parameter: Value) -> bool {
        let func = self.func;
        func.incoming(self.home(parameter)).iter().filter(|&&edge| self.index.retreats(func, edge)).all(|&edge| {
            let next = func.argument_for(edge, parameter);
            func.op(next) == Op::Add && func.operand(next, 0) == parameter
        })
    }

    fn after_one_trip(&mut self, parameter: Value, start: RangeId, guess: RangeId) -> RangeId {
        self.suppose(Task::Invariant(parameter), guess);
        let returning = self.arguments(parameter, true);
        self.transfers.store.union(start, returning)
    }

    /// A value that may come back unchanged keeps any bound that it is given, so widening loses its real one.
    fn try_thresholds(&mut self, parameter: Value, start: RangeId, sound: RangeId) -> RangeId {
        let (func, ty) = (self.func, self.func.ty(parameter));
        let range = self.transfers.store.get(sound, ty);
        let (downward, upward) = open_sides(&range, ty);
        let entering = self.transfers.store.get(start, ty).signed_bounds();
        let Some((low, high)) = entering.filter(|_| (downward || upward) && !self.always_adds(parameter)) else {
            return sound;
        };
        let constants = self.thresholds.iter().filter_map(|&constant| func.as_i64(constant));
        let near = constants.flat_map(|number| [number.saturating_sub(1), number, number.saturating_add(1)]);
        let mut bounds: SmallVec<[i64; 16]> = near.filter(|&it| upward && it > high || downward && it < low).collect();
        bounds.sort_unstable_by_key(|&bound| (bound.abs_diff(low), bound));
        bounds.dedup();
        for &bound in bounds.iter().take(limits::THRESHOLDS) {
            let (from, to) = match (bound > high, downward && upward) {
                (true, both) => (if both { low } else { i64::MIN }, bound),
                (false, both) => (bound, if both { high } else { i64::MAX }),
            };
            let guess = self.transfers.store.intern(&range.ints().within(from, to).into());
            let next = self.after_one_trip(parameter, start, guess);
            if self.transfers.store.is_subset(next, guess) {
                return next;
            }
        }
        sound
    }
}
