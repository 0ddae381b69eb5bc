//! A demand with probes in the copy: one for its place, and one for each of its values.

use smallvec::SmallVec;
use weft_ir::demand::Demand;
use weft_ir::{Block, Loc, Op, Value};
use weft_pp::Warning;
use weft_range::Point;

use crate::draft::Draft;
use crate::finding::Finding;
use crate::limits;
use crate::source::Source;
use crate::study::Study;

pub struct Site<'a> {
    pub demand: &'a Demand,
    pub function: &'a str,
    pub location: Loc,
    /// It comes after the other probes, and before the call.
    pub mark: Value,
    /// None if lowering has made something else of it.
    pub call: Option<Value>,
    probes: SmallVec<[Probe; 4]>,
}

struct Probe {
    original: Value,
    probe: Value,
}

impl<'a> Site<'a> {
    /// None if nothing leads there.
    pub fn new(source: Source<'a>, demand: &'a Demand, values: &[Value], draft: &mut Draft) -> Option<Site<'a>> {
        let func = source.func;
        let before = source.instruction_at(demand.spot)?;
        let probes = values.iter().map(|&original| Probe { original, probe: draft.probe(before, original) }).collect();
        Some(Site {
            demand,
            function: source.outline.spelled(demand.function),
            location: func.in_source(demand.location),
            mark: draft.mark(before),
            call: call_from(source, before),
            probes,
        })
    }

    pub fn point(&self) -> Point {
        Point::Before(self.mark)
    }

    /// Its block in the copy, unless the conditions on the way there cannot hold.
    pub fn live_block(&self, study: &mut Study<'_>) -> Option<Block> {
        study.block_of(self.mark).filter(|&block| study.may_run(block))
    }

    /// What one of its values is in the copy.
    pub fn value(&self, study: &Study<'_>, original: Value) -> Value {
        let found = self.probes.iter().find(|it| it.original == original).expect("each value has a probe");
        study.func.operand(found.probe, 0)
    }

    pub fn finding(&self, warning: Warning, message: String, notes: Vec<(Loc, String)>) -> Finding {
        Finding { warning, location: self.location, message, notes }
    }
}

/// The call whose arguments have been evaluated before this instruction of the original.
pub fn call_from(source: Source<'_>, first: Value) -> Option<Value> {
    let func = source.func;
    let following = std::iter::successors(Some(first), |&value| func.next(value));
    following.take(limits::NEARBY).find(|&value| func.op(value) == Op::Call)
}
