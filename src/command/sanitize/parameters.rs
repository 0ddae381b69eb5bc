//! `--param asan-*` and `--param tsan-*`.

use weft_opt::SanitizerParameters;

use crate::command::spelling::choose;
use crate::failure::{Outcome, fail};

type Switch = fn(&mut SanitizerParameters) -> &mut bool;

const SWITCHES: [(&str, Switch); 9] = [
    ("asan-globals", |it| &mut it.guards_globals),
    ("asan-stack", |it| &mut it.guards_stack),
    ("asan-instrument-allocas", |it| &mut it.guards_allocas),
    ("asan-instrument-reads", |it| &mut it.checks_reads),
    ("asan-instrument-writes", |it| &mut it.checks_writes),
    ("asan-memintrin", |it| &mut it.checks_library_calls),
    ("asan-use-after-return", |it| &mut it.uses_fake_stack),
    ("tsan-distinguish-volatile", |it| &mut it.tells_volatile_apart),
    ("tsan-instrument-func-entry-exit", |it| &mut it.reports_entry_and_exit),
];

const CALL_THRESHOLD: &str = "asan-instrumentation-with-call-threshold";

pub fn names() -> impl Iterator<Item = &'static str> {
    SWITCHES.iter().map(|&(name, _)| name).chain([CALL_THRESHOLD])
}

/// `name` is one of [`names`].
pub fn set(parameters: &mut SanitizerParameters, name: &str, value: &str) -> Outcome {
    let flag = format!("--param={name}=");
    if let Some((_, switch)) = SWITCHES.iter().find(|&&(known, _)| known == name) {
        *switch(parameters) = choose(&flag, value, &[("0", false), ("1", true)])?;
    } else if let Ok(threshold) = value.parse() {
        parameters.call_threshold = threshold;
    } else {
        return fail(format!("the argument of '{flag}' should be a non-negative integer"));
    }
    Ok(())
}
