//! How a request to sign or to verify reaches a peer.

use std::sync::Arc;

use crate::case::sketch::Sketch;
use crate::case::{Answer, Case, Exchange};
use crate::readings::Applied;
#[cfg(feature = "signing")]
use crate::signing::TestKey;
use crate::support::error::Error;

/// Makes the nearest case that a transport can carry. Doing so again changes nothing.
pub(crate) type Fitting = Arc<dyn Fn(&mut Sketch) + Send + Sync>;

/// Makes a valid request anew, which the peer is known to accept.
pub(crate) type Control = Box<dyn Fn(&dyn Transport) -> Option<Exchange> + Send + Sync>;

/// A peer's own `sign` and `verify`: in this process, in another, or behind HTTP.
pub(crate) trait Transport: Send + Sync {
    /// Answers in order, to at least one request: it may stop after one that cost a restart.
    /// It must not share its work out with rayon, since its caller holds a lock.
    fn send(&self, requests: &[Exchange]) -> Result<Vec<Heard>, Error>;

    /// Whether several threads may send it requests, and ones that the run may not come to.
    fn can_be_shared(&self) -> bool {
        false
    }

    fn fitting(&self) -> Option<Fitting> {
        None
    }

    /// Changes a request, before it is signed, into one that can be sent; or says why it is
    /// skipped. Findings keep the request as it was.
    fn place(&self, _request: &mut Sketch) -> Result<(), String> {
        Ok(())
    }

    /// Readings that a search tries before those of libraries.
    fn candidates(&self) -> Vec<Applied> {
        Vec::new()
    }

    /// Whether its verdict is the last word. A library may leave the body to its caller.
    fn has_no_caller(&self) -> bool {
        false
    }

    /// Requests that it is known to take, as fitted cases. If there are any, nothing is probed, and
    /// every check is put to each.
    fn routes(&self) -> Vec<Case> {
        Vec::new()
    }

    /// Further methods and paths, each of which must refuse a broken signature.
    fn other_routes(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The key that it trusts, in place of the test keys.
    #[cfg(feature = "signing")]
    fn signing_key(&self) -> Option<&TestKey> {
        None
    }

    /// The body to send with a case, in place of ours. It reaches no finding.
    fn body(&self, _request: &Sketch) -> Option<String> {
        None
    }

    /// Text that changes when its routes do, and holds no secret.
    fn digest(&self) -> String {
        String::new()
    }

    /// Given the requests that checks start from, once the terms are learned or restored.
    fn watch(&self, _controls: Vec<Control>) -> Result<(), Error> {
        Ok(())
    }

    /// Told that no signature over a whole URL works. An error ends the run.
    fn accepts_nothing(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// An answer, with what else the transport learned.
pub(crate) struct Heard {
    pub answer: Answer,
    /// For a refusal: sets of readings under which the peer may have read the request. They are
    /// tried before any search.
    pub suspects: Vec<Vec<Applied>>,
    pub wanted: Wanted,
    /// The request succeeded with a broken signature too, on a path that no check visits.
    pub is_unguarded: bool,
    /// It was sent twice, or grew old as it waited. It says nothing, and must be made anew.
    pub is_void: bool,
}

/// What a refusal tells of the base that would have been accepted.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only an endpoint tells"))]
pub(crate) enum Wanted {
    Unknown,
    Base(String),
    /// The signature was not the matter.
    NoBase,
}

impl From<Answer> for Heard {
    fn from(answer: Answer) -> Self {
        Self {
            answer,
            suspects: Vec::new(),
            wanted: Wanted::Unknown,
            is_unguarded: false,
            is_void: false,
        }
    }
}
