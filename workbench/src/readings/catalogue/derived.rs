//! Readings of single derived components, many of them as the drafts before RFC 9421 had them.

use sigdiff_core::Rule;

use super::url::decoded;
use crate::case::escapes::{encode_where, reencode};
use crate::case::sketch::{Part, UrlParts};
use crate::readings::covered::Covered;
use crate::readings::reading::Effect::{KeepsPath, Line};
use crate::readings::reading::{Reading, owned, reading};

const METHOD: &str = "Write the method as it is sent; AdCP uppercases it.";
const QUERY: &str = "@query is the query with its ?, and a lone ? if there is none.";
const TARGET: &str = "@request-target is the target of the request line, such as /a?b=c.";
const QUERY_PARAM: &str = "Decode the value as a form does, then escape all but \
                           A-Z a-z 0-9 * - . _ and write a space as %20.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(
            "method-uppercased",
            Rule::Derived,
            Line(|line, _| Some(line.value_of("@method")?.to_uppercase())),
        )
        .says("Uppercases @method", METHOD),
        reading(
            "method-lowercased",
            Rule::Derived,
            Line(|line, _| Some(line.value_of("@method")?.to_lowercase())),
        )
        .says("Lowercases @method", METHOD),
        reading(
            "method-case-kept",
            Rule::AdcpMethod,
            Line(|line, _| line.value_of("@method").and(line.draft.method.clone())),
        )
        .says("Does not uppercase @method", METHOD),
        reading(
            "query-mark-missing",
            Rule::Derived,
            Line(|line, _| Some(line.value_of("@query")?.strip_prefix('?')?.into())),
        )
        .says("Leaves the ? out of @query", QUERY),
        reading(
            "absent-query-empty",
            Rule::Derived,
            Line(|line, _| (line.value_of("@query")? == "?").then(String::new)),
        )
        .says("Leaves @query empty where there is no query", QUERY),
        reading("query-mark-twice", Rule::Derived, Line(query_mark_twice))
            .says("Writes the ? of @query twice", QUERY),
        reading(
            "scheme-with-colon",
            Rule::Derived,
            Line(|line, _| Some(format!("{}:", line.value_of("@scheme")?))),
        )
        .says("Ends @scheme with a colon", "In JavaScript, cut it off url.protocol."),
        reading(
            "path-with-query",
            Rule::Derived,
            Line(|line, _| {
                Some(format!(
                    "{}{}",
                    line.value_of("@path")?,
                    line.sketch.url.as_ref()?[Part::Query]
                ))
            }),
        )
        .says("Adds the query to @path", "@path ends before the ?."),
        reading(
            "derived-as-undefined",
            Rule::Derived,
            Line(|line, name| line.value_of(name).map(|_| "undefined".into())),
        )
        .with(|_, _| owned(&["@authority", "@scheme", "@path", "@query", "@request-target"]))
        .says(
            "Writes `undefined` for a derived component that it does not know",
            "Derive it, or fail.",
        ),
        reading("target-uri-without-origin", Rule::Derived, Line(without_origin)).says(
            "Gives only the path and query as @target-uri",
            "Put the scheme and authority before them.",
        ),
        reading("target-uri-keeps-path", Rule::Derived, KeepsPath).says(
            "Keeps a path in @target-uri for OPTIONS * and CONNECT",
            "For those targets the URL ends with its authority (RFC 9112 3.3).",
        ),
        reading("request-target-with-method", Rule::Derived, Line(with_method))
            .with(|_, _| owned(&["", UPPERCASE]))
            .says(
                "Puts the method before @request-target (`get /`), as the older drafts did",
                TARGET,
            ),
        reading(
            "request-target-absolute",
            Rule::Derived,
            Line(|line, _| {
                line.value_of("@request-target").and(line.sketch.url.as_ref().map(UrlParts::join))
            }),
        )
        .says("Gives the whole URL as @request-target", TARGET),
        reading("request-target-mark-twice", Rule::Derived, Line(target_mark_twice))
            .says("Writes ?? before the query in @request-target", TARGET),
        reading("request-target-by-method", Rule::Derived, Line(by_method))
            .says("Picks the form of @request-target by the method alone", TARGET),
        reading("request-target-origin-form", Rule::Derived, Line(always_origin_form)).says(
            "Gives the path and query as @request-target, also for CONNECT and OPTIONS *",
            TARGET,
        ),
        reading("authority-from-host-field", Rule::Derived, Line(from_host_field)).says(
            "Copies @authority from the Host field",
            "Lowercase it and drop a default port, or derive it from the URL.",
        ),
        reading(
            "query-param-raw",
            Rule::QueryParam,
            Line(|line, _| Some(only_value(line)?.into())),
        )
        .says("Takes @query-param as it stands in the query", QUERY_PARAM),
        reading(
            "query-param-decoded",
            Rule::QueryParam,
            Line(|line, _| Some(decoded(line.value_of("@query-param")?))),
        )
        .says("Leaves @query-param decoded", QUERY_PARAM),
        reading("query-param-other-escapes", Rule::QueryParam, Line(with_other_escapes))
            .with(|_, _| owned(&["!'()*~", "~", "~/"]))
            .says(
                "Escapes other characters in @query-param, as encodeURIComponent or quote does",
                QUERY_PARAM,
            ),
        reading(
            "query-param-space-as-plus",
            Rule::QueryParam,
            Line(|line, _| Some(line.value_of("@query-param")?.replace("%20", "+"))),
        )
        .says("Writes + for a space in @query-param", QUERY_PARAM),
        reading(
            "query-param-plus-kept",
            Rule::QueryParam,
            Line(|line, _| Some(reencode(&only_value(line)?.replace('+', "%2B")))),
        )
        .says("Does not read + as a space in @query-param", QUERY_PARAM),
        reading("query-param-name-decoded", Rule::QueryParam, Line(by_decoded_name)).says(
            "Finds a query parameter by another spelling of its name, such as %61 for a",
            "Compare `name` with the names of the query after they are encoded again.",
        ),
        reading("repeated-query-param-combined", Rule::QueryParam, Line(combined))
            .with(|_, _| owned(&[LAST, EACH, ", ", ","]))
            .says(
                "Signs a query parameter that is repeated",
                "Fail if the parameter that @query-param names occurs twice.",
            ),
    ]
}

