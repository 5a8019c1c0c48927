//! Measures how much `sigdiff` detects.

pub mod faults;
