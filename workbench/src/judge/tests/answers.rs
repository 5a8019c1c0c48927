//! Whether two answers differ at all, and who is held against whom.

use sigdiff_core::Standing::{Open, Required};

use super::*;
use crate::judge::rulebook::{in_force, rules_table, text_of};
use crate::judge::{Observation, Reply, Symptom, is_exactly, ruling, symptom, verdict_on_vector};

fn code(code: &str) -> Answer {
    Answer::reject_with_code("", code)
}

fn reply(actual: &Answer, rival: Option<&Answer>) -> Reply {
    Reply { actual: actual.clone(), rival: rival.cloned() }
}

fn past_limit() -> Case {
    url(Adcp30, &format!("https://a/{}", "a".repeat(1 << 16)))
}

#[test]
fn symptoms() {
    use Symptom::*;
    let (ok, no) = (Answer::url("u", "a"), Answer::reject("why"));
    let [crash, died, timeout, skip] =
        [Answer::Crash, Answer::Died, Answer::Timeout, Answer::Skip].map(|it| it(String::new()));
    for (expected, actual, said) in [
        (&ok, &authority("a"), None),
        (&ok, &authority("b"), Some(Differs)),
        (&ok, &no, Some(Rejects)),
        (&no, &ok, Some(Accepts)),
        (&code("a"), &no, None),
        (&code("a"), &code("a"), None),
        (&code("a"), &code("b"), Some(WrongCode)),
        (&ok, &skip, None),
        (&skip, &ok, None),
        (&skip, &crash, Some(Crash)),
        (&died, &ok, Some(Crash)),
        (&crash, &timeout, Some(Timeout)),
    ] {
        assert_eq!(symptom(expected, actual), said, "{expected:?} {actual:?}");
        assert_eq!(said.is_some_and(Symptom::is_failure), matches!(said, Some(Crash | Timeout)));
    }
}

#[test]
fn the_core_must_give_a_stored_code() {
    let no = Answer::reject("");
    assert!(is_exactly(&code("a"), &code("a")) && is_exactly(&no, &code("a")));
    assert!(!is_exactly(&code("a"), &no) && !is_exactly(&code("a"), &code("b")));
}

#[test]
fn a_failure_is_required_only_where_a_refusal_would_be() {
    let crash = || Answer::Crash(String::new());
    check([
        (url(Adcp30, "https://a.example:81/"), crash(), "port required"),
        (url(Rfc9421, "https://a.example:81/"), crash(), "port open"),
        (url(Adcp30, "https://a.example:b/"), crash(), "port open"),
        (past_limit(), crash(), "limits open"),
        (past_limit(), authority("a"), "same"),
    ]);
}

#[test]
fn a_skip_and_an_answer_without_a_shared_key_are_not_compared() {
    let (asked, skip) = (Asked::new(url(Adcp30, "https://a/")), Answer::Skip(String::new()));
    let (same, crash) = (authority("a"), Answer::Crash(String::new()));
    for (actual, rival, is_compared) in [
        (&same, None, true),
        (&Answer::reject(""), None, true),
        (&skip, None, false),
        (&same, Some(&skip), false),
        (&crash, Some(&skip), true),
        (&Answer::bytes(b""), None, false),
    ] {
        assert_eq!(reply(actual, rival).is_compared(&asked), is_compared, "{actual:?} {rival:?}");
    }
    assert!(!reply(&same, None).is_compared(&Asked::new(past_limit())));
}

#[test]
fn a_reply_is_both_of_its_answers() {
    let (no, died) = (Answer::reject("why"), Answer::Died("how".into()));
    let replies = [reply(&no, Some(&no)), reply(&died, None), reply(&no, Some(&died))];
    assert_eq!(replies.each_ref().map(Reply::is_fatal), [false, true, true]);
}

#[test]
fn of_two_peers_the_more_firmly_wrong_decides() {
    let [right, open, wrong] = ["a.", "a", "a.:443"].map(authority);
    for (actual, rival, said) in [
        (&wrong, None, (Some(Rule::Port), Required)),
        (&open, Some(&wrong), (Some(Rule::Port), Required)),
        (&right, Some(&open), (Some(Rule::HostDots), Open)),
        (&right, None, (None, Open)),
    ] {
        let asked = Asked::new(url(Adcp30, "https://a./"));
        let observation = Observation { asked, reply: reply(actual, rival) };
        assert_eq!(ruling(&observation), said);
        assert_eq!(observation.symptom().is_some(), said.0.is_some());
    }
}

