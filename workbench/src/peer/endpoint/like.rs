//! A request that the server takes today, as the pattern of a route's cases. A case holds its
//! method, its path and the names in it. Its values are put in only as a request is signed.

use std::time::SystemTime;

use super::fresh;
use crate::case::escapes::decode_where;
use crate::case::sketch::{
    Component, Draft, List, PLAIN_PARAMS, Part, Place, Sketch, UrlParts, key_of,
};
use crate::case::{Message, param_text};
use crate::http::wire::{Fields, check_field};
use crate::http::{Body, field, lines_of};
use crate::signing::{Hash, Notes, Signature, is_digest_of};

const DIGEST: &str = "content-digest";
/// Each request has its own.
pub(crate) const MADE_FIELDS: [&str; 5] =
    ["host", "content-length", DIGEST, "signature", "signature-input"];
const OF_BODY: [&str; 3] = [DIGEST, "content-length", "content-type"];
/// What a generated case covers unless it is about something else.
const USUAL_COMPONENTS: [&str; 3] = ["\"@method\"", "\"@target-uri\"", "\"@authority\""];

#[derive(Clone)]
pub(crate) struct Like {
    pub method: String,
    /// Its scheme and authority are only for advice.
    pub(super) url: UrlParts,
    pub(super) fields: Fields,
    pub(super) body: String,
    /// The algorithms of its `Content-Digest`.
    hashes: Vec<Hash>,
    pub(super) list: List,
    /// None if it was saved unsigned.
    pub signature: Option<std::sync::Arc<Signature>>,
}

impl Like {
    /// The error quotes no value.
    pub fn new(message: &Message, body: &Body, label: Option<&str>) -> Result<Self, String> {
        let (Some(method), Some(url)) = (&message.method, &message.url) else {
            return Err("--like needs a request, and this is a response".into());
        };
        let mut url = UrlParts::split(url);
        if url[Part::Path].is_empty() {
            url[Part::Path] = "/".into();
        }
        let digest = field(message, DIGEST).unwrap_or_default();
        let body = whole_body(message, body, &digest)?;
        let signature = Signature::read(message, label, &mut Notes::default());
        let list = match &signature {
            Some(signature) => List::of(&signature.list),
            None if field(message, "signature").or(field(message, "signature-input")).is_some() => {
                return Err("it has no such RFC 9421 signature; `sigdiff verify` says more".into());
            }
            None => {
                let digest = if body.is_empty() { "" } else { " \"content-digest\"" };
                List::of(&format!("(\"@method\" \"@target-uri\"{digest});created=1;keyid=\"k\""))
            }
        };
        if list.broken.is_some() {
            return Err("its Signature-Input is malformed; `sigdiff verify` says where".into());
        }
        let covers =
            |name: &str| list.components.iter().any(|it| it.name().eq_ignore_ascii_case(name));
        let mut fields = message.headers.clone();
        fields.retain(|(name, value)| {
            // A compressed refusal could not be read.
            let is_unwanted = name.eq_ignore_ascii_case("accept-encoding") && !covers(name);
            !is_made(name) && !is_unwanted && check_field(name, value).is_ok()
        });
        let is_lacking = |it: &&Component| {
            it.is_field() && !is_made(it.name()) && lines_of(&fields, it.name()).next().is_none()
        };
        if let Some(component) = list.components.iter().find(is_lacking) {
            return Err(format!("its signature covers {}, which it lacks", component.item));
        }
        let mut hashes = vec![Hash::Sha256, Hash::Sha512];
        hashes.retain(|hash| digest.contains(hash.name()));
        hashes.extend((hashes.is_empty() && covers(DIGEST)).then_some(Hash::Sha256));
        let (method, signature) = (method.clone(), signature.map(Into::into));
        Ok(Self { method, url, fields, body, hashes, list, signature })
    }

    pub fn path(&self) -> &str {
        &self.url[Part::Path]
    }

    pub fn param(&self, key: &str) -> Option<String> {
        self.signature.as_ref()?.param(key)
    }

