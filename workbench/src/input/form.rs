//! What the lines of a list are, told from the first of them, and the URL that each stands for.

use std::sync::LazyLock;

use regex::bytes::Captures;
use regex::{Regex, RegexSet};

/// The look of one line, or of one cell of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Url,
    Path,
    /// `GET /path HTTP/1.1`, in a cell.
    RequestLine,
    NoScheme,
    AccessLog,
    Json,
    Markup,
    Method,
    /// The line of a log that does not quote its requests.
    Columns,
    AmongWords,
    Words,
    /// Such as a title, or a URL that is bad on purpose.
    Other,
}

/// The request line of the common and combined log formats, which most servers and proxies write.
/// HAProxy puts the fields that it captured before it, in braces.
const LOGGED_REQUEST: &str =
    r#"^(?:[^"{]|\{[^"}]*\}|"[^"]*")*?\s"[A-Z-]+ ((?:[^\\ ]|\\.)+) HTTP/[0-9.]+""#;

/// The first that matches counts.
const PATTERNS: [(Form, &str); 12] = [
    (Form::AmongWords, r"^(?i)https?://\S+ +\d+(\s|$)"),
    (Form::Url, r"^[A-Za-z][A-Za-z0-9+.-]*://"),
    (Form::AccessLog, LOGGED_REQUEST),
    (Form::Json, r#"^(\[\s*)?\{\s*"|^\[\s*"|^"[^"]*"\s*:|^[\[\]{}],?$"#),
    (Form::Markup, r"^</?[A-Za-z?!][^:>\s]*(:\w+)?[\s>]"),
    (Form::RequestLine, r"^[A-Z-]+ \S+ HTTP/[0-9.]+$"),
    (Form::Method, r"^[A-Z]+\s+(/|(?i)https?://)"),
    (Form::Path, r"^/"),
    (Form::NoScheme, r"^(localhost|([\w-]+\.)+\p{L}{2,}|\d+(\.\d+){3})(:\d+)?([/?]|$)"),
    (Form::Columns, r"\s(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+/"),
    // These come last, since a URL or path may hold another URL, or spaces.
    (Form::AmongWords, r#"(?i)[\s"'(<\[=|]https?://"#),
    (Form::Words, r"^\S+(\s+\S+){2}"),
];

impl Form {
    pub fn of(line: &str) -> Self {
        static ALL: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(PATTERNS.iter().map(|(_, pattern)| pattern)).expect("valid patterns")
        });
        let first = ALL.matches(line).into_iter().next();
        first.map_or(Self::Other, |at| PATTERNS[at].0)
    }

    /// The form of more than half of `lines`. With none, they are URLs of which many are bad.
    pub fn of_most<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut forms: Vec<_> = lines.map(Self::of).collect();
        // A title above a single line does not outvote it.
        if forms.len() == 2 && forms[0] >= Self::Words {
            forms.remove(0);
        }
        forms.sort_unstable();
        let count = |form: &Self| forms.iter().filter(|other| *other == form).count();
        let middle = forms.get(forms.len() / 2).filter(|form| 2 * count(form) > forms.len());
        // A log has lines of several forms: requests, and what else the server had to say.
        let of_logs = Vec::from_iter(
            forms.iter().filter(|form| (Self::AccessLog..=Self::Words).contains(form)),
        );
        match (middle, of_logs.first()) {
            (None | Some(Self::Words), Some(form)) if 2 * of_logs.len() > forms.len() => **form,
            _ => middle.copied().unwrap_or(Self::Other),
        }
    }

    /// The URL of a line in a list of this form, if it has one; or why such a list is not read.
    pub fn url(self, line: &str, public_url: Option<&str>) -> Result<Option<String>, &'static str> {
        let complete = |target: String| match public_url {
            Some(root) if target.starts_with('/') => {
                Ok(Some(format!("{}{target}", root.trim_end_matches('/'))))
            }
            None if target.starts_with('/') && !matches!(self, Self::Url | Self::Other) => {
                Err("these are paths, not URLs; say whose they are with --public-url https://HOST")
            }
            _ => Ok(Some(target)),
        };
        match self {
            Self::Url | Self::Path | Self::Other => complete(line.into()),
            Self::AccessLog => logged_target(line).map_or(Ok(None), complete),
            Self::RequestLine => {
                let target = line.split(' ').nth(1).filter(|target| Self::of(target) <= Self::Path);
                target.map_or(Ok(None), |target| complete(target.into()))
            }
            Self::Columns => Err(
                "this log does not say which column holds the path and which the query; keep its `#Fields:` line, or take them out first with awk",
            ),
            Self::Words => Err("these lines are words, not URLs; take the URLs or paths out first"),
            Self::NoScheme => Err("these lines have no scheme; add one: sed 's|^|https://|'"),
            Self::Json => Err("these lines are JSON; take the URLs out first: jq -r .url"),
            Self::Markup => Err(
                r#"this is XML or HTML; take the URLs out first, with each &amp; as &: grep -Eo 'https?://[^<"]+'"#,
            ),
            Self::Method => Err("these lines begin with a method; cut it off: awk '{print $2}'"),
            Self::AmongWords => Err(
                "these lines hold more than a URL; take it out first: grep -Eo 'https?://[^ ]+'",
            ),
        }
    }
}

