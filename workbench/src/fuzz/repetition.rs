//! One piece of text that a case repeats, and the case with more or fewer of it.

use crate::case::{Case, Input};

const LONGEST_PIECE: usize = 24;
/// Fewer are in any ordinary text.
const FEWEST: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Repetition {
    case: Case,
    /// The position of its text among the case's, and its offset there.
    start: (usize, usize),
    pub piece: String,
    pub count: usize,
}

impl Repetition {
    /// The piece that is repeated most often in a row.
    pub fn longest_in(case: &Case) -> Option<Self> {
        let mut best = None::<Self>;
        for (position, text) in texts(&mut case.clone()).into_iter().enumerate() {
            for length in 1..=LONGEST_PIECE {
                let (bytes, mut start) = (text.as_bytes(), 0);
                while start + length <= bytes.len() {
                    let pairs = bytes[start..].iter().zip(&bytes[start + length..]);
                    let repeated = pairs.take_while(|(one, next)| one == next).count();
                    let count = 1 + repeated / length;
                    let Some(piece) = text.get(start..start + length) else {
                        start += 1;
                        continue;
                    };
                    if count > best.as_ref().map_or(FEWEST - 1, |best| best.count) {
                        let (case, piece) = (case.clone(), piece.into());
                        best = Some(Self { case, start: (position, start), piece, count });
                    }
                    start += repeated + 1;
                }
            }
        }
        best
    }

    pub fn with_count(&self, count: usize) -> Case {
        let (mut case, (position, start)) = (self.case.clone(), self.start);
        let range = start..start + self.count * self.piece.len();
        texts(&mut case)[position].replace_range(range, &self.piece.repeat(count));
        case
    }
}

pub(super) fn contains(case: &Case, text: &str) -> bool {
    texts(&mut case.clone()).iter().any(|own| own.contains(text))
}

fn texts(case: &mut Case) -> Vec<&mut String> {
    let input = match &mut case.input {
        Input::Url(text) | Input::Token(text) => return vec![text],
        Input::Base(input) => &mut **input,
    };
    let mut texts = Vec::from_iter(&mut input.signature_params);
    for message in std::iter::once(&mut input.message).chain(&mut input.request) {
        let fields = message.headers.iter_mut().chain(&mut message.trailers);
        texts.extend(message.method.iter_mut().chain(&mut message.url).chain(&mut message.target));
        texts.extend(fields.map(|(_, value)| value));
    }
    texts
}

#[cfg(test)]
mod tests {
    use sigdiff_core::{Profile, Role};

    use super::*;

    #[test]
    fn the_most_repeated_piece_is_found_and_resized() {
        let url = |text: &str| Case::new(Profile::Rfc9421, Role::Signer, Input::Url(text.into()));
        for piece in [";", "ab", "é", "/../"] {
            let text = |count| format!("x{}y{}z", "0".repeat(9), piece.repeat(count));
            let found = Repetition::longest_in(&url(&text(12))).unwrap();
            assert_eq!((&*found.piece, found.count), (piece, 12));
            assert_eq!(found.with_count(3), url(&text(3)));
        }
        assert!(Repetition::longest_in(&url("https://www.a.example/aaaa")).is_none());
    }
}
