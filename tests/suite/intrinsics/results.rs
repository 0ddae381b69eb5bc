//! Runs the cases, and compares what they give.

use std::collections::BTreeMap;
use std::env;

use libtest_mimic::Failed;
use weft_target::intrinsics::Intrinsic;
use weft_target::{DEFAULT, Features};

use super::program::Program;
use crate::bench::Bench;

/// Rows with these words in their names give unspecified or changing results, or disturb the process.
const NEVER_RUN: &str = "undefined thread_pointer rdtsc rdpmc rdpid rdrand rdseed csr eflags base_u pkru xgetbv xsetbv \
    xsave xrstor monitor mwait tpause wbinvd wbnoinvd ptwrite enqcmd _xbegin _xend _xtest _xabort ldtrk";

/// A line of hashes for the number of each case.
type Results = BTreeMap<usize, String>;

pub struct Runner {
    /// What comes before the program's name. It is empty for this processor itself.
    emulator: String,
    features: Features,
}

impl Runner {
    pub fn for_rows(rows: &[Intrinsic]) -> Runner {
        let processors = DEFAULT.processors;
        let host = (processors.of_host)().unwrap_or_default();
        let architecture = processors.architecture("tigerlake").expect("the target knows this processor");
        let emulated = processors.with_requirements(architecture.features);
        let gains = |row: &Intrinsic| !host.contains(row.features()) && emulated.contains(row.features());

        match env::var("EMULATOR") {
            Ok(emulator) if rows.iter().any(gains) => Runner { emulator, features: emulated },
            _ => Runner { emulator: String::new(), features: host },
        }
    }

    pub fn can_run(&self, row: Intrinsic) -> bool {
        self.features.contains(row.features()) && !NEVER_RUN.split(' ').any(|word| row.name().contains(word))
    }

    /// The flags that enable all that it has.
    pub fn feature_flags(&self) -> Vec<String> {
        let processors = DEFAULT.processors;
        let usable = processors.members(self.features).filter(|feature| processors.supported.contains(feature.bit));
        usable.map(|feature| format!("-m{}", feature.name)).collect()
    }

    pub fn results(&self, bench: &Bench, object: &[u8]) -> Result<Results, Failed> {
        bench.write("run.o", object);
        let linkage = if self.emulator.is_empty() { "" } else { "-static" };
        let script = format!("gcc {linkage} run.o -o cases && {} ./cases", self.emulator);
        let output = bench.shell(&script, [""; 0]).succeeded("the cases")?.stdout;

        let mut results = Results::new();
        for (number, hashes) in output.lines().filter_map(|line| line.split_once(' ')) {
            results.insert(number.parse()?, hashes.to_owned());
        }
        Ok(results)
    }
}

pub fn differences(program: &Program<'_>, expected: &Results, found: &Results, flags: &[&str]) -> Option<String> {
    let mut wrong = Vec::new();
    for case in program.cases.iter().filter(|case| case.is_run) {
        // A build that runs fewer rounds prints a shorter line.
        if !expected[&case.number].starts_with(&found[&case.number]) {
            wrong.push(case.label());
        }
    }
    if wrong.is_empty() { None } else { Some(format!("with {flags:?}, these differ from GCC: {}", wrong.join(" "))) }
}
