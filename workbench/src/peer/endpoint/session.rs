//! One run's talk with a server: each request, what its answer means, and the controls between them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::advice::Rebuff;
use super::courier::{Courier, Received, Resent, Trouble};
use super::echo::{Echo, adcp_code};
use super::settings::Settings;
use super::site::{Promise, Site};
use super::verdict::{Contrast, Interpreter, Reaction, Verdict, route, with_broken_signature};
use crate::case::sketch::UrlParts;
use crate::case::{Answer, BaseInput, Case, Exchange, Input, evaluate};
use crate::http::client::Client;
use crate::http::lines_of;
use crate::http::wire::{Request, Response};
use crate::peer::{Control, Heard, Transport, Wanted};
use crate::readings::Applied;
use crate::readings::hops::forward;

/// One control is repeated after this many requests.
const BETWEEN_CONTROLS: u64 = 100;
/// How often a control is signed anew, if it had to be sent twice.
const MOST_CONTROL_TRIES: usize = 3;
/// How often in a row a request may have to be signed anew.
const MOST_VOID: usize = 10;
pub(super) const TOO_SOON: &str =
    "--max-requests or --time ended the run before a control could show that it checks signatures";
const MOST_SUSPECTS: usize = 16;

pub(super) struct Session {
    pub courier: Courier,
    /// The changes that `listen` saw.
    pub suspects: BTreeSet<Applied>,
    settings: Arc<Settings>,
    site: Arc<Site>,
    interpreter: Interpreter,
    /// Requests that pass, each with the status that it got at first.
    controls: Vec<(Control, u16)>,
    controls_repeated: usize,
    sent_at_last_control: u64,
    /// Whether a request that got 429 or 503 was seen to keep its nonce.
    busy_spares_nonces: bool,
    void_in_a_row: usize,
    /// The most telling answer before any request passed.
    rebuff: Option<Rebuff>,
}

impl Session {
    pub fn new(settings: Arc<Settings>, site: Arc<Site>, client: Client) -> Self {
        let mut courier = Courier::new(client, settings.interval, settings.timeout);
        courier.most_requests = settings.most_requests;
        Self {
            courier,
            suspects: BTreeSet::new(),
            settings,
            site,
            interpreter: Interpreter::default(),
            controls: Vec::new(),
            controls_repeated: 0,
            sent_at_last_control: 0,
            busy_spares_nonces: false,
            void_in_a_row: 0,
            rebuff: None,
        }
    }

    /// A failure counts only if a control passes straight after it.
    pub fn put(
        &mut self,
        transport: &dyn Transport,
        exchange: &Exchange,
    ) -> Result<Heard, Trouble> {
        let heard = self.hear(exchange);
        self.void_in_a_row =
            if heard.as_ref().is_ok_and(|it| it.is_void) { self.void_in_a_row + 1 } else { 0 };
        if self.void_in_a_row > MOST_VOID {
            let why =
                "it answers a request only when it comes again, and then refuses it; lower --rate";
            return Err(Trouble::OfServer(why.into()));
        }
        let is_due = match &heard {
            Ok(Heard { answer: Answer::Crash(_), .. }) | Err(Trouble::OfRequest(_)) => true,
            Ok(_) => self.courier.sent - self.sent_at_last_control >= BETWEEN_CONTROLS,
            Err(_) => false,
        };
        if is_due && !self.controls.is_empty() {
            self.controls_repeated += 1;
            self.repeat_control(transport, self.controls_repeated % self.controls.len())?;
        }
        heard
    }

    /// Learns what each control gets, valid and broken, and keeps those that pass.
    pub fn watch(
        &mut self,
        transport: &dyn Transport,
        controls: Vec<Control>,
    ) -> Result<(), Trouble> {
        self.rebuff = None;
        for control in controls {
            let fresh = || with_broken_signature(&self.site.request(&control(transport)?).ok()?);
            let forged = fresh().filter(|it| self.interpreter.control_of(it).is_none());
            let (Some(forged), again) = (forged, fresh()) else { continue };
            let Some((request, response)) = self.send_control(transport, &control)? else {
                continue;
            };
            let (valid, broken) = (Reaction::of(&response), ask(&mut self.courier, &forged)?);
            // A server that gives a broken signature no answer has not let it through.
            let broken = broken.unwrap_or(Reaction::NONE);
            if !valid.passes_beside(broken) {
                self.note_rebuff(request, response, Some(broken));
                continue;
            }
            let again = again.filter(|_| broken.status != 401 && !broken.is_success());
            let again = again.map(|request| ask(&mut self.courier, &request)).transpose()?;
            let has_steady_words = again.flatten() == Some(broken);
            self.interpreter.learn(Contrast { request: forged, valid, broken, has_steady_words });
            self.controls.push((control, valid.status));
        }
        // The last controls have their share of the budget set aside, and may meet a rate limit.
        let reserve = (self.controls.len() + 2 * MOST_CONTROL_TRIES) as u64;
        self.courier.most_requests =
            self.settings.most_requests.map(|it| it.saturating_sub(reserve));
        if self.controls.is_empty() {
            Err(Trouble::OfServer(self.why_nothing_passes()))
        } else {
            Ok(())
        }
    }

