//! The stack traces that an adapter sends with its crashes. They help its author, and vary too much
//! for a report.

use std::collections::HashSet;
use std::io::Write as _;

use serde::Deserialize;

use crate::support::secrets::masked_output;
use crate::support::text::brief;

const MOST_TRACES: usize = 3;
const MOST_LINES: usize = 30;

/// The places that a trace has been shown for.
#[derive(Default)]
pub(super) struct Traces(HashSet<String>);

impl Traces {
    /// Prints the trace in an answer's line to standard error, unless the same frames have been.
    pub fn show(&mut self, line: &[u8], peer: &str, command: &str) {
        #[derive(Deserialize)]
        struct Line {
            trace: String,
        }
        let Ok(Line { trace }) = serde_json::from_slice(line) else { return };
        // The error's own words are not indented, and may quote the input.
        let frames = trace.lines().filter(|line| line.starts_with([' ', '\t'])).collect();
        if self.0.len() < MOST_TRACES && self.0.insert(frames) {
            let trace = masked_output(command, &trace);
            let lines =
                trace.lines().take(MOST_LINES).map(|line| format!("  {}\n", brief(line, 200)));
            let text = format!("{} crashed here:\n{}", brief(peer, 70), String::from_iter(lines));
            _ = std::io::stderr().write_all(text.as_bytes());
        }
    }
}
