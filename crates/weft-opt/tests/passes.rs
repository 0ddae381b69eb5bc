//! Runs each `passes/*/*.wir` through the passes it names, and compares the result with its expectation.
//!
//! `; passes: a, b` names the passes (`O2` is the whole pipeline), `; param: name=value` sets a parameter,
//! and the comment after `; expect:` is the expected text. `BLESS=1` rewrites that comment for review.

use libtest_mimic::{Arguments, Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use weft_opt::{Discovery, Level, Optimizer, Options, Pass};

const MARK: &str = "; expect:\n";

fn options(text: &str) -> Result<Options, Failed> {
    let directive = |name: &'static str| text.lines().filter_map(move |line| line.strip_prefix(name));
    let passes = directive("; passes: ").next().ok_or("no `; passes:` line")?;
    let mut options = Options { level: Level::O2, verify_each: true, ..Options::default() };
    if passes != "O2" {
        let parse = |name| Pass::from_name(name).ok_or_else(|| format!("no pass is named {name}"));
        options.only_passes = Some(passes.split(", ").map(parse).collect::<Result<_, _>>()?);
    }
    for setting in directive("; param: ") {
        let is_chosen = |(value, _): &(&str, Discovery)| setting == format!("{}={value}", Discovery::PARAMETER);
        (_, options.thread_discovery) = Discovery::CHOICES.into_iter().find(is_chosen).ok_or("no such parameter")?;
    }
    Ok(options)
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let (input, expected) = text.split_once(MARK).unwrap_or((&text, ""));
    let mut module = weft_ir::read_module(input.as_bytes()).map_err(|fault| format!("{}:{fault}", path.display()))?;
    Optimizer::run(options(input)?, &mut module);
    weft_ir::read_module(weft_ir::print_module(&module).as_bytes()).map_err(|fault| format!("rereading: {fault}"))?;
    let printed: String = module.functions.iter().map(|func| weft_ir::print_function(func, &module.symbols)).collect();
    let actual: String = printed.lines().map(|line| format!(";   {line}\n")).collect();
    if std::env::var_os("BLESS").is_some() {
        fs::write(path, [input, MARK, &actual].concat())?;
    } else if actual != expected {
        return Err(format!("expected:\n{expected}but got:\n{actual}").into());
    }
    Ok(())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let files = entries(&root).into_iter().flat_map(|folder| entries(&folder));
    let trial =
        |path: PathBuf| Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || check(&path));
    libtest_mimic::run(&Arguments::from_args(), files.map(trial).collect()).exit();
}
