//! `tests/run`: programs that must exit with 0. `tests/errors`: sources that must be refused.
//!
//! In both, a line `// flags: ...` adds to the command. `tests/command`: shell scripts that must succeed.

use std::path::Path;

use libtest_mimic::Failed;

use crate::bench::{Bench, flags_in, read_source};

/// How much of a failed script's trace is shown.
const TRACE_LINES: usize = 16;

pub fn script_succeeds(path: &Path) -> Result<(), Failed> {
    let script = format!("{}\nPROJECT=$2\nset -x\n. \"$1\"", include_str!("prelude.sh"));
    let ran = Bench::new().shell(&script, [path, Path::new(env!("CARGO_MANIFEST_DIR"))]);
    let trace: Vec<&str> = ran.stderr.lines().collect();
    if ran.status.success() { Ok(()) } else { Err(trace[trace.len().saturating_sub(TRACE_LINES)..].join("\n").into()) }
}

pub fn runs(path: &Path) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = read_source(path)?;
    for level in ["-O0", "-O2"] {
        let flags = [&[level, "--verify-each", "-o", "program", "-lm"], &flags_in(&source)[..]].concat();
        bench.compile(path, &flags).succeeded(&format!("compiling at {level}"))?;
        bench.run(["./program"]).succeeded(&format!("running at {level}"))?;
    }
    Ok(())
}

/// Each `// error: TEXT` or `// warning: TEXT` must match one on its line, and no other line may draw an error.
pub fn is_refused(path: &Path) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = read_source(path)?;
    let ran = bench.compile(path, &[&["-c", "-o", "object.o"], &flags_in(&source)[..]].concat());
    let prefix = format!("{}:", path.display());
    let said: Vec<(usize, &str)> = (ran.stderr.lines())
        .filter_map(|line| line.strip_prefix(&prefix)?.split_once(':'))
        .filter_map(|(number, rest)| Some((number.parse().ok()?, rest)))
        .collect();

    let mut faults = Vec::new();
    let mut expects_error = false;
    for (number, line) in (1..).zip(source.lines()) {
        for label in ["error: ", "warning: "] {
            let mut found = said.iter().filter(|said| said.0 == number).filter_map(|said| said.1.split_once(label));
            match line.split_once(&format!("// {label}")) {
                Some((_, text)) => {
                    expects_error |= label == "error: ";
                    if !found.any(|(_, message)| message.contains(text.trim())) {
                        faults.push(format!("line {number}: no {label}{text}"));
                    }
                }
                None if label == "error: " && found.next().is_some() => {
                    faults.push(format!("line {number}: unwanted error"))
                }
                None => {}
            }
        }
    }
    if ran.status.code() != Some(expects_error.into()) || bench.path("object.o").exists() == expects_error {
        faults.push(format!("the command ended with {}, or wrote the wrong files", ran.status));
    }
    if said.is_empty() {
        faults.push("nothing was reported".into());
    }
    if faults.is_empty() { Ok(()) } else { Err(format!("{}\n{}", faults.join("\n"), ran.stderr).into()) }
}
