//! The services, and the faults that each can be started with. Their files are in
//! `workbench/adapters/hops/services`.

pub struct Service {
    pub name: &'static str,
    pub program: &'static str,
    /// A saved request for each of its routes.
    pub like: &'static str,
    /// How `openssl genpkey` makes the partner's key.
    pub key: &'static str,
}

pub const SERVICES: &[Service] = &[
    Service {
        name: "express",
        program: "express-shop.mjs",
        like: "express-shop.http",
        key: "-algorithm ed25519",
    },
    Service {
        name: "fastapi",
        program: "fastapi_shop.py",
        like: "fastapi_shop.http",
        key: "-algorithm EC -pkeyopt ec_paramgen_curve:P-256",
    },
];

/// The values of `FAULT`, each with the check that must fail.
pub const FAULTS: &[(&str, &str)] = &[
    ("unsigned-accepted", "unsigned"),
    ("digest-unchecked", "changed-body"),
    ("age-unchecked", "too-old"),
    ("replay-accepted", "replayed"),
    ("nothing-covered", "covers-nothing"),
    ("only-method-covered", "covers-nothing"),
    ("algorithm-confusion", "wrong-algorithm"),
    ("any-signature", "several-signatures"),
    ("decoded-path", "accepts-more"),
];

/// Values in the saved requests, which no report or baseline may hold.
pub const SECRETS: &[&str] =
    &["tok-e6c1a9f04b", "tea-5f2c81", "sess-91d7e3", "partner-7", "partner.example", "shop-v1"];
