//! What a proof may rely on: the place of the question, and the edges that it has split into.

use super::linear::{Atom, Linear};
use crate::domain::{Range, RangeId};
use crate::engine::{At, Cause, Engine};
use crate::infer::{Comparison, Comparisons, Fact, Term, View};
use crate::transfer::Orders;
use smallvec::SmallVec;
use weft_ir::{Edge, Function, Op, Terminator, Type};

/// A view that has the engine behind it.
pub trait ProofView<'a>: View<'a> {
    fn engine(&mut self) -> &mut Engine<'a>;
    /// Whether [`View::comparisons`] may find anything.
    fn is_related(&mut self, term: Term) -> bool;
    /// Whether a proof may go through the arguments of block parameters.
    fn looks_behind_joins(&self) -> bool;
    /// Conditions on the term that were met in one of two ways, before something else was learned.
    fn open_conditions(&mut self, term: Term) -> OpenConditions;
}

/// Each with its value.
pub type OpenConditions = SmallVec<[(Term, bool); 2]>;

impl<'a> ProofView<'a> for At<'_, 'a> {
    fn engine(&mut self) -> &mut Engine<'a> {
        self.engine
    }

    fn is_related(&mut self, term: Term) -> bool {
        self.engine.is_related(term.value, self.position)
    }

    fn looks_behind_joins(&self) -> bool {
        true
    }

    fn open_conditions(&mut self, term: Term) -> OpenConditions {
        let (func, index, mut open) = (self.engine.func, &self.engine.index, OpenConditions::new());
        let mut entry = index.entry(index.entry_at(term.value, self.position));
        for _ in 0..open.inline_size() {
            let site = index.site(entry.site);
            if let Cause::Edge(edge) = site.cause
                && site.start < index.last_narrowing(self.position)
                && let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge))
                && func.op(condition) == if edge == if_true { Op::Or } else { Op::And }
            {
                open.push((condition.into(), edge == if_true));
            }
            entry = index.entry(entry.outer);
        }
        open
    }
}

/// What a comparison says of the difference of its operands.
pub enum Claim {
    AtMostZero(Linear),
    Zero(Linear),
    NonZero(Linear),
}

pub struct Scope<'v, 'a> {
    pub view: &'v mut dyn ProofView<'a>,
    pub func: &'a Function,
    /// Edges by which the latest execution of their targets is supposed to have come.
    edges: SmallVec<[Edge; 4]>,
    /// The proof is about an earlier trip of a loop, of which the view knows nothing, nor the edges before this one.
    detached_at: Option<usize>,
    /// The ranges found since the edges last changed.
    memo: SmallVec<[Fact; 8]>,
}

/// Undoes [`Scope::enter`].
pub struct Exit(Option<usize>);

pub fn is_countable(ty: Type) -> bool {
    ty.is_int_or_ptr() && ty != Type::I128
}

impl<'v, 'a> Scope<'v, 'a> {
    pub fn new(view: &'v mut dyn ProofView<'a>) -> Self {
        Scope { func: view.func(), view, edges: SmallVec::new(), detached_at: None, memo: SmallVec::new() }
    }

    /// Supposes that the edge was taken. For a back edge, all else is set aside.
    pub fn enter(&mut self, edge: Edge) -> Exit {
        let exit = Exit(self.detached_at);
        if self.view.engine().index.retreats(self.func, edge) {
            self.detached_at = Some(self.edges.len());
        }
        self.edges.push(edge);
        self.memo.clear();
        exit
    }

    pub fn leave(&mut self, exit: Exit) {
        self.edges.pop();
        self.detached_at = exit.0;
        self.memo.clear();
    }

