//! Guesses what a misspelt name was meant to be.

use weft_pp::{Name, Preprocessor};

use super::parts::members::each_member_name;
use super::parts::scopes::{Entity, Scopes};
use super::standard_names::header_of;
use crate::types::{RecordId, Types};

/// Each guess scans every candidate, so guessing stops once a file has this many diagnostics.
const MOST_DIAGNOSTICS: usize = 100;

/// Longer names are not compared, which bounds the cost of each distance.
const LONGEST_NAME: usize = 64;

/// The end of a message that names the nearest candidate, or nothing if none is near.
fn suggest(pp: &Preprocessor, wrong: Name, candidates: impl Iterator<Item = Name>) -> String {
    let wrong = pp.names.get(wrong);
    if pp.diagnostics.list().len() > MOST_DIAGNOSTICS || wrong.len() > LONGEST_NAME {
        return String::new();
    }

    let mut nearest = None;
    let mut least_distance = usize::MAX;
    for text in candidates.map(|name| pp.names.get(name)) {
        let allowed = wrong.len().max(text.len()) / 3;
        let is_reserved = text.starts_with("__") && !wrong.starts_with('_');
        if text == wrong || is_reserved || wrong.len().abs_diff(text.len()) > allowed {
            continue;
        }
        let distance = distance(wrong.as_bytes(), text.as_bytes());
        if distance <= allowed && distance < least_distance {
            nearest = Some(text);
            least_distance = distance;
        }
    }
    nearest.map_or(String::new(), |text| format!("; did you mean '{text}'?"))
}

/// A suggestion among the names in scope whose meaning `suits`. A standard name is not misspelt: it lacks its header.
pub fn suggest_name(pp: &Preprocessor, scopes: &Scopes, wrong: Name, suits: impl Fn(Entity) -> bool) -> String {
    if header_of(pp.names.get(wrong)).is_some() {
        return String::new();
    }
    suggest(pp, wrong, scopes.all().iter().rev().filter(|binding| suits(binding.entity)).map(|binding| binding.name))
}

pub fn suggest_member(pp: &Preprocessor, types: &Types, record: RecordId, wrong: Name) -> String {
    let mut names = Vec::new();
    if pp.diagnostics.list().len() <= MOST_DIAGNOSTICS {
        each_member_name(types, record, &mut |name, _| names.push(name));
    }
    suggest(pp, wrong, names.into_iter())
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, ignoring case:
/// the optimal string alignment distance.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let width = b.len() + 1;
    let mut table: Vec<usize> = (0..(a.len() + 1) * width).map(|cell| (cell / width).max(cell % width)).collect();
    for (i, j) in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        let cell = i * width + j;
        let replace = table[cell - width - 1] + usize::from(!a[i - 1].eq_ignore_ascii_case(&b[j - 1]));
        table[cell] = replace.min(table[cell - 1] + 1).min(table[cell - width] + 1);
        if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
            table[cell] = table[cell].min(table[cell - 2 * width - 2] + 1);
        }
    }
    table[table.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::distance;

    #[test]
    fn a_swap_is_one_edit() {
        assert_eq!(distance(b"lenght", b"length"), 1);
        assert_eq!(distance(b"color", b"Colour"), 1);
        assert_eq!(distance(b"abc", b""), 3);
    }
}
