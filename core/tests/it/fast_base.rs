//! The fast paths of the signature base give what the general ones give. A space in front of a
//! field or parameter list changes no answer, but keeps it from its fast path.

use sigdiff_core::{Error, Profile};

use crate::support::*;

/// `text` with each of some telling characters put in at, and in place of, each position.
fn edits(text: &str) -> impl Iterator<Item = String> {
    let pieces =
        ["", " ", "\"", "\\", ";", "=", ":", "(", ")", ",", "0", "a", "A", "-", ".", "\x7f", "é"];
    (0..text.len()).flat_map(move |at| {
        let with = move |piece| {
            [at, at + 1].map(|rest| format!("{}{piece}{}", &text[..at], &text[rest..]))
        };
        pieces.into_iter().flat_map(with)
    })
}

#[track_caller]
fn check(
    texts: impl IntoIterator<Item = String>,
    mut answer: impl FnMut(&str) -> Result<String, Error>,
) {
    for text in texts {
        let [fast, general] =
            [&text, &format!(" {text}")].map(|text| answer(text).map_err(|error| error.kind()));
        assert_eq!(fast, general, "{text:?}");
    }
}

#[test]
fn a_signers_parameters() {
    let (sample, mut builder) = (with(&[("a", "1")]), builder(Profile::Adcp30));
    let long = (15..25).flat_map(|count| {
        let params: String = (0..count).map(|n| format!(";p{n}=1")).collect();
        [format!("(\"a\"){params}"), format!("(\"a\"){params};p0=2")]
    });
    check(edits(r#"("a" "@path");created=123456789012345;b="x y";ab=10"#).chain(long), |params| {
        let base = builder.for_signer(&sample, params)?;
        Ok(format!("{} {:?} {}", base.as_str(), base.integer_param("ab"), base.covers("a")))
    });
}

#[test]
fn a_verifiers_fields() {
    let fields = [
        ("signature-input", r#"a1=("content-digest");b=1"#),
        ("signature", "a1=:AQI=:"),
        ("content-digest", "s-1=:AQ==:"),
    ];
    let mut builder = builder(Profile::Adcp32);
    for edited in 0..fields.len() {
        check(edits(fields[edited].1), |text| {
            let mut lines = fields;
            lines[edited].1 = text;
            let received = builder.for_verifier(&with(&lines), None)?;
            Ok(format!("{:?}", (received.label(), received.signature(), received.base().as_str())))
        });
    }
}

/// A fast path shows only in the scratch buffers that a new builder never has to allocate.
fn allocations(sample: &Sample<'_>) -> u64 {
    let mut builder = builder(Profile::Adcp32);
    allocation_counter::measure(|| _ = builder.for_verifier(sample, None).unwrap()).count_total
}

#[test]
fn the_usual_fields_take_them() {
    let fields = [
        ("signature-input", r#"a1=("content-digest" "b");created=123456789012345;k="v";l="""#),
        ("signature", "a1=:AQI=:"),
        ("content-digest", "s-1=:AQ==:"),
        ("b", "1 2"),
    ];
    for edited in 0..fields.len() {
        let (mut lines, with_tab) = (fields, format!("{}\t", fields[edited].1));
        lines[edited].1 = &with_tab;
        assert!(allocations(&with(&fields)) < allocations(&with(&lines)), "{with_tab:?}");
    }
}

#[test]
fn only_long_lists_are_indexed() {
    let derived = r#""@method" "@target-uri" "@authority" "@scheme" "@path" "@query""#;
    let cost = |fields: usize, covered: usize| {
        let sample = (0..fields).fold(with(&[]), |sample, n| sample.header(&format!("f{n}"), ""));
        let names: String = (0..covered).map(|n| format!(" \"f{n}\"")).collect();
        let params = format!("({derived}{names})");
        allocations(
            &sample.header("signature-input", format!("a={params}")).header("signature", "a=::"),
        )
    };
    assert!(cost(16, 12) < cost(24, 12), "field lines");
    assert!(cost(16, 12) < cost(16, 16), "components");
}
