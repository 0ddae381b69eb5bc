//! Finding objects, and reading and writing them.
//!
//! The constant part of an address stays beside its base until an access takes it as its offset, so that `p->a.b[2]`
//! costs no arithmetic.

use cranelift_entity::EntityRef;
use weft_ir::source::Local;
use weft_ir::{self as ir, Access, AliasTag, Op, Promises, SlotData, Value};

use super::alias::Path;
use super::context::Lowerer;
use super::linking::variable_align;
use super::value::{Place, Rvalue, Shape};
use crate::tree::{ExprFlags, ExprId, ExprKind, InitializerId, LocalFlags, Repeat};
use crate::types::{LocalId, Qualifiers, Type, TypeKind};
use crate::unit::GlobalFlags;

/// How many steps of `p + i + j` are looked through for constant offsets and for the array that they index.
const POINTER_STEPS_SEEN: u32 = 8;

impl Lowerer<'_> {
    pub(super) fn local_align(&self, local: LocalId) -> u32 {
        self.body[local].align.unwrap_or_else(|| variable_align(self.types, self.body[local].ty))
    }

    /// The variable's slot; for a variable-length array, the slot that holds its address.
    pub(super) fn local_slot(&mut self, local: LocalId) -> Value {
        self.locals[local].expand().unwrap_or_else(|| {
            let variable = &self.body[local];
            let varies = self.has_varying_size(variable.ty);
            let (size, align) = if varies { (8, 8) } else { (self.size(variable.ty), self.local_align(local)) };
            let described = self.code.origins.is_some().then(|| Local::new(local.index()));
            let kind = self.slot_kind(if varies { Type::VOID } else { variable.ty });
            let slot = self.code.slots.push(SlotData { size, align, kind, local: described.into() });
            let address = self.code.slot_address(slot, 0);
            self.locals[local] = address.into();
            address
        })
    }

    pub(super) fn local_place(&mut self, local: LocalId) -> Place {
        let (ty, mut base) = (self.body[local].ty, self.local_slot(local));
        if self.has_varying_size(ty) {
            base = self.code.load(ir::Type::PTR, base, 0, Access::PLAIN);
        }
        Place { volatile: self.is_volatile(ty), path: Path::Direct, ..Place::untyped(base) }
    }

    fn is_volatile(&self, ty: Type) -> bool {
        self.types.object_qualifiers(ty).contains(Qualifiers::VOLATILE)
    }

    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.body[id];
        let direct = |base| Place { path: Path::Direct, ..Place::untyped(base) };
        let place = match expr.kind {
            ExprKind::Local(local) => self.local_place(local),
            ExprKind::Global(global) => {
                let symbol = self.global_symbol(global);
                let is_thread_local = self.unit.globals[global].flags.contains(GlobalFlags::THREAD_LOCAL);
                direct(if is_thread_local { self.code.thread_address(symbol) } else { self.code.address(symbol, 0) })
            }
            ExprKind::String(string) => {
                let symbol = self.module.string(self.unit, string);
                direct(self.code.address(symbol, 0))
            }
            ExprKind::Deref(pointer) => self.pointee(pointer, POINTER_STEPS_SEEN),
            ExprKind::Member { base, field } => {
                let (outer, member) = (self.place(base), &self.types.fields[field]);
                let path = self.tags.member(self.types, self.names, outer.path, self.body[base].ty, field);
                Place { path, bit_field: member.bits.map(|_| field), ..outer.advanced(member.offset) }
            }
            ExprKind::Part { base, imaginary } => {
                let whole = self.place(base);
                let whole = self.place_of_parts(whole, self.body[base].ty);
                whole.advanced(if imaginary { self.size(expr.ty) } else { 0 })
            }
            ExprKind::CompoundLiteral { local, initializer } => self.initialize(local, initializer),
            ExprKind::Temporary(value) => {
                let place = self.temporary(expr.ty);
                self.evaluate_into(value, place);
                place
            }
            kind => panic!("{kind:?} is not a place"),
        };
        Place { volatile: self.is_volatile(expr.ty), ..place }
    }

    /// The place that a pointer expression points to.
    pub(super) fn pointee(&mut self, id: ExprId, steps: u32) -> Place {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::AddressOf(object) => {
                let first = self.demands_so_far();
                let (place, object) = (self.place(object), self.body[object].ty);
                if !matches!(self.types.kind(object), TypeKind::Array { .. }) {
                    self.outline_address(first);
                }
                let pointee = self.types.pointee(expr.ty).unwrap_or(Type::VOID);
                let kind_of = |ty| self.types.kind(self.types.innermost(ty));
                let is_same_type = kind_of(pointee) == kind_of(object) && !self.types.may_alias(object);
                if is_same_type { place } else { place.without_type() }
            }
            ExprKind::PointerAdd { pointer, index, subtract } if steps > 0 => {
                let mut place = self.pointee(pointer, steps - 1);
                // Programs index a run of members from the first, as in `(&point->x)[i]` and `*(s->array + i)`.
                if matches!(place.path, Path::Member(_))
                    && (!expr.flags.contains(ExprFlags::SUBSCRIPT) || self.is_address_of_one_item(pointer))
                {
                    place.path = Path::Direct;
                }
                let index = self.scalar(index);
                self.code.location = expr.loc;
                if steps == POINTER_STEPS_SEEN && !subtract {
                    self.outline_subscript(pointer, index);
                }
                let bytes = self.scaled(index, expr.ty, subtract);
                match self.code.as_i64(bytes) {
                    Some(bytes) => place.advanced(bytes as u64),
                    None => {
                        // What is added first must keep the pointer inside its object.
                        let inside = self.code.is_constant(place.base) || place.offset < 0;
                        let place =
                            if inside { Place { base: self.address(place), offset: 0, ..place } } else { place };
                        let promises = self.unless_wrapping(Promises::IN_RANGE);
                        Place { base: self.code.promising(Op::PtrAdd, promises, place.base, bytes), ..place }
                    }
                }
            }
            ExprKind::Convert(operand) if matches!(self.body[operand].kind, ExprKind::AddressOf(_)) => {
                self.pointee(operand, 0).without_type()
            }
            _ => Place { path: Path::Direct, ..Place::untyped(self.scalar(id)) },
        }
    }

    /// Whether a pointer is written as the address of something that is no array.
    fn is_address_of_one_item(&self, pointer: ExprId) -> bool {
        let ExprKind::AddressOf(object) = self.body[pointer].kind else { return false };
        !matches!(self.types.kind(self.body[object].ty), TypeKind::Array { .. })
    }

    pub(super) fn address(&mut self, place: Place) -> Value {
        let promises = self.unless_wrapping(Promises::IN_RANGE);
        self.code.displaced(place.base, place.offset, promises)
    }

    pub(super) fn base_and_offset(&mut self, place: Place) -> (Value, i32) {
        i32::try_from(place.offset).map_or_else(|_| (self.address(place), 0), |offset| (place.base, offset))
    }

    #[inline]
    fn tag(&self, place: Place, ty: Type) -> AliasTag {
        if self.strict_aliasing { place.path.tag(self.types, ty) } else { AliasTag::ANY }
    }

    fn load_tagged(&mut self, place: Place, ty: ir::Type, tag: AliasTag) -> Value {
        let (base, offset) = self.base_and_offset(place);
        self.code.load(ty, base, offset, Access { volatile: place.volatile, tag })
    }

    fn store_tagged(&mut self, place: Place, value: Value, tag: AliasTag) {
        let (base, offset) = self.base_and_offset(place);
        self.code.store(base, offset, value, Access { volatile: place.volatile, tag });
    }

    /// Reads bytes that have no C type.
    pub(super) fn load_bytes(&mut self, place: Place, ty: ir::Type) -> Value {
        self.load_tagged(place, ty, AliasTag::ANY)
    }

    pub(super) fn store_bytes(&mut self, place: Place, value: Value) {
        self.store_tagged(place, value, AliasTag::ANY);
    }

    pub(super) fn load_scalar(&mut self, place: Place, ty: Type) -> Value {
        match place.bit_field {
            Some(field) => self.load_bit_field(place, field, ty),
            None => {
                // The padding of a `_BitInt` may hold anything.
                let value = self.load_tagged(place, self.scalar_type(ty), self.tag(place, ty));
                self.fit(value, ty)
            }
        }
    }

    pub(super) fn store_scalar(&mut self, place: Place, ty: Type, value: Value) {
        match place.bit_field {
            Some(field) => self.store_bit_field(place, field, value),
            None => self.store_tagged(place, value, self.tag(place, ty)),
        }
    }

    /// The parts of a complex number have a plain type, so the place must remember `may_alias` for them.
    fn place_of_parts(&self, place: Place, complex: Type) -> Place {
        if self.types.may_alias(complex) { place.without_type() } else { place }
    }

    /// A plain read, even of an atomic type.
    pub(super) fn load(&mut self, place: Place, ty: Type) -> Rvalue {
        match self.shape(ty) {
            Shape::Void => Rvalue::Void,
            Shape::Scalar(_) => self.load_scalar(place, ty).into(),
            Shape::Complex(part) => {
                let place = self.place_of_parts(place, ty);
                Rvalue::Complex(self.load_scalar(place, part), self.load_scalar(place.advanced(self.size(part)), part))
            }
            Shape::Memory if place.volatile => self.snapshot(Rvalue::Memory(place), ty),
            Shape::Memory => Rvalue::Memory(place),
        }
    }

    /// A plain write, even of an atomic type.
    pub(super) fn store(&mut self, place: Place, ty: Type, value: Rvalue) {
        match (value, self.types.kind(ty)) {
            (Rvalue::Void, _) => {}
            (Rvalue::Scalar(value), _) => self.store_scalar(place, ty, value),
            (Rvalue::Complex(real, imaginary), TypeKind::Complex(part)) => {
                let place = self.place_of_parts(place, ty);
                self.store_scalar(place, part, real);
                self.store_scalar(place.advanced(self.size(part)), part, imaginary);
            }
            (Rvalue::Complex(..), kind) => panic!("a complex number is stored as {kind:?}"),
            (Rvalue::Memory(source), _) => {
                let has_volatile = self.types.record(ty).is_some_and(|record| record.has_volatile_member);
                let from = self.address(source);
                self.fill(
                    Op::MemCopy,
                    Place { volatile: place.volatile || source.volatile || has_volatile, ..place },
                    ty,
                    from,
                );
            }
        }
    }

    /// A `MemCopy` or a `MemSet` of a whole object.
    fn fill(&mut self, op: Op, place: Place, ty: Type, source: Value) {
        let size = self.size_value(ty);
        if self.code.as_i64(size) != Some(0) {
            let destination = self.address(place);
            self.code.block_operation(
                op,
                destination,
                source,
                size,
                Access { volatile: place.volatile, tag: AliasTag::ANY },
            );
        }
    }

    /// The same value, safe from later stores.
    pub(super) fn snapshot(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        let Rvalue::Memory(_) = value else { return value };
        let copy = self.temporary(ty);
        self.store(copy, ty, value);
        Rvalue::Memory(copy)
    }

    /// Some memory that holds the value, and that must not be written.
    pub(super) fn in_memory(&mut self, value: Rvalue, ty: Type) -> Place {
        if let Rvalue::Memory(place) = value {
            return place.without_type();
        }
        let place = self.temporary(ty);
        self.store(place, ty, value);
        place
    }

    /// Gives the variable's place.
    pub(super) fn initialize(&mut self, local: LocalId, id: InitializerId) -> Place {
        let object = self.local_place(local);
        let ty = self.body[local].ty;
        let initializer = self.body[id];
        if let Some(vector) = self.vector_of_items(ty, &self.body[initializer.items]) {
            self.store(object, ty, vector);
            return object;
        }
        if initializer.clear {
            let zero = self.code.int(ir::Type::I8, 0);
            self.fill(Op::MemSet, object, ty, zero);
        }
        let is_hidden = self.is_hidden_from_initializer(local);
        for item in &self.body[initializer.items] {
            let place = Place { bit_field: item.bit_field, ..object.advanced(item.offset) };
            if !item.repeats.is_empty() {
                let ty = self.body[item.value].ty;
                let value = self.value(item.value);
                self.store_repeatedly(place, ty, value, &self.body[item.repeats]);
            } else if is_hidden && self.may_build_in(local, item.offset, item.value) {
                self.evaluate_into(item.value, place);
            } else {
                let value = self.value(item.value);
                self.store(place, self.body[item.value].ty, value);
            }
        }
        object
    }

    fn store_repeatedly(&mut self, first: Place, ty: Type, value: Rvalue, repeats: &[Repeat]) {
        let Some((&Repeat { stride, count }, inner)) = repeats.split_first() else {
            return self.store(first, ty, value);
        };
        let start = self.address(first);
        let end = self.code.int(ir::Type::I64, (stride * count) as i64);
        if let (1, [], None, Rvalue::Scalar(byte)) = (stride, inner, first.bit_field, value) {
            let access = Access { volatile: first.volatile, tag: AliasTag::ANY };
            self.code.block_operation(Op::MemSet, start, byte, end, access);
            return;
        }
        let counter = Place::untyped(self.code.slot(8, 8));
        let zero = self.code.int(ir::Type::I64, 0);
        self.store_bytes(counter, zero);
        let again = self.code.add_block();
        let done = self.code.add_block();
        self.code.open(again);
        let offset = self.load_bytes(counter, ir::Type::I64);
        let base = self.code.promising(Op::PtrAdd, Promises::IN_RANGE, start, offset);
        self.store_repeatedly(Place { base, offset: 0, ..first }, ty, value, inner);
        let next = self.code.with_immediate(Op::Add, offset, stride as i64);
        self.store_bytes(counter, next);
        let is_left = self.code.binary(Op::ULt, next, end);
        self.code.branch(is_left, again.into(), done.into(), None);
        self.code.enter(done);
    }

    /// Whether no pointer to the variable can exist while its initializer runs.
    fn is_hidden_from_initializer(&self, local: LocalId) -> bool {
        let variable = &self.body[local];
        // A compound literal in a loop's condition or step is evaluated again within one lifetime.
        let may_run_again = self.flow.may_come_back || variable.name.is_none();
        !variable.flags.intersects(if may_run_again {
            LocalFlags::ADDRESS_TAKEN
        } else {
            LocalFlags::ADDRESS_TAKEN_EARLY
        })
    }

    /// Whether a call in `value` may build its result at `offset` in a variable to which no pointer leads.
    ///
    /// The callee relies on its type's alignment. It may also write a part and then leave by `longjmp`, after which
    /// the variable must be as it was.
    pub(super) fn may_build_in(&mut self, local: LocalId, offset: u64, value: ExprId) -> bool {
        let expr = &self.body[value];
        if !matches!(expr.kind, ExprKind::Call { .. } | ExprKind::Conditional { .. })
            || self.shape(expr.ty) != Shape::Memory
        {
            return false;
        }
        let align = self.types.align(expr.ty);
        self.local_align(local) >= align && offset.is_multiple_of(align.into()) && !self.calls_returns_twice()
    }
}
