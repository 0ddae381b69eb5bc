//! The table as it has been read.

use std::collections::BTreeMap;

use weft_ops::Type;

/// The length of an instruction that has no longer vector.
const SHORTEST_LENGTH: u32 = 128;

#[derive(Default)]
pub struct Table {
    pub types: BTreeMap<String, NamedType>,
    /// By name, which is the order of the generated table.
    pub rows: BTreeMap<String, Row>,
}

pub struct NamedType {
    pub element: String,
    /// None for a scalar.
    pub lanes: Option<u8>,
}

#[derive(Clone)]
pub struct Row {
    pub header: String,
    pub features: Vec<String>,
    pub result: String,
    pub parameters: Vec<String>,
    /// Its arguments are always listed.
    pub instruction: Option<Term>,
    pub properties: Properties,
    pub formula: Option<Term>,
}

#[derive(Clone)]
pub enum Term {
    Parameter(usize),
    Number(String),
    Apply { head: String, arguments: Vec<Term> },
}

/// What the words after an instruction say.
#[derive(Clone, Default)]
pub struct Properties {
    /// A variant of `Effect`, as code.
    pub effect: Option<String>,
    pub float_use: FloatUse,
    pub condition: Option<String>,
    pub computation: Option<String>,
    pub substitute: Option<String>,
    pub length: Option<u32>,
    pub mask: Option<WriteMask>,
    pub rounding: Option<usize>,
    /// The next three are for `forms.rs`.
    pub lane_bits: Option<u32>,
    pub mask_type: Option<String>,
    pub only_suppresses: bool,
}

/// This and the next two mirror the types of their names in `src/intrinsics/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FloatUse {
    #[default]
    None,
    Raises,
    Rounds,
}

#[derive(Clone, Copy)]
pub struct WriteMask {
    pub parameter: usize,
    pub unselected: Unselected,
}

#[derive(Clone, Copy)]
pub enum Unselected {
    Zeroed,
    From(usize),
    Untouched,
}

impl Row {
    /// Leaves the instruction as its only meaning.
    pub fn drop_equivalents(&mut self) {
        self.formula = None;
        self.properties.computation = None;
        self.properties.substitute = None;
    }
}

impl Table {
    /// The size of the vector that a type of a signature is or points to.
    pub fn vector_bits(&self, ty: &str) -> Option<u32> {
        let named = self.types.get(ty.trim_start_matches("const ").trim_end_matches('*'))?;
        let element = match named.element.as_str() {
            "int" | "float" => Type::I32,
            _ => Type::I64,
        };
        Some(element.bits() * u32::from(named.lanes?))
    }

    /// The length of the vectors that the row's instruction works on.
    pub fn length_of(&self, row: &Row) -> u32 {
        let sizes = row.parameters.iter().chain([&row.result]).filter_map(|ty| self.vector_bits(ty));
        row.properties.length.unwrap_or(sizes.fold(SHORTEST_LENGTH, u32::max))
    }
}

/// Takes `name.32` apart. No width counts as 64.
pub fn with_width(text: &str) -> (&str, &str) {
    text.split_once('.').unwrap_or((text, "64"))
}
