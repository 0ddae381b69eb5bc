//! Turns a spec's text into words, given the flags on the command line.

use std::ffi::OsString;

use super::definitions::{DEFAULT_TEXT, Definitions};
use super::words::SpecWord;

/// How deeply conditions, calls and references may nest, and how many there may be.
const DEEPEST_NESTING: usize = 64;
const MOST_NESTED_TEXTS: usize = 1 << 16;

type Expanded<T = ()> = Result<T, String>;

/// `flags` are without their dashes.
pub fn expand(definitions: &Definitions, name: &str, flags: &[String]) -> Expanded<Vec<SpecWord>> {
    let mut expander = Expander { definitions, flags, words: Vec::new(), word: OsString::new(), depth: 0, texts: 0 };
    expander.text(definitions.text(name)?)?;
    expander.end_word();
    Ok(expander.words)
}

struct Expander<'a> {
    definitions: &'a Definitions,
    flags: &'a [String],
    words: Vec<SpecWord>,
    /// The one in hand.
    word: OsString,
    depth: usize,
    texts: usize,
}

impl Expander<'_> {
    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.words.push(SpecWord::Text(std::mem::take(&mut self.word)));
        }
    }

    fn text(&mut self, text: &str) -> Expanded {
        self.depth += 1;
        self.texts += 1;
        if self.depth > DEEPEST_NESTING || self.texts > MOST_NESTED_TEXTS {
            return Err("the specs are nested too deeply".into());
        }

        let mut rest = text.chars();
        while let Some(letter) = rest.next() {
            match letter {
                '%' if let Some(after) = rest.as_str().strip_prefix(&DEFAULT_TEXT[1..]) => {
                    self.end_word();
                    self.words.push(SpecWord::Default);
                    rest = after.chars();
                }
                '%' => rest = self.directive(rest.as_str())?.chars(),
                '\\' => self.word.push(String::from_iter(rest.next())),
                _ if letter.is_whitespace() => self.end_word(),
                _ => self.word.push(letter.to_string()),
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Takes what follows a `%`, and gives the rest.
    fn directive<'t>(&mut self, text: &'t str) -> Expanded<&'t str> {
        let mut letters = text.chars();
        let first = letters.next();
        let mut rest = letters.as_str();
        match first {
            Some('%') => self.word.push("%"),
            Some('s') => self.words.push(SpecWord::File(std::mem::take(&mut self.word))),
            Some('(') => self.text(self.definitions.text(take_enclosed(&mut rest, '(', ')')?)?)?,
            Some('{') => self.choice(take_enclosed(&mut rest, '{', '}')?)?,
            Some(':') if let Some((function, after)) = rest.split_once('(') => {
                rest = after;
                self.call(function, take_enclosed(&mut rest, '(', ')')?)?;
            }
            _ => return Err(format!("'%{}' is not supported", String::from_iter(first))),
        }
        Ok(rest)
    }

    /// `%{flag}`, or `%{condition:text; condition:text; :text}`.
    fn choice(&mut self, body: &str) -> Expanded {
        if !body.contains(':') {
            self.end_word();
            for flag in matching(self.flags, body)? {
                self.words.push(SpecWord::Text(format!("-{flag}").into()));
            }
            return Ok(());
        }

        let mut depth = 0;
        let ends_case = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == ';' && depth == 0
        };
        for case in body.split(ends_case) {
            let (condition, text) = case.split_once(':').ok_or_else(|| format!("'%{{{body}}}' is not supported"))?;
            if self.holds(condition.trim())? {
                return self.text(text);
            }
        }
        Ok(())
    }

    fn holds(&self, condition: &str) -> Expanded<bool> {
        let mut holds = condition.is_empty();
        for test in condition.split_terminator('|').map(str::trim) {
            holds |= match test.strip_prefix('!') {
                Some(pattern) => matching(self.flags, pattern)?.is_empty(),
                None => !matching(self.flags, test)?.is_empty(),
            };
        }
        Ok(holds)
    }

    fn call(&mut self, function: &str, arguments: &str) -> Expanded {
        let outer_words = std::mem::take(&mut self.words);
        let outer_word = std::mem::take(&mut self.word);
        self.text(arguments)?;
        self.end_word();
        let arguments = std::mem::replace(&mut self.words, outer_words);
        self.word = outer_word;

        match (function, &arguments[..]) {
            ("getenv", [SpecWord::Text(name), SpecWord::Text(suffix)]) => {
                let missing = || format!("the environment variable '{}' is not defined", name.display());
                self.word.push(std::env::var_os(name).ok_or_else(missing)?);
                self.word.push(suffix);
            }
            ("if-exists", [SpecWord::Text(name) | SpecWord::File(name)]) => {
                self.end_word();
                self.words.push(SpecWord::OptionalFile(name.clone()));
            }
            // It says where plug-ins are, and Weft loads none.
            ("find-plugindir", []) => {}
            _ => return Err(format!("'%:{function}' is not supported with these arguments")),
        }
        Ok(())
    }
}

/// The flags that are `pattern`, or that begin with what is before its `*`.
fn matching<'f>(flags: &'f [String], pattern: &str) -> Expanded<Vec<&'f String>> {
    let stem = pattern.trim_end_matches('*');
    if stem.starts_with(['.', ',']) || stem.contains(['%', '&', '|', '*', '!']) {
        return Err(format!("the condition '{pattern}' is not supported"));
    }
    Ok(flags.iter().filter(|flag| *flag == pattern || stem != pattern && flag.starts_with(stem)).collect())
}

/// Takes the text up to the bracket that closes one which is open, and that bracket.
fn take_enclosed<'t>(rest: &mut &'t str, open: char, close: char) -> Expanded<&'t str> {
    let mut depth = 1;
    for (index, letter) in rest.char_indices() {
        depth += i32::from(letter == open) - i32::from(letter == close);
        if depth == 0 {
            let enclosed = &rest[..index];
            *rest = &rest[index + 1..];
            return Ok(enclosed);
        }
    }
    Err(format!("a '{open}' has no '{close}'"))
}
