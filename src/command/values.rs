//! The flags whose values take more than a line to understand.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use weft_ir::{CodeFlags, PatchArea};
use weft_opt::{Discovery, Level, Pass};
use weft_pp::{Dialect, PrefixMap, Standard};
use weft_x64::FpMoves;

use super::sanitize;
use super::settings::{AuxiliaryFolder, Language, Settings, SourceLine};
use super::spelling::{choose, listed, number, suggestion, unrecognized, unsupported};
use super::{inventory, switches};
use crate::failure::{Failure, Outcome, fail};

const STANDARDS: [(&str, Standard); 6] = [
    ("c89 c90 gnu89 gnu90 iso9899:1990", Standard::C89),
    ("iso9899:199409", Standard::C94),
    ("c99 c9x gnu99 gnu9x iso9899:1999 iso9899:199x", Standard::C99),
    ("c11 c1x gnu11 gnu1x iso9899:2011", Standard::C11),
    ("c17 c18 gnu17 gnu18 iso9899:2017 iso9899:2018", Standard::C17),
    ("c23 c2x gnu23 gnu2x iso9899:2024", Standard::C23),
];

pub fn standard(settings: &mut Settings, name: &str) -> Outcome {
    match STANDARDS.iter().find(|row| listed(row.0, name)) {
        Some(&(_, standard)) => settings.preprocessor.dialect = Dialect { standard, gnu: name.starts_with("gnu") },
        None if name.contains("++") => {
            settings.complaints.push(format!("command-line option '-std={name}' is not valid for C"))
        }
        None => {
            let known = STANDARDS.iter().flat_map(|row| row.0.split(' '));
            return Err(unrecognized(&format!("-std={name}"), &suggestion("-std=", name, known)));
        }
    }
    Ok(())
}

pub fn language(settings: &mut Settings, name: &str) -> Outcome {
    settings.language = match name {
        "none" => None,
        "c" => Some(Language::C),
        "c-header" => Some(Language::Header),
        "cpp-output" => Some(Language::Preprocessed),
        "assembler" => Some(Language::Assembly),
        "assembler-with-cpp" => Some(Language::AssemblyToPreprocess),
        "wir" => Some(Language::Ir),
        _ => return fail(format!("language '{name}' is not supported")),
    };
    Ok(())
}

pub fn level(settings: &mut Settings, level: &str) -> Outcome {
    settings.math.is_fast_level = level == "fast";
    settings.optimizer.level = match level {
        "" => Level::O1,
        "g" => Level::Og,
        "s" | "z" => Level::Os,
        "fast" => Level::O3,
        _ => [Level::O0, Level::O1, Level::O2, Level::O3][number::<usize>("-O", level)?.min(3)],
    };
    Ok(())
}

/// Applies `-g{text}`.
pub fn debug(settings: &mut Settings, text: &str) -> Outcome {
    let debug = &mut settings.debug;
    match text {
        "" | "gdb" | "dwarf" => debug.level = debug.level.max(2),
        "split-dwarf" | "no-split-dwarf" => debug.is_split = text == "split-dwarf",
        "record-gcc-switches" | "no-record-gcc-switches" => debug.records_flags = text == "record-gcc-switches",
        "z" => debug.compression = Some("zlib"),
        _ if let Some(format) = text.strip_prefix("z=") => {
            debug.compression = Some(choose("-gz=", format, &["none", "zlib", "zlib-gnu"].map(|name| (name, name)))?);
        }
        _ if let [level @ b'0'..=b'3'] | [b'g', b'd', b'b', level @ b'0'..=b'3'] = text.as_bytes() => {
            debug.level = level - b'0'
        }
        _ if let Some(version) = text.strip_prefix("dwarf-").and_then(|version| version.parse().ok()) => {
            if !(2..=5).contains(&version) {
                return fail(format!("DWARF version {version} is not supported"));
            }
            debug.level = debug.level.max(2);
            debug.version = version;
        }
        _ => return inventory::judge(&format!("-g{text}")),
    }
    Ok(())
}

pub fn temporaries(settings: &mut Settings, place: &str) -> Outcome {
    let is_here = choose("-save-temps=", place, &[("cwd", true), ("obj", false)])?;
    settings.auxiliary.folder = if is_here { AuxiliaryFolder::Working } else { AuxiliaryFolder::OfOutput };
    settings.saves_temporaries = true;
    Ok(())
}

