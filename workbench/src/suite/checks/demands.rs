//! All that one peer's signatures must have: its profile's rules, its hello's `requires`, and what
//! goes without saying for a server.

use std::sync::Arc;

use serde_json::Value;
use sigdiff_core::{Role, Standing};

use crate::case::sketch::{Component, Draft, Part, Place, Sketch, key_of};
use crate::profile::{Binds, Condition, Demand, Level, Policy, Requirement, Source};

pub(crate) const DIGEST: &str = "content-digest";
pub(crate) const TYPE: &str = "content-type";
/// In seconds, where a profile allows as much.
const LIFETIME: i64 = 240;

#[derive(Clone)]
pub(crate) struct Demands {
    /// The profile alone.
    pub policy: Arc<Policy>,
    /// Those that requests are made to meet. Advice for signers alone is not among them.
    pub rules: Vec<Requirement>,
    /// Whether the verifier's word is the last, with no caller to leave anything to.
    pub is_server: bool,
}

/// What a wrong answer goes against.
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    pub standing: Standing,
    /// The spec and its section. It may be empty.
    pub cite: String,
}

impl Demands {
    /// `with_hello` is `policy` with the peer's `requires`. For a server those come from a saved
    /// request, which shows what is enough and not what is demanded.
    pub fn new(policy: Arc<Policy>, with_hello: Policy, is_server: bool) -> Self {
        let mut rules = with_hello.request.requirements;
        rules.retain(Requirement::is_for_requests);
        // The hello's go first: its order may be the only one that the peer takes.
        rules.sort_by_key(|rule| rule.source == Source::Profile);
        for rule in rules.iter_mut().filter(|rule| is_server && rule.source != Source::Profile) {
            rule.level = Level::May;
        }
        if is_server {
            rules.extend(policy.coverage_of_a_server());
        }
        Self { policy, rules, is_server }
    }

    /// Adds what a peer turned out to need. It is free to stop needing it.
    pub fn add_need(&mut self, demand: Demand) {
        let (when, level, binds) = (Condition::Always, Level::May, Binds::Verifier);
        let (source, cite) = (Source::SavedRequest, String::new());
        self.rules.push(Requirement { demand, when, level, binds, source, cite });
    }

    /// Whether the profile leaves all coverage to the signer.
    pub fn is_bare(&self) -> bool {
        let is_of_profile = |rule: &&Requirement| rule.source == Source::Profile;
        !self.rules.iter().filter(is_of_profile).any(|rule| matches!(rule.demand, Demand::Cover(_)))
    }

