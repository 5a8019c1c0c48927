//! A running server as a verifier: the `verify` op over HTTP/1.1.

mod advice;
mod courier;
mod echo;
mod fresh;
mod like;
mod session;
mod settings;
mod site;
mod verdict;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use courier::Trouble;
pub(crate) use like::{Like, MADE_FIELDS};
use session::Session;
pub(crate) use settings::Settings;
use sigdiff_core::Role;
use site::Site;

use super::{Control, Fitting, Heard, Link, PeerInfo, Requires, Transport};
use crate::case::sketch::{PLAIN_PARAMS, Sketch, key_of};
use crate::case::{Answer, Case, Exchange, Op};
use crate::http::client::Client;
use crate::http::wire::Fault;
use crate::readings::Applied;
use crate::readings::hops::forward;
use crate::signing::TestKey;
use crate::support::error::Error;
use crate::support::parallel::locked;

/// Requests that have waited this long since they were signed are signed anew.
const FRESH: Duration = Duration::from_secs(30);

pub(crate) struct Endpoint {
    info: PeerInfo,
    settings: Arc<Settings>,
    site: Arc<Site>,
    session: Mutex<Session>,
}

impl Endpoint {
    /// It does not connect yet.
    pub fn new(settings: Settings, client: Client) -> Self {
        let info = PeerInfo {
            profiles: vec![settings.profile],
            roles: vec![Role::Verifier],
            algorithms: vec![settings.algorithm.name().into()],
            requires: what_is_enough(&settings),
            ..PeerInfo::new(&settings.name, "over HTTP", &[Op::Verify])
        };
        let settings = Arc::new(settings);
        let site = Arc::new(Site::new(Arc::clone(&settings)));
        let session = Session::new(Arc::clone(&settings), Arc::clone(&site), client);
        Self { info, settings, site, session: Mutex::new(session) }
    }

    /// The methods and paths that the checks go to.
    pub fn all_routes(&self) -> Vec<(String, String)> {
        self.site.routes()
    }

    pub fn sent(&self) -> u64 {
        self.session().courier.sent
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        locked(&self.session)
    }

    fn error(&self, trouble: Trouble) -> Error {
        match trouble {
            Trouble::OfRequest(fault) => self.unusable(format!("a valid request fails: {fault}")),
            Trouble::OfServer(cause) => self.unusable(cause),
            Trouble::Interrupted => Error::Interrupted,
        }
    }
}

impl Transport for Endpoint {
    fn send(&self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        let (mut session, started) = (self.session(), Instant::now());
        let mut all = Vec::with_capacity(requests.len());
        for request in requests {
            let heard = match session.put(self, request) {
                Ok(heard) => heard,
                Err(Trouble::OfRequest(fault @ Fault::Late)) => {
                    Answer::Timeout(fault.to_string()).into()
                }
                Err(Trouble::OfRequest(fault)) => Answer::Died(fault.to_string()).into(),
                // What was answered before the budget ran out still counts.
                Err(Trouble::Interrupted) if !all.is_empty() => break,
                Err(trouble) => return Err(self.error(session.ending(trouble))),
            };
            let is_over = heard.is_void || heard.answer.is_fatal() || started.elapsed() > FRESH;
            all.push(heard);
            if is_over {
                break;
            }
        }
        Ok(all)
    }

    fn fitting(&self) -> Option<Fitting> {
        let site = Arc::clone(&self.site);
        Some(Arc::new(move |sketch| site.fit(sketch)))
    }

    fn place(&self, request: &mut Sketch) -> Result<(), String> {
        Ok(self.site.place(request)?)
    }

    fn body(&self, request: &Sketch) -> Option<String> {
        let method = request.draft.as_ref()?.method.as_ref()?;
        let like = self.site.like_of(request).filter(|like| like.method == *method)?;
        Some(like.body.clone())
    }

    fn routes(&self) -> Vec<Case> {
        let case = |like: &Like| {
            let mut sketch = Sketch::plain(Op::Verify, self.settings.profile, Role::Verifier);
            like.write_into(&mut sketch);
            self.site.fit(&mut sketch);
            sketch.to_case()
        };
        self.settings.likes.iter().map(case).collect()
    }

    fn other_routes(&self) -> Vec<(String, String)> {
        self.site.routes().split_off(self.settings.likes.len())
    }

    fn signing_key(&self) -> Option<&TestKey> {
        self.settings.key.as_ref()
    }

    /// The cases of the routes hold all that decides what is asked, and no value.
    fn digest(&self) -> String {
        let routes = self.routes().into_iter().map(|case| case.to_string());
        routes.chain(self.settings.methods.iter().cloned()).collect::<Vec<_>>().join("\n")
    }

    fn watch(&self, controls: Vec<Control>) -> Result<(), Error> {
        let mut session = self.session();
        session.watch(self, controls).map_err(|trouble| self.error(session.ending(trouble)))
    }

    fn candidates(&self) -> Vec<Applied> {
        forward::usual(self.site.prefix())
    }

    fn has_no_caller(&self) -> bool {
        true
    }

    fn accepts_nothing(&self) -> Result<(), Error> {
        Err(self.unusable(self.session().why_nothing_passes()))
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

    fn conclude(&self) -> Result<(), Error> {
        self.session().conclude(self).map_err(|trouble| match trouble {
            Trouble::Interrupted if !crate::support::interrupt::is_requested() => {
                self.unusable(session::TOO_SOON.into())
            }
            _ => self.error(trouble),
        })
    }

    fn transport(&self) -> Option<&dyn Transport> {
        Some(self)
    }

    fn suspects(&self) -> Vec<Applied> {
        self.session().suspects.iter().cloned().chain(self.candidates()).collect()
    }

    /// An answer that is awaited at the deadline gets its whole time, and its finding a little.
    fn stop_after(&self, deadline: Instant) {
        self.session().courier.last_moment = deadline.checked_add(self.settings.timeout * 3 / 2);
    }

    fn arguments(&self) -> Vec<String> {
        self.settings.arguments.clone()
    }

    fn unconfirmed_failures(&self) -> usize {
        self.session().courier.unconfirmed
    }
}

/// What the signatures of all saved requests have in common.
fn what_is_enough(settings: &Settings) -> Requires {
    let mut enough = Requires::default();
    enough.params.extend(settings.key_id.iter().map(|id| ("keyid".into(), id.as_str().into())));
    let signatures = Vec::from_iter(settings.likes.iter().filter_map(|it| it.signature.as_deref()));
    let Some(first) = signatures.first() else { return enough };
    enough.label = Some(first.label.clone()).filter(|label| label != "sig1");
    for key in PLAIN_PARAMS.map(key_of) {
        let Some(value) = first.param(key) else { continue };
        if signatures.iter().all(|it| it.param(key).is_some()) {
            let is_constant = ["keyid", "tag"].contains(&key);
            enough.params.insert(key.into(), if is_constant { value.into() } else { true.into() });
        }
    }
    let is_common = |name: &&str| {
        let has_it = |it: &&crate::signing::Signature| {
            it.components.iter().any(|it| it.name() == *name && it.params.is_empty())
        };
        signatures.iter().all(has_it)
    };
    let names = first.components.iter().map(|it| it.name());
    enough.components = names.filter(is_common).map(String::from).collect();
    enough
}
