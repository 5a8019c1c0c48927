//! What each reader of messages gives.

use super::{Body, Capture, lines_of};
use crate::case::Message;

/// A message, and what the file shows of its body.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Saved {
    pub message: Message,
    pub body: Body,
    /// Where it starts in the file, counted from 1.
    pub line: usize,
    pub capture: Capture,
}

impl Saved {
    pub(super) fn new(message: Message, body: Body) -> Self {
        Self { message, body, line: 1, capture: Capture::default() }
    }

    pub fn is_signed(&self) -> bool {
        ["signature", "signature-input"]
            .iter()
            .any(|name| lines_of(&self.message.headers, name).next().is_some())
    }
}
