//! Static branch prediction: guesses how likely each edge is, where nothing has said so yet, and removes `expect` hints.
//!
//! ```text
//! %missing = eq %p, null            %missing = eq %p, null
//! br %missing, b1, b2         =>    br %missing, b1 (30%), b2 (70%)
//! ```
//!
//! Strong evidence decides alone: a hint, a way that ends in a `noreturn` or `cold` call, a loop's exit.
//! Otherwise the weak signs of Ball and Larus are combined by multiplying their odds, as Wu and Larus
//! do. Cost: one walk, and dominators and loops if any branch is still unguessed.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::predict::{
    ALLOCATION_FAILS, CALLS, DECISIVE_TEST, DOOMED, ENTERS_LOOP, EXPECTED, FLOATS_EQUAL, HINT_DEPTH, INTEGERS_EQUAL,
    LEAST_LOOP_EXIT, LOOP_EXIT, NEGATIVE, OVERFLOW, POINTERS_EQUAL, RETURNS_EARLY, RETURNS_NEGATIVE, RETURNS_NULL,
    SHARED_ARM_EDGES, SWITCH_LOOP_EXIT, UNORDERED,
};
use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Attributes, Block, Edge, Function, Loops, Op, Terminator, Type, Value, evaluate};

struct Guess {
    edge: Edge,
    probability: f32,
}

pub fn predict(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let open: Vec<Block> = func.blocks().filter(|&block| is_unguessed(func, block)).collect();
    if !open.is_empty() {
        let predictor = Predictor::new(func, cx);
        let mut guesses = Vec::with_capacity(2 * open.len());
        for block in open {
            predictor.guess(block, &mut guesses);
        }
        for Guess { edge, probability } in guesses {
            func.set_probability(edge, Some(probability));
        }
    }

    let hints: Vec<Value> = func.instructions_with(Op::Expect).collect();
    for &hint in &hints {
        func.replace(hint, func.operand(hint, 0));
    }
    Changed::Instructions.only_if(!hints.is_empty())
}

#[inline]
fn is_unguessed(func: &Function, block: Block) -> bool {
    matches!(func.outgoing(block), &[first, _, ..] if func.known_probability(first).is_none())
}

#[derive(Clone, Copy, Default)]
struct Traits {
    /// Every way on from here meets a call that is cold or never returns.
    is_doomed: bool,
    /// It makes a call that has effects.
    calls: bool,
}

struct Predictor<'a> {
    func: &'a Function,
    summaries: &'a Summaries,
    loops: Rc<Loops>,
    /// By block.
    traits: Vec<Traits>,
    /// By loop: the branches that leave it and have it as their innermost.
    exits: Vec<u32>,
}

impl<'a> Predictor<'a> {
    fn new(func: &'a Function, cx: &Context<'a>) -> Self {
        let loops = cx.analyses.loops(func);
        let mut predictor = Predictor {
            func,
            summaries: cx.summaries,
            traits: vec![Traits::default(); func.block_count()],
            exits: vec![0; loops.count()],
            loops,
        };
        // Successors first, but for those round a cycle.
        for &block in cx.analyses.dominators(func).order().iter().rev() {
            predictor.count_exit(block);
            predictor.traits[block.index()] = predictor.traits_of(block);
        }
        predictor
    }

    fn traits_of(&self, block: Block) -> Traits {
        let func = self.func;
        let returns = func.op(func.end_of(block)) == Op::Return;
        let leads_only_to_doom = !returns && func.outgoing(block).iter().all(|&edge| self.is_doomed(edge));

        let mut traits = Traits { is_doomed: leads_only_to_doom, calls: false };
        for call in func.instructions(block).filter(|&value| func.op(value) == Op::Call) {
            let attributes =
                self.summaries.of_callee(func, call).map_or(Attributes::empty(), |callee| callee.attributes);
            traits.is_doomed |= attributes.intersects(Attributes::COLD | Attributes::NO_RETURN);
            traits.calls |= !attributes.intersects(Attributes::PURE | Attributes::CONST);
        }
        traits
    }

    fn count_exit(&mut self, block: Block) {
        let Some(home) = self.loops.of(block) else { return };
        let leaves = |&edge: &Edge| !self.loops.contains(home, self.func.target(edge)) && !self.is_doomed(edge);
        if self.func.outgoing(block).iter().any(leaves) {
            self.exits[home.index()] += 1;
        }
    }

    fn guess(&self, block: Block, guesses: &mut Vec<Guess>) {
        let Terminator::Branch { condition, if_true, if_false } = self.func.terminator(block) else {
            return self.guess_among_many(block, guesses);
        };
        let taken = self.chance_of_true(condition, if_true, if_false);
        guesses.push(Guess { edge: if_true, probability: taken });
        guesses.push(Guess { edge: if_false, probability: 1.0 - taken });
    }

