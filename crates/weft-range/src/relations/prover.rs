//! Proves that a linear sum of values is at most zero.
//!
//! ```text
//! known:  i < n   and   k = i / 2   with i >= 0
//! goal:   k - n + 1 <= 0        that is, k < n
//!         i - 2n + 1 <= 0       k is eliminated by its definition, 2k <= i
//!         -n <= 0               i is eliminated by the comparison, and the range of n decides the rest
//! ```
//!
//! The goal's latest value is eliminated, as in Fourier-Motzkin elimination, and what is left is the next goal. The
//! ways to do so are tried in this order: by a comparison that is known to hold; by the value's definition, case by
//! case; for a block parameter, by each argument, with induction if the block is a loop header; and by the bound of its
//! range.
//!
//! The search is depth-first and on demand, like that of ABCD (Bodik, Gupta and Sarkar, 2000), and stops after
//! [`limits::GOALS_PER_PROOF`] goals. Relations are never closed under transitivity beforehand, which would be
//! quadratic.

use super::cases::{Case, CounterBound};
use super::linear::{Atom, Bound, Linear, Reading};
use super::scope::{Claim, ProofView, Scope};
use crate::domain::RangeId;
use crate::infer::{Comparison, Term};
use crate::limits;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op};

/// Where a fact came from. None is used twice on the way to one goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Comparison(Comparison),
    Assumption(usize),
    Definition(Term),
    Counter(Term),
    Arguments(Block),
}

/// What is left of a goal after one fact has been used.
#[derive(Clone, Copy)]
struct Reduction {
    rest: Linear,
    /// What must be proven too, because the fact holds only then.
    premise: Option<Linear>,
    source: Source,
}

pub struct Prover<'v, 'a> {
    pub scope: Scope<'v, 'a>,
    /// Whether an unsigned comparison was of no use because the goal reads its values as signed.
    pub missed_unsigned: bool,
    /// The guards of the cases that the proof is in, and its induction hypotheses.
    assumptions: Vec<Linear>,
    /// Those before it are about another iteration of a loop.
    first_assumption: usize,
    used: SmallVec<[Source; 8]>,
    /// How many more goals may be tried.
    fuel: u32,
}

impl<'v, 'a> Prover<'v, 'a> {
    pub fn new(view: &'v mut dyn ProofView<'a>) -> Self {
        Prover {
            scope: Scope::new(view),
            missed_unsigned: false,
            assumptions: Vec::new(),
            first_assumption: 0,
            used: SmallVec::new(),
            fuel: 0,
        }
    }

    /// One whole proof. A failure draws on the function's credit, and a success that took some work adds to it.
    pub fn proves(&mut self, goal: Option<Linear>) -> bool {
        let usual = if self.scope.view.looks_behind_joins() { limits::GOALS_PER_PROOF } else { limits::GOALS_ON_PATH };
        let granted = (self.scope.view.engine().proof_credit / 2).clamp(limits::GOALS_WHEN_SPENT, usual);
        self.fuel = granted;
        let is_proven = self.prove(goal);

        let spent = granted - self.fuel;
        let engine = self.scope.view.engine();
        engine.work.goals += u64::from(spent);
        if !is_proven {
            engine.proof_credit = engine.proof_credit.saturating_sub(spent);
        } else if spent > 1 {
            engine.proof_credit = engine.proof_credit.saturating_add(limits::GOALS_PER_SUCCESS);
        }
        is_proven
    }

    /// A goal that could not even be written down is not proven.
    fn prove(&mut self, goal: Option<Linear>) -> bool {
        let Some(mut goal) = goal.filter(|_| self.fuel > 0) else { return false };
        self.fuel -= 1;

        // The ranges may decide it, as it is or at any stage of its expansion.
        let mut verdict = by_ranges(&mut self.scope, &goal);
        if verdict.is_none() {
            goal = self.scope.expand_while(goal, |scope, expanded| {
                verdict = by_ranges(scope, expanded);
                verdict.is_none()
            });
        }
        if let Some(verdict) = verdict {
            return verdict;
        }

        goal.tighten();
        let Some(atom) = self.scope.latest(goal.atoms().map(|(atom, _)| atom)) else { return false };
        let bound = if goal.coefficient(atom) > 0 { Bound::Upper } else { Bound::Lower };
        self.fuel > 0
            && (self.by_facts(&goal, atom)
                || self.by_definition(&goal, atom, bound)
                || self.by_bound(&goal, atom, bound))
    }

