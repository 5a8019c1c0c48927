//! From a case and a peer to findings: compare, attribute, shrink, classify.

mod classify;
mod compare;
mod duel;
mod lane;
mod moves;
mod replay;
mod shrink;
mod sides;

pub use compare::diverges;
pub(crate) use compare::{Asked, Reply, Symptom, symptom};
pub(crate) use duel::Duel;
pub(crate) use sides::Sides;
