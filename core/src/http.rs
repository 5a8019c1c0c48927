use ::http::uri::{Authority, Scheme};
use ::http::{HeaderMap, Method, Request, Response, header};

use crate::{Control, Message};

/// Where the URI has no authority, `Host` supplies it. Where it has no scheme, a [`Scheme`] in the
/// request's extensions does, else `https`. An absolute URI counts as origin form, as HTTP/2
/// delivers it.
impl<B> Message for Request<B> {
    fn control(&self) -> Control<'_> {
        let uri = self.uri();
        let scheme =
            uri.scheme().or_else(|| self.extensions().get()).map_or("https", Scheme::as_str);
        let host = || str::from_utf8(self.headers().get(header::HOST)?.as_bytes()).ok();
        let authority = uri.authority().map(Authority::as_str).or_else(host).unwrap_or_default();
        let control =
            |path| Control::request_from_parts(self.method().as_str(), scheme, authority, path);
        match uri.path_and_query().map_or("", |target| target.as_str()) {
            "*" => control("").with_target("*"),
            "" if self.method() == Method::CONNECT => control("").with_target(authority),
            path_and_query => control(path_and_query),
        }
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        lines(self.headers())
    }
}

impl<B> Message for Response<B> {
    fn control(&self) -> Control<'_> {
        Control::response(self.status().as_u16())
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        lines(self.headers())
    }
}

fn lines(headers: &HeaderMap) -> impl Iterator<Item = (&str, &[u8])> {
    headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()))
}
