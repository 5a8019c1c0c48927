//! Readings of the scheme, user name, host and port.

use std::net::Ipv6Addr;

use sigdiff_core::Rule;

use crate::case::sketch::{Part, UrlParts};
use crate::readings::reading::Effect::{Parts, Skips, Takes, Url};
use crate::readings::reading::{Reading, owned, reading};
use crate::readings::steps::Step::*;
use crate::readings::steps::default_port;

const PORT: &str = "Write the port once, and only if it is not the scheme's default.";
const AS_GIVEN: &str = "Under plain RFC 9421, normalize only @authority and @scheme.";
const TO_ASCII: &str = "Convert the host with UTS 46 ToASCII, nontransitional.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading("default-port-kept", Rule::Port, Skips(&[DefaultPort]))
            .says("Keeps a default port such as :443", PORT),
        reading("empty-port-kept", Rule::Port, Skips(&[EmptyPort]))
            .says("Keeps the colon of an empty port", PORT),
        reading("port-zeros-kept", Rule::Port, Skips(&[PortZeros]))
            .says("Keeps the leading zeros of a port", "Read the port as a number."),
        reading("port-as-given", Rule::Port, Skips(&[PortZeros, EmptyPort, DefaultPort]))
            .says("Keeps the port as it is written", PORT),
        reading("port-as-number", Rule::Port, Takes(&[PortZeros, EmptyPort]))
            .says("Rewrites the port as a number", AS_GIVEN),
        reading("default-port-dropped", Rule::Port, Takes(&[PortZeros, EmptyPort, DefaultPort]))
            .says("Drops a default port that the URL spells out", AS_GIVEN),
        reading("default-port-added", Rule::Port, Url(add_default_port))
            .says("Adds the default port, such as :443", PORT),
        reading("port-dropped", Rule::Port, Parts(&[Part::Port], |_| String::new()))
            .says("Leaves the port out", "Keep the port unless it is the scheme's default."),
        reading("port-twice", Rule::Port, Url(port_twice))
            .with(|_, _| owned(&["", BUT_USUAL]))
            .says("Writes the port twice", "In JavaScript, url.host already holds the port."),
        reading("any-default-port-dropped", Rule::Port, Parts(&[Part::Port], without_80_or_443))
            .says(
                "Drops :80 and :443 whatever the scheme",
                "Drop :80 for http and :443 for https.",
            ),
        reading("userinfo-kept", Rule::Userinfo, Skips(&[Userinfo]))
            .says("Keeps the user name and password", "Drop all up to the authority's last @."),
        reading("scheme-case-kept", Rule::UrlShape, Skips(&[SchemeCase]))
            .says("Does not lowercase the scheme", "Lowercase it."),
        reading("scheme-lowercased", Rule::UrlShape, Takes(&[SchemeCase]))
            .says("Lowercases the scheme", AS_GIVEN),
        reading("scheme-uppercased", Rule::UrlShape, Parts(&[Part::Scheme], str::to_uppercase))
            .says("Uppercases the scheme", "Lowercase it."),
        reading("host-case-kept", Rule::HostAscii, Skips(&[HostCase]))
            .says("Does not lowercase the host", "Lowercase it."),
        reading(
            "authority-as-given",
            Rule::Derived,
            Skips(&[HostCase, PortZeros, EmptyPort, DefaultPort]),
        )
        .says(
            "Keeps the host and port as they are written",
            "Lowercase the host, and drop a default port.",
        ),
        reading("host-lowercased", Rule::HostAscii, Takes(&[HostCase]))
            .says("Lowercases the host", AS_GIVEN),
        reading("root-dot-kept", Rule::HostDots, Skips(&[RootDot]))
            .says("Keeps a dot at the end of the host", "AdCP 3.2 removes one, after ToASCII."),
        reading("root-dot-dropped", Rule::HostDots, Takes(&[RootDot]))
            .says("Drops a dot at the end of the host", "Only AdCP 3.2 removes it."),
        reading("unicode-host-kept", Rule::HostIdn, Skips(&[Idna]))
            .says("Leaves a Unicode host unconverted", TO_ASCII),
        reading("idna-transitional", Rule::HostIdn, Url(convert_as_in_2003))
            .says("Converts hosts as IDNA2003 does, so faß becomes fass", TO_ASCII),
        reading("host-lowercased-first", Rule::HostIdn, Url(convert_after_lowercasing)).says(
            "Lowercases a Unicode host before it converts it, so a last Σ becomes ς",
            "Leave the case to ToASCII.",
        ),
        reading(
            "host-in-unicode",
            Rule::HostIdn,
            Parts(&[Part::Host], |host| idna::domain_to_unicode(host).0),
        )
        .says("Turns xn-- labels into Unicode", "Sign the host in ASCII, as it is sent."),
        reading("ipv6-compressed", Rule::HostIpv6, Parts(&[Part::Host], compressed))
            .says("Rewrites an IPv6 address in its shortest form", "Only lowercase it."),
        reading(
            "ipv6-brackets-dropped",
            Rule::HostIpv6,
            Parts(&[Part::Host], |host| host.replace(['[', ']'], "")),
        )
        .says(
            "Drops the brackets of an IPv6 address",
            "Put them back: a parser's hostname has none.",
        ),
    ]
}

fn add_default_port(url: &mut UrlParts, _: &UrlParts, _: &str) {
    if url[Part::Port].is_empty() {
        url[Part::Port] = default_port(url).into();
    }
}

/// The value of `port-twice` for code that adds no port 0, 80 or 443, whatever the scheme.
const BUT_USUAL: &str = "but-usual";

fn port_twice(url: &mut UrlParts, _: &UrlParts, which: &str) {
    if which != BUT_USUAL || !matches!(&*url[Part::Port], ":0" | ":80" | ":443") {
        url[Part::Port] = url[Part::Port].repeat(2);
    }
}

fn without_80_or_443(port: &str) -> String {
    if matches!(port, ":80" | ":443") { "" } else { port }.into()
}

/// UTS 46's four deviation characters.
fn convert_as_in_2003(url: &mut UrlParts, given: &UrlParts, _: &str) {
    let host = unconverted_host(url, given);
    let mapped =
        host.replace(['ß', 'ẞ'], "ss").replace('ς', "σ").replace(['\u{200c}', '\u{200d}'], "");
    if mapped != host
        && let Ok(converted) = idna::domain_to_ascii(&mapped)
    {
        url[Part::Host] = converted;
    }
}

fn convert_after_lowercasing(url: &mut UrlParts, given: &UrlParts, _: &str) {
    let host = unconverted_host(url, given);
    if host.contains('Σ')
        && let Ok(converted) = idna::domain_to_ascii(&host.to_lowercase())
    {
        url[Part::Host] = converted;
    }
}

/// The host as it was given, less the root's dot where the profile has dropped that.
fn unconverted_host<'a>(url: &UrlParts, given: &'a UrlParts) -> &'a str {
    let host = &given[Part::Host];
    host.strip_suffix('.').filter(|_| !url[Part::Host].ends_with('.')).unwrap_or(host)
}

fn compressed(host: &str) -> String {
    let address = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match address.and_then(|address| address.parse::<Ipv6Addr>().ok()) {
        Some(address) => url::Host::<String>::Ipv6(address).to_string(),
        None => host.into(),
    }
}
