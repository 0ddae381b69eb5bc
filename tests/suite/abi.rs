//! `tests/abi`: objects from Weft and from GCC call each other, with every kind of argument and result.

use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::bench::{Bench, WEFT};

pub fn trials() -> Vec<Trial> {
    let directions = [("weft_calls_gcc", "caller.c", "callee.c"), ("gcc_calls_weft", "callee.c", "caller.c")];
    let trial = |(name, ours, theirs)| Trial::test(format!("abi/{name}"), move || check(ours, theirs));
    directions.map(trial).into()
}

fn check(ours: &str, theirs: &str) -> Result<(), Failed> {
    let bench = Bench::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/abi");
    let [ours, theirs] = [ours, theirs].map(|name| folder.join(name).display().to_string());
    bench.run(["gcc", "-c", &theirs, "-o", "theirs.o"]).succeeded("gcc")?;
    for level in ["-O0", "-O2"] {
        bench.run([WEFT, level, "--verify-each", &ours, "theirs.o", "-o", "program"]).succeeded(level)?;
        bench.run(["./program"]).succeeded(&format!("running at {level}"))?;
    }
    Ok(())
}
