//! The braces and the expressions of an initializer.

use weft_base::{Loc, limits};
use weft_pp::Warning;

use super::layer::Initializers;
use crate::check::expressions::Purpose;
use crate::check::objects::{Frame, Initialization, Shape, Slot, UNBOUNDED};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{ArrayLength, Class, Type, TypeKind};

impl Initializers<'_, '_> {
    /// The part that the next initializer is for. If there is none, reports the excess.
    pub(super) fn next_slot(&mut self, init: &mut Initialization, loc: Loc) -> Slot {
        let types = &self.core.unit.types;
        let Some(slot) = init.cursor.next_in_braces(types) else {
            let what = match init.cursor.top().shape {
                Shape::Single => "scalar",
                Shape::Array { .. } => "array",
                Shape::Record { is_union: true, .. } => "union",
                Shape::Record { .. } => "struct",
            };
            self.core.tolerate(loc, format!("excess elements in {what} initializer"));
            return Slot::DISCARD;
        };
        self.claim_slot(init, slot, loc)
    }

    /// Prepares the part that the cursor stands at for a value. Gives the part, unless it may have none.
    #[inline]
    pub(super) fn claim_slot(&mut self, init: &mut Initialization, slot: Slot, loc: Loc) -> Slot {
        let types = &self.core.unit.types;
        let Frame { slot: outer, shape, index, count, .. } = *init.cursor.top();
        match shape {
            Shape::Record { id, is_union: true, .. } => {
                init.cursor.leave_gap_if(types.size(slot.ty) != Some(types.records[id].size));
                let aggregate = if types.class(slot.ty).is_scalar() { None } else { Some(index) };
                init.stores.choose_member(&mut self.core.body, types, id, outer.offset, aggregate, loc);
            }
            Shape::Array { .. } if count == UNBOUNDED && !self.may_grow(init, init.cursor.depth(), loc) => {
                return Slot::DISCARD;
            }
            _ => {}
        }
        slot
    }

    /// Whether an array of unknown length, `depth` frames inside the object, may have elements.
    fn may_grow(&mut self, init: &Initialization, depth: usize, loc: Loc) -> bool {
        let problem = match depth {
            _ if init.cursor.extent() > limits::OBJECT_BYTES => "size of array is too large",
            0 | 1 => return true,
            _ if !init.is_static() => "non-static initialization of a flexible array member",
            2 => return true,
            // Programs wrap such a structure in a union to give it room.
            3 if matches!(init.cursor.frames()[1].shape, Shape::Record { is_union: true, .. }) => return true,
            _ => "initialization of flexible array member in a nested context",
        };
        self.core.error(loc, problem);
        false
    }

    pub fn open_brace(&mut self, init: &mut Initialization, loc: Loc) {
        let slot = self.next_slot(init, loc);
        self.check_override(init, slot, loc);
        let types = &self.core.unit.types;
        if types.class(slot.ty).is_scalar() && init.cursor.depth() > 0 {
            self.core.warn(Warning::Unnamed, loc, "braces around scalar initializer");
        } else if let Some(size) = types.size(slot.ty).filter(|_| !slot.ty.is_error()) {
            init.stores.clear_part(&mut self.core.body, slot.offset, size, loc);
        }
        init.cursor.enter(&self.core.unit.types, slot, true);
    }

    /// Initializes the next part with an expression.
    pub fn initialize(&mut self, init: &mut Initialization, id: ExprId, is_designated: bool) {
        let frame = *init.cursor.top();
        let is_first_in_braces = frame.braced && frame.index == 0 && !is_designated && init.cursor.depth() > 0;
        if is_first_in_braces && self.is_string_for(id, frame.slot.ty) {
            // The braces in `char text[] = {"abc"}` mean nothing.
            init.cursor.move_to(frame.count);
            return self.store_string(init, frame.slot, id, init.cursor.depth());
        }
        self.store_in_first_fit(init, id);
        init.cursor.advance();
    }

    /// Enters the aggregates whose braces were left out, until a part suits the expression.
    fn store_in_first_fit(&mut self, init: &mut Initialization, id: ExprId) {
        let Expr { ty: written, loc, .. } = self.core.body[id];
        loop {
            let slot = self.next_slot(init, loc);
            let types = &self.core.unit.types;
            let class = types.class(slot.ty);
            let is_whole_object = init.cursor.depth() == 0;
            let suits = match class {
                Class::Array => false,
                Class::Vector if types.class(written) == Class::Vector => true,
                Class::Record | Class::Vector => {
                    is_whole_object || types.compatible(written.unqualified(), slot.ty.unqualified())
                }
                _ => true,
            };

            if suits {
                return self.store_converted(init, slot, id);
            } else if self.is_string_for(id, slot.ty) {
                return self.store_string(init, slot, id, init.cursor.depth() + 1);
            } else if written.is_error() {
                return;
            } else if is_whole_object {
                return self.store_array(init, slot, id);
            }

            init.given.lacks_braces = true;
            init.cursor.enter(types, slot, false);
            if init.cursor.next_in_frame(types).is_none() {
                init.cursor.leave();
                return self.core.tolerate(loc, "excess elements in initializer");
            }
        }
    }

