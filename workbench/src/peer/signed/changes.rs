//! What a verifier must refuse: a request that is forged, changed after it was signed, or stale.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::Wire;
use super::dress::{Dressed, base_under, key_for, now};
use super::habits::{Effort, Habits};
use super::terms::{DIGEST, FEATURES};
use super::verifier::{Form, verdict};
use crate::case::sketch::Edit::{self, Param, Put, Set};
use crate::case::sketch::{Part, Sketch, Spot, key_of};
use crate::case::{Answer, Case, Op, Output, evaluate};
use crate::readings::Applied;
use crate::signing::{Algorithm, Hash, TestKey, any_base64};
use crate::support::error::Error;

const DAY: i64 = 86_400;

pub(super) struct Change {
    /// Stored in findings, so it keeps its meaning.
    pub name: String,
    /// It follows "Accepts".
    pub what: String,
    pub gravity: Gravity,
    /// The changes that one missing check lets through.
    pub check: String,
    /// The name of the feature or parameter that it needs, and how to use that.
    pub needs: (&'static str, Vec<Edit<'static>>),
    pub act: Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gravity {
    /// Someone without the key can have a request of their own accepted.
    Harmful,
    /// The key did sign it.
    Unchecked,
    /// It is asked only under AdCP.
    OfAdcp,
}

#[derive(Clone, Copy)]
pub(super) enum Act {
    /// Changes the request, which is then signed.
    Before(fn(&mut Sketch)),
    /// Changes the request after it was signed.
    After(fn(&mut Sketch)),
    /// Sends this body in place of the one that was hashed.
    Body(fn(&str) -> String),
    /// Spoils the signature.
    Spoil(fn(&mut Vec<u8>)),
    OtherKey,
    /// Names this `alg`, and signs with what anyone knows. None where that makes no sense.
    Swap(&'static str, fn(Algorithm, &[u8]) -> Option<Vec<u8>>),
}

pub(super) const SIGNATURE: &str = "signature";
pub(super) const BY_OTHER_KEY: &str = "signature-by-other-key";

pub(super) fn named(name: &str) -> Option<Change> {
    forgeries().into_iter().chain(others()).find(|change| change.name == name)
}

/// Those that are tried with every algorithm. The first shows that nothing at all is checked.
#[rustfmt::skip]
pub(super) fn forgeries() -> Vec<Change> {
    let forged = |name: &str, what: &str, act| change(name, what, Gravity::Harmful, SIGNATURE, "", act);
    let swapped = |name: &str, secret: &str, forge| {
        let what = format!("an HMAC whose secret is the public key{secret}");
        change(name, &what, Gravity::Harmful, "alg", "alg", Act::Swap("hmac-sha256", forge))
    };
    vec![
        forged(BY_OTHER_KEY, "a signature by another key", Act::OtherKey),
        forged("signature-flipped", "a signature with a bit flipped", Act::Spoil(|bytes| flip(bytes, 8))),
        forged("signature-end-flipped", "a signature with its last bit flipped", Act::Spoil(|bytes| { let last = bytes.len() - 1; flip(bytes, last) })),
        forged("signature-cut", "the first half of a signature", Act::Spoil(|bytes| bytes.truncate(bytes.len() / 2))),
        forged("signature-empty", "an empty signature", Act::Spoil(Vec::clear)),
        forged("signature-zero", "a signature of all zeros", Act::Spoil(|bytes| bytes.fill(0))),
        change("alg-none", "alg=\"none\" with no signature", Gravity::Harmful, "alg", "alg", Act::Swap("none", |_, _| Some(Vec::new()))),
        swapped("alg-hmac-of-pem", "", |algorithm, base| Some(Hash::Sha256.hmac(public_pem(algorithm)?.as_bytes(), base))),
        swapped("alg-hmac-of-der", " in DER", |algorithm, base| {
            let text = String::from_iter(public_pem(algorithm)?.lines().filter(|line| !line.starts_with('-')));
            Some(Hash::Sha256.hmac(&STANDARD.decode(text).ok()?, base))
        }),
        swapped("alg-hmac-of-bytes", "'s bytes", |algorithm, base| {
            Some(Hash::Sha256.hmac(&any_base64(key_for(Op::Verify, algorithm, "").jwk["x"].as_str()?)?, base))
        }),
    ]
}

/// Those that are tried with one algorithm.
pub(super) fn others() -> Vec<Change> {
    let mut all = of_components();
    all.extend(of_parameters());
    all.extend(of_policy());
    all
}

fn of_components() -> Vec<Change> {
    type Row = (&'static str, &'static str, &'static [&'static str], fn(&mut Sketch));
    const PATH: &[&str] = &["@path", "@target-uri", "@request-target"];
    const QUERY: &[&str] = &["@query", "@target-uri", "@request-target"];
    const HOST: &[&str] = &["@authority", "@target-uri"];
    const FIELDS: &[&str] = &["other fields", "content-type", ";bs", ";tr"];
    #[rustfmt::skip]
    let rows: [Row; 18] = [
        ("method-changed", "another method", &["@method", ";req"], |it| it.apply(Set(Part::Method, "DELETE"))),
        ("scheme-changed", "another scheme", &["@scheme", "@target-uri"], |it| edit(it, Part::Scheme, |old| if old == "http" { "https" } else { "http" }.into())),
        ("host-changed", "another host", HOST, |it| it.apply(Set(Part::Host, "b.example"))),
        ("port-changed", "another port", HOST, |it| it.apply(Set(Part::Port, ":8444"))),
        ("path-changed", "another path", PATH, |it| edit(it, Part::Path, |old| old.replace("/pay", "/admin"))),
        ("path-case-changed", "a path in another case", PATH, |it| edit(it, Part::Path, |old| old.replace("/pay", "/PAY"))),
        ("path-extended", "a longer path", PATH, |it| it.apply(Put(Part::Path, "/more", Spot::End))),
        ("path-parameter-added", "a path with ;x added", PATH, |it| it.apply(Put(Part::Path, ";x", Spot::End))),
        ("query-changed", "another query", &["@query", "@target-uri", "@request-target", "@query-param"], |it| it.apply(Set(Part::Query, "?a=c"))),
        ("query-extended", "a query with a parameter added", QUERY, |it| it.apply(Put(Part::Query, "n=9", Spot::Piece))),
        ("query-added", "a query where none was signed", &["@query", "@target-uri"], |it| it.apply(Set(Part::Query, "?n=9"))),
        ("query-removed", "the query removed", QUERY, |it| it.apply(Set(Part::Query, ""))),
        ("field-changed", "another value in a covered field", FIELDS, |it| edit_field(it, |value| value.push('x'))),
        ("field-line-added", "a second line of a covered field", FIELDS, add_a_line),
        ("field-removed", "a covered field removed", FIELDS, |it| { if let Some((at, draft)) = field_position(it).zip(it.draft.as_mut()) { draft.lines.remove(at); } }),
        ("member-changed", "another value in a covered member of a field", &[";sf", ";key"], |it| edit_field(it, |value| value.push('0'))),
        ("digest-changed", "another Content-Digest", &[DIGEST], |it| edit_field(it, |value| value.push_str(", a=:QUJD:"))),
        ("status-changed", "another status", &["@status"], |it| it.draft.iter_mut().for_each(|draft| draft.status = Some(404))),
    ];
    let under = |(name, what, features, act): Row| {
        features.iter().map(move |&feature| {
            let place = feature.trim_start_matches(['@', ';']).replace(' ', "-");
            let what = match feature {
                _ if feature.starts_with('@') => {
                    format!("{what} under a signature that covers {feature}")
                }
                _ if feature.starts_with(';') => format!("{what}, with {feature}"),
                _ => what.into(),
            };
            let has_no_query = name == "query-added";
            let (name, check) =
                (format!("{name}-in-{place}"), name.split('-').next().unwrap_or(name));
            let mut change =
                change(&name, &what, Gravity::Harmful, check, feature, Act::After(act));
            // A server may have no route but its own.
            let path = if check == "path" { "/pay" } else { "/" };
            change.needs.1.splice(..0, [Set(Part::Path, path), Set(Part::Query, "?a=b")]);
            change.needs.1.extend(has_no_query.then_some(Set(Part::Query, "")));
            change
        })
    };
    rows.into_iter().flat_map(under).collect()
}

#[rustfmt::skip]
fn of_parameters() -> Vec<Change> {
    let row = |name: &str, what: &str, needs, act| change(name, what, Gravity::Harmful, "parameters", needs, Act::After(act));
    vec![
        row("created-changed", "another created than was signed", "created", |it| shift(it, "created", -1)),
        row("expires-changed", "another expires than was signed", "expires", |it| shift(it, "expires", 1)),
        row("expires-removed", "a signature whose expires was removed", "expires", |it| remove(it, "expires")),
        row("nonce-changed", "another nonce than was signed", "nonce", |it| set_text(it, "nonce", |old| format!("{old}AAAA"))),
        row("tag-changed", "another tag than was signed", "tag", |it| set_text(it, "tag", |old| format!("{old}x"))),
        row("parameter-added", "a parameter that was added after signing", "", |it| it.apply(Param("x=1"))),
    ]
}

#[rustfmt::skip]
fn of_policy() -> Vec<Change> {
    use Gravity::{OfAdcp, Unchecked};
    use Act::{Before, Body};
    vec![
        change("alg-swapped", "an alg that is not its key's", Unchecked, "alg-agrees", "alg", Before(|it| {
            set_text(it, "alg", |old| if old == "ed25519" { "ecdsa-p256-sha256" } else { "ed25519" }.into());
        })),
        change("body-changed", "a changed body under a covered Content-Digest", Unchecked, "body", DIGEST, Body(|body| body.replace("10", "99"))),
        change("body-removed", "a removed body under a covered Content-Digest", Unchecked, "body", DIGEST, Body(|_| String::new())),
        change("digest-unknown", "any body under a Content-Digest of an unknown algorithm", Unchecked, "body", DIGEST, Before(|it| {
            edit_field(it, |value| *value = "unknown=:QUJD:".into());
        })),
        change("long-past", "a signature that was made, and expired, a year ago", Unchecked, "clock", "expires", Before(|it| {
            shift(it, "created", -365 * DAY);
            shift(it, "expires", -365 * DAY);
        })),
        change("expired", "a signature that has expired, if created is recent", Unchecked, "clock", "expires", Before(|it| shift(it, "expires", -DAY))),
        change("created-ahead", "a signature that is dated tomorrow", OfAdcp, "clock", "", Before(|it| {
            shift(it, "created", DAY);
            shift(it, "expires", DAY);
        })),
        change("window-too-long", "a signature that is valid for a day", OfAdcp, "clock", "", Before(|it| shift(it, "expires", DAY))),
        change("tag-wrong", "a tag that is not AdCP's", OfAdcp, "tag", "", Before(|it| it.apply(Param("tag=\"other\"")))),
        change("nonce-missing", "a signature with no nonce", OfAdcp, "nonce", "", Before(|it| remove(it, "nonce"))),
        change("target-uncovered", "a signature that does not cover @target-uri", OfAdcp, "coverage", "", Before(|it| {
            it.draft.iter_mut().for_each(|draft| draft.list.components.retain(|component| component.name() != "@target-uri"));
        })),
    ]
}

/// For a peer that does not support `expires`.
pub(super) fn old_without_expiry() -> Change {
    let act = Act::Before(|it| shift(it, "created", -365 * DAY));
    change(
        "long-past",
        "a signature that was made a year ago",
        Gravity::Unchecked,
        "clock",
        "created",
        act,
    )
}

fn change(
    name: &str,
    what: &str,
    gravity: Gravity,
    check: &str,
    needs: &'static str,
    act: Act,
) -> Change {
    let edits = FEATURES.iter().find(|(name, _)| *name == needs).map(|(_, edits)| edits.to_vec());
    let needs = (needs, edits.unwrap_or_default());
    Change { name: name.into(), what: what.into(), gravity, check: check.into(), needs, act }
}

impl Change {
    pub fn mend(&self) -> &'static str {
        match &*self.check {
            SIGNATURE => {
                "Check the signature's length, and refuse unless the algorithm says that it is valid."
            }
            "alg" | "alg-agrees" => {
                "Take the algorithm from the key, and refuse an alg that names another."
            }
            "parameters" => {
                "Serialize the parameters that were sent, all of them and in their order."
            }
            "body" => "Hash the body and compare, or tell callers that they must.",
            "clock" => {
                "Compare created and expires with the clock, or tell callers that they must."
            }
            _ if self.gravity == Gravity::OfAdcp => {
                "Follow each step of AdCP's verifier checklist."
            }
            _ => "Build one base from the request as it arrived, and try no other.",
        }
    }
}

