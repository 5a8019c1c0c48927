//! Parameters that are named with capitals, such as the `keyId` of the Cavage draft. No parser takes
//! them, so the message is mended for the core, and a reading puts them back into the base.

use crate::case::Message;
use crate::case::sketch::{key_of, split_unquoted};
use crate::readings::Applied;
use crate::signing::{Check, Notes, Signature, Step, quoted};

/// Lowercases those names in `message`, notes the problem, and gives the reading. `None` if there is none.
pub(super) fn mend(
    message: &mut Message,
    signature: &Signature,
    notes: &mut Notes,
) -> Option<Applied> {
    let (components, params) =
        signature.list.split_at(split_unquoted(&signature.list, ')')[0].len());
    let mut names = Vec::new();
    let mut lowercased = |piece: &str| {
        let name = key_of(piece);
        let lowercase = name.to_ascii_lowercase();
        if lowercase == name || sfv::KeyRef::from_str(&lowercase).is_err() {
            return piece.to_owned();
        }
        names.push(name.to_owned());
        piece.replacen(name, &lowercase, 1)
    };
    let params =
        Vec::from_iter(split_unquoted(params, ';').into_iter().map(&mut lowercased)).join(";");
    let first = names.first()?;
    let text = format!(
        "The parameter {} has a capital letter, so `Signature-Input` cannot be parsed (RFC 8941 3.1.2).",
        quoted(first)
    );
    notes
        .problem(Check::Syntax, Step::Parse, text)
        .mend(format!("Write {}.", quoted(&first.to_ascii_lowercase())));
    for (name, value) in &mut message.headers {
        if name.eq_ignore_ascii_case("signature-input") {
            *value = value.replacen(&signature.list, &format!("{components}{params}"), 1);
        }
    }
    names.truncate(MOST_NAMES);
    Some(Applied::parameters_in_capitals(&names.join(",")))
}

/// RFC 9421 registers six. The bound keeps the reading's work linear.
const MOST_NAMES: usize = 8;
