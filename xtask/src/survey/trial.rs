//! Tries one package, and gives the verdict. A failure counts only if GCC does better.

use std::error::Error;

use super::build::{Build, Ending};
use super::index::Package;
use super::record::{Record, Verdict};
use super::screen;
use super::system::{Compiler, Download, System};

/// The most CPU time of a package that counts.
const MOST_SECONDS: f64 = 120.0;

pub fn run(system: &System, package: &Package) -> Result<Record, Box<dyn Error>> {
    let record = Record { name: package.name.clone(), version: package.version.clone(), ..Record::default() };
    if system.download(package)? == Download::NotOnTheMirror {
        system.forget_files(package)?;
        return Ok(Record { reason: "not on the mirror".to_owned(), ..record });
    }
    if !package.is_required() {
        let sources = system.unpack(package)?;
        if let Some(objection) = screen::objection(sources.path())? {
            system.forget_files(package)?;
            return Ok(Record { reason: objection.to_owned(), ..record });
        }
    }

    let ours = system.build(package, Compiler::Weft)?;
    let needs_a_peer = !ours.is_flawless() && ours.ending != Ending::NotStarted;
    let theirs = if needs_a_peer { Some(system.build(package, Compiler::Gcc)?) } else { None };

    let most_seconds = if package.is_required() { f64::INFINITY } else { MOST_SECONDS };
    let (verdict, reason) = judge(&ours, theirs.as_ref(), most_seconds);
    if verdict != Verdict::Failed {
        system.forget_files(package)?;
    }
    Ok(Record {
        verdict,
        reason: reason.to_owned(),
        seconds: ours.seconds,
        files_by_weft: ours.files_by_weft,
        uses_openmp: ours.uses_openmp,
        passes: ours.tests.passes,
        lost_probes: ours.lost_probes,
        ..record
    })
}

/// A loss against GCC is looked for first, so that no other rule can hide one.
fn judge(ours: &Build, theirs: Option<&Build>, most_seconds: f64) -> (Verdict, &'static str) {
    if let Some(loss) = theirs.and_then(|theirs| loss(ours, theirs)) {
        return (Verdict::Failed, loss);
    }

    if ours.ending == Ending::NotStarted {
        (Verdict::SetAside, "needs too many packages")
    } else if ours.ending == Ending::OutOfTime || ours.seconds > most_seconds {
        (Verdict::SetAside, "takes too long")
    } else if ours.ending == Ending::Failed && ours.tests.passes == 0 {
        (Verdict::SetAside, "fails with gcc too")
    } else if ours.files_by_weft <= ours.objects_by_gcc {
        (Verdict::SetAside, "ignores CC")
    } else if ours.tests.passes == 0 {
        (Verdict::SetAside, "reports no test")
    } else if ours.is_flawless() {
        (Verdict::Passed, "")
    } else {
        (Verdict::Passed, "as much fails with gcc")
    }
}

/// How our build is worse than GCC's.
fn loss(ours: &Build, theirs: &Build) -> Option<&'static str> {
    match (ours.ending, theirs.ending) {
        (Ending::OutOfTime, Ending::OutOfTime) => None,
        (Ending::OutOfTime, _) => Some("runs out of time"),
        _ if !ours.tests.failures.is_subset(&theirs.tests.failures) => Some("a test fails"),
        (Ending::Failed, Ending::Built | Ending::OutOfTime) => Some("the build fails"),
        _ if ours.tests.passes < theirs.tests.passes => Some("fewer tests pass"),
        _ => None,
    }
}

#[test]
fn a_failure_counts_only_where_gcc_does_better() {
    let build = |ending, passes, failures: &[&str]| {
        let failures = failures.iter().map(|&name| name.to_owned()).collect();
        let tests = super::test_log::Tally { passes, failures };
        Build { ending, tests, files_by_weft: 5, ..Build::default() }
    };
    let verdict = |ours: Build, theirs: Option<Build>| judge(&ours, theirs.as_ref(), MOST_SECONDS).0;
    use Ending::{Built, Failed, OutOfTime};

    assert_eq!(verdict(build(Built, 3, &[]), None), Verdict::Passed);
    assert_eq!(verdict(build(Failed, 2, &["a"]), Some(build(Failed, 2, &["a"]))), Verdict::Passed);

    assert_eq!(verdict(build(Built, 2, &["a"]), Some(build(Built, 3, &[]))), Verdict::Failed);
    assert_eq!(verdict(build(Failed, 0, &[]), Some(build(Failed, 2, &["a"]))), Verdict::Failed);
    assert_eq!(verdict(build(Failed, 2, &["a"]), Some(build(Failed, 2, &["b"]))), Verdict::Failed);
    assert_eq!(verdict(build(Failed, 0, &[]), Some(build(OutOfTime, 0, &[]))), Verdict::Failed);
    assert_eq!(verdict(build(OutOfTime, 0, &[]), Some(build(Built, 0, &[]))), Verdict::Failed);

    assert_eq!(verdict(build(Failed, 0, &[]), Some(build(Failed, 0, &[]))), Verdict::SetAside);
    assert_eq!(verdict(build(Built, 0, &[]), None), Verdict::SetAside);
    assert_eq!(verdict(Build { objects_by_gcc: 9, ..build(Built, 3, &[]) }, None), Verdict::SetAside);
}
