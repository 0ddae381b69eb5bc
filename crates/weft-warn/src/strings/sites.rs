//! Which demands on strings are worth a copy, and who judges each.

use smallvec::{SmallVec, smallvec};
use weft_ir::Value;
use weft_ir::demand::{Content, Demand, DemandKind, Reader};
use weft_pp::Warning;

use super::lengths::Lengths;
use super::{copies, plain, prints};
use crate::finding::{Finding, Wanted};
use crate::objects::Aims;
use crate::site::Site;
use crate::source::Source;
use crate::study::Study;

/// The values to probe, if the demand is about strings and may be broken.
pub fn string_values(
    source: Source<'_>,
    demand: &Demand,
    wanted: &Wanted<'_>,
    aims: &Aims,
) -> Option<SmallVec<[Value; 4]>> {
    match &demand.kind {
        DemandKind::StringCopy(copy) => {
            let may_truncate = copy.bound.is_some() && wanted.has(Warning::StringopTruncation);
            let may_overflow = wanted.has(Warning::StringopOverflow) && aims.may_have_room(source, copy.destination);
            let values = [copy.destination.pointer, copy.source.pointer].into_iter().chain(copy.bound);
            if may_truncate || may_overflow { Some(values.collect()) } else { None }
        }
        DemandKind::Print(print) => {
            let is_wanted = match print.bound {
                Some(_) => wanted.has(Warning::FormatTruncation),
                None => wanted.has(Warning::FormatOverflow) && aims.may_have_room(source, print.destination),
            };
            let printed = print.pieces.iter().filter_map(|piece| match piece.content {
                Content::Integer { value, .. } => Some(value),
                Content::String { buffer, .. } => Some(buffer.pointer),
                Content::Measured(_) => None,
            });
            if is_wanted { Some(printed.chain([print.destination.pointer]).chain(print.bound).collect()) } else { None }
        }
        &DemandKind::Disjoint { written, other, count } if wanted.has(Warning::Restrict) => {
            let distance = plain::distance(source, written, other)?;
            if distance == 0 || count.is_some() { Some(count.into_iter().collect()) } else { None }
        }
        DemandKind::StringComparison { .. } if wanted.has(Warning::StringCompare) => {
            plain::hopeless_comparison(source, demand).map(|_| smallvec![])
        }
        &DemandKind::Read { pointer, reader: Reader::String } if wanted.has(Warning::StringopOverread) => {
            if plain::is_unterminated(source, pointer) {
                Some(smallvec![])
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The sites are in the order of the source.
pub fn judge_strings(study: &mut Study<'_>, sites: &[Site<'_>], wanted: &Wanted<'_>) -> Vec<Finding> {
    let mut lengths = Lengths::default();
    let mut findings = Vec::new();
    for site in sites {
        if study.block_of(site.mark).is_none() {
            continue;
        }
        let finding = match &site.demand.kind {
            DemandKind::StringCopy(copy) => copies::judge(study, &mut lengths, site, copy),
            DemandKind::Print(print) => prints::judge(study, &mut lengths, site, print, wanted),
            &DemandKind::Disjoint { written, other, count } => plain::overlap(study, site, written, other, count),
            DemandKind::StringComparison { .. } => plain::comparison(study.source, site),
            &DemandKind::Read { pointer, .. } => Some(plain::unterminated(study.source, site, pointer)),
            _ => None,
        };
        findings.extend(finding.filter(|_| site.live_block(study).is_some()));
    }
    findings
}
