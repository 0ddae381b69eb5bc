//! `tests/cases`: what the optimizer must and must not do to a C file, compiled with `-std=gnu17 -O2 -c`.
//!
//! | In the file | Check |
//! |---|---|
//! | `dead_*()`, `live_*()` | the object has no reference to the function, or has one |
//! | `// flags: ...` | more flags |
//! | `// run` | exits with 0 at `-O0` and `-O2`; `dead_*` functions abort |
//! | `code // warn: a\|b` | the line draws a warning whose flag starts with `a` or `b` |
//! | `// warnings` | there is no other warning |
//! | `// asm-count: RE <= N`, `// asm-count(f): RE >= N` | so many instructions, as `objdump` prints them, match |

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use libtest_mimic::Failed;
use regex_lite::Regex;

use crate::bench::{Bench, flags_in, read_source};

pub fn check(path: &Path) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = read_source(path)?;
    let markers = markers_in(&source);
    let directives: Vec<&str> = source.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim).collect();
    let counts: Vec<&str> = directives.iter().copied().filter(|line| line.starts_with("asm-count")).collect();
    let runs = directives.contains(&"run");
    let no_other_warnings = directives.contains(&"warnings");
    let warnings = wanted_warnings(&source);
    if markers.is_empty() && counts.is_empty() && warnings.is_empty() && !runs && !no_other_warnings {
        return Err("the case checks nothing".into());
    }

    let compile = |level: &str, rest: &[&str]| {
        let flags = [&["-std=gnu17", "--verify-each", level], &flags_in(&source)[..], rest].concat();
        bench.compile(path, &flags).succeeded(&format!("compiling at {level}"))
    };
    let said = compile("-O2", &["-c", "-o", "case.o"])?.stderr;
    let mut faults = check_warnings(path, &said, warnings, no_other_warnings);
    faults.extend(check_markers(&bench, &markers)?);
    faults.extend(check_counts(&bench, &counts)?);
    if runs {
        let body = |name: &String| {
            format!("void {name}(void) {{ {} }}\n", if name.starts_with("dead_") { "abort();" } else { "" })
        };
        bench.write("markers.c", format!("void abort(void);\n{}", markers.iter().map(body).collect::<String>()));
        for level in ["-O0", "-O2"] {
            compile(level, &["markers.c", "-o", "program", "-lm"])?;
            bench.run(["./program"]).succeeded(&format!("running at {level}"))?;
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

/// The `dead_*` and `live_*` functions that the code names.
pub fn markers_in(source: &str) -> BTreeSet<String> {
    let code = regex(r#"//[^\n]*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*""#).replace_all(source, " ");
    regex(r"\b(?:dead|live)_\w+").find_iter(&code).map(|found| found.as_str().to_owned()).collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn check_markers(bench: &Bench, markers: &BTreeSet<String>) -> Result<Vec<String>, Failed> {
    let listing = bench.run(["nm", "-u", "case.o"]).succeeded("nm")?.stdout;
    let undefined: BTreeSet<&str> = listing.split_whitespace().collect();
    let wrong = markers.iter().filter(|marker| marker.starts_with("dead_") == undefined.contains(marker.as_str()));
    Ok(wrong
        .map(|marker| format!("{marker} was {}", if undefined.contains(marker.as_str()) { "kept" } else { "removed" }))
        .collect())
}

/// By line, the beginnings of the flags that may be given.
fn wanted_warnings(source: &str) -> BTreeMap<usize, Vec<&str>> {
    let directive = regex(r"//\s*warn:\s*(\S.*)$");
    let lists =
        (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, directive.captures(line)?.get(1)?)));
    lists
        .map(|(number, list)| (number, list.as_str().split(['|', ',', ' ']).filter(|flag| !flag.is_empty()).collect()))
        .collect()
}

fn check_warnings(path: &Path, said: &str, wanted: BTreeMap<usize, Vec<&str>>, no_others: bool) -> Vec<String> {
    let mut missing = wanted.clone();
    let mut faults = Vec::new();
    for warning in said.lines().filter(|line| !line.starts_with(' ') && line.contains("warning: ")) {
        let place = warning.strip_prefix(&format!("{}:", path.display())).and_then(|rest| rest.split(':').next());
        let line = place.and_then(|number| number.parse().ok()).unwrap_or(0);
        let flag = warning.rsplit_once("[-W").map_or("", |(_, flag)| flag);
        if wanted.get(&line).is_some_and(|flags| flags.iter().any(|start| flag.starts_with(start))) {
            missing.remove(&line);
        } else if no_others {
            faults.push(format!("unwanted: {warning}"));
        }
    }
    faults.extend(missing.iter().map(|(line, flags)| format!("line {line}: no {} warning", flags.join("|"))));
    faults
}

fn check_counts(bench: &Bench, directives: &[&str]) -> Result<Vec<String>, Failed> {
    let listing = bench.run(["objdump", "-drw", "--no-show-raw-insn", "case.o"]).succeeded("objdump")?.stdout;
    // Each instruction with its function; a part such as `f.cold` counts as `f`.
    let mut instructions = Vec::new();
    let mut function = "";
    for line in listing.lines() {
        if let Some((_, label)) = line.strip_suffix(">:").and_then(|line| line.split_once(" <")) {
            function = label.split('.').next().unwrap_or(label);
        } else if let Some((_, text)) = line.split_once(":\t") {
            instructions.push((function, text.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
    }
    let form = regex(r"^asm-count(?:\((\w+)\))?:\s*(.+?)\s+(<=|>=)\s*(\d+)$");
    let mut faults = Vec::new();
    for directive in directives {
        let parts = form.captures(directive).ok_or(format!("malformed directive: {directive}"))?;
        let pattern = Regex::new(&parts[2])?;
        let bound: usize = parts[4].parse()?;
        let in_scope =
            instructions.iter().filter(|(function, _)| parts.get(1).is_none_or(|name| name.as_str() == *function));
        let count = in_scope.clone().filter(|(_, text)| pattern.is_match(text)).count();
        if in_scope.count() == 0 {
            faults.push(format!("{directive}: there is no code"));
        } else if if &parts[3] == "<=" { count > bound } else { count < bound } {
            faults.push(format!("{directive}: found {count}"));
        }
    }
    Ok(faults)
}
