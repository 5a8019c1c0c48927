//! Why results are not those of a whole run, so that "nothing new" would prove nothing.

use std::collections::{BTreeMap, BTreeSet};

use crate::campaign::Results;

/// More missing shards than this are not listed one by one.
const LISTED: usize = 8;

pub(crate) fn interruption(results: &Results) -> Option<String> {
    results.interrupted.then(|| "the run was interrupted before its cases were spent".into())
}

pub(crate) fn left_out(results: &Results) -> impl Iterator<Item = String> {
    results.left_out.iter().map(|why| crate::support::text::brief(&why.replace('\n', " "), 600))
}

pub(crate) fn idleness(results: &Results) -> Option<String> {
    results.peers.iter().all(|peer| peer.compared == 0).then(|| "nothing was compared".into())
}

/// A sentence for each split run that lacks shards. A peer needs every shard equally often, since
/// the files may hold one split run for each profile.
pub(crate) fn missing_shards(all: &[Results]) -> Vec<String> {
    let mut seen = BTreeMap::<(&str, u64), BTreeMap<u64, usize>>::new();
    for results in all {
        for (index, count) in results.runs.iter().filter_map(|run| numbers(run.shard.as_ref()?)) {
            for peer in &results.peers {
                *seen.entry((&peer.name, count)).or_default().entry(index).or_default() += 1;
            }
        }
    }
    let gap = |((_, count), times): (&(&str, u64), &BTreeMap<u64, usize>)| {
        let most = times.values().max()?;
        let lacking = (1..=*count).filter(|index| times.get(index) != Some(most));
        let mut names: Vec<_> =
            lacking.take(LISTED + 1).map(|at| format!("{at}/{count}")).collect();
        if let Some(last) = names.get_mut(LISTED) {
            *last = "and more".into();
        }
        let repeated = if *most > 1 { ", or another shard is there twice" } else { "" };
        let subject = if names.len() == 1 { "shard" } else { "shards" };
        (!names.is_empty())
            .then(|| format!("the results lack {subject} {}{repeated}", names.join(", ")))
    };
    seen.iter().filter_map(gap).collect::<BTreeSet<_>>().into_iter().collect()
}

fn numbers(shard: &str) -> Option<(u64, u64)> {
    let (index, count) = shard.split_once('/')?;
    Some((index.parse().ok()?, count.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `files` are words of the form `peer:shard`.
    fn gaps(files: &str) -> String {
        let results = |file: &str| {
            let (peer, shard) = file.split_once(':').unwrap();
            let run = json!({"version": "", "seed": 0, "shard": Some(shard).filter(|s| *s != "-")});
            let peer = json!({"name": peer, "version": "", "compared": 1, "skipped": 0});
            let file =
                json!({"sigdiff": 1, "seed": 0, "runs": [run], "peers": [peer], "findings": []});
            serde_json::from_value(file).unwrap()
        };
        missing_shards(&files.split(' ').map(results).collect::<Vec<_>>()).join("; ")
    }

    #[test]
    fn each_peer_needs_every_shard_equally_often() {
        for whole in ["a:-", "a:1/1", "a:2/2 a:1/2 b:-", "a:1/2 a:2/2 a:1/2 a:2/2"] {
            assert_eq!(gaps(whole), "", "{whole}");
        }
        for (files, expected) in [
            ("a:1/3 a:3/3", "the results lack shard 2/3"),
            ("a:2/3 b:2/3", "the results lack shards 1/3, 3/3"),
            ("a:1/2 b:2/2", "the results lack shard 1/2; the results lack shard 2/2"),
            ("a:1/2 a:1/2 a:2/2", "the results lack shard 2/2, or another shard is there twice"),
        ] {
            assert_eq!(gaps(files), expected);
        }
        assert!(gaps("a:1/18446744073709551615").ends_with("9/18446744073709551615, and more"));
    }
}