impl Act {
    /// The verifier's answer to `case` with the change, and the readings under which it accepts the
    /// case without. None if it does not, or if the change does not apply.
    pub fn put_to(
        self,
        wire: Wire<'_>,
        case: &Case,
        habits: &mut Habits,
    ) -> Result<Option<(Answer, Vec<Applied>)>, Error> {
        let control = wire.ask_one(case, habits, Effort::Quick)?;
        let answer = control.holds().then(|| self.send(wire, case, habits, &control.readings));
        Ok(answer.transpose()?.flatten().map(|answer| (answer, control.readings)))
    }

    /// Signs `case` as the peer reads it, which is under `readings`, and sends it with the change.
    pub fn send(
        self,
        wire: Wire<'_>,
        case: &Case,
        habits: &Habits,
        readings: &[Applied],
    ) -> Result<Option<Answer>, Error> {
        let request = || {
            let mut dressed = Dressed::new(wire, case, habits.algorithm).ok()?;
            let (algorithm, form) = (dressed.algorithm, Form::of(&dressed, habits));
            match self {
                Self::Before(change) => change(&mut dressed.sketch),
                Self::Swap(name, _) => set_text(&mut dressed.sketch, "alg", |_| name.into()),
                _ => {}
            }
            let base = base_under(&dressed.derivation(), readings)?;
            let mut signature = match self {
                Self::OtherKey => form.sign(TestKey::other(algorithm), &base),
                Self::Swap(_, forge) => forge(algorithm, base.as_bytes())?,
                _ => form.sign(TestKey::of(algorithm), &base),
            };
            match self {
                Self::Spoil(spoil) => spoil(&mut signature),
                Self::After(change) => {
                    let ours = |sketch: &Sketch| evaluate(&sketch.to_case()).ok();
                    let before = ours(&dressed.sketch);
                    change(&mut dressed.sketch);
                    (ours(&dressed.sketch) != before).then_some(())?;
                }
                Self::Body(change) => {
                    let body = change(dressed.body.as_deref()?);
                    let lines = dressed.sketch.draft.iter_mut().flat_map(|draft| &mut draft.lines);
                    lines
                        .filter(|line| line.is_header("content-length"))
                        .for_each(|line| line.value = body.len().to_string());
                    dressed.body = Some(body);
                }
                _ => {}
            }
            Some(dressed.to_verify(&form.write(&signature)))
        };
        request().map(|request| wire.send_one(request).map(verdict).map(in_words)).transpose()
    }
}

