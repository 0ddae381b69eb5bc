//! Every row of the table of intrinsics against GCC: the same header, the same type, and the same results.
//!
//! There is one program for each group of rows, with a case for each row and each choice of its immediates. A case that
//! this processor cannot run is judged by its instructions.
//!
//! | Variable | Effect |
//! |---|---|
//! | `INTRINSICS=WORD` | Only the rows whose names hold this word |
//! | `EMULATOR=COMMAND` | Runs, on an emulated Tiger Lake, the static programs that this processor cannot |

mod encodings;
mod headers;
mod program;
mod results;

use std::collections::BTreeMap;
use std::env;

use libtest_mimic::{Failed, Trial};
use weft_target::DEFAULT;
use weft_target::intrinsics::{Intrinsic, Visibility};

use crate::bench::{Bench, WEFT};
use program::{Case, Program};
use results::Runner;

/// The header with most of the rows, which are therefore grouped by feature.
const LARGEST_HEADER: &str = "immintrin";

pub fn trials() -> Vec<Trial> {
    let wanted = env::var("INTRINSICS").unwrap_or_default();
    let mut groups: BTreeMap<(&str, &str), Vec<Intrinsic>> = BTreeMap::new();
    for row in DEFAULT.intrinsics.all().filter(|row| row.name().contains(&wanted)) {
        let header = match row.visibility() {
            Visibility::Header(header) => DEFAULT.intrinsics.header_name(header),
            Visibility::Everywhere => "stddef",
            Visibility::Internal => continue,
        };
        let group = match DEFAULT.processors.members(row.features()).last() {
            Some(feature) if header == LARGEST_HEADER => feature.name,
            _ => header,
        };
        groups.entry((group, header)).or_default().push(row);
    }

    let mut trials = headers::trials();
    for ((group, header), rows) in groups {
        trials.push(Trial::test(format!("intrinsics/rows/{group}"), move || check(header, &rows)));
    }
    trials
}

fn check(header: &str, rows: &[Intrinsic]) -> Result<(), Failed> {
    let bench = Bench::new();
    let runner = Runner::for_rows(rows);
    let cases = program::cases(rows, |row| runner.can_run(row));

    let whole = Program { header, cases: cases.iter().collect() };
    let theirs = whole.compile(&bench, "gcc", &["-O1", "-DREFERENCE"])?;
    let expected = runner.results(&bench, &theirs)?;

    let mut faults = Vec::new();
    for flags in [&["-O0"], &["-O2"]] {
        let ours = whole.compile(&bench, WEFT, flags)?;
        faults.extend(encodings::faults(&cases, &ours, &theirs));
        faults.extend(results::differences(&whole, &expected, &runner.results(&bench, &ours)?, flags));
    }

    // These builds tell nothing unless they run. `harness.h` explains the macros.
    type IsWanted = fn(&Case) -> bool;
    let all_features = runner.feature_flags();
    let mut builds: Vec<(Vec<&str>, IsWanted)> =
        vec![(vec!["-O2", "-DLATE"], |case| !case.immediates.is_empty()), (vec!["-O2", "-DFOLDED"], |_| true)];
    // More features bring other encodings and other choices of instruction.
    builds.push((["-O2"].into_iter().chain(all_features.iter().map(String::as_str)).collect(), |_| true));
    for (flags, is_wanted) in builds {
        let part = Program { header, cases: cases.iter().filter(|case| case.is_run && is_wanted(case)).collect() };
        if !part.cases.is_empty() {
            let ours = part.compile(&bench, WEFT, &flags)?;
            faults.extend(results::differences(&part, &expected, &runner.results(&bench, &ours)?, &flags));
        }
    }

    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}
