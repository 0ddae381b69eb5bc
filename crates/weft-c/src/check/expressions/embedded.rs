//! Under `-fplan9-extensions`, a pointer to a record converts to a pointer to one of its unnamed members.
//!
//! ```c
//! struct file { int mode; struct lock; } *file;
//! acquire(file);                                   // passes the address of the lock
//! ```

use rustc_hash::FxHashSet;

use super::layer::Expressions;
use crate::tree::ExprId;
use crate::types::{FieldId, RecordId, Type, TypeKind, Types};

impl Expressions<'_, '_> {
    /// The address of the one unnamed member, at any depth, that has the type which `to` points to.
    pub(super) fn pointer_to_embedded(&mut self, pointer: ExprId, to: Type) -> Option<ExprId> {
        let types = &self.core.unit.types;
        let wanted = types.pointee(to)?.unqualified();
        types.record(wanted)?;
        let outer = types.pointee(self.core.body.type_of(pointer))?;
        if types.address_space(outer) != types.pointee_address_space(to) {
            return None;
        }
        let path = Search { types, wanted, fruitless: FxHashSet::default() }.path_in(outer)?;

        let loc = self.core.body.loc_of(pointer);
        let mut place = self.dereference(pointer, loc);
        for &field in path.iter().rev() {
            place = self.select(place, field, loc);
        }
        let address = self.address_of(place, loc);
        Some(self.convert(address, to))
    }
}

struct Search<'a> {
    types: &'a Types,
    wanted: Type,
    /// A record may be embedded many times, but is searched in vain only once.
    fruitless: FxHashSet<RecordId>,
}

impl Search<'_> {
    /// The unnamed members that lead to the wanted type, the innermost first. None if there are several ways.
    fn path_in(&mut self, ty: Type) -> Option<Vec<FieldId>> {
        let TypeKind::Record(record) = self.types.kind(ty) else { return None };
        if self.fruitless.contains(&record) {
            return None;
        }

        let mut paths = self.types.records[record].fields().filter_map(|field| self.path_through(field));
        let first = paths.next();
        if first.is_some() && paths.next().is_none() {
            return first;
        }
        self.fruitless.insert(record);
        None
    }

    fn path_through(&mut self, id: FieldId) -> Option<Vec<FieldId>> {
        let field = &self.types.fields[id];
        if field.name.is_some() || field.ty.is_error() {
            return None;
        }

        let is_wanted = self.types.compatible(field.ty.unqualified(), self.wanted);
        let mut path = if is_wanted { Vec::new() } else { self.path_in(field.ty)? };
        path.push(id);
        Some(path)
    }
}
