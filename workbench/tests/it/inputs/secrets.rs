//! A marked secret in each place of an input, and in no output.

use serde_json::json;

use crate::{Scratch, before_core};

const MARK: &str = "hush";
const OUTPUTS: [&str; 5] = ["out.json", "out.html", "out.xml", "vectors.json", "baseline.json"];

/// Has the mark in the userinfo, a path's parameter and segment, the query, a nested URL and the fragment.
const TARGET: &str = "/slow;jsessionid=hush/hush4Kq9Zr2Lm8Xw?access_token=hush&k=hush7Tq2Wm5Rd9Yb&to=https%3A%2F%2Fu%3Ahush%40b";

fn inputs(scratch: &Scratch) {
    let url = format!("https://hush:hush@a.example{TARGET}#id_token=hush");
    let covered = r#"sig1=("@target-uri" "authorization" "cookie" "x-api-key" "referer" "x-trace" "x-token";tr);created=1"#;
    let fields = [
        ("Authorization", "Bearer hush"),
        ("Proxy-Authorization", "hush hush"),
        ("Cookie", "a=hush; hush"),
        ("X-Api-Key", "hush"),
        ("Referer", "https://b.example/?code=hush"),
        ("X-Trace", "hush1Fd8Gh3Jk6Pz"),
        ("Signature-Input", covered),
        ("Signature", "sig1=:hushhushAAAA:"),
    ];
    let lines = |before: &str, after: &str| {
        String::from_iter(fields.map(|(name, value)| format!("{before}{name}: {value}{after}")))
    };
    let request = json!({"method": "GET", "url": url, "headers": fields});
    let case = json!({"op": "base", "role": "verifier", "message": request});
    scratch
        .write("in/list.txt", &url)
        .write("in/table.csv", "path,query\n/slow,api_key=hush\n")
        .write("in/access.log", format!("::1 - hush [now] \"GET {TARGET} HTTP/1.1\" 200 5"))
        .write(
            "in/raw.http",
            format!("PUT {TARGET} HTTP/1.1\nHost: a.example\nTransfer-Encoding: chunked\n{}\n4\nhush\n0\nX-Token: hush\n\n", lines("", "\n")),
        )
        .write("in/curl.txt", format!("curl '{url}' {}", lines("-H '", "' ")))
        .write("in/export.har", json!({"request": request}).to_string())
        .write("in/cases.json", json!({"sigdiff": 1, "cases": [case]}).to_string())
        .write("in/response.http", "HTTP/1.1 200 OK\nSet-Cookie: s=hush\nLocation: /slow?token=hush\nSignature-Input: sig1=(\"set-cookie\" \"location\")\nSignature: sig1=:AAAA:\n");
}

/// All that a run shows and stores, and all that its peer was asked.
fn outputs(arms: &str, flags: &str) -> String {
    let scratch = Scratch::new();
    inputs(&scratch);
    let peer =
        format!("export TOKEN={MARK}; echo \"$TOKEN\" >&2; tee -a asked | {}", before_core(arms));
    let words = format!(
        "diff --input in --public-url https://a.example --all --json out.json --html out.html --junit out.xml \
         --vectors vectors.json --baseline baseline.json --accept {flags} --peer-cmd"
    );
    let run = scratch.run(&words, &[&peer]);
    run.exits(0).says("TOKEN=***");
    assert!(!crate::findings(&scratch.json("out.json")).is_empty());
    let files = OUTPUTS.iter().chain(&["asked"]).map(|name| scratch.read(name));
    String::from_iter(files.chain([run.stdout, run.stderr])).to_lowercase()
}

#[test]
fn no_output_has_a_secret() {
    let changes = r#"*/slow*) l="${l%%/slow*}/fast${l#*/slow}";;"#;
    for (arms, flags) in [(changes, ""), ("*/slow*) sleep 60;;", "--timeout 0.5")] {
        let all = outputs(arms, flags);
        assert_eq!(all.lines().find(|line| line.contains(MARK)), None);
        assert!(all.contains("access_token=wwww") && all.contains("bearer wwww"));
    }
    assert!(outputs(changes, "--keep-secrets").contains("access_token=hush"));
}

#[test]
fn a_command_that_fails_is_shown_without_its_secret() {
    let run = Scratch::new().run("diff --peer-cmd", &["set -x; TOKEN=hush; echo $TOKEN"]);
    assert!(!run.exits(3).says("TOKEN=***").stderr.contains(MARK), "{}", run.stderr);
}
