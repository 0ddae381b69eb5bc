//! Switches with fewer edges: cases that lead the same way share one, and a single range becomes a branch.
//!
//! ```text
//! switch %x: 3 -> b1, 4 -> b1,           %d = sub %x, 3
//!            9 -> b2, else b2      =>    %missed = ult 1, %d
//!                                        br %missed, b2, b1
//! ```

use super::branches::leads_the_same_way;
use super::state::Simplifier;
use crate::rules::Rewriter;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Case, Edge, Function, Instruction, Op, Promises, Type, Value};

/// An edge that stays, with the probability of all those that it stands for.
struct Successor {
    edge: Edge,
    probability: Option<f32>,
}

struct Merging {
    kept: Vec<Successor>,
    /// For each old successor, its index in `kept`.
    new_numbers: Vec<u32>,
}

fn plan_merging(func: &Function, edges: &[Edge]) -> Merging {
    // By target and first argument, which tell most edges apart.
    let mut first_alike: FxHashMap<(Block, Option<Value>), usize> = FxHashMap::default();
    let mut kept: Vec<Successor> = Vec::new();
    let mut new_numbers = Vec::new();

    for &edge in edges {
        let key = (func.target(edge), func.arguments(edge).next());
        let number = *first_alike.entry(key).or_insert(kept.len());
        if let Some(twin) = kept.get_mut(number)
            && leads_the_same_way(func, twin.edge, edge)
        {
            twin.probability = twin.probability.map(|probability| (probability + func.probability(edge)).min(1.0));
            new_numbers.push(number as u32);
        } else {
            new_numbers.push(kept.len() as u32);
            kept.push(Successor { edge, probability: func.known_probability(edge) });
        }
    }
    Merging { kept, new_numbers }
}

/// Joins neighbouring cases with one successor, and drops those that go the default's way.
fn renumber_cases(cases: &[Case], new_numbers: &[u32]) -> Vec<Case> {
    let mut merged: Vec<Case> = Vec::new();
    for case in cases {
        let successor = new_numbers[case.successor as usize];
        match merged.last_mut() {
            Some(last) if last.successor == successor && last.high + 1 == case.low => last.high = case.high,
            _ if successor == 0 => {}
            _ => merged.push(Case { successor, ..*case }),
        }
    }
    merged
}

impl Simplifier<'_, '_> {
    pub fn switch(&mut self, end: Value) {
        if let Some(bits) = self.func.as_bits(self.func.operand(end, 0)) {
            return self.take(self.func.switch_edge(self.block, bits as u64));
        }

        self.merge_successors(end);
        match (self.func.cases(end), self.func.outgoing(self.block)) {
            ([], &[default, ..]) => self.take(default),
            (&[case @ Case { successor: 1, .. }], [_, _]) => self.branch_on_case(end, case),
            _ => {}
        }
    }

    /// The default is the first successor, so the branch tests for a miss.
    fn branch_on_case(&mut self, end: Value, case: Case) {
        if !self.cx.spend("switches of one case") {
            return;
        }
        let value = self.func.operand(end, 0);
        let ty = self.func.ty(value);
        let low = self.func.constant(ty, case.low.into());

        self.allow_rewrites();
        let missed = if case.low == case.high {
            self.build(Op::Ne, ty, Promises::empty(), &[value, low])
        } else {
            let span = self.func.constant(ty, (case.high - case.low).into());
            let distance = self.build(Op::Sub, ty, Promises::empty(), &[value, low]);
            self.build(Op::ULt, ty, Promises::empty(), &[span, distance])
        };
        self.rewrite(end, Instruction::new(Op::Branch, Type::VOID), &[missed]);
    }

    fn merge_successors(&mut self, end: Value) {
        let func = &*self.func;
        let edges = func.outgoing(self.block);
        if edges.iter().all(|&edge| func.incoming(func.target(edge)).len() == 1) {
            return;
        }
        let Merging { kept, new_numbers } = plan_merging(func, edges);
        if kept.len() == edges.len() || !self.cx.spend("merged switch edges") {
            return;
        }

        let mut remaining = kept.iter().peekable();
        self.func.retain_outgoing(self.block, |edge| remaining.next_if(|next| next.edge == edge).is_some());
        for successor in &kept {
            self.func.set_probability(successor.edge, successor.probability);
        }

        let cases = renumber_cases(self.func.cases(end), &new_numbers);
        let switch = self.func.describe_switch(cases);
        self.func.rewrite(end, switch, &[self.func.operand(end, 0)]);
    }
}
