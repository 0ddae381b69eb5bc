//! Holds the table against the compiler's own lists, its behaviour and the tests that the table names.

use std::collections::BTreeMap;
use std::path::Path;

use regex_lite::Regex;
use weft_base::Support::{self, Implemented, Inert, Refused};

use super::{Entry, entries};
use crate::command::flags::{Action, FLAGS};
use crate::command::{Settings, long, machine, optimize, parse, switches};
use crate::failure::Failure;
use crate::{Module, Options};

const IN_OPTIMIZE: &str = "Flags in `optimize`";
const SECTIONS: [&str; 4] = ["Attributes", "Pragmas", IN_OPTIMIZE, "Flags"];

type Names = BTreeMap<String, Support>;

fn listed(section: &str) -> Names {
    let mut names = Names::new();
    for entry in entries(section) {
        assert!(names.insert(entry.name.into(), entry.support).is_none(), "{} is listed twice", entry.name);
    }
    names
}

/// The names that `one` has and `other` lacks or treats otherwise.
fn missing(one: &Names, other: &Names) -> Vec<String> {
    one.iter().filter(|(name, support)| other.get(*name) != Some(support)).map(|row| format!("{row:?}")).collect()
}

fn assert_same(known: impl Iterator<Item = (String, Support)>, section: &str) {
    let known: Names = known.collect();
    assert_eq!(missing(&known, &listed(section)), [""; 0], "docs/inventory.md lacks these under '{section}'");
    assert_eq!(missing(&listed(section), &known), [""; 0], "the compiler lacks these of '{section}'");
}

fn flags_in_code() -> Names {
    // These two only lead to the tables of their families.
    let plain = FLAGS.iter().filter(|flag| !matches!(flag.0, "-f" | "-m"));
    let plain = plain.map(|&(name, action)| {
        let is_prefix = matches!(action, Action::Joined(_)) && name.ends_with('-');
        let name = if is_prefix { format!("{name}*") } else { name.to_owned() };
        (name, if matches!(action, Action::Refused) { Refused } else { Implemented })
    });
    let switches =
        switches::all().map(|switch| switch.0).chain(weft_opt::Pass::ALL.iter().flat_map(|pass| pass.flags()).copied());
    let implemented = (switches.map(|name| format!("-f{name}")))
        .chain(long::LONG_FLAGS.iter().map(|row| row.0.to_owned()))
        .chain(long::LONG_PREFIXES.iter().map(|row| format!("{}*", row.0)))
        .chain(crate::command::sanitize::parameters::names().map(|name| format!("--param={name}=")))
        .chain([format!("--param={}=", weft_opt::Discovery::PARAMETER)]);
    let machine =
        machine::names(weft_target::DEFAULT.processors).into_iter().map(|name| (format!("-m{name}"), Implemented));
    plain.chain(machine).chain(implemented.map(|name| (name, Implemented))).collect()
}

/// A flag that the name stands for.
fn example(name: &str) -> String {
    match name {
        _ if name.ends_with(['=', '*']) => format!("{}5", name.trim_end_matches('*')),
        _ => name.into(),
    }
}

fn settings_for(flags: &[&str]) -> Result<Settings, String> {
    parse(flags.iter().map(Into::into).collect()).map_err(|failure| match failure {
        Failure::Message(message) => message,
        Failure::Reported => String::new(),
    })
}

#[test]
fn the_table_has_every_attribute_and_pragma() {
    assert_same(
        weft_c::attribute_names(weft_target::DEFAULT).map(|(name, support)| (name.to_owned(), support)),
        "Attributes",
    );
    assert_same(weft_c::pragma_names().map(|(name, support)| (name.to_owned(), support)), "Pragmas");
}

#[test]
fn the_table_has_every_flag_that_optimize_takes() {
    let names = flags_in_code().into_keys().filter(|name| optimize::concerns_one_function(name));
    assert_same(names.map(|name| (name, Implemented)), IN_OPTIMIZE);
}

