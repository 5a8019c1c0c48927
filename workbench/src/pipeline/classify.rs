//! From a witness to a finding: its rule, its standing, and its kind.

use sigdiff_core::token;

use super::compare::{Observation, Symptom, symptom};
use super::lane::{Cause, Lane, Shape};
use crate::results::Between;
use crate::sketch::{List, Part, Place, Sketch, UrlParts};
use crate::traits::{self, Scene, Subject, TraitId, TraitSet};
use crate::{Answer, Case, Error, Finding, Input, Kind, Output, Profile, Rule, Standing};

impl Lane {
    pub(super) fn classify(&self, witness: &Observation, traits: TraitSet) -> Result<Cause, Error> {
        let Observation { asked, reply } = witness;
        let symptom = witness.symptom().unwrap_or(Symptom::Differs);
        let partner =
            if reply.rival.is_none() { self.find_partner(witness, &traits)? } else { None };
        let kind = partner.as_ref().map_or(Kind::of(symptom), |(kind, _)| *kind);
        let partner = partner.map(|(_, partner)| partner);
        let (rule, standing) = ruling(witness, &traits);
        let part = if traits.is_empty() { odd_part(&asked.case) } else { None };
        let finding = Finding {
            peer: self.sides.info.name.clone(),
            op: asked.case.op(),
            profile: asked.case.profile,
            cause: traits::name_of(&traits),
            part: traits.is_empty().then(|| part.map_or("any", Part::name).into()),
            rule,
            standing,
            kind,
            new: true,
            count: 0,
            case: asked.case.clone(),
            partner: partner.as_ref().map(|partner| partner.case().clone()),
            expected: asked.core.clone(),
            actual: reply.actual.clone(),
            partner_expected: partner.as_ref().map(|partner| partner.asked.core.clone()),
            partner_actual: partner.map(|partner| partner.reply.actual),
            between: self.between(witness),
            was: None,
            note: None,
            probes: Vec::new(),
            replaces: None,
        };
        Ok(Cause {
            shape: Shape {
                traits,
                part,
                is_failure: symptom.is_failure(),
                is_fatal: reply.is_fatal(),
            },
            finding,
        })
    }

    fn between(&self, witness: &Observation) -> Option<Between> {
        let (rival, second_actual) = self.sides.rival.as_ref().zip(witness.reply.rival.clone())?;
        let (first, second) = (self.sides.peer.info().name.clone(), rival.info().name.clone());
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
        &self,
        witness: &Observation,
        traits: &TraitSet,
    ) -> Result<Option<(Kind, Observation)>, Error> {
        let Some(actual) = witness.reply.actual.output() else { return Ok(None) };
        let outputs = [Some(actual), witness.asked.core.output()].into_iter().flatten();
        let candidates = outputs
            .flat_map(|output| as_inputs(witness.case(), output))
            .chain([Scene::of(witness.case()).made_plain(traits)]);
        let mut split = None;
        for candidate in candidates.filter(|candidate| {
            candidate != witness.case()
                && self.known_in(&traits::detect(candidate), None).is_empty()
        }) {
            let partner = self.sides.observe(candidate)?;
            let Some(other) =
                partner.reply.actual.output().filter(|_| !partner.asked.is_past_limit())
            else {
                continue;
            };
            match (core_equates(&witness.asked.core, &partner.asked.core, actual), other == actual)
            {
                (Some(false), true) => return Ok(Some((Kind::Collision, partner))),
                (Some(true), false) => split = split.or(Some((Kind::Split, partner))),
                _ => {}
            }
        }
        Ok(split)
    }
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
fn as_inputs(case: &Case, output: &Output) -> Vec<Case> {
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

/// A refusal names its own rule. Where the core accepts, the traits do, and one open ruling among
/// them makes the finding open.
fn ruling(witness: &Observation, traits: &TraitSet) -> (Option<Rule>, Standing) {
    if let Some(refusal) = &witness.asked.refusal {
        return (Some(refusal.rule()), refusal.standing());
    }
    let profile = witness.case().profile;
    let open = traits.iter().find(|id| id.standing(profile) == Standing::Open);
    let Some(&decisive) = open.or(traits.first()) else { return (None, Standing::Required) };
    let places = witness.reply.differing_places(&witness.asked);
    let is_url_trait = |id: TraitId| id.subject() == Subject::Url;
    // RFC 9421 does not say whether `@target-uri` is normalized, and AdCP says nothing of the other views.
    let only_target_uri = !places.is_empty()
        && places.iter().all(|place| place.contains("target_uri") || place.contains("@target-uri"));
    let through_other_view = traits.iter().any(|id| id.rule() == Rule::Derived)
        && places
            .iter()
            .all(|place| !place.contains("@target-uri") && !place.contains("@authority"));
    let is_unsettled = is_url_trait(decisive)
        && if profile == Profile::Rfc9421 { only_target_uri } else { through_other_view };
    let reads_structure = || {
        Sketch::of(witness.case())
            .slots()
            .iter()
            .any(|(part, _)| matches!(part, Part::Dictionary | Part::Structured | Part::Digest))
    };
    let rule = match decisive.rule() {
        Rule::FieldSf if !reads_structure() => Rule::Params,
        rule if profile.is_adcp() => rule,
        Rule::AdcpMethod | Rule::AdcpAuthority | Rule::PathDots | Rule::PathEscapes => {
            Rule::Derived
        }
        Rule::AdcpDigest | Rule::AdcpDuplicates => Rule::FieldValue,
        rule => rule,
    };
    (Some(rule), if is_unsettled { Standing::Open } else { decisive.standing(profile) })
}

/// The first part that is not plain.
fn odd_part(case: &Case) -> Option<Part> {
    let mut sketch = Sketch::of(case);
    let slots = sketch.slots();
    let odd = slots.iter().find(|(part, text)| *part != Part::Envelope && !part.is_plain(text));
    odd.or(slots.iter().find(|(part, _)| part.name() == "field")).map(|(part, _)| *part)
}
