//! A finding, and the other parts of a run's results.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use sigdiff_core::{Profile, Rule, Standing};

use crate::case::{Answer, Case, Op};
use crate::judge::{Reply, Symptom};
use crate::support::named;
use crate::support::text::{visible, visible_json};

/// One peer's share of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PeerReport {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Cases on which it was judged.
    pub compared: u64,
    /// Cases that it skipped, or that are past the core's limits.
    pub skipped: u64,
    /// Those cases, by the reason for their skip.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skips: BTreeMap<String, u64>,
    /// What it claims to be.
    #[serde(default)]
    pub kind: PeerKind,
    /// Deaths and hangs that no input reproduced.
    #[serde(default)]
    pub(crate) unconfirmed: u64,
    /// The command-line arguments that select it.
    #[serde(default)]
    pub(crate) arguments: Vec<String>,
}

impl PeerReport {
    pub(crate) fn add_skips(&mut self, skips: &BTreeMap<String, u64>) {
        for (why, &count) in skips {
            let known = self.skips.entry(why.clone()).or_default();
            *known = known.saturating_add(count);
        }
    }
}

/// One cause of divergence in one peer. It displays as a few lines for a failing test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The peer's name.
    pub peer: String,
    /// The operation.
    #[serde(with = "named")]
    pub op: Op,
    /// The profile.
    #[serde(with = "named")]
    pub profile: Profile,
    /// The traits left in the shrunk input, joined by `+`.
    pub cause: Option<String>,
    /// Where no trait is left: the part of the input that is not plain, or `any`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// The rule at stake.
    #[serde(default, with = "named::optional")]
    pub rule: Option<Rule>,
    /// Whether a spec settles it.
    #[serde(with = "named")]
    pub standing: Standing,
    /// How the peer diverges.
    pub kind: Kind,
    /// Whether the baseline lacks it, or has it with other answers.
    pub new: bool,
    /// The diverging cases that have this cause's traits.
    pub count: u64,
    /// The shrunk input.
    pub case: Case,
    /// The second input of a collision or a split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<Case>,
    /// The core's answer.
    pub expected: Answer,
    /// The peer's answer.
    pub actual: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) partner_expected: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) partner_actual: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) between: Option<Between>,
    /// The answer in the baseline, where the behaviour has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) was: Option<Answer>,
    /// The peer now skips a case that it used to answer, and `actual` is the skip.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) skipped: bool,
    /// A recorded answer changed in a way that no rule can weigh, or a check no longer passes.
    #[serde(default, rename = "regression", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_regression: bool,
    /// The note on its baseline entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
}

/// Two peers compared with each other. The finding's `actual` is the first one's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Between {
    pub first: String,
    pub second: String,
    pub second_actual: Answer,
    /// None where the core agrees with neither.
    pub rules_side_with: Option<String>,
}

/// How a peer diverges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// It panics, throws or dies.
    Crash,
    /// It hangs.
    Timeout,
    /// It gives one result for two inputs that the core tells apart.
    Collision,
    /// It gives two results for inputs that the core equates.
    Split,
    /// It gives other bytes, and no partner was found.
    Differs,
    /// It accepts what the core rejects.
    Accepts,
    /// It rejects what the core accepts.
    Rejects,
    /// It rejects with another code than the spec's.
    WrongCode,
}

impl Kind {
    pub(crate) fn of(symptom: Symptom) -> Self {
        match symptom {
            Symptom::Differs => Self::Differs,
            Symptom::Accepts => Self::Accepts,
            Symptom::Rejects => Self::Rejects,
            Symptom::WrongCode => Self::WrongCode,
            Symptom::Crash => Self::Crash,
            Symptom::Timeout => Self::Timeout,
        }
    }

    /// A collision or a split shows in one answer only as a difference, or as an acceptance.
    pub(crate) fn fits(self, symptom: Symptom) -> bool {
        let has_partner = matches!(self, Self::Collision | Self::Split);
        self == Self::of(symptom)
            || (has_partner && matches!(symptom, Symptom::Differs | Symptom::Accepts))
    }

    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Crash | Self::Timeout)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What makes two findings the same one. A cause may show as several kinds, so the kind counts only
