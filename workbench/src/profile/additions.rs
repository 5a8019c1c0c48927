//! What a peer's hello adds to a profile's rules for requests.

use serde_json::{Map, Value};

use super::policy::Policy;
use super::requirement::{Binds, Condition, Demand, Level, Requirement, Source, Wanted};

/// In seconds, of a request to a server whose profile sets no limit.
const OLDEST: i64 = 300;

impl Policy {
    /// With the four parts of a hello's `requires`, as MUSTs for that verifier.
    pub(crate) fn requiring(
        &self,
        components: &[String],
        params: &Map<String, Value>,
        headers: &[(String, String)],
        label: Option<&str>,
    ) -> Self {
        let fields = headers.iter().map(|(name, value)| Demand::Field {
            name: name.to_ascii_lowercase(),
            sample: Some(value.clone()),
        });
        let covered = components.iter().map(|name| Demand::Cover(vec![Wanted::of(name)]));
        let demands = (fields.chain(covered).chain(params.iter().map(param)))
            .chain(label.map(|label| Demand::Label(label.into())));
        let (level, source, cite) = (Level::Must, Source::Hello, "the `requires` of its hello");
        let mut policy = self.clone();
        let rules = &mut policy.request.requirements;
        for demand in demands {
            let (when, binds) = (Condition::Always, Binds::Verifier);
            let is_known = |known: &Requirement| {
                let is_as_strong = known.level <= level && known.binds != Binds::Signer;
                is_as_strong && known.when == when && known.demand == demand
            };
            if !rules.iter().any(is_known) {
                rules.push(Requirement { demand, when, level, binds, source, cite: cite.into() });
            }
        }
        policy
    }

    /// What goes without saying for a server, where the profile leaves all coverage to the signer.
    pub(crate) fn coverage_of_a_server(&self) -> Vec<Requirement> {
        let is_cover =
            |rule: &Requirement| rule.is_for_requests() && matches!(rule.demand, Demand::Cover(_));
        if self.request.requirements.iter().any(is_cover) {
            return Vec::new();
        }
        let cover = |names: &[&str], when| {
            of_a_server(Demand::Cover(names.iter().map(|it| Wanted::of(it)).collect()), when)
        };
        vec![
            cover(&["@method"], Condition::Always),
            cover(&["@path", "@target-uri", "@request-target"], Condition::Always),
            cover(&["content-digest"], Condition::Body),
        ]
    }

    /// What a server demands that fails no check. It has no caller to leave the clock to.
    pub(crate) fn as_a_server(&self) -> Self {
        let (mut policy, mut more) = (self.clone(), self.coverage_of_a_server());
        let rules = &mut policy.request.requirements;
        if !rules
            .iter()
            .any(|rule| rule.is_for_requests() && matches!(rule.demand, Demand::MaxAge(_)))
        {
            more.push(of_a_server(Demand::MaxAge(OLDEST), Condition::Always));
        }
        let cite = "what `sigdiff diff` asks of a server";
        rules.extend(more.into_iter().map(|rule| Requirement { cite: cite.into(), ..rule }));
        policy.strict()
    }
}

fn of_a_server(demand: Demand, when: Condition) -> Requirement {
    let (level, binds, source) = (Level::Should, Binds::Verifier, Source::SavedRequest);
    Requirement { demand, when, level, binds, source, cite: String::new() }
}

/// `true` stands for any value, and times and nonces are always fresh.
fn param((name, value): (&String, &Value)) -> Demand {
    let is_free = *value == true || ["created", "expires", "nonce"].contains(&name.as_str());
    let values = Vec::from_iter((!is_free).then(|| value.clone()));
    Demand::Param { name: name.clone(), values, sample: None }
}
