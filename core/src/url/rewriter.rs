use std::ops::Range;

/// Edits a URL from left to right, and copies nothing until the first edit.
pub(super) struct Rewriter<'a> {
    pub input: &'a str,
    buffer: &'a mut String,
    /// The input before this offset is accounted for in the buffer. Zero until the first edit.
    done: usize,
}

impl<'a> Rewriter<'a> {
    #[inline]
    pub fn new(input: &'a str, buffer: &'a mut String) -> Self {
        buffer.clear();
        Self { input, buffer, done: 0 }
    }

    /// Leaves `range` out, and returns the output so far for the caller to append a replacement.
    #[inline]
    pub fn replace(&mut self, range: Range<usize>) -> &mut String {
        self.buffer.push_str(&self.input[self.done..range.start]);
        self.done = range.end;
        self.buffer
    }

    /// As the first edit, lowercases the input up to `end`.
    #[inline]
    pub fn lowercase_start(&mut self, end: usize) {
        // A fixed length is copied and lowercased without a loop, whose end would be mispredicted.
        const USUAL: usize = 32;
        match self.input.get(..USUAL).filter(|_| end <= USUAL) {
            Some(start) => {
                self.buffer.push_str(start);
                self.buffer[..USUAL].make_ascii_lowercase();
                self.buffer.truncate(end);
                self.done = end;
            }
            None => self.replace(end..end).make_ascii_lowercase(),
        }
    }

    /// Where the input's `offset`, which no edit has passed, lands in the output.
    #[inline]
    pub fn position_of(&self, offset: usize) -> usize {
        self.buffer.len() + offset - self.done
    }

    /// The output for the input up to `end`.
    #[inline]
    pub fn finish(self, end: usize) -> &'a str {
        if self.done == 0 { &self.input[..end] } else { self.into_buffer(end) }
    }

    /// As `finish`, but always in the buffer.
    #[inline]
    pub fn into_buffer(mut self, end: usize) -> &'a mut String {
        self.replace(end..end);
        self.buffer
    }
}
