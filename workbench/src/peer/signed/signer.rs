//! A signer is judged on the `Signature-Input` that it returns: over which bytes does its signature
//! verify?

use sigdiff_core::ErrorKind;

use super::faults::{self, Kind};
use super::live::{LABEL, LiveRequest, base_under};
use super::quirks::{Effort, Quirks};
use super::seen::Seen;
use super::sent::Sent;
use super::wire::Wire;
use crate::case::sketch::{Component, List, key_of};
use crate::case::{Answer, Case, Output, evaluate};
use crate::readings::{Applied, Derivation};

pub(super) const CHANGES_MEANING: &str = "it means something else once it can be sent";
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
            let is_right = matches!(answer, Answer::Reject { .. }) && self.is_malformed_once_real();
            return if is_right { Seen::skip(CHANGES_MEANING) } else { answer.into() };
        };
        let sent = match Sent::of(self.live, output) {
            Ok(sent) => sent,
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
            let is_at_fault = refusal == Some(ErrorKind::MissingField) || refusal.is_none();
            let is_free = !self.wire.demands.is_bare();
            let mut seen =
                if is_at_fault && !is_free { faulty(Kind::LeftOut, why) } else { Seen::skip(why) };
            match self.signed_base(sent) {
                Some((readings, _)) => seen.readings = readings,
                None => seen.departures.push("unverified".into()),
            }
            return seen;
        }
        if sent.derivation.under([]).is_some() != refusal.is_none() || self.supplies_a_field(output)
        {
            return Seen::skip("it changed the message, or covers more");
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

    /// The stand-in for a digest is a byte sequence, and a real one in base64url may not be.
    fn is_malformed_once_real(self) -> bool {
        let is_malformed = |case: &Case| {
            evaluate(case).is_err_and(|error| error.kind() == ErrorKind::MalformedField)
        };
        !is_malformed(self.case) && is_malformed(&self.live.sketch.to_case())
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
