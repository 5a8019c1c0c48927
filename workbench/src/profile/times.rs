//! `created` and `expires`. Under every profile a signature that has expired, or is not yet made, is
//! refused. A profile adds its limits and its skew.

use std::time::SystemTime;

use super::evidence::{ALLOWS, Breach, Evidence, NEEDS, as_asked};
use super::requirement::{Demand, Requirement};
use crate::signing::{Check, Step};

/// How far `created` may lie ahead where a profile gives no skew. RFC 9421 gives no figure.
const USUAL_SKEW: i64 = 60;
/// Where a profile sets no limit, an age past this is worth a remark.
const USUAL_AGE: i64 = 300;
/// As seconds this is the year 5138, and as milliseconds 1973.
const MILLISECONDS_FROM: i64 = 100_000_000_000;
const TIME: (Check, Step) = (Check::Time, Step::Window);

pub(super) fn breaches<'a>(
    rules: &[&'a Requirement],
    profile: &str,
    evidence: &Evidence<'_>,
) -> Vec<Breach<'a>> {
    let mut all = Vec::new();
    let [created, expires] = ["created", "expires"].map(|name| {
        let time = evidence.signature.time(name)?;
        if time >= MILLISECONDS_FROM {
            let text =
                format!("`{name}` is {time}, which is in milliseconds or finer, not seconds.");
            let mend = "Send whole seconds, such as `Math.floor(Date.now() / 1000)`.";
            all.push(Breach::new(None, TIME, text, mend));
        }
        if time < 0 {
            let (text, mend) = (format!("`{name}` is negative."), "Send the seconds since 1970.");
            all.push(Breach::new(None, TIME, text, mend));
        }
        (0..MILLISECONDS_FROM).contains(&time).then_some(time)
    });
    if let Some((created, expires)) = created.zip(expires) {
        all.extend(of_lifetime(rules, profile, expires - created));
    }
    let by_clock = by_clock(rules, profile, [created, expires], now(evidence));
    all.extend(by_clock.into_iter().map(|it| Breach { is_in_doubt: evidence.now.is_none(), ..it }));
    all
}

/// For an old signature that neither `expires` nor a rule limits.
pub(super) fn remark_on_age(rules: &[&Requirement], evidence: &Evidence<'_>) -> Option<String> {
    let is_limited = evidence.signature.time("expires").is_some()
        || rules.iter().any(|rule| matches!(rule.demand, Demand::MaxAge(_)));
    let age = now(evidence).saturating_sub(evidence.signature.time("created")?);
    (!is_limited && age > USUAL_AGE).then(|| {
        let age = span(age);
        format!("The signature is {age} old. It has no `expires`, but a verifier may set a limit.")
    })
}

fn of_lifetime<'a>(rules: &[&'a Requirement], profile: &str, lifetime: i64) -> Vec<Breach<'a>> {
    let reversed = |rule| {
        let mend = "`expires` is a Unix time, not a duration.";
        Breach::new(rule, TIME, "`expires` is not after `created`.", mend)
    };
    let beyond = |rule, verbs, limit: i64, end: &str| {
        let asked = as_asked(profile, rule, verbs);
        let text = format!("The signature is valid for {lifetime} seconds; {asked} {limit} {end}.");
        Breach::new(
            Some(rule),
            TIME,
            text,
            format!("Set `expires` to `created` plus {limit} {end}."),
        )
    };
    let broken = rules.iter().filter_map(|&rule| match rule.demand {
        Demand::MinLifetime(least) if lifetime < least && lifetime <= 0 => {
            Some(reversed(Some(rule)))
        }
        Demand::MinLifetime(least) if lifetime < least => {
            Some(beyond(rule, NEEDS, least, "at least"))
        }
        Demand::MaxLifetime(most) if lifetime > most => Some(beyond(rule, ALLOWS, most, "at most")),
        _ => None,
    });
    let mut all = Vec::from_iter(broken);
    if lifetime < 0 && all.is_empty() {
        all.push(reversed(None));
    }
    all
}

fn by_clock<'a>(
    rules: &[&'a Requirement],
    profile: &str,
    [created, expires]: [Option<i64>; 2],
    now: i64,
) -> Vec<Breach<'a>> {
    let (skew_rule, skew) = (rules.iter())
        .find_map(|&rule| match rule.demand {
            Demand::Skew(seconds) => Some((rule, seconds)),
            _ => None,
        })
        .unzip();
    let untimely = |rule, text| {
        Breach::new(rule, TIME, text, "Check both clocks, and sign each attempt anew.")
    };
    let age = created.map(|created| now.saturating_sub(created));
    let early = age.map(|age| -age).filter(|&ahead| ahead > skew.unwrap_or(USUAL_SKEW));
    let late = expires.map(|it| now.saturating_sub(it)).filter(|&past| past > skew.unwrap_or(0));
    let outside = [
        early.map(|ahead| format!("`created` lies {} in the future.", span(ahead))),
        late.map(|past| format!("The signature expired {} ago.", span(past))),
    ];
    let too_old = rules.iter().filter_map(|&rule| {
        let Demand::MaxAge(most) = rule.demand else { return None };
        let age = span(age.filter(|&age| age > most + skew.unwrap_or(0))?);
        let asked = as_asked(profile, rule, ALLOWS);
        Some(untimely(Some(rule), format!("The signature is {age} old; {asked} {most} seconds.")))
    });
    outside.into_iter().flatten().map(|text| untimely(skew_rule, text)).chain(too_old).collect()
}

fn now(evidence: &Evidence<'_>) -> i64 {
    let clock = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
    evidence.now.unwrap_or_else(clock)
}

/// A number of seconds, in the largest unit that gives two or more.
fn span(seconds: i64) -> String {
    let units = [(86_400, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds")];
    let fitting = units.iter().find(|(unit, _)| seconds >= 2 * unit);
    fitting.map_or("1 second".into(), |(unit, name)| format!("{} {name}", seconds / unit))
}
