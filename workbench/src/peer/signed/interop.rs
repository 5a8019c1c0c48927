//! One peer's `sign` into another's `verify`, on ordinary requests.

use sigdiff_core::{Profile, Role};

use super::failure::{behaviour_of_fault, behaviour_of_mistake};
use super::faults;
use super::link::SignedLink;
use super::live::{LiveRequest, key_for};
use super::probes::with_alg;
use super::quirks::{Effort, Quirks};
use super::sent::Sent;
use super::side::Side;
use super::terms::Terms;
use super::verifier::{is_accepted, verdict};
use super::wire::Wire;
use crate::case::escapes::encode_where;
use crate::case::sketch::{Edit, List, Part, Sketch, key_of};
use crate::case::{Answer, BaseInput, Case, Exchange, Input, Op, Signed};
use crate::generate::ordinary_case;
use crate::http::Body;
use crate::profile::{Demand, Evidence, Rules, Source};
use crate::readings::Applied;
use crate::signing::Algorithm;
use crate::suite::checks::edits::now;
use crate::support::error::Error;

/// As `JSON.stringify` writes it. What a peer does with other spellings is among its behaviours.
const BODY: &str = "{\"to\":\"Zoë\",\"amount\":10}";

/// What came of one pair.
pub(crate) struct Meeting {
    pub algorithm: Option<&'static str>,
    /// One for each request that did not pass.
    pub setbacks: Vec<Setback>,
}

pub(crate) struct Setback {
    pub cause: Cause,
    /// The request, as a case of the operation at fault.
    pub case: Case,
}

pub(crate) enum Cause {
    Fault(Role, Clue),
    /// Why the two do not fit. Neither is wrong.
    Mismatch(String),
}

pub(crate) enum Clue {
    Reading(Applied),
    /// The id of a behaviour of the examination, and a title for it.
    Failure(String, String),
    Answer(Answer),
}

struct Party<'a> {
    wire: Wire<'a>,
    profile: Profile,
    terms: Terms,
    /// None if it fails on the plainest request. It may still work with its own kind.
    start: Option<Case>,
    quirks: Quirks,
}

struct Pair<'a> {
    signer: Party<'a>,
    verifier: Party<'a>,
    /// What both need, and what either lacks.
    terms: Terms,
    /// Departures from the verifier's terms with which it has accepted a request all the same.
    tolerated: Vec<String>,
}

/// A request to the signer, and its answer.
struct Signing {
    live: LiveRequest,
    request: Exchange,
    answer: Answer,
}

impl Signing {
    fn is_refused(&self) -> bool {
        matches!(self.answer, Answer::Skip(_) | Answer::Reject { .. })
    }
}

/// Puts the first `requests` ordinary requests from the first of `both` to the second.
pub(crate) fn meet(both: [(&SignedLink, Profile); 2], requests: u64) -> Result<Meeting, Error> {
    let [(signer, signers), (verifier, verifiers)] = both;
    let mut shared = signer.algorithms(signers)?;
    let theirs = verifier.algorithms(verifiers)?;
    shared.retain(|algorithm| theirs.contains(algorithm));
    let sides = [signer.side(Op::Sign, signers)?, verifier.side(Op::Verify, verifiers)?];
    let [signer, verifier] = [0, 1].map(|at| Party::of(both[at], &sides[at]));
    let terms = joined(&signer.terms, &verifier.terms);
    let mut pair = Pair { signer, verifier, terms, tolerated: Vec::new() };
    let algorithm = pair.choose(&shared)?;
    let mut usable = algorithm.ok_or("They share no algorithm");
    let mut setbacks = Vec::new();
    for number in 0..requests {
        let case =
            pair.terms.fit_ordinary(&ordinary_case(number, Op::Sign, signers, &[Role::Signer]));
        setbacks.extend(match usable {
            Ok(algorithm) => pair.exchange(&with_alg(&case, algorithm))?,
            Err(why) => Some(Setback { cause: Cause::Mismatch(why.into()), case }),
        });
        if let Some(Setback { cause: Cause::Fault(_, Clue::Answer(answer)), .. }) = setbacks.last()
            && answer.is_fatal()
        {
            usable = Err("Not sent, since one of them died or hung on an earlier request");
        }
    }
    Ok(Meeting { algorithm: algorithm.map(|it| it.name()), setbacks })
}

