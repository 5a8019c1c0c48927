//! The ways in which a key may have made a signature: the right one, and the usual wrong ones.

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use super::padding::Padding;
use super::primitive::Primitive;
use super::{Hash, Material, any_base64, sieve};

/// One way, ready to be tried on a base.
pub(crate) struct Way {
    /// Where it departs from RFC 9421 3.3.
    pub departures: Vec<Departure>,
    /// About the microseconds that one try takes on a short base.
    pub cost: usize,
    first: Option<Preparation>,
    test: Test,
}

#[derive(Clone)]
pub(crate) struct Departure {
    pub name: &'static str,
    pub text: String,
    pub mend: String,
}

type Test = Arc<dyn Fn(&[u8]) -> bool + Send + Sync>;
type Preparation = fn(&[u8]) -> Vec<u8>;

/// What signers hand to the algorithm in place of the base.
const PREPARATIONS: [(&str, &str, Preparation); 9] = [
    ("hashed-first", "the SHA-256 of the base", |base| Hash::Sha256.of(base)),
    ("hashed-first", "the SHA-512 of the base", |base| Hash::Sha512.of(base)),
    ("hashed-first", "the SHA-384 of the base", |base| Hash::Sha384.of(base)),
    ("hashed-first", "the SHA-256 of the base, in hex", |base| {
        hex::encode(Hash::Sha256.of(base)).into()
    }),
    ("hashed-first", "the SHA-512 of the base, in hex", |base| {
        hex::encode(Hash::Sha512.of(base)).into()
    }),
    ("hashed-first", "the SHA-256 of the base, in base64", |base| {
        STANDARD.encode(Hash::Sha256.of(base)).into()
    }),
    ("hashed-first", "the SHA-512 of the base, in base64", |base| {
        STANDARD.encode(Hash::Sha512.of(base)).into()
    }),
    ("encoded-first", "the base in base64", |base| STANDARD.encode(base).into()),
    ("encoded-first", "the base in hex", |base| hex::encode(base).into()),
];

impl Way {
    /// Every way in which `key` can have made `signature`, where it should have used one of `right`.
    pub fn all(
        key: &Material,
        right: &[impl Copy + Into<Primitive>],
        signature: &[u8],
    ) -> Vec<Self> {
        let right = &Vec::from_iter(right.iter().map(|&one| one.into()))[..];
        let mut ways = match key {
            Material::Ed25519(key) => sieve::ed25519(*key, signature)
                .map(|test| Self::new(8, None, test.into()))
                .into_iter()
                .collect(),
            Material::P256(key) => ecdsa(right, 25, sieve::p256(*key, signature)),
            Material::P384(key) => ecdsa(right, 80, sieve::p384(*key, signature)),
            Material::Rsa(rsa) if signature.len() == key.signature_length() => {
                Padding::all(rsa, signature)
                    .into_iter()
                    .map(|padding| padded(padding, right))
                    .collect()
            }
            Material::Rsa(_) => Vec::new(),
            Material::Secret(secret) => hmac(secret, right, signature),
        };
        let prepared = |way: &Self| {
            PREPARATIONS.map(|(name, what, first)| {
                let departure = Departure {
                    name,
                    text: format!("The signer signed {what}, not the base itself."),
                    mend: "Hand the base's own bytes to the algorithm, which does its own hashing."
                        .into(),
                };
                let departures = [&way.departures[..], &[departure]].concat();
                Self {
                    departures,
                    cost: way.cost + 1,
                    first: Some(first),
                    test: Arc::clone(&way.test),
                }
            })
        };
        ways.extend(ways.iter().flat_map(prepared).collect::<Vec<_>>());
        ways
    }

    pub fn made(&self, base: &[u8]) -> bool {
        match self.first {
            Some(prepare) => (self.test)(&prepare(base)),
            None => (self.test)(base),
        }
    }

    fn new(cost: usize, departures: impl IntoIterator<Item = Departure>, test: Test) -> Self {
        Self { departures: departures.into_iter().collect(), cost, first: None, test }
    }
}

fn ecdsa(right: &[Primitive], cost: usize, test: Option<sieve::Test>) -> Vec<Way> {
    let Some(test) = test.map(Test::from) else { return Vec::new() };
    let way = |hash: Hash| {
        let test = Arc::clone(&test);
        Way::new(cost, other_hash(right, hash), Arc::new(move |text| test(&hash.of(text))))
    };
    Hash::ALL.map(way).into()
}

fn padded(padding: Padding, right: &[Primitive]) -> Way {
    let is_right = right.iter().any(|&primitive| padding.is_of(primitive));
    let wanted = right.first().map(Primitive::to_string).unwrap_or_default();
    let departure = Departure {
        name: "other-padding",
        text: format!("The signature was made with {padding}."),
        mend: format!("Set these explicitly in the signer: {wanted}."),
    };
    Way::new(2, (!is_right).then_some(departure), Arc::new(move |text| padding.holds(text)))
}

fn hmac(secret: &[u8], right: &[Primitive], signature: &[u8]) -> Vec<Way> {
    let Some(hash) = Hash::ALL.into_iter().find(|hash| hash.length() == signature.len()) else {
        return Vec::new();
    };
    let encoding = "Agree on how the secret is written, and decode it the same way on both sides.";
    let line_end = "Strip the line end where the secret is read from a file, and write it with `printf %s`, not `echo`.";
    let as_text =
        ("secret-encoding", "the secret's encoded text as the key, not its bytes", encoding);
    let decoded = ("secret-encoding", "the secret decoded once more, as base64 or hex", encoding);
    let longer = ("secret-line-feed", "the secret with a line end after it", line_end);
    let shorter =
        ("secret-line-feed", "the secret without the line end that it has here", line_end);
    let trimmed = Some(secret.trim_ascii_end()).filter(|trimmed| trimmed.len() < secret.len());
    let secrets = [
        (None, Some(secret.into())),
        (Some(as_text), Some(STANDARD.encode(secret).into())),
        (Some(as_text), Some(URL_SAFE_NO_PAD.encode(secret).into())),
        (Some(as_text), Some(hex::encode(secret).into())),
        (Some(decoded), str::from_utf8(secret).ok().and_then(any_base64)),
        (Some(decoded), hex::decode(secret).ok()),
        (Some(longer), Some([secret, b"\n"].concat())),
        (Some(longer), Some([secret, b"\r\n"].concat())),
        (Some(shorter), trimmed.map(Vec::from)),
    ];
    let way = |(how, secret): (Option<(&'static str, &str, &str)>, Option<_>)| {
        let (secret, signature): (Vec<u8>, _) = (secret?, signature.to_vec());
        let departure = how.map(|(name, how, mend)| Departure {
            name,
            text: format!("The signer used {how}."),
            mend: mend.into(),
        });
        let departures = other_hash(right, hash).into_iter().chain(departure);
        Some(Way::new(2, departures, Arc::new(move |text| hash.hmac(&secret, text) == signature)))
    };
    secrets.into_iter().filter_map(way).collect()
}

fn other_hash(right: &[Primitive], hash: Hash) -> Option<Departure> {
    let wanted = right.first().filter(|_| right.iter().all(|one| one.hash() != hash))?.hash();
    Some(Departure {
        name: "other-hash",
        text: format!("The signature was made with {hash}, where its algorithm has {wanted}."),
        mend: format!("Sign with {wanted}."),
    })
}
