//! `va_arg`, as plain code over the [`VaList`] of a calling convention.

use smallvec::SmallVec;
use weft_ir::{self as ir, Block, Op, Promises, Value};
use weft_target::{Convention, ConventionId, Passing, Piece, SavedBank, VaList, VaRecord};

use super::emitter::Emitter;
use super::pieces::{self, PieceValues};
use crate::lower::passing::{self, Classifier, Naming};
use crate::lower::value::{Place, Rvalue};
use crate::types::Type;

/// The registers that an argument takes from one bank of the save area.
struct Withdrawal {
    bank: SavedBank,
    bytes: u32,
    /// What the list's cursor for the bank holds.
    offset: Value,
}

pub fn va_arg(emit: &mut Emitter<'_>, list: Place, ty: Type, convention: ConventionId) -> Rvalue {
    let mut classifier = Classifier::new(emit.types, convention, 0);
    let convention = classifier.convention();
    let address = match classifier.argument(ty, Naming::Unnamed) {
        Passing::Word(word) => next_argument(emit, list, ty, &[Piece::whole(word, 0)], convention),
        Passing::Pieces(pieces) => next_argument(emit, list, ty, &pieces, convention),
        Passing::OnStack => next_on_stack(emit, list, ty, convention),
        Passing::ByReference => {
            let pointer = [Piece::whole(ir::Type::PTR, 0)];
            let reference = next_argument(emit, list, Type::VOID_POINTER, &pointer, convention);
            emit.load_bytes(Place::untyped(reference), ir::Type::PTR)
        }
    };
    emit.load(Place::untyped(address), ty)
}

/// The address of an argument that travels in these pieces, if there are registers for them.
fn next_argument(emit: &mut Emitter<'_>, list: Place, ty: Type, pieces: &[Piece], convention: &Convention) -> Value {
    if pieces.is_empty() {
        return emit.temporary(ty).base;
    }
    let has_banks = pieces.iter().all(|piece| (convention.bank_of)(piece.ty).is_some());
    let record = match convention.va_list {
        VaList::Record(record) if has_banks => record,
        _ => return next_on_stack(emit, list, ty, convention),
    };

    let exhausted = emit.code.add_block();
    let join = emit.code.add_block();
    let saved = next_in_save_area(emit, list, ty, pieces, record, exhausted);
    emit.code.jump(join, &[saved]);

    emit.code.enter(exhausted);
    let pushed = next_on_stack(emit, list, ty, convention);
    emit.code.jump(join, &[pushed]);
    emit.code.enter_with_one(join, ir::Type::PTR)
}

fn next_on_stack(emit: &mut Emitter<'_>, list: Place, ty: Type, convention: &Convention) -> Value {
    if emit.types.is_all_padding(ty) {
        return emit.temporary(ty).base;
    }
    let cursor = list.advanced(convention.va_list.stack_cursor());
    let mut address = emit.load_bytes(cursor, ir::Type::PTR);
    let align = passing::stack_align(emit.types, ty, convention);
    if align > convention.word_bytes {
        address = rounded_up(emit, address, align);
    }

    let size = emit.source.size(passing::passed_type(emit.types, ty)).next_multiple_of(convention.word_bytes.into());
    let next = emit.code.displaced(address, size as i64, Promises::IN_RANGE);
    emit.store_bytes(cursor, next);
    address
}

fn rounded_up(emit: &mut Emitter<'_>, address: Value, align: u32) -> Value {
    let number = emit.code.convert(Op::PtrToInt, ir::Type::I64, address);
    let negated = emit.code.negated(number);
    let padding = emit.code.with_immediate(Op::And, negated, i64::from(align) - 1);
    emit.code.promising(Op::PtrAdd, Promises::IN_RANGE, address, padding)
}

/// The address of an argument that came in registers. Goes to `exhausted` if too few were left for it.
fn next_in_save_area(
    emit: &mut Emitter<'_>,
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
            withdrawals.push(check_registers_left(emit, list, bank, count, exhausted));
        }
    }

    let area = emit.load_bytes(list.advanced(record.save_area), ir::Type::PTR);
    let mut next_registers: SmallVec<[(SavedBank, Place); 2]> = SmallVec::new();
    for withdrawal in &withdrawals {
        next_registers.push((withdrawal.bank, withdraw(emit, list, area, withdrawal)));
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
        values.push(emit.load_bytes(*register, piece.ty));
        *register = register.advanced(bank.step.into());
    }
    let joined = emit.temporary(ty);
    pieces::store(emit, joined, pieces, &values);
    joined.base
}

/// Goes to `exhausted` unless the bank has `count` registers left.
fn check_registers_left(
    emit: &mut Emitter<'_>,
    list: Place,
    bank: SavedBank,
    count: u32,
    exhausted: Block,
) -> Withdrawal {
    let bytes = count * bank.step;
    let offset = emit.load_bytes(list.advanced(bank.cursor), ir::Type::I32);
    let last = emit.code.int(ir::Type::I32, (bank.end - bytes).into());
    let too_few = emit.code.binary(Op::ULt, last, offset);
    emit.code.exit_if(too_few, exhausted.into(), None);
    Withdrawal { bank, bytes, offset }
}

/// Moves the bank's cursor on, and gives the first register that it passed.
fn withdraw(emit: &mut Emitter<'_>, list: Place, area: Value, withdrawal: &Withdrawal) -> Place {
    let next = emit.code.with_immediate(Op::Add, withdrawal.offset, withdrawal.bytes.into());
    emit.store_bytes(list.advanced(withdrawal.bank.cursor), next);

    let offset = emit.code.resize(withdrawal.offset, ir::Type::I64, false);
    Place::untyped(emit.code.promising(Op::PtrAdd, Promises::IN_RANGE, area, offset))
}
