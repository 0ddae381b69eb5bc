//! Guesses how likely each edge is, where nothing has said so yet, and removes `expect` hints.
//!
//! Strong evidence decides alone: a hint, a way that ends in a `noreturn` or `cold` call, a loop's exit.
//! Otherwise the weak signs of Ball and Larus are combined by multiplying their odds, as Wu and Larus
//! do. Cost: one walk, and dominators and loops if any branch is still unguessed.

use crate::changed::Changed;
use crate::context::Context;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Attributes, Block, Edge, Function, Loops, Op, Outcome, Terminator, Type, Value, evaluate};

const EXPECTED: f32 = 0.9;
const DOOMED: f32 = 0.0004;
/// Shared among all of a loop's exits.
const LOOP_EXIT: f32 = 0.11;
const LEAST_LOOP_EXIT: f32 = 0.03;
const OVERFLOW: f32 = 0.001;
const ALLOCATION_FAILS: f32 = 0.002;

const POINTERS_EQUAL: f32 = 0.3;
const INTEGERS_EQUAL: f32 = 0.34;
const FLOATS_EQUAL: f32 = 0.1;
const UNORDERED: f32 = 0.01;
const NEGATIVE: f32 = 0.36;
const ENTERS_LOOP: f32 = 0.7;
const CALLS: f32 = 0.33;
const RETURNS_EARLY: f32 = 0.36;
const RETURNS_NULL: f32 = 0.29;
const RETURNS_NEGATIVE: f32 = 0.05;

/// How many operations may lie between a hint and its branch.
const HINT_DEPTH: u32 = 4;

pub fn predict(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_open =
        |&block: &Block| matches!(func.outgoing(block), &[edge, _, ..] if func.known_probability(edge).is_none());
    let open: Vec<Block> = func.blocks().filter(is_open).collect();
    if !open.is_empty() {
        let predictor = Predictor::new(func, cx);
        let mut guesses = Vec::with_capacity(2 * open.len());
        open.into_iter().for_each(|block| predictor.guess(block, &mut guesses));
        guesses.into_iter().for_each(|(edge, probability)| func.set_probability(edge, Some(probability)));
    }
    let hints: Vec<Value> = func.all_instructions().filter(|&value| func.op(value) == Op::Expect).collect();
    hints.iter().for_each(|&hint| func.replace(hint, func.operand(hint, 0)));
    Changed::Instructions.only_if(!hints.is_empty())
}

#[derive(Clone, Copy, Default)]
struct Traits {
    /// Every way on from here meets a call that is cold or never returns.
    doomed: bool,
    calls: bool,
}

struct Predictor<'a> {
    func: &'a Function,
    cx: &'a Context<'a>,
    loops: Rc<Loops>,
    traits: Vec<Traits>,
    /// By loop: the branches that leave it and have it as their innermost.
    exits: Vec<u32>,
}

impl<'a> Predictor<'a> {
    fn new(func: &'a Function, cx: &'a Context<'a>) -> Self {
        let dominators = cx.analyses.dominators(func);
        let loops = cx.analyses.loops(func);
        let mut traits = vec![Traits::default(); func.block_count()];
        let mut exits = vec![0; loops.count()];
        for &block in dominators.order().iter().rev() {
            let mut targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
            let returns = func.op(func.end_of(block)) == Op::Return;
            let mut own =
                Traits { doomed: !returns && targets.clone().all(|it| traits[it.index()].doomed), calls: false };
            for call in func.instructions(block).filter(|&value| func.op(value) == Op::Call) {
                own.doomed |= cx.summaries.call_has(func, call, Attributes::COLD | Attributes::NO_RETURN);
                own.calls |= !cx.summaries.call_has(func, call, Attributes::PURE | Attributes::CONST);
            }
            if let Some(home) = loops.of(block)
                && targets.any(|target| !loops.contains(home, target) && !traits[target.index()].doomed)
            {
                exits[home.index()] += 1;
            }
            traits[block.index()] = own;
        }
        Predictor { func, cx, loops, traits, exits }
    }

    fn guess(&self, block: Block, guesses: &mut Vec<(Edge, f32)>) {
        if let Terminator::Branch { condition, if_true, if_false } = self.func.terminator(block) {
            let taken = self.chance_of_true(condition, if_true, if_false);
            guesses.extend([(if_true, taken), (if_false, 1.0 - taken)]);
            return;
        }
        let (func, start) = (self.func, guesses.len());
        let is_switch = func.op(func.end_of(block)) == Op::Switch;
        let expected = self.expected(func.operand(func.end_of(block), 0), HINT_DEPTH).filter(|_| is_switch);
        let favourite = expected.map(|bits| func.switch_edge(block, bits as u64));
        let weight = |edge| match edge {
            _ if Some(edge) == favourite => func.outgoing(block).len() as f32 * EXPECTED / (1.0 - EXPECTED),
            _ if self.is_doomed(edge) => DOOMED,
            _ if self.exit_chance(edge).is_some() => 2.0 * LOOP_EXIT,
            _ => 1.0,
        };
        guesses.extend(func.outgoing(block).iter().map(|&edge| (edge, weight(edge))));
        let total: f32 = guesses[start..].iter().map(|guess| guess.1).sum();
        guesses[start..].iter_mut().for_each(|guess| guess.1 /= total);
    }

