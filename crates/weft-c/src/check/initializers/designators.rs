//! `.member`, `[index]` and `[low ... high]`, which move the cursor.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use weft_base::{Loc, limits};
use weft_pp::Name;

use super::layer::Initializers;
use crate::check::objects::{Frame, Initialization, Shape, Slot};
use crate::tree::ExprId;
use crate::types::{FieldId, RecordId};

impl Initializers<'_, '_> {
    /// The first designator of an element starts from the braces, a later one from the part before it.
    pub fn designate_member(&mut self, init: &mut Initialization, name: Name, is_first: bool, loc: Loc) {
        init.given.designated_from.get_or_insert(init.cursor.top().braces);
        if !is_first {
            self.enter_next_part(init, loc);
        }
        let start = if is_first { init.cursor.top().braces } else { init.cursor.depth() };
        let frame = init.cursor.frames()[start];
        let Shape::Record { id: outer, .. } = frame.shape else {
            return self.refuse_designator(init, loc, "field name not in record or union initializer");
        };
        let Some(field) = self.expressions().find_member(frame.slot.ty, name, loc) else {
            return self.discard_element(init);
        };

        self.move_to_member(init, start, outer, field, loc);
        if self.core.members.find_inside(&self.core.unit.types, field, name).is_some() {
            self.designate_member(init, name, false, loc);
        }
    }

    /// For a member of the record `outer`, whose frame is at `start` in the stack.
    fn move_to_member(&mut self, init: &mut Initialization, start: usize, outer: RecordId, field: FieldId, loc: Loc) {
        // Frames of anonymous members that are on the way already stay, or each designator would enter them all.
        let types = &self.core.unit.types;
        let mut path: SmallVec<[FieldId; 4]> = smallvec![field];
        let mut record = types.fields[field].record;
        let mut level = start + self.core.members.depth(types, record) - self.core.members.depth(types, outer);
        let is_frame_of = |frame: &Frame, record| matches!(frame.shape, Shape::Record { id, .. } if id == record);
        while !init.cursor.frames().get(level).is_some_and(|frame| is_frame_of(frame, record)) {
            let holder = types.records[record].holder.expect("the member lies in the designated record");
            path.push(holder);
            record = types.fields[holder].record;
            level -= 1;
        }
        init.cursor.return_to(level);

        while let Some(field) = path.pop() {
            let frame = *init.cursor.top();
            let Shape::Record { first, is_union, .. } = frame.shape else { return };
            let index = (field.index() - first) as u64;
            init.cursor.leave_gap_if(index != frame.index && !is_union);
            init.cursor.move_to(index);
            if !path.is_empty() {
                self.enter_next_part(init, loc);
            }
        }
    }

    pub fn designate_elements(&mut self, init: &mut Initialization, low: ExprId, high: Option<ExprId>, is_first: bool) {
        let loc = self.core.body.loc_of(low);
        init.given.designated_from.get_or_insert(init.cursor.top().braces);
        if is_first {
            init.cursor.return_to(init.cursor.top().braces);
        } else {
            self.enter_next_part(init, loc);
        }
        let frame = *init.cursor.top();

        let mut index =
            |id| self.expressions().small_constant(id, |_| "nonconstant array index in initializer".to_owned());
        let low = index(low);
        let high = high.map_or(low, index);
        let Some((low, high)) = low.zip(high) else { return self.discard_element(init) };
        let Shape::Array { stride, .. } = frame.shape else {
            return self.refuse_designator(init, loc, "array index in non-array initializer");
        };

        let most_elements = frame.count.min(limits::OBJECT_BYTES / stride.max(1));
        if low < 0 || high >= most_elements.into() {
            return self.refuse_designator(init, loc, "array index in initializer exceeds array bounds");
        } else if high < low {
            return self.refuse_designator(init, loc, "empty index range in initializer");
        }
        let count = high - low + 1;
        if i128::from(init.stores.copies()) * count > limits::RANGE_DESIGNATOR_ELEMENTS.into() {
            return self.refuse_designator(init, loc, "a range designator covers too many elements");
        }

        init.cursor.leave_gap_if(low != frame.index.into());
        init.cursor.move_to(high as u64);
        if count > 1 {
            init.given.range_bytes = stride * (count as u64 - 1);
            init.stores.add_range(stride, count as u64);
        }
    }

    fn enter_next_part(&mut self, init: &mut Initialization, loc: Loc) {
        init.given.range_bytes = 0;
        let slot = self.next_slot(init, loc);
        init.cursor.enter(&self.core.unit.types, slot, false);
    }

    fn refuse_designator(&mut self, init: &mut Initialization, loc: Loc, message: &str) {
        if !init.cursor.top().slot.ty.is_error() {
            self.core.error(loc, message);
        }
        self.discard_element(init);
    }

    fn discard_element(&self, init: &mut Initialization) {
        init.cursor.enter(&self.core.unit.types, Slot::DISCARD, false);
    }
}
