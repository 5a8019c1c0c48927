//! When no request passes: what the server said, and the flag that is likeliest to help.

use std::collections::HashSet;

use super::settings::Settings;
use super::verdict::{Reaction, route};
use crate::case::escapes::decode_where;
use crate::case::sketch::Part;
use crate::http::lines_of;
use crate::http::wire::{Request, Response};
use crate::signing::TestKey;
use crate::support::text::brief;

const MOST_QUOTED: usize = 300;
/// Fields that hold no secret, and whose words a refusal is likely to use.
const PUBLIC_FIELDS: [&str; 4] = ["accept", "content-type", "date", "user-agent"];

/// A valid request that did not pass, and what a broken signature got.
pub(super) struct Rebuff {
    pub request: Request,
    pub response: Response,
    pub broken: Option<Reaction>,
}

impl Rebuff {
    /// `POST /orders gets 401 `…``, with every word of the user's own values left out.
    pub fn in_words(&self, settings: &Settings) -> String {
        let (method, path) = route(&self.request);
        let (said, secrets) = (self.said(), secret_words(settings));
        let pieces = said.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            match secrets.contains(&word.to_lowercase()) {
                true => piece.replacen(word, "…", 1),
                false => piece.into(),
            }
        });
        let said = brief(&String::from_iter(pieces), MOST_QUOTED);
        let said = if said.is_empty() { said } else { format!(" `{said}`") };
        format!("{method} {} gets {}{said}", brief(path, 100), self.response.status)
    }

    pub fn advice(&self, settings: &Settings) -> String {
        let (said, status) = (self.said().to_lowercase(), self.response.status);
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let is_past_check = self.broken.is_some_and(|broken| broken.status != status);
        let with_like = |without: &str, with: &str| {
            if settings.likes.is_empty() { without } else { with }.to_owned()
        };
        match status {
            502 | 504 => "A proxy answers, but the service behind it does not".into(),
            500 | 506.. => "It fails on a validly signed request; its log will say why".into(),
            300..400 => "No redirect is followed: give --endpoint the address that it names".into(),
            404 | 405 | 501 => with_like(
                "Give --like a request that it takes, or --endpoint and --method one of its routes",
                "Check the path in the file of --like. If the server is reached by its name, use that name in --endpoint, with --resolve",
            ),
            _ if says(&["sent to https port", "to an https server"]) => "Use https:// in --endpoint".into(),
            _ if says(&["certificate"]) => "Give a client certificate to --cert and --cert-key".into(),
            _ if is_past_check => "A broken signature gets another answer, so the signature seems to pass. Give --header the credentials that it also wants, or --like a request that it takes".into(),
            _ if says(&["bearer", "api key", "api-key", "api_key", "token", "authorization"]) => {
                "Give --header a current token".into()
            }
            _ if says(&["expired", "too old", "future", "skew", "clock"]) => {
                "Compare its clock with this machine's".into()
            }
            _ if status == 421 || says(&["host header", "invalid host", "unknown host"]) => {
                "Give --public-url the name that senders know it by".into()
            }
            _ if says(&["webhook_signature_", "request_signature_"]) && !settings.profile.is_adcp() => {
                "It speaks AdCP: give --profile adcp-3.0 or adcp-3.2".into()
            }
            _ if settings.likes.is_empty()
                && (![401, 403].contains(&status)
                    || says(&["tag", "nonce", "component", "cover", "param", "idempotency", "label"])) =>
            {
                "It seems to demand more of a request. Give --like one that it takes, or --profile its rules".into()
            }
            _ => about_keys(settings),
        }
    }

    /// The challenge, the place of a redirect, and the start of the body.
    fn said(&self) -> String {
        let Response { headers, body, .. } = &self.response;
        let body = String::from_utf8_lossy(body);
        let fields =
            ["www-authenticate", "location"].into_iter().flat_map(|it| lines_of(headers, it));
        Vec::from_iter(fields.chain(body.split_whitespace().take(MOST_QUOTED))).join(" ")
    }
}

fn about_keys(settings: &Settings) -> String {
    let Settings { likes, algorithm, url, public_url, .. } = settings;
    let signed = public_url.as_ref().unwrap_or(url).origin().ascii_serialization();
    let saved =
        likes.first().map(|it| format!("{}://{}", it.url[Part::Scheme], it.url.host_and_port()));
    let origin = format!("Requests are signed for {signed}; ")
        + &match saved.filter(|saved| *saved != signed) {
            Some(saved) => format!("if it expects {saved}, give that to --public-url"),
            None => "--public-url changes that".into(),
        };
    let has_keyid = likes.iter().any(|like| like.param("keyid").is_some());
    match (&settings.key, has_keyid) {
        (Some(_), true) => {
            format!("Check that --signing-key is the key of the `keyid` in --like. {origin}")
        }
        (Some(_), false) => {
            format!("Give --like a signed request, for its `keyid` and components. {origin}")
        }
        (None, true) => {
            format!("Give --signing-key the private key of the `keyid` in --like. {origin}")
        }
        (None, false) => format!(
            "Give --signing-key a key that it trusts and --like a request that it takes, or have it \
             trust the test key `{}`, which `sigdiff keys --pem {algorithm}` prints. {origin}",
            TestKey::of(*algorithm).id()
        ),
    }
}

/// The words of all values that `--header` and `--like` gave, in lower case.
fn secret_words(settings: &Settings) -> HashSet<String> {
    let fields = settings.fields.iter().chain(settings.likes.iter().flat_map(|like| &like.fields));
    let fields = fields.filter(|(name, _)| !PUBLIC_FIELDS.contains(&&*name.to_ascii_lowercase()));
    let of_likes = settings.likes.iter().flat_map(|like| [&like.url[Part::Query], &like.body]);
    let params = settings.likes.iter().flat_map(|like| &like.list.params);
    let params = params.filter_map(|param| Some(param.split_once('=')?.1));
    let values = fields.map(|(_, value)| value).chain(of_likes).map(String::as_str).chain(params);
    let values = values.flat_map(|it| [it.into(), decode_where(it, |_| true)]);
    let words = |value: String| {
        Vec::from_iter(value.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase))
    };
    values.flat_map(words).filter(|word| word.len() > 1).collect()
}
