//! Counts the instructions of the `counted` program in `benches/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::cmd;

use crate::repo;

/// Instructions an item, by name.
pub type Counts = BTreeMap<String, f64>;

#[derive(Default)]
pub struct Measurement {
    pub workloads: Counts,
    /// The worst cases at one size.
    pub small: Counts,
    /// The same at ten times that size.
    pub large: Counts,
}

/// Measures the working tree.
pub fn measure_tree() -> Result<Measurement> {
    measure(repo::root(), &repo::target())
}

/// Measures a commit, built by the present compiler.
pub fn measure_commit(commit: &str) -> Result<Measurement> {
    let (shell, folder) = (repo::shell()?, repo::target().join("bench-base"));
    let (archive, source) = (folder.join("source.tar"), folder.join("source"));
    shell.remove_path(&source)?;
    shell.create_dir(&source)?;
    cmd!(shell, "git archive --output {archive} --end-of-options {commit}").quiet().run()?;
    // With the commit's own file times, cargo could take an earlier base's build for fresh.
    cmd!(shell, "tar -x -m -f {archive} -C {source}").quiet().run()?;
    measure(&source, &folder.join("target"))
}

fn measure(source: &Path, target: &Path) -> Result<Measurement> {
    let (shell, dumps) = (repo::shell()?, tempfile::tempdir()?);
    shell.change_dir(source);
    cmd!(shell, "valgrind --version").read().context("the guard needs valgrind")?;
    cmd!(
        shell,
        "cargo build --release --package sigdiff-benches --bin counted --target-dir {target}"
    )
    .run()?;
    let (program, dump) = (target.join("release/counted"), dumps.path().join("dump"));
    let options = ["--toggle-collect=counted::measured", "--dump-after=counted::measured"];
    let parts = cmd!(
        shell,
        "valgrind --quiet --tool=callgrind --callgrind-out-file={dump} {options...} {program}"
    )
    .read()?;

    let mut measurement = Measurement::default();
    for (number, part) in (1..).zip(parts.lines()) {
        let (counts, name, items) = match part.split(' ').collect::<Vec<_>>()[..] {
            ["workload", name, items] => (&mut measurement.workloads, name, items),
            ["small", name, items] => (&mut measurement.small, name, items),
            ["large", name, items] => (&mut measurement.large, name, items),
            _ => bail!("`counted` printed {part:?}"),
        };
        let total = total(&dump.with_extension(number.to_string()));
        let each = total.with_context(|| format!("callgrind did not count {name}"))?
            / items.parse::<f64>()?;
        counts.insert(name.into(), (each * 10.0).round() / 10.0);
    }
    Ok(measurement)
}

fn total(dump: &Path) -> Option<f64> {
    let dump = fs::read_to_string(dump).ok()?;
    let total = dump.lines().find_map(|line| line.strip_prefix("totals: "))?;
    total.parse().ok().filter(|&total| total > 0.0)
}
