//! The message's field lines, found by name and combined into values (RFC 9421 2.1).

use super::index::{Index, Scope};
use super::structured::Field;
use crate::{Error, ErrorKind, Message, limits};

#[derive(Debug, Default)]
pub(super) struct Lines<'a>(Vec<Line<'a>>);

#[derive(Debug)]
struct Line<'a> {
    value: &'a [u8],
    /// The next line of the same field.
    next: Option<usize>,
    /// On a field's first line: its last line.
    last: usize,
    /// On a field's first line: what earlier components worked out.
    memo: Memo,
}

/// Many components may select keys of one large field; it is parsed and checked once.
#[derive(Debug, Default)]
pub(super) struct Memo {
    pub parsed: Option<Field>,
    pub checked: bool,
}

impl<'a> Lines<'a> {
    /// Empties the list for another message. Collecting in place keeps the allocation.
    pub fn recycle<'b>(self) -> Lines<'b> {
        Lines(self.0.into_iter().map_while(|_| None).collect())
    }

    pub fn load(
        &mut self,
        message: &'a impl Message,
        of_request: bool,
        index: &mut Index,
    ) -> Result<(), Error> {
        let headers = message.headers().map(|line| (line, false));
        let trailers = message.trailers().map(|line| (line, true));
        let mut head_bytes = message.control().0.len();
        let within_limit =
            |bytes| if bytes > limits::HEAD_BYTES { Err(ErrorKind::HeadTooLong) } else { Ok(()) };
        within_limit(head_bytes)?;
        for (count, ((name, value), is_trailer)) in headers.chain(trailers).enumerate() {
            if count == limits::FIELD_LINES {
                return Err(ErrorKind::TooManyFieldLines.into());
            }
            head_bytes += name.len() + value.len() + ": \r\n".len();
            within_limit(head_bytes)?;
            let position = self.0.len();
            let lowercase =
                |key: &mut Vec<u8>| key.extend(name.bytes().map(|byte| byte.to_ascii_lowercase()));
            if let Some(first) =
                index.insert(Scope::fields(of_request, is_trailer), lowercase, position)
            {
                let previous = std::mem::replace(&mut self.0[first].last, position);
                self.0[previous].next = Some(position);
            }
            self.0.push(Line { value, next: None, last: position, memo: Memo::default() });
        }
        Ok(())
    }

    /// The values of the field whose first line is `first`, as sent.
    pub fn values(&self, first: usize) -> impl Iterator<Item = &'a [u8]> {
        std::iter::successors(Some(&self.0[first]), |line| Some(&self.0[line.next?]))
            .map(|line| line.value)
    }

    /// Replaces `out` with the field's combined value.
    pub fn join(&self, first: usize, out: &mut Vec<u8>) {
        out.clear();
        for (position, value) in self.values(first).enumerate() {
            if position > 0 {
                out.extend(b", ");
            }
            append_unfolded(value, out);
        }
    }

    pub fn memo(&mut self, first: usize) -> &mut Memo {
        &mut self.0[first].memo
    }
}

/// Appends one line's value, trimmed, with each obs-fold (RFC 9112 5.2) as one space.
#[inline]
pub(super) fn append_unfolded(value: &[u8], out: &mut Vec<u8>) {
    let line_start = out.len();
    let mut rest = value;
    // Spaces owed for folds; those at either end of the line are trimmed away.
    let mut folds = 0;
    loop {
        let fold = if rest.contains(&b'\r') {
            rest.array_windows().position(|window| matches!(window, [b'\r', b'\n', b' ' | b'\t']))
        } else {
            None
        };
        let piece = trim(&rest[..fold.unwrap_or(rest.len())]);
        if !piece.is_empty() {
            if out.len() > line_start {
                out.resize(out.len() + folds, b' ');
            }
            out.extend(piece);
            folds = 0;
        }
        let Some(fold) = fold else { return };
        folds += 1;
        rest = &rest[fold + "\r\n".len()..];
    }
}

fn trim(mut value: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] | [rest @ .., b' ' | b'\t'] = value {
        value = rest;
    }
    value
}
