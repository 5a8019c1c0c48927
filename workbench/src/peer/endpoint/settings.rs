//! What the flags say of a server.

use std::time::Duration;

use sigdiff_core::Profile;
use url::Url;

use super::like::Like;
use crate::http::wire::Fields;
use crate::signing::{Algorithm, TestKey};

pub(crate) struct Settings {
    pub name: String,
    pub url: Url,
    /// It gives the scheme and authority that are signed.
    pub public_url: Option<Url>,
    pub profile: Profile,
    pub algorithm: Algorithm,
    /// The user's own key, in place of the test key.
    pub key: Option<TestKey>,
    /// What the key is called, where no saved request says.
    pub key_id: Option<String>,
    /// One for each route. They share their label, `keyid` and `tag`.
    pub likes: Vec<Like>,
    /// The only ones that are sent. There is at least one.
    pub methods: Vec<String>,
    /// Those of `methods` that the user named, or the default ones. Each must be guarded.
    pub guarded_methods: Vec<String>,
    /// Sent with every request. Their values may be secrets.
    pub fields: Fields,
    /// The least time between two requests.
    pub interval: Duration,
    pub timeout: Duration,
    pub most_requests: Option<u64>,
    /// The flags that select this peer again, without any secret.
    pub arguments: Vec<String>,
}