const UPPERCASE: &str = "uppercase";
const LAST: &str = "last";
const EACH: &str = "a-line-each";

fn query_mark_twice(line: &Covered<'_>, _: &str) -> Option<String> {
    line.value_of("@query").filter(|&query| query != "?").map(|query| format!("?{query}"))
}

fn target_mark_twice(line: &Covered<'_>, _: &str) -> Option<String> {
    let target = line.value_of("@request-target")?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Some(format!("{path}??{query}"))
}

fn without_origin(line: &Covered<'_>, _: &str) -> Option<String> {
    let url = UrlParts::split(line.value_of("@target-uri")?);
    Some([&*url[Part::Path], &url[Part::Query]].concat())
}

fn with_method(line: &Covered<'_>, case: &str) -> Option<String> {
    let (target, method) = (line.value_of("@request-target")?, line.draft.method.as_ref()?);
    let method = if case == UPPERCASE { method.to_uppercase() } else { method.to_lowercase() };
    Some(format!("{method} {target}"))
}

fn by_method(line: &Covered<'_>, _: &str) -> Option<String> {
    let origin_form = in_origin_form(line)?;
    match line.draft.method.as_deref()? {
        "OPTIONS" => Some("*".into()),
        "CONNECT" => line.sketch.url.as_ref().map(UrlParts::host_and_port),
        _ => line.draft.target.as_ref().and(Some(origin_form)),
    }
}

fn always_origin_form(line: &Covered<'_>, _: &str) -> Option<String> {
    in_origin_form(line).filter(|_| line.value.is_some_and(|target| !target.starts_with('/')))
}

fn in_origin_form(line: &Covered<'_>) -> Option<String> {
    line.value_of("@request-target")?;
    let url = line.sketch.url.as_ref()?;
    let path = Some(&*url[Part::Path]).filter(|path| !path.is_empty()).unwrap_or("/");
    Some([path, &url[Part::Query]].concat())
}

fn by_decoded_name(line: &Covered<'_>, _: &str) -> Option<String> {
    match line.query_values_by(reencode)[..] {
        [only] if line.query_values().is_empty() => Some(reencode(only)),
        _ => None,
    }
}

fn from_host_field(line: &Covered<'_>, _: &str) -> Option<String> {
    line.value_of("@authority")?;
    let host = line.draft.lines.iter().find(|field| field.is_header("host"))?;
    let given = line.sketch.url.as_ref()?.host_and_port();
    Some(if host.mirrors_url() { given } else { host.value.clone() })
}

fn only_value<'a>(line: &Covered<'a>) -> Option<&'a str> {
    match line.query_values()[..] {
        [only] => line.value.and(Some(only)),
        _ => None,
    }
}

fn with_other_escapes(line: &Covered<'_>, kept: &str) -> Option<String> {
    let is_kept = |byte: u8| {
        byte.is_ascii_alphanumeric() || b"-._".contains(&byte) || kept.as_bytes().contains(&byte)
    };
    Some(encode_where(&decoded(line.value_of("@query-param")?), |byte| !is_kept(byte)))
}

fn combined(line: &Covered<'_>, how: &str) -> Option<String> {
    let mut values: Vec<_> = line.query_values_by(reencode).into_iter().map(reencode).collect();
    match how {
        _ if values.len() < 2 => None,
        LAST => values.pop(),
        EACH => Some(values.join(&format!("\n{}: ", line.component?.strict()))),
        separator => Some(values.join(separator)),
    }
}
