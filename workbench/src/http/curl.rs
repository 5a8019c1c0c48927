//! The request that a curl command sends. It is only read: nothing runs, and no `@file` is opened.

mod options;
mod settings;
mod url;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;

use self::settings::Settings;
use super::{Body, Capture, Saved, is_covered, lines_of, raw, shell};
use crate::case::escapes::map_escapes;
use crate::case::sketch::{Part, UrlParts};
use crate::case::{value_bytes, value_text};

/// A field that curl adds by itself. It has no value if only a run could tell it.
type Added = (&'static str, Option<String>);

/// `text` starts at the word `curl`. Also returns what follows the command.
pub(super) fn read(text: &[u8]) -> Result<(Saved, &[u8]), String> {
    let command = shell::command(text)?;
    let words = Vec::from_iter(command.words.iter().skip(1).map(|word| value_text(word)));
    let settings = Settings::of(&options::parse(&words)?)?;
    let mut url = url::requested(&settings)?;
    let headers = headers(&settings, &std::mem::take(&mut url[Part::Userinfo]))?;
    let is_query_rebuilt = add_query(&mut url, &settings);
    if let Some(file) = settings.last("upload-file").filter(|_| url[Part::Path].ends_with('/')) {
        return Err(format!(
            "`--upload-file` adds the name of {file} to this URL; write it there, or give the output of `curl -v`"
        ));
    }
    let target = settings.last("request-target");
    if let Some(path) = target.filter(|target| target.starts_with('/')) {
        (url[Part::Path], url[Part::Query]) = (path.into(), String::new());
    }
    let mut message = raw::request(method(&settings), &url.join(), &url[Part::Scheme], headers)?;
    message.target = target.filter(|target| !target.starts_with('/')).map(String::from);
    let content = settings.body().filter(|_| !settings.reads_file).unwrap_or_default();
    let body = Body::logged(&value_bytes(content), &message);
    let capture = Capture { is_query_rebuilt, ..Capture::default() };
    Ok((Saved { capture, ..Saved::new(message, body) }, command.rest))
}

fn method<'a>(settings: &Settings<'a>) -> &'a str {
    match settings.last("request") {
        Some(method) => method,
        None if settings.is_on("head") => "HEAD",
        None if settings.is_on("upload-file") => "PUT",
        None if settings.body().is_some() || settings.has_form() => "POST",
        None => "GET",
    }
}

/// Says whether the spelling depends on curl's version: until May 2026 it wrote the escapes that it
/// adds in lowercase, and since then in uppercase.
fn add_query(url: &mut UrlParts, settings: &Settings<'_>) -> bool {
    let Some(added) = settings.added_query() else {
        return false;
    };
    let added = String::from_utf8_lossy(&value_bytes(&added)).into_owned();
    let [lower, upper] =
        [str::to_lowercase, str::to_uppercase].map(|case| map_escapes(&added, case));
    let query = &mut url[Part::Query];
    match &**query {
        "" if added.is_empty() => {}
        "" => query.push('?'),
        _ if query != "?" && !query.ends_with('&') => query.push('&'),
        _ => {}
    }
    query.push_str(&lower);
    lower != upper
}

