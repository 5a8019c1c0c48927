//! The command that reproduces a finding, quoted for a POSIX shell.

use sigdiff_core::{Profile, Role};

use crate::campaign::Results;
use crate::case::{Input, Op};
use crate::store::Finding;
use crate::support::text::{visible, visible_json};

/// The shell command that shows a finding's case again.
pub(crate) fn reproducing(finding: &Finding, results: &Results) -> String {
    let Finding { case, .. } = finding;
    let mut words = vec!["sigdiff".to_owned(), "explain".into()];
    words.extend(
        results
            .peers
            .iter()
            .find(|peer| peer.name == finding.peer)
            .iter()
            .flat_map(|peer| peer.arguments.clone()),
    );
    match &case.input {
        Input::Url(text) | Input::Token(text)
            if visible(text) == *text && !text.starts_with('-') && !text.is_empty() =>
        {
            if case.profile != Profile::default() && !words.contains(&"--profile".into()) {
                words.extend(["--profile".into(), case.profile.name().into()]);
            }
            if case.role != Role::Signer {
                words.extend(["--role".into(), case.role.name().into()]);
            }
            words.extend((case.op() == Op::Token).then(|| "--token".into()));
            words.push(text.clone());
        }
        _ => words.extend(["--case".into(), visible_json(case)]),
    }
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// One word for a POSIX shell. Single quotes keep everything but a single quote. A word with
/// hidden characters goes through `printf`, so that the command itself holds none.
fn shell_word(word: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "-_./:=+,@".contains(c);
    if visible(word) != word {
        let octal = |byte: u8| {
            if is_bare(char::from(byte)) && byte != b'-' || byte == b' ' {
                char::from(byte).into()
            } else {
                format!("\\{byte:03o}")
            }
        };
        format!("\"$(printf '{}')\"", word.bytes().map(octal).collect::<String>())
    } else if !word.is_empty() && word.chars().all(is_bare) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shell_reads_each_word_back() {
        for word in ["", "a b", "it's", "$(touch x) `y` \\ \" !", "-\x1b[2J\u{202e}'%s\nx", "ü*"] {
            let quoted = shell_word(word);
            assert_eq!(visible(&quoted), quoted);
            let echoed = std::process::Command::new("sh")
                .arg("-c")
                .arg(format!("printf %s {quoted}"))
                .output()
                .unwrap();
            assert_eq!(String::from_utf8(echoed.stdout).unwrap(), word);
        }
    }
}
