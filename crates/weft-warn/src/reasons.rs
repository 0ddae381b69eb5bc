//! The conditions and assignments that gave an expression its range.
//!
//! The walk goes over the original expression and looks each part up in the copy. A condition counts if it narrowed
//! the part and no later one has superseded it. A variable leads on to the assignments whose values reach it.
//!
//! Cost: `limits::REASON_STEPS` values.

use weft_ir::{Block, Edge, Loc, Op, Value};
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

/// The least and the greatest number of a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub fn of(range: &Range, signed: bool) -> Option<Bounds> {
        let spans = range.spans(signed)?;
        let &(low, _) = spans.first()?;
        let &(_, high) = spans.last()?;
        Some(Bounds { low, high })
    }
}

struct Found {
    /// The original instruction that the reason is about, which puts the reasons in the order of the source.
    about: Value,
    reason: Reason,
}

struct Walk<'s, 'a> {
    study: &'s mut Study<'a>,
    found: Vec<Found>,
    /// The joins and stores that have been visited.
    followed: Vec<Value>,
    budget: u32,
}

/// For a value of the original, at a point of the copy.
pub fn reasons(study: &mut Study<'_>, original: Value, point: Point) -> Vec<Reason> {
    let mut walk = Walk { study, found: Vec::new(), followed: Vec::new(), budget: limits::REASON_STEPS };
    walk.expression(original, point);

    walk.found.truncate(limits::REASONS);
    walk.found.sort_by_key(|found| found.about);
    walk.found.into_iter().map(|found| found.reason).collect()
}

impl Walk<'_, '_> {
    fn add(&mut self, about: Value, location: Loc, kind: ReasonKind, text: String) {
        let reason = Reason { location, kind, text };
        if !self.found.iter().any(|found| found.reason == reason) {
            self.found.push(Found { about, reason });
        }
    }

    /// Takes one step from the budget. False if it has run out.
    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// Adds the reasons for an expression and for its parts.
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
            for operand in source.func.operands(original) {
                self.expression(operand, point);
            }
        }
    }

    /// Adds what has narrowed `value` on the way to `point`, and still shows in its range there.
    fn conditions(&mut self, original: Value, value: Value, point: Point) {
        if self.study.func.is_constant(value) || !self.spend() {
            return;
        }
        let signed = self.study.source.is_signed(original);
        let last = self.study.range(value, point);
        let causes: Vec<Cause> = self.study.ranges().narrowing_sites(value, point).take(limits::DOMINATORS).collect();

        for cause in causes {
            let Some((before, after)) = self.points_around(cause) else { continue };
            let before = self.study.range(value, before);
            let after = self.study.range(value, after);
            if !still_counts(&before, &after, &last, signed) {
                continue;
            }

            match cause {
                Cause::Edge(edge) => self.edge(edge, value),
                Cause::After(instruction) => self.survived(original, instruction),
                Cause::Join(block) => self.join(original, value, block),
                Cause::Nothing => {}
            }
        }
    }

    /// The points just before and just after a cause.
    fn points_around(&self, cause: Cause) -> Option<(Point, Point)> {
        match cause {
            Cause::Edge(edge) => Some((Point::End(self.study.func.source(edge)), Point::Edge(edge))),
            Cause::After(instruction) => Some((Point::Before(instruction), Point::After(instruction))),
            Cause::Join(block) => {
                let dominator = self.study.dominators.parent(block).unwrap_or(block);
                Some((Point::End(dominator), Point::Start(block)))
            }
            Cause::Nothing => None,
        }
    }

    /// Adds the conditions on each way into a block, except those that close a loop.
    fn join(&mut self, original: Value, value: Value, block: Block) {
        let func = self.study.func;
        for &edge in func.incoming(block) {
            if !self.study.retreats(edge) {
                self.conditions(original, value, Point::Edge(edge));
            }
        }
    }

    /// Adds the condition of an edge, and the reasons for what it compares the value with.
    fn edge(&mut self, edge: Edge, value: Value) {
        let source = self.study.source;
        let Some(subject) = source.subject(edge) else { return };
        let Some((location, text)) = source.condition(edge) else { return };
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
            Op::Check => "has passed a check",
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
        }
        if let Some(store) = self.store_of(read, value) {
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
        let earlier = stores.partition_point(|&store| store < read);
        stores.get(earlier.saturating_sub(1)).copied()
    }

    /// Adds a store, after the reasons for what it stores.
    fn assignment(&mut self, store: Value, value: Value, point: Point) {
        let source = self.study.source;
        if self.followed.contains(&store) {
            return;
        }
        self.followed.push(store);

        let stored = source.func.operand(store, 1);
        let count_before = self.found.len();
        self.expression(stored, point);
        let has_reasons = self.found.len() > count_before;

        let own = if self.study.func.is_constant(value) {
            self.study.range(value, point)
        } else {
            self.study.ranges().of(value)
        };
        let is_copy_of_unknown = own.is_full() && (!has_reasons || !source.func.op(stored).is_arithmetic());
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
    if before.is_subset(after) {
        return false;
    }
    let Some(before) = Bounds::of(before, signed) else { return true };
    let Some(after) = Bounds::of(after, signed) else { return true };
    let Some(last) = Bounds::of(last, signed) else { return true };

    let made_hole = before == after;
    let gave_low = after.low > before.low && after.low == last.low;
    let gave_high = after.high < before.high && after.high == last.high;
    made_hole || gave_low || gave_high
}
