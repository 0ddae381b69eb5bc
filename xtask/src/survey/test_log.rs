//! Counts the passes and failures that a build's log reports. Some rules go on after a failed test.

use std::collections::BTreeSet;

use regex_lite::Regex;

/// The tests start at the first command that runs them, and end when the package is installed.
const START: &str = r"^\s*(dh_auto_test|debian/rules override_dh_auto_test|(\S*/)?(make\s.*\b(check|test)\b|ctest))";
const END: &str = r"^\s*(dh_prep|dh_auto_install|(fakeroot )?debian/rules binary)";

/// The words of Automake, Autotest, CTest, Meson, TAP and most hand-written drivers.
const PASS: &str = r"(?i)(^|[\s.\[(:])(pass(ed)?|ok|success(ful(ly)?)?|succeeded)($|[\s.\]):!,])";
const FAILURE: &str = r"^(FAIL|ERROR|XPASS): |^not ok|\*\*\*(Failed|Exception|Timeout)|\s(FAIL|TIMEOUT)\s|\bFAILED\b";
/// Totals, failures that the suite expects, the output of `configure` or `make`, and source that a warning quotes.
const NEITHER: &str = r"^# |# TODO|EXPECTEDFAIL|^checking |^make|^libtool: |\b0 FAILED|FAILED:? +0\b|^ *\d+ \| ";
const TIME: &str = r"\s*\d+\.\d+ ?s(ec)?\b";

#[derive(Default, Debug, PartialEq, Eq)]
pub struct Tally {
    pub passes: u64,
    /// The lines that report a failure, without their times.
    pub failures: BTreeSet<String>,
}

pub fn tally(log: &str) -> Tally {
    let [start, end, pass, failure, neither, time] =
        [START, END, PASS, FAILURE, NEITHER, TIME].map(|pattern| Regex::new(pattern).expect("the pattern is valid"));

    let mut tally = Tally::default();
    let mut in_tests = false;
    for line in log.lines() {
        if start.is_match(line) {
            in_tests = true;
        } else if end.is_match(line) {
            in_tests = false;
        } else if !in_tests || neither.is_match(line) {
            continue;
        } else if failure.is_match(line) {
            tally.failures.insert(time.replace_all(line, "").into_owned());
        } else if pass.is_match(line) {
            tally.passes += 1;
        }
    }
    tally
}

#[test]
fn only_the_results_of_tests_count() {
    let log = "checking for a working mmap... ok\nbuild ok\n   dh_auto_test -a\n\
                  34 |     puts(\"FAILED\");\n\
               PASS: one\nFAIL: two\nXFAIL: three\n# PASS:  1\n# FAIL:  1\n\
               1/2 Test #1: four ....   Passed    0.01 sec\n2/2 Test #2: five ....***Failed    0.01 sec\n\
               1/1 six     OK     0.01s\nok 1 - seven\nnot ok 2 - eight # TODO\n   dh_prep -a\nPASS: nine\n";
    let failures = ["FAIL: two", "2/2 Test #2: five ....***Failed"].map(str::to_owned).into();
    assert_eq!(tally(log), Tally { passes: 4, failures });
}
