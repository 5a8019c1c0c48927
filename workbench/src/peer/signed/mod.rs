//! A peer's own `sign` and `verify`, made to answer as if it had been asked for a base.
//!
//! A stored case has stand-ins for key, clock, nonce and digest. They are made real as it is sent.
//! The answer is the base that a signer really signed, or the one under which a verifier accepts,
//! with the stand-ins back in their places. What no base can show is asked by name, and judged in
//! [`examination`].
//!
//! Each file imports only from those before it here: `wire`, `live`, `quirks`, `seen`, `form`,
//! `sent`, `faults`, `signer`, `verifier`, `asking`, `twin`, `features`, `terms`, `probes`,
//! `learned`, `opening`, `side` with `early`, `telling`, `checklist`, `failure`, `examination`,
//! `link`, `interop`.

mod asking;
mod checklist;
mod early;
mod examination;
mod failure;
mod faults;
mod features;
mod form;
pub(crate) mod interop;
mod learned;
mod link;
mod live;
mod opening;
mod probes;
mod quirks;
pub(crate) mod reference;
mod seen;
mod sent;
mod side;
mod signer;
mod telling;
mod terms;
mod twin;
mod verifier;
mod wire;

pub(crate) use checklist::NamedAnswer;
pub(crate) use examination::Examination;
pub(crate) use failure::Failure;
pub(crate) use link::SignedLink;
