//! One input a line, streamed. A byte-order mark, line endings, spaces around a line, blank
//! lines, `#` comments and Markdown's fences change nothing.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use crate::support::encoding::is_unmarked_utf16;
use crate::support::error::Error;
use crate::support::text::{NOT_UTF8, without_bom};

/// Twice the core's limit. A longer line is cut here, and the core refuses it all the same.
pub(super) const LONGEST_LINE: usize = 2 * sigdiff_core::limits::URL_BYTES;

pub(crate) struct Lines<R> {
    reader: R,
    path: PathBuf,
    number: usize,
    ready: VecDeque<Line>,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub number: usize,
    pub text: String,
    /// Whether U+FFFD in it stands for bytes that are not UTF-8. A log may have them outside its URLs.
    pub is_lossy: bool,
}

impl Line {
    pub fn trimmed(self) -> Self {
        Self { text: self.text.trim_matches([' ', '\t']).into(), ..self }
    }

    /// Fails if what is left of the line lost any bytes.
    pub fn intact(self, path: &Path) -> Result<Self, Error> {
        let is_damaged = self.is_lossy && self.text.contains(char::REPLACEMENT_CHARACTER);
        if is_damaged { Err(Error::at_line(path, self.number, NOT_UTF8)) } else { Ok(self) }
    }

    /// The names of the columns, if this is the one comment that is kept: that of a W3C log.
    pub fn w3c_fields(&self) -> Option<&str> {
        self.text.trim_start().strip_prefix("#Fields:")
    }
}

impl<R: BufRead> Lines<R> {
    pub fn new(path: &Path, reader: R) -> Self {
        Self { reader, path: path.into(), number: 0, ready: VecDeque::new() }
    }

    /// The lines with their numbers, and untrimmed, since a tab may begin a row of a table.
    pub(super) fn numbered(mut self) -> impl Iterator<Item = Result<Line, Error>> {
        std::iter::from_fn(move || self.next_line())
    }

    /// As `numbered`, for a list whose lines are inputs as they stand.
    pub(super) fn numbered_text(mut self) -> impl Iterator<Item = Result<Line, Error>> {
        std::iter::from_fn(move || self.next_text())
    }

    fn next_text(&mut self) -> Option<Result<Line, Error>> {
        let is_text =
            |line: &Result<Line, _>| !line.as_ref().is_ok_and(|it| it.w3c_fields().is_some());
        let line = std::iter::from_fn(|| self.next_line()).find(is_text)?;
        Some(line.and_then(|line| line.intact(&self.path)))
    }

    fn next_line(&mut self) -> Option<Result<Line, Error>> {
        while self.ready.is_empty() {
            match self.fill() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
        self.ready.pop_front().map(Ok)
    }

    /// Reads up to the next line feed, and says whether there was anything to read.
    fn fill(&mut self) -> Result<bool, Error> {
        self.number += 1;
        let fault = |cause: &dyn std::fmt::Display| Error::at_line(&self.path, self.number, cause);
        let mut bytes = Vec::new();
        (&mut self.reader)
            .take(LONGEST_LINE as u64)
            .read_until(b'\n', &mut bytes)
            .map_err(|error| fault(&error))?;
        if bytes.len() == LONGEST_LINE && !bytes.ends_with(b"\n") {
            if bytes.contains(&b'\r') {
                return Err(fault(&"lines end in a bare CR; save the file with LF or CRLF"));
            }
            self.reader.skip_until(b'\n').map_err(|error| fault(&error))?;
            bytes
                .truncate(bytes.iter().rposition(|byte| !(0x80..0xc0).contains(byte)).unwrap_or(0));
        }
        match &bytes[..] {
            _ if self.number > 1 => {}
            [0x1f, 0x8b, ..] => {
                return Err(fault(
                    &"this file is compressed; use `zcat FILE | sigdiff … --input -`",
                ));
            }
            [b'P', b'K', 3, 4, ..] => {
                return Err(fault(&"this is a spreadsheet or a zip file; save the URLs as CSV"));
            }
            start if is_unmarked_utf16(start) => return Err(fault(&NOT_UTF8)),
            _ => {}
        }
        let text = String::from_utf8_lossy(without_bom(&bytes));
        let is_lossy = matches!(text, Cow::Owned(_));
        for (number, text) in (self.number..).zip(text.trim_end_matches(['\r', '\n']).split('\r')) {
            self.number = number;
            let line = Line { number, text: text.into(), is_lossy };
            if !text.trim().is_empty()
                && (!is_remark(text.trim_start()) || line.w3c_fields().is_some())
            {
                self.ready.push_back(line);
            }
        }
        Ok(!bytes.is_empty())
    }
}

fn is_remark(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("```")
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<String, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_text()?.map(|line| line.trimmed().text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<String>, String> {
        Lines::new(Path::new("list"), bytes)
            .collect::<Result<_, _>>()
            .map_err(|error| error.to_string())
    }

    #[test]
    fn the_way_it_was_saved_changes_nothing() {
        for saved in [
            "a\nb c\n",
            "\u{feff}a\r\nb c",
            "# title\n\n \t\na\n  # note\nb c\n\n",
            "a\rb c\r",
            "```text\na\nb c\n```",
            " a \nb c\t",
        ] {
            assert_eq!(read(saved.as_bytes()).unwrap(), ["a", "b c"], "{saved:?}");
        }
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        assert!(read(b"a\nb\xfc\n").unwrap_err().starts_with("list:2: this is not UTF-8"));
        assert!(read(b"h\0t\0\n\0").unwrap_err().starts_with("list:1: this is not UTF-8"));
    }

    #[test]
    fn an_endless_line_is_cut_and_the_next_is_kept() {
        let lines = read(format!("a{}\nb", "ü".repeat(LONGEST_LINE)).as_bytes()).unwrap();
        assert_eq!((lines[0].len(), &*lines[1]), (LONGEST_LINE - 1, "b"));
    }
}