/// Without the escapes that nginx (`\x22`), Apache (`\"`) and HAProxy (`#22`) log it with. A line
/// with no request, or with the target of `CONNECT` or `OPTIONS *`, has none.
fn logged_target(line: &str) -> Option<String> {
    static REQUEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(LOGGED_REQUEST).expect("a valid pattern"));
    static ESCAPE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        regex::bytes::Regex::new(r#"\\x([[:xdigit:]]{2})|\\["\\]"#).expect("a valid pattern")
    });
    static HAPROXY_TIMERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" (-?[0-9]+/){4}\+?[0-9]+ ").expect("a valid pattern"));
    let found = REQUEST.captures(line)?.get(1)?;
    let target = &match HAPROXY_TIMERS.is_match(&line[..found.start()]) {
        true => found.as_str().replace('\\', r"\\").replace('#', r"\x"),
        false => found.as_str().into(),
    };
    let bytes = ESCAPE.replace_all(target.as_bytes(), |found: &Captures<'_>| {
        let byte = found.get(1).and_then(|digits| hex::decode(digits.as_bytes()).ok());
        byte.unwrap_or_else(|| found[0][1..].to_vec())
    });
    matches!(Form::of(target), Form::Url | Form::Path)
        .then(|| String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_its_form() {
        for (line, form) in [
            ("https://a.example/?next=https://b.example/", Form::Url),
            ("https://a.example/a b", Form::Url),
            ("ftp://a.example", Form::Url),
            ("/p?next=https://b.example/", Form::Path),
            ("a.example:8443/p", Form::NoScheme),
            ("bücher.example", Form::NoScheme),
            (r#"::1 - - [26/Dec/2026:06:22:06 +0000] "GET /p HTTP/2.0" 200 5"#, Form::AccessLog),
            (r#"INFO:     127.0.0.1:5 - "POST /p HTTP/1.1" 200 OK"#, Form::AccessLog),
            (r#"{"url": "https://a.example/"}"#, Form::Json),
            (r#"["https://a.example/"]"#, Form::Json),
            ("<url><loc>https://a.example/</loc></url>", Form::Markup),
            ("POST https://a.example/", Form::Method),
            ("GET /p", Form::Method),
            ("https://a.example/ 401", Form::AmongWords),
            ("12 https://a.example/", Form::AmongWords),
            ("<https://a.example/>", Form::AmongWords),
            ("https:/a.example", Form::Other),
            ("://a.example", Form::Other),
            ("1.5", Form::Other),
            ("My URLs", Form::Other),
        ] {
            assert_eq!(Form::of(line), form, "{line}");
        }
    }

    #[test]
    fn most_lines_decide() {
        for (lines, form) in [
            ("title /a /b", Form::Path),
            ("title /a", Form::Path),
            ("/a https://a.example/", Form::Other),
            ("/a a.example https:// :// http:/a", Form::Other),
            ("/a https://a.example/ https://b.example/", Form::Url),
        ] {
            assert_eq!(Form::of_most(lines.split(' ')), form, "{lines}");
        }
    }

    #[test]
    fn a_logged_request_gives_its_url() {
        for (request, url) in [
            (r"GET /a\x22b\xC3\xBC HTTP/1.1", Some("https://a.example/api/a\"bü")),
            (r#"GET /a\"b\\c HTTP/1.1"#, Some(r#"https://a.example/api/a"b\c"#)),
            ("GET https://b.example:443/p HTTP/1.1", Some("https://b.example:443/p")),
            ("OPTIONS * HTTP/1.0", None),
            (r"\x16\x03\x01", None),
        ] {
            let line = format!(r#"::1 - - [now] "{request}" 200 5 "https://c.example/" "-""#);
            let read = Form::AccessLog.url(&line, Some("https://a.example/api/"));
            assert_eq!(read, Ok(url.map(String::from)), "{request}");
        }
    }
}
