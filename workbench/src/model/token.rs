use super::{Refusal, require};
use crate::Profile;

const STANDARD: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const URL_SAFE: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

pub(super) fn decode(token: &str, profile: Profile) -> Result<Vec<u8>, Refusal> {
    let check = |holds| require(holds, Refusal::Header);
    check(token.len() <= 64 * 1024)?;
    let is_url_safe = token.contains(['-', '_']);
    check(!is_url_safe || (profile == Profile::Adcp30 && !token.contains(['+', '/', '='])))?;
    let symbols = token.trim_end_matches('=');
    check(symbols.len() % 4 != 1 && token.len() <= symbols.len().div_ceil(4) * 4)?;

    let mut bytes = Vec::new();
    for group in symbols.as_bytes().chunks(4) {
        let mut bits = 0_u32;
        for (place, &symbol) in group.iter().enumerate() {
            // RFC 4648, tables 1 and 2.
            let value = match symbol {
                b'A'..=b'Z' => symbol - b'A',
                b'a'..=b'z' => symbol - b'a' + 26,
                b'0'..=b'9' => symbol - b'0' + 52,
                b'+' | b'-' => 62,
                b'/' | b'_' => 63,
                _ => return Err(Refusal::Header),
            };
            bits |= u32::from(value) << (18 - 6 * place);
        }
        bytes.extend(&bits.to_be_bytes()[1..group.len()]);
    }
    Ok(bytes)
}

pub(super) fn encode(bytes: &[u8], profile: Profile) -> String {
    let alphabet = if profile == Profile::Adcp30 { URL_SAFE } else { STANDARD };
    let mut token = String::new();
    for group in bytes.chunks(3) {
        let bits =
            (0..3).fold(0, |bits, place| bits << 8 | usize::from(*group.get(place).unwrap_or(&0)));
        token.extend(
            (0..=group.len()).map(|place| char::from(alphabet[bits >> (18 - 6 * place) & 63])),
        );
        if profile != Profile::Adcp30 {
            token.push_str(&"=".repeat(3 - group.len()));
        }
    }
    token
}
