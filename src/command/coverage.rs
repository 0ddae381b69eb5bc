//! The flags that ask for counters or hooks, or for a profile to be used, and those that place their files.

use std::ffi::OsStr;

use regex_lite::Regex;
use weft_c::FuzzingHooks;
use weft_gcov::Update;
use weft_ir::CodeFlags;

use super::settings::Settings;
use super::spelling::choose;
use crate::failure::{Outcome, fail};

/// `--coverage`
pub fn ask_for_coverage(settings: &mut Settings) {
    settings.coverage.arcs = Some(true);
    settings.coverage.notes = true;
}

/// `-fprofile-generate=FOLDER`
pub fn generate_in(settings: &mut Settings, folder: &OsStr) -> Outcome {
    settings.coverage.generates_profile = true;
    set_folder(settings, folder)
}

/// `-fprofile-use=PATH`
pub fn use_from(settings: &mut Settings, path: &OsStr) -> Outcome {
    if path.is_empty() {
        return fail("missing path of the profile");
    }
    settings.profile.is_used = true;
    settings.profile.path = Some(path.into());
    Ok(())
}

/// `-fauto-profile=FILE`, which only draws a warning.
pub fn ask_for_samples(settings: &mut Settings, _path: &str) -> Outcome {
    settings.profile.wants_samples = true;
    Ok(())
}

pub fn set_folder(settings: &mut Settings, folder: &OsStr) -> Outcome {
    if folder.is_empty() {
        return fail("missing folder for the profile");
    }
    settings.coverage.folder = Some(folder.into());
    Ok(())
}

pub fn set_update(settings: &mut Settings, method: &str) -> Outcome {
    let methods = [("single", Update::Single), ("atomic", Update::Atomic), ("prefer-atomic", Update::Atomic)];
    settings.coverage.update = Some(choose("-fprofile-update=", method, &methods)?);
    Ok(())
}

/// Regular expressions with semicolons between them.
pub fn patterns(list: &str) -> Outcome<Vec<Regex>> {
    let compile = |text| Regex::new(text).or_else(|why| fail(format!("invalid regular expression '{text}': {why}")));
    list.split(';').filter(|text| !text.is_empty()).map(compile).collect()
}

/// `-pg`
pub fn call_profiler(settings: &mut Settings) {
    settings.c.code_options.flags |= CodeFlags::CALLS_PROFILER;
    settings.linking.starts_profiler = true;
}

pub fn exclude_names(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.function_hooks.excluded_names.extend(listed_parts(list));
    Ok(())
}

pub fn exclude_files(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.function_hooks.excluded_files.extend(listed_parts(list));
    Ok(())
}

/// Commas separate them, unless a backslash comes first.
fn listed_parts(list: &str) -> Vec<String> {
    let protected = list.replace("\\,", "\0");
    protected.split(',').filter(|part| !part.is_empty()).map(|part| part.replace('\0', ",")).collect()
}

pub fn fuzzing_hooks(list: &str) -> Outcome<FuzzingHooks> {
    let kinds = [("trace-pc", FuzzingHooks::BLOCKS), ("trace-cmp", FuzzingHooks::COMPARISONS)];
    list.split(',').map(|name| choose("-fsanitize-coverage=", name, &kinds)).collect()
}

pub fn settle(settings: &mut Settings) {
    settings.c.marks_landmarks |= settings.coverage.has_counters() || settings.coverage.notes;
    settings.c.marks_landmarks |= settings.profile.is_used || settings.profile.wants_samples;
}
