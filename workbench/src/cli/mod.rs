//! The command line: one file a command, and one for each group of shared flags.

mod accept;
mod check;
mod check_keys;
mod diff;
mod endpoint_flags;
mod explain;
mod explain_base;
mod fuzz;
mod init;
mod interop;
mod keys;
mod listen;
mod message_flags;
mod output_flags;
mod peer_flags;
mod peers;
mod profile_flag;
mod profiles;
mod replay;
mod report;
mod run_flags;
mod serve;
mod verify;

use std::io::{self, Write as _};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};

use crate::report::style::{BAD, paint};
use crate::support::error::Error;
use crate::support::named::Named;

/// Finds where implementations of HTTP message signatures (RFC 9421, AdCP) disagree.
#[derive(Parser)]
#[command(
    name = "sigdiff",
    version,
    after_help = "\
Example:
  sigdiff diff

Exit status: 0 nothing new, 1 a new finding or failed case, 2 a wrong call or unreadable input,
3 a peer that cannot be used or was compared on nothing, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Diff(Box<diff::Args>),
    Fuzz(Box<fuzz::Args>),
    Interop(Box<interop::Args>),
    Explain(Box<explain::Args>),
    Verify(Box<verify::Args>),
    Listen(listen::Args),
    Check(check::Args),
    Replay(replay::Args),
    /// Answer the peer protocol as the core, on standard input and output
    #[command(
        after_help = "Example:\n  echo '{\"id\":1,\"op\":\"token\",\"profile\":\"adcp-3.0\",\"token\":\"-_8\"}' | sigdiff serve"
    )]
    Serve(serve::Args),
    /// List the built-in peers with their versions
    #[command(after_help = "Example:\n  sigdiff peers")]
    Peers,
    Profiles(profiles::Args),
    Init(init::Args),
    Keys(keys::Args),
    Report(report::Args),
    /// Print shell completions
    #[command(
        after_help = "Example:\n  sigdiff completions bash > ~/.local/share/bash-completion/completions/sigdiff"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Clean,
    Failed,
    /// Nothing is wrong, but not all that was asked could be checked.
    Incomplete,
}

impl Outcome {
    fn failed_if(condition: bool) -> Self {
        if condition { Self::Failed } else { Self::Clean }
    }
}

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Diff(args) => diff::run(*args),
        Command::Fuzz(args) => fuzz::run(*args),
        Command::Interop(args) => interop::run(*args),
        Command::Explain(args) => explain::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::Listen(args) => listen::run(args),
        Command::Check(args) => check::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Peers => peers::run(),
        Command::Profiles(args) => profiles::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Keys(args) => keys::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sigdiff", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Clean)
        }
    };
    ExitCode::from(match outcome {
        Ok(Outcome::Clean) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Incomplete) => 3,
        Err(error) => {
            _ = writeln!(anstream::stderr(), "{} {error}", paint(BAD, "error:"));
            match error {
                Error::Peer { .. } => 3,
                Error::Interrupted => 130,
                Error::Usage(_) | Error::File { .. } => 2,
            }
        }
    })
}

/// A reader that has gone, as after `| head`, is no error: the exit status still counts.
fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::stdout();
    unless_closed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

fn unless_closed(outcome: io::Result<()>) -> Result<(), Error> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::file("standard output".as_ref(), error))
        }
        _ => Ok(()),
    }
}

fn print_lines(lines: &[String]) -> Result<(), Error> {
    print(&(lines.join("\n") + "\n"))
}

fn by_name<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|value| value.name()))
        .try_map(|name| T::named(&name))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero() && duration.as_secs() < 1 << 32)
        .ok_or("expected a number of seconds above zero")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(
                help.contains(&format!("sigdiff {}", command.get_name())),
                "{}",
                command.get_name()
            );
        }
    }
}
