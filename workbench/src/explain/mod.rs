//! One input in depth.

pub(crate) mod steps;
pub(crate) mod their_base;
