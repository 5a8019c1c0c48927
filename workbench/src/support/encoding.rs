//! From a user's file to text. It is UTF-8, unless a byte-order mark says UTF-16, as that of
//! PowerShell's `>` does. The mark is dropped.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Error;
use super::text::NOT_UTF8;

/// The text of a whole file, or the line where it is not text.
pub(crate) fn text_in(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    let fault = |before: &[u8]| {
        Error::at_line(path, 1 + before.iter().filter(|&&byte| byte == b'\n').count(), NOT_UTF8)
    };
    match String::from_utf8(as_utf8(bytes).into_owned()) {
        Ok(text) if is_unmarked_utf16(text.as_bytes()) => Err(fault(&[])),
        Ok(text) => Ok(text),
        Err(error) => Err(fault(&error.as_bytes()[..error.utf8_error().valid_up_to()])),
    }
}

/// For a file that may hold other bytes beside its text, such as a message with its body.
pub(crate) fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.first().is_none_or(u8::is_ascii) {
        return bytes.into();
    }
    let mut decoded = Vec::new();
    utf8_reader(bytes).read_to_end(&mut decoded).expect("a slice can be read");
    decoded.into()
}

/// As `as_utf8`, for a file that is streamed.
pub(crate) fn utf8_reader<R: Read>(source: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// UTF-16 without its mark is valid UTF-8, with every other byte zero.
pub(crate) fn is_unmarked_utf16(start: &[u8]) -> bool {
    matches!(start, [0, _, 0, ..] | [_, 0, _, 0, ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, String> {
        text_in(Path::new("f"), bytes).map_err(|error| error.to_string())
    }

    #[test]
    fn a_mark_tells_the_encoding() {
        let units = || "\u{feff}a\nü😀".encode_utf16();
        for bytes in [
            "a\nü😀".into(),
            "\u{feff}a\nü😀".into(),
            Vec::from_iter(units().flat_map(u16::to_le_bytes)),
            Vec::from_iter(units().flat_map(u16::to_be_bytes)),
        ] {
            assert_eq!(read(&bytes).as_deref(), Ok("a\nü😀"));
        }
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        assert!(read(b"a\n\nbcd\xfc\n").unwrap_err().starts_with("f:3: this is not UTF-8"));
        assert!(read(b"a\0b\0").unwrap_err().starts_with("f:1: this is not UTF-8"));
        assert_eq!(&*as_utf8(b"\xef\xbb\xbfa\xfc"), b"a\xfc");
    }
}
