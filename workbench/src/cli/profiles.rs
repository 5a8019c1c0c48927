use super::{Outcome, print, print_lines};
use crate::profile::Policy;
use crate::support::error::Error;

/// List the built-in profiles, or print the file of one to start your own from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff profiles
  sigdiff profiles web-bot-auth > mine.toml")]
pub(super) struct Args {
    /// The profile to print
    name: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    match &args.name {
        Some(name) => print(Policy::text_of(name)?),
        None => {
            let width = Policy::all_built_in().map(|policy| policy.name.len()).max().unwrap_or(0);
            let line = |policy: &Policy| format!("{:width$}  {}", policy.name, policy.title);
            print_lines(&Vec::from_iter(Policy::all_built_in().map(line)))
        }
    }?;
    Ok(Outcome::Clean)
}