    fn is_string_for(&self, id: ExprId, array: Type) -> bool {
        let types = &self.core.unit.types;
        matches!(self.core.body[id].kind, ExprKind::String(_))
            && matches!(types.kind(array), TypeKind::Array { element, .. } if types.integer(element).is_some())
    }

    fn store_string(&mut self, init: &mut Initialization, slot: Slot, id: ExprId, depth: usize) {
        let types = &self.core.unit.types;
        let Expr { kind, ty, loc, .. } = self.core.body[id];
        let element = types.innermost(slot.ty).unqualified();
        let character = types.innermost(ty).unqualified();
        let unit = types.size(character).unwrap_or(1);
        let is_narrow = unit == 1 && types.size(element) == Some(1) && matches!(types.kind(element), TypeKind::Int(_));
        if !is_narrow && !types.compatible(element, character) {
            let wanted = self.core.show(element);
            let given = self.core.show(character);
            let message =
                format!("cannot initialize array of {wanted} from a string literal with type array of {given}");
            return self.core.error(loc, message);
        }

        let given = types.size(ty).unwrap_or(0);
        let room = types.size(slot.ty).unwrap_or(given);
        if !types.is_complete(slot.ty) {
            init.cursor.grow_to(given / unit, slot.offset + given);
            // GCC lets a string fill a flexible array however deeply that is nested.
            if !self.may_grow(init, depth.min(2), loc) {
                return;
            }
        } else if given - unit > room {
            self.core.tolerate(loc, format!("initializer-string for array of {} is too long", self.core.show(element)));
        }

        init.given.ends_in_zero = false;
        self.note_value(init, slot, Some(id), loc);
        init.cursor.leave_gap_if(given < room);
        init.stores.clear_part(&mut self.core.body, slot.offset, room, loc);
        if self.core.unit.types.is_reversed(slot.ty) {
            self.store_reversed_characters(init, slot, id, given.min(room));
        } else if room > 0 {
            let copied = self.core.unit.types.array(character, ArrayLength::Fixed(given.min(room) / unit));
            let place = self.core.body.leaf(kind, copied, loc);
            let value = self.core.body.leaf(ExprKind::Load(place), copied, loc);
            self.objects().store(init, slot, value);
        }
    }

    /// Stores the first `size` bytes of a wide string, character by character.
    fn store_reversed_characters(&mut self, init: &mut Initialization, array: Slot, id: ExprId, size: u64) {
        let Expr { kind: ExprKind::String(string), ty, loc, .. } = self.core.body[id] else { return };
        let ty = self.core.unit.types.innermost(ty).unqualified();
        let unit = self.core.unit.types.size(ty).unwrap_or(1) as usize;
        for start in (0..size as usize).step_by(unit) {
            let mut bytes = [0; 16];
            bytes[..unit].copy_from_slice(&self.core.unit.strings[string].bytes[start..][..unit]);
            let bits = u128::from_le_bytes(bytes);
            let bits = self.core.unit.types.integer(ty).map_or(bits, |integer| integer.wrap(bits));

            let character = self.core.body.constant(bits, ty, loc);
            let slot = Slot { ty, offset: array.offset + start as u64, bit_field: None, is_reversed: true };
            self.objects().store(init, slot, character);
        }
    }

    /// Initializes a whole array from an expression, which GCC allows if that is a constant compound literal.
    fn store_array(&mut self, init: &mut Initialization, slot: Slot, id: ExprId) {
        let Expr { kind, ty, loc, .. } = self.core.body[id];
        let is_literal = matches!(kind, ExprKind::Global(global) if self.core.unit.globals[global].name.is_none());
        let types = &mut self.core.unit.types;
        let source = types.without_qualifiers(ty);
        let target = types.without_qualifiers(slot.ty);
        if is_literal
            && let TypeKind::Array { length: ArrayLength::Fixed(length), .. } = types.kind(ty)
            && types.compatible(source, target)
            && types.is_reversed(ty) == types.is_reversed(slot.ty)
        {
            init.cursor.grow_to(length, 0);
            let value = self.core.body.leaf(ExprKind::Load(id), source, loc);
            self.objects().store(init, slot, value);
        } else {
            self.core.error(loc, "invalid initializer");
        }
    }

    fn store_converted(&mut self, init: &mut Initialization, slot: Slot, id: ExprId) {
        let value = self.expressions().assigned_to_field(id, slot.ty, slot.bit_field, Purpose::Initialization);
        if init.cursor.depth() > 0 {
            init.given.ends_in_zero = self.core.body.bits_of(value) == Some(0);
            self.note_value(init, slot, Some(value), self.core.body.loc_of(value));
        }
        self.objects().store_checked(init, slot, value);
    }
}
