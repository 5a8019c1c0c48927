//! The components that show the URL.

use crate::case::sketch::{Part, UrlParts};

/// A component that shows the URL. Libraries often derive each in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum View {
    TargetUri,
    Authority,
    Scheme,
    Path,
    Query,
    RequestTarget,
    QueryParam,
}

impl View {
    pub const ALL: [Self; 7] = [
        Self::TargetUri,
        Self::Authority,
        Self::Scheme,
        Self::Path,
        Self::Query,
        Self::RequestTarget,
        Self::QueryParam,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::TargetUri => "@target-uri",
            Self::Authority => "@authority",
            Self::Scheme => "@scheme",
            Self::Path => "@path",
            Self::Query => "@query",
            Self::RequestTarget => "@request-target",
            Self::QueryParam => "@query-param",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|view| view.name() == name)
    }

    pub fn parts(self) -> &'static [Part] {
        match self {
            Self::TargetUri => &Part::URL,
            Self::Authority => &[Part::Userinfo, Part::Host, Part::Port],
            Self::Scheme => &[Part::Scheme],
            Self::Path => &[Part::Path],
            Self::Query | Self::QueryParam => &[Part::Query],
            Self::RequestTarget => &[Part::Path, Part::Query],
        }
    }

    pub(super) fn text(self, url: &UrlParts) -> String {
        url.text_of(self.parts())
    }

    /// The parts of a value of this component. Any text has them.
    pub fn split(self, value: &str) -> UrlParts {
        let mut url = UrlParts::split("");
        match self {
            Self::TargetUri => url = UrlParts::split(value),
            Self::Authority => url = UrlParts::split(&format!("s://{value}")),
            Self::RequestTarget => {
                let (path, query) = value.split_at(value.find('?').unwrap_or(value.len()));
                (url[Part::Path], url[Part::Query]) = (path.into(), query.into());
            }
            _ => url[self.parts()[0]] = value.into(),
        }
        url
    }
}

/// A set of views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Views(u8);

impl Views {
    pub const ALL: Self = Self((1 << View::ALL.len()) - 1);

    pub fn has(self, view: View) -> bool {
        self.0 & (1 << view as u8) != 0
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn iter(self) -> impl Iterator<Item = View> {
        View::ALL.into_iter().filter(move |&view| self.has(view))
    }

    pub fn in_words(self) -> String {
        let names: Vec<_> = self.iter().map(View::name).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl FromIterator<View> for Views {
    fn from_iter<I: IntoIterator<Item = View>>(views: I) -> Self {
        Self(views.into_iter().fold(0, |set, view| set | (1 << view as u8)))
    }
}
