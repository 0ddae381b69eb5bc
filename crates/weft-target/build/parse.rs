//! Reads the table's text into rows.

use std::collections::BTreeMap;

use crate::families::{self, Family};

#[derive(Default)]
pub struct Table {
    /// The element and the number of lanes of each named vector type.
    pub vectors: BTreeMap<String, (String, u8)>,
    /// By name, which is the order of the generated table.
    pub rows: BTreeMap<String, Row>,
}

pub struct Row {
    pub header: String,
    pub features: Vec<String>,
    pub result: String,
    pub parameters: Vec<String>,
    pub instruction: Option<Term>,
    /// The words after the instruction.
    pub properties: Vec<String>,
    pub formula: Option<Term>,
}

/// A word, and the terms in parentheses after it.
pub struct Term {
    pub head: String,
    pub arguments: Option<Vec<Term>>,
}

/// What the lines so far have said about the rows that follow.
#[derive(Default)]
struct Reader<'a> {
    table: Table,
    families: Vec<Family<'a>>,
    /// Whether an indented line is a member of the last family, rather than a row.
    is_in_family: bool,
    heading: &'a str,
    signature: &'a str,
}

pub fn table(text: &str) -> Result<Table, String> {
    let mut reader = Reader::default();
    for (index, line) in text.lines().enumerate() {
        reader.line(line).map_err(|fault| format!("{}: {fault}", index + 1))?;
    }
    Ok(reader.table)
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_indented = line.starts_with(' ');
        self.is_in_family &= is_indented;

        match words.as_slice() {
            [] | ["#", ..] => {}
            _ if self.is_in_family => {
                let family = self.families.last_mut().expect("a family has begun");
                if words.len() != family.columns.len() {
                    return Err("a member needs one word for each column".to_owned());
                }
                family.members.push(words);
            }
            _ if is_indented => self.rows(line)?,
            ["family", columns @ ..] => {
                self.families.push(Family { columns: columns.to_vec(), members: Vec::new() });
                self.is_in_family = true;
            }
            &["type", name, element, count] => {
                let count = count.parse().map_err(|_| "expected a number of lanes")?;
                self.table.vectors.insert(name.to_owned(), (element.to_owned(), count));
            }
            _ if line.starts_with('[') => self.heading = line,
            _ => self.signature = line,
        }
        Ok(())
    }

    fn rows(&mut self, line: &str) -> Result<(), String> {
        let pattern = format!("{}{}{line}", self.heading, self.signature);
        for text in families::expand(&pattern, &self.families)? {
            let (name, row) = row(&text).ok_or_else(|| format!("cannot read `{text}`"))?;
            if self.table.rows.insert(name.to_owned(), row).is_some() {
                return Err(format!("`{name}` has two rows"));
            }
        }
        Ok(())
    }
}

/// Reads `[header features] result(parameters) name instruction properties = formula`.
fn row(text: &str) -> Option<(&str, Row)> {
    let (heading, text) = text.strip_prefix('[')?.split_once(']')?;
    let (result, text) = text.split_once('(')?;
    let (parameters, text) = text.split_once(')')?;
    let (name, meaning) = text.trim().split_once(' ')?;
    let (mut machine_part, mut formula_part) = meaning.split_once('=').unwrap_or((meaning, ""));

    let instruction = optional_term(&mut machine_part)?;
    let formula = optional_term(&mut formula_part)?;
    if !formula_part.trim().is_empty() {
        return None;
    }

    let mut heading = heading.split_whitespace().map(str::to_owned);
    let row = Row {
        header: heading.next()?,
        features: heading.collect(),
        result: result.to_owned(),
        parameters: parameters.split_terminator(", ").map(str::to_owned).collect(),
        instruction,
        properties: machine_part.split_whitespace().map(str::to_owned).collect(),
        formula,
    };
    Some((name, row))
}

/// Fails only if there is text that is no term.
fn optional_term(text: &mut &str) -> Option<Option<Term>> {
    if text.trim().is_empty() { Some(None) } else { term(text).map(Some) }
}

/// Takes one term off the start of the text.
fn term(text: &mut &str) -> Option<Term> {
    let start = text.trim_start();
    let (head, rest) = start.split_at(start.find(['(', ')', ',', ' ']).unwrap_or(start.len()));
    if head.is_empty() {
        return None;
    }
    let Some(rest) = rest.strip_prefix('(') else {
        *text = rest;
        return Some(Term { head: head.to_owned(), arguments: None });
    };

    *text = rest;
    let mut arguments = Vec::new();
    while !text.starts_with(')') {
        arguments.push(term(text)?);
        *text = text.strip_prefix(',').unwrap_or(text);
    }
    *text = &text[1..];
    Some(Term { head: head.to_owned(), arguments: Some(arguments) })
}
