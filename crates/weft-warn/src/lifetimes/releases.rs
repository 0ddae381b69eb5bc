//! A deallocator that is given something that its allocator did not return.

use rustc_hash::FxHashMap;
use weft_ir::demand::{Demand, DemandKind, Family};
use weft_ir::{Op, Value};
use weft_pp::Warning;

use super::origins::find_origin;
use crate::finding::Finding;
use crate::objects::introduce;
use crate::site::{Site, call_from};
use crate::source::base_of;
use crate::study::Study;
use crate::witness::Rigour;

pub fn judge_releases(study: &mut Study<'_>, sites: &[Site<'_>]) -> Vec<Finding> {
    let source = study.source;
    let mut allocations: FxHashMap<Value, &Demand> = FxHashMap::default();
    for demand in source.outline.demands.iter().filter(|it| matches!(it.kind, DemandKind::Allocation { .. })) {
        let call = source.instruction_at(demand.spot).and_then(|first| call_from(source, first));
        allocations.extend(call.map(|call| (call, demand)));
    }

    let mut findings = Vec::new();
    for site in sites {
        if let DemandKind::Release { pointer, families, .. } = &site.demand.kind
            && study.block_of(site.mark).is_some()
        {
            let value = site.value(study, *pointer);
            let allocation = allocations.get(&base_of(study.func, value)).copied();
            let name = source.quoted(*pointer);
            findings.extend(unallocated(study, site, value));
            findings.extend(moved(study, site, value, &name, allocation));
            findings.extend(allocation.and_then(|allocation| mismatched(study, site, families, allocation)));
        }
    }
    findings
}

fn unallocated(study: &mut Study<'_>, site: &Site<'_>, pointer: Value) -> Option<Finding> {
    let func = study.func;
    let block = study.block_of(site.mark)?;
    let is_unallocated = |object| matches!(func.op(object), Op::SlotAddress | Op::Address | Op::Alloca);
    let origin = find_origin(study, pointer, block, Rigour::Strict, &is_unallocated)?;

    let (object, declaration) = introduce(study.source, func, origin.object);
    let object = if func.op(origin.object) == Op::Alloca { "memory on the stack".into() } else { object };
    let verb = if origin.conditions.is_some() { "may be" } else { "is" };
    let notes = declaration.into_iter().chain(origin.conditions.into_iter().flatten()).collect();
    let message = format!("'{}' {verb} called on {object}, which was not allocated on the heap", site.function);
    Some(site.finding(Warning::FreeNonheapObject, message, notes))
}

/// A pointer into the middle of an allocation, or past where a parameter points.
fn moved(
    study: &mut Study<'_>,
    site: &Site<'_>,
    pointer: Value,
    name: &str,
    allocation: Option<&Demand>,
) -> Option<Finding> {
    let func = study.func;
    if func.op(pointer) != Op::PtrAdd {
        return None;
    }
    let (base, step) = func.operand_pair(pointer);
    let offset = func.as_i64(step)?;
    let is_parameter = func.op(base) == Op::Param && func.block_of(base) == Some(func.entry());
    let is_allocated = allocation.is_some() && func.op(base) == Op::Call;
    if !(is_allocated && offset != 0 || is_parameter && offset > 0) {
        return None;
    }
    site.live_block(study)?;

    let note = |it: &Demand| (study.source.func.in_source(it.location), "the memory is allocated here".into());
    let message = format!("'{}' is called on pointer{name} with nonzero offset {offset}", site.function);
    Some(site.finding(Warning::FreeNonheapObject, message, allocation.map(note).into_iter().collect()))
}

fn mismatched(study: &mut Study<'_>, site: &Site<'_>, taken: &[Family], allocation: &Demand) -> Option<Finding> {
    let DemandKind::Allocation { families } = &allocation.kind else { return None };
    if families.iter().any(|family| taken.contains(family)) {
        return None;
    }
    site.live_block(study)?;

    let source = study.source;
    let allocator = source.outline.spelled(allocation.function);
    let message = format!("'{}' is called on a pointer from '{allocator}', which it does not match", site.function);
    let note = (source.func.in_source(allocation.location), format!("'{allocator}' returns it here"));
    Some(site.finding(Warning::MismatchedDealloc, message, vec![note]))
}
