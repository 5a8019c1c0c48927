//! `sigdiff listen`

mod log;
mod verifier;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use verifier::{Trusted, Verifier};

use super::endpoint_flags::root_url;
use super::verify::keys_in;
use super::{Outcome, print, profile_flag, seconds};
use crate::http::server;
use crate::profile::Policy;
use crate::signing::{Algorithm, TestKey};
use crate::support::error::Error;

/// Be a verifier to send requests to, and say of each whether it verifies and, if not, why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff listen 127.0.0.1:8080 --key my-client.jwks
  sigdiff listen 127.0.0.1:8080 --key my-client.jwks --public-url https://tunnel.example

It answers 200 or 401 with the JSON of `sigdiff verify` and the request as it arrived. Ctrl-C ends it.")]
pub(super) struct Args {
    /// HOST:PORT. Port 0 takes a free one
    address: String,
    /// A public key to trust: a JWK, a JWKS or PEM. Repeats [default: the test keys of `sigdiff keys`]
    #[arg(long, value_name = "FILE")]
    key: Vec<PathBuf>,
    /// Trust the test keys beside those of --key. Anyone can sign with them
    #[arg(long)]
    test_keys: bool,
    /// What senders call this address's root, behind a proxy or tunnel. Requests are judged as sent to it
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// The scheme that senders sign: https behind a proxy that ends TLS
    #[arg(long, default_value = "http", value_parser = ["http", "https"])]
    scheme: String,
    /// The rules: a name of `sigdiff profiles`, or a TOML file [default: told from the message, else rfc9421]
    #[arg(long, value_name = "NAME|FILE", value_parser = profile_flag::policy)]
    profile: Option<Arc<Policy>>,
    /// How long a connection may be idle, and how long one request may take to arrive
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    let trusted = trusted_keys(&args)?;
    let public_url = args.public_url.map(|text| root_url("--public-url", &text)).transpose()?;
    let address =
        args.address.strip_prefix("http://").unwrap_or(&args.address).trim_end_matches('/');
    let cannot = |error| {
        Error::Usage(format!("cannot listen on `{address}`: {error}. The form is 127.0.0.1:8080"))
    };
    let listener = TcpListener::bind(address).map_err(cannot)?;
    let port = listener.local_addr().map_err(cannot)?.port();
    let host = address.rsplit_once(':').map_or(address, |(host, _)| host);
    print(&format!("Listening on http://{host}:{port}\n"))?;
    let verifier = Verifier::new(trusted, args.scheme, public_url, args.profile);
    server::serve(&listener, verifier, args.timeout)
}

fn trusted_keys(args: &Args) -> Result<Trusted, Error> {
    let mut trusted = Trusted::default();
    for path in &args.key {
        for key in keys_in(std::slice::from_ref(path))? {
            trusted.add(key, &format!("of {}", path.display()));
        }
    }
    if args.key.is_empty() || args.test_keys {
        for &algorithm in Algorithm::ALL {
            trusted.add(TestKey::of(algorithm).verifying_key(), "(a public test key)");
        }
    }
    Ok(trusted)
}
