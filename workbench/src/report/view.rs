//! What every report shows of an input and an answer. All text that leaves here is safe to show.

use crate::campaign::Results;
use crate::case::{Answer, Case, Input, Message, Signed};
use crate::store::{Kind, PeerKind};
use crate::support::text::brief;

pub(crate) fn kind_meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Collision => {
            "One result for two inputs that the rules tell apart, so one signature covers both. It does harm only where a server tells them apart."
        }
        Kind::Split => {
            "Two results for inputs that the rules equate, so a valid signature can fail."
        }
        Kind::Differs => "Other bytes than the rules give.",
        Kind::Accepts => "Accepts what the rules reject.",
        Kind::Rejects => "Rejects what the rules accept.",
        Kind::WrongCode => "Rejects with another error code than the spec's.",
        Kind::Crash => "Panics, throws or dies on this input.",
        Kind::Timeout => "Gives no answer to this input in time.",
    }
}

pub(crate) fn peer_kind(kind: PeerKind) -> &'static str {
    match kind {
        PeerKind::BuildingBlock => "building block",
        PeerKind::Recipe => "recipe",
        PeerKind::Implementation => "implementation",
    }
}

/// The caveats that the run's peers call for.
pub(crate) fn fairness(results: &Results) -> Vec<&'static str> {
    let caveats = [
        (
            PeerKind::BuildingBlock,
            "A building block never claimed to follow AdCP: a difference is no bug of its own.",
        ),
        (PeerKind::Recipe, "A recipe is a decoder as people write it by hand, not a library."),
    ];
    caveats
        .into_iter()
        .filter(|(kind, _)| results.peers.iter().any(|peer| peer.kind == *kind))
        .map(|(_, caveat)| caveat)
        .collect()
}

/// An input as people would write it, one line at a time.
pub(crate) fn input_lines(case: &Case, width: usize) -> Vec<String> {
    fn add(message: &Message, lines: &mut Vec<String>) {
        let target =
            message.target.as_ref().map(|target| format!(" (target {target})")).unwrap_or_default();
        let request = message
            .method
            .as_ref()
            .zip(message.url.as_ref())
            .map(|(method, url)| format!("{method} {url}{target}"));
        lines.extend(request.or(message.status.map(|status| format!("status {status}"))));
        lines.extend(message.headers.iter().map(|(name, value)| format!("{name}: {value}")));
        lines.extend(message.body.iter().map(|body| format!("(body) {body}")));
        lines.extend(
            message.trailers.iter().map(|(name, value)| format!("(trailer) {name}: {value}")),
        );
    }
    let mut lines = Vec::new();
    match &case.input {
        Input::Url(text) | Input::Token(text) => lines.push(text.clone()),
        Input::Base(input) => {
            add(&input.message, &mut lines);
            lines.extend(input.signature_params.iter().map(|params| format!("(signing) {params}")));
            if let Some(request) = &input.request {
                lines.push("(in answer to)".into());
                add(request, &mut lines);
            }
        }
    }
    if let Some(signed) = &case.signed {
        lines.iter_mut().for_each(|line| *line = as_sent(line, signed));
    }
    let mut shown: Vec<_> =
        lines.iter().take(12).map(|line| quoted_if_unclear(line, width)).collect();
    shown.extend((lines.len() > 12).then(|| format!("⟨{} more lines⟩", lines.len() - 12)));
    let remarks =
        case.signed.iter().flat_map(|signed| [("key", &signed.alg), ("check", &signed.change)]);
    let remarks = remarks.filter_map(|(label, text)| Some(format!("({label}) {}", text.as_ref()?)));
    shown.extend(remarks.map(|remark| brief(&remark, width)));
    shown
}

/// A line of a signed case, less the stand-ins that a reader would take for what was sent.
fn as_sent(line: &str, signed: &Signed) -> String {
    match (line.strip_suffix(": 0"), &signed.alg) {
        (Some(name), _) if name.eq_ignore_ascii_case("content-length") => {
            format!("{name}: (the body's length)")
        }
        (_, Some(alg)) => line.replace("alg=\"ed25519\"", &format!("alg=\"{alg}\"")),
        _ => line.into(),
    }
}

