//! Which rules judge a message, and which of its signatures.

use std::cmp::Reverse;

use sigdiff_core::{Profile, Role, token};

use super::evidence::Evidence;
use super::policy::{Policy, Rules};
use super::requirement::Condition;
use crate::case::Message;
use crate::http::{Body, field};
use crate::signing::{Notes, Signature, quoted, token_of};

/// The rules for one message.
pub(crate) struct Choice<'a> {
    pub rules: &'a Rules,
    pub is_webhook: bool,
    /// What showed the profile, if none was given, such as "its tag `web-bot-auth`".
    pub recognized_by: Option<String>,
}

/// How surely a message is of one kind, the weakest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mark<'a> {
    Field(&'a str),
    /// The length of the pattern, so that the narrower one wins.
    Tag(usize),
    /// A profile that has rules for another's tag builds on that other.
    FieldWithTag(&'a str),
}

impl<'a> Choice<'a> {
    /// The rules of `given` for this kind of message, or those of the built-in profile that it
    /// shows. `is_webhook` is the caller's word that it is one.
    pub fn of(
        given: Option<&'a Policy>,
        is_webhook: bool,
        message: &Message,
        signature: Option<&Signature>,
    ) -> Self {
        let mark = |rules: &'a Rules| mark(rules, message, signature?);
        let within = |policy: &'a Policy| {
            let usual = if message.status.is_some() { &policy.response } else { &policy.request };
            let webhook = policy.webhook.as_ref().filter(|it| is_webhook || mark(it) > mark(usual));
            let (rules, is_webhook) = (webhook.unwrap_or(usual), webhook.is_some());
            Self { rules, is_webhook, recognized_by: None }
        };
        if let Some(policy) = given {
            return within(policy);
        }
        let token = signature.and_then(|it| it.value.as_deref()).map_or("", token_of);
        let is_standard = token.contains(['+', '/', '=']) && !token.contains(['-', '_']);
        let candidates = Policy::all_built_in().map(within).filter(|choice| match is_webhook {
            true => choice.is_webhook,
            false => mark(choice.rules).is_some(),
        });
        // Versions of one profile share their tag, and differ in the alphabet of a signature.
        let best = candidates.max_by_key(|choice| {
            (mark(choice.rules), writes_standard_base64(choice.rules.bytes) == is_standard)
        });
        let Some(choice) = best else {
            let plain = Policy::all_built_in().find(|it| it.name == Profile::Rfc9421.name());
            return within(plain.expect("each of the core's profiles has a file"));
        };
        let tag = signature.and_then(|it| it.param("tag")).unwrap_or_default();
        let recognized_by = mark(choice.rules).map(|mark| match mark {
            Mark::Tag(_) => format!("its tag {}", quoted(&tag)),
            Mark::Field(name) | Mark::FieldWithTag(name) => format!("its field `{name}`"),
        });
        Self { recognized_by, ..choice }
    }

    /// Among several signatures, the label of the one that the profile asks for: by its label, its
    /// tag, its field, or else as the one that breaks the fewest rules. `None` leaves the usual choice.
    pub fn label(given: Option<&Policy>, message: &Message) -> Option<String> {
        let read = |label: Option<&str>| Signature::read(message, label, &mut Notes::default());
        let usual = read(None).filter(|usual| !usual.other_labels.is_empty())?;
        let others =
            Vec::from_iter(usual.other_labels.iter().filter_map(|label| read(Some(label))));
        let is_asked_for = |signature: &Signature| {
            let rules = Choice::of(given, false, message, Some(signature)).rules;
            let tag = signature.param("tag");
            let body = &Body::Missing;
            let evidence = Evidence { message, request: None, body, signature, now: None };
            let broken = rules.breaches(&evidence).into_iter().filter(|it| it.rule.is_some());
            (
                rules.label() == Some(&signature.label),
                rules.tags().any(|wanted| Some(wanted) == tag.as_deref()),
                rules.known_by_fields.iter().any(|name| signature.covers(&[name])),
                Reverse(broken.filter(|it| it.is_problem_for(Role::Verifier)).count()),
            )
        };
        let best = others.iter().rev().max_by_key(|signature| is_asked_for(signature))?;
        (is_asked_for(best) > is_asked_for(&usual)).then(|| best.label.clone())
    }
}

fn mark<'a>(rules: &'a Rules, message: &Message, signature: &Signature) -> Option<Mark<'a>> {
    let tag = signature.param("tag").unwrap_or_default();
    let fits = |pattern: &&String| match pattern.strip_suffix('*') {
        Some(start) => tag.starts_with(start),
        None => tag == **pattern,
    };
    let by_tag = rules.known_by_tags.iter().filter(fits).map(|pattern| Mark::Tag(pattern.len()));
    // Among several signatures, a field speaks only for those that cover it.
    let is_its_own = |name: &str| signature.other_labels.is_empty() || signature.covers(&[name]);
    let fields = rules.known_by_fields.iter();
    let fields = fields.filter(|name| field(message, name).is_some() && is_its_own(name));
    let knows_tag =
        rules.requirements.iter().any(|it| matches!(&it.when, Condition::Tag(its) if *its == tag));
    let by_field =
        fields.map(|name| if knows_tag { Mark::FieldWithTag(name) } else { Mark::Field(name) });
    by_tag.chain(by_field).max()
}

fn writes_standard_base64(bytes: Profile) -> bool {
    token::decode("/w==", bytes, &mut Vec::new()).is_ok_and(|token| token.is_canonical())
}
