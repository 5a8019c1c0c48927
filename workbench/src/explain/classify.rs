//! From a witness to a finding: its rule, its standing, and its kind.

use sigdiff_core::{Rule, token};

use super::account::derivation;
use super::cause::{Cause, Pattern};
use super::causes::Knowledge;
use super::deviation::Deviation;
use super::questioner::Questioner;
use crate::case::sketch::{List, Part, Place, Sketch, UrlParts};
use crate::case::{Answer, Case, Input, Output};
use crate::judge::{Observation, Symptom, symptom};
use crate::peer::UnderTest;
use crate::readings::Applied;
use crate::store::results::Between;
use crate::store::{Finding, Kind};
use crate::support::error::Error;
use crate::traits::{self, LocatedTraits, TraitSet};

pub(super) fn classify(
    known: Knowledge<'_>,
    witness: &Observation,
    traits: TraitSet,
    deviation: &Deviation,
) -> Result<Cause, Error> {
    let Observation { asked, reply } = witness;
    let symptom = witness.symptom().unwrap_or(Symptom::Differs);
    let partner = if reply.rival.is_none() {
        find_partner(known.questioner, witness, &traits)?
    } else {
        None
    };
    let kind = partner.as_ref().map_or(Kind::of(symptom), |(kind, _)| *kind);
    let partner = partner.map(|(_, partner)| partner);
    let account = known.account(witness);
    let (rule, standing) = account.ruling(deviation, witness);
    let deviation = account.find(deviation).unwrap_or(deviation);
    // A reading knows which step it is about, where the bytes may suggest another.
    let step = deviation.reading().map(|it| it.reading()).filter(|it| it.has_views());
    let step =
        step.and_then(|it| it.rule).filter(|&it| it != Rule::Derived && asked.refusal.is_none());
    let rule = step.or(rule);
    // One misreading of a URL often shows in several of its parts.
    let has_no_cause = |other: &&Deviation| {
        deviation.reading().is_none()
            && *other != deviation
            && !known.causes.patterns().any(|pattern| pattern.covers(other, asked.traits()))
    };
    let deviations = [deviation].into_iter().chain(account.unpredicted().filter(has_no_cause));
    let deviations = deviations.cloned().collect();
    let part =
        if traits.is_empty() { odd_part(&asked.case, &known.questioner.plain) } else { None };
    let peer = &known.questioner.tested.info.name;
    let finding = Finding {
        cause: traits::name_of(&traits),
        part: traits.is_empty().then(|| part.map_or("any", Part::name).into()),
        rule,
        standing,
        partner: partner.as_ref().map(|partner| partner.case().clone()),
        partner_expected: partner.as_ref().map(|partner| partner.asked.core.clone()),
        partner_actual: partner.map(|partner| partner.reply.actual),
        between: between(&known.questioner.tested, witness),
        ..Finding::new(peer, asked.case.clone(), kind, asked.core.clone(), reply.actual.clone())
    };
    let id = known.causes.next_id();
    Ok(Cause {
        pattern: Pattern { id, traits, part, deviations, standing, is_fatal: reply.is_fatal() },
        finding,
        more: Vec::new(),
        searched_with: known.held.len(),
    })
}

pub(super) fn between(tested: &UnderTest, witness: &Observation) -> Option<Between> {
    let (rival, second_actual) = tested.rival.as_ref().zip(witness.reply.rival.clone())?;
    let (first, second) = (tested.peer.info().name.clone(), rival.info().name.clone());
    let sides = [(&first, &witness.reply.actual), (&second, &second_actual)];
    let right =
        sides.into_iter().find(|(_, answer)| symptom(&witness.asked.core, answer).is_none());
    Some(Between {
        rules_side_with: right.map(|(name, _)| name.clone()),
        first,
        second,
        second_actual,
    })
}

/// Looks for an input that shows the divergence to be a collision, or failing that a split.
fn find_partner(
    questioner: &Questioner,
    witness: &Observation,
    traits: &TraitSet,
) -> Result<Option<(Kind, Observation)>, Error> {
    let Some(actual) = witness.reply.actual.output() else { return Ok(None) };
    let outputs = [Some(actual), witness.asked.core.output()].into_iter().flatten();
    let candidates = outputs
        .flat_map(|output| as_inputs(witness.case(), output))
        .chain([LocatedTraits::of(witness.case()).made_plain(traits)]);
    let mut split = None;
    for candidate in candidates.filter(|candidate| candidate != witness.case()) {
        let Some(partner) = questioner.ask_if_safe(candidate)? else { continue };
        let Some(other) = partner.reply.actual.output().filter(|_| !partner.asked.is_past_limit())
        else {
            continue;
        };
        match (core_equates(&witness.asked.core, &partner.asked.core, actual), other == actual) {
            (Some(false), true) if !differ_only_uncovered(witness, &partner) => {
                return Ok(Some((Kind::Collision, partner)));
            }
            (Some(true), false) => split = split.or(Some((Kind::Split, partner))),
            _ => {}
        }
    }
    Ok(split)
}

