//! A signature of draft-cavage-http-signatures-12, restated in RFC 9421's terms. The core then
//! derives the same values, and one reading lays them out as the draft's signing string. So the
//! search, and every change on the way, serve both kinds.

use chrono::DateTime;

use crate::case::sketch::{UrlParts, split_unquoted};
use crate::case::{BaseInput, Message};
use crate::http::field;
use crate::readings::Applied;
use crate::signing::{Check, Hash, Notes, Primitive, Signature, Step, cavage_params, quoted};

const PARAMS: [&str; 6] = ["keyId", "signature", "algorithm", "created", "expires", "headers"];
const FORM: &str = r#"The form is `keyId="name",algorithm="hs2019",headers="(request-target) host date",signature="BASE64"`."#;
/// The draft sets no limit on `Date`. Past this many seconds it is worth a remark.
const USUAL_AGE: i64 = 300;

pub(super) struct Cavage {
    pub signature: Signature,
    /// A signer's input, whose base has each value of the signing string.
    pub input: BaseInput,
    /// It makes the signing string of that base.
    pub layout: Applied,
    /// When it was signed, by a covered `Date`.
    pub date: Option<i64>,
    /// What `algorithm` names. `hs2019` leaves that to the key.
    named: Option<Primitive>,
}

impl Cavage {
    /// `None`, with a problem noted, if there is no signing string.
    pub fn read(message: &Message, notes: &mut Notes) -> Option<Self> {
        let params = Params::of(cavage_params(message)?, notes);
        let algorithm = params.get("algorithm").unwrap_or("hs2019");
        let named = named_by(algorithm, notes);
        // Drafts up to 10, which know only such algorithms, have `date` for their default.
        let is_older = ["rsa", "hmac", "ecdsa"].iter().any(|start| algorithm.starts_with(start));
        let headers = params.get("headers").unwrap_or(if is_older { "date" } else { "(created)" });
        let headers = headers.to_ascii_lowercase();
        let mut fault = |text: String, mend: &str| {
            notes.problem(Check::Syntax, Step::Parse, text).mend(mend);
        };
        if headers.trim().is_empty() {
            fault("`headers` is empty, so the signature is over nothing.".into(), FORM);
            return None;
        }
        let (mut components, mut layout, mut times) = (Vec::new(), Vec::new(), String::new());
        for name in headers.split_ascii_whitespace() {
            layout.push(name.to_owned());
            match name {
                "(request-target)" => components.extend(["@method", "@request-target"]),
                "(created)" | "(expires)" => {
                    let key = name.trim_matches(['(', ')']);
                    let Some((text, seconds)) = params.time(key) else {
                        fault(
                            format!("`{name}` is covered, but `{key}` is not a Unix time."),
                            FORM,
                        );
                        return None;
                    };
                    if is_older {
                        fault(
                            format!("The draft forbids `{name}` with {}.", quoted(algorithm)),
                            "Write `algorithm=\"hs2019\"`, or cover `date` instead.",
                        );
                    }
                    times += &format!(";{key}={seconds}");
                    if key == "expires" {
                        *layout.last_mut()? += &format!("={text}");
                    }
                }
                _ if name.contains(['(', '@', '"', '\\']) || !name.is_ascii() => {
                    let text =
                        format!("{} in `headers` is no name that the draft knows.", quoted(name));
                    notes.problem(Check::Component, Step::Parse, text).mend(
                        "List field names, `(request-target)`, `(created)` and `(expires)`, with spaces between them.",
                    );
                    return None;
                }
                _ => components.push(name),
            }
        }
        let mut seen = std::collections::HashSet::new();
        components.retain(|name| seen.insert(*name));
        let items = Vec::from_iter(components.iter().map(|name| format!("\"{name}\""))).join(" ");
        let date = components.contains(&"date").then(|| date_of(message, notes)).flatten();
        // An `expires` that is not signed still ends the signature (2.1.5).
        let stated = ["created", "expires"]
            .into_iter()
            .filter_map(|key| Some(format!(";{key}={}", params.time(key)?.1)))
            .chain(params.get("keyId").map(|id| format!(";keyid=\"{id}\"")));
        let list = format!("({items}){}", String::from_iter(stated));
        let value = params.get("signature").map(|token| format!(":{token}:"));
        Some(Self {
            signature: Signature::of_members("", &list, value.as_deref()),
            input: BaseInput {
                message: as_http2_has_it(message),
                signature_params: Some(format!("({items}){times}")),
                ..BaseInput::default()
            },
            layout: Applied::cavage_layout(&layout.join(" ")),
            date,
            named,
        })
    }

