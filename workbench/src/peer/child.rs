//! A peer in another process, speaking the protocol on standard input and output.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use sigdiff_core::Profile;

use super::process::{Process, Silence};
use super::tracer::Tracer;
use super::traces::Traces;
use super::{Heard, Link, Transport};
use crate::case::{Answer, Case, Exchange, Op};
use crate::peer::PeerInfo;
use crate::peer::protocol::{self, Hello, Question, Request};
use crate::support::error::Error;
use crate::support::parallel::locked;
use crate::support::secrets::{masked, masked_output};
use crate::support::text::brief;

/// Failures that no single input reproduces, before the peer counts as unusable.
const MOST_UNCONFIRMED: usize = 20;
/// Requests are sent this many at a time, so that the peer works while the rest are written.
const PIECE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub start: Duration,
    pub answer: Duration,
    pub line_bytes: usize,
}

pub(crate) struct ChildPeer {
    info: PeerInfo,
    command: String,
    /// The command without its secrets, for reports and errors.
    shown: String,
    bounds: Bounds,
    /// When it is asked no more, whatever is left to do.
    last_moment: OnceLock<Instant>,
    tracer: Tracer,
    /// How often its process has been lost.
    losses: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    process: Option<Process>,
    next_id: u64,
    /// The name under which it offered the profile that it is asked under.
    names: BTreeMap<Profile, String>,
    /// The standard error of the last process that was ended.
    last_stderr: String,
    unconfirmed: usize,
    traces: Traces,
}

impl ChildPeer {
    pub fn start(command: &str, bounds: Bounds) -> Result<Self, Error> {
        let (process, info) = greet(command, bounds)?;
        let state = State {
            process: Some(process),
            next_id: 1,
            names: info.profiles.iter().map(|&it| (it, info.name_for(it).into())).collect(),
            last_stderr: String::new(),
            unconfirmed: 0,
            traces: Traces::default(),
        };
        Ok(Self {
            info,
            command: command.into(),
            shown: masked(command),
            bounds,
            last_moment: OnceLock::new(),
            tracer: Tracer::default(),
            losses: AtomicUsize::new(0),
            state: Mutex::new(state),
        })
    }

    /// How long the next answer may take.
    fn patience(&self) -> Duration {
        let left = self.last_moment.get().map(|end| end.saturating_duration_since(Instant::now()));
        left.map_or(self.timeout(), |left| left.min(self.timeout()))
    }

