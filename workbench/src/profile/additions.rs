//! What a peer's hello and a saved request add to a profile's rules for requests.

use serde_json::{Map, Value};

use super::policy::Policy;
use super::requirement::{Binds, Condition, Demand, Level, Requirement, Source, Wanted};
use crate::case::Wishes;
use crate::case::sketch::List;
use crate::signing::Signature;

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
        self.with(demands, Level::Must, Source::Hello, "the `requires` of its hello")
    }

    /// With the components, parameters and label of a request that a server takes. They are enough
    /// for it but may not be demanded, so their level is [`Level::May`].
    pub(crate) fn like(&self, signature: &Signature) -> Self {
        let covered = (signature.components.iter())
            .map(|component| Demand::Cover(vec![Wanted(component.strict())]));
        let params = Wishes::of(&List::of(&signature.list)).unwrap_or_default().params;
        let label = Demand::Label(signature.label.clone());
        let demands = covered.chain(params.iter().map(param)).chain([label]);
        self.with(demands, Level::May, Source::SavedRequest, "a saved request")
    }

    fn with(
        &self,
        demands: impl Iterator<Item = Demand>,
        level: Level,
        source: Source,
        cite: &str,
    ) -> Self {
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
