//! The conditions and assignments that gave an expression its range.
//!
//! The walk goes over the original expression and looks each part up in the copy. A condition counts if it narrowed
//! the part and no later one has superseded it. A variable leads on to the assignments whose values reach it.
//!
//! Cost: `limits::REASON_STEPS` values.

use weft_ir::{Edge, Loc, Op, Value};
use weft_range::{Cause, Point, Range};

use crate::limits;
use crate::source::unwidened;
use crate::spelling::describe;
use crate::study::Study;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    /// It holds after its place.
    Condition,
    /// It happens at its place.
    Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub location: Loc,
    pub kind: ReasonKind,
    pub text: String,
}

impl Reason {
    pub(crate) fn into_note(self) -> (Loc, String) {
        let place = if self.kind == ReasonKind::Condition { "after this test" } else { "here" };
        (self.location, format!("because {} {place}", self.text))
    }
}

struct Walk<'s, 'a> {
    study: &'s mut Study<'a>,
    /// Each with the original instruction that it is about, which puts them in the order of the source.
    found: Vec<(Value, Reason)>,
    followed: Vec<Value>,
    fuel: u32,
}

/// For a value of the original, at a point of the copy.
pub fn reasons(study: &mut Study<'_>, original: Value, point: Point) -> Vec<Reason> {
    let mut walk = Walk { study, found: Vec::new(), followed: Vec::new(), fuel: limits::REASON_STEPS };
    walk.expression(original, point);
    walk.found.truncate(limits::REASONS);
    walk.found.sort_by_key(|found| found.0);
    walk.found.into_iter().map(|found| found.1).collect()
}

impl Walk<'_, '_> {
    fn add(&mut self, about: Value, location: Loc, kind: ReasonKind, text: String) {
        let reason = Reason { location, kind, text };
        if !self.found.iter().any(|found| found.1 == reason) {
            self.found.push((about, reason));
        }
    }

    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    fn expression(&mut self, original: Value, point: Point) {
        let source = self.study.source;
        if source.func.is_constant(original) || !self.spend() {
            return;
        }
        let Some(value) = self.study.counterpart(original) else { return };
        let op = source.func.op(original);
        if self.study.range(value, point).is_full() && self.study.func.op(value) != Op::PtrAdd {
            return;
        }
        self.conditions(original, value, point);
        if source.outline.mention_of(original).is_some() {
            self.assignments(original, value, point);
        } else if op.is_arithmetic() || matches!(op, Op::Expect | Op::Subobject) {
            source.func.operands(original).for_each(|operand| self.expression(operand, point));
        }
    }

    fn conditions(&mut self, original: Value, value: Value, point: Point) {
        if self.study.func.is_constant(value) || !self.spend() {
            return;
        }
        let func = self.study.func;
        let signed = self.study.source.is_signed(original);
        let last = self.study.range(value, point);
        let causes: Vec<Cause> = self.study.ranges().narrowing_sites(value, point).take(limits::DOMINATORS).collect();
        for cause in causes {
            let (before, after) = match cause {
                Cause::Edge(edge) => (Point::End(func.source(edge)), Point::Edge(edge)),
                Cause::After(instruction) => (Point::Before(instruction), Point::After(instruction)),
                Cause::Join(block) => {
                    (Point::End(self.study.dominators.parent(block).unwrap_or(block)), Point::Start(block))
                }
                Cause::Nothing => continue,
            };
            if !still_counts(&self.study.range(value, before), &self.study.range(value, after), &last, signed) {
                continue;
            }
            match cause {
                Cause::Edge(edge) => self.edge(edge, value),
                Cause::After(instruction) => self.survived(original, instruction),
                Cause::Join(block) => {
                    let edges = func.incoming(block).iter().filter(|&&edge| !self.study.retreats(edge));
                    let edges: Vec<Edge> = edges.copied().collect();
                    edges.into_iter().for_each(|edge| self.conditions(original, value, Point::Edge(edge)));
                }
                Cause::Nothing => {}
            }
        }
    }

