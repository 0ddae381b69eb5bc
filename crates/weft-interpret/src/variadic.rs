//! Variadic arguments, laid out as their calling convention has them: the front end lowers `va_arg` to plain code
//! over that layout.

use weft_ir::{AliasTag, Signature, Target, Type};
use weft_target::{ArgumentPlaces, Bank, Convention, Place, VaList};

use crate::argument::Argument;
use crate::bits::Bits;
use crate::memory::{Kind, Memory, Pointer};
use crate::stop::Reason;

/// The arguments of one call that its callee does not name.
pub struct Variadic {
    pub arguments: Vec<Argument>,
    /// What the named ones take.
    named: ArgumentPlaces,
    stack: Pointer,
    /// Where the argument registers are saved: the stack's shadow space, unless the convention has an area for them.
    save_area: Pointer,
}

fn place(places: &mut ArgumentPlaces, argument: &Argument) -> Place {
    match argument.by_value {
        Some(copied) => Place::Stack(places.reserve(copied.size, copied.align)),
        None => places.scalar(argument.ty),
    }
}

/// How far into the save area an argument is. A float whose register is not saved is in a general one too.
fn saved_offset(convention: &Convention, bank: Bank, register: u8) -> u64 {
    let offset = convention.saved_offset(bank, register).or(convention.saved_offset(Bank::General, register));
    offset.expect("a variadic callee saves its general registers").into()
}

impl Variadic {
    /// `named` counts the callee's parameters.
    pub fn lay_out(
        target: &Target,
        signature: &Signature,
        all: &[Argument],
        named: usize,
        memory: &mut Memory,
    ) -> Result<Variadic, Reason> {
        let convention = target.convention(signature.convention);
        let mut places = ArgumentPlaces::new(convention);
        if signature.has_result_pointer {
            places.result_pointer();
        }
        let hidden = usize::from(signature.has_result_pointer) + usize::from(signature.has_static_chain);
        for argument in &all[hidden..named] {
            place(&mut places, argument);
        }
        let arguments = all[named..].to_vec();
        let named = places;
        let homes: Vec<Place> = arguments.iter().map(|argument| place(&mut places, argument)).collect();

        let stack = memory.allocate(Kind::Stack, places.stack_bytes, places.stack_align.into())?;
        let save_area = match convention.va_list {
            VaList::Pointer => stack,
            VaList::Record(record) => {
                memory.allocate(Kind::Stack, record.save_area_bytes().into(), convention.stack_align.into())?
            }
        };
        for (argument, home) in arguments.iter().zip(homes) {
            let address = match home {
                Place::Register(bank, register) => save_area.plus(saved_offset(convention, bank, register)),
                Place::Stack(offset) => stack.plus(offset),
            };
            match argument.by_value {
                Some(copied) => memory.copy(address, argument.bits.pointer()?, copied.size.into(), AliasTag::ANY)?,
                None => memory.store(argument.ty, address, argument.bits, AliasTag::ANY)?,
            }
        }
        Ok(Variadic { arguments, named, stack, save_area })
    }

    pub fn start(&self, list: Pointer, memory: &mut Memory) -> Result<(), Reason> {
        let mut set = |member, ty, bits| memory.store(ty, list.plus(member), bits, AliasTag::ANY);
        let va_list = self.named.convention.va_list;
        set(va_list.stack_cursor(), Type::PTR, self.stack.plus(self.named.first_unnamed_offset()).into())?;

        if let VaList::Record(record) = va_list {
            set(record.save_area, Type::PTR, self.save_area.into())?;
            for (bank, saved) in [(Bank::General, record.general), (Bank::Vector, record.vector)] {
                set(saved.cursor, Type::I32, Bits::fixed(saved.offset_of(self.named.taken(bank)).into()))?;
            }
        }
        Ok(())
    }
}

/// `va_arg` of a scalar, for the library's functions that take a `va_list`.
pub fn next_argument(convention: &Convention, ty: Type, list: Pointer, memory: &mut Memory) -> Result<Bits, Reason> {
    if let VaList::Record(record) = convention.va_list
        && (convention.bank_of)(ty).is_some()
    {
        let bank = record.bank_of(ty);
        let cursor = list.plus(bank.cursor);
        let offset = memory.load(Type::I32, cursor, AliasTag::ANY)?.number()?;
        if offset < bank.end.into() {
            let next = offset + u64::from(bank.step);
            memory.store(Type::I32, cursor, Bits::fixed(next.into()), AliasTag::ANY)?;
            let area = memory.load(Type::PTR, list.plus(record.save_area), AliasTag::ANY)?.pointer()?;
            return memory.load(ty, area.plus(offset), AliasTag::ANY);
        }
    }

    let size = u64::from(ty.bytes().next_power_of_two().max(convention.word_bytes));
    let cursor = list.plus(convention.va_list.stack_cursor());
    let mut argument = memory.load(Type::PTR, cursor, AliasTag::ANY)?.pointer()?;
    argument.address = argument.address.next_multiple_of(size);
    memory.store(Type::PTR, cursor, argument.plus(size).into(), AliasTag::ANY)?;
    memory.load(ty, argument, AliasTag::ANY)
}
