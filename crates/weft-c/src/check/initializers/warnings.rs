//! Initializers that leave out braces or members, or that give one part two values.

use cranelift_entity::EntityRef;
use weft_base::Loc;
use weft_pp::Warning;

use super::layer::Initializers;
use crate::check::objects::{Frame, Initialization, Shape, Slot, Span};
use crate::tree::{ExprFlags, ExprId};
use crate::types::FieldId;

impl Initializers<'_, '_> {
    /// For the part that `value` is about to be stored in. A number in a table has no node.
    #[inline]
    pub(super) fn note_value(&mut self, init: &mut Initialization, slot: Slot, value: Option<ExprId>, loc: Loc) {
        let has_effects = value.is_some_and(|value| self.core.body.flagged(value, ExprFlags::EFFECTS));
        if let Some(span) = self.check_override(init, slot, loc)
            && (has_effects || self.core.wants(Warning::OverrideInit))
        {
            init.given.add(Span { has_effects, ..span });
        }
    }

    /// For a part that is about to be initialized anew. Gives its bits, unless nobody cares.
    #[inline]
    pub(super) fn check_override(&mut self, init: &mut Initialization, slot: Slot, loc: Loc) -> Option<Span> {
        if init.is_static() && !self.core.wants(Warning::OverrideInit) {
            return None;
        }
        let types = &self.core.unit.types;
        let start = u128::from(slot.offset) * 8;
        let (start, bits) = match slot.bit_field.and_then(|field| types.fields[field].bits) {
            Some(bits) => (start + u128::from(bits.start), bits.width.into()),
            None => (start, u128::from(types.size(slot.ty).filter(|_| !slot.ty.is_error())?) * 8),
        };
        let before = u128::from(std::mem::take(&mut init.given.range_bytes)) * 8;
        let span = Span { start: start.saturating_sub(before), end: start + bits, has_effects: false };

        match init.given.take(span) {
            Some(old) if old.has_effects => {
                self.core.warn(
                    Warning::OverrideInitSideEffects,
                    loc,
                    "initialized field with side-effects overwritten",
                );
            }
            Some(_) => self.core.warn(Warning::OverrideInit, loc, "initialized field overwritten"),
            None => {}
        }
        Some(span)
    }

    /// Before an element of a list that has no designator.
    #[inline]
    pub fn check_positional(&mut self, init: &Initialization, loc: Loc) {
        if let Shape::Record { id, .. } = init.cursor.top().shape
            && self.core.notes.designated_records.contains(&id)
        {
            let message = "positional initialization of field in 'struct' declared with 'designated_init' attribute";
            self.core.warn(Warning::DesignatedInit, loc, message);
        }
    }

    /// At the closing brace `end` of a list that begins at `start`.
    pub fn close_brace(&mut self, init: &mut Initialization, start: Loc, end: Loc) {
        let braces = init.cursor.top().braces;
        let is_designated = init.given.designated_from.is_some();
        init.given.designated_from.take_if(|&mut depth| depth >= braces);

        // `{0}` is the customary way to clear anything.
        let mut is_zero = init.given.ends_in_zero;
        for (depth, &frame) in init.cursor.frames().iter().enumerate().skip(braces).rev() {
            let has_open_part = depth < init.cursor.depth();
            let given = frame.index + u64::from(has_open_part);
            let is_union = matches!(frame.shape, Shape::Record { is_union: true, .. });
            is_zero = given == 0 || is_zero && (given == 1 || is_union || is_designated);
            if !is_zero && !is_designated && self.core.wants(Warning::MissingFieldInitializers) {
                self.check_missing_field(frame, given, end);
            }
        }

        if braces == 1 && init.given.lacks_braces && !is_zero {
            self.core.warn(Warning::MissingBraces, start, "missing braces around initializer");
        }
        init.given.ends_in_zero = false;
        init.cursor.close_brace();
    }

    fn check_missing_field(&mut self, frame: Frame, given: u64, end: Loc) {
        let Shape::Record { first, is_union: false, .. } = frame.shape else { return };
        let types = &self.core.unit.types;
        let mut rest = (given..frame.count).map(|index| types.fields[FieldId::new(first + index as usize)]);
        let Some(field) = rest.find(|it| !it.is_padding() && types.size(it.ty).is_some_and(|size| size > 0)) else {
            return;
        };

        let name = self.core.quote(field.name);
        let message =
            format!("missing initializer for field {name} of {}", self.core.show(frame.slot.ty.unqualified()));
        self.core.warn(Warning::MissingFieldInitializers, self.core.pp.sources.root(end), message);
        self.core.note(field.loc, format!("{name} declared here"));
    }
}
