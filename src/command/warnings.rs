//! The `-W` flags. Every name that GCC 12 knows is accepted, and no other: configure scripts probe for both.

use weft_base::limits;
use weft_pp::Warning;

use super::settings::Settings;
use super::spelling::{listed, number, suggestion, unrecognized};
use crate::failure::Outcome;

const C_WARNINGS: &str = include_str!("gcc/warnings.txt");
const OTHER_LANGUAGES_WARNINGS: &str = include_str!("gcc/other_languages_warnings.txt");

/// Applies `-W{text}`.
pub fn apply(settings: &mut Settings, text: &str) -> Outcome {
    if let Some(size) = text.strip_prefix("larger-than-") {
        return apply(settings, &format!("larger-than={size}"));
    }
    let options = &mut settings.preprocessor.warnings;
    let (rest, on) = text.strip_prefix("no-").map_or((text, true), |rest| (rest, false));
    let (name, about_errors) = match rest {
        "" => ("extra", false),
        "error" => {
            options.as_errors = on;
            return Ok(());
        }
        "fatal-errors" => {
            options.max_errors = if on { 1 } else { limits::ERRORS };
            return Ok(());
        }
        "error-implicit-function-declaration" => ("implicit-function-declaration", true),
        _ => rest.strip_prefix("error=").map_or((rest, false), |name| (name, true)),
    };
    if listed(OTHER_LANGUAGES_WARNINGS, name) {
        settings.complaints.push(format!("command-line option '-W{text}' is not valid for C"));
        return Ok(());
    }
    // A newer GCC may know the warning, so turning it off is no mistake.
    if !listed(C_WARNINGS, name) && (on || (about_errors && !listed(C_WARNINGS, &format!("{name}=")))) {
        let hint =
            suggestion(&format!("-W{}", &text[..text.len() - name.len()]), name, C_WARNINGS.split_ascii_whitespace());
        return Err(unrecognized(&format!("-W{text}"), &hint));
    }
    if about_errors {
        options.set_error(name, on);
    } else {
        options.set(name, on);
    }
    if about_errors && on && Warning::named(name).next().is_none() {
        settings.remarks.push(format!("'-W{text}' has no effect: Weft does not check '-W{name}'"));
    }

    let (name, value) = name.split_once('=').unwrap_or((name, ""));
    let is_size = name.ends_with("-than") || name == "stack-usage";
    if on && value.starts_with(|first: char| first.is_ascii_digit()) {
        let unit = value.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let scale = UNITS.iter().find(|known| known.0 == unit && is_size).map(|known| known.1);
        let amount: u64 =
            number(&format!("-W{name}="), if scale.is_some() { &value[..value.len() - unit.len()] } else { value })?;
        options.set_value(name, amount.saturating_mul(scale.unwrap_or(1)));
    }
    Ok(())
}

const UNITS: [(&str, u64); 8] = [
    ("kB", 1_000),
    ("KiB", 1 << 10),
    ("MB", 1_000_000),
    ("MiB", 1 << 20),
    ("GB", 1_000_000_000),
    ("GiB", 1 << 30),
    ("TiB", 1 << 40),
    ("EiB", 1 << 60),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use weft_pp::Warning;

    #[test]
    fn the_manual_says_of_every_name_whether_it_is_checked() {
        let manual = include_str!("../../docs/warnings.md");
        let (checked, unchecked) = manual.split_once("## Accepted but not checked").expect("the section");
        let listed = unchecked.split("```").nth(1).expect("the list").split_ascii_whitespace().skip(1);
        let names = super::C_WARNINGS.split_ascii_whitespace().map(|name| name.trim_end_matches('='));
        let controls = ["error", "fatal-errors", "system-headers"];
        let idle = names.clone().filter(|name| Warning::named(name).next().is_none() && !controls.contains(name));
        assert_eq!(listed.collect::<BTreeSet<_>>(), idle.collect());
        let missing =
            names.flat_map(Warning::named).filter(|warning| !checked.contains(warning.name().trim_end_matches('=')));
        assert_eq!(missing.collect::<Vec<_>>(), []);
    }
}
