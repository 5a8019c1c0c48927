//! Findings, and the order of behaviours.

use super::*;
use crate::store::{Behaviour, Finding, Fixed};

#[test]
fn the_kind_tells_findings_apart_only_for_a_failure_or_without_a_cause() {
    let key = |changes| read::<Finding>(finding(&changes)).key();
    for (one, other, is_same) in [
        (json!({}), json!({"kind": "differs"}), true),
        (json!({}), json!({"kind": "crash"}), false),
        (json!({"kind": "timeout"}), json!({"kind": "crash"}), false),
        (json!({}), json!({"cause": "b"}), false),
        (json!({"cause": null}), json!({"cause": null, "part": "any"}), true),
        (json!({"cause": null}), json!({"cause": null, "part": "path"}), false),
        (json!({"cause": null}), json!({"cause": null, "kind": "differs"}), false),
    ] {
        assert_eq!(read::<Fixed>(finding(&one)).key(), key(one.clone()));
        assert_eq!(key(one.clone()) == key(other.clone()), is_same, "{one} {other}");
    }
}

#[test]
fn what_is_grave() {
    for (changes, is_grave) in [
        (json!({}), false),
        (json!({"kind": "split"}), false),
        (json!({"standing": "required"}), true),
        (json!({"kind": "collision"}), true),
        (json!({"kind": "timeout"}), true),
        (json!({"skipped": true}), true),
    ] {
        assert_eq!(read::<Finding>(finding(&changes)).is_grave(), is_grave, "{changes}");
    }
}

#[test]
fn a_finding_displays_for_a_failing_test() {
    let changes = json!({"cause": null, "part": "path", "kind": "wrong-code"});
    let lines = [
        "p: (ordinary path): wrong-code (query, open)",
        &format!("  case: {}", case()),
        r#"  core: {"ok":{"authority":"a"}}"#,
        r#"  peer: {"reject":"why"}"#,
    ];
    assert_eq!(read::<Finding>(finding(&changes)).to_string(), lines.join("\n"));
}

#[test]
fn the_worst_behaviour_comes_first() {
    let breaks = |failed: u64, of: u64| json!({"ordinary": {"failed": failed, "of": of}});
    let in_order = [
        json!({"harmful": true}),
        breaks(3, 4),
        breaks(2, 3),
        breaks(50, 100),
        breaks(1, 1_000_000),
        json!({"crashes": true}),
        json!({"standing": "required"}),
        json!({"findings": [0, 1]}),
        json!({}),
    ];
    // Their ids alone would give the opposite order.
    let ids = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];
    let behaviour = |(changes, id)| {
        let usual = json!({"peer": "p", "id": id, "title": "", "readings": [], "standing": "open",
            "new": true, "ordinary": {"failed": 0, "of": 0}, "findings": [0]});
        read::<Behaviour>(changed(usual, changes))
    };
    let mut behaviours = Vec::from_iter(in_order.iter().rev().zip(ids).map(behaviour));
    Behaviour::sort(&mut behaviours);
    let keys = Vec::from_iter(behaviours.iter().rev().map(Behaviour::key));
    assert_eq!(keys, ids.map(|id| ("p", id)));
}
