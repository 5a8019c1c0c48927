//! A behaviour's title and mend, in its maintainer's terms.

use crate::case::Answer;
use crate::explain::cause::Attributed;
use crate::explain::deviation::{Deviation, EditEffect, Evidence};
use crate::readings::Views;
use crate::readings::learned::{Anchor, Edit, FIELD, WHOLE_BASE};
use crate::support::text::brief;

/// Of a text that a title quotes.
const LONGEST_QUOTE: usize = 24;
const LONGEST_MESSAGE: usize = 110;

/// `members` are of one group, the most telling first.
pub(super) fn title(members: &[&Attributed]) -> String {
    let first = members[0];
    let said = |what: &str, message: &str| match message {
        "" | "…" => what.to_owned(),
        // Only an error's class is left where its text starts with a name, and that says too little.
        _ if let [_, "…"] = Vec::from_iter(message.split(' '))[..]
            && let Answer::Crash(own) | Answer::Reject { reason: own, .. } =
                &first.finding.actual =>
        {
            let before_its_trace = own.split("\n ").next().unwrap_or_default();
            format!("{what}: {}", brief(before_its_trace, LONGEST_MESSAGE))
        }
        _ => format!("{what}: {message}"),
    };
    let input = first.finding.op.noun();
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
            format!("The first takes {input}s that the second refuses")
        }
        Deviation::Unpredicted(Evidence::Crash(message)) => said("Crashes", message),
        Deviation::Unpredicted(Evidence::Stated(stated)) => stated.title.clone(),
        Deviation::Unpredicted(Evidence::Hang) => "Hangs".into(),
        Deviation::Unpredicted(Evidence::Refusal(message)) => {
            said(&format!("Refuses some {input}s"), message)
        }
        Deviation::Unpredicted(Evidence::Code(right, wrong)) => {
            format!("Gives the code {wrong} for {right}")
        }
        Deviation::Unpredicted(Evidence::Edit(..))
            if let Some(output) = first.finding.actual.output().filter(|it| it.is_described()) =>
        {
            match output.base.as_deref().unwrap_or_default().trim_matches(['(', ')']) {
                what if what.ends_with("Signature-Input") => format!("Returns {what}"),
                _ => "Signs other bytes than the message gives, in no known way".into(),
            }
        }
        Deviation::Unpredicted(Evidence::Edit(site, harm)) => {
            let what = match harm {
                EditEffect::Respells => format!("Spells {} differently", place(site)),
                EditEffect::Shortens => format!("Drops part of {}", place(site)),
                EditEffect::Alters => format!("Changes {}", place(site)),
            };
            let is_short = |text: &str| text.chars().count() <= LONGEST_QUOTE;
            let texts = first
                .change
                .iter()
                .flat_map(|change| [(&*change.ours, &*change.theirs), change.middle()]);
            match texts.into_iter().find(|(ours, theirs)| is_short(ours) && is_short(theirs)) {
                Some((ours, theirs)) => {
                    format!("{what}: {} becomes {}", quoted(ours), quoted(theirs))
                }
                None => what,
            }
        }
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
