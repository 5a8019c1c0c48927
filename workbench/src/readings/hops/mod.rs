//! Which changes on the way are worth a try: to undo in a request that we hold, or to make in one
//! that we send. No library is suspected of them, so only these offer them to a search.

mod evidence;
pub(crate) mod forward;
mod suspects;
mod values;

pub(crate) use evidence::{Hints, suspects};
pub(crate) use suspects::Suspects;
