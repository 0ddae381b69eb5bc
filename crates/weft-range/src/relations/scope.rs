//! What a proof may rely on: the place of the question, and the edges that it has split into.

use super::linear::{Atom, Linear, Reading};
use crate::domain::{Range, RangeId};
use crate::engine::{At, Cause, Engine};
use crate::infer::{Comparison, Comparisons, Fact, Term, View};
use crate::limits;
use crate::transfer::Orders;
use smallvec::SmallVec;
use weft_ir::{Edge, Function, Op, Terminator, Type, Value};

/// A view that has the engine behind it.
pub trait ProofView<'a>: View<'a> {
    fn engine(&mut self) -> &mut Engine<'a>;
    /// Whether [`View::comparisons`] may find anything.
    fn is_related(&mut self, term: Term) -> bool;
    /// Whether a proof may go through the arguments of block parameters.
    fn looks_behind_joins(&self) -> bool;
    /// Those that involve the term, and after which something else was learned.
    fn open_conditions(&mut self, term: Term) -> OpenConditions;
}

/// A false `and`, a true `or`, or either on two integers. It says little when it is tested, since either operand may be
/// the reason.
#[derive(Clone, Copy)]
pub struct OpenCondition {
    pub condition: Term,
    pub range: RangeId,
}

pub type OpenConditions = SmallVec<[OpenCondition; limits::OPEN_CONDITIONS]>;

