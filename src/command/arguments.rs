//! Reading the arguments in order, and settling what depends on several of them.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use weft_base::limits;
use weft_c::Describe;
use weft_ir::{CodeFlags, Sanitizers, StackProtector};
use weft_opt::Pass;

use super::apply::{apply_flag, value_after};
use super::settings::{Argument, Language, Placement, Settings, Stage};
use super::specs;
use super::spelling::listed;
use super::values::split_at_commas;
use super::{coverage, machine, optimize, page, sanitize};
use crate::failure::{Outcome, fail};

const OTHER_LANGUAGES: &str = "cc cp cpp cxx c++ C CPP ii hh hpp hxx m mm f f90 F F90 d go";

/// The last second of the year 9999.
const LATEST_SOURCE_DATE: u64 = 253_402_300_799;

pub fn parse(arguments: Vec<OsString>) -> Outcome<Settings> {
    let mut settings = Settings::default();
    let given = read_arguments(&mut settings, arguments)?;
    follow_specs(&mut settings, &given)?;
    read_environment(&mut settings)?;
    settle(&mut settings)?;
    Ok(settings)
}

/// Gives the flags among them, without the values that follow some.
fn read_arguments(settings: &mut Settings, arguments: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let mut flags = Vec::new();
    // A stack, so that a response file's words can take its place.
    let mut rest: Vec<OsString> = arguments.into_iter().rev().collect();
    let mut response_files = 0;
    let mut preprocessor_words = Vec::new();
    while let Some(argument) = rest.pop() {
        let bytes = argument.as_bytes();
        if let Some(text) = bytes.strip_prefix(b"@").and_then(|path| std::fs::read(OsStr::from_bytes(path)).ok()) {
            response_files += 1;
            if response_files > limits::RESPONSE_FILES {
                return fail(format!("too many response files (the limit is {})", limits::RESPONSE_FILES));
            }
            rest.extend(response_words(&text).into_iter().rev());
        } else if let Some(words) = bytes.strip_prefix(b"-Wp,") {
            preprocessor_words.extend(split_at_commas(OsStr::from_bytes(words)).map(OsString::from));
        } else if bytes == b"-Xpreprocessor" {
            preprocessor_words.push(value_after(&argument, &mut rest)?);
        } else if bytes.len() > 1 && bytes[0] == b'-' {
            apply_flag(settings, &argument, &mut rest)?;
            flags.push(argument);
        } else {
            add_input(settings, argument.clone().into())?;
            if let Some(run) = &mut settings.run {
                run.extend([argument].into_iter().chain(rest.drain(..).rev()));
            }
        }
    }
    apply_preprocessor_words(settings, preprocessor_words)?;
    Ok(flags)
}

fn follow_specs(settings: &mut Settings, given: &[OsString]) -> Outcome {
    let files = std::mem::take(&mut settings.spec_files);
    if files.is_empty() {
        return Ok(());
    }
    let followed = specs::follow(&files, &settings.tool_folders, given)?;
    read_arguments(settings, followed.flags)?;
    if !settings.spec_files.is_empty() {
        return fail("a spec file may not name another");
    }

    let musl_loader = specs::SpecWord::Text(settings.target().platform.musl_loader.into());
    if followed.link.flags.as_ref().is_some_and(|flags| flags.contains(&musl_loader)) {
        settings.linking.musl = Some(true);
    }
    settings.linking.specs = followed.link;
    Ok(())
}

/// These come after the other flags, and among them `-MD` and `-MMD` take a file's name.
fn apply_preprocessor_words(settings: &mut Settings, mut words: Vec<OsString>) -> Outcome {
    words.reverse();
    while let Some(word) = words.pop() {
        apply_flag(settings, &word, &mut words)?;
        if word == "-MD" || word == "-MMD" {
            settings.dependencies.file = Some(value_after(&word, &mut words)?.into());
        }
    }
    Ok(())
}

