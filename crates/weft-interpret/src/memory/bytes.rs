//! Reading and writing. Each byte remembers the tag of its last write, and the pointer that it is a part of.

use smallvec::SmallVec;
use weft_ir::{AliasTag, Type};

use super::objects::{BYTES_PER_STEP, Byte, Kind, Memory};
use super::pointer::{Pointer, Provenance};
use super::restrict::Conflict;
use crate::bits::{Bits, cell_mask};
use crate::stop::Reason;

impl Memory {
    /// Every access comes through here.
    fn bytes(&mut self, pointer: Pointer, size: u64, is_write: bool) -> Result<&mut [Byte], Reason> {
        let id = self.find(pointer)?;
        self.check_reach(id, is_write)?;
        let object = self.objects.get_mut(&id).expect("the object was found");
        let start = pointer.address.wrapping_sub(object.start) as usize;
        let offsets = start..start.saturating_add(size as usize);
        if object.kind == Kind::Opaque {
            return Err(Reason::unsupported("access to code, or to so large a variable"));
        } else if offsets.end > object.bytes.len() {
            return Err("access outside the pointer's object".into());
        } else if is_write && object.kind == Kind::ReadOnly {
            return Err("write to read-only data".into());
        }
        for restriction in &mut object.restrictions {
            match restriction.note(&self.lineage, pointer.provenance, offsets.clone(), is_write) {
                Conflict::None => {}
                // The load may have been moved out from under a test, and its value be unused.
                Conflict::WriteAfterRead if !self.is_strict => {}
                Conflict::ReadAfterWrite if !self.is_strict => self.broken_loads += 1,
                _ => return Err("access that breaks 'restrict' or 'malloc'".into()),
            }
        }
        self.steps += size * (1 + object.restrictions.len() as u64) / BYTES_PER_STEP;
        Ok(&mut object.bytes[offsets])
    }

    /// What a read sees. All its bits are open if it breaks a promise.
    fn fetch(&mut self, from: Pointer, size: u64, tag: AliasTag) -> Result<SmallVec<[Byte; 16]>, Reason> {
        let earlier = self.broken_loads;
        let mut seen: SmallVec<[Byte; 16]> = SmallVec::from_slice(self.bytes(from, size, false)?);
        if tag != AliasTag::ANY && seen.iter().any(|byte| !byte.tag.may_alias(tag)) {
            if self.is_strict {
                return Err("load that breaks its alias tag".into());
            }
            self.broken_loads += 1;
        }
        if self.broken_loads > earlier {
            seen.fill(Byte::OPEN);
        }
        Ok(seen)
    }

    pub fn load(&mut self, ty: Type, pointer: Pointer, tag: AliasTag) -> Result<Bits, Reason> {
        let bytes = self.fetch(pointer, ty.bytes().into(), tag)?;
        let mut bits = Bits { provenance: bytes[0].provenance, ..Bits::default() };
        let mut is_one_pointer = ty == Type::PTR;
        for byte in bytes.iter().rev() {
            bits.value = bits.value << 8 | u128::from(byte.value);
            bits.open = bits.open << 8 | u128::from(byte.open);
            is_one_pointer &= byte.provenance == bits.provenance;
        }
        if !is_one_pointer {
            for byte in bytes.iter().filter(|byte| byte.provenance != Provenance::EXPOSED) {
                self.expose(byte.provenance);
            }
            bits.provenance = Provenance::EXPOSED;
        }
        Ok(Bits { value: bits.value & cell_mask(ty), open: bits.open & cell_mask(ty), ..bits })
    }

    pub fn store(&mut self, ty: Type, pointer: Pointer, bits: Bits, tag: AliasTag) -> Result<(), Reason> {
        let Bits { mut value, mut open, provenance } = bits;
        for byte in self.bytes(pointer, ty.bytes().into(), true)? {
            *byte = Byte { value: value as u8, open: open as u8, tag, provenance };
            value >>= 8;
            open >>= 8;
        }
        Ok(())
    }

    /// The two places may overlap.
    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64, tag: AliasTag) -> Result<(), Reason> {
        if size == 0 {
            return Ok(());
        }
        let mut bytes = self.fetch(from, size, tag)?;
        for byte in bytes.iter_mut() {
            byte.tag = tag;
        }
        self.bytes(to, size, true)?.copy_from_slice(&bytes);
        Ok(())
    }

    /// The two places must coincide or be disjoint.
    pub fn copy_apart(&mut self, to: Pointer, from: Pointer, size: u64, tag: AliasTag) -> Result<(), Reason> {
        self.copy(to, from, size, tag)?;
        if (1..size).contains(&to.address.abs_diff(from.address)) {
            return Err("copy between overlapping places".into());
        }
        Ok(())
    }

    pub fn fill(&mut self, to: Pointer, bits: Bits, size: u64, tag: AliasTag) -> Result<(), Reason> {
        if size > 0 {
            self.bytes(to, size, true)?.fill(Byte {
                value: bits.value as u8,
                open: bits.open as u8,
                tag,
                ..Byte::OPEN
            });
        }
        Ok(())
    }

    pub fn write(&mut self, to: Pointer, text: &[u8]) -> Result<(), Reason> {
        if !text.is_empty() {
            for (byte, &value) in self.bytes(to, text.len() as u64, true)?.iter_mut().zip(text) {
                *byte = Byte { value, open: 0, ..Byte::OPEN };
            }
        }
        Ok(())
    }

    /// One byte, which must be fixed.
    pub fn read(&mut self, from: Pointer) -> Result<u8, Reason> {
        self.steps += 1;
        Ok(self.load(Type::I8, from, AliasTag::ANY)?.number()? as u8)
    }

    /// The bytes before a zero, or the first `limit` of them.
    pub fn read_string(&mut self, from: Pointer, limit: u64) -> Result<Vec<u8>, Reason> {
        let mut text = Vec::new();
        for offset in 0..limit {
            match self.read(from.plus(offset))? {
                0 => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }
}
