//! `cargo xtask services`: two real services are tested with only `--like` and a key, directly and
//! behind nginx. Healthy, each must pass every check; with one planted fault, it must be caught.

mod table;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;
use table::{FAULTS, SECRETS, SERVICES, Service};
use xshell::{Shell, cmd};

use crate::hops::debian;
use crate::hops::server::{Server, free_ports};
use crate::repo;

/// What the checks of one route may take.
const REQUESTS_OF_A_ROUTE: usize = 150;
const ROUTES: usize = 2;
const WAYS: [Way; 2] = [Way::Direct, Way::Nginx];

#[derive(clap::Args)]
pub struct Args {
    /// The services to run [default: all]
    #[arg(value_parser = Vec::from_iter(SERVICES.iter().map(|service| service.name)))]
    names: Vec<String>,
    /// Plant only this fault. Repeats
    #[arg(long, value_parser = Vec::from_iter(FAULTS.iter().map(|(name, _)| *name)))]
    fault: Vec<String>,
    /// Generated cases for each run [default: as many as `sigdiff diff` takes]
    #[arg(long)]
    cases: Option<u64>,
    /// Send little more than the checks, plant each fault in one service, and put one behind nginx
    #[arg(long)]
    quick: bool,
    /// The command to test with [default: a release build of this tree]
    #[arg(long, value_name = "FILE")]
    sigdiff: Option<PathBuf>,
}

/// One service's files and ports.
struct Bench<'a> {
    shell: &'a Shell,
    sigdiff: &'a Path,
    args: &'a Args,
    service: &'a Service,
    /// It keeps the keys, baselines and each run's report.
    folder: PathBuf,
    port: u16,
    nginx_port: u16,
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Direct,
    Nginx,
}

pub fn run(args: &Args) -> Result<()> {
    let shell = &repo::shell()?;
    let sigdiff = &repo::sigdiff(shell, args.sigdiff.as_deref())?;
    cmd!(shell, "sh workbench/adapters/install.sh --hops").quiet().run()?;
    let root = repo::target().join("hops/root");
    debian::unpack(shell, "nginx", &root)?;
    let mut misses = Vec::new();
    for (position, service) in SERVICES.iter().enumerate() {
        if args.names.is_empty() || args.names.iter().any(|name| name == service.name) {
            let folder = repo::target().join("services").join(service.name);
            shell.remove_path(&folder)?;
            let (folder, [port, nginx_port]) = (shell.create_dir(folder)?, free_ports()?);
            let bench = Bench { shell, sigdiff, args, service, folder, port, nginx_port };
            bench.make_keys()?;
            let _nginx = bench.start_nginx(&root)?;
            let is_wanted = |&(at, (name, _)): &(usize, &(&str, _))| {
                let is_its_turn = !args.quick || at % SERVICES.len() == position;
                is_its_turn && (args.fault.is_empty() || args.fault.iter().any(|it| it == name))
            };
            let ways = if args.quick { &WAYS[position..=position] } else { &WAYS };
            bench.healthy(ways)?;
            for (_, &(fault, check)) in FAULTS.iter().enumerate().filter(is_wanted) {
                misses.extend(bench.faulty(fault, check, ways)?);
            }
        }
    }
    ensure!(misses.is_empty(), "see target/services\n{}", misses.join("\n"));
    Ok(())
}