    /// That a pointer is not null is of no use to a proof, so it is not looked up.
    pub fn range_id(&mut self, term: Term) -> RangeId {
        if self.func.ty(term.value) == Type::PTR && self.func.op(term.value) != Op::Const {
            return RangeId::FULL;
        } else if let Some(known) = self.memo.iter().find(|known| known.term == term) {
            return known.range;
        }
        let is_detached = self.detached_at.is_some();
        let mut range = if is_detached { self.view.engine().definition(term.value) } else { self.view.range(term) };
        let engine = self.view.engine();
        for &edge in self.edges[self.detached_at.unwrap_or(0)..].iter().filter(|_| term.step == 0) {
            if engine.is_visible(term.value, self.func.source(edge)) {
                let there = engine.range_at(term.value, engine.index.on(edge));
                range = engine.transfers.store.intersection(range, there);
            }
        }
        self.memo.push(Fact { term, range });
        range
    }

    pub fn range(&mut self, term: Term) -> Range {
        let id = self.range_id(term);
        self.view.transfers().store.get(id, self.func.ty(term.value))
    }

    pub fn comparisons(&mut self, term: Term) -> Comparisons {
        let mut found = Comparisons::new();
        if self.detached_at.is_none() {
            self.view.comparisons(term, &mut found);
        }
        let engine = self.view.engine();
        for &edge in self.edges[self.detached_at.unwrap_or(0)..].iter().filter(|_| term.step == 0) {
            engine.comparisons(term.value, engine.index.on(edge), &mut found);
        }
        found
    }

    /// The term as a number. None for `undef`, which is another number at each use.
    pub fn read(&mut self, term: Term, signed: bool) -> Option<Linear> {
        let (ty, op) = (self.func.ty(term.value), self.func.op(term.value));
        let number = |bits: u128| Linear::number(if signed { ty.signed(bits) } else { bits as i128 });
        match self.func.as_bits(term.value) {
            _ if op == Op::Undef || !is_countable(ty) => None,
            Some(bits) => Some(number(bits)),
            None => Some(Linear::of(Atom { term, signed: signed || self.is_non_negative(term) })),
        }
    }

    pub fn is_non_negative(&mut self, term: Term) -> bool {
        self.atom_bounds(Atom { term, signed: true }).0 >= 0
    }

    pub fn operand(&mut self, term: Term, index: usize, signed: bool) -> Option<Linear> {
        let operand = self.view.operand(term, index);
        self.read(operand, signed)
    }

    pub fn atom_bounds(&mut self, atom: Atom) -> (i128, i128) {
        let range = self.range_id(atom.term);
        self.view.transfers().store.bounds(range, self.func.ty(atom.term.value), atom.signed)
    }

    pub fn bounds(&mut self, sum: &Linear) -> (i128, i128) {
        sum.atoms().fold((sum.constant, sum.constant), |(low, high), (atom, coefficient)| {
            let (least, most) = self.atom_bounds(atom);
            let ends = (least * i128::from(coefficient), most * i128::from(coefficient));
            (low + ends.0.min(ends.1), high + ends.0.max(ends.1))
        })
    }

    /// Equality holds in either reading, so it takes the one given.
    pub fn claim(&mut self, known: Comparison, signed: bool) -> Option<Claim> {
        let signed = match known.op {
            Op::Eq | Op::Ne => signed,
            Op::SLt | Op::SLe => true,
            Op::ULt | Op::ULe => false,
            _ => return None,
        };
        let difference = self.read(known.left, signed)?.minus(&self.read(known.right, signed)?)?;
        let orders = Orders::when(known.op, known.truth);
        let strictness = i128::from(!orders.contains(Orders::EQUAL));
        Some(match (orders.contains(Orders::LESS), orders.contains(Orders::GREATER)) {
            (true, false) => Claim::AtMostZero(difference.offset(strictness)),
            (false, true) => Claim::AtMostZero(difference.times(-1)?.offset(strictness)),
            (true, true) => Claim::NonZero(difference),
            (false, false) => Claim::Zero(difference),
        })
    }

    /// Orders terms by the time of their definition.
    pub fn time(&mut self, term: Term) -> (u32, u32) {
        (term.step, self.view.engine().index.position(term.value))
    }
}
