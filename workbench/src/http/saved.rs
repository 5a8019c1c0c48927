//! What each reader of messages gives.

use super::{Body, Capture, has_signature};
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

    /// With `time`, unless it has one.
    pub(super) fn seen_at(mut self, time: Option<i64>) -> Self {
        self.capture.time = self.capture.time.or(time);
        self
    }

    pub fn is_signed(&self) -> bool {
        has_signature(&self.message.headers)
    }
}
