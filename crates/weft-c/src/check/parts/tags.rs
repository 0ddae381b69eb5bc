//! What the checker remembers about the definitions of tagged types. The tags themselves are in the scopes.

use rustc_hash::FxHashMap;

use crate::check::syntax::{Attributes, Marks};
use crate::types::{Type, TypeKind};

/// What was written on a definition, as far as the attribute `copy` repeats it.
#[derive(Clone, Copy)]
struct Written {
    marks: Marks,
    align: Option<u32>,
}

#[derive(Default)]
pub struct Tags {
    /// The records whose closing braces have not been reached, from the outermost.
    open: Vec<Type>,
    written: FxHashMap<TypeKind, Written>,
    expected_alignments: FxHashMap<TypeKind, u32>,
}

impl Tags {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn open(&mut self, record: Type) {
        self.open.push(record);
    }

    /// Closes definitions until `depth` are left.
    pub fn close_to(&mut self, depth: usize) {
        self.open.truncate(depth);
    }

    pub fn is_open(&self, record: Type) -> bool {
        self.open.contains(&record)
    }

    pub fn remember_attributes(&mut self, defined: TypeKind, attributes: &Attributes) {
        let marks = attributes.marks - Marks::DEPRECATED;
        if !marks.is_empty() || attributes.align.is_some() {
            self.written.insert(defined, Written { marks, align: attributes.align });
        }
        if let Some(align) = attributes.expected_alignment() {
            self.expected_alignments.insert(defined, align);
        }
    }

    /// What `warn_if_not_aligned` on its definition says of a type.
    pub fn expected_alignment(&self, defined: TypeKind) -> Option<u32> {
        self.expected_alignments.get(&defined).copied()
    }

    pub fn copy_attributes(&self, defined: TypeKind, into: &mut Attributes) {
        if let Some(written) = self.written.get(&defined) {
            into.marks |= written.marks;
            into.ask_alignment(written.align);
        }
    }
}
