//! Runs random programs, and checks everything that the engine and the path solver claim on the way.
//!
//! `RANGE_SEEDS=FIRST..END` runs other programs than the usual few.

use crate::tangles::tangle;
use std::collections::HashMap;
use weft_fuzz::Program;
use weft_interpret::{Event, Interpreter, Step};
use weft_ir::{Block, Dominators, Edge, Function, Instruction, Module, Op, Type, Value, evaluate, print_function};
use weft_range::{Effort, Inputs, PathSolver, Point, Range};

const STEPS: u64 = 100_000;
/// How many moments of each function's run are checked; loops soon repeat themselves.
const MOMENTS: u32 = 1500;
const LONGEST_PATH: usize = 7;

struct Judge<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    solver: PathSolver<'a>,
    /// The edges taken since the function was entered.
    trace: Vec<Edge>,
    moments: u32,
    /// The engine's answers do not change, so each comparison is asked once.
    claims: HashMap<(Op, Value, Value), Option<bool>>,
    complaint: Option<String>,
}

impl Judge<'_> {
    fn require(&mut self, holds: bool, claim: impl FnOnce() -> String) {
        if !holds && self.complaint.is_none() {
            self.complaint =
                Some(format!("{} after {:?}", claim(), &self.trace[self.trace.len().saturating_sub(LONGEST_PATH)..]));
        }
    }

    fn within(&mut self, step: &Step<'_>, value: Value, range: Range, place: &dyn std::fmt::Debug) {
        if let Some(bits) = step.bits(value).filter(|_| self.func.ty(value).is_first_class()) {
            self.require(range.contains(bits), || format!("{value} is {bits:#x}, not in {range}, at {place:?}"));
        }
    }

    /// Compares the value with a few that were defined before it.
    fn relations(
        &mut self,
        step: &Step<'_>,
        value: Value,
        mut claim: impl FnMut(&mut PathSolver<'_>, Op, Value) -> Option<bool>,
    ) {
        let func = self.func;
        let ty = self.func.ty(value);
        let block = func.block_of(value).unwrap();
        let nearby = std::iter::successors(func.previous(value), |&it| func.previous(it)).take(2);
        let operands = func
            .operands(value)
            .flat_map(|it| [it].into_iter().chain(func.operands(it).filter(move |_| func.op(it) != Op::Param)));
        let above = std::iter::successors(Some(block), |&it| self.dominators.parent(it));
        let parameters: Vec<Value> = above.flat_map(|it| func.parameters(it)).copied().take(4).collect();
        let others = operands.chain(nearby).chain(parameters);
        let ops: &[Op] =
            if ty.is_float() { &[Op::FLt, Op::FLe] } else { &[Op::SLt, Op::SLe, Op::ULt, Op::ULe, Op::Eq] };
        for other in others.filter(|&other| func.ty(other) == ty && (ty.is_int() || ty.is_float())) {
            let Some((a, b)) = step.bits(value).zip(step.bits(other)) else { continue };
            for &op in ops {
                let truth = evaluate(Instruction::new(op, Type::I1), ty, &[a, b]).value() == Some(1);
                let claimed = claim(&mut self.solver, op, other);
                self.require(claimed != Some(!truth), || format!("{} {value}, {other} is {truth}", op.name()));
            }
        }
    }

    fn computed(&mut self, step: &Step<'_>, value: Value) {
        let func = self.func;
        let range = self.solver.ranges().of(value);
        self.within(step, value, range, &"its definition");
        if func.op(value) == Op::Param {
            return;
        }
        for (operand, point) in
            func.operands(value).flat_map(|it| [(it, Point::Before(value)), (it, Point::After(value))])
        {
            let range = self.solver.ranges().at(operand, point);
            self.within(step, operand, range, &point);
        }
        if func.ty(value) == Type::I1 {
            let claimed = self.solver.ranges().truth(value, Point::After(value));
            self.require(claimed.zip(step.bits(value)).is_none_or(|(truth, bits)| u128::from(truth) == bits), || {
                format!("{value} is not {claimed:?}")
            });
        }
        let mut claims = std::mem::take(&mut self.claims);
        self.relations(step, value, |solver, op, other| {
            *claims
                .entry((op, value, other))
                .or_insert_with(|| solver.ranges().compare(op, value, other, Point::After(value)))
        });
        self.claims = claims;
    }

    fn leaving(&mut self, step: &Step<'_>, edge: Edge) {
        let func = self.func;
        let block = self.func.source(edge);
        if block == func.entry() {
            self.trace.clear();
        }
        let possible = self.solver.ranges().is_possible(edge)
            && self.solver.ranges().taken_edge(block).is_none_or(|it| it == edge);
        self.require(possible, || format!("{edge} is taken"));
        for argument in func.arguments(edge) {
            let range = self.solver.ranges().at(argument, Point::Edge(edge));
            self.within(step, argument, range, &edge);
        }
        if !self.trace.is_empty() {
            self.path(step, edge);
        }
        self.trace.push(edge);
        self.trips(func.target(edge));
    }

    fn trips(&mut self, header: Block) {
        let arrivals = self.trace.iter().rev().filter(|&&edge| self.func.target(edge) == header);
        let made =
            arrivals.take_while(|&&edge| self.dominators.dominates(header, self.func.source(edge))).count() as u64;
        let most = self.solver.ranges().max_trips(header);
        self.require(most.is_none_or(|most| made <= most), || format!("{header} makes more than {most:?} trips"));
    }

    /// Retraces the last few edges, every other time with a leap at the end.
    fn path(&mut self, step: &Step<'_>, next: Edge) {
        let func = self.func;
        let block = self.func.source(next);
        let edges =
            self.trace[self.trace.len().saturating_sub(1 + self.moments as usize / 2 % LONGEST_PATH)..].to_vec();
        let is_above = |&edge: &Edge| func.target(edge) != block && self.dominators.dominates(func.target(edge), block);
        let is_last_visit =
            |index: &usize| edges[index + 1..].iter().all(|&later| func.target(later) != func.target(edges[*index]));
        let takeoff = edges.iter().position(is_above).filter(is_last_visit).filter(|_| self.moments.is_multiple_of(2));
        match takeoff {
            Some(last) => {
                self.solver.follow(&edges[..=last]);
                self.solver.leap(block);
            }
            None => self.solver.follow(&edges),
        }
        let possible = self.solver.is_feasible(Effort::Full)
            && self.solver.is_possible(next)
            && self.solver.taken_edge().is_none_or(|it| it == next);
        self.require(possible, || format!("{edges:?}, leaping at {takeoff:?}, goes on by {next}"));
        for value in func.parameters(block).iter().copied().chain(func.instructions(block)).chain(func.arguments(next))
        {
            let range = self.solver.range(value);
            let same = self.solver.same_as(value);
            self.within(step, value, range, &(&edges, takeoff));
            let constant = self.solver.constant(value, Effort::Direct);
            let is_right = step.bits(value).zip(constant).is_none_or(|(actual, claimed)| actual == claimed);
            self.require(is_right, || format!("{value} is not {constant:?} along {edges:?}"));
            let agree = step.bits(value).zip(step.bits(same)).is_none_or(|(a, b)| a == b);
            self.require(agree, || format!("{value} is not {same} along {edges:?}"));
        }
        if let Some(last) = func.previous(func.end_of(block)) {
            self.relations(step, last, |solver, op, other| solver.compare(op, last, other));
        }
    }
}