/// Whether one of two messages is refused for something that its signature does not cover, and the
/// two are otherwise alike. One signature for both is then no collision.
fn differ_only_uncovered(one: &Observation, other: &Observation) -> bool {
    let as_written = [Applied::named("url-verbatim").expect("a row of the catalogue")];
    let base = |seen: &Observation| derivation(&seen.asked).leniently(&as_written)?.base;
    let is_refused = one.asked.refusal.is_some() || other.asked.refusal.is_some();
    is_refused && base(one).is_some() && base(one) == base(other)
}

/// Whether the core gives two inputs one result, in the keys that the peer computes. Two
/// rejections say nothing.
fn core_equates(one: &Answer, other: &Answer, computed: &Output) -> Option<bool> {
    match (one.output(), other.output()) {
        (Some(one), Some(other)) => Some(
            one.shared(computed)
                .map(|(_, value, _)| value)
                .eq(other.shared(computed).map(|(_, value, _)| value)),
        ),
        (None, None) => None,
        _ => Some(false),
    }
}

/// The inputs that spell out `output`: what `case` would be if it were written as it was read.
pub(super) fn as_inputs(case: &Case, output: &Output) -> Vec<Case> {
    match (&case.input, output) {
        (Input::Url(_), Output { target_uri: Some(url), .. }) => {
            vec![case.with_input(Input::Url(url.clone()))]
        }
        (Input::Url(_), Output { authority: Some(authority), .. }) => {
            vec![with_authority(Sketch::of(case), authority).to_case()]
        }
        (Input::Token(_), Output { hex: Some(hex), .. }) => {
            let mut text = String::new();
            token::encode(&hex::decode(hex).unwrap_or_default(), case.profile, &mut text);
            vec![case.with_input(Input::Token(text))]
        }
        (Input::Base(_), Output { base: Some(base), .. }) => {
            let lines =
                base.split('\n').filter_map(|line| line.strip_prefix('"')?.split_once("\": "));
            lines
                .take(8)
                .filter_map(|(name, value)| {
                    Some(with_component(Sketch::of(case), name, value)?.to_case())
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

fn with_authority(mut sketch: Sketch, authority: &str) -> Sketch {
    if let Some(url) = &mut sketch.url {
        (url[Part::Host], url[Part::Port]) = (authority.into(), String::new());
    }
    sketch
}

fn with_component(mut sketch: Sketch, name: &str, value: &str) -> Option<Sketch> {
    let draft = sketch.draft.as_mut()?;
    match name {
        "@signature-params" => draft.list = List::of(value),
        "@method" => *draft.method.as_mut()? = value.into(),
        "@target-uri" => *sketch.url.as_mut()? = UrlParts::split(value),
        "@path" => sketch.url.as_mut()?[Part::Path] = value.into(),
        "@query" => sketch.url.as_mut()?[Part::Query] = value.into(),
        "@authority" => return Some(with_authority(sketch, value)),
        _ if name.starts_with('@') || name.contains('"') => return None,
        _ => {
            draft.lines.retain(|line| !line.is_header(name));
            draft.add_line(Place::HEADER, name, value);
        }
    }
    Some(sketch)
}

/// The first part that is not plain. A server's own scheme, port and path are those of `plain`.
fn odd_part(case: &Case, plain: &Sketch) -> Option<Part> {
    let is_own = |part: Part, text: &str| {
        Part::URL.contains(&part) && plain.url.as_ref().is_some_and(|url| url[part] == text)
    };
    let mut sketch = Sketch::of(case);
    let slots = sketch.slots();
    let odd = slots.iter().find(|(part, text)| {
        *part != Part::Envelope && !part.is_plain(text) && !is_own(*part, text)
    });
    odd.or(slots.iter().find(|(part, _)| part.name() == "field")).map(|(part, _)| *part)
}
