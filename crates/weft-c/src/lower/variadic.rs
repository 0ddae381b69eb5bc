//! `va_arg`, as plain code over the [`VaList`] of a calling convention.

use smallvec::SmallVec;
use weft_ir::{self as ir, Block, Op, Promises, Value};
use weft_target::{Convention, ConventionId, Passing, Piece, SavedBank, VaList, VaRecord};

use super::context::Lowerer;
use super::passing::{self, Classifier, Naming};
use super::pieces::PieceValues;
use super::value::{Place, Rvalue};
use crate::types::Type;

/// The registers that an argument takes from one bank of the save area.
struct Withdrawal {
    bank: SavedBank,
    bytes: u32,
    /// What the list's cursor for the bank holds.
    offset: Value,
}

impl Lowerer<'_> {
    pub(super) fn va_arg(&mut self, list: Place, ty: Type, convention: ConventionId) -> Rvalue {
        let mut classifier = Classifier::new(self.types, convention, 0);
        let convention = classifier.convention();
        let address = match classifier.argument(ty, Naming::Unnamed) {
            Passing::Word(word) => self.next_argument(list, ty, &[Piece::whole(word, 0)], convention),
            Passing::Pieces(pieces) => self.next_argument(list, ty, &pieces, convention),
            Passing::OnStack => self.next_on_stack(list, ty, convention),
            Passing::ByReference => {
                let pointer = [Piece::whole(ir::Type::PTR, 0)];
                let reference = self.next_argument(list, Type::VOID_POINTER, &pointer, convention);
                self.load_bytes(Place::untyped(reference), ir::Type::PTR)
            }
        };
        self.load(Place::untyped(address), ty)
    }

    /// The address of an argument that travels in these pieces, if there are registers for them.
    fn next_argument(&mut self, list: Place, ty: Type, pieces: &[Piece], convention: &Convention) -> Value {
        if pieces.is_empty() {
            return self.temporary(ty).base;
        }
        let has_banks = pieces.iter().all(|piece| (convention.bank_of)(piece.ty).is_some());
        let record = match convention.va_list {
            VaList::Record(record) if has_banks => record,
            _ => return self.next_on_stack(list, ty, convention),
        };

        let exhausted = self.code.add_block();
        let join = self.code.add_block();
        let saved = self.next_in_save_area(list, ty, pieces, record, exhausted);
        self.code.jump(join, &[saved]);

        self.code.enter(exhausted);
        let pushed = self.next_on_stack(list, ty, convention);
        self.code.jump(join, &[pushed]);
        self.code.enter_with(join, [ir::Type::PTR])[0]
    }

    fn next_on_stack(&mut self, list: Place, ty: Type, convention: &Convention) -> Value {
        if self.types.is_all_padding(ty) {
            return self.temporary(ty).base;
        }
        let cursor = list.advanced(convention.va_list.stack_cursor());
        let mut address = self.load_bytes(cursor, ir::Type::PTR);
        let align = passing::stack_align(self.types, ty, convention);
        if align > convention.word_bytes {
            address = self.rounded_up(address, align);
        }

        let size = self.size(passing::passed_type(self.types, ty)).next_multiple_of(convention.word_bytes.into());
        let next = self.code.displaced(address, size as i64, Promises::IN_RANGE);
        self.store_bytes(cursor, next);
        address
    }

    fn rounded_up(&mut self, address: Value, align: u32) -> Value {
        let number = self.code.convert(Op::PtrToInt, ir::Type::I64, address);
        let zero = self.code.int(ir::Type::I64, 0);
        let negated = self.code.binary(Op::Sub, zero, number);
        let padding = self.code.with_immediate(Op::And, negated, i64::from(align) - 1);
        self.code.promising(Op::PtrAdd, Promises::IN_RANGE, address, padding)
    }

    /// The address of an argument that came in registers. Goes to `exhausted` if too few were left for it.
    fn next_in_save_area(
        &mut self,
        list: Place,
        ty: Type,
        pieces: &[Piece],
        record: &VaRecord,
        exhausted: Block,
    ) -> Value {
        let mut withdrawals: SmallVec<[Withdrawal; 2]> = SmallVec::new();
        for bank in [record.general, record.vector] {
            let count = pieces.iter().filter(|piece| record.bank_of(piece.ty) == bank).count() as u32;
            if count > 0 {
                withdrawals.push(self.check_registers_left(list, bank, count, exhausted));
            }
        }

        let area = self.load_bytes(list.advanced(record.save_area), ir::Type::PTR);
        let mut next_registers: SmallVec<[(SavedBank, Place); 2]> = SmallVec::new();
        for withdrawal in &withdrawals {
            next_registers.push((withdrawal.bank, self.withdraw(list, area, withdrawal)));
        }

        // The object can be read where it is, if the saved registers lie as its pieces do.
        if let [(bank, first)] = next_registers[..]
            && (0..).zip(pieces).all(|(index, piece)| u32::from(piece.offset) == index * bank.step)
        {
            return first.base;
        }

        let mut values = PieceValues::new();
        for piece in pieces {
            let own_bank = next_registers.iter_mut().find(|(bank, _)| *bank == record.bank_of(piece.ty));
            let (bank, register) = own_bank.expect("each piece has been counted");
            values.push(self.load_bytes(*register, piece.ty));
            *register = register.advanced(bank.step.into());
        }
        let joined = self.temporary(ty);
        self.store_pieces(joined, pieces, &values);
        joined.base
    }

    /// Goes to `exhausted` unless the bank has `count` registers left.
    fn check_registers_left(&mut self, list: Place, bank: SavedBank, count: u32, exhausted: Block) -> Withdrawal {
        let bytes = count * bank.step;
        let offset = self.load_bytes(list.advanced(bank.cursor), ir::Type::I32);
        let last = self.code.int(ir::Type::I32, (bank.end - bytes).into());
        let too_few = self.code.binary(Op::ULt, last, offset);
        self.code.exit_if(too_few, exhausted.into(), None);
        Withdrawal { bank, bytes, offset }
    }

    /// Moves the bank's cursor on, and gives the first register that it passed.
    fn withdraw(&mut self, list: Place, area: Value, withdrawal: &Withdrawal) -> Place {
        let next = self.code.with_immediate(Op::Add, withdrawal.offset, withdrawal.bytes.into());
        self.store_bytes(list.advanced(withdrawal.bank.cursor), next);

        let offset = self.code.resize(withdrawal.offset, ir::Type::I64, false);
        Place::untyped(self.code.promising(Op::PtrAdd, Promises::IN_RANGE, area, offset))
    }
}
