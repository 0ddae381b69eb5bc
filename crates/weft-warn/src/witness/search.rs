//! The depth-first search itself. Paths never go round a loop: one that is passed by is entered for no trips, or with
//! its variables at whatever values they can have.

use rustc_hash::FxHashSet;
use weft_ir::{Attributes, Block, Class, Edge, Loc, Loop, Op, Value};
use weft_range::Effort;

use super::clues::{Clues, Correlation};
use super::region::{Goal, Region, Rigour, loop_headed_by};
use crate::affine::Affine;
use crate::limits;
use crate::source::{Source, unwidened};
use crate::study::Study;

/// The solver is left at the end of the path.
pub struct Witness {
    /// The forks, and the guards that have to do with them.
    edges: Vec<Edge>,
    /// The loop that is in its first trip, if that is why the fault is not mended yet.
    pub first_trip: Option<Loop>,
}

impl Witness {
    pub fn notes(&self, study: &Study<'_>) -> Vec<(Loc, String)> {
        let conditions = self.edges.iter().filter_map(|&edge| study.source.condition(edge));
        let mut notes: Vec<_> = conditions.map(|(place, text)| (place, format!("when {text} here"))).collect();
        notes.drain(..notes.len().saturating_sub(limits::REASONS));
        if let Some(header) = self.first_trip.map(|it| study.loops.header(it)) {
            notes.push((study.location(study.func.end_of(header)), "on the first trip through this loop".into()));
        }
        notes
    }
}

/// A fork or a guard on the path.
struct Turn {
    edge: Edge,
    is_fork: bool,
    /// None if the path leaves it no choice.
    clues: Option<Clues>,
    is_shown: bool,
}

struct Search<'s, 'a, 'g> {
    study: &'s mut Study<'a>,
    goal: &'s Goal<'g>,
    region: Region,
    turns: Vec<Turn>,
    /// What is written where the fault is mended, and so may record that it has been.
    written: Clues,
    /// The outermost loop between the start and the target in whose later trips the fault may be mended.
    first_trip: Option<Loop>,
    /// The loop with a mender that the path is taking at any trip.
    leapt_into: Option<Loop>,
}

pub fn find_witness(study: &mut Study<'_>, goal: &Goal<'_>) -> Option<Witness> {
    let region = Region::new(study, goal)?;
    let loops = study.loops;
    let around = std::iter::successors(loops.of(goal.target), |&it| loops.parent(it)).take(limits::DOMINATORS);
    let entered = around.take_while(|&it| !loops.contains(it, goal.start));
    let first_trip = entered.filter(|&it| goal.menders.iter().any(|&mender| loops.contains(it, mender))).last();
    study.spend(goal.menders.len())?;
    if !study.func.outgoing(goal.start).iter().any(|&edge| region.is_open(study, goal, edge)) {
        return None;
    }
    study.solver().begin(goal.start);
    let written = Clues::written_in(study.func, goal.menders.iter().copied());
    let mut search = Search { study, goal, region, turns: Vec::new(), written, first_trip, leapt_into: None };
    if !search.from(goal.start, 0)? {
        return None;
    }
    let edges = search.turns.iter().filter(|turn| turn.is_shown).map(|turn| turn.edge).collect();
    if search.study.may_run(goal.start) { Some(Witness { edges, first_trip }) } else { None }
}

/// A path to the target that enters a join by this edge.
pub fn find_arrival(study: &mut Study<'_>, way: Edge, target: Block, rigour: Rigour) -> Option<Witness> {
    let func = study.func;
    let join = func.target(way);
    let start = study.dominators.parent(join).filter(|_| !study.retreats(way))?;
    let mends = |edge: Edge| func.target(edge) == join && edge != way;
    let menders: Vec<Block> = func.incoming(join).iter().filter(|&&it| it != way).map(|&it| func.source(it)).collect();
    find_witness(study, &Goal { start, target, mends: &mends, menders: &menders, rigour })
}

