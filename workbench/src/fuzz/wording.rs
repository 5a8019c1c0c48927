//! What a peer says, less what it repeats of the input. Quotes do not always mark that, and each
//! mutant of a word that is repeated would count as a new answer.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::features::hash;
use crate::case::Case;

/// Bounds on a peer that makes up words.
const MOST_WORDS: usize = 2000;
const MOST_WORDINGS: usize = 500;

#[derive(Default)]
pub(super) struct Wordings {
    /// Those that a peer has used of an input that lacks them.
    own_words: HashSet<String>,
    seen: HashSet<u64>,
}

impl Wordings {
    /// The same for two texts with the same words of the peer's own. None past the bound.
    pub fn of(&mut self, text: &str, case: &Case) -> Option<u64> {
        let (text, input) =
            (text.to_lowercase(), LazyCell::new(|| case.to_string().to_lowercase()));
        let mut words = Vec::new();
        for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()) {
            let may_be_learned = !self.own_words.contains(word)
                && self.own_words.len() < MOST_WORDS
                && word.chars().all(|c| c.is_ascii_alphabetic());
            if may_be_learned && !input.contains(word) {
                self.own_words.insert(word.into());
            }
            words.extend(self.own_words.contains(word).then_some(word));
        }
        let wording = hash(words);
        if self.seen.len() < MOST_WORDINGS {
            self.seen.insert(wording);
        }
        self.seen.get(&wording).copied()
    }
}

#[cfg(test)]
mod tests {
    use sigdiff_core::{Profile, Role};

    use super::*;
    use crate::case::Input;

    #[test]
    fn words_of_the_input_make_no_new_wording() {
        let mut wordings = Wordings::default();
        let mut of = |text, url: &str| {
            wordings.of(text, &Case::new(Profile::Rfc9421, Role::Signer, Input::Url(url.into())))
        };
        let first = of("Unknown scheme gopher", "gopher://a/");
        assert_eq!(first, of("Unknown scheme x Y2", "X y2://a/"));
        assert_eq!(first, of("Unknown scheme ftp", "ftp://a/unknown"));
        assert_ne!(first, of("Unknown host a", "gopher://a/"));
    }
}
