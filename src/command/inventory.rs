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

/// No name that ends in `=` is shorter than this.
const SHORTEST_STEM: usize = 4;

/// One name in the table.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    support: Support,
    /// The test that shows its effect, or the reason why it has none or is refused.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the reader, and for the tests"))]
    note: &'static str,
}

/// The rows under a heading, without their first bar and quote. A row is ``| `name` `name` | support | note |``.
fn rows(heading: &str) -> impl Iterator<Item = &'static str> {
    let find = |text: &str, part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes());
    let start = find(TABLE, &format!("\n## {heading}\n")).expect("the table has the heading") + 1;
    let section = &TABLE[start..];
    let section = &section[..find(section, "\n## ").unwrap_or(section.len())];
    let mut line_start = 0;
    let lines = memchr::memchr_iter(b'\n', section.as_bytes()).map(move |end| {
        let line = &section[line_start..end];
        line_start = end + 1;
        line
    });
    lines.filter_map(|line| line.strip_prefix("| `"))
}

fn entries(heading: &str) -> impl Iterator<Item = Entry> {
    rows(heading).flat_map(entries_in)
}

fn entries_in(row: &'static str) -> impl Iterator<Item = Entry> {
    let mut cells = row.split('|').map(str::trim);
    let names = cells.next().unwrap_or_default();
    let support = match cells.next() {
        Some("implemented") => Support::Implemented,
        Some("inert") => Support::Inert,
        Some("refused") => Support::Refused,
        _ => panic!("the row for `{names} is neither implemented, inert nor refused"),
    };
    let note = cells.next().unwrap_or_default();
    names.split('`').step_by(2).map(move |name| Entry { name, support, note })
}

/// A name that ends in `=` or `*` stands for all that begin so. The case of a value does not matter.
fn stands_for(name: &str, flag: &str) -> bool {
    match name.as_bytes().last() {
        Some(b'=') => flag.starts_with(name),
        Some(b'*') => flag.starts_with(name.trim_end_matches('*')),
        _ => name == flag || name.eq_ignore_ascii_case(flag) && name.contains('='),
    }
}

/// The longest name that stands for the flag.
fn look_up(flag: &str) -> Option<Entry> {
    // Taking every row apart would cost a small compilation 2%. A row can match only by the flag's first letters, or by
    // a `*` that comes sooner.
    let beginning = flag.get(..SHORTEST_STEM).unwrap_or(flag);
    let candidates = rows("Flags").filter(|row| row.contains(beginning) || row.contains("*`"));
    candidates.flat_map(entries_in).filter(|entry| stands_for(entry.name, flag)).max_by_key(|entry| entry.name.len())
}

/// What the table says of a flag.
pub fn support(flag: &str) -> Option<Support> {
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