/// for a crash or timeout, and where there is no cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub peer: String,
    pub op: Op,
    pub cause: String,
    pub kind: Option<Kind>,
    pub profile: Profile,
}

impl Key {
    pub fn new(
        peer: &str,
        op: Op,
        profile: Profile,
        cause: Option<&str>,
        part: Option<&str>,
        kind: Kind,
    ) -> Self {
        let kind = (cause.is_none() || kind.is_failure()).then_some(kind);
        Self { peer: peer.into(), op, cause: title(cause, part), kind, profile }
    }
}

fn title(cause: Option<&str>, part: Option<&str>) -> String {
    match (cause, part) {
        (Some(cause), _) => cause.into(),
        (None, Some("any") | None) => "(any input)".into(),
        (None, Some(part)) => format!("(ordinary {part})"),
    }
}

impl Finding {
    pub(crate) fn key(&self) -> Key {
        Key::new(
            &self.peer,
            self.op,
            self.profile,
            self.cause.as_deref(),
            self.part.as_deref(),
            self.kind,
        )
    }

    /// The cause, or what stands for it where no trait is left.
    pub(crate) fn title(&self) -> String {
        title(self.cause.as_deref(), self.part.as_deref())
    }

    /// A broken required rule, a collision, a crash, a timeout, a case that is now skipped, or a
    /// check that no longer passes.
    pub fn is_grave(&self) -> bool {
        let is_lost = self.skipped || self.is_regression;
        self.standing == Standing::Required || self.kind <= Kind::Collision || is_lost
    }

    /// A new, open finding of one case, with no cause, rule or partner yet.
    pub(crate) fn new(
        peer: &str,
        case: Case,
        kind: Kind,
        expected: Answer,
        actual: Answer,
    ) -> Self {
        Self {
            peer: peer.into(),
            op: case.op(),
            profile: case.profile,
            cause: None,
            part: None,
            rule: None,
            standing: Standing::Open,
            kind,
            new: true,
            count: 0,
            case,
            partner: None,
            expected,
            actual,
            partner_expected: None,
            partner_actual: None,
            between: None,
            was: None,
            skipped: false,
            is_regression: false,
            note: None,
        }
    }

    pub(crate) fn reply(&self) -> Reply {
        let rival = self.between.as_ref().map(|between| between.second_actual.clone());
        Reply { actual: self.actual.clone(), rival }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.rule.map_or("no rule", Rule::name);
        writeln!(
            f,
            "{}: {}: {} ({rule}, {})",
            visible(&self.peer),
            visible(&self.title()),
            self.kind,
            self.standing
        )?;
        writeln!(f, "  case: {}", self.case)?;
        write!(
            f,
            "  core: {}\n  peer: {}",
            visible_json(&self.expected),
            visible_json(&self.actual)
        )
    }
}

/// A baseline entry that no longer reproduces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fixed {
    /// The peer's name.
    pub peer: String,
    /// The operation.
    #[serde(with = "named")]
    pub op: Op,
    /// The profile.
    #[serde(with = "named")]
    pub profile: Profile,
    /// As in [`Finding`].
    pub cause: Option<String>,
    /// As in [`Finding`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// How the peer used to diverge.
    pub kind: Kind,
}

impl Fixed {
    pub(crate) fn key(&self) -> Key {
        Key::new(
            &self.peer,
            self.op,
            self.profile,
            self.cause.as_deref(),
            self.part.as_deref(),
            self.kind,
        )
    }
}

/// What a peer claims to be, which decides how to read its findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PeerKind {
    /// A general parser or decoder that follows its own standard, and never claimed to follow AdCP.
    BuildingBlock,
    /// A few lines that people write by hand; no library's fault.
    Recipe,
    /// It sets out to follow the profile.
    #[default]
    #[serde(other)]
    Implementation,
}
