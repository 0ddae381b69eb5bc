//! The checks that come with finding a place: of the pointer that its reference starts at, and of each subscript.

use weft_base::Loc;
use weft_ir::{self as ir, Op, PointerTests, Promises, Sanitizers, Step, Value};

use super::lowerer::Lowerer;
use super::references::{self, Purpose, Reference};
use crate::builtin::Builtin;
use crate::lower::emit::checked_pointers::{Dereference, OF_POINTERS, Part, PointerUse};
use crate::lower::emit::emitter::Attribution;
use crate::lower::reports::fault::{AccessKind, Fault};
use crate::lower::value::{Place, Space};
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::TypeKind;

/// An addition to a pointer on the way to a place.
#[derive(Clone, Copy)]
pub struct Addition {
    pub sum: ExprId,
    pub start: Place,
    pub index: Value,
    pub bytes: Value,
}

/// By how many bytes a pointer moves in the expression that dereferences it.
#[derive(Clone, Copy)]
enum Advance {
    BeforeAccess(i32),
    AfterAccess(i32),
}

impl Lowerer<'_> {
    /// The place, checked for this purpose.
    #[inline]
    pub(super) fn place_for(&mut self, id: ExprId, purpose: Purpose) -> Place {
        let is_variable = matches!(self.body[id].kind, ExprKind::Local(_) | ExprKind::Global(_));
        if is_variable || !self.emit.sanitizes(OF_POINTERS | Sanitizers::BOUNDS) {
            return self.place(id);
        }

        self.references.push(Reference::new(&self.source, id, purpose));
        let place = self.place(id);
        let reference = self.references.pop().expect("the reference has been pushed");

        // The length of a declared array has said all that the size of its object could.
        let is_reached_by_pointer = reference.pointer(&self.source).is_some();
        let is_size_open =
            if is_reached_by_pointer { !self.has_plain_part(&reference) } else { reference.has_open_subscript };
        if is_size_open && let Some(part) = self.part_of(&reference) {
            self.check_size(place, part, id);
        }
        place
    }

    /// Lowers `id`, whose outermost operation is reported at `location`.
    #[inline]
    pub(super) fn attributed<T>(&mut self, id: ExprId, location: Loc, lower: impl FnOnce(&mut Self, ExprId) -> T) -> T {
        if self.emit.sanitizers.is_empty() && !self.emit.code.watches_accesses() {
            return lower(self, id);
        }
        let operation = &self.body[self.checked_bool_variable(id).unwrap_or(id)];
        let is_converted = matches!(operation.kind, ExprKind::Convert(_));
        let attribution = Attribution { operation: operation.loc, reported_at: location };
        let outer = std::mem::replace(&mut self.emit.attribution, (!is_converted).then_some(attribution));
        let result = lower(self, id);
        self.emit.attribution = outer;
        result
    }

    /// Lowers an operand. A variable has no place of its own in GCC, so a bad `_Bool` is reported at the operator.
    #[inline]
    pub(super) fn operand_at<T>(&mut self, id: ExprId, operator: Loc, lower: impl FnOnce(&mut Self, ExprId) -> T) -> T {
        if self.checked_bool_variable(id).is_some() { self.attributed(id, operator, lower) } else { lower(self, id) }
    }

    /// The load of a `_Bool` variable that this value is, perhaps converted, if such loads are checked.
    #[inline]
    fn checked_bool_variable(&self, id: ExprId) -> Option<ExprId> {
        if !self.emit.sanitizes(Sanitizers::BOOL) {
            return None;
        }
        let load = self.before_conversions(id);
        let ExprKind::Load(place) = self.body[load].kind else { return None };
        let is_variable = matches!(self.body[place].kind, ExprKind::Local(_) | ExprKind::Global(_));
        if is_variable && self.types.is_bool(self.body[place].ty) { Some(load) } else { None }
    }

    fn before_conversions(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Convert(operand) = self.body[id].kind {
            id = operand;
        }
        id
    }

    /// The place whose address is taken on the way to another.
    pub(super) fn inner_place(&mut self, id: ExprId) -> Place {
        match self.references.last() {
            Some(reference) if reference.passes(&self.source, id) => self.place(id),
            _ => self.place_for(id, Purpose::Address),
        }
    }

    /// What the reference reads or writes.
    fn part_of(&self, reference: &Reference) -> Option<Part> {
        let kind = match reference.purpose {
            Purpose::Load => AccessKind::Load,
            Purpose::Store => AccessKind::Store,
            Purpose::Address => return None,
        };
        let ty = self.body[reference.place].ty;
        let is_bit_field = self.body.bit_field_of(reference.place, self.types).is_some();
        let size = if is_bit_field { 1 } else { self.source.size(ty) };
        (size != 0).then_some(Part { ty, kind, size })
    }

    /// Whether the check of the pointer at the root can say where the part is, and how large.
    fn has_plain_part(&self, reference: &Reference) -> bool {
        let is_small = |part: Part| part.size <= PointerTests::LARGEST_SIZE.into();
        !reference.has_variable_subscript
            && (0..=i32::MAX.into()).contains(&reference.offset)
            && self.part_of(reference).is_some_and(is_small)
    }

    /// Of a large part, only the last bytes are checked.
    fn check_size(&mut self, place: Place, part: Part, id: ExprId) {
        if !self.emit.sanitizes(Sanitizers::OBJECT_SIZE) || place.space != Space::Generic {
            return;
        }
        let size = part.size.min(PointerTests::LARGEST_SIZE.into());
        let Ok(offset) = i32::try_from(part.size - size) else { return };
        self.emit.code.location = self.body[id].loc;
        let address = self.emit.address(place);
        let pointer_use = PointerUse { offset, part: Some(Part { size, ..part }), ..PointerUse::of(address) };
        self.emit.check_pointer(pointer_use, Sanitizers::OBJECT_SIZE);
    }

    /// The reference that starts at this pointer, if it is the one at hand and dereferences it.
    fn reference_from(&self, pointer: ExprId) -> Option<Reference> {
        let reference = *self.references.last()?;
        let names_member =
            reference.root != reference.place && self.types.record(self.body[reference.root].ty).is_some();
        let dereferences = reference.purpose != Purpose::Address || names_member;
        (dereferences && !reference.is_checked && reference.pointer(&self.source) == Some(pointer)).then_some(reference)
    }

    fn use_of_root(&self, reference: &Reference, pointer: Value, step: Option<Step>) -> PointerUse {
        let ty = self.body[reference.root].ty;
        let kind = match reference.purpose {
            _ if reference.root != reference.place && self.types.record(ty).is_some() => AccessKind::Member,
            Purpose::Store => AccessKind::Store,
            Purpose::Load | Purpose::Address => AccessKind::Load,
        };
        let is_object = !matches!(self.types.kind(ty), TypeKind::Void | TypeKind::Function(_));
        PointerUse {
            pointer,
            step,
            dereference: is_object.then_some(Dereference { ty, kind }),
            offset: i32::try_from(reference.offset).unwrap_or(0).max(0),
            part: self.part_of(reference).filter(|_| self.has_plain_part(reference)),
        }
    }

    /// The place that `pointer` points to, where `find` finds it without a check.
    pub(super) fn checked_pointee(&mut self, pointer: ExprId, find: fn(&mut Self, ExprId) -> Place) -> Place {
        let Some(reference) = self.reference_from(pointer) else { return find(self, pointer) };

        let advance = self.advance_of(pointer, &reference);
        let sanitizers = self.emit.sanitizers;
        if advance.is_some() {
            self.emit.sanitizers -= Sanitizers::POINTER_OVERFLOW;
        }
        let place = find(self, pointer);
        self.emit.sanitizers = sanitizers;
        if self.reference_from(pointer).is_none() {
            return place;
        }

        let address = self.emit.address(place);
        // That is how programs spell `offsetof`.
        if reference.purpose == Purpose::Address && self.emit.code.as_bits(address).is_some() {
            return place;
        }
        self.emit.code.location = self.body[reference.place].loc;
        let pointer_use = self.use_of_root(&reference, address, None);
        match advance {
            Some(advance) => self.check_advance(pointer_use, advance),
            None => self.emit.check_pointer(pointer_use, OF_POINTERS),
        }
        place
    }

    /// Before a builtin stores its result in the place that `pointer` leads to.
    pub(super) fn check_store_of_builtin(&mut self, pointer: ExprId, place: Place, call: Loc) {
        // The place has had its checks, and may be a packed member.
        let is_address = matches!(self.body[pointer].kind, ExprKind::AddressOf(_));
        if is_address || !self.emit.sanitizes(OF_POINTERS) || place.space != Space::Generic {
            return;
        }

        let ty = self.types.pointee(self.body[pointer].ty).expect("a pointer to the result");
        let dereference = Some(Dereference { ty, kind: AccessKind::Store });
        self.emit.code.location = call;
        let address = self.emit.address(place);
        self.emit.check_pointer(PointerUse { dereference, ..PointerUse::of(address) }, OF_POINTERS);
    }

    /// For `*p++`, `*++p` and `*--p`, where one check of the variable's old value does for the step and the access.
    fn advance_of(&self, pointer: ExprId, reference: &Reference) -> Option<Advance> {
        let ExprKind::Update { op, target, value, yields_old, .. } = self.body[pointer].kind else { return None };
        let is_simple = matches!(self.body[target].kind, ExprKind::Local(_))
            && !self.body[target].ty.is_atomic()
            && self.source.constant_bits(value) == Some(1)
            && reference.root == reference.place;
        let size = self.size_that_keeps_alignment(reference).and_then(|size| i32::try_from(size).ok());
        let size = size.filter(|&size| size > 0 && is_simple && self.emit.may_check_step_with_access())?;
        match (op, yields_old) {
            (BinaryOp::Add, true) => Some(Advance::AfterAccess(size)),
            (BinaryOp::Add, false) => Some(Advance::BeforeAccess(size)),
            (_, false) => Some(Advance::BeforeAccess(-size)),
            (_, true) => None,
        }
    }

    fn check_advance(&mut self, access: PointerUse, advance: Advance) {
        match advance {
            Advance::AfterAccess(offset) => {
                self.emit.check_pointer(PointerUse { offset, part: None, ..access }, OF_POINTERS);
                self.emit.check_pointer(access, Sanitizers::OBJECT_SIZE);
            }
            Advance::BeforeAccess(bytes) => {
                let old = self.emit.code.displaced(access.pointer, (-bytes).into(), Promises::empty());
                let step = Step { index: self.emit.code.int(ir::Type::I64, bytes.into()), scale: 1 };
                self.emit.check_pointer(PointerUse { pointer: old, step: Some(step), ..access }, OF_POINTERS);
            }
        }
    }

    /// The size of what the reference starts at, unless a step by that could change whether a pointer is aligned.
    fn size_that_keeps_alignment(&self, reference: &Reference) -> Option<u64> {
        let element = self.body[reference.root].ty;
        self.types.size(element).filter(|size| size.is_multiple_of(self.types.align(element).into()))
    }

    /// Checks a subscript against its array, or else that the pointer does not wrap.
    pub(super) fn check_addition(&mut self, addition: Addition) {
        let Addition { sum, start, index, bytes } = addition;
        let expr = &self.body[sum];
        let ExprKind::PointerAdd { subtract, .. } = expr.kind else { unreachable!("a pointer plus an index") };
        if let Some(array) = references::subscripted_array(&self.source, sum) {
            let is_address = |reference: &Reference| {
                let is_outermost = matches!(self.body[reference.place].kind, ExprKind::Deref(it) if it == sum);
                is_outermost && reference.purpose == Purpose::Address
            };
            let allows_end = self.references.last().is_some_and(is_address);
            // The check of the reference's pointer covers a constant offset.
            let is_covered = self.emit.code.as_i64(bytes).is_some_and(|bytes| (0..=i32::MAX.into()).contains(&bytes));
            if self.check_subscript(sum, array, index, allows_end) || is_covered {
                return;
            }
        }
        if !self.emit.sanitizes(Sanitizers::POINTER_OVERFLOW) || start.space != Space::Generic {
            return;
        }

        let pointer = self.emit.address(start);
        let step = self.emit.step_of(index, bytes, expr.ty, subtract);
        let keeps_alignment = |reference: &Reference| self.size_that_keeps_alignment(reference).is_some();
        let is_offset_of = self.emit.code.as_bits(pointer).is_some();
        match self.reference_from(sum).filter(keeps_alignment) {
            Some(reference) if self.emit.may_check_step_with_access() && !is_offset_of => {
                self.emit.check_pointer(self.use_of_root(&reference, pointer, Some(step)), OF_POINTERS);
                self.references.last_mut().expect("the reference at hand").is_checked = true;
            }
            _ => self.emit.check_step(pointer, step),
        }
    }

    /// Returns whether the array has a length to check against. The address just past its end may be taken.
    pub(super) fn check_subscript(&mut self, sum: ExprId, array: ExprId, index: Value, allows_end: bool) -> bool {
        let ExprKind::PointerAdd { index: written, .. } = self.body[sum].kind else { return false };
        let length =
            references::checked_length(&self.source, array).filter(|_| self.emit.sanitizes(Sanitizers::BOUNDS));
        let Some(length) = length else { return false };

        let length = self.emit.length_value(length);
        let is_outside = self.emit.code.binary(if allows_end { Op::ULt } else { Op::ULe }, length, index);
        let fault = Fault::Index { array: self.body[array].ty, index: references::index_type(&self.source, written) };
        self.emit.check(Sanitizers::BOUNDS, is_outside, fault, &[index]);
        true
    }

    fn is_read_through_pointer(&self, operand: ExprId) -> bool {
        let ExprKind::Load(place) = self.body[self.before_conversions(operand)].kind else { return false };
        self.emit.sanitizes(OF_POINTERS)
            && Reference::new(&self.source, place, Purpose::Load).pointer(&self.source).is_some()
    }

    /// Whether an expression without effects must still be evaluated. GCC drops it, but for the checks of divisions,
    /// shifts, subscripts, counts of zeros and conversions of floats, and of the pointers that operands are read
    /// through.
    pub(super) fn is_checked_though_unused(&self, id: ExprId, depth: u32) -> bool {
        let any =
            |operands: &[ExprId]| depth > 0 && operands.iter().any(|&it| self.is_checked_though_unused(it, depth - 1));
        match self.body[id].kind {
            ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shl | BinaryOp::Shr, .. } => true,
            ExprKind::PointerAdd { .. } if references::subscripted_array(&self.source, id).is_some() => true,
            ExprKind::Convert(operand) if self.types.float(self.body[operand].ty).is_some() => {
                self.types.integer(self.body[id].ty).is_some() || any(&[operand])
            }
            ExprKind::Builtin { builtin: Builtin::Clz | Builtin::Ctz, .. } => true,
            ExprKind::Builtin { arguments, .. } => any(&self.body[arguments]),
            ExprKind::CompoundLiteral { initializer, .. } => {
                self.body[self.body[initializer].items].iter().any(|item| any(&[item.value]))
            }
            ExprKind::Unary { operand, .. } if self.is_read_through_pointer(operand) => true,
            ExprKind::Binary { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Logical { left, right, .. }
                if self.is_read_through_pointer(left) || self.is_read_through_pointer(right) =>
            {
                true
            }
            ExprKind::Load(inner)
            | ExprKind::Deref(inner)
            | ExprKind::AddressOf(inner)
            | ExprKind::Convert(inner)
            | ExprKind::Member { base: inner, .. }
            | ExprKind::Unary { operand: inner, .. } => any(&[inner]),
            ExprKind::Binary { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Logical { left, right, .. }
            | ExprKind::Comma { left, right }
            | ExprKind::PointerAdd { pointer: left, index: right, .. } => any(&[left, right]),
            ExprKind::Conditional { condition, then, otherwise } => any(&[condition, then, otherwise]),
            _ => false,
        }
    }
}
