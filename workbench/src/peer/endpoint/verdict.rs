//! Whether an answer accepts or refuses a signature. No status is trusted to say so: a 400 or 404
//! may come before the check, from it, or from the application after it. Controls tell which.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::courier::Trouble;
use crate::http::lines_of;
use crate::http::wire::{Request, Response};
use crate::signing::is_digest_of;

const MOST_GUARDED_ROUTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Accepted,
    Refused,
    Crashed,
    /// It succeeds with a broken signature too.
    Unchecked,
    /// It gets the same with any signature, so the answer says nothing of the check.
    Untold,
}

/// What is compared of two answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reaction {
    pub status: u16,
    /// A hash of the body's words, less those with a digit, which are times and request ids.
    words: u64,
}

/// What one route answers to a valid signature and to a broken one.
pub(super) struct Contrast {
    /// With the broken signature.
    pub request: Request,
    pub valid: Reaction,
    pub broken: Reaction,
    /// Whether two broken signatures get the same words.
    pub has_steady_words: bool,
}

/// Sends a further request. None is for no answer.
pub(super) type Ask<'a> = &'a mut dyn FnMut(&Request) -> Result<Option<Reaction>, Trouble>;

#[derive(Default)]
pub(super) struct Interpreter {
    contrasts: Vec<Contrast>,
    /// Methods and paths where a broken signature did not succeed.
    guarded: HashSet<u64>,
}

impl Reaction {
    /// Stands for no answer at all.
    pub const NONE: Self = Self { status: 0, words: 0 };

    pub fn of(response: &Response) -> Self {
        let words = response.body.split(|byte| !byte.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit));
        Self { status: response.status, words: hash(Vec::from_iter(words)) }
    }

    pub fn is_success(self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether a valid request got past the check, to judge by a broken one's answer alone.
    pub fn passes_beside(self, broken: Self) -> bool {
        self.is_success()
            || (self.status != broken.status && !self.is_denial() && !self.is_failure())
    }

    pub fn is_denial(self) -> bool {
        [401, 403].contains(&self.status)
    }

    /// 501 and 505 are a server's orderly words for a method or version that it lacks.
    fn is_failure(self) -> bool {
        self.status >= 500 && ![501, 505].contains(&self.status)
    }

    fn is_of_routing(self) -> bool {
        [404, 405, 501].contains(&self.status) || (300..400).contains(&self.status)
    }
}

impl Interpreter {
    pub fn learn(&mut self, contrast: Contrast) {
        if !contrast.broken.is_success() {
            self.guarded.insert(hash(route(&contrast.request)));
        }
        self.contrasts.push(contrast);
    }

    /// Whether it is a success, or has the status of a control.
    pub fn is_known_to_pass(&self, got: Reaction) -> bool {
        got.is_success() || self.contrasts.iter().any(|it| it.valid.status == got.status)
    }

    /// The one with the same method, target and body.
    pub fn control_of(&self, request: &Request) -> Option<&Contrast> {
        self.contrasts.iter().find(|it| content(&it.request) == content(request))
    }

    pub fn judge(
        &mut self,
        request: &Request,
        got: Reaction,
        ask: Ask<'_>,
    ) -> Result<Verdict, Trouble> {
        if got.is_success() {
            self.judge_success(request, ask)
        } else if got.is_failure() {
            Ok(Verdict::Crashed)
        } else if got.status == 401 {
            Ok(Verdict::Refused)
        } else if self.contrasts.is_empty() {
            judge_first(request, got, ask)
        } else {
            self.judge_other(request, got, ask)
        }
    }

    fn judge_success(&mut self, request: &Request, ask: Ask<'_>) -> Result<Verdict, Trouble> {
        let route_hash = hash(route(request));
        if !self.guarded.contains(&route_hash) {
            if self.contrasts.iter().any(|it| route(&it.request) == route(request)) {
                return Ok(Verdict::Unchecked);
            }
            let twin =
                with_broken_signature(request).or_else(|| self.with_wrong_signature(request));
            let Some(twin) = twin else { return Ok(Verdict::Accepted) };
            if ask(&twin)?.is_some_and(Reaction::is_success) {
                return Ok(Verdict::Unchecked);
            }
            self.guarded.extend((self.guarded.len() < MOST_GUARDED_ROUTES).then_some(route_hash));
        }
        Ok(Verdict::Accepted)
    }

