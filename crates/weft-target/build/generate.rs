//! Writes the rows as Rust: the fields of one `Intrinsics`, with indices in place of pointers.

use std::collections::BTreeMap;

use weft_ops::{Op, Type};

use crate::parse::{Row, Table, Term};

type Code = Result<String, String>;

/// An array of the output. Equal runs of entries are stored once.
#[derive(Default)]
struct Pool {
    entries: Vec<String>,
    starts: BTreeMap<Vec<String>, usize>,
}

impl Pool {
    fn start_of(&mut self, run: Vec<String>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.entries.extend_from_slice(run);
            self.entries.len() - run.len()
        })
    }

    fn index_of(&mut self, entry: String) -> usize {
        self.start_of(vec![entry])
    }

    fn span_of(&mut self, run: Vec<String>) -> String {
        let length = run.len();
        span(self.start_of(run), length)
    }

    fn code(&self) -> String {
        format!("&[\n{}\n]", self.entries.join(",\n"))
    }
}

fn span(start: usize, length: usize) -> String {
    format!("Span {{ start: {start}, length: {length} }}")
}

struct Generator<'a> {
    table: &'a Table,
    names: Vec<&'a String>,
    text: String,
    headers: Pool,
    feature_sets: Pool,
    parameters: Pool,
    terms: Pool,
    computations: Pool,
    shuffles: Pool,
}

pub fn rust(table: &Table) -> Code {
    let mut generator = Generator {
        table,
        names: table.rows.keys().collect(),
        text: String::new(),
        headers: Pool::default(),
        feature_sets: Pool::default(),
        parameters: Pool::default(),
        terms: Pool::default(),
        computations: Pool::default(),
        shuffles: Pool::default(),
    };
    let mut rows = Pool::default();
    for (name, row) in &table.rows {
        rows.entries.push(generator.row(name, row).map_err(|fault| format!("{name}: {fault}"))?);
    }

    let arrays = [
        ("rows", &rows),
        ("headers", &generator.headers),
        ("feature_sets", &generator.feature_sets),
        ("parameters", &generator.parameters),
        ("terms", &generator.terms),
        ("computations", &generator.computations),
        ("shuffles", &generator.shuffles),
    ];
    let fields = arrays.map(|(field, pool)| format!("{field}: {}", pool.code())).join(",\n");
    Ok(format!("Intrinsics {{\ntext: {:?},\n{fields}\n}}\n", generator.text))
}

/// What the words after an instruction say, as code.
struct Properties {
    effect: String,
    float_use: &'static str,
    condition: String,
    computation: String,
}

