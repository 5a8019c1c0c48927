use sigdiff_core::ErrorKind::*;
use sigdiff_core::Rule;

use crate::support::*;

fn lines(name: &str, values: &[&str]) -> Sample<'static> {
    let add = |sample: Sample<'static>, value: &&str| sample.header(name, value).header("z", "z");
    values.iter().fold(with(&[]), add)
}

#[test]
fn lines_are_trimmed_unfolded_and_joined() {
    for (values, joined) in [
        (&[""][..], ""),
        (&[" \t "], ""),
        (&["\t a \t b~ "], "a \t b~"),
        (&["a ", " b", "", "c"], "a, b, , c"),
        (&["a \r\n\t b\r\n c"], "a b c"),
        (&["a\r\n \r\n b"], "a  b"),
        (&["a", "\r\n b\r\n "], "a, b"),
    ] {
        check_value(ALL, &lines("X-Aa", values), r#""x-aa""#, Ok(joined));
    }
    check_value(ALL, &with(&[("A", "1"), ("ab", "2"), ("a", "3")]), r#""a""#, Ok("1, 3"));
}

#[test]
fn values_are_printable_ascii() {
    for value in ["\0", "a\nb", "a\r\nb", "a\n b", "a\r", "\x1f", "\x7f", "é\x0b"] {
        let control = required(ControlInField, Rule::FieldValue);
        check_value(ALL, &lines("a", &[value]), r#""a""#, Err(control.clone()));
        check_value(ALL, &lines("a", &["é", value]), r#""a""#, Err(control));
    }
    for value in ["é".as_bytes(), b"\x80"] {
        let refusal = required(NonAsciiValue, Rule::BaseAscii);
        check_value(ALL, &with(&[]).header("a", value), r#""a""#, Err(refusal));
    }
}

#[test]
fn headers_and_trailers_never_mix() {
    let sample = with(&[("a", "1"), ("h", "2")]).trailer("A", "3").trailer("t", "4");
    check_value(ALL, &sample, r#""a""#, Ok("1"));
    check_value(ALL, &sample, r#""a";tr"#, Ok("3"));
    for identifier in [r#""t""#, r#""h";tr"#, r#""absent""#] {
        check_value(ALL, &sample, identifier, Err(required(MissingField, Rule::FieldValue)));
    }
}

#[test]
fn fields_are_found_among_many() {
    let mut sample = with(&[]);
    for number in (0..40).chain(0..40) {
        sample = sample.header(&format!("F{number}"), number.to_string());
    }
    for number in 0..40 {
        check_value(RFC, &sample, &format!("\"f{number}\""), Ok(&format!("{number}, {number}")));
    }
}

#[test]
fn sf_serializes_strictly() {
    for (name, values, strict) in [
        ("dict", &["a=?1;p=?1 ,  b=( 1  x;q );r", "c=?0"][..], "a;p, b=(1 x;q);r, c=?0"),
        ("dict", &["a=1, b=(?1), a=(2 3), c=()"], "a=(2 3), b=(?1), c=()"),
        ("dict", &["a;p=1;q;p=2, b;p=3"], "a;p=2;q, b;p=3"),
        ("dict", &[""], ""),
        ("list", &["?1,01.10", r#"("a\\" :AQ:)"#], r#"?1, 1.1, ("a\\" :AQ==:)"#),
        ("item", &["-012; a=b"], "-12;a=b"),
        ("repr-digest", &["a=:AQID:,b"], "a=:AQID:, b"),
    ] {
        check_value(ALL, &lines(name, values), &format!("\"{name}\";sf"), Ok(strict));
    }
    let malformed = required(MalformedField, Rule::FieldSf);
    check_value(ALL, &lines("item", &["1", "2"]), r#""item";sf"#, Err(malformed.at(1)));
    check_value(
        ALL,
        &lines("list", &["a, @1"]),
        r#""list";sf"#,
        Err(open(MalformedField, Rule::FieldSf).at(3)),
    );
    let unknown = required(UnknownFieldType, Rule::FieldSf);
    check_value(ALL, &lines("a", &["1"]), r#""a";sf"#, Err(unknown));
}

#[test]
fn key_selects_a_member() {
    for name in ["dict", "undeclared"] {
        let sample = lines(name, &["a=1, b;p, c=( x  y );q", "a=2"]);
        for (key, value) in [
            ("a", Ok("2")),
            ("b", Ok("?1;p")),
            ("c", Ok("(x y);q")),
            ("p", Err(required(MissingMember, Rule::FieldSf))),
        ] {
            check_value(ALL, &sample, &format!("\"{name}\";key=\"{key}\""), value);
        }
    }
    let refusal = required(NotADictionary, Rule::FieldSf);
    check_value(ALL, &lines("list", &["a"]), r#""list";key="a""#, Err(refusal));
}

#[test]
fn dictionaries_keep_their_keys_apart() {
    let params = r#"("x";key="a" "y";key="a" "x";key="b")"#;
    let lines = "\"x\";key=\"a\": 1\n\"y\";key=\"a\": 3\n\"x\";key=\"b\": 2";
    let base = format!("{lines}\n\"@signature-params\": {params}");
    check_base(ALL, &with(&[("x", "a=1, b=2"), ("y", "b=4, a=3")]), params, Ok(&base));
}

#[test]
fn keys_repeat_in_large_dictionaries_and_parameter_lists() {
    for count in 1..24 {
        for (name, start, separator) in [("dict", "", ", "), ("item", "a;", ";")] {
            let pairs = |value| (0..count).map(move |key| format!("k{key}={value}"));
            let given = pairs(1).chain(pairs(2)).collect::<Vec<_>>().join(separator);
            let strict = pairs(2).collect::<Vec<_>>().join(separator);
            let sample = with(&[(name, &format!("{start}{given}"))]);
            check_value(RFC, &sample, &format!("\"{name}\";sf"), Ok(&format!("{start}{strict}")));
        }
        let members: Vec<_> = (0..count).map(|key| format!("k{key}={key}")).collect();
        for key in [0, count - 1] {
            let (sample, value) = (with(&[("dict", &members.join(","))]), key.to_string());
            check_value(RFC, &sample, &format!("\"dict\";key=\"k{key}\""), Ok(&value));
        }
    }
}

#[test]
fn bs_wraps_each_line() {
    let sample = with(&[]).header("a", b" \xfb\xff ").header("a", "").header("a", "\0\r\n \0");
    check_value(ALL, &sample, r#""a";bs"#, Ok(":+/8=:, ::, :ACAA:"));
}
