//! What a rule is held against, and what comes of it.

use super::requirement::{Condition, Level, Requirement, Source};
use crate::case::Message;
use crate::case::sketch::{Part, UrlParts};
use crate::http::{Body, field};
use crate::signing::{Check, Notes, Signature, Step};

/// A signed message as it arrived.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub message: &'a Message,
    /// The request that a response answers.
    pub request: Option<&'a Message>,
    pub body: &'a Body,
    pub signature: &'a Signature,
    /// When it arrived. Without that, what depends on the clock is only a remark.
    pub now: Option<i64>,
}

/// One way in which a message breaks a rule.
pub(crate) struct Breach<'a> {
    /// `None` for what is wrong under every profile, such as a time in milliseconds.
    pub rule: Option<&'a Requirement>,
    pub check: Check,
    pub step: Step,
    pub text: String,
    pub mend: String,
    /// Whether it rests on our own clock, as nobody said when the message arrived.
    pub is_in_doubt: bool,
}

impl Evidence<'_> {
    pub fn meets(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::Body => self.body.is_present(self.message),
            Condition::Query => (self.message.url.as_deref())
                .is_some_and(|url| UrlParts::split(url)[Part::Query].len() > 1),
            Condition::Field(name) => field(self.message, name).is_some(),
            Condition::Method(methods) => (self.message.method.as_ref())
                .is_some_and(|method| methods.iter().any(|it| it.eq_ignore_ascii_case(method))),
            Condition::Tag(tag) => self.signature.param("tag").as_ref() == Some(tag),
            Condition::Param(name) => self.signature.param(name).is_some(),
            Condition::NoParam(name) => self.signature.param(name).is_none(),
            Condition::RequestParam(name) => self.request_param(name).is_some_and(|it| it != "?0"),
            Condition::SeveralSignatures => !self.signature.other_labels.is_empty(),
        }
    }

    /// A parameter of the request's signature, which is the one with this label if there is one.
    pub(super) fn request_param(&self, name: &str) -> Option<String> {
        let read = |label| Signature::read(self.request?, label, &mut Notes::default());
        read(Some(&self.signature.label)).or_else(|| read(None))?.param(name)
    }
}

impl<'a> Breach<'a> {
    pub(super) fn new(
        rule: Option<&'a Requirement>,
        (check, step): (Check, Step),
        text: impl Into<String>,
        mend: impl Into<String>,
    ) -> Self {
        Self { rule, check, step, text: text.into(), mend: mend.into(), is_in_doubt: false }
    }
}

/// Words that end a sentence, such as "shop needs with a body".
pub(super) fn as_asked(profile: &str, rule: &Requirement, [must, should]: [&str; 2]) -> String {
    let who = if rule.source == Source::Profile { profile } else { "the verifier" };
    format!("{who} {}{}", if rule.level == Level::Must { must } else { should }, rule.when)
}

pub(super) const NEEDS: [&str; 2] = ["needs", "recommends"];
pub(super) const FORBIDS: [&str; 2] = ["forbids", "advises against"];
pub(super) const ALLOWS: [&str; 2] = ["allows", "recommends"];
