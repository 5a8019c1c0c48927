//! A running server as a peer.

mod connection;
mod plan;
mod signing;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use connection::{Connection, ConnectionFlags};
use plan::Plan;
use signing::{Signer, SigningFlags};
use url::Url;

use super::message_flags::MessageFlags;
use super::peer_flags::PeerFlags;
use super::print_lines;
use crate::campaign::{Campaign, Results};
use crate::case::value_text;
use crate::http::wire::{check_field, is_sendable_method};
use crate::peer::endpoint::{Endpoint, MADE_FIELDS, Settings};
use crate::peer::{Link, with_keys};
use crate::profile::Policy;
use crate::report::style::grouped;
use crate::support::error::Error;

/// Those that are sent without `--like` and `--method`.
const USUAL_METHODS: [&str; 3] = ["GET", "HEAD", "POST"];

#[derive(clap::Args)]
#[command(next_help_heading = "A running server")]
pub(super) struct EndpointFlags {
    /// Send signed requests to this URL and paths below it. They reach the application: use a test deployment
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    #[command(flatten)]
    signing: SigningFlags,
    /// The only methods to send. Repeats [default: those of --like, and GET; without it GET, HEAD and POST]
    #[arg(long = "method", value_name = "NAME", value_parser = method, requires = "endpoint")]
    methods: Vec<String>,
    /// The most requests to send in all. The checks go first
    #[arg(long, value_name = "N", requires = "endpoint", value_parser = clap::value_parser!(u64).range(1..))]
    max_requests: Option<u64>,
    /// Print the methods, routes and number of requests, and send none
    #[arg(long, requires = "endpoint")]
    dry_run: bool,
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
    endpoint: Arc<Endpoint>,
    /// The default number of generated cases, where it is not the usual one.
    pub cases: Option<u64>,
    /// That of `--profile`, or else the one that the saved requests show.
    policy: Arc<Policy>,
    plan: Plan,
    is_dry: bool,
}

impl Server {
    pub fn link(&self) -> Arc<dyn Link> {
        with_keys(self.endpoint.clone())
    }

    /// Says what it will send, and afterwards what it sent. A dry run has no results.
    pub fn run(
        self,
        mut campaign: Campaign,
        run: impl FnOnce(Campaign) -> Result<Results, Error>,
    ) -> Result<Option<Results>, Error> {
        (campaign.plan.profile, campaign.policy) = (Some(self.policy.bytes), Some(self.policy));
        if self.is_dry {
            return print_lines(&self.plan.in_full(&campaign)).map(|()| None);
        }
        _ = writeln!(anstream::stderr(), "Sending {}", self.plan.in_words(&campaign));
        let results = run(campaign)?;
        _ = writeln!(anstream::stderr(), "Sent {} requests.", grouped(self.endpoint.sent()));
        Ok(Some(results))
    }
}

impl EndpointFlags {
    pub fn is_empty(&self) -> bool {
        self.endpoint.is_none()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        [self.signing.files(), self.connection.files()].concat()
    }

    /// It reads the files, and sends nothing yet.
    pub fn open(
        &self,
        policy: Option<&Arc<Policy>>,
        message: &MessageFlags,
        peers: &PeerFlags,
    ) -> Result<Option<Server>, Error> {
        let Some(text) = &self.endpoint else { return Ok(None) };
        let (url, public_url) = (root_url("--endpoint", text)?, message.public_url.as_deref());
        let name = self.name.clone().unwrap_or_else(|| "endpoint".into());
        let saved = self.signing.saved(&message.context()?, &self.methods)?;
        let policy = policy.cloned().or_else(|| saved.first()?.policy());
        let policy = policy.unwrap_or_else(|| Policy::of(sigdiff_core::Profile::Rfc9421));
        let Signer { algorithm, key, key_id } = self.signing.signer(saved.first(), &policy)?;
        let likes = Vec::from_iter(saved.into_iter().map(|saved| saved.like));
        let guarded_methods = match (&self.methods[..], &likes[..]) {
            ([], []) => USUAL_METHODS.map(String::from).into(),
            ([], _) => likes.iter().map(|like| like.method.clone()).collect(),
            (named, _) => named.to_vec(),
        };
        let mut methods = guarded_methods.clone();
        // The check that changes the method sends GET.
        methods.extend(self.methods.is_empty().then(|| "GET".into()));
        methods.sort();
        methods.dedup();
        let Connection { client, interval, cases } = self.connection.open(&name, &url, peers)?;
        let plan = Plan {
            url: url.to_string(),
            methods: methods.clone(),
            routes: Vec::new(),
            saved_routes: likes.len(),
            most_requests: self.max_requests,
        };
        let settings = Settings {
            name,
            url,
            public_url: public_url.map(|text| root_url("--public-url", text)).transpose()?,
            profile: policy.bytes,
            algorithm,
            key,
            key_id,
            likes,
            methods,
            guarded_methods,
            fields: (1..).zip(&self.headers).map(field).collect::<Result<_, _>>()?,
            interval,
            timeout: peers.timeout,
            most_requests: self.max_requests,
            arguments: self.arguments(public_url),
        };
        let endpoint = Endpoint::new(settings, client);
        let plan = Plan { routes: endpoint.all_routes(), ..plan };
        Ok(Some(Server { endpoint: Arc::new(endpoint), cases, policy, plan, is_dry: self.dry_run }))
    }

    fn arguments(&self, public_url: Option<&str>) -> Vec<String> {
        let flags = [
            ("--endpoint", self.endpoint.as_deref()),
            ("--public-url", public_url),
            ("--name", self.name.as_deref()),
        ];
        let methods = self.methods.iter().map(|method| ("--method", Some(&**method)));
        let flags = flags.into_iter().chain(methods);
        let own = flags.filter_map(|(flag, value)| Some([flag.into(), value?.into()])).flatten();
        own.chain(self.signing.arguments()).chain(self.connection.arguments()).collect()
    }
}

/// Methods are told apart by case, but nobody who types `get` means another than GET.
fn method(text: &str) -> Result<String, &'static str> {
    match is_sendable_method(text) {
        true => Ok(text.to_ascii_uppercase()),
        false => Err("expected one method, such as PUT; the flag repeats. CONNECT is not sent"),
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
