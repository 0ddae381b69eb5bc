//! What the source said about a function that its instructions no longer show, for warnings and explanations.
//!
//! An outline names values and blocks of the function as the front end left it, so any pass outdates it.

use crate::demand::{Demand, Spelling, Spot};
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

/// The source reads or assigns a scalar that it has a name for.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// The store, or the value that is read.
    pub instruction: Value,
    pub name: Spelling,
    pub signed: bool,
    pub is_enumeration: bool,
}

/// An automatic object of fixed size.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub slot: Slot,
    pub name: Spelling,
    pub location: Loc,
    pub role: Role,
    /// Where it comes to life, if it has no value then.
    pub unset_from: Option<Spot>,
    /// The number of the first value that is lowered after its block, unless that is the function's.
    pub scope_end: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Local,
    Parameter,
    NonNullParameter,
    /// A compound literal, which has no name.
    Literal,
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