    /// Weighs each edge, and scales the weights to add up to one.
    fn guess_among_many(&self, block: Block, guesses: &mut Vec<Guess>) {
        let edges = self.func.outgoing(block);
        let favourite = self.expected_edge(block);
        let weight = |edge: Edge| {
            if Some(edge) == favourite {
                edges.len() as f32 * EXPECTED / (1.0 - EXPECTED)
            } else if self.is_doomed(edge) {
                DOOMED
            } else if self.exit_chance(edge).is_some() {
                SWITCH_LOOP_EXIT
            } else {
                1.0
            }
        };

        let total: f32 = edges.iter().map(|&edge| weight(edge)).sum();
        for &edge in edges {
            guesses.push(Guess { edge, probability: weight(edge) / total });
        }
    }

    /// The edge that a hint names, if the block ends in a switch.
    fn expected_edge(&self, block: Block) -> Option<Edge> {
        let Terminator::Switch { value, .. } = self.func.terminator(block) else { return None };
        let bits = self.expected(value, HINT_DEPTH)?;
        Some(self.func.switch_edge(block, bits as u64))
    }

    fn chance_of_true(&self, condition: Value, if_true: Edge, if_false: Edge) -> f32 {
        if let Some(bits) = self.expected(condition, HINT_DEPTH) {
            return if bits != 0 { EXPECTED } else { 1.0 - EXPECTED };
        }
        // A sign that both ways show says nothing.
        let one_sided = |sign: fn(&Self, Edge) -> Option<f32>| match (sign(self, if_true), sign(self, if_false)) {
            (Some(chance), None) => Some(chance),
            (None, Some(chance)) => Some(1.0 - chance),
            _ => None,
        };

        let by_test = self.chance_by_test(condition);
        let strong_sign = one_sided(Self::doom_chance)
            .or(by_test.filter(|chance| chance.min(1.0 - chance) < DECISIVE_TEST))
            .or_else(|| one_sided(Self::ordinary_exit_chance));
        if let Some(chance) = strong_sign {
            return chance;
        }

        let weak_signs = [
            by_test,
            one_sided(Self::entry_chance),
            one_sided(Self::call_chance),
            self.return_chance(if_true),
            self.return_chance(if_false).map(|chance| 1.0 - chance),
        ];
        let odds: f32 = weak_signs.into_iter().flatten().map(|chance| chance / (1.0 - chance)).product();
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
                evaluate(func.instruction(value), func.ty(func.operands(value).next()?), &operands).value()
            }
            _ => None,
        }
    }

    fn chance_by_test(&self, condition: Value) -> Option<f32> {
        let func = self.func;
        let op = func.op(condition);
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
                let allocates = func.op(left) == Op::Call && self.summaries.call_has(func, left, Attributes::MALLOC);
                if allocates && func.is_constant(right) { ALLOCATION_FAILS } else { POINTERS_EQUAL }
            }
            // A comparison with zero is usually a flag, which may be anything.
            Op::Eq | Op::Ne if func.as_bits(right) != Some(0) => INTEGERS_EQUAL,
            _ => return None,
        };
        Some(if matches!(op, Op::Eq | Op::FEq) { equal } else { 1.0 - equal })
    }

    fn is_doomed(&self, edge: Edge) -> bool {
        self.traits[self.func.target(edge).index()].is_doomed
    }

    fn doom_chance(&self, edge: Edge) -> Option<f32> {
        self.is_doomed(edge).then_some(DOOMED)
    }

    fn ordinary_exit_chance(&self, edge: Edge) -> Option<f32> {
        if self.is_doomed(edge) { None } else { self.exit_chance(edge) }
    }

    fn call_chance(&self, edge: Edge) -> Option<f32> {
        let block = self.func.target(edge);
        let is_guarded = self.own_block(edge).is_some() || self.is_shared_arm(block);
        (is_guarded && self.traits[block.index()].calls).then_some(CALLS)
    }

    /// Whether the block is what `if (a || b)` guards: a few branches lead to it, and each could go elsewhere.
    fn is_shared_arm(&self, block: Block) -> bool {
        let func = self.func;
        let is_branch = |&edge: &Edge| func.op(func.end_of(func.source(edge))) == Op::Branch;
        let edges = func.incoming(block);
        edges.len() <= SHARED_ARM_EDGES && edges.iter().all(is_branch) && !self.loops.is_header(block)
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

    fn entry_chance(&self, edge: Edge) -> Option<f32> {
        let target = self.func.target(self.onward(edge));
        let entered = self.loops.of(target)?;
        let enters = self.loops.is_header(target) && !self.loops.contains(entered, self.func.source(edge));
        enters.then_some(ENTERS_LOOP)
    }

    fn return_chance(&self, edge: Edge) -> Option<f32> {
        let func = self.func;
        let last = self.onward(edge);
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
