//! What a check is, and the ways in which a request can be changed for one.

use super::demands::Basis;
use crate::case::sketch::Sketch;
use crate::signing::TestKey;

/// A question with one right answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Check {
    Unsigned,
    BadSignature,
    WrongAlgorithm,
    ChangedComponent,
    ChangedParameter,
    ChangedBody,
    CoversNothing,
    TooLittleCovered,
    WrongParameters,
    Expired,
    TooOld,
    Future,
    TooLong,
    Replayed,
    SeveralSignatures,
    Malformed,
    AcceptsMinimal,
    AcceptsMore,
}

/// A check in words.
pub(crate) struct CheckText {
    pub check: Check,
    /// Stored in results.
    pub id: &'static str,
    /// What a right verifier does.
    pub title: &'static str,
    pub mend: &'static str,
    /// Why it is not run, where no accepted request lends itself to it.
    pub needs: &'static str,
}

/// One request of a check.
pub(crate) struct Variant {
    /// Stored as a case's `change`, so it keeps its meaning.
    pub name: String,
    pub check: Check,
    /// It follows "Accepts" or "Refuses".
    pub what: String,
    /// What the wrong answer goes against. With none, it is allowed.
    pub basis: Option<Basis>,
    /// The same for variants that one missing line of code lets through.
    pub group: String,
    /// Whether its signer did not make the request, or no longer stands behind it.
    pub is_harmful: bool,
    /// No rule speaks of it, so to accept it says nothing against the check.
    pub is_incidental: bool,
    /// Whether it is put with every algorithm, and not just one.
    pub is_per_algorithm: bool,
    /// The reading that gives the same wrong answer to other cases.
    pub reading: Option<&'static str>,
    pub act: Act,
}

pub(crate) type Change = Box<dyn Fn(&mut Sketch) + Send + Sync>;

