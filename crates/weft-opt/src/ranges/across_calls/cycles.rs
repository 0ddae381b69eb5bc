//! The ranges of a recursive cycle, by an optimistic search for a fixed point, with widening.
//!
//! ```c
//! static void walk(int depth) { if (depth > 0) walk(depth - 1); }    // depth is 0 to 10 if the other call is walk(10)
//! static int has(Tree *t) { return !t ? 0 : t->key ? 1 : has(t->next); }    // the result is 0 or 1
//! ```
//!
//! The sweeps learn little here, since each range rests on itself. So the first guess is that the members never return
//! and never call each other. It grows until it is *inductive*: members that are examined under it pass and return
//! nothing outside it. No execution can then be the first to leave it, so it holds. Until then nothing is published.

use super::examine::{ArgumentRanges, Findings, nothing_passed};
use super::sweeps::Propagation;
use crate::call_graph::Cycle;
use crate::limits::ranges as limits;
use crate::summary::Boundary;
use cranelift_entity::EntityRef;
use weft_ir::{Function, Type};
use weft_range::Range;

/// How a guess that was too small grows.
#[derive(Clone, Copy)]
enum Growth {
    Union,
    /// A number that is not negative rises to the next constant that the function compares anything with.
    ToThreshold,
    Widening,
}

pub fn solve_cycles(propagation: &mut Propagation<'_>, cycles: &[Cycle]) {
    let mut budget = limits::BASE_CYCLE_BUDGET + limits::CYCLE_BUDGET_PER_FUNCTION * propagation.nodes.len();
    for cycle in cycles {
        let size = cycle.members.iter().map(|&member| propagation.function(member).value_count()).sum();
        if size <= limits::CYCLE_VALUES {
            Solver { propagation, members: &cycle.members, size, budget: &mut budget }.solve();
        }
    }
}

struct Solver<'s, 'a> {
    propagation: &'s mut Propagation<'a>,
    members: &'s [usize],
    /// The values of all members.
    size: usize,
    /// The values that may yet be examined.
    budget: &'s mut usize,
}

impl Solver<'_, '_> {
    fn solve(&mut self) {
        let mut proven = Vec::new();
        for &member in self.members {
            proven.push((self.boundary(member).clone(), self.propagation.nodes[member].passed.clone()));
        }

        let solution = self.search();

        for (&member, (boundary, passed)) in self.members.iter().zip(proven) {
            *self.boundary(member) = boundary;
            self.propagation.nodes[member].passed = passed;
        }
        let Some(findings) = solution else { return };
        for (&member, found) in self.members.iter().zip(findings) {
            self.propagation.publish(member, found);
        }
        for &member in self.members {
            self.propagation.update_parameters(member);
        }
    }

    /// Where the range engine reads what is known of a member, or guessed.
    fn boundary(&mut self, member: usize) -> &mut Boundary {
        let symbol = self.propagation.function(member).symbol;
        &mut self.propagation.session.summaries.of_mut(symbol).ranges
    }

    /// What the members pass and return under an inductive guess.
    fn search(&mut self) -> Option<Vec<Findings>> {
        self.make_first_guess();
        // A range moves on by one member with each guess, down as an argument and back up as a result.
        let delay = 2 * (self.members.len() - 1);
        for attempt in 0..limits::CYCLE_GUESSES + delay {
            if self.members.iter().all(|&member| says_nothing(self.boundary(member))) {
                return None;
            }
            *self.budget = self.budget.checked_sub(self.size)?;

            let mut findings = Vec::new();
            for &member in self.members {
                let found = self.propagation.examine_now(member);
                self.propagation.nodes[member].passed.clone_from(&found.passed);
                findings.push(found);
            }

            let growth = match attempt.saturating_sub(delay) {
                ..limits::UNWIDENED_GUESSES => Growth::Union,
                limits::UNWIDENED_GUESSES => Growth::ToThreshold,
                _ => Growth::Widening,
            };
            let mut is_inductive = true;
            for (&member, found) in self.members.iter().zip(&findings) {
                is_inductive &= !self.grow_guess(member, found.result.as_ref(), growth);
            }
            if is_inductive {
                return Some(findings);
            }
        }
        None
    }

