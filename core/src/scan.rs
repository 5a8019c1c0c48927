//! Classifying bytes quickly, most often sixteen at a time.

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
pub(crate) fn find(bytes: &[u8], mut from: usize, class: impl Fn(Block) -> i8x16) -> usize {
    while from < bytes.len() {
        let at = from.min(bytes.len().saturating_sub(BLOCK));
        let bits = class(Block::load(&bytes[at..])).to_bitmask() >> (from - at);
        if bits != 0 {
            return bytes.len().min(from + bits.trailing_zeros() as usize);
        }
        from += BLOCK;
    }
    bytes.len()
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

    /// SSE2 compares only signed bytes, so the range is first moved to start at -128.
    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> i8x16 {
        let moved = (self.0 + u8x16::splat(128 - low)).cast_signed();
        moved.simd_lt(i8x16::splat(i8::MIN + (high - low).cast_signed() + 1))
    }

    /// A space or an ASCII control character.
    #[inline(always)]
    pub fn is_blank(self) -> i8x16 {
        self.within(0, b' ') | self.is(0x7f)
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