    /// Repeats every control, though the run's time or budget be spent.
    pub fn conclude(&mut self, transport: &dyn Transport) -> Result<(), Trouble> {
        let limits = (self.courier.last_moment.take(), self.courier.most_requests);
        self.courier.most_requests = self.settings.most_requests;
        let result = (0..self.controls.len()).try_for_each(|it| self.repeat_control(transport, it));
        (self.courier.last_moment, self.courier.most_requests) = limits;
        match result {
            Ok(()) if self.controls.is_empty() && self.courier.sent > 0 => {
                Err(Trouble::Interrupted)
            }
            result => result,
        }
    }

    /// A run whose budget ends before its first control has shown nothing.
    pub fn ending(&self, trouble: Trouble) -> Trouble {
        match trouble {
            Trouble::Interrupted
                if self.controls.is_empty() && !crate::support::interrupt::is_requested() =>
            {
                Trouble::OfServer(TOO_SOON.into())
            }
            _ => trouble,
        }
    }

    pub fn why_nothing_passes(&self) -> String {
        let Some(rebuff) = &self.rebuff else { return "no request could be sent to it".into() };
        let (said, advice) = (rebuff.in_words(&self.settings), rebuff.advice(&self.settings));
        format!("no signed request passes. {said}. {advice}")
    }

    fn hear(&mut self, exchange: &Exchange) -> Result<Heard, Trouble> {
        let skip = |why: String| Heard::from(Answer::Skip(why));
        let with_bytes = |request: Request| Ok((request.to_bytes()?, request));
        let (bytes, request) = match self.site.request(exchange).and_then(with_bytes) {
            Ok(sendable) => sendable,
            Err(why) => return Ok(skip(why.into())),
        };
        let Received { response, resent } = self.courier.deliver(&bytes)?;
        let (got, echo, mut twin) = (Reaction::of(&response), Echo::of(&response), None);
        let verdict = match &echo {
            Some(echo) if echo.covers_a_field_added_to(&request) => {
                return Ok(skip("a covered field was added on the way".into()));
            }
            Some(echo) if echo.valid => Verdict::Accepted,
            _ => self.interpreter.judge(&request, got, &mut |other| {
                ask(&mut self.courier, other).inspect(|reaction| twin = *reaction)
            })?,
        };
        if let Some(resent) = resent.filter(|_| has_nonce(&request)) {
            let was_busy = resent == Resent::WhenBusy;
            self.busy_spares_nonces |= was_busy && got.is_success();
            if !(got.is_success() || (was_busy && self.busy_spares_nonces)) {
                // It may be one that closes each connection without saying so.
                self.courier.hang_up();
                let why = "it was sent twice, and may have been refused as a replay";
                return Ok(Heard { is_void: true, ..skip(why.into()) });
            }
        }
        let untold = || skip(format!("it gets {} with a broken signature too", got.status));
        let heard = match (verdict, echo) {
            // Code after the check may as well have refused what is ill formed.
            (Verdict::Accepted, _)
                if !self.interpreter.is_known_to_pass(got) && !is_well_formed(exchange) =>
            {
                skip(format!("it gets {}, which may or may not be a refusal", got.status))
            }
            (Verdict::Accepted, _) => return Ok(Answer::verified().into()),
            (Verdict::Refused, Some(echo)) => self.hear_echo(exchange, &echo),
            (Verdict::Refused, None) => refusal(&response).into(),
            (Verdict::Crashed, _) => Answer::Crash(format!("it answers {}", got.status)).into(),
            (Verdict::Untold, _) => untold(),
            (Verdict::Unchecked, _) => {
                let is_signed = lines_of(&request.headers, "signature").next().is_some();
                match (self.site.promise(route(&request)), is_well_formed(exchange)) {
                    (Promise::Listed, is_well_formed) if is_well_formed || !is_signed => {
                        Answer::verified().into()
                    }
                    (Promise::Implied, true) => Heard { is_unguarded: true, ..untold() },
                    _ => untold(),
                }
            }
        };
        if self.controls.is_empty() {
            self.note_rebuff(request, response, twin);
        }
        Ok(heard)
    }