    fn make_first_guess(&mut self) {
        let wanted = self.propagation.wanted;
        for &member in self.members {
            let func = self.propagation.function(member);
            let passed =
                self.propagation.calls[member].iter().map(|&call| nothing_passed(func, call, wanted)).collect();
            self.propagation.nodes[member].passed = passed;
        }

        for &member in self.members {
            let func = self.propagation.function(member);
            let mut guess = Boundary { result: None, parameters: self.received(member) };
            if wanted[func.symbol.index()].result {
                guess.result = Some(Box::new(Range::empty(func.signature.result_type())));
            }
            *self.boundary(member) = guess;
        }
    }

    /// What all calls pass to a member. A call without a prototype may pass what it has no parameter for.
    fn received(&self, member: usize) -> ArgumentRanges {
        let func = self.propagation.function(member);
        let parameters = func.parameters(func.entry());
        let mut received = self.propagation.unite_arguments(member);
        received.retain(|(number, range)| parameters.get(*number).is_some_and(|&it| range.suits(func.ty(it))));
        received
    }

    /// Makes room for what the member was found to receive and to return. False if there was room already.
    fn grow_guess(&mut self, member: usize, returned: Option<&Range>, growth: Growth) -> bool {
        let old = self.boundary(member).clone();
        let received = self.received(member);
        let func = self.propagation.function(member);

        let mut new = Boundary::default();
        if let (Some(guess), Some(found)) = (&old.result, returned) {
            new.result = grown(func, func.signature.result_type(), guess, found, growth).map(Box::new);
        }
        for (number, guess) in &old.parameters {
            let Some((_, found)) = received.iter().find(|(own_number, _)| own_number == number) else { continue };
            let ty = func.ty(func.parameters(func.entry())[*number]);
            if let Some(range) = grown(func, ty, guess, found, growth) {
                new.parameters.push((*number, range));
            }
        }

        let has_grown = new.result != old.result || new.parameters != old.parameters;
        *self.boundary(member) = new;
        has_grown
    }
}

fn says_nothing(boundary: &Boundary) -> bool {
    boundary.result.is_none() && boundary.parameters.is_empty()
}

/// A range that holds both the guess and what was found. None if it would hold everything.
fn grown(func: &Function, ty: Type, guess: &Range, found: &Range, growth: Growth) -> Option<Range> {
    if found.is_subset(guess) {
        return Some(*guess);
    }

    let both = guess.union(found);
    let wider = match growth {
        _ if guess.is_empty() => both,
        Growth::Union => both,
        Growth::ToThreshold => up_to_threshold(func, ty, guess, &both).unwrap_or_else(|| guess.widened(&both, ty)),
        Growth::Widening => guess.widened(&both, ty),
    };
    let wider = wider.union(&both);
    if wider.is_full() { None } else { Some(wider) }
}

/// None unless the numbers are rising toward some constant.
fn up_to_threshold(func: &Function, ty: Type, guess: &Range, both: &Range) -> Option<Range> {
    if !ty.is_int() || !both.is_non_negative() {
        return None;
    }
    let (low, high) = both.signed_bounds()?;
    if guess.signed_bounds()?.1 == high {
        return None;
    }

    let comparisons = func.all_instructions().filter(|&value| func.op(value).is_int_comparison());
    let compared = comparisons.flat_map(|test| func.operands(test)).filter(|&operand| func.ty(operand) == ty);
    let threshold = compared.filter_map(|operand| func.as_i64(operand)).filter(|&number| number >= high).min()?;
    Some(Range::unsigned(ty, low as u128, threshold as u128))
}
