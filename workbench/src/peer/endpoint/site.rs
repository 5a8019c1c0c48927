//! Where requests go, and what may be sent there.

use std::sync::Arc;

use sigdiff_core::ErrorKind;

use super::like::{Like, is_odd_segment};
use super::settings::Settings;
use crate::case::escapes::decode_where;
use crate::case::sketch::{Component, Draft, Line, Part, Place, Sketch, UrlParts};
use crate::case::{Exchange, evaluate};
use crate::http::lines_of;
use crate::http::wire::Request;

/// In a stored case it stands for any port but the default, so a baseline outlasts a change of port.
const ANY_PORT: &str = ":8443";

/// A path below the root that no application has, to see whether the check comes before the routes.
const BELOW: &str = "/sigdiff/below";

pub(super) struct Site {
    /// The scheme, host and port that are signed, and the path that requests stay below.
    root: UrlParts,
    settings: Arc<Settings>,
}

/// Whether the user has said that a route checks signatures.
#[derive(PartialEq)]
pub(super) enum Promise {
    /// It is one of [`Site::routes`], which the checks visit.
    Listed,
    Implied,
    None,
}

impl Site {
    pub fn new(settings: Arc<Settings>) -> Self {
        let Settings { url, public_url, likes, .. } = &*settings;
        let origin = public_url.as_ref().unwrap_or(url).origin().ascii_serialization();
        let mut site =
            Self { root: UrlParts::split(&(origin + url.path())), settings: settings.clone() };
        // A saved request keeps its route, wherever that is.
        if likes.iter().any(|like| site.below(like.path()).is_none()) {
            site.root[Part::Path] = "/".into();
        }
        site
    }

    /// The root's path without a slash at its end.
    pub fn prefix(&self) -> &str {
        self.root[Part::Path].trim_end_matches('/')
    }

    /// The methods and paths that must be guarded, those of the saved requests first.
    pub fn routes(&self) -> Vec<(String, String)> {
        let Settings { likes, guarded_methods, .. } = &*self.settings;
        let mut routes =
            Vec::from_iter(likes.iter().map(|it| (it.method.clone(), it.path().into())));
        let paths = match &likes[..] {
            [] => vec![self.root[Part::Path].clone(), format!("{}{BELOW}", self.prefix())],
            _ => likes.iter().map(|like| like.path().into()).collect(),
        };
        let is_unsaved = |method: &&String| likes.iter().all(|like| like.method != **method);
        for path in paths {
            for route in
                guarded_methods.iter().filter(is_unsaved).map(|it| (it.clone(), path.clone()))
            {
                routes.extend((!routes.contains(&route)).then_some(route));
            }
        }
        routes
    }

    pub fn promise(&self, (method, path): (&str, &str)) -> Promise {
        let likes = &self.settings.likes;
        // At the top, or under a plain name, there may well be public pages beside a route.
        let is_item = path
            .rsplit_once('/')
            .is_some_and(|(folder, last)| !folder.is_empty() && is_odd_segment(last));
        if self.routes().iter().any(|route| (&*route.0, &*route.1) == (method, path)) {
            Promise::Listed
        } else if likes.is_empty() || (is_item && likes.iter().any(|it| it.leads_to(method, path)))
        {
            Promise::Implied
        } else {
            Promise::None
        }
    }

    /// Moves a case to a stand-in for the site. Of its host and port only the spelling is left.
    pub fn fit(&self, sketch: &mut Sketch) {
        let Some((url, draft)) = sketch.url.as_mut().zip(sketch.draft.as_mut()) else { return };
        self.fit_origin(url);
        draft.target = None;
        draft.lines.retain(|line| !line.names_authority() || line.mirrors_url());
        if let Some(like) = self.nearest_like(url, draft) {
            return like.fit(url, draft);
        }
        url[Part::Path] = match &*url[Part::Path] {
            "" | "/" => self.root[Part::Path].clone(),
            path if self.below(path).is_some() => path.into(),
            path => format!("{}{path}", self.prefix()),
        };
        draft.method = draft.method.as_deref().map(|method| self.nearest_method(method).into());
        // A server is right to refuse a body that the signature leaves open.
        let is_digest = |component: &Component| component.name() == "content-digest";
        if draft.lines.iter().any(|line| line.is_header("content-digest"))
            && !draft.list.components.iter().any(is_digest)
            && draft.list.broken.is_none()
        {
            draft.list.cover("\"content-digest\"");
        }
    }

