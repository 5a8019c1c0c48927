//! What the checks and the other named questions of `sign` and `verify` show, as causes.

use super::cause::Attributed;
use super::changed::{Changed, summed};
use super::deviation::{Deviation, Evidence, Stated};
use crate::case::Case;
use crate::gate::{MarkKind, Record};
use crate::peer::signed::{Examination, Failure};
use crate::store::Finding;
use crate::store::behaviour::Example;

/// Adds the failures of one operation to `causes`. `changed` are its named cases whose recorded
/// answer has changed, and `is_unrecorded` tells those that have none.
pub(crate) fn add_failures(
    causes: &mut Vec<Attributed>,
    examination: Examination,
    record: &Record,
    changed: &[Changed],
    is_unrecorded: impl Fn(&str) -> bool,
) {
    for cause in causes.iter_mut().filter(|cause| cause.finding.op == record.op) {
        let cases = std::iter::once(&mut cause.finding.case).chain(&mut cause.finding.partner);
        cases.for_each(|case| name_algorithm(case, examination.algorithm));
    }
    for mut failure in examination.failures {
        name_algorithm(&mut failure.case, examination.algorithm);
        let mut cause = cause_of(&record.peer, failure, causes);
        let is_own =
            |it: &&Changed| it.name.as_ref().is_some_and(|name| cause.names.contains(name));
        let changed = Vec::from_iter(changed.iter().filter(is_own));
        let is_judged =
            cause.names.is_empty() || cause.names.iter().any(|name| is_unrecorded(name));
        cause.finding.new =
            !changed.is_empty() || (is_judged && !is_accepted(&cause.finding, record));
        cause.finding.is_regression =
            changed.iter().any(|it| it.then.is_right || it.then.kind == MarkKind::Refusal);
        cause.is_accepted = !cause.finding.new;
        cause.changes = summed(&changed);
        causes.push(cause);
    }
}

fn is_accepted(finding: &Finding, record: &Record) -> bool {
    let is_it = |(pin, witness): (&crate::gate::Pin, &crate::gate::Witness)| {
        let is_same_check =
            pin.case.change().is_some() && pin.case.change() == finding.case.change();
        witness.key(&record.peer, &pin.case) == finding.key()
            || (is_same_check && witness.kind.is_failure() == finding.kind.is_failure())
    };
    // Version 2 kept no word of what a peer refuses outright, so nothing tells whether it is new.
    let is_untold = record.is_empty()
        && record.pins().any(|pin| pin.was.is_some())
        && finding.cause.as_ref().is_some_and(|cause| cause.starts_with("refuses:"));
    is_untold || record.witnesses().any(is_it)
}

fn name_algorithm(case: &mut Case, usual: &str) {
    case.signed.iter_mut().for_each(|signed| _ = signed.alg.get_or_insert_with(|| usual.into()));
}

fn cause_of(peer: &str, failure: Failure, others: &[Attributed]) -> Attributed {
    let Failure { behaviour: id, title, mend, readings, case, kind, expected, actual, .. } =
        failure;
    let finding = Finding {
        cause: Some(failure.cause),
        rule: failure.rule,
        standing: failure.standing,
        count: failure.count,
        partner: failure.partner,
        ..Finding::new(peer, case, kind, expected, actual)
    };
    let harm = failure.harmful.then(|| Example {
        case: finding.case.clone(),
        expected: finding.expected.clone(),
        actual: finding.actual.clone(),
        partner: finding.partner.clone(),
        origin: None,
    });
    // What a reading accounts for is that reading's behaviour. A collision proves it harmful.
    let has_reading = |deviation: &&Deviation| {
        let name = match deviation {
            Deviation::Predicted(reading)
            | Deviation::Unpredicted(Evidence::Acceptance(Some(reading))) => Some(reading.name()),
            Deviation::Unpredicted(_) => None,
        };
        !id.starts_with("algorithm:") && readings.iter().any(|own| Some(&**own) == name)
    };
    let deviation = others.iter().map(|other| &other.deviation).find(has_reading).cloned();
    let stated = Deviation::Unpredicted(Evidence::Stated(Stated { id, title, mend, readings }));
    let attributed = Attributed::new(finding, deviation.unwrap_or(stated));
    Attributed { harm, own_share: failure.ordinary, names: failure.names, ..attributed }
}