    fn timeout(&self) -> Duration {
        self.tracer.patience().unwrap_or(self.bounds.answer)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    fn losses(&self) -> usize {
        self.losses.load(Ordering::Relaxed)
    }

    /// Sends all of `cases` at once. If the process dies or hangs, the last answer says so.
    fn exchange(&self, state: &mut State, cases: &[&impl Question]) -> Result<Vec<Answer>, Error> {
        let answers = self.converse(state, cases);
        self.losses.fetch_add(state.process.is_none().into(), Ordering::Relaxed);
        answers
    }

    fn converse(&self, state: &mut State, cases: &[&impl Question]) -> Result<Vec<Answer>, Error> {
        if self.patience().is_zero() {
            return Err(Error::Interrupted);
        }
        let cover = self.tracer.packages(state.process.is_none() || state.next_id == 1);
        let mut process = match state.process.take() {
            Some(process) => process,
            None => greet(&self.command, self.bounds)?.0,
        };
        let ids = state.next_id..state.next_id + cases.len() as u64;
        state.next_id = ids.end;

        for (piece, first_id) in cases.chunks(PIECE).zip(ids.clone().step_by(PIECE)) {
            let mut requests = Vec::new();
            for (id, case) in (first_id..).zip(piece) {
                let (start, bytes) = (requests.len(), case.profile());
                protocol::write_line(&mut requests, id, &Request { case, cover });
                if let Some(name) = state.names.get(&bytes).filter(|name| *name != bytes.name()) {
                    protocol::rename_profile(&mut requests, start, bytes, name);
                }
            }
            process.send(requests, piece.len());
        }

        let mut answers = Vec::with_capacity(cases.len());
        for (id, case) in ids.zip(cases) {
            let (patience, since) = (self.patience(), Instant::now());
            let line = if patience.is_zero() {
                Err(Silence::TimedOut)
            } else {
                process.read_line(patience)
            };
            self.tracer.note_wait(since.elapsed());
            let read = |line: Vec<u8>| {
                let answer = protocol::read_answer(&line, id, case.op())?;
                if let Answer::Crash(_) = answer {
                    state.traces.show(&line, &self.info.name, &self.command);
                }
                self.tracer.note_places(&line).map(|()| answer)
            };
            let fatal = match line.map(read) {
                Ok(Ok(answer)) => {
                    answers.push(answer);
                    continue;
                }
                Ok(Err(cause)) => return Err(unusable(&self.info.name, cause, &mut process)),
                Err(Silence::Ended(how)) => Answer::Died(how),
                Err(Silence::TimedOut) if patience < self.timeout() => {
                    state.last_stderr = process.kill();
                    return if answers.is_empty() { Err(Error::Interrupted) } else { Ok(answers) };
                }
                Err(Silence::TimedOut) => {
                    Answer::Timeout(format!("no answer within {:?}", self.bounds.answer))
                }
                Err(Silence::LineTooLong) => {
                    return Err(unusable(&self.info.name, endless_line(self.bounds), &mut process));
                }
                Err(Silence::Interrupted) => return Err(Error::Interrupted),
            };
            state.last_stderr = process.kill();
            answers.push(fatal);
            return Ok(answers);
        }
        state.process = Some(process);
        Ok(answers)
    }

    /// A request that has waited out another thread's hang may be refused for its age.
    fn send_unless_old(
        &self,
        requests: &[Exchange],
        losses_then: usize,
    ) -> Result<Vec<Heard>, Error> {
        let state = &mut *self.state();
        if self.losses() > losses_then && requests.iter().any(|it| it.op == Op::Verify) {
            return Ok(vec![Heard { is_void: true, ..Answer::Skip("it grew old".into()).into() }]);
        }
        Ok(self.put(state, &Vec::from_iter(requests))?.into_iter().map(Heard::from).collect())
    }

    fn put(&self, state: &mut State, cases: &[&impl Question]) -> Result<Vec<Answer>, Error> {
        let mut answers: Vec<Answer> = Vec::with_capacity(cases.len());
        let mut window = cases.len();
        let mut unexplained = 0;
        while answers.len() < cases.len() && state.unconfirmed + unexplained <= MOST_UNCONFIRMED {
            let is_fresh_and_alone = state.process.is_none() && window == 1;
            answers.extend(self.exchange(state, &cases[answers.len()..][..window])?);
            // With no time left to confirm a failure, what was seen is reported.
            let is_late = |end: &Instant| Instant::now() + self.bounds.answer * 3 / 2 >= *end;
            let is_suspicion = self.tracer.patience().is_some()
                && matches!(answers.last(), Some(Answer::Timeout(_)));
            if is_suspicion || self.last_moment.get().is_some_and(is_late) {
                return Ok(answers);
            }
            if !is_fresh_and_alone && answers.pop_if(|answer| answer.is_fatal()).is_some() {
                answers.extend(self.exchange(state, &cases[answers.len()..][..1])?);
                unexplained += 1;
                // A peer that holds answers back loses them when it dies, so the culprit may come later.
                window = 1;
            }
            if answers.last().is_some_and(Answer::is_fatal) {
                return Ok(answers);
            }
        }
        state.unconfirmed += unexplained;
        if state.unconfirmed > MOST_UNCONFIRMED {
            let cause = "it keeps dying or hanging, but not on any one input in a fresh process; expected it to answer until its input ends";
            return Err(Error::Peer {
                name: self.info.name.clone(),
                cause: cause.into(),
                stderr: state.last_stderr.clone(),
            });
        }
        Ok(answers)
    }
}

impl Transport for ChildPeer {
    fn send(&self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        self.send_unless_old(requests, self.losses())
    }

