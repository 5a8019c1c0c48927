//! What a capture says about its message, beside the message itself.

/// The circumstances of a saved message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Capture {
    /// When the message was seen, in Unix seconds. It is never what the sender claims.
    pub time: Option<i64>,
    /// The capture has the query only as decoded names and values. The URL's escapes, and the order
    /// of its parameters, are then our guess, and a difference in them is nobody's fault.
    pub is_query_rebuilt: bool,
}
