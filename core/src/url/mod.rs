//! `@target-uri` and `@authority`.

mod fast;
mod host;
mod idn;
mod path;
mod rewriter;
mod split;

use std::ops::Range;

use crate::{Code, Error, ErrorKind, Profile, Role, limits};
use fast::Canonical;
use rewriter::Rewriter;
use split::Origin;

/// A URL as a signature covers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Url<'a> {
    target_uri: &'a str,
    authority: &'a str,
    path_start: usize,
}

impl<'a> Url<'a> {
    /// The value of `@target-uri`.
    #[inline]
    pub fn target_uri(&self) -> &'a str {
        self.target_uri
    }

    /// The value of `@authority`.
    #[inline]
    pub fn authority(&self) -> &'a str {
        self.authority
    }

    /// The value of `@scheme`: `http` or `https`.
    pub fn scheme(&self) -> &'static str {
        if self.target_uri.as_bytes()["http".len()] == b':' { "http" } else { "https" }
    }

    /// The value of `@path`, which is never empty.
    pub fn path(&self) -> &'a str {
        let rest = self.path_and_query();
        rest.split_once('?').map_or(rest, |(path, _)| path)
    }

    /// The query without its `?`, if the URL has one.
    pub fn query(&self) -> Option<&'a str> {
        self.path_and_query().split_once('?').map(|(_, query)| query)
    }

    pub(crate) fn without_path_and_query(&self) -> &'a str {
        &self.target_uri[..self.path_start]
    }

    pub(crate) fn path_and_query(&self) -> &'a str {
        &self.target_uri[self.path_start..]
    }
}

/// Derives `@target-uri` and `@authority` from an absolute `http` or `https` URL.
///
/// A URL that is already canonical comes back borrowed; any other is written to `buffer`. Once
/// the buffer is large enough, accepting a URL with an ASCII host does not allocate.
///
/// ```
/// use sigdiff_core::{Profile, Role, Rule, url::canonicalize};
///
/// let mut buffer = String::new();
/// let url = canonicalize("https://A.example:443?q", Profile::Adcp30, Role::Verifier, &mut buffer)?;
/// assert_eq!((url.target_uri(), url.authority()), ("https://a.example/?q", "a.example"));
///
/// let error = canonicalize("https://a.example/%zz", Profile::Adcp30, Role::Verifier, &mut buffer);
/// let error = error.unwrap_err();
/// assert_eq!((error.rule(), error.offset()), (Rule::PathEscapes, Some(18)));
/// # Ok::<(), sigdiff_core::Error>(())
/// ```
#[inline]
pub fn canonicalize<'a>(
    url: &'a str,
    profile: Profile,
    role: Role,
    buffer: &'a mut String,
) -> Result<Url<'a>, Error> {
    let host = match fast::recognize(url.as_bytes()) {
        Canonical::Whole(host) => {
            return Ok(Url { target_uri: url, path_start: host.end, authority: &url[host] });
        }
        Canonical::UpToHost(host) => Some(host),
        Canonical::Unknown => None,
    };
    rewrite(url, host, profile, role, buffer)
        .map_err(|e| e.under(profile, Code::TargetUriMalformed))
}

/// The general path, which decides every URL. It starts after `canonical_host`, if it has one.
fn rewrite<'a>(
    url: &'a str,
    canonical_host: Option<Range<usize>>,
    profile: Profile,
    role: Role,
    buffer: &'a mut String,
) -> Result<Url<'a>, Error> {
    let mut out = Rewriter::new(url, buffer);
    let resumed = canonical_host.and_then(|host| Some((host.end, split::around(host, url)?)));
    let origin = match resumed {
        Some((host_end, origin)) => {
            host::rewrite_port(host_end, &origin, &mut out)?;
            origin
        }
        None => rewrite_origin(profile, role, &mut out)?,
    };
    let path_start = origin.host_and_port.end;
    let authority = origin.prefix.len()..out.position_of(path_start);
    let has_path = url.as_bytes().get(path_start) == Some(&b'/');

    let result = if profile.switches().canonicalizes_url {
        let path_end = if has_path {
            path::rewrite(path_start, &mut out)?
        } else {
            out.replace(path_start..path_start).push('/');
            path_start
        };
        let target_uri = out.finish(split::query_end(url, path_end)?);
        Url { target_uri, path_start: authority.end, authority: &target_uri[authority] }
    } else {
        let end = split::query_end(url, path::end_as_given(url, path_start)?)?;
        if has_path && origin.userinfo.is_empty() {
            Url {
                target_uri: &url[..end],
                authority: &out.finish(path_start)[authority],
                path_start,
            }
        } else {
            // The buffer holds the normalized origin, then the URL as given.
            let buffer = out.into_buffer(path_start);
            buffer.push_str(&url[..origin.userinfo.start]);
            buffer.push_str(&url[origin.host_and_port]);
            buffer.push_str(if has_path { "" } else { "/" });
            buffer.push_str(&url[path_start..end]);
            let path_start = path_start - origin.userinfo.len();
            Url { target_uri: &buffer[authority.end..], authority: &buffer[authority], path_start }
        }
    };
    if result.target_uri.len() > limits::URL_BYTES {
        return Err(ErrorKind::UrlTooLong.at(url.len()));
    }
    Ok(result)
}

#[inline(always)]
fn rewrite_origin(profile: Profile, role: Role, out: &mut Rewriter<'_>) -> Result<Origin, Error> {
    if out.input.len() > limits::URL_BYTES {
        return Err(ErrorKind::UrlTooLong.at(limits::URL_BYTES));
    }
    let origin = split::origin(out.input)?;
    host::rewrite(&origin, profile, role, out)?;
    Ok(origin)
}
