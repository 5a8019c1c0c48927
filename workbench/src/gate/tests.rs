//! The rule, and the record as a file.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::table::Rows;
use super::*;
use crate::case::{Answer, Case, Op};
use crate::judge::{Asked, Reply};
use crate::suite::Number;

fn asked(case: Value) -> Asked {
    Asked::new(serde_json::from_value::<Case>(case).unwrap())
}

fn url(text: &str) -> Asked {
    asked(json!({"op": "url", "url": text}))
}

fn signed(op: &str) -> Asked {
    let headers = [["Signature-Input", r#"sig1=("@method")"#], ["Signature", "sig1=:QUJD:"]];
    let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
    asked(
        json!({"op": op, "profile": "rfc9421", "message": message, "components": [{"name": "@method"}]}),
    )
}

fn mark(asked: &Asked, answer: &Value) -> Mark {
    let actual = match answer.as_str() {
        Some("right") => asked.core.clone(),
        _ => serde_json::from_value::<Answer>(answer.clone()).unwrap(),
    };
    Mark::of(asked, &Reply { actual, rival: None })
}

#[track_caller]
fn assert_verdicts(asked: &Asked, rows: &[(Value, Value, Verdict)]) {
    for (then, now, expected) in rows {
        let found = verdict(asked, &[mark(asked, then).stored()], &mark(asked, now));
        assert_eq!(found, *expected, "from {then} to {now}");
    }
}

#[test]
fn only_the_recorded_answer_and_the_right_one_are_green() {
    use Verdict::{Changed, Mended, Unchanged};
    let other = |text: &str| json!({"ok": {"target_uri": text, "authority": "a.example"}});
    let answers = [
        json!("right"),
        other("one"),
        other("two"),
        json!({"reject": "no"}),
        json!({"crash": "no"}),
        json!({"timeout": "no"}),
        json!({"skip": "no"}),
    ];
    for then in &answers {
        for now in &answers {
            let expected = match now {
                _ if now == then => Unchanged,
                _ if now == "right" => Mended,
                _ => Changed,
            };
            assert_verdicts(&url("https://a.example/"), &[(then.clone(), now.clone(), expected)]);
        }
    }
}

#[test]
fn wording_is_no_part_of_an_answer_but_a_fixed_code_is() {
    use Verdict::{Changed, Mended, Unchanged};
    let coded = |code: &str| json!({"reject": "no", "code": code});
    let bare = json!({"reject": "other words"});
    assert_verdicts(
        &url("https://a.example/"),
        &[(json!({"reject": "no"}), bare.clone(), Unchanged), (coded("a"), coded("b"), Unchanged)],
    );
    assert_verdicts(
        &url("https:///"),
        &[
            (coded("a"), coded("b"), Changed),
            (coded("a"), json!("right"), Mended),
            (bare.clone(), json!("right"), Mended),
            (json!("right"), bare, Changed),
        ],
    );
}

#[test]
fn to_leave_out_a_key_mends_nothing() {
    let wrong = json!({"ok": {"target_uri": "other", "authority": "a.example"}});
    let part = json!({"ok": {"authority": "a.example"}});
    assert_verdicts(
        &url("https://a.example/"),
        &[
            (wrong, part.clone(), Verdict::Changed),
            (json!("right"), part.clone(), Verdict::Changed),
            (part, json!("right"), Verdict::Mended),
        ],
    );
}

#[test]
fn a_verifier_that_stops_refusing_has_changed_and_one_that_reads_rightly_is_mended() {
    let asked = signed("verify");
    assert_verdicts(&asked, &[(json!({"reject": ""}), json!("right"), Verdict::Changed)]);
    let under = ["no-space".parse().unwrap()];
    let misread = mark(&asked, &json!({"ok": {"base": "other"}})).signed(&under, "", false);
    let right = mark(&asked, &json!("right"));
    assert_eq!(verdict(&asked, &[misread.stored()], &misread), Verdict::Unchanged);
    assert_eq!(verdict(&asked, &[misread.stored()], &right), Verdict::Mended);
    assert_eq!(verdict(&asked, &[right.stored()], &misread), Verdict::Changed);
}

#[test]
fn a_signer_that_covers_something_else_has_changed() {
    let asked = signed("sign");
    let with = |detail, is_faulty| mark(&asked, &json!("right")).signed(&[], detail, is_faulty);
    let (whole, bare) = (with("adds content-digest", false), with("", false));
    assert_eq!(verdict(&asked, &[whole.stored()], &bare), Verdict::Changed);
    assert_eq!(verdict(&asked, &[with("wrong-time", true).stored()], &bare), Verdict::Mended);
}

#[test]
fn an_unsteady_case_may_give_any_of_its_answers() {
    let asked = url("https://a.example/");
    let [right, refusal, crash] =
        [json!("right"), json!({"reject": ""}), json!({"crash": ""})].map(|it| mark(&asked, &it));
    let set = [right.stored(), refusal.stored()];
    let verdicts = [&right, &refusal, &crash].map(|now| verdict(&asked, &set, now));
    assert_eq!(verdicts, [Verdict::Unchanged, Verdict::Unchanged, Verdict::Changed]);
}

fn filed(marks: &[&Mark]) -> Option<Filed> {
    Some(Filed { marks: marks.iter().map(|mark| mark.stored()).collect(), behaviour: None })
}

fn stored_and_read(table: &Table) -> Table {
    let text = serde_json::to_string(&Rows::from(table)).unwrap();
    Table::from(&serde_json::from_str::<Rows>(&text).unwrap())
}

#[test]
fn a_correction_in_the_core_turns_no_unchanged_answer_red() {
    let right = mark(&url("https://a.example/"), &json!("right"));
    let numbers = || (0..40).map(Number);
    let hashes = BTreeMap::from_iter(numbers().map(|it| (it, Hash::of([it.0.to_le_bytes()]))));
    let mut table = Table::default();
    table.update(&numbers().map(|it| (it, filed(&[&right]))).collect(), &hashes);
    let table = stored_and_read(&table);
    assert!(table.has_same_bytes(Number(3), &hashes));

    let mut changed = hashes.clone();
    changed.insert(Number(3), Hash::of(["other bytes"]));
    assert!(!table.has_same_bytes(Number(3), &changed));
    assert!(table.has_same_bytes(Number(23), &changed));
    changed.remove(&Number(24));
    assert!(!table.has_same_bytes(Number(23), &changed));

    // A result that was wrong is told by its own hash, also once the core calls it right.
    let was_wrong = Mark { is_right: false, ..right.clone() }.stored();
    assert_eq!(verdict(&url("https://a.example/"), &[was_wrong], &right), Verdict::Unchanged);
}

#[test]
fn a_table_is_read_as_it_was_written() {
    let asked = url("https://a.example/");
    let other = |number: u32| mark(&asked, &json!({"ok": {"authority": number.to_string()}}));
    let (right, refusal) = (mark(&asked, &json!("right")), mark(&asked, &json!({"reject": ""})));
    let answer = |number: u32| match number % 7 {
        0 => filed(&[&other(number)]),
        1 => filed(&[&refusal]),
        2 => filed(&[&right, &refusal]),
        3 => filed(&[&other(number), &other(number + 1)]),
        _ => filed(&[&right]),
    };
    let numbers = (0..4000).chain([4002, 100_033, Number::END - 1]);
    let answers = BTreeMap::from_iter(numbers.map(|number| (Number(number), answer(number))));
    let mut table = Table::default();
    table.update(&answers, &BTreeMap::new());
    let read = stored_and_read(&table);
    assert!(read.numbers().eq(answers.keys().copied()));
    for (&number, written) in &answers {
        let sorted = |filed: Option<&Filed>| {
            std::collections::BTreeSet::from_iter(filed.unwrap().marks.iter().cloned())
        };
        assert_eq!(sorted(read.get(number)), sorted(written.as_ref()), "{number:?}");
    }
}

#[test]
fn the_hash_is_the_same_in_every_release() {
    assert_eq!(String::from(Hash::of(["https://a.example/", "a.example"])), "GS6");
}

fn parse(file: &Value) -> Result<Baseline, String> {
    let text = serde_json::to_string_pretty(file).unwrap();
    Baseline::parse(Path::new("f"), text.as_bytes()).map_err(|error| error.to_string())
}

#[test]
fn a_damaged_record_is_refused_with_its_place() {
    let record = |asked: &str, cases: &str, hashes: &str| {
        let row = json!({"answer": {"is": "result"}, "cases": [cases], "hashes": [hashes]});
        let suite = json!({"asked": [asked], "usual": {"is": "skip"}, "others": [row]});
        json!({"peer": "p", "profile": "rfc9421", "op": "url", "suite": suite})
    };
    let file = |records: &[Value]| json!({"sigdiff": 3, "entries": [], "records": records});
    let sound = record("0-9", "BB", "AAAAAA");
    assert!(parse(&file(std::slice::from_ref(&sound))).is_ok());
    for (records, expected) in [
        (vec![record("9-0", "BB", "AAAAAA")], "f:12: the record is damaged"),
        (vec![record("0-4294967295", "BB", "AAAAAA")], "damaged"),
        (vec![record("0-9 5-20", "BB", "AAAAAA")], "damaged"),
        (vec![record("0-9", "BA", "AAAAAA")], "damaged"),
        (vec![record("0-9", "__________", "AAAAAA")], "damaged"),
        (vec![record("0-9", "BB", "AAAAü")], "damaged"),
        (vec![record("0-9", "BB", "AAA")], "record 1 (p, rfc9421, url) has a row with more"),
        (vec![sound.clone(), sound], "record 2 (p, rfc9421, url) repeats"),
    ] {
        let error = parse(&file(&records)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

fn older_row(cause: &str, title: &str, note: &str, url: &str) -> Value {
    let witness = json!({"case": {"op": "url", "url": url}, "answer": {"reject": ""}});
    json!({"peer": "p", "op": "url", "profiles": ["adcp-3.0"], "behaviour": title, "cause": cause,
        "kind": "rejects", "rule": null, "note": note, "witness": witness})
}

#[test]
fn the_notes_of_one_behaviour_are_joined_and_a_long_witness_makes_no_long_line() {
    let long = format!("https://a.example/{}", "a".repeat(60_000));
    let rows = [
        older_row("a", "T", "Ticket 12", &long),
        older_row("b", "T", "Ticket 1", "https://b.example/"),
        older_row("c", "T", "Ticket 12", "https://c.example/"),
    ];
    let text = parse(&json!({"sigdiff": 2, "entries": rows})).unwrap().to_string();
    assert!(text.len() < 3000 && text.lines().all(|line| line.len() <= 2000), "{text}");
    let read = Baseline::parse(Path::new("f"), text.as_bytes()).unwrap();
    assert_eq!(read.to_string(), text);
    assert_eq!(read.entry("p", "T").unwrap().note, "Ticket 12 Ticket 1");
    let pins = read.record("p", "adcp-3.0", Op::Url).unwrap().pins();
    assert_eq!(pins.filter(|pin| pin.case.to_string().contains(&long)).count(), 1);
}

#[test]
fn an_older_entry_that_could_not_be_asked_is_refused() {
    let mut row = older_row("a", "T", "", "");
    row["profiles"] = json!([]);
    let error = parse(&json!({"sigdiff": 2, "entries": [row]})).unwrap_err();
    assert!(error.starts_with("f: entry 1 (p, a) has no profile"), "{error}");
}
