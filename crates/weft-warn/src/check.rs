//! All the range warnings of one unit.

use std::cmp::Reverse;
use std::sync::Mutex;

use smallvec::smallvec;
use weft_base::activity;
use weft_ir::demand::DemandKind;
use weft_ir::{Module, Symbol};
use weft_opt::{Cleaner, References, Workers};
use weft_pp::{Diagnostics, SourceMap, Warning};

use crate::clobbered::find_clobbered;
use crate::draft::Draft;
use crate::endings::Endings;
use crate::finding::{Finding, Wanted};
use crate::lifetimes::{Exposures, find_uses_after_free, judge_releases};
use crate::limits;
use crate::null_tests::find_null_tests;
use crate::recursion::find_infinite_recursion;
use crate::site::Site;
use crate::source::Source;
use crate::strings::{judge_strings, string_values};
use crate::study::study;
use crate::unset::{Marked, find_suspects, judge};
use crate::values::{Asked, find_questions};

const UNPOISONED: &str = "a panic ends the process";

/// Adds the warnings about a module, which no pass may have touched, in the order of the source.
pub fn check(module: &Module, sources: &SourceMap, diagnostics: &mut Diagnostics, workers: &dyn Workers) {
    if module.outlines.is_empty() {
        return;
    }
    let wanted = Wanted::new(diagnostics);
    let mut functions = Source::all(module, sources);
    let cleaner = Cleaner::new(&module.symbols);
    let endings = Endings::new(module);
    functions.retain(|source| diagnostics.shows_warnings_at(module.symbols[source.func.symbol].location, sources));
    functions.sort_by_key(|source| Reverse(source.func.value_count()));
    let found: Mutex<Vec<(Symbol, Finding)>> = Mutex::default();
    workers.for_each(functions.len(), &|index| {
        let source = functions[index];
        let findings = check_function(source, &wanted, &cleaner, &endings);
        if !findings.is_empty() {
            found.lock().expect(UNPOISONED).extend(findings.into_iter().map(|finding| (source.func.symbol, finding)));
        }
    });
    let mut found = found.into_inner().expect(UNPOISONED);
    if found.is_empty() {
        return;
    }
    // What nothing refers to is lowered at one level and not at the others.
    let references = References::new(module, module.functions.iter());
    found.retain(|(function, _)| references.is_reached(*function));
    found.sort_by_key(|(_, finding)| (sources.root(finding.location), finding.location, finding.warning as usize));
    let line = |finding: &Finding| sources.position(finding.location).map(|it| (it.file, it.line));
    // One fault may show in a subscript and in its access, or in each word of a structure.
    let is_about_memory =
        |finding: &Finding| matches!(finding.warning, Warning::ArrayBounds | Warning::NullDereference);
    found.dedup_by(|(_, later), (_, earlier)| {
        later.warning == earlier.warning
            && line(later) == line(earlier)
            && (is_about_memory(later) || later.message == earlier.message)
    });
    for (_, Finding { warning, location, message, notes }) in found {
        diagnostics.warn(warning, location, message);
        for (location, text) in notes {
            diagnostics.note(location, text);
        }
    }
}

fn check_function(source: Source<'_>, wanted: &Wanted<'_>, cleaner: &Cleaner<'_>, endings: &Endings) -> Vec<Finding> {
    activity::enter_function(&source.symbols[source.func.symbol].name);
    activity::enter_pass("warnings");
    let mut findings = Vec::new();
    if wanted.has(Warning::NonNullCompare) {
        findings.extend(find_null_tests(source));
    }

    if !calls_returns_twice(source) {
        if wanted.has(Warning::InfiniteRecursion) {
            findings.extend(find_infinite_recursion(source, endings));
        }
        findings.extend(check_copy(source, wanted, cleaner, endings));
    } else if wanted.has(Warning::Clobbered) {
        findings.extend(find_clobbered(source));
    }
    findings
}

/// The checks that need a copy. None is made if the original gives them nothing to ask.
fn check_copy(source: Source<'_>, wanted: &Wanted<'_>, cleaner: &Cleaner<'_>, endings: &Endings) -> Vec<Finding> {
    let (questions, aims) = find_questions(source, wanted);
    let asks_unset = wanted.has(Warning::Uninitialized) || wanted.has(Warning::MaybeUninitialized);
    let suspects = if asks_unset { find_suspects(source) } else { Vec::new() };
    let exposures = Exposures::find(source, wanted);
    let mut demands = Vec::new();
    for demand in &source.outline.demands {
        let values = match demand.kind {
            DemandKind::Release { pointer, .. } => Some(smallvec![pointer]),
            _ => string_values(source, demand, wanted, &aims),
        };
        demands.extend(values.map(|values| (demand, values)));
    }
    if questions.is_empty() && suspects.is_empty() && exposures.is_empty() && demands.is_empty() {
        return Vec::new();
    }

    let mut draft = Draft::new(source, endings);
    let suspects: Vec<Marked> = suspects.iter().map(|suspect| Marked::new(suspect, &mut draft)).collect();
    let questions: Vec<Asked> = questions.into_iter().map(|question| Asked::new(question, &mut draft)).collect();
    let exposures = exposures.mark(&mut draft);
    let sites: Vec<Site<'_>> =
        demands.iter().filter_map(|(demand, values)| Site::new(source, demand, values, &mut draft)).collect();
    let copy = draft.finish(cleaner);
    activity::enter_pass("warnings");

    study(source, &copy, cleaner, endings, |study| {
        let mut findings = Vec::new();
        for question in &questions {
            if findings.len() < limits::FINDINGS {
                question.answer(study, &mut findings);
            }
        }
        findings.extend(judge(study, &suspects, wanted));
        findings.extend(exposures.judge(study, wanted));
        if !sites.is_empty() {
            findings.extend(judge_strings(study, &sites, wanted));
            findings.extend(judge_releases(study, &sites));
        }
        if wanted.has(Warning::UseAfterFree) {
            findings.extend(find_uses_after_free(study, &sites, wanted.level(Warning::UseAfterFree)));
        }
        findings
    })
}

/// After `setjmp`, control arrives by ways that the function does not show.
fn calls_returns_twice(Source { func, symbols, .. }: Source<'_>) -> bool {
    func.all_instructions().any(|value| symbols.returns_twice(func, value))
}