    /// The saved request that a fitted case stands for.
    pub fn like_of(&self, sketch: &Sketch) -> Option<&Like> {
        let (method, url) = sketch.draft.as_ref()?.method.as_ref().zip(sketch.url.as_ref())?;
        let (likes, path) = (&self.settings.likes, &url[Part::Path]);
        let is_own = |like: &&Like| like.method == *method && like.path() == path;
        (likes.iter().find(is_own))
            .or_else(|| likes.iter().find(|like| like.leads_to(method, path)))
            .or_else(|| likes.iter().find(|like| like.path() == path))
    }

    fn nearest_like(&self, url: &UrlParts, draft: &Draft) -> Option<&Like> {
        let (method, path) = (draft.method.as_deref()?, &url[Part::Path]);
        let tests: [&dyn Fn(&Like) -> bool; 4] = [
            &|like| like.method == method && like.path() == path,
            &|like| like.leads_to(method, path),
            &|like| like.method == method,
            &|_| true,
        ];
        let passing = |test: &dyn Fn(&Like) -> bool| {
            Vec::from_iter(self.settings.likes.iter().filter(|like| test(like)))
        };
        let [own, siblings, alike, all] = tests.map(passing);
        // Any number will do that spreads cases over routes, and is the same in every release.
        let texts = [url.join(), draft.list.join()]
            .into_iter()
            .chain(draft.lines.iter().map(Line::template));
        let spread: usize = texts.flat_map(String::into_bytes).map(usize::from).sum();
        let among = if alike.is_empty() { all } else { alike };
        own.first().or(siblings.first()).or(among.get(spread % among.len().max(1))).copied()
    }

    /// A method that is not allowed gives way to one that has a body as it has, or lacks one.
    fn nearest_method<'a>(&'a self, method: &'a str) -> &'a str {
        let has_body = ["POST", "PUT", "PATCH"].contains(&&*method.to_uppercase());
        let [first, second, third] = if has_body { ["POST", "PUT", "PATCH"] } else { ["GET"; 3] };
        let wishes = [method, first, second, third, "GET"];
        let methods = &self.settings.methods;
        wishes.into_iter().find(|wish| methods.iter().any(|it| it == wish)).unwrap_or(&methods[0])
    }

    fn fit_origin(&self, url: &mut UrlParts) {
        let is_upper = |host: &str| host.contains(|c: char| c.is_ascii_uppercase());
        let shouts = is_upper(&url[Part::Host]) && is_upper(&self.root[Part::Host].to_uppercase());
        let host = Part::Host.plain();
        url[Part::Host] = if shouts { host.to_uppercase() } else { host.into() };
        url[Part::Port] = match &*url[Part::Port] {
            _ if !self.root[Part::Port].is_empty() => ANY_PORT,
            ":80" | ":443" => self.default_port(),
            _ => "",
        }
        .into();
        for part in [Part::Scheme, Part::Separator] {
            url[part].clone_from(&self.root[part]);
        }
    }

