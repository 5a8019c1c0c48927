//! A signer is judged on the `Signature-Input` that it returns: over which bytes does its signature
//! verify?

use sigdiff_core::ErrorKind;

use super::faults::{self, Kind};
use super::live::{LABEL, LiveRequest, base_under};
use super::quirks::{Effort, Quirks};
use super::seen::Seen;
use super::sent::Sent;
use super::wire::Wire;
use crate::case::sketch::{Component, Line, List, Part, key_of};
use crate::case::{Answer, Case, Output, evaluate};
use crate::readings::{Applied, Derivation};

pub(super) const CHANGES_MEANING: &str = "it means something else once it can be sent";
const COVERS_MORE: &str = "it changed the message, or covers more";
/// The host that `Forwarded` and `X-Forwarded-Host` name in a probe.
pub(super) const FORWARDED_HOST: &str = "forwarded.example";

/// What a signer was asked, and what is known of it.
#[derive(Clone, Copy)]
pub(super) struct Signing<'a> {
    pub wire: Wire<'a>,
    pub case: &'a Case,
    pub live: &'a LiveRequest,
    pub quirks: &'a Quirks,
    pub effort: Effort,
    /// Tried before any search.
    pub recorded: &'a [Applied],
}

impl Signing<'_> {
    pub fn read(self, answer: Answer) -> Seen {
        let Some(output) = answer.output().filter(|output| output.headers.is_some()) else {
            return match answer {
                Answer::Reject { .. } if self.live.is_malformed_unlike(self.case) => {
                    Seen::skip(CHANGES_MEANING)
                }
                Answer::Reject { .. } if self.would_cover_an_odd_field() => {
                    Seen::skip("it covers a field unasked, which no base can hold")
                }
                _ => answer.into(),
            };
        };
        let sent = match Sent::of(self.live, output) {
            Ok(sent) => sent,
            Err(_) if self.supplies_a_field(output) => return Seen::skip(COVERS_MORE),
            Err(what) => return Answer::described(what).into(),
        };
        let mut seen = self.bytes(&sent, output);
        seen.faults.extend(faults::of(&sent, output, self.live, self.wire.demands));
        seen.departures.extend(self.departures(&sent, output));
        seen
    }

    fn bytes(self, sent: &Sent, output: &Output) -> Seen {
        let faulty = |kind: Kind, why: &str| Seen { faults: vec![kind.fault()], ..Seen::skip(why) };
        let refusal = evaluate(self.case).err().map(|error| error.kind());
        if !missing(&self.wish().components, &sent.signature.components).is_empty() {
            let why = "it covers other components";
            // It may mend a wish that makes no sense, and a profile's signer may make its own choice.
            let is_absent = |kind| kind == ErrorKind::MissingField;
            let is_at_fault = refusal.is_none_or(is_absent)
                && Derivation::of(self.case).refusals().all(is_absent);
            let is_free = !self.wire.demands.is_bare();
            let mut seen =
                if is_at_fault && !is_free { faulty(Kind::LeftOut, why) } else { Seen::skip(why) };
            match self.signed_base(sent) {
                Some((readings, _)) => seen.readings = readings,
                None => seen.departures.push("unverified".into()),
            }
            return seen;
        }
        let is_mended = refusal.is_some() && self.mends_the_list(sent);
        if sent.derivation.under([]).is_some() != refusal.is_none()
            || is_mended
            || self.supplies_a_field(output)
        {
            return Seen::skip(COVERS_MORE);
        }
        let Some((readings, base)) = self.signed_base(sent) else {
            return if self.is_over_the_old_fields(output) {
                faulty(Kind::ChangedAfterwards, "it changed a field after signing")
            } else if self.is_over_the_forwarded_host(sent) {
                faulty(Kind::ForwardedHost, "it signed another host")
            } else {
                Answer::described(Answer::UNKNOWN_BYTES).into()
            };
        };
        let asked = Derivation::of(self.case);
        let theirs = base_under(&asked, &readings);
        if !readings.is_empty() && theirs == base_under(&asked, &[]) {
            let (why, stated) =
                ("it differs only in what it added", base_under(&sent.derivation, &[]));
            let is_as_stated = base.lines().last() == stated.unwrap_or_default().lines().last();
            let seen =
                if is_as_stated { Seen::skip(why) } else { faulty(Kind::OtherParameters, why) };
            return Seen { readings, ..seen };
        }
        Seen { readings, ..theirs.map_or_else(|| Answer::described("signed"), Answer::base).into() }
    }

    /// Whether it lowercased a name or dropped a repeat. Another fault may keep the message invalid.
    fn mends_the_list(self, sent: &Sent) -> bool {
        let (wished, made) = (self.wish().components, &sent.signature.components);
        let count = |all: &[Component], name| all.iter().filter(|it| it.name() == name).count();
        wished.iter().any(|it| count(made, it.name()) < count(&wished, it.name()))
    }

    /// Whether it signs, and covers such a field, once the values that no base can hold are plain.
    fn would_cover_an_odd_field(self) -> bool {
        let is_odd = |line: &&mut Line| {
            line.value.contains(|c| c != '\t' && !(' '..='~').contains(&c)) && !line.mirrors_url()
        };
        if evaluate(self.case).is_err() {
            return false;
        }
        let (mut live, mut names) = (self.live.clone(), Vec::new());
        for line in live.sketch.draft.iter_mut().flat_map(|it| &mut it.lines).filter(is_odd) {
            line.value = Part::Value.plain().into();
            names.push(line.name.clone());
        }
        let covers_one = || {
            let sent = Sent::of(&live, &self.wire.signed_by_peer(&live).ok()??).ok()?;
            let added = missing(&sent.signature.components, &self.wish().components);
            Some(
                added
                    .iter()
                    .any(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it.name()))),
            )
        };
        !names.is_empty() && covers_one() == Some(true)
    }

    /// The stored case lacks it, so a base of that case would show it as absent.
    fn supplies_a_field(self, output: &Output) -> bool {
        let Some(draft) = &self.live.sketch.draft else { return false };
        let is_returned =
            |name| output.headers.iter().flatten().any(|it| it.0.eq_ignore_ascii_case(name));
        let mut lacking = draft
            .list
            .components
            .iter()
            .filter(|it| !draft.lines.iter().any(|line| line.is_read_by(it)));
        lacking.any(|component| component.params.is_empty() && is_returned(component.name()))
    }

    fn signed_base(self, sent: &Sent) -> Option<(Vec<Applied>, String)> {
        let as_recorded = || {
            let base = base_under(&sent.derivation, self.recorded)?;
            sent.test(self.quirks)?(&base).then(|| (self.recorded.into(), base))
        };
        let found = if self.recorded.is_empty() { None } else { as_recorded() };
        found.or_else(|| sent.signed_base(self.quirks, self.effort))
    }

    fn is_over_the_old_fields(self, output: &Output) -> bool {
        let mut envelope = output.clone();
        let fields = envelope.headers.get_or_insert_default();
        fields.retain(|(name, _)| name.to_ascii_lowercase().starts_with("signature"));
        let first = self.quirks.at_opening();
        let quirks = first.as_ref().unwrap_or(self.quirks);
        envelope != *output
            && Sent::of(self.live, &envelope)
                .is_ok_and(|sent| sent.signed_base(quirks, Effort::Known).is_some())
    }

    fn is_over_the_forwarded_host(self, sent: &Sent) -> bool {
        let is_named = sent.input.message.headers.iter().any(|it| it.1.contains(FORWARDED_HOST));
        let holds = || {
            let host = self.live.sketch.url.as_ref()?.host_and_port();
            let base = base_under(&sent.derivation, &[])?.replace(&host, FORWARDED_HOST);
            Some(sent.test(self.quirks)?(&base))
        };
        is_named && holds() == Some(true)
    }

    fn departures(self, sent: &Sent, output: &Output) -> Vec<String> {
        let (wish, made) = (self.wish(), List::of(&sent.signature.list));
        let mut all = Vec::new();
        for (sign, one, other) in [('+', &made, &wish), ('-', &wish, &made)] {
            let components = missing(&one.components, &other.components).into_iter();
            all.extend(components.map(|component| format!("{sign}{}", component.name())));
            let has = |key: &&str| other.params.iter().any(|param| key_of(param) == *key);
            let keys = one.params.iter().map(|param| key_of(param)).filter(|key| !has(key));
            all.extend(keys.map(|key| format!("{sign};{key}")));
        }
        // A key's own name and the algorithm's vary with the case, and are judged as faults.
        let is_constant = |param: &&String| key_of(param) == "tag" && !wish.params.contains(param);
        all.extend(made.params.iter().filter(is_constant).cloned());
        let is_own_id = sent.signature.param("keyid").is_some_and(|id| id != self.live.key_id);
        all.extend(is_own_id.then(|| "own-keyid".into()));
        if sent.signature.label != self.live.label.as_deref().unwrap_or(LABEL) {
            all.push(format!("label={}", sent.signature.label));
        }
        all.extend(output.body.iter().map(|_| "own-body".into()));
        all.sort();
        all.dedup();
        all
    }

    fn wish(self) -> List {
        self.live.sketch.draft.as_ref().map(|draft| draft.list.clone()).unwrap_or_default()
    }
}

/// Those of `these` that `those` lacks, however they are spelled.
fn missing<'a>(these: &'a [Component], those: &[Component]) -> Vec<&'a Component> {
    let key = |component: &Component| {
        let mut params =
            Vec::from_iter(component.params.iter().map(|param| param.replace("=?1", "")));
        params.sort();
        (component.name().to_ascii_lowercase(), params)
    };
    let those = Vec::from_iter(those.iter().map(key));
    these.iter().filter(|component| !those.contains(&key(component))).collect()
}
