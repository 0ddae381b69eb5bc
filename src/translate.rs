//! One source's way through the compiler, as far as the stage that was asked for.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use weft_base::activity;
use weft_ir::{Function, Module};
use weft_pp::{Dependency, Diagnostics, FileId, Input, Output, Preprocessor, SourceMap, printable};

use crate::auxiliary;
use crate::command::{DiagnosticsFormat, Language, Settings, Stage};
use crate::coverage::{self, Notes};
use crate::explain::explain;
use crate::failure::{Failure, Outcome, fail, say};
use crate::feedback;
use crate::gcc_json;
use crate::generate::{Unit, generate};
use crate::html;
use crate::interpret::interpret;
use crate::reports::{FRONT_END, Stopwatch};
use crate::sarif;
use crate::system::files::{self, Contents};
use crate::system::toolchain::{self, Assembly};
use crate::system::workers::Threads;

pub struct Translation {
    pub product: Contents,
    /// The other files that went into it.
    pub read: Vec<Dependency>,
}

pub fn translate(
    settings: &Settings,
    source: &Path,
    language: Language,
    stage: Stage,
    threads: &Threads,
) -> Outcome<Translation> {
    let mut stopwatch = Stopwatch::start();
    let text = files::read(source)?;
    let name = if files::is_standard(source) { Path::new("<stdin>") } else { source };
    activity::enter_function("");
    activity::enter_pass("the front end");
    if settings.saves_temporaries && language == Language::C && stage > Stage::Preprocess {
        save_preprocessed(settings, source, name, &text)?;
    }
    let (mut made, front) = match language {
        Language::Assembly => (Made::Text(text), nothing_read(settings)),
        Language::Ir => (Made::Module(read_ir(settings, name, &text)?), nothing_read(settings)),
        _ => run_front_end(settings, name, text, language, stage),
    };
    stopwatch.lap(FRONT_END);
    let Output { sources, mut diagnostics, dependencies } = front;
    let examined = match &mut made {
        Made::Module(module) if diagnostics.error_count() == 0 => {
            examine(settings, module, &sources, &mut diagnostics, threads)
        }
        _ => Ok(()),
    };
    stopwatch.lap("range warnings");
    let examined = match (&settings.page, &made) {
        _ if diagnostics.failed(&sources) => Err(Failure::Reported),
        (Some(page), Made::Module(module)) => {
            examined.and_then(|()| html::write_page(settings, page, module, &sources))
        }
        _ => examined,
    };
    let mut notes = None;
    let product = examined.and_then(|()| match made {
        Made::Module(module) if let Some(step_limit) = settings.interpret => {
            interpret(settings, step_limit, &module, &mut diagnostics).map(|()| Vec::new().into())
        }
        Made::Module(mut module) if stage > Stage::Check => {
            let mut settings = Cow::Borrowed(settings);
            if settings.c.marks_landmarks {
                let counted = coverage::counted_unit(&settings, &mut module, source, &sources);
                if let Some(feedback) = feedback::read(&settings, &module, &counted, source, &mut diagnostics)? {
                    settings.to_mut().optimizer.feedback = Some(Arc::new(feedback));
                }
                notes = Notes::of(&settings, &module, &counted, source, &sources);
                coverage::add_counters(&settings, &mut module, &counted, source);
            }
            let own_name = if sources.file_count() == 0 {
                name.as_os_str().as_encoded_bytes()
            } else {
                sources.file_name(FileId(0))
            };
            let unit =
                Unit { module, source, name: own_name, sources: &sources, diagnostics: &mut diagnostics, stopwatch };
            generate(&settings, unit, stage, threads)
        }
        Made::Module(_) => Ok(Vec::new().into()),
        Made::Text(text) if stage >= Stage::Object => {
            if settings.saves_temporaries && language == Language::AssemblyToPreprocess {
                auxiliary::write(settings, source, "s", text.clone())?;
            }
            toolchain::assemble(settings, Assembly::Text(&text)).map(Into::into)
        }
        Made::Text(text) => Ok(text.into()),
    });
    say(&match settings.diagnostics_format {
        DiagnosticsFormat::Json => gcc_json::array(&diagnostics, &sources),
        DiagnosticsFormat::Sarif => sarif::log(&diagnostics, &sources),
        DiagnosticsFormat::Text => {
            diagnostics.render_styled(&sources, settings.colour.unwrap_or_else(terminal_shows_colour))
        }
    });
    if diagnostics.failed(&sources) {
        return Err(Failure::Reported);
    }
    let product = product?;
    if let Some(notes) = notes {
        notes.write(settings)?;
    }
    Ok(Translation { product, read: dependencies })
}

