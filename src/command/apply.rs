//! Finds one flag in the tables, takes its value, and applies it to the settings.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use weft_base::Support;

use super::flags::{Action, FLAGS};
use super::settings::Settings;
use super::spelling::unsupported;
use super::{inventory, long};
use crate::failure::{Outcome, fail};

pub fn value_after(flag: &OsStr, rest: &mut Vec<OsString>) -> Outcome<OsString> {
    rest.pop().map_or_else(|| fail(format!("missing argument to '{}'", flag.display())), Ok)
}

fn find_flag(argument: &[u8]) -> Option<(&'static str, Action)> {
    let fits = |&(name, action): &(&str, Action)| match (argument.strip_prefix(name.as_bytes()), action) {
        (Some(rest), Action::Plain(_)) => rest.is_empty(),
        (Some([next, ..]), Action::Either(_) | Action::EitherRaw(_)) if name.starts_with("--") => *next == b'=',
        (rest, _) => rest.is_some(),
    };
    FLAGS.iter().copied().filter(fits).max_by_key(|flag| flag.0.len())
}

pub fn apply_flag(settings: &mut Settings, argument: &OsStr, rest: &mut Vec<OsString>) -> Outcome {
    let mut bytes = argument.as_bytes();
    let mut flag = find_flag(bytes);
    if flag.is_none() && bytes.starts_with(b"--") {
        if let Some(short) = long::shorten(argument, rest) {
            return apply_flag(settings, &short, rest);
        }
        // GCC takes most of its longer flags with two dashes as well.
        bytes = &bytes[1..];
        flag = find_flag(bytes).filter(|flag| flag.0.len() > 2 && !bytes.starts_with(b"-include-"));
    }
    let Some((name, action)) = flag else { return apply_unlisted(settings, &argument.to_string_lossy(), rest) };
    if chooses_code(bytes) {
        settings.code_flags.push(String::from_utf8_lossy(bytes).into_owned());
    }
    let joined = &bytes[name.len()..];
    let mut either = || match joined {
        [] if !name.ends_with(['=', ',']) => value_after(argument, rest),
        [b'=', value @ ..] if argument.as_bytes().starts_with(b"--") => Ok(OsStr::from_bytes(value).into()),
        _ => Ok(OsStr::from_bytes(joined).into()),
    };
    match action {
        Action::Plain(apply) => apply(settings),
        Action::Joined(apply) => apply(settings, &String::from_utf8_lossy(joined))?,
        Action::JoinedRaw(apply) => apply(settings, OsStr::from_bytes(joined))?,
        Action::Either(apply) => apply(settings, &either()?.to_string_lossy())?,
        Action::EitherRaw(apply) => apply(settings, &either()?),
        Action::Refused => return Err(unsupported(&argument.to_string_lossy())),
    }
    Ok(())
}

/// A flag that is in no table of code. `--NAME` may be `-NAME` or `-fNAME`.
fn apply_unlisted(settings: &mut Settings, flag: &str, rest: &mut Vec<OsString>) -> Outcome {
    let Some(name) = flag.strip_prefix("--").filter(|_| inventory::support(flag).is_none()) else {
        return inventory::judge(flag);
    };
    match inventory::support(&flag[1..]).filter(|_| name.len() > 2) {
        Some(Support::Inert) => Ok(()),
        Some(Support::Refused) => Err(unsupported(flag)),
        _ => apply_flag(settings, format!("-f{name}").as_ref(), rest).or_else(|failure| {
            if inventory::support(&format!("-f{name}")).is_some() { Err(failure) } else { inventory::judge(flag) }
        }),
    }
}

/// Whether `-frecord-gcc-switches` records the flag. Paths are left out, so that builds stay reproducible.
fn chooses_code(flag: &[u8]) -> bool {
    let begins = |name: &str| flag.starts_with(name.as_bytes());
    ["-O", "-f", "-g", "-m", "-std=", "-ansi"].into_iter().any(begins)
        && !["-frecord-gcc-switches", "-grecord-gcc-switches", "-fdiagnostics-"].into_iter().any(begins)
        && !flag.windows(12).any(|part| part == b"-prefix-map=")
}