    /// The rules whose condition a request meets.
    pub fn in_force<'a>(&'a self, sketch: &Sketch) -> impl Iterator<Item = &'a Requirement> {
        self.rules.iter().filter(|rule| self.meets(sketch, &rule.when))
    }

    /// Whether a case has a body once it is made real. A stored case holds none.
    pub fn has_body(&self, sketch: &Sketch) -> bool {
        let Some(draft) = &sketch.draft else { return false };
        let has = |name| draft.lines.iter().any(|line| line.is_header(name));
        // A signer may cover the type only of a body that is there, and a server may parse it.
        let is_typed = (sketch.role == Role::Signer || self.is_server) && has(TYPE);
        let may_have_one =
            draft.status.is_some() || !matches!(draft.method.as_deref(), Some("GET" | "HEAD"));
        may_have_one && (has(DIGEST) || is_typed)
    }

    /// The one value that a parameter must have, or the first of several.
    pub fn value_of(&self, key: &str) -> Option<&Value> {
        self.always().find_map(|demand| match demand {
            Demand::Param { name, values, .. } if name == key => values.first(),
            _ => None,
        })
    }

    pub fn needs_param(&self, key: &str) -> bool {
        self.always().any(|it| matches!(it, Demand::Param { name, .. } if name == key))
    }

    pub fn forbids_param(&self, key: &str) -> bool {
        self.always().any(|it| matches!(it, Demand::NoParam(name) if name == key))
    }

    /// Whether every signature must cover this very component.
    pub fn needs_component(&self, name: &str) -> bool {
        self.always()
            .any(|it| matches!(it, Demand::Cover(any) if any.iter().all(|it| it.name() == name)))
    }

    pub fn label(&self) -> Option<&str> {
        self.always().find_map(|demand| match demand {
            Demand::Label(label) => Some(label.as_str()),
            _ => None,
        })
    }

    /// Whether a message may have only one signature.
    pub fn is_alone(&self) -> bool {
        self.always().any(|demand| *demand == Demand::MaxSignatures(1))
    }

    /// The seconds from `created` to `expires` in a request that we make.
    pub fn lifetime(&self) -> i64 {
        self.rules.iter().fold(LIFETIME, |seconds, rule| match rule.demand {
            Demand::MaxLifetime(most) => seconds.min(most),
            Demand::MinLifetime(least) => seconds.max(least),
            _ => seconds,
        })
    }

    /// The seconds for which a request that we make stays good.
    pub fn fresh_for(&self) -> i64 {
        self.rules.iter().fold(self.lifetime(), |seconds, rule| match rule.demand {
            Demand::MaxAge(most) => seconds.min(most),
            _ => seconds,
        })
    }

    /// The demands without a condition.
    pub fn always(&self) -> impl Iterator<Item = &Demand> {
        self.rules.iter().filter(|rule| rule.when == Condition::Always).map(|rule| &rule.demand)
    }

    /// The firmest rule in force that `limit` reads a number from.
    pub(super) fn limit(
        &self,
        sketch: &Sketch,
        limit: fn(&Demand) -> Option<i64>,
    ) -> Option<(i64, Basis)> {
        let found =
            self.in_force(sketch).filter_map(|it| Some((limit(&it.demand)?, Basis::of(it)?)));
        found.min_by_key(|(_, basis)| basis.standing)
    }

    /// The firmest of the rules in force that `is_meant`.
    pub(super) fn basis(
        &self,
        sketch: &Sketch,
        is_meant: impl Fn(&Demand) -> bool,
    ) -> Option<Basis> {
        let meant = self.in_force(sketch).filter(|rule| is_meant(&rule.demand));
        meant.filter_map(Basis::of).min_by_key(|basis| basis.standing)
    }

    fn meets(&self, sketch: &Sketch, condition: &Condition) -> bool {
        let Some(draft) = &sketch.draft else { return false };
        let has_param = |key: &str| draft.list.params.iter().any(|param| key_of(param) == key);
        match condition {
            Condition::Always => true,
            Condition::Body => self.has_body(sketch),
            Condition::Query => sketch.url.iter().any(|url| url[Part::Query].len() > 1),
            Condition::Field(name) => draft.lines.iter().any(|line| line.is_header(name)),
            Condition::Method(methods) => methods
                .iter()
                .any(|it| draft.method.iter().any(|ours| ours.eq_ignore_ascii_case(it))),
            Condition::Tag(tag) => self.value_of("tag").is_some_and(|ours| ours == tag),
            Condition::Param(key) => has_param(key),
            Condition::NoParam(key) => !has_param(key),
            Condition::SeveralSignatures => draft.labels("signature-input").len() > 1,
            Condition::RequestParam(_) => false,
        }
    }
}

impl Basis {
    pub fn must(cite: &str) -> Self {
        Self { standing: Standing::Required, cite: cite.into() }
    }

    pub fn open() -> Self {
        Self { standing: Standing::Open, cite: String::new() }
    }

    /// None for a rule that leaves a verifier free.
    fn of(rule: &Requirement) -> Option<Self> {
        let is_required = rule.is_required_of(Role::Verifier);
        let standing = if is_required { Standing::Required } else { Standing::Open };
        (rule.level != Level::May && rule.binds != Binds::Signer)
            .then(|| Self { standing, cite: rule.cite.clone() })
    }
}

/// Covers a component of the message, and adds its field if that is absent.
pub(crate) fn cover(draft: &mut Draft, mut component: Component) {
    let name = component.name().to_owned();
    if draft.status.is_some() && !component.is_field() && name != "@status" && !component.has("req")
    {
        component.params.push("req".into());
    }
    if component.has("key") {
        // The plain value is no dictionary with that member.
        draft.lines.retain(|line| !line.is_header(&name) || line.value != Part::Value.plain());
    }
    if component.is_field() && !draft.lines.iter().any(|line| line.is_header(&name)) {
        let value = match (&*name, component.value("key")) {
            (TYPE, _) => Part::ContentType.plain().into(),
            (DIGEST, _) => Part::Digest.plain().into(),
            (_, Some(member)) => format!("{member}=1"),
            _ => Part::Value.plain().to_owned(),
        };
        draft.add_line(Place::HEADER, &name, &value);
        let added = draft.lines.last_mut().filter(|line| line.names_authority());
        added.into_iter().for_each(|line| line.mirror_url());
    }
    let is_same =
        |other: &Component| (&other.item, &other.params) == (&component.item, &component.params);
    if !draft.list.components.iter().any(is_same) {
        draft.list.components.push(component);
    }
}