    /// Makes an attempt that uses the source, unless that has been used on the way here.
    fn using(&mut self, source: Source, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.fuel == 0 || self.used.contains(&source) {
            return false;
        }
        self.used.push(source);
        let is_proven = attempt(self);
        self.used.pop();
        is_proven
    }

    fn normalized(&mut self, fact: Linear) -> Linear {
        let mut fact = self.scope.expand(fact);
        fact.tighten();
        fact
    }

    /// Tries the facts that leave the fewest values first.
    fn by_facts(&mut self, goal: &Linear, atom: Atom) -> bool {
        let mut reductions = SmallVec::<[Reduction; 4]>::new();
        for (index, fact) in self.assumptions.iter().enumerate().skip(self.first_assumption) {
            if let Some(rest) = goal.reduced(atom, fact) {
                reductions.push(Reduction { rest, premise: None, source: Source::Assumption(index) });
            }
        }
        for known in self.scope.comparisons(atom.term) {
            let source = Source::Comparison(known);
            let is_new = !self.used.contains(&source) && reductions.iter().all(|earlier| earlier.source != source);
            if is_new
                && self.may_involve(known, atom.term)
                && let Some(reduction) = self.reduced_by_comparison(goal, atom, known)
            {
                reductions.push(reduction);
            }
        }

        reductions.sort_by_key(|reduction| reduction.rest.atoms().len());
        reductions.iter().any(|reduction| self.using(reduction.source, |this| this.finish(reduction)))
    }

    fn finish(&mut self, reduction: &Reduction) -> bool {
        self.prove(Some(reduction.rest)) && (reduction.premise.is_none() || self.prove(reduction.premise))
    }

    /// A quick test that spares most comparisons their expansion.
    fn may_involve(&self, known: Comparison, term: Term) -> bool {
        [known.left, known.right].iter().any(|&side| side == term || self.scope.func.op(side.value).is_arithmetic())
    }

    fn reduced_by_comparison(&mut self, goal: &Linear, atom: Atom, known: Comparison) -> Option<Reduction> {
        // An equation or its denial holds with either sign, so it takes the one that can cancel the atom.
        let aligned = |sum: Linear| sum.times(sum.coefficient(atom).signum() * goal.coefficient(atom).signum());
        let mut premise = None;
        let rest = match self.scope.claim(known, atom.reading)? {
            Claim::AtMostZero(fact) => {
                let fact = self.normalized(fact);
                self.missed_unsigned |= fact.coefficient(Atom { reading: Reading::Unsigned, ..atom }) != 0;
                goal.reduced(atom, &fact)
            }
            Claim::Zero(sum) => goal.reduced(atom, &aligned(self.scope.expand(sum))?),
            // A sum that is not zero is below zero as soon as it is at most zero.
            Claim::NonZero(sum) => {
                let sum = aligned(self.scope.expand(sum))?;
                if goal.minus(&sum)?.as_number() == Some(1) {
                    Some(sum)
                } else if self.is_loop_carried(atom.term) {
                    // A counter that runs until it equals its bound stays on one side of it, which induction shows.
                    premise = Some(sum);
                    goal.reduced(atom, &sum.offset(1))
                } else {
                    None
                }
            }
        };
        Some(Reduction { rest: rest?, premise, source: Source::Comparison(known) })
    }

    /// Whether induction can be tried on the term.
    fn is_loop_carried(&mut self, term: Term) -> bool {
        if self.scope.func.op(term.value) != Op::Param || !self.scope.view.looks_behind_joins() {
            return false;
        }
        let engine = self.scope.view.engine();
        engine.index.is_cyclic(engine.home(term.value))
    }