impl Search<'_, '_, '_> {
    /// Whether the path can be completed from its last block; None when the allowance is spent.
    fn from(&mut self, block: Block, length: usize) -> Option<bool> {
        if block == self.goal.target {
            return Some(true);
        } else if length == limits::PATH_LENGTH || self.region.visit(block) > limits::VISITS {
            return Some(false);
        }
        let edges = self.study.func.outgoing(block);
        self.study.spend(limits::SOLVER_STEP + edges.len())?;
        let forced = if edges.len() > 1 { self.study.solver().taken_edge() } else { None };
        let toward_mender = |&edge: &Edge| self.region.leads_to_mender(self.study, self.goal, edge);
        let mending: Vec<Edge> =
            edges.iter().copied().filter(|_| edges.len() > 1).filter(toward_mender).take(2).collect();
        for &edge in edges {
            if forced.is_some_and(|forced| forced != edge) || !self.region.is_open(self.study, self.goal, edge) {
                continue;
            }
            let turns = self.turns.len();
            let is_fork = mending.iter().any(|&other| other != edge);
            if edges.len() == 1 || self.turn(edge, is_fork, forced.is_some()) {
                self.study.spend(limits::SOLVER_STEP + turns / limits::SOLVER_STEP)?;
                if self.along(edge, length)? {
                    return Some(true);
                }
            }
            self.turns.truncate(turns);
        }
        Some(false)
    }

    fn along(&mut self, edge: Edge, length: usize) -> Option<bool> {
        let study = &*self.study;
        let block = self.study.func.target(edge);
        let passed = loop_headed_by(study, block).filter(|&it| !study.loops.contains(it, self.goal.target));
        let can_leap = study.only_entrance(block).is_some();
        let Some(passed) = passed else { return self.step(edge, false, length) };
        let has_mender = self.goal.menders.iter().any(|&mender| study.loops.contains(passed, mender));
        self.study.spend(self.goal.menders.len())?;
        if !has_mender {
            return self.step(edge, can_leap, length);
        } else if self.goal.is_strict() || !self.has_unmended_trip(passed)? {
            // The fault would need a loop that makes no trip at all, and most loops make one.
            return Some(false);
        } else if self.step(edge, false, length)? {
            return Some(true);
        }
        let outer = self.leapt_into.replace(passed);
        let found = can_leap && self.step(edge, true, length)?;
        self.leapt_into = outer;
        Some(found)
    }

    fn step(&mut self, edge: Edge, leaps: bool, length: usize) -> Option<bool> {
        let block = self.study.func.target(edge);
        let solver = self.study.solver();
        if !leaps {
            solver.extend(edge);
        } else if solver.is_possible(edge) {
            solver.leap(block);
        } else {
            return Some(false);
        }
        let is_possible = solver.is_feasible(Effort::Full);
        let found = is_possible && self.from(block, length + 1)?;
        if !found {
            self.study.solver().retreat();
        }
        Some(found)
    }

    fn has_unmended_trip(&mut self, passed: Loop) -> Option<bool> {
        let func = self.study.func;
        let loops = self.study.loops;
        let header = loops.header(passed);
        let mut seen = FxHashSet::default();
        let mut pending = vec![header];
        while let Some(block) = pending.pop() {
            self.study.spend(func.outgoing(block).len())?;
            for &edge in func.outgoing(block).iter().filter(|&&edge| !(self.goal.mends)(edge)) {
                let next = func.target(edge);
                if next == header {
                    return Some(true);
                } else if loops.contains(passed, next) && seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        Some(false)
    }

    /// Adds a branch's edge to the turns if it is one. False if that would leave the path in doubt.
    fn turn(&mut self, edge: Edge, is_fork: bool, is_forced: bool) -> bool {
        let func = self.study.func;
        let block = self.study.func.source(edge);
        let is_guard = self.region.is_guard(block);
        let ends_leap = self.leapt_into.is_some_and(|it| self.study.loops.contains(it, block));
        if !is_fork && !is_guard && !ends_leap {
            return true;
        } else if func.op(func.end_of(block)) == Op::IndirectJump || (is_fork && self.is_doubtful_fork(edge)) {
            return false;
        }
        // A choice that seemed free, earlier on the path, may be what has forced this one.
        let needs_cause = self.goal.is_strict() && !is_fork && self.turns.iter().any(|turn| turn.is_fork);
        let subject = func.operand(func.end_of(block), 0);
        let clues = if !is_forced || needs_cause { Some(Clues::new(self.study, subject)) } else { None };
        let Some(clues) = clues.filter(|clues| !is_forced || !clues.is_constant()) else {
            self.turns.push(Turn { edge, is_fork, clues: None, is_shown: is_fork });
            return true;
        };

        let mut to_any = Correlation::None;
        let mut to_forks = Correlation::None;
        for turn in &self.turns {
            let Some(earlier) = &turn.clues else { continue };
            let correlation = clues.correlation(earlier);
            to_any = to_any.max(correlation);
            if turn.is_fork {
                to_forks = to_forks.max(correlation);
            }
        }

        let first_fork = self.turns.iter().find(|turn| turn.is_fork).map(|turn| func.source(turn.edge));
        let chosen_since_fork = first_fork.is_some_and(|fork| {
            clues.latest_join > self.study.dominators.order_index(fork)
                || clues.correlation(&self.written) == Correlation::Close
        });

        let is_sure = if ends_leap && self.study.leaves_loop(edge) {
            self.counts_trips(block)
        } else if self.first_trip.is_some_and(|it| self.study.loops.contains(it, block)) && !is_fork {
            self.other_ways_leave(edge) && to_forks <= Correlation::Exact && !chosen_since_fork
        } else if is_fork {
            to_any < Correlation::Close && !chosen_since_fork && !(self.goal.is_strict() && first_fork.is_some())
        } else if first_fork.is_some() {
            !chosen_since_fork
                && (to_forks == Correlation::Exact || (to_forks == Correlation::None && !self.goal.is_strict()))
        } else {
            true
        };
        let is_shown = is_fork || to_forks == Correlation::Exact;
        self.turns.push(Turn { edge, is_fork, clues: Some(clues), is_shown });
        is_sure
    }

    /// Whether a branch in a loop's first trip can only end the loop, and not put the target off to a later trip.
    fn other_ways_leave(&self, edge: Edge) -> bool {
        let func = self.study.func;
        let loops = self.study.loops;
        let stays = |other: Edge| self.first_trip.is_some_and(|it| loops.contains(it, func.target(other)));
        func.outgoing(func.source(edge)).iter().all(|&other| other == edge || !stays(other))
    }

    /// Whether a block tests a value that moves by the same step on every trip, whatever else the trip does.
    fn counts_trips(&self, block: Block) -> bool {
        let func = self.study.func;
        let subject = func.operand(func.end_of(block), 0);
        let is_counter = |side: Value| {
            let counter = Affine::of(func, side).root;
            let header = func.block_of(counter).filter(|_| func.op(counter) == Op::Param);
            let mut back_edges = header.iter().flat_map(|&it| func.incoming(it)).filter(|&&it| self.study.retreats(it));
            let next = back_edges.next().map(|&edge| Affine::of(func, func.argument_for(edge, counter)));
            next.is_some_and(|next| next.root == counter && next.offset != 0) && back_edges.next().is_none()
        };
        func.op(subject).is_int_comparison() && func.operands(subject).any(is_counter)
    }

    /// Whether programs commonly rely on never getting past such an edge.
    fn is_doubtful_fork(&self, edge: Edge) -> bool {
        let source = self.study.source;
        let func = self.study.func;
        let original = source.func;
        let is_default =
            |subject: &Value| original.ty(*subject).bits() > 1 && original.outgoing(original.source(edge))[0] == edge;
        if let Some(subject) = source.subject(edge).filter(is_default) {
            let mention = source.outline.mention_of(unwidened(original, subject));
            return self.goal.is_strict() || mention.is_none_or(|mention| mention.is_enumeration);
        }
        if self.goal.is_strict() && (self.study.leaves_loop(edge) || is_made_by_macro(source, edge)) {
            // A search that finds nothing, or a case that a macro provides for wherever it is used.
            return true;
        }
        // An arm that ends by calling something like `fatal()`, and runs on into what follows.
        let arm = func.target(edge);
        let runs_on = |&[onward]: &[Edge; 1]| !source.outline.labels.contains(&func.target(onward));
        let is_known =
            |callee| source.symbols[callee].has(Attributes::LIBRARY) || self.study.endings.is_seen_to_return(callee);
        let last_effect = func.instructions_backward(arm).find(|&value| func.op(value).class() == Class::Effect);
        func.incoming(arm).len() == 1
            && arm != self.goal.target
            && func.outgoing(arm).try_into().is_ok_and(runs_on)
            && last_effect.is_some_and(|call| func.op(call) == Op::Call && !func.callee(call).is_some_and(is_known))
    }
}

/// The test may be nothing but a macro's argument, so the ends of its arms are looked at too.
fn is_made_by_macro(source: Source<'_>, edge: Edge) -> bool {
    let func = source.func;
    let Some(subject) = source.subject(edge) else { return false };
    let ends = func.outgoing(func.source(edge)).iter().take(2).map(|&arm| func.end_of(func.target(arm)));
    ends.chain([subject]).any(|value| source.map.is_from_macro(source.location(value)))
}