    /// Puts the real host and port, and the values of `--like` and `--header`, into a fitted request.
    pub fn place(&self, sketch: &mut Sketch) -> Result<(), &'static str> {
        if rests_on_what_cannot_be_sent(sketch) {
            return Err("HTTP has no way to name its label or a field's type");
        }
        let like = self.like_of(sketch);
        let request = sketch.draft.as_mut().filter(|draft| draft.status.is_none());
        let (url, draft) = sketch.url.as_mut().zip(request).ok_or("it is no request")?;
        let host = &self.root[Part::Host];
        let is_plain = url[Part::Host] == Part::Host.plain();
        url[Part::Host] = if is_plain { host.clone() } else { host.to_uppercase() };
        if url[Part::Port] == ANY_PORT {
            url[Part::Port].clone_from(&self.root[Part::Port]);
        }
        like.inspect(|like| like.place(url, draft));
        let fixed = &self.settings.fields;
        draft.lines.retain(|line| lines_of(fixed, &line.name).next().is_none());
        fixed.iter().for_each(|(name, value)| draft.add_line(Place::HEADER, name, value));
        Ok(())
    }

    /// The last check before the wire: a request may have been changed since it was placed.
    pub fn request(&self, exchange: &Exchange) -> Result<Request, &'static str> {
        let message = &exchange.message;
        let url = UrlParts::split(message.url.as_deref().ok_or("it is no request")?);
        let is_own = |authority: &str| {
            let own = self.root.host_and_port();
            let spelled =
                self.root[Part::Port].is_empty().then(|| own.clone() + self.default_port());
            spelled.iter().chain([&own]).any(|own| own.eq_ignore_ascii_case(authority))
        };
        if url[Part::Scheme] != self.root[Part::Scheme]
            || !is_own(&url.host_and_port())
            || !lines_of(&message.headers, "host").all(is_own)
        {
            return Err("it is for another scheme, host or port");
        }
        if self.below(&url[Part::Path]).is_none_or(may_climb_out) {
            return Err("its path may lead out of the endpoint");
        }
        let method = message.method.clone().unwrap_or_default();
        if !self.settings.methods.contains(&method) {
            return Err("its method is not one that may be sent");
        }
        let mut headers = message.headers.clone();
        headers.push(("Sigdiff-Search".into(), "off".into()));
        // `listen` would tell it from the tag, which cases vary.
        headers.push(("Sigdiff-Profile".into(), exchange.offered.clone()));
        Ok(Request {
            method,
            target: [&*url[Part::Path], &url[Part::Query]].concat(),
            headers,
            body: message.body.clone().unwrap_or_default().into(),
            trailers: message.trailers.clone(),
        })
    }

    /// What follows the prefix in `path`.
    fn below<'a>(&self, path: &'a str) -> Option<&'a str> {
        let rest = path.strip_prefix(self.prefix())?;
        (rest.starts_with('/') || path == self.root[Part::Path]).then_some(rest)
    }

    fn default_port(&self) -> &'static str {
        if self.root[Part::Scheme] == "https" { ":443" } else { ":80" }
    }
}

/// Whether the core's answer depends on something that only a library's caller can say.
fn rests_on_what_cannot_be_sent(sketch: &Sketch) -> bool {
    let Some(draft) = &sketch.draft else { return false };
    let mut unlabelled = draft.clone();
    unlabelled.label = None;
    let is_about_types =
        |kind| kind == ErrorKind::UnknownFieldType || !draft.field_types.is_empty();
    // RFC 9421 2.1.1 has a verifier refuse `sf` on a field whose type it does not know.
    let needs_a_type = !draft.field_types.is_empty()
        && draft.list.components.iter().any(|it| it.has("sf") && !it.has("key"));
    needs_a_type
        || unlabelled.selected_label() != draft.selected_label()
        || evaluate(&sketch.to_case()).is_err_and(|error| is_about_types(error.kind()))
}

/// Whether any server could resolve `path` to above its start. Servers differ in what they decode
/// and take for a separator, so every `..` counts, and only segments that all agree on offset one.
fn may_climb_out(path: &str) -> bool {
    let mut depth = 0_usize;
    path.split('/').any(|segment| {
        let decoded = (0..2).fold(segment.into(), |text: String, _| decode_where(&text, |_| true));
        match decoded.matches("..").count() {
            0 => depth += usize::from(segment.starts_with(|c: char| c.is_ascii_alphanumeric())),
            steps if steps > depth => return true,
            steps => depth -= steps,
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_some_server_resolves_upwards_is_told() {
        for path in ["/..", "/a/../..", "/%2e%2E/a", "/a%2Fb/../..", "//..", "/./..", "/..;/a"] {
            assert!(may_climb_out(path), "{path}");
        }
        for path in ["/a/..%2f..", "/a/..\\..", "/%252e%252e", "/;a/.."] {
            assert!(may_climb_out(path), "{path}");
        }
        for path in ["", "/", "/a/../b", "/a/b/%2e%2e/..", "/./a", "/a//../b"] {
            assert!(!may_climb_out(path), "{path}");
        }
    }
}
