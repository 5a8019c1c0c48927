//! One fix is one behaviour, the worst comes first, and a baseline excuses only what it predicts.

use serde_json::{Value, json};
use sigdiff::internal::without_readings;
use sigdiff::{
    Answer, Baseline, Campaign, Case, Input, Op, Peer, PeerInfo, Profile, Results, core_answer,
};

/// A change to the result, or `Err` for a refusal.
type Mistake = fn(&Case, String) -> Result<String, &'static str>;

/// The core, with some mistakes in the canonical URL or in the base.
struct Release(Op, Vec<Mistake>);

impl Peer for Release {
    fn info(&self) -> PeerInfo {
        let mut info = PeerInfo::new("library", "1", &[self.0]);
        info.profiles = vec![Profile::Rfc9421];
        info
    }

    fn answer(&self, case: &Case) -> Answer {
        let mut answer = core_answer(case);
        if let Answer::Ok(output) = &mut answer {
            let text = output.base.as_mut().or(output.target_uri.as_mut()).unwrap();
            match self.1.iter().try_fold(text.clone(), |text, mistake| mistake(case, text)) {
                Ok(changed) => *text = changed,
                Err(reason) => return Answer::reject(reason),
            }
        }
        answer
    }
}

fn campaign(op: Op, mistakes: &[Mistake]) -> Campaign {
    Campaign::new().peer(Box::new(Release(op, mistakes.into()))).cases(3000)
}

fn accepted(campaign: Campaign) -> Baseline {
    let mut baseline = Baseline::default();
    baseline.accept(&campaign.run().unwrap());
    baseline
}

/// A baseline of the first release, and a run of the second with another seed.
fn upgrade(op: Op, first: &[Mistake], second: &[Mistake]) -> Results {
    campaign(op, second).baseline(accepted(campaign(op, first))).seed(1).run().unwrap()
}

fn titles(results: &Results) -> Vec<&str> {
    results.behaviours.iter().map(|behaviour| &*behaviour.title).collect()
}

fn new_titles(results: &Results) -> Vec<&str> {
    let new = results.behaviours.iter().filter(|behaviour| behaviour.new);
    new.map(|behaviour| &*behaviour.title).collect()
}

fn stored(results: &Results) -> Value {
    serde_json::to_value(results).unwrap()
}

fn in_line(base: &str, name: &str, change: fn(&str) -> String) -> String {
    let start = format!("\"{name}\": ");
    let line = |line: &str| match line.strip_prefix(&start) {
        Some(value) => format!("{start}{}", change(value)),
        None => line.into(),
    };
    Vec::from_iter(base.split('\n').map(line)).join("\n")
}

/// The origin, the path, and the query with its `?`.
fn parts(url: &str) -> [&str; 3] {
    let (rest, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let (origin, path) = rest.split_at(rest.match_indices('/').nth(2).unwrap().0);
    [origin, path, query]
}

const NO_SPACE: Mistake = |_, base| {
    Ok(Vec::from_iter(base.split('\n').map(|line| line.replacen(": ", ":", 1))).join("\n"))
};
const PORT_TWICE: Mistake = |_, base| {
    Ok(in_line(&base, "@authority", |authority| {
        let port = authority.rfind(':').filter(|_| !authority.ends_with(']'));
        format!("{authority}{}", port.map_or("", |at| &authority[at..]))
    }))
};
const LONE_MARK_MISSING: Mistake =
    |_, base| Ok(in_line(&base, "@query", |query| if query == "?" { "" } else { query }.into()));
const FIRST_PARAMETER_ONLY: Mistake =
    |_, base| Ok(in_line(&base, "@query", |query| query.split('&').take(1).collect()));
const LAST_SLASH_DROPPED: Mistake = |_, url| {
    let [origin, path, query] = parts(&url);
    let path = path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path);
    Ok([origin, path, query].concat())
};
const PATH_DROPPED: Mistake = |_, url| {
    let [origin, _, query] = parts(&url);
    Ok([origin, "/", query].concat())
};
const USER_REFUSED: Mistake = |case, url| match &case.input {
    Input::Url(given) if given.split(['/', '?', '#']).nth(2).unwrap().contains('@') => Err("user"),
    _ => Ok(url),
};
const USER_KEPT: Mistake = |case, url| {
    let Input::Url(given) = &case.input else { unreachable!() };
    let authority = given.split(['/', '?', '#']).nth(2).unwrap();
    let user = authority.rfind('@').map_or("", |at| &authority[..=at]);
    Ok(url.replacen("://", &format!("://{user}"), 1))
};

