//! Initializers and compound literals.
//!
//! Each element is checked and stored as soon as it is parsed. For a static object it becomes bytes at once, so a
//! table of a million elements never exists as a tree.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use weft_base::{Loc, limits};
use weft_pp::{Name, Standard, Token, Warning};

use super::convert::Purpose;
use super::cursor::{Frame, Initialization, Shape, Sink, Slot, UNBOUNDED};
use super::data::DataBuilder;
use super::evaluate::Value;
use super::state::Checker;
use super::syntax::{Declaration, SpecifierFlags, Storage};
use crate::literal::number::{self, Number, NumberType};
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind, InitItem, Initializer, InitializerId, List, LocalFlags};
use crate::types::{ArrayLength, Class, FieldId, LocalId, Qualifiers, Type, TypeKind};
use crate::unit::{Data, Global, GlobalFlags, GlobalId, Linkage, Relocation, Target};

/// An automatic object with this many constant stores, and no others, is copied from an image instead.
const FEWEST_FOR_IMAGE: usize = 12;

/// ... unless the image would have more than this many bytes for each store.
const MOST_IMAGE_BYTES_PER_STORE: u64 = 32;

impl Checker<'_> {
    /// Starts on an object of type `ty`. An empty pair of braces is all that one of variable size may have.
    pub fn begin_initializer(&mut self, ty: Type, is_static: bool, is_empty: bool, loc: Loc) -> Initialization {
        let varies = self.unit.types.has_variable_size(ty)
            || matches!(self.unit.types.kind(ty), TypeKind::Array { element, .. } if self.unit.types.has_variable_size(element));
        if varies && !is_empty {
            self.error(loc, "variable-sized object may not be initialized");
            return Initialization::new(Type::ERROR, is_static);
        }
        let mut init = Initialization::new(ty, is_static);
        init.partial = varies;
        init
    }

    /// The part that the next initializer is for. If there is none, reports the excess.
    fn next_slot(&mut self, init: &mut Initialization, loc: Loc) -> Slot {
        let Some(slot) = init.next(&self.unit.types) else {
            let what = match init.top().shape {
                Shape::Single => "scalar",
                Shape::Array { .. } => "array",
                Shape::Record { is_union: true, .. } => "union",
                Shape::Record { .. } => "struct",
            };
            self.tolerate(loc, format!("excess elements in {what} initializer"));
            return Slot::DISCARD;
        };
        let Frame { slot: outer, shape, index, count, .. } = *init.top();
        match shape {
            Shape::Record { id, is_union: true, .. } => {
                let size = self.unit.types.records[id].size;
                init.partial |= self.unit.types.size(slot.ty) != Some(size);
                let is_whole = self.unit.types.class(slot.ty).is_scalar();
                self.choose_member(init, outer.offset, id, (!is_whole).then_some(index), loc);
            }
            Shape::Array { .. } if count == UNBOUNDED && !self.may_grow(init, init.frames.len() - 1, loc) => {
                return Slot::DISCARD;
            }
            _ => {}
        }
        slot
    }

    /// Whether an array of unknown length, `depth` frames inside the object, may have elements.
    fn may_grow(&mut self, init: &Initialization, depth: usize, loc: Loc) -> bool {
        let problem = match depth {
            _ if init.extent > limits::OBJECT_BYTES => "size of array is too large",
            0 | 1 => return true,
            _ if !init.is_static() => "non-static initialization of a flexible array member",
            2 => return true,
            // Programs wrap such a structure in a union to give it room.
            3 if matches!(init.frames[1].shape, Shape::Record { is_union: true, .. }) => return true,
            _ => "initialization of flexible array member in a nested context",
        };
        self.error(loc, problem);
        false
    }

    pub fn open_brace(&mut self, init: &mut Initialization, loc: Loc) {
        let slot = self.next_slot(init, loc);
        let types = &self.unit.types;
        if types.class(slot.ty).is_scalar() && init.frames.len() > 1 {
            self.warn(Warning::Unnamed, loc, "braces around scalar initializer");
        } else if let Some(size) = types.size(slot.ty).filter(|_| !slot.ty.is_error()) {
            self.clear_part(init, slot.offset, size, loc);
        }
        init.enter(&self.unit.types, slot, true);
    }

    pub fn close_brace(&mut self, init: &mut Initialization) {
        while !init.leave().braced {}
        init.advance();
    }

    /// Prepares for a designator: the first one starts from the braces, a later one from the part before it.
    fn designated_frame(&mut self, init: &mut Initialization, is_first: bool, loc: Loc) -> Frame {
        if is_first {
            let braces = init.top().braces;
            init.return_to(braces);
        } else {
            let slot = self.next_slot(init, loc);
            init.enter(&self.unit.types, slot, false);
        }
        *init.top()
    }

    fn refuse_designator(&mut self, init: &mut Initialization, loc: Loc, message: &str) {
        if !message.is_empty() && !init.top().slot.ty.is_error() {
            self.error(loc, message);
        }
        init.enter(&self.unit.types, Slot::DISCARD, false);
    }

    pub fn designate_member(&mut self, init: &mut Initialization, name: Name, is_first: bool, loc: Loc) {
        if !is_first {
            self.designated_frame(init, false, loc);
        }
        let start = if is_first { init.top().braces } else { init.frames.len() - 1 };
        let frame = init.frames[start];
        let Shape::Record { id, .. } = frame.shape else {
            return self.refuse_designator(init, loc, "field name not in record or union initializer");
        };
        let Some(field) = self.find_member(frame.slot.ty, name, loc) else {
            return self.refuse_designator(init, loc, "");
        };
        // Frames of anonymous members that are on the way already stay, or each designator would enter them all.
        let mut path: SmallVec<[FieldId; 4]> = smallvec![field];
        let mut record = self.unit.types.fields[field].record;
        let mut level = start + self.nesting(record).depth - self.nesting(id).depth;
        while !init.frames.get(level).is_some_and(|it| matches!(it.shape, Shape::Record { id, .. } if id == record)) {
            let holder = self.unit.types.records[record].holder.expect("the member lies in the designated record");
            path.push(holder);
            record = self.unit.types.fields[holder].record;
            level -= 1;
        }
        init.return_to(level);
        while let Some(field) = path.pop() {
            let Frame { shape: Shape::Record { first, is_union, .. }, index: current, .. } = *init.top() else {
                return;
            };
            let index = (field.index() - first) as u64;
            init.partial |= index != current && !is_union;
            init.top().index = index;
            if !path.is_empty() {
                self.designated_frame(init, false, loc);
            }
        }
    }

    pub fn designate_elements(&mut self, init: &mut Initialization, low: ExprId, high: Option<ExprId>, is_first: bool) {
        let loc = self.loc_of(low);
        let frame = self.designated_frame(init, is_first, loc);
        let mut index = |id| self.small_constant(id, |_| "nonconstant array index in initializer".to_owned());
        let low = index(low);
        let (Some(low), Some(high)) = (low, high.map_or(low, index)) else {
            return self.refuse_designator(init, loc, "");
        };
        let Shape::Array { stride, .. } = frame.shape else {
            return self.refuse_designator(init, loc, "array index in non-array initializer");
        };
        let copies = i128::from(init.copies());
        let problem = if low < 0 || high >= frame.count.min(limits::OBJECT_BYTES / stride.max(1)).into() {
            "array index in initializer exceeds array bounds"
        } else if high < low {
            "empty index range in initializer"
        } else if copies * (high - low + 1) > limits::RANGE_DESIGNATOR_ELEMENTS.into() {
            "a range designator covers too many elements"
        } else {
            init.partial |= low != frame.index.into();
            init.top().index = high as u64;
            return init.ranges.extend((high > low).then_some((stride, (high - low) as u64)));
        };
        self.refuse_designator(init, loc, problem);
    }

    /// Initializes the next part with an expression, entering aggregates whose braces were left out.
    pub fn initialize(&mut self, init: &mut Initialization, id: ExprId, is_designated: bool) {
        let Expr { ty: written, loc, .. } = self.body[id];
        let frame = *init.top();
        if frame.braced
            && frame.index == 0
            && !is_designated
            && init.frames.len() > 1
            && self.is_string_for(id, frame.slot.ty)
        {
            init.top().index = frame.count;
            return self.store_string(init, frame.slot, id, init.frames.len() - 1);
        }
        let mut slot = self.next_slot(init, loc);
        loop {
            let types = &self.unit.types;
            let (class, is_whole) = (types.class(slot.ty), init.frames.len() == 1);
            if !matches!(class, Class::Array | Class::Record | Class::Vector) || is_whole && class != Class::Array {
                break self.store_converted(init, slot, id);
            } else if self.is_string_for(id, slot.ty) {
                break self.store_string(init, slot, id, init.frames.len());
            } else if class != Class::Array
                && (types.compatible(written.unqualified(), slot.ty.unqualified())
                    || types.class(written) == Class::Vector && class == Class::Vector)
            {
                break self.store_converted(init, slot, id);
            } else if written.is_error() {
                break;
            } else if is_whole {
                break self.store_array(init, slot, id);
            }
            init.enter(types, slot, false);
            if init.next_in_frame(types).is_none() {
                init.leave();
                break self.tolerate(loc, "excess elements in initializer");
            }
            slot = self.next_slot(init, loc);
        }
        init.advance();
    }

    /// The short way for tables: an integer that fits its part of a static object. False, with nothing done, if the
    /// number needs more than that.
    pub fn initialize_with_number(&mut self, init: &mut Initialization, token: Token) -> bool {
        let types = &self.unit.types;
        if init.is_static()
            && init.ranges.is_empty()
            && let Some(Slot { ty, bit_field: None, .. }) = init.next_in_frame(types)
            && let (TypeKind::Int(_), Some(integer)) = (types.kind(ty), types.integer(ty))
            && let Ok(Number { bits, ty: NumberType::Int(_), imaginary: false, warning: None }) =
                number::read(self.pp.spelling(token), self.unit.types.layout, !self.since(Standard::C99))
            && bits <= integer.max()
        {
            let slot = self.next_slot(init, token.loc);
            if let (Sink::Static(data), false) = (&mut init.sink, slot.ty.is_error()) {
                data.write(slot.offset, &bits.to_le_bytes()[..usize::from(integer.bits / 8)]);
            }
            init.advance();
            return true;
        }
        false
    }

    fn is_string_for(&self, id: ExprId, array: Type) -> bool {
        matches!(self.body[id].kind, ExprKind::String(_))
            && matches!(self.unit.types.kind(array), TypeKind::Array { element, .. } if self.unit.types.integer(element).is_some())
    }

    fn store_string(&mut self, init: &mut Initialization, slot: Slot, id: ExprId, depth: usize) {
        let (types, Expr { kind, ty, loc, .. }) = (&self.unit.types, self.body[id]);
        let (element, character) = (types.innermost(slot.ty).unqualified(), types.innermost(ty).unqualified());
        let unit = types.size(character).unwrap_or(1);
        let is_narrow = unit == 1 && types.size(element) == Some(1) && matches!(types.kind(element), TypeKind::Int(_));
        if !is_narrow && !types.compatible(element, character) {
            let (element, character) = (self.show(element), self.show(character));
            return self.error(
                loc,
                format!("cannot initialize array of {element} from a string literal with type array of {character}"),
            );
        }
        let given = types.size(ty).unwrap_or(0);
        let room = types.size(slot.ty).unwrap_or(given);
        if !types.is_complete(slot.ty) {
            (init.length, init.extent) = (init.length.max(given / unit), init.extent.max(slot.offset + given));
            // GCC lets a string fill a flexible array however deeply that is nested.
            if !self.may_grow(init, depth.min(2), loc) {
                return;
            }
        } else if given - unit > room {
            self.tolerate(loc, format!("initializer-string for array of {} is too long", self.show(element)));
        }
        init.partial |= given < room;
        self.clear_part(init, slot.offset, room, loc);
        if room > 0 {
            let copied = self.unit.types.array(character, ArrayLength::Fixed(given.min(room) / unit));
            let place = self.leaf(kind, copied, loc);
            let value = self.leaf(ExprKind::Load(place), copied, loc);
            self.store(init, slot, value);
        }
    }

    /// Initializes a whole array from an expression, which GCC allows if that is a constant compound literal.
    fn store_array(&mut self, init: &mut Initialization, slot: Slot, id: ExprId) {
        let Expr { kind, ty, loc, .. } = self.body[id];
        let is_literal = matches!(kind, ExprKind::Global(global) if self.unit.globals[global].name.is_none());
        let types = &mut self.unit.types;
        let (source, target) = (types.without_qualifiers(ty), types.without_qualifiers(slot.ty));
        match types.kind(ty) {
            TypeKind::Array { length: ArrayLength::Fixed(length), .. }
                if is_literal && types.compatible(source, target) =>
            {
                init.length = length;
                let value = self.leaf(ExprKind::Load(id), source, loc);
                self.store(init, slot, value);
            }
            _ => self.error(loc, "invalid initializer"),
        }
    }

    fn store_converted(&mut self, init: &mut Initialization, slot: Slot, id: ExprId) {
        let value = self.assigned(id, slot.ty, Purpose::Initialization);
        if !self.type_of(value).is_error() && !slot.ty.is_error() {
            init.partial |= slot.bit_field.is_some();
            self.store(init, slot, value);
        }
    }

    fn store(&mut self, init: &mut Initialization, slot: Slot, value: ExprId) {
        let item = |offset, value| InitItem { offset, bit_field: slot.bit_field, value, repeats: List::EMPTY };
        if let (Sink::Static(data), true) = (&mut init.sink, init.ranges.is_empty()) {
            return self.store_constant(data, item(slot.offset, value));
        }
        if !init.ranges.is_empty() && self.bits_of(value) == Some(0) && !init.has_reached(slot.offset) {
            init.partial = true;
            return;
        }
        // A loop evaluates its value once, whichever elements are overridden later.
        let must_be_shared = !init.is_static() && !init.ranges.is_empty() && self.flagged(value, ExprFlags::EFFECTS);
        if must_be_shared || init.needs_loop() {
            return self.store_in_loop(init, item(slot.offset, value), None);
        }
        let (size, errors) =
            (self.unit.types.size(self.type_of(value)).unwrap_or(0), self.pp.diagnostics.error_count());
        init.replicate(slot.offset, |sink, at| match sink {
            Sink::Static(_) if self.pp.diagnostics.error_count() > errors => {}
            Sink::Static(data) => self.store_constant(data, item(at, value)),
            Sink::Automatic { items, end, .. } => {
                items.push(item(at, value));
                *end = (*end).max(at + size);
            }
        });
    }

    fn store_constant(&mut self, data: &mut DataBuilder, item: InitItem) {
        if self.write_constant(data, item).is_none() {
            self.error(self.loc_of(item.value), "initializer element is not constant");
        }
    }

    /// Turns one store into bytes, if its value is constant.
    fn write_constant(
        &self,
        data: &mut DataBuilder,
        InitItem { offset, bit_field, value, .. }: InitItem,
    ) -> Option<()> {
        let (types, Expr { kind, ty, .. }) = (&self.unit.types, self.body[value]);
        let size = types.size(ty)?;
        let constant = match kind {
            ExprKind::Constant(bits) => Value::Bits(bits.get()),
            ExprKind::Load(place) if !types.class(ty).is_scalar() => {
                return self.copy_constant(data, offset, place, size);
            }
            _ => self.evaluate(value)?,
        };
        match (constant, bit_field.and_then(|field| types.fields[field].bits)) {
            (Value::Bits(bits), Some(field)) => data.write_bits(offset, field.start, field.width, bits),
            (Value::Bits(bits), None) => data.write(offset, bits.to_le_bytes().get(..size as usize)?),
            (Value::Complex(real, imaginary), None) => {
                data.write(offset, &real.to_le_bytes()[..size as usize / 2]);
                data.write(offset + size / 2, &imaginary.to_le_bytes()[..size as usize / 2]);
            }
            (Value::Address(target, addend), None) => {
                data.relocate(Relocation { offset, size: size as u8, target, addend })
            }
            _ => return None,
        }
        Some(())
    }

    fn copy_constant(&self, data: &mut DataBuilder, offset: u64, place: ExprId, size: u64) -> Option<()> {
        if let ExprKind::String(string) = self.body[place].kind {
            data.write(offset, &self.unit.strings[string].bytes[..size as usize]);
            return Some(());
        }
        let (source, start) = self.constant_data(place)?;
        data.clear(offset, size);
        source.bytes_in(start, size).for_each(|(at, bytes)| data.write(offset + at, bytes));
        for entry in source.relocations_in(start, size) {
            data.relocate(Relocation { offset: offset + entry.offset.checked_sub(start)?, ..*entry });
        }
        Some(())
    }

    /// The object's type, with the length that its initializer gave it.
    fn completed_type(&mut self, init: &Initialization) -> Type {
        let ty = init.frames[0].slot.ty;
        let TypeKind::Array { element, length: ArrayLength::Unknown } = self.unit.types.kind(ty) else { return ty };
        let array = self.unit.types.array(element, ArrayLength::Fixed(init.length));
        self.unit.types.aligned(array, self.unit.types.variant(ty).align)
    }

    pub fn finish_static(&mut self, init: Initialization) -> (Type, Data) {
        let ty = self.completed_type(&init);
        let Sink::Static(data) = init.sink else { panic!("a static object is initialized with bytes") };
        (ty, data.finish(self.unit.types.size(ty).unwrap_or(0).max(init.extent)))
    }

    pub fn finish_automatic(&mut self, init: Initialization, loc: Loc) -> (Type, InitializerId) {
        let ty = self.completed_type(&init);
        let Sink::Automatic { mut items, cleared, .. } = init.sink else {
            panic!("an automatic object is initialized with stores")
        };
        let mut clear = init.partial || !cleared.is_empty();
        if !cleared.is_empty() {
            self.drop_overridden(&mut items, cleared);
        }
        if let Some(value) = self.image_of(ty, &items, loc) {
            (items, clear) = (SmallVec::from_elem(InitItem::whole(value), 1), false);
        }
        let items = self.body.init_items.add(items);
        (ty, self.body.initializers.push(Initializer { clear, items }))
    }

    /// The contents of a constant copy of the object, if copying beats storing each item.
    fn image_of(&mut self, ty: Type, items: &[InitItem], loc: Loc) -> Option<ExprId> {
        if items.len() < FEWEST_FOR_IMAGE || items.iter().any(|item| !item.repeats.is_empty()) {
            return None;
        }
        let size = self.unit.types.size(ty).filter(|&size| size / MOST_IMAGE_BYTES_PER_STORE <= items.len() as u64)?;
        let mut builder = DataBuilder::default();
        for &item in items {
            let is_plain = match self.body[item.value].kind {
                ExprKind::Load(place) => matches!(self.body[place].kind, ExprKind::String(_)),
                _ => self.is_constant(item.value),
            };
            is_plain.then(|| self.write_constant(&mut builder, item))??;
        }
        let data = builder.finish(size);
        if data.relocations.iter().any(|entry| !matches!(entry.target, Target::Global(_) | Target::String(_))) {
            return None;
        }
        let bare = self.unit.types.without_qualifiers(ty).unqualified();
        let constant = self.unit.types.qualified(bare, Qualifiers::CONST);
        let image = self.anonymous_object(constant, data, loc);
        let place = self.global_place(image, loc);
        Some(self.leaf(ExprKind::Load(place), bare, loc))
    }

    fn anonymous_object(&mut self, ty: Type, data: Data, loc: Loc) -> GlobalId {
        let id = self.unit.globals.push(Global::new(None, ty, loc, Linkage::None));
        self.define_static(id, ty, data);
        id
    }

    /// An automatic `constexpr` object is copied from an image, in which constant expressions find its value.
    pub fn finish_constexpr(&mut self, init: Initialization, local: LocalId, loc: Loc) -> (Type, InitializerId) {
        let (ty, data) = self.finish_static(init);
        let image = self.anonymous_object(ty, data, loc);
        self.function.images.insert(local, image);
        let place = self.global_place(image, loc);
        let bare = self.unit.types.without_qualifiers(ty).unqualified();
        let value = self.leaf(ExprKind::Load(place), bare, loc);
        let items = self.body.init_items.add([InitItem::whole(value)]);
        (ty, self.body.initializers.push(Initializer { clear: false, items }))
    }

    /// Ends a compound literal that was written with storage classes, as C23 allows.
    pub fn finish_classified_literal(&mut self, init: Initialization, written: &Declaration) -> ExprId {
        let loc = written.loc;
        let is_constexpr = written.has(SpecifierFlags::CONSTEXPR);
        let is_automatic = written.storage != Storage::Static && self.function.id.is_some() && !self.context.constant;
        if is_automatic && written.has(SpecifierFlags::THREAD_LOCAL) {
            return self.invalid(loc, "compound literal implicitly auto and declared 'thread_local'");
        }
        if is_automatic && is_constexpr {
            let local = self.new_local(None, written.ty, loc, LocalFlags::CONSTEXPR);
            let (ty, initializer) = self.finish_constexpr(init, local, loc);
            self.body.locals[local].ty = ty;
            return self.leaf(ExprKind::CompoundLiteral { local, initializer }, ty, loc);
        }
        let literal = self.finish_compound_literal(init, loc);
        if let ExprKind::Global(id) = self.body[literal].kind {
            self.states[id].constexpr = is_constexpr;
            self.unit.globals[id].flags.set(GlobalFlags::THREAD_LOCAL, written.has(SpecifierFlags::THREAD_LOCAL));
        }
        literal
    }

    /// Starts on a compound literal, which is static outside functions and inside static initializers.
    pub fn begin_compound_literal(&mut self, mut ty: Type, is_static: bool, loc: Loc) -> Initialization {
        let types = &self.unit.types;
        if types.has_variable_size(ty) {
            self.error(loc, "compound literal has variable size");
            ty = Type::ERROR;
        } else if types.class(ty) == Class::Function || types.class(ty) != Class::Array && !types.is_complete(ty) {
            self.error(loc, format!("invalid use of {} in a compound literal", self.show(ty)));
            ty = Type::ERROR;
        }
        let is_static = is_static || self.context.constant || self.function.id.is_none() && !self.context.prototype;
        self.begin_initializer(ty, is_static, false, loc)
    }

    pub fn finish_compound_literal(&mut self, init: Initialization, loc: Loc) -> ExprId {
        if init.is_static() {
            let (ty, data) = self.finish_static(init);
            let object = self.anonymous_object(ty, data, loc);
            return self.global_place(object, loc);
        }
        let (ty, initializer) = self.finish_automatic(init, loc);
        let local = self.new_local(None, ty, loc, LocalFlags::empty());
        let items = &self.body[self.body[initializer].items];
        let flags = items.iter().fold(ExprFlags::empty(), |flags, item| flags | self.inherited(&[item.value]));
        self.node(ExprKind::CompoundLiteral { local, initializer }, ty, loc, flags)
    }

    /// The value of a union whose `field` holds `value`.
    pub fn union_holding(&mut self, union: Type, field: FieldId, value: ExprId) -> ExprId {
        let (loc, member) = (self.loc_of(value), self.unit.types.fields[field]);
        let mut init = Initialization::new(union, self.context.constant);
        init.partial = self.unit.types.size(member.ty) != self.unit.types.size(union);
        self.store_converted(
            &mut init,
            Slot { ty: member.ty, offset: 0, bit_field: member.bits.map(|_| field) },
            value,
        );
        let literal = self.finish_compound_literal(init, loc);
        self.value(literal)
    }
}