/// Judges every moment that `run` shows.
fn check(seed: u64, module: &Module, run: impl FnOnce(&mut dyn FnMut(Step<'_>))) {
    let functions = &module.functions;
    let symbols = &module.symbols;
    let dominators: Vec<Dominators> = functions.iter().map(Dominators::new).collect();
    let judge = |(func, dominators)| {
        let solver = PathSolver::new(Inputs::new(func, symbols, dominators), &|_, _| true);
        Judge { func, dominators, solver, trace: Vec::new(), moments: 0, claims: HashMap::new(), complaint: None }
    };
    let mut judges: Vec<Judge<'_>> = functions.iter().zip(&dominators).map(judge).collect();
    let mut watch = |step: Step<'_>| {
        let judge = judges.iter_mut().find(|judge| judge.func.symbol == step.func.symbol).unwrap();
        judge.moments += 1;
        match step.event {
            _ if judge.moments > MOMENTS => {}
            Event::Computed(value) => judge.computed(&step, value),
            Event::Leaving(edge) => judge.leaving(&step, edge),
        }
    };
    run(&mut watch);
    for judge in judges {
        if let Some(complaint) = judge.complaint {
            panic!("{}\nseed {seed}: {complaint}", print_function(judge.func, symbols));
        }
    }
}

fn seeds(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("RANGE_SEEDS").unwrap_or_else(|_| usual.into());
    let (first, end) = seeds.split_once("..").expect("FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_claim_holds_when_the_fuzzers_programs_run() {
    for seed in seeds("0..40") {
        let program = Program::new(seed);
        check(seed, &program.module, |watch| {
            assert!(program.watch(&program.module, program.entry, STEPS, watch).is_ok())
        });
    }
}

#[test]
fn every_claim_holds_when_tangles_of_small_integers_run() {
    for seed in seeds("0..60") {
        let module = tangle(seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut interpreter = Interpreter::new(&module);
        interpreter.step_limit = 150;
        check(seed, &module, |watch| {
            for _ in 0..40 {
                _ = interpreter.watch(module.functions[0].symbol, &[(); 4].map(|()| rng.u128(..256)), watch);
            }
        });
    }
}
