//! What `listen` answers to a request, and prints of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde_json::json;
use url::{Position, Url};

use super::log::Log;
use crate::case::sketch::{Part, UrlParts};
use crate::case::{BaseInput, Message};
use crate::cli::verify::in_colour;
use crate::http::server::{Handler, Reply};
use crate::http::wire::Request;
use crate::http::{Body, field};
use crate::profile::Policy;
use crate::report::style::{BAD, GOOD, paint};
use crate::signing::{Key, quoted};
use crate::support::nonces::Nonces;
use crate::support::parallel::locked;
use crate::support::text::{brief, visible};
use crate::verify::{Options, Verification, verify};

/// JSON writes a control character as six bytes, so a longer body is not sent back.
const MOST_ECHOED_BYTES: usize = 64 << 10;

pub(super) struct Verifier {
    trusted: Trusted,
    scheme: String,
    public_url: Option<Url>,
    profile: Option<Arc<Policy>>,
    /// The rules for a request of `sigdiff diff`, by the profile that it names. What that finds with
    /// `listen` behind a proxy should be the proxy's doing.
    asked_for: HashMap<String, Arc<Policy>>,
    /// Searches take turns, so that many bad signatures cost the memory and the core of one.
    searching: Mutex<()>,
    nonces: Mutex<Nonces>,
    log: Log,
}

/// Keys, and what the log calls each.
#[derive(Default)]
pub(super) struct Trusted {
    keys: Vec<Key>,
    names: Vec<String>,
}

impl Trusted {
    pub fn add(&mut self, key: Key, source: &str) {
        let id = key.id.as_deref().map_or("the key".into(), quoted);
        self.names.push(format!("{id} {}", visible(source)));
        self.keys.push(key);
    }
}

impl Handler for Verifier {
    fn answer(&self, request: Request) -> Reply {
        let arrived = match request.to_message(&self.scheme) {
            Ok(message) => message,
            Err(why) => {
                self.turned_away(why);
                return Reply::error(400, why);
            }
        };
        let input = BaseInput { message: self.as_sent(&arrived), ..BaseInput::default() };
        let (verdict, signer) = self.judge(&input, &Body::exact(&*request.body));
        let start = brief(&format!("{} {}", request.method, request.target), 200);
        self.log.write(match signer {
            Some(signer) => {
                let remarks = verdict.remarks.iter().map(|remark| format!("  - {remark}\n"));
                let (valid, remarks) = (paint(GOOD, "Valid"), String::from_iter(remarks));
                format!("{start}  {valid} under {}, by {signer}\n{remarks}", verdict.profile)
            }
            None => format!("{start}  {}\n", in_colour(&verdict)),
        });
        let mut json = json!(verdict);
        json["request"] = json!(arrived);
        json["request"]["target"] = request.target.as_str().into();
        json["request"]["body_length"] = request.body.len().into();
        if request.body.len() <= MOST_ECHOED_BYTES {
            json["request"]["body"] = String::from_utf8_lossy(&request.body).into();
        }
        let (status, challenge) = verdict.refusal();
        Reply {
            status: if signer.is_some() { 200 } else { status.unwrap_or(401) },
            challenge,
            json: format!("{json}\n"),
        }
    }

    fn turned_away(&self, why: &str) {
        self.log.write(format!("{} {}.\n", paint(BAD, "Not judged:"), brief(why, 200)));
    }
}

impl Verifier {
    pub fn new(
        trusted: Trusted,
        scheme: String,
        public_url: Option<Url>,
        profile: Option<Arc<Policy>>,
    ) -> Self {
        let (searching, nonces) = Default::default();
        let rules = |named: &Policy| {
            (named.name.clone(), profile.as_deref().unwrap_or(named).as_a_server().into())
        };
        let asked_for = Policy::all_built_in().map(rules).collect();
        Self {
            trusted,
            scheme,
            public_url,
            profile,
            asked_for,
            searching,
            nonces,
            log: Log::start(),
        }
    }

    /// The message with the URL and `Host` that it had before the proxy.
    fn as_sent(&self, arrived: &Message) -> Message {
        let mut message = arrived.clone();
        let Some(public) = &self.public_url else { return message };
        let url = UrlParts::split(arrived.url.as_deref().unwrap_or_default());
        let root = public.as_str().trim_end_matches('/');
        message.url = Some([root, &url[Part::Path], &url[Part::Query]].concat());
        for (_, host) in message.headers.iter_mut().filter(|it| it.0.eq_ignore_ascii_case("host")) {
            *host = public[Position::BeforeHost..Position::AfterPort].into();
        }
        message
    }

    /// The verdict, and the name of the key if it is a good one.
    fn judge(&self, input: &BaseInput, body: &Body) -> (Verification, Option<&str>) {
        let message = &input.message;
        let asked = field(message, "sigdiff-profile").and_then(|name| self.asked_for.get(&*name));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();

        let options = Options {
            policy: asked.or(self.profile.as_ref()).cloned(),
            now: Some(now),
            judges_every_signature: asked.is_none(),
            skips_search: true,
            ..Options::default()
        };
        let mut verdict = verify(input, body, &self.trusted.keys, &options);
        if verdict.valid != Some(true) {
            let is_settled = verdict.signed_base.is_some() || !verdict.is_signed();
            let is_off =
                field(message, "sigdiff-search").is_some_and(|it| it.eq_ignore_ascii_case("off"));
            if !is_settled && !is_off {
                let _turn = self.searching.lock();
                let options = Options { skips_search: false, ..options };
                verdict = verify(input, body, &self.trusted.keys, &options);
            }
            return (verdict, None);
        }
        let signer = self.signer(verdict.keyid.as_deref(), |key| {
            verify(input, body, std::slice::from_ref(key), &options).valid == Some(true)
        });
        let nonces = || locked(&self.nonces);
        if verdict.replay.as_ref().is_some_and(|replay| !nonces().admit((signer, &replay.mark))) {
            return (verdict.replayed(), None);
        }
        (verdict, Some(signer))
    }

    /// The name of the key that made a valid signature.
    fn signer(&self, keyid: Option<&str>, verifies: impl Fn(&Key) -> bool) -> &str {
        let Trusted { keys, names } = &self.trusted;
        let mut named = Vec::from_iter(keys.iter().zip(names).filter(|it| it.0.answers_to(keyid)));
        if named.len() > 1 {
            named.retain(|(key, _)| verifies(key));
        }
        named.first().map_or("a trusted key", |(_, name)| name)
    }
}
