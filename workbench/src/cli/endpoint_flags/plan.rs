//! What a run says before it sends.

use std::collections::BTreeSet;

use sigdiff_core::Role;

use crate::campaign::Campaign;
use crate::case::Op;
use crate::report::style::grouped;
use crate::suite::Suite;
use crate::support::text::{brief, visible};

/// About what the checks of one route take.
const REQUESTS_OF_A_ROUTE: u64 = 130;

pub(super) struct Plan {
    pub url: String,
    pub methods: Vec<String>,
    /// Methods and paths, those of `--like` first.
    pub routes: Vec<(String, String)>,
    pub saved_routes: usize,
    pub most_requests: Option<u64>,
}

impl Plan {
    /// Where, which methods and how many.
    pub fn in_words(&self, campaign: &Campaign) -> String {
        let cases = cases_of(campaign);
        let checks = REQUESTS_OF_A_ROUTE * self.saved_routes.max(1) as u64;
        let about = checks.saturating_add(cases.unwrap_or(0)).saturating_add(25) / 50 * 50;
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
    pub fn in_full(&self, campaign: &Campaign) -> Vec<String> {
        let routes =
            self.routes.iter().map(|(method, path)| format!("  {method} {}", brief(path, 200)));
        let others = match self.saved_routes {
            0 => "Generated cases go to other paths below the URL too.",
            _ => {
                "A check also changes the path, and generated cases vary the last segment of a GET."
            }
        };
        let start = format!("Would send {}", self.in_words(campaign));
        [start]
            .into_iter()
            .chain(routes)
            .chain([others.into(), "Nothing was sent.".into()])
            .collect()
    }
}

/// None if their number is not known yet.
fn cases_of(campaign: &Campaign) -> Option<u64> {
    let budget = campaign.plan.budget();
    let suite = Suite::new(Op::Verify, campaign.plan.profile?, &[Role::Verifier]);
    let within = suite.within(budget, &BTreeSet::new()).len() as u64;
    (!budget.is_endless && campaign.given.is_none())
        .then(|| within.saturating_add(suite.count_beyond(budget)))
}
