//! A pointer that is used after `free`, `realloc` or another deallocator has been given it.
//!
//! The use is *certain* if it follows the release on every path, and *conditional* otherwise. Either the release
//! dominates it, or one plain test chooses the release and the path solver finds a way on from there.

use rustc_hash::FxHashMap;
use weft_ir::demand::DemandKind;
use weft_ir::{Block, Class, Edge, Function, Loc, Op, Value};
use weft_pp::Warning;
use weft_range::Point;

use super::uses::{Use, UseKind, find_uses};
use crate::finding::Finding;
use crate::limits;
use crate::site::Site;
use crate::source::base_of;
use crate::study::Study;
use crate::witness::{Goal, Rigour, find_witness};

/// The levels of `-Wuse-after-free=` from which these are reported.
const CONDITIONAL_USES: u8 = 2;
const EQUALITY_TESTS: u8 = 3;

/// In terms of the copy.
struct Release<'s> {
    site: &'s Site<'s>,
    call: Value,
    block: Block,
    pointer: Value,
    resizes: bool,
}

enum Likelihood {
    Certain,
    Conditional(Vec<(Loc, String)>),
}

pub fn find_uses_after_free(study: &mut Study<'_>, sites: &[Site<'_>], level: u8) -> Vec<Finding> {
    let func = study.func;
    let releases: Vec<Release<'_>> = sites.iter().filter_map(|site| Release::at(study, site)).collect();
    if releases.is_empty() {
        return Vec::new();
    }

    let mut by_base: FxHashMap<Value, Vec<Use>> =
        releases.iter().map(|release| (base_of(func, release.pointer), Vec::new())).collect();
    for found in find_uses(study, |base| by_base.contains_key(&base)) {
        if found.kind != UseKind::Equality || level >= EQUALITY_TESTS {
            by_base.entry(base_of(func, found.pointer)).or_default().push(found);
        }
    }

    let mut findings = Vec::new();
    for release in &releases {
        findings.extend(release.faults(study, &by_base[&base_of(func, release.pointer)], level));
    }
    findings
}

fn is_derived_from(func: &Function, mut pointer: Value, ancestor: Value) -> bool {
    while pointer != ancestor && func.op(pointer) == Op::PtrAdd {
        pointer = func.operand(pointer, 0);
    }
    pointer == ancestor
}

impl<'s> Release<'s> {
    fn at(study: &Study<'_>, site: &'s Site<'s>) -> Option<Release<'s>> {
        let DemandKind::Release { pointer, resizes, .. } = site.demand.kind else { return None };
        let call = site.call?;
        let block = study.block_of(call)?;
        let pointer = site.value(study, pointer);
        if study.func.is_constant(pointer) { None } else { Some(Release { site, call, block, pointer, resizes }) }
    }

    fn faults(&self, study: &mut Study<'_>, uses: &[Use], level: u8) -> Vec<Finding> {
        let mut findings = Vec::new();
        if study.spend(uses.len()).is_none() {
            return findings;
        }
        // The call is a use itself, and only those after it in the order can follow it.
        let Some(own) = uses.iter().position(|it| it.instruction == self.call) else { return findings };
        let mut searches_left = limits::READS;

        for later in uses[own..].iter().filter(|it| it.instruction != self.call) {
            let likelihood = if !is_derived_from(study.func, later.pointer, self.pointer) {
                None
            } else if study.dominators.dominates(self.block, later.block) {
                self.dominated_use(study, later)
            } else if level >= CONDITIONAL_USES && searches_left > 0 && self.fork_before(study, later).is_some() {
                searches_left -= 1;
                self.use_after_fork(study, later)
            } else {
                None
            };

            match likelihood {
                Some(Likelihood::Certain) => findings.push(self.finding(study, later, "used", Vec::new())),
                Some(Likelihood::Conditional(notes)) if level >= CONDITIONAL_USES => {
                    findings.push(self.finding(study, later, "may be used", notes));
                }
                _ => {}
            }
            if findings.len() == limits::READS {
                break;
            }
        }
        findings
    }

    fn dominated_use(&self, study: &mut Study<'_>, later: &Use) -> Option<Likelihood> {
        let point = Point::Before(later.instruction);
        let is_null = study.range(self.pointer, self.site.point()).as_constant() == Some(0);
        if is_null || !study.may_run(later.block) {
            return None;
        }
        let is_unavoidable = study.is_unavoidable(self.block, later.block);

        // The old object lives on if the call has failed, and any test in between may be how the program knows.
        if self.resizes {
            let has_succeeded = study.range(self.call, point).is_non_zero();
            let has_stayed = study.ranges().compare(Op::Eq, self.call, self.pointer, point) == Some(true);
            if has_stayed || !has_succeeded && !is_unavoidable {
                return None;
            }
        }
        Some(if is_unavoidable { Likelihood::Certain } else { Likelihood::Conditional(Vec::new()) })
    }

    /// The edge of a test that leads straight to the release, if the use comes after that test too.
    fn fork_before(&self, study: &Study<'_>, later: &Use) -> Option<Edge> {
        let func = study.func;
        let way = study.only_entrance(self.block).filter(|_| !self.resizes && later.kind == UseKind::Access)?;
        let test = func.source(way);
        let is_plain = func.op(func.end_of(test)) == Op::Branch && func.op(func.end_of(self.block)) == Op::Jump;
        if is_plain && study.dominators.dominates(test, later.block) { Some(way) } else { None }
    }

    fn use_after_fork(&self, study: &mut Study<'_>, later: &Use) -> Option<Likelihood> {
        let func = study.func;
        let way = self.fork_before(study, later)?;
        let start = func.source(way);

        // A later call may never return, and a test of the object itself is likely about a count of references.
        let mut rest = std::iter::successors(func.next(self.call), |&value| func.next(value));
        if rest.any(|value| func.op(value).class() == Class::Effect)
            || self.bears_on(func, func.operand(func.end_of(start), 0), &mut { limits::SLICE })
        {
            return None;
        }

        let mends = |edge: Edge| func.source(edge) == start && edge != way;
        let goal = Goal { start, target: later.block, mends: &mends, menders: &[], rigour: Rigour::Strict };
        let witness = find_witness(study, &goal)?;
        Some(Likelihood::Conditional(witness.notes(study)))
    }

    fn bears_on(&self, func: &Function, value: Value, fuel: &mut u32) -> bool {
        if *fuel == 0 || value == self.pointer {
            return true;
        }
        *fuel -= 1;
        func.op(value) != Op::Param && func.operands(value).any(|operand| self.bears_on(func, operand, fuel))
    }

    fn finding(&self, study: &Study<'_>, later: &Use, verb: &str, mut notes: Vec<(Loc, String)>) -> Finding {
        let source = study.source;
        let function = self.site.function;
        let name = source.quoted(base_of(source.func, later.original));
        notes.insert(0, (self.site.location, format!("it is passed to '{function}' here")));
        Finding {
            warning: Warning::UseAfterFree,
            location: source.location(later.instruction),
            message: format!("pointer{name} {verb} after '{function}'"),
            notes,
        }
    }
}
