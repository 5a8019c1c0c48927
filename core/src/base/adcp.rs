//! The checks that AdCP adds to RFC 9421.

use super::Build;
use super::index::Scope;
use super::lines::append_unfolded;
use super::signature::Quotes;
use crate::message::{Location, Start};
use crate::scan::find;
use crate::{Code, Error, ErrorKind, Role, Rule, Standing};

impl Build<'_> {
    /// Every `:authority` and `Host` line must name the URL's authority, or a signature could be
    /// replayed to another virtual host.
    pub(super) fn check_authority(&mut self) -> Result<(), Error> {
        let Start::Request { url, .. } = self.start else { return Ok(()) };
        let url = self.url.get(url, self.profile, self.role)?;
        let firsts = [":authority", "host"]
            .map(|name| self.lines.first(Scope::fields(false, false), name, &self.scratch.index));
        for line in firsts.into_iter().flatten().flat_map(|first| self.lines.values(first)) {
            if line == url.authority().as_bytes() {
                continue;
            }
            self.scratch.value.clear();
            append_unfolded(line, &mut self.scratch.value);
            let authority = str::from_utf8(&self.scratch.value).ok().filter(|text| text.is_ascii());
            let authority = authority.ok_or_else(|| {
                Error::from(ErrorKind::NonAsciiHost).with_code(Code::TargetUriMalformed)
            })?;
            let location = Location::Parts { scheme: url.scheme(), authority, path_and_query: "" };
            let error = match self.scratch.host.canonicalize(location, self.profile, self.role) {
                Ok(named) if named.authority() == url.authority() => continue,
                Ok(_) => ErrorKind::AuthorityMismatch,
                Err(_) => ErrorKind::InvalidAuthority,
            };
            return Err(Error::from(error).with_code(Code::TargetUriMalformed));
        }
        Ok(())
    }

    /// Refuses a covered field that two readers could take in different ways.
    pub(super) fn check_covered_field(&mut self, name: &str, first: usize) -> Result<(), Error> {
        let outcome = match name {
            "content-type" => self.check_content_type(first),
            "content-digest" => self.check_digest(first),
            _ => Ok(()),
        };
        // AdCP asks this of verifiers. That a signer does not sign what they refuse is our ruling.
        outcome.map_err(|error| {
            if self.role == Role::Signer { error.with_standing(Standing::Open) } else { error }
        })
    }

    fn check_content_type(&self, first: usize) -> Result<(), Error> {
        let has_comma = |line: &[u8]| {
            let mut quotes = Quotes::default();
            find(line, 0, |b| b.is(b',')) < line.len()
                && line.iter().any(|&byte| !quotes.encloses(byte) && byte == b',')
        };
        let several = self
            .lines
            .values(first)
            .enumerate()
            .any(|(position, line)| position > 0 || has_comma(line));
        if several { Err(ErrorKind::SeveralContentTypes.into()) } else { Ok(()) }
    }

    fn check_digest(&mut self, first: usize) -> Result<(), Error> {
        if self.sole_token(first).is_some() {
            return Ok(());
        }
        self.lines.join(first, &mut self.scratch.value);
        if self.scratch.parse_around_tokens(ErrorKind::MalformedDigest)?.repeats_a_key {
            return Err(ErrorKind::RepeatedDigestAlgorithm.into());
        }
        self.scratch.tokens.check_all(self.profile).map_err(|error| match error.rule() {
            Rule::Limits => error,
            _ => error.with_rule(Rule::AdcpDigest),
        })
    }
}
