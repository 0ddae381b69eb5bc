//! Whether a value breaks its limits.
//!
//! A range holds more than the values that occur, so that it merely overlaps the forbidden ones proves nothing. One of
//! three things must be shown: that every value is forbidden, that a comparison with a constant lets a forbidden one
//! through, or that a forbidden constant arrives on some path.

use weft_ir::{Block, Edge, Op, Value};
use weft_range::{Cause, Point};

use crate::affine::{Affine, tested_against_constant};
use crate::limits;
use crate::source::fails_assertion;
use crate::study::Study;
use crate::witness::{Rigour, Witness, find_arrival};

/// The values that are allowed, in one reading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Allowed {
    pub low: i128,
    pub high: i128,
    pub signed: bool,
}

impl Allowed {
    pub const NON_ZERO: Allowed = Allowed { low: 1, high: u64::MAX as i128, signed: false };

    fn has(self, number: i128) -> bool {
        (self.low..=self.high).contains(&number)
    }
}

pub enum Verdict {
    Always,
    /// A guard or a loop's bound lets this value through.
    Reaches(i128),
    /// The same, in a loop that surely runs from a constant to that value.
    Counted(i128),
    OnPath(i128, Witness),
}

/// A value that moves by a fixed step in every iteration of a loop.
#[derive(Clone, Copy)]
struct Counter {
    /// If it is a constant.
    start: Option<i128>,
    step: i128,
}

struct Trial<'s, 'a> {
    study: &'s mut Study<'a>,
    value: Value,
    form: Affine,
    point: Point,
    block: Block,
    allowed: Allowed,
    spans: Vec<(i128, i128)>,
}

/// For a value of the copy, at a probe.
pub fn verdict(study: &mut Study<'_>, value: Value, probe: Value, allowed: Allowed) -> Option<Verdict> {
    let point = Point::Before(probe);
    let block = study.block_of(probe)?;
    let spans = study.range(value, point).spans(allowed.signed)?;
    if spans.iter().all(|&(low, high)| allowed.has(low) && allowed.has(high)) {
        return None;
    }
    let is_always =
        allowed.high < allowed.low || spans.iter().all(|&(low, high)| high < allowed.low || low > allowed.high);
    let mut trial = Trial { form: Affine::of(study.func, value), study, value, point, block, allowed, spans };
    let verdict = if is_always { Verdict::Always } else { trial.let_through().or_else(|| trial.on_path())? };
    if study.may_run(block) { Some(verdict) } else { None }
}

impl Trial<'_, '_> {
    fn is_forbidden_member(&self, number: i128) -> bool {
        !self.allowed.has(number) && self.spans.iter().any(|&(low, high)| (low..=high).contains(&number))
    }

    fn let_through(&mut self) -> Option<Verdict> {
        let func = self.study.func;
        let root = self.form.root;
        // A guard that lets zero through is seldom about the division or the access.
        if self.allowed == Allowed::NON_ZERO {
            return None;
        }
        let causes = self.study.ranges().narrowing_sites(root, self.point).take(limits::DOMINATORS);
        let edges: Vec<Edge> =
            causes.filter_map(|it| if let Cause::Edge(edge) = it { Some(edge) } else { None }).collect();
        edges.into_iter().find_map(|guard| {
            let subject = func.operand(func.end_of(func.source(guard)), 0);
            let is_plain = func.op(subject).is_int_comparison() && tested_against_constant(func, subject) == Some(root);
            if !is_plain || self.is_assertion(guard) {
                return None;
            }

            let is_signed = !matches!(func.op(subject), Op::ULt | Op::ULe);
            let worst = self.worst_past(guard, is_signed)?;
            if self.is_guarded_otherwise() {
                return None;
            }
            let is_counted = self.counter().is_some_and(|it| it.start.is_some()) && self.runs_to_its_end(guard);
            Some(if is_counted { Verdict::Counted(worst) } else { Verdict::Reaches(worst) })
        })
    }

    /// An assertion that is too lax does not say that the value occurs.
    fn is_assertion(&self, guard: Edge) -> bool {
        let func = self.study.func;
        let others = func.outgoing(func.source(guard)).iter().filter(|&&edge| edge != guard);
        let mut last_effects = others.filter_map(|&edge| func.previous(func.end_of(func.target(edge))));
        last_effects.any(|value| fails_assertion(func, self.study.source.symbols, value))
    }

    /// The forbidden value that results from the last one that a guard lets through, if that surely occurs.
    fn worst_past(&mut self, guard: Edge, signed: bool) -> Option<i128> {
        let root = self.form.root;
        let counter = self.counter();

        // Lower bounds are mostly tests for errors, which say nothing of what else can occur.
        let goes_up = counter.is_none_or(|counter| counter.step > 0);
        let source = self.study.func.source(guard);
        let mut far_end_at = |point: Point| {
            let spans = self.study.range(root, point).spans(signed)?;
            if goes_up { spans.last().map(|&(_, high)| high) } else { spans.first().map(|&(low, _)| low) }
        };
        let before = far_end_at(Point::End(source))?;
        let after = far_end_at(Point::Edge(guard))?;
        let last = far_end_at(self.point)?;
        let worst = self.form.at(last);

        // A faulty last iteration may have persuaded the ranges that the loop's test never fails.
        let is_its_bound = before != last || (counter.is_some() && self.is_at_constant(guard, last));
        if after != last || !is_its_bound || !self.is_forbidden_member(worst) {
            return None;
        }

        let last_but_one = if goes_up { last - 1 } else { last + 1 };
        let is_off_by_one = self.allowed.has(self.form.at(last_but_one));
        let is_sure = match counter {
            // Uneven steps may pass over the last value.
            None => is_off_by_one && !self.is_carried_round(root),
            Some(Counter { start: None, step }) => is_off_by_one && step.abs() == 1,
            Some(Counter { start: Some(start), step }) => {
                (last - start) % step == 0 && (is_off_by_one || self.runs_to_its_end(guard))
            }
        };
        if is_sure { Some(worst) } else { None }
    }

