//! Finding the object that an expression stands for, and the path by which C's type rules know it.

use weft_ir::{Op, Value};

use super::checked_places::Addition;
use super::lowerer::Lowerer;
use super::references::Purpose;
use crate::lower::alias::Path;
use crate::lower::emit::reversed;
use crate::lower::value::{Place, Space};
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{GlobalFlags, GlobalId};

/// How many steps of `p + i + j` are looked through for constant offsets and for the array that they index.
const POINTER_STEPS_SEEN: u32 = 8;

impl Lowerer<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.body[id];
        let place = match expr.kind {
            ExprKind::Local(local) => self.emit.local_place(local),
            ExprKind::Global(global) if let Some(register) = self.source.unit.globals[global].register() => {
                let space = Space::Register { register, size: self.source.size(expr.ty) as u8 };
                Place { space, ..Place::direct(self.emit.code.constant(weft_ir::Type::PTR, 0)) }
            }
            ExprKind::Global(global) => {
                Place { space: self.space_of(expr.ty), ..Place::direct(self.global_address(global)) }
            }
            ExprKind::String(string) => {
                let symbol = self.emit.module.string(self.source.unit, string);
                Place::direct(self.emit.code.address(symbol, 0))
            }
            ExprKind::Deref(pointer) if self.references.is_empty() || self.space_of(expr.ty) != Space::Generic => {
                Place { space: self.space_of(expr.ty), ..self.pointee(pointer, POINTER_STEPS_SEEN) }
            }
            ExprKind::Deref(pointer) => {
                let place = self.checked_pointee(pointer, |this, pointer| this.pointee(pointer, POINTER_STEPS_SEEN));
                Place { space: Space::Generic, ..place }
            }
            ExprKind::Member { base, field } if let Some(offset) = self.types.fields[field].base => {
                self.member_at_varying_offset(base, field, offset)
            }
            ExprKind::Member { base, field } => {
                let outer = self.place(base);
                let member = &self.types.fields[field];
                let path = self.tags.member(self.types, self.source.names, outer.path, self.body[base].ty, field);
                let may_be_misaligned = outer.may_be_misaligned || self.is_packed(base, expr.ty, member.offset);
                Place {
                    path,
                    may_be_misaligned,
                    bit_field: member.bits.map(|_| field),
                    ..outer.advanced(member.offset)
                }
            }
            ExprKind::Part { base, imaginary } => {
                let whole = self.place(base);
                let real = self.emit.place_of_parts(whole, self.body[base].ty);
                if imaginary { real.advanced(self.source.size(expr.ty)) } else { real }
            }
            ExprKind::CompoundLiteral { local, initializer } => {
                self.outline.literal(&self.emit.code, local);
                if self.marks.is_active() {
                    self.marks.begin(&mut self.emit, local);
                    self.lifetimes.begin(self.emit.local_slot(local));
                }
                self.initialize(local, initializer)
            }
            ExprKind::Temporary(value) if self.source.has_varying_size(expr.ty) => {
                // The value may be what defines its type.
                let value = self.value(value);
                let copy = self.emit.snapshot(value, expr.ty);
                self.emit.in_memory(copy, expr.ty)
            }
            ExprKind::Temporary(value) => {
                let place = self.emit.temporary(expr.ty);
                self.marks.begin_temporary(&mut self.emit, place.base, expr.loc);
                self.evaluate_into(value, place);
                place
            }
            kind => panic!("{kind:?} is not a place"),
        };
        let is_reversed = self.body.is_reversed(id, self.types) && self.check_reversed(id);
        Place { volatile: self.source.is_volatile(expr.ty), is_reversed, ..place }
    }

    #[cold]
    fn check_reversed(&mut self, id: ExprId) -> bool {
        self.emit.code.location = self.body[id].loc;
        reversed::check(&mut self.emit, self.body[id].ty)
    }

    /// Where an object of this type lies, unless it is in a register.
    #[inline]
    pub(super) fn space_of(&self, ty: Type) -> Space {
        Space::of(self.types.address_space(ty))
    }

    /// Whether a sanitizer must be told that a member of `record` lacks the alignment of its type.
    #[inline]
    fn is_packed(&self, record: ExprId, ty: Type, offset: u64) -> bool {
        self.emit.code.watches_accesses() && {
            let align = self.types.align(ty);
            self.types.align(self.body[record].ty) < align || !offset.is_multiple_of(align.into())
        }
    }

    fn global_address(&mut self, global: GlobalId) -> Value {
        if let Some(nested) = self.body.chained(global) {
            return self.handle(nested.trampoline);
        }

        let unit = self.source.unit;
        let symbol = self.emit.module.global(unit, self.source.names, global);
        if unit.globals[global].flags.contains(GlobalFlags::THREAD_LOCAL) {
            self.emit.code.thread_address(symbol)
        } else {
            self.emit.code.address(symbol, 0)
        }
    }

    /// The value of `&object`.
    pub(super) fn plain_address(&mut self, object: ExprId) -> Value {
        let first_demand = self.outline.demand_count();
        let place = self.place_for(object, Purpose::Address);
        self.outline.only_addressed_since(first_demand);
        self.emit.address(place)
    }

    /// The place that a pointer expression points to, looking through so many additions.
    pub(super) fn pointee(&mut self, id: ExprId, steps: u32) -> Place {
        let expr = &self.body[id];
        match expr.kind {
            ExprKind::AddressOf(object) => self.addressed_object(expr.ty, object),
            ExprKind::PointerAdd { .. } if steps > 0 => self.element(id, steps),
            ExprKind::Convert(operand) if matches!(self.body[operand].kind, ExprKind::AddressOf(_)) => {
                self.pointee(operand, 0).without_type()
            }
            _ => Place::direct(self.scalar(id)),
        }
    }

    /// The place of `*&object`, where the address has been given the type `pointer`.
    fn addressed_object(&mut self, pointer: Type, object: ExprId) -> Place {
        let ty = self.body[object].ty;
        let first_demand = self.outline.demand_count();
        let place = self.inner_place(object);
        if !self.source.is_array(ty) {
            self.outline.only_addressed_since(first_demand);
        }

        let pointee = self.types.pointee(pointer).unwrap_or(Type::VOID);
        let kind_of = |ty| self.types.kind(self.types.innermost(ty));
        let is_same_type = kind_of(pointee) == kind_of(ty) && !self.types.may_alias(ty);
        if is_same_type { place } else { place.without_type() }
    }

    /// The place of `*(pointer + index)`.
    fn element(&mut self, id: ExprId, steps: u32) -> Place {
        let sum = &self.body[id];
        let ExprKind::PointerAdd { pointer, index, subtract } = sum.kind else {
            unreachable!("a pointer plus an index")
        };
        let mut place = self.pointee(pointer, steps - 1);
        place.space = Space::of(self.types.pointee_address_space(sum.ty));
        // Programs index a run of members from the first, as in `(&point->x)[i]` and `*(s->array + i)`.
        if matches!(place.path, Path::Member(_))
            && (!sum.flags.contains(ExprFlags::SUBSCRIPT) || self.is_address_of_one_item(pointer))
        {
            place.path = Path::Direct;
        }

        let index = self.scalar(index);
        self.emit.code.location = sum.loc;
        if steps == POINTER_STEPS_SEEN && !subtract {
            self.outline.subscript(&self.emit.code, pointer, index);
        }

        let bytes = self.emit.scaled(index, sum.ty, subtract);
        if !self.emit.sanitizers.is_empty() {
            self.check_addition(Addition { sum: id, start: place, index, bytes });
        }
        if let Some(bytes) = self.emit.code.as_i64(bytes) {
            return place.advanced(bytes as u64);
        }

        // What is added first must keep the pointer inside its object.
        if self.emit.code.is_constant(place.base) || place.offset < 0 {
            place = Place { base: self.emit.address(place), offset: 0, ..place };
        }
        let promises = self.emit.promises_of_step(place.space);
        Place { base: self.emit.code.promising(Op::PtrAdd, promises, place.base, bytes), ..place }
    }

    /// Whether a pointer is written as the address of something that is no array.
    fn is_address_of_one_item(&self, pointer: ExprId) -> bool {
        let ExprKind::AddressOf(object) = self.body[pointer].kind else { return false };
        !self.source.is_array(self.body[object].ty)
    }
}
