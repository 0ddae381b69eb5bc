//! The `-m` flags: which instructions the code may use. The target has the names and their meaning.

use weft_ir::CodeFlags;
use weft_pp::MacroFlag;
use weft_target::VectorPreference;

use super::inventory;
use super::settings::{Argument, ForeignMode, Language, Settings, Stage};
use super::spelling::unsupported;
use crate::failure::{Outcome, fail};

/// A flag that names no feature.
struct PlainFlag {
    name: &'static str,
    apply: fn(&mut Settings),
}

const I386: ForeignMode =
    ForeignMode { flag: "-m32", assembler_flag: "--32", macros: Some(include_str!("i386-macros.txt")) };
const X32: ForeignMode = ForeignMode { flag: "-mx32", assembler_flag: "--x32", macros: None };

const PLAIN_FLAGS: &[PlainFlag] = &[
    PlainFlag { name: "red-zone", apply: |s| s.c.code_options.flags -= CodeFlags::NO_RED_ZONE },
    PlainFlag { name: "no-red-zone", apply: |s| s.c.code_options.flags |= CodeFlags::NO_RED_ZONE },
    PlainFlag { name: "stackrealign", apply: |s| s.c.code_options.flags |= CodeFlags::REALIGN_STACK },
    PlainFlag { name: "no-stackrealign", apply: |s| s.c.code_options.flags -= CodeFlags::REALIGN_STACK },
    PlainFlag { name: "ms-bitfields", apply: |s| s.c.whole_units = true },
    PlainFlag { name: "no-ms-bitfields", apply: |s| s.c.whole_units = false },
    PlainFlag { name: "vzeroupper", apply: |s| s.c.code_options.flags -= CodeFlags::NO_VECTOR_CLEARING },
    PlainFlag { name: "no-vzeroupper", apply: |s| s.c.code_options.flags |= CodeFlags::NO_VECTOR_CLEARING },
    PlainFlag { name: "prefer-avx128", apply: |s| s.c.feature_choice.vector_preference = VectorPreference::Bytes(16) },
    PlainFlag { name: "tls-dialect=gnu", apply: |s| s.c.code_options.flags -= CodeFlags::TLS_DESCRIPTORS },
    PlainFlag { name: "tls-dialect=gnu2", apply: |s| s.c.code_options.flags |= CodeFlags::TLS_DESCRIPTORS },
    PlainFlag { name: "cmodel=small", apply: |s| s.c.has_large_data = false },
    PlainFlag { name: "cmodel=medium", apply: |s| s.c.has_large_data = true },
    PlainFlag { name: "asm=att", apply: |s| s.intel_syntax = false },
    PlainFlag { name: "asm=intel", apply: |s| s.intel_syntax = true },
    PlainFlag { name: "musl", apply: |s| s.linking.musl = Some(true) },
    PlainFlag { name: "glibc", apply: |s| s.linking.musl = Some(false) },
    PlainFlag { name: "64", apply: |s| s.foreign_mode = None },
    PlainFlag { name: "32", apply: |s| s.foreign_mode = Some(I386) },
    PlainFlag { name: "x32", apply: |s| s.foreign_mode = Some(X32) },
    // The source says `.code16` itself.
    PlainFlag { name: "16", apply: |s| s.foreign_mode = Some(ForeignMode { flag: "-m16", ..I386 }) },
];

/// Applies `-m{text}`.
pub fn apply(settings: &mut Settings, text: &str) -> Outcome {
    let processors = settings.target().processors;
    let choice = &mut settings.c.feature_choice;
    if text == "arch=native" {
        let Some((features, architecture)) = (processors.of_host)().zip((processors.host_architecture)()) else {
            return fail("'-march=native' needs a host with the target's kind of processor");
        };
        choice.set_host(processors, features, architecture);
    } else if let Some(name) = text.strip_prefix("arch=") {
        choice.set_architecture(processors, read_value("arch=", name, |name| processors.architecture(name))?);
    } else if let Some(name) = text.strip_prefix("tune=") {
        choice.tuning = read_value("tune=", name, |name| processors.tuning(name))?;
    } else if let Some(width) = text.strip_prefix("prefer-vector-width=") {
        choice.vector_preference = read_value("prefer-vector-width=", width, VectorPreference::of_width)?;
    } else if let Some(switch) = processors.switch(text).filter(|&switch| processors.can_obey(switch)) {
        choice.apply(processors, switch);
    } else if let Some(flag) = PLAIN_FLAGS.iter().find(|flag| flag.name == text) {
        (flag.apply)(settings);
    } else {
        return inventory::judge(&format!("-m{text}"));
    }
    Ok(())
}

fn read_value<T>(flag: &str, value: &str, read: impl Fn(&str) -> Option<T>) -> Outcome<T> {
    match read(value) {
        Some(meaning) => Ok(meaning),
        None => fail(format!("bad value '{value}' for '-m{flag}' switch")),
    }
}

/// Refuses `-m32` and its kin unless all the work is the assembler's.
pub fn check_mode(settings: &Settings) -> Outcome {
    let Some(mode) = settings.foreign_mode else { return Ok(()) };
    let is_assembly = |argument: &Argument| match argument {
        Argument::Source(_, Language::Assembly) => true,
        Argument::Source(_, Language::AssemblyToPreprocess) => mode.macros.is_some(),
        _ => false,
    };
    let mut inputs = settings.arguments.iter().filter(|argument| argument.path().is_some()).peekable();
    let has_only_assembly = inputs.peek().is_some() && inputs.all(is_assembly);
    let stops_before_link = matches!(settings.stage, Stage::Check | Stage::Assembly | Stage::Object);
    if has_only_assembly && stops_before_link && settings.queries.is_empty() {
        Ok(())
    } else {
        Err(unsupported(mode.flag))
    }
}

/// Tells the front end and the preprocessor of the target, and of the features that the flags leave on.
pub fn settle(settings: &mut Settings) {
    let choice = settings.c.feature_choice;
    settings.c.choose_features(choice);
    settings.preprocessor.target = settings.target();
    settings.preprocessor.feature_choice = choice;
    if let Some(changes) = settings.foreign_mode.and_then(|mode| mode.macros) {
        // They come first, so that the user's own `-D` and `-U` win.
        settings.preprocessor.macros.splice(..0, macro_flags(changes));
    }
}

/// Reads [`ForeignMode::macros`].
fn macro_flags(changes: &str) -> Vec<MacroFlag> {
    let mut flags = Vec::new();
    for line in changes.lines() {
        let name = line.split(['(', '=']).next().unwrap_or(line);
        flags.push(MacroFlag::Undefine(name.into()));
        if name != line {
            flags.push(MacroFlag::Define(line.into()));
        }
    }
    flags
}

/// Every flag that this module implements, without its `-m`.
#[cfg(test)]
pub fn names(processors: &weft_target::Processors) -> Vec<&'static str> {
    let mut names = vec!["arch=", "tune=", "prefer-vector-width="];
    names.extend(PLAIN_FLAGS.iter().map(|flag| flag.name));
    names.extend(processors.members(processors.supported).map(|feature| feature.name));
    names.extend(processors.aliases.iter().map(|alias| alias.name));
    names.extend(processors.restrictions.iter().map(|restriction| restriction.name));
    names
}
