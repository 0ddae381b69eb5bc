//! The feature levels that random programs are compiled for, and whether this processor can run the result.

use weft_target::{DEFAULT, Features};

/// Each has its own ways with vectors. The reference computes each product and each sum by itself.
pub(super) const LEVELS: [&str; 7] = [
    "-O2 -mavx",
    "-O2 -march=x86-64-v3 -ffp-contract=off",
    "-O2 -mavx512f -ffp-contract=off",
    "-O0 -march=x86-64-v3 -ffp-contract=off",
    "-O2 -march=x86-64-v4 -ffp-contract=off",
    "-O2 -march=x86-64-v2",
    "-O3 -march=icelake-client -mprefer-vector-width=512 -ffp-contract=off",
];

/// Whether this processor has all the features that the flags turn on.
pub(super) fn can_run(flags: &str) -> bool {
    let processors = DEFAULT.processors;
    let host = (processors.of_host)().unwrap_or(Features::BASELINE);
    flags.split_whitespace().filter_map(|flag| flag.strip_prefix("-m")).all(|name| {
        let wanted = match name.strip_prefix("arch=") {
            Some(architecture) => processors.architecture(architecture).map(|architecture| architecture.features),
            None => processors.feature(name).map(|feature| feature.bit),
        };
        wanted.is_none_or(|wanted| host.contains(wanted))
    })
}
