//! What the checker remembers about records, so that it finds a member by name quickly.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weft_pp::Name;

use crate::types::{FieldId, Qualifiers, RecordId};

#[derive(Default)]
pub struct Members {
    pub tables: SecondaryMap<RecordId, FxHashMap<Name, FieldId>>,
    pub nestings: FxHashMap<RecordId, Nesting>,
}

/// Where a record lies in the outermost one that holds it anonymously.
#[derive(Clone, Copy)]
pub struct Nesting {
    pub outermost: RecordId,
    pub depth: usize,
    pub offset: u64,
    pub qualifiers: Qualifiers,
}