/// The `and` or the `or` of which a branch's edge says something that neither operand has to bear alone.
fn open_combination(func: &Function, condition: Value, truth: bool) -> Option<Value> {
    let combines_variables = |&value: &Value| {
        matches!(func.op(value), Op::And | Op::Or) && func.operands(value).all(|operand| !func.is_constant(operand))
    };
    match (func.op(condition), truth) {
        (Op::Or, true) | (Op::And, false) => Some(condition),
        (op, _) if op.is_int_comparison() => func.operands(condition).find(combines_variables),
        _ => None,
    }
}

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
        let func = self.engine.func;
        let index = &self.engine.index;
        let mut open = OpenConditions::new();
        for entry in index.entries_at(term.value, self.position).take(limits::OPEN_CONDITIONS) {
            let site = index.site(entry.site);
            if let Cause::Edge(edge) = site.cause
                && site.start < index.last_narrowing(self.position)
                && let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge))
                && let Some(combination) = open_combination(func, condition, edge == if_true)
            {
                let range = if combination == condition { RangeId::truth(edge == if_true) } else { RangeId::FULL };
                open.push(OpenCondition { condition: combination.into(), range });
            }
        }

        for integers in open.iter_mut().filter(|it| it.range == RangeId::FULL) {
            integers.range = self.range(integers.condition);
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

/// The least and the greatest value of a number.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

pub struct Scope<'v, 'a> {
    pub view: &'v mut dyn ProofView<'a>,
    pub func: &'a Function,
    /// Edges by which the latest execution of their targets is supposed to have come.
    edges: SmallVec<[Edge; 4]>,
    /// Where the last back edge is among them. From there on the proof is about an earlier iteration of a loop, of
    /// which neither the view nor the edges before it say anything.
    last_back_edge: Option<usize>,
    /// The ranges found since the edges last changed.
    memo: SmallVec<[Fact; 8]>,
}

/// What [`Scope::leave`] needs to undo [`Scope::enter`].
pub struct Entered {
    last_back_edge: Option<usize>,
}

/// Whether the prover can take values of this type as numbers.
pub fn is_countable(ty: Type) -> bool {
    ty.is_int_or_ptr() && ty != Type::I128
}

impl<'v, 'a> Scope<'v, 'a> {
    pub fn new(view: &'v mut dyn ProofView<'a>) -> Self {
        Scope { func: view.func(), view, edges: SmallVec::new(), last_back_edge: None, memo: SmallVec::new() }
    }

    /// Supposes that the edge was taken. For a back edge, all else is set aside.
    pub fn enter(&mut self, edge: Edge) -> Entered {
        let entered = Entered { last_back_edge: self.last_back_edge };
        if self.view.engine().index.retreats(self.func, edge) {
            self.last_back_edge = Some(self.edges.len());
        }
        self.edges.push(edge);
        self.memo.clear();
        entered
    }

    pub fn leave(&mut self, entered: Entered) {
        self.edges.pop();
        self.last_back_edge = entered.last_back_edge;
        self.memo.clear();
    }

    /// Where the supposed edges begin that can tell something of the term.
    #[inline]
    fn first_edge_for(&self, term: Term) -> usize {
        if term.step == 0 { self.last_back_edge.unwrap_or(0) } else { self.edges.len() }
    }

    pub fn range_id(&mut self, term: Term) -> RangeId {
        // That a pointer is not null is of no use to a proof, so it is not looked up.
        if self.func.ty(term.value) == Type::PTR && self.func.op(term.value) != Op::Const {
            return RangeId::FULL;
        }
        if let Some(known) = self.memo.iter().find(|known| known.term == term) {
            return known.range;
        }

        let mut range = match self.last_back_edge {
            Some(_) => self.view.engine().definition(term.value),
            None => self.view.range(term),
        };
        for &edge in &self.edges[self.first_edge_for(term)..] {
            let engine = self.view.engine();
            if engine.is_visible(term.value, self.func.source(edge)) {
                let on_edge = engine.range_at(term.value, engine.index.on(edge));
                range = engine.transfers.store.intersection(range, on_edge);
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
        if self.last_back_edge.is_none() {
            self.view.comparisons(term, &mut found);
        }
        for &edge in &self.edges[self.first_edge_for(term)..] {
            let engine = self.view.engine();
            engine.comparisons(term.value, engine.index.on(edge), &mut found);
        }
        found
    }

    /// The term as a number. None for `undef`, which is another number at each use.
    pub fn read(&mut self, term: Term, reading: Reading) -> Option<Linear> {
        let ty = self.func.ty(term.value);
        if self.func.op(term.value) == Op::Undef || !is_countable(ty) {
            return None;
        }
        if let Some(bits) = self.func.as_bits(term.value) {
            return Some(Linear::number(if reading == Reading::Signed { ty.signed(bits) } else { bits as i128 }));
        }

        let is_signed = reading == Reading::Signed || self.is_non_negative(term);
        Some(Linear::of(Atom { term, reading: if is_signed { Reading::Signed } else { Reading::Unsigned } }))
    }

    pub fn operand(&mut self, term: Term, index: usize, reading: Reading) -> Option<Linear> {
        let operand = self.view.operand(term, index);
        self.read(operand, reading)
    }

    pub fn constant_operand(&mut self, term: Term, index: usize) -> Option<i64> {
        self.func.as_i64(self.view.operand(term, index).value)
    }

    pub fn is_non_negative(&mut self, term: Term) -> bool {
        self.atom_bounds(Atom { term, reading: Reading::Signed }).low >= 0
    }

    /// Whether the atom is the term's number in this reading.
    pub fn reads_as(&mut self, atom: Atom, reading: Reading) -> bool {
        atom.reading == reading || self.is_non_negative(atom.term)
    }

    /// Those of the atom's type, in its reading.
    pub fn type_bounds(&self, atom: Atom) -> Bounds {
        let mask = self.func.ty(atom.term.value).mask() as i128;
        match atom.reading {
            Reading::Signed => Bounds { low: -(mask + 1) / 2, high: mask / 2 },
            Reading::Unsigned => Bounds { low: 0, high: mask },
        }
    }

    pub fn atom_bounds(&mut self, atom: Atom) -> Bounds {
        let range = self.range_id(atom.term);
        let ty = self.func.ty(atom.term.value);
        let (low, high) = self.view.transfers().store.bounds(range, ty, atom.reading == Reading::Signed);
        Bounds { low, high }
    }

    pub fn bounds(&mut self, sum: &Linear) -> Bounds {
        let mut total = Bounds { low: sum.constant, high: sum.constant };
        for (atom, coefficient) in sum.atoms() {
            let bounds = self.atom_bounds(atom);
            let at_low = bounds.low * i128::from(coefficient);
            let at_high = bounds.high * i128::from(coefficient);
            total.low += at_low.min(at_high);
            total.high += at_low.max(at_high);
        }
        total
    }

    /// Equality holds in either reading, so it takes the one given. None for a comparison of floats.
    pub fn claim(&mut self, known: Comparison, reading: Reading) -> Option<Claim> {
        if !known.op.is_int_comparison() {
            return None;
        }
        let reading = Reading::of(known.op).unwrap_or(reading);
        let difference = self.read(known.left, reading)?.minus(&self.read(known.right, reading)?)?;

        let orders = known.orders();
        let strictness = if orders.contains(Orders::EQUAL) { 0 } else { 1 };
        Some(match (orders.contains(Orders::LESS), orders.contains(Orders::GREATER)) {
            (true, false) => Claim::AtMostZero(difference.offset(strictness)),
            (false, true) => Claim::AtMostZero(difference.negated()?.offset(strictness)),
            (true, true) => Claim::NonZero(difference),
            (false, false) => Claim::Zero(difference),
        })
    }

    /// The atom that was defined last.
    pub fn latest(&mut self, atoms: impl Iterator<Item = Atom>) -> Option<Atom> {
        let index = &self.view.engine().index;
        atoms.max_by_key(|atom| (atom.term.step, index.position(atom.term.value)))
    }
}
