//! `-fsanitize=` and the flags that say what follows a report. A later flag overrules an earlier one.

pub mod parameters;

use weft_ir::Sanitizers;
use weft_pp::Standard;

use super::settings::Settings;
use super::spelling::{suggestion, unsupported};
use crate::failure::{Outcome, fail};

/// The sanitizers in the comma-separated value of `flag`.
fn read(flag: &str, list: &str) -> Outcome<Sanitizers> {
    if list.is_empty() {
        return fail(format!("missing argument to '{flag}'"));
    }
    let mut all = Sanitizers::empty();
    for name in list.split(',').filter(|name| !name.is_empty()) {
        match Sanitizers::named(name) {
            Some(set) => all |= set,
            None if Sanitizers::FOREIGN.contains(&name) && flag.starts_with("-fno-") => {}
            None if Sanitizers::FOREIGN.contains(&name) => return Err(unsupported(&format!("{flag}{name}"))),
            None => {
                let hint = suggestion("", name, Sanitizers::NAMES.map(|(known, _)| known));
                return fail(format!("unrecognized argument to '{flag}' option: '{name}'{hint}"));
            }
        }
    }
    Ok(all)
}

/// Likewise, where only those in `allowed` make sense. A group stands for its members that do.
fn read_among(flag: &str, list: &str, allowed: Sanitizers) -> Outcome<Sanitizers> {
    let all = read(flag, list)?;
    for name in list.split(',') {
        if Sanitizers::named(name).is_some_and(|set| !set.intersects(allowed)) {
            return Err(unsupported(&format!("{flag}{name}")));
        }
    }
    Ok(all & allowed)
}

pub fn enable(settings: &mut Settings, list: &str) -> Outcome {
    if list.split(',').any(|name| name == "all") {
        return fail("'-fsanitize=all' option is not valid");
    }
    settings.c.sanitization.enabled |= read("-fsanitize=", list)?;
    Ok(())
}

pub fn disable(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.sanitization.enabled -= read("-fno-sanitize=", list)?;
    Ok(())
}

pub fn recover(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.sanitization.recovering |= read_among("-fsanitize-recover=", list, Sanitizers::RECOVERABLE)?;
    Ok(())
}

pub fn do_not_recover(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.sanitization.recovering -= read("-fno-sanitize-recover=", list)?;
    Ok(())
}

pub fn trap(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.sanitization.trapping |= read_among("-fsanitize-trap=", list, Sanitizers::ANY_UNDEFINED)?;
    Ok(())
}

pub fn do_not_trap(settings: &mut Settings, list: &str) -> Outcome {
    settings.c.sanitization.trapping -= read("-fno-sanitize-trap=", list)?;
    Ok(())
}

/// `-fsanitize-recover` without a list, or its opposite.
pub fn recover_from_undefined(settings: &mut Settings, on: bool) {
    settings.c.sanitization.recovering.set(Sanitizers::ANY_UNDEFINED & Sanitizers::RECOVERABLE, on);
}

/// `-fsanitize-trap` without a list, or its opposite.
pub fn trap_on_undefined(settings: &mut Settings, on: bool) {
    settings.c.sanitization.trapping.set(Sanitizers::ANY_UNDEFINED, on);
}

/// Refuses the sets that cannot work together.
pub fn settle(settings: &mut Settings) -> Outcome {
    // C90 lets any number be shifted to the left.
    if settings.preprocessor.dialect.standard < Standard::C99 {
        settings.c.sanitization.enabled -= Sanitizers::SHIFT_BASE;
    }

    let asked = settings.c.sanitization;
    for other in [Sanitizers::ADDRESS, Sanitizers::LEAK] {
        if asked.has(Sanitizers::THREAD) && asked.has(other) {
            return fail(format!("'-fsanitize=thread' is incompatible with '-fsanitize={}'", other.spell()));
        }
    }
    for dependent in [Sanitizers::POINTER_COMPARE, Sanitizers::POINTER_SUBTRACT] {
        if asked.has(dependent) && !asked.has(Sanitizers::ADDRESS) {
            return fail(format!("'-fsanitize={}' must be combined with '-fsanitize=address'", dependent.spell()));
        }
    }
    Ok(())
}
