//! Signatures whose times are well past their limits.

use super::demands::{Basis, Demands};
use super::edits::{has_param, set_time, shift};
use super::variant::Check::{Expired, Future, TooLong, TooOld};
use super::variant::{Act, Variant};
use crate::case::sketch::{Draft, Sketch};
use crate::profile::Demand;

pub(super) const LONG_PAST: &str = "long-past";
pub(super) const YEAR_AGO: &str = "created-year-ago";
const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY;

/// In seconds, where a rule binds the verifier to one.
pub(super) struct Limits {
    pub max_age: Option<(i64, Basis)>,
    pub max_lifetime: Option<(i64, Basis)>,
    pub skew: Option<(i64, Basis)>,
}

#[rustfmt::skip]
pub(super) fn variants(start: &Sketch, draft: &Draft, demands: &Demands) -> Vec<Variant> {
    let moved = |seconds| Act::before(move |it| ["created", "expires"].iter().for_each(|key| shift(it, key, seconds)));
    let made = |seconds| Act::before(move |it| set_time(it, "created", seconds));
    let Limits { max_age, max_lifetime, skew } = Limits::of(start, demands);
    let (skew, by_clock) = skew.unzip();
    let well_past = |limit: i64| 2 * (limit + skew.unwrap_or(0)) + 60;
    // No server has a caller to leave the clock to.
    let of_server = demands.is_server.then(Basis::open);
    let mut all = Vec::new();
    if has_param(draft, "expires") {
        let mut rows = vec![
            (LONG_PAST, "a signature that was made, and expired, a year ago", moved(-YEAR)),
            ("expired", "a signature that has expired, if created is recent", Act::before(|it| shift(it, "expires", -DAY))),
        ];
        let past = well_past(0);
        let lately = Act::before(move |it| { set_time(it, "created", -past - 10); set_time(it, "expires", -past) });
        rows.extend(skew.map(|_| ("expired-lately", "a signature that expired well outside the skew", lately)));
        let basis = by_clock.clone().unwrap_or(Basis::open());
        all.extend(rows.into_iter().map(|(name, what, act)| Expired.variant(name, what, act).against(basis.clone()).harmful()));
    }
    if !has_param(draft, "created") {
        return all;
    }
    let age = max_age.as_ref().map(|(_, basis)| basis.clone());
    // Where `expires` is demanded, a signature that is old has either expired or lives too long.
    let age = age.or(by_clock.clone().filter(|_| demands.needs_param("expires") && max_lifetime.is_some()));
    all.push(TooOld.variant(YEAR_AGO, "a signature that was made a year ago", made(-YEAR)).against(age.or(of_server.clone())).harmful());
    if let Some((limit, basis)) = &max_age {
        let what = format!("a signature that is {} seconds old, where {limit} are allowed", well_past(*limit));
        all.push(TooOld.variant("created-too-old", what, made(-well_past(*limit))).against(basis.clone()).harmful());
    }
    let ahead = by_clock;
    all.push(Future.variant("created-year-ahead", "a signature that is dated next year", moved(YEAR)).against(ahead.clone().or(of_server)));
    all.push(Future.variant("created-ahead", "a signature that is dated tomorrow", moved(DAY.max(well_past(0)))).against(ahead.clone()));
    if skew.is_some() {
        all.push(Future.variant("created-past-skew", "a signature that is dated well ahead of the skew", moved(well_past(0))).against(ahead));
    }
    if has_param(draft, "expires") {
        let (limit, basis) = max_lifetime.unzip();
        let lasting = |seconds| Act::before(move |it| set_time(it, "expires", seconds));
        let seconds = limit.map_or(DAY, well_past);
        all.push(TooLong.variant("window-too-long", "a signature that is valid for a day or more", lasting(DAY.max(seconds))).against(basis.clone()));
        if seconds < DAY {
            all.push(TooLong.variant("window-past-limit", format!("a signature that is valid for {seconds} seconds"), lasting(seconds)).against(basis));
        }
    }
    all
}

impl Limits {
    #[rustfmt::skip]
    pub fn of(start: &Sketch, demands: &Demands) -> Self {
        Self {
            max_age: demands.limit(start, |it| if let Demand::MaxAge(most) = it { Some(*most) } else { None }),
            max_lifetime: demands.limit(start, |it| if let Demand::MaxLifetime(most) = it { Some(*most) } else { None }),
            skew: demands.limit(start, |it| if let Demand::Skew(most) = it { Some(*most) } else { None }),
        }
    }
}
