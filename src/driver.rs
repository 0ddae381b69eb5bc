//! Taking each input as far as the command line asks, and then linking.
//!
//! A fault in one input does not stop the others, but nothing is linked after it.

use std::path::{Path, PathBuf};

use crate::auxiliary;
use crate::command::{Argument, Language, Query, Settings, Stage};
use crate::dependencies;
use crate::failure::{Failure, Outcome, fail, say, warn};
use crate::link::{self, Item};
use crate::lto;
use crate::queries;
use crate::system::files;
use crate::system::toolchain::{self, Assembly};
use crate::system::workers::{Jobserver, Threads};
use crate::translate::{self, Translation};

pub fn run(settings: &Settings, jobserver: Jobserver) -> Outcome {
    if settings.verbose || settings.dry_run {
        say(&queries::banner(settings));
    }
    // `-dumpfullversion -dumpversion` is how scripts ask for one answer from any GCC.
    if let Some(query) = settings.queries.iter().min_by_key(|query| !matches!(query, Query::Help | Query::Version)) {
        return files::print(queries::answer(settings, query).into());
    }
    if settings.arguments.is_empty() {
        return if settings.verbose || settings.dry_run { Ok(()) } else { fail("no input files") };
    }
    check_command(settings)?;

    let threads = Threads::new(jobserver);
    let mut items = Vec::new();
    let mut failed = false;
    for argument in &settings.arguments {
        match take(settings, argument, &threads) {
            Ok(item) => items.extend(item),
            Err(failure) => {
                failure.report();
                failed = true;
            }
        }
    }
    let output = settings.output.as_deref().unwrap_or(Path::new("a.out"));
    match &settings.run {
        _ if failed => Err(Failure::Reported),
        _ if items.is_empty() || settings.stage != Stage::Link => Ok(()),
        Some(arguments) => link::link_and_run(settings, items, arguments),
        None if settings.lto => lto::link(settings, items, output, &threads),
        None => link::link(settings, items, output),
    }
}

fn check_command(settings: &Settings) -> Outcome {
    let warnings = &settings.preprocessor.warnings;
    let sources = settings.arguments.iter().filter(|argument| matches!(argument, Argument::Source(..))).count();
    for complaint in settings.complaints.iter().filter(|_| !warnings.silent && sources > 0) {
        if warnings.as_errors {
            return fail(format!("{complaint} [-Werror]"));
        }
        warn(complaint);
    }
    for remark in settings.remarks.iter().filter(|_| !warnings.silent && sources > 0) {
        warn(remark);
    }
    if settings.stage != Stage::Link && settings.inputs().next().is_none() {
        return fail("no input files");
    }
    let Some(output) = &settings.output else { return Ok(()) };
    if sources > 1 && !matches!(settings.stage, Stage::Link | Stage::Check) {
        return fail("cannot specify '-o' with '-c', '-S' or '-E' with multiple files");
    }
    files::protect(output, settings.inputs())?;
    // This is nearly always `weft -o a.c b.c`, with the output's name left out.
    let looks_like_source = output.extension().is_some_and(|suffix| suffix == "c" || suffix == "h");
    if looks_like_source && settings.stage > Stage::Check && output.is_file() {
        return fail(format!("the output would overwrite the source file '{}'", output.display()));
    }
    Ok(())
}

/// Does all that one argument needs before linking, and gives the linker's share of it.
fn take(settings: &Settings, argument: &Argument, threads: &Threads) -> Outcome<Option<Item>> {
    match argument {
        Argument::LinkerFlag(flag) => Ok(Some(Item::Argument(flag.clone()))),
        Argument::LinkerFile(path) => {
            std::fs::metadata(path).map_err(|error| Failure::io(path.display(), &error))?;
            if settings.stage != Stage::Link {
                warn(&format!("{}: linker input file unused because linking not done", path.display()));
            }
            Ok(Some(Item::Argument(path.into())))
        }
        Argument::Source(path, _) if settings.dry_run => Ok(Some(Item::Object(path.clone(), Vec::new()))),
        Argument::Source(path, language) => take_source(settings, path, *language, threads),
    }
}

