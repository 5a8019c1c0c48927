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

mod campaign;
mod case;
#[cfg(feature = "cli")]
mod cli;
mod explain;
#[cfg(feature = "cli")]
mod fuzz;
mod gate;
mod generate;
mod http;
mod input;
mod judge;
mod peer;
#[cfg(feature = "signing")]
mod profile;
mod readings;
#[cfg(feature = "cli")]
mod report;
mod selfcheck;
#[cfg(feature = "signing")]
mod signing;
mod store;
mod suite;
mod support;
mod traits;
#[cfg(feature = "signing")]
mod verify;

pub use campaign::{Campaign, Checker, GateCounts, Results};
pub use case::{
    Answer, BaseInput, Case, Exchange, ExchangeKey, FieldType, Input, Message, Op, Output,
    WishedComponent, Wishes, core_answer,
};
pub use gate::Baseline;
pub use peer::{Peer, PeerInfo, Requires};
pub use selfcheck::Violation;
pub use sigdiff_core::{Profile, Role, Rule, Standing};
pub use store::{
    Behaviour, CheckResult, CheckStatus, Finding, Fixed, Kind, Ordinary, PeerKind, PeerReport,
};
pub use support::error::Error;

/// For this repository's own binary, fuzz targets and tests. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::campaign::without_readings;
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    pub use crate::explain::reading_explains;
    pub use crate::generate::{arbitrary_case, arbitrary_spelling, generated_cases};
    pub use crate::input::vectors::known_answers;
    pub use crate::judge::rulebook::rules_table;
    pub use crate::peer::builtin::builtin_peers;
    pub use crate::peer::diverges;
    pub use crate::selfcheck::laws::{check, check_law};
    #[cfg(feature = "signing")]
    pub use crate::{
        http::Body,
        peer::signed::reference::answer as reference_answer,
        profile::Policy,
        signing::{Algorithm, Check, Key, Problem, TestKey, read_keys},
        verify::{Options, Verification, verify},
    };

    pub mod targets {
        pub use crate::campaign::targets::*;
        pub use crate::input::fuzz_input::Target;
    }
}
