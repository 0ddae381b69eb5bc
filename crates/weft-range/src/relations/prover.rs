//! Proves that a linear sum of values is at most zero.
//!
//! The goal's latest value is eliminated, in one of these ways, and what is left is the next goal: by a
//! comparison that is known to hold; by its definition, case by case; by each argument, for a block
//! parameter, and by induction if the block is a loop header; or by the bound of its range.
//!
//! The search is depth-first, and stops after [`limits::GOALS_PER_PROOF`] goals. Relations are never
//! closed under transitivity beforehand, which would be quadratic.

use super::definitions::Case;
use super::linear::{Atom, Linear};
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
    Pace(Term),
    Block(Block),
}

pub struct Prover<'v, 'a> {
    pub scope: Scope<'v, 'a>,
    /// Whether an unsigned comparison was of no use because the goal reads its values as signed.
    pub missed_unsigned: bool,
    assumptions: Vec<Linear>,
    /// Those before it are about another trip of a loop.
    first_assumption: usize,
    used: SmallVec<[Source; 8]>,
    fuel: u32,
}

impl<'v, 'a> Prover<'v, 'a> {
    pub fn new(view: &'v mut dyn ProofView<'a>) -> Self {
        let scope = Scope::new(view);
        Prover {
            scope,
            missed_unsigned: false,
            assumptions: Vec::new(),
            first_assumption: 0,
            used: SmallVec::new(),
            fuel: 0,
        }
    }

    pub fn proves(&mut self, goal: Option<Linear>) -> bool {
        let usual = if self.scope.view.looks_behind_joins() { limits::GOALS_PER_PROOF } else { limits::GOALS_ON_PATH };
        let fuel = (self.scope.view.engine().proof_credit / 2).clamp(limits::GOALS_WHEN_SPENT, usual);
        self.fuel = fuel;
        let proven = self.prove(goal);
        let (engine, spent) = (self.scope.view.engine(), fuel - self.fuel);
        engine.work.goals += u64::from(spent);
        engine.proof_credit = match proven {
            true if spent <= 1 => engine.proof_credit,
            true => engine.proof_credit.saturating_add(limits::GOALS_PER_SUCCESS),
            false => engine.proof_credit.saturating_sub(spent),
        };
        proven
    }

    fn prove(&mut self, goal: Option<Linear>) -> bool {
        let Some(goal) = goal.filter(|_| self.fuel > 0) else { return false };
        self.fuel -= 1;
        let mut verdict = None;
        let mut is_open = |scope: &mut Scope<'_, '_>, goal: &Linear| {
            let (low, high) = scope.bounds(goal);
            verdict = (high <= 0 || low > 0).then_some(high <= 0);
            verdict.is_none()
        };
        let mut goal = if is_open(&mut self.scope, &goal) { self.scope.expand(goal, is_open) } else { goal };
        if let Some(verdict) = verdict {
            return verdict;
        }
        goal.tighten();
        let Some((atom, coefficient)) = goal.atoms().max_by_key(|(atom, _)| self.scope.time(atom.term)) else {
            return false;
        };
        self.fuel > 0 && self.eliminate(&goal, atom, coefficient > 0)
    }

    fn eliminate(&mut self, goal: &Linear, atom: Atom, upper: bool) -> bool {
        self.by_facts(goal, atom) || self.by_definition(goal, atom, upper) || self.by_bound(goal, atom, upper)
    }

    fn using(&mut self, source: Source, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.fuel == 0 || self.used.contains(&source) {
            return false;
        }
        self.used.push(source);
        let proven = attempt(self);
        self.used.pop();
        proven
    }

    fn expanded(&mut self, fact: Linear) -> Linear {
        let mut fact = self.scope.expand(fact, |_, _| true);
        fact.tighten();
        fact
    }

    /// Tries the facts that leave the fewest values first.
    fn by_facts(&mut self, goal: &Linear, atom: Atom) -> bool {
        let mut options = SmallVec::<[(Linear, Source); 4]>::new();
        for (index, fact) in self.assumptions.iter().enumerate().skip(self.first_assumption) {
            options.extend(goal.reduced(atom, fact).map(|rest| (rest, Source::Assumption(index))));
        }
        for known in self.scope.comparisons(atom.term) {
            let source = Source::Comparison(known);
            if self.may_involve(known, atom.term)
                && !self.used.contains(&source)
                && options.iter().all(|option| option.1 != source)
            {
                options.extend(self.after_comparison(goal, atom, known).map(|rest| (rest, source)));
            }
        }
        options.sort_by_key(|(rest, _)| rest.atoms().len());
        options.iter().any(|&(rest, source)| self.using(source, |this| this.prove(Some(rest))))
    }

    /// A quick test that spares most comparisons their expansion.
    fn may_involve(&self, known: Comparison, term: Term) -> bool {
        [known.left, known.right].iter().any(|&side| side == term || self.scope.func.op(side.value).is_arithmetic())
    }

    /// What is left of the goal after using a comparison on the atom.
    fn after_comparison(&mut self, goal: &Linear, atom: Atom, known: Comparison) -> Option<Linear> {
        let along_goal = |sum: Linear| sum.times(sum.coefficient(atom).signum() * goal.coefficient(atom).signum());
        match self.scope.claim(known, atom.signed)? {
            Claim::AtMostZero(fact) => {
                let fact = self.expanded(fact);
                self.missed_unsigned |= fact.coefficient(Atom { signed: false, ..atom }) != 0;
                goal.reduced(atom, &fact)
            }
            Claim::Zero(sum) => goal.reduced(atom, &along_goal(self.scope.expand(sum, |_, _| true))?),
            // A sum that is not zero is below zero as soon as it is at most zero.
            Claim::NonZero(sum) => {
                let sum = along_goal(self.scope.expand(sum, |_, _| true))?;
                goal.minus(&sum).filter(|rest| rest.as_number() == Some(1)).map(|_| sum)
            }
        }
    }

