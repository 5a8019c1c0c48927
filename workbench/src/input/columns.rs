//! Which columns of a table or log hold the URL that was asked for.

/// What a header may call the column, the likeliest first.
#[rustfmt::skip]
const TARGET: [&str; 16] = [
    "url", "requesturl", "targeturi", "uri", "requesturi", "clientrequesturi", "csurl", "csuri", "path",
    "requestpath", "clientrequestpath", "urlpath", "csuristem", "uristem", "request", "requestline",
];
#[rustfmt::skip]
const QUERY: [&str; 10] = [
    "csuriquery", "uriquery", "urlquery", "querystring", "requestquery", "clientrequestquery", "query",
    "queryparams", "args", "qs",
];
/// A column with one of these in its name holds URLs that were not asked for.
const ELSEWHERE: [&str; 5] = ["refer", "origin", "location", "redirect", "agent"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Columns {
    pub target: usize,
    pub query: Option<usize>,
}

/// The names of the columns. Case and punctuation do not count.
#[derive(Default)]
pub(super) struct Header(Vec<String>);

impl Header {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let bare = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        Self(names.into_iter().map(bare).collect())
    }

    /// The columns that are named as that of the URL is, the likeliest first.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        TARGET.iter().filter_map(|name| self.position(name))
    }

    pub fn query(&self) -> Option<usize> {
        QUERY.iter().find_map(|name| self.position(name))
    }

    pub fn is_of_other_urls(&self, column: usize) -> bool {
        let name = self.0.get(column).map_or("", String::as_str).replace("original", "");
        ELSEWHERE.iter().any(|word| name.contains(word))
    }

    fn position(&self, wanted: &str) -> Option<usize> {
        self.0.iter().position(|name| name == wanted)
    }
}

impl Columns {
    /// The URL or path of a row, with its query. Logs write `-` for what is empty.
    pub fn target_in<'a>(
        self,
        cell: impl Fn(usize) -> Option<&'a str>,
    ) -> Result<Option<String>, &'static str> {
        let filled = |column| cell(column).filter(|text| !["", "-"].contains(text));
        let Some(target) = filled(self.target) else { return Ok(None) };
        match self
            .query
            .and_then(filled)
            .filter(|_| !target.contains('?') && !target.contains(" HTTP/"))
        {
            Some(query) if query.contains(' ') || query.starts_with('{') => Err(
                "the column of queries holds text that is no URL's query; give it another header, or remove it",
            ),
            Some(query) => {
                Ok(Some(format!("{target}?{}", query.strip_prefix('?').unwrap_or(query))))
            }
            None => Ok(Some(target.into())),
        }
    }
}
