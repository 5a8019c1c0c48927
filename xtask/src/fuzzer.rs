//! Building the fuzz targets, and starting them with the same limits everywhere.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::repo;

/// The only target that links C++, through `ada-url`. The others are safe Rust.
const NATIVE: &str = "url_peers";

pub struct Fuzzer {
    pub name: String,
    binary: PathBuf,
    /// An input that takes longer is a hang.
    most_seconds: u32,
}

pub fn target_names() -> Vec<String> {
    let sources = repo::files_in(&repo::root().join("fuzz/fuzz_targets"));
    sources.iter().filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Needs a nightly toolchain, and is `Optimized` without one.
    Sanitized,
    Optimized,
    Unoptimized,
}

/// Builds the targets named, or all of them.
pub fn build(names: &[String], build: Build) -> Result<Vec<Fuzzer>> {
    let known = target_names();
    for name in names {
        ensure!(
            known.contains(name),
            "no fuzz target is named `{name}`; there are: {}",
            known.join(", ")
        );
    }
    let shell = repo::shell()?;
    let is_present = |command: xshell::Cmd<'_>| {
        command
            .env("RUSTUP_AUTO_INSTALL", "0")
            .quiet()
            .ignore_stdout()
            .ignore_stderr()
            .run()
            .is_ok()
    };
    ensure!(
        is_present(cmd!(shell, "cargo fuzz --version")),
        "cargo-fuzz is missing; install it with `cargo install cargo-fuzz --locked`"
    );
    let can_sanitize =
        build == Build::Sanitized && is_present(cmd!(shell, "rustup run nightly rustc --version"));
    let host = cmd!(shell, "rustc --print host-tuple").read()?;

    let profile = if build == Build::Unoptimized { "debug" } else { "release" };
    let dev = (build == Build::Unoptimized).then_some("--dev");
    shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");

    let build_one = |name: &String| {
        let sanitized = can_sanitize && name == NATIVE;
        let (program, prefix, sanitizer) = if sanitized {
            ("rustup", &["run", "nightly", "cargo"][..], "address")
        } else {
            ("cargo", &[][..], "none")
        };
        // Tracing comparisons halves the rate, and the dictionaries hold what it would learn.
        let folder = repo::target().join(format!("fuzz-build-{sanitizer}"));
        cmd!(shell, "{program} {prefix...} fuzz build {dev...} --sanitizer {sanitizer} --no-trace-compares --codegen-units 8 --target {host} --target-dir {folder} {name}").env("CARGO_TERM_QUIET", "true").run()?;
        let binary = folder.join(&host).join(profile).join(name);
        // Unoptimized, the first input of a peers target takes seconds: it explains the baseline's witnesses.
        let most_seconds = if build == Build::Unoptimized { 100 } else { 10 };
        Ok(Fuzzer { name: name.clone(), binary, most_seconds })
    };
    if names.is_empty() { &known } else { names }.iter().map(build_one).collect()
}

impl Fuzzer {
    /// A hang or running out of memory is a failure like any other. Its input goes to `artifacts`.
    pub fn command(&self, artifacts: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .arg(format!("-timeout={}", self.most_seconds))
            .arg("-rss_limit_mb=2048")
            .arg(format!("-artifact_prefix={}/", artifacts.display()))
            .env("RUST_BACKTRACE", "0");
        command
    }

    pub fn dictionary(&self) -> Option<PathBuf> {
        let subject = match self.name.split('_').next()? {
            "message" => "base",
            subject => subject,
        };
        Some(repo::root().join(format!("fuzz/dictionaries/{subject}.dict")))
            .filter(|path| path.exists())
    }

    /// Room for several of the core's blocks, or for a message. Longer inputs are left to the generators.
    pub fn longest_input(&self) -> usize {
        if self.name.starts_with("url") || self.name.starts_with("token") { 200 } else { 2048 }
    }

    /// Whether its inputs are literal text. The generator target's bytes lose their meaning when
    /// the generators change, so they are never stored.
    pub fn is_literal(&self) -> bool {
        self.name != "generated"
    }
}

/// Runs libFuzzer to its end, and returns whether it succeeded and what it printed.
pub fn finish(command: &mut Command) -> Result<(bool, String)> {
    let output = command.output().with_context(|| format!("{command:?} did not start"))?;
    Ok((output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned()))
}
