//! Requests that the key did sign, and that a profile may still have a verifier refuse.

use super::demands::{Basis, Demands, cover};
use super::edits::{alter_param, has_param, remove_param, uncover};
use super::variant::Check::{
    CoversNothing, Replayed, SeveralSignatures, TooLittleCovered, WrongParameters,
};
use super::variant::{Act, Beside, Replay, Variant};
use crate::case::sketch::{Draft, Edit, Sketch, key_of};
use crate::profile::{Demand, Level, Requirement, Source, Wanted};

const OF_TARGET: [&str; 8] = [
    "@target-uri",
    "@authority",
    "@scheme",
    "@path",
    "@query",
    "@query-param",
    "@request-target",
    "host",
];

/// A request that the verifier accepts, and the rules that it is held to.
#[derive(Clone, Copy)]
struct Start<'a> {
    sketch: &'a Sketch,
    draft: &'a Draft,
    demands: &'a Demands,
}

pub(super) fn variants(sketch: &Sketch, draft: &Draft, demands: &Demands) -> Vec<Variant> {
    let start = Start { sketch, draft, demands };
    let mut all = Vec::from(start.covering_nothing());
    // Of two rules that give one name, the first is put. A rule that binds nobody comes last.
    let mut rules = Vec::from_iter(demands.in_force(sketch));
    rules.sort_by_key(|rule| rule.level == Level::May);
    all.extend(rules.into_iter().filter_map(|rule| start.breaking(rule)));
    all.extend(start.missing_parameters());
    all.extend(start.replays());
    all.extend(start.beside_a_weaker_one());
    all
}

