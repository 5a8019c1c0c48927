use super::*;

fn read(mut bytes: &[u8]) -> Result<Request, Fault> {
    let (mut request, _) = Request::read_head(&mut bytes)?;
    request.read_body(&mut bytes, 8).map(|()| request)
}

fn request(method: &str, target: &str, more: (&str, &str)) -> Request {
    let headers = [("hOsT", "a"), more].map(|(name, value)| (name.into(), value.into())).into();
    Request { method: method.into(), target: target.into(), headers, ..Request::default() }
}

#[test]
fn a_request_goes_out_and_comes_in_byte_for_byte() {
    let sent = request("get", "/a/..//%2f{b}?", ("X_y", "\u{e9},\tb"));
    let bytes = sent.to_bytes().unwrap();
    assert_eq!(bytes, b"get /a/..//%2f{b}? HTTP/1.1\r\nhOsT: a\r\nX_y: \xe9,\tb\r\n\r\n");
    assert_eq!(read(&bytes), Ok(sent));
}

#[test]
fn only_what_is_well_formed_goes_out() {
    let plain = ("A", "b");
    let lines = [
        ("A", "b\r\nC: d"),
        ("A b", "c"),
        ("Host", "b"),
        ("Content-Length", "1"),
        ("Transfer-Encoding", "chunked"),
    ];
    let starts =
        [("G T", "/"), ("CONNECT", "/"), ("GET", "/a b"), ("GET", "/\u{e9}"), ("GET", "http://a/")];
    let all = (lines.map(|line| request("GET", "/", line)).into_iter())
        .chain(starts.map(|(method, target)| request(method, target, plain)));
    all.for_each(|request| assert!(request.to_bytes().is_err(), "{request:?}"));
}

#[test]
fn a_body_is_framed_in_one_way_and_bounded() {
    let with = |rest: &str| read(format!("\r\nPUT / HTTP/1.1\r\n{rest}").as_bytes());
    let chunked = "Transfer-Encoding: chunked\r\n\r\n";
    let whole = with(&format!("{chunked}2\r\nab\r\n1;x\r\nc\r\n0\r\nA: b\r\n\r\n")).unwrap();
    assert_eq!((&whole.body[..], whole.trailers), (&b"abc"[..], vec![("A".into(), "b".into())]));
    assert_eq!(with("Content-Length: 9\r\n\r\n"), Err(Fault::BodyTooLong(8)));
    assert_eq!(with(&format!("{chunked}5\r\nabcde\r\n5\r\n")), Err(Fault::BodyTooLong(8)));
    assert_eq!(with("Content-Length: 3\r\n\r\nab"), Err(Fault::CutShort));
    assert_eq!(with(&"A: b\r\n".repeat(FIELD_LINES)), Err(Fault::HeadTooLong));
    assert_eq!(with(&"A".repeat(HEAD_BYTES)), Err(Fault::HeadTooLong));
    assert!(matches!(with(&format!("Content-Length: 0\r\n{chunked}")), Err(Fault::Malformed(_))));
    assert_eq!(read(b""), Err(Fault::Nothing));
}

#[test]
fn an_answer_ends_where_it_says_or_with_the_connection() {
    let read = |method, text: &str| {
        let read = Response::read(&mut text.as_bytes(), method, 4);
        read.map(|(response, then)| (response.status, response.body.len(), then))
    };
    let sized = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 401 No\r\nContent-Length: 2\r\n\r\nabc";
    assert_eq!(read("GET", sized), Ok((401, 2, Then::Reuse)));
    assert_eq!(read("HEAD", sized), Ok((401, 0, Then::Close)));
    assert_eq!(read("GET", "HTTP/1.1 200 OK\r\n\r\nabcd"), Ok((200, 4, Then::Close)));
    assert_eq!(read("GET", "HTTP/1.1 200 OK\r\n\r\nabcde"), Err(Fault::BodyTooLong(4)));
}

#[test]
fn a_folded_field_is_unfolded_in_an_answer_and_refused_in_a_request() {
    let folded = "A: b,\r\n \t c\r\n\td\r\nContent-Length: 0\r\n\r\n";
    let answer = format!("HTTP/1.1 401 No\r\n{folded}");
    let (response, _) = Response::read(&mut answer.as_bytes(), "GET", 4).unwrap();
    assert_eq!(response.headers[0], ("A".into(), "b, c d".into()));
    let request = format!("GET / HTTP/1.1\r\n{folded}");
    assert!(matches!(read(request.as_bytes()), Err(Fault::Malformed(_))));
}
