//! Each rule in a sentence, with its source. Reports quote it, and the manual's table is made from it.

use sigdiff_core::{Profile, Rule, Standing};

pub(crate) struct RuleText {
    /// What a specification demands; empty if nothing.
    pub required: &'static str,
    /// Our ruling where the specifications are silent, optional or contradictory; empty if none.
    pub open: &'static str,
    pub source: &'static str,
}

impl RuleText {
    pub fn sentence(&self, standing: Standing) -> &'static str {
        if self.required.is_empty() || (standing == Standing::Open && !self.open.is_empty()) {
            self.open
        } else {
            self.required
        }
    }
}

/// The rule that does the job of `rule` under a profile. No rule of AdCP's judges `rfc9421`.
pub(crate) fn in_force(rule: Rule, profile: Profile) -> Rule {
    match rule {
        _ if profile.is_adcp() => rule,
        Rule::AdcpMethod | Rule::AdcpAuthority | Rule::PathDots | Rule::PathEscapes => {
            Rule::Derived
        }
        Rule::AdcpDigest | Rule::AdcpDuplicates => Rule::FieldValue,
        _ => rule,
    }
}

/// The manual's table of rules, in Markdown.
pub fn rules_table() -> String {
    let row = |rule: &Rule| {
        let RuleText { required, open, source } = text_of(*rule);
        format!("| `{rule}` | {required} | {open} | {source} |\n")
    };
    format!(
        "| Rule | Required | Open, with our ruling | Source |\n|---|---|---|---|\n{}",
        Rule::ALL.iter().map(row).collect::<String>()
    )
}

