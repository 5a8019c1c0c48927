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
use crate::case::sketch::{Edit, List, Sketch, key_of};
use crate::case::{Answer, BaseInput, Case, Exchange, Input, Op, Signed};
use crate::generate::ordinary_case;
use crate::http::Body;
use crate::profile::{Demand, Evidence, Rules, Source};
use crate::readings::Applied;
use crate::signing::Algorithm;
use crate::support::error::Error;

/// What came of one pair.
#[derive(Default)]
pub(crate) struct Meeting {
    pub algorithm: Option<&'static str>,
    pub passed: u64,
    /// One for each request that did not pass.
    pub failures: Vec<Blame>,
    /// Why the pair, or the last request that was left out, could not be tried.
    pub obstacle: Option<String>,
}

/// Whose fault a failed request is, and what is known of the fault.
pub(crate) struct Blame {
    pub side: Role,
    pub clue: Clue,
    /// The request, as a case of that side's operation.
    pub case: Case,
}

pub(crate) enum Clue {
    Reading(Applied),
    /// The id of a behaviour of the examination, and a title for it.
    Failure(String, String),
    Answer(Answer),
}

struct Party<'a> {
    wire: Wire<'a>,
    terms: Terms,
    start: Case,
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

enum Passage {
    Passed,
    Failed(Box<Blame>),
    LeftOut(String),
}

/// Tries the first `requests` ordinary requests.
pub(crate) fn meet(
    signer: &SignedLink,
    verifier: &SignedLink,
    profile: Profile,
    requests: u64,
) -> Result<Meeting, Error> {
    let hindered = |why: String| Ok(Meeting { obstacle: Some(why), ..Meeting::default() });
    let mut shared = signer.algorithms(profile)?;
    let theirs = verifier.algorithms(profile)?;
    shared.retain(|algorithm| theirs.contains(algorithm));
    let sides = [signer.side(Op::Sign, profile)?, verifier.side(Op::Verify, profile)?];
    let parties = [Party::of(signer, &sides[0]), Party::of(verifier, &sides[1])];
    let [Some(signer), Some(verifier)] = parties else {
        return hindered("one of them fails on the plainest request".into());
    };
    let mut pair = match joined(&signer.terms, &verifier.terms) {
        Ok(terms) => Pair { signer, verifier, terms, tolerated: Vec::new() },
        Err(why) => return hindered(why),
    };
    let Some(algorithm) = pair.choose(&shared)? else {
        return hindered("they share no algorithm".into());
    };
    let mut meeting = Meeting { algorithm: Some(algorithm.name()), ..Meeting::default() };
    for number in 0..requests {
        let case =
            pair.terms.fit_ordinary(&ordinary_case(number, Op::Sign, profile, &[Role::Signer]));
        match pair.exchange(&with_alg(&case, algorithm))? {
            Passage::Passed => meeting.passed += 1,
            Passage::LeftOut(why) => meeting.obstacle = Some(why),
            Passage::Failed(blame) => {
                let is_fatal = matches!(&blame.clue, Clue::Answer(answer) if answer.is_fatal());
                meeting.failures.push(*blame);
                if is_fatal {
                    break;
                }
            }
        }
    }
    // Where no signature could be tried, the signer's few refusals are no share of anything.
    let is_unsigned = |blame: &Blame| {
        blame.side == Role::Signer && matches!(blame.clue, Clue::Answer(Answer::Reject { .. }))
    };
    if meeting.passed == 0 && meeting.obstacle.is_some() && meeting.failures.iter().all(is_unsigned)
    {
        meeting.failures.clear();
    }
    Ok(meeting)
}

fn joined(signer: &Terms, verifier: &Terms) -> Result<Terms, String> {
    for (needy, other, who, whom) in
        [(verifier, signer, "verifier", "signer"), (signer, verifier, "signer", "verifier")]
    {
        let lack = |demand: &Demand| match demand {
            Demand::Cover(any) => {
                let lacks = any.iter().map(|wanted| other.lack_in(&wanted.under("sig1")));
                lacks.collect::<Option<Vec<_>>>()?.pop()
            }
            Demand::Param { name, .. } => other.lacking.get(name).cloned(),
            _ => None,
        };
        if let Some(name) = needy.demands.always().find_map(lack) {
            return Err(format!("the {who} needs {name}, which the {whom} does not support"));
        }
    }
    // The verifier's rules come first, and so its label and its values hold.
    let mut terms = Terms { of_transport: signer.of_transport.clone(), ..verifier.clone() };
    terms.lacking.extend(signer.lacking.iter().cloned());
    terms.demands.rules.extend(signer.demands.rules.iter().cloned());
    Ok(terms)
}

