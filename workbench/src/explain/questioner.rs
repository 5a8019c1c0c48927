//! Asking a peer more. Deaths and hangs cost a restart each, so an input that would cause another is
//! not sent.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cause::{CauseId, Pattern};
use crate::case::sketch::Sketch;
use crate::case::{Answer, Case, Op};
use crate::judge::{Asked, Observation, Reply};
use crate::peer::UnderTest;
use crate::readings::Applied;
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;
use crate::traits::{self, LocatedTraits, TraitSet};

/// One round may leave an occurrence of a trait that another was hiding.
const ROUNDS: usize = 12;
/// A hang costs about as much time as this many deaths.
const DEATHS_PER_HANG: usize = 25;
/// From here on, an input that only looks like a fatal one is held back too.
const HEAVY: usize = 6 * DEATHS_PER_HANG;
/// From here on, nothing more of the operation is sent.
const RUINOUS: usize = 24 * DEATHS_PER_HANG;

/// The way to one operation of a peer, under one profile.
pub(super) struct Questioner {
    pub tested: Arc<UnderTest>,
    pub op: Op,
    pub plain: Sketch,
    /// The traits of the plain case itself: the role, if the peer is only a verifier.
    pub ambient: TraitSet,
    pub losses: Losses,
    /// The causes that cost a restart, each with its witness if it is of this operation.
    pub fatal: Vec<(Pattern, Option<Case>)>,
    /// A case that hangs the peer, and was shrunk while it was only slow.
    pub grown: Option<Case>,
}

/// The restarts that one operation has cost.
#[derive(Default)]
pub(super) struct Losses(AtomicUsize);

impl Losses {
    pub fn note(&self, reply: &Reply) {
        let cost = |answer: &Answer| match answer {
            Answer::Timeout(_) => DEATHS_PER_HANG,
            _ => answer.is_fatal().into(),
        };
        let cost = std::iter::once(&reply.actual).chain(&reply.rival).map(cost).sum();
        self.0.fetch_add(cost, Ordering::Relaxed);
    }

    pub fn are_heavy(&self) -> bool {
        self.0.load(Ordering::Relaxed) >= HEAVY
    }

    fn are_ruinous(&self) -> bool {
        self.0.load(Ordering::Relaxed) >= RUINOUS
    }
}

/// What is sent in place of an input, if anything, and the fatal causes that the input has.
pub(crate) struct Safe<'a> {
    pub asked: Option<Cow<'a, Asked>>,
    pub(super) avoided: BTreeSet<CauseId>,
}

impl<'a> Safe<'a> {
    pub fn unchanged(asked: &'a Asked) -> Self {
        Self { asked: Some(Cow::Borrowed(asked)), avoided: BTreeSet::new() }
    }
}

impl Questioner {
    pub fn new(tested: Arc<UnderTest>, plain: &Case) -> Self {
        Self {
            tested,
            op: plain.op(),
            plain: Sketch::of(plain),
            ambient: traits::detect(plain),
            losses: Losses::default(),
            fatal: Vec::new(),
            grown: None,
        }
    }

    /// A signer's or verifier's link searches for its own answers, and starts from these.
    pub fn tell_readings(&self, readings: &[Applied]) {
        self.tested.peer.follows(self.op, self.plain.profile, readings);
    }

    pub fn has_fatal_cause(&self) -> bool {
        !self.fatal.is_empty()
    }

    fn fatal_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.fatal.iter().map(|(pattern, _)| pattern)
    }

    fn fatal_in<'a>(&'a self, traits: &'a TraitSet) -> impl Iterator<Item = &'a Pattern> {
        self.fatal_patterns()
            .filter(|pattern| !pattern.traits.is_empty() && pattern.traits.is_subset(traits))
    }

    pub fn is_safe(&self, case: &Case, traits: &TraitSet) -> bool {
        self.fatal_in(traits).next().is_none() && !self.is_held_back(case)
    }

    /// Traits may not tell what kills a peer, such as any `%`. Its witnesses' characters then do.
    fn is_held_back(&self, case: &Case) -> bool {
        if !self.losses.are_heavy() {
            return false;
        }
        let (plain, own) = (symbols(&self.plain), symbols(&Sketch::of(case)));
        let resembles = |witness: &Case| {
            let odd = &symbols(&Sketch::of(witness)) - &plain;
            !odd.is_empty() && odd.is_subset(&own)
        };
        let mut witnesses = self.fatal.iter().filter_map(|(_, witness)| witness.as_ref());
        self.losses.are_ruinous() || witnesses.any(resembles)
    }

    /// `asked`, or a variant of it that no known fatal cause will hit.
    pub fn made_safe<'a>(&self, asked: &'a Asked) -> Safe<'a> {
        let mut safe = Safe::unchanged(asked);
        if !self.has_fatal_cause() {
            return safe;
        }
        let mut case = asked.case.clone();
        for _ in 0..ROUNDS {
            let located = LocatedTraits::of(&case);
            let known: Vec<_> = self.fatal_in(located.traits()).cloned().collect();
            if known.is_empty() {
                break;
            }
            safe.avoided.extend(known.iter().map(|pattern| pattern.id));
            case =
                located.made_plain(&known.into_iter().flat_map(|pattern| pattern.traits).collect());
        }
        let mut sketch = Sketch::of(&case);
        for (part, text) in sketch.slots() {
            if self.fatal_patterns().any(|pattern| pattern.part == Some(part)) {
                *text = part.plain().into();
            }
        }
        let case = sketch.to_case();
        if !self.is_safe(&case, &traits::detect(&case)) {
            safe.asked = None;
        } else if case != asked.case {
            safe.asked = Some(Cow::Owned(Asked::new(self.tested.fitted(case))));
        }
        safe
    }

    /// None for an input that is not safe to send, and once the run must stop.
    pub fn ask_if_safe(&self, case: Case) -> Result<Option<Observation>, Error> {
        let reply = or_if_stopped(self.ask_safely(vec![case.clone()]), vec![None])?.remove(0);
        Ok(reply.map(|reply| Observation { asked: Asked::new(case), reply }))
    }

    /// None for an input that is not safe to send. The first fatal answer ends the questions.
    pub fn ask_safely(&self, cases: Vec<Case>) -> Result<Vec<Option<Reply>>, Error> {
        let is_safe = |case| !self.has_fatal_cause() || self.is_safe(case, &traits::detect(case));
        let is_sent: Vec<_> = cases.iter().map(is_safe).collect();
        let sent = cases.iter().zip(&is_sent).filter(|(_, is_sent)| **is_sent);
        let replies = self.tested.ask(&Vec::from_iter(sent.map(|(case, _)| case)))?;
        replies.iter().for_each(|reply| self.losses.note(reply));
        let mut replies = replies.into_iter();
        Ok(is_sent.into_iter().map(|is_sent| is_sent.then(|| replies.next())?).collect())
    }
}

fn symbols(sketch: &Sketch) -> BTreeSet<char> {
    let mut sketch = sketch.clone();
    let slots = sketch.slots();
    slots.iter().flat_map(|(_, text)| text.chars()).filter(|c| !c.is_ascii_alphanumeric()).collect()
}
