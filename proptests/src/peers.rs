use std::cell::RefCell;

use sigdiff::internal::builtin_peers;
use sigdiff::{Baseline, Checker, Op};

use crate::{check, generated};

fn no_unexplained_divergence(op: Op) {
    let checker = RefCell::new(Checker::new(builtin_peers(), &Baseline::builtin()));
    check(generated(op), |case| {
        match checker.borrow_mut().check(case).map_err(|error| error.to_string())?.first() {
            Some(finding) => Err(finding.to_string()),
            None => Ok(()),
        }
    });
}

#[test]
fn url_peers_diverge_only_for_known_causes() {
    no_unexplained_divergence(Op::Url);
}

#[test]
fn token_peers_diverge_only_for_known_causes() {
    no_unexplained_divergence(Op::Token);
}

#[test]
fn base_peers_diverge_only_for_known_causes() {
    no_unexplained_divergence(Op::Base);
}
