//! A URL's canonical form as steps that a reading can leave out or add.

use sigdiff_core::Profile;

use super::view::View;
use crate::case::escapes::{decode_where, is_unreserved, map_escapes};
use crate::case::sketch::{Part, UrlParts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Userinfo,
    Fragment,
    SchemeCase,
    Idna,
    HostCase,
    RootDot,
    PortZeros,
    EmptyPort,
    DefaultPort,
    Dots,
    EmptyPath,
    EscapeCase,
    Unreserved,
}

impl Step {
    #[rustfmt::skip]
    pub const ALL: [Self; 13] = [
        Self::Userinfo, Self::Fragment, Self::SchemeCase, Self::Idna, Self::HostCase,
        Self::RootDot, Self::PortZeros, Self::EmptyPort, Self::DefaultPort, Self::Dots,
        Self::EmptyPath, Self::EscapeCase, Self::Unreserved,
    ];

    pub fn is_taken(self, profile: Profile, view: View) -> bool {
        match self {
            Self::Userinfo | Self::Fragment | Self::EmptyPath => true,
            Self::Idna | Self::Dots | Self::EscapeCase | Self::Unreserved => profile.is_adcp(),
            Self::RootDot => profile == Profile::Adcp32,
            _ => profile.is_adcp() || matches!(view, View::Authority | View::Scheme),
        }
    }

    /// The part that it changes and the new text, if it changes anything.
    pub fn change(self, url: &UrlParts) -> Option<(Part, String)> {
        let (host, port, path) = (&url[Part::Host], &url[Part::Port], &url[Part::Path]);
        let has = |part| !url[part].is_empty();
        let has_capital = |text: &str| !text.is_ascii() || text.contains(char::is_uppercase);
        let (part, text) = match self {
            Self::Userinfo if has(Part::Userinfo) => (Part::Userinfo, String::new()),
            Self::Fragment if has(Part::Fragment) => (Part::Fragment, String::new()),
            Self::SchemeCase if has_capital(&url[Part::Scheme]) => {
                (Part::Scheme, url[Part::Scheme].to_ascii_lowercase())
            }
            Self::Idna if !host.is_ascii() => (Part::Host, idna::domain_to_ascii(host).ok()?),
            Self::HostCase if has_capital(host) => (Part::Host, host.to_lowercase()),
            Self::RootDot => (Part::Host, host.strip_suffix('.')?.into()),
            Self::PortZeros if port.starts_with(":0") => {
                (Part::Port, format!(":{}", port[1..].parse::<u128>().ok()?))
            }
            Self::EmptyPort if port == ":" => (Part::Port, String::new()),
            Self::DefaultPort if has(Part::Port) && port == default_port(url) => {
                (Part::Port, String::new())
            }
            Self::Dots if path.contains("/.") => (Part::Path, without_dot_segments(path)),
            Self::EmptyPath if path.is_empty() => (Part::Path, "/".into()),
            Self::EscapeCase if path.contains('%') => {
                (Part::Path, map_escapes(path, str::to_ascii_uppercase))
            }
            Self::Unreserved if path.contains('%') => {
                (Part::Path, decode_where(path, is_unreserved))
            }
            _ => return None,
        };
        (url[part] != text).then_some((part, text))
    }
}

pub(super) fn default_port(url: &UrlParts) -> &'static str {
    match &*url[Part::Scheme].to_ascii_lowercase() {
        "http" => ":80",
        "https" => ":443",
        _ => "",
    }
}

/// RFC 3986 5.2.4, for a path that starts with a slash.
pub(super) fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    let mut segments = path.split('/').skip(1).peekable();
    while let Some(segment) = segments.next() {
        if segment == ".." {
            kept.pop();
        }
        match segment {
            "." | ".." if segments.peek().is_some() => {}
            "." | ".." => kept.push(""),
            _ => kept.push(segment),
        }
    }
    format!("/{}", kept.join("/"))
}
