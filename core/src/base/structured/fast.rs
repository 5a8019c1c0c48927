//! The fast path for signature parameters. It only recognizes what signers usually send, one
//! strictly serialized list such as `sig1=("a" "b");created=1;keyid="k"`. `sfv` decides the rest.

use super::{Field, Item, Member, Span, Store, StoredParam};
use crate::base::FieldType;
use crate::base::index::{FEW, Index};
use crate::scan::{ByteSet, find};

/// RFC 8941 3.3.1.
const INTEGER_DIGITS: usize = 15;

impl Store {
    /// Fills an empty store from a list or dictionary, or leaves it empty.
    pub fn recognize(
        &mut self,
        input: &str,
        field_type: FieldType,
        index: &mut Index,
    ) -> Option<Field> {
        let Some(member) = self.read_member(input.as_bytes(), field_type) else {
            self.clear();
            return None;
        };
        self.text.push_str(input);
        self.members.push(member);
        Some(Field {
            members: Span { start: 0, end: 1 },
            keys: index.new_scope(),
            repeats_a_key: false,
        })
    }

    fn read_member(&mut self, input: &[u8], field_type: FieldType) -> Option<Member> {
        let mut cursor = Cursor { input, at: 0 };
        let key = if field_type == FieldType::Dictionary { cursor.key()? } else { Span::default() };
        let strict = Span { start: cursor.at, end: input.len() };
        cursor.skip(b'(')?;
        loop {
            self.items.push(Item {
                bare: cursor.string()?,
                params: Span::default(),
                token_number: None,
            });
            if cursor.skip(b' ').is_none() {
                break;
            }
        }
        cursor.skip(b')')?;
        while cursor.at < input.len() {
            cursor.skip(b';')?;
            let key = cursor.key()?;
            let value = cursor.string().or_else(|| cursor.integer())?;
            let bytes = |span: Span| &input[span.start..span.end];
            let repeats = |other: &StoredParam| {
                other.key.len() == key.len() && bytes(other.key) == bytes(key)
            };
            if self.params.len() == FEW || self.params.iter().any(repeats) {
                return None;
            }
            self.params.push(StoredParam { key, value, is_repeated: false });
        }
        let [items, params] =
            [self.items.len(), self.params.len()].map(|end| Span { start: 0, end });
        Some(Member { key, is_inner_list: true, items, params, strict })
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
}

impl Cursor<'_> {
    #[inline]
    fn skip(&mut self, byte: u8) -> Option<()> {
        (self.input.get(self.at) == Some(&byte)).then(|| self.at += 1)
    }

    #[inline]
    fn take(&mut self, end: usize) -> Span {
        Span { start: std::mem::replace(&mut self.at, end), end }
    }

    /// A key. The `=` after it is skipped.
    #[inline]
    fn key(&mut self) -> Option<Span> {
        let key = self.take(key_end(self.input, self.at)?);
        self.skip(b'=').and(Some(key))
    }

    /// A string without escapes.
    #[inline(always)]
    fn string(&mut self) -> Option<Span> {
        let [b'"', ..] = self.input[self.at..] else { return None };
        let end = find(self.input, self.at + 1, |b| b.among(b"\"\\") | !b.within(b' ', b'~'));
        (self.input.get(end) == Some(&b'"')).then(|| self.take(end + 1))
    }

    /// A positive integer without leading zeros.
    #[inline]
    fn integer(&mut self) -> Option<Span> {
        let [b'1'..=b'9', ..] = self.input[self.at..] else { return None };
        let digits = self.take(find(self.input, self.at, |b| !b.within(b'0', b'9')));
        (digits.len() <= INTEGER_DIGITS).then_some(digits)
    }
}
