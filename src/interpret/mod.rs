//! `--interpret`: runs a program's IR as lowered and after each pass, and names the first pass after which it breaks a
//! promise or behaves differently.
//!
//! A run for each change of each function would take long. So every function takes its next change at once, and only
//! if some such run fails are the changes made one by one, in their true order, to find the one to blame.

mod history;
mod judge;

use weft_base::Loc;
use weft_ir::Module;
use weft_pp::Diagnostics;

use crate::command::Settings;
use crate::failure::{Outcome, fail};
use crate::system::files;
use history::{Change, Period};
use judge::{Finding, Judge};

pub const DEFAULT_STEP_LIMIT: u64 = 10_000_000;

/// Prints what the program writes. Reports an error unless it exits with 0, and every run came to that end.
pub fn interpret(settings: &Settings, step_limit: u64, module: &Module, diagnostics: &mut Diagnostics) -> Outcome {
    if !module.functions.iter().any(|func| &*module.symbols[func.symbol].name == "main") {
        return fail("'--interpret' needs a source that defines 'main'");
    }
    let mut judge = Judge::new(step_limit);
    let finding = match follow(settings, module, &mut judge) {
        Err(fault) => Some(fault),
        Ok(()) => match judge.failure {
            Some(failure) => Some(introduce("the program fails", failure)),
            None => judge.obstacle.map(|obstacle| introduce("cannot be interpreted", obstacle)),
        },
    };
    files::print(judge.output.into())?;
    match finding {
        Some(Finding { location: Loc::NONE, text }) => fail(text),
        Some(Finding { location, text }) => {
            diagnostics.error(location, text);
            Ok(())
        }
        None => Ok(()),
    }
}

fn introduce(words: &str, finding: Finding) -> Finding {
    Finding { text: format!("{words}: {}", finding.text), ..finding }
}

fn follow(settings: &Settings, module: &Module, judge: &mut Judge) -> Result<(), Finding> {
    // IR text may have been optimized already.
    let is_from_c = module.symbols.iter().any(|(_, data)| data.location != Loc::NONE);
    judge.examine(module, is_from_c).map_err(|fault| introduce("as lowered", fault))?;
    let [early, late] = history::record(&settings.optimizer, module);
    check(&early, judge)?;
    if late.start.symbols != early.start.symbols {
        judge.examine(&late.start, false).map_err(|fault| introduce("after the removal of unused symbols", fault))?;
    }
    check(&late, judge)
}

fn check(period: &Period, judge: &mut Judge) -> Result<(), Finding> {
    let mut hasty = judge.clone();
    if check_in_rounds(period, &mut hasty).is_ok() {
        *judge = hasty;
        return Ok(());
    }
    let mut module = period.start.clone();
    for change in &period.changes {
        apply(change, &mut module);
        let moment = format!("after '{}' on '{}'", change.pass, module.symbols[change.func.symbol].name);
        judge.examine(&module, false).map_err(|fault| introduce(&moment, fault))?;
    }
    Ok(())
}

fn check_in_rounds(period: &Period, judge: &mut Judge) -> Result<(), Finding> {
    let mut changes: Vec<&Change> = period.changes.iter().collect();
    changes.sort_by_key(|change| change.round);
    let mut module = period.start.clone();
    for round in changes.chunk_by(|one, other| one.round == other.round) {
        for change in round.iter() {
            apply(change, &mut module);
        }
        judge.examine(&module, false)?;
    }
    Ok(())
}

fn apply(change: &Change, module: &mut Module) {
    let func = module.functions.iter_mut().find(|func| func.symbol == change.func.symbol);
    func.expect("no pass adds a function").clone_from(&change.func);
}
