//! Objects that one expression modifies twice, or modifies and reads, with no sequence point between.
//!
//! Each operand yields the accesses that it makes. Those of unordered operands are then compared.

use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprId, ExprKind};

/// How many nodes of one full expression are looked at.
const MOST_NODES: u32 = 200;

#[derive(Clone, Copy)]
struct Access {
    place: ExprId,
    /// The assignment or increment, if it is a write.
    writer: Option<ExprId>,
    /// A sequence point follows it before the value of the operand is known.
    is_complete: bool,
}

#[derive(Default)]
struct Search {
    accesses: Vec<Access>,
    nodes: u32,
    found: Option<Access>,
}

impl Lint<'_> {
    #[inline]
    pub fn check_sequence_points(&mut self, full_expression: ExprId) {
        if self.wants(Warning::SequencePoint) && self.has_effects(full_expression) {
            self.check_accesses(full_expression);
        }
    }

    fn check_accesses(&mut self, id: ExprId) {
        let mut search = Search::default();
        self.collect_accesses(id, &mut search);
        let Some(Access { place, writer: Some(writer), .. }) = search.found else { return };
        let name = match self.body[place].kind {
            ExprKind::Local(local) => self.quote(self.body[local].name),
            ExprKind::Global(global) => self.quote(self.unit.globals[global].name),
            ExprKind::Member { field, .. } => self.quote(self.unit.types.fields[field].name),
            _ => "an object".to_owned(),
        };
        self.warn(Warning::SequencePoint, self.body.loc_of(writer), format!("operation on {name} may be undefined"));
    }

    fn collect_accesses(&self, id: ExprId, search: &mut Search) {
        search.nodes += 1;
        if search.nodes > MOST_NODES {
            return;
        }

        let start = search.accesses.len();
        match self.body[id].kind {
            ExprKind::Load(place) => {
                self.collect_accesses(place, search);
                search.accesses.push(Access { place, writer: None, is_complete: false });
            }
            ExprKind::Comma { left, right } | ExprKind::Logical { left, right, .. } => {
                self.collect_accesses(left, search);
                search.complete(start);
                self.collect_accesses(right, search);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.collect_accesses(condition, search);
                search.complete(start);
                self.collect_accesses(then, search);
                self.collect_accesses(otherwise, search);
            }
            ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => {
                self.collect_unordered(id, search);
                let write = Access { place: target, writer: Some(id), is_complete: false };
                let mut earlier = search.accesses[start..].iter();
                // A compound assignment may read its target at any time.
                let reads = matches!(self.body[id].kind, ExprKind::Update { .. });
                if earlier
                    .any(|it| it.writer.is_some() && (reads || !it.is_complete) && self.same_value(it.place, target))
                {
                    search.found.get_or_insert(write);
                }
                search.accesses.push(write);
            }
            ExprKind::Call { .. } | ExprKind::Builtin { .. } => {
                self.collect_unordered(id, search);
                search.complete(start);
            }
            _ => self.collect_unordered(id, search),
        }
    }

    /// For a node whose operands may be evaluated in any order.
    fn collect_unordered(&self, id: ExprId, search: &mut Search) {
        let start = search.accesses.len();
        for operand in self.body.operands(id) {
            let middle = search.accesses.len();
            self.collect_accesses(operand, search);
            if search.found.is_none() {
                search.found = self.conflict(&search.accesses[start..middle], &search.accesses[middle..]);
            }
        }
    }

    fn conflict(&self, first: &[Access], second: &[Access]) -> Option<Access> {
        for (writes, others) in [(second, first), (first, second)] {
            for write in writes.iter().filter(|it| it.writer.is_some()) {
                if others.iter().any(|other| self.same_value(other.place, write.place)) {
                    return Some(*write);
                }
            }
        }
        None
    }
}

impl Search {
    fn complete(&mut self, start: usize) {
        for access in &mut self.accesses[start..] {
            access.is_complete = true;
        }
    }
}