    fn is_carried_round(&self, value: Value) -> bool {
        let func = self.study.func;
        func.op(value) == Op::Param && func.block_of(value).is_some_and(|block| self.study.loops.is_header(block))
    }

    /// Whether a guard compares with a constant that is within one of where it is for this value of the root.
    fn is_at_constant(&self, guard: Edge, root: i128) -> bool {
        let func = self.study.func;
        let sides = func.operands(func.operand(func.end_of(func.source(guard)), 0));
        let values = sides.map(|side| func.as_i64(side).map_or_else(|| Affine::of(func, side).at(root), i128::from));
        values.reduce(|one, other| one - other).is_some_and(|distance| distance.abs() <= 1)
    }

    /// The root as a counter, if it is one.
    fn counter(&self) -> Option<Counter> {
        let func = self.study.func;
        let root = self.form.root;
        let header = func.block_of(root).filter(|_| func.op(root) == Op::Param)?;
        let entrance = self.study.only_entrance(header)?;
        let edges = func.incoming(header);
        let step_along = |&edge: &Edge| {
            Some(Affine::of(func, func.argument_for(edge, root)))
                .filter(|it| it.root == root && it.scale == 1)
                .map(|it| it.offset)
        };
        let mut steps = edges.iter().filter(|&&edge| edge != entrance).map(step_along);
        let step = steps.next()?.filter(|&step| step != 0)?;
        let start = func.as_i64(func.argument_for(entrance, root)).map(i128::from);
        if steps.all(|other| other == Some(step)) { Some(Counter { start, step }) } else { None }
    }

    /// Whether the guard's test is the only way out of a loop, each of whose trips comes to the probe.
    fn runs_to_its_end(&mut self, guard: Edge) -> bool {
        let func = self.study.func;
        let loops = self.study.loops;
        let test = self.study.func.source(guard);
        let Some(own) = loops.of(test).filter(|&own| func.block_of(self.form.root) == Some(loops.header(own))) else {
            return false;
        };
        let is_in_order = |edge: Edge| match func.target(edge) {
            target if target == loops.header(own) => self.study.dominators.dominates(self.block, func.source(edge)),
            target => loops.contains(own, target) || func.source(edge) == test,
        };
        let holds = loops.blocks(own).iter().flat_map(|&block| func.outgoing(block)).all(|&edge| is_in_order(edge));
        self.study.spend(loops.blocks(own).len()).is_some() && holds
    }

    /// Whether a branch on the way bears on the root in a manner that its range may not show.
    fn is_guarded_otherwise(&self) -> bool {
        let func = self.study.func;
        let root = self.form.root;
        for block in self.study.dominators_of(self.block) {
            let Some(parent) = self.study.dominators.parent(block).filter(|_| func.block_of(root) != Some(block))
            else {
                return false;
            };
            let end = func.end_of(parent);
            if matches!(func.op(end), Op::Branch | Op::Switch) {
                let subject = func.operand(end, 0);
                // An inner loop ends sooner or later, and arms that meet again decide nothing, unless one never
                // returns.
                let ends_inner_loop =
                    self.study.loops.of(parent).is_some_and(|it| !self.study.loops.contains(it, self.block));
                let decides = self.study.only_entrance(block).is_some() && !ends_inner_loop;
                let is_understood = decides && tested_against_constant(func, subject) == Some(root);
                if !is_understood && self.depends_on_root(subject, decides, &mut { limits::SLICE }) {
                    return true;
                }
            }
        }
        true
    }

    fn depends_on_root(&self, value: Value, through_memory: bool, fuel: &mut u32) -> bool {
        if *fuel == 0 {
            return true;
        }
        *fuel -= 1;

        let func = self.study.func;
        value == self.form.root
            || (through_memory || func.op(value).is_arithmetic())
                && func.operands(value).any(|operand| self.depends_on_root(operand, through_memory, fuel))
    }

    fn on_path(&mut self) -> Option<Verdict> {
        let func = self.study.func;
        let root = self.form.root;
        let value = self.value;
        let join = func.block_of(root).filter(|_| func.op(root) == Op::Param)?;
        if func.incoming(join).len() > limits::JOINED_EDGES {
            return None;
        }
        let mut edges = func.incoming(join).to_vec();
        edges.sort_by_key(|&edge| self.study.dominators.order_index(func.source(edge)));
        edges.into_iter().find_map(|way| {
            let number = self.form.at(func.as_i64(func.argument_for(way, root))?.into());
            if !self.is_forbidden_member(number) {
                return None;
            }
            let witness = find_arrival(self.study, way, self.block, Rigour::Strict)?;
            let spans = self.study.solver().range(value).spans(self.allowed.signed)?;
            if spans == [(number, number)] { Some(Verdict::OnPath(number, witness)) } else { None }
        })
    }
}
