//! Looking at sixteen bytes at a time.

use std::ops::Range;

use wide::{i8x16, u8x16};

use crate::limits;

const BLOCK: usize = 16;
const WINDOW: usize = 64;

/// The fast path: the host of a URL that is canonical in every profile and role. `None` says
/// nothing about the URL; ports, escapes and the like are left to the general path.
#[inline]
pub(super) fn recognize_canonical(url: &[u8]) -> Option<Range<usize>> {
    if !(BLOCK..=limits::URL_BYTES).contains(&url.len()) {
        return None;
    }
    // No branch on the scheme: real traffic mixes both unpredictably.
    let secure = url.starts_with(b"https://");
    let known_scheme = secure | url.starts_with(b"http://");
    let start = "http://".len() + usize::from(secure);

    let dots = window(url, 0, |block| block.is(b'.'));
    let marks = window(url, 0, |block| block.within(b'-', b'/'));
    let name = window(url, 0, |block| {
        block.within(b'a', b'z') | block.within(b'0', b'9') | block.within(b'-', b'.')
    });
    let end = start + (name >> start).trailing_ones() as usize;
    if !known_scheme || end == WINDOW || url.get(end) != Some(&b'/') {
        return None;
    }
    let before_end = (1 << end) - 1;
    // Two of `-./` in a row, from the slash before the host to the one after it: an empty host
    // or label, a root dot, or perhaps `xn--`.
    let doubled = (marks & (marks >> 1) & before_end) >> (start - 1);
    let last_label = (WINDOW - (dots & before_end).leading_zeros() as usize).max(start);
    if doubled != 0 || url[last_label].is_ascii_digit() {
        return None;
    }

    let mut at = 0;
    loop {
        let dot_segment =
            window(url, at, |block| block.is(b'/')) << 1 & window(url, at, |block| block.is(b'.'));
        // Below `&` lie the controls, the space, `#` and `%`.
        if dot_segment != 0
            || window(url, at, |block| !block.within(b'&', b'~') | block.is(b'\\')) != 0
        {
            return None;
        }
        if at + WINDOW >= url.len() {
            return Some(start..end);
        }
        // Windows overlap by a byte, so that no `/.` straddles two.
        at = (at + WINDOW - 1).min(url.len() - BLOCK);
    }
}

/// One bit for each of the 64 bytes from `at` that is in `class`. A block that would run past
/// the end is moved back instead, so that the length causes no branch.
#[inline(always)]
fn window(url: &[u8], at: usize, class: impl Fn(Block) -> i8x16) -> u64 {
    let mut bits = 0;
    for index in 0..WINDOW / BLOCK {
        let from = (at + index * BLOCK).min(url.len() - BLOCK);
        bits |= u64::from(class(Block::load(&url[from..][..BLOCK])).to_bitmask()) << (from - at);
    }
    bits
}

/// The offset of the first byte in `class` from `from` on, or the length if there is none.
#[inline(always)]
pub(super) fn find(url: &[u8], mut from: usize, class: impl Fn(Block) -> i8x16) -> usize {
    while from < url.len() {
        let at = from.min(url.len().saturating_sub(BLOCK));
        let bits = class(Block::load(&url[at..])).to_bitmask() >> (from - at);
        if bits != 0 {
            return url.len().min(from + bits.trailing_zeros() as usize);
        }
        from += BLOCK;
    }
    url.len()
}

#[derive(Clone, Copy)]
pub(super) struct Block(u8x16);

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
