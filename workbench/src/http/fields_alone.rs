//! A message's fields with no start line. They are enough where the signature covers nothing of that line.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::quoted::byte_pattern;
use super::raw::Fault;
use super::{Saved, is_covered, lines_of, sequence};

#[rustfmt::skip]
const OF_THE_START_LINE: [&str; 8] = [
    "@method", "@target-uri", "@request-target", "@path", "@query", "@query-param", "@status", "(request-target)",
];

/// Where the run of field lines that has a signature starts, and where its first name does.
pub(super) fn opening(bytes: &[u8]) -> Option<(usize, usize)> {
    static FIELDS: LazyLock<Regex> = LazyLock::new(|| {
        byte_pattern(
            r"(?i)^[ \t]*()(?:[\w-]+:[ \t]*\S[^\n]*\n(?:[ \t]+\S[^\n]*\n)*[ \t]*)*(?:signature(?:-input)?:|authorization: *signature )",
        )
    });
    let found = FIELDS.captures(bytes)?;
    Some((found.get_match().start(), found.get(1)?.start()))
}

/// The message gets a start line that nothing covers.
pub(super) fn read(fields: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault<String>> {
    let with_target = |target: &str| {
        let message = [format!("GET {target} HTTP/1.1\n").as_bytes(), fields].concat();
        let mut all = sequence::read(&message, scheme)
            .map_err(|Fault(line, cause)| Fault((line - 1).max(1), cause))?;
        all.iter_mut().for_each(|saved| saved.line = (saved.line - 1).max(1));
        Ok::<_, Fault>(all)
    };
    let hostless = with_target(&format!("{scheme}://unknown.invalid/"))?;
    let headers = &hostless[0].message.headers;
    let has_host = lines_of(headers, "host").next().is_some();
    let mut unknown = OF_THE_START_LINE.into_iter().chain((!has_host).then_some("@authority"));
    match unknown.find(|name| is_covered(headers, name)) {
        Some(name) => Err(Fault(
            1,
            format!(
                "these are fields with no start line, and the signature covers `{name}`; put a line such as `POST https://shop.example/path` or `HTTP/1.1 200 OK` above them"
            ),
        )),
        None if has_host => Ok(with_target("/")?),
        None => Ok(hostless),
    }
}
