//! The fast path, which only recognizes what is already canonical.

use std::ops::Range;

use crate::limits;
use crate::scan::{BLOCK, WINDOW, window};

/// How much of a URL is canonical in every profile and role.
pub(super) enum Canonical {
    /// All of it. This is its host.
    Whole(Range<usize>),
    /// The scheme and this host, which a slash or a colon follows. The general path goes on from there.
    UpToHost(Range<usize>),
    /// This says nothing about the URL.
    Unknown,
}

#[inline]
pub(super) fn recognize(url: &[u8]) -> Canonical {
    match canonical_host(url) {
        Some(host) if url[host.end] == b'/' && has_canonical_rest(url) => Canonical::Whole(host),
        Some(host) => Canonical::UpToHost(host),
        None => Canonical::Unknown,
    }
}

#[inline(always)]
fn canonical_host(url: &[u8]) -> Option<Range<usize>> {
    if !(BLOCK..=limits::URL_BYTES).contains(&url.len()) {
        return None;
    }
    // No branch on which scheme it is: real traffic mixes both unpredictably. The first letter of
    // the host is tested with it, which spares a URL in upper case the scan.
    let secure = url.starts_with(b"https://");
    let start = "http://".len() + usize::from(secure);
    if !((secure | url.starts_with(b"http://")) & !url[start].is_ascii_uppercase()) {
        return None;
    }

    let name = window(url, 0, |block| block.within_any([b'a'..=b'z', b'0'..=b'9', b'-'..=b'.']));
    let end = start + (name >> start).trailing_ones() as usize;
    if end == WINDOW || !matches!(url.get(end), Some(b'/' | b':')) {
        return None;
    }
    let dots = window(url, 0, |block| block.is(b'.'));
    let marks = window(url, 0, |block| block.within(b'-', b'/')) | 1 << end;
    let before_end = (1 << end) - 1;
    // Two of `-./` in a row, from the slash before the host to its end, which counts as one: an
    // empty host or label, a root dot, or perhaps `xn--`.
    let doubled = (marks & (marks >> 1) & before_end) >> (start - 1);
    let last_label = (WINDOW - (dots & before_end).leading_zeros() as usize).max(start);
    (doubled == 0 && !url[last_label].is_ascii_digit()).then_some(start..end)
}

/// Whether the URL has no escape, dot segment or fragment, and only characters that stay.
#[inline(always)]
fn has_canonical_rest(url: &[u8]) -> bool {
    let mut at = 0;
    loop {
        let dot_segment =
            window(url, at, |block| block.is(b'/')) << 1 & window(url, at, |block| block.is(b'.'));
        // Below `&` lie the controls, the space, `#` and `%`.
        if dot_segment != 0
            || window(url, at, |block| !block.within(b'&', b'~') | block.is(b'\\')) != 0
        {
            return false;
        }
        if at + WINDOW >= url.len() {
            return true;
        }
        // Windows overlap by a byte, so that no `/.` straddles two.
        at = (at + WINDOW - 1).min(url.len() - BLOCK);
    }
}
