//! A TOML value that knows its place, so that every mistake in a profile gets its line.

use toml::Spanned;
use toml::de::DeValue;

use crate::support::named::Named;

/// What is wrong and how to mend it, at an offset into the file.
pub(super) struct Mistake {
    pub offset: usize,
    pub text: String,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    /// The key that it, or its list, stands under.
    pub key: &'a str,
    pub offset: usize,
    pub value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    pub fn new(key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key, offset: value.span().start, value: value.get_ref() }
    }

    pub fn mistake(self, text: impl Into<String>) -> Mistake {
        Mistake { offset: self.offset, text: text.into() }
    }

    pub fn expected(self, what: &str) -> Mistake {
        self.mistake(format!("`{}` takes {what}", self.key))
    }

    pub fn get(self, key: &'a str) -> Option<Self> {
        self.value.as_table()?.get(key).map(|value| Self::new(key, value))
    }

    /// A key that the table must have.
    pub fn need(self, key: &'a str, example: &str) -> Result<Self, Mistake> {
        self.get(key).ok_or_else(|| self.mistake(format!("`{key}` is missing; add `{example}`")))
    }

    /// A table's values, by key.
    pub fn entries(self, example: &str) -> Result<Vec<Self>, Mistake> {
        let table = self.value.as_table();
        let table = table.ok_or_else(|| self.expected(&format!("a table, such as {example}")))?;
        let mut entries =
            Vec::from_iter(table.iter().map(|(key, value)| Self::new(key.get_ref(), value)));
        entries.sort_by_key(|entry| entry.key);
        Ok(entries)
    }

    /// Refuses what is no table, and a table with another key than these.
    pub fn only(self, known: &[&str]) -> Result<Self, Mistake> {
        let entries = self.entries(&format!("{{ {} = … }}", known[0]))?;
        let unknown = entries.into_iter().filter(|entry| !known.contains(&entry.key));
        match unknown.min_by_key(|entry| entry.offset) {
            Some(entry) => Err(entry.mistake(unknown_word("key", entry.key, known))),
            None => Ok(self),
        }
    }

    /// A list's items. Any other value is a list of one.
    pub fn items(self) -> Vec<Self> {
        match self.value.as_array() {
            Some(items) => items.iter().map(|item| Self::new(self.key, item)).collect(),
            None => vec![self],
        }
    }

    /// Reads each item of a list that may not be empty.
    pub fn each<T>(self, read: impl Fn(Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        let items = self.items();
        if items.is_empty() {
            return Err(self.expected("at least one value"));
        }
        items.into_iter().map(read).collect()
    }

    pub fn text(self) -> Result<&'a str, Mistake> {
        self.value.as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    /// A string that can be sent in a field, and printed.
    pub fn ascii(self) -> Result<String, Mistake> {
        let text = self.text()?;
        let is_plain = !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        is_plain.then(|| text.into()).ok_or_else(|| self.expected("visible ASCII, and not nothing"))
    }

    pub fn flag(self) -> Result<bool, Mistake> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    pub fn integer(self) -> Option<i64> {
        let integer = self.value.as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn within(self, range: std::ops::RangeInclusive<i64>, what: &str) -> Result<i64, Mistake> {
        self.integer().filter(|number| range.contains(number)).ok_or_else(|| {
            self.expected(&format!(
                "{what} from {} to {}, without quotes",
                range.start(),
                range.end()
            ))
        })
    }

    /// One of some words.
    pub fn word(self, known: &[&str]) -> Result<&'a str, Mistake> {
        let word = self.value.as_str();
        let word = word.ok_or_else(|| self.expected(&format!("\"{}\"", known.join("\" or \""))))?;
        match known.contains(&word) {
            true => Ok(word),
            false => Err(self.mistake(unknown_word("value", word, known))),
        }
    }

    pub fn named<T: Named>(self) -> Result<T, Mistake> {
        let (name, known) = (self.text()?, Vec::from_iter(T::ALL.iter().map(|it| it.name())));
        T::named(name).map_err(|_| self.mistake(unknown_word(T::WHAT, name, &known)))
    }
}

/// Names the word that was probably meant, or else all that are known.
pub(super) fn unknown_word(what: &str, word: &str, known: &[&str]) -> String {
    let lowercase = word.to_ascii_lowercase();
    let distances = known.iter().map(|known| (strsim::osa_distance(&lowercase, known), known));
    match distances.min().filter(|(distance, _)| *distance <= 2 && 2 * distance < word.len()) {
        Some((_, meant)) => format!("unknown {what} `{word}`; did you mean `{meant}`?"),
        None => format!("unknown {what} `{word}`; expected one of {}", known.join(", ")),
    }
}
