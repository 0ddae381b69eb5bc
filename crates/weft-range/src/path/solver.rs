//! Building a path step by step, and asking about its end.

use super::overlay::{Learned, Overlay};
use super::steps::{Arrival, KnownConstant, Path};
use crate::domain::Range;
use crate::infer::{Comparison, View};
use crate::inputs::Inputs;
use crate::limits;
use crate::ranges::Ranges;
use crate::relations::compare;
use weft_ir::{Block, Edge, Op, Value};

/// How far a question goes if constants and repeated tests do not settle it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// No further. No engine is built.
    Direct,
    /// On to the ranges. For [`PathSolver::outcome`] and [`PathSolver::compare_with`], only if two values are compared,
    /// and one of them has been compared with some value on the way.
    Related,
    /// On to the ranges. For [`PathSolver::outcome`], only if they look likely to tell.
    Screened,
    /// On to the ranges.
    Full,
}

/// What a path does to the terminator at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No execution takes the path.
    Impossible,
    Takes(Edge),
    /// A path that begins earlier might tell.
    Unknown,
    /// None would: the test is of what a call on the path returned.
    Unknowable,
}

/// Counts of the answers of [`PathSolver::outcome`], and of those that [`PathSolver::compare_with`] seeks from ranges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub questions: u64,
    pub settled_directly: u64,
    pub decided_by_ranges: u64,
    pub refuted_by_ranges: u64,
    /// The ranges were asked in vain.
    pub missed_by_ranges: u64,
}

/// What exists only once a question has needed ranges.
struct SecondStage<'a> {
    ranges: Ranges<'a>,
    learned: Learned,
}

/// One solver serves any number of paths. Making one costs nothing.
pub struct PathSolver<'a> {
    inputs: Inputs<'a>,
    path: Path<'a>,
    second_stage: Option<Box<SecondStage<'a>>>,
    /// Questions are about the top of the last block, and not its end.
    stands_at_top: bool,
    tally: Tally,
}

impl<'a> PathSolver<'a> {
    /// `may_write` tells whether its first argument, an instruction, may change what the second, a load, reads.
    pub fn new(inputs: Inputs<'a>, may_write: &'a dyn Fn(Value, Value) -> bool) -> Self {
        let path = Path::new(&inputs, may_write);
        PathSolver { inputs, path, second_stage: None, stands_at_top: false, tally: Tally::default() }
    }

    /// Starts a new path with a block, and all that holds on every way there.
    #[inline]
    pub fn begin(&mut self, block: Block) {
        self.path.begin(block);
        self.stands_at_top = false;
        if let Some(stage) = &mut self.second_stage {
            stage.learned.begin_path();
        }
    }

    /// Goes along an edge of the last block, to the end of its target.
    #[inline]
    pub fn extend(&mut self, edge: Edge) {
        let func = self.path.func;
        debug_assert_eq!(func.source(edge), self.path.last_block(), "a path goes on from its last block");
        self.path.push(func.target(edge), Arrival::Along(edge));
        self.stands_at_top = false;
    }

    /// Goes by any route to the end of a block that the last one strictly dominates.
    #[inline]
    pub fn leap(&mut self, block: Block) {
        self.path.push(block, Arrival::Leap { from: self.path.last_block() });
        self.stands_at_top = false;
    }

    /// Undoes the last [`Self::extend`] or [`Self::leap`].
    pub fn retreat(&mut self) {
        self.path.pop();
        self.stands_at_top = false;
        if let Some(stage) = &mut self.second_stage {
            stage.learned.truncate(self.path.length());
        }
    }

    /// Begins at the source of the first edge and goes along them all.
    pub fn follow(&mut self, edges: &[Edge]) {
        self.begin(self.path.func.source(edges[0]));
        for &edge in edges {
            self.extend(edge);
        }
    }

    /// Makes the path this one edge, and stops at the top of its target. The answers then hold for each use in that
    /// block, and not only once the block has run to its end.
    pub fn enter(&mut self, edge: Edge) {
        self.follow(&[edge]);
        self.stands_at_top = true;
    }

    /// Takes it for granted, until the last step is undone, that a value has these bits. Constants are folded from
    /// it; ranges do not see it.
    pub fn suppose(&mut self, value: Value, bits: u128) {
        let step = self.path.length();
        let term = self.path.resolve(value, step);
        self.path.constants.push(KnownConstant { term, bits, step });
    }

    /// False if no execution can take the path.
    pub fn is_feasible(&mut self, effort: Effort) -> bool {
        self.path.is_feasible() && (effort == Effort::Direct || self.overlay().is_feasible())
    }

    /// What the last block's terminator does. A path that is left unknown has not been checked for being feasible.
    pub fn outcome(&mut self, effort: Effort) -> Outcome {
        self.tally.questions += 1;
        let choice = self.path.last_choice();
        if let Some(edge) = choice.and_then(|choice| self.path.taken_edge(choice)) {
            self.tally.settled_directly += 1;
            return if self.path.is_feasible() { Outcome::Takes(edge) } else { Outcome::Impossible };
        }

        if effort != Effort::Full && choice.is_some_and(|choice| self.path.tests_own_call(choice)) {
            return Outcome::Unknowable;
        }
        let asks_ranges = match effort {
            Effort::Direct => false,
            Effort::Related => choice.is_some_and(|choice| self.path.extends_a_relation(choice)),
            Effort::Screened => choice.is_some_and(|choice| self.path.ranges_may_decide(choice)),
            Effort::Full => true,
        };
        if !asks_ranges {
            return Outcome::Unknown;
        }
        if !self.path.is_feasible() {
            self.tally.settled_directly += 1;
            return Outcome::Impossible;
        }
        self.outcome_by_ranges()
    }

