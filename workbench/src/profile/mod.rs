//! Profiles: what a signature must cover and say. Each is a TOML file (`docs/profiles.md`), and the
//! built-in ones lie in `profiles/`. No code here names one.

mod additions;
mod breaches;
mod catalogue;
mod evidence;
mod file;
mod judge;
mod keys;
mod node;
mod policy;
mod recognize;
mod replay;
mod requirement;
mod rule_syntax;
mod times;
mod url_member;

pub(crate) use evidence::{Breach, Evidence};
pub use policy::Policy;
pub(crate) use policy::Rules;
pub(crate) use recognize::Choice;
pub(crate) use replay::Replay;
pub(crate) use requirement::{
    Binds, Condition, Demand, Level, Requirement, Source, Wanted, filled,
};
