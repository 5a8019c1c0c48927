//! What proxies, frameworks, clients and redirects do to a request after it was signed: one row for
//! each change, with the way to undo it and the way to make it.

mod edit;
mod row;

use edit::*;
pub(in crate::readings) use edit::{set_value, without_prefix};
pub(in crate::readings) use row::Hop;
use sigdiff_core::Rule;

use super::resource::{
    merged, with_mark, with_trailing_slash, without_bare_mark, without_trailing_slash,
};
use crate::case::sketch::Part::{self, Path, Query};
use crate::readings::reading::{Effect, Reading};
use crate::readings::steps::without_dot_segments;

/// What a hop may have decoded. The value of a row that undoes that is a mask over their occurrences.
pub(crate) const DECODED: &str = ":@+,;=$!*'()~[]|{}";
pub(crate) const DECODED_IN_QUERY: &str = ":@+,;/$!*'()~[]|{}";
/// The value of [`SEMICOLON`] for a change from `&` to `;`.
pub(crate) const FORWARD: &str = "forward";

/// Readings act in the catalogue's order, so these are the orders of undoing and of making.
pub(super) fn readings() -> Vec<Reading> {
    #[rustfmt::skip]
    let undone = [
        &TARGET, &ESCAPES, &ESCAPED_SLASH, &NEEDLESS_ESCAPES, &QUERY_ESCAPES, &URL_ENCODED,
        &PATH_ENCODED, &QUERY_ENCODED, &SLASHES, &SLASH_RUN, &DOT_SEGMENTS, &SLASH_ADDED, &SLASH_REMOVED,
        &PARAMETER_ADDED, &QUERY_SORTED, &SEMICOLON, &BARE_QUERY, &PREFIX_ADDED, &PREFIX_STRIPPED, &ROOT,
        &FORWARDED_HOST, &WWW, &HOST, &PORT, &SCHEME, &METHOD, &TYPE_EXTENDED, &TYPE_RESPELLED,
        &TYPE_DEFAULTED, &FIELD_REJOINED, &FIELD_APPENDED, &FIELD_REORDERED, &FIELD_DROPPED, &QUOTES, &ETAG,
    ];
    #[rustfmt::skip]
    let made = [
        &SCHEME, &HOST, &PORT, &HOST_CASE, &ESCAPES, &PATH_RESPELLED, &SLASHES, &DOT_SEGMENTS,
        &PREFIX_STRIPPED, &PREFIX_ADDED, &BARE_QUERY, &FIELD_DROPPED, &FIELD_JOINED,
    ];
    undone
        .into_iter()
        .filter_map(Hop::undoing)
        .chain(made.into_iter().filter_map(Hop::making))
        .collect()
}

const KEEP_HOST: &str = "Pass Host on (nginx: `proxy_set_header Host $http_host`; Apache: `ProxyPreserveHost On`), or give the verifier its public URL.";
const RAW_TARGET: &str = "Pass the target on untouched (nginx: `proxy_pass` with no path, not even a slash; Apache: `nocanon`), and verify the raw target, not the router's path.";
const KEEP_ESCAPES: &str = "Pass the target on untouched (nginx: `proxy_pass` with no path; Apache: `nocanon` and `AllowEncodedSlashes NoDecode`), and verify that.";
const KEEP_SLASHES: &str = "Do not send a doubled slash, or keep it (nginx: `proxy_pass` with no path, not even a slash; Apache: `MergeSlashes Off`).";
const SIGN_LAST: &str = "Sign the request as the client will send it: build it first, then sign.";
const SIGN_AGAIN: &str = "Send the request to its final URL, or sign again for each redirect.";

// The scheme, host and port.

pub(crate) static SCHEME: Hop = Hop::mended_by("Give the verifier its public scheme, or have it trust X-Forwarded-Proto. If sigdiff guessed wrong, pass --scheme or --public-url.")
    .undone("other-scheme", "The two sides saw another scheme, as happens behind a proxy that ends TLS, or after a redirect to https", swap_scheme)
    .made("hop-changes-scheme", "Verifies under another scheme than was signed, as behind a proxy that ends TLS", None, swap_scheme);
