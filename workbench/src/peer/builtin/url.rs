//! General URL parsers. Each adapter drops userinfo and fragment through the parser's own API,
//! uses its normalization if it has one, and stops there.

use std::error::Error;

use super::{TextPeer, version};
use crate::case::{Answer, Op};
use crate::store::PeerKind;

type Attempt = Result<Answer, Box<dyn Error>>;

pub(super) const PEERS: &[TextPeer] = &[
    #[cfg(feature = "url")]
    parser("url", version!("url"), servo_url),
    #[cfg(feature = "ada-url")]
    parser("ada-url", version!("ada-url"), ada_url),
    #[cfg(feature = "fluent-uri")]
    parser("fluent-uri", version!("fluent-uri"), fluent_uri),
    #[cfg(feature = "iri-string")]
    parser("iri-string", version!("iri-string"), iri_string),
    #[cfg(feature = "http")]
    parser("http", version!("http"), http_uri),
];

const fn parser(name: &'static str, version: &'static str, call: fn(&str) -> Attempt) -> TextPeer {
    TextPeer { name, version, op: Op::Url, kind: PeerKind::BuildingBlock, call }
}

const NO_AUTHORITY: &str = "the URL has no authority";

#[cfg(feature = "url")]
fn servo_url(text: &str) -> Attempt {
    let mut url = url::Url::parse(text)?;
    url.set_username("").and(url.set_password(None)).map_err(|()| NO_AUTHORITY)?;
    url.set_fragment(None);
    Ok(Answer::url(url.as_str(), url.authority()))
}

#[cfg(feature = "ada-url")]
fn ada_url(text: &str) -> Attempt {
    let mut url = ada_url::Url::parse(text, None).map_err(|_| "invalid URL")?;
    url.set_username(None).and(url.set_password(None)).map_err(|()| NO_AUTHORITY)?;
    url.set_hash(None);
    Ok(Answer::url(url.href(), url.host()))
}

#[cfg(feature = "fluent-uri")]
fn fluent_uri(text: &str) -> Attempt {
    use fluent_uri::build::Builder;

    let uri = fluent_uri::Uri::parse(text)?.normalize();
    let authority = uri.authority().ok_or(NO_AUTHORITY)?;
    let port = authority.port().map(|port| format!(":{port}")).unwrap_or_default();
    let host_and_port = fluent_uri::UriRef::parse(format!("//{}{port}", authority.host()))
        .map_err(|(error, _)| error)?;
    let bare = fluent_uri::Uri::builder()
        .scheme(uri.scheme())
        .authority(host_and_port.authority().ok_or(NO_AUTHORITY)?)
        .path(uri.path())
        .optional(Builder::query, uri.query())
        .build()?;
    Ok(Answer::url(bare.as_str(), bare.authority().ok_or(NO_AUTHORITY)?.as_str()))
}

#[cfg(feature = "iri-string")]
fn iri_string(text: &str) -> Attempt {
    use iri_string::types::{UriStr, UriString};

    let mut builder = iri_string::build::Builder::from(UriStr::new(text)?);
    builder.unset_userinfo();
    builder.unset_fragment();
    builder.normalize();
    let uri = UriString::from(builder.build::<UriStr>()?);
    Ok(Answer::url(uri.as_str(), uri.authority_str().ok_or(NO_AUTHORITY)?))
}

/// `http::Uri` drops the fragment itself, and has no setter for the userinfo.
#[cfg(feature = "http")]
fn http_uri(text: &str) -> Attempt {
    let uri: http::Uri = text.parse()?;
    let (scheme, host) = uri.scheme_str().zip(uri.host()).ok_or(NO_AUTHORITY)?;
    let authority = uri.port().map_or(host.to_owned(), |port| format!("{host}:{port}"));
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Ok(Answer::url(format!("{scheme}://{authority}{}{query}", uri.path()), authority))
}
