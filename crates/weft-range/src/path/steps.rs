//! The steps of a path, what each value stands for along it, and the reading of its edges as assumptions.

use super::assumption::{Assumption, Test};
use crate::domain::{Interval, Side};
use crate::infer::{Comparison, Term};
use crate::inputs::Inputs;
use crate::limits;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Dominators, Edge, Function, Op, Symbols, Type, Value};

/// How a path came to a block.
#[derive(Clone, Copy)]
pub enum Arrival {
    /// It begins here.
    Start,
    Along(Edge),
    /// By any route from a dominator. The step also runs the dominators in between.
    Leap {
        from: Block,
    },
}

#[derive(Clone, Copy)]
pub struct Step {
    pub block: Block,
    pub arrival: Arrival,
}

/// A term whose value the client has stated, or an earlier answer.
#[derive(Clone, Copy)]
pub struct KnownConstant {
    pub term: Term,
    pub bits: u128,
    /// The length of the path when this was learned.
    pub step: u32,
}

#[derive(Clone, Copy)]
pub struct ResolvedLoad {
    pub load: Term,
    /// What it reads; itself if that is unknown.
    pub source: Term,
}

pub struct Path<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub dominators: &'a Dominators,
    /// Whether the first instruction may change what the second, a load, reads.
    pub may_write: &'a dyn Fn(Value, Value) -> bool,
    /// Step number `n` is `steps[n - 1]`.
    steps: Vec<Step>,

    /// Those that have been read so far, in no particular order.
    pub assumptions: Vec<Assumption>,
    steps_read: u32,
    /// The dominator of the path whose way in is to be read next, and how many have been.
    next_dominator: Option<Block>,
    dominators_read: u32,
    /// By block: what its only way in says. That is the same for every path below it.
    ways_in: FxHashMap<Block, Option<Assumption>>,

    pub constants: Vec<KnownConstant>,
    pub loads: Vec<ResolvedLoad>,
    /// The nested calls that are resolving a load.
    pub load_depth: u32,
    /// So many steps have been checked against those before them, and none was refuted.
    pub steps_checked: u32,
}

impl<'a> Path<'a> {
    pub fn new(inputs: &Inputs<'a>, may_write: &'a dyn Fn(Value, Value) -> bool) -> Self {
        Path {
            func: inputs.func,
            symbols: inputs.symbols,
            dominators: inputs.dominators,
            may_write,
            steps: Vec::new(),
            assumptions: Vec::new(),
            steps_read: 0,
            next_dominator: None,
            dominators_read: 0,
            ways_in: FxHashMap::default(),
            constants: Vec::new(),
            loads: Vec::new(),
            load_depth: 0,
            steps_checked: 0,
        }
    }

    /// The number of the last step.
    #[inline]
    pub fn length(&self) -> u32 {
        self.steps.len() as u32
    }

    #[inline]
    pub fn step(&self, number: u32) -> Step {
        self.steps[number as usize - 1]
    }

    #[inline]
    pub fn last_block(&self) -> Block {
        self.steps.last().expect("a path that has begun").block
    }

    #[inline]
    pub fn begin(&mut self, block: Block) {
        self.steps.clear();
        self.steps.push(Step { block, arrival: Arrival::Start });
        self.assumptions.clear();
        self.steps_read = 1;
        self.next_dominator = Some(block);
        self.dominators_read = 0;
        self.constants.clear();
        self.loads.clear();
        self.steps_checked = 0;
    }

    #[inline]
    pub fn push(&mut self, block: Block, arrival: Arrival) {
        self.steps.push(Step { block, arrival });
    }

    /// Removes the last step, and all that was derived from it.
    pub fn pop(&mut self) {
        self.steps.pop().expect("a step to undo");
        let length = self.length();
        self.assumptions.retain(|assumption| assumption.step <= length);
        self.steps_read = self.steps_read.min(length);
        self.constants.retain(|known| known.step <= length);
        self.loads.retain(|resolved| resolved.load.step <= length);
        self.steps_checked = self.steps_checked.min(length);
    }

    /// Whether the step is sure to run the block.
    #[inline(always)]
    pub fn runs(&self, step: Step, block: Block) -> bool {
        match step.arrival {
            Arrival::Leap { from } => self.lies_between(from, block, step.block),
            Arrival::Start | Arrival::Along(_) => step.block == block,
        }
    }

    /// In the dominator tree: below `from`, and at or above `to`. Leaps are rare, and [`Self::runs`] is to stay small.
    #[inline(never)]
    fn lies_between(&self, from: Block, block: Block, to: Block) -> bool {
        block != from && self.dominators.dominates(from, block) && self.dominators.dominates(block, to)
    }

    /// The latest execution of the value, up to and including a step.
    #[inline(always)]
    pub fn instance(&self, value: Value, step: u32) -> Term {
        let Some(home) = self.func.block_of(value) else { return value.into() };
        match self.steps[..step as usize].iter().rposition(|&step| self.runs(step, home)) {
            Some(index) => Term { value, step: index as u32 + 1 },
            None => value.into(),
        }
    }

    /// What the value stands for at the end of a step: a parameter is its argument, and a load what it reads.
    #[inline]
    pub fn resolve(&mut self, value: Value, step: u32) -> Term {
        let term = self.instance(value, step);
        let may_be_another = term.step > 1 && matches!(self.func.op(value), Op::Param | Op::Load);
        if may_be_another { self.look_through(term) } else { term }
    }

