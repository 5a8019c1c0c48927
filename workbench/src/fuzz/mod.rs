//! Guided exploration: an input is kept when the answers to it are new, and kept inputs are mutated.
//!
//! Nothing here judges an answer. A campaign does that, as for any case without a record.

mod breeder;
mod bytes;
mod corpus;
mod features;
mod growth;
mod observer;
mod population;
mod repetition;
mod schedule;
mod structure;
mod wording;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use breeder::Breeder;
pub(crate) use corpus::{Folder, Stored, read_corpus};
pub(crate) use observer::{Observed, Observer, Slow};
pub(crate) use population::Population;

use crate::case::Case;

/// Of a case that is mutated or kept, as JSON.
const LARGEST_CASE: usize = 4096;

pub(crate) struct Settings {
    pub corpus: Option<PathBuf>,
    /// How many inputs are tried, over all operations.
    pub requests: Option<u64>,
    /// The packages whose coverage the peers are asked for.
    pub cover: Vec<String>,
    /// How long a command may take for one answer.
    pub timeout: Duration,
    pub guide: Guide,
    /// No odd case of the suite is a seed.
    pub is_ordinary_only: bool,
}

/// What makes a kept input one to mutate. Anything but `All` serves to measure the guidance.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Guide {
    Nothing,
    Answers,
    All,
}

fn size_of(case: &Case) -> usize {
    serde_json::to_vec(case).expect("every key is a string").len()
}