/// It is written first, so that it is there for a report even if compiling fails. What is wrong is said only once, then.
fn save_preprocessed(settings: &Settings, source: &Path, name: &Path, text: &[u8]) -> Outcome {
    let mut preprocessor = Preprocessor::new(&settings.preprocessor, weft_c::HOST, name, text.to_vec());
    auxiliary::write(settings, source, "i", preprocessor.print(settings.print_style))
}

/// Gives the range warnings and any explanation, which need the module as it was lowered.
pub fn examine(
    settings: &Settings,
    module: &mut Module,
    sources: &SourceMap,
    diagnostics: &mut Diagnostics,
    threads: &Threads,
) -> Outcome {
    let team = threads.team(module.functions.iter().map(Function::value_count).sum());
    weft_warn::check(module, sources, diagnostics, &team);
    let explained = settings.explain.as_ref().map_or(Ok(()), |line| explain(settings, line, module, sources));
    module.outlines = Vec::new();
    explained
}

/// The object for a module that no source file stands behind.
pub fn compile_module(settings: &Settings, module: Module, threads: &Threads) -> Outcome<Vec<u8>> {
    let Output { sources, mut diagnostics, .. } = nothing_read(settings);
    let unit = Unit {
        module,
        source: Path::new(""),
        name: b"",
        sources: &sources,
        diagnostics: &mut diagnostics,
        stopwatch: Stopwatch::start(),
    };
    let object = generate(settings, unit, Stage::Object, threads);
    say(&diagnostics.render(&sources));
    object?.into_bytes()
}

#[expect(clippy::large_enum_variant, reason = "there is one for each source")]
pub enum Made {
    Text(Vec<u8>),
    Module(Module),
}

fn nothing_read(settings: &Settings) -> Output {
    let diagnostics = Diagnostics::new(settings.preprocessor.warnings.clone());
    Output { sources: SourceMap::default(), diagnostics, dependencies: Vec::new() }
}

fn read_ir(settings: &Settings, name: &Path, text: &[u8]) -> Outcome<Module> {
    refuse_hooks(settings, name)?;
    let mut module = weft_migrate::read_module(text).map_err(|error| {
        let message = format!("{}:{}:{}: error: {}", name.display(), error.line, error.column, error.message);
        say(&(printable(message.as_bytes()) + "\n"));
        Failure::Reported
    })?;
    module.extend_code_options(settings.c.code_options);
    module.extend_features(settings.c.features);
    if settings.c.marks_landmarks {
        weft_gcov::mark_everything(&mut module);
    }
    Ok(module)
}

/// Hooks are added as C is lowered.
fn refuse_hooks(settings: &Settings, ir_file: &Path) -> Outcome {
    let flag = if settings.c.function_hooks.is_on {
        "-finstrument-functions"
    } else if !settings.c.fuzzing_hooks.is_empty() {
        "-fsanitize-coverage="
    } else {
        return Ok(());
    };
    fail(format!("{}: '{flag}' cannot be applied to IR; give it when the C is compiled", ir_file.display()))
}

pub fn run_front_end(
    settings: &Settings,
    name: &Path,
    text: Vec<u8>,
    language: Language,
    stage: Stage,
) -> (Made, Output) {
    let input = match language {
        Language::Preprocessed => Input::Preprocessed,
        Language::AssemblyToPreprocess => Input::Assembly,
        _ => settings.preprocessor.input,
    };
    let system_headers_may_be_missing = stage == Stage::Dependencies && settings.dependencies.skip_system_headers;
    let options = weft_pp::Options { input, system_headers_may_be_missing, ..settings.preprocessor.clone() };
    let mut preprocessor = Preprocessor::new(&options, weft_c::HOST, name, text);
    let made = match stage {
        Stage::Dependencies => {
            preprocessor.skip_all();
            Made::Text(Vec::new())
        }
        Stage::Preprocess => Made::Text(preprocessor.print(settings.print_style)),
        _ if input == Input::Assembly => Made::Text(preprocessor.print(Default::default())),
        _ => {
            // The loader of musl calls no resolvers, and the interpreter has no processor to ask.
            let lacks_dispatch = settings.interpret.is_some() || toolchain::uses_musl(settings);
            let options = weft_c::Options { lacks_dispatch, ..settings.c.clone() };
            Made::Module(weft_c::compile(&mut preprocessor, &options, settings.placement.output()))
        }
    };
    if options.lists_headers && !settings.is_embedded {
        say(&String::from_utf8_lossy(&preprocessor.header_list()));
    }
    (made, preprocessor.finish())
}

fn terminal_shows_colour() -> bool {
    let is_set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    is_set("TERM").is_some_and(|name| name != "dumb") && is_set("NO_COLOR").is_none() && std::io::stderr().is_terminal()
}
