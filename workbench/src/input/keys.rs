//! Keys of a vector file that nothing would read. A misspelled one leaves a case unchecked, or
//! checked under another profile, so it is an error. Other keys are the author's remarks.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The keys of one kind of object.
pub(super) struct Keys {
    known: &'static [&'static str],
    others: Others,
    /// The objects under some of its keys.
    inner: &'static [(&'static str, &'static Keys)],
}

/// Which unknown keys are remarks, beside those of `REMARKS`.
enum Others {
    None,
    /// All that are unlike a known key.
    Unlike,
    /// As `Unlike` if this key is there. If not, any of them may be meant to take its place.
    Beside(&'static str),
}

/// These are remarks anywhere, as is a key that begins with `$` or `_`.
const REMARKS: [&str; 7] = ["id", "comment", "description", "note", "reason", "source", "why"];

pub(super) const FILE: Keys =
    Keys { known: &["cases", "open_cases", "sigdiff_cases"], others: Others::Unlike, inner: &[] };

#[rustfmt::skip]
pub(super) const CASE: Keys = Keys {
    known: &[
        "name", "rule", "standing", "expect", "op", "profile", "role", "url", "token", "message",
        "request", "field_types", "signature_params", "label", "components", "params", "alg",
        "change", "as_written",
    ],
    others: Others::Beside("expect"),
    inner: &[("expect", &ANSWER), ("message", &MESSAGE), ("request", &MESSAGE)],
};

const ANSWER: Keys = Keys {
    known: &["ok", "reject", "code", "crash", "timeout", "skip"],
    others: Others::None,
    inner: &[("ok", &OUTPUT)],
};

const OUTPUT: Keys =
    Keys { known: &["target_uri", "authority", "hex", "base"], others: Others::None, inner: &[] };

const MESSAGE: Keys = Keys {
    known: &["method", "url", "target", "status", "headers", "trailers"],
    others: Others::Unlike,
    inner: &[],
};

#[rustfmt::skip]
pub(super) const URL_VECTOR: Keys = Keys {
    known: &[
        "name", "rule", "input_url", "expected_target_uri", "expected_authority", "reject",
        "reject_reason", "expected_error_code",
    ],
    others: Others::Unlike,
    inner: &[],
};

pub(super) const SIGNED_REQUEST: Keys = Keys {
    known: &["signing_profile_version", "expected_signature_base", "expected_outcome"],
    others: Others::Unlike,
    inner: &[(
        "expected_outcome",
        &Keys { known: &["error_code"], others: Others::Unlike, inner: &[] },
    )],
};

impl Keys {
    /// Names the first key of `value` that is neither known nor a remark.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let keys = value.as_object().into_iter().flat_map(|object| object.keys());
        for key in keys.filter(|key| !self.known.contains(&key.as_str())) {
            if key.starts_with(['$', '_']) || REMARKS.contains(&key.as_str()) {
                continue;
            }
            if let Some(meant) = self.known.iter().find(|known| is_like(key, known)) {
                return Err(format!("nothing reads the key `{key}`; write `{meant}`"));
            }
            let expected = match self.others {
                Others::None => self.known.join("`, `"),
                Others::Beside(needed) if value[needed].is_null() => needed.into(),
                Others::Beside(_) | Others::Unlike => continue,
            };
            return Err(format!(
                "nothing reads the key `{key}`; expected `{expected}`, or `${key}` for a remark"
            ));
        }
        self.inner.iter().try_for_each(|(key, keys)| keys.check(&value[*key]))
    }
}

/// An object of a vector file whose keys are checked.
pub(super) trait Keyed: DeserializeOwned {
    const KEYS: &Keys;
}

/// Reads a list, checking each item as it comes, so that an error has the item's line.
pub(super) fn checked<'de, D: Deserializer<'de>, T: Keyed>(list: D) -> Result<Vec<T>, D::Error> {
    struct Checked<T>(T);

    impl<'de, T: Keyed> Deserialize<'de> for Checked<T> {
        fn deserialize<D: Deserializer<'de>>(item: D) -> Result<Self, D::Error> {
            let value = Value::deserialize(item)?;
            T::KEYS.check(&value).map_err(D::Error::custom)?;
            serde_json::from_value(value).map(Self).map_err(D::Error::custom)
        }
    }

    Ok(Vec::<Checked<T>>::deserialize(list)?.into_iter().map(|checked| checked.0).collect())
}

/// Whether the two differ only in case, punctuation, and a letter or two in one place.
fn is_like(key: &str, known: &str) -> bool {
    let bare = |text: &str| -> Vec<u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|b| b.to_ascii_lowercase()).collect()
    };
    let (key, known) = (bare(key), bare(known));
    let start = key.iter().zip(&known).take_while(|(a, b)| a == b).count();
    let ends = key[start..].iter().rev().zip(known[start..].iter().rev());
    let same = start + ends.take_while(|(a, b)| a == b).count();
    key.len().max(known.len()) - same <= known.len().saturating_sub(4).min(2)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_misspelling_is_told_from_another_word() {
        for (key, known, expected) in [
            ("expected", "expect", true),
            ("targetUri", "target_uri", true),
            ("target-url", "target_uri", true),
            ("porfile", "profile", true),
            ("header", "headers", true),
            ("labels", "label", true),
            ("Role", "role", true),
            ("level", "label", false),
            ("rope", "role", false),
            ("standard", "standing", false),
        ] {
            assert_eq!(is_like(key, known), expected, "{key}");
        }
    }

    #[test]
    fn remarks_pass_and_stray_answers_do_not() {
        for (case, passes) in [
            (json!({"url": "", "note": "", "$ticket": 1}), true),
            (json!({"url": "", "ticket": 1, "expect": {"reject": "", "why": ""}}), true),
            (json!({"url": "", "want": {"reject": ""}}), false),
            (json!({"url": "", "target_uri": ""}), false),
            (json!({"expect": {"reject": "", "error_code": ""}}), false),
            (json!({"expect": {"ok": {"authority": "", "canonical": ""}}}), false),
            (json!({"message": {"body": ""}}), true),
            (json!({"request": {"header": []}}), false),
        ] {
            assert_eq!(CASE.check(&case).is_ok(), passes, "{case}");
        }
    }
}
