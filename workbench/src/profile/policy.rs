//! A profile, with all that it inherits.

use serde::Serialize;
use sigdiff_core::Profile;

use super::requirement::{Binds, Condition, Demand, Level, Requirement};
use crate::signing::{Algorithm, Hash, Problem, Step};
use crate::support::named;

/// What a profile demands of signatures, and the core's rules that give their bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub(crate) name: String,
    pub(crate) title: String,
    /// What `--profile` takes to find it again: its name, or the path of its file.
    pub(crate) found_as: String,
    /// Those of its requests and responses.
    pub(crate) bytes: Profile,
    /// The profiles that it extends and whose bytes it keeps, the nearest first.
    pub(crate) extends: Vec<String>,
    pub(crate) request: Rules,
    pub(crate) response: Rules,
    pub(crate) webhook: Option<Rules>,
}

/// A profile's rules for one kind of message.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Rules {
    /// The profile's name. Webhooks keep that of the last profile with rules for them.
    #[serde(skip)]
    pub profile: String,
    #[serde(with = "named")]
    pub bytes: Profile,
    pub requirements: Vec<Requirement>,
    /// In the order in which a verifier checks.
    pub refusals: Vec<Refusal>,
    /// The status of a refusal that has none of its own.
    pub status: Option<u16>,
    /// A refusal's `WWW-Authenticate`, with `{code}` for its code.
    pub challenge: Option<String>,
    /// Tags that show a message to be of this kind. A final `*` stands for any rest.
    #[serde(skip)]
    pub known_by_tags: Vec<String>,
    #[serde(skip)]
    pub known_by_fields: Vec<String>,
}

/// How a verifier answers a message that fails at one step.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Refusal {
    #[serde(with = "named")]
    pub step: Step,
    pub code: Option<String>,
    pub status: Option<u16>,
}

impl Policy {
    /// Its own name, then those that it extends: what a peer may offer to be asked under it.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.extends).map(String::as_str)
    }

    /// With a MUST for each SHOULD that binds a verifier: what one that fails no check demands.
    pub(crate) fn strict(&self) -> Self {
        let mut policy = self.clone();
        let kinds =
            [&mut policy.request, &mut policy.response].into_iter().chain(&mut policy.webhook);
        for rule in kinds.flat_map(|rules| &mut rules.requirements) {
            if rule.level == Level::Should && rule.binds != Binds::Signer {
                rule.level = Level::Must;
            }
        }
        policy
    }

    /// Sixteen hex digits that change with a rule, a sample or a code, and not with a name, a
    /// comment, a citation or the order of a file's keys.
    pub(crate) fn digest(&self) -> String {
        let rules = (&self.request, &self.response, &self.webhook);
        let json = serde_json::to_vec(&rules).expect("every key is a string");
        hex::encode(&Hash::Sha256.of(&json)[..8])
    }
}

impl Rules {
    /// No rule at all, under this name, over RFC 9421's bytes.
    pub fn none(profile: &str) -> Self {
        Self { profile: profile.into(), bytes: Profile::Rfc9421, ..Self::default() }
    }

    /// The algorithms that no MUST or SHOULD excludes. Those that every verifier supports come first.
    pub fn algorithms(&self) -> Vec<Algorithm> {
        let mut allowed = Algorithm::ALL.to_vec();
        for rule in self.unconditional() {
            if let Demand::Algorithms(these) = &rule.demand {
                allowed = these.iter().copied().filter(|it| allowed.contains(it)).collect();
            }
        }
        for rule in self.unconditional() {
            if let Demand::Supports(these) = &rule.demand {
                allowed.sort_by_key(|algorithm| !these.contains(algorithm));
            }
        }
        allowed
    }

    /// The tags that it allows, if it demands one.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        let values = self.unconditional().flat_map(|rule| match &rule.demand {
            Demand::Param { name, values, .. } if name == "tag" => &values[..],
            _ => &[],
        });
        values.filter_map(|value| value.as_str())
    }

    /// The label that it demands or recommends.
    pub fn label(&self) -> Option<&str> {
        self.unconditional().find_map(|rule| match &rule.demand {
            Demand::Label(label) => Some(label.as_str()),
            _ => None,
        })
    }

    pub fn code(&self, step: Step) -> Option<&str> {
        self.refusal(step)?.code.as_deref()
    }

    pub fn status_at(&self, step: Step) -> Option<u16> {
        self.refusal(step).and_then(|refusal| refusal.status).or(self.status)
    }

    /// The value of `WWW-Authenticate` in a refusal at this step.
    pub fn challenge_at(&self, step: Step) -> Option<String> {
        let challenge = self.challenge.as_deref()?;
        match challenge.contains("{code}") {
            true => Some(challenge.replace("{code}", self.code(step)?)),
            false => Some(challenge.into()),
        }
    }

    /// Puts problems in the order of the profile's checks, and gives each its code and status.
    pub fn arrange(&self, problems: &mut [Problem]) {
        let place = |step| self.refusals.iter().take_while(|it| it.step != step).count();
        problems.sort_by_key(|problem| (place(problem.step), problem.step));
        for problem in problems {
            problem.code = self.code(problem.step).map(String::from);
            problem.refusal = (self.status_at(problem.step), self.challenge_at(problem.step));
        }
    }

    fn refusal(&self, step: Step) -> Option<&Refusal> {
        self.refusals.iter().find(|refusal| refusal.step == step)
    }

    fn unconditional(&self) -> impl Iterator<Item = &Requirement> {
        (self.requirements.iter())
            .filter(|rule| rule.when == Condition::Always && rule.level != Level::May)
    }
}
