//! Reads the table's text into rows.

use crate::families::{self, Family};
use crate::forms;
use crate::row::{FloatUse, NamedType, Properties, Row, Table, Term, Unselected, WriteMask};

/// The table, and what the lines so far have said about the rows that follow.
#[derive(Default)]
pub struct Reader {
    pub table: Table,
    families: Vec<Family>,
    /// How many of the families outlast their file.
    shared_families: usize,
    /// Whether an indented line is a member of the last family, rather than a row.
    is_in_family: bool,
    heading: String,
    forms: String,
    signature: String,
}

impl Reader {
    pub fn read_file(&mut self, text: &str) -> Result<(), String> {
        self.families.truncate(self.shared_families);
        for (index, line) in text.lines().enumerate() {
            self.line(line).map_err(|fault| format!("{}: {fault}", index + 1))?;
        }
        Ok(())
    }

    /// Lets all later files use the families of the last one.
    pub fn share_families(&mut self) {
        self.shared_families = self.families.len();
    }

    fn line(&mut self, line: &str) -> Result<(), String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_indented = line.starts_with(' ');
        self.is_in_family &= is_indented;

        match words.as_slice() {
            [] | ["#", ..] => {}
            _ if self.is_in_family => self.families.last_mut().expect("a family has begun").add_member(&words)?,
            _ if is_indented => self.rows(line)?,
            ["family", columns @ ..] => {
                self.families.push(Family::new(columns));
                self.is_in_family = true;
            }
            ["forms", forms @ ..] => self.forms = forms.join(" "),
            ["type", name, element, count @ ..] => {
                let lanes = count.first().map(|count| number(count)).transpose()?;
                self.table.types.insert((*name).to_owned(), NamedType { element: (*element).to_owned(), lanes });
            }
            _ if line.starts_with('[') => {
                line.clone_into(&mut self.heading);
                "plain".clone_into(&mut self.forms);
            }
            _ => line.clone_into(&mut self.signature),
        }
        Ok(())
    }

    fn rows(&mut self, line: &str) -> Result<(), String> {
        let pattern = format!("{}\n{}{}{line}", self.forms, self.heading, self.signature);
        for text in families::expand(&pattern, &self.families)? {
            let (forms, text) = text.split_once('\n').expect("the pattern has two lines");
            let (name, row) = row(text).map_err(|fault| format!("{fault} in `{text}`"))?;
            for (name, row) in forms::expand(name, &row, forms, &self.table)? {
                if self.table.rows.contains_key(&name) {
                    return Err(format!("`{name}` has two rows"));
                }
                self.table.rows.insert(name, row);
            }
        }
        Ok(())
    }
}

/// Reads `[header features] result(parameters) name instruction properties = formula`.
fn row(text: &str) -> Result<(&str, Row), String> {
    let (heading, text) = split_at(text.trim_start_matches('['), ']')?;
    let (result, text) = split_at(text, '(')?;
    let (parameters, text) = split_at(text, ')')?;
    let (name, meaning) = split_at(text.trim(), ' ')?;
    let (mut machine_part, mut formula_part) = meaning.split_once('=').unwrap_or((meaning, ""));

    let parameters = parameter_list(parameters);
    let terms = TermReader { parameter_count: parameters.len() };
    let instruction = terms.instruction(&mut machine_part)?;
    let formula = if formula_part.trim().is_empty() { None } else { Some(terms.term(&mut formula_part)?) };
    if !formula_part.trim().is_empty() {
        return Err("text follows the formula".to_owned());
    }

    let mut heading = heading.split_whitespace().map(str::to_owned);
    let row = Row {
        header: heading.next().ok_or("there is no header")?,
        features: heading.collect(),
        result: result.to_owned(),
        parameters,
        instruction,
        properties: properties(machine_part, terms)?,
        formula,
    };
    Ok((name, row))
}

fn split_at(text: &str, separator: char) -> Result<(&str, &str), String> {
    text.split_once(separator).ok_or_else(|| format!("expected `{separator}`"))
}

fn number<N: std::str::FromStr>(word: &str) -> Result<N, String> {
    word.parse().map_err(|_| format!("`{word}` is no number"))
}

