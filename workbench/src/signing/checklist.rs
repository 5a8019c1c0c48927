//! The checks of a signature's parameters and coverage: RFC 9421's, and AdCP's for requests and
//! webhooks ("Verifier checklist" in its `security.mdx`).

use std::time::{SystemTime, UNIX_EPOCH};

use sigdiff_core::Profile;

use super::{Algorithm, Check, Key, Notes, Signature, Step, any_base64, quoted, repeated_key};
use crate::case::Message;
use crate::case::sketch::{Part, UrlParts};
use crate::http::Body;

/// How far two clocks may differ, in seconds. It is AdCP's figure; RFC 9421 gives none.
const SKEW: i64 = 60;
const LONGEST_WINDOW: i64 = 300;
/// As seconds this is the year 5138, and as milliseconds 1973.
const MILLISECONDS_FROM: i64 = 100_000_000_000;

pub(crate) struct Checklist<'a> {
    pub message: &'a Message,
    pub body: &'a Body,
    pub signature: &'a Signature,
    pub profile: Profile,
    pub is_webhook: bool,
    pub now: Option<i64>,
}

impl Checklist<'_> {
    /// All that needs no key.
    pub fn run(&self, notes: &mut Notes) {
        self.algorithm(notes);
        self.times(notes);
        self.uncovered(notes);
        if self.profile.is_adcp() {
            self.adcp_params(notes);
            self.adcp_components(notes);
            if let Body::Whole(bodies) = self.body
                && let Some(key) = bodies.first().and_then(|body| repeated_key(body))
            {
                let text =
                    format!("The JSON body repeats the key {}, which AdCP forbids.", quoted(&key));
                notes.problem(Check::Policy, Step::Body, text).mend("Send each key once.");
            }
        }
    }

    /// Whether the key that the signature names may be used for it.
    pub fn key(&self, key: &Key, notes: &mut Notes) {
        let named = self.signature.algorithm();
        let purpose = key.purpose.as_ref();
        let stated = purpose.and_then(|purpose| purpose.alg.as_deref());
        if purpose.is_some_and(|purpose| purpose.contradicts_itself) {
            let text = format!(
                "The JWK's `alg`, {}, does not go with its `kty` and `crv`.",
                quoted(stated.unwrap_or_default())
            );
            notes
                .problem(Check::Policy, Step::KeyPurpose, text)
                .mend("Publish the key again, with the `alg` of its type.");
        } else if let Err(why) = &key.material {
            notes.problem(Check::Key, Step::KeyPurpose, format!("The key cannot be used: {why}."));
        } else if let Some(named) = named
            && let Some(other) =
                key.algorithms().first().filter(|_| !key.algorithms().contains(&named))
        {
            let text = format!("`alg` names {named}, but the key is for {other}.");
            notes
                .problem(Check::Algorithm, Step::KeyPurpose, text)
                .mend("Name the algorithm that the key is for, or use the right key.");
        }
        let Some(purpose) = purpose.filter(|_| self.profile.is_adcp()) else { return };
        let uses: &[_] = if self.is_webhook {
            &["request-signing", "webhook-signing"]
        } else {
            &["request-signing"]
        };
        let demands = [
            (purpose.usage.as_deref() == Some("sig"), r#"`"use": "sig"`"#),
            (purpose.may_verify, r#"`"key_ops": ["verify"]`"#),
            (
                purpose.adcp_use.as_deref().is_some_and(|given| uses.contains(&given)),
                r#"`"adcp_use": "request-signing"`"#,
            ),
        ];
        for (_, member) in demands.iter().filter(|(is_met, _)| !is_met) {
            let text = format!("AdCP needs {member} in the JWK, and this one lacks that.");
            notes
                .problem(Check::Policy, Step::KeyPurpose, text)
                .mend("Sign with a key that is published for this purpose.");
        }
    }

    fn algorithm(&self, notes: &mut Notes) {
        let Some(name) = self.signature.param("alg") else { return };
        match self.signature.algorithm() {
            Some(meant) if meant.name() != name => {
                let text = format!(
                    "`alg` is {}, which is no name that RFC 9421 registers.",
                    quoted(&name)
                );
                notes
                    .problem(Check::Algorithm, Step::Algorithm, text)
                    .mend(format!("Write `alg=\"{meant}\"`. A JWK's `alg` has other names."));
            }
            None => {
                let names: Vec<_> = Algorithm::ALL.iter().map(|known| known.name()).collect();
                let text = format!(
                    "`alg` is {}, which is no name that RFC 9421 registers.",
                    quoted(&name)
                );
                notes
                    .problem(Check::Algorithm, Step::Algorithm, text)
                    .mend(format!("Use one of {}.", names.join(", ")));
            }
            Some(Algorithm::Ed25519 | Algorithm::EcdsaP256Sha256) => {}
            Some(other) if self.profile.is_adcp() => {
                let text = format!("AdCP does not allow {other}.");
                notes
                    .problem(Check::Policy, Step::Algorithm, text)
                    .mend("Sign with ed25519 or ecdsa-p256-sha256.");
            }
            Some(_) => {}
        }
    }

    fn times(&self, notes: &mut Notes) {
        let mut fault =
            |text: String, mend: &str| notes.problem(Check::Time, Step::Window, text).mend(mend);
        let [created, expires] = ["created", "expires"].map(|name| {
            let time = self.signature.time(name)?.max(-MILLISECONDS_FROM);
            if time >= MILLISECONDS_FROM {
                let text =
                    format!("`{name}` is {time}, which is in milliseconds or finer, not seconds.");
                fault(text, "Send whole seconds, such as `Math.floor(Date.now() / 1000)`.");
            }
            (time < MILLISECONDS_FROM).then_some(time)
        });
        let is_adcp = self.profile.is_adcp();
        match created.zip(expires).map(|(created, expires)| expires - created) {
            Some(window) if window < i64::from(is_adcp) => fault(
                "`expires` is not after `created`.".into(),
                "`expires` is a Unix time, not a duration.",
            ),
            Some(window) if is_adcp && window > LONGEST_WINDOW => fault(
                format!(
                    "The signature is valid for {window} seconds; AdCP allows {LONGEST_WINDOW}."
                ),
                "Set `expires` to `created` plus 300 at most.",
            ),
            _ => {}
        }
        let clock = || {
            SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .map_or(0, |time| time.as_secs().cast_signed())
        };
        let now = self.now.unwrap_or_else(clock);
        let early =
            created.map(|created| created.saturating_sub(now)).filter(|&ahead| ahead > SKEW);
        let late = expires
            .map(|expires| now.saturating_sub(expires))
            .filter(|&past| past > if is_adcp { SKEW } else { 0 });
        let untimely = [
            early.map(|ahead| format!("`created` lies {} in the future.", span(ahead))),
            late.map(|past| format!("The signature expired {} ago.", span(past))),
        ];
        for text in untimely.into_iter().flatten() {
            if self.now.is_some() {
                notes
                    .problem(Check::Time, Step::Window, text)
                    .mend("Check both clocks, and sign each attempt anew.");
            } else {
                notes.remark(format!("{text} To judge that, give the time of arrival to --now."));
            }
        }
        let age = created.filter(|_| expires.is_none()).map(|created| now.saturating_sub(created));
        if let Some(age) = age.filter(|&age| age > LONGEST_WINDOW) {
            notes.remark(format!(
                "The signature is {} old. It has no `expires`, but a verifier may set a limit.",
                span(age)
            ));
        }
    }

    fn uncovered(&self, notes: &mut Notes) {
        let covers = |names: &[&str]| self.signature.covers(names);
        if self.body.is_present(self.message)
            && !covers(&["content-digest", "repr-digest", "digest"])
        {
            notes.remark("Nothing covers the body, so anyone on the way can change it. Cover `content-digest`.");
        }
        let has_query = self
            .message
            .url
            .as_deref()
            .is_some_and(|url| UrlParts::split(url)[Part::Query].len() > 1);
        if has_query && !covers(&["@target-uri", "@request-target", "@query", "@query-param"]) {
            notes.remark("Nothing covers the query, so anyone on the way can change it. Cover `@query` or `@target-uri`.");
        }
    }

    fn adcp_params(&self, notes: &mut Notes) {
        let param = |name| self.signature.param(name);
        for name in ["created", "expires", "nonce", "keyid", "alg", "tag"]
            .into_iter()
            .filter(|name| param(name).is_none())
        {
            notes
                .problem(Check::Policy, Step::Params, format!("AdCP needs the parameter `{name}`."))
                .mend("Add it to `Signature-Input`.");
        }
        let wanted =
            if self.is_webhook { "adcp/webhook-signing/v1" } else { "adcp/request-signing/v1" };
        if let Some(tag) = param("tag").filter(|tag| tag != wanted) {
            notes
                .problem(Check::Policy, Step::Tag, format!("`tag` is {}.", quoted(&tag)))
                .mend(format!("Write `tag=\"{wanted}\"`."));
        }
        let is_sound = |nonce: &String| {
            let is_url_safe =
                nonce.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            is_url_safe && any_base64(nonce).is_some_and(|bytes| bytes.len() >= 16)
        };
        if param("nonce").is_some_and(|nonce| !is_sound(&nonce)) {
            let text =
                "`nonce` is not 16 or more bytes in base64url without padding, as AdCP demands.";
            notes
                .problem(Check::Policy, Step::Unlisted, text)
                .mend("Encode 16 random bytes that way.");
        }
    }

    fn adcp_components(&self, notes: &mut Notes) {
        let has_body = self.is_webhook || self.body.is_present(self.message);
        let demands = [
            ("@method", true),
            ("@target-uri", true),
            ("@authority", true),
            ("content-type", has_body),
            ("content-digest", self.is_webhook || (has_body && self.profile == Profile::Adcp32)),
        ];
        for (name, _) in
            demands.iter().filter(|(name, is_needed)| *is_needed && !self.signature.covers(&[name]))
        {
            let text = format!(
                "The signature does not cover `{name}`, which {} needs here.",
                self.profile
            );
            notes
                .problem(Check::Policy, Step::Components, text)
                .mend("Add it to the covered components.");
        }
    }
}

/// A number of seconds, in the largest unit that gives two or more.
fn span(seconds: i64) -> String {
    let units = [(86_400, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds")];
    let fitting = units.iter().find(|(unit, _)| seconds >= 2 * unit);
    fitting.map_or("1 second".into(), |(unit, name)| format!("{} {name}", seconds / unit))
}
