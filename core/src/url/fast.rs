//! The fast path, which only recognizes what is already canonical.

use std::ops::Range;

use crate::limits;
use crate::scan::{BLOCK, WINDOW, window};

/// The host of a URL that is canonical in every profile and role. `None` says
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
    let name = window(url, 0, |block| block.within_any([b'a'..=b'z', b'0'..=b'9', b'-'..=b'.']));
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
