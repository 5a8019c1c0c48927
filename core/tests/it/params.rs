//! `@signature-params` and the component identifiers in it.

use sigdiff_core::ErrorKind::*;
use sigdiff_core::Rule;

use crate::support::*;

#[test]
fn parameters_are_serialized_strictly() {
    for (given, strict) in [
        ("()", "()"),
        ("(  ); z=?1; created=007;a=?0", "();z;created=7;a=?0"),
        ("();expires=-1;d=1.50;t=a:b/c;b=:AQ:", "();expires=-1;d=1.5;t=a:b/c;b=:AQ==:"),
        (
            r#"();tag="\"\\";nonce="";alg="a";keyid="k""#,
            r#"();tag="\"\\";nonce="";alg="a";keyid="k""#,
        ),
        ("();created=0;n=-0;m=-999999999999999", "();created=0;n=0;m=-999999999999999"),
    ] {
        check_base(ALL, &with(&[]), given, Ok(&format!("\"@signature-params\": {strict}")));
    }
}

#[test]
fn components_keep_their_order() {
    let base =
        "\"b\": 2\n\"@method\": GET\n\"a\": 1\n\"@signature-params\": (\"b\" \"@method\" \"a\");x";
    for params in [r#"("b" "@method" "a");x"#, r#"( "b"  "@method" "a" );x"#] {
        check_base(ALL, &with(&[("a", "1"), ("b", "2")]), params, Ok(base));
    }
}

#[test]
fn parameters_are_one_inner_list() {
    let not_a_list = required(NotAnInnerList, Rule::Params);
    check_base(ALL, &with(&[]), r#""@method""#, Err(not_a_list.clone()));
    for params in ["", "(), ()"] {
        check_signer(ALL, &with(&[]), params, Some(not_a_list.clone()));
    }
    let (broken, of_rfc9651) =
        (required(MalformedParams, Rule::Params), open(MalformedParams, Rule::Params));
    for (params, offset, malformed) in [
        ("(", 1, &broken),
        ("();A", 3, &broken),
        ("() x", 3, &broken),
        ("();a=@x", 5, &broken),
        ("();a=@1", 5, &of_rfc9651),
        ("();a=%\"b\"", 5, &of_rfc9651),
    ] {
        check_signer(ALL, &with(&[]), params, Some(malformed.at(offset)));
        check_verifier(ALL, &with(&[]).signed(params), Some(malformed.at("sig1=".len() + offset)));
    }
    for item in ["a", "1", "?1", ":AQID:"] {
        check_value(
            ALL,
            &with(&[("a", "")]),
            item,
            Err(required(ComponentNotString, Rule::Params)),
        );
    }
}

#[test]
fn known_parameters_have_types() {
    for param in
        ["created=\"1\"", "created=1.0", "expires", "nonce=1", "alg=a", "keyid", "tag=:AA:"]
    {
        check_base(ALL, &with(&[]), &format!("();{param}"), Err(required(ParamType, Rule::Params)));
    }
}

#[test]
fn a_component_is_covered_once() {
    let request = with(&[("dict", "a, b")]).trailer("dict", "a");
    let sample = response(200).header("dict", "a, b").trailer("dict", "a").answering(request);
    for (first, second) in [
        (r#""@status""#, r#""@status""#),
        (r#""dict""#, r#""dict""#),
        (r#""dict";sf;tr"#, r#""dict";tr;sf"#),
        (r#""dict";key="a";req"#, r#""dict";req;key="a""#),
    ] {
        let refusal = required(DuplicateComponent, Rule::ComponentDuplicate).of(second);
        check_base(ALL, &sample, &format!("({first} \"dict\";bs {second})"), Err(refusal));
    }
    let distinct = ["", ";sf", ";bs", ";tr", ";req", ";req;tr", ";key=\"a\"", ";key=\"b\""];
    let distinct = distinct.map(|params| format!("\"dict\"{params}")).join(" ");
    check_signer(ALL, &sample, &format!("({distinct})"), None);
}

#[test]
fn a_repeat_is_found_in_a_list_of_any_length() {
    let sample = (0..30).fold(with(&[]), |sample, n| sample.header(&format!("f{n}"), ""));
    for count in 1..30 {
        let names: String = (0..count).map(|n| format!("\"f{n}\" ")).collect();
        let refusal = required(DuplicateComponent, Rule::ComponentDuplicate).of(r#""f0""#);
        check_signer(RFC, &sample, &format!("({names}\"f0\")"), Some(refusal));
        check_signer(RFC, &sample, &format!("(\"f0\";bs {names})"), None);
    }
}

#[test]
fn component_names() {
    let name = "az09!#$%&'*+-.^_`|~";
    check_value(ALL, &with(&[(name, "v")]), &format!("\"{name}\""), Ok("v"));
    for (identifier, kind) in [
        (r#""""#, InvalidFieldName),
        (r#""Date""#, InvalidFieldName),
        (r#""a b""#, InvalidFieldName),
        (r#""a\"""#, InvalidFieldName),
        (r#"":authority""#, InvalidFieldName),
        (r#""@Method""#, UnknownDerived),
        (r#""@""#, UnknownDerived),
        (r#""@signature-params""#, CoversSignatureParams),
    ] {
        check_value(ALL, &with(&[]), identifier, Err(required(kind, Rule::ComponentName)));
    }
}

#[test]
fn component_parameters() {
    let sample = with(&[("dict", "a")]);
    for (identifier, kind) in [
        (r#""dict";x"#, UnknownComponentParam),
        (r#""dict";name="a""#, InapplicableParam),
        (r#""@path";name="a""#, InapplicableParam),
        (r#""@query-param";key="a""#, InapplicableParam),
        (r#""@path";sf"#, InapplicableParam),
        (r#""@path";bs"#, InapplicableParam),
        (r#""@path";tr"#, InapplicableParam),
        (r#""dict";key=a"#, ComponentParamNotString),
        (r#""@query-param";name"#, ComponentParamNotString),
        (r#""dict";bs;sf"#, IncompatibleParams),
        (r#""dict";key="a";bs"#, IncompatibleParams),
        (r#""dict";req"#, ReqOnRequest),
    ] {
        check_value(ALL, &sample, identifier, Err(required(kind, Rule::ComponentParams)));
    }
    for identifier in [r#""dict";sf=?0"#, r#""dict";req=1"#] {
        check_value(ALL, &sample, identifier, Err(open(FlagNotTrue, Rule::ComponentParams)));
    }
}

#[test]
fn req_reads_the_related_request() {
    let reply = response(200).header("a", "response").answering(with(&[("a", "request")]));
    check_value(ALL, &reply, r#""a""#, Ok("response"));
    check_value(ALL, &reply, r#""a";req"#, Ok("request"));
    check_value(ALL, &reply, r#""@authority";req"#, Ok("a.test"));
    for (sample, kind) in [
        (response(200), NoRelatedRequest),
        (response(200).answering(response(100)), NoRelatedRequest),
        (with(&[]).answering(with(&[])), ReqOnRequest),
    ] {
        check_value(ALL, &sample, r#""@method";req"#, Err(required(kind, Rule::ComponentParams)));
    }
}
