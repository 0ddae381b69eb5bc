//! Constructs through which a program may see reversed numbers as ordinary ones: `-Wscalar-storage-order`.

use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprId, ExprKind};
use crate::types::{RecordId, Type};
use crate::unit::GlobalFlags;

impl Lint<'_> {
    /// For a record that has just been defined.
    pub fn check_punned_orders(&mut self, id: RecordId) {
        let union = &self.unit.types.records[id];
        if !self.unit.types.has_reversed || !union.is_union {
            return;
        }

        let is_reversed = union.is_reversed;
        for field in union.fields() {
            let field = self.unit.types.fields[field];
            let inner = self.unit.types.record(self.unit.types.innermost(field.ty));
            if inner.is_some_and(|record| record.is_reversed != is_reversed) {
                self.warn(Warning::ScalarStorageOrder, field.loc, "type punning toggles scalar storage order");
            }
        }
    }

    /// Whether converting the pointer changes the order of what it leads to. Fresh memory has none yet.
    pub fn changes_storage_order(&self, pointer: ExprId, target: Type) -> bool {
        let types = &self.unit.types;
        let is_fresh = match self.body[pointer].kind {
            ExprKind::Call { callee, .. } if let Some(function) = self.body.direct_callee(callee) => {
                self.unit.globals[function].flags.contains(GlobalFlags::MALLOC)
            }
            _ => false,
        };
        !is_fresh
            && self.pointee_of(pointer).is_some_and(|source| types.is_reversed(source) != types.is_reversed(target))
    }
}
