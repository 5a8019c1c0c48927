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

/// How a run must name a fault.
pub enum Sign {
    /// This check fails.
    Check(&'static str),
    /// A new finding's case holds this text.
    Case(&'static str),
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

/// The values of `FAULT`.
pub const FAULTS: &[(&str, Sign)] = &[
    ("unsigned-accepted", Sign::Check("unsigned")),
    ("digest-unchecked", Sign::Check("changed-body")),
    ("age-unchecked", Sign::Check("too-old")),
    ("replay-accepted", Sign::Check("replayed")),
    ("nothing-covered", Sign::Check("covers-nothing")),
    ("only-method-covered", Sign::Check("covers-nothing")),
    ("algorithm-confusion", Sign::Check("wrong-algorithm")),
    ("any-signature", Sign::Check("several-signatures")),
    ("decoded-path", Sign::Check("accepts-more")),
];

/// Values in the saved requests, which no report or baseline may hold.
pub const SECRETS: &[&str] =
    &["tok-e6c1a9f04b", "tea-5f2c81", "sess-91d7e3", "partner-7", "partner.example", "shop-v1"];
