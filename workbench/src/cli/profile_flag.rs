//! `--profile`, which takes a name or a path in every command.

use std::sync::Arc;

use crate::profile::Policy;
use crate::support::error::Error;

/// A clap value parser: `#[arg(long, value_name = "NAME|FILE", value_parser = policy)]`.
pub(super) fn policy(name_or_path: &str) -> Result<Arc<Policy>, Error> {
    Policy::find(name_or_path)
}
