//! Sentences that put code between backticks.

use std::sync::LazyLock;

use regex::Regex;

/// Text and code by turns. A backtick that opens no word, as in a quoted input, stays text.
pub(super) fn pieces(sentence: impl AsRef<str>) -> Vec<String> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[ (])`([^`]+)`").expect("a valid pattern"));
    let (sentence, mut pieces, mut done) = (sentence.as_ref(), Vec::new(), 0);
    for code in CODE.captures_iter(sentence).filter_map(|found| found.get(1)) {
        pieces.extend([sentence[done..code.start() - 1].into(), code.as_str().into()]);
        done = code.end() + 1;
    }
    pieces.push(sentence[done..].into());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_backtick_that_opens_a_word_starts_code() {
        assert_eq!(pieces("`a b` or (`é`)"), ["", "a b", " or (", "é", ")"]);
        for text in ["“`” becomes “%60`”", "a lone ` stays"] {
            assert_eq!(pieces(text), [text]);
        }
    }
}
