//! Classifying bytes quickly, most often sixteen at a time.

use std::ops::{Range, RangeInclusive};

use wide::{i8x16, u8x16};

pub(crate) const BLOCK: usize = 16;
pub(crate) const WINDOW: usize = 64;

/// One bit for each of the 64 bytes from `at` that is in `class`. A block that would run past
/// the end is moved back instead, so that the length causes no branch.
#[inline(always)]
pub(crate) fn window(bytes: &[u8], at: usize, class: impl Fn(Block) -> i8x16) -> u64 {
    let mut bits = 0;
    for index in 0..WINDOW / BLOCK {
        let from = (at + index * BLOCK).min(bytes.len() - BLOCK);
        bits |= u64::from(class(Block::load(&bytes[from..][..BLOCK])).to_bitmask()) << (from - at);
    }
    bits
}

/// The offset of the first byte in `class` from `from` on, or the length if there is none.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], from: usize, class: impl Fn(Block) -> i8x16) -> usize {
    find_in(bytes, from..bytes.len(), class)
}

/// The offset of the first byte of `range` in `class`, or the end of the range. Unlike a slice,
/// a short range can still be read as a whole block.
#[inline(always)]
pub(crate) fn find_in(bytes: &[u8], range: Range<usize>, class: impl Fn(Block) -> i8x16) -> usize {
    search(bytes, range, BLOCK, |block| class(block).to_bitmask())
}

/// As `find_in`, but a byte in `second` also counts where it follows one in `first`.
#[inline(always)]
pub(crate) fn find_or_pair(
    bytes: &[u8],
    range: Range<usize>,
    class: impl Fn(Block) -> i8x16,
    (first, second): (impl Fn(Block) -> i8x16, impl Fn(Block) -> i8x16),
) -> usize {
    // Blocks overlap by a byte, so that no pair straddles two.
    search(bytes, range, BLOCK - 1, |block| {
        class(block).to_bitmask() | (first(block).to_bitmask() << 1 & second(block).to_bitmask())
    })
}

/// Whether `pair` stands within `range`, which must not begin in the middle of one.
#[inline(always)]
pub(crate) fn has_pair(bytes: &[u8], range: Range<usize>, pair: &[u8; 2]) -> bool {
    let pair = (|b: Block| b.is(pair[0]), |b: Block| b.is(pair[1]));
    find_or_pair(bytes, range.clone(), |_| i8x16::ZERO, pair) < range.end
}

#[inline(always)]
fn search(bytes: &[u8], range: Range<usize>, step: usize, bits: impl Fn(Block) -> u32) -> usize {
    let mut from = range.start;
    while from < range.end {
        let at = from.min(bytes.len().saturating_sub(BLOCK));
        let bits = bits(Block::load(&bytes[at..])) >> (from - at);
        if bits != 0 {
            return range.end.min(from + bits.trailing_zeros() as usize);
        }
        from += step;
    }
    range.end
}

#[derive(Clone, Copy)]
pub(crate) struct Block(u8x16);

impl Block {
    /// The first sixteen bytes, padded with zeros if there are fewer.
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(u8x16::from_array(bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        })))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> i8x16 {
        self.0.simd_eq(u8x16::splat(byte)).cast_signed()
    }

    #[inline(always)]
    pub fn among<const N: usize>(self, bytes: &[u8; N]) -> i8x16 {
        bytes.iter().fold(i8x16::ZERO, |found, &byte| found | self.is(byte))
    }

    #[inline(always)]
    pub fn within_any<const N: usize>(self, ranges: [RangeInclusive<u8>; N]) -> i8x16 {
        let mut found = i8x16::ZERO;
        for range in ranges {
            found |= self.within(*range.start(), *range.end());
        }
        found
    }

    /// SSE2 compares only signed bytes, so the range is first moved to start at -128.
    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> i8x16 {
        let moved = (self.0 + u8x16::splat(128 - low)).cast_signed();
        moved.simd_lt(i8x16::splat(i8::MIN + (high - low).cast_signed() + 1))
    }

    #[inline(always)]
    pub fn is_letter(self) -> i8x16 {
        Self(self.0 | u8x16::splat(b'a' - b'A')).within(b'a', b'z')
    }

    /// A space or an ASCII control character.
    #[inline(always)]
    pub fn is_blank(self) -> i8x16 {
        self.within_any([0..=b' ', 0x7f..=0x7f])
    }

    /// Anything but visible ASCII.
    #[inline(always)]
    pub fn is_invisible(self) -> i8x16 {
        !self.within(b'!', b'~')
    }
}

/// A class of bytes as a table, for text that is shorter than a block.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut members: &[u8]) -> Self {
        let mut table = [false; 256];
        while let [byte, rest @ ..] = members {
            table[*byte as usize] = true;
            members = rest;
        }
        Self(table)
    }

    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

// A class that is too narrow changes no answer: it only turns a fast path off.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_hold_their_bytes_and_no_others() {
        for byte in 0..=u8::MAX {
            let has = |class: fn(Block) -> i8x16| find(&[byte], 0, class) == 0;
            assert_eq!(has(Block::is_letter), byte.is_ascii_alphabetic(), "{byte}");
            assert_eq!(has(Block::is_blank), byte == b' ' || byte.is_ascii_control(), "{byte}");
            assert_eq!(has(Block::is_invisible), !byte.is_ascii_graphic(), "{byte}");
        }
    }
}
