//! Readings: named, executable ways to behave unlike the core, and one search over them.
//!
//! A [`Derivation`] gives a case's result under any list of [`Applied`] readings. [`search`] tries
//! sets of them, the fewest first, until its caller is content: they give a peer's answer or some
//! logged bytes, or a signature verifies.

mod applied;
mod catalogue;
mod covered;
mod derivation;
pub(crate) mod hops;
pub(crate) mod learned;
mod parsers;
mod reading;
mod run;
mod search;
mod steps;
mod view;

pub(crate) use applied::{Applied, check_left_out};
pub(crate) use derivation::Derivation;
pub(crate) use reading::Reading;
pub(crate) use run::fewest;
pub(crate) use search::{Round, candidates, search, search_bases};
pub(crate) use view::{View, Views};

#[cfg(test)]
mod tests;
