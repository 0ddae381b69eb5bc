//! Objects, each so far from the next that an address tells which one it was derived from.

use super::bits::Bits;
use crate::types::Type;

/// Each object has this many bits of address space, and begins in the middle of it.
const SPACE_BITS: u32 = 34;
const MIDDLE: u64 = 1 << (SPACE_BITS - 1);

type Access<T> = Result<T, &'static str>;

/// A value and the mask of its open bits.
type Byte = (u8, u8);
pub(super) const OPEN: Byte = (0, u8::MAX);

#[derive(Default)]
struct Object {
    /// Empty once its life is over, and for code.
    bytes: Vec<Byte>,
    read_only: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    objects: Vec<Object>,
}

impl Memory {
    /// The address of the object that was added as this number, from 0.
    pub fn address_of(number: usize) -> u64 {
        (number as u64 + 1) << SPACE_BITS | MIDDLE
    }

    /// The number of the object that begins at this address.
    pub fn number_of(address: u64) -> Option<usize> {
        (address % (2 * MIDDLE) == MIDDLE).then_some((address >> SPACE_BITS).checked_sub(1)? as usize)
    }

    pub fn add(&mut self, bytes: Vec<Byte>, read_only: bool) -> u64 {
        self.objects.push(Object { bytes, read_only });
        Memory::address_of(self.objects.len() - 1)
    }

    fn object_at(&mut self, address: u64) -> Access<&mut Object> {
        let number = (address >> SPACE_BITS).checked_sub(1).ok_or("access through a null pointer")?;
        self.objects.get_mut(number as usize).ok_or("access to no object")
    }

    pub fn free(&mut self, address: u64) {
        *self.object_at(address).expect("only objects are freed") = Object::default();
    }

    /// Leaves the whole object's contents open.
    pub fn forget(&mut self, address: u64) -> Access<()> {
        self.object_at(address).map(|object| object.bytes.fill(OPEN))
    }

    pub fn bytes(&mut self, address: u64, size: u64) -> Access<&mut [Byte]> {
        let start = (address % (2 * MIDDLE)).wrapping_sub(MIDDLE) as usize;
        let bytes = self.object_at(address)?.bytes.get_mut(start..).and_then(|rest| rest.get_mut(..size as usize));
        bytes.ok_or("access outside a live object")
    }

    pub fn writable(&mut self, address: u64, size: u64) -> Access<&mut [Byte]> {
        if self.object_at(address)?.read_only { Err("write to read-only data") } else { self.bytes(address, size) }
    }

    pub fn load(&mut self, ty: Type, address: u64) -> Access<Bits> {
        let mut bits = Bits::default();
        for &(value, open) in self.bytes(address, ty.bytes().into())?.iter().rev() {
            bits = Bits { value: bits.value << 8 | u128::from(value), open: bits.open << 8 | u128::from(open) };
        }
        Ok(Bits { value: bits.value & ty.mask(), open: bits.open & ty.mask() })
    }

    pub fn store(&mut self, ty: Type, address: u64, bits: Bits) -> Access<()> {
        let source = bits.value.to_le_bytes().into_iter().zip(bits.open.to_le_bytes());
        self.writable(address, ty.bytes().into())?.iter_mut().zip(source).for_each(|(byte, new)| *byte = new);
        Ok(())
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Access<()> {
        let source = self.bytes(from, size)?.to_vec();
        self.writable(to, size)?.copy_from_slice(&source);
        Ok(())
    }
}
