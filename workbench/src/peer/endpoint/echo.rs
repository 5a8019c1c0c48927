//! The answer of `sigdiff listen`, which says how a request arrived.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::case::{Answer, Message};
use crate::http::lines_of;
use crate::http::wire::{Request, Response};

#[derive(Deserialize)]
pub(super) struct Echo {
    sigdiff: u8,
    pub valid: bool,
    received_base: Option<String>,
    problems: Vec<Problem>,
    pub request: Message,
}

#[derive(Deserialize)]
struct Problem {
    check: String,
    code: Option<String>,
}

impl Echo {
    pub fn of(response: &Response) -> Option<Self> {
        let echo: Self = serde_json::from_slice(&response.body).ok()?;
        (echo.sigdiff == 1 && response.status == if echo.valid { 200 } else { 401 }).then_some(echo)
    }

    /// The base of the request as it arrived, if a signature over that would have been accepted.
    pub fn wanted_base(&self) -> Option<String> {
        self.received_base.clone().filter(|_| self.problems.iter().all(|it| it.check == "key"))
    }

    /// A hop may add fields, so that is no fault of the verifier behind it.
    pub fn covers_a_field_added_to(&self, sent: &Request) -> bool {
        let lines = self.received_base.iter().flat_map(|base| base.lines());
        let mut names = lines.filter_map(|line| line.split('"').nth(1));
        let was_sent = |name| lines_of(&sent.headers, name).chain(lines_of(&sent.trailers, name));
        names.any(|name| !name.starts_with('@') && was_sent(name).next().is_none())
    }

    pub fn refusal(&self) -> Answer {
        let check = self.problems.first().map(|problem| &*problem.check);
        let check = check.filter(|check| check.bytes().all(|byte| byte.is_ascii_lowercase()));
        // The answer to HEAD has no echo, and its words for a wrong signature must be the same.
        let reason = match check {
            Some("key") | None => "Unauthorized".into(),
            Some("component") => "Unauthorized, as a covered component did not arrive".into(),
            Some(check) => format!("Unauthorized, as the check `{check:.12}` failed"),
        };
        let code = self.problems.iter().find_map(|problem| adcp_code(problem.code.as_deref()?));
        Answer::Reject { reason, code }
    }
}

pub(super) fn adcp_code(text: &str) -> Option<String> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(request|webhook)_(signature|target|body)_[a-z_]{1,40}\b")
            .expect("a valid pattern")
    });
    CODE.find(text).map(|code| code.as_str().into())
}