/// A space at either end, or no text at all, would go unseen.
fn quoted_if_unclear(text: &str, width: usize) -> String {
    match text {
        "" => "⟨empty⟩".into(),
        _ => edge_spaces(&brief(text, width), true, true),
    }
}

fn edge_spaces(text: &str, at_start: bool, at_end: bool) -> String {
    let text = text
        .strip_prefix(' ')
        .filter(|_| at_start)
        .map_or(text.into(), |rest| format!("⟨SP⟩{rest}"));
    text.strip_suffix(' ').filter(|_| at_end).map_or(text.clone(), |rest| format!("{rest}⟨SP⟩"))
}

/// A line with the stretch that differs from its counterpart set apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marked {
    pub before: String,
    pub differing: String,
    pub after: String,
    /// `differing` is empty where the counterpart has more.
    pub differs: bool,
}

impl Marked {
    fn plain(text: String) -> Self {
        Self { before: text, ..Self::default() }
    }

    pub fn against(text: &str, other: &str, width: usize) -> Self {
        if text == other {
            return Self::plain(quoted_if_unclear(text, width));
        }
        let common = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum::<usize>()
        };
        let start = common(&mut text.chars().zip(other.chars()));
        let end =
            text.len() - common(&mut text[start..].chars().rev().zip(other[start..].chars().rev()));
        let differing = edge_spaces(&brief(&text[start..end], width / 2), true, true);
        Self {
            before: brief(&text[..start], width),
            differing,
            after: brief(&text[end..], width / 2),
            differs: true,
        }
    }
}

/// An answer's lines, marked where they differ from `other`'s.
pub(crate) fn answer_lines(answer: &Answer, other: &Answer, width: usize) -> Vec<Marked> {
    let Answer::Ok(output) = answer else { return vec![Marked::plain(refusal(answer, width))] };
    let counterpart = other.output().unwrap_or(output);
    let mut lines = Vec::new();
    for ((key, value), (_, theirs)) in output.values().into_iter().zip(counterpart.values()) {
        let Some(value) = value else { continue };
        let theirs = theirs.unwrap_or(value);
        match key {
            // The authority is news only where the URL does not already show it.
            "authority"
                if output.target_uri.is_some()
                    && counterpart.target_uri.is_some()
                    && (value == theirs || output.target_uri != counterpart.target_uri) => {}
            "target_uri" if counterpart.target_uri.is_none() && counterpart.authority.is_some() => {
            }
            "authority" => lines.push(Marked::against(
                &format!("authority {value}"),
                &format!("authority {theirs}"),
                width,
            )),
            "hex" => lines.push(Marked::against(&spaced_hex(value), &spaced_hex(theirs), width)),
            "base" => {
                let mut theirs = theirs.split('\n');
                lines.extend(
                    value
                        .split('\n')
                        .map(|line| Marked::against(line, theirs.next().unwrap_or("\n"), width)),
                );
            }
            _ => lines.push(Marked::against(value, theirs, width)),
        }
    }
    lines
}

fn spaced_hex(hex: &str) -> String {
    if hex.is_empty() { "no bytes".into() } else { format!("bytes {hex}") }
}

fn refusal(answer: &Answer, width: usize) -> String {
    let (verb, detail) = match answer {
        Answer::Reject { reason, .. } => ("rejects", &**reason),
        Answer::Crash(what) | Answer::Died(what) => ("crashes", &**what),
        Answer::Timeout(what) => ("hangs", &**what),
        Answer::Skip(why) => ("skips", &**why),
        Answer::Ok(_) => ("accepts", ""),
    };
    let code = answer.code().map(|code| format!(" [{}]", brief(code, width))).unwrap_or_default();
    format!("{verb}{}{}{code}", if detail.is_empty() { "" } else { ": " }, brief(detail, width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_differing_stretch_is_marked() {
        let marked = |text, other| {
            let Marked { before, differing, after, .. } = Marked::against(text, other, 80);
            format!("{before}[{differing}]{after}")
        };
        assert_eq!(marked("a:443/", "a/"), "a[:443]/");
        assert_eq!(marked("a/", "a:443/"), "a[]/");
        assert_eq!(marked("aé ", "aè"), "a[é⟨SP⟩]");
    }
}
