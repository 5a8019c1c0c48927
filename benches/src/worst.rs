//! Inputs made to be slow, each at a scale that the caller chooses.

use sigdiff_core::base::Builder;
use sigdiff_core::{Error, ErrorKind, Profile, Role, url};

use crate::inputs::Request;

/// One hostile input, ready to run.
pub struct Case {
    /// The name in reports.
    pub name: &'static str,
    /// The refusal to expect. Any other would end the call before the work that is measured.
    pub refusal: Option<ErrorKind>,
    /// Gives the input to the core.
    pub run: Box<dyn FnMut() -> Result<(), Error>>,
}

/// Every case. At a scale of 10 they come close to the core's limits.
pub fn cases(scale: usize) -> Vec<Case> {
    let run = |piece: &str, count: usize| piece.repeat(count * scale);
    let list = |count: usize, separator: &str, item: &dyn Fn(usize) -> String| {
        (0..count * scale).map(|number| item(1000 + number)).collect::<Vec<_>>().join(separator)
    };
    let ideographs = |count| ('\u{4e00}'..).take(count * scale).collect::<String>();
    let fields = |count: usize, name: &dyn Fn(usize) -> String| {
        (0..count * scale).map(|number| (name(1000 + number), "v".into())).collect::<Vec<_>>()
    };
    let one = |name: &str, value: String| [(name.to_owned(), value)];
    let keys = |name: &str| list(25, " ", &|n| format!(r#""{name}";key="k{n}""#));
    let too_long = |case| Case { refusal: Some(ErrorKind::LongIdnLabel), ..case };
    vec![
        of_url("dot-segments", format!("a{}{}", run("/b", 1200), run("/..", 1200))),
        of_url("dot-segments-at-root", format!("a{}", run("/..", 2000))),
        of_url("dots-after-long-segment", format!("a/{}{}", run("b", 3000), run("/c/..", 600))),
        of_url("escaped-percents", format!("a/{}", run("%25", 2000))),
        of_url("decoded-escapes", format!("a/{}", run("%41", 2000))),
        of_url("at-signs", format!("{}a/", run("@", 6000))),
        of_url("many-labels", format!("{}a/", run("A.", 3000))),
        of_url("many-a-labels", format!("{}a/", run("xn--tda.", 750))),
        of_url("many-unicode-labels", format!("{}a/", run("ü.", 750))),
        too_long(of_url("long-unicode-label", format!("{}/", ideographs(90)))),
        too_long(of_url("long-a-label", format!("xn--{}/", run("a", 6000)))),
        too_long(of_url("combining-marks", format!("a{}/", run("\u{301}\u{316}", 45)))),
        of_base(
            "many-fields",
            "",
            &fields(100, &|n| format!("f{n}")),
            &list(25, " ", &|n| format!(r#""f{n}""#)),
        ),
        of_base("many-lines", "", &fields(100, &|_| "f".into()), r#""f" "f";bs"#),
        of_base(
            "many-parameters",
            "",
            &one("f", format!("k;{}", list(900, ";", &|n| format!("p{n}")))),
            r#""f";key="k""#,
        ),
        of_base(
            "keys-of-a-dictionary",
            "",
            &one("f", list(900, ", ", &|n| format!("k{n}=1"))),
            &keys("f"),
        ),
        of_base(
            "keys-of-a-digest",
            "",
            &one("content-digest", list(900, ", ", &|n| format!("k{n}=:AQID:"))),
            &keys("content-digest"),
        ),
        after_a_huge_message(1000 * scale * scale),
        of_base(
            "parameters-of-a-query",
            &list(600, "&", &|n| format!("k{n}=%41")),
            &[],
            &list(25, " ", &|n| format!(r#""@query-param";name="k{n}""#)),
        ),
    ]
}

fn of_url(name: &'static str, after_scheme: String) -> Case {
    let (input, mut buffer) = (format!("https://{after_scheme}"), String::new());
    let run =
        move || url::canonicalize(&input, Profile::Adcp32, Role::Signer, &mut buffer).map(drop);
    Case { name, refusal: None, run: Box::new(run) }
}

fn of_base(name: &'static str, query: &str, fields: &[(String, String)], covered: &str) -> Case {
    let (request, mut builder) = (request(query, fields, covered), Builder::new(Profile::Adcp32));
    let run = move || builder.for_verifier(&request, None).map(drop);
    Case { name, refusal: None, run: Box::new(run) }
}

/// A small message must not pay for the tables that an earlier one left large. That one grows
/// with the square of the scale, so any cost in its size shows as steep growth.
fn after_a_huge_message(keys: usize) -> Case {
    let with_keys = |keys| {
        let dictionary = (0..keys).map(|key| format!("k{key}")).collect::<Vec<_>>().join(",");
        request("", &[("f".into(), dictionary)], r#""f";key="k0""#)
    };
    let (small, mut builder) = (with_keys(2), Builder::new(Profile::Adcp32));
    builder.for_verifier(&with_keys(keys), None).expect("the message is within the limits");
    let run = move || builder.for_verifier(&small, None).map(drop);
    Case { name: "after-a-huge-message", refusal: None, run: Box::new(run) }
}

fn request(query: &str, fields: &[(String, String)], covered: &str) -> Request {
    let start = http::Request::get(format!("https://a/?{query}"));
    fields
        .iter()
        .fold(start, |request, (name, value)| request.header(name, value))
        .header("signature-input", format!("sig1=({covered})"))
        .header("signature", "sig1=:AQID:")
        .body(String::new())
        .expect("the generated parts are valid")
}
