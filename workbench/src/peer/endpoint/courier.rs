//! Getting one answer from a server: at its pace, past its busy moments, and never without end.

use std::time::{Duration, Instant};

use crate::http::client::{Client, Failure};
use crate::http::lines_of;
use crate::http::wire::{Fault, Response};
use crate::support::interrupt;

/// Failures that the same request does not reproduce, before the server counts as unusable.
const MOST_UNCONFIRMED: usize = 20;
/// A busy server is waited for this many times as long as an answer.
const TIMEOUTS_OF_PATIENCE: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// How soon a pause notices Ctrl-C.
const TICK: Duration = Duration::from_millis(100);

pub(super) struct Courier {
    client: Client,
    /// The least time between two requests.
    interval: Duration,
    patience: Duration,
    next_turn: Instant,
    /// No request is sent after it.
    pub last_moment: Option<Instant>,
    /// No request is sent once this many were.
    pub most_requests: Option<u64>,
    pub sent: u64,
    /// The first request that got an answer. It shows whether the server still gives any.
    answered: Option<Vec<u8>>,
    pub unconfirmed: usize,
    /// Why it was too busy. It is then left alone.
    given_up: Option<String>,
}

pub(super) struct Received {
    pub response: Response,
    /// Why the request was sent again, so that the server may have seen it twice.
    pub resent: Option<Resent>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Resent {
    /// It got 429 or 503.
    WhenBusy,
    WithoutAnswer,
}

/// Why a request has no answer.
pub(super) enum Trouble {
    /// This request brings it about, and others are answered.
    OfRequest(Fault),
    /// The run cannot go on.
    OfServer(String),
    /// By Ctrl-C, `--time` or `--max-requests`.
    Interrupted,
}

impl Courier {
    pub fn new(client: Client, interval: Duration, timeout: Duration) -> Self {
        let (patience, next_turn) = (timeout * TIMEOUTS_OF_PATIENCE, Instant::now());
        Self {
            client,
            interval,
            patience,
            next_turn,
            last_moment: None,
            most_requests: None,
            sent: 0,
            answered: None,
            unconfirmed: 0,
            given_up: None,
        }
    }

    pub fn deliver(&mut self, request: &[u8]) -> Result<Received, Trouble> {
        let fault = match self.when_not_busy(request) {
            Err(Trouble::OfRequest(fault)) => fault,
            outcome => {
                self.answered.get_or_insert_with(|| request.into());
                return outcome;
            }
        };
        let Some(answered) = self.answered.clone() else {
            // Under TLS 1.3 a client learns only now that its certificate was missing or wrong.
            let hint =
                self.client.has_tls().then_some(". If it wants a client certificate, give --cert");
            let hint = hint.unwrap_or_default();
            return Err(Trouble::OfServer(format!("expected an HTTP answer, but {fault}{hint}")));
        };
        self.when_not_busy(&answered).map_err(|trouble| match trouble {
            Trouble::OfRequest(fault) => {
                Trouble::OfServer(format!("it stopped answering: {fault}"))
            }
            _ => trouble,
        })?;
        let received = self.when_not_busy(request)?;
        self.unconfirmed += 1;
        if self.unconfirmed > MOST_UNCONFIRMED {
            return Err(Trouble::OfServer(format!(
                "it keeps failing, but not on any one request: {fault}"
            )));
        }
        Ok(Received { resent: Some(Resent::WithoutAnswer), ..received })
    }

    pub fn hang_up(&mut self) {
        self.client.hang_up();
    }

    fn when_not_busy(&mut self, request: &[u8]) -> Result<Received, Trouble> {
        let (started, mut pause, mut resent) = (Instant::now(), FIRST_PAUSE, None);
        loop {
            if let Some(why) = &self.given_up {
                return Err(Trouble::OfServer(why.clone()));
            }
            self.await_turn()?;
            let response = match self.client.send(request) {
                Ok(response) => response,
                Err(Failure::Stale) => {
                    resent = Some(Resent::WithoutAnswer);
                    continue;
                }
                Err(Failure::Unreachable(why)) => return Err(Trouble::OfServer(why)),
                Err(Failure::Answer(fault)) => return Err(Trouble::OfRequest(fault)),
            };
            let status = response.status;
            if ![429, 503].contains(&status) {
                return Ok(Received { response, resent });
            }
            let wait = retry_after(&response).unwrap_or_default().max(pause);
            if started.elapsed().saturating_add(wait) > self.patience {
                self.given_up = Some(format!(
                    "it answers {status}, and would for longer than {:?}; lower --rate, or raise --timeout",
                    self.patience
                ));
                continue;
            }
            self.next_turn = self.next_turn.max(Instant::now() + wait);
            (pause, resent) = (pause * 2, resent.max(Some(Resent::WhenBusy)));
        }
    }

    fn await_turn(&mut self) -> Result<(), Trouble> {
        while !interrupt::is_requested()
            && self.most_requests.is_none_or(|most| self.sent < most)
            && self.last_moment.is_none_or(|end| Instant::now() < end)
        {
            let now = Instant::now();
            if now >= self.next_turn {
                self.next_turn = now + self.interval;
                self.sent += 1;
                return Ok(());
            }
            std::thread::sleep(TICK.min(self.next_turn - now));
        }
        Err(Trouble::Interrupted)
    }
}

/// A date in its place gets the growing pause.
fn retry_after(response: &Response) -> Option<Duration> {
    lines_of(&response.headers, "retry-after").next()?.parse().ok().map(Duration::from_secs)
}
