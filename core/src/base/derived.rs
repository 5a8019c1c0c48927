//! The values of derived components (RFC 9421 2.2).

use super::Build;
use super::component::{Derived, is_token};
use crate::message::{Location, Start};
use crate::profile::Switches;
use crate::scan::ByteSet;
use crate::url::{self, Url};
use crate::{Code, Error, ErrorKind, Profile, Role};

impl<'a> Build<'a> {
    pub(super) fn write_derived(
        &mut self,
        derived: Derived,
        start: Start<'a>,
        name: Option<&str>,
        out: &mut String,
    ) -> Result<(), Error> {
        let (method, location, target) = match (start, derived) {
            (Start::Request { method, url, target }, _) => (method, url, target),
            (Start::Response { status }, Derived::Status) => return write_status(status, out),
            (Start::Response { .. }, _) => return Err(ErrorKind::RequestOnly.into()),
        };
        let Switches { canonicalizes_url, uppercases_method, .. } = self.profile.switches();
        let mut url = || self.url.get(location, self.profile, self.role);
        match derived {
            Derived::Status => return Err(ErrorKind::ResponseOnly.into()),
            Derived::Method if !is_token(method, true) => {
                return Err(ErrorKind::InvalidMethod.into());
            }
            Derived::Method if uppercases_method => {
                let from = out.len();
                out.push_str(method);
                out[from..].make_ascii_uppercase();
            }
            Derived::Method => out.push_str(method),
            // RFC 9112 3.3: the target URI of the asterisk form has an empty path.
            Derived::TargetUri if target == Some("*") && !canonicalizes_url => {
                out.push_str(url()?.without_path_and_query());
            }
            Derived::TargetUri => out.push_str(url()?.target_uri()),
            Derived::Authority => out.push_str(url()?.authority()),
            Derived::Scheme => out.push_str(url()?.scheme()),
            Derived::Path => out.push_str(url()?.path()),
            Derived::Query => out.extend(["?", url()?.query().unwrap_or_default()]),
            Derived::QueryParam => {
                let name = name.ok_or(ErrorKind::UnnamedQueryParam)?;
                out.push_str(self.scratch.query.value(url()?, name, &mut self.scratch.index)?);
            }
            Derived::RequestTarget if target.is_none() && method == "CONNECT" => {
                write_authority_form(url()?, out);
            }
            // AdCP keeps the form of the target, and takes its content from the canonical URL.
            Derived::RequestTarget => out.push_str(match target {
                Some(target)
                    if target.is_empty() || !target.bytes().all(|byte| byte.is_ascii_graphic()) =>
                {
                    return Err(ErrorKind::InvalidTarget.into());
                }
                Some(target) if canonicalizes_url && target.starts_with('/') => {
                    url()?.path_and_query()
                }
                Some(target) if canonicalizes_url && target.contains("://") => url()?.target_uri(),
                Some(target) => target,
                None => url()?.path_and_query(),
            }),
        }
        Ok(())
    }
}

/// RFC 9112 3.2.3: the host and the port, even the scheme's default.
#[cold]
fn write_authority_form(url: Url<'_>, out: &mut String) {
    let authority = url.authority();
    out.push_str(authority);
    if authority.ends_with(']') || !authority.contains(':') {
        out.push_str(if url.scheme() == "http" { ":80" } else { ":443" });
    }
}

fn write_status(status: u16, out: &mut String) -> Result<(), Error> {
    if !(100..=999).contains(&status) {
        return Err(ErrorKind::InvalidStatus.into());
    }
    out.extend(
        [100, 10, 1]
            .into_iter()
            .filter_map(|place| char::from_digit(u32::from(status / place % 10), 10)),
    );
    Ok(())
}

/// The request's URL, worked out when first needed. A call has one request at most.
pub(super) struct LazyUrl<'a> {
    buffers: Option<&'a mut UrlBuffers>,
    url: Option<Url<'a>>,
}

impl<'a> LazyUrl<'a> {
    pub fn new(buffers: &'a mut UrlBuffers) -> Self {
        Self { buffers: Some(buffers), url: None }
    }

    pub fn get(
        &mut self,
        location: Location<'a>,
        profile: Profile,
        role: Role,
    ) -> Result<Url<'a>, Error> {
        if let Some(buffers) = self.buffers.take() {
            self.url = Some(buffers.canonicalize(location, profile, role)?);
        }
        // A failure ends the call, so a second request finds the URL.
        self.url.ok_or_else(|| ErrorKind::NotAbsoluteUrl.into())
    }
}

#[derive(Debug, Default)]
pub(super) struct UrlBuffers {
    joined: String,
    canonical: String,
}

impl UrlBuffers {
    pub fn canonicalize<'a>(
        &'a mut self,
        location: Location<'a>,
        profile: Profile,
        role: Role,
    ) -> Result<Url<'a>, Error> {
        let url = match location {
            Location::Whole(url) => url,
            Location::Parts { scheme, authority, path_and_query } => {
                let parts_stay_apart = !scheme.bytes().any(|byte| byte == b':')
                    && !authority.bytes().any(|byte| const { ByteSet::of(b"/?#@") }.has(byte))
                    && matches!(path_and_query.as_bytes(), [] | [b'/' | b'?', ..]);
                if !parts_stay_apart {
                    return Err(Error::from(ErrorKind::InvalidAuthority)
                        .with_code(Code::TargetUriMalformed));
                }
                self.joined.clear();
                self.joined.extend([scheme, "://", authority, path_and_query]);
                &self.joined
            }
        };
        url::canonicalize(url, profile, role, &mut self.canonical)
    }
}