/// What the verifier says of a wrong signature, if it says the same of two.
pub(super) fn words_for_mismatch(
    wire: Wire<'_>,
    start: &Case,
    habits: &Habits,
) -> Result<Option<String>, Error> {
    let words = |case: &Case| {
        Ok(match Act::OtherKey.send(wire, case, habits, &[])? {
            Some(Answer::Reject { reason, .. }) => Some(reason),
            _ => None,
        })
    };
    let other = Sketch::of(start).edited(&[Set(Part::Path, "/other")]);
    let (one, other) = (words(start)?, words(&other)?);
    Ok(one.filter(|one| Some(one) == other.as_ref()))
}

fn in_words(answer: Answer) -> Answer {
    let Answer::Ok(output) = answer else { return answer };
    let words = Answer::described("accepted").output().and_then(|it| it.base.clone());
    Answer::Ok(Output { base: words, ..output })
}

fn public_pem(algorithm: Algorithm) -> Option<String> {
    key_for(Op::Verify, algorithm, "").pem
}

fn flip(bytes: &mut [u8], position: usize) {
    bytes[position] ^= 1;
}

fn edit(sketch: &mut Sketch, part: Part, change: fn(&str) -> String) {
    sketch.url.iter_mut().for_each(|url| url[part] = change(&url[part]));
}

