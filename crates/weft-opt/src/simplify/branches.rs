//! Terminators whose way is known, and parameters that have only one value.

use super::state::Simplifier;
use crate::rules::Rewriter;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Case, Dominators, Edge, Function, Instruction, Op, Promises, Terminator, Type, Value};

/// How many earlier parameters each is compared with in the search for an equal one.
const PARAMETERS_COMPARED: usize = 8;

/// The one value, other than itself and `undef`, that a parameter receives.
pub(super) fn sole_argument(func: &Function, dominators: &Dominators, block: Block, parameter: Value) -> Option<Value> {
    let (mut sole, mut undef) = (None, None);
    for &edge in func.incoming(block) {
        match func.argument_for(edge, parameter) {
            argument if argument == parameter || Some(argument) == sole => {}
            argument if func.op(argument) == Op::Undef => undef = Some(argument),
            argument if sole.is_none() => sole = Some(argument),
            _ => return None,
        }
    }
    // In a cycle that has become unreachable, the argument may be computed from the parameter itself.
    let is_available = |home: Block| match undef {
        Some(_) => home != block && dominators.dominates(home, block),
        None => dominators.preorder_index(home) < dominators.preorder_index(block),
    };
    // A call that has unwound gave no result, so that cannot stand in for `undef`.
    if undef.is_some() && sole.is_some_and(|sole| func.is_lost_by_unwinding(sole)) {
        return None;
    }
    sole.or(undef).filter(|&sole| func.block_of(sole).map_or(func.is_constant(sole), is_available))
}

fn leads_the_same_way(func: &Function, one: Edge, other: Edge) -> bool {
    func.target(one) == func.target(other) && func.arguments(one).eq(func.arguments(other))
}

impl Simplifier<'_, '_> {
    pub fn parameters(&mut self) {
        let (block, mut replaced) = (self.block, false);
        for index in 0..self.func.parameters(block).len() {
            let func = &*self.func;
            let parameter = func.parameters(block)[index];
            let same_column = |&other: &Value| {
                func.op(other) == Op::Param
                    && func
                        .incoming(block)
                        .iter()
                        .all(|&edge| func.argument_for(edge, other) == func.argument(edge, index))
            };
            let earlier = &func.parameters(block)[index.saturating_sub(PARAMETERS_COMPARED)..index];
            let known = sole_argument(func, self.dominators, block, parameter)
                .or_else(|| earlier.iter().copied().find(same_column));
            if let Some(known) = known.filter(|_| self.spend("needless parameters")) {
                self.replace(parameter, known);
                replaced = true;
            }
        }
        if replaced {
            self.func.retain_parameters(block, |_| true);
        }
    }

    /// Remembers the way that the branch into this block went.
    pub fn learn_from_entry(&mut self) {
        if let &[edge] = self.func.incoming(self.block)
            && let Terminator::Branch { condition, if_true, .. } = self.func.terminator(self.func.source(edge))
        {
            self.conditions.resize(self.conditions.len().max(condition.index() + 1), None);
            self.conditions[condition.index()] = Some((self.block, edge == if_true));
        }
    }

    pub fn terminator(&mut self, end: Value) {
        match self.func.op(end) {
            Op::Branch => self.branch(end),
            Op::Switch => self.switch(end),
            Op::EndTry => self.end_try(),
            _ => {}
        }
    }

    fn take(&mut self, edge: Edge) {
        if self.spend("decided branches") {
            self.func.replace_branch_with_jump(edge);
        }
    }

    fn branch(&mut self, end: Value) {
        let Terminator::Branch { condition, if_true, if_false } = self.func.terminator(self.block) else { return };
        let either_will_do = self.func.op(condition) == Op::Undef || leads_the_same_way(self.func, if_true, if_false);
        if let Some(truth) = self.truth(condition).or(either_will_do.then_some(false)) {
            self.take(if truth { if_true } else { if_false });
        } else if self.func.op(condition) == Op::Xor
            && let (opposite, one) = self.func.operand_pair(condition)
            && self.func.as_bits(one) == Some(1)
            && self.spend("negated branches")
        {
            self.rewrite(end, self.func.instruction(end), &[opposite]);
            self.func.swap_branch_edges(self.block);
        }
    }

    fn switch(&mut self, end: Value) {
        let value = self.func.operand(end, 0);
        if let Some(bits) = self.func.as_bits(value) {
            return self.take(self.func.switch_edge(self.block, bits as u64));
        }
        self.merge_successors(end);
        match (self.func.cases(end), self.func.outgoing(self.block)) {
            ([], &[default, ..]) => self.take(default),
            (&[Case { low, high, successor: 1 }], [_, _]) => {
                if !self.spend("switches of one case") {
                    return;
                }
                let ty = self.func.ty(value);
                let (low, span) = (self.func.constant(ty, low.into()), self.func.constant(ty, (high - low).into()));
                self.allow_rewrites();
                let missed = if self.func.as_bits(span) == Some(0) {
                    self.build(Op::Ne, ty, Promises::empty(), &[value, low])
                } else {
                    let distance = self.build(Op::Sub, ty, Promises::empty(), &[value, low]);
                    self.build(Op::ULt, ty, Promises::empty(), &[span, distance])
                };
                self.rewrite(end, Instruction::new(Op::Branch, Type::VOID), &[missed]);
            }
            _ => {}
        }
    }

    /// Gives the cases that lead the same way one edge, and drops those that lead the default's way.
    fn merge_successors(&mut self, end: Value) {
        let func = &*self.func;
        let edges = func.outgoing(self.block);
        if edges.iter().all(|&edge| func.incoming(func.target(edge)).len() == 1) {
            return;
        }
        let mut first_to: FxHashMap<(Block, Option<Value>), usize> = FxHashMap::default();
        let (mut kept, mut numbers): (Vec<(Edge, Option<f32>)>, Vec<u32>) = (Vec::new(), Vec::new());
        for &edge in edges {
            let mut number = *first_to.entry((func.target(edge), func.arguments(edge).next())).or_insert(kept.len());
            match kept.get_mut(number).filter(|twin| leads_the_same_way(func, twin.0, edge)) {
                Some(twin) => twin.1 = twin.1.map(|probability| (probability + func.probability(edge)).min(1.0)),
                None => {
                    number = kept.len();
                    kept.push((edge, func.known_probability(edge)));
                }
            }
            numbers.push(number as u32);
        }
        if kept.len() == edges.len() || !self.spend("merged switch edges") {
            return;
        }
        let mut cases: Vec<Case> = Vec::new();
        for case in self.func.cases(end) {
            let successor = numbers[case.successor as usize];
            match cases.last_mut() {
                Some(last) if last.successor == successor && last.high + 1 == case.low => last.high = case.high,
                _ if successor == 0 => {}
                _ => cases.push(Case { successor, ..*case }),
            }
        }
        let mut remaining = kept.iter().peekable();
        self.func.retain_outgoing(self.block, |edge| remaining.next_if(|it| it.0 == edge).is_some());
        kept.iter().for_each(|&(edge, probability)| self.func.set_probability(edge, probability));
        let switch = self.func.describe_switch(cases);
        self.func.rewrite(end, switch, &[self.func.operand(end, 0)]);
    }
}
