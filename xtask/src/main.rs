//! Chores for this repository: `cargo xtask --help`.

mod repo;

fn main() {}