#[test]
fn a_mistake_in_every_line_is_one_behaviour_that_breaks_every_request() {
    let results = campaign(Op::Base, &[NO_SPACE]).run().unwrap();
    let [only] = &results.behaviours[..] else { panic!("{:?}", titles(&results)) };
    assert_eq!(only.readings, ["no-space"]);
    assert_eq!((only.ordinary.failed, only.ordinary.of), (1000, 1000));
    assert_eq!(only.findings.len(), results.findings.len());
}

#[test]
fn a_harmful_collision_comes_first_and_then_what_breaks_most() {
    let results = campaign(Op::Base, &[PORT_TWICE, FIRST_PARAMETER_ONLY, NO_SPACE]).run().unwrap();
    assert_eq!(
        titles(&results),
        [
            "Signs only the first parameter of the query in @query",
            "Writes no space after the colon in the lines of the base",
            "Writes the port twice in @authority",
        ]
    );
    let mut owned = Vec::from_iter(results.behaviours.iter().flat_map(|one| one.findings.clone()));
    owned.sort();
    assert_eq!(owned, Vec::from_iter(0..results.findings.len()));
}

#[test]
fn an_edit_that_no_catalogue_has_is_learned() {
    let prefix: Mistake = |_, base| Ok(in_line(&base, "@path", |path| format!("/v9{path}")));
    let results = upgrade(Op::Base, &[prefix], &[prefix, PORT_TWICE]);
    assert!(titles(&results).contains(&"Adds “/v9” at the start of the path"), "{results:?}");
    assert_eq!(new_titles(&results), ["Writes the port twice in @authority"]);
}

#[test]
fn an_accepted_quirk_excuses_no_worse_fault_in_its_place() {
    for (op, quirk, worse, title) in [
        (Op::Url, LAST_SLASH_DROPPED, PATH_DROPPED, "Leaves the path out"),
        (Op::Base, LONE_MARK_MISSING, FIRST_PARAMETER_ONLY, "Signs only the first parameter"),
    ] {
        assert_eq!(new_titles(&upgrade(op, &[quirk], &[quirk])), [""; 0]);
        let results = upgrade(op, &[quirk], &[quirk, worse]);
        assert!(matches!(new_titles(&results)[..], [new] if new.starts_with(title)), "{results:?}");
    }
}

#[test]
fn nor_does_one_that_nothing_predicts() {
    let unaided = |mistakes: &[Mistake]| {
        without_readings(
            campaign(Op::Url, mistakes),
            &[
                "trailing-slash-dropped",
                "path-cleaned",
                "path-dropped",
                "url-edited",
                "line-edited",
            ],
        )
    };
    let baseline = accepted(unaided(&[LAST_SLASH_DROPPED]));
    let run = |mistakes| unaided(mistakes).baseline(baseline.clone()).seed(1).run().unwrap();

    let unchanged = run(&[LAST_SLASH_DROPPED]);
    assert!(unchanged.behaviours.iter().all(|one| one.readings.is_empty() && !one.new));
    assert_ne!(new_titles(&run(&[PATH_DROPPED])), [""; 0]);
}

#[test]
fn a_title_keeps_the_message_where_only_its_class_would_be_left() {
    let refuses_queries: Mistake = |_, url| match url.contains("?a") {
        true => Err("TypeError: query.trim is not a function"),
        false => Ok(url),
    };
    let results = campaign(Op::Url, &[refuses_queries]).run().unwrap();
    assert_eq!(
        titles(&results),
        ["Refuses some URLs with an ordinary query: TypeError: query.trim is not a function"]
    );
}

#[test]
fn what_a_url_parser_does_is_part_of_its_behaviour() {
    let copies_the_url: Mistake = |case, base| {
        let Input::Base(input) = &case.input else { unreachable!() };
        let request = input.request.as_ref().unwrap_or(&input.message);
        let (Some(url), None) = (&request.url, &request.target) else { return Ok(base) };
        let line = |line: &str| match line.split_once(": ") {
            Some((name, _)) if name.starts_with("\"@target-uri\"") => format!("{name}: {url}"),
            _ => line.into(),
        };
        Ok(Vec::from_iter(base.split('\n').map(line)).join("\n"))
    };
    let results = campaign(Op::Base, &[copies_the_url]).run().unwrap();
    assert_eq!(results.behaviours.len(), 1, "{:?}", titles(&results));
}

