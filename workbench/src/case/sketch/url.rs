use std::ops::{Index, IndexMut};

use super::Part;

/// Any text, cut into the eight parts of [`Part::URL`]. Joined, they give the text back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UrlParts([String; 8]);

impl UrlParts {
    pub fn plain() -> Self {
        Self(Part::URL.map(|part| part.plain().into()))
    }

    pub fn split(text: &str) -> Self {
        let scheme_end =
            text.find([':', '/', '?', '#']).filter(|&end| text[end..].starts_with(':'));
        let (scheme, rest) = text.split_at(scheme_end.unwrap_or(0));
        let colon = usize::from(scheme_end.is_some());
        let slashes =
            rest[colon..].bytes().take(2).take_while(|byte| b"/\\".contains(byte)).count();
        let (separator, rest) = rest.split_at(colon + slashes);
        let (rest, fragment) = cut(rest, '#');
        let (rest, query) = cut(rest, '?');
        let (authority, path) = cut(rest, '/');
        let (userinfo, rest) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let host_end = match rest.strip_prefix('[') {
            Some(_) => {
                rest.find(']').map_or(rest.len(), |end| end + cut(&rest[end..], ':').0.len())
            }
            None if rest.matches(':').count() > 1 => rest.len(),
            None => cut(rest, ':').0.len(),
        };
        let (host, port) = rest.split_at(host_end);
        Self([scheme, separator, userinfo, host, port, path, query, fragment].map(String::from))
    }

    pub fn join(&self) -> String {
        self.text_of(&Part::URL)
    }

    pub fn text_of(&self, parts: &[Part]) -> String {
        // Most parts are empty, and the C library's AVX-512 code is slow to copy from no address.
        let texts = parts.iter().map(|&part| &*self[part]).filter(|text| !text.is_empty());
        let mut joined = String::with_capacity(texts.clone().map(str::len).sum());
        joined.extend(texts);
        joined
    }

    pub fn host_and_port(&self) -> String {
        self.text_of(&[Part::Host, Part::Port])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut()
    }
}

impl Index<Part> for UrlParts {
    type Output = String;

    fn index(&self, part: Part) -> &String {
        &self.0[part as usize]
    }
}

impl IndexMut<Part> for UrlParts {
    fn index_mut(&mut self, part: Part) -> &mut String {
        &mut self.0[part as usize]
    }
}

fn cut(text: &str, delimiter: char) -> (&str, &str) {
    text.split_at(text.find(delimiter).unwrap_or(text.len()))
}
