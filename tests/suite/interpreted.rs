//! Runs the programs of `tests/run` and `tests/cases` under `--interpret`, which checks that the promises in their IR
//! are true as lowered and after each pass.
//!
//! A program that needs what the interpreter lacks is checked as far as it gets. Those are counted, so that the net
//! cannot rot unseen. One that looks beneath the IR on purpose, as at the layout of a frame, says so on a line
//! `// not interpreted: REASON`, and is counted too.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Failed, Trial};

use crate::bench::{Bench, flags_in, read_source};
use crate::cases::markers_in;

/// A longer program is checked for this many steps only.
const STEPS: &str = "--interpret=300000";
const LEAST_PERCENT_FINISHED: usize = 50;

#[derive(Clone, PartialEq, Eq)]
enum Outcome {
    Finished,
    Unfinished(String),
    Failed(String),
}

struct Program {
    name: String,
    path: PathBuf,
    /// Shared by the program's own test and the count.
    outcome: OnceLock<Outcome>,
}

impl Program {
    fn outcome(&self) -> &Outcome {
        let failure = |failed: Failed| Outcome::Failed(failed.message().unwrap_or_default().into());
        self.outcome.get_or_init(|| interpret(&self.path, self.name.starts_with("cases")).unwrap_or_else(failure))
    }
}

pub fn trials(programs: Vec<(String, PathBuf)>, mut cases: Vec<(String, PathBuf)>) -> Vec<Trial> {
    cases.retain(|(_, path)| read_source(path).is_ok_and(|source| source.lines().any(|line| line.trim() == "// run")));
    let program = |(name, path)| Arc::new(Program { name, path, outcome: OnceLock::new() });
    let programs: Vec<Arc<Program>> = programs.into_iter().chain(cases).map(program).collect();
    let trial = |program: Arc<Program>| {
        Trial::test(format!("interpreted/{}", program.name), move || match program.outcome() {
            Outcome::Failed(message) => Err(message.into()),
            Outcome::Finished | Outcome::Unfinished(_) => Ok(()),
        })
    };
    let mut trials: Vec<Trial> = programs.iter().cloned().map(trial).collect();
    trials.push(Trial::test("interpreted/share", move || enough_are_finished(&programs)));
    trials
}

fn interpret(path: &Path, is_case: bool) -> Result<Outcome, Failed> {
    let source = read_source(path)?;
    if let Some(reason) = source.lines().find_map(|line| line.strip_prefix("// not interpreted:")) {
        return Ok(Outcome::Unfinished(reason.trim().into()));
    }
    let bench = Bench::new();
    let mut flags = vec![STEPS, "-w"];
    if is_case {
        let body = |name: &String| {
            let statement = if name.starts_with("dead_") { "__builtin_abort();" } else { "" };
            format!("__attribute__((noipa)) void {name}(void) {{ {statement} }}\n")
        };
        bench.write("markers.h", markers_in(&source).iter().map(body).collect::<String>());
        flags.extend(["-std=gnu17", "-include", "markers.h"]);
    }
    flags.extend(flags_in(&source));

    let mut outcome = Outcome::Finished;
    for level in ["-O0", "-O2"] {
        let ran = bench.compile(path, &[&[level], &flags[..]].concat());
        match ran.stderr.lines().find_map(|line| line.split_once("error: cannot be interpreted: ")) {
            Some((_, obstacle)) => outcome = Outcome::Unfinished(obstacle.into()),
            None => _ = ran.succeeded(&format!("interpreting at {level}"))?,
        }
    }
    Ok(outcome)
}

fn enough_are_finished(programs: &[Arc<Program>]) -> Result<(), Failed> {
    let mut unfinished = Vec::new();
    for program in programs {
        if let Outcome::Unfinished(obstacle) = program.outcome() {
            unfinished.push(format!("{}: {obstacle}\n", program.name));
        }
    }
    let finished = programs.iter().filter(|program| *program.outcome() == Outcome::Finished).count();
    let report =
        format!("{}{finished} of {} programs were interpreted to the end", unfinished.concat(), programs.len());
    if finished * 100 < programs.len() * LEAST_PERCENT_FINISHED {
        return Err(report.into());
    }
    println!("\n{report}");
    Ok(())
}
