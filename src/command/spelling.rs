//! The messages for flags that are misspelt or beyond Weft.

use crate::failure::Failure;

/// Whether a list of names has this one. An entry that ends in `=` takes any value.
pub fn listed(list: &str, name: &str) -> bool {
    let key = name.find('=').map(|equals| &name[..=equals]);
    list.split_ascii_whitespace().any(|entry| entry == name || Some(entry) == key)
}

/// "; did you mean ...?" with the candidate nearest to `word`, if one is near enough. `prefix` goes before it.
pub fn suggestion<'a>(prefix: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let (key, value) = word.find('=').map_or((word, ""), |equals| word.split_at(equals + 1));
    let near = candidates.into_iter().filter(|candidate| candidate.len() < 2 * word.len() + 2 && word.len() < 100);
    let scored = near.map(|candidate| {
        let (compared, kept) = if candidate.ends_with('=') { (key, value) } else { (word, "") };
        (strsim::osa_distance(compared, candidate), candidate, kept)
    });
    match scored.min() {
        Some((distance, candidate, value)) if (1..=key.len().div_ceil(4)).contains(&distance) && key.len() > 2 => {
            format!("; did you mean '{prefix}{candidate}{value}'?")
        }
        _ => String::new(),
    }
}

/// CMake and autoconf know these words.
pub fn unrecognized(flag: &str, suggestion: &str) -> Failure {
    Failure::Message(format!("unrecognized command-line option '{flag}'{suggestion}"))
}

pub fn unsupported(flag: &str) -> Failure {
    Failure::Message(format!("command-line option '{flag}' is not supported"))
}

/// The meaning of a flag's value, which must be one of those in the table.
pub fn choose<T: Copy>(flag: &str, value: &str, choices: &[(&str, T)]) -> Result<T, Failure> {
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        Failure::Message(format!(
            "unrecognized command-line option '{flag}{value}'; valid values are {}",
            names.join(", ")
        ))
    })
}

pub fn number<T: std::str::FromStr>(flag: &str, value: &str) -> Result<T, Failure> {
    value.parse().map_err(|_| Failure::Message(format!("argument to '{flag}' should be a non-negative integer")))
}
