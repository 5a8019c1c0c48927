//! A marked secret in each place of an input, and in no output.

use serde_json::json;

use crate::{Scratch, before_core};

/// Long enough that no signature spells it by chance.
const MARK: &str = "hushword";
const OUTPUTS: [&str; 5] = ["out.json", "out.html", "out.xml", "vectors.json", "baseline.json"];

/// Has the mark in the userinfo, a path's parameter and segment, the query, a nested URL and the fragment.
const TARGET: &str = "/slow;jsessionid=hushword/hushword4Kq9Zr2Lm8Xw?access_token=hushword&k=hushword7Tq2Wm5Rd9Yb&to=https%3A%2F%2Fu%3Ahushword%40b";

fn inputs(scratch: &Scratch) {
    let url = format!("https://hushword:hushword@a.example{TARGET}#id_token=hushword");
    let covered = r#"sig1=("@target-uri" "authorization" "cookie" "x-api-key" "referer" "x-trace" "x-token";tr);created=1"#;
    let fields = [
        ("Authorization", "Bearer hushword"),
        ("Proxy-Authorization", "hushword hushword"),
        ("Cookie", "a=hushword; hushword"),
        ("X-Api-Key", "hushword"),
        ("Referer", "https://b.example/?code=hushword"),
        ("X-Trace", "hushword1Fd8Gh3Jk6Pz"),
        ("Signature-Input", covered),
        ("Signature", "sig1=:hushwordhushwordAAAA:"),
    ];
    let lines = |before: &str, after: &str| {
        String::from_iter(fields.map(|(name, value)| format!("{before}{name}: {value}{after}")))
    };
    let request = json!({"method": "GET", "url": url, "headers": fields});
    let case = json!({"op": "base", "role": "verifier", "message": request});
    scratch
        .write("in/list.txt", &url)
        .write("in/table.csv", "path,query\n/slow,api_key=hushword\n")
        .write("in/access.log", format!("::1 - hushword [now] \"GET {TARGET} HTTP/1.1\" 200 5"))
        .write(
            "in/raw.http",
            format!("PUT {TARGET} HTTP/1.1\nHost: a.example\nTransfer-Encoding: chunked\n{}\n8\nhushword\n0\nX-Token: hushword\n\n", lines("", "\n")),
        )
        .write("in/curl.txt", format!("curl '{url}' {}", lines("-H '", "' ")))
        .write("in/export.har", json!({"request": request}).to_string())
        .write("in/cases.json", json!({"sigdiff": 1, "cases": [case]}).to_string())
        .write("in/response.http", "HTTP/1.1 200 OK\nSet-Cookie: s=hushword\nLocation: /slow?token=hushword\nSignature-Input: sig1=(\"set-cookie\" \"location\")\nSignature: sig1=:AAAA:\n");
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
    assert!(outputs(changes, "--keep-secrets").contains("access_token=hushword"));
}

#[test]
fn a_command_that_fails_is_shown_without_its_secret() {
    let run = Scratch::new().run("diff --peer-cmd", &["set -x; TOKEN=hushword; echo $TOKEN"]);
    assert!(!run.exits(3).says("TOKEN=***").stderr.contains(MARK), "{}", run.stderr);
}