    /// Puts the worst value of the atom's range in its place.
    fn by_bound(&mut self, goal: &Linear, atom: Atom, bound: Bound) -> bool {
        let own = self.scope.atom_bounds(atom);
        let of_type = self.scope.type_bounds(atom);
        let (worst, is_unbounded) = match bound {
            Bound::Upper => (own.high, own.high == of_type.high),
            Bound::Lower => (own.low, own.low == of_type.low && atom.reading == Reading::Signed),
        };

        // The bound of a narrow type may be of use, but not that of a wide one.
        let is_hopeless = goal.atoms().len() == 1 || (is_unbounded && of_type.high > i128::from(u16::MAX));
        !is_hopeless && self.prove(goal.substituted(atom, &Linear::number(worst)))
    }

    fn by_definition(&mut self, goal: &Linear, atom: Atom, bound: Bound) -> bool {
        if self.scope.func.op(atom.term.value) == Op::Param {
            return self.scope.view.looks_behind_joins() && self.by_arguments(goal, atom, bound);
        }
        self.using(Source::Definition(atom.term), |this| match this.scope.cases(atom) {
            Some(cases) => cases.into_iter().all(|case| this.holds_in_case(goal, atom, case)),
            None => this.by_unwrapped_sum(goal, atom, bound),
        })
    }

    /// Proves the goal under the case's guard, or else that the case does not arise.
    fn holds_in_case(&mut self, goal: &Linear, atom: Atom, case: Case) -> bool {
        if case.guard.as_ref().is_some_and(|guard| self.scope.bounds(guard).low > 0) {
            return true;
        }
        let mut rests = SmallVec::<[Linear; 2]>::new();
        rests.extend(case.value.and_then(|value| goal.substituted(atom, &value)));
        rests.extend(case.facts.iter().filter_map(|fact| goal.reduced(atom, fact)));

        let outer_assumptions = self.assumptions.len();
        if let Some(guard) = case.guard {
            let guard = self.normalized(guard);
            self.assumptions.push(guard);
        }
        let is_proven = rests.into_iter().any(|rest| self.prove(Some(rest)));
        self.assumptions.truncate(outer_assumptions);

        is_proven || self.prove(case.guard.as_ref().and_then(Linear::denied))
    }

    /// A sum that cannot wrap downward is at least its wrapped value, and the other way around.
    fn by_unwrapped_sum(&mut self, goal: &Linear, atom: Atom, bound: Bound) -> bool {
        let Some(sum) = self.scope.congruent(atom.term, atom.reading) else { return false };
        let of_type = self.scope.type_bounds(atom);
        let does_not_wrap = match bound {
            Bound::Upper => Linear::number(of_type.low).minus(&sum),
            Bound::Lower => Some(sum.offset(-of_type.high)),
        };
        self.prove(does_not_wrap) && self.prove(goal.substituted(atom, &sum))
    }

    /// For a block parameter.
    fn by_arguments(&mut self, goal: &Linear, atom: Atom, bound: Bound) -> bool {
        let func = self.scope.func;
        let engine = self.scope.view.engine();
        let block = engine.home(atom.term.value);
        let is_cyclic = engine.index.is_cyclic(block);
        let has_few_edges = (1..=limits::SPLIT_EDGES).contains(&func.incoming(block).len());
        if !has_few_edges
            || !goal.atoms().all(|(atom, _)| engine.is_visible(atom.term.value, block))
            || (is_cyclic && engine.back_edges(block).is_none())
        {
            return false;
        }

        // For one value alone, its range is already the union over the edges.
        let is_relation = goal.atoms().len() > 1;
        if is_relation && self.using(Source::Arguments(block), |this| this.holds_on_every_edge(goal, atom, block)) {
            return true;
        }
        is_cyclic
            && self.using(Source::Counter(atom.term), |this| match this.scope.bound_by_counter(atom, bound) {
                Some(CounterBound::Known(fact)) => this.prove(goal.reduced(atom, &fact)),
                Some(CounterBound::Conjectured(claim)) => this.by_conjecture(goal, atom, claim, block),
                None => false,
            })
    }