/// The verifier's rules come first, and so its label and its values hold.
fn joined(signer: &Terms, verifier: &Terms) -> Terms {
    let mut terms = Terms { of_transport: signer.of_transport.clone(), ..verifier.clone() };
    terms.fixed_list = terms.fixed_list.or_else(|| signer.fixed_list.clone());
    terms.lacking.extend(signer.lacking.iter().cloned());
    terms.demands.rules.extend(signer.demands.rules.iter().cloned());
    terms
}

impl<'a> Party<'a> {
    fn of((link, profile): (&'a SignedLink, Profile), side: &'a Side) -> Self {
        let (wire, terms) = (side.wire(link.way()), side.terms.clone());
        let start = side.start.as_ref().map(|start| start.with_signed(Signed::default()));
        Self { wire, profile, terms, start, quirks: side.memory().quirks.clone() }
    }

    /// None if it skips the algorithm.
    fn is_right_with(&self, algorithm: Algorithm) -> Result<Option<bool>, Error> {
        let Some(start) = &self.start else { return Ok(Some(false)) };
        let seen =
            self.wire.ask_one(start, &mut self.quirks.with(algorithm, None), Effort::Known)?;
        Ok((!matches!(seen.answer, Answer::Skip(_))).then(|| seen.holds()))
    }

    fn adopt(&mut self, algorithm: Algorithm) -> Result<(), Error> {
        self.quirks = self.quirks.with(algorithm, None);
        if let Some(start) = &self.start
            && self.is_right_with(algorithm)? == Some(false)
        {
            let mistake = self.wire.find_mistake(start, &self.quirks)?;
            self.quirks = self.quirks.with(algorithm, mistake);
        }
        Ok(())
    }

    fn mistake(&self) -> Option<Clue> {
        let mistake = self.quirks.mistakes.get(&self.quirks.algorithm)?;
        let id = behaviour_of_mistake(self.start.as_ref()?.op(), &mistake.name);
        Some(Clue::Failure(id, format!("Its form of a signature {}", mistake.what)))
    }
}

impl Pair<'_> {
    /// The first algorithm that both get right, or else the first that both take.
    fn choose(&mut self, shared: &[Algorithm]) -> Result<Option<Algorithm>, Error> {
        let mut taken = Vec::new();
        for &algorithm in shared {
            let both =
                self.signer.is_right_with(algorithm)?.zip(self.verifier.is_right_with(algorithm)?);
            taken.extend(both.map(|both| (both != (true, true), algorithm)));
        }
        let Some(&(_, algorithm)) = taken.iter().min_by_key(|(is_wrong, _)| *is_wrong) else {
            return Ok(None);
        };
        self.signer.adopt(algorithm)?;
        self.verifier.adopt(algorithm)?;
        Ok(Some(algorithm))
    }

    /// None if the request passes. Whoever sees their signer refuse a request asks in another way.
    fn exchange(&mut self, case: &Case) -> Result<Option<Setback>, Error> {
        let first = self.sign(case)?;
        if first.as_ref().is_ok_and(Signing::is_refused) {
            for other in self.other_ways(case) {
                if let Ok(signing) = self.sign(&other)?
                    && !signing.is_refused()
                {
                    return self.deliver(&other, signing);
                }
            }
        }
        match first {
            Ok(signing) => self.deliver(case, signing),
            Err(why) => Ok(Some(Setback {
                cause: Cause::Mismatch(format!("It cannot be sent: {why}")),
                case: case.clone(),
            })),
        }
    }