#[test]
fn a_fix_is_named_and_brings_nothing_new() {
    let results = upgrade(Op::Base, &[NO_SPACE], &[]);
    assert_eq!((titles(&results).len(), results.gate.unwrap().changed), (0, 0));
    assert_eq!(stored(&results)["gone"].as_array().unwrap().len(), 1);
}

#[test]
fn an_answer_with_one_of_its_two_mistakes_mended_has_changed_and_says_why() {
    let results = upgrade(Op::Base, &[PORT_TWICE, NO_SPACE], &[PORT_TWICE]);
    assert_eq!(titles(&results), ["Writes the port twice in @authority"]);
    assert_eq!(stored(&results)["behaviours"][0]["uncovered"], true);
    let title = "Writes no space after the colon in the lines of the base";
    assert_eq!(stored(&results)["gone"], json!([{"peer": "library", "title": title}]));
}

#[test]
fn what_a_fix_only_uncovered_says_so() {
    let results = upgrade(Op::Url, &[USER_KEPT, USER_REFUSED], &[USER_KEPT]);
    let results = stored(&results);
    assert_eq!(results["gone"][0]["title"], "Refuses a URL with a user name");
    let [only] = &results["behaviours"].as_array().unwrap()[..] else { panic!("{results}") };
    assert_eq!((&only["readings"], &only["uncovered"]), (&json!(["userinfo-kept"]), &json!(true)));
}

