//! What declarations have said that only warnings need to know.

use rustc_hash::{FxHashMap, FxHashSet};
use weft_pp::Name;

use crate::types::{ArrayLength, EnumId, FieldId, LocalId, RecordId};
use crate::unit::GlobalId;

/// A parameter that is written as an array.
#[derive(Clone, Copy)]
pub struct ArrayParameter {
    pub length: ArrayLength,
    /// The brackets hold `static`.
    pub is_static: bool,
}

/// How one declaration of a function writes a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    /// A pointer, `[]`, or no array at all.
    None,
    Constant {
        length: u64,
        is_static: bool,
    },
    /// The parameter at this position.
    Parameter(usize),
    /// Any other expression, or `[*]`.
    Variable,
}

#[derive(Default)]
pub struct Notes {
    /// The members that the attribute `packed` applies to. `#pragma pack` does not count.
    pub(super) packed_fields: FxHashSet<FieldId>,
    pub(super) packed_records: FxHashSet<RecordId>,
    /// The records that have the attribute `aligned` themselves.
    pub(super) aligned_records: FxHashSet<RecordId>,
    /// Those that have the attribute `designated_init`.
    pub designated_records: FxHashSet<RecordId>,
    /// For each function that is called without a declaration, the latest function that did so.
    pub(super) implicit_callers: FxHashMap<GlobalId, Option<GlobalId>>,
    /// The objects that were first declared by an `extern` in a block.
    pub(super) inner_externs: FxHashSet<Name>,
    /// The values of the enumerations that have been switched on.
    pub(super) sorted_enumerators: FxHashMap<EnumId, Vec<u128>>,
    /// Of the current external declaration.
    pub(super) array_parameters: FxHashMap<LocalId, ArrayParameter>,
    /// The first prototype of each function that has a bound. It is empty if the bounds are not known.
    pub(super) first_bounds: FxHashMap<Name, Vec<Bound>>,
}

impl Notes {
    /// At the end of an external declaration.
    pub fn forget_parameters(&mut self) {
        if !self.array_parameters.is_empty() {
            self.array_parameters = FxHashMap::default();
        }
    }
}