    /// With the query escaped as browsers or other clients do, or without one component that
    /// neither peer demands.
    fn other_ways(&self, case: &Case) -> Vec<Case> {
        let mut escaped = Sketch::of(case);
        for url in escaped.url.iter_mut() {
            url[Part::Query] = encode_where(&url[Part::Query], |byte| b"'[]".contains(&byte));
        }
        let count = escaped.draft.as_ref().map_or(0, |draft| draft.list.components.len());
        let without = |position| {
            let mut sketch = escaped.clone();
            sketch.draft.iter_mut().for_each(|it| it.uncover(case.role, |at| at == position));
            self.terms.fit(&sketch.to_case())
        };
        let all = std::iter::once(escaped.to_case())
            .chain((0..count).rev().filter(|_| count > 1).map(without));
        all.filter(|other| other != case).collect()
    }

    /// Or why the verifier's transport, which says where the request goes, cannot carry it.
    fn sign(&self, case: &Case) -> Result<Result<Signing, String>, Error> {
        let wire = Wire {
            demands: &self.terms.demands,
            offered: self.signer.wire.offered,
            ..self.verifier.wire
        };
        let live = match LiveRequest::with_body(wire, case, self.signer.quirks.algorithm, BODY) {
            Ok(live) => live,
            Err(why) => return Ok(Err(why)),
        };
        let request = live.to_sign().expect("a fitted list can be wished for");
        let answer = self.signer.wire.send_one(request.clone())?;
        Ok(Ok(Signing { live, request, answer }))
    }

    fn deliver(&mut self, case: &Case, signing: Signing) -> Result<Option<Setback>, Error> {
        let Signing { live, request, answer } = signing;
        let failed = |cause| Ok(Some(Setback { cause, case: case.clone() }));
        let signers = |clue| failed(Cause::Fault(Role::Signer, clue));
        let mismatched = |why| failed(Cause::Mismatch(why));
        let output = match (&answer, lack(&self.verifier.terms, &self.signer.terms)) {
            (Answer::Ok(output), _) => output.clone(),
            (Answer::Skip(_) | Answer::Reject { .. }, Some(name)) => {
                return mismatched(format!(
                    "The verifier needs {name}, which the signer does not support"
                ));
            }
            (Answer::Skip(why), _) => return mismatched(format!("The signer skips it: {why}")),
            _ => return signers(Clue::Answer(answer)),
        };
        let sent = match Sent::of(&live, &output) {
            Ok(sent) => sent,
            Err(what) => return signers(Clue::Answer(Answer::described(what))),
        };
        let mismatches = self.mismatches(&sent);
        let answer = verdict(self.verifier.wire.send_one(Exchange {
            offered: self.verifier.wire.offered.into(),
            profile: self.verifier.profile,
            ..delivered(&sent, request)
        })?);
        if is_accepted(&answer) {
            self.tolerated.extend(mismatches);
            return Ok(None);
        }
        match (mismatches.into_iter().next(), &answer) {
            (Some(why), Answer::Skip(_) | Answer::Reject { .. }) => return mismatched(why),
            (_, Answer::Skip(why)) => return mismatched(format!("The verifier skips it: {why}")),
            _ => {}
        }
        let fault = faults::of(&sent, &output, &live, self.signer.wire.demands).into_iter().next();
        let fault = fault.map(|fault| Clue::Failure(behaviour_of_fault(&fault), fault.title));
        let bytes = match sent.signed_base(&self.signer.quirks, Effort::Quick) {
            Some((readings, _)) => readings.into_iter().next().map(Clue::Reading),
            None => Some(Clue::Answer(Answer::described(Answer::UNKNOWN_BYTES))),
        };
        match self.signer.mistake().or(bytes).or(fault) {
            Some(clue) => signers(clue),
            None => self.verifiers(&sent, case, answer),
        }
    }

