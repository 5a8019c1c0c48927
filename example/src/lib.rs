//! Someone else's crate: a canonicalizer, its adapter, and a test that fails only on something new.
//! `fuzz_target.rs` does the same from a fuzzer.

use sigdiff::{Answer, Case, Input, Op, Peer, PeerInfo, Role};

/// The recorded answers. `ACCEPT=1 cargo test -p sigdiff-example` rewrites the file.
pub const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/baseline.json");

/// The code under test: `@authority` as a WHATWG parser sees it.
pub fn authority(text: &str) -> Result<String, url::ParseError> {
    let url = url::Url::parse(text)?;
    Ok(url[url::Position::BeforeHost..url::Position::AfterPort].to_owned())
}

/// The adapter.
pub struct MySdk;

impl Peer for MySdk {
    fn info(&self) -> PeerInfo {
        let mut info = PeerInfo::new("my-sdk", env!("CARGO_PKG_VERSION"), &[Op::Url]);
        info.roles = vec![Role::Signer];
        info
    }

    fn answer(&self, case: &Case) -> Answer {
        let Input::Url(text) = &case.input else { return Answer::Skip("only URLs".into()) };
        match authority(text) {
            Ok(authority) => {
                let mut output = sigdiff::Output::default();
                output.authority = Some(authority);
                Answer::Ok(output)
            }
            Err(error) => Answer::reject(error),
        }
    }
}

#[test]
fn nothing_new() -> Result<(), sigdiff::Error> {
    let mut baseline = sigdiff::Baseline::load(BASELINE)?;
    let campaign = sigdiff::Campaign::new().peer(Box::new(MySdk)).baseline(baseline.clone());
    if std::env::var_os("ACCEPT").is_some() {
        baseline.accept(&campaign.for_accept().run()?);
        return baseline.save(BASELINE);
    }
    let results = campaign.run()?;
    let new: Vec<_> = results.new_findings().map(ToString::to_string).collect();
    assert!(new.is_empty(), "{}", new.join("\n"));
    Ok(())
}
