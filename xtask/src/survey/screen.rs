//! Reads a package's sources, so that no time goes into building one that is not mostly C or has no tests.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// The least share of C among the bytes of programs.
const LEAST_SHARE_OF_C: f64 = 2.0 / 3.0;
/// Less than this says little about a compiler.
const LEAST_BYTES_OF_C: u64 = 10_000;

/// Shell, m4 and make are not here: they build the program, and much of them is generated.
const OTHER_EXTENSIONS: [&str; 22] = [
    "adb", "cc", "cpp", "cs", "cxx", "el", "f", "f90", "go", "hs", "java", "js", "lisp", "lua", "m", "ml", "pl", "py",
    "rs", "scm", "tcl", "vala",
];

/// Why the unpacked package in `tree` is not worth a build.
pub fn objection(tree: &Path) -> io::Result<Option<&'static str>> {
    let mut files = Vec::new();
    list_files(tree, &mut files)?;

    if !is_mostly_c(&files)? {
        return Ok(Some("not mostly C"));
    }
    // Upstream may have rules of its own, one folder further down.
    let rules = files.iter().filter(|file| file.ends_with("debian/rules")).min_by_key(|file| file.iter().count());
    let Some(rules) = rules else { return Ok(Some("no rules")) };
    if !declares_tests(&files)? || !runs_tests(&text_of(rules)?) {
        return Ok(Some("no tests"));
    }
    Ok(None)
}

fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if kind.is_dir() {
            list_files(&entry.path(), files)?;
        } else if kind.is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn is_mostly_c(files: &[PathBuf]) -> io::Result<bool> {
    let mut in_c = 0;
    let mut in_others = 0;
    for file in files {
        let extension = file.extension().unwrap_or_default();
        if extension == "c" {
            in_c += file.metadata()?.len();
        } else if OTHER_EXTENSIONS.iter().any(|other| extension == *other) {
            in_others += file.metadata()?.len();
        }
    }
    Ok(in_c >= LEAST_BYTES_OF_C && in_c as f64 >= LEAST_SHARE_OF_C * (in_c + in_others) as f64)
}

/// Whether a file of the build system defines a test.
fn declares_tests(files: &[PathBuf]) -> io::Result<bool> {
    // Automake gives every generated makefile a target `check`, with tests or without.
    let has_automake = files.iter().any(|file| file.ends_with("Makefile.am"));
    for file in files {
        let pattern = match file.file_name().and_then(|name| name.to_str()) {
            Some(name) if name.ends_with(".am") => r"(?m)^\s*(TESTS\s*\+?=\s*\S|check-local\s*:)",
            Some("CMakeLists.txt") => r"(?mi)^\s*add_test\s*\(",
            Some("meson.build") => r"(?m)^\s*test\s*\(",
            Some("Makefile" | "GNUmakefile" | "Makefile.in") if !has_automake => r"(?m)^(check|test)\s*:",
            _ => continue,
        };
        if matches(pattern, &text_of(file)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether these rules leave debhelper's step for tests on, or run the tests themselves.
fn runs_tests(rules: &str) -> bool {
    let runs_its_own = matches(r"(?m)^\t[^#\n]*(dh_auto_test|(MAKE\)|make)\s.*\b(check|test)\b|ctest)", rules);
    let uses_debhelper = matches(r"(?m)^\t\s*dh\s", rules);
    runs_its_own || (uses_debhelper && !matches(r"(?m)^override_dh_auto_test", rules))
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).expect("the pattern is valid").is_match(text)
}

fn text_of(file: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(file)?).into_owned())
}

#[test]
fn rules_that_switch_the_tests_off_are_seen() {
    assert!(runs_tests("%:\n\tdh $@\n"));
    assert!(runs_tests("%:\n\tdh $@\noverride_dh_auto_test:\n\tLANG=C dh_auto_test\n"));
    assert!(runs_tests("build:\n\t$(MAKE) -C tests check\n"));
    assert!(!runs_tests("%:\n\tdh $@\noverride_dh_auto_test:\n\t# dh_auto_test\n"));
    assert!(!runs_tests("build:\n\t$(MAKE)\n"));
}
