//! Messages within JSON: a HAR file, or the lines of a log. A message is any object with headers and a
//! method or status, however deep it lies.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::raw::{self, Fault};
use super::{Body, Saved, field, lines_of};
use crate::case::{value_bytes, value_text};
use crate::support::text::without_lone_surrogates;

// What HAR, pino, Express, Caddy and AWS call each part. The first that is there counts.
const HEADERS: &[&str] = &["rawHeaders", "headers", "request_headers", "requestHeaders"];
const METHOD: &[&str] = &["method", "httpMethod", "request_method"];
const STATUS: &[&str] = &["status", "statusCode", "status_code"];
const TARGET: &[&str] = &["originalUrl", "url", "uri", "request_uri", "target", "rawPath", "path"];
const QUERY: &[&str] = &["rawQueryString", "query_string", "query"];
const HOST: &[&str] = &["host", "authority", "hostname"];
const BODY: &[&str] = &["rawBody", "body", "request_body", "postData", "content"];

/// Parsed, JSON takes many times its size in memory.
const LARGEST: usize = 32 << 20;

pub(super) fn read(text: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault> {
    if text.len() > LARGEST {
        return Err(Fault(
            1,
            "this JSON is past the limit of 32 MiB; keep only the signed messages",
        ));
    }
    let text = &*without_lone_surrogates(text);
    let mut found = Vec::new();
    let whole =
        serde_json::Deserializer::from_slice(text).into_iter().collect::<Result<Vec<Value>, _>>();
    match &whole {
        Ok(values) => values.iter().for_each(|value| collect(value, scheme, &mut found)),
        // A log may have other lines between, and a time before each.
        Err(_) => {
            for line in text.split(|&byte| byte == b'\n') {
                let start = line.iter().position(|&byte| byte == b'{').unwrap_or(0);
                serde_json::from_slice(&line[start..])
                    .iter()
                    .for_each(|value| collect(value, scheme, &mut found));
            }
        }
    }
    match (found.into_iter().collect::<Result<Vec<_>, _>>(), whole) {
        (Err(cause), _) => Err(Fault(1, cause)),
        (Ok(found), _) if !found.is_empty() => Ok(found),
        (_, Err(error)) => Err(Fault(error.line(), "the JSON is malformed or cut short here")),
        _ => Err(Fault(
            1,
            "no object in this JSON has `headers`, with `method` and `url` or with `status`",
        )),
    }
}

fn collect(json: &Value, scheme: &str, found: &mut Vec<Result<Saved, &'static str>>) {
    match (json, message(json, scheme)) {
        (_, Some(saved)) => found.push(saved),
        (Value::Array(items), _) => items.iter().for_each(|item| collect(item, scheme, found)),
        (Value::Object(members), _) => {
            members.values().for_each(|member| collect(member, scheme, found))
        }
        _ => {}
    }
}

/// An unsigned message that cannot be read is passed over.
fn message(json: &Value, scheme: &str) -> Option<Result<Saved, &'static str>> {
    let member = |names: &[&str]| names.iter().find_map(|name| json.get(name));
    let text = |names: &[&str]| names.iter().find_map(|name| json.get(name)?.as_str());
    let mut headers = fields(member(HEADERS)?);
    let is_signed = lines_of(&headers, "signature").next().is_some();
    let message = if let Some((method, target)) = text(METHOD).zip(text(TARGET)) {
        let query = text(QUERY).filter(|query| !query.is_empty() && !target.contains('?'));
        let target = query
            .map_or(target.into(), |query| format!("{target}?{}", query.trim_start_matches('?')));
        if target.starts_with('/') && lines_of(&headers, "host").next().is_none() {
            headers.extend(text(HOST).map(|host| ("Host".into(), value_text(host.as_bytes()))));
        }
        raw::request(method, &target, text(&["scheme"]).unwrap_or(scheme), headers)
    } else {
        raw::response(member(STATUS)?.as_u64()?.try_into().ok()?, headers)
    };
    let saved = message.map(|message| {
        // HAR holds a response's content decompressed, and a digest is of the compressed bytes.
        let is_decoded = message.status.is_some() && field(&message, "content-encoding").is_some();
        let bytes = member(BODY).filter(|_| !is_decoded).and_then(|body| {
            // A body that the logger parsed has lost its bytes.
            let is_har = body.get("mimeType").or(json.get("postData")).is_some();
            let text = body.as_str().or(body["text"].as_str().filter(|_| is_har))?;
            let is_base64 = body["encoding"] == "base64" || json["isBase64Encoded"] == true;
            if is_base64 { STANDARD.decode(text).ok() } else { Some(text.into()) }
        });
        let body = Body::logged(&bytes.unwrap_or_default(), &message);
        Saved::new(message, body)
    });
    (is_signed || saved.is_ok()).then_some(saved)
}

/// An object by name, or a list: of pairs, of `name` and `value` objects, or of names and values in turn.
fn fields(json: &Value) -> Vec<(String, String)> {
    let pairs: Vec<(Option<&str>, &Value)> = match json {
        Value::Object(members) => {
            members.iter().map(|(name, value)| (Some(&**name), value)).collect()
        }
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.as_chunks().0.iter().map(|[name, value]| (name.as_str(), value)).collect()
        }
        Value::Array(items) => (items.iter())
            .map(|item| {
                (
                    item.get(0).unwrap_or(&item["name"]).as_str(),
                    item.get(1).unwrap_or(&item["value"]),
                )
            })
            .collect(),
        _ => Vec::new(),
    };
    let mut fields = Vec::new();
    for (name, value) in pairs {
        for line in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let line =
                line.as_str().map(String::from).or(line.as_number().map(ToString::to_string));
            fields.extend(
                name.zip(line).map(|(name, line)| (name.into(), value_text(&value_bytes(&line)))),
            );
        }
    }
    fields
}
