//! Writes the rows as Rust: the fields of one `Intrinsics`, with indices in place of pointers.

use std::collections::BTreeMap;

use weft_ops::{Op, Type};

use crate::row::{Properties, Row, Table, Term, Unselected, WriteMask, with_width};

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

/// The most that one call of a computation gives.
const COMPUTED_BITS: u32 = 128;

#[derive(Default)]
struct Pools {
    headers: Pool,
    origins: Pool,
    signatures: Pool,
    parameters: Pool,
    instructions: Pool,
    variants: Pool,
    behaviours: Pool,
    terms: Pool,
    computations: Pool,
    shuffles: Pool,
}

struct Generator<'a> {
    table: &'a Table,
    names: Vec<&'a String>,
    text: String,
    /// Where each word is in the text.
    words: BTreeMap<String, usize>,
    pools: Pools,
}

pub fn rust(table: &Table) -> Code {
    let mut generator = Generator {
        table,
        names: table.rows.keys().collect(),
        text: String::new(),
        words: BTreeMap::new(),
        pools: Pools::default(),
    };
    let mut rows = Pool::default();
    for (name, row) in &table.rows {
        rows.entries.push(generator.row(name, row).map_err(|fault| format!("{name}: {fault}"))?);
    }

    let pools = &generator.pools;
    let arrays = [
        ("rows", &rows),
        ("headers", &pools.headers),
        ("origins", &pools.origins),
        ("signatures", &pools.signatures),
        ("parameters", &pools.parameters),
        ("instructions", &pools.instructions),
        ("variants", &pools.variants),
        ("behaviours", &pools.behaviours),
        ("terms", &pools.terms),
        ("computations", &pools.computations),
        ("shuffles", &pools.shuffles),
    ];
    let fields = arrays.map(|(field, pool)| format!("{field}: {}", pool.code())).join(",\n");
    Ok(format!("Intrinsics {{\ntext: {:?},\n{fields}\n}}\n", generator.text))
}

