//! A behaviour's title and mend, in its maintainer's terms.

use std::collections::BTreeSet;

use crate::case::Answer;
use crate::explain::cause::Attributed;
use crate::explain::deviation::{Deviation, EditEffect, Evidence};
use crate::readings::Views;
use crate::readings::learned::{Anchor, Edit, FIELD, WHOLE_BASE};
use crate::store::Finding;
use crate::support::text::clipped;
use crate::traits;

/// Of a peer's words in a title.
const LONGEST_MESSAGE: usize = 110;

/// `members` are of one group, the most telling first.
pub(super) fn title(members: &[&Attributed]) -> String {
    let first = members[0];
    let trigger = trigger(members);

    match &first.deviation {
        Deviation::Predicted(reading) if let Some(edit) = Edit::of(reading) => of_edit(&edit),

        Deviation::Predicted(reading)
        | Deviation::Unpredicted(Evidence::Acceptance(Some(reading))) => {
            let views = |member: &&Attributed| {
                member.deviation.reading().map_or(Views::ALL, |one| one.views)
            };
            reading.in_views(members.iter().map(views).flat_map(Views::iter).collect()).title()
        }
        Deviation::Unpredicted(Evidence::Acceptance(None)) => {
            format!("The first takes, and the second refuses, {trigger}")
        }
        Deviation::Unpredicted(Evidence::Crash(message)) => {
            format!("Crashes on {trigger}{}", quoting(message, &first.finding.actual))
        }
        Deviation::Unpredicted(Evidence::Stated(stated)) => stated.title.clone(),
        Deviation::Unpredicted(Evidence::Hang) => format!("Hangs on {trigger}"),
        Deviation::Unpredicted(Evidence::Refusal(message)) if first.finding.cause.is_none() => {
            format!("Refuses {trigger}{}", quoting(message, &first.finding.actual))
        }
        Deviation::Unpredicted(Evidence::Refusal(_)) => format!("Refuses {trigger}"),
        Deviation::Unpredicted(Evidence::Code(right, wrong)) => {
            format!("Refuses with the code {wrong}, where {right} is right")
        }
        Deviation::Unpredicted(Evidence::Edit(..))
            if let Some(output) = first.finding.actual.output().filter(|it| it.is_described()) =>
        {
            match output.base.as_deref().unwrap_or_default().trim_matches(['(', ')']) {
                what if what.ends_with("Signature-Input") => {
                    format!("Returns {what}, given {trigger}")
                }
                Answer::MADE_UP => format!("Accepts a made-up signature, given {trigger}"),
                _ => format!("Signs bytes that no known mistake explains, given {trigger}"),
            }
        }
        Deviation::Unpredicted(Evidence::Edit(site, effect)) => {
            let what = match effect {
                EditEffect::Respells => format!("Respells {}", place(site)),
                EditEffect::Shortens => format!("Drops part of {}", place(site)),
                EditEffect::Alters => format!("Changes {}", place(site)),
            };
            format!("{what}, given {trigger}")
        }
    }
}

/// Which inputs show the behaviour, to judge by the shrunk ones.
fn trigger(members: &[&Attributed]) -> String {
    let Finding { cause, part, op, .. } = &members[0].finding;
    let input = op.noun();
    let first = match (cause.as_deref().and_then(traits::in_words), part.as_deref()) {
        (Some(words), _) => words,
        (None, None | Some("any")) => return format!("even the plainest {input}"),
        (None, Some("field")) => "some ordinary field values".into(),
        (None, Some("parameters")) => "some ordinary signature parameters".into(),
        (None, Some(part)) => format!("some {input}s with an ordinary {part}"),
    };
    match BTreeSet::from_iter(members.iter().map(|member| member.finding.title())).len() - 1 {
        0 => first,
        1 => format!("{first}, and 1 other kind of {input}"),
        others => format!("{first}, and {others} other kinds of {input}"),
    }
}

/// The peer's words, to end a title. `template` is those words less the input that they quote.
fn quoting(template: &str, answer: &Answer) -> String {
    match (template, answer) {
        ("" | "…", _) => String::new(),
        // Only an error's class is left where its text starts with a name, and that says too little.
        (_, Answer::Crash(own) | Answer::Reject { reason: own, .. })
            if let [_, "…"] = Vec::from_iter(template.split(' '))[..] =>
        {
            format!(": {}", clipped(own.lines().next().unwrap_or_default(), LONGEST_MESSAGE))
        }
        _ => format!(": {template}"),
    }
}

pub(super) fn mend(deviation: &Deviation) -> Option<String> {
    let mend = match deviation {
        Deviation::Predicted(reading)
        | Deviation::Unpredicted(Evidence::Acceptance(Some(reading))) => reading.reading().mend,
        Deviation::Unpredicted(Evidence::Stated(stated)) => &stated.mend,
        Deviation::Unpredicted(_) => "",
    };
    (!mend.is_empty()).then(|| mend.into())
}

pub(super) fn reading_names(deviation: &Deviation) -> Vec<String> {
    match deviation {
        Deviation::Predicted(reading) => vec![reading.name().into()],
        Deviation::Unpredicted(Evidence::Stated(stated)) => stated.readings.clone(),
        Deviation::Unpredicted(_) => Vec::new(),
    }
}

fn of_edit(Edit(site, anchor, removed, inserted): &Edit) -> String {
    let spot = match anchor {
        Anchor::Whole => "as",
        Anchor::Start => "at the start of",
        Anchor::End => "at the end of",
        Anchor::Everywhere => "in",
    };
    let what = match (&**removed, &**inserted) {
        ("", _) => format!("Adds {}", quoted(inserted)),
        (_, "") => format!("Drops {}", quoted(removed)),
        _ => format!("Writes {} for {}", quoted(inserted), quoted(removed)),
    };
    format!("{what} {spot} {}", place(site))
}

fn place(site: &str) -> String {
    match site {
        WHOLE_BASE => "the signature base".into(),
        FIELD => "a field's value".into(),
        _ if site.starts_with('@') => site.into(),
        _ => format!("the {site}"),
    }
}

fn quoted(text: &str) -> String {
    if text.is_empty() {
        "nothing".into()
    } else {
        format!("“{}”", text.replace('\n', "\\n").replace('\r', "\\r"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learned_edit_reads_as_a_sentence() {
        for (site, anchor, removed, inserted, expected) in [
            ("path", Anchor::Start, "", "/api", "Adds “/api” at the start of the path"),
            ("@method", Anchor::End, "T", "", "Drops “T” at the end of @method"),
            ("base", Anchor::Everywhere, "\n", "|", "Writes “|” for “\\n” in the signature base"),
        ] {
            assert_eq!(
                of_edit(&Edit(site.into(), anchor, removed.into(), inserted.into())),
                expected
            );
        }
    }
}