pub fn param(settings: &mut Settings, text: &str) -> Outcome {
    let Some((name, value)) = text.split_once('=') else {
        return fail(format!("'--param {text}' should have the form NAME=VALUE"));
    };
    let flag = format!("--param={name}=");
    if name == Discovery::PARAMETER {
        settings.optimizer.thread_discovery = choose(&flag, value, &Discovery::CHOICES)?;
    } else if name == "fp-moves" {
        let fixed = ["0", "1", "2", "3", "4", "5"].into_iter().zip((0..).map(FpMoves::Fixed));
        settings.backend.fp_moves = choose(&flag, value, &Vec::from_iter(fixed.chain([("auto", FpMoves::Auto)])))?;
    } else if name == "ssp-buffer-size" {
        let Some(size) = value.parse().ok().filter(|&size| size > 0) else {
            return fail(format!("the argument of '{flag}' should be a positive integer"));
        };
        settings.c.ssp_buffer_size = Some(size);
    } else if sanitize::parameters::names().any(|known| known == name) {
        sanitize::parameters::set(&mut settings.optimizer.sanitizers, name, value)?;
    } else {
        return inventory::judge(&format!("--param={text}"));
    }
    Ok(())
}

pub fn passes(settings: &mut Settings, list: &str) -> Outcome {
    let names: Vec<&str> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    settings.optimizer.only_passes = Some(parse_passes(&names)?);
    Ok(())
}

pub fn parse_passes(names: &[&str]) -> Result<Vec<Pass>, Failure> {
    let mut passes = Vec::new();
    for name in names {
        let Some(pass) = Pass::from_name(name) else {
            let known: Vec<&str> = Pass::ALL.iter().map(|pass| pass.name()).collect();
            return fail(format!("there is no pass '{name}'; the passes are {}", known.join(", ")));
        };
        passes.push(pass);
    }
    Ok(passes)
}

pub fn gnuc_version(settings: &mut Settings, text: &str) -> Outcome {
    let mut version = [0; 3];
    for (part, digits) in version.iter_mut().zip(text.splitn(3, '.')) {
        *part = number("-fgnuc-version=", digits)?;
    }
    settings.preprocessor.gnuc_version = Some(version);
    Ok(())
}

pub fn pack_struct(settings: &mut Settings, bytes: &str) -> Outcome {
    settings.c.pack_struct =
        Some(choose("-fpack-struct=", bytes, &[("1", 1), ("2", 2), ("4", 4), ("8", 8), ("16", 16)])?);
    Ok(())
}

pub fn cf_protection(settings: &mut Settings, kind: &str) -> Outcome {
    let choices = [("full", Some(0)), ("branch", Some(2)), ("return", Some(1)), ("none", None)];
    let unprotected = choose("-fcf-protection=", kind, &choices)?;
    switches::protect_control_flow(settings, unprotected.is_some());
    settings.unprotected_transfers = unprotected.unwrap_or(0);
    Ok(())
}

/// In `N:M`, the second number lets GCC leave out a long padding. Weft always pads.
pub fn function_alignment(settings: &mut Settings, text: &str) -> Outcome {
    const LARGEST: u32 = 1 << 16;
    let bytes: u32 = number("-falign-functions=", text.split(':').next().unwrap_or_default())?;
    if bytes > LARGEST {
        return fail(format!("'-falign-functions=' is not between 0 and {LARGEST}"));
    }
    settings.c.function_align = Some(if bytes == 0 { 16 } else { bytes.next_power_of_two() });
    settings.packs_functions = true;
    Ok(())
}

/// As in GCC 12, `on` is `off`, since contraction knows nothing of where an expression ends.
pub fn contraction(settings: &mut Settings, which: &str) -> Outcome {
    settings.math.contracts = Some(choose("-ffp-contract=", which, &[("fast", true), ("on", false), ("off", false)])?);
    Ok(())
}

