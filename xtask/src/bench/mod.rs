//! `cargo xtask bench`: the core's speed beside its peers, and the guard that keeps it.

mod callgrind;
mod guard;
mod ratios;

use std::path::PathBuf;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// URLs for `url-real`, one to a line [default: generated ones]
    #[arg(long, value_name = "FILE", conflicts_with = "guard")]
    urls: Option<PathBuf>,
    /// Also write the nanoseconds an item as JSON
    #[arg(long, value_name = "FILE", conflicts_with = "guard")]
    json: Option<PathBuf>,
    /// Count instructions under valgrind instead, and fail on a slowdown
    #[arg(long)]
    guard: bool,
    /// Rewrite the committed counts
    #[arg(long, requires = "guard")]
    accept: bool,
    /// Compare with a build of this commit [default: the committed counts, or under another
    /// compiler the commit that last changed them]
    #[arg(long, value_name = "COMMIT", requires = "guard", conflicts_with = "accept")]
    base: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    if args.guard {
        guard::run(args.accept, args.base)
    } else {
        ratios::run(args.urls.as_deref(), args.json.as_deref())
    }
}