#[test]
fn a_note_stays_when_its_behaviour_gets_a_reading() {
    let names = ["trailing-slash-dropped", "path-cleaned", "url-edited"];
    let unaided = accepted(without_readings(campaign(Op::Url, &[LAST_SLASH_DROPPED]), &names));
    let scratch = crate::Scratch::new();
    scratch
        .write("known.json", unaided.to_string().replacen(r#""note": """#, r#""note": "ours""#, 1));

    let mut baseline = Baseline::load(scratch.path("known.json")).unwrap();
    let results =
        campaign(Op::Url, &[LAST_SLASH_DROPPED]).baseline(baseline.clone()).run().unwrap();
    assert_eq!(new_titles(&results), [""; 0]);
    baseline.accept(&results);
    assert!(baseline.to_string().contains(r#""note": "ours""#));
}

#[test]
fn a_reading_is_named_only_if_it_holds_where_the_peer_agrees_too() {
    // A browser's parser gives this answer as well, and many that this peer does not.
    let apostrophe: Mistake = |_, url| {
        let [origin, path, query] = parts(&url);
        Ok([origin, path, &query.replace('\'', "%27")].concat())
    };
    let results = campaign(Op::Url, &[apostrophe]).run().unwrap();
    let [only] = &results.behaviours[..] else { panic!("{:?}", titles(&results)) };
    assert!(!only.readings.contains(&"whatwg-url".into()), "{only:?}");
}

#[test]
fn a_title_names_the_requests_that_show_it() {
    let refuses_empty: Mistake =
        |_, base| if base.contains("\": \n") { Err("Unauthorized") } else { Ok(base) };
    let results = campaign(Op::Base, &[refuses_empty]).run().unwrap();
    assert!(titles(&results)[0].starts_with("Refuses a field with an empty value"), "{results:?}");
}

#[test]
fn one_slip_in_several_places_is_one_behaviour() {
    let lowercases_lines: Mistake = |_, base| {
        let line = |line: &str| match line.split_once(": ") {
            Some((name, value)) if !name.starts_with("\"@") => {
                format!("{name}: {}", value.to_lowercase())
            }
            _ => line.into(),
        };
        Ok(Vec::from_iter(base.split('\n').map(line)).join("\n"))
    };
    let results = campaign(Op::Base, &[lowercases_lines]).run().unwrap();
    assert_eq!(titles(&results), ["Lowercases field values"]);

    let decodes: Mistake = |_, base| {
        let decoded = |text: &str| {
            percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
        };
        Ok(in_line(&in_line(&base, "@path", decoded), "@query", decoded))
    };
    let results = campaign(Op::Base, &[decodes]).run().unwrap();
    assert!(titles(&results)[0].starts_with("Decodes the escapes of the path and query"));
    assert_eq!(titles(&results).iter().filter(|it| it.starts_with("Decodes")).count(), 1);
}

#[test]
fn a_refusal_is_not_named_after_a_reading_that_also_refuses_what_the_peer_takes() {
    // Every input of the exam that has a user name covers `@authority`.
    let peer = r#"sed -uE '/!@|@a.example.*@authority/s/"GET"/"G T"/' | "$SIGDIFF" serve"#;
    let message = json!({"method": "GET", "url": "https://!@a.example/", "headers": []});
    let case = json!({"op": "base", "profile": "rfc9421", "message": message, "signature_params": r#"("@method")"#});
    let scratch = crate::Scratch::new();
    scratch.write("in.json", json!({"sigdiff": 1, "cases": [case]}).to_string());
    let results =
        scratch.results(1, "diff --op base --profile rfc9421 --input in.json --peer-cmd", &[peer]);
    assert_eq!(results["behaviours"][0]["readings"], json!([]), "{results}");
}

#[test]
fn the_same_wrong_bytes_are_one_behaviour_where_another_oddity_defeats_the_reading() {
    // It follows AdCP, but for one host that AdCP refuses.
    let peer = r#"sed -uE 's/xn--a-/zz/; s/rfc9421/adcp-3.0/' | "$SIGDIFF" serve | sed -u 's/zz/xn--a-/g'"#;
    let scratch = crate::Scratch::new();
    scratch.write("in.txt", "https://a.example/a/../b\nhttps://xn--a-.example/a/../b\n");
    let results =
        scratch.results(1, "diff --op url --profile rfc9421 --input in.txt --peer-cmd", &[peer]);
    assert_eq!(results["behaviours"].as_array().unwrap().len(), 1, "{results}");

    let accept =
        "diff --op url --profile rfc9421 --input in.txt --baseline b.json --accept --peer-cmd";
    let stored = [(); 2].map(|()| {
        scratch.run(accept, &[peer]).exits(0);
        scratch.read("b.json")
    });
    assert_eq!(stored[0], stored[1]);
}

#[test]
fn a_code_is_not_wrong_where_the_peer_gives_it_without_the_fault_too() {
    let peer = r#"sed -uE 's/a.example:81[^"]*/a:b/' | "$SIGDIFF" serve | sed -u '/port/s/request_[a-z_]*/other/'"#;
    // Its words quote something that is never the same twice, as a signature is not.
    let quote = r#"while read -r line; do printf '%s\n' "$line" | sed "s/ at byte/ in '$n'&/"; n=$((n + 1)); done"#;
    let peer = &format!("{peer} | {quote}");
    let scratch = crate::Scratch::new();
    scratch.write("in.txt", "https://a.example:81/%\nhttps://a.example:81/\n");
    let results =
        scratch.results(1, "diff --op url --profile adcp-3.0 --input in.txt --peer-cmd", &[peer]);
    let kinds = Vec::from_iter(crate::findings(&results).iter().map(|it| &it["kind"]));
    assert_eq!(kinds, ["rejects"], "{results}");
}

#[test]
fn a_line_that_a_reading_lets_in_is_no_check_left_out_beside_another_oddity() {
    // It finds a query parameter by other spellings of its name, and has its own way with `%7e`.
    let on_requests = r#"/name=."%61/{s/%61/XX/; s/[?]a=/?XX=/; s/%7e/zz/}; /name=."a[+]b/s/a[+]b/YY/g; /name=."%c3/s/%c3%a9/ZZ/g"#;
    let on_answers = "s/?XX=/?a=/g; s/XX/%61/g; s/YY/a+b/g; s/ZZ/%c3%a9/g";
    let peer = format!(r#"sed -uE '{on_requests}' | "$SIGDIFF" serve | sed -u '{on_answers}'"#);
    let case = |url| {
        let message = json!({"method": "GET", "url": url, "headers": []});
        let list = r#"("@path" "@query-param";name="%61")"#;
        json!({"op": "base", "profile": "rfc9421", "message": message, "signature_params": list})
    };
    let cases = ["https://a.example/?a=b", "https://a.example/%7e?a=b"].map(case);
    let scratch = crate::Scratch::new();
    scratch.write("in.json", json!({"sigdiff": 1, "cases": cases}).to_string());
    let results =
        scratch.results(1, "diff --op base --profile rfc9421 --input in.json --peer-cmd", &[&peer]);
    let ids = Vec::from_iter(results["behaviours"].as_array().unwrap().iter().map(|it| &it["id"]));
    assert_eq!(ids, ["query-param-name-decoded"], "{results}");
}
