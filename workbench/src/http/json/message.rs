//! One JSON object as a message.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::fields::{self, fields};
use crate::case::{Message, value_text};
use crate::http::{Body, Capture, Saved, field, has_signature, join_cookies, lines_of, raw};

// Where HAR, pino, Express, Caddy and AWS keep each part, as JSON pointers. The first that is there counts.
#[rustfmt::skip]
const HEADERS: &[&str] = &["/rawHeaders", "/multiValueHeaders", "/headers", "/request_headers", "/requestHeaders"];
#[rustfmt::skip]
const METHOD: &[&str] = &["/method", "/httpMethod", "/request_method", "/requestContext/http/method", "/headers/:method"];
const STATUS: &[&str] = &["/status", "/statusCode", "/status_code"];
/// API Gateway's `path` lacks the stage, which the client sent and its `requestContext` has.
#[rustfmt::skip]
const TARGET: &[&str] = &[
    "/originalUrl", "/url", "/uri", "/request_uri", "/target", "/rawPath", "/requestContext/path", "/path",
    "/headers/:path",
];
#[rustfmt::skip]
const QUERY: &[&str] = &[
    "/rawQueryString", "/query_string", "/queryString", "/querystring", "/multiValueQueryStringParameters",
    "/queryStringParameters", "/query", "/query_params", "/queryParams", "/args",
];
const HOST: &[&str] = &["/host", "/authority", "/hostname", "/requestContext/domainName"];
const BODY: &[&str] = &["/rawBody", "/body", "/request_body", "/postData", "/content"];

/// None if the object is no message, or an unsigned one that cannot be read.
pub(super) fn of(json: &Value, scheme: &str) -> Option<Result<Saved, &'static str>> {
    let mut headers = fields(members(json, HEADERS).next()?);
    // API Gateway's second format takes the cookies out of the fields.
    let cookies = json["cookies"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if json.get("rawPath").is_some() && lines_of(&headers, "cookie").next().is_none() {
        headers.extend(cookies.map(|cookie| ("cookie".into(), value_text(cookie.as_bytes()))));
    }
    join_cookies(&mut headers);
    let is_signed = has_signature(&headers);
    let mut capture = Capture::default();
    let message = if let Some((method, target)) = text(json, METHOD).zip(text(json, TARGET)) {
        let (target, is_query_rebuilt) = with_query(json, target);
        capture.is_query_rebuilt = is_query_rebuilt;
        if target.starts_with('/') && lines_of(&headers, "host").next().is_none() {
            headers
                .extend(text(json, HOST).map(|host| ("Host".into(), value_text(host.as_bytes()))));
        }
        raw::request(method, &target, text(json, &["/scheme"]).unwrap_or(scheme), headers)
    } else {
        raw::response(members(json, STATUS).next()?.as_u64()?.try_into().ok()?, headers)
    };
    let saved = message.map(|message| {
        let body = body(json, &message);
        Saved { capture, ..Saved::new(message, body) }
    });
    (is_signed || saved.is_ok()).then_some(saved)
}

/// Also says whether the query had to be rebuilt from an object.
fn with_query(json: &Value, target: &str) -> (String, bool) {
    // A load balancer passes names and values on as they came, and CloudFront does too.
    let is_decoded = members(json, &["/requestContext/elb", "/querystring"]).next().is_none();
    let rebuilt =
        || Some(fields::query(members(json, QUERY).find(|it| it.is_object())?, is_decoded));
    let exact = text(json, QUERY).map(|query| query.strip_prefix('?').unwrap_or(query));
    match exact.map(String::from).or_else(rebuilt) {
        Some(query) if !query.is_empty() && !target.contains('?') => {
            (format!("{target}?{query}"), exact.is_none())
        }
        _ => (target.into(), false),
    }
}

fn body(json: &Value, message: &Message) -> Body {
    // HAR holds a response's content decompressed, and a digest is of the compressed bytes.
    let is_decoded = message.status.is_some() && field(message, "content-encoding").is_some();
    let Some(body) = members(json, BODY).next().filter(|_| !is_decoded) else {
        return Body::logged(b"", message);
    };
    // Any other object is a body that the logger parsed, which has lost its bytes.
    let text = match body.get("inputTruncated") {
        Some(Value::Bool(true)) => return Body::CutShort,
        Some(_) => &body["data"],
        None if body.get("mimeType").or(json.get("postData")).is_some() && body.is_object() => {
            &body["text"]
        }
        None => body,
    };
    let is_base64 = body["encoding"] == "base64" || json["isBase64Encoded"] == true;
    let bytes = text
        .as_str()
        .and_then(|text| if is_base64 { STANDARD.decode(text).ok() } else { Some(text.into()) });
    Body::logged(&bytes.unwrap_or_default(), message)
}

fn members<'a>(json: &'a Value, pointers: &[&str]) -> impl Iterator<Item = &'a Value> {
    pointers.iter().filter_map(|pointer| json.pointer(pointer)).filter(|member| !member.is_null())
}

fn text<'a>(json: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    members(json, pointers).find_map(Value::as_str)
}
