//! Builds the bytes of a static object from stores in any order.
//!
//! Initializers nearly always run forwards, so the front of the object is one growing vector. Once a store leaves a
//! long gap, the rest is kept in pages: memory follows the initializer's length and not the object's size.

use std::collections::BTreeMap;

use crate::unit::{Chunk, Data, Relocation};

const PAGE: u64 = 256;

/// The longest run of zeros that the front may grow by.
const LONGEST_GAP: u64 = 4096;

#[derive(Default)]
pub struct DataBuilder {
    front: Vec<u8>,
    pages: BTreeMap<u64, Vec<u8>>,
    relocations: BTreeMap<u64, Relocation>,
    /// Nothing has been stored at or past this offset.
    end: u64,
}

impl DataBuilder {
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Memory for up to `wanted` bytes from `offset`, and at least one.
    fn span(&mut self, offset: u64, wanted: usize) -> &mut [u8] {
        let front = self.front.len() as u64;
        if self.pages.is_empty() && offset <= front + LONGEST_GAP {
            self.front.resize(self.front.len().max(offset as usize + wanted), 0);
        } else if self.pages.is_empty() {
            self.front.resize(front.next_multiple_of(PAGE) as usize, 0);
        }

        let rest = if offset < self.front.len() as u64 {
            &mut self.front[offset as usize..]
        } else {
            &mut self.pages.entry(offset / PAGE).or_insert_with(|| vec![0; PAGE as usize])[(offset % PAGE) as usize..]
        };
        let length = wanted.min(rest.len());
        &mut rest[..length]
    }

    fn drop_relocations(&mut self, start: u64, end: u64) {
        let near = self.relocations.range(start.saturating_sub(7)..end);
        let hit: Vec<u64> = near.filter(|(at, old)| **at + u64::from(old.size) > start).map(|(at, _)| *at).collect();
        for offset in hit {
            self.relocations.remove(&offset);
        }
    }

    pub fn write(&mut self, mut offset: u64, mut bytes: &[u8]) {
        let end = offset + bytes.len() as u64;
        if offset < self.end {
            self.drop_relocations(offset, end);
        } else if bytes.iter().all(|&byte| byte == 0) {
            return;
        } else if offset == self.front.len() as u64 && self.pages.is_empty() {
            self.front.extend_from_slice(bytes);
            bytes = &[];
        }

        self.end = self.end.max(end);
        while !bytes.is_empty() {
            let span = self.span(offset, bytes.len());
            let (now, later) = bytes.split_at(span.len());
            span.copy_from_slice(now);
            offset += now.len() as u64;
            bytes = later;
        }
    }

    /// Stores the low `size` bytes of `bits`, which are not all zeros unless `bits` is.
    #[inline]
    pub fn write_number(&mut self, offset: u64, bits: u64, size: usize) {
        if offset >= self.end && bits == 0 {
            return;
        }
        let front = self.front.len() as u64;
        if offset < self.end || !(front..=front + LONGEST_GAP).contains(&offset) || !self.pages.is_empty() {
            return self.write(offset, &bits.to_le_bytes()[..size]);
        }

        if offset > front {
            self.front.resize(offset as usize, 0);
        }
        // A copy of a fixed length is one instruction.
        self.front.extend_from_slice(&bits.to_le_bytes());
        self.front.truncate(offset as usize + size);
        self.end = offset + size as u64;
    }

    /// Stores the low `width` bits of `value`, starting `start` bits after `offset`.
    pub fn write_bits(&mut self, offset: u64, start: u32, width: u16, mut value: u128) {
        let mut position = u64::from(start);
        let end = u64::from(start) + u64::from(width);
        while position < end {
            let shift = position % 8;
            let at = offset + position / 8;
            let count = (8 - shift).min(end - position);
            let mask = (((1u16 << count) - 1) << shift) as u8;
            let byte = &mut self.span(at, 1)[0];
            *byte = *byte & !mask | (value as u8) << shift & mask;
            self.end = self.end.max(at + 1);
            value >>= count;
            position += count;
        }
    }

    pub fn relocate(&mut self, relocation: Relocation) {
        self.clear(relocation.offset, relocation.size.into());
        self.relocations.insert(relocation.offset, relocation);
        self.end = self.end.max(relocation.offset + u64::from(relocation.size));
    }

    pub fn clear(&mut self, offset: u64, size: u64) {
        let end = offset.saturating_add(size).min(self.end);
        if offset >= end {
            return;
        }
        self.drop_relocations(offset, end);
        let pages = self.pages.range_mut(offset / PAGE..=end / PAGE).map(|(page, bytes)| (page * PAGE, bytes));
        for (base, bytes) in pages.chain([(0, &mut self.front)]) {
            let within = |position: u64| position.saturating_sub(base).min(bytes.len() as u64) as usize;
            let range = within(offset)..within(end);
            bytes[range].fill(0);
        }
    }

    pub fn finish(self, size: u64) -> Data {
        let mut chunks: Vec<Chunk> = Vec::new();
        let pages = self.pages.into_iter().map(|(page, bytes)| (page * PAGE, bytes));
        for (offset, mut bytes) in [(0, self.front)].into_iter().chain(pages) {
            bytes.truncate(size.saturating_sub(offset) as usize);
            match chunks.last_mut() {
                _ if bytes.iter().all(|&byte| byte == 0) => {}
                Some(last) if last.offset + last.bytes.len() as u64 == offset => last.bytes.append(&mut bytes),
                _ => chunks.push(Chunk { offset, bytes }),
            }
        }
        Data { size, chunks, relocations: self.relocations.into_values().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stores_in_any_order_agree_with_a_flat_array() {
        const SIZE: usize = 40_000;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut builder = DataBuilder::default();
            let mut flat = vec![0; SIZE];
            for _ in 0..40 {
                let offset = random.usize(..SIZE - 700);
                let length = random.usize(1..700);
                let byte = random.u8(..3);
                flat[offset..][..length].fill(byte);
                if byte == 0 && random.bool() {
                    builder.clear(offset as u64, length as u64);
                } else {
                    builder.write(offset as u64, &vec![byte; length]);
                }
            }
            let mut built = vec![0; SIZE];
            for (offset, bytes) in builder.finish(SIZE as u64).bytes_in(0, SIZE as u64) {
                built[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            assert!(built == flat);
        }
    }

    #[test]
    fn a_far_store_does_not_fill_the_gap() {
        let mut builder = DataBuilder::default();
        builder.write(0, &[1]);
        builder.write(1 << 40, &[2]);
        let data = builder.finish(1 << 41);
        assert!(data.chunks.iter().map(|chunk| chunk.bytes.len()).sum::<usize>() <= 2 * PAGE as usize);
    }
}
