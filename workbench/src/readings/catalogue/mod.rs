//! What real code does in place of the specs, by kind.

pub(super) mod cavage;
pub(super) mod checks;
mod derived;
pub(super) mod edits;
mod fields;
pub(super) mod hops;
mod host;
mod params;
mod resource;
pub(super) mod signer;
mod text;
mod token;
mod url;

use std::sync::LazyLock;

use super::reading::Reading;

/// Of two readings that explain as much, the earlier is named.
pub(super) static ALL: LazyLock<Vec<Reading>> = LazyLock::new(|| {
    let kinds = [
        checks::readings,
        host::readings,
        resource::readings,
        url::readings,
        derived::readings,
        fields::readings,
        params::readings,
        token::readings,
        text::readings,
        hops::readings,
        signer::readings,
        edits::readings,
        cavage::readings,
    ];
    kinds.into_iter().flat_map(|readings| readings()).collect()
});
