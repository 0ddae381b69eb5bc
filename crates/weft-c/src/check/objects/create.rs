//! The beginning and the end of an initializer, for a variable or a compound literal.

use weft_base::Loc;
use weft_ir::Sanitizers;

use super::bytes::write_constant;
use super::cursor::{Cursor, Slot};
use super::data::DataBuilder;
use super::initialization::Initialization;
use super::layer::Objects;
use crate::check::syntax::{Declaration, SpecifierFlags, Storage};
use crate::tree::{ExprFlags, ExprId, ExprKind, InitItem, Initializer, InitializerId, LocalFlags};
use crate::types::{ArrayLength, Class, FieldId, LocalId, Qualifiers, Type, TypeKind};
use crate::unit::{Data, Global, GlobalFlags, GlobalId, Linkage, Target};

/// An automatic object with this many constant stores, and no others, is copied from an image instead.
const FEWEST_FOR_IMAGE: usize = 12;

/// ... unless the image would have more than this many bytes for each store.
const MOST_IMAGE_BYTES_PER_STORE: u64 = 32;

impl Objects<'_, '_> {
    /// Starts on an object of type `ty`. An empty pair of braces is all that one of variable size may have.
    pub fn begin_initializer(&mut self, ty: Type, is_static: bool, is_empty: bool, loc: Loc) -> Initialization {
        let types = &self.core.unit.types;
        let varies = types.has_variable_size(ty)
            || matches!(types.kind(ty), TypeKind::Array { element, .. } if types.has_variable_size(element));
        if varies && !is_empty {
            self.core.error(loc, "variable-sized object may not be initialized");
            return Initialization::new(Type::ERROR, is_static);
        }

        let mut init = Initialization::new(ty, is_static);
        init.cursor.leave_gap_if(varies);
        init
    }

    /// The object's type, with the length that its initializer gave it.
    fn completed_type(&mut self, cursor: &Cursor) -> Type {
        let types = &mut self.core.unit.types;
        let ty = cursor.frames()[0].slot.ty;
        let TypeKind::Array { element, length: ArrayLength::Unknown } = types.kind(ty) else { return ty };
        types.array_like(ty, element, ArrayLength::Fixed(cursor.length()))
    }

    pub fn finish_static(&mut self, init: Initialization) -> (Type, Data) {
        let ty = self.completed_type(&init.cursor);
        let size = self.core.unit.types.size(ty).unwrap_or(0).max(init.cursor.extent());
        (ty, init.stores.into_bytes().finish(size))
    }

    pub fn finish_automatic(&mut self, init: Initialization, loc: Loc) -> (Type, InitializerId) {
        let ty = self.completed_type(&init.cursor);
        let clear = init.cursor.has_gaps() || init.stores.has_overrides();
        let items = init.stores.into_items(&self.core.body, &self.core.unit.types);

        if let Some(data) = self.image_of(ty, &items) {
            let bare = self.core.unit.types.without_qualifiers(ty).unqualified();
            let constant = self.core.unit.types.qualified(bare, Qualifiers::CONST);
            let image = self.anonymous_object(constant, data, loc);
            return (ty, self.copy_of_image(image, ty, loc));
        }
        let items = self.core.body.init_items.add(items);
        (ty, self.core.body.initializers.push(Initializer { clear, items }))
    }

    /// An automatic `constexpr` object is copied from an image, in which constant expressions find its value.
    pub fn finish_constexpr(&mut self, init: Initialization, local: LocalId, loc: Loc) -> (Type, InitializerId) {
        let (ty, data) = self.finish_static(init);
        let image = self.anonymous_object(ty, data, loc);
        self.core.function.constants.set_image(local, image);
        (ty, self.copy_of_image(image, ty, loc))
    }

    /// The contents of a constant copy of the object, if copying beats storing each item.
    fn image_of(&self, ty: Type, items: &[InitItem]) -> Option<Data> {
        if items.len() < FEWEST_FOR_IMAGE || items.iter().any(|item| !item.repeats.is_empty()) {
            return None;
        }
        let size = self.core.unit.types.size(ty)?;
        if size / MOST_IMAGE_BYTES_PER_STORE > items.len() as u64 {
            return None;
        }

        let mut builder = DataBuilder::default();
        for &item in items {
            if !self.leaves_nothing_to_run(item.value)
                || write_constant(&self.core.constants(), &mut builder, item).is_err()
            {
                return None;
            }
        }
        let data = builder.finish(size);
        let names_labels =
            data.relocations.iter().any(|it| !matches!(it.target, Target::Global(_) | Target::String(_)));
        if names_labels { None } else { Some(data) }
    }