    /// Adds the condition of an edge, and the reasons for what it compares the value with.
    fn edge(&mut self, edge: Edge, value: Value) {
        let source = self.study.source;
        let (Some(subject), Some((location, text))) = (source.subject(edge), source.condition(edge)) else { return };
        self.add(subject, location, ReasonKind::Condition, text);
        if source.func.op(subject).is_test() {
            for side in source.func.operands(subject) {
                if self.study.counterpart(unwidened(source.func, side)) != Some(value) {
                    self.expression(side, Point::End(self.study.func.source(edge)));
                }
            }
        }
    }

    /// An instruction that would have been undefined for other values.
    fn survived(&mut self, original: Value, instruction: Value) {
        let func = self.study.func;
        let role = match func.op(instruction) {
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem => "is a divisor",
            Op::Shl | Op::LShr | Op::AShr => "counts a shift",
            Op::Clz | Op::Ctz => "is scanned for a set bit",
            Op::Call => "is required not to be null",
            _ => "is dereferenced",
        };
        if let Some(name) = self.study.source.name_of(original) {
            self.add(instruction, self.study.location(instruction), ReasonKind::Action, format!("{name} {role}"));
        }
    }

    /// Follows a variable's value back through joins to the stores that gave it.
    fn assignments(&mut self, read: Value, value: Value, point: Point) {
        let func = self.study.func;
        if !self.spend() {
            return;
        } else if let Some(store) = self.store_of(read, value) {
            return self.assignment(store, value, point);
        }
        let Some(block) = func.block_of(value).filter(|_| func.op(value) == Op::Param) else { return };
        if self.followed.contains(&value) || func.incoming(block).len() > limits::JOINED_EDGES {
            return;
        }
        self.followed.push(value);
        for &edge in func.incoming(block) {
            let argument = func.argument_for(edge, value);
            self.conditions(read, argument, Point::Edge(edge));
            self.assignments(read, argument, Point::Edge(edge));
        }
    }

    /// Of the stores of this value under the name that is read: the last before the read, or else the first.
    fn store_of(&self, read: Value, value: Value) -> Option<Value> {
        let stores = self.study.stores_of(self.study.source.name_of(read)?, value);
        stores.get(stores.partition_point(|&store| store < read).saturating_sub(1)).copied()
    }

    fn assignment(&mut self, store: Value, value: Value, point: Point) {
        let source = self.study.source;
        if self.followed.contains(&store) {
            return;
        }
        self.followed.push(store);
        let stored = source.func.operand(store, 1);
        let known = self.found.len();
        self.expression(stored, point);
        let own = if self.study.func.is_constant(value) {
            self.study.range(value, point)
        } else {
            self.study.ranges().of(value)
        };
        let is_copy_of_unknown =
            own.is_full() && (self.found.len() == known || !source.func.op(stored).is_arithmetic());
        if is_copy_of_unknown && source.name_of(stored).is_none() {
            return;
        }
        let name = source.name_of(store).unwrap_or_default();
        let signed = source.is_signed(store);
        let range = || describe(&own, source.func.ty(stored), signed);
        let text = match source.expression(stored) {
            _ if source.func.as_i64(stored).is_some() => format!("{name} = {}", range()),
            text if text == "..." => format!("{name} becomes {}", range()),
            text => format!("{name} = {text}"),
        };
        self.add(store, source.location(store), ReasonKind::Action, text);
    }
}

/// Whether narrowing a range from `before` to `after` has left a trace in `last`.
fn still_counts(before: &Range, after: &Range, last: &Range, signed: bool) -> bool {
    let bounds = |range: &Range| range.spans(signed).and_then(|spans| Some((spans.first()?.0, spans.last()?.1)));
    match (bounds(before), bounds(after), bounds(last)) {
        _ if before.is_subset(after) => false,
        (Some(before), Some(after), Some(last)) if before != after => {
            (after.0 > before.0 && after.0 == last.0) || (after.1 < before.1 && after.1 == last.1)
        }
        _ => true,
    }
}
