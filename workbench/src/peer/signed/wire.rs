//! The way to a peer's `sign` and `verify`.

use crate::case::{Answer, Exchange};
use crate::peer::transport::{Heard, Transport};
use crate::signing::{Algorithm, TestKey};
use crate::suite::checks::Demands;
use crate::support::error::Error;
use crate::support::interrupt;

#[derive(Clone, Copy)]
pub(super) struct Wire<'a> {
    pub transport: &'a dyn Transport,
    /// Those that are stated, and not those that were learned.
    pub demands: &'a Demands,
    /// The profile's name as the peer offered it.
    pub offered: &'a str,
    /// How many seconds ago its requests say that they were made.
    pub age: i64,
}

impl<'a> Wire<'a> {
    pub fn new(transport: &'a dyn Transport, demands: &'a Demands, offered: &'a str) -> Self {
        Self { transport, demands, offered, age: 0 }
    }

    /// For trying one case again and again. Without a nonce, a request has one signature for a whole
    /// second, and so the same luck. Each try is therefore dated a second earlier.
    pub fn tries(self, count: usize) -> impl Iterator<Item = Self> {
        let most = self.demands.fresh_for() / 2;
        (0..).take(count).map(move |age| Self { age: most.min(age), ..self })
    }

    pub fn send(self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        match requests {
            _ if interrupt::is_requested() => Err(Error::Interrupted),
            [] => Ok(Vec::new()),
            _ => self.transport.send(requests),
        }
    }

    pub fn send_one(self, request: Exchange) -> Result<Answer, Error> {
        Ok(self.send(&[request])?.remove(0).answer)
    }

    /// The key that the peer trusts.
    pub fn key(self, algorithm: Algorithm) -> &'a TestKey {
        self.transport.signing_key().unwrap_or_else(|| TestKey::of(algorithm))
    }
}