pub(crate) static HOST: Hop = Hop::mended_by(KEEP_HOST)
    .undone("host-replaced", "A proxy replaced Host", set_authority)
    .made("hop-replaces-host", "Replaces Host on the way", None, set_authority);
pub(crate) static FORWARDED_HOST: Hop = Hop::mended_by(KEEP_HOST).undone(
    "forwarded-host",
    "A proxy replaced Host, and kept the first in a forwarding field",
    set_authority,
);
pub(crate) static WWW: Hop = Hop::mended_by("Send the request to its final host, or sign again for each redirect. A proxy has to pass Host on.")
    .undone("host-redirected", "A client followed a redirect that added or removed `www.` and kept its signature, or a proxy replaced Host", set_authority);
pub(crate) static HOST_CASE: Hop = Hop::mended_by(
    "Pass Host on as it is (nginx: `proxy_set_header Host $http_host`, not `$host`).",
)
.allowed()
.made("hop-lowercases-host", "Lowercases Host", Some(Rule::HostAscii), |case, _| {
    in_part(case, Part::Host, str::to_lowercase)
});
pub(crate) static PORT: Hop = Hop::mended_by("Pass Host on whole (nginx: `proxy_set_header Host $http_host`, not `$host`), and verify with its port.")
    .undone("port-lost", "A proxy dropped or changed the port in Host", |case, port| in_part(case, Part::Port, |_| format!(":{port}")))
    .made("hop-drops-port", "Drops the port from Host", Some(Rule::Port), |case, _| in_part(case, Part::Port, |_| String::new()));
/// A scheme, host and prefix at once. It lets a search go further, and is taken apart after it.
pub(crate) static ROOT: Hop = Hop::mended_by(KEEP_HOST).undone(
    "behind-proxy",
    "A proxy changed the scheme, host and prefix",
    set_root,
);

// The method and the path.

pub(crate) static METHOD: Hop = Hop::mended_by(
    "Sign again for each redirect, and verify the method that was sent.",
)
.undone("method-changed", "The method changed on the way, as after a redirect", |case, method| {
    case.draft.iter_mut().for_each(|draft| draft.method = Some(method.into()))
});
pub(crate) static TARGET: Hop =
    Hop::mended_by("Verify against that field, if only your proxy can set it.").undone(
        "target-rewritten",
        "A proxy rewrote the target, and kept the first in a field",
        set_target,
    );
pub(crate) static PREFIX_STRIPPED: Hop = Hop::mended_by("Keep the prefix (nginx: `proxy_pass` with no path; Express: `req.originalUrl`), or give the verifier its public URL.")
    .undone("prefix-stripped", "A proxy or router stripped a prefix from the path", |case, prefix| in_part(case, Path, |path| format!("{prefix}{path}")))
    .made("hop-strips-prefix", "Strips a prefix from the path", None, |case, prefix| in_part(case, Path, |path| without_prefix(path, prefix)));
pub(crate) static PREFIX_ADDED: Hop = Hop::mended_by("Derive the path that the sender used, on both sides.")
    .undone("prefix-added", "The path has a prefix here that the other side did not see, as a proxy or gateway adds or strips one", |case, prefix| in_part(case, Path, |path| without_prefix(path, prefix)))
    .made("hop-adds-prefix", "Adds a prefix to the path", None, |case, prefix| in_part(case, Path, |path| format!("{prefix}{path}")));
pub(crate) static ESCAPES: Hop = Hop::mended_by(RAW_TARGET)
    .undone("escapes-decoded", "A proxy or framework decoded escapes in the path", |case, mask| {
        in_part(case, Path, |path| some(path, DECODED, mask, escape))
    })
    .made(
        "hop-decodes-path",
        "Decodes the path, and escapes only what it must",
        Some(Rule::PathEscapes),
        |case, escaped| {
            in_part(case, Path, |path| {
                if path.contains('%') { written_again(path, escaped) } else { path.into() }
            })
        },
    );
