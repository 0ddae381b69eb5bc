//! The transfer functions on interned ranges. Functions repeat themselves, so each answer is remembered.

use crate::domain::{Collector, Known, Range, RangeId, Store};
use crate::transfer::{Operation, backward, forward};
use rustc_hash::{FxBuildHasher, FxHashMap};
use weft_ir::{Block, Case, Edge, Function, Op, Promises, Symbol, Symbols, Type};

/// An operation, its operands' type and the direction, packed; then the ranges.
type Question = (u64, [RangeId; 3]);

pub struct Transfers<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub store: Store,
    answers: FxHashMap<Question, RangeId>,
    case_ranges: FxHashMap<Edge, RangeId>,
    /// By table, type of entry and range of offsets.
    pub(super) tables: FxHashMap<(Symbol, Type, RangeId), RangeId>,
}

/// The type of a one- or two-operand instruction's operand.
fn operand_type(operation: Operation, first: Type, index: usize) -> Type {
    if index == 1 && operation.instruction.op == Op::PtrAdd { Type::I64 } else { first }
}

fn question(operation: Operation, first: Type, direction: usize, ranges: [RangeId; 3]) -> Question {
    let (instruction, kind) = (operation.instruction, |ty: Type| u64::from(ty.bits()) * 2 + u64::from(ty.is_float()));
    let flags =
        u64::from(instruction.promises().bits()) << 8 | (direction as u64) << 1 | u64::from(operation.same_operands);
    (instruction.op as u64 | kind(instruction.ty) << 8 | kind(first) << 20 | flags << 32, ranges)
}

/// Whether operands that may be anything leave the result so, or all but so. Most operations end here.
#[inline]
fn stays_unknown(operation: Operation, operands: [RangeId; 2]) -> bool {
    let [first, second] = operands.map(|range| range == RangeId::FULL);
    match operation.instruction.op {
        _ if operation.same_operands => false,
        Op::Add | Op::Sub => (first || second) && !operation.instruction.promises().contains(Promises::NUW),
        Op::Eq | Op::Ne | Op::Xor => first || second,
        Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::PtrAdd => first,
        op => first && second && (op.is_int_comparison() || matches!(op, Op::And | Op::Or | Op::Mul)),
    }
}

impl<'a> Transfers<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols) -> Self {
        // Growing the tables from nothing would cost more than using them.
        let expected = func.value_count() / 8;
        let answers = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
        let (store, (case_ranges, tables)) = (Store::with_capacity(expected), Default::default());
        Transfers { func, symbols, store, answers, case_ranges, tables }
    }

    /// For an operation of one operand, whose range is then given twice, or two. `first` is the first's type.
    #[inline]
    pub fn forward(&mut self, operation: Operation, first: Type, operands: [RangeId; 2]) -> RangeId {
        if stays_unknown(operation, operands) {
            return RangeId::FULL;
        }
        let question = question(operation, first, 0, [operands[0], operands[1], RangeId::FULL]);
        self.remembered(question, operation, first, operands, |_, ranges| forward(operation, ranges))
    }

    /// May give more than the operand's range.
    pub fn backward(
        &mut self,
        operation: Operation,
        first: Type,
        result: RangeId,
        operands: [RangeId; 2],
        index: usize,
    ) -> RangeId {
        let other = operands[1 - index];
        match (operation.instruction.op, result) {
            _ if operation.same_operands => {}
            (Op::Eq, RangeId::TRUE) | (Op::Ne, RangeId::FALSE) => return other,
            (Op::Eq | Op::Ne, _) if self.store.as_constant(other).is_none() => return RangeId::FULL,
            (Op::Add | Op::Sub | Op::Xor, _) if other == RangeId::FULL => return RangeId::FULL,
            _ => {}
        }
        let question = question(operation, first, 1 + index, [operands[0], operands[1], result]);
        self.remembered(question, operation, first, operands, |store, ranges| {
            let result = store.get(result, operation.instruction.ty);
            backward(operation, &result, ranges, index, operand_type(operation, first, index))
        })
    }

    #[inline]
    fn remembered(
        &mut self,
        question: Question,
        operation: Operation,
        first: Type,
        operands: [RangeId; 2],
        work: impl FnOnce(&Store, &[Range]) -> Range,
    ) -> RangeId {
        let store = &mut self.store;
        *self.answers.entry(question).or_insert_with(|| {
            let left = store.get(operands[0], first);
            let answer = match operation.instruction.op.arity() {
                Some(1) => work(store, &[left]),
                _ => work(store, &[left, store.get(operands[1], operand_type(operation, first, 1))]),
            };
            store.intern(&answer)
        })
    }

    /// The members of the switched value's range that take this edge.
    pub fn switched(&mut self, edge: Edge, range: RangeId) -> RangeId {
        let (func, block) = (self.func, self.func.source(edge));
        if let Some(bits) = self.store.as_constant(range) {
            return if func.switch_edge(block, bits as u64) == edge { range } else { RangeId::EMPTY };
        }
        if func.outgoing(block)[0] == edge {
            let switch = func.end_of(block);
            let unlisted = unlisted(&self.store.get(range, func.ty(func.operand(switch, 0))), func.cases(switch));
            return self.store.intern(&unlisted);
        }
        if !self.case_ranges.contains_key(&edge) {
            self.gather_cases(block);
        }
        self.store.intersection(range, self.case_ranges[&edge])
    }

    /// Does all of a switch's edges at once, since finding one edge's cases costs as much.
    fn gather_cases(&mut self, block: Block) {
        let (func, switch) = (self.func, self.func.end_of(block));
        let (edges, mut cases) = (func.outgoing(block), func.cases(switch).to_vec());
        cases.sort_unstable_by_key(|case| case.successor);
        self.case_ranges.extend(edges.iter().map(|&edge| (edge, RangeId::EMPTY)));
        for group in cases.chunk_by(|a, b| a.successor == b.successor) {
            let mut listed = Collector::new(func.ty(func.operand(switch, 0)).bits());
            group.iter().for_each(|case| listed.push(case.low, case.high));
            let range = self.store.intern(&listed.finish(Known::NOTHING).into());
            self.case_ranges.insert(edges[group[0].successor as usize], range);
        }
    }
}

/// The members that go to a switch's default.
fn unlisted(range: &Range, cases: &[Case]) -> Range {
    let mut rest = Collector::new(range.ints().width());
    for &(low, high) in &range.ints().spans::<u64>() {
        let nearby = cases[cases.partition_point(|case| case.high < low)..].iter().take_while(|case| case.low <= high);
        let mut next = Some(low);
        for case in nearby.filter(|case| case.successor != 0) {
            if let Some(start) = next.filter(|&start| start < case.low) {
                rest.push(start, case.low - 1);
            }
            next = case.high.checked_add(1);
        }
        if let Some(start) = next {
            rest.push(start, high);
        }
    }
    rest.finish(range.ints().known).into()
}
