//! `va_arg`, as plain code over the ABI's `va_list`.

use smallvec::SmallVec;
use weft_ir::{self as ir, Block, Op, Promises, Value};

use super::abi::{self, INTEGER_REGISTERS, Piece, VECTOR_REGISTERS};
use super::context::Lowerer;
use super::value::{Place, Rvalue};
use crate::types::Type;

/// The offsets of the members of a `va_list`.
const NEXT_INTEGER: u64 = 0;
const NEXT_VECTOR: u64 = 4;
const STACK_AREA: u64 = 8;
const REGISTER_AREA: u64 = 16;
pub const LIST_BYTES: i64 = 24;

/// One kind of register in the area where a variadic function saves them.
struct Bank {
    member: u64,
    step: i64,
    end: i64,
}

const INTEGERS: Bank = Bank { member: NEXT_INTEGER, step: 8, end: INTEGER_REGISTERS as i64 * 8 };
const VECTORS: Bank = Bank { member: NEXT_VECTOR, step: 16, end: INTEGERS.end + VECTOR_REGISTERS as i64 * 16 };

impl Lowerer<'_> {
    pub(super) fn va_arg(&mut self, list: Place, ty: Type) -> Rvalue {
        let address = match abi::argument_pieces(self.types, ty) {
            None => self.next_on_stack(list, ty),
            Some(pieces) if pieces.is_empty() => self.temporary(ty).base,
            Some(pieces) => {
                let (exhausted, join) = (self.code.add_block(), self.code.add_block());
                let saved = self.next_in_registers(list, ty, &pieces, exhausted);
                self.code.jump(join, &[saved]);
                self.code.enter(exhausted);
                let pushed = self.next_on_stack(list, ty);
                self.code.jump(join, &[pushed]);
                self.code.enter_with(join, [ir::Type::PTR])[0]
            }
        };
        self.load(Place::untyped(address), ty)
    }

    fn next_on_stack(&mut self, list: Place, ty: Type) -> Value {
        if self.types.is_all_padding(ty) {
            return self.temporary(ty).base;
        }
        let member = list.advanced(STACK_AREA);
        let mut address = self.load_bytes(member, ir::Type::PTR);
        let align = i64::from(abi::stack_align(self.types, ty));
        if align > 8 {
            let (number, zero) =
                (self.code.convert(Op::PtrToInt, ir::Type::I64, address), self.code.int(ir::Type::I64, 0));
            let negated = self.code.binary(Op::Sub, zero, number);
            let padding = self.code.with_immediate(Op::And, negated, align - 1);
            address = self.code.promising(Op::PtrAdd, Promises::IN_RANGE, address, padding);
        }
        let size = self.size(abi::passed_type(self.types, ty)).next_multiple_of(8);
        let next = self.code.displaced(address, size as i64, Promises::IN_RANGE);
        self.store_bytes(member, next);
        address
    }

    /// The address of an argument that came in registers. Goes to `exhausted` if too few were left for it.
    fn next_in_registers(&mut self, list: Place, ty: Type, pieces: &[Piece], exhausted: Block) -> Value {
        let (integers, vectors) = abi::registers_needed(pieces);
        let needs = [(INTEGERS, i64::from(integers)), (VECTORS, i64::from(vectors))];
        let offsets = needs.each_ref().map(|(bank, count)| {
            (*count > 0).then(|| {
                let offset = self.load_bytes(list.advanced(bank.member), ir::Type::I32);
                let last = self.code.int(ir::Type::I32, bank.end - count * bank.step);
                let too_few = self.code.binary(Op::ULt, last, offset);
                self.code.exit_if(too_few, exhausted.into(), None);
                offset
            })
        });
        let area = self.load_bytes(list.advanced(REGISTER_AREA), ir::Type::PTR);
        let mut cursors = [Place::untyped(area); 2];
        for (((bank, count), offset), cursor) in needs.iter().zip(offsets).zip(&mut cursors) {
            let Some(offset) = offset else { continue };
            let next = self.code.with_immediate(Op::Add, offset, count * bank.step);
            self.store_bytes(list.advanced(bank.member), next);
            let offset = self.code.resize(offset, ir::Type::I64, false);
            cursor.base = self.code.promising(Op::PtrAdd, Promises::IN_RANGE, area, offset);
        }
        let bank_of = |piece: &Piece| usize::from(!piece.ty.is_int_or_ptr());
        if pieces[0].offset == 0 && (vectors == 0 || pieces.len() == 1) {
            return cursors[bank_of(&pieces[0])].base;
        }
        let mut values: SmallVec<[Value; 2]> = SmallVec::new();
        for piece in pieces {
            let cursor = &mut cursors[bank_of(piece)];
            values.push(self.load_bytes(*cursor, piece.ty));
            cursor.offset += needs[bank_of(piece)].0.step;
        }
        let joined = self.temporary(ty);
        self.store_pieces(joined, pieces, &values);
        joined.base
    }
}