    fn look_through(&mut self, term: Term) -> Term {
        let Arrival::Along(edge) = self.step(term.step).arrival else { return term };
        if self.func.op(term.value) == Op::Load {
            return self.resolve_load(term);
        }

        // `undef` is another number at each use, whereas the parameter is one number.
        let argument = self.func.argument_for(edge, term.value);
        if self.func.op(argument) == Op::Undef { term } else { self.resolve(argument, term.step - 1) }
    }

    #[inline]
    pub fn operand(&mut self, term: Term, index: usize) -> Term {
        self.resolve(self.func.operand(term.value, index), term.step)
    }

    #[inline(always)]
    fn operand_pair(&mut self, term: Term) -> (Term, Term) {
        let (left, right) = self.func.operand_pair(term.value);
        (self.resolve(left, term.step), self.resolve(right, term.step))
    }

    /// The test that is true just when the condition, an `i1`, is.
    pub fn read_test(&mut self, condition: Term) -> Test {
        let func = self.func;
        let op = func.op(condition.value);
        if !op.is_int_comparison() {
            return Test::Within { subject: condition, interval: Interval::non_zero(Type::I1) };
        }

        let (left, right) = self.operand_pair(condition);
        self.read_comparison(op, left, right)
    }

    /// The same for a comparison of integers or pointers that need be no instruction.
    #[inline(always)]
    pub fn read_comparison(&mut self, op: Op, left: Term, right: Term) -> Test {
        let func = self.func;
        let ty = func.ty(left.value);
        let (mut subject, bound, side) = match (func.as_i64(left.value), func.as_i64(right.value)) {
            (_, Some(bound)) => (left, bound, Side::Right),
            (Some(bound), None) => (right, bound, Side::Left),
            (None, None) => return Test::Relation(Comparison { op, left, right, truth: true }),
        };
        let mut interval = match Interval::satisfying(op, ty, bound as u64 & ty.mask() as u64, side) {
            Some(interval) if !interval.is_full() => interval,
            trivial => return Test::Always(trivial.is_some()),
        };

        // A test of both bounds at once, `x - 3 <= 4` without sign, is about `x`.
        if func.op(subject.value) == Op::Add
            && let Some(addend) = func.as_i64(func.operand(subject.value, 1))
        {
            subject = self.operand(subject, 0);
            interval = interval.minus(addend as u64);
        }
        Test::Within { subject, interval }
    }

    /// Reads the edges of the path, as far as the one into this step.
    #[inline]
    pub fn read_steps(&mut self, through: u32) {
        while self.steps_read < through {
            self.steps_read += 1;
            if let Arrival::Along(edge) = self.step(self.steps_read).arrival
                && let Some(assumption) = self.read_edge(edge, self.steps_read)
            {
                self.assumptions.push(assumption);
            }
        }
    }

    /// Reads the nearest edges that every way to the path takes. Those above `top` are left for later.
    pub fn read_dominators(&mut self, top: Block) {
        while let Some(block) = self.next_dominator
            && self.dominators_read < limits::DOMINATORS_READ
            && self.dominators.depth(block) > self.dominators.depth(top)
        {
            self.next_dominator = self.dominators.parent(block);
            self.dominators_read += 1;
            if let &[edge] = self.func.incoming(block)
                && let Some(assumption) = self.read_way_in(block, edge)
            {
                self.assumptions.push(assumption);
            }
        }
    }

    #[inline]
    fn read_way_in(&mut self, block: Block, edge: Edge) -> Option<Assumption> {
        if let Some(&known) = self.ways_in.get(&block) {
            return known;
        }
        let assumption = self.read_edge(edge, 0);
        self.ways_in.insert(block, assumption);
        assumption
    }

    fn read_edge(&mut self, edge: Edge, step: u32) -> Option<Assumption> {
        let func = self.func;
        let source = func.source(edge);
        let end = func.end_of(source);
        if !matches!(func.op(end), Op::Branch | Op::Switch) {
            return None;
        }

        let operand = self.resolve(func.operand(end, 0), step.saturating_sub(1));
        let assumption = if func.op(end) == Op::Branch {
            let truth = func.outgoing(source)[0] == edge;
            let test = self.read_test(operand);
            Assumption { edge, step, operand, truth: Some(truth), test: if truth { test } else { test.negated() } }
        } else {
            let test = match only_case(func, edge) {
                Some(interval) => Test::Within { subject: operand, interval },
                None => Test::Always(true),
            };
            Assumption { edge, step, operand, truth: None, test }
        };
        Some(assumption)
    }
}

/// The values for which a switch takes the edge, if they are those of a single case.
fn only_case(func: &Function, edge: Edge) -> Option<Interval> {
    let block = func.source(edge);
    let switch = func.end_of(block);
    let edges = func.outgoing(block);
    let cases = func.cases(switch);
    if edge == edges[0] || cases.len() > limits::CASES_READ {
        return None;
    }

    let mut own = cases.iter().filter(|case| edges[case.successor as usize] == edge);
    match (own.next(), own.next()) {
        (Some(case), None) => Some(Interval::new(func.ty(func.operand(switch, 0)), case.low, case.high)),
        _ => None,
    }
}
