//! `cargo xtask hops`

pub mod debian;
mod page;
pub mod server;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Deserialize;
use server::Server;
use table::{HOPS, Hop, Source};
use xshell::{Shell, cmd};

use crate::repo;

#[derive(clap::Args)]
pub struct Args {
    /// The hops to run [default: all]
    #[arg(value_parser = Vec::from_iter(HOPS.iter().map(|hop| hop.name)))]
    names: Vec<String>,
    /// Rewrite their tables in docs/servers.md, where a stale one fails the chore
    #[arg(long)]
    accept: bool,
    /// Instead, accept each setup once, and demand this many green runs after it
    #[arg(long, value_name = "RUNS", conflicts_with = "accept")]
    steady: Option<u32>,
    /// Generated cases for each of those runs
    #[arg(long, requires = "steady")]
    cases: Option<u64>,
    /// The command to test with [default: a release build of this tree]
    #[arg(long, value_name = "FILE")]
    sigdiff: Option<PathBuf>,
}

/// What one hop does, as usually set up and set up safely.
struct Measured {
    hop: &'static Hop,
    version: String,
    usual: Vec<Behaviour>,
    safe: Vec<Behaviour>,
}

#[derive(Deserialize)]
struct Results {
    behaviours: Vec<Behaviour>,
}

#[derive(Deserialize)]
struct Behaviour {
    title: String,
    readings: Vec<String>,
    ordinary: Ordinary,
    mend: Option<String>,
    #[serde(default)]
    harmful: bool,
}

#[derive(Deserialize)]
struct Ordinary {
    failed: u64,
    of: u64,
}

struct Bench<'a> {
    args: &'a Args,
    shell: Shell,
    sigdiff: PathBuf,
    /// It keeps the unpacked packages, and each run's report and results.
    folder: PathBuf,
    listen: u16,
}

pub fn run(args: &Args) -> Result<()> {
    let shell = repo::shell()?;
    let sigdiff = repo::sigdiff(&shell, args.sigdiff.as_deref())?;
    let (_verifier, listen) = Server::listen(&sigdiff)?;
    let folder = shell.create_dir(repo::target().join("hops"))?;
    let bench = Bench { args, shell, sigdiff, folder, listen };
    ensure!(bench.diff("listen", listen, "/")?.is_empty(), "`listen` alone has a finding");

    let is_wanted =
        |hop: &&Hop| args.names.is_empty() || args.names.iter().any(|it| it == hop.name);
    let all = HOPS.iter().filter(is_wanted).map(|hop| bench.measure(hop));
    let all = all.collect::<Result<Vec<_>>>()?;
    if args.steady.is_some() {
        return Ok(());
    }
    let faults = Vec::from_iter(all.iter().flat_map(Measured::faults));
    ensure!(faults.is_empty(), "see {}\n{}", bench.folder.display(), faults.join("\n"));
    all.iter().try_for_each(|measured| page::sync(measured, args.accept))
}

