//! UTS-46 ToASCII with AdCP's flags: nontransitional, CheckHyphens, CheckBidi and STD3.

use std::fmt;

use idna::uts46::{AsciiDenyList, ErrorPolicy, Hyphens, Uts46};

use crate::{Error, ErrorKind};

const LABEL_BYTES: usize = 63;

pub(super) fn has_a_label(host: &str) -> bool {
    host.split('.')
        .any(|label| label.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("xn--")))
}

/// Writes the ASCII form of `host`, which begins at `offset` in its URL.
#[inline]
pub(super) fn to_ascii(host: &str, offset: usize, out: &mut impl fmt::Write) -> Result<(), Error> {
    if host.is_ascii() {
        check_lengths(host, offset)?;
    }
    if converts(host, out) { Ok(()) } else { Err(blame(host).at(offset)) }
}

#[inline]
pub(super) fn check_lengths(ascii_host: &str, offset: usize) -> Result<(), Error> {
    if ascii_host.len() > LABEL_BYTES
        && ascii_host.split('.').any(|label| label.len() > LABEL_BYTES)
    {
        return Err(ErrorKind::LongIdnLabel.at(offset));
    }
    Ok(())
}

#[inline]
fn converts(host: &str, out: &mut impl fmt::Write) -> bool {
    // Punycode takes quadratic time, so a label that is sure to be too long is kept from it. It
    // stays in Unicode, for `check_lengths` to refuse.
    let keep_unicode = |label: &[char], _: &[char], _| label.len() > LABEL_BYTES;
    let (deny, policy) = (AsciiDenyList::STD3, ErrorPolicy::FailFast);
    // A last label of small letters passes every check, the bidi rule too, and stays as it is.
    let (name, plain) = match host.bytes().rposition(|byte| !byte.is_ascii_lowercase()) {
        Some(dot) if host.as_bytes()[dot] == b'.' => host.split_at(dot),
        _ => (host, ""),
    };
    Uts46::new()
        .process(name.as_bytes(), deny, Hyphens::Check, policy, keep_unicode, out, None)
        .is_ok()
        && out.write_str(plain).is_ok()
}

/// AdCP requires ToASCII of each Unicode label. It says nothing of the other labels, of lengths
/// or of CheckJoiners, so a failure that only these explain is our ruling.
#[cold]
fn blame(host: &str) -> ErrorKind {
    let fails_alone = |label: &str| {
        let label = label.replace(['\u{200c}', '\u{200d}'], "");
        !label.is_ascii() && !converts(&label, &mut Discard)
    };
    // Past 1,000 characters `idna` refuses a label for its length alone, as if it were invalid.
    if host.split('.').any(|label| label.chars().nth(LABEL_BYTES).is_some()) {
        ErrorKind::LongIdnLabel
    } else if host.split('.').any(fails_alone) {
        ErrorKind::InvalidUnicodeLabel
    } else {
        ErrorKind::InvalidIdnHost
    }
}

/// For a caller that only asks whether ToASCII succeeds.
pub(super) struct Discard;

impl fmt::Write for Discard {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }
}

// No answer shows whether `idna` was spared the work.
#[cfg(test)]
mod tests {
    use super::*;

    struct Pieces(Vec<String>);

    impl fmt::Write for Pieces {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.push(piece.into());
            Ok(())
        }
    }

    fn pieces(host: &str) -> Vec<String> {
        let mut out = Pieces(Vec::new());
        assert!(converts(host, &mut out), "{host}");
        out.0
    }

    #[test]
    fn an_overlong_label_is_kept_from_punycode() {
        assert!(pieces(&"ü".repeat(LABEL_BYTES)).concat().starts_with("xn--"));
        let overlong = "ü".repeat(LABEL_BYTES + 1);
        assert_eq!(pieces(&overlong).concat(), overlong);
    }

    #[test]
    fn a_plain_last_label_is_copied_whole() {
        assert_eq!(pieces("ü.test").last().unwrap(), ".test");
    }
}
