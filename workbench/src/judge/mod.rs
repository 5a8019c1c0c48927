//! The one place that says whether two answers differ, by which rule, and with what standing.
//!
//! A difference is required only if a sentence of a spec makes that answer to that input wrong.
//! In doubt it is open.

mod acceptance;
mod base_bytes;
mod compare;
mod idna2008;
mod refusal;
pub(crate) mod rulebook;
mod ruling;
mod signed;
mod url_bytes;
mod validity;

pub(crate) use acceptance::standing_of_refusal;
pub(crate) use compare::{Asked, Observation, Reply, Symptom, is_exactly, symptom};
pub(crate) use ruling::{Verdict, ruling, verdict, verdict_on_vector};
pub(crate) use validity::{is_deliverable, is_fair_to_send};

#[cfg(test)]
mod tests;
