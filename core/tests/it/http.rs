use http::uri::Scheme;
use http::{Request, Response, request};
use sigdiff_core::base::Builder;
use sigdiff_core::{ErrorKind, Message, Profile, Reply};

#[track_caller]
fn check(message: &impl Message, params: &str, expected: Result<&[&str], ErrorKind>) {
    let mut builder = Builder::new(Profile::Rfc9421);
    let values = builder.for_signer(message, params).map(|base| {
        let lines = base.as_str().rsplit_once('\n').unwrap().0.lines();
        lines.map(|line| line.split_once(": ").unwrap().1).collect::<Vec<_>>()
    });
    assert_eq!(values.map_err(|error| error.kind()), expected.map(Vec::from));
}

fn request(method: &str, uri: &str) -> request::Builder {
    Request::builder().method(method).uri(uri).header("Host", "h.test")
}

#[test]
fn the_url_of_a_request() {
    let params = r#"("@method" "@target-uri" "@request-target")"#;
    for (request, values) in [
        (request("PUT", "http://a.test:81/p?q"), ["PUT", "http://a.test:81/p?q", "/p?q"]),
        (request("GET", "/p?q"), ["GET", "https://h.test/p?q", "/p?q"]),
        (request("GET", "/").extension(Scheme::HTTP), ["GET", "http://h.test/", "/"]),
        (request("OPTIONS", "*"), ["OPTIONS", "https://h.test", "*"]),
        (request("CONNECT", "a.test:81"), ["CONNECT", "https://a.test:81/", "a.test:81"]),
        (request("CONNECT", "A.test:81"), ["CONNECT", "https://A.test:81/", "A.test:81"]),
        (request("GET", "a.test:81"), ["GET", "https://a.test:81/", "/"]),
    ] {
        check(&request.body(()).unwrap(), params, Ok(&values));
    }
    check(&Request::new(()), params, Err(ErrorKind::MissingHost));
    let reaching = Request::get("/p").header("Host", "h.test/x?").body(()).unwrap();
    check(&reaching, params, Err(ErrorKind::InvalidAuthority));
}

#[test]
fn fields_and_responses() {
    let request = request("GET", "/").header("A", "1").header("b", "2").header("a", "3");
    let request = request.body(()).unwrap();
    let response = Response::builder().status(404).header("a", "4").body(()).unwrap();
    check(&request, r#"("a" "b")"#, Ok(&["1, 3", "2"]));
    check(&response, r#"("@status" "a")"#, Ok(&["404", "4"]));
    check(&response, r#"("a";tr)"#, Err(ErrorKind::MissingField));
    check(&response, r#"("a";req)"#, Err(ErrorKind::NoRelatedRequest));
    check(&Reply::new(&response, &request), r#"("a";req "a")"#, Ok(&["1, 3", "4"]));
}