#[test]
fn a_vector_binds_as_its_file_says_unless_the_judge_knows_better() {
    let (plain, absent) = (url(Rfc9421, "https://a/"), message(Adcp30, &[Cover("\"absent\"")]));
    let (ours, other, no) = (authority("a"), authority("b"), Answer::reject(""));
    let malformed = code("request_signature_header_malformed");
    for (case, expected, stated, answer, said) in [
        (&plain, &ours, None, &ours, None),
        (&plain, &ours, None, &no, Some(Required)),
        (&plain, &ours, Some(Required), &no, Some(Open)),
        (&plain, &ours, Some(Required), &other, Some(Required)),
        (&plain, &ours, Some(Open), &other, Some(Open)),
        (&plain, &other, Some(Required), &no, Some(Required)),
        (&absent, &malformed, None, &code("b"), None),
        (&absent, &code("a"), None, &code("b"), Some(Required)),
        (&past_limit(), &no, None, &ours, Some(Required)),
    ] {
        let verdict = verdict_on_vector(&Asked::new(case.clone()), expected, stated, answer);
        assert_eq!(verdict.map(|it| it.standing), said, "{expected:?} {stated:?} {answer:?}");
    }
}

#[test]
fn a_component_that_cannot_be_derived_leaves_the_code_open_behind_another_fault() {
    use crate::case::sketch::Edit::Params;
    let twice = || Params(r#";tag="t";tag="t""#);
    for (edits, is_fixed) in [(vec![twice()], true), (vec![twice(), Cover("\"@host\"")], false)] {
        assert_eq!(Asked::new(message(Adcp30, &edits)).has_one_right_code(), is_fixed);
    }
}

#[test]
fn a_url_that_may_be_refused_leaves_the_code_of_another_fault_open() {
    use crate::case::sketch::Edit::Params;
    for (host, is_fixed) in [("b.example", true), ("xn--n3h.example", false), ("€.example", false)]
    {
        let case = message(Adcp30, &[Params(r#";tag="t";tag="t""#), Set(Host, host)]);
        assert_eq!(Asked::new(case).has_one_right_code(), is_fixed, "{host}");
    }
}

#[test]
fn no_rule_of_adcp_judges_rfc9421() {
    for (rule, under_rfc9421) in [
        (Rule::PathDots, Rule::Derived),
        (Rule::AdcpDigest, Rule::FieldValue),
        (Rule::Port, Rule::Port),
    ] {
        assert_eq!([Adcp30, Rfc9421].map(|profile| in_force(rule, profile)), [rule, under_rfc9421]);
    }
}

#[test]
fn every_rule_has_a_sentence_of_its_own_for_each_standing() {
    let (table, mut seen) = (rules_table(), std::collections::HashSet::new());
    for &rule in Rule::ALL {
        let text = text_of(rule);
        let either = |first: &'static str, second| if first.is_empty() { second } else { first };
        assert_eq!(text.sentence(Required), either(text.required, text.open));
        assert_eq!(text.sentence(Open), either(text.open, text.required));
        assert!(seen.insert(text.sentence(Required)), "{rule}");
        assert!(table.contains(&format!("| `{rule}` | {} | {} |", text.required, text.open)));
    }
}

#[test]
fn parameters_that_a_newer_parser_takes_have_no_one_right_code() {
    let with = |param| Asked::new(message(Adcp30, &[Verifier, Param(param)]));
    assert!(with("x=@1").refusal.is_some() && !with("x=@1").has_one_right_code());
    assert!(with("x=!").refusal.is_some() && with("x=!").has_one_right_code());
}

#[test]
fn a_request_without_a_signature_may_be_refused_as_unsigned() {
    let unsigned = || Answer::reject_with_code("", "request_signature_required");
    check([
        (message(Adcp30, &[Envelope("", "", None)]), unsigned(), "same"),
        (message(Adcp30, &[Verifier, Param("x=!")]), unsigned(), "params required"),
    ]);
}
