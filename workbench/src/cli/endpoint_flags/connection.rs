//! How a server is reached, and the guard on its address.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use crate::cli::peer_flags::PeerFlags;
use crate::http::client::{self, Client, Identity, Tls};
use crate::input::paths;
use crate::support::error::Error;

/// For a server that is not on this machine: requests a second, and generated cases.
const REMOTE_RATE: f64 = 10.0;
const REMOTE_CASES: u64 = 300;

#[derive(clap::Args)]
pub(super) struct ConnectionFlags {
    /// Connect to ADDRESS for this host and port, as curl does. Repeats
    #[arg(long, value_name = "HOST:PORT:ADDRESS", value_parser = resolution, requires = "endpoint")]
    resolve: Vec<Resolution>,
    /// Trust the authorities or the self-signed certificate in this PEM file, and not the system's
    #[arg(long, value_name = "FILE", requires = "endpoint")]
    ca_file: Option<PathBuf>,
    /// A client certificate, as PEM
    #[arg(long, value_name = "FILE", requires = "endpoint")]
    cert: Option<PathBuf>,
    /// Its private key [default: in the file of --cert]
    #[arg(long, value_name = "FILE", requires = "cert")]
    cert_key: Option<PathBuf>,
    /// Allow an address that is not loopback. It gets 10 requests a second and 300 generated cases
    #[arg(long, requires = "endpoint")]
    allow_remote: bool,
    /// The most requests a second [default: no limit on loopback]
    #[arg(long, value_name = "N", value_parser = rate, requires = "endpoint")]
    rate: Option<f64>,
}

pub(super) struct Connection {
    /// It has not connected yet.
    pub client: Client,
    /// The least time between two requests.
    pub interval: Duration,
    /// The default number of generated cases, where it is not the usual one.
    pub cases: Option<u64>,
}

#[derive(Clone)]
struct Resolution {
    text: String,
    host: String,
    port: u16,
    addresses: Vec<IpAddr>,
}

/// How hard a server may be tried, unless flags say otherwise.
#[derive(Debug, Default, PartialEq)]
struct Load {
    rate: Option<f64>,
    cases: Option<u64>,
}

impl ConnectionFlags {
    pub fn files(&self) -> Vec<PathBuf> {
        [&self.ca_file, &self.cert, &self.cert_key].into_iter().flatten().cloned().collect()
    }

    /// The host is looked up once, so the addresses that pass the guard are those that are used.
    pub fn open(&self, name: &str, url: &Url, peers: &PeerFlags) -> Result<Connection, Error> {
        let (tls, addresses) = (self.tls(url)?, self.addresses(name, url)?);
        let Load { rate, cases } = load_for(&addresses, self.allow_remote)?;
        let interval = self.rate.or(rate).map(|rate| Duration::from_secs_f64(rate.recip()));
        let client = Client::new(addresses, tls, peers.timeout, peers.max_line);
        Ok(Connection { client, interval: interval.unwrap_or_default(), cases })
    }

    /// `--allow-remote` is left for whoever runs a report's command to say.
    pub fn arguments(&self) -> Vec<String> {
        let files =
            [("--ca-file", &self.ca_file), ("--cert", &self.cert), ("--cert-key", &self.cert_key)];
        let files = files
            .into_iter()
            .filter_map(|(flag, path)| Some([flag.into(), path.as_ref()?.display().to_string()]));
        let resolutions = self.resolve.iter().map(|it| ["--resolve".into(), it.text.clone()]);
        files.chain(resolutions).flatten().collect()
    }

    fn addresses(&self, name: &str, url: &Url) -> Result<Vec<SocketAddr>, Error> {
        if self.resolve.is_empty() {
            return url.socket_addrs(|| None).map_err(|error| Error::Peer {
                name: name.into(),
                cause: format!("its host has no address: {error}. --resolve gives it one"),
                stderr: String::new(),
            });
        }
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        let named = |host: &str| {
            self.resolve.iter().rfind(|it| it.port == port && it.host.eq_ignore_ascii_case(host))
        };
        // curl would ask DNS, and a typing error would send the run to the real server.
        let found = named(host).or_else(|| named("*")).ok_or_else(|| {
            Error::Usage(format!("no --resolve is for the endpoint's {host}:{port}"))
        })?;
        Ok(found.addresses.iter().map(|&address| (address, port).into()).collect())
    }

