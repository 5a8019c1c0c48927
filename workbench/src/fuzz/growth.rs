//! How the time of an answer grows with the count of a repeated piece.

use std::fmt;
use std::time::Duration;

use crate::support::error::Error;

/// Each count is a quarter above the last, unless that would take this many times as long.
const STEP: f64 = 4.0;
/// The power of the count above which time is taken to grow faster than size.
const SUPERLINEAR: f64 = 1.4;

/// Counts in rising order, each with its time less that of a single piece.
#[derive(Debug)]
pub(super) struct Growth(Vec<(usize, Duration)>);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A shorter time is mostly noise.
    pub noticeable: Duration,
    /// A time that is long enough to extrapolate from.
    pub enough: Duration,
    pub most_count: usize,
}

impl Growth {
    /// None unless the time grows faster than the count, and gets long enough within the limits.
    pub fn measure(
        limits: Limits,
        mut time_of: impl FnMut(usize) -> Result<Duration, Error>,
    ) -> Result<Option<Self>, Error> {
        let (overhead, mut growth, mut count) = (time_of(1)?, Self(Vec::new()), 2);
        while count <= limits.most_count && overhead < limits.enough {
            // Noise may leave nothing of a time, and no power follows from that.
            let time = time_of(count)?.saturating_sub(overhead).max(limits.noticeable / 100);
            growth.0.push((count, time));
            let power = growth.power().filter(|_| time >= limits.noticeable);
            if time >= limits.enough {
                return Ok(power.is_some_and(|it| it >= SUPERLINEAR).then_some(growth));
            }
            if time >= 4 * limits.noticeable && power.is_some_and(|it| it < SUPERLINEAR) {
                break;
            }
            let factor = power.map_or(1.25, |power| STEP.powf(power.recip()).min(1.25));
            count = ((count as f64 * factor) as usize).max(count + 1);
        }
        Ok(None)
    }

    /// The first count that took at least `time`, or else the last.
    pub fn first_with(&self, time: Duration) -> (usize, Duration) {
        self.0.iter().copied().find(|point| point.1 >= time).unwrap_or(self.last())
    }

    /// The count that would take `time` by a power law. Exponential growth gets there sooner.
    pub fn count_for(&self, time: Duration) -> usize {
        let ((count, last), power) = (self.last(), self.power().unwrap_or(1.0));
        (count as f64 * time.div_duration_f64(last).powf(power.recip())).ceil() as usize
    }

    fn last(&self) -> (usize, Duration) {
        self.0[self.0.len() - 1]
    }

    /// Between the last point and the nearest that is far enough from it to outweigh noise.
    fn power(&self) -> Option<f64> {
        let (count, time) = self.last();
        let (fewer, sooner) = self.0.iter().rfind(|(_, sooner)| sooner.mul_f64(STEP) <= time)?;
        let ratio = time.div_duration_f64(*sooner);
        Some(ratio.ln() / (count as f64 / *fewer as f64).ln()).filter(|power| power.is_finite())
    }
}

/// The last point, and up to three that each took at most half as long as the next.
impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = |next: &(usize, Duration)| {
            self.0.iter().copied().rfind(|(count, time)| *count < next.0 && *time * 2 <= next.1)
        };
        let points = std::iter::successors(Some(self.last()), before).take(4);
        let points = points.filter(|(_, time)| time.as_millis() > 0);
        let mut shown = Vec::from_iter(points.map(|(n, time)| format!("×{n} in {time:.0?}")));
        shown.reverse();
        f.write_str(&shown.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        noticeable: Duration::from_millis(20),
        enough: Duration::from_millis(500),
        most_count: 65_536,
    };

    /// With the longest time that was waited for. Every answer takes 30 ms more than `seconds`.
    fn measure(seconds: fn(f64) -> f64) -> (Option<Growth>, f64) {
        let mut longest = 0.0;
        let growth = Growth::measure(LIMITS, |count| {
            longest = seconds(count as f64).max(longest);
            Ok(Duration::from_secs_f64(0.03 + seconds(count as f64)))
        });
        (growth.unwrap(), longest)
    }

    #[test]
    fn exponential_growth_is_followed_without_a_long_wait_and_never_underestimated() {
        let (growth, longest) = measure(|count| count.exp2() * 3e-8);
        let count = growth.unwrap().count_for(Duration::from_secs(1000));
        assert!(longest < 3.0 && (35..50).contains(&count), "{longest} {count}");
    }

    #[test]
    fn a_sudden_rise_is_growth_too() {
        let growth = measure(|count| if count < 20.0 { 0.0 } else { 2.0 }).0.unwrap();
        assert!((21..40).contains(&growth.count_for(Duration::from_secs(1000))));
    }

    #[test]
    fn quadratic_growth_is_extrapolated() {
        let growth = measure(|count| count * count * 1e-7).0.unwrap();
        assert!(growth.count_for(Duration::from_secs(1000)).abs_diff(100_000) < 100);
        assert_eq!(growth.to_string().matches(" in ").count(), 4);
    }

    #[test]
    fn linear_growth_is_given_up_early() {
        let (growth, longest) = measure(|count| count * 1e-4);
        assert!(growth.is_none() && longest < 0.11, "{longest}");
        assert!(measure(|_| 0.0).0.is_none() && measure(|_| 2.0).0.is_none());
    }
}