pub(crate) static ESCAPED_SLASH: Hop = Hop::mended_by(KEEP_ESCAPES).undone(
    "slash-decoded",
    "A proxy or framework decoded %2F in the path",
    |case, mask| in_part(case, Path, |path| some(path, "/", mask, escape)),
);
pub(crate) static NEEDLESS_ESCAPES: Hop = Hop::mended_by(SIGN_LAST).undone(
    "needless-escapes-decoded",
    "A client or proxy decoded needless escapes in the path",
    |case, mask| in_part(case, Path, |path| some(path, "-._", mask, escape)),
);
pub(crate) static PATH_RESPELLED: Hop = Hop::mended_by(KEEP_ESCAPES).made(
    "hop-respells-path",
    "Decodes every path, and escapes it in its own way",
    Some(Rule::PathEscapes),
    |case, escaped| in_part(case, Path, |path| written_again(path, escaped)),
);
pub(crate) static URL_ENCODED: Hop = Hop::mended_by(SIGN_LAST).undone(
    "encoded-by-client",
    "The client escaped characters of the URL after it was signed",
    |case, symbols| [Path, Query].into_iter().for_each(|part| decode(case, part, symbols)),
);
pub(crate) static PATH_ENCODED: Hop = Hop::mended_by(SIGN_LAST).undone(
    "path-encoded-by-client",
    "The client escaped characters of the path after it was signed",
    |case, symbols| decode(case, Path, symbols),
);
pub(crate) static SLASHES: Hop = Hop::mended_by(KEEP_SLASHES)
    .undone("slashes-merged-by-proxy", "A proxy merged two slashes of the path", |case, mask| {
        in_part(case, Path, |path| some(path, "/", mask, |_| "//".into()))
    })
    .made(
        "hop-merges-slashes",
        "Merges the slashes of the path",
        Some(Rule::PathDots),
        |case, _| in_part(case, Path, merged),
    );
pub(crate) static SLASH_RUN: Hop = Hop::mended_by(KEEP_SLASHES).undone(
    "slash-run-merged",
    "A proxy merged three slashes of the path",
    |case, mask| in_part(case, Path, |path| some(path, "/", mask, |_| "///".into())),
);
pub(crate) static DOT_SEGMENTS: Hop = Hop::mended_by("Sign the path without dot segments, or pass the target on untouched (nginx: `proxy_pass` with no path; Apache: `nocanon`).")
    .undone("dot-segment-removed", "A client or proxy removed a /./ from the path", |case, mask| in_part(case, Path, |path| some(path, "/", mask, |_| "/./".into())))
    .made("hop-removes-dot-segments", "Resolves . and .. in the path", Some(Rule::PathDots), |case, _| in_part(case, Path, without_dot_segments));
pub(crate) static SLASH_ADDED: Hop = Hop::mended_by(SIGN_AGAIN).undone(
    "redirect-added-slash",
    "A client followed a redirect that added a slash to the path, and kept its signature",
    |case, _| in_part(case, Path, without_trailing_slash),
);
pub(crate) static SLASH_REMOVED: Hop = Hop::mended_by(SIGN_AGAIN).undone(
    "redirect-removed-slash",
    "A client followed a redirect that removed the path's last slash, and kept its signature",
    |case, _| in_part(case, Path, with_trailing_slash),
);

// The query.

pub(crate) static QUERY_ESCAPES: Hop = Hop::mended_by(RAW_TARGET).undone(
    "query-escapes-decoded",
    "A client or proxy decoded escapes in the query",
    |case, mask| in_part(case, Query, |query| some(query, DECODED_IN_QUERY, mask, escape)),
);
pub(crate) static QUERY_ENCODED: Hop = Hop::mended_by(SIGN_LAST).undone(
    "query-encoded-by-client",
    "The client escaped characters of the query after it was signed",
    |case, symbols| decode(case, Query, symbols),
);
pub(crate) static SEMICOLON: Hop = Hop::mended_by(
    "Separate parameters with &, and send a ; within a value as %3B.",
)
.undone("semicolon-rewritten", "A proxy turned ; into & in the query", |case, mask| {
    in_part(case, Query, |query| {
        if mask == FORWARD {
            query.replace(';', "&")
        } else {
            some(query, "&", mask, |_| ";".into())
        }
    })
});
pub(crate) static BARE_QUERY: Hop = Hop::mended_by("Write no ? where there is no query, or pass the target on untouched (nginx: `proxy_pass` with no path).")
    .undone("bare-query-dropped", "The signed URL ended in a bare ?, which a client or proxy dropped", |case, _| in_part(case, Query, with_mark))
    .made("hop-drops-bare-query", "Drops a ? with no query after it", Some(Rule::Query), |case, _| in_part(case, Query, without_bare_mark));
