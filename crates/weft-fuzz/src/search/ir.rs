//! Random IR as a trial: many programs in one file, and a `main` in another that prints their results.

use std::fmt::Write;
use std::{fs, io};

use weft_ir::{Module, Output, print_module};

use super::folder::Folder;
use super::trial::Trial;
use crate::program::Program;

/// Optimization may add steps, but not this many.
const STEP_LIMIT: u64 = 10 * Program::STEP_LIMIT;

const HARNESS: &str = r#"declare @printf
data @format internal read_only = size 9, 0: "%lu %lx\0a"
"#;

pub(super) fn ir_trial(programs: Vec<Program>) -> io::Result<Trial> {
    let mut subject = String::new();
    let mut header = String::new();
    let mut declarations = String::new();
    let mut calls = String::new();
    let mut expected = String::new();
    for program in &programs {
        let text = print_module(&program.module);
        let name = program.name();
        let (head, items) = text.split_once("\n\n").expect("a blank line follows the version");
        header = format!("{head}\n");
        // All the programs declare the same functions of the C library.
        let is_shared = |line: &str| line.starts_with("declare") && !line.contains(name);
        let is_first = subject.is_empty();
        subject.extend(items.split_inclusive('\n').filter(|line| is_first || !is_shared(line)));
        let seed = name.trim_start_matches(char::is_alphabetic);
        _ = writeln!(declarations, "declare @{name}");
        for (run, (input, result)) in program.inputs.iter().zip(&program.results).enumerate() {
            let arguments = input.map(|bits| format!("i64 {}", bits as i64)).join(", ");
            _ = writeln!(calls, "    %{name}_{run} = call @{name}({arguments}) -> i64");
            _ = writeln!(calls, "    call @printf(@format, i64 {seed}, %{name}_{run}) variadic");
            _ = writeln!(expected, "{seed} {result:x}");
        }
    }
    let folder = Folder::new()?;
    fs::write(folder.path("subject.wir"), format!("{header}{subject}"))?;
    let main = format!("{header}{HARNESS}{declarations}func @main() -> i32 {{\nentry:\n{calls}    ret 0\n}}\n");
    fs::write(folder.path("main.wir"), main)?;
    let is_fixed = programs.last().is_some_and(|program| program.module.symbols.output == Output::Executable);
    let companions = if is_fixed { "main.wir -no-pie" } else { "main.wir" };
    let judge = move |module: &Module| programs.iter().find_map(|program| disagreement(program, module));
    Ok(Trial {
        folder,
        subject: "subject.wir",
        companions,
        expected: expected.into_bytes(),
        judge: Some(Box::new(judge)),
    })
}

fn disagreement(program: &Program, module: &Module) -> Option<String> {
    let name = program.name();
    let Some(entry) = module.functions.iter().find(|func| *module.symbols[func.symbol].name == *name) else {
        return Some(format!("{name} is gone"));
    };
    match program.watch(module, entry.symbol, STEP_LIMIT, &mut |_| {}) {
        Ok(results) if results == program.results => None,
        Ok(results) => Some(format!("{name} gives {results:x?} instead of {:x?}", program.results)),
        Err(stop) => Some(format!("{stop} in {}", module.symbols[stop.function].name)),
    }
}
