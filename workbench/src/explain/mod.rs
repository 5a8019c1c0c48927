//! From a peer's wrong answers to behaviours: predict, shrink, name, group and rank. None of it
//! decides a recorded case.

mod account;
mod attributor;
mod audit;
mod cause;
mod causes;
mod changed;
mod classify;
mod deviation;
mod exam;
#[cfg(feature = "signing")]
mod examined;
mod explainer;
mod harm;
mod moves;
mod neighbours;
mod newness;
mod places;
mod questioner;
mod shrink;
mod theory;
mod traffic;
mod triage;

pub(crate) use account::differing_sites;
pub use audit::reading_explains;
pub(crate) use cause::Attributed;
pub(crate) use changed::{Changed, of_setup};
pub(crate) use deviation::template;
#[cfg(feature = "signing")]
pub(crate) use examined::add_failures;
pub(crate) use explainer::{Explainer, History, Sighting};
pub(crate) use moves::simpler_cases;
pub(crate) use questioner::Safe;
pub(crate) use triage::{Placed, Triage, group_by_evidence, triage};
