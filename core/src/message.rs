//! How a message is lent to the [base builder](crate::base::Builder).

/// An HTTP request or response, borrowed from wherever the caller keeps it.
///
/// ```
/// use sigdiff_core::{Control, Message, Profile, base::Builder};
///
/// struct Ping;
///
/// impl Message for Ping {
///     fn control(&self) -> Control<'_> {
///         Control::request("GET", "https://a.example/ping")
///     }
///     fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
///         [("Accept", &b"*/*"[..])].into_iter()
///     }
/// }
///
/// let mut builder = Builder::new(Profile::Rfc9421);
/// let base = builder.for_signer(&Ping, r#"("accept")"#)?;
/// assert_eq!(base.as_str(), "\"accept\": */*\n\"@signature-params\": (\"accept\")");
/// # Ok::<(), sigdiff_core::Error>(())
/// ```
pub trait Message: Sized {
    /// The method and URL, or the status.
    fn control(&self) -> Control<'_>;

    /// The header lines as name and value, with `:authority` if the message had one. Lines of
    /// one field must come in the order received.
    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])>;

    /// The trailer lines.
    fn trailers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        std::iter::empty()
    }

    /// For a response, the request that it answers. Components marked `req` read it.
    fn request(&self) -> Option<&impl Message> {
        None::<&Self>
    }
}

/// A response together with the request that it answers.
#[derive(Clone, Copy, Debug)]
pub struct Reply<'a, Response, Request> {
    response: &'a Response,
    request: &'a Request,
}

impl<'a, Response: Message, Request: Message> Reply<'a, Response, Request> {
    /// Pairs the two.
    pub fn new(response: &'a Response, request: &'a Request) -> Self {
        Self { response, request }
    }
}

impl<Response: Message, Request: Message> Message for Reply<'_, Response, Request> {
    fn control(&self) -> Control<'_> {
        self.response.control()
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.response.headers()
    }

    fn trailers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.response.trailers()
    }

    fn request(&self) -> Option<&impl Message> {
        Some(self.request)
    }
}

/// A message's control data (RFC 9110 6.2).
#[derive(Clone, Copy, Debug)]
pub struct Control<'a>(pub(crate) Start<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Start<'a> {
    Request { method: &'a str, url: Location<'a>, target: Option<&'a str> },
    Response { status: u16 },
}

impl Start<'_> {
    pub fn is_request(self) -> bool {
        matches!(self, Self::Request { .. })
    }

    /// What it adds to the size of the message head.
    pub fn len(self) -> usize {
        let Self::Request { method, url, target } = self else { return 0 };
        let url = match url {
            Location::Whole(url) => url.len(),
            Location::Parts { scheme, authority, path_and_query } => {
                scheme.len() + "://".len() + authority.len() + path_and_query.len()
            }
        };
        method.len() + url + target.map_or(0, str::len)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Location<'a> {
    Whole(&'a str),
    Parts { scheme: &'a str, authority: &'a str, path_and_query: &'a str },
}

impl<'a> Control<'a> {
    /// A request for an absolute URL.
    pub fn request(method: &'a str, url: &'a str) -> Self {
        Self(Start::Request { method, url: Location::Whole(url), target: None })
    }

    /// A request as a server sees it: the scheme of the connection, the value of `:authority`
    /// or `Host`, and the path with its query. An authority that would reach into the path,
    /// such as `a.example/x?`, is refused when the URL is needed.
    pub fn request_from_parts(
        method: &'a str,
        scheme: &'a str,
        authority: &'a str,
        path_and_query: &'a str,
    ) -> Self {
        Self(Start::Request {
            method,
            url: Location::Parts { scheme, authority, path_and_query },
            target: None,
        })
    }

    /// A response.
    pub fn response(status: u16) -> Self {
        Self(Start::Response { status })
    }

    /// Sets the request line's target, where it is not the URL's path and query: the absolute,
    /// authority and asterisk forms. A response has none and stays as it is.
    #[must_use]
    pub fn with_target(mut self, request_target: &'a str) -> Self {
        if let Start::Request { target, .. } = &mut self.0 {
            *target = Some(request_target);
        }
        self
    }
}