impl Generator<'_> {
    /// The word's place in the text.
    fn start_of(&mut self, word: &str) -> usize {
        *self.words.entry(word.to_owned()).or_insert_with(|| {
            self.text += word;
            self.text.len() - word.len()
        })
    }

    fn word(&mut self, word: &str) -> String {
        span(self.start_of(word), word.len())
    }

    /// A row is written as bare numbers, which rustc reads several times sooner than anything nested.
    fn row(&mut self, name: &str, row: &Row) -> Code {
        let absent = usize::from(u16::MAX);
        let name_start = self.start_of(name);
        let name_length = name.len();
        let origin = self.origin(row);
        let signature = self.signature(row)?;
        let instruction = match &row.instruction {
            Some(instruction) => self.instruction(instruction, &row.properties)?,
            None => absent,
        };
        let variant = self.variant(row);
        let behaviour = self.behaviour(row)?;
        let formula = match &row.formula {
            Some(formula) => {
                let root = self.term(formula)?;
                self.pools.terms.index_of(root)
            }
            None => absent,
        };
        Ok(format!(
            "Row {{ name_start: {name_start}, name_length: {name_length}, origin: {origin}, signature: {signature}, \
             instruction: {instruction}, variant: {variant}, behaviour: {behaviour}, formula: {formula} }}"
        ))
    }

    fn origin(&mut self, row: &Row) -> usize {
        let visibility = match row.header.as_str() {
            "builtin" => "Everywhere".to_owned(),
            "internal" => "Internal".to_owned(),
            header => format!("Header(Header({}))", self.pools.headers.index_of(format!("{header:?}"))),
        };
        let mut features = "Features::BASELINE".to_owned();
        for name in &row.features {
            features += &format!(".union(features::{})", name.to_uppercase());
        }
        self.pools.origins.index_of(format!("Origin {{ visibility: Visibility::{visibility}, features: {features} }}"))
    }

    fn signature(&mut self, row: &Row) -> Result<usize, String> {
        let result = self.c_type(&row.result)?;
        let parameters = row.parameters.iter().map(|parameter| self.parameter(parameter)).collect::<Result<_, _>>()?;
        let parameters = self.pools.parameters.span_of(parameters);
        Ok(self.pools.signatures.index_of(format!("StoredSignature {{ result: {result}, parameters: {parameters} }}")))
    }

    fn c_type(&self, text: &str) -> Code {
        let (name, indirection) = match text.strip_suffix('*') {
            None => (text, "None"),
            Some(pointee) if pointee.starts_with("const ") => (&pointee["const ".len()..], "ConstPointer"),
            Some(pointee) => (pointee, "Pointer"),
        };
        let (element, lanes) = match self.table.types.get(name) {
            Some(named) => (named.element.as_str(), named.lanes),
            None => (name, None),
        };
        let element = match element {
            "void" => "Void",
            "char" => "Char",
            "uchar" => "UChar",
            "short" => "Short",
            "ushort" => "UShort",
            "int" | "imm" => "Int",
            "uint" | "uimm" => "UInt",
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
        let (ty, constraint) = text.split_at(text.find(['<', '=']).unwrap_or(text.len()));
        let kind = match (ty.ends_with("imm"), constraint.split_at_checked(1)) {
            (true, None) => "AnyImmediate".to_owned(),
            (true, Some(("<", limit))) => format!("Immediate {{ limit: {limit} }}"),
            (true, Some((_, numbers))) => format!("OneOf {{ numbers: {} }}", bit_set(numbers)?),
            (false, None) => "Variable".to_owned(),
            (false, Some((_, limit))) => format!("Count {{ limit: {limit} }}"),
        };
        Ok(format!("Parameter {{ ty: {}, kind: ParameterKind::{kind} }}", self.c_type(ty)?))
    }

    fn instruction(&mut self, instruction: &Term, properties: &Properties) -> Result<usize, String> {
        let Term::Apply { head, arguments } = instruction else { unreachable!("an instruction lists its inputs") };
        let (name, bits) = with_width(head);
        let name = self.word(name);
        let inputs = self.terms(arguments)?;
        let condition = optional(properties.condition.as_ref().map(|condition| self.word(condition)));
        Ok(self.pools.instructions.index_of(format!(
            "StoredInstruction {{ name: {name}, bits: {bits}, inputs: {inputs}, condition: {condition} }}"
        )))
    }

    fn variant(&mut self, row: &Row) -> usize {
        let length = self.table.length_of(row);
        let mask = optional(row.properties.mask.map(|WriteMask { parameter, unselected }| {
            let unselected = match unselected {
                Unselected::Zeroed => "Zeroed".to_owned(),
                Unselected::From(old) => format!("From({old})"),
                Unselected::Untouched => "Untouched".to_owned(),
            };
            format!("WriteMask {{ parameter: {parameter}, unselected: Unselected::{unselected} }}")
        }));
        let rounding = row.properties.rounding;
        self.pools.variants.index_of(format!("Variant {{ length: {length}, mask: {mask}, rounding: {rounding:?} }}"))
    }

    fn behaviour(&mut self, row: &Row) -> Result<usize, String> {
        let Properties { effect, float_use, computation, substitute, .. } = &row.properties;
        let effect = effect.as_deref().unwrap_or("Pure");
        if effect.starts_with("Writes") && row.result != "void" {
            return Err("a row that `writes` has no result, since nothing says what that depends on".to_owned());
        }

        let length = self.table.length_of(row);
        if computation.is_some() && length > COMPUTED_BITS && self.table.vector_bits(&row.result) != Some(length) {
            return Err("long vectors are computed in parts, so the result must be as long as the operands".to_owned());
        }
        let computation = optional(computation.as_ref().map(|computation| {
            let (function, bits) = with_width(computation);
            let function = self.pools.computations.index_of(format!("computations::{function}"));
            format!("StoredComputation {{ function: {function}, lane_bits: {bits} }}")
        }));

        let substitute = match substitute {
            Some(name) => Some(self.id_of(name).ok_or_else(|| format!("there is no row `{name}`"))?),
            None => None,
        };
        let substitute = optional(substitute);

        Ok(self.pools.behaviours.index_of(format!(
            "Behaviour {{ effect: Effect::{effect}, float_use: FloatUse::{float_use:?}, computation: {computation}, \
             substitute: {substitute} }}"
        )))
    }

    fn terms(&mut self, terms: &[Term]) -> Code {
        let run = terms.iter().map(|term| self.term(term)).collect::<Result<_, _>>()?;
        Ok(self.pools.terms.span_of(run))
    }

    fn term(&mut self, term: &Term) -> Code {
        let (head, arguments) = match term {
            Term::Parameter(index) => return Ok(format!("Term::Parameter({index})")),
            Term::Number(number) => return Ok(format!("Term::Number({number})")),
            Term::Apply { head, arguments } => (head, arguments),
        };

        let mut parts = head.split('.');
        let operation = self.operation(parts.next().unwrap_or_default(), arguments.len())?;
        let from = parts.next().map_or(Ok("Type::VOID".to_owned()), ir_type)?;
        let to = parts.next().map_or(Ok(from.clone()), ir_type)?;
        let arguments = self.terms(arguments)?;
        Ok(format!(
            "Term::Apply {{ operation: Operation::{operation}, from: {from}, to: {to}, arguments: {arguments} }}"
        ))
    }

    fn id_of(&self, name: &str) -> Option<String> {
        let index = self.names.binary_search_by(|other| other.as_str().cmp(name)).ok()?;
        Some(format!("IntrinsicId({index})"))
    }

    fn operation(&mut self, name: &str, argument_count: usize) -> Code {
        if let Some(id) = self.id_of(name) {
            if self.table.rows[name].parameters.len() != argument_count {
                return Err(format!("`{name}` does not take {argument_count} arguments"));
            }
            return Ok(format!("Row({id})"));
        }

        let (name, detail) = name.trim_end_matches(']').split_once('[').unwrap_or((name, ""));
        Ok(match name {
            "shuffle" => self.shuffle(detail, 16),
            "shuffle256" => self.shuffle(detail, 32),
            "shuffle512" => self.shuffle(detail, 64),
            "reduce" => format!("Reduce({})", ir_operation(detail)?),
            "lanes" => "Lanes".to_owned(),
            "aligned_load" => "AlignedLoad".to_owned(),
            "then" => "Then".to_owned(),
            "part" => "Part".to_owned(),
            "with_part" => "WithPart".to_owned(),
            "concatenate" => "Concatenate".to_owned(),
            "repeat" => "Repeat".to_owned(),
            "widen" => "Widen".to_owned(),
            _ => format!("Neutral({})", ir_operation(name)?),
        })
    }

    fn shuffle(&mut self, pattern: &str, group_bytes: u8) -> String {
        let function = self.pools.shuffles.index_of(format!("shuffles::{pattern}"));
        format!("Shuffle(Pattern {{ function: {function}, group_bytes: {group_bytes} }})")
    }
}

fn optional(code: Option<String>) -> String {
    code.map_or("None".to_owned(), |code| format!("Some({code})"))
}

/// Reads `1/2/4` as a number with those bits set.
fn bit_set(numbers: &str) -> Result<u16, String> {
    let mut set = 0;
    for word in numbers.split('/') {
        let bit = word.parse().ok().and_then(|number| 1_u16.checked_shl(number));
        set |= bit.ok_or_else(|| format!("`{word}` is no number below 16"))?;
    }
    Ok(set)
}

fn ir_operation(name: &str) -> Code {
    let op = Op::from_name(name).ok_or_else(|| format!("unknown operation `{name}`"))?;
    Ok(format!("Op::{op:?}"))
}

fn ir_type(name: &str) -> Code {
    let ty = Type::from_name(name).ok_or_else(|| format!("unknown type `{name}`"))?;
    let lane = format!("Type::{}", ty.lane().to_string().to_uppercase());
    Ok(if ty.is_vector() { format!("Type::vector({lane}, {})", ty.lane_count()) } else { lane })
}