impl Bench<'_> {
    fn healthy(&self, ways: &[Way]) -> Result<()> {
        let _server = self.start("")?;
        for &way in ways {
            let (_, whole) = self.diff(way, "accept", &["--accept"])?;
            let (status, _) = self.diff(way, "healthy", &["--fail-on=change"])?;

            let at = format!("{}, {way:?}", self.service.name);
            ensure!(checks(&whole, "failed").is_empty(), "{at}: a healthy service fails a check");
            ensure!(status == 0, "{at}: red straight after --accept");
            if !self.args.quick {
                let (_, bounded) = self.diff(way, "bounded", &[&budget()])?;
                ensure!(
                    bounded["checks"] == whole["checks"],
                    "{at}: the checks need more than {}",
                    budget()
                );
            }
        }
        Ok(())
    }

    /// The runs that did not catch it.
    fn faulty(&self, fault: &str, check: &str, ways: &[Way]) -> Result<Vec<String>> {
        let (_server, mut misses) = (self.start(fault)?, Vec::new());
        for &way in ways {
            let (status, results) = self.diff(way, fault, &[])?;
            let (name, is_named) = (self.service.name, checks(&results, "failed").contains(&check));
            if status != 1 || !is_named {
                misses.push(format!("{name}, {way:?}, {fault}: exit {status}, named: {is_named}"));
            }
        }
        Ok(misses)
    }

    /// The exit status and the results.
    fn diff(&self, way: Way, name: &str, flags: &[&str]) -> Result<(i32, Value)> {
        let Self { shell, sigdiff, service, folder, port, nginx_port, .. } = self;
        let place = match way {
            Way::Direct => format!("http://127.0.0.1:{port}"),
            Way::Nginx => format!(
                "https://shop.example:{nginx_port} --resolve shop.example:{nginx_port}:127.0.0.1 \
                 --ca-file server.pem --cert client.pem --cert-key client-key.pem"
            ),
        };
        let (place, like) = (place.split(' '), files().join(service.like));
        let (baseline, json) = (format!("{way:?}.baseline"), format!("{way:?}-{name}.json"));
        let cases = self.args.cases.or(self.args.quick.then_some(10));
        let (started, _there) = (Instant::now(), shell.push_dir(folder));
        let command =
            cmd!(shell, "{sigdiff} diff --like {like} --signing-key key.pem --endpoint {place...}")
                .args(["--baseline", &baseline, "--json", &json])
                .args(cases.map(|cases| format!("--cases={cases}")))
                .args((self.args.quick && name != "accept").then(budget))
                .args(flags);
        let output = command.ignore_status().output()?;
        let report = String::from_utf8([output.stderr, output.stdout].concat())?;
        shell.write_file(json.replace(".json", ".txt"), &report)?;
        let status = output.status.code().unwrap_or(-1);
        ensure!(
            status == 0 || status == 1,
            "{}, {way:?}, {name}: exit {status}\n{report}",
            service.name
        );
        let results = shell.read_file(json)?;
        let written = [&*report, &results, &shell.read_file(baseline)?].concat();
        let leak = SECRETS.iter().find(|secret| written.contains(*secret));
        ensure!(
            leak.is_none(),
            "{}, {way:?}, {name}: {leak:?} of --like was written out",
            service.name
        );
        let results = serde_json::from_str(&results)?;
        let (failed, seconds) =
            (checks(&results, "failed").join(" "), started.elapsed().as_secs_f64());
        println!(
            "{:8} {:7} {name:20} exit {status} in {seconds:4.1} s  {failed}",
            service.name,
            format!("{way:?}")
        );
        Ok((status, results))
    }

    /// With the commands that an operator would use.
    fn make_keys(&self) -> Result<()> {
        let (shell, kind) = (self.shell, self.service.key.split(' '));
        let _there = shell.push_dir(&self.folder);
        cmd!(shell, "openssl genpkey {kind...} -out key.pem").quiet().run()?;
        cmd!(shell, "openssl pkey -in key.pem -pubout -out public.pem").quiet().run()?;
        for (name, subject) in [("server", "/CN=shop.example"), ("client", "/CN=partner")] {
            cmd!(shell, "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj {subject} -keyout {name}-key.pem -out {name}.pem")
                .quiet()
                .ignore_stderr()
                .run()?;
        }
        Ok(())
    }

    fn start(&self, fault: &str) -> Result<Server> {
        let sdks = repo::root().join(".sdks");
        let mut command = match self.service.program.ends_with(".py") {
            true => Command::new(sdks.join("python/bin/python")),
            false => Command::new("node"),
        };
        command.arg(files().join(self.service.program)).arg(self.port.to_string());
        command.arg(self.folder.join("public.pem"));
        command.env("FAULT", fault).env("PYTHONPATH", sdks.join("hops/python"));
        Server::start(&mut command, &[self.port])
    }

    fn start_nginx(&self, root: &Path) -> Result<Server> {
        let config = self.shell.read_file(files().join("nginx.conf"))?;
        let config = config.replace("{folder}", &self.folder.display().to_string());
        let config = config.replace("{front}", &self.nginx_port.to_string());
        let path = self.folder.join("nginx.conf");
        self.shell.write_file(&path, config.replace("{service}", &self.port.to_string()))?;
        let mut command = Command::new(root.join("usr/sbin/nginx"));
        command.args(["-e", "stderr", "-p"]).arg(&self.folder).arg("-c").arg(path);
        command.env("LD_LIBRARY_PATH", std::env::join_paths(debian::library_folders(root))?);
        Server::start(&mut command, &[self.nginx_port])
    }
}

/// For the checks of all routes.
fn budget() -> String {
    format!("--max-requests={}", ROUTES * REQUESTS_OF_A_ROUTE)
}

fn files() -> PathBuf {
    repo::root().join("workbench/adapters/hops/services")
}

fn checks<'a>(results: &'a Value, result: &str) -> Vec<&'a str> {
    let with_it = list(&results["checks"]).filter(|check| check["result"] == result);
    with_it.filter_map(|check| check["id"].as_str()).collect()
}

fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