/// The line of the field that a feature added.
fn field_position(sketch: &Sketch) -> Option<usize> {
    let draft = sketch.draft.as_ref()?;
    let mut fields = draft.list.components.iter().filter(|component| component.is_field());
    let field = fields.next()?;
    draft.lines.iter().position(|line| line.is_read_by(field))
}

fn edit_field(sketch: &mut Sketch, change: fn(&mut String)) {
    if let Some((position, draft)) = field_position(sketch).zip(sketch.draft.as_mut()) {
        change(&mut draft.lines[position].value);
    }
}

fn add_a_line(sketch: &mut Sketch) {
    if let Some((position, draft)) = field_position(sketch).zip(sketch.draft.as_mut()) {
        let line = draft.lines[position].clone();
        draft.add_line(line.place, &line.name, "b");
    }
}

fn set_param(sketch: &mut Sketch, key: &str, change: impl Fn(&str) -> String) {
    let params = sketch.draft.iter_mut().flat_map(|draft| &mut draft.list.params);
    for param in params.filter(|param| key_of(param) == key) {
        *param = format!("{key}={}", change(param.split_once('=').map_or("", |(_, value)| value)));
    }
}

fn set_text(sketch: &mut Sketch, key: &str, change: impl Fn(&str) -> String) {
    set_param(sketch, key, |value| format!("\"{}\"", change(value.trim_matches('"'))));
}

fn shift(sketch: &mut Sketch, key: &str, seconds: i64) {
    set_param(sketch, key, |value| (value.parse().unwrap_or_else(|_| now()) + seconds).to_string());
}

fn remove(sketch: &mut Sketch, key: &str) {
    sketch
        .draft
        .iter_mut()
        .for_each(|draft| draft.list.params.retain(|param| key_of(param) != key));
}
