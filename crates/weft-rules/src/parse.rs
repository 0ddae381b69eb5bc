//! Reading the rules: `name: pattern [if {condition}] => result`, one to a line.

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub pattern: Operation,
    /// Rust.
    pub condition: Option<String>,
    pub result: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Variable(String),
    /// `#name`: any constant, which the name then stands for.
    Constant(String),
    /// As written; with a point if it is a float.
    Literal(String),
    /// `{...}`: Rust that computes a constant.
    Computed(String),
    Operation(Operation),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The name of a variant of the IR's `Op`.
    pub op: String,
    /// `.nsw` and the like. In a result, `.*` stands for those of the matched instruction.
    pub promises: Vec<String>,
    /// `name@(...)`: what the rest of the rule calls this value.
    pub name: Option<String>,
    /// `<name>`: in a result, the value whose type a conversion gives.
    pub type_of: Option<String>,
    pub operands: Vec<Term>,
}

/// Expands `for` lines, and fails with the number and the text of a line that is no rule.
pub fn parse(text: &str) -> Result<Vec<Rule>, String> {
    let mut rules = Vec::new();
    let mut variants: Vec<Vec<(&str, &str)>> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let fault = || format!("line {}: cannot read `{line}`", index + 1);
        if let Some(header) = line.strip_prefix("for ") {
            let (names, rows) = header.split_once(" in ").ok_or_else(fault)?;
            variants =
                rows.split(',').map(|row| names.split_whitespace().zip(row.split_whitespace()).collect()).collect();
        } else if line.starts_with(' ') {
            for variant in &variants {
                let expanded =
                    variant.iter().fold(line.trim().to_owned(), |text, (name, value)| text.replace(name, value));
                let mut rule = Cursor(&expanded).rule().ok_or_else(fault)?;
                rule.name = format!("{}_{}", rule.name, variant[0].1.to_lowercase());
                rules.push(rule);
            }
        } else if !line.is_empty() && !line.starts_with(';') {
            rules.push(Cursor(line).rule().ok_or_else(fault)?);
        }
    }
    Ok(rules)
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, mark: &str) -> Option<()> {
        self.0 = self.0.trim_start().strip_prefix(mark)?;
        Some(())
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> Option<String> {
        let text = self.0.trim_start();
        let (word, rest) = text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()));
        self.0 = rest;
        (!word.is_empty()).then(|| word.to_owned())
    }

    fn word(&mut self) -> Option<String> {
        self.take_while(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '*'))
    }

    /// The text up to the closing brace.
    fn code(&mut self) -> Option<String> {
        let (code, rest) = self.0.split_once('}')?;
        self.0 = rest;
        Some(code.to_owned())
    }

    fn rule(&mut self) -> Option<Rule> {
        let name = self.word()?;
        self.eat(":")?;
        let Term::Operation(pattern) = self.term()? else { return None };
        let condition = self.eat("if {").and_then(|()| self.code());
        self.eat("=>")?;
        let result = self.term()?;
        self.0.trim().is_empty().then_some(Rule { name, pattern, condition, result })
    }

    fn term(&mut self) -> Option<Term> {
        if self.eat("{").is_some() {
            self.code().map(Term::Computed)
        } else if self.eat("#").is_some() {
            self.word().map(Term::Constant)
        } else if self.eat("(").is_some() {
            self.operation(None)
        } else if let Some(literal) = self.take_while(|letter| letter.is_ascii_digit() || matches!(letter, '-' | '.')) {
            Some(Term::Literal(literal))
        } else {
            let name = self.word()?;
            if self.eat("@(").is_some() { self.operation(Some(name)) } else { Some(Term::Variable(name)) }
        }
    }

    fn operation(&mut self, name: Option<String>) -> Option<Term> {
        let mut operation =
            Operation { op: self.word()?, promises: Vec::new(), name, type_of: None, operands: Vec::new() };
        while self.eat(".").is_some() {
            operation.promises.push(self.word()?);
        }
        if self.eat("<").is_some() {
            operation.type_of = Some(self.word()?);
            self.eat(">")?;
        }
        while self.eat(")").is_none() {
            operation.operands.push(self.term()?);
        }
        Some(Term::Operation(operation))
    }
}