pub(crate) enum Act {
    /// Changes the request, which is then signed.
    Before(Change),
    /// Changes the request after it was signed.
    After(Change),
    /// Signs the changed request, and sends the unchanged one. That reaches a server's route.
    SignedAs(Change),
    /// Signs a base without the line of the component at this position.
    LineLeftOut(usize),
    /// Adds a parameter with this key and a true value, and then signs.
    WithParam(String),
    /// Writes this as the value of `created`, in the field and in the base.
    Created(&'static str),
    /// Sends this body in place of the one that was hashed.
    Body(fn(&str) -> String),
    /// Signs this `Content-Digest`, or with a `member` only that. `TRUE512`, `FALSE256`
    /// and `EMPTY256` stand for digests of the body, of another, and of none.
    Digest {
        value: &'static str,
        member: Option<&'static str>,
    },
    /// Spoils the signature's bytes.
    Spoil(fn(&mut Vec<u8>)),
    /// Spoils the text between the colons.
    Token(fn(&mut String)),
    OtherKey,
    /// Names another `alg` than the key's, and signs with the key.
    OtherAlg,
    /// Names this `alg`, and signs with what anyone knows. None where the key has no such thing.
    Forge(&'static str, fn(&TestKey, &[u8]) -> Option<Vec<u8>>),
    /// Sends the request, and then again in this form.
    Replay(Replay),
    /// Adds a second signature, before or after the request's own.
    Beside {
        other: Beside,
        is_first: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Replay {
    Same,
    Respelled,
    Relabelled,
    /// ECDSA's (r, -s) is as valid as (r, s).
    OtherS,
}

#[derive(Clone, Copy)]
pub(crate) enum Beside {
    /// A valid one over these components, while the request's own is broken.
    Weaker(&'static str),
    /// Someone else's, with another key and tag.
    Foreign,
}

impl Check {
    #[rustfmt::skip]
    pub const ALL: [CheckText; 18] = {
        const fn row(check: Check, id: &'static str, title: &'static str, mend: &'static str, needs: &'static str) -> CheckText {
            CheckText { check, id, title, mend, needs }
        }
        const NONE: &str = "it accepts no request to start from";
        const CLOCK: &str = "Compare created and expires with the clock, or tell callers that they must.";
        const NO_CREATED: &str = "no request that it accepted has created";
        const COVERAGE: &str = "Hold the covered components against those that you need, and refuse a signature that lacks one.";
        use Check::*;
        [
            row(Unsigned, "unsigned", "Refuses a request without a signature", "Refuse unless a signature was found and verified.", NONE),
            row(BadSignature, "bad-signature", "Refuses a wrong signature", "Check the signature's length, and refuse unless the algorithm says that it is valid.", NONE),
            row(WrongAlgorithm, "wrong-algorithm", "Refuses an algorithm that is not the key's", "Take the algorithm from the key, and refuse an alg that names another.", NONE),
            row(ChangedComponent, "changed-component", "Refuses a changed component", "Build one base from the request as it arrived, and try no other.", NONE),
            row(ChangedParameter, "changed-parameter", "Refuses a changed parameter", "Serialize the parameters that were sent, all of them and in their order.", NONE),
            row(ChangedBody, "changed-body", "Refuses a changed body", "Hash the body as it arrived and compare it with the signed digest, or tell callers that they must.", "it accepts no signature that covers the Content-Digest of a body"),
            row(CoversNothing, "covers-nothing", "Refuses a signature that covers nothing", COVERAGE, NONE),
            row(TooLittleCovered, "too-little-covered", "Refuses a signature that covers too little", COVERAGE, "its profile demands no component"),
            row(WrongParameters, "wrong-parameters", "Refuses missing, wrong or forbidden parameters", "Check each parameter that the profile names before you verify.", "no request that it accepted has parameters"),
            row(Expired, "expired", "Refuses an expired signature", CLOCK, "no request that it accepted has expires"),
            row(TooOld, "too-old", "Refuses a signature that is too old", CLOCK, NO_CREATED),
            row(Future, "future", "Refuses a signature from the future", CLOCK, NO_CREATED),
            row(TooLong, "too-long", "Refuses a signature that lives too long", "Refuse an expires that lies too long after created.", "no request that it accepted has created and expires"),
            row(Replayed, "replayed", "Refuses a replay", "Remember each keyid and nonce until its signature has expired, and not the signature's text.", NONE),
            row(SeveralSignatures, "several-signatures", "Refuses a broken signature beside a weaker one", "Apply the profile to the very signature that you verify.", NONE),
            row(Malformed, "malformed", "Refuses a malformed signature", "Parse both fields by RFC 8941, and fail where RFC 9421 2.5 has an error.", NONE),
            row(AcceptsMinimal, "accepts-minimal", "Accepts just what the profile demands", "Demand no more than the profile does, or say so in the hello's `requires`.", "its profile demands no component"),
            row(AcceptsMore, "accepts-more", "Accepts more than the profile demands", "Verify the signature that is meant for you, over whatever it covers.", NONE),
        ]
    };

    pub fn text(self) -> &'static CheckText {
        &Self::ALL[self as usize]
    }

    /// Whether the right answer is to accept.
    pub fn is_to_accept(self) -> bool {
        matches!(self, Self::AcceptsMinimal | Self::AcceptsMore)
    }

    /// A variant of this check. To get it wrong is allowed until it is given a basis.
    pub(super) fn variant(
        self,
        name: impl Into<String>,
        what: impl Into<String>,
        act: Act,
    ) -> Variant {
        Variant {
            name: name.into(),
            check: self,
            what: what.into(),
            basis: None,
            group: self.text().id.into(),
            is_harmful: false,
            is_incidental: false,
            is_per_algorithm: false,
            reading: None,
            act,
        }
    }
}

impl Variant {
    pub(super) fn against(self, basis: impl Into<Option<Basis>>) -> Self {
        Self { basis: basis.into(), ..self }
    }

    pub(super) fn harmful(self) -> Self {
        Self { is_harmful: true, ..self }
    }

    /// Its signature does not verify over the request that arrives.
    pub(super) fn forgery(self) -> Self {
        self.harmful().against(Basis::must("RFC 9421 3.2"))
    }

    pub(super) fn per_algorithm(self) -> Self {
        Self { is_per_algorithm: true, ..self }
    }

    pub(super) fn in_group(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }

    pub(super) fn showing_reading(self, name: &'static str) -> Self {
        Self { reading: Some(name), ..self }
    }
}

impl Act {
    pub(super) fn before(change: impl Fn(&mut Sketch) + Send + Sync + 'static) -> Self {
        Self::Before(Box::new(change))
    }

    pub(super) fn after(change: impl Fn(&mut Sketch) + Send + Sync + 'static) -> Self {
        Self::After(Box::new(change))
    }
}
