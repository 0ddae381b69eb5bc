//! Variadic arguments, laid out as System V has them: the front end lowers `va_arg` to plain code over that layout.

use weft_ir::{AliasTag, Type};

use crate::argument::Argument;
use crate::bits::Bits;
use crate::memory::{Kind, Memory, Pointer};
use crate::stop::Reason;

/// The offsets of the members of a `va_list`.
const NEXT_INTEGER: u64 = 0;
const NEXT_VECTOR: u64 = 4;
const STACK_AREA: u64 = 8;
const REGISTER_AREA: u64 = 16;

/// Where each kind of register ends in the area that saves them.
const INTEGERS_END: u64 = 6 * 8;
const VECTORS_END: u64 = INTEGERS_END + 8 * 16;

/// Where the next argument of each kind goes.
#[derive(Clone, Copy)]
struct Cursor {
    integer: u64,
    vector: u64,
    stack: u64,
}

#[derive(Clone, Copy)]
enum Home {
    Register(u64),
    Stack(u64),
}

impl Cursor {
    fn take(&mut self, argument: &Argument) -> Home {
        let ty = argument.ty;
        let (size, align) = match argument.by_value {
            Some(copied) => (copied.size, copied.align),
            None if ty.is_int_or_ptr() && self.integer < INTEGERS_END => {
                self.integer += 8;
                return Home::Register(self.integer - 8);
            }
            None if !ty.is_int_or_ptr() && ty != Type::F80 && self.vector < VECTORS_END => {
                self.vector += 16;
                return Home::Register(self.vector - 16);
            }
            None => (ty.bytes(), ty.bytes().next_power_of_two()),
        };
        let offset = self.stack.next_multiple_of(align.into());
        self.stack = offset + u64::from(size).next_multiple_of(8);
        Home::Stack(offset)
    }
}

/// The arguments of one call that its callee does not name.
pub struct Variadic {
    pub arguments: Vec<Argument>,
    first: Cursor,
    registers: Pointer,
    stack: Pointer,
}

impl Variadic {
    pub fn lay_out(all: &[Argument], named: usize, memory: &mut Memory) -> Result<Variadic, Reason> {
        let mut cursor = Cursor { integer: 0, vector: INTEGERS_END, stack: 0 };
        all[..named].iter().for_each(|argument| _ = cursor.take(argument));
        let first = cursor;
        let arguments = all[named..].to_vec();
        let homes: Vec<Home> = arguments.iter().map(|argument| cursor.take(argument)).collect();

        let align = all.iter().filter_map(|it| it.by_value).map(|it| it.align.into()).fold(16, u64::max);
        let registers = memory.allocate(Kind::Stack, VECTORS_END, 16)?;
        let stack = memory.allocate(Kind::Stack, cursor.stack, align)?;
        for (argument, home) in arguments.iter().zip(homes) {
            let place = match home {
                Home::Register(offset) => registers.plus(offset),
                Home::Stack(offset) => stack.plus(offset),
            };
            match argument.by_value {
                Some(copied) => memory.copy(place, argument.bits.pointer()?, copied.size.into(), AliasTag::ANY)?,
                None => memory.store(argument.ty, place, argument.bits, AliasTag::ANY)?,
            }
        }
        Ok(Variadic { arguments, first, registers, stack })
    }

    pub fn start(&self, list: Pointer, memory: &mut Memory) -> Result<(), Reason> {
        let mut set = |member, ty, bits| memory.store(ty, list.plus(member), bits, AliasTag::ANY);
        set(NEXT_INTEGER, Type::I32, Bits::fixed(self.first.integer.into()))?;
        set(NEXT_VECTOR, Type::I32, Bits::fixed(self.first.vector.into()))?;
        set(STACK_AREA, Type::PTR, self.stack.plus(self.first.stack).into())?;
        set(REGISTER_AREA, Type::PTR, self.registers.into())
    }
}

/// `va_arg` of a scalar, for the library's functions that take a `va_list`.
pub fn next_argument(ty: Type, list: Pointer, memory: &mut Memory) -> Result<Bits, Reason> {
    let mut get = |member, ty| memory.load(ty, list.plus(member), AliasTag::ANY);
    let stack = get(STACK_AREA, Type::PTR)?.pointer()?;
    let registers = get(REGISTER_AREA, Type::PTR)?.pointer()?;
    let integer = get(NEXT_INTEGER, Type::I32)?.number()?;
    let vector = get(NEXT_VECTOR, Type::I32)?.number()?;

    let mut cursor = Cursor { integer, vector, stack: stack.address };
    let place = match cursor.take(&Argument::scalar(ty, Bits::default())) {
        Home::Register(offset) => registers.plus(offset),
        Home::Stack(address) => Pointer { address, ..stack },
    };
    let rest = Variadic { arguments: Vec::new(), first: cursor, registers, stack: Pointer { address: 0, ..stack } };
    rest.start(list, memory)?;
    memory.load(ty, place, AliasTag::ANY)
}
