//! Green means that no recorded answer changed. Each regression here once passed after `--accept`.

use serde_json::{Value, json};
use sigdiff::internal::reference_answer;
use sigdiff::{
    Answer, Baseline, Campaign, Case, Exchange, Input, Op, Peer, PeerInfo, Profile, Results,
    core_answer,
};

/// A right library, but for what `change` makes of its answers.
struct Library<F>(Op, F);

enum Question<'a> {
    Plain(&'a Case),
    Signed(&'a Exchange),
}

impl<F: Fn(Question<'_>) -> Option<Answer> + Send + Sync> Peer for Library<F> {
    fn info(&self) -> PeerInfo {
        let mut info = PeerInfo::new("library", "1", &[self.0]);
        info.profiles = vec![Profile::Rfc9421];
        info
    }

    fn answer(&self, case: &Case) -> Answer {
        self.1(Question::Plain(case)).unwrap_or_else(|| core_answer(case))
    }

    fn sign(&self, request: &Exchange) -> Answer {
        self.1(Question::Signed(request)).unwrap_or_else(|| reference_answer(request))
    }

    fn verify(&self, request: &Exchange) -> Answer {
        self.sign(request)
    }
}

fn campaign(
    op: Op,
    change: impl Fn(Question<'_>) -> Option<Answer> + Send + Sync + 'static,
) -> Campaign {
    let cases = if Op::ALL.contains(&op) { 2000 } else { 120 };
    Campaign::new().peer(Box::new(Library(op, change))).cases(cases)
}

/// The baseline goes through its file.
fn accepted(campaign: Campaign) -> Baseline {
    let (mut baseline, scratch) = (Baseline::default(), crate::Scratch::new());
    baseline.accept(&campaign.for_accept().run().unwrap());
    baseline.save(scratch.path("known.json")).unwrap();
    Baseline::load(scratch.path("known.json")).unwrap()
}

fn new_behaviours(results: &Results) -> Vec<Value> {
    let new = results.behaviours.iter().filter(|behaviour| behaviour.new);
    new.map(|behaviour| serde_json::to_value(behaviour).unwrap()).collect()
}

#[track_caller]
fn assert_green(results: &Results) {
    let gate = results.gate.unwrap();
    assert_eq!(new_behaviours(results), [json!(null); 0]);
    assert!(
        gate.recorded > 100 && (gate.unchanged, gate.unrecorded) == (gate.recorded, 0),
        "{gate:?}"
    );
}

/// The first of the changes of the first new behaviour.
#[track_caller]
fn red(results: &Results) -> Value {
    assert!(results.gate.unwrap().changed > 0 && results.fixed.is_empty(), "{results:?}");
    new_behaviours(results)[0]["changes"][0].clone()
}

fn signature_input(question: &Question<'_>) -> String {
    let Question::Signed(request) = question else { return String::new() };
    let lines = request.message.headers.iter();
    lines
        .filter(|(name, _)| name.eq_ignore_ascii_case("signature-input"))
        .map(|it| &*it.1)
        .collect()
}

fn url_has(question: &Question<'_>, texts: &[&str]) -> bool {
    let Question::Plain(Case { input: Input::Url(url), .. }) = question else { return false };
    texts.iter().any(|text| url.contains(text))
}

#[test]
fn a_verifier_that_starts_to_refuse_a_component_is_red() {
    let baseline = accepted(campaign(Op::Verify, |_| None));
    assert_green(&campaign(Op::Verify, |_| None).baseline(baseline.clone()).run().unwrap());
    for name in ["content-digest", "@query", "@path"] {
        let refuses = move |question: Question<'_>| {
            signature_input(&question)
                .contains(&format!("\"{name}\""))
                .then(|| Answer::reject("no"))
        };
        let change = red(&campaign(Op::Verify, refuses).baseline(baseline.clone()).run().unwrap());
        assert_eq!([&change["from"], &change["to"]], ["an acceptance", "a refusal"], "{name}");

        let alone = campaign(Op::Verify, refuses).run().unwrap();
        let is_it = |it: &&sigdiff::Behaviour| it.title.contains(name);
        let behaviour = alone.behaviours.iter().find(is_it).expect(name);
        assert!(behaviour.ordinary.failed > 0, "{behaviour:?}");
    }
}

#[test]
fn a_verifier_that_drops_what_it_requires_is_red() {
    let run = |requires: &str, status, more: &[&str], scratch: &crate::Scratch| {
        let hello = format!(
            r#"{{"sigdiff":1,"name":"m","ops":["verify"],"profiles":["rfc9421"]{requires}}}"#
        );
        let peer = format!(r#"echo '{hello}'; "$SIGDIFF" serve | {{ read -r _; cat; }}"#);
        let words = "diff --cases 1 --baseline known.json --peer-cmd";
        scratch.run(words, &[&[&*peer], more].concat()).exits(status).stdout.clone()
    };
    let (scratch, requires) = (crate::Scratch::new(), r#","requires":{"params":{"keyid":true}}"#);
    run(requires, 0, &["--accept"], &scratch);
    run(requires, 0, &[], &scratch);
    assert!(run("", 1, &[], &scratch).contains("its `requires`"));
}

#[test]
fn a_verifier_that_starts_to_accept_a_future_time_is_red_at_every_level() {
    let baseline = accepted(campaign(Op::Verify, |_| None));
    let is_ahead = |question: &Question<'_>| {
        let Question::Signed(request) = question else { return false };
        matches!(reference_answer(request), Answer::Reject { reason, .. } if reason.contains("future"))
    };
    let lax = move |question: Question<'_>| is_ahead(&question).then(Answer::verified);
    let results = campaign(Op::Verify, lax).baseline(baseline).run().unwrap();
    assert!(results.new_findings().any(|it| it.is_grave()), "{:?}", new_behaviours(&results));
}

#[test]
fn a_signer_that_stops_covering_the_body_is_red() {
    let signer = |covers_body: bool| {
        campaign(Op::Sign, move |question| {
            let Question::Signed(request) = question else { return None };
            let has_digest = |(name, _): &(String, _)| name.eq_ignore_ascii_case("content-digest");
            let mut own = vec![json!({"name": "@method"}), json!({"name": "@target-uri"})];
            if covers_body && request.message.headers.iter().any(has_digest) {
                own.push(json!({"name": "content-digest"}));
            }
            let mut request = serde_json::to_value(request).unwrap();
            request["components"] = own.into();
            Some(reference_answer(&serde_json::from_value(request).unwrap()))
        })
    };
    let baseline = accepted(signer(true));
    assert_green(&signer(true).baseline(baseline.clone()).run().unwrap());
    let results = signer(false).baseline(baseline).run().unwrap();
    let told = Value::from(new_behaviours(&results)).to_string();
    assert!(results.gate.unwrap().changed > 0 && told.contains("content-digest"), "{told}");
}

#[test]
fn an_accepted_refusal_that_widens_is_red_and_a_reworded_one_is_not() {
    let refusing = |escapes: &'static [&str], words: &'static str| {
        campaign(Op::Url, move |question| {
            url_has(&question, escapes).then(|| Answer::reject(words))
        })
    };
    let baseline = accepted(refusing(&["%2F"], "bad escape"));
    for seed in [0, 1] {
        let reworded = refusing(&["%2F"], "not allowed here").baseline(baseline.clone()).seed(seed);
        assert_eq!(new_behaviours(&reworded.run().unwrap()), [json!(null); 0], "{seed}");
    }
    let wider = refusing(&["%2F", "%5B"], "bad escape").baseline(baseline).run().unwrap();
    let change = red(&wider);
    assert_eq!([&change["from"], &change["to"]], ["the right bytes", "a refusal"]);
    assert!(change["case"]["url"].as_str().unwrap().contains("%5B"), "{change}");
    assert!(wider.new_findings().all(|finding| finding.case.to_string().contains("%5B")));
}

#[test]
fn more_skips_are_red() {
    let skipping = |texts: &'static [&str]| {
        campaign(Op::Url, move |question| {
            url_has(&question, texts).then(|| Answer::Skip("no".into()))
        })
    };
    let baseline = accepted(skipping(&["\\"]));
    assert_green(&skipping(&["\\"]).baseline(baseline.clone()).run().unwrap());
    let results = skipping(&["\\", "?"]).baseline(baseline).run().unwrap();
    assert_eq!(red(&results)["to"], "a skip");
    assert!(results.new_findings().all(sigdiff::Finding::is_grave));
}

#[test]
fn a_green_run_lists_what_the_accepted_one_did() {
    let quirky = || {
        campaign(Op::Url, |question| match question {
            _ if url_has(&question, &["%2F"]) => Some(Answer::reject("bad escape")),
            Question::Plain(case @ Case { input: Input::Url(url), .. }) if url.contains("/a/") => {
                let input = Input::Url(url.replace("/a/", "/"));
                Some(core_answer(&Case::new(case.profile, case.role, input)))
            }
            _ => None,
        })
    };
    let [first, green] = [Baseline::default(), accepted(quirky())].map(|baseline| {
        let mut results = quirky().baseline(baseline).run().unwrap();
        results.findings.iter_mut().for_each(|finding| finding.new = false);
        results.behaviours.iter_mut().for_each(|behaviour| behaviour.new = false);
        serde_json::to_value(results).unwrap()
    });
    assert!(first["behaviours"].as_array().unwrap().len() > 1);
    assert_eq!(
        (&green["behaviours"], &green["findings"]),
        (&first["behaviours"], &first["findings"])
    );
}

#[test]
fn an_answer_that_flips_is_unsteady_and_is_recorded_as_a_set() {
    let flaky = |failures: usize| {
        let met = std::sync::Mutex::new(0);
        campaign(Op::Url, move |question| {
            let is_it = matches!(question, Question::Plain(it) if it.input == Input::Url("https://a.example/?".into()));
            let mut met = met.lock().unwrap();
            *met += usize::from(is_it);
            (is_it && *met <= failures).then(|| Answer::reject("busy"))
        })
    };
    let mut baseline = accepted(flaky(0));
    let results = flaky(1).baseline(baseline.clone()).run().unwrap();
    assert_eq!((results.gate.unwrap().unsteady, results.new_findings().count()), (1, 0));
    baseline.accept(&results);
    assert_eq!(flaky(1).baseline(baseline).run().unwrap().gate.unwrap().unsteady, 0);
}

#[test]
fn a_finding_that_the_caller_took_out_is_not_accepted() {
    let refusing = || {
        campaign(Op::Url, |question| match question {
            _ if url_has(&question, &["%2F"]) => Some(Answer::reject("bad escape")),
            _ => url_has(&question, &["[::"]).then(|| Answer::Crash("bad address".into())),
        })
    };
    let (mut baseline, mut results) = (Baseline::default(), refusing().run().unwrap());
    results.findings.retain(|finding| finding.kind != sigdiff::Kind::Crash);
    baseline.accept(&results);
    let again = refusing().baseline(baseline).run().unwrap();
    assert!(again.new_findings().count() > 0);
    assert!(again.new_findings().all(|finding| finding.kind == sigdiff::Kind::Crash));
}