impl<'a> Party<'a> {
    fn of(link: &'a SignedLink, side: &'a Side) -> Option<Self> {
        let (wire, terms) = (side.wire(link.way()), side.terms.clone());
        let start = side.start.as_ref()?.with_signed(Signed::default());
        Some(Self { wire, terms, start, quirks: side.memory().quirks.clone() })
    }

    /// None if it skips the algorithm.
    fn is_right_with(&self, algorithm: Algorithm) -> Result<Option<bool>, Error> {
        let seen = self.wire.ask_one(
            &self.start,
            &mut self.quirks.with(algorithm, None),
            Effort::Known,
        )?;
        Ok((!matches!(seen.answer, Answer::Skip(_))).then(|| seen.holds()))
    }

    fn adopt(&mut self, algorithm: Algorithm) -> Result<(), Error> {
        self.quirks = self.quirks.with(algorithm, None);
        if self.is_right_with(algorithm)? == Some(false) {
            let mistake = self.wire.find_mistake(&self.start, &self.quirks)?;
            self.quirks = self.quirks.with(algorithm, mistake);
        }
        Ok(())
    }

    fn mistake(&self) -> Option<Clue> {
        let mistake = self.quirks.mistakes.get(&self.quirks.algorithm)?;
        let id = behaviour_of_mistake(self.start.op(), &mistake.name);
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

    fn exchange(&mut self, case: &Case) -> Result<Passage, Error> {
        let signers = |clue| {
            Ok(Passage::Failed(Box::new(Blame { side: Role::Signer, clue, case: case.clone() })))
        };
        // The verifier's transport says where the request goes.
        let wire = Wire {
            demands: &self.terms.demands,
            offered: self.signer.wire.offered,
            ..self.verifier.wire
        };
        let live = match LiveRequest::new(wire, case, self.signer.quirks.algorithm) {
            Ok(live) => live,
            Err(why) => return Ok(Passage::LeftOut(why)),
        };
        let request = live.to_sign().expect("a fitted list can be wished for");
        let answer = self.signer.wire.send_one(request.clone())?;
        let output = match &answer {
            Answer::Skip(why) => {
                return Ok(Passage::LeftOut(format!("the signer skips it: {why}")));
            }
            Answer::Ok(output) => output.clone(),
            _ => return signers(Clue::Answer(answer)),
        };
        let sent = match Sent::of(&live, &output) {
            Ok(sent) => sent,
            Err(what) => return signers(Clue::Answer(Answer::described(what))),
        };
        let mismatch = self.mismatch(&sent).filter(|why| !self.tolerated.contains(why));
        let answer = verdict(self.verifier.wire.send_one(Exchange {
            offered: self.verifier.wire.offered.into(),
            ..delivered(&sent, request)
        })?);
        if is_accepted(&answer) {
            self.tolerated.extend(mismatch);
            return Ok(Passage::Passed);
        }
        match (mismatch, &answer) {
            (Some(why), _) => return Ok(Passage::LeftOut(why)),
            (_, Answer::Skip(why)) => {
                return Ok(Passage::LeftOut(format!("the verifier skips it: {why}")));
            }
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
    fn mismatch(&self, sent: &Sent) -> Option<String> {
        let (terms, signature, message) =
            (&self.verifier.terms, &sent.signature, &sent.input.message);
        let list = List::of(&signature.list);
        let component = list.components.iter().find_map(|it| terms.lack_in(it));
        let param = list.params.iter().find_map(|param| terms.lacking.get(key_of(param)).cloned());
        if let Some(name) = component.or(param) {
            return Some(format!("the signer adds {name}, which the verifier does not support"));
        }
        // To break a profile that both follow is the signer's fault.
        let is_shared = terms.demands.policy.name == self.signer.terms.demands.policy.name;
        let mut requirements = terms.demands.rules.clone();
        requirements.retain(|rule| !is_shared || rule.source != Source::Profile);
        requirements.iter_mut().for_each(|rule| rule.level = crate::profile::Level::Must);
        let (rules, body) = (Rules { requirements, ..Rules::default() }, message.body.clone());
        let body = &Body::exact(body.unwrap_or_default());
        let breaches =
            rules.breaches(&Evidence { message, request: None, body, signature, now: None });
        let name = match &breaches.iter().find_map(|breach| breach.rule)?.demand {
            Demand::Cover(any) => any[0].name().into(),
            Demand::Param { name, .. } => format!("its own {name}"),
            Demand::Label(label) => format!("the label {label}"),
            other => other.subject(),
        };
        Some(format!("the verifier needs {name}, which the signer does not give"))
    }

    /// The signature is right, so the verifier is asked the same with ours, and searched.
    fn verifiers(&mut self, sent: &Sent, asked: &Case, answer: Answer) -> Result<Passage, Error> {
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
        Ok(Passage::Failed(Box::new(Blame { side: Role::Verifier, clue, case })))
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
