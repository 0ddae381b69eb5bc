//! What only the front end knows about `__builtin_object_size`: where a member or a passed buffer ends.
//!
//! In a unit that asks, a pointer into a member is marked with a `subobject` where it is made. The mark follows it
//! through variables and inlined calls.

use weft_ir::{self as ir, Instruction, Op, Value};

use super::lowerer::Lowerer;
use super::references;
use crate::builtin::Builtin;
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::members::{self, points_to_bytes};
use crate::lower::value::Rvalue;
use crate::tree::{ExprId, ExprKind};
use crate::unit::SizedAccess;

/// The room in a member that ends only with its object.
const UNBOUNDED: u64 = u64::MAX;
/// In the kind of an `object_size`: the answer may be computed at run time.
const DYNAMIC: u32 = 4;

impl Lowerer<'_> {
    pub(super) fn object_size(&mut self, builtin: Builtin, arguments: &[ExprId]) -> Value {
        let pointer = self.unevaluated(arguments[0], Self::pointer_to_bytes);
        let mut kind = self.source.constant_bits(arguments[1]).expect("a constant kind") as u32;
        if builtin == Builtin::DynamicObjectSize {
            kind |= DYNAMIC;
        }
        self.emit.code.emit(Instruction::new(Op::ObjectSize, ir::Type::I64).with_aux(kind), &[pointer])
    }

    /// An argument of a function that may be fortified.
    pub(super) fn wrapper_argument(&mut self, id: ExprId) -> Rvalue {
        if points_to_bytes(&self.source, id) { self.pointer_to_bytes(id).into() } else { self.value(id) }
    }

    /// The value of a pointer that is about to be asked about, marked if it visibly points into a member of any type.
    fn pointer_to_bytes(&mut self, id: ExprId) -> Value {
        let pointer = self.scalar(id);
        match members::room_in_member(&self.source, id) {
            Some(room) if self.emit.code.op(pointer) != Op::Subobject => mark(&mut self.emit.code, pointer, room.bytes),
            _ => pointer,
        }
    }

    /// The value of `address`, which is `&object`, where members are marked.
    ///
    /// The pointer may go anywhere, so only arrays are marked here, and members that are about to be seen as bytes.
    pub(super) fn marked_address(&mut self, address: ExprId, object: ExprId) -> Value {
        if let Some(element) = members::element_of_member(&self.source, object) {
            return self.marked_element(element);
        }

        let pointer = self.plain_address(object);
        if !members::is_member_array(&self.source, object) && !self.is_member_as_bytes(address, object) {
            return pointer;
        }
        mark(&mut self.emit.code, pointer, members::size_of_member(&self.source, object).unwrap_or(UNBOUNDED))
    }

    /// The value of `s->a + i`. The mark goes on the array, before the index is added.
    fn marked_element(&mut self, element: ExprId) -> Value {
        let sum = &self.body[element];
        let ExprKind::PointerAdd { pointer, index, .. } = sum.kind else { unreachable!("a pointer plus an index") };
        let first_demand = self.outline.demand_count();
        let mut array = self.scalar(pointer);
        if let Some(size) = members::size_of_row(&self.source, element, pointer) {
            array = mark(&mut self.emit.code, array, size);
        }

        let index = self.scalar(index);
        self.emit.code.location = sum.loc;
        self.outline.subscript(&self.emit.code, pointer, index);
        self.outline.only_addressed_since(first_demand);
        if let Some(whole) = references::subscripted_array(&self.source, element) {
            self.check_subscript(element, whole, index, true);
        }
        self.emit.pointer_add(array, index, sum.ty, false)
    }

    /// Whether `address`, which is `&place`, is that of a member and becomes a pointer to bytes at once.
    fn is_member_as_bytes(&self, address: ExprId, place: ExprId) -> bool {
        let ExprKind::Member { field, .. } = self.body[place].kind else { return false };
        // A structure at the start of another stands for the whole, which a mere cast gives back.
        if self.types.fields[field].offset == 0 && self.types.record(self.body[place].ty).is_some() {
            return false;
        }

        let converted = match self.chain.last() {
            Some(&user) if matches!(self.body[user].kind, ExprKind::Convert(operand) if operand == address) => user,
            _ => address,
        };
        points_to_bytes(&self.source, converted)
    }
}

fn mark(code: &mut Code<'_>, pointer: Value, room: u64) -> Value {
    let room = code.int(ir::Type::I64, room as i64);
    code.emit(Instruction::new(Op::Subobject, ir::Type::PTR), &[pointer, room])
}

/// On entry: bounds each pointer parameter for which the attribute `access` names a count of elements.
pub fn mark_accessed_parameters(emit: &mut Emitter<'_>, accesses: &[SizedAccess]) {
    let body = emit.source.body;
    for access in accesses {
        let Some(&pointer) = emit.source.routine.parameters.get(usize::from(access.pointer)) else { continue };
        let Some(&count) = emit.source.routine.parameters.get(usize::from(access.count)) else { continue };
        let Some(pointee) = emit.types.pointee(body[pointer].ty) else { continue };
        let Some(integer) = emit.types.integer(body[count].ty).filter(|integer| integer.bits <= 64) else { continue };
        let element_size = if emit.types.is_void(pointee) { Some(1) } else { emit.types.size(pointee) };
        let Some(element_size) = element_size else { continue };

        let count_place = emit.local_place(count);
        let elements = emit.load_scalar(count_place, body[count].ty);
        let elements = emit.code.resize(elements, ir::Type::I64, integer.signed);
        let size = emit.code.with_immediate(Op::Mul, elements, element_size as i64);

        let pointer_place = emit.local_place(pointer);
        let passed = emit.load_scalar(pointer_place, body[pointer].ty);
        let bound = Instruction::new(Op::Subobject, ir::Type::PTR).with_aux(Op::WHOLE_OBJECT);
        let marked = emit.code.emit(bound, &[passed, size]);
        emit.store_scalar(pointer_place, body[pointer].ty, marked);
    }
}
