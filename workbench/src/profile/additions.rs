//! What a peer's hello adds to a profile's rules for requests.

use serde_json::{Map, Value};

use super::policy::Policy;
use super::requirement::{Binds, Condition, Demand, Level, Requirement, Source, Wanted};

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
}

/// `true` stands for any value, and times and nonces are always fresh.
fn param((name, value): (&String, &Value)) -> Demand {
    let is_free = *value == true || ["created", "expires", "nonce"].contains(&name.as_str());
    let values = Vec::from_iter((!is_free).then(|| value.clone()));
    Demand::Param { name: name.clone(), values, sample: None }
}