impl Bench<'_> {
    fn measure(&self, hop: &'static Hop) -> Result<Measured> {
        let Self { shell, sigdiff, .. } = self;
        let (scratch, root) = (tempfile::tempdir()?, self.folder.join("root"));
        let (files, sdks) =
            (repo::root().join("workbench/adapters/hops"), repo::root().join(".sdks"));
        let version = self.install(hop, &root, scratch.path())?;
        let [config, keys] = ["config", "keys.json"].map(|name| scratch.path().join(name));
        let ports @ [usual, safe] = server::free_ports()?;
        let paths = [
            ("{root}", &*root),
            ("{folder}", scratch.path()),
            ("{config}", &config),
            ("{keys}", &keys),
            ("{python}", &sdks.join("python/bin/python")),
        ]
        .map(|(name, path)| (name, path.display().to_string()));
        let numbers = [("{usual}", usual), ("{safe}", safe), ("{listen}", self.listen)]
            .map(|(name, port)| (name, port.to_string()));
        let fill = |text: &str| {
            let values = paths.iter().chain(&numbers);
            values.fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
        };
        shell.write_file(&keys, cmd!(shell, "{sigdiff} keys").read()?)?;
        if let Some(name) = hop.config {
            shell.write_file(&config, fill(&shell.read_file(files.join(name))?))?;
        }
        let words = Vec::from_iter(hop.command.split(' ').map(fill));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&files);
        command.env("LD_LIBRARY_PATH", std::env::join_paths(debian::library_folders(&root))?);
        command.env("PYTHONPATH", sdks.join("hops/python"));
        // Caddy saves its state there.
        command.envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, scratch.path())));
        let _server = Server::start(&mut command, &ports)?;
        let usual = self.diff(hop.name, usual, hop.endpoint)?;
        let safe = self.diff(&format!("{}-safe", hop.name), safe, hop.endpoint)?;
        Ok(Measured { hop, version, usual, safe })
    }

    /// Returns the version, where no lock file has it.
    fn install(&self, hop: &Hop, root: &Path, scratch: &Path) -> Result<String> {
        let shell = &self.shell;
        match hop.source {
            Source::Debian(package) => debian::unpack(shell, package, root),
            Source::Adapters(flags) => {
                cmd!(shell, "sh workbench/adapters/install.sh {flags...}").quiet().run()?;
                Ok(String::new())
            }
            Source::Go => {
                let build =
                    cmd!(shell, "go build -o {scratch}/server workbench/adapters/hops/server.go");
                build.env("CGO_ENABLED", "0").quiet().run()?;
                Ok(cmd!(shell, "go env GOVERSION").read()?.replace("go", ""))
            }
        }
    }

    fn diff(&self, name: &str, port: u16, endpoint: &str) -> Result<Vec<Behaviour>> {
        let Self { shell, sigdiff, folder, .. } = self;
        let (json, started) = (folder.join(format!("{name}.json")), Instant::now());
        let endpoint = format!("http://127.0.0.1:{port}{endpoint}");
        let diff = |flags: &[&str]| {
            let (words, cases) =
                (endpoint.split(' '), self.args.cases.map(|it| format!("--cases={it}")));
            let command = cmd!(
                shell,
                "{sigdiff} diff --name {name} --json {json} --endpoint {words...} {cases...}"
            );
            let output = command.args(flags).ignore_status().output()?;
            let status = output.status.code();
            ensure!(matches!(status, Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
            shell.write_file(json.with_extension("txt"), output.stdout)?;
            Ok(status == Some(0))
        };
        if let Some(runs) = self.args.steady {
            let path = json.with_extension("baseline");
            shell.remove_path(&path)?;
            let baseline = format!("--baseline={}", path.display());
            diff(&[&baseline, "--accept"])?;
            for run in 1..=runs {
                let report = json.with_extension("txt");
                ensure!(
                    diff(&[&baseline])?,
                    "run {run} after --accept is red: {}",
                    report.display()
                );
            }
        } else {
            diff(&[])?;
        }
        let Results { behaviours } = serde_json::from_str(&shell.read_file(json)?)?;
        println!("{name}, in {:.1} s", started.elapsed().as_secs_f64());
        for Behaviour { title, ordinary, .. } in &behaviours {
            println!("  {:4} of {:4}  {title}", ordinary.failed, ordinary.of);
        }
        Ok(behaviours)
    }
}

impl Measured {
    fn faults(&self) -> Vec<String> {
        let (name, mut faults) = (self.hop.name, Vec::new());
        for reading in self.hop.readings {
            let has_it = |behaviour: &&Behaviour| behaviour.readings.iter().any(|it| it == reading);
            let found = Vec::from_iter(self.usual.iter().filter(has_it));
            if !matches!(found[..], [Behaviour { mend: Some(_), .. }]) {
                faults.push(format!("{name}: `{reading}` is not one behaviour with a mend"));
            }
            if self.safe.iter().any(|behaviour| has_it(&behaviour)) {
                faults.push(format!("{name}: the safe setup has `{reading}` too"));
            }
        }
        // Behind a framework stands a library, with faults of its own.
        let is_proxy = !matches!(self.hop.source, Source::Adapters(_));
        let harm = self.safe.iter().filter(|it| is_proxy && (it.ordinary.failed > 0 || it.harmful));
        faults.extend(harm.map(|it| format!("{name}: the safe setup is not: {}", it.title)));
        faults
    }
}
