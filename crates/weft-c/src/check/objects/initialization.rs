//! An initializer that is under way, and how a value gets into it.

use super::cursor::{Cursor, Slot};
use super::given::Given;
use super::layer::Objects;
use super::stores::Stores;
use crate::tree::{ExprId, InitItem, List};
use crate::types::Type;

/// An initializer whose end has not been reached.
pub struct Initialization {
    pub(in crate::check) cursor: Cursor,
    pub(in crate::check) stores: Stores,
    pub(in crate::check) given: Given,
}

impl Initialization {
    pub(super) fn new(ty: Type, is_static: bool) -> Self {
        Initialization { cursor: Cursor::new(ty), stores: Stores::new(is_static), given: Given::default() }
    }

    pub fn is_static(&self) -> bool {
        self.stores.is_static()
    }

    pub fn range_count(&self) -> usize {
        self.stores.range_count()
    }

    /// Ends the range designators after the first `count`.
    pub fn keep_ranges(&mut self, count: usize) {
        self.stores.keep_ranges(count);
    }
}

impl Objects<'_, '_> {
    /// Stores a value that has been converted to the type of its slot, unless either is faulty.
    #[inline]
    pub fn store_checked(&mut self, init: &mut Initialization, slot: Slot, value: ExprId) {
        if !self.core.body.type_of(value).is_error() && !slot.ty.is_error() {
            init.cursor.leave_gap_if(slot.bit_field.is_some());
            self.store(init, slot, value);
        }
    }

    pub fn store(&mut self, init: &mut Initialization, slot: Slot, value: ExprId) {
        let Slot { ty, offset, bit_field, mut is_reversed } = slot;
        if is_reversed && !self.core.unit.types.can_be_reversed(ty) {
            is_reversed = false;
            // Zero is the same in any order.
            if self.core.body.bits_of(value) != Some(0) {
                let message = format!("reverse storage order for {} is not supported", self.core.show(ty));
                self.core.error(self.core.body.loc_of(value), message);
            }
        }

        let item = InitItem { offset, bit_field, is_reversed, value, repeats: List::EMPTY };
        if init.stores.is_needless(&self.core.body, item) {
            init.cursor.leave_gap_if(true);
        } else if !init.is_static() {
            init.stores.add_store(&mut self.core.body, &self.core.unit.types, item);
        } else if init.stores.add_constant(&self.core.constants(), item).is_err() {
            self.core.error(self.core.body.loc_of(value), "initializer element is not constant");
        }
    }
}
