//! The range of a value that is carried around a cycle, by widening with thresholds.
//!
//! Start from what enters the cycle, and guess wider ranges until one is *inductive*: if the value lies in it, so does
//! what comes back. What then enters and comes back is the answer. If that is still unbounded, the constants that the
//! value is compared with are tried as bounds. Last, a value that moves by bounded steps for a bounded number of
//! iterations stays near its start.
//!
//! Cost: at most `limits::STEPS_PER_LOOP` evaluations per value. Irreducible cycles need nothing special.

use super::state::{Engine, Task};
use crate::domain::{Range, RangeId};
use crate::induction::step_between;
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};

/// The directions in which a range goes as far as if nothing bounded it.
#[derive(Clone, Copy, Default)]
struct OpenSides {
    below: bool,
    above: bool,
}

impl OpenSides {
    fn of(range: &Range, ty: Type) -> OpenSides {
        if !ty.is_int() || ty == Type::I128 {
            return OpenSides::default();
        }
        let Some((low, high)) = range.signed_bounds() else { return OpenSides::default() };

        // Half of the way to the type's ends.
        let far = 1_i64 << (ty.bits().max(2) - 2);
        OpenSides { below: low < -far, above: high >= far }
    }

    fn any(self) -> bool {
        self.below || self.above
    }
}

impl Engine<'_> {
    pub(super) fn loop_carried(&mut self, parameter: Value) -> RangeId {
        let header = self.home(parameter);
        let ty = self.func.ty(parameter);
        let invariant = RangeId(self.demand(Task::Invariant(parameter)));
        if let Some(level) = self.guesses.iter().rposition(|guess| guess.header == header) {
            self.reliance |= 1 << level;
            return invariant;
        }
        if !OpenSides::of(&self.transfers.store.get(invariant, ty), ty).any() {
            return invariant;
        }

        let start = self.arguments(parameter, false);
        if start == RangeId::FULL {
            return invariant;
        }
        let reached = self.guessing(header, |this| this.reach_from(parameter, start));
        self.transfers.store.intersection(invariant, reached)
    }

    /// Where a value can get to from `start`, by its stride and its loop's trip count.
    fn reach_from(&mut self, parameter: Value, start: RangeId) -> RangeId {
        let ty = self.func.ty(parameter);
        let Some(stride) = self.stride(parameter) else { return RangeId::FULL };
        let trips = self.trips(self.home(parameter));
        let travel = trips.and_then(|trips| stride.travel(ty, trips)).unwrap_or(Range::full(ty));
        let travel = self.transfers.store.intern(&travel);
        self.transfers.forward(Operation::plain(Op::Add, ty), ty, [start, travel])
    }

    pub(super) fn find_invariant(&mut self, parameter: Value) -> RangeId {
        let start = self.arguments(parameter, false);
        if start == RangeId::FULL {
            return start;
        }
        self.guessing(self.home(parameter), |this| this.widen_until_inductive(parameter, start))
    }

    fn widen_until_inductive(&mut self, parameter: Value, start: RangeId) -> RangeId {
        let ty = self.func.ty(parameter);
        // Flags and states settle after one plain union; a counter never does.
        let mut may_settle = ty != Type::PTR && !self.always_adds(parameter);
        let mut guess = start;
        for _ in 0..limits::WIDENINGS {
            let next = self.after_one_iteration(parameter, start, guess);
            if self.transfers.store.is_subset(next, guess) {
                return self.try_thresholds(parameter, start, next);
            }

            let store = &mut self.transfers.store;
            guess = if may_settle || guess == RangeId::EMPTY {
                store.union(guess, next)
            } else {
                store.intern(&store.get(guess, ty).widened(&store.get(next, ty), ty))
            };
            may_settle = false;
        }
        self.after_one_iteration(parameter, start, RangeId::FULL)
    }

    fn always_adds(&self, parameter: Value) -> bool {
        let func = self.func;
        let mut back_edges =
            func.incoming(self.home(parameter)).iter().filter(|&&edge| self.index.retreats(func, edge));
        back_edges.all(|&edge| step_between(func, parameter, func.argument_for(edge, parameter)).is_some())
    }

    /// What enters the cycle and what comes back, supposing that the parameter lies in `guess`.
    fn after_one_iteration(&mut self, parameter: Value, start: RangeId, guess: RangeId) -> RangeId {
        self.suppose(Task::Invariant(parameter), guess);
        let returning = self.arguments(parameter, true);
        self.transfers.store.union(start, returning)
    }

    /// A value that may come back unchanged keeps any bound that it is given, so widening loses its real one.
    fn try_thresholds(&mut self, parameter: Value, start: RangeId, sound: RangeId) -> RangeId {
        let ty = self.func.ty(parameter);
        let range = self.transfers.store.get(sound, ty);
        let open = OpenSides::of(&range, ty);
        if !open.any() || self.always_adds(parameter) {
            return sound;
        }
        let Some((low, high)) = self.transfers.store.get(start, ty).signed_bounds() else { return sound };

        // Where both sides are open, the one without the threshold is tried at the start's own bound.
        let is_doubly_open = open.below && open.above;
        for threshold in self.thresholds_beyond(low, high, open).into_iter().take(limits::THRESHOLDS) {
            let within = if threshold > high {
                range.ints().within(if is_doubly_open { low } else { i64::MIN }, threshold)
            } else {
                range.ints().within(threshold, if is_doubly_open { high } else { i64::MAX })
            };

            let guess = self.transfers.store.intern(&within.into());
            let next = self.after_one_iteration(parameter, start, guess);
            if self.transfers.store.is_subset(next, guess) {
                return next;
            }
        }
        sound
    }

    /// The constants met under the guess and their neighbours, on the open sides of `low` to `high`, nearest first.
    fn thresholds_beyond(&self, low: i64, high: i64, open: OpenSides) -> SmallVec<[i64; 16]> {
        let mut thresholds: SmallVec<[i64; 16]> = SmallVec::new();
        for number in self.thresholds.iter().filter_map(|&constant| self.func.as_i64(constant)) {
            thresholds.extend([number.saturating_sub(1), number, number.saturating_add(1)]);
        }

        thresholds.retain(|&mut threshold| open.above && threshold > high || open.below && threshold < low);
        thresholds.sort_unstable_by_key(|&threshold| (threshold.abs_diff(low), threshold));
        thresholds.dedup();
        thresholds
    }
}