pub(crate) static PARAMETER_ADDED: Hop =
    Hop::mended_by("Add every parameter before signing, or cover single ones with @query-param.")
        .undone(
            "parameter-added",
            "A client, redirect or proxy added a parameter to the query after it was signed",
            pick_parameters,
        );
pub(crate) static QUERY_SORTED: Hop = Hop::mended_by(
    "Sort the parameters before signing, or turn off the cache's sorting for this route.",
)
.undone(
    "query-sorted-on-the-way",
    "A cache, proxy or client sorted the parameters of the query after it was signed",
    pick_parameters,
);

// Fields. The value of a row for any field starts with its name and a colon.

pub(crate) static TYPE_EXTENDED: Hop = Hop::mended_by(SIGN_LAST).undone(
    "content-type-extended",
    "The client added a parameter to Content-Type after signing",
    |case, _| content_type(case, ""),
);
pub(crate) static TYPE_RESPELLED: Hop =
    Hop::mended_by("Send a bare media type, or verify before the framework rewrites the field.")
        .undone(
            "content-type-respelled",
            "The parameters of Content-Type were dropped or respelled on the way",
            content_type,
        );
pub(crate) static TYPE_DEFAULTED: Hop = Hop::mended_by(
    "Hand the signed Content-Type to the client too (curl: `-H 'Content-Type: …'`).",
)
.undone_by(
    "content-type-defaulted",
    "The client sent its default Content-Type in place of the signed one",
    Effect::Line(set_value),
);
pub(crate) static FIELD_REJOINED: Hop =
    Hop::mended_by("Send the field as one line, or cover it with `;sf`.").undone(
        "field-rejoined",
        "A proxy or framework joined a field's lines with another separator",
        |case, how| in_field(case, how, rejoined),
    );
pub(crate) static FIELD_JOINED: Hop = Hop::mended_by("Send a field that `;bs` covers as one line. A proxy may join lines (RFC 9421 1.3); behind none, wrap each line by itself.")
    .allowed()
    .made("hop-joins-field-lines", "Joins a field's lines, which changes its value under `bs`", Some(Rule::FieldBs), join_binary_fields);
pub(crate) static FIELD_APPENDED: Hop = Hop::mended_by("Do not cover a field that proxies add to.")
    .undone("field-appended", "A proxy added a value to a covered field", |case, how| {
        in_field(case, how, without_last_member)
    });
pub(crate) static FIELD_REORDERED: Hop = Hop::mended_by("Send the field as one line.").undone(
    "field-reordered",
    "The lines of a field changed places on the way",
    |case, how| {
        in_field(case, how, |lines, _| Vec::from_iter(lines.iter().rev().cloned()).join(", "))
    },
);
pub(crate) static FIELD_DROPPED: Hop = Hop::mended_by("Cover only fields that every proxy passes on as they are (nginx: `underscores_in_headers on`).")
    .undone("field-dropped", "A covered field was dropped or renamed on the way", |case, how| in_field(case, how, |_, value| value.into()))
    .made("hop-drops-underscore-fields", "Drops a field with an underscore in its name", None, |case, _| drop_fields(case, |name| name.contains('_')));
pub(crate) static QUOTES: Hop = Hop::mended_by("Put the whole field in single quotes on a command line, and keep its quotes in a configuration file.")
    .undone_by("quotes-lost", "A shell, a configuration file or a logger removed the quotes of a covered field", Effect::Line(set_value));
pub(crate) static ETAG: Hop = Hop::mended_by("Do not cover an entity tag behind a proxy that compresses, or send `Cache-Control: no-transform`.")
    .undone_by("etag-weakened", "A proxy that compresses weakened or extended an entity tag", Effect::Line(set_value));