    fn chance_of_true(&self, condition: Value, if_true: Edge, if_false: Edge) -> f32 {
        if let Some(bits) = self.expected(condition, HINT_DEPTH) {
            return if bits != 0 { EXPECTED } else { 1.0 - EXPECTED };
        }
        let one_sided = |sign: &dyn Fn(Edge) -> Option<f32>| match (sign(if_true), sign(if_false)) {
            (Some(chance), None) => Some(chance),
            (None, Some(chance)) => Some(1.0 - chance),
            _ => None,
        };
        let by_test = self.chance_by_test(condition);
        let strong = one_sided(&|edge| self.exit_chance(edge).filter(|_| !self.is_doomed(edge)));
        let doom = one_sided(&|edge| self.is_doomed(edge).then_some(DOOMED));
        if let Some(chance) = doom.or(by_test.filter(|chance| chance.min(1.0 - chance) < UNORDERED)).or(strong) {
            return chance;
        }
        let signs = [
            by_test,
            one_sided(&|edge| self.enters_loop(edge).then_some(ENTERS_LOOP)),
            one_sided(&|edge| self.own_block(edge).filter(|it| self.traits[it.index()].calls).map(|_| CALLS)),
            self.return_chance(if_true),
            self.return_chance(if_false).map(|chance| 1.0 - chance),
        ];
        let odds: f32 = signs.into_iter().flatten().map(|chance| chance / (1.0 - chance)).product();
        odds / (1.0 + odds)
    }

    /// What the value would be if the hints that it is computed from came true.
    fn expected(&self, value: Value, depth: u32) -> Option<u128> {
        let func = self.func;
        match func.op(value) {
            Op::Expect => func.as_bits(func.operand(value, 1)),
            op if op.is_arithmetic() && depth > 0 && op != Op::ThreadAddress => {
                let known = |operand| func.as_bits(operand).or_else(|| self.expected(operand, depth - 1));
                let operands: SmallVec<[u128; 3]> = func.operands(value).map(known).collect::<Option<_>>()?;
                match evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands) {
                    Outcome::Value(bits) => Some(bits),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn chance_by_test(&self, condition: Value) -> Option<f32> {
        let (func, op) = (self.func, self.func.op(condition));
        if !op.is_test() || op == Op::FSignBit {
            return None;
        }
        let (left, right) = func.operand_pair(condition);
        let equal = match op {
            _ if op.is_overflow_test() => return Some(OVERFLOW),
            Op::FUnordered => return Some(UNORDERED),
            Op::SLt | Op::SLe if matches!(func.as_i64(right), Some(-1..=1)) => return Some(NEGATIVE),
            Op::SLt | Op::SLe if matches!(func.as_i64(left), Some(-1..=1)) => return Some(1.0 - NEGATIVE),
            Op::FEq | Op::FNe => FLOATS_EQUAL,
            Op::Eq | Op::Ne if func.ty(left) == Type::PTR => {
                let allocates = func.op(left) == Op::Call && self.cx.summaries.call_has(func, left, Attributes::MALLOC);
                if allocates && func.is_constant(right) { ALLOCATION_FAILS } else { POINTERS_EQUAL }
            }
            // A comparison with zero is usually a flag, which may be anything.
            Op::Eq | Op::Ne if func.as_bits(right) != Some(0) => INTEGERS_EQUAL,
            _ => return None,
        };
        Some(if matches!(op, Op::Eq | Op::FEq) { equal } else { 1.0 - equal })
    }

    fn is_doomed(&self, edge: Edge) -> bool {
        self.traits[self.func.target(edge).index()].doomed
    }

    fn exit_chance(&self, edge: Edge) -> Option<f32> {
        let home = self.loops.of(self.func.source(edge))?;
        let share = LOOP_EXIT / self.exits[home.index()].max(1) as f32;
        (!self.loops.contains(home, self.func.target(edge))).then_some(share.max(LEAST_LOOP_EXIT))
    }

    /// The edge's target, if nothing else leads there.
    fn own_block(&self, edge: Edge) -> Option<Block> {
        Some(self.func.target(edge)).filter(|&target| self.func.incoming(target).len() == 1)
    }

    /// The edge, or the jump that ends its own block.
    fn onward(&self, edge: Edge) -> Edge {
        match self.own_block(edge).map(|block| self.func.outgoing(block)) {
            Some(&[jump]) => jump,
            _ => edge,
        }
    }

    fn enters_loop(&self, edge: Edge) -> bool {
        let target = self.func.target(self.onward(edge));
        self.loops.is_header(target)
            && self.loops.of(target).is_some_and(|entered| !self.loops.contains(entered, self.func.source(edge)))
    }

    fn return_chance(&self, edge: Edge) -> Option<f32> {
        let (func, last) = (self.func, self.onward(edge));
        let Terminator::Return(end) = func.terminator(func.target(last)) else { return None };
        let Some(mut result) = func.operands(end).next() else { return Some(RETURNS_EARLY) };
        if func.op(result) == Op::Param && func.block_of(result) == Some(func.target(last)) {
            result = func.argument_for(last, result);
        }
        Some(match func.as_i64(result) {
            Some(0) if func.ty(result) == Type::PTR => RETURNS_NULL,
            Some(..0) if func.ty(result) != Type::I1 => RETURNS_NEGATIVE,
            _ => RETURNS_EARLY,
        })
    }
}