fn take_source(settings: &Settings, source: &Path, language: Language, threads: &Threads) -> Outcome<Option<Item>> {
    let is_assembly = matches!(language, Language::Assembly | Language::AssemblyToPreprocess);
    let is_preprocessed = matches!(language, Language::Assembly | Language::Ir);
    let stage = match settings.stage {
        Stage::Dependencies | Stage::Preprocess if is_preprocessed => return Ok(None),
        Stage::Check | Stage::Assembly if language == Language::Assembly => return Ok(None),
        Stage::Ir if is_assembly => return fail(format!("{}: assembly has no IR", source.display())),
        Stage::Ir | Stage::Assembly | Stage::Object | Stage::Link if language == Language::Header => Stage::Check,
        Stage::Assembly if is_assembly => Stage::Preprocess,
        stage => stage,
    };
    if settings.verbose && !is_preprocessed {
        say(&queries::include_path(settings));
    }
    let Translation { mut product, read } = match language {
        Language::Assembly if !files::is_standard(source) => {
            std::fs::metadata(source).map_err(|error| Failure::io(source.display(), &error))?;
            Translation { product: toolchain::assemble(settings, Assembly::File(source))?.into(), read: Vec::new() }
        }
        _ => translate::translate(settings, source, language, stage, threads)?,
    };
    if language == Language::Header && stage != settings.stage {
        product = weft_pp::precompiled_header(&files::working_folder().join(source)).into();
    }

    if stage >= Stage::Object && settings.debug.is_split {
        let split = toolchain::split_debugging(settings, &product.into_bytes()?)?;
        auxiliary::write(settings, source, "dwo", split.debugging)?;
        product = split.object.into();
    }

    let output = output_path(settings, source, language, stage);
    let protect = |path: &Path| {
        let namesakes = read.iter().map(|file| file.path.as_path()).filter(|file| file.file_name() == path.file_name());
        files::protect(path, settings.inputs().chain(namesakes))
    };
    output.as_deref().map_or(Ok(()), protect)?;
    if settings.dependencies.wanted && !is_preprocessed && language != Language::Preprocessed {
        let (file, target) = dependency_names(settings, source);
        protect(&file)?;
        files::write(&file, dependencies::rule(&settings.dependencies, &target, source, &read)?.into())?;
    }
    match output {
        Some(output) => files::write(&output, product).map(|()| None),
        None if stage == Stage::Link => {
            let object = product.into_bytes()?;
            if settings.saves_temporaries {
                auxiliary::write(settings, source, "o", object.clone())?;
            }
            Ok(Some(Item::Object(source.to_owned(), object)))
        }
        None => Ok(None),
    }
}

/// The source's name with another suffix, in the working folder.
fn named_after(source: &Path, suffix: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(suffix)
}

fn output_path(settings: &Settings, source: &Path, language: Language, stage: Stage) -> Option<PathBuf> {
    let default = match stage {
        Stage::Check if language == Language::Header && settings.stage != stage => source.with_added_extension("gch"),
        Stage::Dependencies | Stage::Check | Stage::Link => return None,
        Stage::Preprocess => "-".into(),
        Stage::Ir => named_after(source, "wir"),
        Stage::Assembly => named_after(source, "s"),
        Stage::Object => named_after(source, "o"),
    };
    Some(settings.output.clone().unwrap_or(default))
}

/// Where the rule goes, and its target if none was named.
fn dependency_names(settings: &Settings, source: &Path) -> (PathBuf, PathBuf) {
    let output = settings.output.clone();
    let default_file = match settings.stage {
        Stage::Dependencies => output.clone().unwrap_or("-".into()),
        _ => output.as_ref().map_or_else(|| named_after(source, "d"), |output| output.with_extension("d")),
    };
    let target = output.filter(|_| settings.stage > Stage::Preprocess).unwrap_or_else(|| named_after(source, "o"));
    (settings.dependencies.file.clone().unwrap_or(default_file), target)
}