impl Generator<'_> {
    fn word(&mut self, word: &str) -> String {
        self.text += word;
        span(self.text.len() - word.len(), word.len())
    }

    fn row(&mut self, name: &str, row: &Row) -> Code {
        let name = self.word(name);
        let visibility = match row.header.as_str() {
            "builtin" => "Visibility::Everywhere".to_owned(),
            "internal" => "Visibility::Internal".to_owned(),
            header => format!("Visibility::Header(Header({}))", self.headers.index_of(format!("{header:?}"))),
        };
        let features = row.features.iter().map(|name| format!(".union(features::{})", name.to_uppercase()));
        let features = self.feature_sets.index_of(format!("Features::BASELINE{}", features.collect::<String>()));

        let result = self.c_type(&row.result)?;
        let parameters = row.parameters.iter().map(|parameter| self.parameter(parameter)).collect::<Result<_, _>>()?;
        let parameters = self.parameters.span_of(parameters);

        let instruction = match &row.instruction {
            Some(instruction) => format!("Some({})", self.instruction(instruction, row)?),
            None => "None".to_owned(),
        };
        let formula = match &row.formula {
            Some(formula) => {
                let root = self.term(formula, row)?;
                format!("Some({})", self.terms.index_of(root))
            }
            None => "None".to_owned(),
        };
        let Properties { effect, float_use, computation, .. } = self.properties(row)?;
        Ok(format!(
            "Row {{ name: {name}, visibility: {visibility}, features: {features}, result: {result}, \
             parameters: {parameters}, instruction: {instruction}, formula: {formula}, effect: Effect::{effect}, \
             float_use: FloatUse::{float_use}, computation: {computation} }}"
        ))
    }

    fn c_type(&self, text: &str) -> Code {
        let (name, indirection) = match text.strip_suffix('*') {
            None => (text, "None"),
            Some(pointee) if pointee.starts_with("const ") => (&pointee["const ".len()..], "ConstPointer"),
            Some(pointee) => (pointee, "Pointer"),
        };
        let (element, lanes) = match self.table.vectors.get(name) {
            Some((element, count)) => (element.as_str(), Some(count)),
            None => (name, None),
        };
        let element = match element {
            "void" => "Void",
            "char" => "Char",
            "uchar" => "UChar",
            "short" => "Short",
            "ushort" => "UShort",
            "int" => "Int",
            "uint" => "UInt",
            "llong" => "LongLong",
            "ullong" => "ULongLong",
            "float" => "Float",
            "double" => "Double",
            _ => return Err(format!("unknown type `{text}`")),
        };
        Ok(format!(
            "SignatureType {{ element: Element::{element}, lanes: {lanes:?}, indirection: Indirection::{indirection} }}"
        ))
    }

    fn parameter(&self, text: &str) -> Code {
        let (ty, kind) = match text.split_once('<') {
            None if text == "imm" => ("int", "AnyImmediate".to_owned()),
            None => (text, "Variable".to_owned()),
            Some(("imm", limit)) => ("int", format!("Immediate {{ limit: {limit} }}")),
            Some((ty, limit)) => (ty, format!("Count {{ limit: {limit} }}")),
        };
        Ok(format!("Parameter {{ ty: {}, kind: ParameterKind::{kind} }}", self.c_type(ty)?))
    }

    fn instruction(&mut self, instruction: &Term, row: &Row) -> Code {
        let (name, bits) = with_width(&instruction.head);
        let inputs = match &instruction.arguments {
            Some(arguments) => self.terms(arguments, row)?,
            None => self.terms.span_of((0..row.parameters.len()).map(|it| format!("Term::Parameter({it})")).collect()),
        };
        let name = self.word(name);
        let condition = self.properties(row)?.condition;
        Ok(format!("StoredInstruction {{ name: {name}, bits: {bits}, inputs: {inputs}, condition: {condition} }}"))
    }

    fn properties(&mut self, row: &Row) -> Result<Properties, String> {
        let none = || "None".to_owned();
        let mut found =
            Properties { effect: "Pure".to_owned(), float_use: "None", condition: none(), computation: none() };
        let mut words = row.properties.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut operand = || words.next().ok_or_else(|| format!("`{word}` needs another word"));
            match word {
                "raises" => found.float_use = "Raises",
                "rounds" => found.float_use = "Rounds",
                "reads" => found.effect = format!("Reads {{ bytes: {} }}", operand()?),
                "writes" if row.result != "void" => {
                    return Err("a row that `writes` has no result, since nothing says what that depends on".to_owned());
                }
                "writes" => found.effect = format!("Writes {{ bytes: {} }}", operand()?),
                "volatile" => found.effect = "Volatile".to_owned(),
                "ordered" => found.effect = "Ordered".to_owned(),
                "flag" => found.condition = format!("Some({})", self.word(operand()?)),
                "computes" => {
                    let (function, bits) = with_width(operand()?);
                    let function = self.computations.index_of(format!("computations::{function}"));
                    found.computation =
                        format!("Some(StoredComputation {{ function: {function}, lane_bits: {bits} }})");
                }
                _ => return Err(format!("unknown word `{word}`")),
            }
        }
        Ok(found)
    }

    fn terms(&mut self, terms: &[Term], row: &Row) -> Code {
        let run = terms.iter().map(|term| self.term(term, row)).collect::<Result<_, _>>()?;
        Ok(self.terms.span_of(run))
    }

    fn term(&mut self, term: &Term, row: &Row) -> Code {
        let Some(arguments) = &term.arguments else { return leaf(&term.head, row) };

        let mut parts = term.head.split('.');
        let operation = self.operation(parts.next().unwrap_or_default(), arguments.len())?;
        let from = parts.next().map_or(Ok("Type::VOID".to_owned()), lane_type)?;
        let to = parts.next().map_or(Ok(from.clone()), lane_type)?;
        let arguments = self.terms(arguments, row)?;
        Ok(format!(
            "Term::Apply {{ operation: Operation::{operation}, from: {from}, to: {to}, arguments: {arguments} }}"
        ))
    }

    fn operation(&mut self, name: &str, argument_count: usize) -> Code {
        if let Some(pattern) = name.strip_prefix("shuffle[").and_then(|rest| rest.strip_suffix(']')) {
            return Ok(format!("Shuffle(ShuffleId({}))", self.shuffles.index_of(format!("shuffles::{pattern}"))));
        }
        if let Ok(index) = self.names.binary_search_by(|other| other.as_str().cmp(name)) {
            if self.table.rows[name].parameters.len() != argument_count {
                return Err(format!("`{name}` does not take {argument_count} arguments"));
            }
            return Ok(format!("Row(IntrinsicId({index}))"));
        }
        Ok(match name {
            "lanes" => "Lanes".to_owned(),
            "aligned_load" => "AlignedLoad".to_owned(),
            "then" => "Then".to_owned(),
            _ => {
                format!("Neutral(Op::{:?})", Op::from_name(name).ok_or_else(|| format!("unknown operation `{name}`"))?)
            }
        })
    }
}

/// Takes `name.32` apart. No width counts as 64.
fn with_width(text: &str) -> (&str, &str) {
    text.split_once('.').unwrap_or((text, "64"))
}

fn lane_type(name: &str) -> Code {
    let ty = Type::from_name(name).ok_or_else(|| format!("unknown type `{name}`"))?;
    Ok(format!("Type::{}", ty.to_string().to_uppercase()))
}

fn leaf(word: &str, row: &Row) -> Code {
    match word.as_bytes() {
        &[letter @ b'a'..=b'z'] if usize::from(letter - b'a') < row.parameters.len() => {
            Ok(format!("Term::Parameter({})", letter - b'a'))
        }
        [b'-' | b'0'..=b'9', ..] => Ok(format!("Term::Number({word})")),
        _ => Err(format!("`{word}` is neither a parameter nor a number")),
    }
}
