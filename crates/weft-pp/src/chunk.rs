//! Sixteen bytes of text, examined all at once by the processor's vector instructions.
//!
//! Nearly every name, number and indentation fits in one chunk, so finding its end takes no loop. For long stretches,
//! such as comments and whole files, `memchr` is better.

use std::ops::BitOr;

use wide::u8x16;

/// The bytes in a chunk.
pub(crate) const WIDTH: usize = 16;

/// Entry `n` has ones in its first `n` bytes.
static PREFIX_MASKS: [u8x16; WIDTH + 1] = {
    let mut masks = [u8x16::from_array([0xff; WIDTH]); WIDTH + 1];
    let mut length = 0;
    while length < WIDTH {
        masks[length] = u8x16::from_array(((1_u128 << (8 * length)) - 1).to_le_bytes());
        length += 1;
    }
    masks
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Chunk(u8x16);

impl Chunk {
    #[inline(always)]
    pub fn new(bytes: &[u8; WIDTH]) -> Chunk {
        Chunk(u8x16::from_array(*bytes))
    }

    /// The chunk at this offset. Zeros stand for whatever lies past the end of the text.
    #[inline(always)]
    pub fn at(text: &[u8], offset: usize) -> Chunk {
        match window(text, offset) {
            Some(bytes) => Chunk::new(bytes),
            None => Chunk::padded(&text[offset..]),
        }
    }

    #[cold]
    #[inline(never)]
    fn padded(text: &[u8]) -> Chunk {
        let mut bytes = [0; WIDTH];
        bytes[..text.len()].copy_from_slice(text);
        Chunk::new(&bytes)
    }

    /// The first `length` bytes, and then zeros.
    #[inline(always)]
    pub fn prefix(self, length: usize) -> Chunk {
        Chunk(self.0 & PREFIX_MASKS[length.min(WIDTH)])
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; WIDTH] {
        self.0.as_array()
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> Matches {
        Matches(self.0.simd_eq(u8x16::splat(byte)))
    }

    /// The bytes from `low` to `high`, both included.
    #[inline(always)]
    fn between(self, low: u8, high: u8) -> Matches {
        // Smaller bytes wrap around to large distances.
        let distances = self.0 - u8x16::splat(low);
        Matches(distances.min(u8x16::splat(high - low)).simd_eq(distances))
    }

    /// Letters, digits and `_`.
    #[inline(always)]
    pub fn word_bytes(self) -> Matches {
        let lower_case = Chunk(self.0 | u8x16::splat(b'a' - b'A'));
        lower_case.between(b'a', b'z') | self.between(b'0', b'9') | self.equal_to(b'_')
    }

    /// Spaces and tabs.
    #[inline(always)]
    pub fn blanks(self) -> Matches {
        self.equal_to(b' ') | self.equal_to(b'\t')
    }

    #[inline(always)]
    pub fn non_ascii(self) -> Matches {
        self.between(0x80, 0xff)
    }
}

/// The bytes of a chunk that passed a test.
#[derive(Clone, Copy)]
pub(crate) struct Matches(u8x16);

impl Matches {
    /// The position of the first match.
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        let bits = self.0.to_bitmask();
        if bits == 0 { None } else { Some(bits.trailing_zeros() as usize) }
    }

    /// How many bytes match before one does not.
    #[inline(always)]
    pub fn leading(self) -> usize {
        self.0.to_bitmask().trailing_ones() as usize
    }
}

impl BitOr for Matches {
    type Output = Matches;

    #[inline(always)]
    fn bitor(self, other: Matches) -> Matches {
        Matches(self.0 | other.0)
    }
}

/// The bytes of the chunk at this offset, if the text holds them all.
#[inline(always)]
pub(crate) fn window(text: &[u8], offset: usize) -> Option<&[u8; WIDTH]> {
    // Offsets fit in 32 bits, as they do in tokens. Saying so spares a test for overflow.
    let offset = offset as u32 as usize;
    text.get(offset..offset + WIDTH)?.first_chunk()
}

/// The offset of the first byte from `at` on that passes the test. There must be one.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut at: usize, test: impl Fn(Chunk) -> Matches) -> usize {
    loop {
        match test(Chunk::at(text, at)).first() {
            Some(position) => return at + position,
            None => at += WIDTH,
        }
    }
}

/// The offset of the first byte from `at` on that fails the test. Zeros must fail it.
#[inline(always)]
pub(crate) fn skip(text: &[u8], mut at: usize, test: impl Fn(Chunk) -> Matches) -> usize {
    loop {
        let length = test(Chunk::at(text, at)).leading();
        at += length;
        if length < WIDTH {
            return at;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_classed_as_it_is_alone() {
        for byte in 0..=u8::MAX {
            let chunk = Chunk::new(&[byte; WIDTH]);
            assert_eq!(chunk.word_bytes().first().is_some(), byte.is_ascii_alphanumeric() || byte == b'_');
            assert_eq!(chunk.blanks().first().is_some(), matches!(byte, b' ' | b'\t'));
            assert_eq!(chunk.non_ascii().first().is_some(), !byte.is_ascii());
        }
    }

    #[test]
    fn scans_cross_chunks_and_stop_at_the_end() {
        for length in 0..3 * WIDTH {
            let mut text = vec![b'a'; length];
            assert_eq!(skip(&text, 0, Chunk::word_bytes), length);
            text.push(b' ');
            assert_eq!(find(&text, 0, Chunk::blanks), length);
        }
    }
}
