//! Servers on loopback that end with their handle.

use std::io::{BufRead as _, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const START: Duration = Duration::from_secs(60);

pub struct Server(Child);

impl Server {
    /// `sigdiff listen`, and its port.
    pub fn listen(sigdiff: &Path) -> Result<(Self, u16)> {
        let mut command = Command::new(sigdiff);
        let mut server =
            Self(command.args(["listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn()?);
        let mut line = String::new();
        BufReader::new(server.0.stdout.take().context("no output")?).read_line(&mut line)?;
        let port = line.trim().rsplit(':').next().unwrap_or_default().parse();
        Ok((server, port.context("`sigdiff listen` did not start")?))
    }

    /// Returns once it takes connections on `ports`.
    pub fn start(command: &mut Command, ports: &[u16]) -> Result<Self> {
        let child = command.stdin(Stdio::null()).spawn();
        let mut server = Self(child.with_context(|| format!("cannot start {command:?}"))?);
        let started = Instant::now();
        loop {
            std::thread::sleep(Duration::from_millis(100));
            ensure!(server.0.try_wait()?.is_none(), "{command:?} ended at once");
            if ports.iter().all(|&port| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()) {
                return Ok(server);
            }
            ensure!(started.elapsed() < START, "{command:?} does not listen");
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn free_ports() -> Result<[u16; 2]> {
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (one, other) = (bind()?, bind()?);
    Ok([one.local_addr()?.port(), other.local_addr()?.port()])
}