    /// The same, left out of the [`Self::tally`].
    pub fn uncounted_outcome(&mut self, effort: Effort) -> Outcome {
        let tally = self.tally;
        let outcome = self.outcome(effort);
        self.tally = tally;
        outcome
    }

    fn outcome_by_ranges(&mut self) -> Outcome {
        let mut overlay = self.overlay();
        if !overlay.is_feasible() {
            self.tally.refuted_by_ranges += 1;
            Outcome::Impossible
        } else if let Some(edge) = overlay.taken_edge() {
            self.tally.decided_by_ranges += 1;
            Outcome::Takes(edge)
        } else {
            self.tally.missed_by_ranges += 1;
            Outcome::Unknown
        }
    }

    /// The only edge that the last block's terminator can take, by all means.
    pub fn taken_edge(&mut self) -> Option<Edge> {
        match self.outcome(Effort::Full) {
            Outcome::Takes(edge) => Some(edge),
            Outcome::Impossible | Outcome::Unknown | Outcome::Unknowable => None,
        }
    }

    /// Whether the last block's terminator may take this edge.
    pub fn is_possible(&mut self, edge: Edge) -> bool {
        self.overlay().is_possible(edge)
    }

    pub fn range(&mut self, value: Value) -> Range {
        let ty = self.path.func.ty(value);
        let mut overlay = self.overlay();
        let term = overlay.resolve(value);
        let range = overlay.range(term);
        overlay.transfers().store.get(range, ty)
    }

    /// The bits of the only value that it can have. The answer is kept, so a chain of instructions that is asked about
    /// in order folds to any length.
    pub fn constant(&mut self, value: Value, effort: Effort) -> Option<u128> {
        let step = self.path.length();
        let term = self.path.resolve(value, step);
        let bits = match self.path.constant(term, step, limits::FOLDING_DEPTH) {
            Some(bits) => bits,
            None if effort == Effort::Direct => return None,
            None => self.range(value).as_constant()?,
        };
        self.path.constants.push(KnownConstant { term, bits, step });
        Some(bits)
    }

    /// The answer that the comparison `op` of two values would give, by all means.
    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Option<bool> {
        let step = self.path.length();
        let left = self.path.resolve(left, step);
        let right = self.path.resolve(right, step);
        if op.is_int_comparison() {
            let asked = Comparison { op, left, right, truth: true };
            if let Some(truth) = self.path.relation_holds(asked, step, limits::FOLDING_DEPTH) {
                return Some(truth);
            }
        }
        compare(&mut self.overlay(), op, left, right)
    }

    /// The same with a choice of effort. The first stage also knows what was assumed of a comparison with a constant,
    /// and the outcome of the very same comparison of floats.
    pub fn compare_with(&mut self, effort: Effort, op: Op, left: Value, right: Value) -> Option<bool> {
        let step = self.path.length();
        let left = self.path.resolve(left, step);
        let right = self.path.resolve(right, step);
        let answer = self.path.comparison_holds(op, left, right);
        let asks_ranges = match effort {
            Effort::Direct => false,
            Effort::Related => self.path.relates_either(left, right, 0),
            Effort::Screened | Effort::Full => true,
        };
        if answer.is_some() || !asks_ranges {
            return answer;
        }

        let answer = compare(&mut self.overlay(), op, left, right);
        match answer {
            Some(_) => self.tally.decided_by_ranges += 1,
            None => self.tally.missed_by_ranges += 1,
        }
        answer
    }

    /// What a parameter or a load stands for, unless that has been redefined since; else the value itself.
    pub fn same_as(&mut self, value: Value) -> Value {
        let step = self.path.length();
        let term = self.path.resolve(value, step);
        if self.path.instance(term.value, step) == term { term.value } else { value }
    }

    /// The engine behind the solver, for questions about all paths.
    pub fn ranges(&mut self) -> &mut Ranges<'a> {
        &mut SecondStage::of(&mut self.second_stage, &self.inputs).ranges
    }

    /// Whether a question that needs ranges is spared a walk over the function.
    pub fn has_index(&self) -> bool {
        self.inputs.index.is_built()
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The work of the second stage so far, the engine's included, for a client's budget.
    pub fn range_steps(&self) -> u64 {
        self.second_stage.as_ref().map_or(0, |stage| stage.learned.work + stage.ranges.work().steps())
    }

    fn overlay(&mut self) -> Overlay<'_, 'a> {
        let stage = SecondStage::of(&mut self.second_stage, &self.inputs);
        let mut overlay = Overlay::new(&mut self.path, &mut stage.ranges.engine, &mut stage.learned);
        if self.stands_at_top {
            overlay.stand_at_top();
        }
        overlay
    }
}

impl<'a> SecondStage<'a> {
    fn of<'s>(stage: &'s mut Option<Box<Self>>, inputs: &Inputs<'a>) -> &'s mut Self {
        stage.get_or_insert_with(|| {
            Box::new(SecondStage { ranges: Ranges::with(inputs), learned: Learned::new(inputs.func) })
        })
    }
}
