use sigdiff_core::{Profile, Role};

use super::*;
use crate::case::sketch::Edit::{self, Cover, Set};
use crate::case::sketch::{Part, Sketch};
use crate::case::{BaseInput, Case, Input, Message, Op, Output, core_answer};
use crate::support::named::Named as _;

fn case(op: Op, profile: Profile, edits: &[Edit<'_>]) -> Case {
    Sketch::plain(op, profile, Role::Signer).edited(edits)
}

fn under(case: &Case, readings: &str) -> Option<Output> {
    Derivation::of(case).under(&parsed(readings))
}

fn parsed(readings: &str) -> Vec<Applied> {
    readings.split(" & ").map(|text| text.parse().unwrap()).collect()
}

fn unmarked(text: &str) -> String {
    text.replace('⏎', "\n").replace('␍', "\r").replace('␉', "\t").replace('␣', " ")
}

/// An input of `examples.txt`, and the parameters that it gives a signer.
fn example(text: &str) -> (Case, &str) {
    let (profile, text) = text.split_once(' ').unwrap();
    let case = |role, input| Case::new(Profile::named(profile).unwrap(), role, input);
    let Some((start, rest)) = text.split_once(" | ") else {
        let token = text.strip_prefix(':').and_then(|rest| rest.strip_suffix(':'));
        let input = token.map_or(Input::Url(unmarked(text)), |token| Input::Token(unmarked(token)));
        return (case(Role::Signer, input), "");
    };
    let mut parts = Vec::from_iter(rest.split(" | "));
    let list = parts.pop_if(|last| last.starts_with('('));
    let field =
        |line: &str| line.split_once(": ").map(|(name, value)| (name.into(), unmarked(value)));
    let headers = parts.into_iter().map(|line| field(line).unwrap()).collect();
    let mut words = start.split(' ').map(String::from).peekable();
    let status =
        words.next_if(|word| word.parse::<u16>().is_ok()).map(|word| word.parse().unwrap());
    let (method, url, target) = (words.next(), words.next(), words.next());
    let request = Message { method, url, target, ..Message::default() };
    let (message, request) = match status {
        Some(_) => (Message { status, headers, ..Message::default() }, Some(request)),
        None => (Message { headers, ..request }, None),
    };
    let input = BaseInput {
        message,
        request,
        signature_params: list.map(String::from),
        ..BaseInput::default()
    };
    let role = if list.is_some() { Role::Signer } else { Role::Verifier };
    (case(role, Input::Base(Box::new(input))), list.unwrap_or_default())
}

#[test]
fn every_reading_does_what_its_example_says() {
    let mut untested = Vec::from_iter(catalogue::ALL.iter().map(|reading| reading.name));
    let mut wrong = Vec::new();
    let rows = include_str!("examples.txt").lines();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let [readings, input, expected] = Vec::from_iter(row.split(" :: "))[..] else {
            panic!("{row}")
        };
        let (case, list) = example(input);
        let output = under(&case, readings);
        let text = output.clone().and_then(|it| it.base.or(it.target_uri).or(it.hex));
        let text = text.as_deref().unwrap_or("refused");
        let text = text.strip_suffix(&format!("\n\"@signature-params\": {list}")).unwrap_or(text);
        if text != unmarked(expected) || output.as_ref() == core_answer(&case).output() {
            wrong.push(format!("{row}\n  gives {text:?}"));
        }
        parsed(readings).iter().for_each(|one| untested.retain(|&name| name != one.name()));
    }
    assert!(wrong.is_empty() && untested.is_empty(), "{}\n{untested:?}", wrong.join("\n"));
}

#[test]
fn every_row_has_a_name_of_its_own_and_words() {
    for (position, reading) in catalogue::ALL.iter().enumerate() {
        let applied = Applied::named(reading.name).unwrap();
        assert_eq!(applied.position, position, "{}", reading.name);
        assert!(!reading.title.is_empty() && !reading.title.ends_with('.'), "{}", reading.name);
        assert!(reading.exceeds.is_none_or(|name| Applied::named(name).is_some()));
        let stored =
            applied.in_views(Views::from_iter([View::Path, View::Query])).with_value("a=b");
        assert_eq!(stored.to_string().parse(), Ok(stored));
    }
    assert!("no-such-reading".parse::<Applied>().is_err());
}

#[test]
fn leaving_out_one_check_passes_no_other() {
    let missing = case(Op::Base, Profile::Rfc9421, &[Cover(r#""x""#)]);
    assert_eq!(under(&missing, "missing-as-empty=MissingMember"), None);
    assert!(Derivation::of(&missing).leniently([]).is_some());
}

#[test]
fn the_search_finds_the_fewest_readings() {
    let case = case(Op::Base, Profile::Rfc9421, &[Set(Part::Port, ":8443"), Cover(r#""@query""#)]);
    let derivation = Derivation::of(&case);
    let round = |budget| {
        [Round { candidates: candidates(&derivation, &[]), most: 3, budget, ..Round::default() }]
    };
    for readings in ["no-space", "port-twice in @authority & query-mark-missing & crlf"] {
        let theirs = under(&case, readings).unwrap().base.unwrap();
        let (mut found, _) = search_bases(&derivation, &[], round(100_000))
            .find(|(_, base)| *base == theirs)
            .unwrap();
        found.sort();
        assert_eq!(found, parsed(readings));
    }
    assert_eq!(search(&derivation, &[], round(10)).count(), 10);
    assert_eq!(derivation.under([]).as_ref(), core_answer(&case).output());
}

#[test]
fn a_constant_edit_is_learned() {
    let change = learned::Change { site: "path".into(), ours: "/a".into(), theirs: "/v1/a".into() };
    let other = case(Op::Url, Profile::Adcp30, &[Set(Part::Path, "/b/c")]);
    let predicted = change.edits().into_iter().filter_map(|edit| under(&other, &edit.to_string()));
    assert!(predicted.filter_map(|output| output.target_uri).any(|url| url.ends_with("/v1/b/c")));
}
