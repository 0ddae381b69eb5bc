//! A short, seeded slice of what `cargo xtask fuzz` does at length.

use std::path::Path;

use libtest_mimic::{Failed, Trial};
use weft_fuzz::{Search, Source};

use crate::bench::WEFT;

pub fn trials() -> Vec<Trial> {
    // The seeds of the IR span two kinds of output, and those of C are with and without exceptions.
    let slices = [
        ("random/ir", Source::Ir, 300..700),
        ("random/signatures", Source::Signatures, 0..200),
        ("random/c", Source::C, 10..30),
        ("random/loops", Source::Loops, 0..200),
        ("random/overruns", Source::Overruns, 0..75),
        ("random/undefined", Source::Undefined, 0..120),
    ];
    let trial = |(name, source, seeds): (&str, Source, std::ops::Range<u64>)| {
        Trial::test(name, move || {
            let search =
                Search { fault_limit: 1, ..Search::new(WEFT.into(), Path::new(env!("CARGO_TARGET_TMPDIR")).into()) };
            let mut findings = String::new();
            search.run(&source, seeds, &mut |finding| findings += &finding.to_string())?;
            if findings.is_empty() { Ok(()) } else { Err(Failed::from(findings)) }
        })
    };
    slices.map(trial).into()
}
