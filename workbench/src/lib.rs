//! Differential testing of HTTP message signature (RFC 9421, AdCP) implementations.
//!
//! Implement [`Peer`] for your code. A [`Campaign`] then compares it with [`sigdiff_core`] on
//! generated inputs and reports each cause of disagreement once, with a minimal input; a
//! [`Checker`] does the same for one input at a time, as a fuzz target needs. A [`Baseline`] holds
//! the findings that you already know.
//!
//! Depend on this crate with `default-features = false` to leave out the command line and the
//! built-in peers.

// Without the command line, parts of the pipeline that only it drives have no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod answer;
mod baseline;
mod campaign;
mod case;
#[cfg(feature = "cli")]
mod cli;
mod error;
#[cfg(feature = "cli")]
mod explain;
mod generate;
mod input;
mod interrupt;
mod model;
mod named;
mod oracle;
mod panics;
mod peer;
mod pipeline;
#[cfg(feature = "cli")]
mod protocol;
mod reference;
#[cfg(feature = "cli")]
mod report;
mod results;
mod rulebook;
mod sketch;
mod stored;
mod targets;
mod text;
mod traits;

pub use answer::{Answer, Output};
pub use baseline::Baseline;
pub use campaign::{Campaign, Checker};
pub use case::{BaseInput, Case, FieldType, Input, Message, Op};
pub use error::Error;
pub use oracle::Violation;
use peer::builtin::builtin_peers;
pub use peer::{Peer, PeerInfo, PeerKind};
pub use reference::core_answer;
pub use results::{Finding, Fixed, Kind, PeerReport, Results};
pub use sigdiff_core::{Profile, Role, Rule, Standing};

/// For this repository's own binary, fuzz targets and tests. It may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    pub use crate::generate::{arbitrary_case, arbitrary_spelling, generated_cases};
    pub use crate::input::vectors::known_answers;
    pub use crate::oracle::{check, check_law};
    pub use crate::peer::builtin::builtin_peers;
    pub use crate::pipeline::diverges;
    pub use crate::rulebook::rules_table;

    pub mod targets {
        pub use crate::targets::{
            Failure, Target, base, files, generated, message, peers, report, token, url,
        };
    }
}
