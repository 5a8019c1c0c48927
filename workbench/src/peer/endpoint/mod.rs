//! A running server as a verifier: the `verify` op over HTTP/1.1.

mod answers;
mod courier;
mod site;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use answers::Echo;
use courier::{Courier, Received, Trouble};
use sigdiff_core::{Profile, Role};
use site::Site;
use url::Url;

use super::{Fitting, Heard, Link, PeerInfo, Transport, Wanted};
use crate::case::sketch::{Sketch, UrlParts};
use crate::case::{Answer, BaseInput, Case, Exchange, Input, Op, evaluate};
use crate::http::client::Client;
use crate::http::lines_of;
use crate::http::wire::{Fault, Fields, Request, Response};
use crate::readings::Applied;
use crate::readings::hops::forward;
use crate::signing::{Algorithm, TestKey};
use crate::support::error::Error;
use crate::support::text::brief;

/// Requests that have waited this long since they were signed are signed anew.
const FRESH: Duration = Duration::from_secs(30);
const MOST_ROUTES: usize = 4096;
const MOST_SUSPECTS: usize = 16;

pub(crate) struct Settings {
    pub name: String,
    pub url: Url,
    /// It gives the scheme and authority that are signed.
    pub public_url: Option<Url>,
    pub profile: Profile,
    pub algorithm: Algorithm,
    /// Sent with every request. Their values may be secrets.
    pub fields: Fields,
    /// The least time between two requests.
    pub interval: Duration,
    pub timeout: Duration,
    /// The flags that select this peer again, without any secret.
    pub arguments: Vec<String>,
}

pub(crate) struct Endpoint {
    info: PeerInfo,
    site: Site,
    settings: Settings,
    state: Mutex<State>,
}

struct State {
    courier: Courier,
    /// Methods and paths, each with a status that a broken signature did not get.
    guarded: HashSet<(String, String, u16)>,
    /// The changes that `listen` saw.
    suspects: BTreeSet<Applied>,
    /// The first answer, and the first refusal, for the message that ends a hopeless run.
    first: Option<Response>,
    first_refusal: Option<Response>,
}

