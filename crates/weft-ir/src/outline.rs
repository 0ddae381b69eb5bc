//! What the source said about a function that its instructions no longer show, for warnings and explanations.
//!
//! An outline names values and blocks of the function as the front end left it, so any pass outdates it.

use crate::entities::{Block, Slot, Symbol, Value};
use weft_base::Loc;

#[derive(Clone, Debug)]
pub struct Outline {
    pub function: Symbol,
    /// What each [`Spelling`] is a part of.
    pub text: String,
    /// In the order of the instructions' numbers.
    pub mentions: Vec<Mention>,
    pub variables: Vec<Variable>,
    pub demands: Vec<Demand>,
    /// The blocks of the labels that have names.
    pub labels: Vec<Block>,
}

/// A name, or a short expression such as `list->count`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub start: u32,
    pub end: u32,
}

/// A place between two instructions.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub block: Block,
    /// None at the top of the block.
    pub after: Option<Value>,
}

/// The source reads or assigns a scalar that it has a name for.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// The store, or the value that is read.
    pub instruction: Value,
    pub name: Spelling,
    pub signed: bool,
    pub is_enumeration: bool,
}

/// A local variable that is declared without an initializer, or is an aggregate.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub slot: Slot,
    pub name: Spelling,
    pub location: Loc,
    /// Where it comes to life, if it has no value then.
    pub unset_from: Option<Spot>,
}

/// Something that the language or its library asks of values at one place.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub spot: Spot,
    pub location: Loc,
    pub kind: DemandKind,
}

#[derive(Clone, Copy, Debug)]
pub enum DemandKind {
    /// An `i64` selects an element of an array. If only its address is taken, it may be the one past the end.
    Subscript { index: Value, array: Spelling, declared: Loc, length: u64, is_accessed: bool },
    /// A function of the library reads or writes memory.
    Transfer(Transfer),
    /// A function of the library follows a pointer, unless it comes with a length that is zero.
    NonNull { function: &'static str, pointer: Value, has_length: bool },
    /// A variable-length array or an `alloca` takes `i64` bytes.
    Stack { bytes: Value, is_array: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub function: &'static str,
    pub pointer: Value,
    pub writes: bool,
    /// The bytes are `count` times `unit`, or just `unit` without a count.
    pub count: Option<Value>,
    pub unit: u64,
    /// The member that the pointer visibly points into, and the bytes left in it, if the function must stay there.
    pub member: Option<(Spelling, u64)>,
}

impl Outline {
    pub fn new(function: Symbol) -> Outline {
        let (text, mentions, variables, demands, labels) = Default::default();
        Outline { function, text, mentions, variables, demands, labels }
    }

    pub fn spelled(&self, spelling: Spelling) -> &str {
        &self.text[spelling.start as usize..spelling.end as usize]
    }

    pub fn mention_of(&self, instruction: Value) -> Option<&Mention> {
        let found = self.mentions.binary_search_by_key(&instruction, |mention| mention.instruction);
        found.ok().map(|index| &self.mentions[index])
    }
}