/// Only `_Float16` has any, and both `fast` and `standard` compute it in `float`.
pub fn excess_precision(settings: &mut Settings, which: &str) -> Outcome {
    let choices = [("16", true), ("fast", false), ("standard", false)];
    settings.c.no_excess_precision = choose("-fexcess-precision=", which, &choices)?;
    Ok(())
}

/// `named_vars` permits some reuse, of which Weft then makes none.
pub fn stack_reuse(settings: &mut Settings, which: &str) -> Outcome {
    let reuses = choose("-fstack-reuse=", which, &[("all", true), ("named_vars", false), ("none", false)])?;
    settings.c.code_options.flags.set(CodeFlags::NO_SLOT_REUSE, !reuses);
    Ok(())
}

pub fn zeroed_registers(settings: &mut Settings, choice: &str) -> Outcome {
    let choice = choose("-fzero-call-used-regs=", choice, &CodeFlags::ZEROING_CHOICES.map(|name| (name, name)))?;
    settings.c.code_options.flags.choose_zeroing(choice);
    Ok(())
}

pub fn fixed_register(settings: &mut Settings, name: &str) -> Outcome {
    let assembly = settings.target().assembly;
    let Some(register) = (assembly.register_named)(name) else { return fail(format!("unknown register name: {name}")) };
    if (assembly.reservable)(register).is_none() {
        return fail(format!("'-ffixed-{name}' is not supported: the code cannot do without that register"));
    }
    settings.c.code_options.reserved.insert(register);
    Ok(())
}

/// `TOTAL` or `TOTAL,BEFORE`.
pub fn patch_area(settings: &mut Settings, numbers: &str) -> Outcome {
    let (total, before) = numbers.split_once(',').unwrap_or((numbers, "0"));
    match total.parse().ok().zip(before.parse().ok()).and_then(|(total, before)| PatchArea::new(total, before)) {
        Some(area) => settings.c.code_options.patch_area = area,
        None => return fail("invalid arguments for '-fpatchable-function-entry'"),
    }
    Ok(())
}

pub fn large_data_threshold(settings: &mut Settings, size: &str) -> Outcome {
    settings.c.large_data_threshold = Some(number("-mlarge-data-threshold=", size)?);
    Ok(())
}

pub fn max_errors(settings: &mut Settings, count: &str) -> Outcome {
    let count = number("-fmax-errors=", count)?;
    settings.preprocessor.warnings.max_errors = if count == 0 { weft_base::limits::ERRORS } else { count };
    Ok(())
}

pub fn add_prefix(map: &mut PrefixMap, text: &OsStr) -> Outcome {
    let bytes = text.as_bytes();
    let Some(equals) = bytes.iter().rposition(|&byte| byte == b'=') else {
        return fail(format!("the prefix map '{}' should have the form OLD=NEW", text.display()));
    };
    map.0.push((bytes[..equals].to_vec(), bytes[equals + 1..].to_vec()));
    Ok(())
}

/// Accepts a flag with only those values that describe what Weft does anyway.
fn only(flag: &str, value: &str, accepted: &str) -> Outcome {
    if listed(accepted, &value.to_ascii_lowercase()) { Ok(()) } else { Err(unsupported(&format!("{flag}{value}"))) }
}

pub fn split_at_commas(text: &OsStr) -> impl Iterator<Item = &OsStr> {
    text.as_bytes().split(|&byte| byte == b',').map(OsStr::from_bytes)
}

/// GCC's value is a number of jobs; Weft takes that from the machine or from make.
pub fn lto(settings: &mut Settings, jobs: &str) -> Outcome {
    settings.lto = true;
    if jobs.parse::<u32>().is_ok() { Ok(()) } else { only("-flto=", jobs, "auto jobserver") }
}

pub fn explain(settings: &mut Settings, place: &OsStr) -> Outcome {
    let mut parts = place.as_bytes().rsplitn(2, |&byte| byte == b':');
    let line = parts.next().and_then(|line| str::from_utf8(line).ok()?.parse().ok()).filter(|&line| line > 0);
    let Some((file, line)) = parts.next().filter(|file| !file.is_empty()).zip(line) else {
        return fail(format!("'--explain=' takes FILE:LINE, not '{}'", place.display()));
    };
    settings.explain = Some(SourceLine { file: OsStr::from_bytes(file).into(), line });
    Ok(())
}