fn add_input(settings: &mut Settings, path: PathBuf) -> Outcome {
    let by_suffix = match path.extension().and_then(OsStr::to_str).unwrap_or_default() {
        "c" => Some(Language::C),
        "h" => Some(Language::Header),
        "i" => Some(Language::Preprocessed),
        "wir" => Some(Language::Ir),
        "s" => Some(Language::Assembly),
        "S" | "sx" => Some(Language::AssemblyToPreprocess),
        suffix if settings.language.is_none() && listed(OTHER_LANGUAGES, suffix) => {
            return fail(format!("{}: this language is not supported; Weft compiles C", path.display()));
        }
        _ => None,
    };
    settings.arguments.push(match settings.language.or(by_suffix) {
        Some(language) => Argument::Source(path, language),
        None => Argument::LinkerFile(path),
    });
    Ok(())
}

/// Words are parted by white space, which quotes and backslashes protect.
fn response_words(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => (quote, word) = (Some(byte), Some(word.unwrap_or_default())),
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

fn read_environment(settings: &mut Settings) -> Outcome {
    let options = &mut settings.preprocessor;
    for (variable, folders) in [("CPATH", &mut options.user_folders), ("C_INCLUDE_PATH", &mut options.system_folders)] {
        let list = env::var_os(variable).filter(|list| !list.is_empty());
        let named = list.iter().flat_map(env::split_paths);
        folders.extend(named.map(|folder| if folder.as_os_str().is_empty() { ".".into() } else { folder }));
    }
    if let Some(text) = env::var_os("SOURCE_DATE_EPOCH").filter(|text| !text.is_empty()) {
        options.source_date =
            text.to_str().and_then(|text| text.parse().ok()).filter(|&date| date <= LATEST_SOURCE_DATE);
        if options.source_date.is_none() {
            return fail(format!("SOURCE_DATE_EPOCH must be a number of seconds from 0 to {LATEST_SOURCE_DATE}"));
        }
    }
    Ok(())
}

/// `--explain` needs outlines as the range warnings do. By itself it reads the file that it names, and makes nothing.
fn settle_explanation(settings: &mut Settings) -> Outcome {
    let Some(file) = settings.explain.as_ref().map(|explain| explain.file.clone()) else {
        settings.c.wants_outline = Some(weft_warn::is_wanted);
        return Ok(());
    };
    settings.c.wants_outline = Some(|_| true);
    settings.c.keep_statics = true;
    if settings.stage < Stage::Check {
        return fail("'--explain' cannot be used with '-E' or '-M'");
    } else if settings.stage == Stage::Link && settings.output.is_none() && settings.run.is_none() {
        settings.stage = Stage::Check;
    }
    if settings.inputs().next().is_none() { add_input(settings, file) } else { Ok(()) }
}

fn settle_interpretation(settings: &mut Settings) -> Outcome {
    if settings.interpret.is_none() {
        return Ok(());
    }
    let has_ir = |it: &Argument| matches!(it, Argument::Source(_, Language::C | Language::Preprocessed | Language::Ir));
    if settings.stage != Stage::Link || settings.output.is_some() || settings.run.is_some() {
        return fail("'--interpret' writes no file, so it cannot be used with '-o', '-c', '-S', '-E' or '--run'");
    } else if settings.inputs().count() != 1 || !settings.arguments.iter().any(has_ir) {
        return fail("'--interpret' needs exactly one input, which is C or IR");
    }
    settings.stage = Stage::Check;
    Ok(())
}

fn settle(settings: &mut Settings) -> Outcome {
    machine::check_mode(settings)?;
    settings.pthread |= settings.preprocessor.openmp;
    for argument in &mut settings.arguments {
        if let Argument::LinkerFile(path) = argument
            && path.as_os_str() == "-"
        {
            if settings.stage > Stage::Preprocess && settings.run.is_none() {
                return fail("'-E' or '-x' required when input is from standard input");
            }
            *argument = Argument::Source("-".into(), Language::C);
        }
    }
    if settings.preprocessor.missing_headers_are_generated && settings.stage != Stage::Dependencies {
        return fail("'-MG' may only be used with '-M' or '-MM'");
    }
    if let Some(run) = &settings.run {
        if run.is_empty() {
            return fail("'--run' must be followed by the source to run");
        } else if settings.stage != Stage::Link || settings.output.is_some() {
            return fail("'--run' writes no file, so it cannot be used with '-o', '-c', '-S' or '-E'");
        }
    }
    settle_interpretation(settings)?;
    settle_explanation(settings)?;
    page::settle(settings)?;
    sanitize::settle(settings)?;
    coverage::settle(settings);
    let level = settings.optimizer.level;
    let for_debugger = match settings.debug.level {
        0 => Describe::Nothing,
        1 => Describe::Lines,
        _ => Describe::Everything,
    };
    // As in GCC: the link compiles the code anew, and describes it in the program itself.
    settings.debug.is_split &= !settings.lto;
    settings.preprocessor.keep_definitions = settings.debug.level > 2;
    settings.c.describe = settings.c.describe.max(for_debugger);
    settings.optimizer.measure = settings.stats || settings.time_report;
    settings.math.is_iso = !settings.preprocessor.dialect.gnu;
    if settings.math.rules().overrules_association {
        settings.complaints.push("'-fassociative-math' disabled; other options take precedence".to_owned());
    }
    optimize::settle_function(settings);
    settings.backend.goal = weft_x64::goal_at(level);
    settings.preprocessor.flag_macros = flag_macros(settings);
    machine::settle(settings);
    optimize::settle(settings);
    Ok(())
}

/// The macros that tell a program of these flags.
fn flag_macros(settings: &Settings) -> Vec<(&'static str, &'static str)> {
    let c = &settings.c;
    let size = match settings.placement {
        Placement::Fixed => 0,
        Placement::Executable(size) | Placement::Library(size) => size,
    };
    let size_text = if size == 1 { "1" } else { "2" };
    let is_executable = matches!(settings.placement, Placement::Executable(_));
    let inlines = settings.optimizer.enables(Pass::Inline) || c.favours_debugger;
    let protected = ["3", "2", "1"][settings.unprotected_transfers as usize];
    let keeps_to_ieee = settings.math.keeps_to_ieee();
    let all = [
        (!keeps_to_ieee, "__GCC_IEC_559", "0"),
        (!keeps_to_ieee || c.complex_rules != weft_c::ComplexRules::AnnexG, "__GCC_IEC_559_COMPLEX", "0"),
        (!inlines, "__NO_INLINE__", "1"),
        (size != 0, "__pic__", size_text),
        (size != 0, "__PIC__", size_text),
        (is_executable, "__pie__", size_text),
        (is_executable, "__PIE__", size_text),
        (true, if c.has_large_data { "__code_model_medium__" } else { "__code_model_small__" }, "1"),
        (settings.pthread, "_REENTRANT", "1"),
        (settings.preprocessor.openmp, "_OPENMP", "201511"),
        (c.exceptions, "__EXCEPTIONS", "1"),
        (!c.char_is_signed(), "__CHAR_UNSIGNED__", "1"),
        (c.short_wchar, "__WCHAR_TYPE__", "short unsigned int"),
        (c.short_wchar, "__WCHAR_MAX__", "0xffff"),
        (c.short_wchar, "__WCHAR_MIN__", "0"),
        (c.short_wchar, "__WCHAR_WIDTH__", "16"),
        (c.short_wchar, "__SIZEOF_WCHAR_T__", "2"),
        (c.code_options.stack_protector == Some(StackProtector::Buffers), "__SSP__", "1"),
        (c.code_options.stack_protector == Some(StackProtector::All), "__SSP_ALL__", "2"),
        (c.code_options.stack_protector == Some(StackProtector::Strong), "__SSP_STRONG__", "3"),
        (c.explicit_stack_protector, "__SSP_EXPLICIT__", "4"),
        (c.code_options.has(CodeFlags::CF_PROTECTION), "__CET__", protected),
        (c.sanitization.has(Sanitizers::ADDRESS), "__SANITIZE_ADDRESS__", "1"),
        (c.sanitization.has(Sanitizers::THREAD), "__SANITIZE_THREAD__", "1"),
    ];
    let others = all.into_iter().filter(|row| row.0).map(|(_, name, body)| (name, body));
    c.optimize_macros.iter().map(|&name| (name, "1")).chain(others).collect()
}
