//! The checks that a verifier must pass. Each is put as several variants, and each variant is a
//! request that the verifier accepts, with one change.

mod accepted;
mod changed;
mod demanded;
mod demands;
pub(crate) mod edits;
mod forged;
mod times;
mod variant;

pub(crate) use accepted::{ESCAPED_PATH, MORE_COMPONENTS};
pub(crate) use demands::{DIGEST, Demands, TYPE, cover};
pub(crate) use forged::{BY_OTHER_KEY, FLIPPED};
pub(crate) use variant::{Act, Beside, Check, CheckText, Replay, Variant};

use crate::case::sketch::Sketch;

/// Every variant that can be made of `start`.
pub(crate) fn variants(start: &Sketch, demands: &Demands) -> Vec<Variant> {
    let Some(draft) = &start.draft else { return Vec::new() };
    let mut all = forged::variants(draft);
    all.extend(changed::variants(start, draft, demands));
    if draft.status.is_none() {
        all.extend(demanded::variants(start, draft, demands));
        all.extend(times::variants(start, draft, demands));
        all.extend(accepted::variants(start, draft, demands));
    }
    all
}

/// The variant that a stored case names as its `change`.
pub(crate) fn variant_named(name: &str, start: &Sketch, demands: &Demands) -> Option<Variant> {
    let mut all = variants(start, demands);
    let position = |name: &str| all.iter().position(|variant| variant.name == name);
    // Files hold `long-past` for a signature without `expires`, too.
    let older = || position(times::YEAR_AGO).filter(|_| name == times::LONG_PAST);
    position(name).or_else(older).map(|position| all.swap_remove(position))
}
