//! From a case and a peer to findings: compare, attribute, shrink, classify.

mod classify;
mod compare;
mod duel;
mod lane;
mod moves;
mod replay;
mod shrink;

pub use compare::diverges;
pub(crate) use compare::{Asked, Reply, Sides, Symptom, symptom};
pub(crate) use duel::Duel;