#[test]
fn the_table_has_every_flag() {
    let known = flags_in_code();
    assert_eq!(missing(&known, &listed("Flags")), [""; 0], "docs/inventory.md lacks these");
    for entry in entries("Flags").filter(|entry| entry.support == Implemented && !known.contains_key(entry.name)) {
        let flag = example(entry.name);
        let complaint = settings_for(&[&flag, "-DX"]).err().unwrap_or_default();
        assert!(!complaint.contains(&format!("option '{flag}")), "{complaint}");
    }
}

#[test]
fn inert_flags_change_nothing_and_refused_ones_are_refused() {
    let effect = |mut settings: Settings| {
        settings.code_flags.clear();
        settings.c.flag_reader = None;
        format!("{settings:?}")
    };
    let plain = settings_for(&[]).map(effect);
    for Entry { name, support, .. } in entries("Flags").filter(|entry| entry.support != Implemented) {
        let flag = example(name);
        let outcome = settings_for(&[&flag]).map(effect);
        match support {
            Inert => assert!(outcome == plain, "{flag} is not inert: {:?}", outcome.err()),
            _ => assert!(outcome.is_err_and(|why| why.contains("is not supported")), "{flag} is not refused"),
        }
    }
}

#[test]
fn inert_attributes_and_pragmas_are_accepted_and_refused_ones_are_refused() {
    let options = Options::new(&["-Wall", "-Werror"]).expect("the flags are good");
    let attributes = entries("Attributes").map(|it| (it, format!("__attribute__(({})) void f(void);", it.name)));
    let pragmas = entries("Pragmas").map(|it| (it, format!("#pragma {}\nint x;", it.name)));
    for (entry, source) in attributes.chain(pragmas).filter(|it| it.0.support != Implemented) {
        let complaint = Module::from_c("in.c", &source, &options).err().map(|error| error.to_string());
        match entry.support {
            Inert => assert_eq!(complaint, None),
            _ => assert!(complaint.is_some_and(|why| why.contains("is not supported")), "{source} is not refused"),
        }
    }
}

/// What a test that uses the name has in it.
fn usage(section: &str, name: &str) -> Regex {
    let stem = regex_lite::escape(name.trim_end_matches('*'));
    let pattern = match section {
        "Attributes" => format!(r"(__attribute__|\[\[|differs).*\b(__)?{stem}(__)?\b"),
        "Pragmas" => format!(r"pragma {stem}\b"),
        // A parameter's name may be the next argument.
        _ if let Some(param) = name.strip_prefix("--param=") => format!("--param[= ]{param}"),
        _ => {
            let either = stem.replacen(r"\-f", r"\-f(no-)?", usize::from(name.starts_with("-f")));
            let takes_value = name.len() == 2 || name.ends_with(['=', ',', '*']);
            format!(r"(?m)(^|[^\w-]){either}{}", if takes_value { "" } else { r"($|[^\w-])" })
        }
    };
    Regex::new(&pattern).expect("the pattern is valid")
}

#[test]
fn what_is_implemented_names_a_test_that_uses_it_and_the_rest_give_reasons() {
    let link = Regex::new(r"^\[[^\]]+\]\(\.\./([^)]+)\)").expect("the pattern is valid");
    let mut faults = Vec::new();
    for (section, entry) in SECTIONS.into_iter().flat_map(|section| entries(section).map(move |it| (section, it))) {
        let Entry { name, support, note } = entry;
        let path = link.captures(note).map(|found| Path::new(env!("CARGO_MANIFEST_DIR")).join(&found[1]));
        let test = path.and_then(|path| std::fs::read_to_string(path).ok());
        match (support, test) {
            (Implemented, Some(test)) if usage(section, name).is_match(&test) => {}
            (Implemented, Some(_)) => faults.push(format!("{note} does not use {name}")),
            (Implemented, None) => faults.push(format!("{name} names no test that exists")),
            _ if note.is_empty() => faults.push(format!("{name} has no reason")),
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
