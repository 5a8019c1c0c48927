//! A running server as a peer.

mod connection;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use connection::{Connection, ConnectionFlags};
use sigdiff_core::Profile;
use url::Url;

use super::by_name;
use super::peer_flags::PeerFlags;
use crate::case::value_text;
use crate::http::wire::check_field;
use crate::peer::endpoint::{Endpoint, Settings};
use crate::peer::{Link, with_keys};
use crate::signing::Algorithm;
use crate::support::error::Error;

/// Each request has its own.
const MADE_FIELDS: [&str; 5] =
    ["host", "content-length", "content-digest", "signature", "signature-input"];

#[derive(clap::Args)]
#[command(next_help_heading = "A running server")]
pub(super) struct EndpointFlags {
    /// Send signed requests to this URL and paths below it. They reach the application: use a test deployment
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The algorithm of the test key that the server trusts (see `sigdiff keys`) [default: ed25519]
    #[arg(long, value_name = "ALG", value_parser = by_name::<Algorithm>(), requires = "endpoint")]
    alg: Option<Algorithm>,
    /// A field for every request. Its value reaches no report. Repeats
    #[arg(long = "header", value_name = "'NAME: VALUE'", requires = "endpoint")]
    headers: Vec<String>,
    /// The server's name in reports and baselines [default: endpoint]
    #[arg(long, requires = "endpoint", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    #[command(flatten)]
    connection: ConnectionFlags,
}

pub(super) struct Server {
    pub link: Arc<dyn Link>,
    /// The default number of generated cases, where it is not the usual one.
    pub cases: Option<u64>,
}

impl EndpointFlags {
    pub fn is_empty(&self) -> bool {
        self.endpoint.is_none()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.connection.files()
    }

    pub fn open(
        &self,
        profile: Option<Profile>,
        public_url: Option<&str>,
        peers: &PeerFlags,
    ) -> Result<Option<Server>, Error> {
        let Some(text) = &self.endpoint else { return Ok(None) };
        let url = root_url("--endpoint", text)?;
        let settings = Settings {
            name: self.name.clone().unwrap_or_else(|| "endpoint".into()),
            public_url: public_url.map(|text| root_url("--public-url", text)).transpose()?,
            profile: profile.unwrap_or(Profile::Rfc9421),
            algorithm: self.alg.unwrap_or(Algorithm::Ed25519),
            fields: (1..).zip(&self.headers).map(field).collect::<Result<_, _>>()?,
            interval: Duration::ZERO,
            timeout: peers.timeout,
            arguments: self.arguments(public_url),
            url,
        };
        let Connection { client, interval, cases } =
            self.connection.open(&settings.name, &settings.url, peers)?;
        let settings = Settings { interval, ..settings };
        Ok(Some(Server { link: with_keys(Arc::new(Endpoint::new(settings, client))), cases }))
    }

    fn arguments(&self, public_url: Option<&str>) -> Vec<String> {
        let flags = [
            ("--endpoint", self.endpoint.clone()),
            ("--public-url", public_url.map(String::from)),
            ("--alg", self.alg.map(|algorithm| algorithm.to_string())),
            ("--name", self.name.clone()),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.into(), value?]))
            .flatten()
            .chain(self.connection.arguments())
            .collect()
    }
}

/// The error does not repeat the URL, which may hold a password.
pub(super) fn root_url(flag: &str, text: &str) -> Result<Url, Error> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let why = match url {
        None => "expected a URL such as http://127.0.0.1:8080/api",
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            "it has a user name; give credentials to --header, which no report shows"
        }
        Some(url) if url.query().or(url.fragment()).is_some() => {
            "it has a query or fragment, and cases bring their own"
        }
        Some(url) => return Ok(url),
    };
    Err(Error::Usage(format!("{flag}: {why}")))
}

/// The error does not repeat the text, which may be a secret.
fn field((number, text): (usize, &String)) -> Result<(String, String), Error> {
    let wrong = |why| Error::Usage(format!("--header number {number}: {why}"));
    let (name, value) = text.split_once(':').ok_or_else(|| wrong("expected 'NAME: VALUE'"))?;
    let value = value_text(value.trim_matches([' ', '\t']).as_bytes());
    check_field(name, &value).map_err(wrong)?;
    if MADE_FIELDS.iter().any(|made| made.eq_ignore_ascii_case(name)) {
        return Err(wrong("sigdiff writes this field itself; for another Host, see --public-url"));
    }
    Ok((name.into(), value))
}