impl Endpoint {
    /// It does not connect yet.
    pub fn new(settings: Settings, client: Client) -> Self {
        let info = PeerInfo {
            profiles: vec![settings.profile],
            roles: vec![Role::Verifier],
            algorithms: vec![settings.algorithm.name().into()],
            ..PeerInfo::new(&settings.name, "over HTTP", &[Op::Verify])
        };
        let state = State {
            courier: Courier::new(client, settings.interval, settings.timeout),
            guarded: HashSet::new(),
            suspects: BTreeSet::new(),
            first: None,
            first_refusal: None,
        };
        let site = Site::new(&settings.url, settings.public_url.as_ref(), settings.fields.clone());
        Self { info, site, settings, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put(&self, exchange: &Exchange, state: &mut State) -> Result<Heard, Trouble> {
        let skip = |why: &str| Ok(Answer::Skip(why.into()).into());
        let with_bytes = |request: Request| Ok((request.to_bytes()?, request));
        let (bytes, request) = match self.site.request(exchange).and_then(with_bytes) {
            Ok(sendable) => sendable,
            Err(why) => return skip(why),
        };
        let Received { response, was_resent } = state.courier.deliver(&bytes)?;
        state.first.get_or_insert_with(|| response.clone());
        if let Some(echo) = Echo::of(&response) {
            if echo.covers_a_field_added_to(&request) {
                return skip("a covered field was added on the way");
            }
            return Ok(self.hear_echo(exchange, &echo, state));
        }
        let Some(refusal) = answers::refusal(&response) else {
            return self.against_twin(exchange, &request, response.status, state).map(Heard::from);
        };
        state.first_refusal.get_or_insert(response);
        let has_nonce =
            lines_of(&request.headers, "signature-input").any(|it| it.contains("nonce="));
        if was_resent && has_nonce {
            return skip("it was sent twice, and may have been refused as a replay");
        }
        Ok(refusal.into())
    }

    fn hear_echo(&self, exchange: &Exchange, echo: &Echo, state: &mut State) -> Heard {
        if echo.valid {
            return Answer::verified().into();
        }
        let [sent, arrived] = [&exchange.message, &echo.request]
            .map(|message| UrlParts::split(message.url.as_deref().unwrap_or_default()));
        let changes = forward::between(&sent, &arrived, self.site.prefix());
        let room = MOST_SUSPECTS.saturating_sub(state.suspects.len());
        state.suspects.extend(changes.iter().take(room).cloned());
        Heard {
            answer: echo.refusal(),
            suspects: vec![changes],
            wanted: echo.wanted_base().map_or(Wanted::NoBase, Wanted::Base),
            is_unguarded: false,
        }
    }

    /// A status that is no refusal may have come before the check, or without one.
    fn against_twin(
        &self,
        exchange: &Exchange,
        request: &Request,
        status: u16,
        state: &mut State,
    ) -> Result<Answer, Trouble> {
        let path = request.target.split('?').next().unwrap_or_default();
        let route = (request.method.clone(), path.to_owned(), status);
        let is_success = (200..300).contains(&status);
        if state.guarded.contains(&route) {
            return Ok(Answer::verified());
        }
        let twin = answers::with_broken_signature(request).to_bytes();
        let twin_status = match state.courier.deliver(&twin.expect("only a token differs")) {
            Ok(received) => Some(received.response.status),
            Err(Trouble::OfRequest(_)) => None,
            Err(trouble) => return Err(trouble),
        };
        let is_usual = state.first.as_ref().is_some_and(|first| first.status == status);
        Ok(match status {
            // Elsewhere it may be a public route. Here the user says that there is a check.
            _ if twin_status == Some(status) => {
                match is_success && self.is_plain(exchange, request) {
                    true => Answer::verified(),
                    false => Answer::Skip(format!("it gets {status} with a broken signature too")),
                }
            }
            500 | 502 | 504 if !is_usual => Answer::Crash(format!("it answers {status}")),
            _ => {
                if is_success && state.guarded.len() < MOST_ROUTES {
                    state.guarded.insert(route);
                }
                Answer::verified()
            }
        })
    }

    fn is_plain(&self, exchange: &Exchange, request: &Request) -> bool {
        let input = BaseInput { message: exchange.message.clone(), ..BaseInput::default() };
        self.site.is_root(&request.target)
            && ["GET", "POST"].contains(&&*request.method)
            && evaluate(&Case::new(exchange.profile, Role::Verifier, Input::Base(input.into())))
                .is_ok()
    }

    /// The status and the start of the body. With --header the body is left out, as it may echo a secret.
    fn in_words(&self, response: &Response) -> String {
        let body = String::from_utf8_lossy(&response.body);
        let body = Vec::from_iter(body.split_whitespace().take(200)).join(" ");
        let code = answers::refusal(response).and_then(|it| Some(format!(" {}", it.code()?)));
        let status = format!("{}{}", response.status, code.unwrap_or_default());
        match body.is_empty() || !self.settings.fields.is_empty() {
            true => status,
            false => format!("{status} `{}`", brief(&body, 200)),
        }
    }
}

impl Transport for Endpoint {
    fn send(&self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        let (state, started) = (&mut *self.state(), Instant::now());
        let mut all = Vec::with_capacity(requests.len());
        for request in requests {
            let heard = match self.put(request, state) {
                Ok(heard) => heard,
                Err(Trouble::OfRequest(fault @ Fault::Late)) => {
                    Answer::Timeout(fault.to_string()).into()
                }
                Err(Trouble::OfRequest(fault)) => Answer::Died(fault.to_string()).into(),
                Err(Trouble::OfServer(cause)) => return Err(self.unusable(cause)),
                Err(Trouble::Interrupted) => return Err(Error::Interrupted),
            };
            let is_over = heard.answer.is_fatal() || started.elapsed() > FRESH;
            all.push(heard);
            if is_over {
                break;
            }
        }
        Ok(all)
    }

    fn fitting(&self) -> Option<Fitting> {
        Some(self.site.fitting())
    }

    fn place(&self, request: &mut Sketch) -> Result<(), String> {
        Ok(self.site.place(request)?)
    }

    fn candidates(&self) -> Vec<Applied> {
        forward::usual(self.site.prefix())
    }

    fn has_no_caller(&self) -> bool {
        true
    }

    fn accepts_nothing(&self) -> Result<(), Error> {
        let state = self.state();
        let Settings { algorithm, profile, .. } = &self.settings;
        let cause = match (&state.first_refusal, &state.first) {
            (Some(refusal), _) => format!(
                "it refuses the plainest request under every reading, with {}. Have it trust the key \
                 `{}`: `sigdiff keys` prints a JWKS, and `sigdiff keys --pem {algorithm}` PEM. If it \
                 does, check --profile (now {profile}) and --public-url",
                self.in_words(refusal),
                TestKey::of(*algorithm).id(),
            ),
            (None, first) => format!(
                "the plainest request gets {}, with a valid signature and with a broken one. Give \
                 --endpoint a URL that checks signatures, and refuses with 400, 401 or 403",
                first.as_ref().map_or("no answer".into(), |first| self.in_words(first)),
            ),
        };
        Err(self.unusable(cause))
    }
}

impl Link for Endpoint {
    fn info(&self) -> &PeerInfo {
        &self.info
    }

    /// Cases of `verify` come through [`Transport`].
    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        Ok(vec![Answer::Skip("not offered".into()); cases.len()])
    }

    fn transport(&self) -> Option<&dyn Transport> {
        Some(self)
    }

    fn suspects(&self) -> Vec<Applied> {
        self.state().suspects.iter().cloned().chain(self.candidates()).collect()
    }

    /// An answer that is awaited at the deadline gets its whole time, and its finding a little.
    fn stop_after(&self, deadline: Instant) {
        self.state().courier.last_moment = deadline.checked_add(self.settings.timeout * 3 / 2);
    }

    fn arguments(&self) -> Vec<String> {
        self.settings.arguments.clone()
    }

    fn unconfirmed_failures(&self) -> usize {
        self.state().courier.unconfirmed
    }
}
