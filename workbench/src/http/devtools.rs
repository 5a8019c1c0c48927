//! A browser's list of headers: `:method` and its like in place of a start line, or "Request URL".
//! Newer browsers put each value on a line of its own.

use super::{Body, Saved, raw};
use crate::case::value_text;

pub(super) fn read(text: &str, scheme: &str) -> Result<Saved, &'static str> {
    let is_heading =
        |line: &str| line.to_ascii_lowercase().ends_with(" headers") && !line.contains(':');
    let mut lines = text.split_inclusive('\n');
    let is_one_a_line =
        text.lines().next().and_then(name_and_value).is_some_and(|(_, value)| !value.is_empty());
    let mut fields: Vec<(String, String)> = Vec::new();
    while let Some(line) = lines.next().map(str::trim) {
        if line.is_empty() && super::has_signature(&fields) {
            break;
        } else if is_heading(line) || line.is_empty() {
            // What stood under "Response Headers" is no part of the request.
            if line.eq_ignore_ascii_case("request headers") {
                fields.retain(|(name, _)| name.starts_with("Request "));
            }
            continue;
        }
        let (name, value) = match is_one_a_line {
            true => name_and_value(line)
                .ok_or("expected `name: value` on each line of the browser's list")?,
            false => {
                (line.strip_suffix(':').unwrap_or(line), lines.next().unwrap_or_default().trim())
            }
        };
        fields.push((name.into(), value_text(value.as_bytes())));
        if fields.len() > sigdiff_core::limits::FIELD_LINES {
            return Err("the message is past the limit of 1,024 field lines");
        }
    }
    super::join_cookies(&mut fields);
    let find = |name: &str| super::lines_of(&fields, name).next();
    let headers = fields.iter().filter(|(name, _)| !name.contains(' ')).cloned().collect();
    let method = find(":method").or(find("Request Method"));
    let message = match (method, find(":path").or(find("Request URL")), find(":status")) {
        (Some(method), Some(target), _) => raw::request(method, target, scheme, headers)?,
        (.., Some(status)) => {
            raw::response(status.parse().map_err(|_| "the status is not a number")?, headers)?
        }
        _ => {
            return Err(
                "the list lacks `:method` or `:path`; put a line such as `POST /path HTTP/1.1` before it",
            );
        }
    };
    let body = Body::pasted(lines.collect::<String>().as_bytes(), &message);
    Ok(Saved::new(message, body))
}

fn name_and_value(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (colon, _) = line.match_indices(':').find(|(at, _)| *at > 0)?;
    Some((&line[..colon], line[colon + 1..].trim()))
}
