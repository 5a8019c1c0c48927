//! Harmful collisions: one result for two deliverable requests that differ in meaning.

use super::account::derivation;
use super::causes::Knowledge;
use super::deviation::{Deviation, Evidence};
use super::places::Place;
use crate::case::Output;
use crate::case::escapes::decode_where;
use crate::generate::meaningful_pairs;
use crate::judge::{Asked, Observation, Reply, is_deliverable};
use crate::readings::learned::FIELD;
use crate::store::Kind;
use crate::store::behaviour::Example;
use crate::support::error::Error;

/// The deviations under which two such requests share a result, each with the two.
pub(super) fn harms(known: Knowledge<'_>) -> Result<Vec<(Deviation, Example)>, Error> {
    let Knowledge { questioner, causes, .. } = known;
    let can_collide = |deviation: &Deviation| {
        matches!(deviation, Deviation::Predicted(_) | Deviation::Unpredicted(Evidence::Edit(..)))
    };
    if questioner.tested.rival.is_some()
        || !causes.patterns().flat_map(|pattern| &pattern.deviations).any(can_collide)
    {
        return Ok(Vec::new());
    }
    let cases = meaningful_pairs(&questioner.plain).into_iter().flatten();
    let cases = Vec::from_iter(cases.map(|case| questioner.tested.fitted(case)));
    let answered = cases.iter().zip(questioner.ask_safely(cases.clone())?);
    let seen = answered
        .map(|(case, reply)| Some(Observation { asked: Asked::new(case.clone()), reply: reply? }));
    let seen = Vec::from_iter(seen);
    let fixed = seen.chunks(2).filter_map(|pair| Some([pair[0].clone()?, pair[1].clone()?]));

    let collisions = causes.iter().filter(|cause| cause.finding.kind == Kind::Collision);
    let found = collisions.filter_map(|cause| {
        let reply = Reply { actual: cause.finding.partner_actual.clone()?, rival: None };
        let partner = Observation { asked: Asked::new(cause.finding.partner.clone()?), reply };
        let witness = cause.witness();
        let (one, other) = witness.asked.core.output().zip(partner.asked.core.output())?;
        (meaning(one) != meaning(other)).then_some([witness, partner])
    });
    Ok(fixed.chain(found).flat_map(|pair| culprits(known, &pair)).collect())
}

fn culprits(known: Knowledge<'_>, [one, other]: &[Observation; 2]) -> Vec<(Deviation, Example)> {
    let (Some(theirs), Some(ours), Some(others)) =
        (one.reply.actual.output(), one.asked.core.output(), other.asked.core.output())
    else {
        return Vec::new();
    };
    let is_told_apart = ours.shared(theirs).ne(others.shared(theirs));
    let are_deliverable = is_deliverable(one.case()) && is_deliverable(other.case());
    if one.reply != other.reply || !is_told_apart || !are_deliverable {
        return Vec::new();
    }
    let is_culprit = |deviation: &Deviation| match deviation {
        Deviation::Predicted(reading) => {
            let [one, other] = [one, other].map(|seen| derivation(&seen.asked).under([reading]));
            one.zip(other).is_some_and(|(one, other)| one.shared(theirs).eq(other.shared(theirs)))
        }
        Deviation::Unpredicted(Evidence::Edit(site, _)) => {
            let at_site =
                |output| Place::all(output).into_iter().filter(|place| place.site() == site);
            at_site(ours).ne(at_site(others))
        }
        Deviation::Unpredicted(_) => false,
    };
    let blamed = |(seen, partner): (&Observation, &Observation)| {
        let example = Example {
            case: seen.case().clone(),
            expected: seen.asked.core.clone(),
            actual: seen.reply.actual.clone(),
            partner: Some(partner.case().clone()),
            origin: None,
        };
        let deviations = known.account(seen).deviations.into_iter().filter(is_culprit);
        Vec::from_iter(deviations.map(|deviation| (deviation, example.clone())))
    };
    [(one, other), (other, one)].into_iter().flat_map(blamed).collect()
}

/// What a server would make of a result, less every difference that may be only one of spelling.
fn meaning(output: &Output) -> Vec<String> {
    let decoded = |text: &str| decode_where(text, |_| true);
    let of_place = |place: Place<'_>| {
        let text = &place.text;
        Some(match place.site() {
            "scheme" | "@method" => text.to_lowercase(),
            "host" => {
                let host =
                    url::Host::parse(text).map_or(text.to_lowercase(), |host| host.to_string());
                host.trim_end_matches('.').into()
            }
            "port" => match text.trim_start_matches([':', '0']) {
                "80" | "443" => String::new(),
                port => port.into(),
            },
            "path" => {
                let mut segments = Vec::new();
                for segment in text.split('/').map(decoded) {
                    match &*segment {
                        "" | "." => {}
                        ".." => drop(segments.pop()),
                        _ => segments.push(segment),
                    }
                }
                format!("{segments:?}")
            }
            "query" => {
                let query = text.strip_prefix('?').unwrap_or(text);
                let mut pairs = Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()));
                pairs.sort_by(|one, other| one.0.cmp(&other.0));
                format!("{pairs:?}")
            }
            // Lines of `Cookie` mean what they mean joined by semicolons (RFC 9113 8.2.3).
            FIELD if place.name() == "cookie" => {
                text.replace(';', ",").split_whitespace().collect()
            }
            FIELD => text.split_whitespace().collect(),
            _ => return None,
        })
    };
    Place::all(output).into_iter().filter_map(of_place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_is_no_meaning() {
        for (one, other, differs) in [
            ("a/?to=a&n=1", "a/?to=a", true),
            ("a/x%2Fy", "a/x/y", true),
            ("a/?q=x%26y=1", "a/?q=x&y=1", true),
            ("a/X", "a/x", true),
            ("a:8443/", "a/", true),
            ("a:8080/", "a/", true),
            ("a/?q='", "a/?q=%27", false),
            ("a/?q=x+y", "a/?q=x%20y", false),
            ("a/?b=1&a=2", "a/?a=2&b=1", false),
            ("a/x/../y/", "a/y", false),
            ("0x7f.1/", "127.0.0.1/", false),
            ("a:443/?", "a./", false),
        ] {
            let [one, other] =
                [one, other].map(|url| Output::url(format!("https://{url}"), "a".into()));
            assert_eq!(meaning(&one) != meaning(&other), differs, "{one:?}");
        }
    }

    #[test]
    fn only_cookies_may_be_joined_by_semicolons() {
        for (name, differs) in [("cookie", false), ("accept", true)] {
            let [one, other] =
                ["a, b", "a; b"].map(|value| Output::base(format!("\"{name}\": {value}")));
            assert_eq!(meaning(&one) != meaning(&other), differs, "{name}");
        }
    }
}
