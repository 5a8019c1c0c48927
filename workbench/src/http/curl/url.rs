//! What curl makes of the URL that it is given.

use crate::case::sketch::{Part, UrlParts};
use crate::case::value_bytes;

use super::settings::Settings;

/// The URL that is asked for, still with its userinfo, and without what options add to its query.
pub(super) fn requested(settings: &Settings<'_>) -> Result<UrlParts, String> {
    let given =
        match settings.urls[..] {
            [] => return Err("the curl command has no URL".into()),
            [url] => String::from_utf8_lossy(&value_bytes(url)).into_owned(),
            _ => return Err(
                "curl takes several words of this command for URLs; keep one, and check the quotes"
                    .into(),
            ),
        };
    let given = if settings.is_on("globoff") { given } else { without_globs(&given)? };
    let has_scheme =
        given.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
    let default = settings.last("proto-default").unwrap_or("http");
    let mut url = UrlParts::split(&if has_scheme { given } else { format!("{default}://{given}") });
    url[Part::Scheme].make_ascii_lowercase();
    url[Part::Fragment].clear();
    if url.join().contains(|c: char| c <= ' ') {
        return Err(
            "curl refuses a URL with a space or control character; write its escape, such as %20"
                .into(),
        );
    }
    if !url[Part::Path].is_ascii() {
        return Err("versions of curl differ in how they escape a path outside ASCII; write the escapes, or give the output of `curl -v`".into());
    }
    if !url[Part::Host].is_ascii() {
        url[Part::Host] =
            idna::domain_to_ascii(&url[Part::Host]).map_err(|_| "curl refuses this host")?;
    }
    let usual = if url[Part::Scheme] == "http" { ":80" } else { ":443" };
    if [usual, ":"].contains(&&*url[Part::Port]) {
        url[Part::Port].clear();
    }
    // curl parses the URL once more to add to its query, and then forgets `--path-as-is`.
    if !settings.is_on("path-as-is")
        || settings.added_query().is_some()
        || url[Part::Path].is_empty()
    {
        url[Part::Path] = without_dots(&url[Part::Path]);
    }
    Ok(url)
}

/// Undoes `\[` and its like. Unescaped, brackets and braces stand for several URLs.
fn without_globs(url: &str) -> Result<String, String> {
    let (mut plain, mut rest) = (String::new(), url);
    while let Some(at) = rest.find(['[', ']', '{', '}']) {
        let (before, from) = rest.split_at(at);
        let is_literal =
            |inside: &str| inside.is_empty() || inside.parse::<std::net::Ipv6Addr>().is_ok();
        let length = match (before.strip_suffix('\\'), from[1..].split_once(']')) {
            (Some(_), _) => 1,
            (None, Some((inside, _))) if from.starts_with('[') && is_literal(inside) => {
                inside.len() + 2
            }
            _ => {
                return Err(format!(
                    "curl reads the `{}` in this URL as a pattern; add `--globoff`, or put a backslash before it",
                    &from[..1]
                ));
            }
        };
        plain.extend([before.strip_suffix('\\').unwrap_or(before), &from[..length]]);
        rest = &from[length..];
    }
    Ok(plain + rest)
}

/// RFC 3986 5.2.4.
fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(segment),
        }
    }
    kept.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    format!("/{}", kept.join("/"))
}
