//! `docs/inventory.md`, the table of every flag, attribute and pragma.
//!
//! The command reads it for the flags that have no code, which are the inert and the refused. The tests hold the rest
//! of it against the compiler's own lists.

use weft_base::Support;

use super::spelling::{suggestion, unrecognized, unsupported};
use crate::failure::Outcome;

#[cfg(test)]
mod tests;

const TABLE: &str = include_str!("../../docs/inventory.md");

/// One name in the table.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    support: Support,
    /// The test that shows its effect, or the reason why it has none or is refused.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the reader, and for the tests"))]
    note: &'static str,
}

/// The names under a heading. A row is ``| `name` `name` | support | note |``.
fn entries(heading: &str) -> impl Iterator<Item = Entry> {
    let lines = TABLE.lines().skip_while(move |line| line.strip_prefix("## ") != Some(heading)).skip(1);
    let rows = lines.take_while(|line| !line.starts_with("## ")).filter_map(|line| line.strip_prefix("| `"));
    rows.flat_map(|row| {
        let mut cells = row.split('|').map(str::trim);
        let names = cells.next().unwrap_or_default();
        let support = match cells.next() {
            Some("implemented") => Support::Implemented,
            Some("inert") => Support::Inert,
            Some("refused") => Support::Refused,
            _ => panic!("the row for `{names} is neither implemented, inert nor refused"),
        };
        let note = cells.next().unwrap_or_default();
        names.trim_end_matches('`').split("` `").map(move |name| Entry { name, support, note })
    })
}

/// A name that ends in `=` or `*` stands for all that begin so. The case of a value does not matter.
fn stands_for(name: &str, flag: &str) -> bool {
    match name.as_bytes().last() {
        Some(b'=') => flag.starts_with(name),
        Some(b'*') => flag.starts_with(name.trim_end_matches('*')),
        _ => name == flag || name.eq_ignore_ascii_case(flag) && name.contains('='),
    }
}

/// What the table says of a flag. The longest name that stands for it decides.
pub fn support(flag: &str) -> Option<Support> {
    let look_up =
        |flag: &str| entries("Flags").filter(|entry| stands_for(entry.name, flag)).max_by_key(|entry| entry.name.len());
    if let Some(entry) = look_up(flag) {
        return Some(entry.support);
    }
    // To turn off what has no effect, or what Weft never does, has no effect.
    let (family, name) = flag.split_once("no-").filter(|(family, _)| matches!(*family, "-f" | "-g"))?;
    let positive = look_up(&format!("{family}{name}"))?;
    (positive.support != Support::Implemented).then_some(Support::Inert)
}

/// Accepts or refuses a flag that no code implements.
pub fn judge(flag: &str) -> Outcome {
    match support(flag) {
        Some(Support::Inert) => Ok(()),
        Some(Support::Refused) => Err(unsupported(flag)),
        Some(Support::Implemented) | None => Err(unrecognized(flag, &nearest(flag))),
    }
}

/// "; did you mean ...?", with the `no-` that the misspelt flag has.
fn nearest(flag: &str) -> String {
    let accepted = entries("Flags").filter(|entry| entry.support != Support::Refused).map(|entry| entry.name);
    match flag.strip_prefix("-fno-") {
        Some(name) => suggestion("-fno-", name, accepted.filter_map(|known| known.strip_prefix("-f"))),
        None => suggestion("", flag, accepted),
    }
}