    /// Those of them that fit the key are right. `hs2019` has SHA-512 by the draft's registry, but
    /// the fediverse uses it for RSA with SHA-256, so no one choice can be called the wrong one.
    pub fn primitives(&self) -> Vec<Primitive> {
        use Primitive::*;
        let with = |hash| [Pkcs1(hash), PssWithAnySalt(hash), Ecdsa(hash), Hmac(hash)];
        match self.named {
            Some(named) => vec![named],
            None => {
                [&[Ed25519][..], &with(Hash::Sha256), &with(Hash::Sha512), &[Ecdsa(Hash::Sha384)]]
                    .concat()
            }
        }
    }

    /// Verifiers of the draft judge a signature's age by `Date`, each with a limit of its own.
    pub fn remark_on_age(&self, now: i64, notes: &mut Notes) {
        let Some(age) = self.date.map(|date| now - date).filter(|age| age.abs() > USUAL_AGE) else {
            return;
        };
        let side = if age > 0 { "before" } else { "after" };
        notes.remark(format!("`Date` lies {} minutes {side} the time of arrival. The draft sets no limit, but most verifiers do.", age.abs() / 60));
    }
}

/// The known parameters, without their quotes.
struct Params<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Params<'a> {
    fn of(text: &'a str, notes: &mut Notes) -> Self {
        let pairs = split_unquoted(text, ',').into_iter().filter_map(|pair| pair.split_once('='));
        let pairs =
            Vec::from_iter(pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches('"'))));
        let mut known = Vec::new();
        for name in PARAMS {
            let mut given = pairs.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
            let first = given.next().map(|&(_, value)| (name, value));
            let fault = match (first, given.next()) {
                (None, _) if PARAMS[..2].contains(&name) => Some("lacks"),
                (_, Some(_)) => Some("repeats"),
                _ => None,
            };
            if let Some(fault) = fault {
                let text = format!("The signature {fault} the parameter `{name}`.");
                notes.problem(Check::Syntax, Step::Parse, text).mend(FORM);
            }
            known.extend(first);
        }
        Self(known)
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// As it is written, and in whole seconds. Only `expires` may have a fraction.
    fn time(&self, name: &str) -> Option<(&'a str, u64)> {
        let text = self.get(name)?;
        let (whole, fraction) =
            text.split_once('.').filter(|_| name == "expires").unwrap_or((text, ""));
        let is_number = [whole, fraction].concat().bytes().all(|byte| byte.is_ascii_digit());
        Some((text, whole.parse().ok().filter(|_| is_number)?))
    }
}

/// The draft's registry, and the names of its earlier versions that are still sent.
fn named_by(algorithm: &str, notes: &mut Notes) -> Option<Primitive> {
    let lowercase = algorithm.to_ascii_lowercase();
    let (family, hash) = lowercase.split_once('-').unwrap_or((&lowercase, ""));
    let hash = Hash::ALL.into_iter().find(|known| known.name().replace('-', "") == hash);
    let named = match (family, hash) {
        ("hs2019", _) => return None,
        ("ed25519", _) => Some(Primitive::Ed25519),
        ("rsa", Some(hash)) => Some(Primitive::Pkcs1(hash)),
        ("hmac", Some(hash)) => Some(Primitive::Hmac(hash)),
        ("ecdsa", Some(hash)) => Some(Primitive::Ecdsa(hash)),
        _ => None,
    };
    let why = match named {
        None => "is no name that the draft knows",
        Some(Primitive::Pkcs1(Hash::Sha1) | Primitive::Ecdsa(Hash::Sha1)) => "is not secure",
        Some(_) => return named,
    };
    notes
        .problem(
            Check::Algorithm,
            Step::Algorithm,
            format!("The `algorithm` {} {why}.", quoted(algorithm)),
        )
        .mend("Use `hs2019` or `rsa-sha256`.");
    named
}

fn date_of(message: &Message, notes: &mut Notes) -> Option<i64> {
    let text = field(message, "date")?;
    let date = DateTime::parse_from_rfc2822(&text).ok();
    if date.is_none() {
        notes.remark(format!("`Date` is {}, which many verifiers cannot read. The form is `Mon, 21 Sep 2026 14:13:20 GMT`.", quoted(&text)));
    }
    date.map(|date| date.timestamp())
}

/// `(request-target)` has the path even of an absolute target, and `host` stands for `:authority`.
fn as_http2_has_it(message: &Message) -> Message {
    let mut message = message.clone();
    message.target.take_if(|target| target.contains("://"));
    if let Some(url) = message.url.as_deref().filter(|_| field(&message, "host").is_none()) {
        let host = UrlParts::split(url).host_and_port();
        message.headers.push(("Host".into(), host));
    }
    message
}