/// Those of `--header`, and curl's own that they do not replace.
fn headers(settings: &Settings<'_>, userinfo: &str) -> Result<Vec<(String, String)>, String> {
    let (mut headers, mut named) = (Vec::new(), Vec::new());
    for line in &settings.headers {
        // `Name:` only removes curl's own field, and `Name;` sends an empty one.
        let (name, value) = match (line.split_once(':'), line.strip_suffix(';')) {
            (Some((name, value)), _) => {
                (name, Some(value.trim_ascii()).filter(|it| !it.is_empty()))
            }
            (None, Some(name)) => (name, Some("")),
            (None, None) => continue,
        };
        if line.contains(['\r', '\n']) {
            return Err(format!(
                "the `--header` for {name} has a line break in it; join its lines"
            ));
        }
        named.push(name);
        let is_second_host =
            name.eq_ignore_ascii_case("host") && lines_of(&headers, "host").next().is_some();
        let is_sent = !name.is_empty() && !is_second_host;
        headers.extend(value.filter(|_| is_sent).map(|value| (name.into(), value.into())));
    }
    let is_chunked = lines_of(&headers, "transfer-encoding").any(|it| it.contains("chunked"));
    for (name, value) in own_fields(settings, userinfo).into_iter().chain(body_fields(settings)) {
        if named.iter().any(|given| given.eq_ignore_ascii_case(name))
            || is_chunked && name == "Content-Length"
        {
            continue;
        }
        if value.is_none() && is_covered(&headers, name) {
            return Err(format!(
                "the signature covers `{name}`, whose value only a run of curl can tell; add it with `--header`, or give the output of `curl -v`"
            ));
        }
        headers.extend(value.map(|value| (name.into(), value.trim_ascii().into())));
    }
    Ok(headers)
}

fn own_fields(settings: &Settings<'_>, userinfo: &str) -> Vec<Added> {
    let if_any = |name, value: &str| (!value.is_empty()).then(|| (name, Some(value.to_owned())));
    let agent = settings.last("user-agent");
    let referer = settings.last("referer").and_then(|referer| referer.split(";auto").next());
    // A lone number is taken for the start of a range.
    let range =
        |range: &str| format!("bytes={range}{}", if range.contains('-') { "" } else { "-" });
    let cookie = match settings.cookies[..] {
        [] => None,
        [cookie] => if_any("Cookie", cookie),
        // Versions of curl join them with and without a space.
        _ => Some(("Cookie", None)),
    };
    let has_body =
        settings.body().is_some() || settings.has_form() || settings.is_on("upload-file");
    let fields = [
        authorization(settings, userinfo),
        settings.last("range").map(|given| match has_body {
            true => ("Content-Range", None),
            false => ("Range", Some(range(given))),
        }),
        agent.map_or(Some(("User-Agent", None)), |agent| if_any("User-Agent", agent)),
        if_any("Accept", if settings.is_on("json") { "application/json" } else { "*/*" }),
        settings.is_on("compressed").then_some(("Accept-Encoding", None)),
        referer.and_then(|referer| if_any("Referer", referer)),
        cookie,
    ];
    fields.into_iter().flatten().collect()
}

fn authorization(settings: &Settings<'_>, userinfo: &str) -> Option<Added> {
    let basic = |pair: &[u8]| format!("Basic {}", STANDARD.encode(pair));
    let value = match (settings.last("oauth2-bearer"), settings.last("user")) {
        // With two ways to choose from, curl first lets the server ask for one.
        (Some(_), _) if settings.is_on("basic") => return None,
        (Some(token), _) => Some(format!("Bearer {token}")),
        // curl asks for a password that is left out.
        (None, Some(user)) => user.contains(':').then(|| basic(&value_bytes(user))),
        (None, None) => {
            let userinfo = userinfo.strip_suffix('@')?;
            let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
            Some(basic(&Vec::from_iter(percent_decode_str(&format!("{user}:{password}")))))
        }
    };
    Some(("Authorization", value))
}

fn body_fields(settings: &Settings<'_>) -> Vec<Added> {
    let content_type = match settings.body() {
        _ if settings.is_on("json") => Some(Some("application/json".into())),
        Some(_) => Some(Some("application/x-www-form-urlencoded".into())),
        // A form's boundary is random.
        None => settings.has_form().then_some(None),
    };
    let length = match settings.body() {
        Some(body) => Some((!settings.reads_file).then(|| body.chars().count().to_string())),
        None => (settings.has_form() || settings.is_on("upload-file")).then_some(None),
    };
    let fields = [("Content-Type", content_type), ("Content-Length", length)];
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

#[cfg(all(test, unix))]
mod tests;
