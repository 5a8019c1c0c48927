//! Each change of a proxy has its own rule and standing.

use super::*;

fn rulings<'a>(results: &'a Value, reading: &str) -> Vec<(&'a str, &'a str)> {
    let is_it = |behaviour: &&Value| behaviour["readings"][0] == reading;
    let behaviour =
        behaviours(results).iter().find(is_it).unwrap_or_else(|| panic!("{:?}", readings(results)));
    let ruling = |at: &Value| {
        let finding = &results["findings"][at.as_u64().unwrap() as usize];
        (finding["rule"].as_str().unwrap_or_default(), finding["standing"].as_str().unwrap())
    };
    let mut all = Vec::from_iter(behaviour["findings"].as_array().unwrap().iter().map(ruling));
    all.sort_unstable();
    all.dedup();
    all
}

fn behind_proxy(change: fn(&mut Message), echoes: bool) -> Value {
    let mock = Mock::start(move |mut request, behind| {
        change(&mut request);
        if echoes { Reply::Whole(behind.answer(&request)) } else { faithful(request, behind) }
    });
    diff(1, &mock.url, "--cases 1000")
}

fn join_lines(request: &mut Message) {
    let mut joined: Vec<String> = Vec::new();
    for line in &request.lines {
        let (name, value) = line.split_once(':').unwrap();
        let is_alike =
            |known: &&mut String| known.split(':').next().unwrap().eq_ignore_ascii_case(name);
        match joined.iter_mut().find(is_alike).filter(|_| !name.eq_ignore_ascii_case("host")) {
            Some(known) => *known += &format!(", {}", value.trim_ascii()),
            None => joined.push(line.trim_ascii_end().into()),
        }
    }
    request.lines = joined;
}

fn remove_dot_segments(request: &mut Message) {
    let target = request.target().to_owned();
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(segment),
        }
    }
    kept.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    request.start[1] = format!("/{}{query}", kept.join("/"));
}

#[test]
fn a_proxy_that_only_joins_a_fields_lines_breaks_no_required_rule() {
    for echoes in [true, false] {
        let results = behind_proxy(join_lines, echoes);
        assert_eq!(rulings(&results, "hop-joins-field-lines"), [("field-bs", "open")]);
        assert!(
            behaviours(&results).iter().all(|it| it["standing"] == "open"),
            "{:?}",
            readings(&results)
        );
    }
}

#[test]
fn dot_segments_keep_their_ruling_beside_a_dropped_port() {
    let both = |request: &mut Message| {
        remove_dot_segments(request);
        request.set("Host", "127.0.0.1");
    };
    let alone = behind_proxy(remove_dot_segments, true);
    for echoes in [true, false] {
        let results = behind_proxy(both, echoes);
        assert_eq!(
            rulings(&results, "hop-removes-dot-segments"),
            rulings(&alone, "hop-removes-dot-segments")
        );
        assert!(rulings(&results, "hop-drops-port").contains(&("port", "required")));
    }
}
