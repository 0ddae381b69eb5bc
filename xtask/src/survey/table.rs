//! The survey's report, in Markdown.

use std::collections::BTreeMap;

use super::record::{Record, Verdict};

pub fn format(records: &[Record]) -> String {
    let mut lines = vec![
        "| Package | Result | CPU seconds | Files by Weft | Passes | Notes |".to_owned(),
        "|---|---|--:|--:|--:|---|".to_owned(),
    ];
    lines.extend(records.iter().filter(|record| record.counts()).map(row));

    let counted = records.iter().filter(|record| record.counts()).count();
    let passed: Vec<&Record> = records.iter().filter(|record| record.verdict == Verdict::Passed).collect();
    let at_first = passed.iter().filter(|record| !record.failed_before).count();
    lines.push(format!("\n{} of {counted} passed, {at_first} of them at the first try.", passed.len()));

    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    for record in records.iter().filter(|record| !record.counts()) {
        *reasons.entry(&record.reason).or_default() += 1;
    }
    lines.extend(reasons.iter().map(|(reason, count)| format!("Set aside, {reason}: {count}")));
    lines.join("\n") + "\n"
}

fn row(record: &Record) -> String {
    let mut notes = Vec::new();
    if !record.reason.is_empty() {
        notes.push(record.reason.clone());
    }
    if record.uses_openmp {
        notes.push("uses OpenMP".to_owned());
    }
    notes.extend(record.lost_probes.iter().map(|message| format!("only gcc passes a probe: {message}")));

    let Record { name, version, seconds, files_by_weft, passes, .. } = record;
    let result = record.verdict.word();
    format!("| {name} {version} | {result} | {seconds:.0} | {files_by_weft} | {passes} | {} |", notes.join("; "))
}

#[test]
fn packages_that_are_set_aside_do_not_count() {
    let record = |verdict, failed_before| Record { verdict, failed_before, ..Record::default() };
    let aside = Record { reason: "no tests".to_owned(), ..Record::default() };
    let records =
        [record(Verdict::Passed, false), record(Verdict::Passed, true), record(Verdict::Failed, false), aside];
    assert!(format(&records).ends_with("2 of 3 passed, 1 of them at the first try.\nSet aside, no tests: 1\n"));
}