    fn tls(&self, url: &Url) -> Result<Option<Tls>, Error> {
        if url.scheme() == "http" {
            return match self.files().is_empty() {
                true => Ok(None),
                false => Err(Error::Usage("--ca-file and --cert need an https:// endpoint".into())),
            };
        }
        let trusted = self.ca_file.as_ref().map(|path| read(path, client::certificates));
        let identity = self.cert.as_ref().map(|path| -> Result<Identity, Error> {
            let key_file = self.cert_key.as_ref().unwrap_or(path);
            Ok((read(path, client::certificates)?, read(key_file, client::private_key)?))
        });
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        Tls::new(host, trusted.transpose()?, identity.transpose()?).map(Some).map_err(Error::Usage)
    }
}

fn read<T>(
    path: &std::path::Path,
    parse: fn(&[u8]) -> Result<T, &'static str>,
) -> Result<T, Error> {
    parse(&paths::read(path)?).map_err(|why| Error::file(path, why))
}

fn load_for(addresses: &[SocketAddr], allows_remote: bool) -> Result<Load, Error> {
    match addresses.iter().find(|address| !address.ip().to_canonical().is_loopback()) {
        None => Ok(Load::default()),
        Some(_) if allows_remote => Ok(Load { rate: Some(REMOTE_RATE), cases: Some(REMOTE_CASES) }),
        Some(address) => Err(Error::Usage(format!(
            "{} is not a loopback address, and validly signed requests reach the application. If \
             this is a test deployment of yours, add --allow-remote",
            address.ip()
        ))),
    }
}

fn resolution(text: &str) -> Result<Resolution, &'static str> {
    let parse = || {
        let (host, rest) = text.split_once(':')?;
        let (port, addresses) = rest.split_once(':')?;
        let addresses = addresses.split(',').map(|it| it.trim_matches(['[', ']']).parse().ok());
        let (port, addresses) = (port.parse().ok()?, addresses.collect::<Option<_>>()?);
        Some(Resolution { text: text.into(), host: host.into(), port, addresses })
    };
    parse().ok_or("expected HOST:PORT:ADDRESS, such as shop.example:443:127.0.0.1")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| *rate >= 0.1).ok_or("expected a number, 0.1 or more")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These addresses are only classified: no socket is made.
    #[test]
    fn any_address_beyond_loopback_needs_leave_and_gets_a_light_load() {
        let load = |addresses: &str, allows_remote| {
            let addresses = Vec::from_iter(addresses.split(' ').map(|it| it.parse().unwrap()));
            load_for(&addresses, allows_remote).map_err(|error| error.to_string())
        };
        for own in ["127.0.0.1:1 [::1]:1", "127.8.8.8:1", "[::ffff:127.0.0.1]:1"] {
            assert_eq!(load(own, false), Ok(Load::default()));
            assert_eq!(load(own, true), Ok(Load::default()));
        }
        for other in
            ["192.0.2.1:1", "127.0.0.1:1 [2001:db8::1]:1", "[::ffff:192.0.2.1]:1", "0.0.0.0:1"]
        {
            assert!(load(other, false).unwrap_err().contains("--allow-remote"), "{other}");
            assert_eq!(load(other, true), Ok(Load { rate: Some(10.0), cases: Some(300) }));
        }
    }

    #[test]
    fn the_guard_is_given_the_resolved_address_and_not_the_name() {
        let addresses = |url: &str, text| {
            let flags = ConnectionFlags {
                resolve: vec![resolution(text).unwrap()],
                ca_file: None,
                cert: None,
                cert_key: None,
                allow_remote: false,
                rate: None,
            };
            let found = flags.addresses("", &url.parse().unwrap()).ok()?;
            Some(Vec::from_iter(found.iter().map(SocketAddr::to_string)).join(" "))
        };
        let remote = addresses("http://localhost", "LOCALHOST:80:192.0.2.1");
        assert_eq!(remote.as_deref(), Some("192.0.2.1:80"));
        let own = addresses("https://shop.example", "*:443:127.0.0.1,[::1]");
        assert_eq!(own.as_deref(), Some("127.0.0.1:443 [::1]:443"));
        assert_eq!(addresses("https://shop.example", "shop.example:80:127.0.0.1"), None);
    }
}