fn parameter_list(text: &str) -> Vec<String> {
    let mut parameters = Vec::new();
    for item in text.split_terminator(", ") {
        let repeated = item.split_once(' ').and_then(|(count, ty)| Some((count.parse().ok()?, ty)));
        let (count, ty) = repeated.unwrap_or((1, item));
        parameters.extend(vec![ty.to_owned(); count]);
    }
    parameters
}

fn properties(text: &str, terms: TermReader) -> Result<Properties, String> {
    let mut found = Properties::default();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        let mut operand = || words.next().ok_or_else(|| format!("`{word}` needs another word"));
        match word {
            "raises" => found.float_use = FloatUse::Raises,
            "rounds" => found.float_use = FloatUse::Rounds,
            "reads" => found.effect = Some(format!("Reads {{ bytes: {} }}", operand()?)),
            "writes" => found.effect = Some(format!("Writes {{ bytes: {} }}", operand()?)),
            "gathers" => found.effect = Some("Gathers".to_owned()),
            "scatters" => found.effect = Some("Scatters".to_owned()),
            "volatile" => found.effect = Some("Volatile".to_owned()),
            "ordered" => found.effect = Some("Ordered".to_owned()),
            "flag" => found.condition = Some(operand()?.to_owned()),
            "computes" => found.computation = Some(operand()?.to_owned()),
            "otherwise" => found.substitute = Some(operand()?.to_owned()),
            "length" => found.length = Some(number(operand()?)?),
            "zeroing" | "merging" | "updating" => {
                let parameter = terms.parameter(operand()?)?;
                let unselected = match word {
                    "zeroing" => Unselected::Zeroed,
                    "merging" => Unselected::From(terms.parameter(operand()?)?),
                    _ => Unselected::Untouched,
                };
                found.mask = Some(WriteMask { parameter, unselected });
            }
            "rounding" => found.rounding = Some(terms.parameter(operand()?)?),
            "lane" => found.lane_bits = Some(number(operand()?)?),
            "mask" => found.mask_type = Some(operand()?.to_owned()),
            "sae" => found.only_suppresses = true,
            _ => return Err(format!("unknown word `{word}`")),
        }
    }
    Ok(found)
}

/// Takes terms off the start of a text.
#[derive(Clone, Copy)]
struct TermReader {
    parameter_count: usize,
}

impl TermReader {
    fn instruction(self, text: &mut &str) -> Result<Option<Term>, String> {
        let head = word(text);
        if head.is_empty() {
            return Ok(None);
        }
        let arguments = if text.starts_with('(') { self.arguments(text)? } else { self.each().collect() };
        Ok(Some(Term::Apply { head: head.to_owned(), arguments }))
    }

    fn term(self, text: &mut &str) -> Result<Term, String> {
        let head = word(text);
        self.term_after(head, text)
    }

    fn term_after(self, head: &str, text: &mut &str) -> Result<Term, String> {
        if text.starts_with('(') {
            Ok(Term::Apply { head: head.to_owned(), arguments: self.arguments(text)? })
        } else if head.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            Ok(Term::Number(head.to_owned()))
        } else {
            Ok(Term::Parameter(self.parameter(head)?))
        }
    }

    /// Reads a list, with its parentheses.
    fn arguments(self, text: &mut &str) -> Result<Vec<Term>, String> {
        *text = &text[1..];
        let mut arguments = Vec::new();
        while !text.starts_with(')') {
            match word(text) {
                "each" => arguments.extend(self.each()),
                "each_reversed" => arguments.extend(self.each().rev()),
                head => arguments.push(self.term_after(head, text)?),
            }
            *text = text.strip_prefix(',').unwrap_or(text);
        }
        *text = &text[1..];
        Ok(arguments)
    }

    fn each(self) -> impl DoubleEndedIterator<Item = Term> {
        (0..self.parameter_count).map(Term::Parameter)
    }

    fn parameter(self, word: &str) -> Result<usize, String> {
        match word.as_bytes() {
            &[letter @ b'a'..=b'z'] if usize::from(letter - b'a') < self.parameter_count => Ok((letter - b'a').into()),
            _ => Err(format!("`{word}` is no parameter")),
        }
    }
}

/// Takes a word off the start of the text.
fn word<'t>(text: &mut &'t str) -> &'t str {
    let start = text.trim_start();
    let (word, rest) = start.split_at(start.find(['(', ')', ',', ' ']).unwrap_or(start.len()));
    *text = rest;
    word
}