    /// Proves a claim about the parameters of a loop header, if that is enough for the goal.
    fn by_conjecture(&mut self, goal: &Linear, atom: Atom, claim: Linear, header: Block) -> bool {
        let claim = self.normalized(claim);
        if self.prove(goal.reduced(atom, &claim)) {
            return self.using(Source::Arguments(header), |this| this.holds_on_every_edge(&claim, atom, header));
        }

        // An index that was noted in an earlier iteration is strictly behind the counter, except in the first iteration.
        // For that one, the goal itself is proven.
        let strict = claim.offset(1);
        let engine = self.scope.view.engine();
        let entering = engine.edges_into(header, false);
        let returning = engine.edges_into(header, true);
        self.prove(goal.reduced(atom, &strict))
            && self.using(Source::Arguments(header), |this| {
                entering.iter().all(|&edge| this.holds_on_edge(goal, edge) && this.holds_on_edge(&claim, edge))
                    && returning.iter().all(|&edge| this.holds_by_induction(&strict, &claim, edge))
            })
    }

    fn holds_on_every_edge(&mut self, goal: &Linear, parameter: Atom, block: Block) -> bool {
        let engine = self.scope.view.engine();
        let entering = engine.edges_into(block, false);
        let returning = engine.edges_into(block, true);
        entering.iter().all(|&edge| self.is_ruled_out(parameter, edge) || self.holds_on_edge(goal, edge))
            && returning.iter().all(|&edge| self.holds_by_induction(goal, goal, edge))
    }

    /// Whether the parameter of an acyclic block is known to be none of what the edge passes.
    fn is_ruled_out(&mut self, parameter: Atom, edge: Edge) -> bool {
        let func = self.scope.func;
        let range = self.scope.range_id(parameter.term);
        let engine = self.scope.view.engine();
        let passed = engine.range_at(func.argument_for(edge, parameter.term.value), engine.index.on(edge));
        !engine.index.is_cyclic(func.target(edge))
            && engine.transfers.store.intersection(range, passed) == RangeId::EMPTY
    }

    fn holds_on_edge(&mut self, goal: &Linear, edge: Edge) -> bool {
        let entered = self.scope.enter(edge);
        let goal = self.with_arguments(goal, edge);
        let is_proven = self.prove(goal);
        self.scope.leave(entered);
        is_proven
    }

    /// The goal, with the edge's arguments in place of its target's parameters.
    fn with_arguments(&mut self, goal: &Linear, edge: Edge) -> Option<Linear> {
        let func = self.scope.func;
        let mut sum = Linear::number(goal.constant);
        for (atom, coefficient) in goal.atoms() {
            let value = atom.term.value;
            let number = if func.op(value) == Op::Param && func.block_of(value) == Some(func.target(edge)) {
                self.scope.read(func.argument_for(edge, value).into(), atom.reading)?
            } else {
                Linear::of(atom)
            };
            sum = sum.plus(coefficient, &number)?;
        }
        Some(sum)
    }

    /// Proves the goal for the next iteration, given only that the hypothesis holds for this one.
    fn holds_by_induction(&mut self, goal: &Linear, hypothesis: &Linear, back_edge: Edge) -> bool {
        let outer_first = std::mem::replace(&mut self.first_assumption, self.assumptions.len());
        // The comparisons used so far were about another iteration, and may be needed again.
        let outer_used = self.used.clone();
        self.used.retain(|source| matches!(source, Source::Arguments(_)));

        self.assumptions.push(*hypothesis);
        let is_proven = self.holds_on_edge(goal, back_edge);
        self.assumptions.pop();

        self.first_assumption = outer_first;
        self.used = outer_used;
        is_proven
    }
}

/// Whether the goal holds, if the ranges of its values settle that.
fn by_ranges(scope: &mut Scope<'_, '_>, goal: &Linear) -> Option<bool> {
    let bounds = scope.bounds(goal);
    if bounds.high <= 0 {
        Some(true)
    } else if bounds.low > 0 {
        Some(false)
    } else {
        None
    }
}
