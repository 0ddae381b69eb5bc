//! `-fprofile-use`: finds a source's profile, matches it with the functions, and says what does not match.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use weft_base::Loc;
use weft_gcov::{CountedUnit, Mismatch, Profile, ReadError, function_id};
use weft_ir::Module;
use weft_opt::Feedback;
use weft_pp::{Diagnostics, Warning};

use crate::command::Settings;
use crate::coverage::data_path;
use crate::failure::{Failure, Outcome, fail};

/// None if the command asks for no profile, or none can be used.
pub fn read(
    settings: &Settings,
    module: &Module,
    unit: &CountedUnit,
    source: &Path,
    diagnostics: &mut Diagnostics,
) -> Outcome<Option<Feedback>> {
    let Some(first) = unit.functions.first() else { return Ok(None) };
    let location = module.symbols[module.functions[first.index].symbol].location;
    if !settings.profile.is_used {
        if settings.profile.wants_samples {
            diagnostics.warn(Warning::MissingProfile, location, "no profile is used: Weft reads no sampled profiles");
        }
        return Ok(None);
    }

    let path = path_of(settings, source);
    let Some(profile) = read_file(&path, location, diagnostics)? else { return Ok(None) };
    let mut feedback = measure(settings, module, unit, &profile, diagnostics);
    for func in &module.functions {
        let id = function_id(&module.symbols[func.symbol], source.as_os_str().as_bytes());
        feedback.targets.insert(id.into(), func.symbol);
    }
    Ok(Some(feedback))
}

fn path_of(settings: &Settings, source: &Path) -> PathBuf {
    match &settings.profile.path {
        Some(file) if file.extension().is_some_and(|it| it == "gcda") => file.clone(),
        folder => data_path(settings, source, folder.as_deref().or(settings.coverage.folder.as_deref())),
    }
}

fn read_file(path: &Path, location: Loc, diagnostics: &mut Diagnostics) -> Outcome<Option<Profile>> {
    let name = path.display();
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            diagnostics.warn(Warning::MissingProfile, location, format!("'{name}' profile count data file not found"));
            return Ok(None);
        }
        Err(error) => return Err(Failure::io(name, &error)),
    };

    match Profile::read(&bytes) {
        Ok(profile) => Ok(Some(profile)),
        Err(ReadError::Foreign) => {
            let message = format!("'{name}' is not used: it comes from a program that another compiler built");
            diagnostics.warn(Warning::CoverageMismatch, location, message);
            Ok(None)
        }
        Err(ReadError::Damaged(why)) => {
            fail(format!("the profile '{name}' is damaged: {why}; remove it and train again"))
        }
    }
}

/// A function that the profile does not describe is optimized by guesses.
fn measure(
    settings: &Settings,
    module: &Module,
    unit: &CountedUnit,
    profile: &Profile,
    diagnostics: &mut Diagnostics,
) -> Feedback {
    let mut feedback = Feedback { greatest_count: profile.sum_of_greatest_counts.into(), ..Feedback::default() };
    for counted in &unit.functions {
        let func = &module.functions[counted.index];
        let symbol = &module.symbols[func.symbol];
        let name = &symbol.name;
        let mut warn = |warning, message: String| diagnostics.warn(warning, symbol.location, message);

        match profile.measure(counted, func) {
            Ok(measured) if measured.entry == 0 && settings.profile.is_partial => {}
            Ok(measured) => {
                if measured.was_corrected && !settings.profile.expects_races {
                    let advice = "train with -fprofile-update=atomic, or accept that with -fprofile-correction";
                    warn(
                        Warning::CoverageMismatch,
                        format!("the counts of function '{name}' are inconsistent: {advice}"),
                    );
                }
                feedback.functions.push((counted.index, measured));
            }
            Err(Mismatch::Missing) => {
                warn(Warning::MissingProfile, format!("profile for function '{name}' not found in profile data"));
            }
            Err(Mismatch::Stale) => {
                let message = format!("the control flow of function '{name}' does not match its profile data");
                warn(Warning::CoverageMismatch, message);
            }
        }
    }
    feedback
}
