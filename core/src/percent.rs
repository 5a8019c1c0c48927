//! Percent escapes (RFC 3986 2.1).

/// The byte that `bytes` spells if it starts with a whole escape.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *bytes else { return None };
    let digit = |byte| char::from(byte).to_digit(16);
    u8::try_from(digit(high)? * 16 + digit(low)?).ok()
}

/// Appends the escape of `byte`, in upper case.
#[inline]
pub(crate) fn encode(byte: u8, out: &mut String) {
    let digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
    out.push('%');
    out.push(digit(byte / 16));
    out.push(digit(byte % 16));
}