impl Start<'_> {
    fn covering_nothing(self) -> [Variant; 2] {
        let no_target = Act::before(|sketch| {
            uncover(sketch, |it| OF_TARGET.contains(&it.name()));
            sketch.apply(Edit::Cover("\"@method\""));
        });
        let empty = Act::before(|sketch| uncover(sketch, |_| true));
        [
            CoversNothing
                .variant("nothing-covered", "a signature that covers nothing: ()", empty)
                .against(self.basis_to_cover(|_| true)),
            CoversNothing
                .variant(
                    "no-target-covered",
                    "a signature that covers nothing of the URL",
                    no_target,
                )
                .against(self.basis_to_cover(|name| OF_TARGET.contains(&name))),
        ]
    }

    /// The request with just this rule broken.
    fn breaking(self, rule: &Requirement) -> Option<Variant> {
        let basis = self.demands.basis(self.sketch, |demand| *demand == rule.demand);
        let variant = match &rule.demand {
            Demand::Cover(any) => covering_too_little(any, rule),
            Demand::NeverCover(wanted) => {
                let component = wanted.under(self.draft.selected_label());
                let name = format!("{}-covered", wanted.name().trim_start_matches('@'));
                let act = Act::before(move |sketch| {
                    sketch.draft.iter_mut().for_each(|draft| cover(draft, component.clone()));
                });
                let what = format!("a signature that covers {wanted}, which its profile forbids");
                WrongParameters.variant(name, what, act)
            }
            // A library is handed its key, whatever the signature calls it.
            Demand::Param { name, .. } if name == "keyid" && !self.demands.is_server => {
                return None;
            }
            Demand::Param { name, values, .. }
                if !values.is_empty() && has_param(self.draft, name) =>
            {
                let (key, what) = (name.clone(), format!("a signature with the wrong {name}"));
                let act = Act::before(move |sketch| alter_param(sketch, &key));
                // A server that takes another's tag takes signatures that were not meant for it.
                let of_server = (self.demands.is_server && name == "tag").then(Basis::open);
                let variant = WrongParameters.variant(format!("{name}-wrong"), what, act);
                return Some(variant.against(basis.or(of_server)));
            }
            Demand::NoParam(key) => {
                let what = format!("a signature with {key}, which its profile forbids");
                WrongParameters.variant(
                    format!("{key}-forbidden"),
                    what,
                    Act::WithParam(key.clone()),
                )
            }
            _ => return None,
        };
        Some(variant.against(basis))
    }

    /// Also those that nothing demands: a verifier may refuse that, but not crash.
    fn missing_parameters(self) -> impl Iterator<Item = Variant> {
        self.draft.list.params.iter().map(move |param| {
            let key = key_of(param).to_owned();
            let is_needed = |it: &Demand| matches!(it, Demand::Param { name, .. } if *name == key);
            // A `keyid` in a hello says what the key is called, and not that it must be named.
            let names_the_key = key == "keyid"
                && self.demands.in_force(self.sketch).all(|it| {
                    !is_needed(&it.demand)
                        || (it.source != Source::Profile
                            && self.demands.value_of("keyid").is_some())
                });
            let basis = self.demands.basis(self.sketch, is_needed).filter(|_| !names_the_key);
            let is_incidental = names_the_key
                || !self.demands.in_force(self.sketch).any(|it| is_needed(&it.demand));
            let (name, what) = (format!("{key}-missing"), format!("a signature with no {key}"));
            let act = Act::before(move |sketch| remove_param(sketch, &key));
            Variant { is_incidental, ..WrongParameters.variant(name, what, act).against(basis) }
        })
    }

    fn replays(self) -> [Variant; 4] {
        let has_nonce = has_param(self.draft, "nonce");
        let of_server = (self.demands.is_server && has_nonce).then(Basis::open);
        let basis = self.demands.basis(self.sketch, |it| *it == Demand::NoReplay).or(of_server);
        // Without a nonce two honest requests of one second are alike, so that is a question apart.
        let (end, tail) = if has_nonce { ("", "") } else { ("-without-nonce", ", with no nonce") };
        let rows = [
            ("replayed", "the same request twice", Replay::Same),
            (
                "replayed-respelled",
                "a replay whose signature is spelled otherwise",
                Replay::Respelled,
            ),
            ("replayed-relabelled", "a replay under another label", Replay::Relabelled),
            ("replayed-other-s", "a replay with ECDSA's other s", Replay::OtherS),
        ];
        rows.map(|(name, what, replay)| {
            let variant = Replayed.variant(
                format!("{name}{end}"),
                format!("{what}{tail}"),
                Act::Replay(replay),
            );
            let variant = variant.against(basis.clone()).harmful();
            if matches!(replay, Replay::OtherS) { variant.per_algorithm() } else { variant }
        })
    }

    fn beside_a_weaker_one(self) -> [Variant; 2] {
        let (other, basis) = match self.basis_to_cover(|name| name != "@method") {
            None if let Some(basis) = self.basis_to_cover(|_| true) => {
                (Beside::Weaker(""), Some(basis))
            }
            basis => (Beside::Weaker("\"@method\""), basis),
        };
        let rows =
            [("weaker-signature-first", "after", true), ("weaker-signature-last", "before", false)];
        rows.map(|(name, place, is_first)| {
            let what = format!("a broken signature {place} a valid one that covers less");
            let act = Act::Beside { other, is_first };
            SeveralSignatures.variant(name, what, act).against(basis.clone()).harmful()
        })
    }

    /// Of the rules that only components with such names can meet.
    fn basis_to_cover(self, is_meant: fn(&str) -> bool) -> Option<Basis> {
        self.demands.basis(self.sketch, |demand| {
            matches!(demand, Demand::Cover(any) if any.iter().all(|it| is_meant(it.name())))
        })
    }
}

fn covering_too_little(any: &[Wanted], rule: &Requirement) -> Variant {
    let names = Vec::from_iter(any.iter().map(|wanted| wanted.name().to_owned()));
    let stems = Vec::from_iter(
        names.iter().map(|name| name.replace("@target-uri", "target").replace('@', "")),
    );
    let when = rule.when.to_string().replace('`', "");
    let what = format!("a signature that does not cover {}{when}", names.join(" or "));
    let act = Act::before(move |sketch| {
        uncover(sketch, |it| names.iter().any(|name| name == it.name()));
        // An empty list is another check's question.
        if sketch.draft.iter().all(|draft| draft.list.components.is_empty()) {
            let is_method = names.iter().any(|name| name == "@method");
            sketch.apply(Edit::Cover(if is_method { "\"@authority\"" } else { "\"@method\"" }));
        }
    });
    TooLittleCovered.variant(format!("{}-uncovered", stems.join("-and-")), what, act)
}
