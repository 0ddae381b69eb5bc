//! What `--explain=FILE:LINE` prints.
//!
//! The ranges come from the same view of the function as the warnings do. To tell what the optimizer did, a copy of
//! the module is optimized with remarks turned on.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use weft_base::Loc;
use weft_ir::{Module, Op};
use weft_opt::{Level, Optimizer};
use weft_pp::{FileId, SourceMap, printable};
use weft_warn::{Explanation, ReasonKind};

use crate::command::{Argument, Settings, SourceLine};
use crate::failure::{Outcome, fail};
use crate::system::files;

struct Page<'a> {
    sources: &'a SourceMap,
    /// The files that the name on the command line may stand for.
    files: Vec<FileId>,
    line: u32,
    text: String,
}

/// Prints the explanation of a line of a module that no pass has touched.
pub fn explain(settings: &Settings, wanted: &SourceLine, module: &Module, sources: &SourceMap) -> Outcome {
    let place = format!("{}:{}", wanted.file.display(), wanted.line);
    let mut page = Page { sources, files: files_named(&wanted.file, sources), line: wanted.line, text: String::new() };
    if page.files.is_empty() {
        let is_only_source = settings.arguments.iter().filter(|it| matches!(it, Argument::Source(..))).count() == 1;
        return if is_only_source { fail(format!("cannot explain {place}: no such file was read")) } else { Ok(()) };
    }
    let explanations = weft_warn::explain(module, sources, &|loc| page.is_on_line(loc));
    if explanations.is_empty() {
        return fail(format!("cannot explain {place}: no code comes from that line"));
    }
    for explanation in explanations.iter() {
        page.explanation(explanation, module);
    }
    page.optimization(settings, module.clone());
    files::print(page.text.into_bytes().into())
}

/// Those that are the same file, or else whose names end with the given one.
fn files_named(name: &Path, sources: &SourceMap) -> Vec<FileId> {
    let all = (0..sources.file_count() as u32).map(FileId);
    let path = |file| Path::new(std::ffi::OsStr::from_bytes(sources.file_name(file)));
    let real = name.canonicalize().ok();
    let same: Vec<FileId> =
        all.clone().filter(|&file| real.is_some() && path(file).canonicalize().ok() == real).collect();
    if same.is_empty() { all.filter(|&file| path(file).ends_with(name)).collect() } else { same }
}

impl Page<'_> {
    fn is_on_line(&self, loc: Loc) -> bool {
        self.sources.position(loc).is_some_and(|it| it.line == self.line && self.files.contains(&it.file))
    }

    fn say(&mut self, indent: usize, line: &str) {
        _ = writeln!(self.text, "{:indent$}{}", "", printable(line.as_bytes()));
    }

    fn line_name(&self, loc: Loc) -> String {
        match self.sources.position(loc) {
            Some(it) if self.files.contains(&it.file) => format!("line {}", it.line),
            Some(it) => format!("{}:{}", printable(self.sources.file_name(it.file)), it.line),
            None => "an unknown line".into(),
        }
    }

    fn explanation(&mut self, explanation: &Explanation, module: &Module) {
        let Explanation { function, location, may_run, facts, relations } = explanation;
        let file = self.sources.position(*location).map_or(FileId(0), |position| position.file);
        let file = printable(self.sources.file_name(file));
        let function = &module.symbols[*function].name;
        self.say(0, &format!("{file}:{}, in {function}:", self.line));
        self.say(4, &printable(self.sources.line_text(*location).trim_ascii()));
        if !may_run {
            self.say(0, "No execution gets here.");
        } else if facts.is_empty() {
            self.say(0, "The line uses no variable that holds a number or a pointer.");
        }
        for fact in facts {
            self.say(
                0,
                &format!("{}: {}{}", fact.name, fact.range, if fact.is_assigned { ", as assigned here" } else { "" }),
            );
            for reason in &fact.reasons {
                let preposition = if reason.kind == ReasonKind::Condition { "after" } else { "on" };
                self.say(4, &format!("because {} {preposition} {}", reason.text, self.line_name(reason.location)));
            }
        }
        if !relations.is_empty() {
            self.say(0, "Relations:");
        }
        for (text, location) in relations {
            let origin = location.map_or("by inference".into(), |loc| format!("after {}", self.line_name(loc)));
            self.say(4, &format!("{text} {origin}"));
        }
    }

    /// The operations that come from the line, by name, each with its count.
    fn operations(&self, module: &Module) -> Vec<(&'static str, usize)> {
        let mut names: Vec<&str> = Vec::new();
        for func in &module.functions {
            let own = func.all_instructions().filter(|&it| self.is_on_line(func.in_source(func.location(it))));
            let operations = own.map(|it| func.instruction(it).written_op());
            names.extend(operations.filter(|op| !matches!(op, Op::Jump | Op::EndLifetime)).map(Op::name));
        }
        names.sort_unstable();
        names.chunk_by(|one, other| one == other).map(|same| (same[0], same.len())).collect()
    }

    fn optimization(&mut self, settings: &Settings, mut module: Module) {
        if settings.optimizer.level == Level::O0 {
            return self.say(0, "The optimizer did nothing, since the level is -O0.");
        }
        let before = self.operations(&module);
        let options = weft_opt::Options { remarks: true, missed_remarks: true, ..settings.optimizer.clone() };
        let mut remarks = Optimizer::run(options, &mut module).remarks;
        remarks.retain(|remark| self.is_on_line(remark.location));
        remarks.dedup();
        self.say(0, "The optimizer:");
        for remark in remarks {
            self.say(4, &format!("{}{} [{}]", if remark.missed { "missed: " } else { "" }, remark.text, remark.pass));
        }
        let list = |operations: Vec<(&str, usize)>| {
            let items: Vec<String> = operations.iter().map(|(name, count)| format!("{count} {name}")).collect();
            if items.is_empty() { "nothing".into() } else { items.join(", ") }
        };
        self.say(4, &format!("was given {}", list(before)));
        self.say(4, &format!("left {}", list(self.operations(&module))));
    }
}