    fn hear_echo(&mut self, exchange: &Exchange, echo: &Echo) -> Heard {
        let [sent, arrived] = [&exchange.message, &echo.request]
            .map(|message| UrlParts::split(message.url.as_deref().unwrap_or_default()));
        let changes = forward::between(&sent, &arrived, self.site.prefix());
        let room = MOST_SUSPECTS.saturating_sub(self.suspects.len());
        self.suspects.extend(changes.iter().take(room).cloned());
        let wanted = echo.wanted_base().map_or(Wanted::NoBase, Wanted::Base);
        Heard { suspects: vec![changes], wanted, ..echo.refusal().into() }
    }

    fn repeat_control(
        &mut self,
        transport: &dyn Transport,
        position: usize,
    ) -> Result<(), Trouble> {
        let controls = std::mem::take(&mut self.controls);
        let (control, status) = &controls[position];
        let (sent, status) = (self.send_control(transport, control), *status);
        (self.controls, self.sent_at_last_control) = (controls, self.courier.sent);
        let now = match sent {
            Ok(Some((_, response)))
                if response.status == status || Reaction::of(&response).is_success() =>
            {
                return Ok(());
            }
            Ok(Some((request, response))) => {
                Rebuff { request, response, broken: None }.in_words(&self.settings)
            }
            Ok(None) => "it cannot be sent".into(),
            Err(Trouble::OfRequest(fault)) => fault.to_string(),
            Err(trouble) => return Err(trouble),
        };
        Err(Trouble::OfServer(format!(
            "after {} requests, a valid one that got {status} at first no longer passes: {now}. The \
             run's answers cannot be trusted",
            self.courier.sent
        )))
    }

    /// None if it cannot be sent.
    fn send_control(
        &mut self,
        transport: &dyn Transport,
        control: &Control,
    ) -> Result<Option<(Request, Response)>, Trouble> {
        let mut last = None;
        for _ in 0..MOST_CONTROL_TRIES {
            let request = control(transport).and_then(|it| self.site.request(&it).ok());
            let Some((Ok(bytes), request)) = request.map(|it| (it.to_bytes(), it)) else { break };
            let Received { response, resent } = self.courier.deliver(&bytes)?;
            let is_sure = resent.is_none() || Reaction::of(&response).is_success();
            last = Some((request, response));
            if is_sure {
                break;
            }
        }
        Ok(last)
    }

    /// The first is kept, unless it only says that there is no such route.
    fn note_rebuff(&mut self, request: Request, response: Response, broken: Option<Reaction>) {
        let is_lost = |response: &Response| [404, 405].contains(&response.status);
        if self.rebuff.as_ref().is_none_or(|first| is_lost(&first.response) && !is_lost(&response))
        {
            self.rebuff = Some(Rebuff { request, response, broken });
        }
    }
}

/// What a further request gets, if it gets an answer.
fn ask(courier: &mut Courier, request: &Request) -> Result<Option<Reaction>, Trouble> {
    let Ok(bytes) = request.to_bytes() else { return Ok(None) };
    match courier.deliver(&bytes) {
        Ok(received) => Ok(Some(Reaction::of(&received.response))),
        Err(Trouble::OfRequest(_)) => Ok(None),
        Err(trouble) => Err(trouble),
    }
}

/// None of a server's free text reaches a finding: it may echo a secret, or word each refusal anew.
fn refusal(response: &Response) -> Answer {
    let status = match response.status {
        400 => "Bad Request".into(),
        401 => "Unauthorized".into(),
        403 => "Forbidden".into(),
        other => format!("status {other}"),
    };
    let code = lines_of(&response.headers, "www-authenticate").find_map(adcp_code);
    let reason = code.as_ref().map_or(status.clone(), |code| format!("{status} with {code}"));
    Answer::Reject { reason, code }
}

fn has_nonce(request: &Request) -> bool {
    lines_of(&request.headers, "signature-input").any(|line| line.contains("nonce="))
}

fn is_well_formed(exchange: &Exchange) -> bool {
    let input = BaseInput { message: exchange.message.clone(), ..BaseInput::default() };
    let role = sigdiff_core::Role::Verifier;
    evaluate(&Case::new(exchange.profile, role, Input::Base(input.into()))).is_ok()
}