    /// Where the signer's own choices lie outside what the verifier takes, neither is at fault.
    fn mismatches(&self, sent: &Sent) -> Vec<String> {
        let (terms, signature, message) =
            (&self.verifier.terms, &sent.signature, &sent.input.message);
        let [ours, theirs] = [&self.signer, &self.verifier].map(|it| &it.terms.demands.policy.name);
        let mut all = Vec::new();
        if self.signer.profile != self.verifier.profile {
            all.push(format!("The signer follows {ours}, and the verifier {theirs}"));
        }
        let list = List::of(&signature.list);
        let components = list.components.iter().filter_map(|it| terms.lack_in(it));
        let params =
            list.params.iter().filter_map(|param| terms.lacking.get(key_of(param)).cloned());
        all.extend(
            components
                .chain(params)
                .map(|name| format!("The signer adds {name}, which the verifier does not support")),
        );
        // To break a profile that both follow is the signer's fault.
        let mut requirements = terms.demands.rules.clone();
        requirements.retain(|rule| ours != theirs || rule.source != Source::Profile);
        requirements.iter_mut().for_each(|rule| rule.level = crate::profile::Level::Must);
        let (rules, body) = (Rules { requirements, ..Rules::default() }, message.body.clone());
        let body = &Body::exact(body.unwrap_or_default());
        let breaches =
            rules.breaches(&Evidence { message, request: None, body, signature, now: Some(now()) });
        let demands = breaches.iter().filter_map(|breach| Some(wanted(&breach.rule?.demand)));
        all.extend(
            demands
                .map(|name| format!("The verifier needs {name}, which the signer does not give")),
        );
        all.retain(|why| !self.tolerated.contains(why));
        all
    }

    /// The signature is right, so the verifier is asked the same with ours, and searched.
    fn verifiers(
        &mut self,
        sent: &Sent,
        asked: &Case,
        answer: Answer,
    ) -> Result<Option<Setback>, Error> {
        let case =
            Case::new(asked.profile, Role::Signer, Input::Base(Box::new(sent.input.clone())));
        let mut sketch = Sketch::of(
            &case.with_signed(asked.signed.as_deref().cloned().unwrap_or(Signed::default())),
        );
        sketch.url = Sketch::of(asked).url;
        sketch.set_role(Role::Verifier);
        let label = &sent.signature.label;
        sketch.apply(Edit::Envelope(&format!("{label}=LIST"), &format!("{label}=:TOKEN:"), None));
        let case = self.verifier.terms.fit(&sketch.to_case());
        let seen = self.verifier.wire.ask_one(&case, &mut self.verifier.quirks, Effort::Quick)?;
        let reading = seen.readings.into_iter().next().map(Clue::Reading);
        let clue = self.verifier.mistake().or(reading).unwrap_or(Clue::Answer(answer));
        Ok(Some(Setback { cause: Cause::Fault(Role::Verifier, clue), case }))
    }
}

/// What `needy` always needs, and `other` does not support.
fn lack(needy: &Terms, other: &Terms) -> Option<String> {
    let is_lacking = |demand: &&Demand| match demand {
        Demand::Cover(any) => any.iter().all(|it| other.lack_in(&it.under("sig1")).is_some()),
        Demand::Param { name, .. } => other.lacking.contains(name),
        _ => false,
    };
    needy.demands.always().find(is_lacking).map(wanted)
}

/// To follow "needs".
fn wanted(demand: &Demand) -> String {
    match demand {
        Demand::Cover(any) => Vec::from_iter(any.iter().map(|it| it.name())).join(" or "),
        Demand::Param { name, values, .. } => values
            .first()
            .map_or_else(|| format!("the parameter {name}"), |value| format!("{name}={value}")),
        Demand::Label(label) => format!("the label {label}"),
        other => other.subject(),
    }
}

/// The signed message as a server gets it.
fn delivered(sent: &Sent, signed: Exchange) -> Exchange {
    let BaseInput { mut message, .. } = sent.input.clone();
    let url = crate::case::sketch::UrlParts::split(message.url.as_deref().unwrap_or_default());
    let length = message.body.as_ref().map(|body| ("content-length", body.len().to_string()));
    for (name, value) in length.into_iter().chain([("host", url.host_and_port())]) {
        if crate::http::field(&message, name).is_none() {
            message.headers.push((name.into(), value));
        }
    }
    let keyid = sent.signature.param("keyid").unwrap_or(signed.key.id.clone());
    let key = key_for(Op::Verify, sent.algorithm, &keyid);
    Exchange { op: Op::Verify, message, wishes: None, label: None, key, ..signed }
}
