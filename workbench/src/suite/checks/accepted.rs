//! Requests with more than a profile demands, which a verifier should accept. Their names start
//! with `accepts-`, by which the core knows the right answer.

use super::demands::{Basis, Demands};
use super::edits::{has_param, relabel, rename_bound_members, shift};
use super::times::Limits;
use super::variant::Check::AcceptsMore;
use super::variant::{Act, Beside, Variant};
use crate::case::sketch::{Draft, Edit, Part, Sketch};

pub(crate) const MORE_COMPONENTS: &str = "accepts-more-components";

/// It is put only to a server's saved routes, whose cases seldom have such a path.
pub(crate) const ESCAPED_PATH: &str = "accepts-escaped-path";

#[rustfmt::skip]
pub(super) fn variants(start: &Sketch, draft: &Draft, demands: &Demands) -> Vec<Variant> {
    let row = |name: &str, what: &str, act| AcceptsMore.variant(name, what, act).against(Basis::open()).in_group(name);
    let more = Act::before(|it| [Edit::Cover("\"x-more\""), Edit::Header("x-more", "a")].into_iter().for_each(|edit| it.apply(edit)));
    let mut all = vec![row(MORE_COMPONENTS, "a signature that covers one more field", more)];
    if demands.is_server && draft.method.as_deref() == Some("GET") {
        let escaped = Act::before(|it| it.url.iter_mut().for_each(|url| url[Part::Path] += "%40example.com"));
        all.push(row(ESCAPED_PATH, "a signature over a path that ends in %40example.com", escaped));
    }
    if demands.label().is_none() {
        all.push(row("accepts-other-label", "a signature under another label", Act::before(use_other_label)));
    }
    if !demands.is_alone() {
        let beside = |name, place: &str, is_first| {
            let what = format!("a valid signature with someone else's {place} it");
            let variant = row(name, &what, Act::Beside { other: Beside::Foreign, is_first });
            variant.in_group("accepts-other-signature").showing_reading("several-signatures-refused")
        };
        all.push(beside("accepts-other-signature-last", "after", false));
        // Only a tag tells a verifier which of two is meant for it.
        if demands.value_of("tag").is_some() {
            all.push(beside("accepts-other-signature-first", "before", true));
        }
    }
    if has_param(draft, "created") {
        // With no limit known, only a few seconds are sure to be inside it.
        let Limits { max_age, max_lifetime, skew } = Limits::of(start, demands);
        let limit = max_age.or(max_lifetime);
        let age = limit.map_or(2, |(limit, _)| (limit / 2).min(demands.lifetime() / 2));
        let earlier = Act::before(move |it| ["created", "expires"].iter().for_each(|key| shift(it, key, -age)));
        all.push(row("accepts-earlier-time", &format!("a signature that is {age} seconds old"), earlier));
        if let Some(ahead) = skew.map(|(skew, _)| skew / 2).filter(|&ahead| ahead > 0) {
            let later = Act::before(move |it| shift(it, "created", ahead.min(20)));
            all.push(row("accepts-later-time", "a signature from a clock that is ahead, within the skew", later));
        }
    }
    all
}

fn use_other_label(sketch: &mut Sketch) {
    if let Some(draft) = &mut sketch.draft {
        let old = draft.selected_label().to_owned();
        relabel(draft, "other");
        rename_bound_members(draft, &old, "other");
    }
}