    /// Arithmetic that has not been folded does: it traps, raises an exception or heeds the rounding mode.
    fn leaves_nothing_to_run(&self, value: ExprId) -> bool {
        match self.core.body[value].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Load(place) => matches!(self.core.body[place].kind, ExprKind::String(_)),
            _ => {
                self.core.folder().number(&self.core.body, value).is_some()
                    || self.core.constants().is_link_time_address(value) && !self.has_checked_arithmetic(value)
            }
        }
    }

    /// Whether an address is more than the name of an object or of a member, so that a sanitizer may find fault with it.
    fn has_checked_arithmetic(&self, mut address: ExprId) -> bool {
        if !self.core.sanitizes(Sanitizers::ANY_UNDEFINED) {
            return false;
        }
        loop {
            match self.core.body[address].kind {
                ExprKind::Global(_) | ExprKind::String(_) | ExprKind::Constant(_) => return false,
                ExprKind::AddressOf(inner) | ExprKind::Convert(inner) | ExprKind::Member { base: inner, .. } => {
                    address = inner;
                }
                _ => return true,
            }
        }
    }

    fn copy_of_image(&mut self, image: GlobalId, ty: Type, loc: Loc) -> InitializerId {
        let place = self.core.global_place(image, loc);
        let bare = self.core.unit.types.without_qualifiers(ty).unqualified();
        let value = self.core.body.leaf(ExprKind::Load(place), bare, loc);
        let items = self.core.body.init_items.add([InitItem::whole(value)]);
        self.core.body.initializers.push(Initializer { clear: false, items })
    }

    fn anonymous_object(&mut self, ty: Type, data: Data, loc: Loc) -> GlobalId {
        let id = self.core.unit.globals.push(Global::new(None, ty, loc, Linkage::None));
        self.core.define_static(id, ty, data);
        id
    }

    /// Starts on a compound literal, which is static outside functions and inside static initializers.
    pub fn begin_compound_literal(&mut self, mut ty: Type, is_static: bool, loc: Loc) -> Initialization {
        let types = &self.core.unit.types;
        if types.has_variable_size(ty) {
            self.core.error(loc, "compound literal has variable size");
            ty = Type::ERROR;
        } else if types.class(ty) == Class::Function || types.class(ty) != Class::Array && !types.is_complete(ty) {
            self.core.error(loc, format!("invalid use of {} in a compound literal", self.core.show(ty)));
            ty = Type::ERROR;
        } else if self.core.function.is_open() && !types.address_space(ty).is_empty() {
            self.core.error(loc, "compound literal qualified by address-space qualifier");
        }
        let is_at_file_scope = !self.core.function.is_open() && !self.core.context.prototype;
        self.begin_initializer(ty, is_static || self.core.context.constant || is_at_file_scope, false, loc)
    }

    pub fn finish_compound_literal(&mut self, init: Initialization, loc: Loc) -> ExprId {
        if init.is_static() {
            let (ty, data) = self.finish_static(init);
            let object = self.anonymous_object(ty, data, loc);
            return self.core.global_place(object, loc);
        }

        let (ty, initializer) = self.finish_automatic(init, loc);
        let local = self.core.body.new_local(None, ty, loc, LocalFlags::empty());
        let mut flags = ExprFlags::empty();
        for item in &self.core.body[self.core.body[initializer].items] {
            flags |= self.core.body.inherited(&[item.value]);
        }
        self.core.body.node(ExprKind::CompoundLiteral { local, initializer }, ty, loc, flags)
    }

    /// Ends a compound literal that was written with storage classes, as C23 allows.
    pub fn finish_classified_literal(&mut self, init: Initialization, written: &Declaration) -> ExprId {
        let loc = written.loc;
        let is_constexpr = written.has(SpecifierFlags::CONSTEXPR);
        let is_automatic =
            written.storage != Storage::Static && self.core.function.is_open() && !self.core.context.constant;
        if is_automatic && written.has(SpecifierFlags::THREAD_LOCAL) {
            return self.core.invalid(loc, "compound literal implicitly auto and declared 'thread_local'");
        }

        if is_automatic && is_constexpr {
            let local = self.core.body.new_local(None, written.ty, loc, LocalFlags::CONSTEXPR);
            let (ty, initializer) = self.finish_constexpr(init, local, loc);
            self.core.body.locals[local].ty = ty;
            return self.core.body.leaf(ExprKind::CompoundLiteral { local, initializer }, ty, loc);
        }

        let literal = self.finish_compound_literal(init, loc);
        if let ExprKind::Global(id) = self.core.body[literal].kind {
            if is_constexpr {
                self.core.history.make_constexpr(id);
            }
            self.core.unit.globals[id].flags.set(GlobalFlags::THREAD_LOCAL, written.has(SpecifierFlags::THREAD_LOCAL));
        }
        literal
    }

    /// A compound literal of a union whose `field` holds `value`, which has that field's type.
    pub fn union_literal(&mut self, union: Type, field: FieldId, value: ExprId, loc: Loc) -> ExprId {
        let types = &self.core.unit.types;
        let member = types.fields[field];
        let mut init = Initialization::new(union, self.core.context.constant);
        init.cursor.leave_gap_if(types.size(member.ty) != types.size(union));

        let is_reversed = types.reverses(union, member.ty);
        let slot = Slot { ty: member.ty, offset: 0, bit_field: member.bits.map(|_| field), is_reversed };
        self.store_checked(&mut init, slot, value);
        self.finish_compound_literal(init, loc)
    }
}
