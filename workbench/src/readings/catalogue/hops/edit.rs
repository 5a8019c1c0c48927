//! The edits that the changes on the way are made of.

use percent_encoding::{percent_decode_str, percent_encode_byte};

use crate::case::escapes::decode_where;
use crate::case::sketch::{Line, Part, Place, Sketch, UrlParts};
use crate::readings::covered::Covered;

pub(super) fn in_url(case: &mut Sketch, change: impl FnOnce(&mut UrlParts)) {
    if let Some(url) = &mut case.url {
        change(url);
    }
}

pub(super) fn in_part(case: &mut Sketch, part: Part, change: impl FnOnce(&str) -> String) {
    in_url(case, |url| url[part] = change(&url[part]));
}

pub(super) fn set_authority(case: &mut Sketch, authority: &str) {
    let given = UrlParts::split(&format!("s://{authority}"));
    [Part::Host, Part::Port]
        .into_iter()
        .for_each(|part| in_part(case, part, |_| given[part].clone()));
}

pub(super) fn decode(case: &mut Sketch, part: Part, symbols: &str) {
    in_part(case, part, |text| decode_where(text, |byte| symbols.as_bytes().contains(&byte)));
}

pub(super) fn escape(symbol: char) -> String {
    format!("%{:02X}", u32::from(symbol))
}

/// Rewrites the occurrences of `symbols` that have a `1` in `mask`. Its last digit holds for the rest.
pub(super) fn some(text: &str, symbols: &str, mask: &str, rewrite: fn(char) -> String) -> String {
    let mut digits = mask.chars().chain(mask.chars().last().into_iter().cycle());
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if symbols.contains(c) && digits.next() == Some('1') {
            out += &rewrite(c);
        } else {
            out.push(c);
        }
    }
    out
}

pub(super) fn content_type(case: &mut Sketch, parameters: &str) {
    let lines = case.draft.iter_mut().flat_map(|draft| &mut draft.lines);
    for line in lines.filter(|line| line.is_header("content-type")) {
        let kept = match parameters {
            "" => line.value.rsplit_once(';'),
            _ => line.value.split_once(';'),
        };
        line.value =
            format!("{}{parameters}", kept.map_or(&*line.value, |(kept, _)| kept.trim_end()));
    }
}

/// Gives a header one line in place of those it has. `how` is its name, a colon and any more.
pub(super) fn in_field(case: &mut Sketch, how: &str, value: fn(&[String], &str) -> String) {
    let Some(((name, more), draft)) = how.split_once(':').zip(case.draft.as_mut()) else { return };
    let taken = draft.lines.extract_if(.., |line| line.is_header(name));
    let lines: Vec<_> = taken.map(|line| line.value).collect();
    draft.lines.push(Line { place: Place::HEADER, name: name.into(), value: value(&lines, more) });
}

/// Only `bs` tells a field's lines from one line that joins them.
pub(super) fn join_binary_fields(case: &mut Sketch, _: &str) {
    let Some(draft) = &case.draft else { return };
    let binary = draft.list.components.iter().filter(|component| component.has("bs"));
    let is_repeated =
        |name: &&str| draft.lines.iter().filter(|line| line.is_header(name)).count() > 1;
    let names = Vec::from_iter(binary.map(|it| it.name()).filter(is_repeated).map(String::from));
    for name in names {
        in_field(case, &format!("{name}:"), |lines, _| {
            Vec::from_iter(lines.iter().map(|line| line.trim_ascii())).join(", ")
        });
    }
}

pub(in crate::readings) fn without_prefix(path: &str, prefix: &str) -> String {
    match path.strip_prefix(prefix) {
        Some("") => "/",
        Some(rest) if rest.starts_with('/') => rest,
        _ => path,
    }
    .into()
}

pub(super) fn written_again(path: &str, escaped: &str) -> String {
    let mut written = String::with_capacity(path.len());
    for byte in percent_decode_str(path) {
        if byte.is_ascii_graphic() && !escaped.as_bytes().contains(&byte) {
            written.push(byte.into());
        } else {
            written += percent_encode_byte(byte);
        }
    }
    written
}

pub(super) fn drop_fields(case: &mut Sketch, is_dropped: fn(&str) -> bool) {
    case.draft.iter_mut().for_each(|draft| draft.lines.retain(|line| !is_dropped(&line.name)));
}

pub(super) fn swap_scheme(case: &mut Sketch, _: &str) {
    in_part(case, Part::Scheme, |scheme| {
        if scheme.eq_ignore_ascii_case("http") { "https" } else { "http" }.into()
    });
}

pub(super) fn set_target(case: &mut Sketch, target: &str) {
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    in_part(case, Part::Path, |_| path.into());
    in_part(case, Part::Query, |own| if query.is_empty() { own } else { query }.into());
}

pub(super) fn set_root(case: &mut Sketch, root: &str) {
    let root = UrlParts::split(root);
    in_url(case, |url| {
        url[Part::Path].insert_str(0, &root[Part::Path]);
        [Part::Scheme, Part::Host, Part::Port]
            .into_iter()
            .for_each(|part| url[part].clone_from(&root[part]));
    });
}

/// Keeps the parameters of the query at these positions, such as `2,0`, in that order.
pub(super) fn pick_parameters(case: &mut Sketch, positions: &str) {
    in_part(case, Part::Query, |query| {
        let all = Vec::from_iter(query.get(1..).unwrap_or_default().split('&'));
        let picked =
            positions.split(',').filter_map(|at| all.get(at.parse::<usize>().ok()?).copied());
        let picked = Vec::from_iter(picked).join("&");
        if picked.is_empty() { picked } else { format!("?{picked}") }
    });
}

/// Gives a field's line in the base another value. `how` is its name, a colon and the value.
pub(in crate::readings) fn set_value(line: &Covered<'_>, how: &str) -> Option<String> {
    let (name, value) = how.split_once(':')?;
    (line.name() == name && !line.has("bs")).then(|| value.into())
}

pub(super) fn rejoined(lines: &[String], separator: &str) -> String {
    let members =
        lines.iter().flat_map(|line| line.split(if line.contains(',') { ',' } else { ';' }));
    Vec::from_iter(members.map(str::trim)).join(separator)
}

pub(super) fn without_last_member(lines: &[String], _: &str) -> String {
    let value = lines.join(", ");
    value.rsplit_once(',').map_or(&*value, |(before, _)| before).into()
}