    /// A status below 500 that is neither a success nor 401.
    fn judge_other(
        &self,
        request: &Request,
        got: Reaction,
        ask: Ask<'_>,
    ) -> Result<Verdict, Trouble> {
        let control = self.control_of(request);
        let on_route =
            control.or(self.contrasts.iter().find(|it| route(&it.request) == route(request)));
        let is_as_control = on_route.is_some_and(|it| it.valid == got);
        let digest = Vec::from_iter(lines_of(&request.headers, "content-digest")).join(",");
        if !digest.is_empty() && !is_digest_of(&digest, &request.body) {
            // The digest is compared after the signature, so a twin could not tell who refused.
            let is_unclear = is_as_control || (got.is_of_routing() && on_route.is_none());
            return Ok(if is_unclear { Verdict::Untold } else { Verdict::Refused });
        }
        // The application answers this very content otherwise, so something else has refused it.
        if control.is_some() && !is_as_control {
            return Ok(Verdict::Refused);
        }
        let refusal = self.contrasts.iter().find(|it| it.broken.status == got.status);
        let compares_words = refusal.is_some_and(|it| it.has_steady_words);
        let twin = match with_broken_signature(request) {
            // Only the words can tell the check's 403 from the application's.
            _ if got.is_denial() && refusal.is_some() && !compares_words => {
                return Ok(Verdict::Refused);
            }
            Some(twin) => ask(&twin)?,
            None => Some(got),
        };
        if twin.is_some_and(|twin| twin.status != got.status || (compares_words && twin != got)) {
            return Ok(Verdict::Accepted);
        }
        let is_refusal = match self.with_wrong_signature(request) {
            _ if got.is_of_routing() => refusal.is_some() && on_route.is_some(),
            _ if refusal.is_some() || control.is_some() => true,
            // If other signature fields get another answer, it was these that were refused.
            Some(other) => ask(&other)?.is_some_and(|other| other.status != got.status),
            None => false,
        };
        Ok(if is_refusal { Verdict::Refused } else { Verdict::Untold })
    }

    /// The request with the signature fields of a control, which are well formed and wrong.
    fn with_wrong_signature(&self, request: &Request) -> Option<Request> {
        let is_of_signature = |(name, _): &(String, String)| {
            ["signature", "signature-input"].iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let same_method = self.contrasts.iter().find(|it| it.request.method == request.method);
        let theirs = &same_method.or(self.contrasts.first())?.request.headers;
        let mut other = request.clone();
        other.headers.retain(|line| !is_of_signature(line));
        other.headers.extend(theirs.iter().filter(|line| is_of_signature(line)).cloned());
        Some(other)
    }
}

/// Before any request has passed, only a twin can tell.
fn judge_first(request: &Request, got: Reaction, ask: Ask<'_>) -> Result<Verdict, Trouble> {
    let twin = with_broken_signature(request).filter(|_| !got.is_denial());
    Ok(match twin.map(|twin| ask(&twin)).transpose()?.flatten() {
        Some(broken) if got.passes_beside(broken) => Verdict::Accepted,
        _ if got.is_of_routing() => Verdict::Untold,
        _ => Verdict::Refused,
    })
}

/// The same request, with one symbol of each signature changed. None if there is none to change.
pub(super) fn with_broken_signature(request: &Request) -> Option<Request> {
    // Past the header of a signature in DER.
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(=:[A-Za-z0-9+/_-]{20})([A-Za-z0-9+/_-])").expect("a valid pattern")
    });
    let spoil =
        |found: &Captures<'_>| format!("{}{}", &found[1], if &found[2] == "1" { 2 } else { 1 });
    let mut broken = request.clone();
    for (_, value) in broken.headers.iter_mut().filter(|it| it.0.eq_ignore_ascii_case("signature"))
    {
        *value = SYMBOL.replace_all(value, spoil).into();
    }
    (broken != *request).then_some(broken)
}

pub(super) fn route(request: &Request) -> (&str, &str) {
    (&request.method, request.target.split('?').next().unwrap_or_default())
}

/// What an application acts on.
fn content(request: &Request) -> (&str, &str, &[u8]) {
    (&request.method, &request.target, &request.body)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
