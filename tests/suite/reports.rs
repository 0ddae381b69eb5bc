//! `tests/sanitize/undefined`: faulty programs, built with `-fsanitize=undefined`.
//!
//! Each line with `// report: TEXT` must draw a report with that text, once, and no other line may draw any. A line
//! `// flags: ...` adds to the command, `// levels: ...` replaces the usual levels, and `// status: N` expects a failure.

use std::path::Path;

use libtest_mimic::Failed;

use crate::bench::{Bench, flags_in, read_source};

const USUAL_LEVELS: &str = "-O0 -O1 -O2";

pub fn check(path: &Path) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = read_source(path)?;
    let setting = |name: &str| source.lines().find_map(|line| line.strip_prefix(name));
    let status: i32 = setting("// status: ").map_or(Ok(0), str::parse)?;

    for level in setting("// levels: ").unwrap_or(USUAL_LEVELS).split(' ') {
        let flags = [&[level, "-w", "-fsanitize=undefined", "--verify-each", "-o", "program"], &flags_in(&source)[..]];
        bench.compile(path, &flags.concat()).succeeded(&format!("compiling at {level}"))?;
        let ran = bench.run(["./program"]);

        let mut faults = mismatches(&source, &reports(path, &ran.stderr));
        if ran.status.code() != Some(status) {
            faults.push(format!("the program ended with {}", ran.status));
        }
        if !faults.is_empty() {
            return Err(format!("at {level}:\n{}\n{}", faults.join("\n"), ran.stderr).into());
        }
    }
    Ok(())
}

/// Each with its line's number, and the text from its column on.
fn reports<'a>(path: &Path, stderr: &'a str) -> Vec<(usize, &'a str)> {
    let prefix = format!("{}:", path.display());
    let errors = stderr.lines().filter(|line| line.contains(": runtime error: "));
    let placed = errors.filter_map(|line| line.strip_prefix(&prefix)?.split_once(':'));
    placed.filter_map(|(number, text)| Some((number.parse().ok()?, text))).collect()
}

fn mismatches(source: &str, reports: &[(usize, &str)]) -> Vec<String> {
    let mut faults = Vec::new();
    for (number, line) in (1..).zip(source.lines()) {
        let on_line: Vec<&str> = reports.iter().filter(|(line, _)| *line == number).map(|&(_, text)| text).collect();
        match line.split_once("// report: ") {
            Some((_, wanted)) if on_line.iter().filter(|text| text.contains(wanted)).count() != 1 => {
                faults.push(format!("line {number}: not one report of '{wanted}'"));
            }
            None if !on_line.is_empty() => faults.push(format!("line {number}: unwanted report")),
            _ => {}
        }
    }
    faults
}