    /// What shows that another request is signed under other terms, if anything does.
    pub fn other_signer(&self, other: &Self) -> Option<&'static str> {
        let label = |like: &Self| like.signature.as_ref().map(|it| it.label.clone());
        let key = ["keyid", "tag"].into_iter().find(|key| self.param(key) != other.param(key));
        key.or((label(self) != label(other)).then_some("label"))
    }

    /// Whether a fitted case is on this route. A GET may have another last segment.
    pub(super) fn leads_to(&self, method: &str, path: &str) -> bool {
        // Shrinking makes an odd segment plain. At the top, every generated path would stay as it is.
        let is_allowed = if self.parent() == "/" { is_odd_segment } else { stays_in_its_folder };
        let is_sibling = || path.strip_prefix(self.parent()).is_some_and(is_allowed);
        method == self.method && (path == self.path() || (method == "GET" && is_sibling()))
    }

    /// Its own case, before any fitting.
    pub(super) fn write_into(&self, sketch: &mut Sketch) {
        sketch.url.iter_mut().for_each(|url| url[Part::Path] = self.path().into());
        for draft in sketch.draft.iter_mut() {
            draft.method = Some(self.method.clone());
            (draft.list.components, draft.list.params) = Default::default();
        }
    }

    /// Moves a case to this route. It keeps what is odd in its query, fields and signature.
    pub(super) fn fit(&self, url: &mut UrlParts, draft: &mut Draft) {
        if !self.leads_to(&self.method, &url[Part::Path]) {
            let odd = url[Part::Path].rsplit('/').find(|it| is_odd_segment(it));
            let odd = odd.filter(|_| self.method == "GET" && self.path() != self.parent());
            url[Part::Path] = odd.map_or(self.path().into(), |odd| [self.parent(), odd].concat());
        }
        draft.method = Some(self.method.clone());
        let own = self.stand_in_query();
        if !own.is_empty() && self.rest_of(&url[Part::Query]).is_none() {
            let rest = url[Part::Query].trim_start_matches('?');
            url[Part::Query] = if rest.is_empty() { own } else { format!("{own}&{rest}") };
        }
        // The body is the saved one, and a server is right to refuse fields that describe another.
        let is_foreign = |name: &str| {
            let is_saved = lines_of(&self.fields, name).next().is_some()
                || self.list.components.iter().any(|it| it.name() == name);
            self.body.is_empty() && !is_saved && OF_BODY.contains(&name)
        };
        draft.lines.retain(|line| !is_foreign(&line.name.to_ascii_lowercase()));
        if draft.list.broken.is_none() {
            draft.list.components.retain(|it| !is_foreign(it.name()));
            self.fit_list(&mut draft.list);
        }
        self.fit_fields(draft);
    }

    /// Puts the saved values in place of their stand-ins, and renews those that may come only once.
    pub(super) fn place(&self, url: &mut UrlParts, draft: &mut Draft) {
        if let Some(rest) = self.rest_of(&url[Part::Query]) {
            url[Part::Query] = [&self.url[Part::Query], rest].concat();
        }
        draft.lines.retain(|line| lines_of(&self.fields, &line.name).next().is_none());
        for (name, saved) in &self.fields {
            let value = match &*name.to_ascii_lowercase() {
                "date" => httpdate::fmt_http_date(SystemTime::now()),
                "idempotency-key" | "x-idempotency-key" => fresh::in_form_of(saved),
                _ => saved.clone(),
            };
            draft.add_line(Place::HEADER, name, &value);
        }
        let params = &mut draft.list.params;
        let number = |params: &[String], key: &str| -> Option<i64> {
            params.iter().find_map(|param| param.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
        };
        let lifetime =
            number(&self.list.params, "expires").zip(number(&self.list.params, "created"));
        let expires =
            lifetime.zip(number(params, "created")).map(|((end, start), now)| now + end - start);
        for param in params {
            let key = key_of(param).to_owned();
            let Some(saved) = self.list.params.iter().find(|saved| key_of(saved) == key) else {
                continue;
            };
            let is_string = param.starts_with(&format!("{key}=\""));
            match (&*key, expires, self.param("nonce")) {
                ("expires", Some(time), _) if !is_string => *param = format!("expires={time}"),
                ("nonce", _, Some(nonce)) if is_string => {
                    *param = param_text("nonce", &fresh::in_form_of(&nonce).into());
                }
                _ if *param == stand_in_param(saved) && plain_param(&key).is_none() => {
                    param.clone_from(saved);
                }
                _ => {}
            }
        }
    }

    /// The path up to its last slash.
    fn parent(&self) -> &str {
        self.path().trim_end_matches(|c| c != '/')
    }

    fn stand_in_query(&self) -> String {
        let Some(query) = self.url[Part::Query].strip_prefix('?') else { return String::new() };
        let piece =
            |piece: &str| piece.split_once('=').map_or("a".into(), |it| format!("{}=a", it.0));
        format!("?{}", Vec::from_iter(query.split('&').map(piece)).join("&"))
    }

    /// What follows the stand-in for the saved query.
    fn rest_of<'a>(&self, query: &'a str) -> Option<&'a str> {
        let own = self.stand_in_query();
        query
            .strip_prefix(&own)
            .filter(|it| !own.is_empty() && (it.is_empty() || it.starts_with('&')))
    }

    fn fit_list(&self, list: &mut List) {
        let is_same = |one: &Component, other: &Component| one.strict() == other.strict();
        let given = list.components.clone();
        list.components.retain(|it| {
            !USUAL_COMPONENTS.contains(&&*it.strict())
                || self
                    .list
                    .components
                    .iter()
                    .chain(&given)
                    .filter(|other| is_same(it, other))
                    .count()
                    > 1
        });
        let mut missing = self.list.components.clone();
        missing.retain(|saved| !given.iter().any(|it| is_same(it, saved)));
        list.components.splice(..0, missing);
        // A server picks its signatures by their tag.
        list.params.retain(|param| {
            key_of(param) != "tag" || self.param("tag").is_some() || self.signature.is_none()
        });
        for saved in &self.list.params {
            if list.params.iter().all(|param| key_of(param) != key_of(saved)) {
                list.params.push(stand_in_param(saved));
            }
        }
    }

    /// A saved field has one plain line where it is covered, and none elsewhere.
    fn fit_fields(&self, draft: &mut Draft) {
        let is_saved = |name: &str| lines_of(&self.fields, name).next().is_some();
        let is_wanted = |it: &&Component| {
            is_saved(it.name()) || (is_made(it.name()) && self.list.components.contains(it))
        };
        let covered = Vec::from_iter(draft.list.components.iter().filter(is_wanted).cloned());
        let has_digest = !self.hashes.is_empty();
        draft
            .lines
            .retain(|line| !(is_saved(&line.name) || (has_digest && line.is_header(DIGEST))));
        draft.lines.retain(|line| !covered.iter().any(|it| line.is_header(it.name())));
        let mut names =
            Vec::from_iter(covered.iter().map(Component::name).chain(has_digest.then_some(DIGEST)));
        names.sort_unstable();
        names.dedup();
        for name in names {
            let keys =
                covered.iter().filter(|it| it.name() == name).filter_map(|it| it.value("key"));
            let members = match name {
                DIGEST => {
                    Vec::from_iter(self.hashes.iter().map(|it| format!("{}=:QUJD:", it.name())))
                }
                "content-length" => vec!["0".into()],
                "content-type" => vec!["application/json".into()],
                _ => keys.map(|key| format!("{key}=1")).collect(),
            };
            let value =
                if members.is_empty() { Part::Value.plain().into() } else { members.join(", ") };
            draft.add_line(Place::HEADER, name, &value);
            draft
                .lines
                .iter_mut()
                .filter(|line| line.names_authority())
                .for_each(|it| it.mirror_url());
        }
    }
}

