//! The fast path. It only recognizes what signers usually send: a few strictly serialized members,
//! each a list such as `sig1=("a" "b";sf);created=1;keyid="k"` or a byte sequence such as
//! `sha-256=:QQ==:`. `sfv` decides the rest.

use super::{Field, Item, Member, Span, Store, StoredParam};
use crate::base::FieldType;
use crate::base::index::{FEW, Index};
use crate::scan::{ByteSet, find};

/// RFC 8941 3.3.1.
const INTEGER_DIGITS: usize = 15;

impl Store {
    /// Adds a field as it is spelled, or leaves the store as it was.
    pub fn recognize(
        &mut self,
        input: &[u8],
        field_type: FieldType,
        index: &mut Index,
    ) -> Option<Field> {
        let before = [self.text.len(), self.members.len(), self.items.len(), self.params.len()];
        let [at, start, items, params] = before;
        self.text.push_str(str::from_utf8(input).ok()?);
        let Self { text, members, items: all_items, params: all_params } = self;
        let mut cursor =
            Cursor { input: text.as_bytes(), at, items: all_items, params: all_params };
        if cursor.members(field_type, members).is_none() {
            self.text.truncate(at);
            self.members.truncate(start);
            self.items.truncate(items);
            self.params.truncate(params);
            return None;
        }
        let members = Span { start, end: self.members.len() };
        Some(Field { members, keys: index.new_scope(), repeats_a_key: false })
    }
}

/// The end of the key (RFC 8941 3.1.2) at `start`, if there is one and something follows it.
#[inline]
pub(in crate::base) fn key_end(input: &[u8], start: usize) -> Option<usize> {
    const KEY: ByteSet = ByteSet::of(b"abcdefghijklmnopqrstuvwxyz0123456789_-.*");
    let rest @ [b'a'..=b'z', ..] = &input[start..] else { return None };
    Some(start + rest.iter().position(|&byte| !KEY.has(byte))?)
}

struct Cursor<'a> {
    input: &'a [u8],
    at: usize,
    items: &'a mut Vec<Item>,
    params: &'a mut Vec<StoredParam>,
}

impl Cursor<'_> {
    #[inline(always)]
    fn members(&mut self, field_type: FieldType, members: &mut Vec<Member>) -> Option<()> {
        let (start, mut tokens) = (members.len(), 0);
        loop {
            let key = match field_type {
                FieldType::Dictionary => self.key().filter(|_| self.skip(b'=').is_some())?,
                FieldType::List => Span::default(),
                FieldType::Item => return None,
            };
            // A list's keys are all empty, so only one member of it gets past this.
            let earlier = &members[start..];
            if earlier.len() == FEW || earlier.iter().any(|other| self.same(other.key, key)) {
                return None;
            }
            members.push(self.member(key, &mut tokens)?);
            if self.at == self.input.len() {
                return Some(());
            }
            self.skip(b',')?;
            self.skip(b' ')?;
        }
    }

    #[inline(always)]
    fn member(&mut self, key: Span, tokens: &mut usize) -> Option<Member> {
        let (start, first_item) = (self.at, self.items.len());
        let is_inner_list = self.skip(b'(').is_some();
        let params = if is_inner_list {
            loop {
                let (bare, params) = (self.string()?, self.params()?);
                self.items.push(Item { bare, params, token_number: None });
                if self.skip(b' ').is_none() {
                    break;
                }
            }
            self.skip(b')')?;
            self.params()?
        } else {
            let (bare, params) = (self.byte_sequence()?, Span::default());
            self.items.push(Item { bare, params, token_number: Some(*tokens) });
            *tokens += 1;
            params
        };
        let items = Span { start: first_item, end: self.items.len() };
        Some(Member { key, is_inner_list, items, params, strict: Span { start, end: self.at } })
    }

    #[inline(always)]
    fn params(&mut self) -> Option<Span> {
        let start = self.params.len();
        while self.skip(b';').is_some() {
            let key = self.key()?;
            let value = match self.skip(b'=') {
                Some(()) => self.string().or_else(|| self.integer())?,
                None => Span::default(),
            };
            let earlier = &self.params[start..];
            if earlier.len() == FEW || earlier.iter().any(|other| self.same(other.key, key)) {
                return None;
            }
            self.params.push(StoredParam { key, value, is_repeated: false });
        }
        Some(Span { start, end: self.params.len() })
    }

    #[inline]
    fn same(&self, one: Span, other: Span) -> bool {
        let bytes = |span: Span| &self.input[span.start..span.end];
        one.len() == other.len() && bytes(one) == bytes(other)
    }

    #[inline]
    fn skip(&mut self, byte: u8) -> Option<()> {
        (self.input.get(self.at) == Some(&byte)).then(|| self.at += 1)
    }

    #[inline]
    fn take(&mut self, end: usize) -> Span {
        Span { start: std::mem::replace(&mut self.at, end), end }
    }

    #[inline(always)]
    fn key(&mut self) -> Option<Span> {
        Some(self.take(key_end(self.input, self.at)?))
    }

    /// A string without escapes.
    #[inline(always)]
    fn string(&mut self) -> Option<Span> {
        let [b'"', ..] = self.input[self.at..] else { return None };
        let end = find(self.input, self.at + 1, |b| b.among(b"\"\\") | !b.within(b' ', b'~'));
        (self.input.get(end) == Some(&b'"')).then(|| self.take(end + 1))
    }

    /// A positive integer without leading zeros.
    #[inline(always)]
    fn integer(&mut self) -> Option<Span> {
        let [b'1'..=b'9', ..] = self.input[self.at..] else { return None };
        let digits = self.take(find(self.input, self.at, |b| !b.within(b'0', b'9')));
        (digits.len() <= INTEGER_DIGITS).then_some(digits)
    }

    /// Padded base64 whose spare bits are zero, between colons.
    #[inline(always)]
    fn byte_sequence(&mut self) -> Option<Span> {
        let [b':', ..] = self.input[self.at..] else { return None };
        let end = find(self.input, self.at + 1, |b| {
            !b.within_any([b'a'..=b'z', b'A'..=b'Z', b'/'..=b'9', b'+'..=b'+'])
        });
        let (tail, last_symbols): (&[u8], &[u8]) = match (end - self.at - 1) % 4 {
            0 => (b":", &self.input[end - 1..end]),
            2 => (b"==:", b"AQgw"),
            3 => (b"=:", b"AEIMQUYcgkosw048"),
            _ => return None,
        };
        (self.input[end..].starts_with(tail) && last_symbols.contains(&self.input[end - 1]))
            .then(|| self.take(end + tail.len()))
    }
}

// No answer shows whether the fast path was taken.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_sequences_of_each_padding_are_recognized() {
        for field in ["a=::", "a=:QQ==:", "a=:QUI=:", "ab=:QUJD:", "a=:QUJDRA==:, b=:+/+/:"] {
            let (mut store, mut index) = (Store::default(), Index::default());
            let found = store.recognize(field.as_bytes(), FieldType::Dictionary, &mut index);
            assert!(found.is_some(), "{field}");
        }
    }
}