    /// Once an input has cost a restart, the run must first see which others would.
    fn can_be_shared(&self) -> bool {
        self.losses() == 0
    }
}

impl Link for ChildPeer {
    fn info(&self) -> &PeerInfo {
        &self.info
    }

    fn command(&self) -> Option<&str> {
        Some(&self.shown)
    }

    fn tracer(&self) -> Option<&Tracer> {
        Some(&self.tracer)
    }

    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        self.put(&mut self.state(), cases)
    }

    fn address_as(&self, bytes: Profile, name: &str) {
        self.state().names.insert(bytes, name.into());
    }

    fn stop_after(&self, deadline: Instant) {
        // An answer that is awaited at the deadline gets its whole time, and its finding a little.
        _ = deadline.checked_add(self.bounds.answer * 3 / 2).map(|end| self.last_moment.set(end));
    }

    fn transport(&self) -> Option<&dyn Transport> {
        Some(self)
    }

    fn unconfirmed_failures(&self) -> usize {
        self.state().unconfirmed
    }

    fn unusable(&self, cause: String) -> Error {
        let state = &mut *self.state();
        let stderr = state
            .process
            .take()
            .map_or_else(|| state.last_stderr.clone(), |mut process| process.kill());
        Error::Peer { name: self.info.name.clone(), cause, stderr }
    }
}

fn greet(command: &str, bounds: Bounds) -> Result<(Process, PeerInfo), Error> {
    let spawned = Process::spawn(command, bounds.line_bytes);
    let mut process = spawned.map_err(|error| Error::Peer {
        name: masked(command),
        cause: format!("`sh` did not start: {error}"),
        stderr: String::new(),
    })?;
    let instead = match process.read_line(bounds.start) {
        Ok(line) => match Hello::read(&line) {
            Ok(info) => return Ok((process, info)),
            Err(why) => {
                format!(
                    "it sent `{}`: {why}",
                    brief(masked_output(command, &String::from_utf8_lossy(&line)).trim(), 200)
                )
            }
        },
        Err(Silence::Ended(how)) => how,
        Err(Silence::TimedOut) => format!(
            "none came within {:?} (is its output flushed? see --start-timeout)",
            bounds.start
        ),
        Err(Silence::LineTooLong) => endless_line(bounds),
        Err(Silence::Interrupted) => return Err(Error::Interrupted),
    };
    Err(unusable(
        &masked(command),
        format!("expected a hello line such as {}, but {instead}", Hello::EXAMPLE),
        &mut process,
    ))
}

fn endless_line(bounds: Bounds) -> String {
    format!(
        "it sent a line longer than {} bytes; expected one JSON object a line (see --max-line)",
        bounds.line_bytes
    )
}

fn unusable(name: &str, cause: String, process: &mut Process) -> Error {
    Error::Peer { name: name.into(), cause, stderr: process.kill() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_request_to_verify_is_void_if_the_process_was_lost_while_it_waited() {
        let hello =
            json!({"sigdiff": 1, "name": "p", "ops": ["sign", "verify"], "profiles": ["rfc9421"]});
        let minute = Duration::from_secs(60);
        let bounds = Bounds { start: minute, answer: minute, line_bytes: 1000 };
        let peer = ChildPeer::start(&format!("echo '{hello}'; read request"), bounds).unwrap();
        let request = json!({"op": "verify", "profile": "rfc9421",
            "message": {"method": "GET", "url": "https://a.example/", "headers": []},
            "key": {"id": "k", "alg": "ed25519", "jwk": {}}});
        let request = [serde_json::from_value(request).unwrap()];

        let before = peer.losses();
        assert!(
            Transport::can_be_shared(&peer) && peer.send(&request).unwrap()[0].answer.is_fatal()
        );
        assert!(
            !Transport::can_be_shared(&peer)
                && peer.send_unless_old(&request, before).unwrap()[0].is_void
        );
        assert!(!peer.send(&request).unwrap()[0].is_void);
    }
}