    fn by_bound(&mut self, goal: &Linear, atom: Atom, upper: bool) -> bool {
        let ((low, high), (least, greatest)) = (self.scope.atom_bounds(atom), self.scope.limits(atom));
        let (bound, is_vast) = if upper { (high, high == greatest) } else { (low, low == least && atom.signed) };
        let hopeless = goal.atoms().len() == 1 || is_vast && greatest > i128::from(u16::MAX);
        !hopeless && self.prove(goal.substituted(atom, &Linear::number(bound)))
    }

    fn by_definition(&mut self, goal: &Linear, atom: Atom, upper: bool) -> bool {
        if self.scope.func.op(atom.term.value) == Op::Param {
            return self.scope.view.looks_behind_joins() && self.by_arguments(goal, atom, upper);
        }
        self.using(Source::Definition(atom.term), |this| match this.scope.cases(atom) {
            Some(cases) => cases.into_iter().all(|case| this.in_case(goal, atom, case)),
            None => this.if_unwrapped(goal, atom, upper),
        })
    }

    fn in_case(&mut self, goal: &Linear, atom: Atom, case: Case) -> bool {
        let (mark, denial) = (self.assumptions.len(), case.guard.as_ref().and_then(Linear::denied));
        if case.guard.as_ref().is_some_and(|guard| self.scope.bounds(guard).0 > 0) {
            return true;
        }
        let mut options = SmallVec::<[Linear; 2]>::new();
        options.extend(case.value.and_then(|value| goal.substituted(atom, &value)));
        options.extend(case.facts.iter().filter_map(|fact| goal.reduced(atom, fact)));
        if let Some(guard) = case.guard {
            let guard = self.expanded(guard);
            self.assumptions.push(guard);
        }
        let proven = options.into_iter().any(|rest| self.prove(Some(rest)));
        self.assumptions.truncate(mark);
        proven || self.prove(denial)
    }

    /// A sum that cannot wrap downward is at least its wrapped value, and the other way around.
    fn if_unwrapped(&mut self, goal: &Linear, atom: Atom, upper: bool) -> bool {
        let Some(sum) = self.scope.congruent(atom.term, atom.signed) else { return false };
        let (least, greatest) = self.scope.limits(atom);
        let condition = if upper { Linear::number(least).minus(&sum) } else { Some(sum.offset(-greatest)) };
        self.prove(condition) && self.prove(goal.substituted(atom, &sum))
    }

    fn by_arguments(&mut self, goal: &Linear, atom: Atom, upper: bool) -> bool {
        let (func, engine) = (self.scope.func, self.scope.view.engine());
        let block = engine.home(atom.term.value);
        let is_cyclic = engine.index.is_cyclic(block);
        let is_earlier = |(atom, _): (Atom, i64)| engine.is_visible(atom.term.value, block);
        if !(1..=limits::SPLIT_EDGES).contains(&func.incoming(block).len())
            || !goal.atoms().all(is_earlier)
            || is_cyclic && engine.back_edges(block).is_none()
        {
            return false;
        }
        let (entering, returning) = (engine.edges_into(block, false), engine.edges_into(block, true));
        // For one value alone, its range is already the union over the edges.
        let by_edges = |this: &mut Self| {
            goal.atoms().len() > 1
                && entering.iter().all(|&edge| this.is_ruled_out(atom, edge) || this.along(goal, edge))
                && returning.iter().all(|&edge| this.by_induction(goal, edge))
        };
        let by_pace = |this: &mut Self| {
            let rest = this.scope.paced(atom, upper).and_then(|fact| goal.reduced(atom, &fact));
            this.prove(rest)
        };
        self.using(Source::Block(block), by_edges) || is_cyclic && self.using(Source::Pace(atom.term), by_pace)
    }

    /// Whether the parameter of an acyclic block is known to be none of what the edge passes.
    fn is_ruled_out(&mut self, parameter: Atom, edge: Edge) -> bool {
        let (func, range) = (self.scope.func, self.scope.range_id(parameter.term));
        let engine = self.scope.view.engine();
        let passed = engine.range_at(func.argument_for(edge, parameter.term.value), engine.index.on(edge));
        !engine.index.is_cyclic(func.target(edge))
            && engine.transfers.store.intersection(range, passed) == RangeId::EMPTY
    }

    /// Proves the goal for the edge's arguments in place of its target's parameters.
    fn along(&mut self, goal: &Linear, edge: Edge) -> bool {
        let func = self.scope.func;
        let exit = self.scope.enter(edge);
        let passed = goal.atoms().try_fold(Linear::number(goal.constant), |sum, (atom, coefficient)| {
            let value = atom.term.value;
            let is_passed = func.op(value) == Op::Param && func.block_of(value) == Some(func.target(edge));
            let number = if is_passed {
                self.scope.read(func.argument_for(edge, value).into(), atom.signed)?
            } else {
                Linear::of(atom)
            };
            sum.plus(coefficient, &number)
        });
        let proven = self.prove(passed);
        self.scope.leave(exit);
        proven
    }

    /// Proves the goal for the next trip, given only that it holds for this one.
    fn by_induction(&mut self, goal: &Linear, edge: Edge) -> bool {
        let first = std::mem::replace(&mut self.first_assumption, self.assumptions.len());
        // The comparisons used so far were about another trip, and may be needed again.
        let used = self.used.clone();
        self.used.retain(|source| matches!(source, Source::Block(_)));
        self.assumptions.push(*goal);
        let proven = self.along(goal, edge);
        self.assumptions.pop();
        (self.first_assumption, self.used) = (first, used);
        proven
    }
}