fn is_made(name: &str) -> bool {
    MADE_FIELDS.iter().any(|made| made.eq_ignore_ascii_case(name))
}

fn whole_body(message: &Message, body: &Body, digest: &str) -> Result<String, &'static str> {
    let bytes = match body {
        Body::Whole(spellings) => {
            spellings.iter().find(|it| is_digest_of(digest, it)).or(spellings.first()).cloned()
        }
        _ if body.is_present(message) || !(digest.is_empty() || is_digest_of(digest, b"")) => {
            return Err("its body is missing or cut short; save the request whole");
        }
        _ => None,
    };
    String::from_utf8(bytes.unwrap_or_default())
        .map_err(|_| "its body is not UTF-8; save a request with text in it")
}

/// Whether a segment has more than letters, digits, `-`, `.` and `_`, and is safe to send.
pub(super) fn is_odd_segment(segment: &str) -> bool {
    segment.contains(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c))
        && stays_in_its_folder(segment)
}

fn stays_in_its_folder(segment: &str) -> bool {
    let decoded = (0..2).fold(segment.into(), |text: String, _| decode_where(&text, |_| true));
    let name = decoded.split(';').next().unwrap_or_default();
    !segment.contains(['/', '\\'])
        && !decoded.contains("..")
        && !name.trim_matches(['.', '/', '\\']).is_empty()
}

fn plain_param(key: &str) -> Option<&'static str> {
    PLAIN_PARAMS.into_iter().find(|plain| key_of(plain) == key)
}

fn stand_in_param(saved: &str) -> String {
    let key = key_of(saved);
    plain_param(key).map_or_else(|| format!("{key}=\"a\""), String::from)
}
