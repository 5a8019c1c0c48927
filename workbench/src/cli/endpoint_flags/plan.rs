//! What a run says before it sends.

use crate::report::style::grouped;
use crate::support::text::{brief, visible};

/// About what the checks of one route take.
const REQUESTS_OF_A_ROUTE: u64 = 130;

pub(in crate::cli) struct Plan {
    pub(super) url: String,
    pub(super) methods: Vec<String>,
    /// Methods and paths, those of `--like` first.
    pub(super) routes: Vec<(String, String)>,
    pub(super) saved_routes: usize,
    pub(super) most_requests: Option<u64>,
}

impl Plan {
    /// Where, which methods and how many. `cases` is None if their number is not known yet.
    pub fn in_words(&self, cases: Option<u64>) -> String {
        let checks = REQUESTS_OF_A_ROUTE * self.saved_routes.max(1) as u64;
        let about = (checks + cases.unwrap_or(0)).next_multiple_of(50);
        let count = match (self.most_requests, cases) {
            (Some(most), _) if cases.is_none() || most <= about => {
                format!("at most {}", grouped(most))
            }
            (_, Some(_)) => format!("about {}", grouped(about)),
            (_, None) => format!("{} or more", grouped(about)),
        };
        let more = match self.most_requests {
            Some(_) => "",
            None => " Explaining a finding takes more; --max-requests bounds all.",
        };
        format!("{count} requests to {}: {}.{more}", visible(&self.url), self.methods.join(", "))
    }

    /// The lines of `--dry-run`.
    pub fn in_full(&self, cases: Option<u64>) -> Vec<String> {
        let routes =
            self.routes.iter().map(|(method, path)| format!("  {method} {}", brief(path, 200)));
        let others = match self.saved_routes {
            0 => "Generated cases go to other paths below the URL too.",
            _ => {
                "A check also changes the path, and generated cases vary the last segment of a GET."
            }
        };
        let start = format!("Would send {}", self.in_words(cases));
        [start]
            .into_iter()
            .chain(routes)
            .chain([others.into(), "Nothing was sent.".into()])
            .collect()
    }
}