#[rustfmt::skip]
pub(crate) fn text_of(rule: Rule) -> RuleText {
    let (required, open, source) = match rule {
        Rule::UrlShape => ("A URL is a scheme, `://` and an authority, then path, query and fragment; the scheme is lowercased.",
            "Only `http` and `https` are accepted, at any length up to the limit.", "RFC 3986 3; AdCP URL step 1"),
        Rule::UrlCharacters => ("Sub-delimiters, `:` and `@` stay in the path as they are.",
            "Spaces and controls anywhere, a backslash before the query, and non-ASCII in the path or query are rejected; other visible ASCII is kept.", "RFC 3986 2 and 3.3"),
        Rule::Userinfo => ("The userinfo is dropped.", "The userinfo ends at the authority's last `@`, and is not read.", "AdCP URL step 3; RFC 9421 2.2.3"),
        Rule::HostMissing => ("A URL without a host is rejected.", "", "AdCP URL step 3; RFC 9110 4.2.2"),
        Rule::HostAscii => ("An ASCII host is lowercased.",
            "A name holds only letters, digits, `-`, `_` and `.`; without an IDN label, hyphens and DNS lengths are not checked.", "AdCP URL step 2; RFC 9421 2.2.3"),
        Rule::HostIdn => ("A signer applies UTS-46 ToASCII (nontransitional, CheckHyphens, CheckBidi, STD3); a verifier rejects a host that is not ASCII.",
            "A host with non-ASCII or an `xn--` label goes through ToASCII whole, with CheckJoiners, and no label may then pass 63 bytes; `rfc9421` rejects non-ASCII and only lowercases `xn--`.", "AdCP URL step 2"),
        Rule::HostDots => ("Under 3.2 one trailing dot is removed, and any other empty label is rejected.",
            "Outside 3.2 one trailing dot is kept, and any other empty label is rejected.", "AdCP 3.2 URL step 2"),
        Rule::HostIpv4 => ("A dotted-decimal address is kept.",
            "A host whose last label is a decimal or `0x` number, one trailing dot aside, must be four decimal numbers up to 255 without leading zeros.", "RFC 3986 3.2.2 and 7.4"),
        Rule::HostIpv6 => ("An IPv6 literal keeps its brackets and spelling, in lower case; under AdCP a zone, an unclosed bracket and a bare address are rejected.",
            "The brackets hold an RFC 3986 IPv6 address, and only a port follows them.", "AdCP URL steps 2 and 3; RFC 9421 2.2.3"),
        Rule::Port => ("A port is ASCII digits; the scheme's default and an empty port are dropped.",
            "Leading zeros are dropped, and a port above 65535 is rejected.", "AdCP URL step 4; RFC 3986 6.2.3; RFC 9421 2.2.3"),
        Rule::PathDots => ("Dot segments are removed, consecutive slashes are kept, and an empty path is `/`.",
            "A segment that spells `.` or `..` with an escape is rejected, because AdCP's order of steps leaves a dot segment behind.", "AdCP URL steps 5 and 6; RFC 3986 5.2.4"),
        Rule::PathEscapes => ("In the path, escapes of unreserved characters are decoded once, and all others stay, in upper case.",
            "A `%` without two hex digits is rejected.", "AdCP URL step 6"),
        Rule::Query => ("The query is kept byte for byte, a bare `?` included.",
            "Escapes, stray `%` signs and unusual characters in the query are kept too; AdCP's step 6 normalizes escapes and its step 7 forbids that.", "AdCP URL steps 6 and 7; RFC 9421 2.2.7"),
        Rule::Fragment => ("The fragment is dropped.", "", "AdCP URL step 8; RFC 9110 7.1"),
        Rule::TokenAlphabet => ("A token is unpadded base64url under AdCP 3.0 and standard base64 otherwise; any other character is rejected.",
            "AdCP 3.0 tolerates a token in pure standard base64, which the official webhook vectors need.", "AdCP profile, binary value encoding; RFC 8941 4.2.7"),
        Rule::TokenMixed => ("A token with any of `+ / =` and any of `- _` is rejected.", "", "AdCP 3.0 profile, binary value encoding"),
        Rule::TokenLength => ("A last group of one symbol, and `=` before the end, are rejected; the empty token is no bytes.", "", "RFC 4648 4"),
        Rule::TokenPadding => ("The profile's own spelling is accepted: unpadded under AdCP 3.0, padded otherwise.",
            "Padding may be whole, partial or missing; more than completes the last group is rejected.", "RFC 8941 4.2.7"),
        Rule::TokenSpareBits => ("", "Non-zero spare bits are tolerated.", "RFC 8941 4.2.7"),
        Rule::Params => ("The parameters are an inner list of strings, serialized strictly, with their order and unknown parameters kept and known ones of the right type.",
            "Structured fields are RFC 8941 throughout, without dates or display strings, and a signer keeps the parameters that it is given.", "RFC 9421 2.3"),
        Rule::ComponentDuplicate => ("Covering one name with the same parameters twice, in any order, is an error.", "", "RFC 9421 2 and 2.5"),
        Rule::ComponentName => ("A field name is a lowercase token; an unknown derived name and `@signature-params` are errors.", "", "RFC 9421 2.1 to 2.3"),
        Rule::ComponentParams => ("An unknown or inapplicable parameter, `bs` with `sf` or `key`, and `req` without a related request are errors.",
            "A flag whose value is not true is an error.", "RFC 9421 2.1, 2.4 and 2.5"),
        Rule::FieldValue => ("A field's lines are unfolded, trimmed and joined by a comma and a space; an absent field or a control character is an error, and headers and trailers never mix.", "", "RFC 9421 2.1 and 2.5"),
        Rule::FieldSf => ("`sf` serializes a field of known type strictly, and `key` selects a dictionary member; a malformed field or missing member is an error.",
            "The caller declares types; signature and digest fields are dictionaries, as is an undeclared field read with `key`.", "RFC 9421 2.1.1 and 2.1.2"),
        Rule::FieldBs => ("`bs` wraps each trimmed line as a byte sequence, in standard base64 under every profile.", "", "RFC 9421 2.1.3"),
        Rule::Derived => ("Derived components come from the method, URL, target and status, undecoded, and only from the right kind of message; the target of CONNECT is its host and port.",
            "Under AdCP they come from the canonical URL, and `@request-target` keeps its form; under `rfc9421`, `@target-uri` is the URL as given, less userinfo and fragment, and has no path for the target `*`.", "RFC 9421 2.2; RFC 9112 3.2 and 3.3"),
        Rule::QueryParam => ("A query parameter is form-decoded and encoded again, with a space as `%20`; a missing or repeated one is an error.",
            "Invalid UTF-8 becomes U+FFFD, so `%FF` and `%FE` collide.", "RFC 9421 2.2.8"),
        Rule::BaseAscii => ("A base holds only ASCII.", "", "RFC 9421 2.5"),
        Rule::SignaturePair => ("A verifier needs its label in both `Signature-Input` and `Signature`, there as a valid token; AdCP ignores other labels.",
            "With no label given, `sig1` is taken if present, and otherwise the first; under `rfc9421`, a repeated label and one that only one field has are errors.", "RFC 9421 3.2 and 4"),
        Rule::AdcpMethod => ("`@method` is uppercased.", "", "AdCP profile, covered components"),
        Rule::AdcpDuplicates => ("A verifier rejects a repeated label or `tag`, a repeated algorithm in a covered `Content-Digest`, and several values in a covered `Content-Type`.",
            "Any repeated signature parameter is an error, a signer refuses what a verifier must, and a quoted comma starts no second value.", "AdCP profile; request vectors 021 to 023"),
        Rule::AdcpDigest => ("The tokens of a covered `Content-Digest` follow the token rules, and the field enters the base as sent.",
            "A signer checks these tokens too, and `sf` and `key` read only RFC 8941, so with them base64url is an error.", "AdCP profile, binary value encoding"),
        Rule::AdcpAuthority => ("For a verifier, every `Host` and `:authority` line must canonicalize to the URL's authority.",
            "For a raw non-ASCII host, a peer may still give `request_signature_header_malformed`, as vector 026 did before AdCP 3.2.4.", "AdCP profile; request vector 026"),
        Rule::Algorithm => ("A signature is made over the base itself, and written as its algorithm says: ECDSA as `r` and `s` side by side, RSA-PSS with a salt of 64 bytes.", "", "RFC 9421 3.3"),
        _ => ("", "A URL or token past 64 KiB, a head past 1 MiB, more than 1,024 field lines and more than 256 components are refused.", "sigdiff"),
    };
    RuleText { required, open, source }
}
