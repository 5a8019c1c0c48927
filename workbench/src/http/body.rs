//! What a saved message shows of its body.

use super::field;
use crate::case::Message;

/// A message's content.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Body {
    /// It was left out.
    #[default]
    Missing,
    /// Only its start is there.
    CutShort,
    /// All of it. An editor changes line ends, so pasted text may stand for several byte strings, the likeliest first.
    Whole(Vec<Vec<u8>>),
    /// Text goes on after its end, and is no further message. That may be a log's, or the body's own.
    Overlong {
        /// What it is if it ends where the message says, as in `Whole`.
        stated: Vec<Vec<u8>>,
        /// With all the text.
        whole: Vec<u8>,
    },
}

/// How loggers end what they cut.
const CUT_MARKS: [&str; 5] = ["...", "…", "truncated]", "truncated)", "truncated>"];

impl Body {
    /// Bytes as they arrived.
    pub fn exact(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Whole(vec![bytes.into()])
    }

    /// Bytes that no editor touched, though a logger may have cut them.
    pub(super) fn logged(bytes: &[u8], message: &Message) -> Self {
        match content_length(message) {
            Some(0) if bytes.is_empty() => Self::exact([]),
            _ if bytes.is_empty() => Self::Missing,
            Some(length) if bytes.len() < length => Self::CutShort,
            Some(length) if bytes.len() == length => Self::exact(bytes),
            _ if CUT_MARKS
                .iter()
                .any(|mark| bytes.to_ascii_lowercase().ends_with(mark.as_bytes())) =>
            {
                Self::CutShort
            }
            _ => Self::exact(bytes),
        }
    }

    /// All that follows a head, up to the next message.
    pub(super) fn pasted(text: &[u8], message: &Message) -> Self {
        let length = content_length(message);
        if !text.is_empty() && length == Some(text.trim_ascii_end().len()) {
            return Self::exact(text.trim_ascii_end());
        }
        let lines = || {
            text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        };
        let resaved = [&b"\n"[..], b"\r\n"].map(|end| lines().collect::<Vec<_>>().join(end));
        let mut spellings: Vec<&[u8]> = Vec::new();
        for text in [text, &resaved[0], &resaved[1]] {
            let trimmed = text.trim_ascii_end();
            let with_line_end = text[trimmed.len()..]
                .split_inclusive(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            match length {
                Some(length) => {
                    spellings.extend(text.get(..length).filter(|_| trimmed.len() <= length))
                }
                None => {
                    spellings.extend([trimmed, &text[..trimmed.len() + with_line_end.len()], text])
                }
            }
        }
        let likeliest = Self::logged(text.trim_ascii_end(), message);
        if text.trim_ascii().is_empty()
            || (likeliest == Self::CutShort && (length.is_none() || spellings.is_empty()))
        {
            return likeliest;
        }
        if let Some(length) = length.filter(|_| spellings.is_empty()) {
            let starts =
                [text, &resaved[0], &resaved[1]].into_iter().filter_map(|text| text.get(..length));
            return Self::Overlong {
                stated: distinct(starts),
                whole: text.trim_ascii_end().into(),
            };
        }
        Self::Whole(distinct(spellings))
    }

    /// The same body, where `text` follows it that is no further message.
    pub(super) fn followed_by(self, text: &[u8]) -> Self {
        match self {
            Self::Whole(stated) if !text.trim_ascii().is_empty() => {
                Self::Overlong { whole: [&stated[0], text.trim_ascii_end()].concat(), stated }
            }
            other => other,
        }
    }

    /// The likeliest bytes, if it is all there.
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Whole(spellings) | Self::Overlong { stated: spellings, .. } => {
                spellings.first().map(Vec::as_slice)
            }
            Self::Missing | Self::CutShort => None,
        }
    }

    /// Whether the message had content, be it shown or not.
    pub(crate) fn is_present(&self, message: &Message) -> bool {
        match self {
            Self::Missing => content_length(message).is_some_and(|length| length > 0),
            Self::CutShort | Self::Overlong { .. } => true,
            Self::Whole(spellings) => spellings.iter().any(|bytes| !bytes.is_empty()),
        }
    }
}

fn distinct<'a>(spellings: impl IntoIterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let mut seen = std::collections::HashSet::new();
    spellings.into_iter().filter(|spelling| seen.insert(*spelling)).map(Vec::from).collect()
}

pub(super) fn content_length(message: &Message) -> Option<usize> {
    field(message, "content-length")?.parse().ok()
}
