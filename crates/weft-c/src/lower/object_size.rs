//! What only the front end knows about `__builtin_object_size`: where a member or a passed buffer ends.
//!
//! In a unit that asks, a pointer into a member is marked with a `subobject` where it is made. The mark follows it
//! through variables and inlined calls.

use weft_ir::{self as ir, Instruction, Op, Value};

use super::context::Lowerer;
use super::value::Rvalue;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::TypeKind;
use crate::unit::SizedAccess;

/// The room in a member that ends only with its object.
const UNBOUNDED: u64 = u64::MAX;

impl Lowerer<'_> {
    pub(super) fn object_size(&mut self, pointer: ExprId, kind: ExprId, is_dynamic: bool) -> Value {
        let pointer = self.unevaluated(pointer, Self::pointer_to_bytes);
        let kind = self.constant_bits(kind).expect("a constant kind") as u32 | u32::from(is_dynamic) << 2;
        self.code.emit(Instruction::new(Op::ObjectSize, ir::Type::I64).with_aux(kind), &[pointer])
    }

    pub(super) fn marks_members(&self) -> bool {
        self.unit.asks_member_sizes && self.options.optimize
    }

    /// An argument of a function that may be fortified.
    pub(super) fn wrapper_argument(&mut self, id: ExprId) -> Rvalue {
        if self.points_to_bytes(id) { self.pointer_to_bytes(id).into() } else { self.value(id) }
    }

    /// The value of a pointer that is about to be asked about, marked if it visibly points into a member of any type.
    fn pointer_to_bytes(&mut self, id: ExprId) -> Value {
        let pointer = self.scalar(id);
        match self.room_in_member(id).filter(|_| self.code.op(pointer) != Op::Subobject) {
            Some((_, room)) => self.mark(pointer, room),
            None => pointer,
        }
    }

    /// The value of `&object` where members are marked.
    ///
    /// The pointer may go anywhere, so only arrays are marked here, and members that are about to be seen as bytes.
    pub(super) fn marked_address(&mut self, id: ExprId, object: ExprId) -> Value {
        if let Some(element) = self.element_of_member(object)
            && let ExprKind::PointerAdd { pointer, index, .. } = self.body[element].kind
        {
            let first = self.demands_so_far();
            let mut array = self.scalar(pointer);
            if let Some(size) = self.size_of_row(element, pointer) {
                array = self.mark(array, size);
            }
            let index = self.scalar(index);
            self.code.location = self.body[element].loc;
            self.outline_subscript(pointer, index);
            self.outline_address(first);
            return self.pointer_add(array, index, self.body[element].ty, false);
        }
        let address = self.plain_address(object);
        if !self.is_member_array(object) && !self.is_member_as_bytes(id, object) {
            return address;
        }
        self.mark(address, self.size_of_member(object).unwrap_or(UNBOUNDED))
    }

    /// For the `element` at `s->a[i][j]`, the size of `s->a[i]`, to which `pointer` leads.
    fn size_of_row(&self, element: ExprId, pointer: ExprId) -> Option<u64> {
        let ExprKind::AddressOf(row) = self.body[pointer].kind else { return None };
        let is_row = matches!(self.body[row].kind, ExprKind::Deref(_))
            && matches!(self.types.kind(self.body[row].ty), TypeKind::Array { .. });
        if !is_row || !self.body[element].flags.contains(ExprFlags::SUBSCRIPT) {
            return None;
        }
        self.types.size(self.body[row].ty).filter(|&size| size > 0)
    }

    /// Whether `address`, which is `&place`, is that of a member and becomes a pointer to bytes at once.
    fn is_member_as_bytes(&self, address: ExprId, place: ExprId) -> bool {
        let ExprKind::Member { field, .. } = self.body[place].kind else { return false };
        // A structure at the start of another stands for the whole, which a mere cast gives back.
        if self.types.fields[field].offset == 0 && self.types.record(self.body[place].ty).is_some() {
            return false;
        }
        let converts_it = |&&user: &&ExprId| matches!(self.body[user].kind, ExprKind::Convert(it) if it == address);
        self.points_to_bytes(*self.chain.last().filter(converts_it).unwrap_or(&address))
    }

    fn points_to_bytes(&self, id: ExprId) -> bool {
        let is_bytes = |pointee| self.types.is_void(pointee) || self.types.size(pointee) == Some(1);
        self.types.pointee(self.body[id].ty).is_some_and(is_bytes)
    }

    /// On entry: bounds each pointer parameter for which the attribute `access` names a count of elements.
    pub(super) fn mark_accessed_parameters(&mut self, accesses: &[SizedAccess]) {
        for access in accesses {
            let parameter = |index: u16| self.body.parameters.get(usize::from(index)).copied();
            let Some((pointer, count)) = parameter(access.pointer).zip(parameter(access.count)) else { continue };
            let pointer_type = self.body[pointer].ty;
            let count_type = self.body[count].ty;
            let Some(pointee) = self.types.pointee(pointer_type) else { continue };
            let element_size = if self.types.is_void(pointee) { Some(1) } else { self.types.size(pointee) };
            let Some((element_size, integer)) = element_size.zip(self.types.integer(count_type)) else { continue };
            if integer.bits > 64 {
                continue;
            }
            let count = self.local_place(count);
            let count = self.load_scalar(count, count_type);
            let count = self.code.resize(count, ir::Type::I64, integer.signed);
            let size = self.code.with_immediate(Op::Mul, count, element_size as i64);
            let place = self.local_place(pointer);
            let passed = self.load_scalar(place, pointer_type);
            let bound = Instruction::new(Op::Subobject, ir::Type::PTR).with_aux(Op::WHOLE_OBJECT);
            let marked = self.code.emit(bound, &[passed, size]);
            self.store_scalar(place, pointer_type, marked);
        }
    }

    /// The address of a place such as `s->a[i]` or `s->a[i][j]`.
    fn element_of_member(&self, place: ExprId) -> Option<ExprId> {
        let ExprKind::Deref(element) = self.body[place].kind else { return None };
        let ExprKind::PointerAdd { pointer, subtract: false, .. } = self.body[element].kind else { return None };
        let ExprKind::AddressOf(array) = self.body[pointer].kind else { return None };
        (self.is_member_array(array) || self.element_of_member(array).is_some()).then_some(element)
    }

    fn is_member_array(&self, place: ExprId) -> bool {
        matches!(self.body[place].kind, ExprKind::Member { .. })
            && matches!(self.types.kind(self.body[place].ty), TypeKind::Array { .. })
    }

    fn mark(&mut self, pointer: Value, room: u64) -> Value {
        let room = self.code.int(ir::Type::I64, room as i64);
        self.code.emit(Instruction::new(Op::Subobject, ir::Type::PTR), &[pointer, room])
    }

    /// None if programs may let the member run on.
    fn size_of_member(&self, member: ExprId) -> Option<u64> {
        self.types.size(self.body[member].ty).filter(|&size| size > 0 && !self.may_be_flexible(member))
    }

    /// The member that a pointer visibly points into, and the bytes from there to its end.
    pub(super) fn room_in_member(&self, mut pointer: ExprId) -> Option<(ExprId, u64)> {
        let mut offset = 0_u64;
        let object = loop {
            let expr = &self.body[pointer];
            pointer = match expr.kind {
                ExprKind::AddressOf(place) => match self.body[place].kind {
                    ExprKind::Deref(inner)
                        if !matches!(self.types.kind(self.body[place].ty), TypeKind::Array { .. }) =>
                    {
                        inner
                    }
                    _ => break place,
                },
                ExprKind::Convert(operand) if self.types.pointee(self.body[operand].ty).is_some() => operand,
                ExprKind::PointerAdd { pointer, index, subtract: false } => {
                    let index = u64::try_from(self.constant_bits(index)?).ok()?;
                    offset = offset.checked_add(index.checked_mul(self.types.size(self.types.pointee(expr.ty)?)?)?)?;
                    pointer
                }
                _ => return None,
            };
        };
        if !matches!(self.body[object].kind, ExprKind::Member { .. }) {
            return None;
        }
        Some((object, self.size_of_member(object)?.saturating_sub(offset)))
    }

    /// Whether a member ends an object behind a pointer, where programs let arrays of any length run on.
    pub(super) fn may_be_flexible(&self, mut place: ExprId) -> bool {
        while let ExprKind::Member { base, field } = self.body[place].kind {
            let record = &self.types.records[self.types.fields[field].record];
            if !record.is_union && record.fields().next_back() != Some(field) {
                return false;
            }
            place = base;
        }
        matches!(self.body[place].kind, ExprKind::Deref(_) | ExprKind::Global(_))
    }
}
