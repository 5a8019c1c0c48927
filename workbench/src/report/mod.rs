//! Reports, all rendered from one [`Results`](crate::campaign::Results).

mod checklist;
mod command;
mod exhibit;
pub(crate) mod gaps;
pub(crate) mod html;
mod interop;
pub(crate) mod junit;
pub(crate) mod merge;
mod sources;
pub(crate) mod style;
pub(crate) mod summary;
pub(crate) mod terminal;
pub(crate) mod url_steps;
pub(crate) mod vectors;
pub(crate) mod view;
