//! `cargo xtask coverage`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::repo;

const FLOOR_PERCENT: f64 = 95.0;

#[derive(clap::Args)]
pub struct Args {
    /// The corpora to replay
    #[arg(default_value = "corpora", value_name = "DIR")]
    corpora: Vec<PathBuf>,
    /// The folder of `llvm-profdata` and `llvm-cov` [default: rustup's, else the PATH]
    #[arg(long, value_name = "DIR")]
    llvm_path: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let shell = repo::shell()?;
    let in_sysroot =
        PathBuf::from(cmd!(shell, "rustc --print target-libdir").read()?).with_file_name("bin");
    let tools = args
        .llvm_path
        .clone()
        .or(in_sysroot.join("llvm-cov").exists().then_some(in_sysroot))
        .unwrap_or_default();
    let (profdata, cov) = (tools.join("llvm-profdata"), tools.join("llvm-cov"));
    let advice = "this needs LLVM tools of rustc's own version: run `rustup component add llvm-tools`, or pass --llvm-path";
    cmd!(shell, "{cov} --version").quiet().ignore_stdout().run().context(advice)?;

    let folder = repo::target().join("coverage");
    let work = tempfile::tempdir()?;
    let (binary, raw, merged) = (
        folder.join("debug/sigdiff"),
        work.path().join("replay.profraw"),
        work.path().join("replay.profdata"),
    );
    let build = cmd!(
        shell,
        "cargo build --quiet --package sigdiff --no-default-features --features cli --target-dir {folder}"
    );
    // Built in several units, the records of functions that nothing calls can be lost at link time,
    // and their lines would not count as missed.
    build
        .env("RUSTFLAGS", "-Cinstrument-coverage -Ccodegen-units=1")
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .env("LLVM_PROFILE_FILE", work.path().join("build-%p.profraw"))
        .run()?;
    let corpora = &args.corpora;
    cmd!(shell, "{binary} replay {corpora...}").env("LLVM_PROFILE_FILE", &raw).run()?;
    cmd!(shell, "{profdata} merge -sparse {raw} -o {merged}").quiet().run().context(advice)?;
    let sources = repo::root().join("core/src");
    let lcov =
        cmd!(shell, "{cov} export --format=lcov --instr-profile {merged} {binary} {sources}")
            .read()?;

    let mut table = repo::table(&["File", "Covered", "Lines", "Missed"]);
    let (mut all_covered, mut all_lines) = (0, 0);
    for record in lcov.split("end_of_record") {
        let Some(file) =
            record.lines().find_map(|line| line.strip_prefix("SF:")?.rsplit_once("core/src/"))
        else {
            continue;
        };
        let lines: Vec<_> =
            record.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(',')).collect();
        let missed: Vec<u32> = lines
            .iter()
            .filter(|(_, count)| *count == "0")
            .filter_map(|(number, _)| number.parse().ok())
            .collect();
        let run = |run: &[u32]| {
            if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
        };
        let runs: Vec<_> = missed.chunk_by(|a, b| a + 1 == *b).map(run).collect();
        table.add_row([
            file.1.to_owned(),
            (lines.len() - missed.len()).to_string(),
            lines.len().to_string(),
            runs.join(" "),
        ]);
        all_covered += lines.len() - missed.len();
        all_lines += lines.len();
    }
    let percent = 100.0 * all_covered as f64 / all_lines as f64;
    println!("{table}\n{all_covered} of the core's {all_lines} lines are covered: {percent:.1}%");
    ensure!(percent >= FLOOR_PERCENT, "that is below {FLOOR_PERCENT}%");
    Ok(())
}
